add_executable(write_grammar_tables programs/write_grammar_tables.cpp)
target_link_libraries(write_grammar_tables PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

set(tables ${CMAKE_CURRENT_BINARY_DIR}/grammar_tables.inc)
set(grammars
  ${grammar_folder}/spirv.core.grammar.json
  ${grammar_folder}/extinst.glsl.std.450.grammar.json)
add_custom_command(
  OUTPUT ${tables}
  COMMAND write_grammar_tables ${grammars} ${tables}
  DEPENDS write_grammar_tables ${grammars})

spvhunt_library(spvhunt_spirv)
target_sources(spvhunt_spirv PRIVATE ${tables})
target_include_directories(spvhunt_spirv SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(spvhunt_spirv
  PUBLIC SPIRV-Headers::SPIRV-Headers absl::inlined_vector absl::function_ref fmt::fmt
  PRIVATE PkgConfig::xxhash)
target_compile_features(spvhunt_spirv INTERFACE cxx_std_20)
set_property(TARGET spvhunt_spirv PROPERTY EXPORT_NAME spirv)
