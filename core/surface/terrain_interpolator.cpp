#include "core/surface/terrain_interpolator.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/triangulation/snapped_triangulation.h"

namespace wayfield::core {
namespace {

/// `samples` has the sites and the endpoints of `breaklines`.
Surface build_constrained_tin(std::vector<ElevationPoint> samples,
                              std::span<const BreaklineSegment> breaklines, double tolerance,
                              const CancellationToken& cancellation) {
  std::ranges::stable_sort(samples, {}, &ElevationPoint::point);
  std::vector<Point> points(samples.size());
  std::ranges::transform(samples, points.begin(), &ElevationPoint::point);
  const BreaklineTriangulation mesh =
      triangulate_with_breaklines(Region(compute_convex_hull_polygon(points, tolerance)), points,
                                  breaklines, tolerance, cancellation);
  std::vector<SurfaceTriangle> triangles;
  triangles.reserve(mesh.triangles.size());
  for (const Triangle& vertices : mesh.triangles) {
    cancellation.throw_if_cancelled();
    std::array<double, 3> z{};
    std::ranges::transform(vertices, z.begin(), [&](Point vertex) -> double {
      if (const BreaklineNode* node = find_breakline_node(mesh.nodes, vertex)) return node->z();
      const auto sample = std::ranges::lower_bound(samples, vertex, {}, &ElevationPoint::point);
      return sample != samples.end() && sample->point == vertex ? sample->z : NAN;
    });
    // The repair of a snapped hull can add a vertex, which has no elevation.
    if (!std::isnan(z[0] + z[1] + z[2])) triangles.push_back({vertices, z});
  }
  return {std::move(triangles), cancellation};
}

}  // namespace

TerrainInterpolator::TerrainInterpolator(std::vector<ElevationPoint> sites,
                                         std::vector<BreaklineSegment> breaklines, double tolerance,
                                         const CancellationToken& cancellation) {
  std::vector<ElevationPoint> samples = std::move(sites);
  for (const BreaklineSegment& segment : breaklines) {
    samples.insert(samples.end(), {segment.from, segment.to});
  }
  std::erase_if(samples, [](const ElevationPoint& sample) { return !std::isfinite(sample.z); });
  std::erase_if(breaklines, [](const BreaklineSegment& segment) {
    return std::isnan(segment.from.z + segment.to.z);
  });
  if (!breaklines.empty()) {
    constrained_tin_ = build_constrained_tin(samples, breaklines, tolerance, cancellation);
  }
  if (!samples.empty()) unconstrained_tin_.emplace(std::move(samples), cancellation);
}

double TerrainInterpolator::interpolate_z(Point point) const {
  if (constrained_tin_) {
    if (const std::optional<double> z = constrained_tin_->interpolate_z(point)) return *z;
  }
  return unconstrained_tin_ ? unconstrained_tin_->interpolate_z(point) : 0;
}

}  // namespace wayfield::core
