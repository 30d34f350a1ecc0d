#include "core/maze/shortest_path.h"

#include <algorithm>
#include <string>

#include "core/base/parallel.h"
#include "core/maze/distance_buffer.h"

namespace wayfield::core {
namespace {

/// Returns `vertices` reversed, without collinear interior vertices. A single vertex is duplicated.
Polyline reverse_and_remove_collinear(Polyline vertices) {
  std::ranges::reverse(vertices);
  Polyline line;
  for (const Point vertex : vertices) {
    if (line.size() >= 2 && cross(line.back() - line.end()[-2], vertex - line.back()) == 0) {
      line.pop_back();
    }
    line.push_back(vertex);
  }
  if (line.size() == 1) line.push_back(line.front());
  return line;
}

void validate_endpoint(const Mask& path_mask, Point endpoint, const char* name) {
  const Cell cell = to_cell(endpoint);
  if (is_set(path_mask, cell)) return;
  throw Error(TR_NOOP("The %1 at column %2, row %3 is not in a path cell."), name, cell.x, cell.y);
}

}  // namespace

PaddedDistanceBuffer::PaddedDistanceBuffer(const Mask& path_mask)
    : padded_(path_mask.rows + 2, path_mask.cols + 2) {
  padded_.row(0) = kWall;
  padded_.row(path_mask.rows + 1) = kWall;
  constexpr std::size_t kRowsPerTask = 64;
  const auto fill_row = [&](int row) {
    float* values = padded_[row + 1];
    values[0] = values[path_mask.cols + 1] = kWall;
    std::transform(path_mask[row], path_mask[row] + path_mask.cols, values + 1,
                   [](std::uint8_t mask_value) {
                     // A lookup table avoids a branch misprediction at every wall.
                     static constexpr std::array kInitialValues{kWall, kUnreached};
                     return kInitialValues[mask_value != 0];
                   });
  };
  parallel_for(path_mask.rows, fill_row, kRowsPerTask);
}

MazeSearchResult search_maze(const Maze& maze, const MazeQuery& query,
                             const CancellationToken& cancellation) {
  validate_endpoint(maze.path_mask, query.entrance, "entrance");
  for (const Point exit : query.exits) validate_endpoint(maze.path_mask, exit, "exit");
  PaddedDistanceBuffer distances(maze.path_mask);
  const auto search = query.metric == MazeMetric::grid ? search_octile : search_any_angle;
  std::optional<MazeRoute> route = search(distances, maze.cell_basis, query, cancellation);
  if (route) {
    route->line = reverse_and_remove_collinear(std::move(route->line));
    route->length_m = maze.cell_basis.length(route->line);
  }
  return {distances.get_unpadded_view(), std::move(route)};
}

FloatRaster extend_distances(const Maze& maze, const MazeQuery& query, const FloatRaster& distances,
                             const CancellationToken& cancellation) {
  FloatRaster result =
      search_maze(maze, {query.entrance, {}, query.metric}, cancellation).distances;
  for (int y = 0; y < result.rows; ++y) {
    std::transform(
        distances[y], distances[y] + distances.cols, result[y], result[y],
        [](float known, float extended) { return std::isfinite(known) ? known : extended; });
  }
  return result;
}

}  // namespace wayfield::core
