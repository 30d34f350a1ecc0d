#include "core/maze/centerline_graph.h"

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "core/maze/corridor_map.h"
#include "core/maze/dead_end_pruning.h"
#include "core/raster/least_cost_path.h"
#include "core/raster/morphology.h"
#include "core/raster/skeleton.h"
#include "core/raster/statistics.h"

namespace wayfield::core {
namespace {

constexpr int kMaxPinholeSizeCells = 3;
constexpr double kMaxPinholeSizePerCorridorWidth = 0.25;

/// Returns the path of skeleton cells between the endpoints of `route` that stays near `route`
/// wherever possible.
std::vector<Cell> match_route_to_skeleton(const Polyline& route, const Mask& path_mask,
                                          const Skeleton& skeleton,
                                          const CancellationToken& cancellation) {
  static constexpr double kMaxOffsetPerClearance = 1.5;
  static constexpr float kOffRouteCost = 100;  // A cell near the route costs 1.
  // The raster first stores the distance to the route, and is then reused for the costs.
  FloatRaster costs =
      distance_transform(~rasterize(rasterize_route(route, path_mask), path_mask.size()));
  const Mask near_route_mask = costs <= kMaxOffsetPerClearance * skeleton.clearance + 1;
  costs = kOffRouteCost;
  costs.setTo(1, near_route_mask);
  costs.setTo(std::numeric_limits<double>::infinity(), ~skeleton.mask);
  return find_least_cost_path(costs, to_cell(route.front()), std::array{to_cell(route.back())},
                              cancellation);
}

/// Splits a skeleton into edges at its endpoints, its junctions and the `terminals`, which are the
/// entrance and, optionally, the exit.
class SkeletonGraphBuilder {
 public:
  SkeletonGraphBuilder(const Skeleton& skeleton, std::span<const Cell> terminals,
                       const Mask& route_mask, const FloatRaster& distances,
                       const CellBasis& cell_basis)
      : skeleton_(skeleton),
        terminals_(terminals),
        route_mask_(route_mask),
        distances_(distances),
        cell_basis_(cell_basis),
        untraced_mask_(skeleton.mask.clone()) {}

  CenterlineGraph build(const CancellationToken& cancellation) {
    trace_component(terminals_[0], cancellation);
    graph_.loop_count = graph_.edges.size() + 1 - nodes_.size();
    graph_.junction_count =
        junction_count_ - std::min(junction_count_ - (junction_count_ > 0), merged_junction_count_);
    graph_.dead_end_count = dead_end_count_;

    is_component_reachable_ = false;
    const std::vector<Cell> unreachable_cells = find_set_cells(untraced_mask_);
    // The second pass finds the simple cycles, which have neither an endpoint nor a junction.
    for (const bool is_cycle_pass : {false, true}) {
      for (const Cell cell : unreachable_cells) {
        if (untraced_mask_(cell) && (is_cycle_pass || skeleton_.get_neighbors(cell).size() != 2)) {
          trace_component(cell, cancellation);
        }
      }
    }
    label_dead_ends();
    return std::move(graph_);
  }

 private:
  [[nodiscard]] int to_linear_index(Cell cell) const { return cell.y * route_mask_.cols + cell.x; }
  [[nodiscard]] bool is_terminal(Cell cell) const {
    return std::ranges::count(terminals_, cell) > 0;
  }

  /// Adds the nodes and edges of the skeleton's component that contains `root`, which is a node.
  void trace_component(Cell root, const CancellationToken& cancellation) {
    for (std::size_t node_index = find_or_add_node(root); node_index < nodes_.size();
         ++node_index) {
      cancellation.throw_if_cancelled();
      const Cell node = nodes_[node_index];
      const std::vector<Cell> neighbors = skeleton_.get_neighbors(node);
      junction_count_ += neighbors.size() > 2;
      dead_end_count_ += neighbors.size() == 1 && !is_terminal(node);
      untraced_mask_(node) = 0;
      for (const Cell neighbor : neighbors) {
        std::vector<Cell> branch = skeleton_.trace_branch(
            node, neighbor, [&](Cell cell) { return cell == root || is_terminal(cell); });
        for (const Cell cell : branch) untraced_mask_(cell) = 0;
        // Each branch is traced from both ends, and added from the one that compares lower.
        const std::size_t end_node_index = find_or_add_node(branch.back());
        if (std::pair(node_index, to_linear_index(neighbor)) <
            std::pair(end_node_index, to_linear_index(branch.end()[-2]))) {
          add_edge(std::move(branch));
        }
      }
    }
  }

