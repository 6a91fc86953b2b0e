tiller_benchmark(blas-routines main.c problem.c peers.c ${PROJECT_SOURCE_DIR}/tests/support/routines.c
                 LIBRARIES ${CMAKE_DL_LIBS})
target_include_directories(bench-blas-routines PRIVATE ${PROJECT_SOURCE_DIR}/tests)
