tiller_test_program(modular_types types.c KERNELS types.kernel.c)
tiller_test_on_devices(modular_types)
