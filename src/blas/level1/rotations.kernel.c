/* Finding rotations. These are kernels of one index, so that they stay queued like the rest. */
#include <tiller/kernel.h>

TL_TYPES(f32, f64, c64, c128)

#if TL_T_COMPLEX
TL_FUNCTION T divided(T a, tl_real divisor) {
    return tl_make(a.re / divisor, a.im / divisor);
}

/* a / |a|, in two steps, since |a| may overflow or be subnormal. */
TL_FUNCTION T phase_of(T a) {
    const T scaled = divided(a, fmax(fabs(a.re), fabs(a.im)));
    return divided(scaled, tl_abs(scaled));
}

TL_KERNEL(tl_op_rotg, (k), INOUT(T, a), IN(T, b), OUT(tl_real, c), OUT(T, s), BLOCK(1, 1)) {
    const T f = AT(a, 0, 0), g = AT(b, 0, 0);
    if (tl_is_zero(g)) {
        AT(c, 0, 0) = 1;
        AT(s, 0, 0) = tl_make(0, 0);
        return;
    }
    const T phase = tl_is_zero(f) ? tl_make(1, 0) : phase_of(f);
    const tl_real length = hypot(tl_abs(f), tl_abs(g));
    AT(c, 0, 0) = tl_abs(f) / length;
    AT(s, 0, 0) = tl_mul(phase, divided(tl_conj(g), length));
    AT(a, 0, 0) = tl_scale(length, phase);
}
#else
TL_KERNEL(tl_op_rotg, (k), INOUT(T, a), INOUT(T, b), OUT(T, c), OUT(T, s), BLOCK(1, 1)) {
    const T f = AT(a, 0, 0), g = AT(b, 0, 0);
    const bool f_leads = fabs(f) > fabs(g);
    const T r = g == 0 ? f : copysign(hypot(f, g), f_leads ? f : g);
    const T cosine = g == 0 ? 1 : f == 0 ? 0 : f / r, sine = g == 0 ? 0 : f == 0 ? 1 : g / r;
    AT(a, 0, 0) = r;
    AT(b, 0, 0) = f_leads || g == 0 ? sine : cosine != 0 ? 1 / cosine : 1;
    AT(c, 0, 0) = cosine;
    AT(s, 0, 0) = sine;
}

/* H with its implied elements filled in, and what it makes of the weights and of x1. */
typedef struct {
    T flag, h11, h21, h12, h22, d1, d2, x1;
} modified_rotation;

/* All zero where a negative weight leaves no such rotation. */
TL_FUNCTION modified_rotation eliminate(T d1, T d2, T x1, T y1) {
    const modified_rotation none = {-1, 0, 0, 0, 0, 0, 0, 0};
    const T p1 = d1 * x1, p2 = d2 * y1;
    if (d1 < 0)
        return none;
    if (fabs(p1 * x1) > fabs(p2 * y1)) {
        const T h21 = -y1 / x1, h12 = p2 / p1, u = 1 - h12 * h21;
        const modified_rotation found = {0, 1, h21, h12, 1, d1 / u, d2 / u, x1 * u};
        return u > 0 ? found : none;
    }
    const T h11 = p1 / p2, h22 = x1 / y1, u = 1 + h11 * h22;
    const modified_rotation found = {1, h11, -1, 1, h22, d2 / u, d1 / u, y1 * u};
    return p2 * y1 < 0 ? none : found;
}

/* The power of 4096 by whose square a weight must be divided to lie between 2^-24 and 2^24. */
TL_FUNCTION T excess_of(T weight) {
    const T base = 4096, limit = base * base;
    T size = fabs(weight), excess = 1;
    while (size != 0 && size != INFINITY && (size <= 1 / limit || size >= limit)) {
        excess *= size < 1 ? 1 / base : base;
        size *= size < 1 ? limit : 1 / limit;
    }
    return excess;
}

TL_KERNEL(tl_op_find_rotm, (k), INOUT(T, d1), INOUT(T, d2), INOUT(T, x1), IN(T, y1),
          INOUT(T, param), BLOCK(1, 1)) {
    if (!(AT(d1, 0, 0) < 0) && AT(d2, 0, 0) * AT(y1, 0, 0) == 0) {
        AT(param, 0, 0) = -2;
        return;
    }
    const modified_rotation h = eliminate(AT(d1, 0, 0), AT(d2, 0, 0), AT(x1, 0, 0), AT(y1, 0, 0));
    const T first = excess_of(h.d1), second = excess_of(h.d2);
    const T flag = first != 1 || second != 1 ? -1 : h.flag;
    AT(d1, 0, 0) = h.d1 / first / first;
    AT(d2, 0, 0) = h.d2 / second / second;
    AT(x1, 0, 0) = h.x1 * first;
    AT(param, 0, 0) = flag;
    if (flag != 0) {
        AT(param, 0, 1) = h.h11 * first;
        AT(param, 0, 4) = h.h22 * second;
    }
    if (flag != 1) {
        AT(param, 0, 2) = h.h21 * second;
        AT(param, 0, 3) = h.h12 * first;
    }
}
#endif
