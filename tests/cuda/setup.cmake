# Where the CUDA toolkit and the reference BLAS are installed, every device test also runs on a
# stand-in for the driver. Its configuration is "cuda-standin"; "cuda" is always the real driver.
set(roots ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda)
find_path(TILLER_CUDA_INCLUDE cublas_v2.h PATHS ${roots} PATH_SUFFIXES include)
if(NOT TILLER_CUDA_INCLUDE)
  message(STATUS "No CUDA toolkit: its declarations and the stand-in driver are not tested")
  return()
endif()
file(STRINGS ${TILLER_CUDA_INCLUDE}/cuda.h version REGEX "^#define CUDA_VERSION [0-9]+")
string(REGEX MATCH "[0-9]+" version "${version}")
math(EXPR TILLER_CUDA_MAJOR "${version} / 1000")

set(beside HINTS ${TILLER_CUDA_INCLUDE}/.. PATH_SUFFIXES lib64 lib)
find_library(TILLER_REAL_NVRTC libnvrtc.so.${TILLER_CUDA_MAJOR} ${beside})
find_library(TILLER_REAL_CUBLAS libcublas.so.${TILLER_CUDA_MAJOR} ${beside})
find_library(TILLER_CUDA_STUB libcuda.so ${beside} lib64/stubs lib/stubs stubs)
find_library(TILLER_REFERENCE_BLAS_ARCHIVE libblas.a
             PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas NO_DEFAULT_PATH)

if(TILLER_CUDA_MAJOR GREATER_EQUAL 12 AND TILLER_REAL_NVRTC AND TILLER_REAL_CUBLAS
   AND TILLER_CUDA_STUB)
  set(TILLER_HAS_CUDA_TOOLKIT ON)
endif()
if(TILLER_HAS_CUDA_TOOLKIT AND TILLER_REFERENCE_BLAS_ARCHIVE)
  set(TILLER_CUDA_STANDIN ${PROJECT_BINARY_DIR}/cuda-standin)
  list(APPEND TILLER_TEST_CONFIGURATIONS cuda-standin)
  set(TILLER_TEST_ENVIRONMENT_cuda-standin TILLER_DEVICE=cuda:0
      LD_LIBRARY_PATH=${TILLER_CUDA_STANDIN})
endif()
