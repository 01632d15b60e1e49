// What a parent asks of a worker, and what comes of it.
#pragma once

#include <chrono>
#include <optional>

#include "oracles/worker/device_info.h"
#include "oracles/worker/edges.h"
#include "spirv/case/expectation.h"

namespace spvhunt {

// The GLSL that an OpenGL or OpenGL ES context takes.
struct GlDialect {
  uint32_t version = 0;  // as in #version
  bool is_es = false;
  // Of the context. A driver without ES may take ESSL in a desktop one.
  bool is_desktop_api = true;
};
// One kind of context on one device of the EGL vendor that the worker's environment names.
struct GlDriver {
  std::string library;  // the vendor's, where the dynamic linker would not find it
  uint32_t device = 0;
  GlDialect dialect;
};

struct ListDevices {};
struct ListGlDevices {
  std::string library;
};
struct Execute {
  uint32_t device = 0;
  bool validation_layer = false;
  Case test;
  bool compile_only = false;
  bool compiles_aside = false;  // see compile_aside()
};
// The case is one that shape_for_gl() has made, and needs no modules.
struct ExecuteGlsl {
  GlDriver driver;
  Case test;
  std::vector<std::string> sources;  // by pipeline
  bool compiles_aside = false;
};
struct Validate {
  Words module;
  bool scalar_layout = false;
  std::string library;  // empty for the linked one
};
struct Optimize {
  Words module;
  std::vector<std::string> passes;
  std::string library;  // empty for the linked one
};
struct Lower1d {
  Words module;
};
struct CrossCompile {
  std::string library;
  Words module;
  std::string entry;
  StageKind stage = StageKind::Compute;
};
struct CrossCompileForGl {
  std::string library;
  Words module;
  Pipeline pipeline;
  GlDialect dialect;
};
struct CompileGlsl {
  std::string source;
  // Without one, the text is only checked, by OpenGL's rules.
  std::optional<Version> version = Version::V1_3;
  StageKind stage = StageKind::Compute;
};
// A shell command. {in} stands for a file that holds `input`, and {out} for one that it writes.
struct RunCommand {
  std::string command;
  Bytes input;
  std::string folder;
  std::string input_name;
};
using Request = std::variant<ListDevices, ListGlDevices, Execute, ExecuteGlsl, Validate, Optimize,
                             Lower1d, CrossCompile, CrossCompileForGl, CompileGlsl, RunCommand>;

struct StackFrame {
  std::string library;  // its file name; empty for code made at run time
  uint64_t offset = 0;
  std::string function;  // empty without symbols
};

// A case's buffers, or a tool's one output.
struct Finished {
  std::vector<Bytes> outputs;
  std::vector<Difference> stray_writes;
};
// All that a compile-only driver can say.
struct PipelinesMade {};
// The worker waits to be resumed.
struct Paused {};
struct Devices {
  std::vector<DeviceInfo> list;
};
struct GlDevice {
  GlDriver driver;
  DeviceInfo info;
};
struct GlDevices {
  std::vector<GlDevice> list;
};
// OpenGL numbers each kind of binding point by itself.
enum class GlUnitKind : uint8_t { StorageBuffer, UniformBuffer, Texture, Image };
// Consecutive binding points, and the descriptors that they stand for.
struct GlUnits {
  GlUnitKind kind = GlUnitKind::StorageBuffer;
  std::optional<Slot> slot;     // nothing for the push constants
  std::optional<Slot> sampler;  // a separate one, which the texture is combined with
  uint32_t count = 1;
  uint32_t first = 0;
};
struct GlProgram {
  std::string source;
  std::vector<GlUnits> units;
};
struct Unsupported {
  std::string reason;
};
// The code under test reported an error.
struct Refused {
  std::string stage;
  std::string message;
};
struct Crashed {
  std::string stage;
  int signal = 0;
  std::string message;  // the end of what it printed
  std::vector<StackFrame> stack;
};
struct TimedOut {
  std::string stage;
  std::vector<StackFrame> stack;
};
// We, or the way that the user set us up, are at fault.
struct Fault {
  std::string message;
  bool is_users = false;
};
using Reply = std::variant<Finished, PipelinesMade, Paused, Devices, GlDevices, GlProgram,
                           Unsupported, Refused, Crashed, TimedOut, Fault>;

using Seconds = std::chrono::duration<double>;

struct Answer {
  Reply reply;
  double cpu_seconds = 0;  // that the worker and its children have used since it started
  Edges edges;
};

std::string encode(const Request& request);
std::string encode(const Answer& answer);
std::string encode(const Case& test);
template <class Message>
Message decode(const std::string& bytes);

// Length-prefixed. False, or nothing, when the other side has gone.
bool send_message(int socket, const std::string& message);
std::optional<std::string> receive_message(int socket);

// The descriptors that a worker starts with.
constexpr int worker_socket = 3;
constexpr int worker_black_box = 4;

}  // namespace spvhunt
