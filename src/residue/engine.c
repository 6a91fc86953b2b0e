#include "residue/engine.h"
#include "ops/exact_product.h"
#include <stdlib.h>
#include <tiller/blas.h>

TL_DECLARE(tl_op_residue_table);

/* On the host, less than this is taken without asking how much is free. */
static const uint64_t small_workspace = 16 << 20;

static bool has_vector_units(const tl_run *run) {
    return tl_queue_of(run->dev)->integer_units.kind == TL_VECTOR_UNITS;
}

/* Whether the words of B lie as B does by rows, and no line needs padding. */
static bool goes_across(const tl_engine *engine) {
    return has_vector_units(engine->run) || engine->scheme.format == TL_DOUBLES;
}

int tl_lanes(const tl_run *run) {
    return tl_queue_of(run->dev)->device->backend->dialect ? 1 : TL_HOST_LANES;
}

bool tl_goes_by_columns(const tl_tile *tile) {
    return tile->rows > 1 && (tile->cols == 1 ? tile->row_stride == 1
                                              : llabs(tile->row_stride) < llabs(tile->col_stride));
}

tl_gemm_tiles tl_gemm_tiles_of(const tl_run *run, int64_t matrix) {
    tl_tile tiles[3];
    for (int k = 0; k < 3; k++) {
        tiles[k] = run->call->operands[(int[]){TL_GEMM_A, TL_GEMM_B, TL_GEMM_C}[k]].tile;
        if (tiles[k].batch > 1)
            tiles[k] = tl_matrix(tiles[k], matrix);
    }
    if (tiles[2].cols == 1 || !tl_goes_by_columns(&tiles[2]))
        return (tl_gemm_tiles){tiles[0], tiles[1], tiles[2]};
    return (tl_gemm_tiles){tl_transposed(tiles[1]), tl_transposed(tiles[0]),
                           tl_transposed(tiles[2])};
}

static tl_status take_scratch(tl_engine *engine) {
    const int planes = engine->scheme.planes;
    const int64_t words = tl_line_words(engine, engine->scheme.depth), cols = engine->block_cols;
    const bool across = goes_across(engine);
    const tl_type word = engine->scheme.format == TL_DOUBLES ? TL_F64 : TL_U32;
    /* Rows that are a power of two apart would crowd a few sets of the cache. */
    const int64_t pitch = words + (across && words % 256 == 0 ? TL_EXACT_GRAIN : 0);
    const tl_tile tiles[] = {
        engine->table = tl_new(TL_STRUCT(tl_plane), 1, planes + 1),
        engine->left =
            tl_new_batch(word, tl_left_planes(engine->scheme), engine->panel_rows, pitch),
        engine->right = tl_new_batch(word, tl_right_planes(engine->scheme), across ? words : cols,
                                     across ? cols : words),
        engine->sums = tl_new_batch(word, planes, engine->block_rows, cols)};
    for (size_t failed = 0; failed < TL_LENGTH(tiles); failed++)
        if (!tiles[failed].slot) {
            for (size_t k = 0; k < TL_LENGTH(tiles); k++)
                tl_free(tiles[k]);
            return tl_failure_of(&tiles[failed]);
        }
    return TL_OK;
}

tl_status tl_start_engine(tl_engine *engine, const tl_run *run, tl_scheme scheme) {
    const tl_gemm_tiles tiles = tl_gemm_tiles_of(run, 0);
    engine->run = run;
    engine->scheme = scheme;
    engine->parts = tl_is_complex(tiles.C.type) ? 2 : 1;
    engine->m = tiles.C.rows;
    engine->n = engine->parts * tiles.C.cols;
    engine->k = engine->parts * tiles.A.cols;
    tl_choose_blocks(engine);
    uint64_t bytes = tl_workspace_bytes(engine);
    if (bytes > small_workspace || !tl_queue_of(run->dev)->device->backend->in_host_memory)
        bytes = tl_free_bytes(run) / 4;
    /* Other programs may hold memory that looks free. */
    for (; tl_shrink_blocks(engine, bytes); bytes = tl_workspace_bytes(engine) / 4) {
        const tl_status status = take_scratch(engine);
        if (status != TL_NO_MEMORY)
            return status;
    }
    return tl_fail(TL_NO_MEMORY, "there is no room for the workspace");
}

tl_status tl_make_table(const tl_engine *engine, tl_modulus m, uint64_t offset) {
    return tl_launch_costing(
        engine->run->dev, &tl_op_residue_table, tl_over(engine->table.cols), 1,
        TL_ARGUMENTS(engine->table, TL_BY_VALUE(m), offset, has_vector_units(engine->run)));
}

int64_t tl_most_blocks(const tl_engine *engine) {
    return tl_pieces(engine->m, engine->panel_rows) * tl_pieces(engine->n, engine->block_cols) *
           tl_pieces(engine->panel_rows, engine->block_rows);
}

/* One run of the engine, and where it has got to. Intervals count real numbers. */
typedef struct {
    const tl_engine *engine;
    tl_scheme scheme;
    const tl_gemm_tiles *tiles;
    const tl_codec *codec;
    tl_interval depth, panel, cols;
    bool has_left, has_right;
    tl_tile left, right; /* planes x lines x words */
    int64_t index;
    double done; /* terms */
} walk;

