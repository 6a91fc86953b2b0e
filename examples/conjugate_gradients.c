/* Conjugate gradients, with an iteration that is recorded once and never waits for the host:
 * conjugate_gradients [DEVICE] */
#include <math.h>
#include <stdio.h>
#include <tiller/tiller.h>

TL_DECLARE(quotient);

enum { N = 200, STEPS = 16 };
static float a[N][N], x[N], residual[N];

static float solution(int i) {
    return sinf((float)i);
}

/* A dominant diagonal makes the matrix positive definite. From x = 0, the residual is A times the
 * solution. */
static void pose_problem(void) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            a[i][j] = i == j ? 4 : 1.0f / (float)((i - j) * (i - j));
            residual[i] += a[i][j] * solution(j);
        }
}

/* p is the direction, and squares holds r . r. Every scalar stays in a tile on the device. */
static tl_sequence *record_step(tl_ctrl *dev, tl_tile A, tl_tile X, tl_tile r, tl_tile p,
                                tl_tile squares) {
    tl_tile Ap = tl_new(TL_F32, N, 1), dot = tl_new(TL_F32, 1, 1), factor = tl_new(TL_F32, 1, 1);
    tl_record(dev);
    tl_symv(dev, TL_LOWER, 1, A, p, 0, Ap);
    tl_dot(dev, p, Ap, dot);
    tl_launch(dev, &quotient, tl_over(1), 1, squares, dot, factor);
    tl_axpy(dev, factor, p, X);
    tl_launch(dev, &quotient, tl_over(1), -1, squares, dot, factor);
    tl_axpy(dev, factor, Ap, r);

    tl_dot(dev, r, r, dot);
    tl_launch(dev, &quotient, tl_over(1), 1, dot, squares, factor);
    tl_copy(dev, dot, squares);
    tl_scal(dev, factor, p);
    tl_axpy(dev, 1, r, p);
    tl_sequence *step = tl_end_record(dev);
    tl_free(Ap), tl_free(dot), tl_free(factor); /* the sequence keeps them alive */
    return step;
}

int main(int argc, char **argv) {
    pose_problem();
    tl_ctrl *dev = tl_open(argc > 1 ? argv[1] : NULL);
    tl_tile A = tl_wrap_const(TL_F32, N, N, a), X = tl_wrap(TL_F32, N, 1, x);
    tl_tile r = tl_wrap(TL_F32, N, 1, residual), p = tl_new(TL_F32, N, 1);
    tl_tile squares = tl_new(TL_F32, 1, 1);
    tl_copy(dev, r, p);
    tl_dot(dev, r, r, squares);
    tl_sequence *step = record_step(dev, A, X, r, p, squares);

    /* The first step uploads and compiles. The others need nothing of the host. */
    tl_replay(dev, step, 1);
    tl_flush(dev);
    const tl_counts before = tl_count();
    tl_replay(dev, step, STEPS - 1);
    tl_flush(dev);
    const tl_counts after = tl_count();
    const int waits = (int)(after.device_waits - before.device_waits);
    const int copies = (int)(after.uploads - before.uploads + after.downloads - before.downloads);

    const double norm = sqrt(tl_value(squares));
    tl_free_sequence(step);
    tl_free(p), tl_free(squares);
    if (tl_close(dev) != TL_OK)
        fprintf(stderr, "%s\n", tl_error());
    tl_free(A), tl_free(X), tl_free(r);

    int wrong = 0;
    for (int i = 0; i < N; i++)
        wrong += !(fabsf(x[i] - solution(i)) < 1e-4f);
    printf("after %d steps the residual is %.1e, and %d of %d unknowns are off by 1e-4\n", STEPS,
           norm, wrong, N);
    printf("the iteration waited for the device %d times and made %d copies\n", waits, copies);
    return wrong || waits || copies;
}
