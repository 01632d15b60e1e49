#include "oracles/worker/protocol.h"

#include <sys/socket.h>

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "spirv/module/binary.h"

namespace spvhunt {

template <class Archive, HasFields T>
void serialize(Archive& archive, T& value) {
  visit_fields(value, [&](std::string_view /*names*/, auto&... fields) { archive(fields...); });
}

SPVHUNT_FIELDS(FloatRange, width, low, high)
SPVHUNT_FIELDS(Difference, buffer, at, expected, actual, allowed)
SPVHUNT_FIELDS(Execute, device, validation_layer, test, compile_only, compiles_aside)
SPVHUNT_FIELDS(Validate, module, scalar_layout, library)
SPVHUNT_FIELDS(Optimize, module, passes, library)
SPVHUNT_FIELDS(GlDialect, version, is_es, is_desktop_api)
SPVHUNT_FIELDS(GlDriver, library, device, dialect)
SPVHUNT_FIELDS(ListGlDevices, library)
SPVHUNT_FIELDS(ExecuteGlsl, driver, test, sources, compiles_aside)
SPVHUNT_FIELDS(Lower1d, module)
SPVHUNT_FIELDS(CrossCompile, library, module, entry, stage)
SPVHUNT_FIELDS(CrossCompileForGl, library, module, pipeline, dialect)
SPVHUNT_FIELDS(CompileGlsl, source, version, stage)
SPVHUNT_FIELDS(RunCommand, command, input, folder, input_name)
SPVHUNT_FIELDS(StackFrame, library, offset, function)
SPVHUNT_FIELDS(Finished, outputs, stray_writes)
SPVHUNT_FIELDS(Devices, list)
SPVHUNT_FIELDS(GlDevice, driver, info)
SPVHUNT_FIELDS(GlDevices, list)
SPVHUNT_FIELDS(GlUnits, kind, slot, sampler, count, first)
SPVHUNT_FIELDS(GlProgram, source, units)
SPVHUNT_FIELDS(Unsupported, reason)
SPVHUNT_FIELDS(Refused, stage, message)
SPVHUNT_FIELDS(Crashed, stage, signal, message, stack)
SPVHUNT_FIELDS(TimedOut, stage, stack)
SPVHUNT_FIELDS(Fault, message, is_users)
SPVHUNT_FIELDS(Answer, reply, cpu_seconds, edges)

template <class Archive, class T>
  requires std::is_empty_v<T>
void serialize(Archive& /*archive*/, T& /*value*/) {}

template <class Archive>
void save(Archive& archive, const Module& module) {
  archive(write_module(module));
}

template <class Archive>
void load(Archive& archive, Module& module) {
  Words words;
  archive(words);
  module = parse_module(words);
}

namespace {

template <class Message>
std::string encoded(const Message& message) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(message);
  return std::move(stream).str();
}

// `transfer` is send or recv.
template <class Byte, class Transfer>
bool transfer_all(Byte* data, size_t size, const Transfer& transfer) {
  while (size != 0) {
    const ssize_t done = transfer(data, size);
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) return false;
    data += done;
    size -= static_cast<size_t>(done);
  }
  return true;
}

}  // namespace

std::string encode(const Request& request) { return encoded(request); }
std::string encode(const Answer& answer) { return encoded(answer); }
std::string encode(const Case& test) { return encoded(test); }

template <class Message>
Message decode(const std::string& bytes) {
  std::istringstream stream(bytes);
  Message message;
  cereal::BinaryInputArchive{stream}(message);
  return message;
}

template Request decode(const std::string&);
template Answer decode(const std::string&);
template Case decode(const std::string&);

bool send_message(int socket, const std::string& message) {
  const uint32_t size = size32(message);
  const std::string framed = std::string(reinterpret_cast<const char*>(&size), 4) + message;
  return transfer_all(framed.data(), framed.size(), [&](const char* data, size_t count) {
    return send(socket, data, count, MSG_NOSIGNAL);
  });
}

std::optional<std::string> receive_message(int socket) {
  const auto receive = [&](char* data, size_t count) { return recv(socket, data, count, 0); };
  uint32_t size = 0;
  if (!transfer_all(reinterpret_cast<char*>(&size), 4, receive)) return std::nullopt;
  std::string message(size, '\0');
  if (!transfer_all(message.data(), size, receive)) return std::nullopt;
  return message;
}

}  // namespace spvhunt
