/* Two controllers write the halves of one product at once: two_controllers [DEVICE [DEVICE]] */
#include <stdio.h>
#include <tiller/tiller.h>

enum { N = 200 };
static float a[N][N], b[N][N], c[N][N];

int main(int argc, char **argv) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            a[i][j] = i, b[i][j] = j;

    tl_ctrl *devs[] = {tl_open(argc > 1 ? argv[1] : NULL), tl_open(argc > 2 ? argv[2] : "cpu")};
    tl_tile A = tl_wrap_const(TL_F32, N, N, a), B = tl_wrap_const(TL_F32, N, N, b);
    tl_tile C = tl_wrap(TL_F32, N, N, c), A_half[2], C_half[2];
    tl_split(A, 2, 1, A_half); /* each device gets only its own rows */
    tl_split(C, 2, 1, C_half);
    for (int half = 0; half < 2; half++)
        tl_gemm(devs[half], 1, A_half[half], B, 0, C_half[half]);

    int wrong = 0;
    for (int half = 0; half < 2; half++)
        if (tl_close(devs[half]) != TL_OK)
            fprintf(stderr, "%s\n", tl_error());
    tl_free(A), tl_free(B), tl_free(C);

    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            wrong += c[i][j] != (float)(N * i * j);
    printf("%d of %d elements are wrong\n", wrong, N * N);
    return wrong > 0;
}
