tiller_test_program(level3 level3.c problem.c spread.c)
tiller_test_on_devices(level3 ALSO_WITHOUT_VENDOR)

tiller_test_program(gemm-blocks products.c spread.c)
tiller_test_on_devices(gemm-blocks ALSO_WITHOUT_VENDOR EXCEPT sim)

foreach(program level3 gemm-blocks)
  foreach(isa avx2 base)
    tiller_test(${program}.cpu.${isa} COMMAND test-${program} LABELS cpu
                ENVIRONMENT TILLER_DEVICE=cpu TILLER_VENDOR=off TILLER_ISA=${isa})
  endforeach()
endforeach()
