// Every decision of the generator. The streams are our own arithmetic, since the standard
// library's distributions differ between machines.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <span>

namespace spvhunt {

class Choices {
 public:
  explicit Choices(uint64_t seed) : state_(seed) { state_ = bits(); }

  // SplitMix64.
  uint64_t bits() {
    uint64_t mixed = state_ += 0x9e37'79b9'7f4a'7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58'476d'1ce4'e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d0'49bb'1331'11eb;
    return mixed ^ mixed >> 31;
  }
  uint32_t below(uint64_t limit) { return static_cast<uint32_t>((bits() >> 32) * limit >> 32); }
  // Both ends included.
  uint32_t between(uint32_t low, uint32_t high) { return low + below(high - low + 1); }
  bool percent(uint32_t chance) { return below(100) < chance; }
  bool coin() { return percent(50); }

  template <class Range>
  const auto& among(const Range& items) {
    return items[below(std::size(items))];
  }
  template <class T>
  T among(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }
  // An index, as likely as its weight. At least one weight must be positive.
  size_t weighted(std::span<const uint32_t> weights);

  // Bits for an integer of that width, leaning on the values at which code goes wrong.
  uint64_t edgy_bits(uint32_t width);

  // While it lives, draws come from a stream of its own. However many those are, the draws
  // after it stay the same.
  class Branch {
   public:
    explicit Branch(Choices& choices) : choices_(choices) {
      const uint64_t child = choices.bits();
      parent_ = choices.state_;
      choices.state_ = child;
    }
    Branch(const Branch&) = delete;
    Branch& operator=(const Branch&) = delete;
    ~Branch() { choices_.state_ = parent_; }

   private:
    Choices& choices_;
    uint64_t parent_ = 0;
  };

 private:
  uint64_t state_;
};

}  // namespace spvhunt
