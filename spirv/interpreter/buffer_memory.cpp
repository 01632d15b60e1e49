#include "spirv/interpreter/buffer_memory.h"

namespace spvhunt {
namespace {

using spv::Decoration;

bool is_read_only(const Outline& outline, Id variable, Type block) {
  if (outline.decoration(variable, Decoration::NonWritable)) return true;
  return block->count ==
         std::ranges::count_if(std::span(outline.module().instructions).first(outline.code_start()),
                               [&](const Instruction& each) {
                                 return each.op == Op::OpMemberDecorate &&
                                        each.operands[0] == block->id &&
                                        each.operands[2] == word(Decoration::NonWritable);
                               });
}

ByteState state_of(Mark doubt) {
  if (doubt == 0) return ByteState::Exact;
  return (doubt & open_mark) != 0 ? ByteState::Open : ByteState::Poison;
}

// What is left of a float that is partly overwritten may be anything.
void forget_ranges(ExpectedBuffer& contents, uint32_t first, uint64_t size) {
  if (contents.ranges.empty() ||
      !contains(std::span(contents.states).subspan(first, size), ByteState::Bounded))
    return;
  auto each = contents.ranges.lower_bound(first - std::min(first, 7U));
  while (each != contents.ranges.end() && each->first < first + size) {
    const uint32_t bytes = each->second.width / 8;
    const bool overlaps = each->first + bytes > first;
    if (overlaps) std::fill_n(contents.states.begin() + each->first, bytes, ByteState::Open);
    each = overlaps ? contents.ranges.erase(each) : std::next(each);
  }
}

Mark doubt_of(ByteState state) {
  if (state == ByteState::Exact) return 0;
  return state == ByteState::Poison || state == ByteState::Padding ? poison_mark : open_mark;
}

}  // namespace

BufferMemory::BufferMemory(const Case& test, const Pipeline& pipeline, Outcome& outcome)
    : test_(test),
      pipeline_(pipeline),
      outcome_(outcome),
      push_constants_{pipeline.push_constants,
                      std::vector(pipeline.push_constants.size(), ByteState::Exact)},
      touches_(test.buffers.size() + 1) {
  for (uint32_t i = 0; i < test.buffers.size(); ++i) {
    const Buffer& buffer = test.buffers[i];
    // Device addresses may alias each other, but no variable.
    views_.push_back({i, 0, size32(buffer.bytes), 0, several - 1, !buffer.addresses.empty()});
    if (!buffer.addresses.empty()) touches_[i].resize(buffer.bytes.size());
  }
}

Address BufferMemory::bind(const Program& program, const GlobalVariable& variable) {
  const Address first{size32(views_), 0};
  if (variable.pointer.type->storage == spv::StorageClass::PushConstant) {
    views_.push_back({size32(test_.buffers), 0, size32(pipeline_.push_constants)});
    return first;
  }
  const Outline& outline = program.outline();
  const Id id = variable.source->result;
  const Slot slot{outline.decoration(id, Decoration::DescriptorSet).value_or(0),
                  outline.decoration(id, Decoration::Binding).value_or(0)};
  const Type declared = variable.pointer.type->element;
  const Type block = declared->kind == TypeKind::Struct ? declared : declared->element;
  const bool read_only = is_read_only(outline, id, block);
  const auto count =
      static_cast<uint32_t>(std::ranges::count(pipeline_.bindings, slot, &Binding::slot));
  views_.resize(views_.size() + std::max(count, 1U));
  if (views_.size() >= Address::max_views) unsupported("this many descriptors");
  for (const Binding& binding : pipeline_.bindings) {
    if (binding.slot != slot) continue;
    const Buffer& buffer = test_.buffers[binding.buffer];
    const bool writable = binding.kind == DescriptorKind::Storage && !read_only;
    views_[first.view + binding.element] = {binding.buffer,
                                            binding.offset,
                                            binding.size_in(buffer),
                                            count,
                                            outline.decoration(id, Decoration::Aliased) ? 0 : id,
                                            writable,
                                            block};
    if (writable) touches_[binding.buffer].resize(buffer.bytes.size());
  }
  return first;
}

bool BufferMemory::may_conflict(Address a, Address b) const {
  const View& first = views_[a.view];
  // `b` may be a whole array of descriptors.
  return std::ranges::any_of(views_, [&](const View& second) {
    return second.block == views_[b.view].block && second.owner == views_[b.view].owner &&
           second.buffer == first.buffer && (first.writable || second.writable);
  });
}

uint32_t BufferMemory::size_of(Address address, Lane lane) const {
  return checked_view({address.view, 0}, 0, lane).size;
}

const BufferMemory::View& BufferMemory::checked_view(Address address, uint64_t size,
                                                     Lane lane) const {
  if (address.view == 0) throw Halt{true, "a null pointer is used", lane};
  const View& view = views_[address.view];
  if (view.size == 0) throw Halt{true, "nothing is bound to the resource", lane};
  if (address.offset + size > view.size)
    throw Halt{true, "the access reaches past the end of the buffer", lane};
  return view;
}

ExpectedBuffer& BufferMemory::contents_of(const View& view) {
  return view.buffer < outcome_.buffers.size() ? outcome_.buffers[view.buffer] : push_constants_;
}

void BufferMemory::touch(const Machine& machine, Lane lane, const View& view, size_t first,
                         size_t size, bool writing) {
  if (touches_[view.buffer].empty()) return;
  const uint32_t self = machine.invocations[lane] + 1;
  for (Touch& byte : std::span(touches_[view.buffer]).subspan(first, size)) {
    if ((byte.writer != 0 && byte.writer != self) ||
        (writing && byte.reader != 0 && byte.reader != self))
      throw Halt{true, "data race: another invocation uses the same bytes, and one writes", lane};
    const bool fresh = byte.writer == 0 && byte.reader == 0;
    byte.owner = fresh || byte.owner == view.owner ? view.owner : several;
    if (writing)
      byte.writer = self;
    else
      byte.reader = byte.reader == 0 || byte.reader == self ? self : several;
    if (byte.owner == several && byte.writer != 0)
      throw Halt{true, "two variables reach the same written bytes and are not Aliased", lane};
  }
}

Mark BufferMemory::recall(Machine& machine, const View& view, uint32_t offset, Type leaf,
                          MarkedBits cell) {
  const auto& ranges = contents_of(view).ranges;
  const auto range = ranges.find(offset);
  const bool is_bounded = range != ranges.end() && range->second.width == leaf->width;
  if (cell.mark != 0 && !is_bounded) return cell.mark;
  const auto stored = stored_reals_.find(uint64_t{view.buffer} << 32 | offset);
  const bool is_known = stored != stored_reals_.end() && stored->second.bits == cell.bits &&
                        stored->second.width == leaf->width;
  if (!is_known && !is_bounded) return 0;
  const Real value =
      is_known ? stored->second.value : Real::between(range->second.low, range->second.high);
  const MarkedBits recalled = machine.reals.write(value, leaf->width);
  return leaf->is_float() ? recalled.mark : machine.reals.as_bits(recalled, leaf->width);
}

ByteState BufferMemory::remember(Machine& machine, const View& view, uint32_t offset, Type leaf,
                                 MarkedBits cell) {
  const Mark mark = leaf->is_float() ? machine.reals.as_bits(cell, leaf->width) : cell.mark;
  if (!Reals::is_numbered(mark)) return state_of(mark);
  const Real value = machine.reals.read({cell.bits, mark}, leaf->width);
  stored_reals_[uint64_t{view.buffer} << 32 | offset] = {cell.bits, leaf->width, value};
  if ((mark & doubts) == 0) return ByteState::Exact;
  contents_of(view).ranges[offset] = {leaf->width, value.low, value.high};
  return ByteState::Bounded;
}

void BufferMemory::load_address(Machine& machine, Lane lane, Address from, Register to) {
  const View& view = checked_view(from, 8, lane);
  const ExpectedBuffer& contents = contents_of(view);
  const uint32_t offset = view.offset + from.offset;
  touch(machine, lane, view, offset, 8, false);
  if (offset % 8 != 0 ||
      std::ranges::count(std::span(contents.states).subspan(offset, 8), ByteState::Address) != 8)
    unsupported("a device address that the case does not declare");
  const auto target = static_cast<uint32_t>(load_bits(contents.bytes, offset, 64));
  machine.set(to.first, lane, Address{view.buffer + 1, target}.bits());
  if (machine.record)
    std::fill_n(outcome_.buffer_traces[view.buffer].read.begin() + offset, 8, true);
}

void BufferMemory::load(Machine& machine, Lane lane, Address from, Register to) {
  if (to.type->is_pointer()) return load_address(machine, lane, from, to);
  const View& view = checked_view(from, to.type->extent(0, from.layout), lane);
  const ExpectedBuffer& contents = contents_of(view);
  Cell cell = to.first;
  for_each_leaf(
      to.type, view.offset + from.offset,
      [&](Type leaf, uint32_t offset) {
        const uint32_t size = leaf->width / 8;
        touch(machine, lane, view, offset, size, false);
        uint64_t bits = 0;
        Mark mark = 0;
        for (uint32_t i = 0; i < size; ++i) {
          bits |= uint64_t{contents.bytes[offset + i]} << (8 * i);
          mark |= doubt_of(contents.states[offset + i]);
        }
        if (mark != 0 || (leaf->is_float() && !stored_reals_.empty()))
          mark = recall(machine, view, offset, leaf, {bits, mark});
        machine.set(cell++, lane, bits, mark);
        if (machine.record && view.buffer < outcome_.buffer_traces.size())
          std::fill_n(outcome_.buffer_traces[view.buffer].read.begin() + offset, size, true);
      },
      from.layout);
}

void BufferMemory::store(Machine& machine, Lane lane, Address to, Register from,
                         const Instruction& source) {
  const uint64_t extent = from.type->extent(0, to.layout);
  const View& view = checked_view(to, extent, lane);
  if (!view.writable) throw Halt{true, "the buffer is read-only", lane};
  ExpectedBuffer& contents = contents_of(view);
  const uint32_t start = view.offset + to.offset;
  const auto claim = [&](uint32_t first, uint64_t size) {
    touch(machine, lane, view, first, size, true);
    forget_ranges(contents, first, size);
    if (!machine.record) return;
    const auto position =
        static_cast<uint32_t>(&source - machine.program().outline().module().instructions.data());
    std::fill_n(outcome_.buffer_traces[view.buffer].writers.begin() + first, size,
                Writer{pipeline_.shader, position, machine.global_ids[lane], ~machine.steps_left});
  };
  // The column of a row-major matrix has other columns in its gaps.
  const bool with_padding = from.type->width == 0;
  if (with_padding) {
    claim(start, extent);
    std::fill_n(contents.states.begin() + start, extent, ByteState::Padding);
  }
  if (from.type->is_pointer()) {
    const Address stored = Address::from(machine.bits(from.first)[lane]);
    const bool is_own =
        stored.view == view.buffer + 1 && machine.doubt(from.first, lane) == 0 && start % 8 == 0;
    store_bits(contents.bytes, start, 64, stored.offset);
    std::fill_n(contents.states.begin() + start, 8, is_own ? ByteState::Address : ByteState::Open);
    return;
  }
  Cell cell = from.first;
  for_each_leaf(
      from.type, start,
      [&](Type leaf, uint32_t offset) {
        if (!with_padding) claim(offset, leaf->width / 8);
        const uint64_t bits = machine.bits(cell)[lane];
        const ByteState state =
            remember(machine, view, offset, leaf, {bits, machine.marks(cell)[lane]});
        for (uint32_t i = 0; i < leaf->width / 8; ++i) {
          contents.bytes[offset + i] = static_cast<uint8_t>(bits >> (8 * i));
          contents.states[offset + i] = state;
        }
        ++cell;
      },
      to.layout);
}

}  // namespace spvhunt
