/* Float products in the residue engine. */
#include "backend/cuda/blas.h"
#include "hostile.h"
#include "residue/float_gemm.h"
#include "residues.h"
#include "traced.h"
#include <fenv.h>

static bool guard_is_removed;

static tl_status multiply_unguarded(const tl_run *run, tl_float_product *work) {
    TL_TRY(tl_start_float_product(work, run));
    TL_TRY(tl_scale_float_product(work, 0));
    return tl_finish_float_product(work);
}

static tl_status unguarded_gemm(const tl_run *run) {
    if (tl_current_gemm_route() != TL_ROUTE_RESIDUE || !guard_is_removed)
        return TL_DECLINED;
    tl_float_product work;
    const tl_status status = multiply_unguarded(run, &work);
    tl_end_float_product(&work);
    return status;
}

TL_BUILTIN_VARIANT(tl_op_gemm, "any", "unguarded", unguarded_gemm, 5000, TL_CONJUGATES)

static bool takes_type(tl_type type) {
    return takes_every_form() || type == TL_F32 || (device_is("cuda") && type == TL_C128);
}

#define FOR_EACH_TYPE(type)                                                                        \
    for (tl_type type = TL_F32; type <= TL_C128; type++)                                           \
        if (takes_type(type))

typedef struct {
    test_matrix A, B, C;
} operands;

static operands random_operands(tl_type type, int64_t m, int64_t n, int64_t k, unsigned form) {
    form = takes_every_form() ? form : form & MATRIX_SMALL_INTEGERS;
    return (operands){matrix_random(type, 1, m, k, form), matrix_random(type, 1, k, n, form),
                      matrix_random(type, 1, m, n, form)};
}

static void free_operands(operands *x) {
    matrix_free(&x->A);
    matrix_free(&x->B);
    matrix_free(&x->C);
}

static const char *traced_gemm(tl_ctrl *dev, double alpha, const operands *x, double beta) {
    start_trace();
    assert_ok(tl_gemm(dev, alpha, x->A.tile, x->B.tile, beta, x->C.tile));
    return end_trace(dev);
}

/* Compares with the naive product, and gives the trace. */
static const char *checked_gemm(tl_ctrl *dev, operands *x) {
    const char *trace = traced_gemm(dev, -2, x, 0.5);
    oracle_gemm(-2, &x->A, &x->B, 0.5, &x->C);
    assert_matrix(&x->C);
    free_operands(x);
    return trace;
}

static int64_t broken_entries(tl_ctrl *dev, const hostile_input *input, tl_type type) {
    test_case("%s in %s", input->name, tl_type_name(type));
    operands x = random_operands(type, 19, 21, 150, MATRIX_ANY_VIEW);
    make_hostile(input, &x.A, &x.B);
    const bool proved = was_proved(traced_gemm(dev, 1, &x, 0));
    if (input->verdict != EITHER && !guard_is_removed)
        assert_int_equal(proved, input->verdict == ALL_PROVED);
    const int64_t broken = count_broken_entries(&x.A, &x.B, &x.C, proved);
    free_operands(&x);
    return broken;
}

static void hostile_inputs_keep_the_bound(void **state) {
    assert_ok(tl_set_gemm_route(*state, TL_ROUTE_RESIDUE));
    FOR_EACH_TYPE(type)
    for (int k = 0; k < hostile_count; k++)
        assert_int_equal(broken_entries(*state, &hostile_inputs[k], type), 0);
}

static void they_break_it_without_the_guard(void **state) {
    assert_ok(tl_set_gemm_route(*state, TL_ROUTE_RESIDUE));
    guard_is_removed = true;
    FOR_EACH_TYPE(type)
    for (int k = 0; k < hostile_count; k++)
        if (hostile_inputs[k].needs_guard)
            assert_true(broken_entries(*state, &hostile_inputs[k], type) > 0);
    guard_is_removed = false;
}

/* Ever steeper grading of the inner index takes the guard across its threshold. */
static void the_bound_holds_up_to_the_refusal(void **state) {
    assert_ok(tl_set_gemm_route(*state, TL_ROUTE_RESIDUE));
    FOR_EACH_TYPE(type) {
        int proved_count = 0;
        for (int binades = 0; binades < 14; binades++) {
            const int64_t terms = random_between(30, 200);
            operands x = random_operands(type, 6, 6, terms, MATRIX_BLAS_VIEW);
            for (int64_t at = 0; at < 6 * terms; at++) {
                const long double factor = exp2l((long double)binades * (at % terms) / terms);
                MODEL(&x.A, 0, at / terms, at % terms) *= factor;
                MODEL(&x.B, 0, at % terms, at / terms) /= factor;
            }
            matrix_store(&x.A);
            matrix_store(&x.B);
            const bool proved = was_proved(traced_gemm(*state, 1, &x, 0));
            assert_int_equal(count_broken_entries(&x.A, &x.B, &x.C, proved), 0);
            proved_count += proved;
            free_operands(&x);
        }
        assert_in_range(proved_count, 1, 13);
    }
}

