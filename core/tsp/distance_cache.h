#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "core/navigation/polyanya.h"

namespace wayfield::core {

using NodeIndex = std::uint32_t;

/// Returns the cost of the edge between the nodes `a` and `b`, for a < b. It must be at least their
/// Euclidean distance, and thread-safe. `get_geodesic_distance` searches for the shortest path.
using EdgeCostFunction = std::function<double(
    NodeIndex a, NodeIndex b, const std::function<double()>& get_geodesic_distance)>;

/// Geodesic distances between the nodes of a TSP instance, computed on demand and memoized.
///
/// The index after the last location is a dummy node at distance 0 from every node, so that a
/// closed tour through it is an open tour through the others. Not thread-safe.
class GeodesicDistanceCache {
 public:
  /// Node i is at `locations[i]`. Keeps references to `mesh` and `cancellation`. If
  /// `get_edge_cost` is set, its results replace the geodesic distances.
  GeodesicDistanceCache(const NavMesh& mesh, std::vector<MeshLocation> locations,
                        const CancellationToken& cancellation, EdgeCostFunction get_edge_cost = {})
      : mesh_(mesh),
        cancellation_(cancellation),
        search_(mesh, cancellation),
        locations_(std::move(locations)),
        get_edge_cost_(std::move(get_edge_cost)),
        cached_distances_(locations_.size()) {}

  [[nodiscard]] NodeIndex dummy_node() const { return static_cast<NodeIndex>(locations_.size()); }

  /// Returns the Euclidean distance, which is cheap and never exceeds get_distance().
  [[nodiscard]] double lower_bound(NodeIndex a, NodeIndex b) const {
    return std::max(a, b) == dummy_node() ? 0 : distance(locations_[a].point, locations_[b].point);
  }

  [[nodiscard]] double get_distance(NodeIndex a, NodeIndex b) {
    return get_distance(a, b, search_);
  }

  /// Caches, in parallel, the distance from each node to its neighbors with a greater index. Does
  /// nothing for a small instance.
  void precompute_distances(const std::vector<std::vector<NodeIndex>>& neighbor_lists);

  /// Returns a cache whose node i is `nodes[i]`, with the cached distances among `nodes` copied.
  /// `nodes` and this cache must outlive it.
  /// `to_local_index` must map `nodes[i]` to i, and any other node to `nodes.size()` or more.
  [[nodiscard]] GeodesicDistanceCache make_subproblem(
      std::span<const NodeIndex> nodes,
      const std::function<NodeIndex(NodeIndex)>& to_local_index) const;

 private:
  /// Writes only to the cache row of min(a, b), so calls with different rows may be concurrent.
  double get_distance(NodeIndex a, NodeIndex b, PolyanyaSearch& search) {
    if (a > b) std::swap(a, b);
    if (b == dummy_node() ||
        (!get_edge_cost_ && locations_[a].triangle_index == locations_[b].triangle_index)) {
      return lower_bound(a, b);
    }
    for (const auto& [node, cached_distance] : cached_distances_[a]) {
      if (node == b) return cached_distance;
    }
    const auto search_distance = [&] {
      return search.compute_distance(locations_[a], locations_[b]);
    };
    const double path_length =
        get_edge_cost_ ? get_edge_cost_(a, b, search_distance) : search_distance();
    cached_distances_[a].emplace_back(b, path_length);
    return path_length;
  }

  const NavMesh& mesh_;
  const CancellationToken& cancellation_;
  PolyanyaSearch search_;
  std::vector<MeshLocation> locations_;
  EdgeCostFunction get_edge_cost_;

  /// Row a has the known distances from node a to nodes with a greater index.
  std::vector<std::vector<std::pair<NodeIndex, double>>> cached_distances_;
};

}  // namespace wayfield::core
