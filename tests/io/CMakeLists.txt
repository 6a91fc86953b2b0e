foreach(name listings tables npy saving)
  tiller_test_program(io-${name} ${name}.c files.c LIBRARIES tiller_io_objects)
  # Most cases in the tables leave their last members out.
  target_compile_options(test-io-${name} PRIVATE -Wno-missing-field-initializers)
  tiller_test(io-${name})
endforeach()
