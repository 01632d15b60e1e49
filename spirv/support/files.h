#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "spirv/support/basics.h"

namespace spvhunt {

using Path = std::filesystem::path;

constexpr size_t max_file_bytes = size_t{256} << 20;

// These throw BadInput, naming the file and the cause.
Bytes read_bytes(const Path& path);
std::string read_text(const Path& path);
// Readers see the old file or the new one, never a part. Missing folders are made.
void write_file(const Path& path, std::string_view text);
void write_file(const Path& path, std::span<const uint8_t> bytes);

// A fresh folder, removed with its contents at the end of the scope.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace spvhunt
