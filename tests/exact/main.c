#include "examples.h"

int main(void) {
    const struct CMUnitTest tests[] = {DEVICE_TEST(products_match),
                                       DEVICE_TEST(integer_operations_match),
                                       DEVICE_TEST(order_two_matches),
                                       DEVICE_TEST(rational_operations_match),
                                       DEVICE_TEST(large_matrices_match),
                                       DEVICE_TEST(powers_match),
                                       DEVICE_TEST(eigenvalues_are_exact),
                                       DEVICE_TEST(primes_divide_the_determinant),
                                       DEVICE_TEST(rank_and_pivots_drop_modulo_each_prime),
                                       DEVICE_TEST(residues_look_settled),
                                       DEVICE_TEST(bounds_are_reached),
                                       DEVICE_TEST(modular_operations_match),
                                       DEVICE_TEST(bad_arguments_are_named),
                                       DEVICE_TEST(huge_results_are_refused),
                                       DEVICE_TEST(stages_report_progress_and_can_be_cancelled),
                                       DEVICE_TEST(device_failures_come_back)};
    const int failures = RUN_ON_DEVICE(tests);
    flint_cleanup_master();
    return failures;
}