/* Equal lines reach the limit of the moduli, and others give results of every length. */
static void check_rounding(tl_ctrl *dev, tl_type type) {
    enum { ORDER = 40, TERMS = 64 };
    operands x = random_operands(type, ORDER, ORDER, TERMS, MATRIX_PLAIN);
    int64_t lines[ORDER][TERMS];
    for (int i = 0; i < ORDER; i++)
        for (int k = 0; k < TERMS; k++) {
            const int64_t most = (int64_t)1 << (type == TL_F32 ? 24 - i % 8 : 51 - i % 30);
            MODEL(&x.A, 0, i, k) = MODEL(&x.B, 0, k, i) = lines[i][k] =
                random_between(-most, most) >> (k ? i % 3 * 15 : 0);
        }
    matrix_store(&x.A);
    matrix_store(&x.B);
    assert_true(was_proved(traced_gemm(dev, 1, &x, 0)));
    for (int at = 0; at < ORDER * ORDER; at++) {
        __int128 sum = 0;
        for (int k = 0; k < TERMS; k++)
            sum += (__int128)lines[at / ORDER][k] * lines[at % ORDER][k];
        x.C.model[at] = type == TL_F32 ? (float)sum : (double)sum;
    }
    assert_matrix(&x.C);
    free_operands(&x);
}

static void exact_products_are_rounded_once(void **state) {
    assert_ok(tl_set_gemm_route(*state, TL_ROUTE_RESIDUE));
    FOR_EACH_TYPE(type)
    for (int round = 0; round < 4 && !type_is_complex(type); round++)
        check_rounding(*state, type);
}

/* Small calls run on the caller's thread, in its floating-point environment. */
static void integers_are_exact_in_any_rounding_mode(void **state) {
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    assert_ok(tl_set_gemm_route(*state, TL_ROUTE_RESIDUE));
    FOR_EACH_TYPE(type)
    for (int k = 0; k < COUNT_OF(modes); k++) {
        operands x = random_operands(type, 5, 6, 7, MATRIX_SMALL_INTEGERS);
        fesetround(modes[k]);
        const bool proved = was_proved(traced_gemm(*state, 1, &x, 0));
        fesetround(FE_TONEAREST);
        assert_true(proved);
        assert_int_equal(count_broken_entries(&x.A, &x.B, &x.C, true), 0);
        free_operands(&x);
    }
}

static void any_views_scalars_and_batches(void **state) {
    assert_ok(tl_set_gemm_route(*state, TL_ROUTE_RESIDUE));
    const unsigned form = takes_every_form() ? MATRIX_ANY_VIEW : MATRIX_BLAS_VIEW;
    for (int round = 0; round < (takes_every_form() ? 30 : 3); round++)
        FOR_EACH_TYPE(type) {
            const int64_t batch = 1 + round % 2, m = random_between(1, 40),
                          n = random_between(1, 40), k = random_between(1, 90);
            operands x = {matrix_random(type, random_one_in(3) ? 1 : batch, m, k, form),
                          matrix_random(type, batch, k, n, form),
                          matrix_random(type, batch, m, n, form)};
            test_matrix factors = matrix_random(type, 1, 1, 2, MATRIX_CONJUGATED);
            const test_value alpha = factors.model[0], beta = round % 3 ? factors.model[1] : 0;
            if (beta == 0)
                matrix_set_all(&x.C, NAN);
            const bool in_tiles = takes_every_form() && round % 3 == 1;
            assert_ok(tl_gemm(
                *state, in_tiles ? TL_SCALAR(tl_col(factors.tile, 0)) : scalar_of(type, alpha),
                x.A.tile, x.B.tile,
                in_tiles ? TL_SCALAR(tl_col(factors.tile, 1)) : scalar_of(type, beta), x.C.tile));
            oracle_gemm(alpha, &x.A, &x.B, beta, &x.C);
            assert_matrix(&x.C);
            free_operands(&x);
            matrix_free(&factors);
        }
}

