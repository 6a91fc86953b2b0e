/* The engine: it cuts a product into blocks that fit its workspace, has the operands encoded,
 * multiplies the planes exactly, and has the sums decoded. A codec says what the words mean. */
#ifndef TILLER_RESIDUE_ENGINE_H
#define TILLER_RESIDUE_ENGINE_H

#include "blocks/cut.h"
#include "ops/gemm.h"
#include "residue/words.h"

typedef struct {
    tl_word_format format;
    int planes;    /* of the sums */
    int64_t depth; /* the most terms in one sum */
} tl_scheme;

static inline int tl_left_planes(tl_scheme scheme) {
    return scheme.format == TL_LIMBS ? 1 : scheme.planes;
}

static inline int tl_right_planes(tl_scheme scheme) {
    return scheme.format == TL_DOUBLES ? 1 : scheme.planes;
}

static inline int tl_entries_per_word(tl_scheme scheme) {
    if (scheme.format == TL_DOUBLES)
        return 1;
    return scheme.format == TL_HALVES || scheme.format == TL_LIMBS ? 2 : 4;
}

/* Whether the entries of a column are closer together than those of a row. */
bool tl_goes_by_columns(const tl_tile *tile);

/* One matrix of a gemm, transposed as a whole if that makes C go by rows. */
typedef struct {
    tl_tile A, B, C;
} tl_gemm_tiles;
tl_gemm_tiles tl_gemm_tiles_of(const tl_run *run, int64_t matrix);

/* Sizes count real numbers: a complex product is one of m x 2k by 2k x 2n. */
typedef struct {
    const tl_run *run;
    tl_scheme scheme;
    int parts; /* of an entry */
    int64_t m, n, k;
    /* A is encoded in panels, and B for one column of blocks at a time. */
    int64_t panel_rows, block_rows, block_cols;
    tl_tile table, left, right, sums;
} tl_engine;

/* Takes all the scratch that the variant's gemm needs; TL_NO_MEMORY if no blocks are small enough.
 */
tl_status tl_start_engine(tl_engine *engine, const tl_run *run, tl_scheme scheme);
/* For TL_ONE_BYTE and TL_RESIDUES. m.p is 0 for floats. The encoder adds offset to its integers. */
tl_status tl_make_table(const tl_engine *engine, tl_modulus m, uint64_t offset);
/* No tl_block_job has an index this large. */
int64_t tl_most_blocks(const tl_engine *engine);

typedef struct {
    tl_space space;
    double nanoseconds;
    tl_interval lines; /* of the operand, in its own entries */
    tl_tile source, words;
    tl_encoding how;
} tl_encode_job;

typedef struct {
    int64_t index;
    tl_interval rows, cols; /* of C, in its own entries */
    bool is_first;          /* otherwise the sums are further terms */
    tl_tile sums;
} tl_block_job;

typedef struct {
    void *context;
    tl_status (*encode)(void *context, const tl_encode_job *job);
    tl_status (*decode)(void *context, const tl_block_job *job);
    bool (*skips)(void *context, int64_t index); /* optional */
} tl_codec;

/* scheme is the engine's, or one with fewer planes and the same depth and entries in a word. */
tl_status tl_run_engine(const tl_engine *engine, tl_scheme scheme, const tl_gemm_tiles *tiles,
                        const tl_codec *codec);

/* How many words or sums one run of a kernel takes on this controller. */
int tl_lanes(const tl_run *run);

static inline int64_t tl_round_up(int64_t length, int64_t grain) {
    return (length + grain - 1) / grain * grain;
}

static inline int64_t tl_pieces(int64_t length, int64_t piece) {
    return (length + piece - 1) / piece;
}

/* engine_blocks.c. Sets the sizes of the blocks, and lowers scheme.depth if it must. False if no
 * blocks fit in this many bytes. */
void tl_choose_blocks(tl_engine *engine);
bool tl_shrink_blocks(tl_engine *engine, uint64_t bytes);
uint64_t tl_workspace_bytes(const tl_engine *engine);
/* The words in a line of the workspace. */
int64_t tl_line_words(const tl_engine *engine, int64_t depth);

#endif
