#include "spirv/interpreter/graphics/raster.h"

#include "spirv/interpreter/program.h"

namespace spvhunt {
namespace {

// Every device has four bits of subpixel precision.
constexpr double subpixel = 1.0 / 16;
// For a vertex that no rounding can move. Samples on an edge, and the rounding of plane equations,
// come within it.
constexpr double least_slack = 1.0 / 512;
// Vulkan asks for about one part in 10^5 of each fixed-function operation, and says nothing of how
// many an interpolation takes.
constexpr double interpolation_error = 1.0 / 4096;
constexpr double max_coordinate = 1 << 16;
constexpr double max_point_size = 63;

// In sixteenths of a pixel, as two hexadecimal digits; n samples start at n - 1.
constexpr uint8_t standard_samples[] = {0x88, 0xcc, 0x44, 0x62, 0xe6, 0x2a, 0xae, 0x95,
                                        0x7b, 0xd9, 0x53, 0x3d, 0x17, 0xbf, 0xf1};

bool is_power_of_two(double number) {
  int exponent = 0;
  return std::frexp(number, &exponent) == 0.5;
}

// Twice the area of the triangle a, b, (x, y); positive when it is clockwise.
double cross(Spot a, Spot b, double x, double y) {
  return (b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x);
}

bool may_hold(const Interval& x, const Interval& y, Spot spot) {
  return std::abs(spot.x - middle_of(x)) <= radius_of(x) + spot.radius &&
         std::abs(spot.y - middle_of(y)) <= radius_of(y) + spot.radius;
}

double span_of(Spot a, Spot b) { return std::abs(b.x - a.x) + std::abs(b.y - a.y); }

}  // namespace

Spot Screen::sample(int x, int y, uint32_t index) const {
  if (samples > 8 || (samples > 1 && !has_standard_samples)) return {x + 0.5, y + 0.5, 0.5};
  const uint8_t place = standard_samples[samples - 1 + index];
  return {x + (place >> 4) * subpixel, y + (place & 15) * subpixel};
}

ScreenVertex::ScreenVertex(const std::array<Interval, 4>& clip, const Screen& screen) {
  const Interval w = clip[3];
  if (!std::ranges::all_of(clip, &Interval::is_known)) unsupported("a position that is open");
  if (w.low < 1 / max_coordinate || w.high > max_coordinate)
    unsupported("a position whose w is not positive, or is extreme");
  inverse_w = {1 / w.high, 1 / w.low};
  depth = clip[2] * inverse_w;
  x = (clip[0] * inverse_w + Interval::exactly(1)) * (screen.width / 2.0);
  y = (clip[1] * inverse_w + Interval::exactly(1)) * (screen.height / 2.0);
  if (std::max(x.size(), y.size()) > max_coordinate) unsupported("a position so far off screen");
  const auto is_on_grid = [](Interval at) {
    return at.is_point() && std::fmod(at.low, subpixel) == 0;
  };
  const bool is_exact = w.is_point() && is_power_of_two(w.low) && is_on_grid(x) && is_on_grid(y);
  const double rounding = subpixel + std::max(x.size(), y.size()) / max_coordinate;
  may_be_clipped = x.low < 0 || x.high > screen.width || y.low < 0 || y.high > screen.height ||
                   depth.low < 0 || depth.high > 1;
  x = x.widened(least_slack + (is_exact ? 0 : rounding));
  y = y.widened(least_slack + (is_exact ? 0 : rounding));
  spot = {middle_of(x), middle_of(y), std::max(radius_of(x), radius_of(y))};
}

Interval Blend::of(const std::array<Interval, 3>& values) const {
  if (std::ranges::any_of(values, &Interval::is_poison)) return Interval::poison();
  if (!std::isfinite(error_) || !std::ranges::all_of(values, &Interval::is_known)) return {};
  Interval all{HUGE_VAL, -HUGE_VAL};
  for (const std::array<double, 3>& weights : weights_)
    all = hull(all, values[0] * weights[0] + values[1] * weights[1] + values[2] * weights[2]);
  return all.widened(error_ * std::ranges::max(values, {}, &Interval::size).size());
}

Figure::Figure(std::span<const ScreenVertex> corners, Interval point_size, const Screen& screen)
    : corners_{corners[0], corners[corners.size() / 2], corners.back()},
      count_(corners.size()),
      screen_(&screen),
      size_(point_size) {
  for (const ScreenVertex& each : corners) {
    slack_ = std::max(slack_, each.spot.radius);
    may_be_clipped_ |= each.may_be_clipped;
  }
  // Clipping makes new vertices, which are rounded too.
  if (may_be_clipped_) slack_ += subpixel;
  area_ = cross(corner(0).spot, corner(1).spot, corner(2).spot.x, corner(2).spot.y);
  for (size_t i = 0; i < 3; ++i)
    area_error_ += slack_ * (span_of(corner(i).spot, corner((i + 1) % 3).spot) + 3 * slack_);
  const auto holds_screen_corner = [&](uint32_t i) {
    return triangle_covers({i % 2 != 0 ? screen.width : 0.0, i > 1 ? screen.height : 0.0}) !=
           Certainty::No;
  };
  may_be_splintered_ =
      may_be_clipped_ && count_ != 1 &&
      (count_ == 2 || !std::ranges::all_of(std::array{0U, 1U, 2U, 3U}, holds_screen_corner));
  if (count_ != 1 || (size_.is_point() && size_.low == 1)) return;
  if (size_.low <= 0 || size_.high > max_point_size)
    unsupported("a point size that is open, or beyond what every device has");
  // The sizes that a device has may be a whole pixel apart, and start at 1.
  size_ = {std::max(size_.low - 0.5, 0.0), std::max(size_.high + 0.5, 1.0)};
  if (!screen.has_large_points) size_.low = std::min(size_.low, 1.0);
}

// How far from its corners' hull it may cover a sample.
double Figure::reach() const {
  const double clipping = may_be_clipped_ ? subpixel : 0;
  if (count_ == 2) return clipping + (screen_->has_strict_lines ? 1 : 2.5);
  return clipping + (count_ == 1 ? size_.high / 2 : 0);
}

std::array<Interval, 2> Figure::extent() const {
  return {hull(hull(corner(0).x, corner(1).x), corner(2).x).widened(reach()),
          hull(hull(corner(0).y, corner(1).y), corner(2).y).widened(reach())};
}

PixelBox Figure::bounds() const {
  const auto [x, y] = extent();
  const auto pixel = [](double at) { return static_cast<int>(std::floor(at)); };
  return {std::max(pixel(x.low), 0), std::max(pixel(y.low), 0),
          std::min(pixel(x.high), pixel(screen_->width - 1)),
          std::min(pixel(y.high), pixel(screen_->height - 1))};
}

Certainty Figure::covers(Spot sample) const {
  if (const auto [x, y] = extent(); !may_hold(x, y, sample)) return Certainty::No;

  const Certainty in_plane = count_ == 1   ? point_covers(sample)
                             : count_ == 2 ? line_covers(sample)
                                           : triangle_covers(sample);
  if (in_plane == Certainty::No || !may_be_clipped_) return in_plane;
  // A point whose centre is outside may be dropped whole.
  if (count_ == 1) return Certainty::Maybe;
  const Interval z = depth(sample);
  return std::min(in_plane, certainty(z.low >= 0 && z.high <= 1, z.high >= 0 && z.low <= 1));
}

Certainty Figure::point_covers(Spot sample) const {
  const Spot centre = corner(0).spot;
  const double distance = std::max(std::abs(sample.x - centre.x), std::abs(sample.y - centre.y));
  const double margin = slack_ + sample.radius;
  return certainty(distance + margin < size_.low / 2, distance - margin <= size_.high / 2);
}

// What is sure holds for rectangles and for the diamond rule. Lines that are not strict may stray
// from that rule by a pixel anywhere.
Certainty Figure::line_covers(Spot sample) const {
  const Spot a = corner(0).spot;
  const Spot b = corner(1).spot;
  const double length = std::hypot(b.x - a.x, b.y - a.y);
  if (length < 1) return Certainty::Maybe;
  const double margin = 1.5 * (slack_ + sample.radius);
  const double across = std::abs(cross(a, b, sample.x, sample.y)) / length;
  const double past_end = (std::abs(weights_at(sample.x, sample.y)[1] - 0.5) - 0.5) * length;
  const double stray = screen_->has_strict_lines ? 0 : 1.5;
  return certainty(screen_->has_strict_lines && across + margin < 0.3 && past_end + margin < -0.75,
                   across - margin <= 0.5 + stray && past_end - margin <= 0.75 + stray);
}

Certainty Figure::triangle_covers(Spot sample) const {
  Certainty inside = Certainty::Yes;
  for (size_t i = 0; i < 3; ++i) {
    const Spot a = corner(i).spot;
    const Spot b = corner((i + 1) % 3).spot;
    const double height = cross(a, b, sample.x, sample.y) * (area_ < 0 ? -1 : 1);
    const double margin = (slack_ + sample.radius) * span_of(a, b);
    inside = std::min(inside, certainty(height > margin, height >= -margin));
  }
  return inside;
}

Certainty Figure::is_clockwise() const {
  return certainty(area_ > area_error_, area_ >= -area_error_);
}

std::array<double, 3> Figure::weights_at(double x, double y) const {
  const Spot a = corner(0).spot;
  const Spot b = corner(1).spot;
  const Spot c = corner(2).spot;
  if (count_ == 1) return {1, 0, 0};
  if (count_ == 3)
    return {cross(b, c, x, y) / area_, cross(c, a, x, y) / area_, cross(a, b, x, y) / area_};
  const double dx = b.x - a.x;
  const double dy = b.y - a.y;
  const double t = ((x - a.x) * dx + (y - a.y) * dy) / (dx * dx + dy * dy);
  return {1 - t, t, 0};
}

// Moving the corners gives the weights that the true corners give at a nearby place.
Blend Figure::blend(Spot spot, bool with_perspective) const {
  const double length = span_of(corner(0).spot, corner(1).spot);
  if ((count_ == 3 && std::abs(area_) < 2 * area_error_) ||
      (count_ == 2 && length < 1 + 8 * slack_))
    return {};
  if (may_be_splintered_ && !spot.is_inside) return {};
  const auto total = [](const std::array<double, 3>& weights) {
    return std::abs(weights[0]) + std::abs(weights[1]) + std::abs(weights[2]);
  };
  double leverage = 1;  // above 1 outside the primitive
  for (uint32_t i = 0; i < 4; ++i)
    leverage = std::max(leverage, total(weights_at(spot.x + (i % 2 != 0 ? 1 : -1) * spot.radius,
                                                   spot.y + (i / 2 != 0 ? 1 : -1) * spot.radius)));
  double radius = spot.radius + 2 * slack_ * leverage;
  // A line may be measured along its major axis, and from ends that the diamond rule has moved.
  if (count_ == 2)
    radius += 0.5 + 1.5 * std::abs(cross(corner(0).spot, corner(1).spot, spot.x, spot.y)) / length;

  Blend blend;
  double error = interpolation_error;
  for (const ScreenVertex& each : corners_)
    if (with_perspective) error += 4 * radius_of(each.inverse_w) / each.inverse_w.low;
  for (uint32_t i = 0; i < 4; ++i) {
    std::array<double, 3>& weights = blend.weights_[i];
    weights = weights_at(spot.x + (i % 2 != 0 ? radius : -radius),
                         spot.y + (i / 2 != 0 ? radius : -radius));
    if (with_perspective) {
      for (size_t j = 0; j < 3; ++j) weights[j] *= middle_of(corner(j).inverse_w);
      const double sum = weights[0] + weights[1] + weights[2];
      // Near the horizon nothing is bounded.
      if (sum * 8 < total(weights)) return {};
      for (double& weight : weights) weight /= sum;
    }
    leverage = std::max(leverage, total(weights));
  }
  blend.error_ = error * leverage * leverage;
  return blend;
}

Interval Figure::depth(Spot spot) const {
  return blend(spot, false).of({corner(0).depth, corner(1).depth, corner(2).depth});
}

Interval Figure::inverse_w(Spot spot) const {
  return blend(spot, false).of({corner(0).inverse_w, corner(1).inverse_w, corner(2).inverse_w});
}

Interval Figure::point_coordinate(Spot spot, uint32_t axis) const {
  if (size_.low <= 0) return {};
  const double offset = axis == 0 ? spot.x - corner(0).spot.x : spot.y - corner(0).spot.y;
  const Interval share = Interval::exactly(offset).widened(spot.radius + slack_) *
                         Interval{1 / size_.high, 1 / size_.low};
  return (share + Interval::exactly(0.5)).widened(interpolation_error);
}

int winding_round(std::span<const ScreenVertex> outline, Spot sample) {
  int winding = 0;
  for (size_t i = 0; i < outline.size(); ++i) {
    const ScreenVertex& from = outline[i];
    const ScreenVertex& to = outline[(i + 1) % outline.size()];
    const Spot a = from.spot;
    const Spot b = to.spot;
    const double margin = std::max(a.radius, b.radius) + sample.radius;
    const double height = cross(a, b, sample.x, sample.y);
    if (std::abs(height) <= margin * span_of(a, b) &&
        may_hold(hull(from.x, to.x), hull(from.y, to.y), sample))
      return 0;
    if (a.y <= sample.y && b.y > sample.y && height > 0) ++winding;
    if (a.y > sample.y && b.y <= sample.y && height < 0) --winding;
  }
  return winding;
}

}  // namespace spvhunt
