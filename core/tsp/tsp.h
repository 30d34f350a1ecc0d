// The traveling salesman problem (TSP) under geodesic distance: Held–Karp for small instances, and
// iterated 3-opt for the others.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/navigation/nav_mesh.h"
#include "core/tsp/distance_cache.h"

namespace wayfield::core {

enum class TourType {
  closed,            ///< Starts at the first stop and returns to it.
  open_fixed_start,  ///< Starts at the first stop and ends at any stop.
  open_free_start,   ///< Starts at any stop and ends at any stop.
};

/// Returns the indices of `stops` in an order that makes the geodesic tour through them short.
///
/// The region of `mesh` must be connected. The order is optimal for up to 11 distinct points, and
/// usually within 2% of the optimum for more. Coincident stops are consecutive, in input order.
/// Only distances between nearby stops are computed, so time and memory are nearly linear.
[[nodiscard]] std::vector<std::size_t> solve_tsp(const NavMesh& mesh,
                                                 std::span<const MeshLocation> stops,
                                                 TourType tour_type,
                                                 const CancellationToken& cancellation);

struct OrientedSegment {
  std::size_t segment_index;
  bool is_reversed;
};

/// Costs other than the geodesic distance. Node 0 is the end of the path, node 1 its start, and the
/// nodes 2k + 2 and 2k + 3 are the `from` and `to` of segment k.
struct CustomEdgeCosts {
  EdgeCostFunction get_cost;

  /// For each node, other nodes with a low cost that need not be among its nearest.
  std::vector<std::vector<NodeIndex>> neighbor_lists;
};

/// Orders and orients `required_segments` so that the path from `start`, along each segment once,
/// to `end` is short. The region of `mesh` must be connected and must cover all endpoints.
[[nodiscard]] std::vector<OrientedSegment> order_segments(
    const NavMesh& mesh, Point start, std::span<const Segment> required_segments, Point end,
    const CancellationToken& cancellation, const CustomEdgeCosts& custom_costs = {});

}  // namespace wayfield::core
