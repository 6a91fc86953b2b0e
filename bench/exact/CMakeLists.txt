if(TARGET tiller-exact)
  tiller_benchmark(exact exact.c LIBRARIES tiller-exact)
endif()
