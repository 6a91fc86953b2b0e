/* From a call's letters to views and the tile BLAS. */
#include "dropin/families.h"
#include "dropin/tiles.h"
#include <tiller/blas.h>

/* A call's arguments in the tile interface's terms. */
typedef struct {
    tl_scalar alpha, beta;
    tl_side side;
    tl_uplo uplo;
    tl_diag diag;
    tl_tile a, b, c;
} arguments;

static tl_scalar scalar_of(const dropin_call *call, dropin_field field, const void *value) {
    double parts[2] = {0};
    if (value)
        tl_load_number(dropin_scalar_type(call, field), value, parts);
    return tl_complex(parts[0], parts[1]);
}

static tl_tile op(char letter, tl_tile tile) {
    return letter == 'C' ? tl_adjoint(tile) : letter == 'T' ? tl_transposed(tile) : tile;
}

/* The triangle of op(A) that holds a triangular A. */
static tl_uplo uplo_after(char letter, tl_uplo uplo) {
    return (uplo == TL_UPPER) == (letter == 'N') ? TL_UPPER : TL_LOWER;
}

static tl_status level1(tl_ctrl *dev, const dropin_call *call, const arguments *with) {
    const tl_tile result = with->a, x = with->b, y = with->c;
    switch (call->family) {
    case SWAP:
        return tl_swap(dev, x, y);
    case SCAL:
        return tl_scal(dev, with->alpha, x);
    case RSCAL:
        return tl_rscal(dev, with->alpha, x);
    case COPY:
        return tl_copy(dev, x, y);
    case AXPY:
        return tl_axpy(dev, with->alpha, x, y);
    case DOT:
        return tl_dot(dev, x, y, result);
    case DOTC:
        return tl_dot(dev, tl_conjugated(x), y, result);
    case DSDOT:
        return tl_dsdot(dev, x, y, result);
    case NRM2:
        return tl_nrm2(dev, x, result);
    case ASUM:
        return tl_asum(dev, x, result);
    case IAMAX:
        return tl_iamax(dev, x, result);
    case ROT:
        return tl_rot(dev, x, y, with->alpha, with->beta);
    default:
        return tl_rotm(dev, x, y, with->a);
    }
}

static tl_status product(tl_ctrl *dev, const dropin_call *call, const arguments *with) {
    const tl_tile a = with->a, x = with->b, y = with->c;
    const tl_scalar alpha = with->alpha, beta = with->beta;
    const tl_tile stored = call->transa == 'C' ? tl_conjugated(a) : a;
    const tl_trans trans = call->transa == 'N' ? TL_NO_TRANS : TL_TRANS;
    const tl_uplo uplo = with->uplo;
    switch (call->family) {
    case GEMV:
        return tl_gemv(dev, alpha, op(call->transa, a), x, beta, y);
    case GBMV:
        return tl_gbmv(dev, trans, call->kl, call->ku, alpha, stored, x, beta, y);
    case HEMV:
        return tl_hemv(dev, uplo, alpha, a, x, beta, y);
    case HBMV:
        return tl_hbmv(dev, uplo, alpha, a, x, beta, y);
    case HPMV:
        return tl_hpmv(dev, uplo, alpha, a, x, beta, y);
    case TRMV:
        return tl_trmv(dev, uplo_after(call->transa, uplo), with->diag, op(call->transa, a), x);
    case TRSV:
        return tl_trsv(dev, uplo_after(call->transa, uplo), with->diag, op(call->transa, a), x);
    case TBMV:
        return tl_tbmv(dev, uplo, trans, with->diag, stored, x);
    case TBSV:
        return tl_tbsv(dev, uplo, trans, with->diag, stored, x);
    case TPMV:
        return tl_tpmv(dev, uplo, trans, with->diag, stored, x);
    default:
        return tl_tpsv(dev, uplo, trans, with->diag, stored, x);
    }
}

static tl_status update(tl_ctrl *dev, const dropin_call *call, const arguments *with) {
    const tl_tile a = with->a, x = with->b, y = with->c;
    switch (call->family) {
    case GER:
        return tl_ger(dev, with->alpha, x, y, a);
    case GERC:
        return tl_ger(dev, with->alpha, x, tl_conjugated(y), a);
    case HER:
        return tl_her(dev, with->uplo, with->alpha, x, a);
    case HPR:
        return tl_hpr(dev, with->uplo, with->alpha, x, a);
    case HER2:
        return tl_her2(dev, with->uplo, with->alpha, x, y, a);
    default:
        return tl_hpr2(dev, with->uplo, with->alpha, x, y, a);
    }
}

static tl_status level3(tl_ctrl *dev, const dropin_call *call, const arguments *with) {
    const tl_tile a = op(call->transa, with->a), c = with->c;
    const tl_tile b = op(dropin_has_trait(call, RANK_K) ? call->transa : call->transb, with->b);
    const tl_scalar alpha = with->alpha, beta = with->beta;
    const tl_uplo uplo = with->uplo;
    switch (call->family) {
    case GEMM:
        return tl_gemm(dev, alpha, a, b, beta, c);
    case GEMMTR:
        return tl_gemmtr(dev, uplo, alpha, a, b, beta, c);
    case SYMM:
        return tl_symm(dev, with->side, uplo, alpha, a, b, beta, c);
    case HEMM:
        return tl_hemm(dev, with->side, uplo, alpha, a, b, beta, c);
    case SYRK:
        return tl_syrk(dev, uplo, alpha, a, beta, c);
    case HERK:
        return tl_herk(dev, uplo, alpha, a, beta, c);
    case SYR2K:
        return tl_syr2k(dev, uplo, alpha, a, b, beta, c);
    case HER2K:
        return tl_her2k(dev, uplo, alpha, a, b, beta, c);
    case TRMM:
        return tl_trmm(dev, with->side, uplo_after(call->transa, uplo), with->diag, alpha, a, b);
    default:
        return tl_trsm(dev, with->side, uplo_after(call->transa, uplo), with->diag, alpha, a, b);
    }
}

tl_status dropin_submit(tl_ctrl *dev, const dropin_call *call, const tl_tile tiles[OPERANDS]) {
    const arguments with = {scalar_of(call, ALPHA, call->alpha),
                            scalar_of(call, BETA, call->beta),
                            call->side == 'L' ? TL_LEFT : TL_RIGHT,
                            call->uplo == 'U' ? TL_UPPER : TL_LOWER,
                            call->diag == 'U' ? TL_UNIT : TL_NON_UNIT,
                            call->conjugated ? tl_conjugated(tiles[0]) : tiles[0],
                            tiles[1],
                            tiles[2]};
    if (dropin_level(call) == 2)
        return dropin_output(call) == 0 ? update(dev, call, &with) : product(dev, call, &with);
    return dropin_level(call) == 1 ? level1(dev, call, &with) : level3(dev, call, &with);
}
