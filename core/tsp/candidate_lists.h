// TSP candidate lists from a graph Voronoi diagram, which multi-source Dijkstra computes on the
// edges of a constrained Delaunay triangulation.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/cancellation.h"
#include "core/geometry/polygon.h"

namespace wayfield::core {

/// Returns, for each of `points`, the ascending indices of a few geodesically near points.
///
/// `polygons` must be connected and must cover `points`. The lists then form a connected graph,
/// even for clustered points. Distance is measured along triangulation edges, so it is approximate
/// but accounts for obstacles. Takes O(n log n) time.
[[nodiscard]] std::vector<std::vector<std::uint32_t>> build_candidate_lists(
    const MultiPolygon& polygons, std::span<const Point> points,
    const CancellationToken& cancellation);

}  // namespace wayfield::core
