if(NOT TARGET tiller-exact)
  tiller_test(exact COMMAND sh -c "echo 'skipped: this needs FLINT' && exit 77")
  return()
endif()

tiller_test_program(exact main.c examples.c answers.c properties.c unlucky.c modular.c limits.c
                    LIBRARIES tiller_exact_objects tiller_io_objects)
tiller_test_on_devices(exact)
