/* The back end's table, without the core: copies of every form, memory, and binaries. */
#include "drivers/user.h"
#include "support/test.h"
#include <sys/wait.h>
#include <unistd.h>

static const tl_backend *backend;
static tl_device device;
static tl_queue queue;

static int open_table(void **state) {
    start_test(state);
    device = (tl_device){.backend = backend};
    queue = (tl_queue){.device = &device, .selector = ""};
    assert_ok(backend->open_device(&device));
    assert_ok(backend->open_queue(&queue));
    return 0;
}

static int close_table(void **state) {
    (void)state;
    backend->close_queue(&queue);
    backend->close_device(&device);
    return 0;
}
#define TABLE_TEST(function) cmocka_unit_test_setup_teardown(function, open_table, close_table)

static void finish(void *event) {
    assert_ok(backend->wait_event(&device, event));
    assert_true(backend->event_done(&device, event));
    backend->release_event(&device, event);
}

static void copy(tl_transfer transfer) {
    void *event = NULL;
    assert_ok(backend->copy(&device, &transfer, &event));
    finish(event);
}

static void copy_all(tl_direction direction, void *host, void *memory, size_t bytes) {
    copy((tl_transfer){direction, host, memory, .width = bytes, .lines = 1});
}

static void finish_queue(void) {
    void *event = NULL;
    assert_ok(backend->record_event(&queue, &event));
    finish(event);
}

static unsigned char *random_bytes(size_t count) {
    unsigned char *bytes = test_allocate(count, 1);
    for (size_t k = 0; k < count; k++)
        bytes[k] = (unsigned char)random_bits();
    return bytes;
}

/* Both sides are exactly as large as the transfer needs, and only its runs may change. */
static void check_transfer(tl_transfer transfer) {
    test_case("%zu lines of %zu, pitches %zu and %zu, offset %zu", transfer.lines, transfer.width,
              transfer.host_pitch, transfer.device_pitch, transfer.offset);
    const size_t last = transfer.lines - 1,
                 host_bytes = last * transfer.host_pitch + transfer.width;
    const size_t device_bytes = transfer.offset + last * transfer.device_pitch + transfer.width;
    unsigned char *host = random_bytes(host_bytes), *model = random_bytes(device_bytes);
    unsigned char *host_model = memcpy(test_allocate(host_bytes, 1), host, host_bytes);
    unsigned char *seen = test_allocate(device_bytes, 1);
    assert_ok(backend->allocate(&device, device_bytes, &transfer.memory));
    copy_all(TL_UPLOAD, model, transfer.memory, device_bytes);

    transfer.host = host;
    copy(transfer);
    for (size_t line = 0; line < transfer.lines; line++) {
        unsigned char *here = host_model + line * transfer.host_pitch;
        unsigned char *there = model + transfer.offset + line * transfer.device_pitch;
        const bool up = transfer.direction == TL_UPLOAD;
        memcpy(up ? there : here, up ? here : there, transfer.width);
    }
    copy_all(TL_DOWNLOAD, seen, transfer.memory, device_bytes);
    assert_memory_equal(seen, model, device_bytes);
    assert_memory_equal(host, host_model, host_bytes);
    backend->release(&device, transfer.memory);
    free(host), free(model), free(host_model), free(seen);
}

static void copies_lines(void **state) {
    (void)state;
    for (int round = 0; round < 200; round++) {
        const size_t width = (size_t)random_between(1, 40);
        check_transfer(
            (tl_transfer){.direction = round % 2 ? TL_UPLOAD : TL_DOWNLOAD,
                          .width = width,
                          .lines = (size_t)random_between(1, 9),
                          .host_pitch = width + random_one_in(2) * random_between(1, 9),
                          .device_pitch = width + random_one_in(2) * random_between(1, 9),
                          .offset = (size_t)random_between(0, 99)});
    }
}

