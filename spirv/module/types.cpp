#include "spirv/module/types.h"

#include <fmt/core.h>

#include <unordered_map>

namespace spvhunt {

namespace {

bool is_made_of_matrices(Type type) {
  while (type->kind == TypeKind::Array || type->kind == TypeKind::RuntimeArray)
    type = type->element;
  return type->kind == TypeKind::Matrix;
}

}  // namespace

uint32_t TypeInfo::leaves_before(uint32_t index) const {
  if (kind != TypeKind::Struct) return static_cast<uint32_t>(index * element->leaves);
  uint64_t before = 0;
  for (uint32_t i = 0; i < index; ++i) before += members[i]->leaves;
  return static_cast<uint32_t>(before);
}

uint32_t TypeInfo::offset_of(uint32_t index, MatrixLayout layout) const {
  switch (kind) {
    case TypeKind::Struct: return index < offsets.size() ? offsets[index] : 0;
    case TypeKind::Vector: return index * (layout.row_major ? layout.stride : width / 8);
    case TypeKind::Matrix: return index * (layout.row_major ? element->width / 8 : layout.stride);
    default: return index * stride;
  }
}

uint64_t TypeInfo::extent(uint32_t runtime_length, MatrixLayout layout) const {
  switch (kind) {
    case TypeKind::Struct: {
      uint64_t end = 0;
      for (uint32_t i = 0; i < count; ++i)
        end = std::max(end, offset_of(i) + members[i]->extent(runtime_length, layout_of(i, {})));
      return end;
    }
    case TypeKind::RuntimeArray: return uint64_t{runtime_length} * stride;
    case TypeKind::Array:
      return uint64_t{std::max(count, 1U) - 1} * stride + element->extent(0, layout);
    case TypeKind::Vector:
    case TypeKind::Matrix: return offset_of(count - 1, layout) + element->extent(0, layout);
    case TypeKind::Pointer: return 8;
    default: return width / 8;
  }
}

std::string short_name(Type type) {
  switch (type->kind) {
    case TypeKind::Void: return "void";
    case TypeKind::Bool: return "bool";
    case TypeKind::Int: return fmt::format("{}{}", type->is_signed ? 'i' : 'u', type->width);
    case TypeKind::Float: return fmt::format("f{}", type->width);
    case TypeKind::Vector:
    case TypeKind::Matrix: return fmt::format("{}x{}", short_name(type->element), type->count);
    case TypeKind::Array:
    case TypeKind::RuntimeArray: return "array";
    case TypeKind::Struct: return "struct";
    case TypeKind::Pointer: return "pointer";
    case TypeKind::Function: return "function";
    case TypeKind::Image: return "image";
    case TypeKind::Sampler: return "sampler";
    case TypeKind::SampledImage: return "sampled-image";
    case TypeKind::Opaque: break;
  }
  return "opaque";
}

bool is_discrete(Type type) {
  if (type->kind == TypeKind::Array) return type->count != 0 && is_discrete(type->element);
  if (type->kind == TypeKind::Struct) return std::ranges::all_of(type->members, is_discrete);
  return type->is_integer() || type->is_boolean();
}

bool is_data(Type type) {
  if (type->kind == TypeKind::Array) return type->count != 0 && is_data(type->element);
  if (type->kind == TypeKind::Struct) return std::ranges::all_of(type->members, is_data);
  return type->width != 0 || type->kind == TypeKind::Matrix;
}

bool holds_64_bits(Type type) {
  if (type->kind == TypeKind::Struct) return std::ranges::any_of(type->members, holds_64_bits);
  return type->width == 64 || (type->is_composite() && holds_64_bits(type->element));
}

bool holds(Type type, TypeKind kind) {
  if (type->kind == kind) return true;
  if (type->is_pointer() || type->is_handle()) return false;
  return type->element
             ? holds(type->element, kind)
             : std::ranges::any_of(type->members, [&](Type each) { return holds(each, kind); });
}

bool declares_type(Op op) {
  const InstructionSpec* spec = find_spec(op);
  return spec != nullptr && spec->has_result && spec->name.starts_with("OpType");
}

TypeTable::TypeTable(const Module& module) {
  std::unordered_map<Id, uint32_t> lengths;
  for (const Instruction& each : module.instructions) {
    if (each.op == Op::OpFunction) break;
    decorate(each);
    if (each.op == Op::OpConstant || each.op == Op::OpSpecConstant)
      lengths[each.result] = each.operands.at(0);
    else if (declares_type(each.op))
      add(each, each.op == Op::OpTypeArray ? lengths[each.operands.at(1)] : 0);
  }
}

TypeInfo& TypeTable::entry(Id id) {
  if (by_id_.size() <= id) by_id_.resize(id + 1);
  if (by_id_[id] == nullptr) by_id_[id] = &types_.emplace_back(TypeInfo{.id = id});
  return *by_id_[id];
}

void TypeTable::decorate(const Instruction& annotation) {
  const Operands& words = annotation.operands;
  if (annotation.op == Op::OpDecorate) {
    const spv::Decoration decoration{words.at(1)};
    if (decoration == spv::Decoration::ArrayStride) entry(words[0]).stride = words.at(2);
    if (decoration == spv::Decoration::Block) entry(words[0]).is_block = true;
    if (decoration == spv::Decoration::BufferBlock) entry(words[0]).is_buffer_block = true;
  } else if (annotation.op == Op::OpMemberDecorate) {
    const spv::Decoration decoration{words.at(2)};
    const auto member = [&](auto& list) -> auto& {
      if (list.size() <= words[1]) list.resize(words[1] + 1);
      return list[words[1]];
    };
    if (decoration == spv::Decoration::Offset) member(entry(words[0]).offsets) = words.at(3);
    if (decoration == spv::Decoration::RowMajor) member(entry(words[0]).matrices).row_major = true;
    if (decoration == spv::Decoration::MatrixStride)
      member(entry(words[0]).matrices).stride = words.at(3);
  }
}

Type TypeTable::add(const Instruction& declaration, uint32_t array_length) {
  constexpr uint64_t max_leaves = UINT32_MAX;
  const Operands& words = declaration.operands;
  TypeInfo& type = entry(declaration.result);
  // Through entry(), since a forward pointer is named before it is declared.
  const auto type_at = [&](size_t position) { return Type(&entry(words.at(position))); };
  const auto scalar = [&](TypeKind kind, uint32_t width) {
    type.kind = type.scalar_kind = kind;
    type.width = width;
  };
  const auto sequence = [&](TypeKind kind, uint32_t count) {
    type.kind = kind;
    type.element = type_at(0);
    type.count = count;
    type.leaves = std::min(max_leaves, count * type.element->leaves);
    type.depth = type.element->depth + 1;
  };

  switch (declaration.op) {
    case Op::OpTypeVoid:
      type.kind = TypeKind::Void;
      type.leaves = 0;
      break;
    case Op::OpTypeBool: scalar(TypeKind::Bool, 1); break;
    case Op::OpTypeInt:
      scalar(TypeKind::Int, words.at(0));
      type.is_signed = words.at(1) != 0;
      break;
    case Op::OpTypeFloat:
      // A second operand names an encoding other than IEEE 754's.
      if (words.size() == 1) scalar(TypeKind::Float, words.at(0));
      break;
    case Op::OpTypeVector:
      sequence(TypeKind::Vector, words.at(1));
      type.scalar_kind = type.element->scalar_kind;
      type.width = type.element->width;
      type.is_signed = type.element->is_signed;
      break;
    case Op::OpTypeMatrix: sequence(TypeKind::Matrix, words.at(1)); break;
    case Op::OpTypeArray: sequence(TypeKind::Array, array_length); break;
    case Op::OpTypeRuntimeArray: sequence(TypeKind::RuntimeArray, 0); break;
    case Op::OpTypeStruct:
      type.kind = TypeKind::Struct;
      type.count = size32(words);
      type.leaves = 0;
      for (size_t i = 0; i < words.size(); ++i) {
        const Type member = type.members.emplace_back(type_at(i));
        type.leaves = std::min(max_leaves, type.leaves + member->leaves);
        type.depth = std::max(type.depth, member->depth + 1);
        if (i < type.matrices.size() && !is_made_of_matrices(member)) type.matrices[i] = {};
      }
      break;
    case Op::OpTypePointer:
      type.kind = TypeKind::Pointer;
      type.storage = spv::StorageClass{words.at(0)};
      type.element = type_at(1);
      break;
    case Op::OpTypeImage:
      type.kind = TypeKind::Image;
      type.element = type_at(0);
      type.image = {spv::Dim{words.at(1)}, words.at(2), words.at(3) != 0,
                    words.at(4) != 0,      words.at(5), spv::ImageFormat{words.at(6)}};
      break;
    case Op::OpTypeSampler: type.kind = TypeKind::Sampler; break;
    case Op::OpTypeSampledImage:
      type.kind = TypeKind::SampledImage;
      type.element = type_at(0);
      break;
    case Op::OpTypeFunction:
      type.kind = TypeKind::Function;
      type.element = type_at(0);
      for (size_t i = 1; i < words.size(); ++i) type.members.push_back(type_at(i));
      break;
    default: break;
  }
  return Type(&type);
}

}  // namespace spvhunt
