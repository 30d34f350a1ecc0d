// Natural neighbor interpolation (Sibson 1981).
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/base/cancellation.h"
#include "core/geometry/point.h"

namespace wayfield::core {

/// Interpolates several variables that were measured at the same sites. Immutable.
///
/// Inside the convex hull of the sites, Sibson's weights reproduce a plane. Outside, a point has
/// the value of the closest point of the hull; sites within 0.01% of a hull edge's length from that
/// edge count as hull vertices. No result is outside the range of the sites' values.
class NaturalNeighborInterpolator {
 public:
  /// `columns` has, for each variable, one value per site. `sites` must not be empty, and may be
  /// collinear. Coincident sites act as one site with their mean value.
  NaturalNeighborInterpolator(std::span<const Point> sites,
                              std::vector<std::vector<double>> columns,
                              const CancellationToken& cancellation);
  ~NaturalNeighborInterpolator();

  /// Returns, for each variable, its value at each of `points`. It is fastest if consecutive points
  /// are close together. Thread-safe.
  [[nodiscard]] std::vector<std::vector<double>> interpolate_values(
      std::span<const Point> points, const CancellationToken& cancellation) const;

 private:
  class WeightCalculator;

  std::vector<std::vector<double>> columns_;
  std::unique_ptr<const WeightCalculator> calculator_;
};

}  // namespace wayfield::core
