// A face of a triangulated irregular network (TIN).
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>

#include "core/triangulation/triangulation.h"

namespace wayfield::core {

struct SurfaceTriangle {
  Triangle vertices;
  std::array<double, 3> z;  ///< Parallel to `vertices`.
};

/// Returns the elevation at `point`, which the counterclockwise `triangle` must cover, or nullopt
/// if the triangle's area rounds to zero. It is exact at a vertex and in a horizontal triangle.
[[nodiscard]] inline std::optional<double> interpolate_z(const SurfaceTriangle& triangle,
                                                         Point point) {
  std::array<double, 3> weights{};
  for (std::size_t i = 0; i < 3; ++i) {
    const Segment opposite = get_edge(triangle.vertices, (i + 1) % 3);
    weights[i] = std::max(0.0, cross(opposite.from - point, opposite.to - point));
  }
  const double total_weight = weights[0] + weights[1] + weights[2];
  if (total_weight == 0) return std::nullopt;
  const double base_z = triangle.z[std::ranges::max_element(weights) - weights.begin()];
  double weighted_sum = 0;
  for (std::size_t i = 0; i < 3; ++i) weighted_sum += weights[i] * (triangle.z[i] - base_z);
  return base_z + weighted_sum / total_weight;
}

}  // namespace wayfield::core
