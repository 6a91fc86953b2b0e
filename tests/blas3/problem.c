#include "blas3/problem.h"
#include "support/reference.h"

const char *const routine_names[ROUTINES] = {"symm",  "hemm",   "syrk", "herk", "syr2k",
                                             "her2k", "gemmtr", "trmm", "trsm"};

static bool is_update(const problem *p) {
    return p->routine >= SYRK && p->routine <= GEMMTR;
}

static bool is_hermitian(const problem *p) {
    return type_is_complex(p->type) &&
           (p->routine == HEMM || p->routine == HERK || p->routine == HER2K);
}

static bool in_triangle(const problem *p, int64_t i, int64_t j) {
    return p->uplo == TL_UPPER ? i <= j : i >= j;
}

static tl_type real_type(tl_type type) {
    return type == TL_C64 ? TL_F32 : type == TL_C128 ? TL_F64 : type;
}

tl_type problem_alpha_type(const problem *p) {
    return p->routine == HERK ? real_type(p->type) : p->type;
}

tl_type problem_beta_type(const problem *p) {
    return p->routine == HERK || p->routine == HER2K ? real_type(p->type) : p->type;
}

static test_value random_factor(tl_type type) {
    return random_one_in(3) ? 1 : random_value(type);
}

/* A triangle is made diagonally dominant, so that a solution's error has a simple bound. */
static void give_structure(problem *p) {
    test_matrix *square = is_update(p) ? &p->C : &p->A;
    for (int64_t k = 0; k < matrix_size(square); k++) {
        const int64_t i = k / square->cols, j = k % square->cols;
        test_value *value = &square->model[k];
        if (p->routine == TRSM)
            *value = i == j ? *value + (creall(*value) < 0 ? -1 : 1) : *value / (4 * square->cols);
        if (i == j && p->routine == HEMM && is_hermitian(p))
            *value = with_nan_beside(creall(*value));
        if (i == j && p->routine >= TRMM && p->diag == TL_UNIT)
            *value = NAN;
        if (!in_triangle(p, i, j) && (!is_update(p) || random_one_in(2)))
            *value = NAN;
    }
    matrix_store(square);
}

typedef test_matrix matrix_maker(tl_type, int64_t, int64_t, int64_t, unsigned);

static problem build(routine which, tl_type type, int order, int other, unsigned form,
                     matrix_maker *make) {
    problem p = {.routine = which, .type = type};
    p.side = random_between(TL_LEFT, TL_RIGHT);
    p.uplo = random_between(TL_UPPER, TL_LOWER);
    p.diag = random_between(TL_NON_UNIT, TL_UNIT);
    p.alpha = random_factor(problem_alpha_type(&p));
    p.beta = random_one_in(4) ? 0 : random_factor(problem_beta_type(&p));
    test_case("%s %s, order %d by %d, side %d, uplo %d, diag %d", routine_names[which],
              tl_type_name(type), order, other, p.side, p.uplo, p.diag);
    const bool update = is_update(&p), left = p.side == TL_LEFT;
    const int m = update || left ? order : other, n = update || !left ? order : other;
    p.A = make(type, 1, order, update ? other : order, form);
    p.C = make(type, 1, m, n, form);
    if (which == SYRK || which == HERK || which >= TRMM)
        p.B = matrix_make(type, 1, 0, 0, MATRIX_PLAIN);
    else if (which == GEMMTR)
        p.B = make(type, 1, other, order, form);
    else
        p.B = make(type, 1, m, update ? other : n, form);
    give_structure(&p);
    return p;
}

problem problem_random(routine which, tl_type type, int order, int other, unsigned form) {
    return build(which, type, order, other, form, matrix_random);
}

problem problem_make(routine which, tl_type type, int order, int other, unsigned form) {
    return build(which, type, order, other, form, matrix_make);
}

tl_status problem_submit(tl_ctrl *dev, const problem *p, tl_scalar alpha, tl_scalar beta) {
    const tl_tile A = p->A.tile, B = p->B.tile, C = p->C.tile;
    switch (p->routine) {
    case SYMM:
        return tl_symm(dev, p->side, p->uplo, alpha, A, B, beta, C);
    case HEMM:
        return tl_hemm(dev, p->side, p->uplo, alpha, A, B, beta, C);
    case SYRK:
        return tl_syrk(dev, p->uplo, alpha, A, beta, C);
    case HERK:
        return tl_herk(dev, p->uplo, alpha, A, beta, C);
    case SYR2K:
        return tl_syr2k(dev, p->uplo, alpha, A, B, beta, C);
    case HER2K:
        return tl_her2k(dev, p->uplo, alpha, A, B, beta, C);
    case GEMMTR:
        return tl_gemmtr(dev, p->uplo, alpha, A, B, beta, C);
    case TRMM:
        return tl_trmm(dev, p->side, p->uplo, p->diag, alpha, A, C);
    default:
        return tl_trsm(dev, p->side, p->uplo, p->diag, alpha, A, C);
    }
}

