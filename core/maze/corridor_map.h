// The corridors of a maze as a map shows them: without pinholes, and with smooth boundaries.
#pragma once

#include <vector>

#include "core/base/cancellation.h"
#include "core/raster/grid.h"

namespace wayfield::core {

/// Returns the mean corridor width in cells, which is twice the area of the set cells divided by
/// their perimeter. Returns 0 if no cell is set.
[[nodiscard]] double compute_mean_corridor_width(const Mask& path_mask);

/// Returns `path_mask` without the isolated walls that are at most `max_size` cells in both width
/// and height. If `max_size` < 1, the result shares the storage of `path_mask`.
[[nodiscard]] Mask fill_pinholes(const Mask& path_mask, double max_size);

/// Returns `path_mask` without its 4-connected components of fewer than `min_area` cells, except
/// the one that contains `seed`.
[[nodiscard]] Mask remove_fragments(const Mask& path_mask, double min_area, Point seed);

/// One 4-connected component of a path mask.
struct CorridorPolygon {
  MultiPolygon polygons;  ///< Valid, in cell coordinates. Usually one part.
  Cell member_cell;       ///< The component's first cell in row-major order.
};

/// Returns the components of `path_mask`, traced by marching squares and smoothed by a moving
/// average over a fraction of the corridor width. Smoothing moves a vertex less than halfway across
/// a wall or a corridor, so that thin ones remain.
/// Throws PolygonizeLimitError above kMaxPolygonizedVertexCount vertices.
[[nodiscard]] std::vector<CorridorPolygon> trace_corridor_polygons(
    const Mask& path_mask, const CancellationToken& cancellation);

}  // namespace wayfield::core
