/* The product in shared memory. A block makes an EDGE x EDGE square of C, and each thread keeps
 * SIDE x SIDE sums in registers. Slices of A and B, DEPTH terms thick, pass through two shared
 * buffers in turn: the next is fetched while this one is multiplied, with one barrier for both. */
#include "blas/level3_kernels.h"
#include <tiller/kernel.h>

TL_TYPES(f32, f64, c64, c128)

#define BYTES   (TL_T_BITS / 8 * (1 + TL_T_COMPLEX))
#define THREADS TL_TILED_THREADS
#define SIDE    TL_TILED_SIDE(BYTES)
#define EDGE    (SIDE * THREADS)
#define DEPTH   (BYTES == 16 ? 4 : 8)
#define RUN     (TL_T_COMPLEX ? 1 : 16 / BYTES) /* elements in one load from shared memory */
#define SWEEP   (THREADS * THREADS / DEPTH)     /* lines that a block fetches at once */
#define FETCHES (EDGE / SWEEP)
/* The padding sends the terms of a line to different banks. */
#define PITCH (EDGE + 128 / BYTES / DEPTH)

/* A thread's share in fetching the rows of A, or the columns of B: one term of FETCHES lines. */
typedef struct {
    TL_GLOBAL const T *place;
    int64_t to_next_line, to_next_slice;
    int line, term, lines_left;
} fetcher;

/* Neighbouring threads take neighbours in memory, whichever way the matrix is stored. */
TL_FUNCTION fetcher fetcher_for(int thread, TL_GLOBAL const T *start, int64_t first_line,
                                int64_t lines, int64_t line_stride, int64_t term_stride) {
    const bool along_terms = (term_stride < 0 ? -term_stride : term_stride) <
                             (line_stride < 0 ? -line_stride : line_stride);
    fetcher f;
    f.line = along_terms ? thread / DEPTH : thread % SWEEP;
    f.term = along_terms ? thread % DEPTH : thread / SWEEP;
    f.lines_left = (int)(lines - first_line < EDGE ? lines - first_line : EDGE) - f.line;
    f.place = start + (first_line + f.line) * line_stride + f.term * term_stride;
    f.to_next_line = SWEEP * line_stride;
    f.to_next_slice = DEPTH * term_stride;
    return f;
}

/* What lies past an edge counts as 0. */
TL_FUNCTION void fetch(fetcher *f, int64_t terms_left, T *held) {
    const int lines = f->term < terms_left ? f->lines_left : 0;
    TL_UNROLL for (int e = 0; e < FETCHES; e++) {
        held[e] = e * SWEEP < lines ? f->place[e * f->to_next_line] : tl_make(0, 0);
    }
    f->place += f->to_next_slice;
}

TL_FUNCTION void share(const fetcher *f, const T *held, bool conjugated,
                       TL_SHARED T slice[DEPTH][PITCH]) {
    TL_UNROLL for (int e = 0; e < FETCHES; e++) {
        slice[f->term][f->line + e * SWEEP] = tl_conj_if(conjugated, held[e]);
    }
}

/* A thread's lines come in runs, with the other threads' runs between them, so that a warp reads
 * adjacent words of shared memory. */
TL_FUNCTION int line_of(int thread, int e) {
    return e / RUN * (THREADS * RUN) + thread * RUN + e % RUN;
}

TL_FUNCTION void accumulate(TL_SHARED T of_a[DEPTH][PITCH], TL_SHARED T of_b[DEPTH][PITCH],
                            int down, int across, T sum[SIDE][SIDE]) {
    TL_UNROLL for (int k = 0; k < DEPTH; k++) {
        T left[SIDE], right[SIDE];
        TL_UNROLL for (int e = 0; e < SIDE; e++) {
            left[e] = of_a[k][line_of(down, e)];
            right[e] = of_b[k][line_of(across, e)];
        }
        TL_UNROLL for (int r = 0; r < SIDE; r++) {
            TL_UNROLL for (int c = 0; c < SIDE; c++) {
                sum[r][c] = tl_fma(left[r], right[c], sum[r][c]);
            }
        }
    }
}

TL_GROUP_KERNEL(tl_op_gemm_tiled, gpu, (b, i, j), VAL(T, alpha), IN(T, A), IN(T, B), VAL(T, beta),
                INOUT(T, C), SHARED(T, of_a, [2][DEPTH][PITCH]), SHARED(T, of_b, [2][DEPTH][PITCH]),
                BLOCK(THREADS, THREADS), HINT(TL_CONJUGATES)) {
    const int thread = LOCAL(i) * THREADS + LOCAL(j);
    const int64_t top = (i - LOCAL(i)) * SIDE, left = (j - LOCAL(j)) * SIDE;
    fetcher from_a = fetcher_for(thread, &AT(A, BATCH(A) > 1 ? b : 0, 0, 0), top, ROWS(A),
                                 INDEX(A, 1, 0), INDEX(A, 0, 1));
    fetcher from_b = fetcher_for(thread, &AT(B, BATCH(B) > 1 ? b : 0, 0, 0), left, COLS(B),
                                 INDEX(B, 0, 1), INDEX(B, 1, 0));
    T sum[SIDE][SIDE], held_a[FETCHES], held_b[FETCHES];
    TL_UNROLL for (int r = 0; r < SIDE; r++) {
        TL_UNROLL for (int c = 0; c < SIDE; c++) sum[r][c] = tl_make(0, 0);
    }

    int64_t terms_left = tl_is_zero(alpha) ? 0 : COLS(A);
    fetch(&from_a, terms_left, held_a);
    fetch(&from_b, terms_left, held_b);
    for (int turn = 0; terms_left > 0; turn ^= 1) {
        share(&from_a, held_a, CONJUGATED(A), of_a[turn]);
        share(&from_b, held_b, CONJUGATED(B), of_b[turn]);
        BARRIER();
        terms_left -= DEPTH;
        fetch(&from_a, terms_left, held_a);
        fetch(&from_b, terms_left, held_b);
        accumulate(of_a[turn], of_b[turn], LOCAL(i), LOCAL(j), sum);
    }

    TL_UNROLL for (int r = 0; r < SIDE; r++) {
        TL_UNROLL for (int c = 0; c < SIDE; c++) {
            const int64_t row = top + line_of(LOCAL(i), r), col = left + line_of(LOCAL(j), c);
            if (row >= ROWS(C) || col >= COLS(C))
                continue;
            const T kept = tl_is_zero(beta) ? beta : tl_mul(beta, GET(C, b, row, col));
            PUT(C, tl_fma(alpha, sum[r][c], kept), b, row, col);
        }
    }
}
