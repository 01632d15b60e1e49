// The module-scope half of the assembler API. FunctionBuilder is the other half.
// A call that would make an invalid instruction throws AssemblyError.
#pragma once

#include <memory>

#include "spirv/assembler/handles.h"

namespace spvhunt {

enum class Signedness : uint8_t { Unsigned, Signed };
enum class Layout : uint8_t { Std140, Std430, Scalar };

// A layout, and what picks among the freedoms that it leaves: gaps between members, longer
// strides, and row-major matrices. Zero takes none of them.
struct Packing {
  Packing(Layout rules, uint32_t seed = 0) : layout(rules), freedoms(seed) {}

  Layout layout;
  uint32_t freedoms;
};

struct WorkgroupSize {
  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;
};

// A number as OpConstant and OpSwitch spell it for that scalar type.
void append_literal(Operands& operands, Type type, uint64_t bits);

class Assembler {
 public:
  explicit Assembler(Version version);
  // Takes over a module's declarations, with their ids, and leaves its functions out.
  explicit Assembler(const Module& module);
  Assembler(const Assembler&) = delete;
  Assembler& operator=(const Assembler&) = delete;
  ~Assembler();

  Version version() const { return version_; }
  Id fresh_id() { return bound_++; }
  const TypeTable& types() const { return types_; }

  // Types. Asking twice gives the same one.
  Type void_type();
  Type boolean();
  Type integer(uint32_t width, Signedness signedness);
  Type u32() { return integer(32, Signedness::Unsigned); }
  Type i32() { return integer(32, Signedness::Signed); }
  Type floating(uint32_t width);
  // With one component, this is the scalar itself.
  Type vector(Type scalar, uint32_t components);
  Type matrix(Type column, uint32_t columns);
  Type array(Type element, uint32_t length);
  // `length` is a specialization constant, which will be `count`.
  Type array(Type element, Value length, uint32_t count);
  Type runtime_array(Type element);
  Type structure(List<Type> members);
  // A new type with the same members, each time.
  Type distinct_structure(List<Type> members);
  Type pointer_to(Type pointee, spv::StorageClass storage);
  // A device address of a block that holds another such address, and then these members. This also
  // sets the addressing model.
  Type linked_block(List<Type> members, Packing packing = Layout::Std430);
  Type function_type(Type result, List<Type> parameters);
  // Any other type, by its opcode.
  Type type(Op op, List<Operand> operands);
  // The twin of a type that has offsets and strides.
  Type laid_out(Type plain, Packing packing);
  // The way back.
  Type without_layout(Type type);

  // Constants. `bits` is cut to the type's width and fills every component of a vector.
  Value constant(Type type, uint64_t bits);
  template <class Real>
    requires std::is_floating_point_v<Real>
  Value constant(Type type, Real number) = delete;
  Value u32(uint32_t number) { return constant(u32(), number); }
  Value i32(int32_t number) { return constant(i32(), static_cast<uint32_t>(number)); }
  // A literal of the other precision does not compile, so none is rounded twice.
  Value f32(float number);
  Value f64(double number);
  void f32(auto) = delete;
  void f64(auto) = delete;
  Value composite(Type type, List<Value> parts);
  Value null(Type type);
  Value undefined(Type type);
  Value spec_constant(Type type, uint32_t spec_id, uint64_t default_bits);

  // Variables. Blocks are laid out from plain member types.
  Pointer variable(spv::StorageClass storage, Type type, Value initializer = {});
  Pointer builtin(spv::BuiltIn which, Type type);
  Pointer storage_buffer(Slot slot, List<Type> members, Access access,
                         Packing packing = Layout::Std430);
  // A storage buffer as SPIR-V 1.3 and earlier also spell it: Uniform with BufferBlock.
  Pointer buffer_block(Slot slot, List<Type> members, Access access,
                       Packing packing = Layout::Std430);
  Pointer uniform_buffer(Slot slot, List<Type> members, Packing packing = Layout::Std140);
  Pointer push_constants(List<Type> members, Packing packing = Layout::Std430);
  // A buffer variable from its parts: an array of that many blocks, or one block when it is 0.
  Pointer buffer(Slot slot, spv::StorageClass storage, Type block, uint32_t descriptors,
                 Access access);
  // A laid-out struct of its own, with the capabilities that its members need in that storage.
  Type block_type(spv::StorageClass storage, spv::Decoration kind, List<Type> members,
                  Access access, Packing packing);

  void compute_entry(Function function, std::string_view name, WorkgroupSize size);
  void decorate(const Operand& target, spv::Decoration decoration, List<Operand> values = {});
  void name(const Operand& target, std::string_view text);
  Reference import(std::string_view instruction_set);
  void require(spv::Capability capability);
  void require(std::string_view extension);

  // Any module-scope instruction, put into its section. `type` is null if the opcode has none.
  Reference declare(Op op, Type type, List<Operand> operands);
  // Checks operands against the grammar, and collects the capabilities and extensions they need.
  Instruction make(Op op, Type type, List<Operand> operands);
  void require(const Requirements& requirements);

  // Whole functions, from OpFunction to OpFunctionEnd.
  void add_code(Instructions code);
  Module finish() &&;

 private:
  struct Sections;

  Id intern(Instruction instruction, uint64_t variant = 0);
  Type intern_type(Instruction instruction, uint32_t array_length = 0, uint64_t variant = 0,
                   const Instructions& decorations = {});
  Id append(Instruction instruction);
  Type laid_out(Type plain, Packing packing, bool row_major);
  Type laid_out_struct(List<Type> members, Packing packing, uint64_t variant,
                       Instructions decorations);

  Version version_;
  Id bound_ = 1;
  TypeTable types_;
  std::unique_ptr<Sections> sections_;
};

}  // namespace spvhunt