  /// Returns the distance from the entrance to `cell`. A cell in a pinhole takes the distance of
  /// the next path cell in its row.
  [[nodiscard]] std::optional<double> get_entrance_distance(Cell cell) const {
    if (!is_component_reachable_) return std::nullopt;
    for (int offset = 0; offset <= kMaxPinholeSizeCells; ++offset) {
      for (const Cell sample : {cell + Cell(offset, 0), cell - Cell(offset, 0)}) {
        if (get_extent(distances_).contains(sample) && std::isfinite(distances_(sample))) {
          return distances_(sample);
        }
      }
    }
    return std::nullopt;
  }

  /// Returns the index of the node at `cell`.
  std::size_t find_or_add_node(Cell cell) {
    const auto [entry, is_new] = node_index_by_cell_.emplace(to_linear_index(cell), nodes_.size());
    if (is_new) nodes_.push_back(cell);
    return entry->second;
  }

  void add_edge(std::vector<Cell> branch) {
    static constexpr double kLowerMedian = 0.49;
    if (get_entrance_distance(branch.back()) < get_entrance_distance(branch.front())) {
      std::ranges::reverse(branch);
    }
    CenterlineEdge edge{smooth_branch(branch, skeleton_), find_or_add_node(branch.front()),
                        find_or_add_node(branch.back())};
    edge.length_m = cell_basis_.length(edge.line);
    edge.entrance_distance_m = get_entrance_distance(branch.front());
    std::vector<float> widths;
    // The end cells are excluded, because junctions are wider than their corridors.
    const std::size_t trim_count = branch.size() > 2 ? 1 : 0;
    for (const Cell cell : std::span(branch).subspan(trim_count, branch.size() - 2 * trim_count)) {
      widths.push_back(estimate_width_cells(cell));
    }
    // A non-square cell's size across the corridor is its area divided by its size along it.
    edge.width_m =
        quantile(widths, kLowerMedian) * cell_basis_.area() * length(edge.line) / edge.length_m;
    if (std::ranges::all_of(branch, [&](Cell cell) { return route_mask_(cell) != 0; })) {
      edge.role = EdgeRole::route;
    }
    merged_junction_count_ += length(edge.line) < skeleton_.clearance(branch.front()) &&
                              skeleton_.get_neighbors(branch.front()).size() > 2 &&
                              skeleton_.get_neighbors(branch.back()).size() > 2;
    graph_.edges.push_back(std::move(edge));
  }

  /// Returns the corridor's width at the skeleton cell `cell`. If that width is an even number of
  /// cells, the second middle cell has the same clearance as `cell`.
  [[nodiscard]] float estimate_width_cells(Cell cell) const {
    const auto get_clearance = [&](Cell sample) {
      return get_extent(route_mask_).contains(sample) ? skeleton_.clearance(sample) : 0;
    };
    const auto get_max_neighbor_clearance = [&](Cell axis) {
      return std::max(get_clearance(cell + axis), get_clearance(cell - axis));
    };
    return get_clearance(cell) + std::min({get_clearance(cell), get_max_neighbor_clearance({1, 0}),
                                           get_max_neighbor_clearance({0, 1})});
  }

