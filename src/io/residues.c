/* The entries of a tl_dense modulo p. */
#include "io/dense.h"
#include <math.h>
#include <string.h>
#include <tiller/modular.h>

/* Takes the digits at the start of *text. */
static uint64_t take_residue(const char **text, tl_modulus m) {
    uint64_t residue = 0;
    while (**text >= '0' && **text <= '9') {
        uint64_t run = 0, power = 1;
        for (int count = 0; count < 19 && **text >= '0' && **text <= '9'; count++, power *= 10)
            run = 10 * run + (uint64_t)(*(*text)++ - '0');
        residue = tl_mod_add(tl_mod_mul(residue, power, m), tl_mod_reduce(run, m), m);
    }
    return residue;
}

static const char *reduce_text(const char *text, tl_modulus m, uint64_t *residue) {
    const bool negative = *text == '-';
    text += negative;
    *residue = take_residue(&text, m);
    if (*text == '/') {
        text++;
        const uint64_t inverse = tl_mod_inverse(take_residue(&text, m), m);
        if (!inverse)
            return "is a fraction whose denominator has no inverse for this modulus";
        *residue = tl_mod_mul(*residue, inverse, m);
    }
    if (negative)
        *residue = tl_mod_neg(*residue, m);
    return *text ? "is no integer or fraction" : NULL;
}

const char *tl_reduce_entry(tl_type type, const void *element, const tl_modulus *m,
                            uint64_t *residue) {
    if (type == TL_TEXT) {
        const char *text = *(const char *const *)element;
        return reduce_text(text ? text : "0", *m, residue);
    }
    if (type == TL_I64 || tl_type_storage(type) == TL_U64) {
        uint64_t bits;
        memcpy(&bits, element, sizeof bits);
        *residue =
            type == TL_I64 ? tl_mod_reduce_signed((int64_t)bits, *m) : tl_mod_reduce(bits, *m);
        return NULL;
    }
    double parts[2];
    tl_load_number(type, element, parts);
    if (parts[1] != 0 || parts[0] != floor(parts[0]))
        return "is no integer, so it has no residue";
    if (fabs(parts[0]) >= 0x1p53)
        return "is a float too large to be known exactly; write every entry as an integer";
    *residue = tl_mod_reduce_signed((int64_t)parts[0], *m);
    return NULL;
}
