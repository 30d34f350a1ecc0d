// Morphological separation of a maze from its exterior. Corridor widths are in cells.
#pragma once

#include <span>

#include "core/raster/grid.h"

namespace wayfield::core {

/// Returns the width of a corridor whose centerline has the distance transform value `clearance`.
/// Widths of 1 and 2 cells both have a clearance of 1, so the result is their mean.
[[nodiscard]] inline double clearance_to_width(double clearance) { return 2 * clearance - 0.5; }

/// Returns the typical corridor width in the large components of `path_mask` that are at or near
/// `endpoints`, or in all large components if there is none.
[[nodiscard]] double estimate_corridor_width(const Mask& path_mask,
                                             std::span<const Point> endpoints);

/// Returns the cells of `path_mask` that surround the maze, including each concavity of its
/// boundary that is much wider than `corridor_width`. Cells outside the raster are treated as path.
[[nodiscard]] Mask find_exterior(const Mask& path_mask, double corridor_width);

/// Returns the connected paths that follow a large fraction of the convex hull of `path_mask`, and
/// pass one of `endpoints`. They lead around the maze, and are not part of it.
[[nodiscard]] Mask find_perimeter_path(const Mask& path_mask, std::span<const Cell> endpoints,
                                       double corridor_width);

}  // namespace wayfield::core
