/* Random programs against a sequential model. Threads have tiles of their own, and share the
 * controllers and too little device memory. $TL_TEST_STEPS sets the length. */
#include "support/test.h"
#include <pthread.h>

TL_DECLARE(mix);

enum {
    SIDE = 96,
    HALF = SIDE / 2,
    LD = SIDE + 3,
    STORAGES = 5,
    CONTROLLERS = 5,
    MOST_RECORDED = 3
};

typedef struct {
    tl_tile tile;
    uint32_t *array; /* of a wrap */
    tl_order order;
    uint32_t model[SIDE * SIDE];
} storage;

/* A tile, and the same view of the model. */
typedef struct {
    tl_tile tile;
    uint32_t *first;
    int64_t down, across;
} view;

typedef enum { FILL, SCAL, COPY, MIX, TASK } operation;

typedef struct {
    operation what;
    uint32_t number;
    view from, to;
} call;

typedef struct {
    tl_ctrl *controllers[CONTROLLERS]; /* the last is the thread's own */
    int stream, step, steps;
    bool faulty; /* calls may fail, but until an error is reported no wrong value may be read */
    int good_reads, failed_reads;
    char failure[1024];
    storage storages[STORAGES];
    view bases[STORAGES]; /* what this step's views are cut from: each storage, or a part of it */
    uint32_t buffer[SIDE * SIDE];
    tl_sequence *sequence;
    tl_ctrl *recorder;
    call recorded[MOST_RECORDED];
} program;

static void expect(program *self, bool condition, const char *what) {
    if (!condition && !self->failure[0])
        snprintf(self->failure, sizeof self->failure, "stream %d, step %d: %s; last error: %s",
                 self->stream, self->step, what, tl_error());
}
#define EXPECT_OK(call) expect(self, (call) == TL_OK || self->faulty, #call)

static uint32_t *cell(const view *v, int64_t k) {
    return v->first + k / v->tile.cols * v->down + k % v->tile.cols * v->across;
}

static int64_t size_of(const view *v) {
    return v->tile.rows * v->tile.cols;
}

static view transposed(view v) {
    return (view){tl_transposed(v.tile), v.first, v.across, v.down};
}

static view random_rows(view v, int64_t count, bool any_step) {
    int64_t step = any_step && 2 * count <= v.tile.rows && random_one_in(3) ? 2 : 1;
    int64_t first = random_between(0, v.tile.rows - 1 - (count - 1) * step);
    if (any_step && random_one_in(4)) {
        first += (count - 1) * step;
        step = -step;
    }
    return (view){tl_rows(v.tile, first, count, step), v.first + first * v.down, v.down * step,
                  v.across};
}

static view random_cut(view v, int64_t rows, int64_t cols, bool any_step) {
    return transposed(random_rows(transposed(random_rows(v, rows, any_step)), cols, any_step));
}

static view whole_of(storage *s) {
    return (view){s->tile, s->model, SIDE, 1};
}

/* Returns the side that every base has at least. */
static int choose_bases(program *self) {
    int side = SIDE;
    const bool with_parts = random_one_in(3);
    for (int s = 0; s < STORAGES; s++) {
        view base = whole_of(&self->storages[s]);
        if (with_parts && random_one_in(2)) {
            const int row = HALF * random_between(0, 1), col = HALF * random_between(0, 1);
            const view quarter = {tl_block(base.tile, row, col, HALF, HALF),
                                  base.first + row * SIDE + col, SIDE, 1};
            base = random_one_in(8) ? random_cut(base, HALF, HALF, false) : quarter;
            base.tile = tl_part(base.tile);
            side = HALF;
        }
        self->bases[s] = base;
    }
    return side;
}

static view random_view(program *self, int64_t rows, int64_t cols) {
    const view base = RANDOM_ITEM(self->bases);
    return random_cut(random_one_in(4) ? transposed(base) : base, rows, cols, true);
}

static call random_call(program *self, int side, operation last) {
    const bool all = random_one_in(3);
    const int64_t rows = all ? side : random_between(1, side);
    const int64_t cols = all ? side : random_between(1, side);
    call made = {.what = random_between(FILL, last)};
    made.number = random_bits() | 1;
    made.from = random_view(self, rows, cols);
    made.to = random_view(self, rows, cols);
    return made;
}

static uint32_t result_of(operation what, uint32_t number, uint32_t from, uint32_t to) {
    return (uint32_t[]){number, number * to, from, 3 * to + from + number, 5 * to + 1}[what];
}

