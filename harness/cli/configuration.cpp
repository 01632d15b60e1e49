#include "harness/cli/configuration.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <numeric>

#include "spirv/support/errors.h"

namespace spvhunt {
namespace {

enum class Place : uint8_t { Top, Budget, Target };

// One value of the file.
struct Setting {
  const toml::node& node;
  const Path& file;
  std::string target;  // whose table it is in

  std::string text() const {
    if (!node.is_string()) throw BadInput("it must be text in quotes");
    if (contains(node.ref<std::string>(), '\0')) throw BadInput("it holds a null character");
    return node.ref<std::string>();
  }
  // For such as 90 beside "90s".
  std::string text_or_number() const {
    if (node.is_integer()) return std::to_string(node.ref<int64_t>());
    return node.is_floating_point() ? fmt::format("{:#}", node.ref<double>()) : text();
  }
  bool flag() const {
    if (!node.is_boolean()) throw BadInput("it must be true or false");
    return node.ref<bool>();
  }
  template <class Number>
  Number number(Number most) const {
    const int64_t value = node.value_exact<int64_t>().value_or(0);
    if (value < 1 || static_cast<uint64_t>(value) > most)
      throw BadInput(fmt::format("it must be a whole number from 1 to {}", most));
    return static_cast<Number>(value);
  }
  // A timer or a batch job starts in any folder.
  std::string path() const {
    const std::string given = text();
    const char* home = std::getenv("HOME");
    if (given.empty()) throw BadInput("it is empty");
    return given.starts_with("~/") && home != nullptr ? Path(home) / given.substr(2)
                                                      : file.parent_path() / given;
  }
  // A lone item needs no brackets.
  std::vector<std::string> list(std::string (Setting::*read)() const = &Setting::text) const {
    if (!node.is_array()) return {(this->*read)()};
    std::vector<std::string> items;
    for (const toml::node& item : *node.as_array()) items.push_back((Setting{item, file}.*read)());
    return items;
  }
};

// The command line's own entry for that name stays.
void add_unless_given(std::vector<std::string>& entries, const std::string& name,
                      const std::string& value) {
  if (std::ranges::none_of(entries, [&](const auto& each) { return each.starts_with(name + "="); }))
    entries.push_back(name + "=" + value);
}

void append(std::vector<std::string>& to, const std::vector<std::string>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

void read_variables(const Setting& given, Arguments& into) {
  if (!given.node.is_table()) throw BadInput("it must be a table, such as { NAME = \"value\" }");
  for (const auto& [name, value] : *given.node.as_table()) {
    if (name.empty() || contains(name.str(), '='))
      throw BadInput(fmt::format("\"{}\" cannot name a variable", name.str()));
    add_unless_given(into.variables, fmt::format("{}:{}", given.target, name.str()),
                     value.is_boolean() ? fmt::to_string(value.ref<bool>())
                                        : Setting{value, given.file}.text_or_number());
  }
}

struct Key {
  Place place;
  std::string_view name;
  // The one that it stands for. Empty where the file and the command line add up.
  const char* option;
  void (*read)(const Setting& given, Arguments& into);
};

// Those that are parsed later are parsed here too, so that an error can name its line.
constexpr Key keys[] = {
    {Place::Top, "out", "--out", [](const Setting& s, Arguments& a) { a.out = s.path(); }},
    {Place::Top, "routes", "--route",
     [](const Setting& s, Arguments& a) {
       a.routes = s.list();
       if (a.routes.empty()) throw BadInput("it is empty; leave it out to test the default routes");
     }},
    {Place::Top, "features", "--features",
     [](const Setting& s, Arguments& a) {
       a.features = fmt::format("{}", fmt::join(s.list(), ","));
       if (a.features.empty()) throw BadInput("it is empty; write \"all\" or \"none\"");
       wanted_profile(a);
     }},
    {Place::Top, "spirv", "--spirv",
     [](const Setting& s, Arguments& a) {
       a.spirv = s.text_or_number();
       wanted_profile(a);
     }},
    {Place::Top, "size", "--size",
     [](const Setting& s, Arguments& a) { a.size = s.number(max_case_size); }},
    {Place::Top, "reduce", "--no-reduce",
     [](const Setting& s, Arguments& a) { a.no_reduce = !s.flag(); }},
    {Place::Top, "steer", "--no-steer",
     [](const Setting& s, Arguments& a) { a.no_steer = !s.flag(); }},
    {Place::Top, "recheck", "--no-recheck",
     [](const Setting& s, Arguments& a) { a.no_recheck = !s.flag(); }},
    {Place::Top, "guided", "--guided", [](const Setting& s, Arguments& a) { a.guided = s.flag(); }},
    {Place::Top, "corpus", "--corpus", [](const Setting& s, Arguments& a) { a.corpus = s.path(); }},
    {Place::Top, "fail_on", "--fail-on",
     [](const Setting& s, Arguments& a) { parse_fail_on(a.fail_on = s.text()); }},
    {Place::Top, "ignore", "",
     [](const Setting& s, Arguments& a) { append(a.ignore_patterns, s.list()); }},
    {Place::Top, "prefixes", "",
     [](const Setting& s, Arguments& a) { append(a.prefixes, s.list(&Setting::path)); }},
    {Place::Top, "validation_layer", "",
     [](const Setting& s, Arguments& a) { a.validation_layer |= s.flag(); }},
    {Place::Top, "repeat_gpu_hangs", "",
     [](const Setting& s, Arguments& a) { a.repeat_gpu_hangs |= s.flag(); }},
    {Place::Top, "parallel_gpu_compiles", "",
     [](const Setting& s, Arguments& a) { a.parallel_gpu_compiles |= s.flag(); }},
    {Place::Top, "budget"},
    {Place::Top, "targets"},
    {Place::Budget, "time", "--time",
     [](const Setting& s, Arguments& a) {
       a.time = s.text_or_number();
       if (!time_limit(a)) throw BadInput("it is empty");
     }},
    {Place::Budget, "count", "--count",
     [](const Setting& s, Arguments& a) { a.count = s.number<uint64_t>(INT64_MAX); }},
    {Place::Budget, "jobs", "--jobs",
     [](const Setting& s, Arguments& a) { a.jobs = s.number(max_jobs); }},
    {Place::Budget, "disk", "--max-disk",
     [](const Setting& s, Arguments& a) { parse_bytes(a.max_disk = s.text_or_number()); }},
    {Place::Target, "icd", "",
     [](const Setting& s, Arguments& a) { add_unless_given(a.icds, s.target, s.path()); }},
    {Place::Target, "command", "",
     [](const Setting& s, Arguments& a) {
       check_tool(s.target, s.text());
       add_unless_given(a.tools, s.target, s.text());
     }},
    {Place::Target, "compile_only", "",
     [](const Setting& s, Arguments& a) {
       if (s.flag()) a.compile_only.push_back(s.target);
     }},
    {Place::Target, "env", "", read_variables},
};

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 0; i < to.size(); ++i) {
      const size_t changed =
          diagonal + (std::tolower(static_cast<unsigned char>(letter)) == to[i] ? 0 : 1);
      diagonal = std::exchange(row[i + 1], std::min({changed, row[i] + 1, row[i + 1] + 1}));
    }
  }
  return row.back();
}

