#include "core/partition/frontage.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/geometry/angle.h"
#include "core/overlay/fill_rule.h"

namespace wayfield::core {
namespace {

constexpr double kMaxFacingAngle = to_radians(45);

/// A road inside the parcel counts only up to this angle, or else a side boundary would front the
/// road that it ends on.
constexpr double kMaxInsideAngle = to_radians(10);

/// A plot's edge on the parcel's boundary deviates from it only by rounding and densification.
constexpr double kMaxCollinearAngle = to_radians(1);

/// True if the undirected lines along `a` and `b` form an angle of at most `radians`.
bool is_parallel_within(Point a, Point b, double radians) {
  return std::abs(cross(a, b)) <= std::tan(radians) * std::abs(dot(a, b));
}

Point to_vector(const Segment& segment) { return segment.to - segment.from; }

/// Clips `other` to the rectangle beside `edge` that spans the given offsets to its right (Liang
/// and Barsky 1984). In the result, x is the distance along `edge` and ascends, and y is the
/// offset.
std::optional<Segment> clip_beside_edge(const Segment& edge, const Segment& other,
                                        double min_offset, double max_offset) {
  const Point direction = unit_direction(edge);
  const auto to_local = [&](Point p) {
    return Point{dot(p - edge.from, direction), cross(p - edge.from, direction)};
  };
  const Segment local = Segment{to_local(other.from), to_local(other.to)}.canonical();
  const Box box{{0, min_offset}, {distance(edge.from, edge.to), max_offset}};
  if (!box.intersects(bounds(local))) return std::nullopt;
  double min_t = 0;
  double max_t = 1;
  for (const auto axis : {&Point::x, &Point::y}) {
    const double delta = to_vector(local).*axis;
    if (delta == 0) continue;
    const auto [entry_t, exit_t] = std::minmax(
        {(box.min.*axis - local.from.*axis) / delta, (box.max.*axis - local.from.*axis) / delta});
    min_t = std::max(min_t, entry_t);
    max_t = std::min(max_t, exit_t);
  }
  if (min_t >= max_t) return std::nullopt;
  return Segment{local.interpolate(min_t), local.interpolate(max_t)};
}

bool crosses_boundary(const Region& region, const Segment& segment) {
  return region.edge_index().query_any(
      [&](const Box& box) { return may_intersect(segment, box); },
      [&](std::size_t index) { return intersects_properly(segment, region.edges()[index]); });
}

PackedRTree index_segments(const std::vector<Segment>& segments) {
  return PackedRTree::build(segments, [](const Segment& segment) { return bounds(segment); });
}

}  // namespace

Frontage::Frontage(const Region& parcel, std::span<const Polyline> roads,
                   const FrontageTolerances& tolerances, const CancellationToken& cancellation)
    : position_error_(tolerances.position_error) {
  std::vector<Segment> road_segments;
  for (const Polyline& road : roads) {
    for (std::size_t i = 1; i < road.size(); ++i) {
      if (road[i - 1] != road[i]) road_segments.push_back({road[i - 1], road[i]});
    }
  }
  const PackedRTree road_index = index_segments(road_segments);
  const double max_offset = tolerances.max_outside_distance + position_error_;
  const double search_radius = std::max(max_offset, tolerances.max_inside_distance);

  for (const Segment& edge : parcel.edges()) {
    cancellation.throw_if_cancelled();
    const Point direction = unit_direction(edge);
    const auto to_position = [&](Point local) {
      return edge.from + direction * local.x - perpendicular_ccw(direction) * local.y;
    };
    for (const std::size_t index :
         road_index.query_intersecting(bounds(edge).expanded_by(search_radius))) {
      const Segment& road = road_segments[index];
      if (!is_parallel_within(direction, to_vector(road), kMaxFacingAngle)) continue;
      const bool may_be_inside = is_parallel_within(direction, to_vector(road), kMaxInsideAngle);
      const std::optional<Segment> facing = clip_beside_edge(
          edge, road, may_be_inside ? -tolerances.max_inside_distance : 0, max_offset);
      if (!facing || facing->to.x - facing->from.x <= position_error_) continue;
      const Point middle = midpoint(facing->from, facing->to);
      if (middle.y > 2 * position_error_ &&
          crosses_boundary(parcel, {to_position({middle.x, position_error_}),
                                    to_position({middle.x, middle.y - position_error_})})) {
        continue;
      }
      segments_.push_back({to_position({facing->from.x, 0}), to_position({facing->to.x, 0})});
      road_vectors_.push_back(unit_direction(road) * (facing->to.x - facing->from.x));
    }
  }
  segment_index_ = index_segments(segments_);
}

std::optional<Point> Frontage::compute_road_direction() const {
  // Doubling the angles makes opposite directions add, and perpendicular ones cancel.
  Point doubled_sum;
  for (const Point v : road_vectors_) {
    doubled_sum = doubled_sum + Point{v.x * v.x - v.y * v.y, 2 * v.x * v.y} * (1 / distance({}, v));
  }
  const Point principal_axis = rotate_vector({1, 0}, std::atan2(doubled_sum.y, doubled_sum.x) / 2);
  Point aligned_sum;
  double signed_length = 0;
  for (const Point v : road_vectors_) {
    if (!is_parallel_within(v, principal_axis, kMaxFacingAngle)) continue;
    aligned_sum = aligned_sum + v * std::copysign(1.0, dot(v, principal_axis));
    signed_length += dot(v, principal_axis);
  }
  if (aligned_sum == Point()) return std::nullopt;
  return unit_direction({{}, aligned_sum * std::copysign(1.0, signed_length)});
}

double Frontage::measure_length(const MultiPolygon& plot) const {
  double total_length = 0;
  for (const Segment& edge : extract_edges(plot)) {
    std::vector<std::pair<double, double>> intervals;
    for (const std::size_t index :
         segment_index_.query_intersecting(bounds(edge).expanded_by(position_error_))) {
      const Segment& segment = segments_[index];
      if (!is_parallel_within(to_vector(edge), to_vector(segment), kMaxCollinearAngle)) continue;
      if (const auto overlap = clip_beside_edge(edge, segment, -position_error_, position_error_)) {
        intervals.emplace_back(overlap->from.x, overlap->to.x);
      }
    }
    std::ranges::sort(intervals);
    double covered_end = 0;
    for (const auto& [start, end] : intervals) {
      total_length += std::max(0.0, end - std::max(start, covered_end));
      covered_end = std::max(covered_end, end);
    }
  }
  return total_length;
}

}  // namespace wayfield::core
