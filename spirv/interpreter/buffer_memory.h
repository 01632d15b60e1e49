// The buffers as one dispatch sees them, with bounds and data races checked byte by byte.
#pragma once

#include "spirv/interpreter/interpreter.h"
#include "spirv/interpreter/machine.h"

namespace spvhunt {

// A pointer into a buffer, as a cell holds it. View 0 is the null pointer's.
struct Address {
  uint32_t view;
  uint32_t offset;
  // No type tells how a matrix or its column lies, so the pointer has to.
  MatrixLayout layout;

  static constexpr uint32_t max_views = 1 << 16;
  static constexpr uint32_t max_matrix_stride = (1 << 15) - 1;

  static Address from(uint64_t bits) {
    const auto high = static_cast<uint32_t>(bits >> 32);
    return {high % max_views, static_cast<uint32_t>(bits), {high >> 17, (high >> 16 & 1) != 0}};
  }
  uint64_t bits() const {
    return uint64_t{layout.stride << 17 | (layout.row_major ? 1U << 16 : 0) | view} << 32 | offset;
  }
};

class BufferMemory {
 public:
  BufferMemory(const Case& test, const Pipeline& pipeline, Outcome& outcome);

  // Gives the variable a view of each buffer bound to it, and returns the first one's address.
  Address bind(const Program& program, const GlobalVariable& variable);

  uint32_t size_of(Address address, Lane lane) const;
  uint32_t descriptor_count(Address array) const { return views_[array.view].descriptors; }

  Type block_of(Address address) const { return views_[address.view].block; }
  // True when both lead into one buffer, and one of them can write.
  bool may_conflict(Address a, Address b) const;

  void load(Machine& machine, Lane lane, Address from, Register to);
  void store(Machine& machine, Lane lane, Address to, Register from, const Instruction& source);

 private:
  struct View {
    uint32_t buffer = 0;
    uint32_t offset = 0;
    uint32_t size = 0;
    uint32_t descriptors = 0;
    // Variables are taken to be distinct objects unless they are Aliased, which all share 0.
    Id owner = 0;
    bool writable = false;
    Type block;
  };
  // Who last wrote a byte, and who read it: 0 for nobody, or `several`.
  struct Touch {
    uint32_t writer = 0;
    uint32_t reader = 0;
    Id owner = 0;
  };
  static constexpr uint32_t several = UINT32_MAX;

  const View& checked_view(Address address, uint64_t size, Lane lane) const;
  ExpectedBuffer& contents_of(const View& view);
  void touch(const Machine& machine, Lane lane, const View& view, size_t first, size_t size,
             bool writing);

  void load_address(Machine& machine, Lane lane, Address from, Register to);
  Mark recall(Machine& machine, const View& view, uint32_t offset, Type leaf, MarkedBits cell);
  ByteState remember(Machine& machine, const View& view, uint32_t offset, Type leaf,
                     MarkedBits cell);

  // A compiler may forward a store to a load, so a float keeps its history in memory too.
  struct StoredReal {
    uint64_t bits;
    uint32_t width;
    Real value;
  };
  std::unordered_map<uint64_t, StoredReal> stored_reals_;  // by buffer and offset

  const Case& test_;
  const Pipeline& pipeline_;
  Outcome& outcome_;
  ExpectedBuffer push_constants_;
  // The null pointer's, then one of each whole buffer for device addresses, then the bindings'.
  std::vector<View> views_{View{}};
  // Empty for a buffer that this dispatch cannot write.
  std::vector<std::vector<Touch>> touches_;
};

// Moves each lane's pointer by OpPtrAccessChain's `element`, within the array that it points into.
void step_along_array(Machine& machine, Register pointer, Register element);

}  // namespace spvhunt
