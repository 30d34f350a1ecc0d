// Snapping, agent clearance and closest-pair queries on path masks.
#pragma once

#include <optional>

#include "core/base/cancellation.h"
#include "core/maze/maze.h"

namespace wayfield::core {

/// Returns the expected error, in cells, of a point that is digitized while a whole raster of
/// `size` is on screen.
[[nodiscard]] inline double compute_snap_tolerance_cells(cv::Size size) {
  constexpr double kMinToleranceCells = 5;
  constexpr double kFractionOfRasterSize = 0.02;
  return std::max(kMinToleranceCells, kFractionOfRasterSize * std::max(size.width, size.height));
}

/// Returns `point` if it is in a path cell, otherwise the nearest path cell center within
/// `tolerance_m` meters, or std::nullopt if there is none.
[[nodiscard]] std::optional<Point> snap_to_path(const Maze& maze, Point point, double tolerance_m);

/// Returns the configuration space of a disk-shaped agent of diameter `agent_width_m`, to the
/// nearest cell. Openings narrower than the agent are closed.
[[nodiscard]] Mask erode_by_agent_width(const Maze& maze, double agent_width_m,
                                        const CancellationToken& cancellation);

/// Returns the largest diameter below `blocked_width_m`, in meters and to 1/16 of a cell, of an
/// agent that can move from `entrance` to one of `exits`. They must be connected in `maze`.
[[nodiscard]] double find_max_agent_width(const Maze& maze, Point entrance,
                                          std::span<const Point> exits, double blocked_width_m,
                                          const CancellationToken& cancellation);

/// Returns the shortest segment, measured by `cell_basis`, from a cell center of `from_mask` to one
/// of `to_mask`. Ties go to the first cells in row-major order. The masks must be disjoint and not
/// empty.
[[nodiscard]] Segment find_closest_cell_pair(const Mask& from_mask, const Mask& to_mask,
                                             const CellBasis& cell_basis,
                                             const CancellationToken& cancellation);

}  // namespace wayfield::core