static tl_interval piece_at(int64_t first, int64_t most, int64_t end) {
    return (tl_interval){first, TL_MIN(most, end - first)};
}

static tl_interval in_entries(const walk *at, tl_interval reals) {
    return (tl_interval){reals.first / at->engine->parts, reals.count / at->engine->parts};
}

static tl_tile corner_of(tl_tile scratch, int64_t planes, int64_t rows, int64_t cols) {
    return tl_block(tl_matrices(scratch, 0, planes, 1), 0, 0, rows, cols);
}

/* Where a strip of words lies across the source's rows, neighbours share what they fetch: on the
 * host by taking several rows in turn, and on a GPU by being in one block. */
static void set_space(tl_encode_job *job, int lanes) {
    const bool gathers = job->how.across != job->how.transposed;
    job->how.height = gathers ? lanes : 1;
    job->space = tl_over(1, tl_pieces(job->words.rows, job->how.height), job->words.cols / lanes);
    if (gathers)
        job->space = tl_in_blocks(job->space, 16, 8);
    job->nanoseconds = (0.4 + 0.25 * job->words.batch) * job->words.rows * job->words.cols;
}

static tl_status encode(walk *at, bool is_right) {
    const tl_engine *engine = at->engine;
    const bool across = goes_across(engine);
    const tl_interval depth = in_entries(at, at->depth);
    const int64_t padded = tl_line_words(engine, at->depth.count);
    const int64_t words =
        across ? tl_pieces(at->depth.count, tl_entries_per_word(at->scheme)) : padded;
    const int64_t cols = tl_round_up(at->cols.count, TL_EXACT_GRAIN);
    tl_encode_job job;
    job.how =
        (tl_encoding){at->scheme.format, is_right, across && !is_right, across && is_right, 0, 0};
    job.lines = is_right ? in_entries(at, at->cols) : at->panel;
    job.source = tl_block(is_right ? tl_transposed(at->tiles->B) : at->tiles->A, job.lines.first,
                          depth.first, job.lines.count, depth.count);
    if ((job.how.transposed = tl_goes_by_columns(&job.source)))
        job.source = tl_transposed(job.source);
    if (!is_right) {
        job.words = corner_of(engine->left, tl_left_planes(at->scheme), at->panel.count, padded);
        at->left = tl_cols(job.words, 0, words, 1);
    } else if (across) {
        job.words = corner_of(engine->right, tl_right_planes(at->scheme), words, cols);
        at->right = tl_transposed(job.words);
    } else {
        at->right = job.words = corner_of(engine->right, tl_right_planes(at->scheme), cols, words);
    }
    set_space(&job, tl_lanes(engine->run));
    *(is_right ? &at->has_right : &at->has_left) = true;
    return at->codec->encode(at->codec->context, &job);
}

static tl_status multiply_block(walk *at, tl_interval rows) {
    const tl_engine *engine = at->engine;
    const tl_codec *codec = at->codec;
    const int64_t index = at->index++;
    if (codec->skips && codec->skips(codec->context, index))
        return TL_OK;
    if (!at->has_left)
        TL_TRY(encode(at, false));
    if (!at->has_right)
        TL_TRY(encode(at, true));
    const tl_tile left = tl_rows(at->left, rows.first - at->panel.first, rows.count, 1);
    const tl_block_job job = {
        index, rows, in_entries(at, at->cols), at->depth.first == 0,
        corner_of(engine->sums, at->scheme.planes, rows.count, at->right.rows)};
    tl_ctrl *dev = engine->run->dev;
    TL_TRY(
        at->scheme.format == TL_DOUBLES
            ? tl_gemm(dev, 1, left, tl_transposed(at->right), 0, job.sums)
            : tl_exact_product(dev, &left, &at->right, &job.sums, at->scheme.format == TL_HALVES));
    TL_TRY(codec->decode(codec->context, &job));
    at->done += (double)rows.count * at->cols.count * at->depth.count;
    const bool reports =
        at->scheme.format != TL_MAGNITUDES && engine->run->arrays[TL_GEMM_C].batch == 1;
    return reports
               ? tl_progress(engine->run, at->done / ((double)engine->m * engine->n * engine->k))
               : TL_OK;
}

static tl_status multiply_panel(walk *at) {
    const tl_engine *engine = at->engine;
    const int64_t end = at->panel.first + at->panel.count;
    at->has_left = false;
    for (int64_t col = 0; col < engine->n; col += engine->block_cols) {
        at->cols = piece_at(col, engine->block_cols, engine->n);
        at->has_right = false;
        for (int64_t row = at->panel.first; row < end; row += engine->block_rows)
            TL_TRY(multiply_block(at, piece_at(row, engine->block_rows, end)));
    }
    return TL_OK;
}

tl_status tl_run_engine(const tl_engine *engine, tl_scheme scheme, const tl_gemm_tiles *tiles,
                        const tl_codec *codec) {
    walk at = {.engine = engine, .scheme = scheme, .tiles = tiles, .codec = codec};
    for (int64_t first = 0; first < engine->k; first += engine->scheme.depth) {
        at.depth = piece_at(first, engine->scheme.depth, engine->k);
        at.index = 0;
        for (int64_t row = 0; row < engine->m; row += engine->panel_rows) {
            at.panel = piece_at(row, engine->panel_rows, engine->m);
            TL_TRY(multiply_panel(&at));
        }
    }
    return TL_OK;
}
