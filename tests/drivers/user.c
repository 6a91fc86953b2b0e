#include "drivers/user.h"
#include "support/test.h"

const user_code *user_under_test(void) {
    return device_is("cuda") ? &cuda_user : &opencl_user;
}

int report_device_under_test(void) {
    tl_ctrl *dev = tl_open(device_under_test());
    tl_device_info info;
    float a[4] = {1, 2, 3, 4}, c[4] = {0};
    const tl_tile A = tl_wrap(TL_F32, 2, 2, a), C = tl_wrap(TL_F32, 2, 2, c);
    if (tl_describe(dev, &info) == TL_OK)
        puts(info.libraries);
    tl_gemm(dev, 1, A, A, 0, C);
    puts(tl_close(dev) == TL_OK ? text_of("product %g %g %g %g", c[0], c[1], c[2], c[3])
                                : tl_error());
    tl_free(A), tl_free(C);
    return 0;
}
