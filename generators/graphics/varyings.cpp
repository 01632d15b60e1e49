#include "generators/graphics/varyings.h"

namespace spvhunt {
namespace {

using spv::Decoration;
using spv::StorageClass;

// Of the 16 that every device has, built-ins may take two.
constexpr uint32_t max_locations = 14;
constexpr uint32_t most_per_variable = 4;

uint32_t locations_of(Type type) {
  if (type->width != 0) return type->width * type->count > 128 ? 2 : 1;
  uint32_t total = 0;
  for (uint32_t i = 0; i < type->count; ++i) total += locations_of(type->part(i));
  return total;
}

// Calls `share(first component, count)` for the parts of a location.
void share_out(Choices& choices, uint32_t components, auto share) {
  for (uint32_t first = 0; first < components;) {
    const uint32_t count = choices.between(1, components - first);
    share(first, count);
    first += count;
  }
}

Pointer declare_at(Assembler& assembler, StorageClass storage, Type type, uint32_t location,
                   uint32_t component) {
  const Pointer variable = assembler.variable(storage, type);
  assembler.decorate(variable, Decoration::Location, {location});
  if (component != 0) assembler.decorate(variable, Decoration::Component, {component});
  return variable;
}

// No draw depends on the side, so both come to the same types and locations.
class LinkMaker {
 public:
  LinkMaker(Assembler& assembler, const PipelinePlan& plan, const Link& link, StorageClass storage,
            uint32_t vertices)
      : assembler_(assembler),
        plan_(plan),
        link_(link),
        storage_(storage),
        vertices_(vertices),
        choices_(link.seed) {}

  Varyings make() {
    Varyings made;
    const bool is_last = link_.to == StageKind::Fragment;
    const uint32_t number_at = choices_.below(link_.locations);
    // The largest variable, and the few that follow the loop, still fit.
    while (next_ < link_.locations || made.number.id == 0) {
      if (made.number.id == 0 && next_ >= number_at)
        made.number = exact(variable(assembler_.u32(), next_++));
      else if (is_last && choices_.percent(35))
        add_smooth(made.smooth);
      else
        add_exact(
            link_.to == StageKind::TessEvaluation && choices_.coin() ? made.per_patch : made.exact,
            made);
    }
    if (is_last && made.smooth.empty()) add_smooth(made.smooth);
    if (is_last && plan_.has_per_vertex_input) add_per_vertex(made);
    return made;
  }

 private:
  bool uses(Feature feature, uint32_t chance) { return plan_.uses(choices_, feature, chance); }

  Type scalar_type(bool may_be_wide) {
    if (may_be_wide && uses(Feature::Int64, 8)) return assembler_.integer(64, Signedness::Unsigned);
    if (uses(Feature::Floats, 40))
      return assembler_.floating(may_be_wide && uses(Feature::Float64, 20) ? 64 : 32);
    return uses(Feature::Signed, 40) ? assembler_.i32() : assembler_.u32();
  }

  Type data_type(uint32_t depth) {
    if (depth != 0 && uses(Feature::Arrays, 25)) {
      const Type element = data_type(depth - 1);
      return assembler_.array(element, choices_.between(1, 3));
    }
    if (depth != 0 && uses(Feature::Structs, 25)) return assembler_.structure(members(depth - 1));
    if (uses(Feature::Matrices, 12)) {
      const Type column = assembler_.vector(assembler_.floating(32), choices_.between(2, 4));
      return assembler_.matrix(column, choices_.between(2, 3));
    }
    const Type scalar = scalar_type(true);
    return assembler_.vector(scalar, uses(Feature::Vectors, 60) ? choices_.between(2, 4) : 1);
  }

  std::vector<Type> members(uint32_t depth) {
    std::vector<Type> types(choices_.between(1, 3));
    for (Type& type : types) type = data_type(depth);
    return types;
  }

  Type arrayed(Type type) const {
    return vertices_ == 0 || is_per_patch_ ? type : assembler_.array(type, vertices_);
  }

  Pointer variable(Type type, uint32_t location, uint32_t component = 0) {
    return declare_at(assembler_, storage_, arrayed(type), location, component);
  }

