/* Reading and writing strips of entries modulo p, for kernels of T. */
#ifndef TILLER_RESIDUE_MODULAR_STRIPS_H
#define TILLER_RESIDUE_MODULAR_STRIPS_H

#include "residue/codec.h"

/* Reduces count entries, which they seldom need. */
TL_FUNCTION void reduce_all(T *x, const int count, tl_modulus m) {
    T largest = 0;
#if TL_HOST
#pragma omp simd reduction(max : largest)
#endif
    for (int k = 0; k < count; k++)
        largest = x[k] > largest ? x[k] : largest;
    if (largest >= m.p)
        for (int k = 0; k < count; k++)
            x[k] = (T)tl_mod_reduce(x[k], m);
}

/* Without a branch, and without a value that T cannot hold. */
TL_FUNCTION T add_reduced(T a, T b, T p) {
    return a + b - (a >= p - b ? p : 0);
}

/* x[slot * LANES + lane] gets the entries of a strip of words. Past the source they are 0. */
TL_FUNCTION void load_strip(T *x, const int slots, const tl_encoding how,
                            TILE_PARAM(const T, source), int64_t row, int64_t first) {
    const int64_t line = how.across ? first : row, depth = slots * (how.across ? row : first);
    const int64_t lines = (how.transposed ? COLS(source) : ROWS(source)) - line;
    const int64_t left = (how.transposed ? ROWS(source) : COLS(source)) - depth;
    if (how.across && how.transposed && lines >= LANES && left >= slots) {
        EACH_SLOT (slot, slots)
            EACH_LANE (lane)
                x[slot * LANES + lane] = AT(source, depth + slot, line + lane);
    } else if (!how.across && !how.transposed && lines > 0 && left >= slots * LANES) {
        EACH_LANE (lane)
            EACH_SLOT (slot, slots)
                x[slot * LANES + lane] = AT(source, line, depth + slots * lane + slot);
    } else {
        EACH_SLOT (slot, slots)
            EACH_LANE (lane)
                x[slot * LANES + lane] = 0;
        for (int lane = 0; lane < LANES; lane++) {
            const int down = how.across ? lane : 0, along = how.across ? 0 : slots * lane;
            if (down >= lines || along >= left)
                break;
            EACH_SLOT (slot, slots)
                if (along + slot < left)
                    x[slot * LANES + lane] = how.transposed
                                                 ? AT(source, depth + along + slot, line + down)
                                                 : AT(source, line + down, depth + along + slot);
        }
    }
}

TL_FUNCTION void scale_all(T *x, T factor, tl_modulus m) {
    const T p = (T)m.p;
    if (factor == 1)
        return;
    if (factor == p - 1) {
        EACH_LANE (lane)
            x[lane] = x[lane] ? p - x[lane] : 0;
    } else {
        const uint64_t reduced = tl_reduced(factor, m);
        for (int lane = 0; lane < LANES; lane++)
            x[lane] = (T)tl_mod_mul(reduced, x[lane], m);
    }
}

/* C = alpha * product + beta * C, in row i from column first. */
TL_FUNCTION void update_strip(T *product, T alpha, T beta, TILE_PARAM(T, C), int64_t i,
                              int64_t first, tl_modulus m) {
    const int64_t left = COLS(C) - first;
    T old[LANES];
    scale_all(product, alpha, m);
    if (beta) {
        if (left >= LANES) {
            EACH_LANE (lane)
                old[lane] = AT(C, i, first + lane);
        } else {
            for (int lane = 0; lane < LANES; lane++)
                old[lane] = lane < left ? AT(C, i, first + lane) : 0;
        }
        reduce_all(old, LANES, m);
        scale_all(old, beta, m);
        EACH_LANE (lane)
            product[lane] = add_reduced(product[lane], old[lane], (T)m.p);
    }
    if (left >= LANES) {
        EACH_LANE (lane)
            AT(C, i, first + lane) = product[lane];
    } else {
        for (int lane = 0; lane < left; lane++)
            AT(C, i, first + lane) = product[lane];
    }
}

#endif
