if(TARGET tiller-exact)
  tiller_benchmark(integers integers.c LIBRARIES tiller-exact)
endif()
