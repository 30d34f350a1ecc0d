#include "core/coverage/local_planner.h"

#include <algorithm>
#include <numbers>
#include <utility>

#include "core/overlay/inset.h"

namespace wayfield::core {
namespace {

double compute_safety_margin(const Polygon& configuration_space, double turn_radius) {
  // Twice the sagitta of a chord also allows for omitted vertices and for the steering tolerance.
  const double sagitta = turn_radius * (1 - std::cos(kRouteChordAngle / 2));
  return 2 * sagitta + 100 * rounding_tolerance(bounds(configuration_space.shell()));
}

/// True if `maneuver` reverses and has a piece that is too short to be a line of the route.
bool has_negligible_gear_change(const Maneuver& maneuver, double turn_radius) {
  return std::ranges::any_of(maneuver.pieces(), &PathPiece::is_reverse) &&
         std::ranges::any_of(maneuver.pieces(), [&](const PathPiece& piece) {
           return piece.length() < turn_radius * kRouteChordAngle / 4;
         });
}

bool intersects_arc(const Segment& edge, const PathPiece& arc, Point center) {
  const Point origin = edge.from - center;
  const Point direction = edge.to - edge.from;
  const double squared_length = dot(direction, direction);
  const double scaled_offset = cross(direction, origin);
  const double discriminant =
      arc.signed_radius * arc.signed_radius * squared_length - scaled_offset * scaled_offset;
  if (discriminant < 0) return false;
  // The tolerance keeps an arc from passing between two edges at their common vertex.
  constexpr double kParameterTolerance = 1e-9;
  return std::ranges::any_of(std::array{1, -1}, [&](double sign) {
    const double t = (sign * std::sqrt(discriminant) - dot(origin, direction)) / squared_length;
    return t >= -kParameterTolerance && t <= 1 + kParameterTolerance &&
           arc.spans_direction(origin + direction * t);
  });
}

/// Calls `visit(t)` for each parameter t of `segment` at which it crosses an edge of `region`.
template <class Visit>
void for_each_crossing(const Region& region, const Segment& segment, Visit visit) {
  region.for_each_edge_near(segment, 0, [&](std::size_t edge_index) {
    const Segment& edge = region.edges()[edge_index];
    const double denominator = cross(segment.to - segment.from, edge.to - edge.from);
    if (denominator == 0 || !intersects(segment, edge)) return;
    visit(std::clamp(cross(edge.from - segment.from, edge.to - edge.from) / denominator, 0.0, 1.0));
  });
}

/// Returns the parameter intervals of `segment` that are inside `region`, in ascending order.
std::vector<std::pair<double, double>> find_inside_intervals(const Region& region,
                                                             const Segment& segment) {
  std::vector<double> parameters{0, 1};
  for_each_crossing(region, segment, [&](double t) { parameters.push_back(t); });
  std::ranges::sort(parameters);
  std::vector<std::pair<double, double>> intervals;
  for (std::size_t i = 1; i < parameters.size(); ++i) {
    const Point middle = segment.interpolate((parameters[i - 1] + parameters[i]) / 2);
    if (region.locate(middle) == Location::inside) {
      intervals.emplace_back(parameters[i - 1], parameters[i]);
    }
  }
  return intervals;
}

}  // namespace

LocalPlanner::LocalPlanner(const Polygon& configuration_space, const Vehicle& vehicle,
                           const CancellationToken& cancellation)
    : vehicle_(vehicle),
      margin_(compute_safety_margin(configuration_space, vehicle.turn_radius)),
      region_(inset_mitered(Region({configuration_space}), margin_, cancellation)) {}

bool LocalPlanner::is_collision_free(const PathPiece& piece) const {
  const Segment chord{piece.from.position, piece.to.position};
  const std::vector<Segment>& edges = region_.edges();
  if (piece.is_straight()) {
    return !region_.edge_index().query_any(
        [&](const Box& box) { return may_intersect(chord, box); },
        [&](std::size_t index) { return intersects(chord, edges[index]); });
  }
  const Point center = piece.from.get_turn_center(piece.signed_radius);
  const double radius = std::abs(piece.signed_radius);
  // The second box is the chord's, expanded by an upper bound of the sagitta.
  const Box arc_box =
      piece.length() > 3 * radius
          ? Box{center, center}.expanded_by(radius + margin_)
          : bounds(chord).expanded_by(piece.length() * piece.length() / (8 * radius) + margin_);
  return !region_.edge_index().query_any(
      [&](const Box& box) { return box.intersects(arc_box); },
      [&](std::size_t index) { return intersects_arc(edges[index], piece, center); });
}

bool LocalPlanner::can_circle(const Pose& pose, double side) const {
  const double radius = vehicle_.turn_radius;
  return is_collision_free({pose, pose, side * radius, 2 * std::numbers::pi * radius});
}

std::vector<Segment> LocalPlanner::clip_segment(const Segment& segment) const {
  const double setback = margin_ / distance(segment.from, segment.to);
  std::vector<Segment> parts;
  for (auto [first, last] : find_inside_intervals(region_, segment)) {
    if (first > 0) first += setback;
    if (last < 1) last -= setback;
    const Segment part{segment.interpolate(first), segment.interpolate(last)};
    if (last - first > setback && contains(part.from) &&
        is_collision_free(make_straight_piece(part))) {
      parts.push_back(part);
    }
  }
  return parts;
}

double LocalPlanner::compute_penalty(const Maneuver& maneuver) const {
  constexpr double kPenaltyPerLength = 100;
  constexpr double kChordAngle = to_radians(30);
  if (maneuver.piece_count == 0) return 0;
  const Polyline line = linearize_path(maneuver.pieces(), kChordAngle, 0);
  double inside_length = 0;
  for (std::size_t i = 1; i < line.size(); ++i) {
    for (const auto& [first, last] :
         find_inside_intervals(avoided_region_, {line[i - 1], line[i]})) {
      inside_length += (last - first) * distance(line[i - 1], line[i]);
    }
  }
  return kPenaltyPerLength * inside_length;
}

std::optional<Maneuver> LocalPlanner::select_maneuver(const std::vector<Maneuver>& maneuvers,
                                                      double max_cost, bool is_penalized) const {
  std::vector<std::pair<double, std::size_t>> order;
  order.reserve(maneuvers.size());
  for (const Maneuver& maneuver : maneuvers) order.emplace_back(maneuver.cost, order.size());
  std::ranges::sort(order);
  std::optional<Maneuver> best;
  for (const auto& [base_cost, index] : order) {
    if (base_cost >= max_cost) break;
    if (has_negligible_gear_change(maneuvers[index], vehicle_.turn_radius)) continue;
    if (!std::ranges::all_of(maneuvers[index].pieces(),
                             [&](const PathPiece& piece) { return is_collision_free(piece); })) {
      continue;
    }
    const double cost = base_cost + (is_penalized ? compute_penalty(maneuvers[index]) : 0);
    if (cost >= max_cost) continue;
    best = maneuvers[index];
    best->cost = max_cost = cost;
  }
  return best;
}

std::optional<Maneuver> LocalPlanner::find_forward_maneuver(const Pose& from, const Pose& to,
                                                            double max_length) const {
  return select_maneuver(enumerate_maneuvers(from, to, {vehicle_.turn_radius}, max_length),
                         max_length, false);
}

std::optional<Maneuver> LocalPlanner::find_connection(const Pose& from, const Pose& to,
                                                      double max_cost) const {
  return select_maneuver(enumerate_maneuvers(from, to, vehicle_, max_cost), max_cost,
                         !avoided_region_.empty());
}

}  // namespace wayfield::core
