/* A float product in the residue engine, in three steps. */
#ifndef TILLER_RESIDUE_FLOAT_GEMM_H
#define TILLER_RESIDUE_FLOAT_GEMM_H

#include "residue/engine.h"

typedef struct {
    tl_engine engine;
    tl_gemm_tiles tiles;
    tl_tile lines[2];         /* of A and of B, each a row of tl_line */
    tl_tile surveys[2];       /* for them, as the operands lie */
    tl_tile verdicts, joined; /* for a block */
    /* By block: where it is, and why the guard refused it, or 0. */
    struct tl_float_block {
        tl_interval rows, cols;
        int refusal;
    } * blocks;
    uint8_t *host_verdicts;
    int64_t block_count, refused_count;
} tl_float_product;

/* Takes all the memory. tl_end_float_product follows, even after a failure. */
tl_status tl_start_float_product(tl_float_product *work, const tl_run *run);
void tl_end_float_product(tl_float_product *work);

/* Turns to one matrix of the batch, and scales its lines. No block is refused yet. */
tl_status tl_scale_float_product(tl_float_product *work, int64_t matrix);
/* Refuses each block that has an entry whose error bound is not proved. It waits for the device. */
tl_status tl_guard_float_product(tl_float_product *work);
/* Writes every block of C: the refused ones by another variant of gemm. */
tl_status tl_finish_float_product(tl_float_product *work);

#endif
