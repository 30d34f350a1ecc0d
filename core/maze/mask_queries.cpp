#include "core/maze/mask_queries.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <span>
#include <vector>

#include "core/geometry/closest_pair.h"
#include "core/raster/morphology.h"

namespace wayfield::core {
namespace {

/// Returns the set cells that have an unset 8-neighbor, in row-major order.
std::vector<Cell> find_boundary_cells(const Mask& mask) {
  Mask boundary;
  cv::erode(mask, boundary, cv::Mat());
  boundary ^= mask;
  return find_set_cells(boundary);
}

}  // namespace

std::optional<Point> snap_to_path(const Maze& maze, Point point, double tolerance_m) {
  const Point max_offset = maze.cell_basis.to_max_cell_offset(tolerance_m);
  const Box extent{{}, to_point({maze.path_mask.cols, maze.path_mask.rows})};
  if (!is_finite(point) || !extent.intersects({point - max_offset, point + max_offset})) {
    return std::nullopt;
  }
  if (extent.contains(point) && is_set(maze.path_mask, to_cell(point))) return point;

  const auto clamp_to_extent = [&](Point p) {
    return to_cell(
        {std::clamp(p.x, 0.0, extent.max.x - 1), std::clamp(p.y, 0.0, extent.max.y - 1)});
  };
  const Cell min_cell = clamp_to_extent(point - max_offset);
  const Cell max_cell = clamp_to_extent(point + max_offset);
  std::optional<Point> nearest_center;
  double max_distance_m = tolerance_m;
  for (Cell cell = min_cell; cell.y <= max_cell.y; ++cell.y) {
    for (cell.x = min_cell.x; cell.x <= max_cell.x; ++cell.x) {
      if (maze.path_mask(cell) == 0) continue;
      const double distance_m = maze.cell_basis.length(get_cell_center(cell) - point);
      if (distance_m > max_distance_m) continue;
      max_distance_m = distance_m;
      nearest_center = get_cell_center(cell);
    }
  }
  return nearest_center;
}

// The disk is approximated by a union of inscribed rectangles, whose erosion is separable and so is
// fast at any size.
Mask erode_by_agent_width(const Maze& maze, double agent_width_m,
                          const CancellationToken& cancellation) {
  // The epsilon lets the agent pass an opening of exactly its width.
  const Point diameter = maze.cell_basis.to_max_cell_offset(agent_width_m * (1 - 1e-9));
  if (diameter.x > maze.path_mask.cols || diameter.y > maze.path_mask.rows) {
    return Mask::zeros(maze.path_mask.size());
  }
  const cv::Size disk_size(std::max(1, cvCeil(diameter.x)), std::max(1, cvCeil(diameter.y)));
  const auto scale_symmetrically = [](int cell_count, double fraction) {
    return cell_count -
           2 * std::min((cell_count - 1) / 2, cvRound(cell_count * (1 - fraction) / 2));
  };
  Mask free_space = maze.path_mask.clone();
  Mask eroded;
  // The rectangles' corners are 15 degrees apart on the circle.
  for (const double sine : {0.0, 0.26, 0.5, 0.71, 0.87, 0.97, 1.0}) {
    cancellation.throw_if_cancelled();
    const Mask kernel(scale_symmetrically(disk_size.height, std::sqrt(1 - sine * sine)),
                      scale_symmetrically(disk_size.width, sine), 1);
    cv::erode(maze.path_mask, eroded, kernel, {-1, -1}, 1, cv::BORDER_CONSTANT, 0);
    free_space &= eroded;
  }
  return free_space;
}

double find_max_agent_width(const Maze& maze, Point entrance, std::span<const Point> exits,
                            double blocked_width_m, const CancellationToken& cancellation) {
  double passable_width_m = 0;
  while (blocked_width_m - passable_width_m > maze.cell_basis.mean_cell_size() / 16) {
    const double width_m = (passable_width_m + blocked_width_m) / 2;
    const Mask reachable_mask =
        flood_fill(erode_by_agent_width(maze, width_m, cancellation), {&entrance, 1});
    const bool is_passable = std::ranges::any_of(
        exits, [&](Point exit) { return is_set(reachable_mask, to_cell(exit)); });
    (is_passable ? passable_width_m : blocked_width_m) = width_m;
  }
  return passable_width_m;
}

Segment find_closest_cell_pair(const Mask& from_mask, const Mask& to_mask,
                               const CellBasis& cell_basis, const CancellationToken& cancellation) {
  // Building an R-tree takes about 100 bytes per cell, so `to_cells` is indexed in chunks.
  static constexpr std::size_t kMaxChunkSize = std::size_t{1} << 21;
  const std::vector<Cell> from_cells = find_boundary_cells(from_mask);
  const std::vector<Cell> to_cells = find_boundary_cells(to_mask);

  const auto to_meters = [&](std::span<const Cell> cells) {
    std::vector<Point> points(cells.size());
    std::ranges::transform(cells, points.begin(),
                           [&](Cell cell) { return cell_basis.to_meters(to_point(cell)); });
    return points;
  };
  const std::vector<Point> from_points = to_meters(from_cells);

  PointPair closest;
  for (std::size_t chunk_start = 0; chunk_start < to_cells.size(); chunk_start += kMaxChunkSize) {
    const std::span chunk = std::span(to_cells).subspan(
        chunk_start, std::min(kMaxChunkSize, to_cells.size() - chunk_start));
    PointPair pair = find_closest_pair(
        from_points, to_meters(chunk), [](std::size_t, std::size_t) { return true; }, cancellation);
    pair.to_index += chunk_start;
    closest = std::min(closest, pair);
  }
  return {get_cell_center(from_cells.at(closest.from_index)),
          get_cell_center(to_cells.at(closest.to_index))};
}

}  // namespace wayfield::core
