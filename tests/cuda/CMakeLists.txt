if(TILLER_CUDA_STANDIN)
  add_subdirectory(standin)
endif()
