#include "backend/opencl/blas.h"
#include "core/type.h"
#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct tl_clblast_functions tl_clblast;
static pthread_mutex_t clblast_lock = PTHREAD_MUTEX_INITIALIZER;

static tl_status load(void) {
    return tl_load_library("libclblast.so.1", NULL, TL_CLBLAST_FUNCTIONS(TL_SYMBOL_NAME),
                           &tl_clblast);
}

tl_status tl_load_clblast(void) {
    static tl_loading loading = TL_NOT_LOADED;
    return tl_load_once(&loading, load);
}

bool tl_clblast_serves(const tl_run *run, tl_type type) {
    const tl_queue *queue = tl_queue_of(run->dev);
    return queue->has_vendor && tl_is_float(type) &&
           (tl_real_type(type) == TL_F32 || queue->device->info.has_double);
}

bool tl_clblast_reaches(const tl_array *array) {
    const int64_t span = (array->batch - 1) * llabs(array->batch_stride) +
                         (array->rows - 1) * llabs(array->row_stride) +
                         (array->cols - 1) * llabs(array->col_stride);
    return array->offset + span < INT_MAX;
}

double tl_clblast_copies(int64_t m, int64_t n, int64_t k) {
    const double tile = 256; /* it rounds each extent up to a multiple of at most this */
    return ((double)m + tile) * ((double)n + tile) +
           ((double)m + (double)n + 2 * tile) * ((double)k + tile);
}

tl_clblast_number tl_clblast_scalar(const tl_array *scalar) {
    tl_clblast_number value = {0};
    memcpy(&value, scalar->data, tl_element_size(scalar->type));
    return value;
}

CLBlastTranspose tl_clblast_transpose(char op) {
    return op == 'N'   ? CLBlastTransposeNo
           : op == 'T' ? CLBlastTransposeYes
                       : CLBlastTransposeConjugate;
}

void tl_clblast_begin(void) {
    pthread_mutex_lock(&clblast_lock);
}

tl_status tl_clblast_end(CLBlastStatusCode code, const char *routine) {
    pthread_mutex_unlock(&clblast_lock);
    switch (code) {
    case CLBlastSuccess:
        return TL_OK;
    case CLBlastNotImplemented:
    case CLBlastNoDoublePrecision:
    case CLBlastDatabaseError:
    case CLBlastOpenCLBuildProgramFailure:
        return TL_DECLINED; /* all come before anything is queued */
    default:
        return tl_explain(tl_opencl_failure(code, routine), "CLBlast");
    }
}
