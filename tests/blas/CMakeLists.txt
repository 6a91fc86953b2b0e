# Each C file here is a test program that runs on every device, with and without vendor libraries.
file(GLOB programs CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS programs)
  get_filename_component(name ${source} NAME_WE)
  tiller_test_program(${name} ${source})
  tiller_test_on_devices(${name} ALSO_WITHOUT_VENDOR)
endforeach()
