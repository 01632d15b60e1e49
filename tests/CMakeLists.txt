find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/programs/[^/]*$")
add_executable(spvhunt_tests ${sources})
# Test bodies gain nothing from the optimizer, and take most of the build's time with it.
target_compile_options(spvhunt_tests PRIVATE -O0)
target_compile_definitions(spvhunt_tests PRIVATE SPVHUNT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(spvhunt_tests PRIVATE spvhunt_harness GTest::gtest GTest::gmock SQLite::SQLite3)
gtest_discover_tests(spvhunt_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

# Tests of the command line run the real program, and the test tools in tests/programs/.
add_dependencies(spvhunt_tests spvhunt)
target_compile_definitions(spvhunt_tests PRIVATE SPVHUNT_BINARY_DIR="${PROJECT_BINARY_DIR}")

add_executable(faulty_tool programs/faulty_tool.cpp support/planted_faults.cpp)
target_link_libraries(faulty_tool PRIVATE spvhunt_generators)
add_dependencies(spvhunt_tests faulty_tool)

add_library(fragile_gpu MODULE programs/fragile_gpu.cpp)
target_include_directories(fragile_gpu SYSTEM PRIVATE ${vulkan_include})
target_link_libraries(fragile_gpu PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(spvhunt_tests fragile_gpu installables bench_figures)

# An outside project is built as this one is.
set_property(SOURCE harness/install_test.cpp PROPERTY COMPILE_DEFINITIONS
  SPVHUNT_COMPILER="${CMAKE_CXX_COMPILER}" SPVHUNT_FLAGS="${CMAKE_CXX_FLAGS}")

add_executable(lower_1d_tool programs/lower_1d_tool.cpp)
target_link_libraries(lower_1d_tool PRIVATE spvhunt_oracles)
add_dependencies(spvhunt_tests lower_1d_tool)

add_library(toy_optimizer MODULE programs/toy_optimizer.cpp)
target_link_libraries(toy_optimizer PRIVATE SPIRV-Headers::SPIRV-Headers)
add_dependencies(spvhunt_tests toy_optimizer)
