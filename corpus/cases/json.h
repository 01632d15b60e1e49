#pragma once

#include <nlohmann/json.hpp>

namespace spvhunt {

using Json = nlohmann::json;

// Drivers and tools print any bytes; those that are not UTF-8 become U+FFFD.
inline std::string json_text(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace spvhunt
