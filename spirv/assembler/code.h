// A straight run of instructions, each type-checked at the call.
#pragma once

#include "spirv/assembler/assembler.h"

namespace spvhunt {

class Code {
 public:
  explicit Code(Assembler& assembler) : assembler_(assembler) {}

  Assembler& assembler() const { return assembler_; }
  const Instructions& instructions() const { return instructions_; }

  // Any operation of spirv/semantics, such as OpIAdd, OpSConvert or GLSLstd450SMax.
  Value apply(Opcode opcode, Type result, List<Value> operands);
  // The result has the first operand's type; for a comparison, its shape.
  Value apply(Opcode opcode, List<Value> operands);
  Value select(Value condition, Value if_true, Value if_false);
  Value any(Value booleans);
  Value all(Value booleans);
  // Gives the value itself when it already has that type.
  Value bitcast(Type type, Value value);
  // An integer at another width or signedness, by whichever instructions that takes.
  Value convert(Value integer, Type to, Signedness extension = Signedness::Unsigned);
  Value copy(Value value);
  Value copy_logical(Type type, Value value);

  Value construct(Type type, List<Value> parts);
  // A scalar repeated; with one component, the scalar itself.
  Value splat(Value scalar, uint32_t components);
  Value extract(Value composite, List<uint32_t> path);
  Value insert(Value composite, List<uint32_t> path, Value part);
  Value extract_dynamic(Value vector, Value index);
  Value insert_dynamic(Value vector, Value index, Value component);
  Value shuffle(Value first, Value second, List<uint32_t> components);

  // One step of an access chain: a number, which a struct needs, or a run-time index.
  struct Index {
    Index(uint32_t at) : number(at) {}
    Index(Value index) : value(index) {}

    uint32_t number = 0;
    Value value;
  };
  Pointer access(Pointer base, List<Index> path, Op op = Op::OpAccessChain);
  Value load(Pointer from, spv::MemoryAccessMask flags = spv::MemoryAccessMask::MaskNone);
  void store(Pointer to, Value value,
             spv::MemoryAccessMask flags = spv::MemoryAccessMask::MaskNone);

  // A value or a pointer, as a function takes it.
  struct Argument {
    Argument(Value value) : id(value.id), type(value.type) {}
    Argument(Pointer pointer) : id(pointer.id), type(pointer.type), access(pointer.access) {}

    Id id;
    Type type;
    Access access = Access::ReadWrite;
  };
  Value call(Function callee, List<Argument> arguments);

  // Any instruction of the grammar, with a result and without. Only the grammar is checked.
  Value emit(Op op, Type type, List<Operand> operands);
  // The same for values as operands, and for GLSL.std.450 too.
  Value compute(Opcode opcode, Type type, List<Value> operands);
  void emit(Op op, List<Operand> operands);

 protected:
  Value add(Op op, Type type, Operands operands);
  void add(Instruction instruction);

  Assembler& assembler_;
  Instructions instructions_;

 private:
  Value reduce(Op op, Value booleans);
};

}  // namespace spvhunt
