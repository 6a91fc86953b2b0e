#include "dropin/libraries.h"
#include <dlfcn.h>
#include <float.h>

static void *handles[2];

void load_libraries(void) {
    if (!(handles[REFERENCE] = dlopen(REFERENCE_BLAS, RTLD_NOW | RTLD_LOCAL)))
        skip_program("the reference BLAS is not installed");
    if (getenv("TILLER_OFFLOAD"))
        require_device();
    handles[DROPIN] = dlopen(TEST_BINARY_DIR "/dropin/libblas.so.3", RTLD_NOW | RTLD_LOCAL);
    if (!handles[DROPIN] || handles[DROPIN] == handles[REFERENCE]) {
        fprintf(stderr, "cannot load the drop-in: %s\n", dlerror());
        exit(1);
    }
}

void *symbol_in(library which, const char *format, ...) {
    char name[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    void *symbol = dlsym(handles[which], name);
    if (!symbol)
        fail_test("%s", dlerror());
    return symbol;
}

number_type type_of_letter(char letter) {
    const bool single = letter == 's' || letter == 'c';
    const int parts = letter == 'c' || letter == 'z' ? 2 : 1;
    return (number_type){single, parts, parts * (single ? sizeof(float) : sizeof(double)),
                         single ? FLT_EPSILON : DBL_EPSILON};
}

double real_at(number_type type, const void *array, size_t index) {
    return type.single ? ((const float *)array)[index] : ((const double *)array)[index];
}

void set_real(number_type type, void *array, size_t index, double value) {
    if (type.single)
        ((float *)array)[index] = (float)value;
    else
        ((double *)array)[index] = value;
}
