# Benchmarks are built by the target "benchmarks". Every subfolder with a CMakeLists.txt is added.
add_custom_target(benchmarks)
add_library(bench_timing STATIC EXCLUDE_FROM_ALL timing.c)
target_include_directories(bench_timing PUBLIC .)
target_link_libraries(bench_timing PUBLIC Tiller::tiller)

# tiller_benchmark(<name> <source>... [KERNELS <kernel file>...] [LIBRARIES <library>...])
#
# Builds bench/<name> in the build folder, as the target bench-<name>.
function(tiller_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "KERNELS;LIBRARIES")
  add_executable(bench-${name} EXCLUDE_FROM_ALL ${arg_UNPARSED_ARGUMENTS})
  set_target_properties(bench-${name} PROPERTIES OUTPUT_NAME ${name}
                                                 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
  target_link_libraries(bench-${name} PRIVATE bench_timing ${arg_LIBRARIES})
  if(arg_KERNELS)
    tiller_add_kernels(bench-${name} ${arg_KERNELS})
  endif()
  add_dependencies(benchmarks bench-${name})
endfunction()

# tiller_benchmark_peer(<name> <PEER> <header> <library> <source>)
#
# If the peer is installed, adds its source to the benchmark and defines WITH_<PEER>.
function(tiller_benchmark_peer name peer header library source)
  find_path(TILLER_PEER_${peer}_INCLUDE ${header})
  find_library(TILLER_PEER_${peer} ${library})
  if(TILLER_PEER_${peer}_INCLUDE AND TILLER_PEER_${peer})
    target_sources(bench-${name} PRIVATE ${source})
    target_include_directories(bench-${name} SYSTEM PRIVATE ${TILLER_PEER_${peer}_INCLUDE})
    target_link_libraries(bench-${name} PRIVATE ${TILLER_PEER_${peer}})
    target_compile_definitions(bench-${name} PRIVATE WITH_${peer})
  endif()
endfunction()

# The same for FFLAS-FFPACK, which takes minutes to compile and so is built only on request.
option(TILLER_BENCH_FFLAS "Compare work modulo p with FFLAS-FFPACK's" OFF)
function(tiller_benchmark_fflas name source)
  if(TILLER_BENCH_FFLAS)
    pkg_check_modules(FFLAS REQUIRED IMPORTED_TARGET givaro openblas)
    target_sources(bench-${name} PRIVATE ${source})
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "-march=native;-w")
    target_link_libraries(bench-${name} PRIVATE PkgConfig::FFLAS)
    target_compile_definitions(bench-${name} PRIVATE WITH_FFLAS)
  endif()
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  get_filename_component(folder ${folder} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
