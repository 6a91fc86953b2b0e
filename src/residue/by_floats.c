/* The exact product without integer units: float products of pieces too short to be rounded. */
#include "ops/exact_product.h"
#include <tiller/blas.h>

TL_DECLARE(tl_op_bytes_to_floats);
TL_DECLARE(tl_op_floats_to_sums);

/* 1024 terms of at most 2^14: in whatever order they are added, no sum passes 2^24. */
enum { PIECE_WORDS = 256 };

static tl_status unpack(tl_ctrl *dev, tl_tile words, int64_t plane, int64_t first, tl_tile floats) {
    words = tl_cols(tl_matrix(words, words.batch > 1 ? plane : 0), first, floats.cols / 4, 1);
    return tl_launch(dev, &tl_op_bytes_to_floats, tl_each(words), words, floats);
}

static tl_status product_by_floats(const tl_run *run) {
    tl_keep_to_float_units();
    const tl_tile left = tl_run_tile(run, TL_EXACT_LEFT), right = tl_run_tile(run, TL_EXACT_RIGHT),
                  sums = tl_run_tile(run, TL_EXACT_SUMS);
    const int64_t most = TL_MIN(left.cols, PIECE_WORDS);
    const tl_tile A = tl_new(TL_F32, left.rows, 4 * most), B = tl_new(TL_F32, right.rows, 4 * most),
                  C = tl_new(TL_F32, left.rows, right.rows);
    for (int64_t plane = 0; plane < sums.batch; plane++)
        for (int64_t first = 0; first < left.cols; first += most) {
            const int64_t terms = 4 * TL_MIN(most, left.cols - first);
            const tl_tile a = tl_cols(A, 0, terms, 1), b = tl_cols(B, 0, terms, 1);
            TL_TRY(unpack(run->dev, left, plane, first, a));
            TL_TRY(unpack(run->dev, right, plane, first, b));
            TL_TRY(tl_gemm(run->dev, 1, a, tl_transposed(b), 0, C));
            TL_TRY(tl_launch(run->dev, &tl_op_floats_to_sums, tl_each(C), C, tl_matrix(sums, plane),
                             first ? UINT32_MAX : 0));
        }
    return TL_OK;
}

TL_BUILTIN_VARIANT(tl_op_exact_product, "any", "by floats", product_by_floats, 0, 0)
