/* Laplace's equation by Jacobi's iteration, recorded once and replayed: jacobi [DEVICE] */
#include <math.h>
#include <stdio.h>
#include <tiller/tiller.h>

TL_DECLARE(relax);

enum { N = 24, STEPS = 1500 };
static float u[N][N];

/* This is harmonic, so the iteration finds it from its values on the edge. */
static float solution(int i, int j) {
    return (float)(i * i - j * j) / (N * N);
}

static tl_tile inner(tl_tile grid) {
    return tl_block(grid, 1, 1, N - 2, N - 2);
}

int main(int argc, char **argv) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            u[i][j] = i % (N - 1) && j % (N - 1) ? 0 : solution(i, j);

    tl_ctrl *dev = tl_open(argc > 1 ? argv[1] : NULL);
    tl_tile U = tl_wrap(TL_F32, N, N, u), V = tl_new(TL_F32, N, N);
    tl_copy(dev, U, V);

    tl_record(dev);
    tl_launch(dev, &relax, tl_over(N - 2, N - 2), U, inner(V));
    tl_launch(dev, &relax, tl_over(N - 2, N - 2), V, inner(U));
    tl_sequence *two_steps = tl_end_record(dev);
    tl_replay(dev, two_steps, STEPS / 2);

    tl_free_sequence(two_steps);
    tl_free(V);
    if (tl_close(dev) != TL_OK)
        fprintf(stderr, "%s\n", tl_error());
    tl_free(U);

    int wrong = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            wrong += !(fabsf(u[i][j] - solution(i, j)) < 1e-4f);
    printf("after %d steps, %d of %d points are off by 1e-4\n", STEPS, wrong, N * N);
    return wrong > 0;
}
