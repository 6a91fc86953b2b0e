#include "blas3/spread.h"
#include <sys/mman.h>

spread spread_out(tl_ctrl *dev, const test_matrix *const given[3], bool huge_ld) {
    const int64_t ld = (INT64_C(1) << (huge_ld ? 31 : 29)) + 3;
    spread wide;
    for (int k = 0; k < 3; k++) {
        const test_matrix *matrix = given[k];
        wide.bytes[k] = (matrix->rows + 1) * ld * tl_type_size(matrix->type);
        wide.memory[k] = mmap(NULL, wide.bytes[k], PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (wide.memory[k] == MAP_FAILED)
            skip();
        madvise(wide.memory[k], wide.bytes[k], MADV_NOHUGEPAGE);
        const tl_layout layout = {.rows = matrix->rows, .cols = matrix->cols, .ld = ld};
        wide.tiles[k] = tl_wrap_as(matrix->type, layout, wide.memory[k]);
        assert_ok(tl_copy(dev, matrix->tile, wide.tiles[k]));
    }
    return wide;
}

void gather_result(tl_ctrl *dev, const spread *wide, const test_matrix *C) {
    assert_ok(tl_write(wide->tiles[2])); /* so that a device's copy passes through the wrap */
    assert_ok(tl_copy(dev, wide->tiles[2], C->tile));
    for (int k = 0; k < 3; k++) {
        FREE_TILES(wide->tiles[k]);
        munmap(wide->memory[k], wide->bytes[k]);
    }
}
