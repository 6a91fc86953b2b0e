tiller_test_program(opencl-driver driver.c LIBRARIES tiller_test_users)
tiller_test_on_devices(opencl-driver ONLY opencl)
