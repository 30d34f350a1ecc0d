// Habitat selection by a weight raster. Walkers that follow a heading use the Metropolis rule at
// cell edges, an edge-mediated preference as in Ovaskainen and Cornell (2003).
#pragma once

#include <optional>

#include "core/raster/grid.h"
#include "core/sampling/uniform.h"

namespace wayfield::core {

/// A raster of non-negative weights, which are zero outside it. Immutable and thread-safe.
class Habitat {
 public:
  /// `origin` is the corner of the first cell, and `basis` is in the units of `region`.
  Habitat(FloatRaster weights, Point origin, const CellBasis& basis, const Region& region,
          const CancellationToken& cancellation);

  [[nodiscard]] double get_weight(Point p) const { return get_cell_weight(to_cell(to_pixel(p))); }

  /// The largest weight in the region.
  [[nodiscard]] double max_weight() const { return max_weight_; }

  /// Samples the area of `sampler` in proportion to the weights. Returns nullopt after a million
  /// rejections.
  [[nodiscard]] std::optional<Point> sample_point(const UniformSampler& sampler,
                                                  RandomGenerator& random,
                                                  const CancellationToken& cancellation) const;

  struct Reflection {
    double t;              ///< The parameter along the ray, just before the cell edge.
    Point edge_direction;  ///< A unit vector, with the start of the ray on its left.
  };

  /// Follows `ray`, which passes from a cell to the next with a probability of their weight ratio.
  /// Returns the first edge that it fails to pass. The time that a reflected walker spends at a
  /// location is then proportional to the weight, by detailed balance.
  [[nodiscard]] std::optional<Reflection> sample_reflection(const Segment& ray,
                                                            RandomGenerator& random) const;

 private:
  [[nodiscard]] Point to_pixel(Point p) const;
  [[nodiscard]] double get_cell_weight(Cell cell) const {
    return get_extent(weights_).contains(cell) ? weights_(cell) : 0;
  }

  FloatRaster weights_;
  Point origin_;
  CellBasis basis_;
  double max_weight_ = 0;
};

}  // namespace wayfield::core
