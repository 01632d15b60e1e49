#include "corpus/import/amber/data.h"

#include <fmt/core.h>

#include <cmath>
#include <sstream>

#include "corpus/import/limits.h"
#include "corpus/import/source.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

constexpr NumberType real{NumberType::Float, 64};

std::optional<NumberType> scalar_named(std::string_view name) {
  if (name == "float16") return NumberType{NumberType::Float, 16};
  if (name == "float") return NumberType{NumberType::Float, 32};
  if (name == "double") return real;
  for (const uint32_t width : {8U, 16U, 32U, 64U}) {
    if (name == fmt::format("int{}", width)) return NumberType{NumberType::Signed, width};
    if (name == fmt::format("uint{}", width)) return NumberType{NumberType::Unsigned, width};
  }
  return std::nullopt;
}

std::optional<DataType> shape_named(std::string_view name) {
  const size_t open = name.find('<');
  if (open == name.npos || !name.ends_with('>')) {
    const std::optional<NumberType> number = scalar_named(name);
    return number ? std::optional(DataType{*number}) : std::nullopt;
  }
  const auto number = scalar_named(name.substr(open + 1, name.size() - open - 2));
  for (uint32_t rows = 2; number && rows <= 4; ++rows)
    for (uint32_t columns = 1; columns <= 4; ++columns)
      if (name.substr(0, open) ==
          (columns == 1 ? fmt::format("vec{}", rows) : fmt::format("mat{}x{}", columns, rows)))
        return DataType{*number, rows, rows, columns};
  return std::nullopt;
}

// An image format stands for its channels as stored: Amber does not scale UNORM values.
std::optional<DataType> format_named(std::string_view name) {
  for (const uint32_t width : {8U, 16U, 32U})
    if (name.ends_with(fmt::format("_PACK{}", width)))
      return DataType{{NumberType::Unsigned, width}};
  const size_t split = name.find('_');
  if (split == name.npos) return std::nullopt;
  const std::string_view mode = name.substr(split + 1);
  DataType type{.rows = 0};
  if (mode == "SFLOAT")
    type.number.kind = NumberType::Float;
  else if (mode == "SINT" || mode == "SNORM" || mode == "SSCALED")
    type.number.kind = NumberType::Signed;
  else if (mode != "UINT" && mode != "UNORM" && mode != "USCALED" && mode != "SRGB")
    return std::nullopt;
  std::istringstream channels{std::string(name.substr(0, split))};
  for (char channel = 0; channels >> channel; ++type.rows) {
    uint32_t width = 0;
    channels >> width;
    if (!contains(std::string_view("RGBADS"), channel) || type.rows == 4 ||
        !contains(std::array{8U, 16U, 32U, 64U}, width) || (width == 8 && mode == "SFLOAT") ||
        (type.rows != 0 && width != type.number.width))
      return std::nullopt;
    type.number.width = width;
  }
  return type.rows != 0 ? std::optional(type) : std::nullopt;
}

// Hexadecimal gives a float its value, not its bits.
double parse_real(std::string_view text) {
  if (text.starts_with("0x"))
    return static_cast<double>(parse_number(text, {NumberType::Unsigned, 64}));
  return to_double(parse_number(text, real), real);
}

template <class NextValue>
Bytes generated(const DataType& type, uint64_t items, const NextValue& next) {
  Bytes bytes = zeroed(type, items);
  for (uint64_t i = 0; i < items * type.values_in_item(); ++i)
    store_bits(bytes, type.offset_of(i), type.number.width, next(i));
  return bytes;
}

Bytes listed(Tokens& tokens, const DataType& type, bool is_file) {
  std::vector<uint64_t> values;
  while (is_file ? tokens.skip_lines() : tokens.more_in("DATA"))
    values.push_back(take_value(tokens, type.number));
  if (values.size() % type.values_in_item() != 0)
    throw BadInput(fmt::format("{} values do not make whole items of {}", values.size(),
                               type.values_in_item()));
  return generated(type, values.size() / type.values_in_item(),
                   [&](uint64_t i) { return values[i]; });
}

