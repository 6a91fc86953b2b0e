# libtiller-exact is built where FLINT is installed. CMAKE_PREFIX_PATH picks another FLINT.
option(TILLER_EXACT "Build libtiller-exact, if FLINT is installed" ON)
find_path(FLINT_INCLUDE_DIR flint/fmpz_mat.h)
find_library(FLINT_LIBRARY flint)
find_library(GMP_LIBRARY gmp)
if(NOT (TILLER_EXACT AND FLINT_INCLUDE_DIR AND FLINT_LIBRARY AND GMP_LIBRARY))
  message(STATUS "Building without FLINT (libflint-dev), so without exact arithmetic")
  return()
endif()

add_library(tiller_flint INTERFACE)
target_include_directories(tiller_flint SYSTEM INTERFACE ${FLINT_INCLUDE_DIR})
target_link_libraries(tiller_flint INTERFACE ${FLINT_LIBRARY} ${GMP_LIBRARY})

add_library(tiller_exact_objects OBJECT)
file(GLOB exact_sources CONFIGURE_DEPENDS *.c)
target_sources(tiller_exact_objects PRIVATE ${exact_sources})
target_include_directories(tiller_exact_objects PUBLIC ${PROJECT_SOURCE_DIR}/include ..)
target_compile_options(tiller_exact_objects PRIVATE -fvisibility=hidden -fno-semantic-interposition
                                                    -fno-plt)
target_link_libraries(tiller_exact_objects PUBLIC tiller_flint Threads::Threads m)

add_library(tiller-exact SHARED)
add_library(Tiller::exact ALIAS tiller-exact)
target_link_libraries(tiller-exact PRIVATE tiller_exact_objects PUBLIC tiller tiller_flint)
target_link_options(tiller-exact PRIVATE LINKER:-Bsymbolic-functions
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/exports.map)
set_target_properties(tiller-exact PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH "$ORIGIN")
