# FLINT and FFLAS-FFPACK are each measured if they are installed. CMAKE_PREFIX_PATH picks a FLINT.
tiller_benchmark(modular modular.c)
tiller_benchmark_peer(modular FLINT flint/nmod_mat.h flint flint.c)
tiller_benchmark_fflas(modular fflas.cpp)
