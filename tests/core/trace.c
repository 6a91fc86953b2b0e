/* The trace, as lines and as a timeline. */
#include "support/power.h"
#include "support/test.h"
#include <json.h>

enum { N = 10, POWER = 3 };

static const char hostile_name[] = "a \"quote\", a \\, a\nnew line, \x01, 100%s and \xc3\xa9\"}]";

static void run_main_program(void) {
    power_problem problem = power_make(N, MATRIX_PLAIN);
    tl_ctrl *dev = open_device();
    power_queue(dev, &problem, POWER);
    FREE_TILES(problem.C);
    assert_ok(tl_close(dev));
    matrix_free(&problem.A);
    matrix_free(&problem.B);
}

static void check_lines(const char *text) {
    const int copies = !device_is("cpu");
    assert_int_equal(count_occurrences(text, " gemm ["), POWER);
    assert_int_equal(count_occurrences(text, " copy ["), POWER);
    assert_int_equal(count_occurrences(text, " upload ["), 2 * copies);
    assert_int_equal(count_occurrences(text, " download ["), copies);
    assert_int_equal(count_occurrences(text, " 400 bytes"), 3 * copies);
    assert_int_equal(count_occurrences(text, text_of("tiller: %s ", device_under_test())),
                     count_occurrences(text, "\n"));
}

static void the_environment_asks_for_lines_on_stderr(void **state) {
    (void)state;
    check_lines(assert_shell("TILLER_TRACE=1 '%s' main-program >/dev/null", own_path()));
    assert_string_equal(assert_shell("TILLER_TRACE= '%s' main-program", own_path()), "");
    assert_string_equal(assert_shell("TILLER_TRACE=0 '%s' main-program", own_path()), "");
}

static void lines_go_to_a_file_until_the_trace_stops(void **state) {
    (void)state;
    const char *path = scratch_path("trace.txt");
    assert_ok(tl_trace(path));
    run_main_program();
    assert_ok(tl_trace(NULL));
    run_main_program();
    check_lines(read_text(path));
}

static json_object *parse_timeline(const char *path) {
    json_tokener *tokener = json_tokener_new();
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
    const char *text = read_text(path);
    json_object *events = json_tokener_parse_ex(tokener, text, (int)strlen(text) + 1);
    json_tokener_free(tokener);
    if (!json_object_is_type(events, json_type_array))
        fail_test("not a JSON array: %s", text);
    return events;
}

static json_object *field(json_object *event, const char *key) {
    json_object *value = json_object_object_get(event, key);
    if (!value)
        fail_test("no %s in %s", key, json_object_to_json_string(event));
    return value;
}

/* The spans with this name, which must follow each other in time. */
static int count_spans(json_object *events, const char *name) {
    int count = 0;
    double last_end = 0;
    for (size_t k = 0; k < json_object_array_length(events); k++) {
        json_object *event = json_object_array_get_idx(events, k);
        if (strcmp(json_object_get_string(field(event, "ph")), "X") != 0 ||
            strcmp(json_object_get_string(field(event, "name")), name) != 0)
            continue;
        const double start = json_object_get_double(field(event, "ts"));
        assert_true(start + 0.002 >= last_end);
        last_end = start + json_object_get_double(field(event, "dur"));
        assert_true(last_end >= start && field(event, "pid") && field(event, "tid"));
        assert_string_equal(json_object_get_string(field(field(event, "args"), "device")),
                            device_under_test());
        count++;
    }
    return count;
}

static void the_timeline_is_json_with_a_span_for_each_call(void **state) {
    (void)state;
    const char *path = scratch_path("main.json");
    assert_string_equal(assert_shell("TILLER_TRACE='%s' '%s' main-program", path, own_path()), "");
    json_object *events = parse_timeline(path);
    assert_int_equal(count_spans(events, "gemm"), POWER);
    assert_int_equal(count_spans(events, "copy"), POWER);
    assert_int_equal(count_spans(events, "upload"), device_is("cpu") ? 0 : 2);
    json_object_put(events);
}

static tl_status do_nothing(void *context, const tl_array *arrays) {
    (void)context, (void)arrays;
    return TL_OK;
}

static void names_stay_text(void **state) {
    char long_name[3001] = "x";
    for (size_t k = 1; k + 3 < sizeof long_name; k += 3)
        memcpy(long_name + k, "\xe2\x82\xac", 4);
    const char *const names[] = {hostile_name, long_name, "not UTF-8: \xff\xc3"};
    const char *const paths[] = {scratch_path("names.json"), scratch_path("names.txt")};
    for (int p = 0; p < COUNT_OF(paths); p++) {
        assert_ok(tl_trace(paths[p]));
        for (int k = 0; k < COUNT_OF(names); k++)
            assert_ok(tl_task(*state, names[k], do_nothing, NULL, 0, NULL));
        assert_ok(tl_wait(*state));
    }
    assert_ok(tl_trace("0"));
    json_object *events = parse_timeline(paths[0]);
    assert_int_equal(count_spans(events, hostile_name), 1);
    json_object_put(events);
    assert_int_equal(count_occurrences(read_text(paths[1]), "\n"), COUNT_OF(names));
}

static void an_unwritable_trace_is_an_error(void **state) {
    (void)state;
    assert_error(tl_trace(scratch_path("absent/trace.json")), TL_IO_FAILED, "absent/trace.json");
}

int main(int argc, char **argv) {
    (void)argv;
    if (argc > 1) {
        run_main_program();
        return 0;
    }
    const struct CMUnitTest tests[] = {
        PLAIN_TEST(the_environment_asks_for_lines_on_stderr),
        PLAIN_TEST(lines_go_to_a_file_until_the_trace_stops),
        PLAIN_TEST(the_timeline_is_json_with_a_span_for_each_call),
        DEVICE_TEST(names_stay_text),
        PLAIN_TEST(an_unwritable_trace_is_an_error),
    };
    return RUN_ON_DEVICE(tests);
}