static void apply_to_model(program *self, const call *c) {
    for (int64_t k = 0; k < size_of(&c->to); k++)
        self->buffer[k] = result_of(c->what, c->number, *cell(&c->from, k), *cell(&c->to, k));
    for (int64_t k = 0; k < size_of(&c->to); k++)
        *cell(&c->to, k) = self->buffer[k];
}

static tl_status host_task(void *context, const tl_array *arrays) {
    (void)context;
    const view v = {{.rows = arrays->rows, .cols = arrays->cols},
                    arrays->data,
                    arrays->row_stride,
                    arrays->col_stride};
    for (int64_t k = 0; k < size_of(&v); k++)
        *cell(&v, k) = result_of(TASK, 0, 0, *cell(&v, k));
    return TL_OK;
}

static tl_status submit(tl_ctrl *dev, const call *c) {
    switch (c->what) {
    case FILL:
        return tl_fill(dev, c->number, c->to.tile);
    case SCAL:
        return tl_scal(dev, c->number, c->to.tile);
    case COPY:
        return tl_copy(dev, c->from.tile, c->to.tile);
    case MIX:
        return tl_launch(dev, &mix, tl_each(c->to.tile), c->number, c->from.tile, c->to.tile);
    default:
        return tl_task(dev, "task", host_task, NULL, 1, &(tl_use){c->to.tile, TL_INOUT});
    }
}

static void compare(program *self, view v) {
    const tl_status read = tl_get(v.tile, self->buffer);
    EXPECT_OK(read);
    ++*(read == TL_OK ? &self->good_reads : &self->failed_reads);
    for (int64_t k = 0; read == TL_OK && k < size_of(&v); k++)
        expect(self, self->buffer[k] == *cell(&v, k), "a view differs from the model");
}

static void write_from_host(program *self, view v) {
    for (int64_t k = 0; k < size_of(&v); k++)
        self->buffer[k] = random_bits();
    const tl_status set = tl_set(v.tile, self->buffer);
    EXPECT_OK(set);
    for (int64_t k = 0; set == TL_OK && k < size_of(&v); k++)
        *cell(&v, k) = self->buffer[k];
}

static void make_storage(program *self, storage *s) {
    memset(s->model, 0, sizeof s->model);
    s->array = random_one_in(2) ? calloc((size_t)SIDE * LD, sizeof *s->array) : NULL;
    s->order = random_one_in(2) ? TL_COL_MAJOR : TL_ROW_MAJOR;
    const tl_layout layout = {.order = s->order, .rows = SIDE, .cols = SIDE, .ld = LD};
    s->tile = s->array ? tl_wrap_as(TL_U32, layout, s->array) : tl_new(TL_U32, SIDE, SIDE);
    EXPECT_OK(tl_fill(RANDOM_ITEM(self->controllers), 0, tl_row(s->tile, 0)));
}

static void end_storage(program *self, storage *s) {
    const tl_status freed = tl_free(s->tile);
    EXPECT_OK(freed);
    for (int k = 0; freed == TL_OK && s->array && k < SIDE * LD; k++) {
        const int line = k / LD, place = k % LD;
        const int index = s->order == TL_COL_MAJOR ? place * SIDE + line : line * SIDE + place;
        expect(self, s->array[k] == (place < SIDE ? s->model[index] : 0), "a freed array is wrong");
    }
    free(s->array);
}

static void forget_sequence(program *self) {
    tl_free_sequence(self->sequence);
    self->sequence = NULL;
}

static void replay(program *self, tl_ctrl *dev, int side) {
    if (!self->sequence || random_one_in(4)) {
        forget_sequence(self);
        EXPECT_OK(tl_record(dev));
        for (int k = 0; k < MOST_RECORDED; k++) {
            self->recorded[k] = random_call(self, side, MIX);
            EXPECT_OK(submit(dev, &self->recorded[k]));
        }
        self->sequence = tl_end_record(dev);
        self->recorder = dev;
    }
    const int times = random_between(1, 3);
    EXPECT_OK(tl_replay(self->recorder, self->sequence, times));
    for (int k = 0; self->sequence && k < times * MOST_RECORDED; k++)
        apply_to_model(self, &self->recorded[k % MOST_RECORDED]);
}

static void renew_something(program *self) {
    forget_sequence(self);
    if (!self->faulty && random_one_in(4)) {
        EXPECT_OK(tl_close(self->controllers[CONTROLLERS - 1]));
        self->controllers[CONTROLLERS - 1] = tl_open(random_one_in(2) ? "sim:2" : "sim:1");
    } else {
        storage *s = &RANDOM_ITEM(self->storages);
        end_storage(self, s);
        make_storage(self, s);
    }
}

