// Each command returns its exit status, or throws BadInput.
#pragma once

#include "corpus/import/input.h"
#include "generators/generate.h"

namespace spvhunt {

class Store;
struct Finding;
struct JobLimits;
struct Night;

enum ExitStatus : uint8_t {
  NothingFound = 0,
  Found = 1,
  WrongUsage = 2,
  OwnFault = 3,
  // For `git bisect run`.
  SkipCommit = 125,
  AbortBisection = 128,
};

// Which findings make a campaign's exit status 1.
enum class FailOn : uint8_t { Any, New, NewOrBack, Never };
inline constexpr std::array<const char*, 4> fail_on_names{"any", "new", "new-or-back", "never"};

constexpr uint32_t max_jobs = 1024;

// The command line as it was typed. Each command reads the parts that it has options for.
struct Arguments {
  bool json = false;
  std::string config;
  std::vector<std::string> icds;
  std::vector<std::string> prefixes;
  std::vector<std::string> tools;
  std::vector<std::string> variables;
  std::vector<std::string> compile_only;
  bool validation_layer = false;
  bool repeat_gpu_hangs = false;
  bool parallel_gpu_compiles = false;

  std::string path;                // the input, or a campaign's folder
  std::vector<std::string> paths;  // folders to merge, or builds
  std::string out;
  InputOptions input;
  std::string against;
  bool git_bisect = false;
  std::vector<std::string> routes;

  std::optional<uint64_t> seed;
  std::optional<uint64_t> count;
  uint32_t size = default_case_size;
  std::string features = "all";
  std::string spirv = "1.6";
  std::string time;
  uint32_t jobs = 0;
  std::string shard = "1/1";
  bool no_reduce = false;
  bool no_steer = false;
  bool no_recheck = false;
  bool resume = false;
  bool guided = false;
  std::string corpus;
  std::string known;
  std::string max_disk = "10G";
  std::string fail_on = "any";
  std::vector<std::string> ignore_patterns;

  std::string test_command;
  std::string id;
  std::string state;
  std::string link;
  std::string shell;
};

ExitStatus targets_command(const Arguments& arguments);
ExitStatus gen_command(const Arguments& arguments);
ExitStatus run_command(const Arguments& arguments);
ExitStatus fuzz_command(const Arguments& arguments);
ExitStatus reduce_command(const Arguments& arguments);
ExitStatus findings_command(const Arguments& arguments);
ExitStatus report_command(const Arguments& arguments);
ExitStatus mark_command(const Arguments& arguments);
ExitStatus recheck_command(const Arguments& arguments);
ExitStatus merge_command(const Arguments& arguments);
ExitStatus bisect_command(const Arguments& arguments);

// Shared by several commands.
TargetOptions target_options(const Arguments& arguments);
// INPUT, which is refused if its behaviour is undefined.
Input defined_input(const Arguments& arguments, Toolbox& toolbox);
Profile wanted_profile(const Arguments& arguments);
// Nothing without --time.
std::optional<Seconds> time_limit(const Arguments& arguments);
// "500M" or "10GiB".
uint64_t parse_bytes(const std::string& text);
FailOn parse_fail_on(const std::string& name);
// A sentence for each --env that names no installed target.
std::vector<std::string> unused_environments(Catalog& catalog);
uint32_t job_count(const Arguments& arguments);
// For replaying a folder's findings.
JobLimits replay_jobs(const Arguments& arguments);
// The one that ID names, or all.
std::vector<Finding> chosen_findings(const Store& store, const Arguments& arguments);
// Found while any is neither fixed nor ignored.
ExitStatus status_for(const std::vector<Finding>& findings);
ExitStatus status_for(const Night& night, FailOn fail_on);

}  // namespace spvhunt