static void copies_lines_that_are_far_apart(void **state) {
    (void)state;
    const size_t wide = (1 << 20) + 8; /* past the stand-in's limit */
    for (tl_direction direction = TL_UPLOAD; direction <= TL_DOWNLOAD; direction++) {
        check_transfer((tl_transfer){direction, .width = 5, .lines = 3, .host_pitch = 7,
                                     .device_pitch = wide, .offset = 3});
        check_transfer((tl_transfer){direction, .width = 5, .lines = 3, .host_pitch = wide,
                                     .device_pitch = 7, .offset = 3});
    }
}

static void copies_with_a_pitch_past_32_bits(void **state) {
    (void)state;
    const size_t pitch = ((size_t)1 << 32) + 16;
    char *host = test_allocate(pitch + 4, 1); /* only two pages are ever touched */
    void *memory = NULL;
    char seen[8];
    memcpy(host, "far", 4);
    memcpy(host + pitch, "off", 4);
    assert_ok(backend->allocate(&device, sizeof seen, &memory));
    copy((tl_transfer){TL_UPLOAD, host, memory, pitch, 0, 4, 4, 2});
    copy_all(TL_DOWNLOAD, seen, memory, sizeof seen);
    assert_memory_equal(seen, "far\0off", sizeof seen);
    backend->release(&device, memory);
    free(host);
}

static void clears_just_the_first_bytes_through_pinned_memory(void **state) {
    (void)state;
    enum { BYTES = 100 };
    void *memory = NULL, *pinned = NULL, *handle = NULL;
    assert_ok(backend->allocate(&device, BYTES, &memory));
    assert_ok(backend->allocate_pinned(&device, BYTES, &pinned, &handle));
    for (size_t cleared = 1; cleared <= BYTES; cleared += 7) {
        copy_all(TL_UPLOAD, memset(pinned, 1, BYTES), memory, BYTES);
        assert_ok(backend->enter ? backend->enter(&queue) : TL_OK);
        assert_ok(backend->zero(&queue, memory, cleared));
        if (backend->leave)
            backend->leave(&queue);
        finish_queue();
        copy_all(TL_DOWNLOAD, pinned, memory, BYTES);
        for (size_t k = 0; k < BYTES; k++)
            assert_int_equal(((char *)pinned)[k], k >= cleared);
    }
    backend->release_pinned(&device, pinned, handle);
    backend->release(&device, memory);
}

static void refuses_more_memory_than_there_is(void **state) {
    (void)state;
    void *memory = NULL;
    assert_status(backend->allocate(&device, device.info.memory + 256, &memory), TL_NO_MEMORY);
    assert_ok(backend->allocate(&device, 256, &memory));
    backend->release(&device, memory);
}

static void reports_a_bad_text_and_a_bad_binary(void **state) {
    (void)state;
    tl_binary binary;
    assert_error(
        backend->compile(&device, "#line 41 \"mine.c\"\nint f(void) { return absent; }\n", &binary),
        TL_COMPILE_FAILED, "mine.c", "41", "absent");
    char zeros[256] = {0};
    tl_program program;
    assert_int_not_equal(backend->load(&device, (tl_binary){zeros, sizeof zeros}, &program), TL_OK);
}

static void refuses_a_forked_child(void **state) {
    (void)state;
    int count = 0, status = -1;
    const pid_t child = fork();
    if (child == 0)
        _exit(backend->count(&count) != TL_NO_DEVICE || !strstr(tl_error(), "fork"));
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_ok(backend->count(&count));
}

int main(void) {
    backend = user_under_test()->backend;
    const struct CMUnitTest tests[] = {
        TABLE_TEST(copies_lines),
        TABLE_TEST(copies_lines_that_are_far_apart),
        TABLE_TEST(copies_with_a_pitch_past_32_bits),
        TABLE_TEST(clears_just_the_first_bytes_through_pinned_memory),
        TABLE_TEST(refuses_more_memory_than_there_is),
        TABLE_TEST(reports_a_bad_text_and_a_bad_binary),
        PLAIN_TEST(refuses_a_forked_child),
    };
    return RUN_ON_DEVICE(tests);
}
