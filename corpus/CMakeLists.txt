spvhunt_library(spvhunt_corpus)
target_link_libraries(spvhunt_corpus
  PUBLIC spvhunt_oracles nlohmann_json::nlohmann_json
  PRIVATE SQLite::SQLite3)
