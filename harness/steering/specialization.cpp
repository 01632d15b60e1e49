// A specialization constant as the plain constant that it turns out to be.

#include <fmt/core.h>

#include "harness/steering/rewrites.h"

namespace spvhunt {
namespace {

Id declare_plain(Type type, Id id, const uint64_t*& leaf, Id& bound, Instructions& into) {
  Instruction plain{Op::OpConstantComposite, type->id, id};
  if (type->kind == TypeKind::Bool) {
    plain.op = *leaf++ != 0 ? Op::OpConstantTrue : Op::OpConstantFalse;
  } else if (type->is_scalar()) {
    plain.op = Op::OpConstant;
    append_literal(plain.operands, type, *leaf++);
  }
  for (uint32_t i = 0; type->is_composite() && i < type->count; ++i) {
    const Id part = bound++;
    plain.operands.push_back(declare_plain(type->part(i), part, leaf, bound, into));
  }
  into.push_back(std::move(plain));
  return id;
}

bool is_specialized_alike(const Case& test) {
  return std::ranges::all_of(test.pipelines, [&](const Pipeline& each) {
    return each.specialization == test.pipelines[0].specialization;
  });
}

Condition specialized(Rewriter& r, size_t position) {
  const Instruction& each = r.editor().at(position);
  if (!is_specialization(each.op)) return std::nullopt;
  const Type type = r.result_type(position);
  if (!has_fixed_shape(r.outline(), type) || !is_specialized_alike(r.test())) return std::nullopt;
  std::string what = type->is_vector()                ? "vector"
                     : type->kind == TypeKind::Matrix ? "matrix"
                     : type->is_scalar()              ? "scalar"
                                                      : short_name(type);
  if (each.op != Op::OpSpecConstantOp) return what;
  const bool is_narrow = type->width == 8 || type->width == 16;
  return fmt::format("{} to {}{}", name_of(Op{each.operands[0]}), is_narrow ? "narrow " : "", what);
}

}  // namespace

void freeze(Module& module, Id id, Type type, const std::vector<uint64_t>& leaves) {
  Instructions& all = module.instructions;
  std::erase_if(all, [&](const Instruction& each) {
    return each.op == Op::OpDecorate && each.operands[0] == id &&
           each.operands[1] == word(spv::Decoration::SpecId);
  });
  Instructions plain;
  const uint64_t* leaf = leaves.data();
  declare_plain(type, id, leaf, module.bound, plain);
  all.insert(all.erase(std::ranges::find(all, id, &Instruction::result)), plain.begin(),
             plain.end());
}

Rewrite freezing() {
  return {"freeze the constant", specialized,
          [](Rewriter& r, size_t position) { r.freeze(r.editor().at(position).result); },
          Reach::Declaration};
}

}  // namespace spvhunt
