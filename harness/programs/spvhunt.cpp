// The command line.

#include <fmt/format.h>
#include <malloc.h>

#include <CLI/CLI.hpp>
#include <charconv>

#include "harness/cli/commands.h"
#include "harness/cli/configuration.h"
#include "harness/cli/manual.h"
#include "harness/cli/output.h"
#include "reports/text/terminal.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

using Command = std::function<ExitStatus(const Arguments&)>;

// CLI11 would wrap a negative number round, clamp a huge one, and take 010 for octal.
template <class Number>
CLI::Option* add_number(CLI::App& app, const std::string& name, Number& into,
                        const std::string& help) {
  const auto as_decimal = [](std::string& text) -> std::string {
    uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc::result_out_of_range) return "\"" + text + "\" is too large";
    if (error != std::errc() || *end != '\0') return "\"" + text + "\" is no whole number";
    text = std::to_string(number);
    return "";
  };
  return app.add_option(name, into, help)
      ->transform(CLI::Validator(as_decimal, ""))
      ->type_name("N");
}

void add_repeated(CLI::App& app, const std::string& name, std::vector<std::string>& into,
                  const std::string& form, const std::string& help) {
  app.add_option(name, into, help)->type_name(form)->allow_extra_args(false);
}

// The type's name lists the choices, for --help and for the shells.
template <class Choices>
CLI::Option* add_choice(CLI::App& app, const std::string& name, std::string& into,
                        const Choices& choices, const std::string& help) {
  return app.add_option(name, into, help)->type_name(fmt::format("{}", fmt::join(choices, "|")));
}

void add_outcome_options(CLI::App& app, Arguments& a) {
  add_choice(app, "--fail-on", a.fail_on, fail_on_names,
             "Which findings make the exit status 1; by default any");
  app.add_option("--max-disk", a.max_disk, "Stop before the folder is larger")
      ->type_name("SIZE")
      ->capture_default_str();
}

void add_target_options(CLI::App& app, Arguments& a) {
  app.add_option("--config", a.config, "Targets and settings in TOML; options have the last word")
      ->type_name("FILE");
  add_repeated(app, "--icd", a.icds, "NAME=FILE.json", "Add a Vulkan driver by its ICD manifest");
  add_repeated(app, "--prefix", a.prefixes, "DIR", "Add the drivers and tools installed under DIR");
  add_repeated(app, "--tool", a.tools, "NAME='COMMAND {in} {out}'", "Add a SPIR-V to SPIR-V tool");
  add_repeated(app, "--env", a.variables, "TARGET:VARIABLE=VALUE", "Set a variable for one target");
  add_repeated(app, "--compile-only", a.compile_only, "NAME", "Only create pipelines on a driver");
  app.add_flag("--validation-layer", a.validation_layer,
               "Run drivers under the Khronos validation layer");
  app.add_flag("--parallel-gpu-compiles", a.parallel_gpu_compiles,
               "Give each job its own process on a GPU, which some drivers do not survive");
  app.add_flag("--repeat-gpu-hangs", a.repeat_gpu_hangs,
               "Repeat and reduce what hangs a GPU, and go on using it");
}

void add_routes(CLI::App& app, Arguments& a, const std::string& help) {
  add_repeated(app, "--route", a.routes, "ROUTE", help);
  add_target_options(app, a);
}

void add_generator_options(CLI::App& app, Arguments& a) {
  app.add_option("--corpus", a.corpus, "Make variants of the shaders in this folder")
      ->check(CLI::ExistingPath.description(""))
      ->type_name("DIR");
  add_number(app, "--size", a.size,
             "Instructions in a case, roughly; fuzz gives a draw three times as many")
      ->check(CLI::Range(1U, max_case_size))
      ->capture_default_str();
  app.add_option("--features", a.features,
                 "Only these; or all, without each -NAME and with each +NAME in every case: " +
                     feature_names())
      ->type_name("LIST");
  app.add_option("--spirv", a.spirv, "The newest SPIR-V version to use")
      ->type_name("VERSION")
      ->capture_default_str();
}

