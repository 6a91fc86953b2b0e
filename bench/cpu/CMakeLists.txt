pkg_check_modules(OPENBLAS IMPORTED_TARGET openblas)
if(OPENBLAS_FOUND)
  tiller_benchmark(cpu-loop loop.c LIBRARIES PkgConfig::OPENBLAS)
endif()

find_package(OpenMP COMPONENTS C)
if(OpenMP_C_FOUND)
  tiller_benchmark(cpu-kernels kernels.c by_hand.c KERNELS ../portable.kernel.c
                   LIBRARIES OpenMP::OpenMP_C)
  set_source_files_properties(by_hand.c PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffast-math")
endif()
