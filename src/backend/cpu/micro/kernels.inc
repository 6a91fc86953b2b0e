/* The micro-kernels in the type REAL, with names made by NAMED.
 *
 * The including file gives TABLE, TARGET, VECTOR_BYTES, REGISTERS, and three macros on the first
 * lanes of a vector: MASK(lanes), LOAD_PART(address, mask) and STORE_PART(address, mask, vector).
 */

#define VECTOR   NAMED(vector)
#define LANES    ((int)(VECTOR_BYTES / sizeof(REAL)))
#define KERNEL   TARGET static
#define INLINED  KERNEL inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 12")

typedef REAL VECTOR __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(REAL)), may_alias));

INLINED void NAMED(outer_patch)(const int rows, const int vectors, const tl_micro_job *job,
                                const char *a, const char *b, char *c) {
    const __auto_type mask = MASK(job->last_lanes);
    const int64_t a_row = job->a_row, c_row = job->c_row;
    VECTOR sum[TL_MICRO_ROWS][TL_MICRO_VECTORS], line[TL_MICRO_VECTORS];
    UNROLLED for (int i = 0; i < rows; i++) {
        UNROLLED for (int v = 0; v < vectors; v++) {
            sum[i][v] = (VECTOR){0};
        }
    }
    if (job->depth > TL_MICRO_SHORT)
        UNROLLED for (int i = 0; i < rows; i++) {
            UNROLLED for (int at = 0; at < vectors * VECTOR_BYTES; at += 64)
                __builtin_prefetch(c + i * c_row + at, 1);
        }
    for (int64_t left = job->depth; left > 0; left--, a += job->a_col, b += job->b_line) {
        UNROLLED for (int v = 0; v < vectors; v++) {
            const VECTOR *from = (const VECTOR *)b + v;
            line[v] = v < vectors - 1 ? *from : (VECTOR)LOAD_PART((const REAL *)from, mask);
        }
        UNROLLED for (int i = 0; i < rows; i++) {
            const REAL factor = *(const REAL *)(a + i * a_row);
            UNROLLED for (int v = 0; v < vectors; v++) sum[i][v] += factor * line[v];
        }
    }
    const REAL alpha = (REAL)job->alpha, beta = (REAL)job->beta;
    if (job->alpha != 1)
        UNROLLED for (int i = 0; i < rows; i++) {
            UNROLLED for (int v = 0; v < vectors; v++) sum[i][v] *= alpha;
        }
    /* All loads come first, since a load that overlaps a masked store must wait for it. */
    if (beta != 0)
        UNROLLED for (int i = 0; i < rows; i++) {
            const VECTOR *row = (const VECTOR *)(c + i * c_row);
            UNROLLED for (int v = 0; v < vectors - 1; v++) sum[i][v] += beta * row[v];
            sum[i][vectors - 1] += beta * (VECTOR)LOAD_PART((const REAL *)&row[vectors - 1], mask);
        }
    UNROLLED for (int i = 0; i < rows; i++) {
        VECTOR *row = (VECTOR *)(c + i * c_row);
        UNROLLED for (int v = 0; v < vectors - 1; v++) row[v] = sum[i][v];
        STORE_PART((REAL *)&row[vectors - 1], mask, sum[i][vectors - 1]);
    }
}

INLINED REAL NAMED(total)(VECTOR vector) {
    typedef REAL piece __attribute__((vector_size(16)));
    const union {
        VECTOR whole;
        piece pieces[VECTOR_BYTES / 16];
    } parts = {vector};
    piece sum = parts.pieces[0];
    UNROLLED for (int k = 1; k < VECTOR_BYTES / 16; k++) sum += parts.pieces[k];
    REAL total = sum[0];
    UNROLLED for (int k = 1; k < (int)(16 / sizeof(REAL)); k++) total += sum[k];
    return total;
}

/* Adds the products of so many lanes. */
INLINED void NAMED(dot_step)(const int rows, const int cols, const tl_micro_job *job, const char *a,
                             const char *b, int lanes, VECTOR sum[][TL_MICRO_DOTS]) {
    const __auto_type mask = MASK(lanes);
    UNROLLED for (int i = 0; i < rows; i++) {
        const REAL *row = (const REAL *)(a + i * job->a_row);
        const VECTOR left = lanes == LANES ? *(const VECTOR *)row : (VECTOR)LOAD_PART(row, mask);
        UNROLLED for (int j = 0; j < cols; j++) {
            const REAL *col = (const REAL *)(b + j * job->b_line);
            sum[i][j] +=
                left * (lanes == LANES ? *(const VECTOR *)col : (VECTOR)LOAD_PART(col, mask));
        }
    }
}

