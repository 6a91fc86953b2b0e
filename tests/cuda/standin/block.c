/* The threads of one block, as fibres that take turns from barrier to barrier. Each runs alone
 * until its next barrier, so a kernel that lacks one gives wrong results. */
#include "block.h"
#include <sys/mman.h>
#include <ucontext.h>

enum { STACK_BYTES = 256 << 10 };

typedef struct {
    void *place[5]; /* of __builtin_setjmp */
} resumption;

static struct fibre {
    resumption resume;
    bool started, finished;
} fibres[STANDIN_MOST_THREADS], *running;
static resumption scheduler;
static standin_kernel *current_kernel;
static void *const *current_params;

/* The builtins, unlike swapcontext, make no system call and are unknown to the sanitizers. */
__attribute__((noinline)) static void jump(resumption *to) {
    __builtin_longjmp(to->place, 1);
}

__attribute__((noinline)) static void yield(void) {
    if (!__builtin_setjmp(running->resume.place))
        jump(&scheduler);
}

static void run_threads_for_ever(void) {
    for (;;) {
        current_kernel->run_thread(current_params);
        running->finished = true;
        yield();
    }
}

__attribute__((noinline)) static void start(struct fibre *fibre) {
    static ucontext_t context;
    REQUIRE(getcontext(&context) == 0);
    context.uc_stack.ss_size = STACK_BYTES;
    context.uc_stack.ss_sp =
        mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(context.uc_stack.ss_sp != MAP_FAILED);
    makecontext(&context, run_threads_for_ever, 0);
    fibre->started = true;
    setcontext(&context);
}

__attribute__((noinline)) static void resume(struct fibre *fibre) {
    running = fibre;
    if (__builtin_setjmp(scheduler.place))
        return;
    if (running->started)
        jump(&running->resume);
    start(running);
}

/* Gives each thread one turn, and returns how many then wait at a barrier. */
static unsigned run_round(standin_kernel *kernel) {
    const standin_dim3 size = kernel->block_size;
    struct fibre *fibre = fibres;
    unsigned waiting = 0;
    for (unsigned z = 0; z < size.z; z++)
        for (unsigned y = 0; y < size.y; y++)
            for (unsigned x = 0; x < size.x; x++, fibre++) {
                kernel->thread_index = (standin_dim3){x, y, z};
                if (!kernel->has_barriers) {
                    kernel->run_thread(current_params);
                    continue;
                }
                fibre->finished = false;
                resume(fibre);
                waiting += !fibre->finished;
            }
    return waiting;
}

void standin_run_block(standin_kernel *kernel, void *const *params) {
    const unsigned threads = kernel->block_size.x * kernel->block_size.y * kernel->block_size.z;
    current_kernel = kernel;
    current_params = params;
    kernel->barrier = yield;
    for (unsigned waiting; (waiting = run_round(kernel));)
        if (waiting != threads)
            standin_misuse("__syncthreads", "every thread of the block");
}
