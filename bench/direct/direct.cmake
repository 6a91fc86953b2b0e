# direct_benchmark(<name> <library>...) builds the comparisons around the calling folder's direct.c.
function(direct_benchmark name)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  tiller_benchmark(${name} direct.c ${here}/kernels.c ${here}/main.c ${here}/operands.c
                   ${here}/products.c KERNELS ${here}/kernels.kernel.c LIBRARIES ${ARGN})
endfunction()
