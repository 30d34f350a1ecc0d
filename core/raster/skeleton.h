// Skeletonization by distance-ordered homotopic thinning, with Yokoi's connectivity number as the
// simple-point test. Skeleton branches are smoothed, then simplified by Douglas-Peucker.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/base/cancellation.h"
#include "core/raster/grid.h"

namespace wayfield::core {

/// The 4-connected centerlines of a mask, one cell wide.
struct Skeleton {
  Mask mask;

  /// The distance in cells from each cell center to the nearest center that is unset in the source
  /// mask or outside its extent.
  FloatRaster clearance;

  /// Returns the skeleton cells adjacent to `cell`. The top two cells of a 2 x 2 block are not
  /// adjacent, so that every cycle encloses a hole.
  [[nodiscard]] std::vector<Cell> get_neighbors(Cell cell) const;

  /// Returns the cells from `start` through its neighbor `next` to the first endpoint, junction or
  /// cell for which `is_terminal` is true, inclusive.
  [[nodiscard]] std::vector<Cell> trace_branch(Cell start, Cell next,
                                               const std::function<bool(Cell)>& is_terminal) const;
};

/// Whether thinning preserves the branches that end at an unanchored endpoint.
enum class EndpointPolicy { preserve, remove };

/// Returns the skeleton of `mask`, preserving every component, every hole and the `anchors`. Under
/// EndpointPolicy::preserve, spurs that are caused by boundary noise are still pruned. If
/// `noise_amplitude` is positive, so is every dead end that protrudes by less than that many cells,
/// or that is a crack much narrower than that.
[[nodiscard]] Skeleton skeletonize(const Mask& mask, std::span<const Cell> anchors,
                                   EndpointPolicy endpoint_policy,
                                   const CancellationToken& cancellation,
                                   double noise_amplitude = 0);

/// Returns `mask` with simple points removed until only those in `anchor_mask` remain. Every
/// component and every hole is preserved.
[[nodiscard]] Mask thin_preserving_topology(const Mask& mask, const Mask& anchor_mask,
                                            const CancellationToken& cancellation);

/// Returns a smooth line along `branch`, a path of cells in `skeleton`, from its first cell center
/// to its last. The line stays within the skeleton's source mask.
[[nodiscard]] Polyline smooth_branch(std::span<const Cell> branch, const Skeleton& skeleton);

}  // namespace wayfield::core
