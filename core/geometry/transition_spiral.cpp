#include "core/geometry/transition_spiral.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace wayfield::core {
namespace {

/// Returns the integral from 0 to `t` of the fraction of the change in curvature.
double integrate_transition(SpiralType type, double t) {
  using std::numbers::pi;
  switch (type) {
    case SpiralType::clothoid:
      return t * t / 2;
    case SpiralType::bloss:
      return t * t * t * (1 - t / 2);
    case SpiralType::cosine:
      return (t - std::sin(pi * t) / pi) / 2;
    case SpiralType::sinusoid:
      return t * t / 2 + (std::cos(2 * pi * t) - 1) / (4 * pi * pi);
    case SpiralType::biquadratic:
      return t <= 0.5 ? 2 * t * t * t / 3 : t - 0.5 + 2 * (1 - t) * (1 - t) * (1 - t) / 3;
  }
  std::unreachable();
}

}  // namespace

LinearizedSpiral linearize_spiral(const TransitionSpiral& spiral, double tolerance) {
  if (spiral.to < spiral.from) {
    LinearizedSpiral reversed =
        linearize_spiral({spiral.to, spiral.from, -spiral.end_curvature, -spiral.start_curvature,
                          spiral.length, spiral.type},
                         tolerance);
    std::ranges::reverse(reversed.line);
    return reversed;
  }
  const auto compute_tangent = [&](double t) {
    const double heading = spiral.length * (spiral.start_curvature * t +
                                            (spiral.end_curvature - spiral.start_curvature) *
                                                integrate_transition(spiral.type, t));
    return Point{std::cos(heading), std::sin(heading)};
  };
  constexpr double kMinChordCount = 4;
  constexpr double kMaxChordCount = 32'768;
  const double max_curvature =
      std::max(std::abs(spiral.start_curvature), std::abs(spiral.end_curvature));
  const auto chord_count = static_cast<int>(
      std::clamp(std::ceil(spiral.length * std::sqrt(max_curvature / (8 * tolerance))),
                 kMinChordCount, kMaxChordCount));

  // Simpson's rule, from the origin along the x axis.
  Polyline line{{0, 0}};
  const double step = 1.0 / chord_count;
  for (int index = 0; index < chord_count; ++index) {
    const Point tangent_sum = compute_tangent(index * step) +
                              compute_tangent((index + 0.5) * step) * 4 +
                              compute_tangent((index + 1) * step);
    line.push_back(line.back() + tangent_sum * (spiral.length * step / 6));
  }
  const Point local_chord = line.back();
  const Point chord = spiral.to - spiral.from;
  for (Point& p : line) {
    p = spiral.from +
        (chord * dot(local_chord, p) + perpendicular_ccw(chord) * cross(local_chord, p)) *
            (1 / dot(local_chord, local_chord));
  }
  line.back() = spiral.to;
  return {std::move(line), std::abs(distance({}, local_chord) - distance({}, chord))};
}

}  // namespace wayfield::core
