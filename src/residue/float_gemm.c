#include "residue/float_gemm.h"
#include "residue/float_lines.h"
#include "residue/plan.h"
#include <math.h>
#include <stdlib.h>
#include <tiller/blas.h>

TL_DECLARE(tl_op_survey);
TL_DECLARE(tl_op_scale_lines);
TL_DECLARE(tl_op_encode_floats);
TL_DECLARE(tl_op_decode_floats);
TL_DECLARE(tl_op_judge);
TL_DECLARE(tl_op_join_verdicts);

enum { SURVEY_PARTS = 32, VERDICT_ROWS = 64 };

static bool is_single(const tl_float_product *work) {
    return tl_real_type(work->tiles.C.type) == TL_F32;
}

static tl_ctrl *dev_of(const tl_float_product *work) {
    return work->engine.run->dev;
}

/* The operand with a row for each line. */
static tl_tile operand_of(const tl_float_product *work, bool is_right) {
    return is_right ? tl_transposed(work->tiles.B) : work->tiles.A;
}

tl_status tl_start_float_product(tl_float_product *work, const tl_run *run) {
    *work = (tl_float_product){.tiles = tl_gemm_tiles_of(run, 0)};
    const tl_scheme scheme = {TL_RESIDUES, TL_FLOAT_PLANES(is_single(work) ? 32 : 64),
                              TL_BYTE_DEPTH};
    for (int side = 0; side < 2; side++) {
        const tl_tile operand = operand_of(work, side);
        const int64_t parts = TL_MIN(operand.cols, SURVEY_PARTS);
        const bool transposed = tl_goes_by_columns(&operand);
        work->lines[side] = tl_new(TL_STRUCT(tl_line), 1, operand.rows);
        TL_TRY(tl_tile_status(work->lines[side]));
        work->surveys[side] = tl_new(TL_STRUCT(tl_survey), transposed ? parts : operand.rows,
                                     transposed ? operand.rows : parts);
        TL_TRY(tl_tile_status(work->surveys[side]));
    }
    TL_TRY(tl_start_engine(&work->engine, run, scheme));
    work->verdicts = tl_new(TL_U8, VERDICT_ROWS, work->engine.block_cols);
    TL_TRY(tl_tile_status(work->verdicts));
    work->joined = tl_new(TL_U8, 1, work->engine.block_cols);
    TL_TRY(tl_tile_status(work->joined));
    work->blocks = calloc(tl_most_blocks(&work->engine), sizeof *work->blocks);
    work->host_verdicts = malloc(work->engine.block_cols);
    if (!work->blocks || !work->host_verdicts)
        return tl_fail(TL_NO_MEMORY, "the host is out of memory");
    return tl_make_table(&work->engine, (tl_modulus){0}, TL_FLOAT_OFFSET);
}

void tl_end_float_product(tl_float_product *work) {
    free(work->blocks);
    free(work->host_verdicts);
}

tl_status tl_scale_float_product(tl_float_product *work, int64_t matrix) {
    work->tiles = tl_gemm_tiles_of(work->engine.run, matrix);
    work->block_count = work->refused_count = 0;
    /* Rounding adds at most sqrt(k) / 2 to a line's norm. */
    const double limit = sqrt(tl_residue_range(work->engine.scheme.planes)) / TL_OUTWARD -
                         sqrt((double)work->engine.k) / 2;
    const double least = is_single(work) ? 0x1p-63 : 0x1p-511,
                 most = is_single(work) ? 0x1p35 : 0x1p456;
    for (int side = 0; side < 2; side++) {
        const tl_tile operand = operand_of(work, side), parts = work->surveys[side];
        const bool transposed = tl_goes_by_columns(&operand);
        TL_TRY(tl_launch_costing(
            dev_of(work), &tl_op_survey, tl_over(1, parts.rows, parts.cols),
            2.0 * tl_elements(&operand),
            TL_ARGUMENTS(transposed ? tl_transposed(operand) : operand, parts, transposed)));
        TL_TRY(tl_launch(dev_of(work), &tl_op_scale_lines, tl_over(operand.rows), parts,
                         work->lines[side], transposed, limit, least, most));
    }
    return TL_OK;
}

