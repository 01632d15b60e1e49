#include "spirv/assembler/assembler.h"

#include <fmt/core.h>

#include "spirv/assembler/sections.h"
#include "spirv/module/operands.h"
#include "spirv/module/outline.h"

namespace spvhunt {
namespace {

Section section_of(Op op) {
  switch (op) {
    case Op::OpCapability: return Section::Capabilities;
    case Op::OpExtension: return Section::Extensions;
    case Op::OpExtInstImport: return Section::Imports;
    case Op::OpMemoryModel: return Section::MemoryModel;
    case Op::OpEntryPoint: return Section::EntryPoints;
    case Op::OpExecutionMode:
    case Op::OpExecutionModeId: return Section::ExecutionModes;
    case Op::OpString:
    case Op::OpSource:
    case Op::OpSourceContinued:
    case Op::OpSourceExtension: return Section::Sources;
    case Op::OpName:
    case Op::OpMemberName: return Section::Names;
    case Op::OpModuleProcessed: return Section::Processes;
    default: break;
  }
  const InstructionSpec* spec = find_spec(op);
  return spec != nullptr && spec->family == "Annotation" ? Section::Annotations
                                                         : Section::Declarations;
}

bool is_shareable(const Instruction& instruction, const TypeTable& types) {
  if (const Type type = types[instruction.result])
    return type->is_pointer() || (type->stride == 0 && type->offsets.empty() && !type->is_block);
  return (instruction.op >= Op::OpConstantTrue && instruction.op <= Op::OpConstantNull) ||
         section_of(instruction.op) <= Section::Imports;
}

}  // namespace

Assembler::Assembler(Version version) : version_(version), sections_(std::make_unique<Sections>()) {
  expect(contains(all_versions, version), "the version must be one of SPIR-V 1.0 to 1.6");
  declare(Op::OpMemoryModel, {}, {spv::AddressingModel::Logical, spv::MemoryModel::GLSL450});
}

Assembler::Assembler(const Module& module)
    : version_(module.version),
      bound_(module.bound),
      types_(module),
      sections_(std::make_unique<Sections>()) {
  for (const Instruction& each : module.instructions) {
    if (each.op == Op::OpFunction) break;
    (*sections_)[section_of(each.op)].push_back(each);
    if (is_shareable(each, types_))
      sections_->interned.emplace(Sections::Key{{each.op, each.type, 0, each.operands}, 0},
                                  each.result);
  }
}

Assembler::~Assembler() = default;

Id Assembler::append(Instruction instruction) {
  if (instruction.result == 0 && find_spec(instruction.op)->has_result)
    instruction.result = fresh_id();
  types_.decorate(instruction);
  Instructions& section = (*sections_)[section_of(instruction.op)];
  if (instruction.op == Op::OpMemoryModel) section.clear();
  return section.emplace_back(std::move(instruction)).result;
}

Id Assembler::intern(Instruction instruction, uint64_t variant) {
  instruction.result = 0;
  const auto [entry, added] = sections_->interned.try_emplace({instruction, variant}, 0);
  if (added) entry->second = append(std::move(instruction));
  return entry->second;
}

Instruction Assembler::make(Op op, Type type, List<Operand> operands) {
  const InstructionSpec* spec = find_spec(op);
  expect(spec != nullptr, "the grammar has no such opcode");
  const auto refuse = [&](std::string_view why) {
    throw AssemblyError(fmt::format("{}: {}", spec->name, why));
  };
  if (spec->has_type != static_cast<bool>(type))
    refuse(spec->has_type ? "it needs a result type" : "it has no result type");

  Instruction instruction{op, type ? type->id : 0, spec->has_result ? fresh_id() : 0};
  std::vector<OperandForm> given;
  for (const Operand& operand : operands) {
    instruction.operands.insert(instruction.operands.end(), operand.words().begin(),
                                operand.words().end());
    given.resize(instruction.operands.size(), operand.form());
  }
  instruction.wide_literals =
      op == Op::OpSwitch && given.size() > 3 && given[3] == OperandForm::Literal;

  const bool fits = walk_operands(instruction, [&](const OperandView& view) {
    const bool is_enum = view.form == OperandForm::ValueEnum || view.form == OperandForm::BitEnum;
    const uint32_t value = instruction.operands[view.position];
    if (given[view.position] != (is_enum ? OperandForm::Literal : view.form))
      refuse(fmt::format("operand word {} must be of kind {}", view.position, view.kind->name));
    if (view.form == OperandForm::Id && value == 0) refuse("an operand was never given a value");
    if (is_enum)
      for_each_enumerant(*view.kind, value,
                         [&](const Enumerant& each) { require(each.requirements); });
  });
  if (!fits) refuse("wrong number of operands");
  require(spec->requirements);
  return instruction;
}

Reference Assembler::declare(Op op, Type type, List<Operand> operands) {
  Instruction instruction = make(op, type, operands);
  if (declares_type(op)) types_.add(instruction);
  return {append(std::move(instruction))};
}

void Assembler::require(const Requirements& requirements) {
  const auto declared = [&](spv::Capability wanted) {
    return std::ranges::any_of((*sections_)[Section::Capabilities], [&](const Instruction& each) {
      const spv::Capability has{each.operands[0]};
      return has == wanted || contains(requirements_of(has).capabilities, wanted);
    });
  };
  if (!requirements.capabilities.empty() &&
      std::ranges::none_of(requirements.capabilities, declared)) {
    // The grammar often lists the OpenCL way first.
    const auto found = std::ranges::find_if(requirements.capabilities, [](spv::Capability each) {
      return each != spv::Capability::Kernel && each != spv::Capability::Addresses;
    });
    require(found != requirements.capabilities.end() ? *found : requirements.capabilities[0]);
  }
  if (version_ >= requirements.core_since) return;
  const auto of_khronos = std::ranges::find_if(
      requirements.extensions, [](std::string_view each) { return each.starts_with("SPV_KHR_"); });
  // The grammar may name the extension only at the capability.
  const auto brings_extension = [](spv::Capability each) {
    return !requirements_of(each).extensions.empty();
  };
  if (!requirements.extensions.empty())
    require(of_khronos != requirements.extensions.end() ? *of_khronos
                                                        : requirements.extensions.back());
  else if (requirements.core_since != Version::Never &&
           std::ranges::none_of(requirements.capabilities, brings_extension))
    throw AssemblyError(fmt::format("this needs SPIR-V {}; the module is {}",
                                    to_string(requirements.core_since), to_string(version_)));
}

void Assembler::require(spv::Capability capability) {
  Requirements own = requirements_of(capability);
  own.capabilities = {};  // declaring a capability implies those
  require(own);
  intern({.op = Op::OpCapability, .operands = {word(capability)}});
}

void Assembler::require(std::string_view extension) {
  intern({.op = Op::OpExtension, .operands = Operand(extension).words()});
}

Reference Assembler::import(std::string_view instruction_set) {
  return {intern({.op = Op::OpExtInstImport, .operands = Operand(instruction_set).words()})};
}

void Assembler::compute_entry(Function function, std::string_view name, WorkgroupSize size) {
  expect(function.type->element->kind == TypeKind::Void && function.type->members.empty(),
         "an entry point takes and returns nothing");
  expect(size.x != 0 && size.y != 0 && size.z != 0, "a workgroup cannot be empty");
  declare(Op::OpEntryPoint, {}, {spv::ExecutionModel::GLCompute, function, name});
  declare(Op::OpExecutionMode, {},
          {function, spv::ExecutionMode::LocalSize, size.x, size.y, size.z});
}

void Assembler::decorate(const Operand& target, spv::Decoration decoration, List<Operand> values) {
  std::vector<Operand> operands{target, decoration};
  operands.insert(operands.end(), values.begin(), values.end());
  declare(Op::OpDecorate, {}, operands);
}

void Assembler::name(const Operand& target, std::string_view text) {
  declare(Op::OpName, {}, {target, text});
}

void Assembler::add_code(Instructions code) {
  Instructions& all = (*sections_)[Section::Code];
  if (all.empty())
    all = std::move(code);
  else
    std::ranges::move(code, std::back_inserter(all));
}

Module Assembler::finish() && {
  Module module{.version = version_, .bound = bound_};
  size_t total = 0;
  for (const Instructions& section : sections_->lists) total += section.size();
  module.instructions.reserve(total);
  for (Instructions& section : sections_->lists)
    std::ranges::move(section, std::back_inserter(module.instructions));
  update_interfaces(module);
  return module;
}

}  // namespace spvhunt
