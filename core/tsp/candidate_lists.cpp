#include "core/tsp/candidate_lists.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <ranges>
#include <tuple>
#include <utility>

#include "core/base/parallel.h"
#include "core/triangulation/triangulation.h"

namespace wayfield::core {
namespace {

constexpr std::uint32_t kNoSite = UINT32_MAX;

struct WeightedEdge {
  double length;
  std::uint32_t target_index;

  friend auto operator<=>(const WeightedEdge&, const WeightedEdge&) = default;
};
using AdjacencyLists = std::vector<std::vector<WeightedEdge>>;

/// The vertices and edges of a triangulation, as an undirected graph weighted by length.
class TriangulationGraph {
 public:
  TriangulationGraph(const Triangulation& triangulation, const CancellationToken& cancellation) {
    for (const Triangle& triangle : triangulation.triangles) vertices_.append_range(triangle);
    std::ranges::sort(vertices_);
    vertices_.erase(std::unique(vertices_.begin(), vertices_.end()), vertices_.end());
    adjacency_lists_.resize(vertices_.size());
    for (std::size_t triangle_index = 0; triangle_index < triangulation.triangles.size();
         ++triangle_index) {
      cancellation.throw_if_cancelled();
      for (std::size_t i = 0; i < 3; ++i) {
        // An interior edge is added once, by its triangle with the smaller index.
        if (triangulation.neighbors[triangle_index][i] < triangle_index) continue;
        const auto [from, to] = get_edge(triangulation.triangles[triangle_index], i);
        adjacency_lists_[find_vertex(from)].push_back({distance(from, to), find_vertex(to)});
        adjacency_lists_[find_vertex(to)].push_back({distance(from, to), find_vertex(from)});
      }
    }
  }

  /// Returns the index of `point`, which must be a vertex.
  [[nodiscard]] std::uint32_t find_vertex(Point point) const {
    return static_cast<std::uint32_t>(std::ranges::lower_bound(vertices_, point) -
                                      vertices_.begin());
  }

  [[nodiscard]] const AdjacencyLists& adjacency_lists() const { return adjacency_lists_; }

 private:
  std::vector<Point> vertices_;  ///< Sorted.
  AdjacencyLists adjacency_lists_;
};

/// Keeps only the shortest edge to each target, and sorts `edges` by length.
void deduplicate_edges(std::vector<WeightedEdge>& edges) {
  std::ranges::sort(edges, {}, [](const WeightedEdge& edge) {
    return std::pair(edge.target_index, edge.length);
  });
  const auto has_same_target = [](const WeightedEdge& a, const WeightedEdge& b) {
    return a.target_index == b.target_index;
  };
  edges.erase(std::unique(edges.begin(), edges.end(), has_same_target), edges.end());
  std::ranges::sort(edges);
}

/// Assigns each vertex of `graph` to the nearest of `sites`. Returns the graph on `sites` that
/// joins those with adjacent cells, weighted by the shortest path across their common boundary.
AdjacencyLists build_graph_voronoi(const TriangulationGraph& graph, std::span<const Point> sites,
                                   const CancellationToken& cancellation) {
  AdjacencyLists site_graph(sites.size());
  const auto add_edge = [&](std::uint32_t a, std::uint32_t b, double length) {
    site_graph[a].push_back({length, b});
    site_graph[b].push_back({length, a});
  };

  // Path length, vertex index and site index.
  using QueueEntry = std::tuple<double, std::uint32_t, std::uint32_t>;
  std::priority_queue<QueueEntry, std::vector<QueueEntry>, std::greater<>> queue;
  const std::size_t graph_size = graph.adjacency_lists().size();
  std::vector<std::uint32_t> last_site_by_vertex(graph_size, kNoSite);
  for (std::uint32_t site_index = 0; site_index < sites.size(); ++site_index) {
    const std::uint32_t vertex_index = graph.find_vertex(sites[site_index]);
    const std::uint32_t duplicate_index =
        std::exchange(last_site_by_vertex[vertex_index], site_index);
    if (duplicate_index == kNoSite) {
      queue.emplace(0, vertex_index, site_index);
    } else {
      add_edge(duplicate_index, site_index, 0);
    }
  }

  struct NearestSite {
    double path_length = 0;
    std::uint32_t site_index = kNoSite;  ///< kNoSite until the vertex is settled.
  };
  std::vector<NearestSite> labels(graph_size);
  while (!queue.empty()) {
    cancellation.throw_if_cancelled();
    const auto [path_length, vertex_index, site_index] = queue.top();
    queue.pop();
    if (labels[vertex_index].site_index != kNoSite) continue;
    labels[vertex_index] = {path_length, site_index};
    for (const WeightedEdge& edge : graph.adjacency_lists()[vertex_index]) {
      const NearestSite& neighbor = labels[edge.target_index];
      if (neighbor.site_index == kNoSite) {
        queue.emplace(path_length + edge.length, edge.target_index, site_index);
      } else if (neighbor.site_index != site_index) {
        add_edge(site_index, neighbor.site_index, path_length + edge.length + neighbor.path_length);
      }
    }
  }
  for (std::vector<WeightedEdge>& edges : site_graph) deduplicate_edges(edges);
  return site_graph;
}

/// Returns the shortest few of `edges`, which must be sorted by length.
std::span<const WeightedEdge> get_shortest_edges(const std::vector<WeightedEdge>& edges) {
  constexpr std::size_t kMaxEdgeCount = 6;
  return std::span(edges).first(std::min(kMaxEdgeCount, edges.size()));
}

/// Returns the ascending indices of the sites adjacent to `site_index`, and of the nearest few
/// within two edges of it.
std::vector<std::uint32_t> select_candidates(const AdjacencyLists& site_graph,
                                             std::size_t site_index) {
  const std::vector<WeightedEdge>& adjacent_edges = site_graph[site_index];
  std::vector<WeightedEdge> two_hop_edges = adjacent_edges;
  for (const WeightedEdge& first : get_shortest_edges(adjacent_edges)) {
    for (const WeightedEdge& second : get_shortest_edges(site_graph[first.target_index])) {
      if (second.target_index == site_index) continue;
      two_hop_edges.push_back({first.length + second.length, second.target_index});
    }
  }
  deduplicate_edges(two_hop_edges);

  std::vector<std::uint32_t> candidates;
  candidates.append_range(std::views::transform(adjacent_edges, &WeightedEdge::target_index));
  candidates.append_range(
      std::views::transform(get_shortest_edges(two_hop_edges), &WeightedEdge::target_index));
  std::ranges::sort(candidates);
  candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
  return candidates;
}

}  // namespace

std::vector<std::vector<std::uint32_t>> build_candidate_lists(
    const MultiPolygon& polygons, std::span<const Point> points,
    const CancellationToken& cancellation) {
  constexpr std::size_t kPointsPerTask = 1024;
  const TriangulationGraph graph(triangulate(polygons, points, cancellation), cancellation);
  const AdjacencyLists site_graph = build_graph_voronoi(graph, points, cancellation);
  std::vector<std::vector<std::uint32_t>> candidate_lists(points.size());
  const auto build_list = [&](std::size_t point_index) {
    cancellation.throw_if_cancelled();
    candidate_lists[point_index] = select_candidates(site_graph, point_index);
  };
  parallel_for(points.size(), build_list, kPointsPerTask);
  return candidate_lists;
}

}  // namespace wayfield::core