  Pointer exact(Pointer variable) {
    if (link_.to == StageKind::Fragment) assembler_.decorate(variable, Decoration::Flat);
    if (is_per_patch_) assembler_.decorate(variable, Decoration::Patch);
    return variable;
  }

  // Its members lie in a row from the variable's location, or each has its own, last first.
  Pointer block(Type plain) {
    const Type type = assembler_.distinct_structure(plain->members);
    assembler_.decorate(type, Decoration::Block);
    const bool has_member_locations = choices_.coin();
    uint32_t location = next_ + locations_of(type);
    for (uint32_t i = 0; i < type->count; ++i) {
      location -= locations_of(type->part(i));
      if (has_member_locations)
        assembler_.declare(Op::OpMemberDecorate, {}, {type, i, Decoration::Location, location});
      if (link_.to == StageKind::Fragment)
        assembler_.declare(Op::OpMemberDecorate, {}, {type, i, Decoration::Flat});
    }
    const Pointer made =
        has_member_locations ? assembler_.variable(storage_, arrayed(type)) : variable(type, next_);
    if (is_per_patch_) assembler_.decorate(made, Decoration::Patch);
    return made;
  }

  void add_exact(std::vector<Pointer>& into, const Varyings& made) {
    is_per_patch_ = &into == &made.per_patch;
    const bool is_block = choices_.percent(25);
    const Type type = is_block ? assembler_.structure(members(1)) : data_type(2);
    if (locations_of(type) <= most_per_variable && choices_.percent(75)) {
      into.push_back(is_block ? block(type) : exact(variable(type, next_)));
      next_ += locations_of(type);
    } else {
      const Type scalar = scalar_type(false);
      share_out(choices_, 4, [&](uint32_t first, uint32_t count) {
        if (first == 3 || choices_.percent(80))
          into.push_back(exact(variable(assembler_.vector(scalar, count), next_, first)));
      });
      ++next_;
    }
    is_per_patch_ = false;
  }

  void add_smooth(std::vector<Pointer>& into) {
    std::vector<Decoration> decorations;
    if (choices_.percent(35)) decorations.push_back(Decoration::NoPerspective);
    if (plan_.shades_samples && choices_.percent(70))
      decorations.push_back(Decoration::Sample);
    else if (choices_.percent(15))
      decorations.push_back(Decoration::Centroid);
    share_out(choices_, choices_.between(1, 4), [&](uint32_t first, uint32_t count) {
      into.push_back(variable(assembler_.vector(assembler_.floating(32), count), next_, first));
      for (const Decoration each : decorations) assembler_.decorate(into.back(), each);
    });
    ++next_;
  }

  void add_per_vertex(Varyings& made) {
    const bool is_input = storage_ == StorageClass::Input;
    made.per_vertex = variable(is_input ? assembler_.array(assembler_.u32(), 3) : assembler_.u32(),
                               max_locations - 1);
    if (is_input) assembler_.decorate(made.per_vertex, Decoration::PerVertexKHR);
  }

  Assembler& assembler_;
  const PipelinePlan& plan_;
  const Link& link_;
  StorageClass storage_;
  uint32_t vertices_;
  Choices choices_;
  uint32_t next_ = 0;  // location
  bool is_per_patch_ = false;
};

}  // namespace

Varyings declare_varyings(Assembler& assembler, const PipelinePlan& plan, const Link& link,
                          StorageClass storage, uint32_t vertices) {
  return LinkMaker(assembler, plan, link, storage, vertices).make();
}

std::vector<Pointer> declare_shares(Assembler& assembler, Choices& choices, StorageClass storage,
                                    Type scalar, uint32_t location, uint32_t components) {
  std::vector<Pointer> shares;
  const auto add = [&](uint32_t first, uint32_t count) {
    shares.push_back(
        declare_at(assembler, storage, assembler.vector(scalar, count), location, first));
  };
  if (choices.percent(75))
    add(0, components);
  else
    share_out(choices, components, add);
  return shares;
}

}  // namespace spvhunt
