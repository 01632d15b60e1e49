#include "harness/run/twins.h"

#include <fmt/core.h>

#include "corpus/import/filling.h"
#include "corpus/import/place.h"
#include "reports/text/terminal.h"
#include "spirv/case/agreement.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

// Wild values find most differences; tame ones keep indices and loop counts in bounds.
constexpr uint32_t ranges[] = {0, 8, 0, 256, 0, 31, 0, 2};

// Gives both one list of buffers, matched by slot and each as large as either needs.
void share_resources(Case& left, Case& right) {
  std::map<std::string, uint32_t> by_label;
  for (uint32_t i = 0; i < left.buffers.size(); ++i) by_label[buffer_label(left, i)] = i;
  std::vector<uint32_t> places;
  for (uint32_t i = 0; i < right.buffers.size(); ++i) {
    const auto [entry, is_new] = by_label.try_emplace(buffer_label(right, i), size32(left.buffers));
    if (is_new) left.buffers.push_back({entry->first, right.buffers[i].bytes});
    Bytes& bytes = left.buffers[entry->second].bytes;
    bytes.resize(std::max(bytes.size(), right.buffers[i].bytes.size()));
    places.push_back(entry->second);
  }
  for (Pipeline& pipeline : right.pipelines) {
    for (Binding& binding : pipeline.bindings) binding.buffer = places[binding.buffer];
    if (!pipeline.graphics) continue;
    for (VertexAttribute& each : pipeline.graphics->attributes) each.buffer = places[each.buffer];
  }
  for (Step& step : right.steps)
    if (auto* draw = std::get_if<Draw>(&step); draw != nullptr && draw->indices)
      draw->indices = places[*draw->indices];
  for (Image& image : right.images) {
    image.buffer = places[image.buffer];
    const auto twin = std::ranges::find(left.images, image.buffer, &Image::buffer);
    if (twin != left.images.end() && *twin != image)
      throw BadInput(fmt::format("image {} is {} on one side and {} on the other",
                                 buffer_label(left, image.buffer), image_text(*twin),
                                 image_text(image)));
  }
  right.buffers = left.buffers;
  check_references(left);
  check_references(right);
  for (size_t i = 0; i < std::min(left.pipelines.size(), right.pipelines.size()); ++i) {
    Bytes& pushed = left.pipelines[i].push_constants;
    pushed.resize(std::max(pushed.size(), right.pipelines[i].push_constants.size()));
  }
}

void draw_inputs(Case& left, Case& right, const InputOptions& options, uint64_t seed, bool tame) {
  const uint32_t most = ranges[seed % std::size(ranges)];
  fill_resources(left, seed, tame ? std::clamp(most, 2U, 8U) : most);
  apply_options({.buffers = options.buffers, .push = options.push}, left);
  right.buffers = left.buffers;
  for (size_t i = 0; i < std::min(left.pipelines.size(), right.pipelines.size()); ++i)
    right.pipelines[i].push_constants = left.pipelines[i].push_constants;
}

std::optional<TwinDifference> first_difference(TwinReport& report, Toolbox& toolbox) {
  const Expectation& left = report.exams[0].reference.buffers;
  const Expectation& right = report.exams[1].reference.buffers;
  for (uint32_t buffer = 0; buffer < left.size(); ++buffer) {
    const Words a = to_words(left[buffer].bytes);
    const Words b = to_words(right[buffer].bytes);
    for (uint32_t at = 0; at < left[buffer].bytes.size(); ++at) {
      const std::array states{left[buffer].states[at], right[buffer].states[at]};
      TwinDifference here{Difference{buffer, at / 4, a[at / 4], b[at / 4]}};
      for (const auto& [own, other] :
           {std::pair{&left[buffer], &right[buffer]}, {&right[buffer], &left[buffer]}})
        if (const auto range = own->ranges.find(at);
            range != own->ranges.end() && !may_agree(*other, at, range->second))
          return here;
      const auto is_checked = [](ByteState each) {
        return each == ByteState::Exact || each == ByteState::Bounded;
      };
      if (states[0] == ByteState::Exact && states[1] == ByteState::Exact) {
        if (left[buffer].bytes[at] != right[buffer].bytes[at]) return here;
      } else if (std::ranges::any_of(states, is_checked) && contains(states, ByteState::Poison)) {
        const size_t side = states[0] == ByteState::Poison ? 0 : 1;
        here.undefined[side] =
            "stores an undefined value: " +
            explain_poison(report.sides[side], report.exams[side].reference, toolbox);
        return here;
      } else if (at % 4 == 0 && !contains(states, ByteState::Padding) &&
                 !std::ranges::all_of(states, is_checked)) {
        ++report.open_words;
      }
    }
  }
  return std::nullopt;
}

