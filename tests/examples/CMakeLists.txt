# Each example checks its own answer.
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.c)
list(FILTER sources EXCLUDE REGEX "\\.kernel\\.c$")
tiller_test_program(device-present device_present.c)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  tiller_test_on_devices(example-${name} ALSO_WITHOUT_VENDOR
                         COMMAND test-device-present $<TARGET_FILE:example_${name}>)
endforeach()
