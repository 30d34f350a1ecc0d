// Constrained Delaunay triangulation with 3D breaklines, which are noded by snapping.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/geometry/region.h"
#include "core/triangulation/tin_interpolator.h"
#include "core/triangulation/triangulation.h"

namespace wayfield::core {

/// A straight part of a breakline. An elevation is NaN if it is unknown.
struct BreaklineSegment {
  ElevationPoint from;
  ElevationPoint to;
  std::size_t line_index;

  [[nodiscard]] Segment to_segment() const { return {from.point, to.point}; }
};

/// A vertex at which at least one breakline has an elevation.
struct BreaklineNode {
  struct Elevation {
    double z;
    std::size_t line_index;
  };

  Point point;
  Elevation lowest;
  Elevation highest;

  /// The elevation with the smallest maximum deviation from the breaklines.
  [[nodiscard]] double z() const { return (lowest.z + highest.z) / 2; }
};

struct BreaklineTriangulation {
  std::vector<Triangle> triangles;
  std::vector<BreaklineNode> nodes;  ///< Those in the region, sorted by position.
  /// The parts of the breaklines that are triangle edges.
  std::vector<BreaklineSegment> enforced_segments;
  /// The interior parts that are not, because they cross boundary detail below the tolerance.
  std::vector<BreaklineSegment> omitted_segments;
};

/// Returns the result of triangulate_with_snapping(), with the parts of `breaklines` that are in
/// `region` as additional constraints.
///
/// Breaklines may cross and overlap each other and the boundary. They are split at each crossing,
/// and at each site or vertex within `tolerance`, so they move by about `tolerance`. Sites do not
/// move. Throws Error if the noding does not converge.
[[nodiscard]] BreaklineTriangulation triangulate_with_breaklines(
    const Region& region, std::span<const Point> sites,
    std::span<const BreaklineSegment> breaklines, double tolerance,
    const CancellationToken& cancellation);

/// Returns the node at exactly `point`, or null. `nodes` must be sorted by position.
[[nodiscard]] const BreaklineNode* find_breakline_node(std::span<const BreaklineNode> nodes,
                                                       Point point);

}  // namespace wayfield::core
