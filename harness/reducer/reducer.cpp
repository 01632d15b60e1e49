#include "harness/reducer/reducer.h"

#include <mutex>

#include "harness/reducer/halving.h"
#include "harness/reducer/passes.h"
#include "harness/reducer/probe.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

enum class Use : uint8_t {
  Together,  // any run of its edits can be made at once
  OneOf,     // they are tried one by one, best first
};

// How often a failure needs what a pass takes away.
enum class Risk : uint8_t {
  High,
  ToValues,  // low, but for a wrong result
  Low,
};

struct Pass {
  Edits (*propose)(const View&);
  Use use = Use::Together;
  Risk risk = Risk::High;
  bool changes_resources = false;
};

using enum Use;
using enum Risk;

// These take most of a case away in a test or two each. Neighbours of low risk share one test.
constexpr Pass opening[] = {
    {fewer_preludes},
    {fewer_steps, Together, High, true},
    {no_remarks, Together, Low},
    {fewer_entry_points, Together, Low},
    {earlier_recreations, OneOf, Low, true},
    {smaller_draws, OneOf, ToValues, true},
    {fewer_attachments, OneOf, High, true},
    {fewer_stages, OneOf, High, true},
    {one_wrong_store, OneOf},
    {fewer_invocations, OneOf, ToValues, true},
    {keep_branch_taken, Together, Low},
    {no_dead_code, Together, Low},
    {join_blocks, Together, Low},
};

constexpr Pass rounds[] = {
    {fewer_outputs},
    {fewer_effects},
    {skip_constructs},
    {keep_branch_taken, Together, Low},
    {cut_to_known_values, Together, High, true},
    {no_dead_code, Together, Low},
    {join_blocks, Together, Low},
    {inline_calls, OneOf, Low},
    {forward_equal_values},
    {scalars_for_vectors},
    {fewer_passes},
    {values_to_constants},
    {bypass_instructions},
    {keep_one_arm},
    {unwrap_loops, OneOf},
    {one_wrong_store, OneOf},
    {fewer_invocations, OneOf, High, true},
    {fewer_stages, OneOf, High, true},
};

constexpr Pass polish[] = {
    {fewer_attachments, OneOf, High, true},
    {fewer_image_operands, OneOf},
    {plainer_state, Together, High, true},
    {plainer_formats, OneOf, High, true},
    {plainer_parallel_operations, OneOf},
    {reuse_earlier_values},
    {shorter_signatures, OneOf},
    {narrower_stores, OneOf},
    {values_without_outputs, OneOf},
    {less_specialization},
    {plainer_position, OneOf, High, true},
    {fewer_attributes, Together, Low, true},
    {plainer_tessellation, OneOf, Low, true},
    {earlier_recreations, OneOf, Low, true},
    {no_subgroup_numbers, OneOf, Low, true},
    {plainer_memory_model, OneOf, Low},
    {compact_buffers, Together, Low, true},
    {no_remarks, Together, Low},
    {fewer_entry_points, Together, Low},
    {plainer_types, OneOf, Low},
    {fewer_members, OneOf, Low},
    {fewer_passed_members, OneOf, Low},
    {fewer_trimmings, Together, Low},
    {plainer_capabilities, OneOf, Low},
    {shorter_vertex_buffers, OneOf, Low, true},
    {smaller_draws, OneOf, ToValues, true},
    {simpler_inputs, Together, ToValues, true},
    {smaller_images, OneOf, ToValues, true},
    {blank_texels, Together, ToValues, true},
    {simpler_constants},
    {fewer_preludes},
    {fewer_steps, Together, High, true},
};

// A case that is fit to be tested, and has been built on without a test.
struct Untested {
  Case test;
  Change change;
  const Pass* pass;
};

