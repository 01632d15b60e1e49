// Some instructions have no equivalent form. To leave one kind of them out of a case changes its
// results, but keeps far more of the language under test than to leave out the case.
#pragma once

#include "corpus/store/finding.h"
#include "harness/steering/traits.h"

namespace spvhunt {

// An omission is an opcode with traits, and has no rewrite.
inline bool is_omission(const Trigger& trigger) { return trigger.rewrite.empty(); }

inline bool is_stage(const std::string& trait) { return trait.ends_with(" stage"); }

// The one that names just such instructions. Nothing for control flow and the like.
std::optional<Trigger> omission_at(const TraitReader& reader, size_t position);
// One for each kind of instruction in a reduced case, those that say most first.
std::vector<Trigger> omissions_in(const Case& reduced);

// A bug that needs variable pointers, an input attachment or a feature of the case may show in any
// instruction. This one leaves the instruction in cases without them.
Trigger within_modes_of(const Case& reduced, Trigger omission);

bool has_match(const Case& test, const Trigger& omission);

// Each instruction that an omission among the triggers names gives way to the value that it first
// had, and what only it needed goes too. Nothing if there is none. The result may be undefined.
std::optional<Case> with_omissions(const Case& test, std::span<const Trigger> triggers);

}  // namespace spvhunt
