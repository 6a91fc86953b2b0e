tiller_test_program(modular_types types.c KERNELS types.kernel.c)
tiller_test_on_devices(modular_types)

tiller_test_program(modular_gemm modular_gemm.c residues.c)
tiller_test_on_devices(modular_gemm)
foreach(isa avx2 base) # AVX-VNNI where the CPU has it, and then the float product
  tiller_test(modular_gemm.cpu.${isa} COMMAND test-modular_gemm LABELS cpu
              ENVIRONMENT TILLER_DEVICE=cpu TILLER_ISA=${isa})
endforeach()
