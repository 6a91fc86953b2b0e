#include "linalg/numbers.h"
#include "linalg/scope.h"

tl_status tl_get_numbers(tl_tile tile, double complex *numbers) {
    const int64_t count = tl_elements(&tile), size = (int64_t)tl_element_size(tile.type);
    TL_SCOPE(scope);
    TL_ARRAY(&scope, char, elements, (count)*size);
    TL_TRY(count ? tl_get(tile, elements) : TL_OK);
    for (int64_t k = 0; k < count; k++)
        tl_load_number(tile.type, elements + k * size, (double *)&numbers[k]);
    return TL_OK;
}

tl_status tl_set_numbers(tl_tile tile, const double complex *numbers) {
    const int64_t count = tl_elements(&tile), parts = tl_is_complex(tile.type) ? 2 : 1;
    TL_SCOPE(scope);
    TL_ARRAY(&scope, double, elements, 2 * count);
    for (int64_t k = 0; k < count * parts; k++) {
        const double part = ((const double *)&numbers[k / parts])[k % parts];
        if (tl_real_type(tile.type) == TL_F32)
            ((float *)elements)[k] = (float)part;
        else
            elements[k] = part;
    }
    return count ? tl_set(tile, elements) : TL_OK;
}
