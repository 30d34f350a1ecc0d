#include "core/triangulation/tin_interpolator.h"

#include <algorithm>
#include <utility>

#include "core/triangulation/surface_triangle.h"

namespace wayfield::core {

TinInterpolator::TinInterpolator(std::vector<ElevationPoint> samples,
                                 const CancellationToken& cancellation)
    : samples_(std::move(samples)) {
  const auto has_first_z = [&](const ElevationPoint& sample) { return sample.z == samples_[0].z; };
  if (std::ranges::all_of(samples_, has_first_z)) return;
  std::ranges::stable_sort(samples_, {}, &ElevationPoint::point);
  std::vector<Point> points;
  points.reserve(samples_.size());
  for (const ElevationPoint& sample : samples_) points.push_back(sample.point);
  triangle_locator_.emplace(triangulate(points, cancellation));
  sample_rtree_ = PackedRTree::build_from_points(points);
}

double TinInterpolator::interpolate_z(Point point) const {
  if (!triangle_locator_) return samples_.front().z;
  for (const std::size_t triangle_index : triangle_locator_->find_covering_triangles(point)) {
    SurfaceTriangle triangle{triangle_locator_->mesh().triangles[triangle_index], {}};
    std::ranges::transform(triangle.vertices, triangle.z.begin(), [&](Point vertex) {
      return std::ranges::lower_bound(samples_, vertex, {}, &ElevationPoint::point)->z;
    });
    if (const std::optional<double> z = core::interpolate_z(triangle, point)) return *z;
  }
  const std::size_t nearest_index = sample_rtree_.find_nearest(
      point, [&](std::size_t i) { return squared_distance(samples_[i].point, point); });
  return samples_[nearest_index].z;
}

}  // namespace wayfield::core
