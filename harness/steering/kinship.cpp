#include "harness/steering/kinship.h"

#include <regex>
#include <set>

namespace spvhunt {
namespace {

bool matches(std::string_view name, const std::regex& pattern) {
  return std::regex_match(name.begin(), name.end(), pattern);
}

bool is_commutative(std::string_view opcode) {
  static const std::regex pattern(
      "Op[IF](Add|Mul)|OpBitwise.*|OpLogical(And|Or)|Op(I|Logical|FOrd|FUnord)(Not)?Equal|"
      "[SUFN](Min|Max)");
  return matches(opcode, pattern);
}

// A trigger's conditions, without what differs between siblings.
struct Essence {
  std::set<std::string> origins;
  std::set<std::string> others;
  bool has_sign = false;
  bool has_width = false;
  bool on_vectors = false;

  explicit Essence(const Trigger& trigger) {
    for (const std::string& each : trigger.conditions)
      if (each.starts_with("operand "))
        origins.insert(each.substr(each.find(" is ")));
      else if (each.ends_with("signed type"))
        has_sign = true;
      else if (each.starts_with("has ") && each.ends_with(" bits"))
        has_width = true;
      else if (each == "on vectors")
        on_vectors = true;
      else
        others.insert(each);
  }
};

}  // namespace

bool are_siblings(std::string_view a, std::string_view b) {
  static const std::vector<std::regex> families = [] {
    std::vector<std::regex> made;
    for (const char* pattern : {
             "[SU](Min|Max|Clamp)",
             "[FN](Min|Max|Clamp)",
             "Op[SU](Less|Greater)Than(Equal)?",
             "OpF(Ord|Unord).*",
             "OpConvert[SU]ToF",
             "OpConvertFTo[SU]",
             "Op[SU](Div|Mod|Rem)",
             "OpShift.*",
             "OpIAddCarry|OpISubBorrow|Op[SU]MulExtended",
             "OpBitField.*",
             "Op(S|U|SU)Dot(AccSat)?(KHR)?",
             "Pack[SU]norm.*",
             "Unpack[SU]norm.*",
             "OpImage(Sparse)?(Sample.*|(Dref)?Gather|Fetch|Read)",
             "OpImageQuery.*",
             "OpAtomic.*",
             "OpGroupNonUniform([IF](Add|Mul)|[SUF](Min|Max)|Bitwise.*|Logical.*)",
             "OpGroupNonUniform(Shuffle.*|Rotate.*|Broadcast.*|Quad.*)",
             "OpGroupNonUniform(Inverse)?Ballot.*",
             "OpDPd[xy].*|OpFwidth.*",
             "InterpolateAt.*",
         })
      made.emplace_back(pattern);
    return made;
  }();
  return a == b || std::ranges::any_of(families, [&](const std::regex& family) {
           return matches(a, family) && matches(b, family);
         });
}

bool is_everyday(std::string_view opcode) {
  static const std::regex pattern(
      "Op([IF](Add|Sub|Mul)|UMod|Bitwise.*|Shift.*|Logical.*|I(Not)?Equal|[SU](Less|Greater)Than.*|"
      "F(Ord|Unord).*|[UF]Convert|Convert[SUF]To[SUF]|Select|Composite.*|VectorShuffle|"
      "VectorTimesScalar|InBoundsAccessChain|Phi|"
      "BranchConditional|SelectionMerge|Variable|TypeArray)");
  return matches(opcode, pattern);
}

bool are_one_mistake(const Trigger& a, const Trigger& b, bool trusts_widths) {
  if (a.opcode.empty() || !are_siblings(a.opcode, b.opcode)) return false;
  const Essence first(a);
  const Essence second(b);
  if (first.origins != second.origins || first.others != second.others ||
      first.has_sign != second.has_sign)
    return false;
  // The width at which a sign is first seen to be lost is chance.
  if (first.has_sign) return true;
  if (first.has_width != second.has_width || first.on_vectors != second.on_vectors) return false;
  if (first.origins.empty()) return first.has_width && trusts_widths;
  return first.has_width || (a.opcode == b.opcode && is_commutative(a.opcode));
}

}  // namespace spvhunt