static tl_tile lines_in(const tl_float_product *work, bool is_right, tl_interval some) {
    return tl_cols(work->lines[is_right], some.first, some.count, 1);
}

static tl_status encode(void *context, const tl_encode_job *job) {
    const tl_float_product *work = context;
    return tl_launch_costing(dev_of(work), &tl_op_encode_floats, job->space, 5 * job->nanoseconds,
                             TL_ARGUMENTS(job->source,
                                          lines_in(work, job->how.is_right, job->lines),
                                          work->engine.table, job->words, TL_BY_VALUE(job->how)));
}

static tl_status judge(void *context, const tl_block_job *job) {
    tl_float_product *work = context;
    const int64_t cols = work->engine.parts * job->cols.count;
    const tl_tile verdicts =
        tl_block(work->verdicts, 0, 0, TL_MIN(job->rows.count, VERDICT_ROWS), cols);
    const tl_tile joined = tl_cols(work->joined, 0, cols, 1);
    const double terms = (double)work->engine.k, roundoff = is_single(work) ? 0x1p-24 : 0x1p-53;
    TL_TRY(tl_launch_costing(
        dev_of(work), &tl_op_judge, tl_each(verdicts), 2.0 * tl_elements(&job->sums),
        TL_ARGUMENTS(job->sums, lines_in(work, false, job->rows), lines_in(work, true, job->cols),
                     verdicts, work->engine.parts - 1, terms, roundoff,
                     2 * sqrt(terms) * roundoff)));
    TL_TRY(tl_launch(dev_of(work), &tl_op_join_verdicts, tl_over(cols), verdicts, joined));
    TL_TRY(tl_get(joined, work->host_verdicts));
    int refusal = 0;
    for (int64_t j = 0; j < cols; j++)
        refusal |= work->host_verdicts[j];
    work->blocks[job->index] = (struct tl_float_block){job->rows, job->cols, refusal};
    work->block_count++;
    work->refused_count += refusal != 0;
    return TL_OK;
}

tl_status tl_guard_float_product(tl_float_product *work) {
    return tl_run_engine(&work->engine, (tl_scheme){TL_MAGNITUDES, 1, work->engine.scheme.depth},
                         &work->tiles, &(tl_codec){work, encode, judge, NULL});
}

static tl_scalar scalar_of(const tl_float_product *work, int operand) {
    return tl_scalar_of_operand(&work->engine.run->call->operands[operand]);
}

static tl_tile block_of_c(const tl_float_product *work, tl_interval rows, tl_interval cols) {
    return tl_block(work->tiles.C, rows.first, cols.first, rows.count, cols.count);
}

static tl_status decode(void *context, const tl_block_job *job) {
    const tl_float_product *work = context;
    const tl_tile C = block_of_c(work, job->rows, job->cols);
    return tl_launch_costing(
        dev_of(work), &tl_op_decode_floats, tl_each(C), 0.5 * tl_elements(&job->sums),
        TL_ARGUMENTS(job->sums, work->engine.table, lines_in(work, false, job->rows),
                     lines_in(work, true, job->cols), scalar_of(work, TL_GEMM_ALPHA),
                     scalar_of(work, TL_GEMM_BETA), C));
}

static bool is_refused(void *context, int64_t index) {
    const tl_float_product *work = context;
    return work->blocks[index].refusal;
}

static tl_status multiply_refused_blocks(const tl_float_product *work) {
    for (const struct tl_float_block *block = work->blocks;
         block < work->blocks + work->block_count; block++)
        if (block->refusal)
            TL_TRY(tl_gemm(dev_of(work), scalar_of(work, TL_GEMM_ALPHA),
                           tl_rows(work->tiles.A, block->rows.first, block->rows.count, 1),
                           tl_cols(work->tiles.B, block->cols.first, block->cols.count, 1),
                           scalar_of(work, TL_GEMM_BETA),
                           block_of_c(work, block->rows, block->cols)));
    return TL_OK;
}

tl_status tl_finish_float_product(tl_float_product *work) {
    tl_keep_to_float_units();
    TL_TRY(multiply_refused_blocks(work));
    return tl_run_engine(&work->engine, work->engine.scheme, &work->tiles,
                         &(tl_codec){work, encode, decode, is_refused});
}
