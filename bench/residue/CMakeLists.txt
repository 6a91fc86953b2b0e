# FLINT and FFLAS-FFPACK are each measured if they are installed. CMAKE_PREFIX_PATH picks a FLINT.
tiller_benchmark(modular modular.c)

find_path(TILLER_PEER_FLINT_INCLUDE flint/nmod_mat.h)
find_library(TILLER_PEER_FLINT flint)
if(TILLER_PEER_FLINT_INCLUDE AND TILLER_PEER_FLINT)
  target_sources(bench-modular PRIVATE flint.c)
  target_include_directories(bench-modular SYSTEM PRIVATE ${TILLER_PEER_FLINT_INCLUDE})
  target_link_libraries(bench-modular PRIVATE ${TILLER_PEER_FLINT})
  target_compile_definitions(bench-modular PRIVATE WITH_FLINT)
endif()

# It takes minutes to compile, so it is built only on request.
option(TILLER_BENCH_FFLAS "Compare products modulo p with FFLAS-FFPACK's" OFF)
if(TILLER_BENCH_FFLAS)
  pkg_check_modules(FFLAS REQUIRED IMPORTED_TARGET givaro openblas)
  target_sources(bench-modular PRIVATE fflas.cpp)
  set_source_files_properties(fflas.cpp PROPERTIES COMPILE_OPTIONS "-march=native;-w")
  target_link_libraries(bench-modular PRIVATE PkgConfig::FFLAS)
  target_compile_definitions(bench-modular PRIVATE WITH_FFLAS)
endif()
