/* An element-wise kernel between two products, without leaving the device: activation [DEVICE] */
#include <math.h>
#include <stdio.h>
#include <tiller/tiller.h>

TL_DECLARE(activate);

enum { SAMPLES = 100, INPUTS = 40, HIDDEN = 70 };
static float x[SAMPLES][INPUTS], w[INPUTS][HIDDEN], bias[HIDDEN], v[HIDDEN], y[SAMPLES];

static tl_status predict(const char *device) {
    tl_ctrl *dev = tl_open(device);
    tl_tile X = tl_wrap_const(TL_F32, SAMPLES, INPUTS, x),
            W = tl_wrap_const(TL_F32, INPUTS, HIDDEN, w);
    tl_tile B = tl_wrap_const(TL_F32, 1, HIDDEN, bias), V = tl_wrap_const(TL_F32, HIDDEN, 1, v);
    tl_tile Y = tl_wrap(TL_F32, SAMPLES, 1, y), H = tl_new(TL_F32, SAMPLES, HIDDEN);

    tl_gemm(dev, 1, X, W, 0, H);
    tl_launch(dev, &activate, tl_each(H), B, H);
    tl_gemm(dev, 1, H, V, 0, Y);

    tl_free(H); /* it never came to the host */
    const tl_status status = tl_close(dev);
    if (status != TL_OK)
        fprintf(stderr, "%s\n", tl_error());
    tl_free(X), tl_free(W), tl_free(B), tl_free(V), tl_free(Y);
    return status;
}

static double expected(int sample) {
    double sum = 0;
    for (int j = 0; j < HIDDEN; j++) {
        double hidden = bias[j];
        for (int k = 0; k < INPUTS; k++)
            hidden += (double)x[sample][k] * w[k][j];
        sum += tanh(hidden) * v[j];
    }
    return sum;
}

int main(int argc, char **argv) {
    for (int k = 0; k < INPUTS; k++) {
        for (int i = 0; i < SAMPLES; i++)
            x[i][k] = sinf(i + 7 * k);
        for (int j = 0; j < HIDDEN; j++)
            w[k][j] = cosf(k * j) / 8, bias[j] = j / 100.0f, v[j] = 1.0f / (j + 1);
    }
    if (predict(argc > 1 ? argv[1] : NULL) != TL_OK)
        return 1;
    int wrong = 0;
    for (int i = 0; i < SAMPLES; i++)
        wrong += !(fabs(y[i] - expected(i)) < 1e-4);
    printf("%d of %d predictions agree with plain loops\n", SAMPLES - wrong, SAMPLES);
    return wrong > 0;
}
