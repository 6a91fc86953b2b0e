/* The commands over the rationals, on the device under test. */
#include "cli/fibonacci.h"

static const char setup[] =
    "printf '1 1\\n1 0\\n' > fib.txt; echo 1 0 > row.txt; printf '0 -1\\n1 0\\n' > turn.txt; "
    "printf '6 1 1\\n4 -2 5\\n2 8 7\\n' > a.txt; printf '0 0 2 4\\n0 3 1 1\\n0 6 4 6\\n' > "
    "low.txt; "
    "printf '2 2 -2\\n5 1 -3\\n1 5 -3\\n' > nilpotent.txt; "
    "printf '1/2 0 0 0\\n0 -3 0 0\\n0 0 0 2\\n0 0 1 0\\n' > mixed.txt";

static void every_power_follows_fibonacci(void **state) {
    (void)state;
    check_fibonacci(setup, "");
}

static void multiplies(void **state) {
    (void)state;
    static const shell_case cases[] = {
        {"tiller pow fib.txt 100 --check", 0, "573147844013817084101 354224848179261915075\n"},
        {"echo 9007199254740993 0 | tiller mul - fib.txt", 0, "9007199254740993 9007199254740993"},
        {"echo 1/2 | tiller pow - 70", 0, "1/1180591620717411303424\n"},
        {"tiller pow turn.txt 9223372036854775807 --check", 0, "0 1\n-1 0\n"},
        {"tiller pow fib.txt 1000000000000000", 2, "power would take about 3.4"},
        {"tiller pow fib.txt 100 -o f.npy", 2, "write .csv"},
        {"tiller pow fib.txt 90 -o f.npy && tiller det f.npy", 0, "1\n"},
    };
    run_cases(setup, cases, COUNT_OF(cases));
}

static void eliminates(void **state) {
    (void)state;
    static const shell_case cases[] = {
        {"tiller det a.txt --check --json", 0, "\"det\":\"-306\""},
        {"tiller det mixed.txt --check", 0, "prime\n3\n"},
        {"tiller rank low.txt --check", 0, "prime\n2\n"},
        {"tiller echelon a.txt --check", 0, "6 1 1\n0 -8/3 13/3\n0 0 153/8\n"},
        {"tiller echelon low.txt --json", 0, "\"rank\":2,\"pivots\":[1,2],\"swaps\":1"},
        {"tiller rref low.txt --check", 0, "0 1 0 -1/3\n0 0 1 2\n0 0 0 0\n"},
        {"tiller nullspace low.txt --check", 0, "1 0\n0 1/3\n0 -2\n0 1\n"},
        {"tiller nullspace low.txt --json", 0, "\"rank\":2,\"pivots\":[1,2]"},
        {"tiller nullspace a.txt --check --json", 0, "\"pivots\":[0,1,2]"},
        {"tiller solve low.txt --exact --check", 0, "0\n-1/3\n2\n"},
        {"tiller solve low.txt --exact", 0, "many solutions"},
        {"tiller solve a.txt --exact", 1, "inconsistent"},
        {"tiller solve a.txt fib.txt --exact", 2, "A has 3 rows"},
        {"tiller solve fib.txt turn.txt --exact --check", 0, "1 0\n-1 -1\n"},
        {"tiller inv a.txt --exact --check", 0, "3/17 -1/306 -7/306\n"},
        {"tiller inv mixed.txt", 0, "2 0 0 0\n0 -1/3 0 0\n"},
        {"tiller inv nilpotent.txt --exact", 1, "singular"},
        {"tiller charpoly mixed.txt --check", 0, "1 5/2 -7/2 -5 3\n"},
        {"tiller rank a.txt --tol 0.1", 2, "--type d"},
    };
    run_cases(setup, cases, COUNT_OF(cases));
}

static void finds_eigenvalues(void **state) {
    (void)state;
    static const shell_case cases[] = {
        {"tiller eig nilpotent.txt --exact --check --json", 0,
         "\"eigenvalues\":[\"0\",\"0\",\"0\"]"},
        {"tiller eig mixed.txt --check", 0, "# remaining factor: x^2 - 2\n-3\n1/2\n"},
        {"tiller eig mixed.txt --json", 0,
         "\"factors\":[{\"coefficients\":[\"1\",\"0\",\"-2\"],\"multiplicity\":1}]"},
        {"tiller eig mixed.txt --mod 7 --check --json", 0, "[\"4\",\"4\",\"4\",\"3\"]"},
        {"tiller eig turn.txt --mod 3 --check", 0, "x^2 + 1\n"},
        {"tiller eig turn.txt --mod 9", 2, "prime"},
        {"tiller eig turn.txt --mod 5 --vectors v.txt && cat v.txt", 0, "3\n2\n3 2\n1 1\n"},
        {"tiller eig nilpotent.txt --exact --vectors v.txt && cat v.txt", 0, "1/2\n1/2\n1\n"},
    };
    run_cases(setup, cases, COUNT_OF(cases));
}

static void reads_exactly(void **state) {
    (void)state;
    static const shell_case cases[] = {
        {"echo 0.1 -2.50 1e3 1.5D-02 .5 120. -0.0 1e-25 | tiller convert - --exact", 0,
         "1/10 -5/2 1000 3/200 1/2 120 0 1/10000000000000000000000000\n"},
        {"echo 0.00000000000000000000000000125 1 | tiller convert - --exact", 0,
         "1/800000000000000000000000000 1\n"},
        {"echo 1/3 0.1 | tiller convert -", 0, "1/3 1/10\n"},
        {"echo 0.1 1/3 > b.txt; tiller convert b.txt", 0, "1/10 1/3\n"},
        {"echo 0.1 1/3 | tiller convert -", 2, "--exact"},
        {"echo 0.1 1 | tiller convert - -o f.npy && tiller convert f.npy --exact", 0,
         "3602879701896397/36028797018963968 1\n"},
        {"printf '%%%%MatrixMarket matrix coordinate real skew-symmetric\\n2 2 2\\n2 1 0.1\\n"
         "2 1 0.15\\n' | tiller convert - --exact",
         0, "0 -1/4\n1/4 0\n"},
        {"echo 1 nan | tiller convert - --exact", 2, "not finite"},
        {"echo 1 2+1j | tiller convert - --exact", 2, "complex"},
        {"echo 100000000000000000000/50000000000000000000 | tiller info -", 0, "integer, exact"},
        {"echo 2/3 | tiller pow - 30000 -o p.csv && echo 3/2 | tiller pow - 29999 | "
         "tiller mul p.csv -",
         0, "2/3\n"},
        {"tiller inv a.txt --exact -o i.csv && tiller inv i.csv", 0, "6 1 1\n4 -2 5\n2 8 7\n"},
    };
    run_cases(setup, cases, COUNT_OF(cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {PLAIN_TEST(every_power_follows_fibonacci),
                                       PLAIN_TEST(multiplies), PLAIN_TEST(eliminates),
                                       PLAIN_TEST(finds_eigenvalues), PLAIN_TEST(reads_exactly)};
    return RUN_ON_DEVICE(tests);
}