void add_input_options(CLI::App& app, Arguments& a) {
  app.add_option("INPUT", a.path,
                 "A case, a .spv, .spvasm, .comp or .amber file, or a folder of them")
      ->required()
      ->type_name("");
  add_repeated(app, "--buffer", a.input.buffers, "SET:BINDING=u32:1,2,3", "A buffer's contents");
  add_repeated(app, "--image", a.input.images, "SET:BINDING=X,Y,Z", "A made-up image's size");
  add_number(app, "--subgroup-size", a.input.subgroup_size, "Asks for full subgroups of this size");
  add_repeated(app, "--spec", a.input.specs, "ID=VALUE", "A specialization constant");
  app.add_option("--push", a.input.push, "Push constants")->type_name("u32:1,2");
  app.add_option("--groups", a.input.groups, "Workgroups to dispatch")->type_name("X,Y,Z");
  app.add_option("--entry", a.input.entry, "The entry point")->type_name("NAME");
  app.add_option("--opt-passes", a.input.opt_passes, "What opt runs instead of -O")
      ->type_name("'FLAGS'");
  add_number(app, "--seed", a.input.seed, "Fills the resources that are not given");
}

void add_jobs(CLI::App& app, Arguments& a, const std::string& what) {
  add_number(app, "--jobs", a.jobs, what + " at once; by default one for each core")
      ->check(CLI::Range(1U, max_jobs));
}

void add_campaign_options(CLI::App& fuzz, Arguments& a) {
  fuzz.add_option("--time", a.time, "How long, such as 90s, 10m or 8h; 60s without --count")
      ->type_name("TIME");
  add_number(fuzz, "--count", a.count, "How many cases")
      ->check(CLI::PositiveNumber.description(""));
  CLI::Option* seed = add_number(fuzz, "--seed", a.seed, "The first seed; by default a random one");
  add_jobs(fuzz, a, "Cases");
  fuzz.add_option("--shard", a.shard, "Take every Nth seed; I counts from 1")->type_name("I/N");
  fuzz.add_option("--known", a.known, "Start from another folder's findings")->type_name("DIR");
  fuzz.add_flag("--resume", a.resume, "Go on where a run with this seed and shard was cut off")
      ->needs(seed);
  fuzz.add_flag("--guided", a.guided, "Let libFuzzer choose the cases by the targets' coverage");
  fuzz.add_flag("--no-reduce", a.no_reduce, "Keep failures as they are found");
  fuzz.add_flag("--no-steer", a.no_steer,
                "Do not avoid known bugs, so that the cases depend on the seed alone");
  fuzz.add_flag("--no-recheck", a.no_recheck, "Do not replay the known findings first");
  add_repeated(fuzz, "--ignore", a.ignore_patterns, "PATTERN",
               "Ignore findings by id, or by a title such as 'cross*'");
  add_outcome_options(fuzz, a);
  add_generator_options(fuzz, a);
  fuzz.add_option("--out", a.out, "The campaign's folder")->type_name("DIR")->capture_default_str();
}

CommandHelp help_of(const CLI::App& app) {
  CommandHelp help{app.get_name(), app.get_description(), app.get_footer()};
  for (const CLI::Option* option : app.get_options()) {
    if (option == app.get_help_ptr()) continue;
    const std::string type = option->get_type_name();
    const std::string preset = option->get_default_str();
    // CLI11 appends what its checks say of themselves.
    const std::string value = type.starts_with("N:") ? "N" : type;
    const bool is_flag = option->get_expected_max() == 0;
    help.options.push_back(
        {option->get_name(), is_flag ? "" : value,
         option->get_description() +
             (is_flag || preset.empty() ? "" : " (default: " + preset + ")"),
         option->get_required(), option->get_expected_max() > 1,
         contains(value, '|') ? CLI::detail::split(value, '|') : std::vector<std::string>()});
  }
  for (const CLI::App* command : app.get_subcommands({}))
    help.commands.push_back(help_of(*command));
  return help;
}

ExitStatus print_text(const Arguments& arguments, const std::string& text) {
  if (arguments.json)
    print_json({{"text", text}});
  else
    fmt::print("{}", text);
  return NothingFound;
}

