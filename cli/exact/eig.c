/* Eigenvalues that are rational, or residues modulo p. Both kinds are held as rationals here. */
#include "exact/check.h"
#include "verify.h"
#include <stdlib.h>

#include <flint/fmpq_vec.h>

/* Monic and irreducible. */
typedef struct {
    fmpq_poly_t polynomial;
    fmpq *root; /* if its degree is 1 */
    slong multiplicity;
} eigenfactor;

typedef struct {
    ulong p;           /* or 0 */
    eigenfactor *list; /* those of degree 1 come first */
    slong count, roots, eigenvalues;
} spectrum;

static void end_spectrum(spectrum *found) {
    for (slong k = 0; k < found->count; k++) {
        fmpq_poly_clear(found->list[k].polynomial);
        _fmpq_vec_clear(found->list[k].root, 1);
    }
    flint_free(found->list);
}

static void add_factor(spectrum *found, const fmpz_poly_t polynomial, slong multiplicity) {
    eigenfactor *next = &found->list[found->count++];
    fmpq_poly_init(next->polynomial);
    next->root = _fmpq_vec_init(1);
    fmpq_poly_set_fmpz_poly(next->polynomial, polynomial);
    fmpq_poly_make_monic(next->polynomial, next->polynomial);
    next->multiplicity = multiplicity;
    if (fmpz_poly_degree(polynomial) > 1)
        return;
    fmpq_poly_get_coeff_fmpq(next->root, next->polynomial, 0);
    fmpq_neg(next->root, next->root);
    if (found->p)
        fmpz_mod_ui(fmpq_numref(next->root), fmpq_numref(next->root), found->p);
    found->roots++;
    found->eigenvalues += multiplicity;
}

static const char CHECKED[] = "the factors multiply to det(x I - A)";

static outcome factor_rationals(algebra *job, spectrum *found, const fmpq_mat_t A) {
    FLINT_VARIABLE(fmpz_poly_factor, factors);
    TRY(outcome_of(tl_fmpq_mat_eig(job->dev, factors, A)));
    stop_clock(job);
    FLINT_VARIABLE(fmpq_poly, product);
    FLINT_VARIABLE(fmpq_poly, power);
    fmpq_poly_one(product);
    for (slong k = 0; k < factors->num; k++) {
        add_factor(found, &factors->p[k], factors->exp[k]);
        if (job->asked->check) {
            fmpq_poly_pow(power, found->list[k].polynomial, factors->exp[k]);
            fmpq_poly_mul(product, product, power);
        }
    }
    return check_charpoly(job, CHECKED, A, product);
}

static outcome factor_residues(algebra *job, spectrum *found, const fmpq_mat_t A) {
    FLINT_VARIABLE(nmod_mat, image, A->r, A->c, found->p);
    FLINT_VARIABLE(nmod_poly_factor, factors);
    take_remainders(image, A);
    TRY(outcome_of(tl_nmod_mat_eig(job->dev, factors, image)));
    stop_clock(job);
    FLINT_VARIABLE(fmpz_poly, lifted);
    for (slong k = 0; k < factors->num; k++) {
        fmpz_poly_set_nmod_poly_unsigned(lifted, &factors->p[k]);
        add_factor(found, lifted, factors->exp[k]);
    }
    if (!job->asked->check)
        return DONE;
    FLINT_VARIABLE(nmod_poly, rest, found->p);
    nmod_mat_charpoly(rest, image);
    bool divides = true;
    for (slong k = 0; k < factors->num; k++)
        divides &= (slong)nmod_poly_remove(rest, &factors->p[k]) == factors->exp[k];
    return judge(job, CHECKED, !(divides && nmod_poly_is_one(rest)), 0);
}

/* Roots by falling magnitude, then value; the other factors after them, by degree. */
static int in_order(const void *a, const void *b) {
    const eigenfactor *x = a, *y = b;
    if (x->polynomial->length > 2 || y->polynomial->length > 2)
        return fmpq_poly_cmp(x->polynomial, y->polynomial);
    FLINT_VARIABLE(fmpq, one);
    FLINT_VARIABLE(fmpq, other);
    fmpq_abs(one, x->root);
    fmpq_abs(other, y->root);
    return fmpq_equal(one, other) ? fmpq_cmp(y->root, x->root) : fmpq_cmp(other, one);
}

static json_object *number_text(const fmpq_t number) {
    char *text = fmpq_get_str(NULL, 10, number);
    json_object *string = json_object_new_string(text);
    flint_free(text);
    return string;
}

/* ---- Eigenvectors ---- */

