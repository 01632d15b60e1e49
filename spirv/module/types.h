#pragma once

#include <deque>
#include <optional>

#include "spirv/module/module.h"

namespace spvhunt {

enum class TypeKind : uint8_t {
  Void,
  Bool,
  Int,
  Float,
  Vector,
  Matrix,
  Array,
  RuntimeArray,
  Struct,
  Pointer,
  Function,
  Image,
  Sampler,
  SampledImage,
  Opaque,
};

struct TypeInfo;

// A handle that is good for as long as its TypeTable. Equal handles mean the same id.
class Type {
 public:
  Type() = default;
  explicit Type(const TypeInfo* info) : info_(info) {}

  const TypeInfo* operator->() const { return info_; }
  explicit operator bool() const { return info_ != nullptr; }
  bool operator==(const Type&) const = default;

 private:
  const TypeInfo* info_ = nullptr;
};

// How the matrices in one member of a struct lie in memory. All zero for any other member.
struct MatrixLayout {
  uint32_t stride = 0;
  bool row_major = false;
};

// The operands of OpTypeImage.
struct ImageTraits {
  spv::Dim dim = spv::Dim::Dim2D;
  uint32_t depth = 0;
  bool arrayed = false;
  bool multisampled = false;
  uint32_t sampled = 0;
  spv::ImageFormat format = spv::ImageFormat::Unknown;
};

struct TypeInfo {
  Id id = 0;
  TypeKind kind = TypeKind::Opaque;
  // A vector repeats these three from its component. Booleans are 1 bit wide.
  TypeKind scalar_kind = TypeKind::Opaque;
  uint32_t width = 0;
  bool is_signed = false;

  Type element;        // also a pointer's pointee, a function's result, an image's sampled type, a
                       // sampled image's image
  uint32_t count = 1;  // of components, columns, elements or members
  std::vector<Type> members;  // also a function's parameters
  spv::StorageClass storage = spv::StorageClass::Max;
  ImageTraits image;

  // Explicit layout, where decorated.
  uint32_t stride = 0;
  std::vector<uint32_t> offsets;
  std::vector<MatrixLayout> matrices;
  bool is_block = false;
  bool is_buffer_block = false;

  uint64_t leaves = 1;  // scalars or pointers in a value, capped at 2^32
  uint32_t depth = 0;   // of nesting

  // These hold for scalars and vectors.
  bool is_integer() const { return scalar_kind == TypeKind::Int; }
  bool is_boolean() const { return scalar_kind == TypeKind::Bool; }
  bool is_float() const { return scalar_kind == TypeKind::Float; }

  bool is_scalar() const { return kind == scalar_kind && kind != TypeKind::Opaque; }
  bool is_vector() const { return kind == TypeKind::Vector; }
  bool is_aggregate() const { return kind == TypeKind::Array || kind == TypeKind::Struct; }
  bool is_composite() const { return is_aggregate() || is_vector() || kind == TypeKind::Matrix; }
  bool is_pointer() const { return kind == TypeKind::Pointer; }
  // An image, a sampler or the two combined.
  bool is_handle() const { return kind >= TypeKind::Image && kind <= TypeKind::SampledImage; }

  Type scalar() const { return is_vector() ? element : Type(this); }
  Type part(uint32_t index) const { return kind == TypeKind::Struct ? members[index] : element; }
  // The number of leaves before that part.
  uint32_t leaves_before(uint32_t index) const;
  // In bytes, under the explicit layout.
  uint32_t offset_of(uint32_t index, MatrixLayout layout = {}) const;
  // That of a part, given this type's own.
  MatrixLayout layout_of(uint32_t index, MatrixLayout layout) const {
    if (kind != TypeKind::Struct) return layout;
    return index < matrices.size() ? matrices[index] : MatrixLayout{};
  }
  // Up to the end of the last scalar, with `runtime_length` elements in a runtime array.
  uint64_t extent(uint32_t runtime_length = 0, MatrixLayout layout = {}) const;
};

// "u32", "i16x3", "bool", "array", "struct".
std::string short_name(Type type);

// Calls `visit(leaf type, byte offset)` for each leaf in order.
template <class Visit>
void for_each_leaf(Type type, uint32_t offset, const Visit& visit, MatrixLayout layout = {}) {
  if (!type->is_composite()) return visit(type, offset);
  for (uint32_t i = 0; i < type->count; ++i)
    for_each_leaf(type->part(i), offset + type->offset_of(i, layout), visit,
                  type->layout_of(i, layout));
}

// True when values of the type are made of integers and booleans alone.
bool is_discrete(Type type);
// Likewise, with floats and matrices too.
bool is_data(Type type);
// True when the type, or any part of it at any depth, is of that kind.
bool holds(Type type, TypeKind kind);
bool holds_64_bits(Type type);

class TypeTable {
 public:
  TypeTable() = default;
  // Array lengths are read from constants at their default values; 0 when they are computed.
  explicit TypeTable(const Module& module);
  TypeTable(const TypeTable&) = delete;
  TypeTable& operator=(const TypeTable&) = delete;

  // Takes note of a layout decoration, before its type is added. Ignores other instructions.
  void decorate(const Instruction& annotation);
  Type add(const Instruction& declaration, uint32_t array_length = 0);

  // Null when the id is no type.
  Type operator[](Id id) const { return Type(id < by_id_.size() ? by_id_[id] : nullptr); }

 private:
  TypeInfo& entry(Id id);

  std::deque<TypeInfo> types_;
  std::vector<TypeInfo*> by_id_;
};

bool declares_type(Op op);

}  // namespace spvhunt