void add_commands(CLI::App& app, Arguments& a, Command& chosen) {
  const auto add = [&](const char* name, const Command& command, const char* summary,
                       const char* examples) -> CLI::App& {
    CLI::App& sub = *app.add_subcommand(name, summary);
    sub.footer(std::string("Examples:\n") + examples);
    sub.add_flag("--json", a.json, "Print one JSON document");
    sub.callback([&chosen, command] { chosen = command; });
    return sub;
  };
  const auto add_folder = [&](CLI::App& sub) {
    sub.add_option("DIR", a.path, "A campaign's folder")->required()->type_name("");
  };
  constexpr const char* default_routes =
      "Tools and then an executor, joined by +. By default each driver, and the tools before ref "
      "or a driver";

  add_target_options(add("targets", targets_command, "List the drivers and tools found",
                         "  spvhunt targets\n  spvhunt targets --icd mine=mesa/build/lvp_icd.json"),
                     a);

  CLI::App& gen = add("gen", gen_command, "Write generated cases to DIR/SEED/",
                      "  spvhunt gen --seed 1 --count 100 --out cases\n"
                      "  spvhunt gen --seed 7 --size 300 --features loops,int16 --out cases");
  add_number(gen, "--seed", a.seed, "The first seed")->required();
  add_number(gen, "--count", a.count, "How many consecutive seeds")
      ->check(CLI::PositiveNumber.description(""));
  add_generator_options(gen, a);
  gen.add_option("--out", a.out, "Where to write them")->required()->type_name("DIR");

  CLI::App& run =
      add("run", run_command, "Run an input and compare with the reference",
          "  spvhunt run cases/1\n"
          "  spvhunt run by-hand.spvasm --against twin.comp\n"
          "  spvhunt run shader.spvasm --buffer 0:0=u32:1,2,3 --route lavapipe\n"
          "  spvhunt run shader.spv --route opt@2023+ref --opt-passes='--ccp --loop-unroll'");
  add_input_options(run, a);
  CLI::Option* against =
      run.add_option("--against", a.against, "Compare with another implementation of the shader")
          ->type_name("INPUT");
  add_number(run, "--count", a.count, "How many random inputs --against tries; by default 200")
      ->check(CLI::PositiveNumber.description(""))
      ->needs(against);
  add_jobs(run, a, "The most inputs of a folder");
  add_routes(run, a, default_routes);
  run.add_flag("--git-bisect", a.git_bisect,
               "For git bisect run: 125 when the build cannot be tested, 128 on an error");

  CLI::App& fuzz = add("fuzz", fuzz_command, "Run a campaign",
                       "  spvhunt fuzz --time 8h --out nightly\n"
                       "  spvhunt fuzz --config nightly.toml --fail-on new\n"
                       "  spvhunt fuzz --guided --time 8h --route opt@cov+ref\n"
                       "  spvhunt fuzz --count 1000 --seed 1 --route lavapipe --no-steer\n"
                       "  spvhunt fuzz --tool mine='my-pass {in} -o {out}' --route mine+ref");
  add_campaign_options(fuzz, a);
  add_routes(fuzz, a, default_routes);

  CLI::App& reduce =
      add("reduce", reduce_command, "Shrink a failing input to DIR/case/",
          "  spvhunt reduce big.spv --route lavapipe --out small\n"
          "  spvhunt reduce big.spv --test ./still-crashes.sh --time 10m --out small");
  add_input_options(reduce, a);
  reduce
      .add_option("--test", a.test_command,
                  "Gets a .spv file's path, and exits with 0 if that is interesting")
      ->type_name("COMMAND");
  reduce.add_option("--time", a.time, "Stop after this long")->type_name("TIME");
  add_jobs(reduce, a, "Candidates");
  reduce.add_option("--out", a.out, "Where to write the result")->required()->type_name("DIR");
  add_routes(reduce, a, "The route on which it fails");

  CLI::App& findings = add("findings", findings_command, "List a campaign's findings, or show one",
                           "  spvhunt findings nightly\n  spvhunt findings nightly 3fa1");
  add_folder(findings);
  findings.add_option("ID", a.id, "A finding's id, or its start")->type_name("");

  CLI::App& report =
      add("report", report_command, "Write a campaign's bug bundles, its page and JUnit XML",
          "  spvhunt report nightly\n  spvhunt report nightly 3fa1");
  add_folder(report);
  report.add_option("ID", a.id, "Write only this finding's bundle")->type_name("");
  add_jobs(report, a, "The most findings");
  add_target_options(report, a);

  CLI::App& mark = add("mark", mark_command, "Set a finding's state",
                       "  spvhunt mark nightly 3fa1 reported --link https://example.org/issues/12");
  add_folder(mark);
  mark.add_option("ID", a.id, "A finding's id, or its start")->required()->type_name("");
  add_choice(mark, "STATE", a.state, std::array{"new", "reported", "fixed", "ignored"},
             "new, reported, fixed or ignored")
      ->required();
  mark.add_option("--link", a.link, "Where it was reported")->type_name("URL");

  CLI::App& recheck =
      add("recheck", recheck_command, "Replay a campaign's findings on today's targets",
          "  spvhunt recheck nightly");
  add_folder(recheck);
  add_jobs(recheck, a, "The most findings");
  add_target_options(recheck, a);

  CLI::App& merge = add("merge", merge_command, "Join campaign folders; safe to repeat",
                        "  spvhunt merge shard-1 shard-2 --out nightly");
  merge.add_option("DIR", a.paths, "The folders to read")->required()->type_name("");
  merge.add_option("--out", a.out, "The folder to add them to")->required()->type_name("DIR");
  add_outcome_options(merge, a);
  add_target_options(merge, a);

  CLI::App& bisect =
      add("bisect", bisect_command, "Find the first of several builds that fails on an input",
          "  spvhunt bisect nightly/findings/3fa1c0de/case lavapipe@22 mesa-24/lvp.json lavapipe\n"
          "  spvhunt bisect shader.spv builds/* --route opt+ref");
  add_input_options(bisect, a);
  bisect
      .add_option("BUILD", a.paths,
                  "Oldest first: targets, ICD manifests, or folders as for --prefix")
      ->required()
      ->type_name("");
  add_routes(bisect, a, "Each build takes the place of its like on this route");

  add(
      "manual",
      [&app](const Arguments& given) {
        return print_text(given, man_page(help_of(app), SPVHUNT_VERSION));
      },
      "Print the man page", "  spvhunt manual | man -l -");

  const auto complete = [&app](const Arguments& given) {
    if (given.shell != "bash" && given.shell != "zsh")
      throw BadInput("there is completion for bash and zsh");
    return print_text(given,
                      (given.shell == "zsh" ? zsh_completion : bash_completion)(help_of(app)));
  };
  add_choice(add("completion", complete, "Print a shell's completion script",
                 "  source <(spvhunt completion bash)"),
             "SHELL", a.shell, std::array{"bash", "zsh"}, "bash or zsh")
      ->required();
}

