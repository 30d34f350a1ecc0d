// The centerline graph of a maze, traced from the skeleton of its path mask.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/maze/shortest_path.h"

namespace wayfield::core {

enum class EdgeRole { route, loop, dead_end };

/// The centerline of one corridor, between two nodes.
struct CenterlineEdge {
  /// In cell coordinates, from the node nearer to the entrance if it is reachable. Edges that share
  /// a node have exactly the same point there.
  Polyline line;
  std::size_t from_node_index = 0;
  std::size_t to_node_index = 0;
  double length_m = 0;
  double width_m = 0;  ///< The corridor's median width.
  /// The geodesic distance from the entrance to `line.front()`, or std::nullopt if unreachable.
  std::optional<double> entrance_distance_m = {};
  EdgeRole role = EdgeRole::loop;
};

/// The counts are those of the component that is reachable from the entrance.
struct CenterlineGraph {
  std::vector<CenterlineEdge> edges;  ///< The reachable edges come first.
  std::size_t junction_count = 0;     ///< Junctions within half a corridor width count as one.
  std::size_t dead_end_count = 0;
  std::size_t loop_count = 0;  ///< The cycle rank: one per isolated wall component.
};

/// Returns the centerline graph of all path cells, with a node at `entrance` and at the route's
/// exit. `search_result` must have a distance raster that is finite wherever `maze` is reachable.
///
/// An isolated wall of at most 3 cells across, and a quarter of the mean corridor width, is a
/// pinhole: it makes no loop, and a centerline may cross it. Dead ends that protrude by less than
/// `noise_amplitude` cells are omitted.
[[nodiscard]] CenterlineGraph build_centerline_graph(const Maze& maze, Point entrance,
                                                     const MazeSearchResult& search_result,
                                                     double noise_amplitude,
                                                     const CancellationToken& cancellation);

/// Returns a smooth line between the endpoints of `route`, along the centerlines of the corridors
/// that `route` passes through.
[[nodiscard]] Polyline compute_centerline_route(const Polyline& route, const Mask& path_mask,
                                                const CancellationToken& cancellation);

}  // namespace wayfield::core
