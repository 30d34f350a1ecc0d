#include "core/raster/terrain.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace wayfield::core {
namespace {

/// Returns the elevation change per `step` at `cell`: the mean over the three parallel lines of its
/// 3 x 3 window, with the middle one counted twice.
double compute_derivative(const FloatRaster& elevations, Cell cell, Cell step) {
  const auto get_elevation = [&](Cell other) -> double {
    return get_extent(elevations).contains(other) ? elevations(other) : NAN;
  };
  double weighted_sum = 0;
  double weight_sum = 0;
  for (const int offset : {-1, 0, 1}) {
    const Cell middle = cell + Cell(step.y, step.x) * offset;
    const double before = get_elevation(middle - step);
    const double after = get_elevation(middle + step);
    double difference = (after - before) / 2;
    if (std::isnan(after)) difference = get_elevation(middle) - before;
    if (std::isnan(before)) difference = after - get_elevation(middle);
    if (std::isnan(difference)) continue;
    const double weight = offset == 0 ? 2 : 1;
    weighted_sum += weight * difference;
    weight_sum += weight;
  }
  return weight_sum > 0 ? weighted_sum / weight_sum : NAN;
}

}  // namespace

FloatRaster compute_slope(const FloatRaster& elevations_m, const CellBasis& basis,
                          const CancellationToken& cancellation) {
  FloatRaster slopes(elevations_m.size(), NAN);
  for (Cell cell; cell.y < slopes.rows; ++cell.y) {
    cancellation.throw_if_cancelled();
    for (cell.x = 0; cell.x < slopes.cols; ++cell.x) {
      if (std::isnan(elevations_m(cell))) continue;
      // By Cramer's rule, this is the gradient rotated by 90° and scaled by the cell's area.
      const Point scaled_gradient =
          basis.row_vector * compute_derivative(elevations_m, cell, {1, 0}) -
          basis.column_vector * compute_derivative(elevations_m, cell, {0, 1});
      slopes(cell) = static_cast<float>(distance({}, scaled_gradient) / basis.area());
    }
  }
  return slopes;
}

void ElevationProfile::add_sample(double step_m, double elevation_m) {
  pending_length_m_ += step_m;
  const bool was_in_gap = std::exchange(is_in_gap_, std::isnan(elevation_m));
  if (is_in_gap_) {
    if (was_in_gap) gap_length_m_ += step_m;
    return;
  }
  const double rise_m = elevation_m - last_elevation_m_.value_or(elevation_m);
  length_3d_m_ += distance({}, {std::exchange(pending_length_m_, 0), rise_m});
  ascent_m_ += std::max(0.0, rise_m);
  last_elevation_m_ = elevation_m;
}

}  // namespace wayfield::core