class Reducer {
 public:
  Reducer(Case start, std::vector<Difference> wrong, std::span<Runner* const> runners,
          const Interest& interest, const ReduceOptions& options)
      : runners_(runners),
        interest_(interest),
        options_(options),
        refusals_(options.refusals != nullptr ? *options.refusals : own_refusals_),
        proven_(start),
        best_(recorded(std::move(start), std::move(wrong))),
        weight_(weight_of(best_.test)),
        must_be_defined_(best_.outcome.status == Status::Defined),
        allows_poison_(best_.outcome.stored_poison()),
        had_free_subgroups_(sees_free_subgroups(best_.test)),
        step_budget_(best_.outcome.steps * 4 + 1'000'000) {}

  Reduction run() && {
    try {
      search();
      // What was needed once may not be now.
      for (uint64_t before = UINT64_MAX; options_.refusals == nullptr && weight_ < before;) {
        before = weight_;
        refusals_.clear();
        refine();
      }
      if (was_late_ && options_.may_go_on) return {std::move(best_.test), tests_, true, true};
      shrink_prelude();
      name();
    } catch (const Interrupted&) {
      return {std::move(proven_), tests_, false};
    }
    return {std::move(best_.test), tests_, true, was_late_};
  }

 private:
  bool is_late() {
    was_late_ = options_.enough_time && now_but_for_turns() - started_ > *options_.enough_time;
    return was_late_;
  }

  void search() {
    run_each(opening, 4);
    look_inside();
    spell_out_passes();
    // Coarse rounds first: one pass's fine cuts are often what another takes away wholesale.
    for (size_t pieces = 4; pieces <= 64; pieces *= 4) {
      run_each(rounds, pieces);
      look_inside();
    }
    refine();
  }

  void refine() {
    do {
      while (run_each(rounds, SIZE_MAX)) {
      }
    } while (run_each(polish, SIZE_MAX) || look_inside());
  }

  // Each earlier case is reduced in its turn, with the rest held still. Together they get
  // `enough_time` once more, since there may be hundreds.
  void shrink_prelude() {
    const Clock::time_point start = now_but_for_turns();
    for (size_t i = 0; i < best_.test.prelude.size(); ++i) {
      std::optional<Seconds> share = options_.enough_time;
      if (share) share = (*share - (now_but_for_turns() - start)) / (best_.test.prelude.size() - i);
      if (share && *share <= Seconds(0)) return;
      const auto with = [i, whole = best_.test](const Case& earlier) {
        Case changed = whole;
        changed.prelude[i] = earlier;
        return changed;
      };
      const Interest still_needed = [&](Runner& runner, const Case& earlier, const Outcome&) {
        return judge(runner, with(earlier)) ? std::optional(std::vector<Difference>())
                                            : std::nullopt;
      };
      const Reduction result =
          reduce(best_.test.prelude[i], {}, runners_, still_needed, {.enough_time = share});
      adopt(with(result.test), best_.wrong);
      if (!result.complete) throw Interrupted();
    }
  }

  // Names can show in a tool's message, and so change the failure.
  void name() {
    for (Case tidier : {with_readable_names(best_.test), renumbered(best_.test)})
      if (auto wrong = judge(*runners_[0], tidier))
        return adopt(std::move(tidier), std::move(*wrong));
  }

  void build_on(Case test) {
    best_ = recorded(std::move(test));
    weight_ = weight_of(best_.test);
  }

  void vouch_for_best(std::vector<Difference> wrong) {
    best_.wrong = std::move(wrong);
    proven_ = best_.test;
    if (options_.on_progress) options_.on_progress(proven_);
  }

  void adopt(Case test, std::vector<Difference> wrong) {
    build_on(std::move(test));
    vouch_for_best(std::move(wrong));
  }

  // Cheapest first. A candidate with undefined behaviour may mismatch without any bug.
  std::optional<Outcome> outcome_if_fit(Runner& runner, const Case& candidate) {
    {
      const std::scoped_lock lock(mutex_);
      if (!tried_.insert(digest(candidate)).second) return std::nullopt;
    }
    if (runner.why_illegal(candidate)) return std::nullopt;
    Outcome outcome = interpret(candidate, {.step_budget = step_budget_});
    const bool is_sound =
        outcome.status == Status::Defined && (allows_poison_ || !outcome.stored_poison());
    if (must_be_defined_
            ? !is_sound
            : outcome.status == Status::Undefined && best_.outcome.status != Status::Undefined)
      return std::nullopt;
    return outcome;
  }

