// What one `fuzz` command did.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "oracles/routes/judgement.h"

namespace spvhunt {

struct RouteTally {
  std::string route;
  std::map<std::string, uint64_t> verdicts;
  std::map<std::string, uint64_t> skips;  // the unsupported ones, by reason
  uint64_t known = 0;                     // failures that were an already known finding
  uint64_t avoided = 0;                   // cases that steering kept off the route
  // How many of the tested cases ran each opcode, and used each feature.
  std::map<std::string, uint64_t> opcodes;
  std::map<std::string, uint64_t> features;

  // Without the unsupported ones.
  uint64_t tested() const;
};

// The totals so far, at one moment.
struct Sample {
  double seconds = 0;
  uint64_t cases = 0;
  uint64_t instructions = 0;
  uint64_t new_findings = 0;
  double triage_seconds = 0;
  // By route.
  std::vector<uint64_t> tested;
  std::vector<uint64_t> known;
};

struct RunRecord {
  int64_t started = 0;  // Unix time
  double seconds = 0;
  uint32_t jobs = 0;
  uint64_t first_seed = 0;
  uint64_t cases = 0;
  uint64_t instructions = 0;
  double cpu_seconds = 0;
  double target_cpu_seconds = 0;
  double triage_seconds = 0;       // of all jobs' time: confirming, reducing and grouping
  uint64_t peak_memory_bytes = 0;  // of the parent
  uint64_t internal_faults = 0;
  uint64_t unrepeatable = 0;  // failures that no fresh worker showed again
  std::vector<RouteTally> routes;
  std::vector<std::string> new_findings;  // ids
  std::map<std::string, uint64_t> hits;   // by id
  std::vector<Sample> samples;
};

void to_json(nlohmann::json& json, const RunRecord& record);
void from_json(const nlohmann::json& json, RunRecord& record);

}  // namespace spvhunt
