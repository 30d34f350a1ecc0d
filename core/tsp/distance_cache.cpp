#include "core/tsp/distance_cache.h"

#include "core/base/parallel.h"

namespace wayfield::core {

void GeodesicDistanceCache::precompute_distances(
    const std::vector<std::vector<NodeIndex>>& neighbor_lists) {
  // Tasks are few and large, since each allocates search buffers in proportion to the mesh size.
  constexpr std::size_t kMinNodesPerTask = 250;
  constexpr std::size_t kMaxTaskCount = 16;
  const std::size_t node_count = locations_.size();
  const std::size_t task_count = std::min(node_count / kMinNodesPerTask, kMaxTaskCount);
  parallel_for(task_count, [&](std::size_t task_index) {
    PolyanyaSearch search(mesh_, cancellation_);
    const std::size_t end_index = node_count * (task_index + 1) / task_count;
    for (NodeIndex a = node_count * task_index / task_count; a < end_index; ++a) {
      for (const NodeIndex b : neighbor_lists[a]) {
        if (a < b) get_distance(a, b, search);
      }
    }
  });
}

GeodesicDistanceCache GeodesicDistanceCache::make_subproblem(
    std::span<const NodeIndex> nodes,
    const std::function<NodeIndex(NodeIndex)>& to_local_index) const {
  std::vector<MeshLocation> locations(nodes.size());
  std::ranges::transform(nodes, locations.begin(),
                         [&](NodeIndex node) { return locations_[node]; });
  EdgeCostFunction get_local_cost;
  if (get_edge_cost_) {
    get_local_cost = [this, nodes](NodeIndex a, NodeIndex b, const auto& get_geodesic_distance) {
      return get_edge_cost_(std::min(nodes[a], nodes[b]), std::max(nodes[a], nodes[b]),
                            get_geodesic_distance);
    };
  }
  GeodesicDistanceCache subproblem(mesh_, std::move(locations), cancellation_,
                                   std::move(get_local_cost));
  for (NodeIndex a = 0; a < nodes.size(); ++a) {
    for (const auto& [node, cached_distance] : cached_distances_[nodes[a]]) {
      const NodeIndex b = to_local_index(node);
      if (b < nodes.size()) {
        subproblem.cached_distances_[std::min(a, b)].emplace_back(std::max(a, b), cached_distance);
      }
    }
  }
  return subproblem;
}

}  // namespace wayfield::core