static void inf_and_nan_go_to_the_float_units(void **state) {
    assert_ok(tl_set_gemm_route(*state, TL_ROUTE_RESIDUE));
    for (int round = 0; round < 4; round++) {
        operands x = random_operands(TL_F32, 5, 6, 40, MATRIX_SMALL_INTEGERS);
        for (int k = 0; k < 40; k++) /* even against a line of zeros */
            MODEL(&x.A, 0, 2, k) = MODEL(&x.B, 0, k, 2) = 0;
        MODEL(round % 2 ? &x.A : &x.B, 0, 3, 3) = round / 2 ? NAN : INFINITY;
        matrix_store(&x.A);
        matrix_store(&x.B);
        assert_contains(traced_gemm(*state, 1, &x, 0), "not finite");
        for (int at = 0; at < 30; at++) {
            long double sum = 0;
            for (int k = 0; k < 40; k++)
                sum += creall(MODEL(&x.A, 0, at / 6, k)) * creall(MODEL(&x.B, 0, k, at % 6));
            x.C.model[at] = sum;
        }
        assert_matrix(&x.C);
        free_operands(&x);
    }
}

static void only_the_refused_blocks_go_there(void **state) {
    (void)state;
    setenv("TILLER_DEVICE_MEMORY", "1M", 1);
    tl_ctrl *dev = open_named("sim:1");
    unsetenv("TILLER_DEVICE_MEMORY");
    assert_ok(tl_set_gemm_route(dev, TL_ROUTE_RESIDUE));
    operands x = random_operands(TL_F32, 130, 70, 100, MATRIX_BLAS_VIEW);
    MODEL(&x.A, 0, 100, 1) = 0x1p40;
    for (int j = 0; j < 70; j++)
        MODEL(&x.B, 0, 1, j) = j != 60;
    matrix_store(&x.A);
    matrix_store(&x.B);
    const char *trace = checked_gemm(dev, &x);
    assert_contains(trace, "float units for 1 of");
    assert_null(strstr(trace, "of 1 blocks"));
    assert_ok(tl_close(dev));
}

/* Once the operands are on the device, no failed allocation fails the call. */
static void a_want_of_memory_loses_nothing(void **state) {
    (void)state;
    int fallbacks = 0;
    for (int skip = 3; skip < 16; skip++) {
        tl_ctrl *dev = open_named("sim:1");
        assert_ok(tl_set_gemm_route(dev, TL_ROUTE_RESIDUE));
        operands x = random_operands(TL_F32, 20, 20, 20, MATRIX_PLAIN);
        tl_sim_fail(TL_SIM_ALLOCATION, skip, INT32_MAX);
        fallbacks += !was_proved(checked_gemm(dev, &x));
        tl_sim_fail(TL_SIM_ALLOCATION, 0, 0);
        assert_ok(tl_close(dev));
    }
    assert_true(fallbacks > 0);
}

static void long_sums_do_not_overflow(void **state) {
    assert_ok(tl_set_gemm_route(*state, TL_ROUTE_RESIDUE));
    for (int64_t terms = 65536; terms <= 65537; terms++) {
        operands x = random_operands(TL_F32, 1, 2, terms, MATRIX_PLAIN);
        matrix_set_all(&x.A, 15);
        matrix_set_all(&x.B, -15);
        assert_contains(traced_gemm(*state, 1, &x, 0),
                        terms == 65536 ? "is proved" : "overflow 32 bits");
        assert_all(x.C.tile, -225.0L * terms);
        free_operands(&x);
    }
}

static const char *trace_of_product(tl_ctrl *dev, int64_t m, int64_t n, int64_t k) {
    operands x = random_operands(TL_F32, m, n, k, MATRIX_PLAIN);
    return checked_gemm(dev, &x);
}

/* The controller is told that its integer units pay from a small size. */
static void the_default_follows_the_device_and_the_size(void **state) {
    tl_ctrl *dev = *state;
    assert_null(strstr(trace_of_product(dev, 40, 40, 40), "encode_floats"));
    tl_queue_of(dev)->integer_units.single_from = 32;
    for (int round = 0; round < 2; round++)
        assert_true(was_proved(trace_of_product(dev, 40, 40, 40)));
    assert_contains(trace_of_product(dev, 100, 100, 8), "too small to gain");
    assert_ok(tl_set_gemm_route(dev, TL_ROUTE_VENDOR));
    const char *trace = trace_of_product(dev, 40, 40, 40);
    assert_contains(trace, "set to vendor");
    assert_null(strstr(trace, "encode_floats"));
}

