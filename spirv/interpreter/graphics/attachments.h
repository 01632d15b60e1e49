// The depth test and the writes to attachments, over one draw.
#pragma once

#include "spirv/interpreter/graphics/raster.h"
#include "spirv/interpreter/interpreter.h"

namespace spvhunt {

// What a fragment brings to a sample, or what a sample holds.
struct SampleContents {
  // The colours by location, and last the depth.
  std::array<Texel, 5> texels;
  std::array<Writer, 5> writers;

  static constexpr size_t depth_index = 4;
  Interval& depth() { return texels[depth_index][0]; }
  // Makes it stand for the other one too.
  void include(const SampleContents& other);
};

struct SampleWrite {
  TexelPlace place;  // only x, y and sample
  Certainty is_covered;
  Certainty survives;  // the fragment shader
  // Writes with the same number, unless it is 0, may come in any order.
  uint32_t batch;
};

class Attachments {
 public:
  Attachments(const Case& test, const Graphics& graphics, Outcome& outcome);

  const Screen& screen() const { return screen_; }
  // In primitive order. An early test writes the depth of a fragment that does not survive.
  void write(const SampleWrite& write, SampleContents contents, bool tests_early);
  // Puts all that was written into the outcome.
  void finish();

 private:
  struct Target {
    size_t index;  // into SampleContents::texels
    const Image* image;
    const ImageView* view;
    const FormatInfo* format;

    uint32_t offset_of(TexelPlace place) const;
  };
  struct Sample {
    TexelPlace place;
    SampleContents contents;
    std::array<bool, 5> is_written{};
    // All that the last batch has brought here.
    uint32_t batch = 0;
    SampleContents brought;
  };

  Sample& sample_at(const TexelPlace& place);

  const Graphics& graphics_;
  Outcome& outcome_;
  Screen screen_;
  std::vector<Target> targets_;
  std::unordered_map<uint32_t, Sample> samples_;
};

}  // namespace spvhunt
