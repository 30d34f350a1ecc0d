// The entry point of path segmentation: from an image of a maze to its path mask.
#pragma once

#include <optional>
#include <vector>

#include "core/base/cancellation.h"
#include "core/base/errors.h"
#include "core/segmentation/image.h"
#include "core/segmentation/route_uncertainty.h"

namespace wayfield::core {

/// Lengths and positions are in the image's cells.
struct PathSegmentation {
  Mask path_mask;  ///< The cells that a route may use.
  /// Every corridor of the maze, which is a superset of `path_mask`. If empty, it is `path_mask`.
  Mask corridor_mask = {};
  /// From 0 to 1, over the whole image at any resolution. Empty if no classifier was used.
  FloatRaster path_probability = {};
  double corridor_width = 0;
  double score = 0;                 ///< From 0 to 1: how closely the image resembles a maze.
  std::optional<Point> seed_point;  ///< A point in the path component that the entrance leads to.

  /// Empty unless the constraints have both an entrance and an exit.
  std::vector<UncertainSection> uncertain_sections;
};

/// Thrown by segment_paths() if no segmentation of the image resembles a maze closely enough
/// to give a route.
struct MazeNotDetectedError : Error {
  MazeNotDetectedError()
      : Error(TR_NOOP("No maze paths that satisfy the constraints were detected in the image.")) {}
};

/// Returns the paths of the maze in `image`, excluding the maze's exterior.
///
/// Given an entrance and exits, the paths connect the entrance to an exit unless nodata, the region
/// of interest or wall seeds prevent it. Gaps are bridged where necessary, and the most severe are
/// reported as uncertain sections. Throws MazeNotDetectedError.
[[nodiscard]] PathSegmentation segment_paths(const MultibandImage& image,
                                             const SegmentationConstraints& constraints,
                                             const CancellationToken& cancellation);

}  // namespace wayfield::core
