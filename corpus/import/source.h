// A shader as its author wrote it, and the module that comes of it. All of these throw BadInput.
#pragma once

#include "oracles/routes/toolbox.h"

namespace spvhunt {

enum class Language : uint8_t { Binary, Assembly, Glsl };

struct Source {
  Language language = Language::Binary;
  Path file;
  std::string contents;
  uint32_t first_line = 1;  // of `contents` in the file
  std::optional<Version> version;
  StageKind stage = StageKind::Compute;  // of GLSL
};

// Within the limit on size, without a byte-order mark, and with LF or CRLF between its lines.
std::string read_source_text(const Path& file);
Source read_source(const Path& file, Language language);

// The module is within the limits on shape, and may be invalid.
Module compile(const Source& source, Toolbox& toolbox);

}  // namespace spvhunt
