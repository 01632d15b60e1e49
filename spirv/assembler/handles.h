// What the assembler hands out. Each kind of id is a type of its own, so they cannot be mixed up.
#pragma once

#include <type_traits>

#include "spirv/module/types.h"

namespace spvhunt {

struct [[nodiscard]] Value {
  Id id = 0;
  Type type;
};

using Values = std::vector<Value>;

enum class Access : uint8_t { ReadOnly, ReadWrite };

struct [[nodiscard]] Pointer {
  Id id = 0;
  Type type;
  Access access = Access::ReadWrite;

  Type pointee() const { return type->element; }
};

struct [[nodiscard]] Label {
  Id id = 0;
};

struct Function {
  Id id = 0;
  Type type;
};

// An id of none of the kinds above, such as that of an OpString or an OpExtInstImport.
struct Reference {
  Id id = 0;
};

struct Slot {
  uint32_t set = 0;
  uint32_t binding = 0;

  auto operator<=>(const Slot&) const = default;
};

// One operand of an instruction given by its opcode. A number must be a 32-bit integer or an enum.
class Operand {
 public:
  Operand(Value value) : Operand(OperandForm::Id, value.id) {}
  Operand(Pointer pointer) : Operand(OperandForm::Id, pointer.id) {}
  Operand(Type type) : Operand(OperandForm::Id, type->id) {}
  Operand(Label label) : Operand(OperandForm::Id, label.id) {}
  Operand(Function function) : Operand(OperandForm::Id, function.id) {}
  Operand(Reference reference) : Operand(OperandForm::Id, reference.id) {}
  Operand(std::string_view text) : form_(OperandForm::String) { append_string(words_, text); }
  Operand(const char* text) : Operand(std::string_view(text)) {}
  template <class Number>
    requires((std::is_integral_v<Number> || std::is_enum_v<Number>) && sizeof(Number) == 4)
  Operand(Number number) : Operand(OperandForm::Literal, word(number)) {}

  OperandForm form() const { return form_; }
  const Operands& words() const { return words_; }

 private:
  Operand(OperandForm form, uint32_t only) : form_(form), words_{only} {}

  OperandForm form_;
  Operands words_;
};

// A braced list or a container, for the length of one call.
template <class T>
class List : public std::span<const T> {
 public:
  List() = default;
  List(const std::initializer_list<T>& items) : std::span<const T>(items.begin(), items.size()) {}
  List(const std::vector<T>& items) : std::span<const T>(items) {}
  List(std::span<const T> items) : std::span<const T>(items) {}
};

}  // namespace spvhunt
