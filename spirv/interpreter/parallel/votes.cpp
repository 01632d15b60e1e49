// Subgroup votes and ballots.

#include <spirv/unified1/AMD_shader_ballot.h>

#include <bitset>

#include "spirv/interpreter/parallel/subgroups.h"

namespace spvhunt {
namespace {

struct Ballot {
  std::bitset<128> bits;
  Mark doubt = 0;
};

// Only the bits below `end` count.
Ballot ballot_in(Machine& machine, Register value, Lane lane, uint32_t end) {
  Ballot ballot;
  const uint32_t width = value.type->width;
  for (uint32_t bit = 0; bit < std::min(end, width * value.leaves()); ++bit) {
    const MarkedBits part = machine.get(value.first + bit / width, lane);
    ballot.bits[bit] = (part.bits >> bit % width & 1) != 0;
    ballot.doubt |= part.mark & doubts;
  }
  return ballot;
}

Ballot poll(Machine& machine, const Tangle& tangle, Register predicate) {
  Ballot ballot;
  for (const Lane lane : tangle.lanes) {
    ballot.bits[lane - tangle.start] = machine.bits(predicate.first)[lane] != 0;
    ballot.doubt |= machine.doubt(predicate.first, lane);
  }
  return ballot;
}

void give_all(Machine& machine, const Tangle& tangle, Cell cell, uint64_t bits, Mark mark) {
  for (const Lane lane : tangle.lanes) machine.set(cell, lane, bits, mark);
}

void elect(Machine& machine, const Action& action) {
  for_each_tangle(machine, action, [&](const Tangle& tangle) {
    give_all(machine, tangle, action.result.first, 0, 0);
    machine.set(action.result.first, tangle.lanes[0], 1);
  });
}

template <bool NeedsAll>
void vote(Machine& machine, const Action& action) {
  for_each_tangle(machine, action, [&](const Tangle& tangle) {
    const auto [bits, doubt] = poll(machine, tangle, action.operands[0]);
    const bool carried = NeedsAll ? bits.count() == tangle.lanes.size() : bits.any();
    give_all(machine, tangle, action.result.first, carried ? 1 : 0, doubt);
  });
}

void all_equal(Machine& machine, const Action& action) {
  const Register value = action.operands[0];
  const uint32_t width = value.type->width;
  for_each_tangle(machine, action, [&](const Tangle& tangle) {
    MarkedBits result{1, 0};
    for (Cell cell = value.first; cell < value.first + value.leaves(); ++cell)
      for (const Lane lane : tangle.lanes) {
        const MarkedBits own = machine.get(cell, lane);
        const MarkedBits first = machine.get(cell, tangle.lanes[0]);
        result.mark |= own.mark & doubts;
        bool equal = own.bits == first.bits;
        if (value.type->is_float()) {
          const Arithmetic math({width});
          const uint32_t orders = math.orders(math.read(machine.reals.read(own, width)),
                                              math.read(machine.reals.read(first, width)));
          equal = (orders & Order::Equal) != 0;
          if (equal && orders != Order::Equal) result.mark |= open_mark;
        }
        if (!equal) result.bits = 0;
      }
    give_all(machine, tangle, action.result.first, result.bits, result.mark);
  });
}

void ballot(Machine& machine, const Action& action) {
  for_each_tangle(machine, action, [&](const Tangle& tangle) {
    const auto [bits, doubt] = poll(machine, tangle, action.operands[0]);
    for (size_t i = 0; i < 4; ++i)
      give_all(machine, tangle, action.result.first + static_cast<Cell>(i),
               (bits >> (32 * i) & std::bitset<128>(UINT32_MAX)).to_ullong(), doubt);
  });
}

void inverse_ballot(Machine& machine, const Action& action) {
  for_each_tangle(machine, action, [&](const Tangle& tangle) {
    require_uniform(machine, tangle, action.operands[0], "the ballot");
    const Ballot given = ballot_in(machine, action.operands[0], tangle.lanes[0], 128);
    for (const Lane lane : tangle.lanes)
      machine.set(action.result.first, lane, given.bits[lane - tangle.start] ? 1 : 0);
  });
}

// The rest look at their own lane's operands alone.
void give_or_poison(Machine& machine, const Action& action, Lane lane, std::optional<uint64_t> bits,
                    Mark doubt) {
  machine.set(action.result.first, lane,
              bits.value_or(machine.poison_bits()) & low_bits(action.result.type->width),
              bits ? doubt : doubt | poison_mark);
}

void extract_bit(Machine& machine, const Action& action) {
  const uint32_t size = machine.shape.subgroup_size;
  for (const Lane lane : machine.active) {
    const auto [bits, doubt] = ballot_in(machine, action.operands[0], lane, size);
    const MarkedBits index = machine.get(action.operands[1].first, lane);
    give_or_poison(machine, action, lane,
                   index.bits < size ? std::optional<uint64_t>(bits[index.bits]) : std::nullopt,
                   doubt | (index.mark & doubts));
  }
}

template <bool Highest>
void find_bit(Machine& machine, const Action& action) {
  const uint32_t size = machine.shape.subgroup_size;
  for (const Lane lane : machine.active) {
    const auto [bits, doubt] = ballot_in(machine, action.operands[0], lane, size);
    std::optional<uint64_t> found;
    for (uint32_t bit = 0; bit < size; ++bit)
      if (bits[bit] && (Highest || !found)) found = bit;
    give_or_poison(machine, action, lane, found, doubt);
  }
}

// `details` holds the group operation.
void count_bits(Machine& machine, const Action& action) {
  using enum spv::GroupOperation;
  const spv::GroupOperation operation{action.details[0]};
  for (const Lane lane : machine.active) {
    const uint32_t end = operation == Reduce
                             ? machine.shape.subgroup_size
                             : machine.shape.place_of(lane) + (operation == InclusiveScan ? 1 : 0);
    const auto [bits, doubt] = ballot_in(machine, action.operands[0], lane, end);
    give_or_poison(machine, action, lane, bits.count(), doubt);
  }
}

}  // namespace

void decode_vote(Program& program, Action& action) {
  const Operands& words = action.source->operands;
  const auto use = [&](Handler run, size_t first) {
    decode_as_subgroup_operation(program, action, run, first);
  };
  switch (action.source->op) {
    case Op::OpGroupNonUniformElect: return use(elect, 1);
    case Op::OpGroupNonUniformAll: return use(vote<true>, 1);
    case Op::OpSubgroupAllKHR: return use(vote<true>, 0);
    case Op::OpGroupNonUniformAny: return use(vote<false>, 1);
    case Op::OpSubgroupAnyKHR: return use(vote<false>, 0);
    case Op::OpGroupNonUniformAllEqual: return use(all_equal, 1);
    case Op::OpSubgroupAllEqualKHR: return use(all_equal, 0);
    case Op::OpGroupNonUniformBallot: return use(ballot, 1);
    case Op::OpSubgroupBallotKHR:
      if (action.result.leaves() == 4) use(ballot, 0);
      return;
    case Op::OpGroupNonUniformInverseBallot: return use(inverse_ballot, 1);
    case Op::OpGroupNonUniformBallotBitExtract: return use(extract_bit, 1);
    case Op::OpGroupNonUniformBallotFindLSB: return use(find_bit<false>, 1);
    case Op::OpGroupNonUniformBallotFindMSB: return use(find_bit<true>, 1);
    case Op::OpGroupNonUniformBallotBitCount:
      action.details = {words[1]};
      return use(count_bits, 2);
    case Op::OpExtInst:
      // The validator does not check this set's types.
      if (words[1] != AMD_shader_ballotMbcntAMD || words.size() != 3 ||
          program.outline().set_of(*action.source) != "SPV_AMD_shader_ballot" ||
          action.result.type->kind != TypeKind::Int || action.result.type->width != 32 ||
          program.register_of(words[2]).type->kind != TypeKind::Int)
        return;
      action.details = {word(spv::GroupOperation::ExclusiveScan)};
      return use(count_bits, 2);
    default: return;
  }
}

}  // namespace spvhunt
