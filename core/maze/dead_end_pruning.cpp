#include "core/maze/dead_end_pruning.h"

#include <algorithm>
#include <limits>
#include <queue>
#include <utility>

#include "core/raster/grid_traversal.h"
#include "core/raster/morphology.h"
#include "core/raster/skeleton.h"

namespace wayfield::core {
namespace {

/// Returns the path cell that covers `point`; if two do, the one nearer to `previous`, and if none
/// does, `previous`.
Cell find_covering_path_cell(Point point, const Mask& path_mask, Cell previous) {
  const Cell upper = to_cell(point);
  const Cell lower = upper - Cell(point.x == upper.x, point.y == upper.y);
  if (!is_set(path_mask, lower)) return is_set(path_mask, upper) ? upper : previous;
  return is_set(path_mask, upper) && cv::norm(upper - previous) < cv::norm(lower - previous)
             ? upper
             : lower;
}

}  // namespace

std::vector<Cell> rasterize_route(const Polyline& route, const Mask& path_mask) {
  std::vector<Cell> cells{to_cell(route.front())};
  for (std::size_t i = 1; i < route.size(); ++i) {
    traverse_grid({route[i - 1], route[i]}, [&](Point midpoint, double /*entry_t*/,
                                                double /*exit_t*/) {
      const Cell previous = cells.back();
      const Cell next = find_covering_path_cell(midpoint, path_mask, previous);
      if (next.x != previous.x && next.y != previous.y) {
        const Cell row_neighbor{next.x, previous.y};
        cells.push_back(is_set(path_mask, row_neighbor) ? row_neighbor : Cell(previous.x, next.y));
      }
      if (next != previous) cells.push_back(next);
    });
  }
  return cells;
}

// A cell remains if and only if a 4-connected path of increasing distance leads from it to an
// anchor. A downhill flood fill from the anchors therefore gives the same result without sorting.
Mask prune_dead_ends(const FloatRaster& distances, const std::vector<Cell>& anchors,
                     const CancellationToken& cancellation) {
  Mask retained_mask = Mask::zeros(distances.size());
  std::queue<Cell> queue;
  const auto retain_cell = [&](Cell cell) {
    if (std::exchange(retained_mask(cell), kSet) == 0) queue.push(cell);
  };
  std::ranges::for_each(anchors, retain_cell);
  for (; !queue.empty(); queue.pop()) {
    cancellation.throw_if_cancelled();
    const Cell cell = queue.front();
    for (const Cell offset : kFourNeighborOffsets) {
      const Cell neighbor = cell + offset;
      if (get_extent(distances).contains(neighbor) && distances(neighbor) >= 0 &&
          distances(neighbor) < distances(cell)) {
        retain_cell(neighbor);
      }
    }
  }
  return retained_mask;
}

std::vector<Cell> select_anchor_cells(const Maze& maze, const MazeSearchResult& search_result,
                                      MazeMetric metric, double detour_tolerance_m,
                                      const CancellationToken& cancellation) {
  static constexpr double kRelativeEpsilon = 1e-6;  // Distances are stored as floats.
  const Polyline& line = search_result.route->line;
  std::vector<Cell> route_cells = rasterize_route(line, maze.path_mask);
  if (detour_tolerance_m == 0) return route_cells;
  Mask eligible_mask = maze.path_mask;
  if (std::isfinite(detour_tolerance_m)) {
    // The length of the shortest route from the entrance to the exit via each cell center.
    FloatRaster via_lengths = search_maze(maze, {line.back(), {}, metric}, cancellation).distances;
    via_lengths += search_result.distances;
    // An any-angle route may pass half a diagonal from the centers of the cells that it crosses.
    const double center_margin_m =
        metric == MazeMetric::euclidean ? maze.cell_basis.diagonal_length() : 0;
    eligible_mask = threshold_distance(
        via_lengths, (search_result.route->length_m + detour_tolerance_m + center_margin_m) *
                         (1 + kRelativeEpsilon));
    for (const Cell cell : route_cells) eligible_mask(cell) = kSet;
  }
  eligible_mask = flood_fill(eligible_mask, {line.data(), 1});
  return find_set_cells(
      skeletonize(eligible_mask, route_cells, EndpointPolicy::remove, cancellation).mask);
}

Mask threshold_distance(const FloatRaster& distances, double max_distance_m) {
  Mask mask;
  cv::inRange(distances, 0, max_distance_m, mask);
  return mask;
}

float find_max_finite_value(const FloatRaster& distances) {
  float max_value = 0;
  for (int row = 0; row < distances.rows; ++row) {
    for (const float value : std::span(distances[row], distances.cols)) {
      if (value > max_value && std::isfinite(value)) max_value = value;
    }
  }
  return max_value;
}

FloatRaster compute_pruning_order(FloatRaster&& distances, const Mask& retained_mask) {
  cv::subtract(find_max_finite_value(distances), distances, distances);
  distances.setTo(std::numeric_limits<float>::quiet_NaN(), retained_mask);
  return std::move(distances);
}

}  // namespace wayfield::core
