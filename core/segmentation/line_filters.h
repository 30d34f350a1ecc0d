// Filters for curvilinear structures: a bank of oriented line averages, and the top-hat transform.
#pragma once

#include "core/raster/grid.h"

namespace wayfield::core {

/// Returns the largest mean, over 8 orientations, of the line segment that extends `radius` cells
/// to either side of each cell.
[[nodiscard]] FloatRaster compute_max_line_mean(const FloatRaster& raster, int radius);

/// Returns `raster` smoothed along its lines, whether they are higher or lower than their
/// surroundings. This suppresses speckle, and closes gaps in a line that are shorter than `radius`.
[[nodiscard]] FloatRaster smooth_along_lines(const FloatRaster& raster, int radius);

/// Returns the height of each cell above both sides of its ridge, relative to the typical height of
/// the ridges nearby. It is 0 on step edges, and on plateaus wider than 2 * `radius` cells.
[[nodiscard]] FloatRaster compute_ridge_strength(const FloatRaster& raster, const Mask& valid_mask,
                                                 int radius);

/// Returns `raster` convolved with a Gaussian of `sigma` cells. The time is independent of `sigma`.
[[nodiscard]] FloatRaster apply_gaussian_blur(const FloatRaster& raster, double sigma);

}  // namespace wayfield::core
