cmake_minimum_required(VERSION 3.22)
project(Tiller VERSION 0.1.0 LANGUAGES C CXX)

option(TILLER_DEVELOPER "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TILLER_WERROR "Treat warnings as errors" OFF)
set(TILLER_SANITIZE "" CACHE STRING "What -fsanitize takes, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra $<$<BOOL:${TILLER_WERROR}>:-Werror>)
add_compile_options($<$<CONFIG:>:-O3>) # inside a project that names no build type
add_compile_definitions(_GNU_SOURCE)
if(CMAKE_C_COMPILER_ID MATCHES Clang) # glibc's <complex.h> gives these only to gcc
  add_compile_options("-DCMPLX(x,y)=__builtin_complex((double)(x),(double)(y))"
                      "-DCMPLXL(x,y)=__builtin_complex((long double)(x),(long double)(y))")
endif()
if(TILLER_SANITIZE)
  add_compile_options(-fsanitize=${TILLER_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TILLER_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
include(cmake/TillerKernels.cmake)

add_subdirectory(src)
set(parts cli)
if(TILLER_DEVELOPER)
  enable_testing()
  list(APPEND parts examples tests bench)
endif()
foreach(part IN LISTS parts)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
