/* Reporting bad arguments. The handlers are in another file, so that calls to them go through the
 * dynamic linker and a program's own take their place. */
#include "dropin/check.h"
#include "dropin/handlers.h"
#include <stdio.h>

void dropin_reject_fortran(const char *name, int place) {
    char padded[8];
    const size_t length = snprintf(padded, sizeof padded, "%-6s", name);
    for (char *letter = padded; *letter; letter++)
        if (*letter >= 'a')
            *letter -= 'a' - 'A';
    xerbla_(padded, &place, length);
}

void dropin_reject_cblas(const char *name, int place) {
    char full[16];
    snprintf(full, sizeof full, "cblas_%s", name);
    RowMajorStrg = 0; /* while it is set, a handler undoes a transposition that was not made */
    cblas_xerbla(place, full, "");
}
