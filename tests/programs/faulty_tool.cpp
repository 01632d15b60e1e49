// A SPIR-V tool with the faults that it is asked to have. Usage: faulty_tool IN OUT FAULT...
//   OPCODE          gives wrong results for that opcode
//   OPCODE=OTHER    puts another core opcode in its place
//   crash:OPCODE    crashes when the module has it; likewise hang, sleep, hog, refuse and garble
//   shrug:OPCODE    refuses with a bare error code
//   users:OPCODE    gives wrong results for the operations that take its result
//   nested          stores wrong values to outputs that have a struct as a member
//   flaky:FILE      lets the faults after it happen on every third run only, counting in FILE
//   aged:FILE       lets them happen only from its parent process's third run on, noting those in
//   FILE

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <fstream>

#include "spirv/module/binary.h"
#include "spirv/support/files.h"
#include "tests/support/planted_faults.h"

namespace spvhunt {
namespace {

// Appends the line, and returns how often the file now holds it.
size_t note_run(const std::string& file, const std::string& line) {
  std::ofstream(file, std::ios::app) << line << '\n';
  std::ifstream lines(file);
  return std::count(std::istream_iterator<std::string>(lines), {}, line);
}

void swap_opcode(Instruction& instruction, const std::vector<std::string>& swaps) {
  const std::string start = name_of(instruction.op) + "=";
  for (const std::string& swap : swaps)
    if (swap.starts_with(start))
      instruction.op = Op{
          std::ranges::find(core_instructions(), swap.substr(start.size()), &InstructionSpec::name)
              ->number};
}

[[gnu::noinline]] void planted_crash() { std::raise(SIGSEGV); }

void hog_memory() {
  for (std::vector<Bytes> held;;) held.emplace_back(size_t{1} << 24, 1);
}

void spin() {
  for (std::atomic<uint64_t> turns;;) ++turns;
}

int run(const std::vector<std::string>& arguments) {
  Module module = parse_module(read_bytes(arguments.at(0)));
  std::vector<std::string> miscompiled;
  std::vector<std::string> swaps;
  for (const std::string& fault : std::span(arguments).subspan(2)) {
    const std::string kind = fault.substr(0, fault.find(':'));
    const std::string subject = fault.substr(fault.find(':') + 1);
    if (kind == "flaky" && note_run(subject, "run") % 3 != 1) break;
    // The worker is the leader of the process group.
    if (kind == "aged" && note_run(subject, std::to_string(getpgrp())) < 3) break;
    if (kind == "nested") module = with_faulty_nested_outputs(module);
    if (contains(fault, '=')) swaps.push_back(fault);
    if (!has_opcode(module, subject)) continue;
    if (kind == fault) miscompiled.push_back(fault);
    if (kind == "crash") planted_crash();
    if (kind == "hang") spin();
    if (kind == "sleep") pause();
    if (kind == "hog") hog_memory();
    if (kind == "refuse")
      return std::fputs("error: cannot handle instruction 12\n", stderr) < 0 ? 2 : 1;
    if (kind == "shrug") return std::fputs("compiling gave VK_ERROR_UNKNOWN\n", stderr) < 0 ? 2 : 1;
    if (kind == "users") module = with_faulty_users(module, subject);
    if (kind == "garble") module.instructions.pop_back();
  }
  for (Instruction& each : module.instructions) swap_opcode(each, swaps);
  write_file(
      arguments.at(1),
      to_bytes(write_module(miscompiled.empty() ? module : with_faults(module, miscompiled))));
  return 0;
}

}  // namespace
}  // namespace spvhunt

int main(int argc, char** argv) try {
  return spvhunt::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