static void take_step(program *self) {
    const int side = choose_bases(self), dice = random_between(0, 99);
    tl_ctrl *dev = RANDOM_ITEM(self->controllers);
    const call c = random_call(self, side, TASK);
    if (dice < 60) {
        EXPECT_OK(submit(dev, &c));
        apply_to_model(self, &c);
    } else if (dice < 70) {
        replay(self, dev, side);
    } else if (dice < 79) {
        compare(self, c.to);
    } else if (dice < 84) {
        write_from_host(self, c.to);
    } else if (dice < 92) {
        EXPECT_OK((dice % 2 ? tl_attach : tl_detach)(dev, c.to.tile));
    } else if (dice < 97) {
        EXPECT_OK((dice == 92 ? tl_trim : dice % 2 && !self->faulty ? tl_wait : tl_flush)(dev));
    } else {
        renew_something(self);
    }
}

static void *run_program(void *context) {
    program *self = context;
    random_restart(self->stream);
    self->controllers[CONTROLLERS - 1] = tl_open("sim:2");
    for (int s = 0; s < STORAGES; s++)
        make_storage(self, &self->storages[s]);
    for (; self->step < self->steps && !self->failure[0]; self->step++)
        take_step(self);
    forget_sequence(self);
    for (int s = 0; s < STORAGES; s++) {
        compare(self, whole_of(&self->storages[s]));
        end_storage(self, &self->storages[s]);
    }
    EXPECT_OK(tl_close(self->controllers[CONTROLLERS - 1]));
    return NULL;
}

static int total_steps(void) {
    return environment_number("TL_TEST_STEPS", 1000);
}

/* A plan gives the first stream, the steps and whether faults are coming, and adds up the reads. */
static void run_programs(int count, program *plan) {
    const tl_counts before = tl_count();
    tl_ctrl *shared[CONTROLLERS - 1] = {open_device(), open_device(), open_named("sim:1"),
                                        open_named("cpu")};
    program *programs = test_allocate(count, sizeof *programs);
    pthread_t *threads = test_allocate(count, sizeof *threads);
    for (int t = 0; t < count; t++) {
        memcpy(programs[t].controllers, shared, sizeof shared);
        programs[t].stream = plan->stream + t;
        programs[t].steps = plan->steps;
        programs[t].faulty = plan->faulty;
        assert_int_equal(pthread_create(&threads[t], NULL, run_program, &programs[t]), 0);
    }
    for (int t = 0; t < count; t++)
        pthread_join(threads[t], NULL);
    for (int t = 0; t < count; t++) {
        if (programs[t].failure[0])
            fail_test("%s", programs[t].failure);
        plan->good_reads += programs[t].good_reads;
        plan->failed_reads += programs[t].failed_reads;
    }
    for (int k = 0; k < COUNT_OF(shared); k++) {
        assert_true(tl_wait(shared[k]) == TL_OK || plan->faulty);
        assert_ok(tl_trim(shared[k]));
        assert_ok(tl_close(shared[k]));
    }
    assert_int_equal(tl_count().host_bytes, before.host_bytes);
    assert_int_equal(tl_count().device_bytes, before.device_bytes);
    free(programs);
    free(threads);
}

static void one_thread(void **state) {
    (void)state;
    run_programs(1, &(program){.stream = 10, .steps = total_steps()});
}

static void three_threads(void **state) {
    (void)state;
    run_programs(3, &(program){.stream = 30, .steps = total_steps()});
}

static void two_threads_on_slow_devices(void **state) {
    (void)state;
    tl_sim_delay(100);
    run_programs(2, &(program){.stream = 20, .steps = total_steps()});
}

static void no_fault_lets_a_wrong_value_through(void **state) {
    program plan = {.steps = 80, .faulty = true};
    for (int round = 0; round < total_steps() / 25; round++) {
        plan.stream = 100 + 2 * round;
        tl_sim_delay(round % 3 ? 0 : 100);
        const int skip = random_between(0, 20);
        tl_sim_fail(round % TL_SIM_STEPS, skip, random_between(1, 3));
        run_programs(random_between(1, 2), &plan);
        end_test(state);
    }
    assert_true(plan.good_reads > 0 && plan.failed_reads > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {PLAIN_TEST(one_thread), PLAIN_TEST(three_threads),
                                       PLAIN_TEST(two_threads_on_slow_devices),
                                       PLAIN_TEST(no_fault_lets_a_wrong_value_through)};
    setenv("TILLER_DEVICE_MEMORY", "300K", 0);
    return RUN_ON_DEVICE(tests);
}
