#include "harness/steering/ingredients.h"

#include <regex>

#include "harness/steering/kinship.h"
#include "harness/steering/other_operations.h"

namespace spvhunt {
namespace {

enum class Kind : uint8_t { Incidental, Setting, Backdrop, Placing, Oddity, Instruction };

struct Meaning {
  Kind kind;
  std::string name;
};

struct Row {
  Kind kind;
  const char* pattern;
  const char* name = nullptr;  // for all that match
};

// The first that matches counts.
constexpr Row rows[] = {
    // A reduction often ends with these by chance.
    {Kind::Incidental,
     "Int(8|16|64)|Float(16|64)|VulkanMemoryModel.*|full subgroups|LocalInvocationI(d|ndex)|"
     "WorkgroupId|SubgroupId|SubgroupLocalInvocationId|Private variable|Vertex|Fragment|"
     "single-block loop|loop test in the header|conditional in the continue target|"
     "(2D|3D|Buffer) image|Lod|Nontemporal|(Sign|Zero)Extend|OpAny|OpAll|"
     "(less|greater)(-or-equal)?|(not-)?equal|always|never"},
    // These only come with another trait.
    {Kind::Incidental,
     "Int64Atomics|AtomicFloat.*|DotProduct.*|GroupNonUniform.*|Groups|DerivativeControl|"
     "DepthReplacing|strictLines|standardSampleLocations|ImageQuery|ImageMSArray|"
     "(Sampled|Image)(1D|Buffer|CubeArray)|ImageGatherExtended|OpSampledImage|OpImage|"
     "OpImageTexelPointer|OpFunctionParameter|OpReturnValue|.*Indexing|.*WithoutFormat|.*BitAccess|"
     "Storage(PushConstant.*|InputOutput16|ImageExtendedFormats)"},
    {Kind::Instruction, "OpAtomic[SUF](Min|Max).*"},
    {Kind::Setting, "OpAtomic.*", "an atomic"},
    {Kind::Setting, "OpLoopMerge|OpControlBarrier|OpFunctionCall|OpTypeMatrix"},
    {Kind::Setting, "OpSpecConstant.*", "specialization"},
    {Kind::Backdrop, "linear (filtering|magnification|minification)", "linear filtering"},
    {Kind::Backdrop,
     "(1D|Cube) image|a comparison|depth texels|a swizzle.*|several (levels|layers)|"
     "a later first layer|repeat|a (least|greatest) LOD|a LOD bias|Grad"},
    // These decide where things are drawn. A reduction often keeps them only because a wrong
    // fragment would otherwise not be covered.
    {Kind::Placing,
     "Geometry.*|Tess.*|Invocation(s|Id)|Patch|Spacing.*|VertexOrder.*|Isolines|Quads|Triangles|"
     "Point(Mode|Size)|Input(Points|Lines|Triangles).*|Output(Vertices|Points|.*Strip)|"
     "OpEmitVertex|OpEndPrimitive|Component|VertexIndex|FragCoord|points|lines|"
     "(line|triangle)s?-.*|indices|a vertex offset|a depth attachment"},
    {Kind::Oddity, "VariablePointers.*", "VariablePointers"},

    {Kind::Instruction, "Op.*|Any .*|specialized .*"},
};

Meaning look_up(const std::string& trait) {
  // Triage has tried the other form, and found the failure still there.
  if (is_everyday(trait) || has_other_form(trait)) return {Kind::Incidental};
  static const std::vector<std::regex> patterns = [] {
    std::vector<std::regex> all;
    for (const Row& row : rows) all.emplace_back(row.pattern);
    return all;
  }();
  for (size_t i = 0; i < patterns.size(); ++i)
    if (std::regex_match(trait, patterns[i]))
      return {rows[i].kind, rows[i].name != nullptr ? rows[i].name : family_of(trait)};
  for (uint32_t number = 1; number < GLSLstd450Count; ++number)
    if (name_of(static_cast<GLSLstd450>(number)) == trait)
      return {Kind::Instruction, family_of(trait)};
  return {Kind::Oddity, trait};
}

const Meaning& meaning_of(const std::string& trait) {
  thread_local std::map<std::string, Meaning> known;
  const auto found = known.find(trait);
  return found != known.end() ? found->second : known[trait] = look_up(trait);
}

// These may be what a bug needs. Beside other odd state, they more often only lead to the texel
// that it gets wrong.
bool is_secondary(const std::string& trait) {
  return trait == "a later first level" || trait == "mirrored-repeat" || trait == "clamp-to-border";
}

// Each makes a fragment's inputs depend on its samples.
bool is_about_samples(const std::string& trait) {
  return trait == "Sample" || trait == "Centroid" || trait == "SampleRateShading" ||
         trait == "InterpolationFunction";
}

bool is_gather(const std::string& trait) {
  return trait.starts_with("OpImage") && trait.ends_with("Gather");
}

// Where nothing else is rare, these are. Of the many that come with patches, only odd modes count.
std::set<std::string> telling_places(std::set<std::string> places) {
  if (places.contains("TessellationControl"))
    std::erase_if(places, [](const std::string& trait) {
      return trait != "TessellationControl" && trait != "VertexOrderCw" &&
             !trait.starts_with("SpacingFractional");
    });
  return places;
}

}  // namespace

Ingredients::Ingredients(const Shape& shape) {
  std::map<Kind, std::set<std::string>> found;
  for (const std::string& trait : shape)
    found[meaning_of(trait).kind].insert(meaning_of(trait).name);
  std::set<std::string>& odd = found[Kind::Oddity];
  std::set<std::string>& rare = found[Kind::Instruction];
  std::set<std::string>& behind = found[Kind::Backdrop];

  if (contains(shape, "a depth attachment") || behind.contains("a comparison"))
    behind.erase("depth texels");
  // In a draw these are how a stage stores its result, whatever the bug is.
  if (contains(shape, "Vertex") && rare.erase(family_of("OpAtomicSMin")) != 0)
    found[Kind::Setting].insert(meaning_of("OpAtomicOr").name);
  // A query finds no texel.
  if (rare.contains(family_of("OpImageQuerySize")))
    std::erase_if(behind, [](const std::string& each) {
      return each != "1D image" && !each.starts_with("several");
    });
  if (std::ranges::any_of(
          shape, [](const std::string& each) { return each.find("SampleProj") != each.npos; }))
    behind.insert("a projection");
  if (rare.contains(family_of("InterpolateAtOffset"))) odd.erase("InterpolationFunction");
  if (!std::ranges::all_of(odd, is_secondary)) std::erase_if(odd, is_secondary);
  if (contains(shape, "Fragment") && odd.contains("several samples") &&
      std::erase_if(odd, is_about_samples) != 0)
    odd.insert("SampleRateShading");
  if (odd.empty() && rare.empty()) {
    odd = telling_places(found[Kind::Placing]);
    has_only_places_ = true;
  }

  reads_neighbours_ = behind.contains("linear filtering") || std::ranges::any_of(shape, is_gather);
  std::ranges::copy_if(shape, std::back_inserter(reads_),
                       [](const std::string& each) { return are_siblings(each, "OpImageFetch"); });
  oddities.assign(odd.begin(), odd.end());
  instructions.assign(rare.begin(), rare.end());
  backdrop.assign(behind.begin(), behind.end());
  setting.assign(found[Kind::Setting].begin(), found[Kind::Setting].end());
}

bool Ingredients::shares_one_with(const Ingredients& other) const {
  return std::ranges::any_of(
      std::array{&Ingredients::oddities, &Ingredients::instructions, &Ingredients::setting},
      [&](Traits Ingredients::* kind) { return !shared_by(this->*kind, other.*kind).empty(); });
}

bool Ingredients::fit_backdrop_of(const Ingredients& other) const {
  // The reducer has tried to make an addition of a minimum, so that is as odd as any state.
  const bool is_odd = !oddities.empty() || contains(instructions, family_of("OpAtomicSMin"));
  // A cube has ways of its own to find a texel, so there the very opcode counts.
  const bool reads_alike =
      contains(backdrop, "Cube image") == contains(other.backdrop, "Cube image") ||
      reads_ == other.reads_;
  if (is_odd && reads_alike) return true;
  // Each may have a trait by chance, but none at all is a trait of its own.
  return reads_neighbours_ == other.reads_neighbours_ &&
         backdrop.empty() == other.backdrop.empty() &&
         (has_all_of(backdrop, other.backdrop) || has_all_of(other.backdrop, backdrop));
}

bool Ingredients::are_same_as(const Ingredients& other) const {
  if (oddities != other.oddities || instructions != other.instructions) return false;
  const size_t rare = oddities.size() + instructions.size();
  const size_t shared = shared_by(setting, other.setting).size();
  if (rare == 0) return shared > 1 || (shared == 1 && !backdrop.empty() && fit_backdrop_of(other));
  // An instruction that goes wrong by itself does so in any setting. A mode may have many bugs.
  const bool fits_setting = oddities.empty()
                                ? shared == std::min(setting.size(), other.setting.size())
                                : setting == other.setting;
  return fit_backdrop_of(other) && (rare > 1 || fits_setting);
}

Shape essence_of(const Shape& shape) {
  const Ingredients all(shape);
  Shape essence = shape;
  std::erase_if(essence, [&](const std::string& trait) {
    const std::string& name = meaning_of(trait).name;
    return !contains(all.oddities, name) && !contains(all.instructions, name) &&
           !contains(all.backdrop, name) && !contains(all.setting, name);
  });
  return essence;
}

Shape as_shape(const Trigger& instruction) {
  static const std::regex of_types("(gives|takes|has|on|in) .*|arrayed");
  static const std::regex dimension("[123]D|Cube|Buffer");
  Shape shape{instruction.opcode};
  for (const std::string& trait : instruction.conditions)
    if (!std::regex_match(trait, of_types))
      shape.push_back(std::regex_match(trait, dimension) ? trait + " image" : trait);
  std::ranges::sort(shape);
  return shape;
}

}  // namespace spvhunt
