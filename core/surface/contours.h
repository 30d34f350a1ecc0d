// Contour lines of a TIN, by marching triangles.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/triangulation/surface_triangle.h"

namespace wayfield::core {

struct Contour {
  std::int64_t level_index;  ///< `elevation` divided by the interval.
  double elevation;
  Polyline line;  ///< A closed line repeats its first point.
};

/// Returns the smallest interval of 1, 2 or 5 times a power of ten that divides `z_range` into at
/// most 20 parts. `z_range` must be positive.
[[nodiscard]] double choose_contour_interval(double z_range);

/// Returns the number of pairs of a triangle and a level that intersect, which bounds the number
/// of contour segments.
[[nodiscard]] double count_contour_segments(std::span<const SurfaceTriangle> triangles,
                                            double interval);

/// Returns the lines on which `triangles` have an elevation that is a multiple of `interval`, in
/// ascending order of elevation.
///
/// The lines are exact, and are merged except where more than two meet, as at a saddle. A ridge or
/// a valley at a level gives one line, a horizontal area gives its boundary with the sloping ones,
/// and an isolated point gives nothing. Elevations are compared with a tolerance of 1e-9.
[[nodiscard]] std::vector<Contour> trace_contours(std::span<const SurfaceTriangle> triangles,
                                                  double interval,
                                                  const CancellationToken& cancellation);

}  // namespace wayfield::core
