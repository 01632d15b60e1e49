// The pieces that C++ reproducers are made of.
#pragma once

#include "spirv/interpreter/interpreter.h"

namespace spvhunt {

std::string word_list(const Words& words);
std::string string_literal(std::string_view text);
std::string float_literal(float value);

// Embedded headers as one text, without their includes of each other, and without the lines from
// "#ifndef MACRO" to "#endif" for each of the macros. Such sections do not nest.
std::string pasted_headers(const std::vector<std::string>& files,
                           const std::vector<std::string>& macros = {});

// Statements that fill the list `expected` of templates/checks.cpp.in, an entry for each buffer.
std::string expectation_statements(const Case& test, const Outcome& reference);

}  // namespace spvhunt
