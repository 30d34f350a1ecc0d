// Polygonization of directed edges whose coordinates have been rounded.
#pragma once

#include <vector>

#include "core/base/cancellation.h"
#include "core/geometry/polygon.h"

namespace wayfield::core {

/// Returns the area to the left of `edges`, as polygonize_directed_edges() does, after snapping
/// vertices to the vertices and edges that are within a rounding error. Edges that coincide up to
/// rounding therefore cancel, and leave no gap. The time is O(n log n) unless edges cross by more
/// than a rounding error.
[[nodiscard]] MultiPolygon snap_and_polygonize(std::vector<Segment> edges,
                                               const CancellationToken& cancellation);

}  // namespace wayfield::core
