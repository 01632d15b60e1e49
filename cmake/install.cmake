# The component "program" is spvhunt itself, and "library" the assembler API with the interpreter.
include(CMakePackageConfigHelpers)

# oracles/targets/installation.cpp looks there, from bin/.
set(private_folder lib/spvhunt)

# In the build folder, CMake ends the library path of a program that it installs with an empty entry,
# which stands for the working directory. So the programs that people run there are linked again.
foreach(name spvhunt ${entry_points})
  add_executable(${name}-to-install $<TARGET_OBJECTS:${name}>)
  target_link_libraries(${name}-to-install PRIVATE "$<TARGET_PROPERTY:${name},LINK_LIBRARIES>")
  target_link_options(${name}-to-install PRIVATE "$<TARGET_PROPERTY:${name},LINK_OPTIONS>")
  set_target_properties(${name}-to-install PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY to-install LINKER_LANGUAGE CXX)
  list(APPEND programs ${name}-to-install)
endforeach()

# What it links from the current set goes with it, so that it needs nothing of the checkout.
if(SPVHUNT_PREFIXES)
  string(REGEX REPLACE "[][\\.*+?^$()|]" "\\\\\\0" deps_pattern "${deps}/")
  install(TARGETS ${programs} RUNTIME_DEPENDENCY_SET linked DESTINATION bin COMPONENT program)
  install(RUNTIME_DEPENDENCY_SET linked DESTINATION ${private_folder} COMPONENT program
    POST_INCLUDE_REGEXES "^${deps_pattern}" POST_EXCLUDE_REGEXES ".*")
  set_property(TARGET ${programs} PROPERTY INSTALL_RPATH "$ORIGIN/../${private_folder}")
  file(GLOB cross_files
    "${deps}/cross/usr/lib/*/libspirv-cross-c-shared.so.*" "${deps}/cross/usr/spirv-cross-version")
  install(FILES ${cross_files} DESTINATION ${private_folder} COMPONENT program)
else()
  install(TARGETS ${programs} DESTINATION bin COMPONENT program)
endif()
install(TARGETS spvhunt_preload DESTINATION ${private_folder} COMPONENT program)

# The program writes these from the definition of its own command line.
set(share ${PROJECT_BINARY_DIR}/share)
file(MAKE_DIRECTORY ${share})
add_custom_command(
  OUTPUT ${share}/spvhunt.1.gz ${share}/spvhunt ${share}/_spvhunt
  COMMAND spvhunt manual > spvhunt.1
  COMMAND gzip -9nf spvhunt.1
  COMMAND spvhunt completion bash > spvhunt
  COMMAND spvhunt completion zsh > _spvhunt
  WORKING_DIRECTORY ${share}
  DEPENDS spvhunt)
add_custom_target(installables ALL DEPENDS ${share}/spvhunt.1.gz ${programs})
install(FILES ${share}/spvhunt.1.gz DESTINATION share/man/man1 COMPONENT program)
install(FILES ${share}/spvhunt DESTINATION share/bash-completion/completions COMPONENT program)
install(FILES ${share}/_spvhunt DESTINATION share/zsh/vendor-completions COMPONENT program)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/spvhunt COMPONENT program)
install(DIRECTORY docs DESTINATION share/doc/spvhunt COMPONENT program)
install(DIRECTORY deploy/ DESTINATION share/spvhunt USE_SOURCE_PERMISSIONS COMPONENT program)

install(TARGETS spvhunt_spirv EXPORT spvhunt
  ARCHIVE DESTINATION lib COMPONENT library
  INCLUDES DESTINATION include/spvhunt)
install(DIRECTORY spirv DESTINATION include/spvhunt COMPONENT library
  FILES_MATCHING PATTERN "*.h" PATTERN programs EXCLUDE)
install(EXPORT spvhunt FILE spvhunt-targets.cmake NAMESPACE spvhunt::
  DESTINATION lib/cmake/spvhunt COMPONENT library)
write_basic_package_version_file(spvhunt-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/spvhunt-config.cmake ${PROJECT_BINARY_DIR}/spvhunt-config-version.cmake
  DESTINATION lib/cmake/spvhunt COMPONENT library)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The spvhunt developers <spvhunt@localhost>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Finds bugs in Vulkan drivers and SPIR-V tools")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME spvhunt)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION
  "Generates shaders, compares what drivers and tools make of them with a reference
interpreter, and reduces each bug to a report.")
# dpkg-shlibdeps finds what is linked. These are loaded at run time.
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS
  "libvulkan1, mesa-vulkan-drivers | vulkan-icd, libspirv-cross-c-shared0")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_RECOMMENDS
  "libegl1, libegl-mesa0, libgl1-mesa-dri, libopengl0, libgles2, spirv-tools, glslang-tools")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS "chromium-common, vulkan-validationlayers")

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libspvhunt-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION
  "The SPIR-V assembler API and the reference interpreter, as a CMake package.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS
  "spirv-headers, libabsl-dev, libfmt-dev, libxxhash-dev, pkg-config")
include(CPack)