  // `refused` is called when it was fit to be tested, and did not fail.
  std::optional<std::vector<Difference>> judge(
      Runner& runner, const Case& candidate, absl::FunctionRef<void()> refused = [] {}) {
    const std::optional<Outcome> outcome = outcome_if_fit(runner, candidate);
    if (!outcome) return std::nullopt;
    ++tests_;
    auto wrong = interest_(runner, candidate, *outcome);
    if (!wrong) refused();
    return wrong;
  }

  // Nothing when the edits do not go together or make nothing simpler.
  std::optional<Case> build(const Subject& base, uint32_t shader,
                            std::span<const Edit> edits) const {
    try {
      Draft draft(base, shader);
      std::for_each(edits.rbegin(), edits.rend(), [&](const Edit& edit) { edit(draft); });
      Case candidate = std::move(draft).finish();
      // The reference tries only some of the ways in which a device may form subgroups.
      if (weight_of(candidate) < weight_ &&
          (had_free_subgroups_ || !sees_free_subgroups(candidate)))
        return candidate;
    } catch (const std::logic_error&) {  // NOLINT(bugprone-empty-catch): as good as invalid
    }
    return std::nullopt;
  }

  std::optional<size_t> attempt(const Subject& base, uint32_t shader, const Edits& edits,
                                std::span<const Chunk> chunks) {
    if (is_late()) return std::nullopt;
    std::vector<std::optional<Case>> candidates(chunks.size());
    std::vector<std::optional<std::vector<Difference>>> verdicts(chunks.size());
    std::vector<std::optional<Change>> changes(chunks.size());
    std::vector<std::optional<Change>> refused(chunks.size());
    const std::optional<size_t> taken = first_true(chunks.size(), [&](size_t i) {
      const size_t count = chunks[i].end - chunks[i].first;
      candidates[i] = build(base, shader, std::span(edits).subspan(chunks[i].first, count));
      if (!candidates[i]) return false;
      const Change& change = changes[i].emplace(base.test, *candidates[i]);
      if (refusals_.has(change, count > 1)) return false;
      if (trusted_ != nullptr) return outcome_if_fit(*runners_[i], *candidates[i]).has_value();
      verdicts[i] = judge(*runners_[i], *candidates[i], [&] { refused[i] = change; });
      return verdicts[i].has_value();
    });
    for (std::optional<Change>& change : refused)
      if (change) refusals_.add(std::move(*change));
    if (!taken) return taken;
    build_on(std::move(*candidates[*taken]));
    if (trusted_ != nullptr)
      untested_.push_back({best_.test, std::move(*changes[*taken]), trusted_});
    else
      vouch_for_best(std::move(*verdicts[*taken]));
    return taken;
  }

  bool take_one_of(const Subject& base, uint32_t shader, const Edits& edits) {
    for (size_t next = 0; next < edits.size();) {
      std::vector<Chunk> chunks;
      for (; next < edits.size() && chunks.size() < runners_.size(); ++next)
        chunks.push_back({next, next + 1});
      if (attempt(base, shader, edits, chunks)) return true;
    }
    return false;
  }

  void run_pass(const Pass& pass, uint32_t shader, size_t pieces) {
    Edits edits;
    const auto propose = [&] {
      edits = shader < best_.test.shaders.size() && !is_late() ? pass.propose(View(best_, shader))
                                                               : Edits();
      return edits.size();
    };
    if (pass.use == Together)
      try_halves(
          propose, pieces == SIZE_MAX ? 1 : propose() / pieces, runners_.size(),
          [&](std::span<const Chunk> chunks) { return attempt(best_, shader, edits, chunks); });
    else
      while (propose() != 0 && take_one_of(best_, shader, edits)) {
      }
  }