// A key that is spelled right may only stand in the wrong table.
std::string nearest_key(std::string_view name, Place place) {
  const Key& nearest = *std::ranges::min_element(keys, {}, [&](const Key& key) {
    return 2 * edit_distance(name, key.name) * (key.place == place ? 1 : 2) +
           (key.place == place ? 0 : 1);
  });
  constexpr const char* places[] = {" before the first table", " in [budget]",
                                    " in [targets.NAME]"};
  return fmt::format("\"{}\"{}", nearest.name,
                     nearest.place == place ? "" : places[word(nearest.place)]);
}

class Reader {
 public:
  Reader(const Path& file, Arguments& arguments,
         absl::FunctionRef<bool(const std::string&)> is_wanted)
      : file_(file), arguments_(arguments), is_wanted_(is_wanted) {}

  void read(const toml::table& table, Place place, const std::string& target = "") {
    for (const auto& [name, node] : table) {
      const std::string_view spelled = name.str();
      const Key* key = std::ranges::find_if(
          keys, [&](const Key& each) { return each.place == place && each.name == spelled; });
      if (key == std::end(keys))
        fail(name, fmt::format("unknown key \"{}\"; did you mean {}?", spelled,
                               nearest_key(spelled, place)));
      if (key->read != nullptr)
        read_value(*key, name, {node, file_, target});
      else if (spelled == "budget")
        read(table_at(name, node, "[budget]"), Place::Budget);
      else
        read_targets(table_at(name, node, "[targets.NAME]"));
    }
  }

 private:
  void read_value(const Key& key, const toml::key& name, const Setting& setting) {
    Arguments unused;
    try {
      key.read(setting, *key.option == '\0' || is_wanted_(key.option) ? arguments_ : unused);
    } catch (const BadInput& error) {
      fail(name, fmt::format("{}: {}", key.name, error.what()));
    }
  }

  void read_targets(const toml::table& targets) {
    for (const auto& [name, node] : targets) {
      const toml::table& target = table_at(name, node, "[targets.NAME]");
      if (name.str().find_first_of("=:") != std::string_view::npos)
        fail(name, fmt::format("\"{}\" cannot name a target", name.str()));
      if (target.contains("icd") && target.contains("command"))
        fail(name, "a target has either an icd or a command");
      read(target, Place::Target, std::string(name.str()));
    }
  }

  const toml::table& table_at(const toml::key& name, const toml::node& node,
                              const char* form) const {
    if (!node.is_table())
      fail(name, fmt::format("\"{}\" must be a table; write {}", name.str(), form));
    return *node.as_table();
  }

  [[noreturn]] void fail(const toml::key& at, const std::string& complaint) const {
    throw BadInput(
        fmt::format("{}, line {}: {}", file_.string(), at.source().begin.line, complaint));
  }

  const Path& file_;
  Arguments& arguments_;
  absl::FunctionRef<bool(const std::string&)> is_wanted_;
};

}  // namespace

void apply_configuration(const Path& file, Arguments& arguments,
                         absl::FunctionRef<bool(const std::string& option)> is_wanted) try {
  Reader(file, arguments, is_wanted).read(toml::parse(read_text(file)), Place::Top);
} catch (const toml::parse_error& error) {
  throw BadInput(fmt::format("{}, line {}: this is not TOML in UTF-8: {}", file.string(),
                             error.source().begin.line, error.description()));
}

}  // namespace spvhunt
