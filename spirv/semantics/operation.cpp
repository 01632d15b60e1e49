#include "spirv/semantics/operation.h"

#include "spirv/semantics/families.h"

namespace spvhunt {
namespace {

size_t key_of(Opcode opcode) {
  return opcode.op == Op::OpExtInst ? word(opcode.glsl) : GLSLstd450Count + word(opcode.op);
}

}  // namespace

std::span<const Operation> operations_of(Family family) {
  switch (family) {
    case Family::Arithmetic: return arithmetic_operations();
    case Family::Bits: return bit_operations();
    case Family::Comparison: return comparison_operations();
    case Family::Logic: return logic_operations();
    case Family::Conversion: return conversion_operations();
    case Family::Glsl: return glsl_integer_operations();
  }
  return {};
}

std::span<const Operation* const> all_operations() {
  static const std::vector<const Operation*> all = [] {
    using enum Family;
    std::vector<const Operation*> rows;
    for (const Family family : {Arithmetic, Bits, Comparison, Logic, Conversion, Glsl})
      for (const Operation& row : operations_of(family)) rows.push_back(&row);
    return rows;
  }();
  return all;
}

// The grammar's names say so: OpSDiv, SMax, but not OpShiftLeftLogical.
bool reads_signed(Opcode opcode) {
  const std::string name = name_of(opcode);
  const size_t first = name.starts_with("Op") ? 2 : 0;
  return (name[first] == 'S' && std::isupper(name[first + 1]) != 0) ||
         opcode == GLSLstd450FindSMsb || opcode == Op::OpShiftRightArithmetic ||
         opcode == Op::OpBitFieldSExtract;
}

const Operation* find_operation(Opcode opcode) {
  static const std::vector<const Operation*> index = [] {
    std::vector<const Operation*> by_key;
    for (const Operation* row : all_operations()) {
      by_key.resize(std::max(by_key.size(), key_of(row->opcode) + 1));
      by_key[key_of(row->opcode)] = row;
    }
    return by_key;
  }();
  return key_of(opcode) < index.size() ? index[key_of(opcode)] : nullptr;
}

}  // namespace spvhunt
