spvhunt_library(spvhunt_reports)
target_link_libraries(spvhunt_reports
  PUBLIC spvhunt_corpus PkgConfig::stb
  PRIVATE absl::strings LibArchive::LibArchive volk)
target_include_directories(spvhunt_reports SYSTEM PRIVATE ${mustache_include})

# The files in templates/ become rows of a table in text/template.cpp. So do the headers that play a
# case on Vulkan or OpenGL, which each reproducer carries.
file(GLOB templates CONFIGURE_DEPENDS templates/* ${PROJECT_SOURCE_DIR}/oracles/*/replay/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${templates})
set(rows "")
foreach(file IN LISTS templates)
  cmake_path(GET file FILENAME name)
  file(READ ${file} text)
  string(APPEND rows "{\"${name}\", R\"template(${text})template\"},\n")
endforeach()
file(CONFIGURE OUTPUT templates.inc CONTENT "@rows@" @ONLY)
target_include_directories(spvhunt_reports PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_property(SOURCE bundle/report.cpp PROPERTY COMPILE_DEFINITIONS
  SPVHUNT_VERSION="${PROJECT_VERSION}")