// The file describes a campaign. Other commands take its targets, and little else.
void configure(const CLI::App& command, Arguments& arguments) {
  apply_configuration(Path(arguments.config), arguments, [&](const std::string& option) {
    const std::string& name = command.get_name();
    return (name == "fuzz" || (name == "run" && option == "--route") ||
            (name == "merge" && (option == "--fail-on" || option == "--max-disk"))) &&
           command.count(option) == 0;
  });
}

int dispatch(int argc, char** argv) {
  Arguments arguments{.out = "campaign"};
  Command command = nullptr;
  CLI::App app("Finds bugs in Vulkan drivers and SPIR-V tools.", "spvhunt");
  app.set_version_flag("--version", "spvhunt " SPVHUNT_VERSION);
  app.add_flag("--json", arguments.json, "Print one JSON document");
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(34);
  app.footer(
      "Examples:\n  spvhunt fuzz --time 10m\n  spvhunt run shader.spv\n  spvhunt fuzz --help\n\n"
      "Exit status: 0 nothing found, 1 a finding, 2 wrong usage or bad input, 3 a fault in "
      "spvhunt.");
  add_commands(app, arguments, command);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw BadInput(fmt::format("{}; see --help", error.what()));
  }
  if (command == nullptr) throw BadInput("a command is needed, such as fuzz or run; see --help");
  if (!arguments.config.empty()) configure(*app.get_subcommands()[0], arguments);
  stop_on_signals();
  return command(arguments);
}

int complain(int status, const char* prefix, const std::exception& error) {
  std::fflush(stdout);
  std::fputs(("spvhunt: " + (prefix + printable(error.what())) + "\n").c_str(), stderr);
  return status;
}

int run(int argc, char** argv) try {
  // The interpreter takes and frees megabytes for each case. To map them anew each time is slow,
  // and stalls the other threads.
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  const int status = dispatch(argc, argv);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw BadInput("cannot write the output");
  return status;

} catch (const BadInput& error) {
  return complain(WrongUsage, "", error);
} catch (const std::filesystem::filesystem_error& error) {
  return complain(WrongUsage, "", error);
} catch (const Interrupted& error) {
  return complain(130, "", error);
} catch (const std::exception& error) {
  if (std::ferror(stdout) != 0) return complain(WrongUsage, "", error);
  return complain(OwnFault, "fault in spvhunt: ", error);
}

}  // namespace
}  // namespace spvhunt

int main(int argc, char** argv) {
  spvhunt::serve_if_worker(argc, argv);
  const int status = spvhunt::run(argc, argv);
  // git would take any other status for a bad commit.
  const bool is_error = status == spvhunt::WrongUsage || status == spvhunt::OwnFault;
  return is_error &&
                 spvhunt::contains(std::span(argv, argv + argc), std::string_view("--git-bisect"))
             ? spvhunt::AbortBisection
             : status;
}
