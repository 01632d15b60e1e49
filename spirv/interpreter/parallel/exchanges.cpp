// Subgroup instructions that give each lane the value of another: broadcasts, shuffles and quads.

#include <spirv/unified1/AMD_shader_ballot.h>

#include "spirv/interpreter/parallel/subgroups.h"

namespace spvhunt {
namespace {

// What a source is worked out from.
struct Question {
  uint64_t own;    // the lane's SubgroupLocalInvocationId
  uint64_t given;  // the second operand, if there is one
  uint64_t first;  // the lowest active lane
  uint64_t span;   // the size of the subgroup, or of a cluster
};

using Source = uint64_t (*)(const Question&);
constexpr uint64_t nowhere = UINT64_MAX;

struct Row {
  Op op;
  Source source;
  bool needs_uniform_operand = false;
  size_t first_operand = 1;
};

constexpr Row rows[] = {
    {Op::OpGroupNonUniformBroadcast, [](const Question& q) { return q.given; }, true},
    {Op::OpSubgroupReadInvocationKHR, [](const Question& q) { return q.given; }, true, 0},
    {Op::OpGroupNonUniformBroadcastFirst, [](const Question& q) { return q.first; }},
    {Op::OpSubgroupFirstInvocationKHR, [](const Question& q) { return q.first; }, false, 0},
    {Op::OpGroupNonUniformShuffle, [](const Question& q) { return q.given; }},
    {Op::OpGroupNonUniformShuffleXor, [](const Question& q) { return q.own ^ q.given; }},
    {Op::OpGroupNonUniformShuffleUp,
     [](const Question& q) { return q.given <= q.own ? q.own - q.given : nowhere; }},
    {Op::OpGroupNonUniformShuffleDown,
     [](const Question& q) { return q.given < q.span ? q.own + q.given : nowhere; }},
    {Op::OpGroupNonUniformQuadBroadcast,
     [](const Question& q) { return q.given < 4 ? q.own / 4 * 4 + q.given : nowhere; }, true},
    {Op::OpGroupNonUniformQuadSwap,
     [](const Question& q) { return q.given < 3 ? q.own ^ (q.given + 1) : nowhere; }},
    {Op::OpGroupNonUniformRotateKHR,
     [](const Question& q) { return q.own / q.span * q.span + (q.own + q.given) % q.span; }, true},
};

void take_from(Machine& machine, const Action& action, Lane lane, std::optional<Lane> source,
               MarkedBits otherwise) {
  for (uint32_t i = 0; i < action.result.leaves(); ++i) {
    const MarkedBits value =
        source ? machine.get(action.operands[0].first + i, *source) : otherwise;
    machine.set(action.result.first + i, lane, value.bits & low_bits(action.result.type->width),
                value.mark);
  }
}

// `details` holds the index of the row.
void exchange(Machine& machine, const Action& action) {
  const Row& row = rows[action.details[0]];
  const auto& operands = action.operands;
  const uint32_t span =
      operands.size() > 2 ? cluster_size(machine, operands[2]) : machine.shape.subgroup_size;
  for_each_tangle(machine, action, [&](const Tangle& tangle) {
    if (row.needs_uniform_operand) require_uniform(machine, tangle, operands[1], "the lane's id");
    for (const Lane lane : tangle.lanes) {
      const MarkedBits given =
          operands.size() > 1 ? machine.get(operands[1].first, lane) : MarkedBits{0, 0};
      const Mark doubt = given.mark & doubts;
      const uint64_t place = row.source({machine.shape.place_of(lane), given.bits,
                                         machine.shape.place_of(tangle.lanes[0]), span});
      take_from(machine, action, lane, doubt == 0 ? tangle.at(place) : std::nullopt,
                {machine.poison_bits(), doubt != 0 ? doubt : poison_mark});
    }
  });
}

// An inactive lane gives zero here.
template <bool ByMasks>
void swizzle(Machine& machine, const Action& action) {
  for_each_tangle(machine, action, [&](const Tangle& tangle) {
    for (const Lane lane : tangle.lanes) {
      const auto pattern = [&](uint32_t i) {
        const uint64_t bits = machine.known_bits(action.operands[1].first + i, lane, "a swizzle");
        if (bits >= (ByMasks ? 32 : 4)) throw Halt{true, "the swizzle is out of range", lane};
        return bits;
      };
      const uint32_t own = machine.shape.place_of(lane);
      const uint64_t place = ByMasks ? (((own & pattern(0)) | pattern(1)) ^ pattern(2)) | (own & 32)
                                     : own / 4 * 4 + pattern(own % 4);
      const bool exists = place < machine.shape.subgroup_size && own < 64;
      take_from(machine, action, lane, exists ? tangle.at(place) : std::nullopt,
                {0, exists ? 0 : open_mark});
    }
  });
}

void write_invocation(Machine& machine, const Action& action) {
  for_each_tangle(machine, action, [&](const Tangle& tangle) {
    require_uniform(machine, tangle, action.operands[1], "the value to write");
    require_uniform(machine, tangle, action.operands[2], "the lane's id");
    for (const Lane lane : tangle.lanes) {
      const uint64_t place = machine.bits(action.operands[2].first)[lane];
      if (place >= machine.shape.subgroup_size) throw Halt{true, "there is no such lane", lane};
      const Cell from = action.operands[place == machine.shape.place_of(lane) ? 1 : 0].first;
      for (uint32_t i = 0; i < action.result.leaves(); ++i)
        machine.copy(action.result.first + i, from + i, lane);
    }
  });
}

// The validator does not check this set's types.
void decode_amd(Program& program, Action& action) {
  const Operands& words = action.source->operands;
  const auto type_at = [&](size_t index) { return program.register_of(words[index]).type; };
  const auto is_pattern = [&](size_t index, uint32_t count) {
    return words.size() == index + 1 && type_at(index)->is_integer() &&
           type_at(index)->width == 32 && type_at(index)->count == count &&
           (count == 1 || is_constant(program.outline().definition(words[index])->op));
  };
  if (words.size() < 4 || type_at(2) != action.result.type || action.result.type->width < 8) return;
  if (words[1] == AMD_shader_ballotSwizzleInvocationsAMD && is_pattern(3, 4))
    decode_as_subgroup_operation(program, action, swizzle<false>, 2);
  if (words[1] == AMD_shader_ballotSwizzleInvocationsMaskedAMD && is_pattern(3, 3))
    decode_as_subgroup_operation(program, action, swizzle<true>, 2);
  if (words[1] == AMD_shader_ballotWriteInvocationAMD && is_pattern(4, 1) &&
      type_at(3) == action.result.type)
    decode_as_subgroup_operation(program, action, write_invocation, 2);
}

}  // namespace

void decode_exchange(Program& program, Action& action) {
  if (program.outline().set_of(*action.source) == "SPV_AMD_shader_ballot")
    return decode_amd(program, action);
  const Row* row = std::ranges::find(rows, action.source->op, &Row::op);
  if (row == std::end(rows) ||
      program.register_of(action.source->operands[row->first_operand]).type != action.result.type)
    return;
  action.details = {static_cast<uint32_t>(row - rows)};
  decode_as_subgroup_operation(program, action, exchange, row->first_operand);
}

}  // namespace spvhunt
