include(../direct/direct.cmake)
direct_benchmark(versus-opencl OpenCL clblast)
