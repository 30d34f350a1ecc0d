#include "core/random_walk/habitat.h"

#include <algorithm>
#include <utility>

#include "core/geometry/angle.h"
#include "core/raster/grid_traversal.h"

namespace wayfield::core {
namespace {

/// A distance from a cell edge that safely exceeds rounding errors, in cells.
constexpr double kEdgeMargin = 1e-4;

}  // namespace

Habitat::Habitat(FloatRaster weights, Point origin, const CellBasis& basis, const Region& region,
                 const CancellationToken& cancellation)
    : weights_(std::move(weights)), origin_(origin), basis_(basis) {
  for (Cell cell; cell.y < weights_.rows; ++cell.y) {
    cancellation.throw_if_cancelled();
    for (cell.x = 0; cell.x < weights_.cols; ++cell.x) {
      if (weights_(cell) <= max_weight_) continue;
      const Point center = get_cell_center(cell);
      Box box;
      for (const Point corner : to_ring(Box{center, center}.expanded_by(0.5 - kEdgeMargin))) {
        box.expand_to_include(origin_ + basis_.to_meters(corner));
      }
      if (region.locate(box) != Location::outside) max_weight_ = weights_(cell);
    }
  }
}

Point Habitat::to_pixel(Point p) const {
  const Point offset = p - origin_;
  return Point{cross(offset, basis_.row_vector), cross(basis_.column_vector, offset)} *
         (1 / cross(basis_.column_vector, basis_.row_vector));
}

std::optional<Point> Habitat::sample_point(const UniformSampler& sampler, RandomGenerator& random,
                                           const CancellationToken& cancellation) const {
  const std::vector<Point> points = sample_by_rejection(
      sampler, 1, [this](Point p) { return get_weight(p); }, max_weight_,
      Seed(random.next_uint64()), cancellation);
  return points.empty() ? std::nullopt : std::optional(points.front());
}

std::optional<Habitat::Reflection> Habitat::sample_reflection(const Segment& ray,
                                                              RandomGenerator& random) const {
  const Segment pixel_ray{to_pixel(ray.from), to_pixel(ray.to)};
  Cell previous = to_cell(pixel_ray.from);
  std::optional<Reflection> reflection;
  traverse_grid_while(pixel_ray, [&](Point midpoint, double entry_t, double /*exit_t*/) {
    const Cell cell = to_cell(midpoint);
    const double weight = get_cell_weight(cell);
    const double previous_weight = get_cell_weight(previous);
    if (weight < previous_weight && random.uniform_unit() * previous_weight >= weight) {
      const Point edge = cell.x != previous.x ? basis_.row_vector : basis_.column_vector;
      reflection = {
          std::max(0.0, entry_t - kEdgeMargin / distance(pixel_ray.from, pixel_ray.to)),
          unit_direction({{}, edge * std::copysign(1.0, cross(ray.to - ray.from, edge))})};
    }
    previous = cell;
    return !reflection;
  });
  return reflection;
}

}  // namespace wayfield::core
