tiller_benchmark(dropin-calls calls.c LIBRARIES ${CMAKE_DL_LIBS})
target_compile_definitions(bench-dropin-calls PRIVATE DROPIN="$<TARGET_FILE:dropin>")
add_dependencies(bench-dropin-calls dropin)
