/* The disk cache of compiled kernels, seen from new processes. */
#include "support/test.h"

TL_DECLARE(mix);

/* In the child: launches one kernel twice, on two controllers. */
static int launch_and_report(void) {
    uint32_t x = 2, y = 1;
    const tl_tile X = tl_wrap(TL_U32, 1, 1, &x), Y = tl_wrap(TL_U32, 1, 1, &y);
    tl_ctrl *controllers[] = {open_device(), open_device()};
    for (int k = 0; k < 2; k++)
        tl_launch(controllers[k], &mix, tl_each(Y), 10, X, Y);
    for (int k = 0; k < 2; k++)
        assert_ok(tl_close(controllers[k]));
    FREE_TILES(X, Y);
    printf("y=%u compiled=%d\n", y, (int)tl_count().compilations);
    return 0;
}

static const char *child_with(const char *environment) {
    return text_of("env -u TILLER_CACHE -u XDG_CACHE_HOME %s '%s' child", environment, own_path());
}

static const char *child_with_cache(const char *folder) {
    return child_with(text_of("TILLER_CACHE='%s'", folder));
}

#define assert_compiles(command, count)                                                            \
    assert_contains(assert_shell("%s", command), "y=57 compiled=" #count)

static void a_second_process_compiles_nothing(void **state) {
    (void)state;
    const char *child = child_with_cache(scratch_path("not/yet/there"));
    assert_compiles(child, 1);
    assert_compiles(child, 0);
}

static void a_damaged_entry_is_replaced(void **state) {
    (void)state;
    static const char *const damages[] = {
        "truncate -s -9 {} \\;", "truncate -s 0 {} \\;",
        "dd if=/dev/urandom of={} bs=1 seek=300 count=64 conv=notrunc status=none \\;"};
    const char *folder = scratch_path("damaged"), *child = child_with_cache(folder);
    assert_compiles(child, 1);
    for (int k = 0; k < COUNT_OF(damages); k++) {
        assert_shell("find '%s' -type f -exec %s", folder, damages[k]);
        assert_compiles(child, 1);
    }
    assert_compiles(child, 0);
}

static void processes_may_fill_the_cache_at_once(void **state) {
    (void)state;
    const char *folder = scratch_path("crowded"), *child = child_with_cache(folder);
    assert_int_equal(
        count_occurrences(assert_shell("for k in 1 2 3 4; do %s & done; wait", child), "y=57 "), 4);
    assert_compiles(child, 0);
    assert_int_equal(count_occurrences(assert_shell("find '%s' -type f", folder), "\n"), 1);
}

static void the_home_folder_is_used_but_not_needed(void **state) {
    (void)state;
    const char *home = scratch_path("home"), *at_home = child_with(text_of("HOME='%s'", home));
    assert_shell("mkdir '%s'", home);
    assert_compiles(at_home, 1);
    assert_compiles(at_home, 0);

    /* Not even root can make a folder inside a file. */
    write_text(scratch_path("file"), "");
    assert_compiles(child_with(text_of("HOME='%s'", scratch_path("file"))), 1);
    assert_contains(assert_shell("%s", child_with("-u HOME")), "y=57 ");
}

int main(int argc, char **argv) {
    (void)argv;
    if (argc > 1)
        return launch_and_report();
    const struct CMUnitTest tests[] = {
        PLAIN_TEST(a_second_process_compiles_nothing),
        PLAIN_TEST(a_damaged_entry_is_replaced),
        PLAIN_TEST(processes_may_fill_the_cache_at_once),
        PLAIN_TEST(the_home_folder_is_used_but_not_needed),
    };
    return RUN_ON_DEVICE(tests);
}
