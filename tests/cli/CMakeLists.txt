foreach(name usage products check algebra)
  tiller_test_program(cli-${name} ${name}.c)
  add_dependencies(test-cli-${name} tiller-command)
endforeach()
tiller_test(cli-usage)
tiller_test_on_devices(cli-products)
tiller_test_on_devices(cli-algebra)

# The check is given wrong products, so it is linked in directly.
set(cli ${PROJECT_SOURCE_DIR}/cli)
target_sources(test-cli-check PRIVATE ${cli}/freivalds.c ${cli}/freivalds_modular.c
               ${cli}/messages.c ${cli}/progress.c)
target_include_directories(test-cli-check PRIVATE ${cli})
target_link_libraries(test-cli-check PRIVATE PkgConfig::CLI_LIBRARIES)
tiller_test(cli-check)

set(script ${CMAKE_CURRENT_SOURCE_DIR})
tiller_test(cli-known-answers COMMAND ${script}/known-answers $<TARGET_FILE:tiller-command>)
tiller_test(cli-numpy COMMAND ${script}/with_numpy.py $<TARGET_FILE:tiller-command>)