Bytes series(Tokens& tokens, const DataType& type, uint64_t items) {
  if (type.values_in_item() != 1) throw BadInput("SERIES_FROM needs a scalar type");
  const bool is_float = type.number.kind == NumberType::Float;
  const uint64_t start = take_value(tokens, is_float ? real : type.number);
  tokens.require("INC_BY");
  const uint64_t step = take_value(tokens, is_float ? real : type.number);
  if (!is_float) return generated(type, items, [&](uint64_t i) { return start + i * step; });
  double next = to_double(start, real);
  return generated(type, items, [&](uint64_t) {
    return encode_float(std::exchange(next, next + to_double(step, real)), type.number.width);
  });
}

Bytes initialized(Tokens& tokens, const DataType& type, uint64_t items) {
  if (tokens.accept("SERIES_FROM")) return series(tokens, type, items);
  tokens.require("FILL");
  const uint64_t value = take_value(tokens, type.number);
  return generated(type, items, [&](uint64_t) { return value; });
}

Bytes from_file(Tokens& tokens, const DataType& type, const Path& folder) {
  const std::string kind = tokens.take("BINARY or TEXT");
  if (kind != "BINARY" && kind != "TEXT") not_supported("FILE " + kind);
  const Path file = folder / tokens.take("the file's name");
  if (kind == "BINARY") return read_bytes(file);
  const std::string text = read_source_text(file);
  Tokens values(text);
  return listed(values, type, true);
}

}  // namespace

void not_supported(std::string_view what) {
  throw BadInput(fmt::format("{} is not supported yet", what));
}

DataType parse_data_type(std::string_view name, bool is_std140) {
  const bool is_array = name.ends_with("[]");
  std::optional<DataType> type = shape_named(name.substr(0, name.size() - (is_array ? 2 : 0)));
  if (!type) type = format_named(name);
  if (!type) throw BadInput(fmt::format("unknown data type \"{:.40}\"", name));
  const bool is_padded = type->rows == 3 || (is_std140 && (is_array || type->columns > 1));
  type->padded_rows = is_padded ? 4 : type->rows;
  return *type;
}

double take_real(Tokens& tokens, std::string_view what) { return parse_real(tokens.take(what)); }

uint64_t take_value(Tokens& tokens, NumberType type) {
  std::string text = tokens.take("a value");
  if (type.kind == NumberType::Float) return encode_float(parse_real(text), type.width);
  // Scripts write FILL 0.0 for integers too.
  if (const size_t last = text.find_last_not_of('0'); last != text.npos && text[last] == '.')
    text.resize(last);
  return parse_number(text, type);
}

Bytes zeroed(const DataType& type, uint64_t items) {
  check_size("the buffer", std::min(items, max_buffer_bytes + 1) * type.item_bytes(),
             max_buffer_bytes);
  return Bytes(items * type.item_bytes());
}

Bytes take_texels(Tokens& tokens, const DataType& type, uint64_t items) {
  if (tokens.peek().empty()) return zeroed(type, items);
  if (!tokens.accept("DATA")) return initialized(tokens, type, items);
  Bytes bytes = listed(tokens, type, false);
  if (bytes.size() / type.item_bytes() != items)
    throw BadInput(fmt::format("the DATA has {} texels, and the image {}",
                               bytes.size() / type.item_bytes(), items));
  return bytes;
}

Bytes take_contents(Tokens& tokens, const DataType& type, const Path& folder) {
  if (tokens.accept("DATA")) return listed(tokens, type, false);
  uint64_t items = 0;
  if (tokens.accept("WIDTH")) {
    items = tokens.take_count("the width");
    tokens.require("HEIGHT");
    items *= tokens.take_count("the height");
  } else {
    tokens.require("SIZE");
    items = tokens.take_count("the size");
  }
  if (tokens.accept("FILE")) {
    const size_t stated = zeroed(type, items).size();
    Bytes bytes = from_file(tokens, type, folder);
    bytes.resize(std::max(bytes.size(), stated));
    return bytes;
  }
  return initialized(tokens, type, items);
}

}  // namespace spvhunt
