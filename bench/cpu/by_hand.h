/* The loops of portable.kernel.c in OpenMP, compiled for this machine with -ffast-math. */
#ifndef TILLER_BENCH_CPU_BY_HAND_H
#define TILLER_BENCH_CPU_BY_HAND_H

void axpy_by_hand(long n, float alpha, const float *x, float *y);
/* Both grids are n x n; the edge of inner is left alone. */
void stencil_by_hand(long n, const float *old, float *inner);
void sigmoid_by_hand(long n, const float *x, float *y);

#endif
