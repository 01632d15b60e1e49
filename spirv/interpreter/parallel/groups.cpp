#include "spirv/interpreter/parallel/groups.h"

namespace spvhunt {

Convergence::Convergence(GroupShape shape, uint32_t lanes)
    : shape_(shape),
      promises_(lanes, WithGroup | WithSubgroup | Maximal),
      wholeness_(lanes),
      in_group_(lanes),
      in_subgroup_(lanes) {}

const Convergence::Snapshot& Convergence::wholeness(Lanes lanes) {
  std::ranges::fill(in_group_, 0);
  std::ranges::fill(in_subgroup_, 0);
  for (const Lane lane : lanes) {
    ++in_group_[shape_.home_of(lane)];
    ++in_subgroup_[shape_.subgroup_start(lane)];
  }
  for (const Lane lane : lanes) {
    wholeness_[lane] = Maximal;
    if (in_group_[shape_.home_of(lane)] == shape_.size) wholeness_[lane] |= WithGroup;
    if (in_subgroup_[shape_.subgroup_start(lane)] == shape_.lanes_in_subgroup(lane))
      wholeness_[lane] |= WithSubgroup;
  }
  return wholeness_;
}

void Convergence::part(Lanes lanes) { rejoin(lanes, promises_); }

void Convergence::give_up(Lanes lanes, Promise promise) {
  for (const Lane lane : lanes) promises_[lane] &= static_cast<uint8_t>(~promise);
}

void Convergence::save(Lanes lanes, Snapshot& into) const {
  into.resize(promises_.size());
  for (const Lane lane : lanes) into[lane] = promises_[lane];
}

void Convergence::rejoin(Lanes lanes, const Snapshot& at_header) {
  if (at_header.empty()) return;
  const Snapshot& whole = wholeness(lanes);
  for (const Lane lane : lanes) promises_[lane] = at_header[lane] & whole[lane];
}

void Convergence::leave_call(Lanes lanes, const Snapshot& at_call) {
  for (const Lane lane : lanes)
    if ((at_call[lane] & Maximal) != 0) promises_[lane] |= Maximal;
}

}  // namespace spvhunt
