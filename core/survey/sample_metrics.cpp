#include "core/survey/sample_metrics.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "core/geometry/closest_pair.h"
#include "core/overlay/polygon_clip.h"
#include "core/voronoi/voronoi_diagram.h"

namespace wayfield::core {

SampleMetrics compute_sample_metrics(const Region& region, std::span<const Point> points,
                                     std::span<const Point> other_points,
                                     const CancellationToken& cancellation) {
  std::vector<Point> all_points(points.begin(), points.end());
  all_points.append_range(other_points);
  SampleMetrics metrics;

  const double min_squared_distance =
      find_closest_pair(points, all_points, std::not_equal_to(), cancellation).squared_distance;
  if (std::isfinite(min_squared_distance))
    metrics.min_pair_distance = std::sqrt(min_squared_distance);

  // The location farthest from all points is a vertex of a clipped Voronoi cell.
  const VoronoiDiagram diagram(all_points, {.clip_box = region.bounds().expanded_by(1)},
                               cancellation);
  const double tolerance = std::max(1e-7, rounding_tolerance(region.bounds()));
  for (std::size_t i = 0; i < all_points.size(); ++i) {
    cancellation.throw_if_cancelled();
    const auto exceeds_covering_radius = [&](Point p) {
      return distance(p, all_points[i]) > metrics.covering_radius;
    };
    Ring cell = diagram.get_cell(i);
    if (std::ranges::none_of(cell, exceeds_covering_radius)) continue;
    for (const Polygon& part : clip(region, std::move(cell), tolerance)) {
      for (const Point vertex : part.shell()) {
        if (!exceeds_covering_radius(vertex)) continue;
        metrics.covering_radius = distance(vertex, all_points[i]);
        metrics.farthest_point = vertex;
      }
    }
  }
  return metrics;
}

}  // namespace wayfield::core
