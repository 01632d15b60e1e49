// The types and contents of AmberScript's buffers. All of these throw BadInput.
#pragma once

#include "corpus/import/amber/tokens.h"
#include "corpus/import/numbers.h"
#include "spirv/support/files.h"

namespace spvhunt {

// An item is columns of numbers. Values are counted through all items, leaving out padding.
struct DataType {
  NumberType number{NumberType::Unsigned, 32};
  uint32_t rows = 1;
  uint32_t padded_rows = 1;
  uint32_t columns = 1;

  uint32_t values_in_item() const { return rows * columns; }
  uint64_t item_bytes() const { return uint64_t{padded_rows} * columns * number.width / 8; }
  uint64_t values_in(uint64_t bytes) const { return bytes / item_bytes() * values_in_item(); }
  uint64_t offset_of(uint64_t value) const {
    return (value / rows * padded_rows + value % rows) * number.width / 8;
  }
  bool operator==(const DataType&) const = default;
};

// "int8", "vec3<float>", "mat2x4<double>[]", "R8G8B8A8_UNORM".
DataType parse_data_type(std::string_view name, bool is_std140);

uint64_t take_value(Tokens& tokens, NumberType type);
double take_real(Tokens& tokens, std::string_view what);
// What follows a BUFFER's type. Files are looked for in `folder`.
Bytes take_contents(Tokens& tokens, const DataType& type, const Path& folder);

// What follows an IMAGE's size. Without an initializer it holds zeros.
Bytes take_texels(Tokens& tokens, const DataType& type, uint64_t items);
Bytes zeroed(const DataType& type, uint64_t items);

[[noreturn]] void not_supported(std::string_view what);

}  // namespace spvhunt
