// The Mustache templates in reports/templates/, which are built into the program.
#pragma once

#include <kainjow/mustache.hpp>
#include <string_view>

namespace spvhunt {

using Field = kainjow::mustache::data;
using Fields = kainjow::mustache::object;
using FieldList = kainjow::mustache::list;

// Fills in templates/NAME.in. {{field}} stays text in the format that NAME's extension stands for,
// and in source code is fit for a line comment; {{&field}} goes in as it is. The result is UTF-8
// without control characters, whatever the fields held.
std::string render(std::string_view name, Fields fields);

std::string_view embedded_file(std::string_view name);

// A section for this field is left out when the text is empty.
Field unless_empty(const std::string& text);

// A Markdown code block that the text cannot end.
Field code_block(std::string_view text, std::string_view language = "");

}  // namespace spvhunt
