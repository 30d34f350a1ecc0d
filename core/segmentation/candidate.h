// One candidate segmentation of an image into paths and walls, evaluated along a least-cost route.
#pragma once

#include <vector>

#include "core/base/cancellation.h"
#include "core/segmentation/pixel_classifier.h"
#include "core/segmentation/route_profile.h"

namespace wayfield::core {

/// A segmentation of one pyramid level. All rasters and lengths are in that level's cells.
struct SegmentationCandidate {
  FeatureLevel level;
  FloatRaster path_scores;  ///< About 1 on typical path, and -1 on typical wall.
  double corridor_width = 0;

  Mask path_mask;            ///< The cells that are classified or annotated as path.
  Mask exterior_mask;        ///< The open area that surrounds the maze.
  Mask perimeter_path_mask;  ///< The path cells of a corridor that leads around the maze.
  Mask confident_mask;       ///< The non-exterior path cells in wide, high-scoring corridors.
  Mask forbidden_mask;       ///< Nodata, wall seeds, and cells outside the region of interest.

  /// The most probable route from the entrance to an exit, along the corridors' centerlines.
  /// Without endpoints, it is a long route in the maze.
  std::vector<Cell> route;
  FloatRaster route_costs;  ///< The costs that `route` minimizes.
  RouteProfile profile;
};

/// Returns the least-cost route from the entrance of `level` to an exit, or an empty one. Endpoints
/// snap to `path_mask` within `snap_tolerance` cells. A missing endpoint is replaced by a far end
/// of the component of `path_mask` that has the entrance, or else of the largest one.
[[nodiscard]] std::vector<Cell> find_maze_route(const FeatureLevel& level, const FloatRaster& costs,
                                                const Mask& path_mask, double snap_tolerance,
                                                const CancellationToken& cancellation);

/// Segments `level` by `path_scores`, then routes through the result and scores the route.
/// If `has_thin_walls`, no wall is smoothed away, and a narrow passage is taken as a gap in a wall.
[[nodiscard]] SegmentationCandidate evaluate_candidate(const FeatureLevel& level,
                                                       const FloatRaster& path_scores,
                                                       double corridor_width, bool has_thin_walls,
                                                       const CancellationToken& cancellation);

}  // namespace wayfield::core
