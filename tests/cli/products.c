/* mul, pow and bench on the device under test. */
#include "cli/fibonacci.h"

static const char setup[] = "printf '1 1\\n1 0\\n' > fib.txt; echo 1 0 > row.txt; "
                            "printf '0 -1\\n1 0\\n' > turn.txt";

static void every_power_follows_fibonacci(void **state) {
    (void)state;
    check_fibonacci(setup, "--mod 9223372036854775807");
    run_cases(setup, &(shell_case){"tiller pow fib.txt 79 --type d --json", 0, "\"double\""}, 1);
}

static void takes_the_wider_type(void **state) {
    (void)state;
    static const shell_case cases[] = {
        {"echo 0.5 2 | tiller mul - fib.txt --check", 0, "2.5 0.5\n"},
        {"echo 1+2j | tiller pow - 2 --check", 0, "-3.0+4.0j\n"},
        {"tiller convert fib.txt --type s -o s.npy && tiller mul s.npy s.npy --json", 0,
         "\"arithmetic\":\"float\""},
        {"printf 'nan 1\\n2 3' | tiller mul - fib.txt --check", 0, "nan nan\n5.0 2.0\n"},
        {"echo 1e200 | tiller pow - 2", 0, "inf\n"},
        {"tiller bench --sizes 1,33 --json | grep -o passed | wc -l", 0, "6"},
        {"tiller bench gemm chain --sizes 9,20 --plot \"it's.svg\" && cat it*.svg", 0,
         "chain on cpu"},
        {"tiller bench --plot speed.png", 2, ".svg"},
        {"tiller bench --plot nowhere/speed.svg", 2, "cannot write"},
        {"tiller bench chain --sizes 20 --type s", 0, "passed"},
    };
    run_cases(setup, cases, COUNT_OF(cases));
}

static void computes_modulo_p(void **state) {
    (void)state;
    static const shell_case cases[] = {
        {"tiller pow fib.txt 1000000000000000000 --mod 2305843009213693951 --check", 0,
         "1353624283953455377 1024960830501646393\n"},
        {"tiller pow turn.txt 1 --mod 10 --json", 0, "[[\"0\",\"9\"],[\"1\",\"0\"]]"},
        {"tiller pow turn.txt 0 --mod 10 --json", 0, "\"arithmetic\":\"mod 10\""},
        {"echo -1000000000000000000000000000000000000000000007 -15 | tiller mul - fib.txt --mod "
         "65521 --check",
         0, "64891 64906\n"},
        {"echo 1/2 -3/4 | tiller convert - --mod 7", 0, "4 1\n"},
        {"echo 2.0 -1e3 | tiller convert - --mod 7", 0, "2 1\n"},
        {"tiller convert turn.txt --mod 4294967311 -o r.npy && tiller convert r.npy", 0,
         "0 4294967310\n"},
        {"echo 1 1/14 | tiller convert - --mod 7", 2, "row 1, column 2"},
        {"echo 0.5 | tiller convert - --mod 7", 2, "no integer"},
        {"echo nan | tiller convert - --mod 7", 2, "no integer"},
        {"echo 1.0 9007199254740993 | tiller convert - --mod 7", 2, "known exactly"},
    };
    run_cases(setup, cases, COUNT_OF(cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {PLAIN_TEST(every_power_follows_fibonacci),
                                       PLAIN_TEST(takes_the_wider_type),
                                       PLAIN_TEST(computes_modulo_p)};
    return RUN_ON_DEVICE(tests);
}
