#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include "generators/dressing/dressing.h"
#include "spirv/assembler/editor.h"

namespace spvhunt {
namespace {

#define DEBUG(name) NonSemanticShaderDebugInfo100##name

class Describer {
 public:
  Describer(const Module& module, Choices& choices)
      : editor_(module), assembler_(editor_.assembler()), choices_(choices) {
    if (module.version < Version::V1_6) assembler_.require("SPV_KHR_non_semantic_info");
    set_ = assembler_.import("NonSemantic.Shader.DebugInfo.100");
    name_ = assembler_.declare(Op::OpString, {}, {"item"});
    source_ = declare(DEBUG(DebugSource), {assembler_.declare(Op::OpString, {}, {"a.comp"})});
    unit_ = declare(DEBUG(DebugCompilationUnit),
                    {number(1), number(4), source_, number(word(spv::SourceLanguage::GLSL))});
    expression_ = declare(DEBUG(DebugExpression), {});
  }

  Module finish() && {
    for (size_t i = 0; i < editor_.outline().code_start(); ++i) describe_global(editor_.at(i));
    for (const FunctionRange& function : editor_.outline().functions()) describe(function);
    return std::move(editor_).finish();
  }

 private:
  Value number(uint32_t value) { return assembler_.u32(value); }
  Value line() { return number(choices_.between(1, 9)); }

  std::vector<Operand> operands_of(uint32_t instruction, List<Operand> rest) const {
    std::vector<Operand> operands{set_, instruction};
    operands.insert(operands.end(), rest.begin(), rest.end());
    return operands;
  }
  Reference declare(uint32_t instruction, List<Operand> rest) {
    return assembler_.declare(Op::OpExtInst, assembler_.void_type(),
                              operands_of(instruction, rest));
  }
  void add_after(size_t position, uint32_t instruction, List<Operand> rest) {
    editor_.insert_after(position, [&](Code& code) {
      (void)code.emit(Op::OpExtInst, assembler_.void_type(), operands_of(instruction, rest));
    });
  }

  static bool can_describe(Type type) {
    return type &&
           (type->width != 0 || (type->kind == TypeKind::Array && can_describe(type->element)));
  }

  Reference type_of(Type type) {
    if (const auto known = types_.find(type->id); known != types_.end()) return known->second;
    if (!type->is_scalar())
      return types_[type->id] =
                 declare(type->is_vector() ? DEBUG(DebugTypeVector) : DEBUG(DebugTypeArray),
                         {type_of(type->element), number(std::max(type->count, 1U))});
    const uint32_t encoding = type->is_boolean() ? DEBUG(Boolean)
                              : type->is_float() ? DEBUG(Float)
                              : type->is_signed  ? DEBUG(Signed)
                                                 : DEBUG(Unsigned);
    return types_[type->id] = declare(
               DEBUG(DebugTypeBasic),
               {name_, number(type->is_boolean() ? 32 : type->width), number(encoding), number(0)});
  }

  void describe_global(const Instruction& each) {
    if (each.op != Op::OpVariable || each.operands[0] != word(spv::StorageClass::Private)) return;
    const Value variable = editor_.value(each.result);
    if (can_describe(variable.type->element))
      declare(DEBUG(DebugGlobalVariable),
              {name_, type_of(variable.type->element), source_, line(), number(0), unit_, name_,
               variable, number(DEBUG(FlagIsDefinition))});
  }

  void describe_value(size_t position, Reference scope) {
    const Instruction& each = editor_.at(position);
    const Value value = editor_.value(each.result);
    const bool is_variable = each.op == Op::OpVariable;
    if (!value.type || !choices_.percent(is_variable ? 80 : each.op == Op::OpPhi ? 30 : 3)) return;
    const Type type = is_variable ? value.type->element : value.type;
    if (!can_describe(type)) return;
    const Reference local = declare(
        DEBUG(DebugLocalVariable),
        {name_, type_of(type), source_, line(), number(0), scope, number(DEBUG(FlagIsLocal))});
    add_after(position, is_variable ? DEBUG(DebugDeclare) : DEBUG(DebugValue),
              {local, value, expression_});
  }

  void describe(const FunctionRange& function) {
    const Reference type = declare(DEBUG(DebugTypeFunction), {number(0), assembler_.void_type()});
    const Reference whole =
        declare(DEBUG(DebugFunction), {name_, type, source_, line(), number(0), unit_, name_,
                                       number(DEBUG(FlagIsPublic)), line()});
    const Reference inner = declare(DEBUG(DebugLexicalBlock), {source_, line(), number(0), whole});
    for (const BlockRange& block : function.blocks) {
      const bool is_first = &block == function.blocks.data();
      const Reference scope = is_first ? whole : choices_.among({whole, inner});
      if (is_first || choices_.percent(90)) add_after(block.first, DEBUG(DebugScope), {scope});
      if (is_first)
        add_after(block.first, DEBUG(DebugFunctionDefinition), {whole, Reference{function.id}});
      for (size_t i = block.first + 1; i < block.last; ++i) {
        describe_value(i, scope);
        if (!choices_.percent(3)) continue;
        const Value at = line();
        if (choices_.percent(15))
          add_after(i, choices_.among({DEBUG(DebugNoLine), DEBUG(DebugNoScope)}), {});
        else
          add_after(i, DEBUG(DebugLine), {source_, at, at, number(0), number(0)});
      }
    }
  }

  Editor editor_;
  Assembler& assembler_;
  Choices& choices_;
  Reference set_;
  Reference name_;
  Reference source_;
  Reference unit_;
  Reference expression_;
  std::map<Id, Reference> types_;
};

}  // namespace

Module with_debug_info(const Module& module, Choices& choices) {
  return Describer(module, choices).finish();
}

}  // namespace spvhunt
