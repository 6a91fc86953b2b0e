# What the CUDA and OpenCL back ends must both do.
add_library(tiller_test_users STATIC user.c user_cuda.c user_opencl.c)
target_include_directories(tiller_test_users PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(tiller_test_users PUBLIC tiller_test_support)

foreach(name gemm interop table)
  tiller_test_program(driver-${name} ${name}.c LIBRARIES tiller_test_users)
  tiller_test_on_devices(driver-${name} ONLY cuda opencl)
endforeach()