/* N becomes a basis of the null space of A - root I. */
static outcome find_eigenspace(algebra *job, ulong p, fmpq_mat_t N, const fmpq_mat_t A,
                               const fmpq_t root) {
    RATIONALS(shifted, A->r, A->r);
    fmpq_mat_set(shifted, A);
    for (slong i = 0; i < A->r; i++)
        fmpq_sub(fmpq_mat_entry(shifted, i, i), fmpq_mat_entry(A, i, i), root);
    if (!p)
        return outcome_of(tl_fmpq_mat_nullspace(job->dev, N, shifted));
    FLINT_VARIABLE(nmod_mat, image, A->r, A->r, p);
    FLINT_VARIABLE(nmod_mat, vectors, A->r, A->r, p);
    take_remainders(image, shifted);
    slong nullity;
    TRY(outcome_of(tl_nmod_mat_nullspace(job->dev, vectors, image, &nullity)));
    RATIONALS(basis, A->r, nullity);
    for (slong i = 0; i < A->r; i++)
        for (slong k = 0; k < nullity; k++)
            fmpz_set_ui(fmpq_mat_entry_num(basis, i, k), nmod_mat_entry(vectors, i, k));
    fmpq_mat_swap(N, basis);
    return DONE;
}

static outcome save_vectors(algebra *job, const spectrum *found, const fmpq_mat_t A,
                            const char *path) {
    json_object *owners = json_object_new_array();
    json_object_object_add(job->facts, "vector_eigenvalues", owners);
    RATIONALS(V, A->r, found->eigenvalues);
    RATIONALS(N, 0, 0);
    slong count = 0;
    for (const eigenfactor *one = found->list; one < found->list + found->roots; one++) {
        TRY(find_eigenspace(job, found->p, N, A, one->root));
        for (slong k = 0; k < N->c; k++, count++) {
            json_object_array_add(owners, number_text(one->root));
            for (slong i = 0; i < A->r; i++)
                fmpq_swap(fmpq_mat_entry(V, i, count), fmpq_mat_entry(N, i, k));
        }
    }
    if (count < found->eigenvalues)
        say("there are fewer eigenvectors than eigenvalues; the columns belong to %s",
            json_object_to_json_string_ext(owners, JSON_C_TO_STRING_NOSLASHESCAPE));
    SPELLED(vectors, V);
    TRY(outcome_of(tl_dense_crop(&vectors.dense, 0, 0, A->r, count)));
    return outcome_of(tl_save(path, NULL, &vectors.dense));
}

/* ---- The report ---- */

/* As a comment, so that the output still reads as a table. */
static void print_factor(const eigenfactor *one) {
    char *text = fmpq_poly_get_str_pretty(one->polynomial, "x");
    if (one->multiplicity > 1)
        printf("# remaining factor: (%s)^%ld\n", text, one->multiplicity);
    else
        printf("# remaining factor: %s\n", text);
    flint_free(text);
}

static json_object *describe_factor(const eigenfactor *one) {
    json_object *described = json_object_new_object(), *coefficients = json_object_new_array();
    FLINT_VARIABLE(fmpq, coefficient);
    for (slong k = fmpq_poly_degree(one->polynomial); k >= 0; k--) {
        fmpq_poly_get_coeff_fmpq(coefficient, one->polynomial, k);
        json_object_array_add(coefficients, number_text(coefficient));
    }
    json_object_object_add(described, "coefficients", coefficients);
    put_integer(described, "multiplicity", one->multiplicity);
    return described;
}

static outcome report(algebra *job, const spectrum *found) {
    json_object *factors = json_object_new_array();
    json_object_object_add(job->facts, "factors", factors);
    for (slong k = found->roots; k < found->count; k++)
        if (job->asked->json)
            json_object_array_add(factors, describe_factor(&found->list[k]));
        else
            print_factor(&found->list[k]);
    fflush(stdout); /* the list goes past stdio */
    RATIONALS(values, found->eigenvalues, 1);
    for (slong k = 0, row = 0; k < found->roots; k++)
        for (slong copy = 0; copy < found->list[k].multiplicity; copy++)
            fmpq_set(fmpq_mat_entry(values, row++, 0), found->list[k].root);
    SPELLED(list, values);
    return report_list(job->asked, job->type, "eigenvalues", &list.dense, job->facts);
}

outcome report_eigenvalues(algebra *job, const char *vectors_path) {
    __attribute__((cleanup(end_spectrum))) spectrum found = {.p = tl_type_modulus(job->type)};
    if (vectors_path)
        TRY(outcome_of(tl_can_save(vectors_path, 0)));
    RATIONALS_OF(A, found.p ? &job->operands[0].host : job->inputs);
    found.list = flint_calloc(A->r + 1, sizeof *found.list);
    TRY((found.p ? factor_residues : factor_rationals)(job, &found, A));
    qsort(found.list, found.count, sizeof *found.list, in_order);
    if (vectors_path)
        TRY(save_vectors(job, &found, A, vectors_path));
    return report(job, &found);
}
