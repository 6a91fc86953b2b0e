pkg_check_modules(JSONC REQUIRED IMPORTED_TARGET json-c)

foreach(name tiles coherence controllers errors parts eviction faults simulated cpu)
  tiller_test_program(${name} ${name}.c)
endforeach()
tiller_test_program(trace trace.c LIBRARIES PkgConfig::JSONC)

tiller_test(tiles)
foreach(name coherence controllers errors parts trace)
  tiller_test_on_devices(${name})
endforeach()
tiller_test_on_devices(eviction EXCEPT cpu)
tiller_test_on_devices(faults ONLY sim)
tiller_test_on_devices(simulated ONLY sim)
tiller_test(cpu LABELS cpu ENVIRONMENT TILLER_DEVICE=cpu)

tiller_test_program(host_memory host_memory.c)
target_link_options(test-host_memory PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
tiller_test_on_devices(host_memory ONLY cpu sim)