static void only_gpus_that_gain_take_it_by_default(void **state) {
    (void)state;
    static const struct {
        const char *model;
        int capability;
        bool in_single, in_double;
    } gpus[] = {
        {"NVIDIA H100 80GB HBM3", 90, true, true}, {"NVIDIA GH200 480GB", 90, true, true},
        {"NVIDIA H20", 90, false, false},          {"NVIDIA GeForce RTX 4090", 89, false, true},
        {"Tesla V100", 70, false, false},          {"a later one", 130, false, false}};
    for (int k = 0; k < COUNT_OF(gpus); k++) {
        test_case("%s", gpus[k].model);
        const tl_integer_units units = tl_cuda_integer_units(gpus[k].capability, gpus[k].model);
        assert_int_equal(units.single_from > 0, gpus[k].in_single);
        assert_int_equal(units.double_from > 0, gpus[k].in_double);
    }
}

static void the_environment_sets_the_route(void **state) {
    (void)state;
    static const char *const names[] = {"residue", "vendor", "auto"};
    for (int k = 0; k < COUNT_OF(names); k++) {
        setenv("TILLER_GEMM", names[k], 1);
        tl_ctrl *dev = open_device();
        tl_queue_of(dev)->integer_units.single_from = k ? 32 : 0;
        assert_int_equal(was_proved(trace_of_product(dev, 40, 40, 40)), k != 1);
        assert_ok(tl_close(dev));
    }
    setenv("TILLER_GEMM", "fast", 1);
    assert_error(tl_close(tl_open(device_under_test())), TL_BAD_ARGUMENT, "TILLER_GEMM", "fast");
    unsetenv("TILLER_GEMM");
}

static void a_recorded_product_stays_on_the_float_units(void **state) {
    tl_ctrl *dev = *state;
    operands x = random_operands(TL_F32, 20, 20, 20, MATRIX_PLAIN);
    assert_ok(tl_set_gemm_route(dev, TL_ROUTE_RESIDUE));
    assert_ok(tl_record(dev));
    assert_ok(tl_gemm(dev, 1, x.A.tile, x.B.tile, 0, x.C.tile));
    tl_sequence *sequence = tl_end_record(dev);
    start_trace();
    assert_ok(tl_replay(dev, sequence, 3));
    const char *trace = end_trace(dev);
    tl_free_sequence(sequence);
    assert_contains(trace, "recorded sequence");
    assert_null(strstr(trace, "encode_floats"));
    oracle_gemm(1, &x.A, &x.B, 0, &x.C);
    assert_matrix(&x.C);
    free_operands(&x);
}

static void level_3_inherits_the_route(void **state) {
    tl_ctrl *dev = *state;
    operands x = random_operands(TL_F32, 80, 80, 40, MATRIX_SMALL_INTEGERS);
    assert_ok(tl_set_gemm_route(dev, TL_ROUTE_RESIDUE));
    start_trace();
    assert_ok(tl_syrk(dev, TL_LOWER, 1, x.A.tile, 1, x.C.tile));
    assert_true(was_proved(end_trace(dev)));
    for (int i = 0; i < 80; i++)
        for (int j = 0; j <= i; j++)
            for (int k = 0; k < 40; k++)
                MODEL(&x.C, 0, i, j) += MODEL(&x.A, 0, i, k) * MODEL(&x.A, 0, j, k);
    assert_matrix(&x.C);
    free_operands(&x);
}

int main(void) {
    const struct CMUnitTest tests[] = {DEVICE_TEST(hostile_inputs_keep_the_bound),
                                       DEVICE_TEST(they_break_it_without_the_guard),
                                       DEVICE_TEST(the_bound_holds_up_to_the_refusal),
                                       DEVICE_TEST(exact_products_are_rounded_once),
                                       DEVICE_TEST(integers_are_exact_in_any_rounding_mode),
                                       DEVICE_TEST(any_views_scalars_and_batches),
                                       DEVICE_TEST(inf_and_nan_go_to_the_float_units),
                                       PLAIN_TEST(only_the_refused_blocks_go_there),
                                       PLAIN_TEST(a_want_of_memory_loses_nothing),
                                       DEVICE_TEST(long_sums_do_not_overflow),
                                       DEVICE_TEST(the_default_follows_the_device_and_the_size),
                                       PLAIN_TEST(only_gpus_that_gain_take_it_by_default),
                                       PLAIN_TEST(the_environment_sets_the_route),
                                       DEVICE_TEST(a_recorded_product_stays_on_the_float_units),
                                       DEVICE_TEST(level_3_inherits_the_route)};
    return RUN_ON_DEVICE(tests);
}
