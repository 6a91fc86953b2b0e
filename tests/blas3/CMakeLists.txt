tiller_test_program(level3 level3.c problem.c)
tiller_test_on_devices(level3 ALSO_WITHOUT_VENDOR)
