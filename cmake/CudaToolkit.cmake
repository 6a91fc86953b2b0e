# Finds a toolkit for CUDA 12 or later, for tests and benchmarks, and sets TILLER_HAS_CUDA_TOOLKIT.
# CMake's own module needs nvcc and the runtime, which these do not.
set(roots ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda)
find_path(TILLER_CUDA_INCLUDE cublas_v2.h HINTS ${roots} PATH_SUFFIXES include)
if(NOT TILLER_CUDA_INCLUDE)
  return()
endif()
file(STRINGS ${TILLER_CUDA_INCLUDE}/cuda.h version REGEX "^#define CUDA_VERSION [0-9]+")
string(REGEX MATCH "[0-9]+" version "${version}")
math(EXPR TILLER_CUDA_MAJOR "${version} / 1000")

set(beside HINTS ${TILLER_CUDA_INCLUDE}/.. PATH_SUFFIXES lib64 lib)
find_library(TILLER_REAL_NVRTC libnvrtc.so.${TILLER_CUDA_MAJOR} ${beside})
find_library(TILLER_REAL_CUBLAS libcublas.so.${TILLER_CUDA_MAJOR} ${beside})
math(EXPR TILLER_CUSOLVER_MAJOR "${TILLER_CUDA_MAJOR} - 1")
find_library(TILLER_REAL_CUSOLVER libcusolver.so.${TILLER_CUSOLVER_MAJOR} ${beside})
find_library(TILLER_CUDA_STUB libcuda.so ${beside} lib64/stubs lib/stubs stubs)

if(TILLER_CUDA_MAJOR GREATER_EQUAL 12 AND TILLER_REAL_NVRTC AND TILLER_REAL_CUBLAS
   AND TILLER_CUDA_STUB)
  set(TILLER_HAS_CUDA_TOOLKIT ON)
endif()
