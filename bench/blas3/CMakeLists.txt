pkg_check_modules(OPENBLAS IMPORTED_TARGET openblas)
if(OPENBLAS_FOUND)
  tiller_benchmark(level3-cpu main.c openblas.c LIBRARIES PkgConfig::OPENBLAS ${CMAKE_DL_LIBS})
  target_link_options(bench-level3-cpu PRIVATE LINKER:--no-as-needed)
endif()

tiller_benchmark(level3-opencl main.c clblast.c LIBRARIES OpenCL clblast)

include(${PROJECT_SOURCE_DIR}/cmake/CudaToolkit.cmake)
if(TILLER_HAS_CUDA_TOOLKIT)
  tiller_benchmark(level3-cuda main.c cublas.c LIBRARIES ${CMAKE_DL_LIBS})
  target_include_directories(bench-level3-cuda SYSTEM PRIVATE ${TILLER_CUDA_INCLUDE})
endif()

pkg_check_modules(XSMM IMPORTED_TARGET libxsmm)
find_package(OpenMP COMPONENTS C)
if(XSMM_FOUND AND OPENBLAS_FOUND AND OpenMP_C_FOUND)
  tiller_benchmark(small-batches batches.c
                   LIBRARIES PkgConfig::XSMM PkgConfig::OPENBLAS OpenMP::OpenMP_C)
endif()
