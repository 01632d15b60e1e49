#include "oracles/routes/replies.h"

#include "oracles/targets/support.h"

namespace spvhunt {

Judgement judge(const Target& target, const Reply& reply) {
  return std::visit(
      Overloaded{
          [&](const Unsupported& skip) { return skipped(target, skip.reason); },
          [&](const Refused& error) {
            if (declines_feature(target, error.message)) return skipped(target, error.message);
            return Judgement{Verdict::Rejected, &target, 0, error.stage, error.message};
          },
          [&](const Crashed& crash) {
            return Judgement{Verdict::Crash, &target,      0,          crash.stage,
                             crash.message,  crash.signal, crash.stack};
          },
          [&](const TimedOut& hang) {
            return Judgement{Verdict::Hang, &target, 0, hang.stage, "", 0, hang.stack};
          },
          [](const auto&) { return Judgement(); },
      },
      reply);
}

Judgement skipped(const Target& target, const std::string& reason) {
  return {.verdict = Verdict::Unsupported, .message = target.label() + ": " + reason};
}

Judgement invalid_output(const Target& tool, std::string message) {
  return {.verdict = Verdict::InvalidOutput, .blame = &tool, .message = std::move(message)};
}

Judgement refused_glsl(const Target& cross, const std::string& log) {
  return invalid_output(cross, "the GLSL does not compile: " + log);
}

std::optional<std::string> why_not_run(const Target& last, const Case& test,
                                       const Outcome& reference) {
  if (auto reason = why_unsupported(last, test)) return reason;
  if (last.device.is_hardware && reference.status != Status::Defined)
    return "a GPU gets only what the reference has run to the end";
  return std::nullopt;
}

}  // namespace spvhunt
