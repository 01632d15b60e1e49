cmake_minimum_required(VERSION 3.24)
project(spvhunt VERSION 0.7.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(CTest)
include(cmake/dependencies.cmake)

# Designated initializers leave fields at their defaults on purpose.
add_compile_options(
  -Wall -Wextra -Wpedantic -Werror -Wconversion -Wshadow -Wold-style-cast -Wnon-virtual-dtor
  -Woverloaded-virtual -Wimplicit-fallthrough -Wdouble-promotion -Wformat=2
  -Wno-missing-field-initializers)
# clang takes two of those further than g++.
add_compile_options("$<$<CXX_COMPILER_ID:Clang>:-Wno-sign-conversion;-Wno-double-promotion>")

# A library of the sources in the current folder. Those in programs/ are built by themselves.
function(spvhunt_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/programs/[^/]*$")
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
endfunction()

add_subdirectory(spirv)
add_subdirectory(generators)
add_subdirectory(oracles)
add_subdirectory(corpus)
add_subdirectory(reports)
add_subdirectory(harness)
include(cmake/parser_fuzzers.cmake)

include(cmake/install.cmake)

if(BUILD_TESTING)
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