INLINED void NAMED(dot_patch)(const int rows, const int cols, const tl_micro_job *job,
                              const char *a, const char *b, char *c) {
    VECTOR sum[TL_MICRO_DOTS][TL_MICRO_DOTS];
    UNROLLED for (int i = 0; i < rows; i++) {
        UNROLLED for (int j = 0; j < cols; j++) sum[i][j] = (VECTOR){0};
    }
    int64_t left = job->depth;
    for (; left >= LANES; left -= LANES, a += VECTOR_BYTES, b += VECTOR_BYTES)
        NAMED(dot_step)(rows, cols, job, a, b, LANES, sum);
    if (left > 0)
        NAMED(dot_step)(rows, cols, job, a, b, (int)left, sum);
    const REAL alpha = (REAL)job->alpha, beta = (REAL)job->beta;
    UNROLLED for (int i = 0; i < rows; i++) {
        REAL *row = (REAL *)(c + i * job->c_row);
        UNROLLED for (int j = 0; j < cols; j++) {
            row[j] = alpha * NAMED(total)(sum[i][j]) + (beta != 0 ? beta * row[j] : 0);
        }
    }
}

INLINED void NAMED(each_patch)(const bool dot, const int rows, const int width,
                               tl_micro_job *restrict job) {
    for (int64_t m = 0; m < job->matrices.count; m++) {
        const char *a = job->a + m * job->matrices.a, *b = job->b + m * job->matrices.b;
        char *c = job->c + m * job->matrices.c;
        for (int64_t s = job->strips.count; s > 0; s--, a += job->strips.a, c += job->strips.c)
            for (int64_t p = 0; p < job->panels.count; p++) {
                if (job->looks_ahead)
                    tl_look_ahead(job, rows);
                if (dot)
                    NAMED(dot_patch)
                (rows, width, job, a, b + p * job->panels.b, c + p * job->panels.c);
                else NAMED(outer_patch)(rows, width, job, a, b + p * job->panels.b,
                                        c + p * job->panels.c);
            }
    }
}

KERNEL void NAMED(substitute)(const tl_micro_job *job, bool unit) {
    enum { WIDTH = REGISTERS / 8 };
    for (int64_t i = 0; i < job->depth; i++) {
        const REAL *factors = (const REAL *)(job->a + i * job->a_row);
        VECTOR *row = (VECTOR *)(job->c + i * job->c_row), sum[WIDTH];
        UNROLLED for (int v = 0; v < WIDTH; v++) sum[v] = row[v];
        for (int64_t k = 0; k < i; k++) {
            const VECTOR *solved = (const VECTOR *)(job->c + k * job->c_row);
            UNROLLED for (int v = 0; v < WIDTH; v++) sum[v] -= factors[k] * solved[v];
        }
        if (!unit)
            UNROLLED for (int v = 0; v < WIDTH; v++) sum[v] /= factors[i];
        UNROLLED for (int v = 0; v < WIDTH; v++) row[v] = sum[v];
    }
}

/* clang-format off */
#define SIX_ROWS(X, v)   X(v, 1) X(v, 2) X(v, 3) X(v, 4) X(v, 5) X(v, 6)
#define EIGHT_ROWS(X, v) SIX_ROWS(X, v) X(v, 7) X(v, 8)
#if REGISTERS == 32
#define OUTER_SHAPES(X) EIGHT_ROWS(X, 1) X(1, 9) X(1, 10) X(1, 11) X(1, 12) \
                        EIGHT_ROWS(X, 2) EIGHT_ROWS(X, 3) SIX_ROWS(X, 4)
#define OUTER_LIMITS    .vectors = 4, .rows = {12, 8, 8, 6}
#else
#define OUTER_SHAPES(X) EIGHT_ROWS(X, 1) SIX_ROWS(X, 2)
#define OUTER_LIMITS    .vectors = 2, .rows = {8, 6}
#endif
#define DOT_SHAPES(X) X(1, 0) X(1, 1) X(2, 0) X(2, 1) X(3, 0) X(3, 1) X(4, 0) X(4, 1)

#define OUTER(vectors, rows) \
    KERNEL void NAMED(outer_##vectors##_##rows)(tl_micro_job *restrict job) { \
        NAMED(each_patch)(false, rows, vectors, job); \
    }
#define DOT(cols, tall) \
    KERNEL void NAMED(dot_##cols##_##tall)(tl_micro_job *restrict job) { \
        NAMED(each_patch)(true, tall ? REGISTERS / 8 : 1, cols, job); \
    }
#define LIST_OUTER(vectors, rows) .outer[vectors - 1][rows - 1] = NAMED(outer_##vectors##_##rows),
#define LIST_DOT(cols, tall)      .dot[cols - 1][tall] = NAMED(dot_##cols##_##tall),

OUTER_SHAPES(OUTER)
DOT_SHAPES(DOT)

const tl_micro_kernels TABLE = {.lanes = LANES, OUTER_LIMITS, .dot_rows = REGISTERS / 8,
                                .substitute = NAMED(substitute),
                                OUTER_SHAPES(LIST_OUTER) DOT_SHAPES(LIST_DOT)};
/* clang-format on */

#undef REAL
#undef NAMED
#undef TABLE
#undef MASK
#undef LOAD_PART
#undef STORE_PART
