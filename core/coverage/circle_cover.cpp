#include "core/coverage/circle_cover.h"

#include <algorithm>
#include <numbers>

#include "core/coverage/uncovered_area.h"
#include "core/overlay/constructive.h"
#include "core/overlay/overlay.h"

namespace wayfield::core {
namespace {

/// Returns the nodes inside `patch` of a square grid with `spacing`.
std::vector<Point> sample_patch(const Polygon& patch, double spacing) {
  const Region region({patch});
  const Box& box = region.bounds();
  std::vector<Point> samples;
  for (int row = 0; row < box.height() / spacing; ++row) {
    for (int column = 0; column < box.width() / spacing; ++column) {
      const Point sample = box.min + Point{column + 0.5, row + 0.5} * spacing;
      if (region.locate(sample) == Location::inside) samples.push_back(sample);
    }
  }
  return samples;
}

/// Returns the valid centers of circles through, or near, some of `samples`.
std::vector<Point> generate_centers(const std::vector<Point>& samples, const Region& valid_centers,
                                    double radius) {
  constexpr std::size_t kMaxSampleCount = 40;
  constexpr int kDirectionCount = 12;
  std::vector<Point> centers;
  for (std::size_t i = 0; i < samples.size(); i += 1 + samples.size() / kMaxSampleCount) {
    for (int k = 0; k < kDirectionCount; ++k) {
      const Point offset = rotate_vector({radius, 0}, 2 * std::numbers::pi * k / kDirectionCount);
      centers.push_back(valid_centers.closest_point(samples[i] + offset));
    }
  }
  return centers;
}

}  // namespace

std::vector<CurvedPath> cover_with_circles(std::span<const Polyline> worked_lines,
                                           const LocalPlanner& planner, double tool_width,
                                           double min_area, const CancellationToken& cancellation) {
  constexpr double kSamplesPerPatch = 200;
  constexpr double kMaxGridNodeCount = 20'000;
  const double radius = planner.vehicle().turn_radius;
  std::vector<CurvedPath> circles;
  if (2 * std::numbers::pi * radius * tool_width < min_area) return circles;
  const Region valid_centers(buffer_negative(planner.region().polygons(), radius));
  if (valid_centers.empty()) return circles;
  // The margins keep slivers along the boundary and between swaths from joining the gaps.
  const MultiPolygon reachable =
      buffer_polygons(valid_centers.polygons(), radius + 0.495 * tool_width);
  for (const Polygon& patch :
       compute_unworked_area(reachable, worked_lines, 1.001 * tool_width, cancellation)) {
    if (area(patch) < min_area) continue;
    const Box box = bounds(patch.shell());
    const double sample_area =
        std::max(area(patch) / kSamplesPerPatch, box.width() * box.height() / kMaxGridNodeCount);
    std::vector<Point> samples = sample_patch(patch, std::sqrt(sample_area));
    std::vector<Point> centers = generate_centers(samples, valid_centers, radius);
    const auto is_swept_around = [&](Point center) {
      return [=](Point sample) {
        return std::abs(distance(sample, center) - radius) <= tool_width / 2;
      };
    };
    const auto count_swept = [&](Point center) {
      return std::ranges::count_if(samples, is_swept_around(center));
    };
    while (!centers.empty()) {
      cancellation.throw_if_cancelled();
      std::vector<std::ptrdiff_t> counts(centers.size());
      std::ranges::transform(centers, counts.begin(), count_swept);
      const auto max_count = std::ranges::max_element(counts);
      if (static_cast<double>(*max_count) * sample_area < min_area) break;
      const Point center = centers[max_count - counts.begin()];
      std::erase(centers, center);
      const Pose pose{center - Point{0, radius}, {1, 0}};
      if (!planner.contains(pose.position) || !planner.can_circle(pose, 1)) continue;
      circles.push_back({{pose, pose, radius, 2 * std::numbers::pi * radius}});
      std::erase_if(samples, is_swept_around(center));
    }
  }
  return circles;
}

}  // namespace wayfield::core
