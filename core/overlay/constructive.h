// Buffers and simplification, by GEOS. All results are valid and normalized.
#pragma once

#include <span>

#include "core/geometry/polygon.h"

namespace wayfield::core {

/// Returns the buffer of `line` by `radius`, with flat caps. `line` needs at least two vertices.
[[nodiscard]] MultiPolygon buffer_line_flat(std::span<const Point> line, double radius);

/// Returns the buffer of `polygons` by the positive `radius`. Its arcs are up to 0.3% too small.
[[nodiscard]] MultiPolygon buffer_polygons(const MultiPolygon& polygons, double radius);

/// Removes vertices that are within `tolerance` of the result (Douglas–Peucker), preserving the
/// topology.
[[nodiscard]] MultiPolygon simplify_polygons(const MultiPolygon& polygons, double tolerance);

}  // namespace wayfield::core
