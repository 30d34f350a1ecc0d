#pragma once

#include <span>

#include "core/base/cancellation.h"
#include "core/geometry/polygon.h"

namespace wayfield::core {

/// Returns the part of `polygons` that a disk of diameter `tool_width` does not sweep while its
/// center follows `paths`. The polygonal approximation of the disk is up to 0.3% too large.
[[nodiscard]] MultiPolygon compute_uncovered_area(const MultiPolygon& polygons,
                                                  std::span<const Polyline> paths,
                                                  double tool_width,
                                                  const CancellationToken& cancellation);

/// Returns the part of `polygons` that a straight tool of `tool_width`, at right angles to its
/// path, does not sweep while its center follows `paths`, whose headings must be continuous.
[[nodiscard]] MultiPolygon compute_unworked_area(const MultiPolygon& polygons,
                                                 std::span<const Polyline> paths, double tool_width,
                                                 const CancellationToken& cancellation);

}  // namespace wayfield::core
