/* Complex arithmetic on TL_NUMBER, a pair of TL_PART. <tiller/arithmetic.h> lists it. */

TL_FUNCTION TL_NUMBER TL_NAMED(make)(TL_PART re, TL_PART im) {
    const TL_NUMBER z = {re, im};
    return z;
}
TL_FUNCTION TL_PART TL_NAMED(re)(TL_NUMBER a) {
    return a.re;
}
TL_FUNCTION TL_PART TL_NAMED(im)(TL_NUMBER a) {
    return a.im;
}
TL_FUNCTION TL_PART TL_NAMED(abs)(TL_NUMBER a) {
    return hypot(a.re, a.im);
}
TL_FUNCTION bool TL_NAMED(equal)(TL_NUMBER a, TL_NUMBER b) {
    return a.re == b.re && a.im == b.im;
}
TL_FUNCTION bool TL_NAMED(is_zero)(TL_NUMBER a) {
    return a.re == 0 && a.im == 0;
}
TL_FUNCTION TL_NUMBER TL_NAMED(add)(TL_NUMBER a, TL_NUMBER b) {
    return TL_NAMED(make)(a.re + b.re, a.im + b.im);
}
TL_FUNCTION TL_NUMBER TL_NAMED(sub)(TL_NUMBER a, TL_NUMBER b) {
    return TL_NAMED(make)(a.re - b.re, a.im - b.im);
}
TL_FUNCTION TL_NUMBER TL_NAMED(mul)(TL_NUMBER a, TL_NUMBER b) {
    return TL_NAMED(make)(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}
TL_FUNCTION TL_NUMBER TL_NAMED(fma)(TL_NUMBER a, TL_NUMBER b, TL_NUMBER c) {
    return TL_NAMED(make)(c.re + a.re * b.re - a.im * b.im, c.im + a.re * b.im + a.im * b.re);
}
TL_FUNCTION TL_NUMBER TL_NAMED(scale)(TL_PART factor, TL_NUMBER a) {
    return TL_NAMED(make)(factor * a.re, factor * a.im);
}
TL_FUNCTION TL_NUMBER TL_NAMED(neg)(TL_NUMBER a) {
    return TL_NAMED(make)(-a.re, -a.im);
}
TL_FUNCTION TL_NUMBER TL_NAMED(conj)(TL_NUMBER a) {
    return TL_NAMED(make)(a.re, -a.im);
}
TL_FUNCTION TL_NUMBER TL_NAMED(conj_if)(bool condition, TL_NUMBER a) {
    return TL_NAMED(make)(a.re, condition ? -a.im : a.im);
}

/* Smith's method, since the sum of b's squared parts may overflow where the quotient does not. */
TL_FUNCTION TL_NUMBER TL_NAMED(div)(TL_NUMBER a, TL_NUMBER b) {
    if (fabs(b.re) >= fabs(b.im)) {
        const TL_PART ratio = b.im / b.re, size = b.re + b.im * ratio;
        return TL_NAMED(make)((a.re + a.im * ratio) / size, (a.im - a.re * ratio) / size);
    }
    const TL_PART ratio = b.re / b.im, size = b.re * ratio + b.im;
    return TL_NAMED(make)((a.re * ratio + a.im) / size, (a.im * ratio - a.re) / size);
}

#undef TL_NUMBER
#undef TL_PART
#undef TL_NAMED
