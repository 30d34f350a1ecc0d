#include "core/tsp/tsp.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "core/tsp/candidate_lists.h"
#include "core/tsp/tsp_problem.h"

namespace wayfield::core {
namespace {

/// Returns a short tour through `locations`, and through the dummy node if `fixed_edges` has an
/// entry for it. The tour begins at `start_node`, whose fixed edge, if any, is the closing edge.
Tour find_tour(NodeIndex start_node, const NavMesh& mesh,
               const std::vector<MeshLocation>& locations, const FixedEdges& fixed_edges,
               std::size_t kick_count, const CancellationToken& cancellation,
               const CustomEdgeCosts& custom_costs = {}) {
  constexpr std::size_t kMaxHeldKarpNodeCount = 12;
  GeodesicDistanceCache distances(mesh, locations, cancellation, custom_costs.get_cost);
  Tour tour;
  if (fixed_edges.size() <= kMaxHeldKarpNodeCount) {
    tour = solve_held_karp(distances, fixed_edges);
  } else {
    std::vector<Point> points(locations.size());
    std::ranges::transform(locations, points.begin(), &MeshLocation::point);
    auto neighbor_lists = build_candidate_lists(mesh.region().polygons(), points, cancellation);
    for (std::size_t node = 0; node < custom_costs.neighbor_lists.size(); ++node) {
      for (const NodeIndex neighbor : custom_costs.neighbor_lists[node]) {
        if (!std::ranges::contains(neighbor_lists[node], neighbor))
          neighbor_lists[node].push_back(neighbor);
      }
    }
    if (fixed_edges.size() > locations.size()) {
      for (auto& neighbors : neighbor_lists) neighbors.push_back(distances.dummy_node());
      neighbor_lists.emplace_back();
    }
    tour = solve_heuristically(std::move(distances), fixed_edges, neighbor_lists, kick_count,
                               cancellation);
  }
  return rotate_to_start(start_node, std::move(tour), fixed_edges);
}

}  // namespace

std::vector<std::size_t> solve_tsp(const NavMesh& mesh, std::span<const MeshLocation> stops,
                                   TourType tour_type, const CancellationToken& cancellation) {
  if (stops.empty()) return {};

  // Coincident stops become one node.
  std::vector<MeshLocation> locations;
  std::vector<std::vector<std::size_t>> stops_by_node;
  std::map<Point, std::size_t> node_by_point;
  for (std::size_t stop_index = 0; stop_index < stops.size(); ++stop_index) {
    cancellation.throw_if_cancelled();
    const auto [entry, is_inserted] =
        node_by_point.try_emplace(stops[stop_index].point, locations.size());
    if (is_inserted) {
      locations.push_back(stops[stop_index]);
      stops_by_node.emplace_back();
    }
    stops_by_node[entry->second].push_back(stop_index);
  }

  // An open tour is a closed tour through the dummy node. A fixed edge to it fixes the start.
  const std::size_t node_count = locations.size();
  const auto dummy_node = static_cast<NodeIndex>(node_count);
  FixedEdges fixed_edges(node_count + (tour_type == TourType::closed ? 0 : 1));
  std::ranges::iota(fixed_edges, 0);
  if (tour_type == TourType::open_fixed_start) std::swap(fixed_edges.front(), fixed_edges.back());
  const NodeIndex start_node = tour_type == TourType::open_free_start ? dummy_node : 0;
  const std::size_t kick_count =
      std::min({node_count * node_count / 3, 10 * node_count, 5000 + 3 * node_count});

  std::vector<std::size_t> stop_indices;
  for (const NodeIndex node :
       find_tour(start_node, mesh, locations, fixed_edges, kick_count, cancellation)) {
    if (node != dummy_node) stop_indices.append_range(stops_by_node[node]);
  }
  return stop_indices;
}

std::vector<OrientedSegment> order_segments(const NavMesh& mesh, Point start,
                                            std::span<const Segment> required_segments, Point end,
                                            const CancellationToken& cancellation,
                                            const CustomEdgeCosts& custom_costs) {
  // Each segment is a fixed edge between the nodes 2k and 2k + 1. One more fixed edge, from `end`
  // (node 0) to `start` (node 1), closes the tour.
  std::vector<MeshLocation> endpoints{mesh.locate(end), mesh.locate(start)};
  for (const Segment& segment : required_segments) {
    cancellation.throw_if_cancelled();
    endpoints.insert(endpoints.end(), {mesh.locate(segment.from), mesh.locate(segment.to)});
  }
  FixedEdges fixed_edges(endpoints.size());
  for (NodeIndex node = 0; node < endpoints.size(); ++node) fixed_edges[node] = node ^ 1;

  const std::size_t segment_count = required_segments.size();
  // A custom cost is far above its Euclidean bound, so a kick evaluates several times more edges.
  const std::size_t kicks_per_segment = custom_costs.get_cost ? 2 : 10;
  const std::size_t kick_count =
      std::min({segment_count * segment_count / 10, kicks_per_segment * segment_count,
                2000 + segment_count});
  const Tour tour =
      find_tour(1, mesh, endpoints, fixed_edges, kick_count, cancellation, custom_costs);
  std::vector<OrientedSegment> ordered_segments;
  for (std::size_t i = 1; i + 1 < tour.size(); i += 2) {
    ordered_segments.push_back({tour[i] / 2 - 1, tour[i] % 2 == 1});
  }
  return ordered_segments;
}

}  // namespace wayfield::core