  // A stage's outputs can go only once the next one no longer reads them.
  void run_pass(const Pass& pass, size_t pieces) {
    if (pass.changes_resources && options_.module_only) return;
    for (uint32_t shader = size32(best_.test.shaders); shader-- > 0;)
      run_pass(pass, shader, pieces);
  }

  // One test for all their steps. Where that passes, the first step at fault is found by halving,
  // those before it stay, and its pass is not trusted again.
  bool run_on_trust(std::span<const Pass> passes, size_t pieces) {
    std::vector<Difference> wrong = best_.wrong;
    for (const Pass& pass : passes) {
      trusted_ = &pass;
      run_pass(pass, pieces);
    }
    trusted_ = nullptr;
    std::vector<Untested> steps = std::exchange(untested_, {});
    if (steps.empty()) return true;
    const auto still_fails = [&](const Untested& step) {
      ++tests_;
      auto seen = interest_(*runners_[0], step.test, interpret(step.test));
      if (!seen) return false;
      proven_ = step.test;
      wrong = std::move(*seen);
      return true;
    };
    if (still_fails(steps.back())) {
      vouch_for_best(std::move(wrong));
      return true;
    }
    const auto at_fault = std::partition_point(steps.begin(), steps.end() - 1, still_fails);
    distrusted_.insert(at_fault->pass->propose);
    refusals_.add(std::move(at_fault->change));
    adopt(proven_, std::move(wrong));
    return false;
  }

  bool run_each(std::span<const Pass> passes, size_t pieces) {
    const uint64_t before = weight_;
    const auto is_trusted = [&](const Pass& pass) {
      return (pass.risk == Low || (pass.risk == ToValues && best_.wrong.empty())) &&
             !distrusted_.contains(pass.propose);
    };
    for (auto next = passes.begin(); next != passes.end();) {
      const auto end = std::find_if_not(next, passes.end(), is_trusted);
      if (end == next)
        run_pass(*next++, pieces);
      else if (run_on_trust({next, end}, pieces))
        next = end;
    }
    return weight_ < before;
  }

  // Makes the first wrong value the output, which cuts away all that comes after it.
  bool look_inside() {
    for (uint32_t shader = 0;
         !best_.wrong.empty() && shader < best_.test.shaders.size() && !is_late(); ++shader) {
      std::optional<Probe> probe = make_probe(best_, shader);
      auto wrong = probe ? judge(*runners_[0], probe->test) : std::nullopt;
      if (!wrong) continue;
      const Subject probed = recorded(std::move(probe->test), std::move(*wrong));
      if (take_one_of(probed, shader, one_wrong_store(View(probed, shader)))) return true;
    }
    return false;
  }

  void spell_out_passes() {
    if (options_.optimizer == nullptr) return;
    Case spelled = best_.test;
    spelled.opt_passes = runners_[0]->toolbox().expand(*options_.optimizer, spelled.opt_passes);
    if (spelled.opt_passes == best_.test.opt_passes) return;
    if (auto wrong = judge(*runners_[0], spelled)) adopt(std::move(spelled), std::move(*wrong));
  }

  std::span<Runner* const> runners_;
  const Interest& interest_;
  const ReduceOptions& options_;
  Refusals own_refusals_;
  Refusals& refusals_;
  // The same as the best, unless there are untested steps between them.
  Case proven_;
  Subject best_;
  uint64_t weight_;
  const Pass* trusted_ = nullptr;
  std::vector<Untested> untested_;
  std::set<decltype(Pass::propose)> distrusted_;
  bool must_be_defined_;
  bool allows_poison_;
  bool had_free_subgroups_;
  uint64_t step_budget_;
  Clock::time_point started_ = now_but_for_turns();
  bool was_late_ = false;
  std::mutex mutex_;
  std::set<uint64_t> tried_;
  std::atomic<uint64_t> tests_ = 0;
};

}  // namespace

Reduction reduce(Case start, std::vector<Difference> wrong, std::span<Runner* const> runners,
                 const Interest& interest, const ReduceOptions& options) {
  return Reducer(std::move(start), std::move(wrong), runners, interest, options).run();
}

}  // namespace spvhunt