/* The reference has no gemmtr before 3.12, so this leaves the whole product for that. */
static void call_reference(const problem *p, const void *a, const void *b, void *c) {
    const bool as_symmetric = p->routine <= HER2K && p->routine % 2 && !is_hermitian(p);
    const char *name = routine_names[p->routine - as_symmetric];
    const char *side = p->side == TL_LEFT ? "L" : "R", *uplo = p->uplo == TL_UPPER ? "U" : "L";
    const int m = p->C.rows, n = p->C.cols, k = p->A.cols;
    const int lda = fmax(p->A.rows, 1), ldb = fmax(p->B.rows, 1), ldc = fmax(m, 1);
    const void *alpha = REFERENCE_ELEMENT(problem_alpha_type(p), p->alpha);
    const void *beta = REFERENCE_ELEMENT(problem_beta_type(p), p->beta);
    if (p->routine <= HEMM)
        REFERENCE(p->type, name, side, uplo, &m, &n, alpha, a, &lda, b, &ldb, beta, c, &ldc);
    else if (p->routine <= HERK)
        REFERENCE(p->type, name, uplo, "N", &n, &k, alpha, a, &lda, beta, c, &ldc);
    else if (p->routine <= HER2K)
        REFERENCE(p->type, name, uplo, "N", &n, &k, alpha, a, &lda, b, &ldb, beta, c, &ldc);
    else if (p->routine == GEMMTR)
        REFERENCE(p->type, "gemm", "N", "N", &n, &n, &k, alpha, a, &lda, b, &ldb, beta, c, &ldc);
    else
        REFERENCE(p->type, name, side, uplo, "N", p->diag == TL_UNIT ? "U" : "N", &m, &n, alpha, a,
                  &lda, c, &ldc);
}

/* By columns. What is not finite is never read, and so counts as 0. */
static double *magnitudes(const test_matrix *matrix) {
    double *array = test_allocate(matrix_size(matrix) + 1, sizeof *array);
    for (int64_t k = 0; k < matrix_size(matrix); k++) {
        const double re = creall(matrix->model[k]), im = cimagl(matrix->model[k]);
        array[k % matrix->cols * matrix->rows + k / matrix->cols] =
            (isfinite(re) ? fabs(re) : 0) + (isfinite(im) ? fabs(im) : 0);
    }
    return array;
}

/* The same call on magnitudes bounds the terms of each element. Both sides round, hence the 2. */
static void set_tolerances(problem *p) {
    problem real = *p;
    real.type = TL_F64;
    real.alpha = cabsl(p->alpha);
    real.beta = cabsl(p->beta);
    double *a = magnitudes(&p->A), *b = magnitudes(&p->B), *c = magnitudes(&p->C);
    if (p->routine != TRSM)
        call_reference(&real, a, b, c);
    for (int64_t k = 0; k < matrix_size(&p->C); k++) {
        const long double size =
            p->routine == TRSM ? 8 * real.alpha : c[k % p->C.cols * p->C.rows + k / p->C.cols];
        p->C.tolerance[k] = 2 * rounding_bound(p->type, 2 * p->A.cols + 4, size);
    }
    free(a);
    free(b);
    free(c);
}

void problem_expect(problem *p) {
    set_tolerances(p);
    char *a = reference_array(&p->A), *b = reference_array(&p->B), *c = reference_array(&p->C);
    call_reference(p, a, b, c);
    for (int64_t k = 0; k < matrix_size(&p->C); k++) {
        const int64_t i = k / p->C.cols, j = k % p->C.cols;
        if (is_update(p) && !in_triangle(p, i, j))
            p->C.tolerance[k] = 0;
        else
            p->C.model[k] = load_value(p->type, c + (j * p->C.rows + i) * tl_type_size(p->type));
    }
    free(a);
    free(b);
    free(c);
}

static void assert_real_diagonal(const problem *p) {
    double elements[2];
    for (int64_t i = 0; i < p->C.rows; i++) {
        assert_ok(tl_get(tl_element(p->C.tile, i, i), elements));
        assert_true(cimagl(MODEL(&p->C, 0, i, i)) != 0 ||
                    cimagl(load_value(p->type, elements)) == 0);
    }
}

void problem_finish(problem *p) {
    assert_matrix(&p->C);
    if (is_update(p) && is_hermitian(p))
        assert_real_diagonal(p);
    matrix_free(&p->C);
    assert_matrix_and_free(&p->A);
    assert_matrix_and_free(&p->B);
}

void problem_check(tl_ctrl *dev, problem *p) {
    assert_ok(problem_submit(dev, p, scalar_of(problem_alpha_type(p), p->alpha),
                             scalar_of(problem_beta_type(p), p->beta)));
    problem_expect(p);
    problem_finish(p);
}