class Twins {
 public:
  Twins(Runner& runner, const std::vector<Route>& routes, TwinReport& report)
      : runner_(runner), routes_(routes), report_(report) {
    for (const Input& side : report.sides) latitude_.add(side.test);
  }

  void compare() {
    auto& [left, right] = report_.exams;
    for (size_t side = 0; side < 2; ++side)
      report_.exams[side] = examine(runner_, report_.sides[side], routes_);
    const std::array statuses{left.reference.status, right.reference.status};
    if (!contains(statuses, Status::Undefined) && contains(statuses, Status::Unsupported))
      return compare_on_driver();
    if (!contains(statuses, Status::Defined))
      return skip((statuses[0] == Status::Undefined ? left : right).why_unchecked());
    ++report_.compared;
    if (contains(statuses, Status::Undefined)) {
      const size_t side = statuses[0] == Status::Undefined ? 0 : 1;
      report_.difference.emplace().undefined[side] = "is undefined: " + report_.exams[side].reason;
    } else {
      report_.difference = first_difference(report_, runner_.toolbox());
    }
    if (report_.difference) report_.likeness = Likeness::Different;
  }

 private:
  void skip(const std::string& reason) {
    if (report_.skipped++ == 0) report_.why_skipped = reason;
  }

  Route driver_route() const {
    for (const Route& route : routes_)
      if (route.last().role == Role::Driver) return route;
    const Target* lavapipe = runner_.catalog().lookup("lavapipe");
    return lavapipe != nullptr ? Route({lavapipe}) : choose_routes({}, runner_.catalog())[0];
  }

  void compare_on_driver() {
    const Route route = driver_route();
    report_.executor = route.name;
    std::array<Judgement, 2> seen;
    for (size_t side = 0; side < 2; ++side) {
      seen[side] = runner_.run(route, report_.sides[side].test, report_.exams[side].reference);
      if (seen[side].outputs.empty())
        return skip(route.name + ": " + to_string(seen[side].verdict) + ": " + seen[side].message);
    }
    ++report_.compared;
    const Comparison comparison = compare_outputs(seen[0].outputs, seen[1].outputs, latitude_);
    report_.likeness = std::max(report_.likeness, comparison.likeness);
    if (comparison.likeness > Likeness::Close)
      report_.difference = {.word = comparison.first, .excuse = comparison.excuse};
  }

  Runner& runner_;
  const std::vector<Route>& routes_;
  TwinReport& report_;
  Latitude latitude_;
};

}  // namespace

TwinReport compare_twins(Runner& runner, const std::array<Path, 2>& paths,
                         const InputOptions& options, const std::vector<Route>& routes,
                         uint64_t count) {
  TwinReport report;
  // The sizes of the buffers must not depend on the first seed, or one input could not be repeated.
  InputOptions unseeded = options;
  unseeded.seed = 0;
  bool is_vetted = true;
  for (size_t side = 0; side < 2; ++side) {
    report.sides[side] = read_input(paths[side], unseeded, runner.toolbox());
    report.sides[side].expects.clear();
    report.sides[side].has_made_up_buffers = false;  // no need to say so
    is_vetted &= interpret(report.sides[side].test).status != Status::Unsupported;
  }
  auto& [left, right] = report.sides;
  share_resources(left.test, right.test);
  Twins twins(runner, routes, report);
  for (uint64_t round = 0; round < count; ++round) {
    report.seed = options.seed + round;
    draw_inputs(left.test, right.test, options, report.seed, !is_vetted);
    twins.compare();
    if (report.difference || std::ranges::any_of(report.exams, &Examination::found_something))
      break;
    // Each may have cost a driver's whole time limit.
    if (!is_vetted && report.compared == 0 && report.skipped == 3) break;
  }
  return report;
}

}  // namespace spvhunt
