tiller_benchmark(dropin calls.c LIBRARIES ${CMAKE_DL_LIBS})
target_compile_definitions(bench-dropin PRIVATE DROPIN="$<TARGET_FILE:dropin>")
add_dependencies(bench-dropin dropin)
