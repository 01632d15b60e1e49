// Numbers as users write them and as buffers hold them. The parsers throw BadInput.
#pragma once

#include "spirv/case/case.h"
#include "spirv/semantics/floats/format.h"

namespace spvhunt {

struct NumberType {
  enum Kind : uint8_t { Unsigned, Signed, Float };

  Kind kind;
  uint32_t width;

  bool operator==(const NumberType&) const = default;
};

// Decimal or 0x hexadecimal; an integer may be in the signed or the unsigned range of its width.
uint64_t parse_number(std::string_view text, NumberType type);
uint32_t parse_count(std::string_view text);
// "u32:1,2,3", "f32:0.5", "i8:-1".
Bytes parse_values(std::string_view text);
// "0:1".
Slot parse_slot(std::string_view text);
// "4,2,1"; counts left out are 1.
Extent parse_extent(std::string_view text);

double to_double(uint64_t bits, NumberType type);
std::string number_text(uint64_t bits, NumberType type);

// The parts before and after the first `separator`. `form` shows the user what was wanted.
std::pair<std::string, std::string> split_at(std::string_view text, char separator,
                                             std::string_view form);

}  // namespace spvhunt
