# FLINT and NTL are each measured if they are installed, and FFLAS-FFPACK under TILLER_BENCH_FFLAS.
tiller_benchmark(eliminate eliminate.c)
tiller_benchmark_peer(eliminate FLINT flint/nmod_mat.h flint flint.c)
tiller_benchmark_peer(eliminate NTL NTL/mat_lzz_p.h ntl ntl.cpp)
tiller_benchmark_fflas(eliminate fflas.cpp)

pkg_check_modules(PEER_OPENBLAS IMPORTED_TARGET openblas)
if(PEER_OPENBLAS_FOUND)
  tiller_benchmark(lapack lapack.c LIBRARIES PkgConfig::PEER_OPENBLAS)
endif()
