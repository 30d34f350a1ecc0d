// Shortest paths and geodesic distances in a raster maze.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/base/cancellation.h"
#include "core/maze/maze.h"

namespace wayfield::core {

enum class MazeMetric {
  euclidean,  ///< Any-angle paths, whose interior vertices are corners of wall cells.
  grid,       ///< 8-connected paths between cell centers, without cutting the corner of a wall.
};

struct MazeQuery {
  Point entrance;            ///< Must be in a path cell.
  std::vector<Point> exits;  ///< Must be in path cells. The route ends at the nearest.
  MazeMetric metric = MazeMetric::euclidean;
  bool compute_distance_raster = true;  ///< If false, the search may stop once the route is known.
};

struct MazeRoute {
  Polyline line;  ///< At least two vertices in cell coordinates, with no three in a row collinear.
  double length_m = 0;
  std::size_t exit_index = 0;  ///< An index into MazeQuery::exits.
};

struct MazeSearchResult {
  /// The geodesic distance in meters from the entrance to each cell center; not finite in walls and
  /// unreachable cells. Unspecified unless MazeQuery::compute_distance_raster is true.
  FloatRaster distances;
  std::optional<MazeRoute> route;  ///< std::nullopt if no exit is reachable.
};

/// Returns the shortest route and the distance raster, both exact up to rounding. The endpoints are
/// moved by up to 1e-6 cells, or under MazeMetric::grid to their cell centers.
/// Throws Error if the entrance or an exit is not in a path cell.
///
/// Memory is 4 bytes per cell, plus 8 bytes per wall corner that is a vertex of some shortest path.
[[nodiscard]] MazeSearchResult search_maze(const Maze& maze, const MazeQuery& query,
                                           const CancellationToken& cancellation);

/// Returns `distances`, from a search of a subset of `maze`, with the distances in `maze` for the
/// cells that it lacks.
[[nodiscard]] FloatRaster extend_distances(const Maze& maze, const MazeQuery& query,
                                           const FloatRaster& distances,
                                           const CancellationToken& cancellation);

}  // namespace wayfield::core
