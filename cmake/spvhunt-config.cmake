# Gives spvhunt::spirv: the assembler API and the reference interpreter.
include(CMakeFindDependencyMacro)
find_dependency(absl)
find_dependency(fmt)
find_dependency(SPIRV-Headers)
find_dependency(PkgConfig)
pkg_check_modules(xxhash REQUIRED QUIET IMPORTED_TARGET libxxhash)
include("${CMAKE_CURRENT_LIST_DIR}/spvhunt-targets.cmake")