  /// Labels dead ends by repeatedly removing leaf edges, until only the route and loops remain.
  void label_dead_ends() {
    std::vector<CenterlineEdge>& edges = graph_.edges;
    std::vector<int> degrees(nodes_.size());
    // The XOR of the indices of each node's edges, which at a leaf is the index of its only edge.
    std::vector<std::size_t> edge_index_xors(nodes_.size());
    const auto update_degrees = [&](std::size_t edge_index, int delta) {
      for (const std::size_t node_index :
           {edges[edge_index].from_node_index, edges[edge_index].to_node_index}) {
        degrees[node_index] += delta;
        edge_index_xors[node_index] ^= edge_index;
      }
    };
    for (std::size_t i = 0; i < edges.size(); ++i) update_degrees(i, 1);
    for (std::size_t start_index = 0; start_index < nodes_.size(); ++start_index) {
      for (std::size_t leaf_index = start_index;
           degrees[leaf_index] == 1 && edges[edge_index_xors[leaf_index]].role == EdgeRole::loop;) {
        CenterlineEdge& edge = edges[edge_index_xors[leaf_index]];
        edge.role = EdgeRole::dead_end;
        update_degrees(edge_index_xors[leaf_index], -1);
        leaf_index = edge.from_node_index == leaf_index ? edge.to_node_index : edge.from_node_index;
      }
    }
  }

  const Skeleton& skeleton_;
  std::span<const Cell> terminals_;
  const Mask& route_mask_;
  const FloatRaster& distances_;
  CellBasis cell_basis_;
  Mask untraced_mask_;
  bool is_component_reachable_ = true;
  std::vector<Cell> nodes_;
  std::unordered_map<int, std::size_t> node_index_by_cell_;
  std::size_t junction_count_ = 0;
  std::size_t dead_end_count_ = 0;
  std::size_t merged_junction_count_ = 0;
  CenterlineGraph graph_;
};

}  // namespace

CenterlineGraph build_centerline_graph(const Maze& maze, Point entrance,
                                       const MazeSearchResult& search_result,
                                       double noise_amplitude,
                                       const CancellationToken& cancellation) {
  std::vector<Cell> terminals{to_cell(entrance)};
  if (search_result.route) terminals.push_back(to_cell(search_result.route->line.back()));
  const double max_pinhole_size =
      std::min<double>(kMaxPinholeSizeCells, kMaxPinholeSizePerCorridorWidth *
                                                 compute_mean_corridor_width(maze.path_mask));
  const Skeleton skeleton = skeletonize(fill_pinholes(maze.path_mask, max_pinhole_size), terminals,
                                        EndpointPolicy::preserve, cancellation, noise_amplitude);
  std::vector<Cell> route_cells;
  if (search_result.route) {
    route_cells =
        match_route_to_skeleton(search_result.route->line, maze.path_mask, skeleton, cancellation);
  }
  Mask route_mask = rasterize(route_cells, maze.path_mask.size());
  for (std::size_t i = 1; i < route_cells.size(); ++i) {
    if (std::ranges::count(skeleton.get_neighbors(route_cells[i - 1]), route_cells[i]) > 0)
      continue;
    // The top two cells of a 2 x 2 block are connected through its bottom two.
    route_mask(route_cells[i - 1] + Cell(0, 1)) = route_mask(route_cells[i] + Cell(0, 1)) = kSet;
  }
  return SkeletonGraphBuilder(skeleton, terminals, route_mask, search_result.distances,
                              maze.cell_basis)
      .build(cancellation);
}

Polyline compute_centerline_route(const Polyline& route, const Mask& path_mask,
                                  const CancellationToken& cancellation) {
  const Skeleton skeleton = skeletonize(flood_fill(path_mask, {route.data(), 1}),
                                        std::array{to_cell(route.front()), to_cell(route.back())},
                                        EndpointPolicy::remove, cancellation);
  Polyline line =
      smooth_branch(match_route_to_skeleton(route, path_mask, skeleton, cancellation), skeleton);
  if (line.front() != route.front()) line.insert(line.begin(), route.front());
  if (line.back() != route.back()) line.push_back(route.back());
  return line;
}

}  // namespace wayfield::core
