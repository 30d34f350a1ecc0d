// A triangulated irregular network (TIN) with a spatial index.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/geometry/packed_rtree.h"
#include "core/geometry/predicates.h"
#include "core/triangulation/surface_triangle.h"

namespace wayfield::core {

/// A piecewise linear surface, given as independent triangles. It may have holes, several
/// components, T-junctions and vertical steps. Immutable and thread-safe.
class Surface {
 public:
  /// Orients `triangles` counterclockwise, and removes those without area.
  Surface(std::vector<SurfaceTriangle> triangles, const CancellationToken& cancellation);

  [[nodiscard]] const std::vector<SurfaceTriangle>& triangles() const { return triangles_; }
  [[nodiscard]] const PackedRTree& rtree() const { return rtree_; }

  /// True only if another triangle has the edge that starts at vertex `edge_index`, in the opposite
  /// direction and with the same elevations.
  [[nodiscard]] bool has_twin(std::size_t triangle_index, std::size_t edge_index) const {
    return (twin_masks_[triangle_index] >> edge_index & 1) != 0;
  }

  /// Calls `visit(index)` for each triangle whose bounds intersect both `window` and `box`, and for
  /// some others nearby. `window` must be counterclockwise.
  template <class Visit>
  void for_each_candidate(const Triangle& window, const Box& box, Visit visit) const {
    // The bounds of a sliver intersect many more triangles than the sliver does.
    constexpr double kMaxBoundsAreaRatio = 16;
    const Box window_bounds = bounds(window);
    const bool is_sliver =
        window_bounds.width() * window_bounds.height() > kMaxBoundsAreaRatio * signed_area(window);
    rtree_.for_each(
        [&](const Box& other) {
          return other.intersects(window_bounds) && other.intersects(box) &&
                 !(is_sliver && is_separated_by_edge(window, other));
        },
        visit);
  }

  /// Returns the elevation at `point`, or nullopt if no triangle covers it.
  [[nodiscard]] std::optional<double> interpolate_z(Point point) const;

  /// Returns a point that two triangles cover, in an overlap wider than `min_width`, or nullopt.
  [[nodiscard]] std::optional<Point> find_overlap(double min_width,
                                                  const CancellationToken& cancellation) const;

 private:
  [[nodiscard]] static bool is_separated_by_edge(const Triangle& triangle, const Box& box);

  std::vector<SurfaceTriangle> triangles_;
  std::vector<std::uint8_t> twin_masks_;  ///< One bit for each edge.
  PackedRTree rtree_;
};

}  // namespace wayfield::core
