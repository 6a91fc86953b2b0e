find_package(ZLIB REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

# Apart from tiller_objects, so that a library without files needs neither zlib, libcsv nor C++.
add_library(tiller_io_objects OBJECT)
file(GLOB io_sources CONFIGURE_DEPENDS *.c *.cpp)
target_sources(tiller_io_objects PRIVATE ${io_sources})
target_include_directories(tiller_io_objects PUBLIC ${PROJECT_SOURCE_DIR}/include ..)
target_compile_definitions(tiller_io_objects PRIVATE TL_BUILDING_LIBRARY)
target_compile_options(tiller_io_objects PRIVATE -fvisibility=hidden -fno-semantic-interposition)
target_link_libraries(tiller_io_objects PUBLIC ZLIB::ZLIB ${CSV_LIBRARY} Threads::Threads m)

target_link_libraries(tiller PRIVATE tiller_io_objects)
