#include "reports/bundle/bundle.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include "corpus/cases/case_folder.h"
#include "corpus/cases/json.h"
#include "corpus/cases/replace_folder.h"
#include "oracles/tools/assembly.h"
#include "reports/bundle/archive.h"
#include "reports/bundle/report.h"
#include "reports/reproducers/amber.h"
#include "reports/reproducers/program.h"
#include "reports/text/privacy.h"
#include "reports/text/template.h"
#include "reports/text/terminal.h"
#include "spirv/module/binary.h"
#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

namespace fs = std::filesystem;

constexpr size_t most_differences = 16;

std::string case_stamp(const Finding& finding, const Case& test) {
  return fmt::format("{:016x}", digest(finding.route, digest(test)));
}

// Covers what the report says of the finding and can change while its case stays.
std::string finding_stamp(const Finding& finding) {
  std::string facts = finding.title + (finding.first_wrong ? finding.first_wrong->text : "");
  for (const auto& [target, verdict] : finding.sightings) facts += target + verdict;
  return fmt::format("{:016x}", digest(facts));
}

Json manifest_of(const Evidence& evidence) {
  const Finding& finding = evidence.finding;
  const std::vector<Difference>& all = evidence.replay.differences;
  Json differences = Json::array();
  for (const Difference& each : std::span(all).first(std::min(all.size(), most_differences)))
    differences.push_back({{"buffer", buffer_label(evidence.test, each.buffer)},
                           {"word", each.word},
                           {"texel", texel_text(evidence.test, each)},
                           {"expected", each.expected},
                           {"actual", each.actual}});
  Json captions = Json::array();
  for (const Pictures& each : evidence.pictures) captions.push_back(each.caption);
  return {{"id", finding.id},
          {"title", finding.title},
          {"route", finding.route},
          {"verdict", to_string(finding.verdict)},
          {"replayed", evidence.why_not_replayed.empty()},
          {"why_not_replayed", evidence.why_not_replayed},
          {"amber_shows_bug", amber_shows_bug(evidence)},
          {"differences", differences},
          {"pictures", captions},
          {"wrong_words", all.size()}};
}

void write_stage_outputs(const Judgement& replay, const Path& folder) {
  for (const auto& [name, contents] : replay.artifacts) {
    write_file(folder / name, contents);
    if (!name.ends_with(".spv")) continue;
    try {
      write_file(folder / (name + "asm"), disassemble(parse_module(contents)));
    } catch (const BadInput&) {  // NOLINT(bugprone-empty-catch): invalid output may have no text
    }
  }
}

void write_pictures(const std::vector<Pictures>& pictures, const Path& folder) {
  for (size_t i = 0; i < pictures.size(); ++i)
    for (size_t kind = 0; kind < std::size(picture_kinds); ++kind)
      write_file(folder / picture_file(i, picture_kinds[kind]), pictures[i].pngs[kind]);
}

void write_reproducers(const Evidence& evidence, const StockCommands& commands,
                       const Path& folder) {
  const std::string& title = evidence.finding.title;
  const Case& test = evidence.test;
  write_file(folder / "reproducer.cpp", reproducer_program(title, test, evidence.reference));
  if (evidence.lowered)
    write_file(folder / "reproducer-2d.cpp",
               reproducer_program(title, *evidence.lowered, evidence.reference));
  if (evidence.gl && !evidence.gl->plans.empty()) {
    write_file(folder / "gl-reproducer.cpp",
               gl_reproducer_program(title, *evidence.gl, test, evidence.reference));
    for (size_t i = 0; i < evidence.gl->bound_modules.size(); ++i)
      write_file(folder / bound_module_name(i),
                 to_bytes(write_module(evidence.gl->bound_modules[i])));
  }
  write_file(folder / "reproduce.sh", reproducer_script(evidence, commands));
  fs::permissions(folder / "reproduce.sh",
                  fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                  fs::perm_options::add);
  if (commands.use_cross) write_file(folder / "spirv-cross.c", embedded_file("spirv-cross.c"));
  if (why_not_amber(test) || evidence.breaks_rule()) return;
  Passes passes;
  if (amber_shows_bug(evidence) && evidence.stages[0].role == Role::Optimizer)
    passes = test.opt_passes.empty() ? Passes{"-O"} : test.opt_passes;
  write_file(folder / "test.amber", amber_script(title, test, evidence.reference, passes));
}

}  // namespace

Json Bundle::manifest() const {
  const Path file = folder / "bundle.json";
  const Json parsed =
      fs::is_regular_file(file) ? Json::parse(read_text(file), nullptr, false) : Json();
  return parsed.is_object() ? parsed : Json::object();
}

void Bundle::check_place() const {
  if (fs::exists(folder) && !fs::exists(folder / "bundle.json") && !fs::is_empty(folder))
    throw BadInput(fmt::format("{} is in the way and is no bundle", folder.string()));
}

void write_bundle(Runner& runner, const Finding& finding, const Case& test, const Case& original,
                  const Bundle& bundle) {
  bundle.check_place();
  const Evidence evidence = gather_evidence(runner, finding, test);
  Json manifest = manifest_of(evidence);
  manifest["case_stamp"] = case_stamp(finding, test);
  manifest["finding_stamp"] = finding_stamp(finding);
  Json earlier = bundle.manifest();
  // Without the targets, not even the device and the system could be told again.
  const bool is_elsewhere = std::ranges::count(evidence.stages, nullptr, &Stage::installed) != 0;
  const bool keeps_earlier = manifest["replayed"] == false &&
                             (earlier["replayed"] == true || is_elsewhere) &&
                             earlier["case_stamp"] == manifest["case_stamp"];
  const auto archive = [&](const Path& folder) {
    write_archive(folder, "bug-" + finding.id,
                  finding.first_seen != 0 ? finding.first_seen : std::time(nullptr),
                  bundle.archive);
  };
  if (keeps_earlier) return archive(bundle.folder);

  const Path draft = bundle.folder.string() + ".draft";
  const StockCommands commands = stock_commands(evidence);
  replace_case(evidence.test, draft);
  replace_case(anonymous(original), draft / "original");
  write_stage_outputs(evidence.replay, draft / "stages");
  write_pictures(evidence.pictures, draft);
  write_reproducers(evidence, commands, draft);
  write_file(draft / "report.md", report_text(evidence, commands));
  write_file(draft / "bundle.json", json_text(manifest, 2) + "\n");
  // The folder comes last: until then its manifest is outdated, and all is written again.
  archive(draft);
  replace_folder(draft, bundle.folder);
}

void update_bundle(Runner& runner, const Store& store, const std::string& id, Refresh when) {
  const Path parent = store.folder_of({.id = id});
  // Opened for writing, or else NFS would not lock it.
  const Descriptor lock(open((parent / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  flock(lock.get(), LOCK_EX);
  const Finding finding = store.find(id);
  const Case test = load_case(store.case_of(finding));
  const Bundle bundle(parent);
  Json earlier = bundle.manifest();
  if (when == Refresh::Always || !fs::exists(bundle.archive) ||
      earlier["case_stamp"] != case_stamp(finding, test) ||
      earlier["finding_stamp"] != finding_stamp(finding))
    write_bundle(runner, finding, test, load_case(store.original_of(finding)), bundle);
}

}  // namespace spvhunt
