// Turns the Khronos grammars into the tables that spirv/grammar/grammar.cpp includes.
// Usage: write_grammar_tables CORE.json GLSL.json OUT

#include <fmt/format.h>

#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace {

using Json = nlohmann::json;

uint32_t number(const Json& value) {
  if (value.is_number()) return value;
  return static_cast<uint32_t>(std::stoul(value.get<std::string>(), nullptr, 0));
}

std::string form_of(const Json& kind) {
  static const std::map<std::string, std::string> special = {
      {"LiteralString", "String"},
      {"LiteralContextDependentNumber", "TypedLiteral"},
      {"LiteralSpecConstantOpInteger", "NestedOpcode"},
      {"PairLiteralIntegerIdRef", "LiteralThenId"},
      {"PairIdRefLiteralInteger", "IdThenLiteral"},
      {"PairIdRefIdRef", "TwoIds"}};
  const auto found = special.find(kind["kind"]);
  return found != special.end() ? found->second : kind["category"].get<std::string>();
}

// Older grammars list an extension's spelling as an entry of its own, after the core one.
Json with_aliases_merged(const Json& entries, const char* key) {
  Json merged = Json::array();
  for (const Json& each : entries) {
    if (merged.empty() || number(merged.back()[key]) != number(each[key]))
      merged.push_back(each);
    else if (each.contains("extensions") && !merged.back().contains("extensions"))
      merged.back()["extensions"] = each["extensions"];
  }
  return merged;
}

class TableWriter {
 public:
  explicit TableWriter(const Json& core) {
    for (const Json& kind : core["operand_kinds"]) {
      kinds_.emplace(kind["kind"], kinds_.size());
      if (kind["kind"] != "Capability") continue;
      for (const Json& each : kind["enumerants"]) {
        capabilities_[each["enumerant"]] = number(each["value"]);
        for (const Json& alias : each.value("aliases", Json::array()))
          capabilities_[alias] = number(each["value"]);
      }
    }
  }

  void write_kinds(const Json& grammar) {
    std::vector<std::string> rows;
    for (const Json& kind : grammar["operand_kinds"]) {
      std::vector<std::string> enumerants;
      for (const Json& each : with_aliases_merged(kind.value("enumerants", Json::array()), "value"))
        enumerants.push_back(fmt::format("{{{}, {}U, {}, {}}}", each["enumerant"].dump(),
                                         number(each["value"]), operands(each, "parameters"),
                                         requirements(each)));
      rows.push_back(fmt::format("{{{}, OperandForm::{}, {}}}", kind["kind"].dump(), form_of(kind),
                                 array("Enumerant", enumerants)));
    }
    define("OperandKind", "kind_table", rows);
  }

  void write_instructions(const Json& grammar, const std::string& name) {
    std::vector<std::string> rows;
    for (const Json& each : with_aliases_merged(grammar["instructions"], "opcode")) {
      const std::string listed = each.value("operands", Json::array()).dump();
      rows.push_back(fmt::format("{{{}, \"{}\", {}U, {}, {}, {}, {}}}", each["opname"].dump(),
                                 each.value("class", ""), number(each["opcode"]),
                                 listed.find("\"IdResultType\"") != std::string::npos,
                                 listed.find("\"IdResult\"") != std::string::npos,
                                 operands(each, "operands"), requirements(each)));
    }
    define("InstructionSpec", name, rows);
  }

  const std::string& text() const { return text_; }

 private:
  void define(const std::string& type, const std::string& name,
              const std::vector<std::string>& rows) {
    text_ += fmt::format("constexpr {} {}[] = {{{}}};\n", type, name, fmt::join(rows, ",\n"));
  }

  std::string array(const std::string& type, const std::vector<std::string>& rows) {
    if (rows.empty()) return "{}";
    const auto [entry, added] = arrays_.emplace(fmt::format("{}{}", type, fmt::join(rows, ",")),
                                                fmt::format("list{}", arrays_.size()));
    if (added) define(type, entry->second, rows);
    return entry->second;
  }

  std::string operands(const Json& owner, const char* key) {
    static const std::map<std::string, std::string> counts = {
        {"", "One"}, {"?", "Optional"}, {"*", "Any"}};
    std::vector<std::string> rows;
    for (const Json& operand : owner.value(key, Json::array()))
      if (operand["kind"] != "IdResultType" && operand["kind"] != "IdResult")
        rows.push_back(fmt::format("{{{}, Quantity::{}}}", kinds_.at(operand["kind"]),
                                   counts.at(operand.value("quantifier", ""))));
    return array("OperandSpec", rows);
  }

  std::string requirements(const Json& owner) {
    std::vector<std::string> capabilities;
    for (const Json& name : owner.value("capabilities", Json::array()))
      capabilities.push_back(fmt::format("spv::Capability{{{}}}", capabilities_.at(name)));
    std::vector<std::string> extensions;
    for (const Json& name : owner.value("extensions", Json::array()))
      extensions.push_back(name.dump());
    const std::string version = owner.value("version", extensions.empty() ? "1.0" : "None");
    return fmt::format("{{{}, {}, Version::{}}}", array("spv::Capability", capabilities),
                       array("std::string_view", extensions),
                       version == "None" ? "Never" : "V1_" + version.substr(2));
  }

  std::map<std::string, size_t> kinds_;
  std::map<std::string, uint32_t> capabilities_;
  std::map<std::string, std::string> arrays_;
  std::string text_;
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) return 2;
  const Json core = Json::parse(std::ifstream(argv[1]));
  TableWriter writer(core);
  writer.write_kinds(core);
  writer.write_instructions(core, "core_table");
  writer.write_instructions(Json::parse(std::ifstream(argv[2])), "glsl_table");
  return (std::ofstream(argv[3]) << writer.text() << std::flush) ? 0 : 1;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
