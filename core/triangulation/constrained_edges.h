// Constrained Delaunay triangulation of polygons with additional constraints in their interior.
// It is defined in triangulation.cpp, because CGAL is slow to compile.
#pragma once

#include <span>

#include "core/triangulation/triangulation.h"

namespace wayfield::core {

/// Returns the constrained Delaunay triangulation of the valid `polygons`, with `steiner_points` as
/// additional vertices and `edges` as additional constraints. `polygons` must cover both, and no
/// two of `edges` may intersect properly.
[[nodiscard]] Triangulation triangulate_with_edges(const MultiPolygon& polygons,
                                                   std::span<const Point> steiner_points,
                                                   std::span<const Segment> edges,
                                                   const CancellationToken& cancellation);

}  // namespace wayfield::core
