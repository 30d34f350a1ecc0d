// Polygonization by winding number: the even-odd and nonzero fill rules.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/base/cancellation.h"
#include "core/geometry/polygon.h"

namespace wayfield::core {

/// Which points a boundary encloses: those with an odd winding number, or with a nonzero one.
enum class FillRule { even_odd, non_zero };

/// Sorts `edges`, and removes the pairs of opposite edges and the edges without length.
void cancel_opposite_edges(std::vector<Segment>& edges);

/// Calls cancel_opposite_edges(), and links the others as build_polygons() does, without
/// validation.
[[nodiscard]] std::optional<MultiPolygon> link_edges(std::vector<Segment>& edges);

/// The edges of all rings, in ring direction.
[[nodiscard]] std::vector<Segment> extract_edges(const MultiPolygon& polygons);

/// Returns the area that `rings` enclose under `rule`. They may cross, overlap, collapse and have
/// either orientation; their grouping into polygons is ignored.
[[nodiscard]] MultiPolygon apply_fill_rule(const MultiPolygon& rings, FillRule rule,
                                           const CancellationToken& cancellation);

/// Returns the area to the left of `edges`, which form closed rings in any order. Opposite edges
/// cancel. Fast if the others intersect only at endpoints, and still correct if rounding makes some
/// cross.
[[nodiscard]] MultiPolygon polygonize_directed_edges(std::vector<Segment> edges,
                                                     const CancellationToken& cancellation);

/// Returns one valid cell for each of `boundaries`, which are closed, directed edges as for
/// polygonize_directed_edges. Each edge between two cells must occur in both, in opposite
/// directions. The cells form a polygonal coverage even if edges cross or a ring is inverted, where
/// separate calls of polygonize_directed_edges would return overlapping cells.
[[nodiscard]] std::vector<MultiPolygon> polygonize_coverage(
    std::vector<std::vector<Segment>> boundaries, const CancellationToken& cancellation);

}  // namespace wayfield::core
