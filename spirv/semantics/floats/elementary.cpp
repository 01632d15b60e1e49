// Powers, logarithms and trigonometry. Outside the range where Vulkan bounds one, it is unknown.

#include <numbers>

#include "spirv/semantics/floats/float_operation.h"

namespace spvhunt {
namespace {

using Math = const Arithmetic&;

const Real one = Real::exactly(1);
const Real half = Real::exactly(0.5);

double by_width(Math math, double for_half, double for_single) {
  return math.width() == 16 ? for_half : for_single;
}

Real exponential(Math math, const Real& x, double scale) {
  if (!x.is_finite()) return {};
  return math.approximate(x, std::exp2(x.low * scale), std::exp2(x.high * scale),
                          by_width(math, 1, 3) + 2 * std::fmax(x.size(), x.magnitude));
}
Real exp2_of(Math math, const Real& x) { return exponential(math, x, 1); }
Real exp_of(Math math, const Real& x) { return exponential(math, x, std::numbers::log2e); }

Real logarithm(Math math, const Real& x, double scale) {
  if (!x.is_finite() || x.low <= 0) return {};
  const bool near_one = x.low <= 2 && x.high >= 0.5;
  return math.approximate(x, std::log2(x.low) * scale, std::log2(x.high) * scale,
                          x.low < 0.5 || x.high > 2 ? 3 : 0,
                          near_one ? by_width(math, 0x1p-7, 0x1p-21) : 0);
}
Real log2_of(Math math, const Real& x) { return logarithm(math, x, 1); }
Real log_of(Math math, const Real& x) { return logarithm(math, x, std::numbers::ln2); }

// Neither changes faster than its argument.
Real wave(Math math, const Real& x, double at_low) {
  if (!x.is_finite() || x.size() > std::numbers::pi) return {};
  const double spread = x.high - x.low;
  return math.approximate(x, at_low - spread, at_low + spread, 0, by_width(math, 0x1p-7, 0x1p-11));
}
Real sin_of(Math math, const Real& x) { return wave(math, x, std::sin(x.low)); }
Real cos_of(Math math, const Real& x) { return wave(math, x, std::cos(x.low)); }

Real atan2_of(Math math, const Real& y, const Real& x) {
  const bool meets_cut = y.low <= 0 && y.high >= 0 && x.low <= 0;
  if (!x.is_finite() || !y.is_finite() || meets_cut) return {};
  const auto [low, high] = std::minmax({std::atan2(y.low, x.low), std::atan2(y.low, x.high),
                                        std::atan2(y.high, x.low), std::atan2(y.high, x.high)});
  return math.approximate(y.is_loose ? y : x, low, high, by_width(math, 5, 4096));
}
Real atan_of(Math math, const Real& x) { return atan2_of(math, x, one); }

// The rest are the formulas that their precision is inherited from.

Real tan_of(Math math, const Real& x) { return math.divide(sin_of(math, x), cos_of(math, x)); }
Real other_leg(Math math, const Real& x) {
  return sqrt_of(math, math.subtract(one, math.multiply(x, x)));
}
Real asin_of(Math math, const Real& x) { return atan2_of(math, x, other_leg(math, x)); }
Real acos_of(Math math, const Real& x) { return atan2_of(math, other_leg(math, x), x); }

Real sinh_of(Math math, const Real& x) {
  return math.multiply(math.subtract(exp_of(math, x), exp_of(math, math.negate(x))), half);
}
Real cosh_of(Math math, const Real& x) {
  return math.multiply(math.add(exp_of(math, x), exp_of(math, math.negate(x))), half);
}
Real tanh_of(Math math, const Real& x) {
  return math.divide(math.inherited(sinh_of(math, x)), math.inherited(cosh_of(math, x)));
}
Real asinh_of(Math math, const Real& x) {
  return log_of(math, math.add(x, sqrt_of(math, math.add(math.multiply(x, x), one))));
}
Real acosh_of(Math math, const Real& x) {
  return log_of(math, math.add(x, sqrt_of(math, math.subtract(math.multiply(x, x), one))));
}
Real atanh_of(Math math, const Real& x) {
  return math.multiply(log_of(math, math.divide(math.add(one, x), math.subtract(one, x))), half);
}

template <auto Formula>
Real inheriting(Math math, const Real& x) {
  return math.inherited(Formula(math.loose(), x));
}

Real pow_of(Math strict, const Real& x, const Real& y) {
  const Arithmetic math = strict.loose();
  return math.inherited(exp2_of(math, math.multiply(y, log2_of(math, x))));
}

constexpr FloatOperation rows[] = {
    {GLSLstd450Sqrt, each_real<sqrt_of>},
    {GLSLstd450InverseSqrt, each_real<inverse_sqrt_of>},
    {GLSLstd450Exp, each_real<exp_of>},
    {GLSLstd450Exp2, each_real<exp2_of>},
    {GLSLstd450Log, each_real<log_of>},
    {GLSLstd450Log2, each_real<log2_of>},
    {GLSLstd450Pow, each_real<pow_of>},
    {GLSLstd450Sin, each_real<sin_of>},
    {GLSLstd450Cos, each_real<cos_of>},
    {GLSLstd450Atan, each_real<atan_of>},
    {GLSLstd450Atan2, each_real<atan2_of>},
    {GLSLstd450Tan, each_real<inheriting<tan_of>>},
    {GLSLstd450Asin, each_real<inheriting<asin_of>>},
    {GLSLstd450Acos, each_real<inheriting<acos_of>>},
    {GLSLstd450Sinh, each_real<inheriting<sinh_of>>},
    {GLSLstd450Cosh, each_real<inheriting<cosh_of>>},
    {GLSLstd450Tanh, each_real<inheriting<tanh_of>>},
    {GLSLstd450Asinh, each_real<inheriting<asinh_of>>},
    {GLSLstd450Acosh, each_real<inheriting<acosh_of>>},
    {GLSLstd450Atanh, each_real<inheriting<atanh_of>>},
};

}  // namespace

// It is 1 / InverseSqrt: 2 ULP, 2.5 more for the division, and a little for their product.
Real sqrt_of(Math math, const Real& x) {
  if (!x.is_finite() || x.low < 0) return {};
  return math.approximate(x, std::sqrt(x.low), std::sqrt(x.high), 4.625);
}

Real inverse_sqrt_of(Math math, const Real& x) {
  if (!x.is_finite() || x.low <= 0) return {};
  return math.approximate(x, 1 / std::sqrt(x.high), 1 / std::sqrt(x.low), 2);
}

std::span<const FloatOperation> elementary_functions() { return rows; }

}  // namespace spvhunt
