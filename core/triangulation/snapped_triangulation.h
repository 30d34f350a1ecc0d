// Constrained Delaunay triangulation of a region whose boundary is snapped to nearby sites.
#pragma once

#include <span>
#include <vector>

#include "core/geometry/region.h"
#include "core/triangulation/triangulation.h"

namespace wayfield::core {

/// Returns the convex hull of `sites`, or no polygon if they are collinear within `tolerance`.
[[nodiscard]] MultiPolygon compute_convex_hull_polygon(std::span<const Point> sites,
                                                       double tolerance);

struct SnappedBoundary {
  MultiPolygon polygons;              ///< Valid.
  std::vector<Point> interior_sites;  ///< The sites in the region that were not snapped.
};

/// Makes each site within `tolerance` of a ring a vertex of that ring, which replaces any vertex
/// within `tolerance`, so that nearly collinear sites produce no sliver triangles. Rings therefore
/// move by up to `tolerance`. Sites more than `tolerance` outside `region` are ignored.
[[nodiscard]] SnappedBoundary snap_boundary_to_sites(const Region& region,
                                                     std::span<const Point> sites, double tolerance,
                                                     const CancellationToken& cancellation);

/// Returns the constrained Delaunay triangulation of the result of snap_boundary_to_sites().
[[nodiscard]] Triangulation triangulate_with_snapping(const Region& region,
                                                      std::span<const Point> sites,
                                                      double tolerance,
                                                      const CancellationToken& cancellation);

/// Returns the smallest interior angle of `triangle`, in degrees.
[[nodiscard]] double min_angle_degrees(const Triangle& triangle);

[[nodiscard]] double max_edge_length(const Triangle& triangle);

}  // namespace wayfield::core
