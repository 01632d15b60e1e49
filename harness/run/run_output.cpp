#include "harness/run/run_output.h"

#include <fmt/format.h>

#include "oracles/worker/stack.h"
#include "reports/text/terminal.h"
#include "spirv/images/texels.h"

namespace spvhunt {
namespace {

constexpr size_t most_words_shown = 16;
constexpr size_t most_expects_shown = 12;
constexpr size_t most_differences_listed = 1000;

Json expects_json(const std::vector<ExpectResult>& expects) {
  Json list = Json::array();
  for (const auto& [line, status, message] : expects)
    list.push_back({{"line", line}, {"status", to_string(status)}, {"message", message}});
  return list;
}

void add_images(const Case& test, Json& json) {
  for (const Image& each : test.images)
    json["images"][buffer_label(test, each.buffer)] = {
        {"kind", spelling(each.kind)}, {"format", format_info(each.format).name},
        {"extent", each.extent},       {"layers", each.layers},
        {"levels", each.levels},       {"samples", each.samples}};
}

Json reference_json(const Case& test, const Examination& exam) {
  const Outcome& reference = exam.reference;
  Json json{{"status", to_string(reference.status)}, {"buffers", Json::object()}};
  if (!exam.expects.empty()) json["expects"] = expects_json(exam.expects);
  if (!exam.poison.empty()) json["stores_undefined"] = exam.poison;
  add_images(test, json);
  if (reference.status != Status::Defined) {
    json["reason"] = exam.reason;
    return json;
  }
  for (uint32_t i = 0; i < test.buffers.size(); ++i) {
    Json& words = json["buffers"][buffer_label(test, i)] = Json::array();
    for (size_t at = 0; at * 4 < test.buffers[i].bytes.size(); ++at) {
      const std::optional<uint32_t> value = reference.buffers[i].word_at(at);
      words.push_back(value ? Json(*value) : Json());
    }
    // JSON has no infinity and no NaN, so such a bound is null.
    for (const auto& [offset, range] : reference.buffers[i].ranges)
      json["floats"][buffer_label(test, i)].push_back(
          {{"byte", offset}, {"width", range.width}, {"low", range.low}, {"high", range.high}});
    for (const auto& [position, range] : reference.buffers[i].fields)
      json["fields"][buffer_label(test, i)].push_back(
          {{"bit", position}, {"width", range.bits}, {"low", range.low}, {"high", range.high}});
  }
  return json;
}

Json result_json(const Case& test, const RouteResult& result) {
  const Judgement& seen = result.judgement;
  Json json{{"route", result.route},
            {"verdict", to_string(seen.verdict)},
            {"blame", seen.blame != nullptr ? Json(seen.blame->name) : Json()},
            {"message", seen.message}};
  if (!result.expects.empty()) json["expects"] = expects_json(result.expects);
  if (!seen.failed() || seen.blame == nullptr) return json;
  json["blame_version"] = seen.blame->version;
  json["repeats"] = {{"failed", result.rate.failures}, {"run", result.rate.runs}};
  if (!seen.activity.empty()) json["stage"] = seen.activity;
  if (seen.signal != 0) json["signal"] = signal_name(seen.signal);
  for (const StackFrame& frame : seen.stack) json["stack"].push_back(to_string(frame));
  for (const Difference& each :
       std::span(seen.differences)
           .first(std::min(seen.differences.size(), most_differences_listed))) {
    json["differences"].push_back({{"buffer", buffer_label(test, each.buffer)},
                                   {"word", each.word},
                                   {"expected", each.expected},
                                   {"actual", each.actual}});
    if (const std::string texel = texel_text(test, each); !texel.empty())
      json["differences"].back()["texel"] = texel;
  }
  return json;
}

Json buffers_json(const Case& test, const std::vector<Bytes>& contents) {
  Json json = Json::object();
  for (uint32_t i = 0; i < contents.size(); ++i)
    json[buffer_label(test, i)] = to_words(contents[i]);
  return json;
}

Json word_json(const Case& test, const Difference& where) {
  return {{"buffer", buffer_label(test, where.buffer)},
          {"word", where.word},
          {"values", {where.expected, where.actual}}};
}

std::string word_text(uint32_t value) { return fmt::format("{0} ({0:#010x})", value); }

// Without states, every word is known.
std::string words_line(const std::string& label, ExpectedBuffer buffer) {
  buffer.states.resize(buffer.bytes.size(), ByteState::Exact);
  const size_t count = (buffer.bytes.size() + 3) / 4;
  std::vector<std::string> words;
  for (size_t at = 0; at < std::min(count, most_words_shown); ++at) {
    const std::optional<uint32_t> value = buffer.word_at(at);
    const auto range = buffer.ranges.find(static_cast<uint32_t>(at * 4));
    const bool is_bounded = range != buffer.ranges.end() && range->second.width == 32;
    words.push_back(value        ? std::to_string(*value)
                    : is_bounded ? "[" + to_string(range->second) + "]"
                                 : "?");
  }
  return fmt::format("  {} = {}{}\n", label, fmt::join(words, " "),
                     count > most_words_shown ? fmt::format(" ... ({} words)", count) : "");
}

// The first texels of an image, each component as a shader would read it.
std::string texels_line(const std::string& label, const Image& image,
                        const ExpectedBuffer& buffer) {
  const FormatInfo& format = format_info(image.format);
  const uint32_t count = size32(buffer.bytes) / format.bytes;
  const uint32_t shown = std::min<uint32_t>(count, most_words_shown / format.components);
  std::string text = fmt::format("  {} ({}) =", label, image_text(image));
  for (uint32_t i = 0; i < shown; ++i) {
    const Texel texel = read_texel(format, buffer, i * format.bytes);
    std::vector<std::string> parts;
    for (const Interval& each : std::span(texel).first(format.components))
      parts.push_back(!each.is_known()      ? "?"
                      : format.is_integer() ? fmt::format("{:.0f}", each.low)
                      : each.is_point()     ? fmt::format("{:.7g}", each.low)
                                            : fmt::format("~{:.3g}", (each.low + each.high) / 2));
    text += fmt::format(fmt::runtime(parts.size() == 1 ? " {}" : " ({})"), fmt::join(parts, " "));
  }
  return text + (shown < count ? fmt::format(" ... ({} texels)\n", count) : "\n");
}

std::string contents_line(const Case& test, uint32_t index, ExpectedBuffer buffer) {
  buffer.states.resize(buffer.bytes.size(), ByteState::Exact);
  const auto image = std::ranges::find(test.images, index, &Image::buffer);
  return image != test.images.end() ? texels_line(buffer_label(test, index), *image, buffer)
                                    : words_line(buffer_label(test, index), buffer);
}

std::string expects_text(const std::vector<ExpectResult>& expects) {
  if (expects.empty()) return "";
  std::string details;
  size_t others = 0;
  for (const auto& [line, status, message] : expects)
    if (status != ExpectStatus::Met && others++ < most_expects_shown)
      details += fmt::format("  line {}: {}\n", line, message);
  return fmt::format("  EXPECT: {} of {} met\n{}", expects.size() - others, expects.size(),
                     details);
}

// With the buffers that the shader changed.
std::string reference_text(const Case& test, const Examination& exam) {
  const Outcome& reference = exam.reference;
  if (reference.status == Status::Undefined)
    return exam.expects.empty() ? ""
                                : "reference: undefined; with one workgroup at a time:\n" +
                                      expects_text(exam.expects);
  if (reference.status == Status::Unsupported)
    return "reference: " + exam.reason + "\n" + expects_text(exam.expects);
  std::string text = "reference: defined\n";
  for (uint32_t i = 0; i < test.buffers.size(); ++i)
    if (reference.buffers[i].bytes != test.buffers[i].bytes)
      text += contents_line(test, i, reference.buffers[i]);
  if (reference.stored_poison())
    text += "  The shader stores undefined values; those words are not compared.\n";
  if (!exam.poison.empty()) text += "  " + exam.poison + "\n";
  return text + expects_text(exam.expects);
}

std::string result_text(const Case& test, const RouteResult& result) {
  const Judgement& seen = result.judgement;
  return fmt::format(
      "{}: {}{}{}\n{}{}", result.route, to_string(seen.verdict),
      seen.blame != nullptr ? ", in " + seen.blame->full_name() : "",
      result.rate.failures != result.rate.runs
          ? fmt::format(", repeats {} times in {}", result.rate.failures, result.rate.runs)
          : "",
      failure_details(test, seen), expects_text(result.expects));
}

std::string excuse_text(const std::string& excuse) {
  return fmt::format("  That is no finding: {}.\n", excuse);
}

std::string drivers_text(const Case& test, const DriverComparison& drivers) {
  const auto& [likeness, first, excuse] = drivers.comparison;
  const std::string text =
      fmt::format("Without the reference, the drivers were compared with each other: {}.\n",
                  fmt::join(drivers.routes, ", "));
  if (likeness == Likeness::Same) return text + "  They agree.\n";
  if (likeness == Likeness::Close) return text + "  They agree, but for the rounding of floats.\n";
  return fmt::format("{}  They disagree at {} word {}: {} gives {}, and {} gives {}.\n{}", text,
                     buffer_label(test, first.buffer), first.word, drivers.routes[0],
                     word_text(first.expected), drivers.other, word_text(first.actual),
                     likeness == Likeness::Inconclusive
                         ? excuse_text(excuse)
                         : "  Nobody is blamed: the shader itself may be undefined.\n");
}

std::string difference_text(const TwinReport& report, const std::array<Path, 2>& names) {
  const auto& [where, undefined, excuse] = *report.difference;
  const Case& test = report.sides[0].test;
  std::string text = "They differ";
  if (where) text += fmt::format(" at {} word {}", buffer_label(test, where->buffer), where->word);
  text += ":\n";
  for (size_t side = 0; side < 2; ++side)
    text += fmt::format("  {} {}\n", names[side].string(),
                        !undefined[side].empty() ? undefined[side]
                        : where ? "gives " + word_text(side == 0 ? where->expected : where->actual)
                                : "is defined");
  if (!excuse.empty()) text += excuse_text(excuse);
  text += fmt::format("The input, which --seed {} --count 1 repeats:\n", report.seed);
  for (uint32_t i = 0; i < test.buffers.size(); ++i)
    text += contents_line(test, i, {test.buffers[i].bytes});
  for (const Pipeline& pipeline : test.pipelines)
    if (!pipeline.push_constants.empty()) text += words_line("push", {pipeline.push_constants});
  return text;
}

}  // namespace

Json examination_json(const Case& test, const Examination& exam) {
  Json json{{"reference", reference_json(test, exam)}, {"results", Json::array()}};
  for (const RouteResult& result : exam.results) {
    json["results"].push_back(result_json(test, result));
    if (exam.reference.status != Status::Defined && !result.judgement.outputs.empty())
      json["results"].back()["buffers"] = buffers_json(test, result.judgement.outputs);
  }
  if (!exam.drivers) return json;
  const auto& [likeness, first, excuse] = exam.drivers->comparison;
  Json& compared = json["comparison"];
  compared = {
      {"status", to_string(likeness)}, {"routes", exam.drivers->routes}, {"excuse", excuse}};
  if (likeness <= Likeness::Close) return json;
  compared["difference"] = word_json(test, first);
  compared["difference"]["routes"] = std::array{exam.drivers->routes[0], exam.drivers->other};
  return json;
}

std::string examination_text(const Case& test, const Examination& exam) {
  std::string text = reference_text(test, exam);
  bool has_values = exam.reference.status == Status::Defined;
  for (const RouteResult& result : exam.results) {
    text += result_text(test, result);
    // The first driver's buffers stand in for the reference's.
    const std::vector<Bytes>& outputs = result.judgement.outputs;
    if (outputs.empty() || std::exchange(has_values, true)) continue;
    for (uint32_t i = 0; i < outputs.size(); ++i)
      if (outputs[i] != test.buffers[i].bytes) text += contents_line(test, i, {outputs[i]});
  }
  return printable(exam.drivers ? text + drivers_text(test, *exam.drivers) : text);
}

Json twins_json(const TwinReport& report, const std::array<Path, 2>& names) {
  const Case& test = report.sides[0].test;
  Json json = examination_json(test, report.exams[0]);
  Json& against = json["against"] = examination_json(report.sides[1].test, report.exams[1]);
  against.update({{"input", names[1].string()},
                  {"status", report.compared == 0 ? "inconclusive" : to_string(report.likeness)},
                  {"executor", report.executor},
                  {"compared", report.compared},
                  {"skipped", report.skipped},
                  {"open_words", report.open_words},
                  {"seed", report.seed}});
  if (!report.difference) return json;
  const auto& [where, undefined, excuse] = *report.difference;
  Json& difference = against["difference"] = where ? word_json(test, *where) : Json::object();
  difference["undefined"] = undefined;
  difference["excuse"] = excuse;
  for (uint32_t i = 0; i < test.buffers.size(); ++i)
    difference["buffers"][buffer_label(test, i)] = to_words(test.buffers[i].bytes);
  difference["push_constants"] = to_words(test.pipelines[0].push_constants);
  return json;
}

std::string twins_text(const TwinReport& report, const std::array<Path, 2>& names) {
  std::string text = fmt::format("Compared {} with {} on {} random input{}, on {}.\n",
                                 names[0].string(), names[1].string(), report.compared,
                                 report.compared == 1 ? "" : "s", report.executor);
  if (report.executor != "ref")
    text += "The reference cannot run both, so nothing has shown that they are defined.\n";
  if (report.skipped != 0 && report.compared != 0)
    text += fmt::format("{} more were skipped; the first since {}\n", report.skipped,
                        report.why_skipped);
  if (report.open_words != 0)
    text +=
        fmt::format("{} words had no one right value, and were not compared.\n", report.open_words);
  if (report.difference)
    text += difference_text(report, names);
  else if (report.compared != 0)
    text += report.likeness == Likeness::Same ? "No difference.\n"
                                              : "No difference but the rounding of floats.\n";
  for (size_t side = 0; side < 2; ++side)
    if (report.exams[side].found_something())
      text += fmt::format("{} with --seed {}:\n{}", names[side].string(), report.seed,
                          examination_text(report.sides[side].test, report.exams[side]));
  return printable(text);
}

}  // namespace spvhunt
