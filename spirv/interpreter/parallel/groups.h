// How lanes make up groups and subgroups, and which of them are sure to run together.
#pragma once

#include "spirv/semantics/operation.h"

namespace spvhunt {

// A group is a workgroup or a patch. It takes consecutive lanes, and so does each of its subgroups.
struct GroupShape {
  uint32_t size = 1;
  uint32_t subgroup_size = 1;
  uint32_t filled = 1;  // the lanes that a subgroup uses; a group's last one may use fewer

  // A group's memory lives in the cells of this lane.
  Lane home_of(Lane lane) const { return static_cast<Lane>(lane - lane % size); }
  // SubgroupLocalInvocationId.
  uint32_t place_of(uint32_t lane) const { return lane % size % filled; }
  Lane subgroup_start(Lane lane) const { return static_cast<Lane>(lane - place_of(lane)); }
  uint32_t lanes_in_subgroup(Lane lane) const {
    return std::min(filled, size - subgroup_start(lane) % size);
  }
};

// Lockstep reconverges lanes as early as can be. A device has to only in the cases kept here.
class Convergence {
 public:
  // What is sure of a lane, as bits.
  enum Promise : uint8_t {
    WithGroup = 1,     // control flow is uniform in its group
    WithSubgroup = 2,  // or in its subgroup
    Maximal = 4,       // maximal reconvergence would run it with just the lanes that we do
  };
  using Snapshot = std::vector<uint8_t>;

  Convergence() = default;
  // With no lanes, nothing is tracked.
  Convergence(GroupShape shape, uint32_t lanes);

  bool is_tracked() const { return !promises_.empty(); }
  bool holds(Lane lane, Promise promise) const { return (promises_[lane] & promise) != 0; }
  // For each of these lanes, by lane: WithGroup and WithSubgroup where all of that one are among
  // them, and Maximal.
  const Snapshot& wholeness(Lanes lanes);

  // These lanes take one way out of a block.
  void part(Lanes lanes);
  void give_up(Lanes lanes, Promise promise);
  void save(Lanes lanes, Snapshot& into) const;
  // These lanes are at the merge block of the header where they were saved.
  void rejoin(Lanes lanes, const Snapshot& at_header);
  // Only maximal reconvergence says that they are together again after a call.
  void leave_call(Lanes lanes, const Snapshot& at_call);

 private:
  GroupShape shape_;
  Snapshot promises_;
  Snapshot wholeness_;
  Words in_group_;  // both by the first lane
  Words in_subgroup_;
};

}  // namespace spvhunt
