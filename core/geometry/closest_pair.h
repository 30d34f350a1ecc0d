// The bichromatic closest pair of two point sets, by branch and bound in an R-tree.
#pragma once

#include <cstddef>
#include <span>

#include "core/base/cancellation.h"
#include "core/geometry/packed_rtree.h"

namespace wayfield::core {

struct PointPair {
  double squared_distance = kInfinity;  ///< Infinite if there is no pair.
  std::size_t from_index = 0;
  std::size_t to_index = 0;

  friend auto operator<=>(const PointPair&, const PointPair&) = default;
};

/// Returns the closest pair that `is_eligible(from_index, to_index)` accepts, with the smallest
/// indices on ties.
template <class Predicate>
[[nodiscard]] PointPair find_closest_pair(std::span<const Point> from_points,
                                          std::span<const Point> to_points, Predicate is_eligible,
                                          const CancellationToken& cancellation) {
  const PackedRTree rtree = PackedRTree::build_from_points(to_points);
  PointPair closest;
  for (std::size_t from_index = 0; from_index < from_points.size(); ++from_index) {
    cancellation.throw_if_cancelled();
    const Point from = from_points[from_index];
    rtree.for_each(
        [&](const Box& box) { return squared_distance(box, from) <= closest.squared_distance; },
        [&](std::size_t to_index) {
          if (!is_eligible(from_index, to_index)) return;
          closest = std::min(closest,
                             {squared_distance(from, to_points[to_index]), from_index, to_index});
        });
    if (closest.squared_distance == 0) break;
  }
  return closest;
}

}  // namespace wayfield::core
