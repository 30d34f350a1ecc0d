#include "core/coverage/swath_fitter.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/coverage/uncovered_area.h"
#include "core/geometry/point_in_polygon_index.h"

namespace wayfield::core {
namespace {

/// Estimates, from a grid of samples, the area of `patch` within `width` / 2 of `path`.
double estimate_covered_area(const CurvedPath& path, double width,
                             const PointInPolygonIndex& patch) {
  constexpr int kColumnCount = 9;
  constexpr int kRowCount = 15;
  double covered_area = 0;
  for (const PathPiece& piece : path) {
    int inside_count = 0;
    for (int row = 0; row < kRowCount; ++row) {
      const Pose pose = piece.interpolate((row + 0.5) / kRowCount);
      for (int column = 0; column < kColumnCount; ++column) {
        // Each row is shifted, so that a sliver along the swath cannot fall between the columns.
        const double offset =
            (column + (row * 4 % kRowCount + 0.5) / kRowCount) / kColumnCount - 0.5;
        const Point sample = pose.position + perpendicular_ccw(pose.heading) * (offset * width);
        inside_count += patch.locate(sample) == Location::inside ? 1 : 0;
      }
    }
    covered_area += piece.length() * width * inside_count / (kRowCount * kColumnCount);
  }
  return covered_area;
}

/// Returns the direction between two vertices of `ring` that are nearly the farthest apart.
Point find_long_axis(const Ring& ring) {
  const auto find_farthest = [&](Point origin) {
    return std::ranges::max(ring, {},
                            [&](Point vertex) { return squared_distance(vertex, origin); });
  };
  const Point first = find_farthest(ring.front());
  return unit_direction({first, find_farthest(first)});
}

/// Removes the smallest of `patches` while their areas fit into `area_budget`, and reduces it.
void omit_smallest_patches(MultiPolygon& patches, double& area_budget) {
  std::vector<std::pair<double, Polygon>> sorted;
  sorted.reserve(patches.size());
  for (Polygon& patch : patches) sorted.emplace_back(area(patch), std::move(patch));
  std::ranges::sort(sorted);
  patches.clear();
  for (auto& [patch_area, patch] : sorted) {
    if (patch_area <= area_budget) {
      area_budget -= patch_area;
    } else {
      patches.push_back(std::move(patch));
    }
  }
}

}  // namespace

SwathFitter::SwathFitter(const LocalPlanner& planner, const SwathLayout& layout,
                         std::vector<Pose> headland_poses, const CancellationToken& cancellation)
    : planner_(planner),
      radius_(planner.vehicle().turn_radius),
      layout_(layout),
      headland_poses_(std::move(headland_poses)),
      headland_index_(PackedRTree::build(
          headland_poses_, [](const Pose& pose) { return Box{pose.position, pose.position}; })),
      cancellation_(cancellation) {}

/// Extends `swath` through `next`, if that continues it after a short gap that the vehicle can
/// drive across or swerve around.
bool SwathFitter::try_join(CurvedPath& swath, const PathPiece& next) const {
  constexpr int kMaxSetbackStep = 8;
  constexpr double kMaxSwerveLengthRatio = 1.25;
  const PathPiece last = swath.back();
  const Point gap = next.from.position - last.to.position;
  const double gap_length = dot(gap, last.to.heading);
  if (gap_length <= 0 || gap_length > layout_.turn_cost ||
      std::abs(cross(gap, last.to.heading)) > 1e-6 * layout_.spacing) {
    return false;
  }
  if (const PathPiece merged = make_straight_piece({last.from.position, next.to.position});
      planner_.is_collision_free(merged)) {
    swath.back() = merged;
    return true;
  }
  for (int step = 1; step <= kMaxSetbackStep; ++step) {
    const double setback = step * radius_ / 4;
    if (setback >= std::min(last.length(), next.length())) break;
    const PathPiece before = last.slice(0, 1 - setback / last.length());
    const PathPiece after = next.slice(setback / next.length(), 1);
    if (const std::optional<Maneuver> swerve = planner_.find_forward_maneuver(
            before.to, after.from, kMaxSwerveLengthRatio * (gap_length + 2 * setback))) {
      swath.back() = before;
      swath.append_range(swerve->pieces());
      swath.push_back(after);
      return true;
    }
  }
  return false;
}

bool SwathFitter::can_leave(const Pose& pose) const {
  constexpr std::size_t kMaxAttemptCount = 6;
  if (planner_.vehicle().can_reverse || planner_.can_circle(pose, 1) ||
      planner_.can_circle(pose, -1)) {
    return true;
  }
  const Point ahead = pose.position + pose.heading * (2 * radius_);
  std::vector<std::size_t> indices = headland_index_.query_intersecting(
      Box{ahead, ahead}.expanded_by(2 * radius_ + layout_.tool_width));
  std::ranges::stable_sort(indices, {}, [&](std::size_t index) {
    return squared_distance(headland_poses_[index].position, ahead);
  });
  return std::ranges::any_of(indices | std::views::take(kMaxAttemptCount), [&](std::size_t index) {
    const Pose& target = headland_poses_[index];
    const bool is_aligned = dot(target.heading, target.position - pose.position) > 0;
    return planner_.find_forward_maneuver(pose, is_aligned ? target : target.flipped(), kInfinity)
        .has_value();
  });
}

/// Returns a long prefix of `swath` at whose end can_leave() is true. It may be empty.
CurvedPath SwathFitter::trim_end(const CurvedPath& swath) const {
  if (swath.empty() || can_leave(swath.back().to)) return swath;
  const auto can_leave_at = [&](double offset) {
    return can_leave(truncate_path(swath, offset).back().to);
  };
  // Exponential search, then bisection.
  const double resolution = radius_ / 16;
  double invalid_offset = length(swath);
  double valid_offset = 0;
  for (double step = 2 * resolution; valid_offset == 0; step *= 2) {
    if (invalid_offset < resolution) return {};
    const double offset = std::max(invalid_offset - step, invalid_offset / 2);
    (can_leave_at(offset) ? valid_offset : invalid_offset) = offset;
  }
  while (invalid_offset - valid_offset > resolution) {
    const double offset = (valid_offset + invalid_offset) / 2;
    (can_leave_at(offset) ? valid_offset : invalid_offset) = offset;
  }
  return truncate_path(swath, valid_offset);
}

std::vector<SwathFitter::FittedSwath> SwathFitter::fit_swaths(const Polygon& patch,
                                                              Point direction) const {
  const MultiPolygon polygons{patch};
  const double min_length = std::max(radius_, layout_.tool_width) / 50;
  std::vector<CurvedPath> paths;
  for (const auto& [from, to] :
       generate_swaths(remove_small_holes(polygons, kSwerveDiameterInRadii * radius_), direction,
                       layout_, cancellation_)) {
    if (distance(from.endpoint, to.endpoint) < min_length) continue;
    for (const Segment& part : planner_.clip_segment({from.endpoint, to.endpoint})) {
      cancellation_.throw_if_cancelled();
      const PathPiece piece = make_straight_piece(part);
      if (paths.empty() || !try_join(paths.back(), piece)) paths.push_back({piece});
    }
  }
  const PointInPolygonIndex patch_index(polygons);
  std::vector<FittedSwath> swaths;
  for (const CurvedPath& untrimmed : paths) {
    cancellation_.throw_if_cancelled();
    CurvedPath path = trim_end(invert_path(trim_end(invert_path(untrimmed))));
    const double covered_area = estimate_covered_area(path, layout_.spacing, patch_index);
    if (length(path) < min_length || covered_area == 0) continue;
    const double swept_area = (length(path) + layout_.turn_cost) * layout_.spacing;
    swaths.push_back({std::move(path), covered_area, covered_area / swept_area});
  }
  return swaths;
}

std::vector<SwathFitter::FittedSwath> SwathFitter::fit_best_swaths(const Polygon& patch,
                                                                   Point main_direction) const {
  constexpr int kDirectionCount = 8;
  // The area that must be covered to justify sweeping a unit of area.
  constexpr double kMinEfficiency = 0.01;
  std::vector<Point> directions{find_long_axis(patch.shell())};
  for (int i = 0; i < kDirectionCount; ++i) {
    directions.push_back(rotate_vector(main_direction, std::numbers::pi * i / kDirectionCount));
  }
  std::vector<FittedSwath> best_swaths;
  double max_score = 0;
  for (const Point direction : directions) {
    std::vector<FittedSwath> swaths = fit_swaths(patch, direction);
    std::erase_if(swaths,
                  [](const FittedSwath& swath) { return swath.efficiency < kMinEfficiency; });
    double score = 0;
    for (const FittedSwath& swath : swaths) {
      score += swath.covered_area * (1 - kMinEfficiency / swath.efficiency);
    }
    if (score > max_score) best_swaths = std::move(swaths);
    max_score = std::max(max_score, score);
  }
  return best_swaths;
}

MultiPolygon SwathFitter::subtract_swaths(const Polygon& patch,
                                          std::span<const FittedSwath> swaths) const {
  // The extra width keeps rounding errors from leaving slivers between adjacent swaths.
  constexpr double kWidthFactor = 1.001;
  std::vector<Polyline> lines;
  lines.reserve(swaths.size());
  for (const FittedSwath& swath : swaths) {
    lines.push_back(linearize_coarsely(swath.path, radius_));
  }
  return compute_unworked_area({patch}, lines, kWidthFactor * layout_.tool_width, cancellation_);
}

std::vector<CurvedPath> SwathFitter::cover_cells(std::span<const SwathCell> cells,
                                                 MultiPolygon small_patches,
                                                 bool is_direction_fixed,
                                                 double max_omitted_area) const {
  constexpr int kMaxRoundCount = 2;
  constexpr double kMaxOmittedEfficiency = 0.25;

  std::vector<FittedSwath> swaths;
  MultiPolygon patches = std::move(small_patches);
  for (const auto& [polygons, direction] : cells) {
    for (const Polygon& polygon : polygons) {
      const std::vector<FittedSwath> fitted = fit_swaths(polygon, direction);
      if (!is_direction_fixed) patches.append_range(subtract_swaths(polygon, fitted));
      swaths.append_range(fitted);
    }
  }
  const Point main_direction = cells.front().direction;
  for (int round = 0; round < kMaxRoundCount; ++round) {
    omit_smallest_patches(patches, max_omitted_area);
    for (const Polygon& patch : std::exchange(patches, {})) {
      const std::vector<FittedSwath> fitted = is_direction_fixed
                                                  ? fit_swaths(patch, main_direction)
                                                  : fit_best_swaths(patch, main_direction);
      const bool is_final = is_direction_fixed || fitted.empty() || round + 1 == kMaxRoundCount;
      if (!is_final) patches.append_range(subtract_swaths(patch, fitted));
      swaths.append_range(fitted);
    }
  }

  std::vector<FittedSwath*> by_efficiency;
  by_efficiency.reserve(swaths.size());
  for (FittedSwath& swath : swaths) by_efficiency.push_back(&swath);
  std::ranges::stable_sort(by_efficiency, {}, &FittedSwath::efficiency);
  for (FittedSwath* swath : by_efficiency) {
    if (swath->efficiency > kMaxOmittedEfficiency || swath->covered_area > max_omitted_area)
      continue;
    max_omitted_area -= swath->covered_area;
    swath->path.clear();
  }
  std::vector<CurvedPath> paths;
  for (FittedSwath& swath : swaths) {
    if (!swath.path.empty()) paths.push_back(std::move(swath.path));
  }
  return paths;
}

}  // namespace wayfield::core
