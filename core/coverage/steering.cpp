// Each word is constructed from its chain of turning circles. C is an arc and S a straight line. A
// side is 1 for a circle on the vehicle's left and -1 for one on its right.
#include "core/coverage/steering.h"

#include <algorithm>
#include <initializer_list>
#include <numbers>

namespace wayfield::core {
namespace {

constexpr double kReverseCostFactor = 1.25;

/// The further cost of reversing beyond half a turning circle, which only a dead end justifies.
constexpr double kLongReverseCostFactor = 2;
constexpr double kGearChangeCostInRadii = 0.25;

/// Smaller angles, and lengths relative to the radius, are rounding errors.
constexpr double kSteeringTolerance = 1e-8;

enum class Gears { forward_only, any };

/// Appends arcs and lines to a maneuver. Positions are relative to the start. Once the cost reaches
/// `max_cost`, the pieces are incomplete.
class ManeuverBuilder {
 public:
  ManeuverBuilder(const Pose& from, double radius, Gears gears, double max_cost)
      : origin_(from.position),
        pose_{{}, from.heading},
        radius_(radius),
        gears_(gears),
        max_cost_(max_cost) {}

  void add_arc(double side, Point heading) {
    const double sine = side * cross(pose_.heading, heading);
    // A lower bound on the angle rejects most words without an arctangent.
    const bool is_reflex = gears_ == Gears::forward_only && sine < -kSteeringTolerance;
    const double min_angle = is_reflex ? std::numbers::pi - sine : std::abs(sine);
    if (maneuver_.cost + (min_angle - kSteeringTolerance) * radius_ >= max_cost_) {
      maneuver_.cost = kInfinity;
      return;
    }
    double angle = std::atan2(sine, dot(pose_.heading, heading));
    if (gears_ == Gears::forward_only && angle < -kSteeringTolerance) angle += 2 * std::numbers::pi;
    add_piece(
        {pose_.position + perpendicular_ccw(pose_.heading - heading) * (side * radius_), heading},
        side * radius_, angle * radius_);
  }

  void add_line(double signed_length) {
    add_piece({pose_.position + pose_.heading * signed_length, pose_.heading}, 0, signed_length);
  }

  [[nodiscard]] bool has_reverse_piece() const {
    return std::ranges::any_of(maneuver_.pieces(), &PathPiece::is_reverse);
  }

  /// Returns the maneuver, which ends exactly at `to`.
  [[nodiscard]] const Maneuver& finish(const Pose& to) {
    if (maneuver_.piece_count > 0) maneuver_.piece_storage[maneuver_.piece_count - 1].to = to;
    if (is_in_reverse_) maneuver_.cost += kGearChangeCostInRadii * radius_;
    return maneuver_;
  }

 private:
  void add_piece(const Pose& end, double signed_radius, double signed_length) {
    if (std::abs(signed_length) > kSteeringTolerance * radius_) {
      maneuver_.piece_storage[maneuver_.piece_count++] = {{origin_ + pose_.position, pose_.heading},
                                                          {origin_ + end.position, end.heading},
                                                          signed_radius,
                                                          signed_length};
      if (is_in_reverse_ != (signed_length < 0)) maneuver_.cost += kGearChangeCostInRadii * radius_;
      is_in_reverse_ = signed_length < 0;
      maneuver_.cost += is_in_reverse_ ? -kReverseCostFactor * signed_length : signed_length;
      maneuver_.cost +=
          kLongReverseCostFactor * std::max(0.0, -signed_length - std::numbers::pi * radius_);
    }
    pose_ = end;
  }

  Point origin_;
  Pose pose_;
  double radius_;
  Gears gears_;
  double max_cost_;
  bool is_in_reverse_ = false;
  Maneuver maneuver_;
};

/// Enumerates the words that begin on one circle of `from` and end on one circle of `to`.
class WordEnumerator {
 public:
  WordEnumerator(const Pose& from, const Pose& to, double first_side, double last_side,
                 double radius, double max_cost, std::vector<Maneuver>& maneuvers)
      : from_(from),
        to_(to),
        first_side_(first_side),
        last_side_(last_side),
        radius_(radius),
        max_cost_(max_cost),
        offset_((to.position - from.position) +
                perpendicular_ccw(to.heading * last_side - from.heading * first_side) * radius),
        separation_(distance(offset_, {})),
        maneuvers_(maneuvers) {}

  void add_words(Gears gears) {
    if (separation_ < kSteeringTolerance * radius_) {
      if (first_side_ == last_side_) add_circle_chain({}, gears);
      return;
    }
    add_tangent_word(false, false, 1, gears);
    if (first_side_ == last_side_) add_three_arc_words(gears);
    if (gears == Gears::forward_only) return;
    add_tangent_word(false, false, -1, gears);
    for (const double line_sign : {1, -1}) {
      add_tangent_word(true, false, line_sign, gears);
      add_tangent_word(false, true, line_sign, gears);
      if (first_side_ != last_side_) add_tangent_word(true, true, line_sign, gears);
    }
    if (first_side_ != last_side_) add_four_arc_words();
  }

 private:
  /// Adds CSC, with optional quarter circles before and after S. `line_sign` is the gear of S.
  void add_tangent_word(bool has_quarter_before, bool has_quarter_after, double line_sign,
                        Gears gears) {
    const double side_before = has_quarter_before ? -first_side_ : first_side_;
    const double side_after = has_quarter_after ? -last_side_ : last_side_;
    const double lateral = (side_after - side_before) * radius_;
    if (separation_ < std::abs(lateral) * (1 - kSteeringTolerance)) return;
    const double longitudinal =
        line_sign * std::sqrt(std::max(0.0, separation_ * separation_ - lateral * lateral));
    if (std::abs(longitudinal) >= max_cost_) return;
    const Point heading =
        unit_direction({{}, offset_ * longitudinal - perpendicular_ccw(offset_) * lateral});
    const int quarter_count = (has_quarter_before ? 1 : 0) + (has_quarter_after ? 1 : 0);
    const double line_length = longitudinal - line_sign * 2 * radius_ * quarter_count;
    if (line_length * line_sign < 0) return;

    ManeuverBuilder builder(from_, radius_, gears, max_cost_);
    if (has_quarter_before) {
      builder.add_arc(first_side_, perpendicular_ccw(heading) * (first_side_ * line_sign));
    }
    builder.add_arc(side_before, heading);
    builder.add_line(line_length);
    if (has_quarter_after) {
      builder.add_arc(side_after, perpendicular_ccw(heading) * (side_after * line_sign));
    }
    finish_word(builder, gears);
  }

  /// Adds CCC, with the middle circle on either side.
  void add_three_arc_words(Gears gears) {
    if (separation_ > 4 * radius_) return;
    const double height = std::sqrt(4 * radius_ * radius_ - separation_ * separation_ / 4);
    for (const double sign : {1, -1}) {
      add_circle_chain({to_center(separation_ / 2, sign * height), offset_}, gears);
    }
  }

  /// Adds CCCC with equal middle arcs. The centers form a trapezoid, or a chain with point
  /// symmetry.
  void add_four_arc_words() {
    const double diameter = 2 * radius_;
    const auto add_chains = [&](double x, auto get_third_center) {
      if (std::abs(x) > diameter) return;
      for (const double sign : {1, -1}) {
        const Point second = to_center(x, sign * std::sqrt(diameter * diameter - x * x));
        add_circle_chain({second, get_third_center(second), offset_}, Gears::any);
      }
    };
    add_chains((separation_ + diameter) / 2,
               [&](Point second) { return second - to_center(diameter, 0); });
    add_chains(separation_ / 4 + 3 * radius_ * radius_ / separation_,
               [&](Point second) { return offset_ - second; });
  }

  /// Returns a vector in the frame whose x axis runs from the first center to the last.
  [[nodiscard]] Point to_center(double x, double y) const {
    return (offset_ * x + perpendicular_ccw(offset_) * y) * (1 / separation_);
  }

  /// Adds the word along mutually tangent circles, whose `centers` are relative to the first one.
  void add_circle_chain(std::initializer_list<Point> centers, Gears gears) {
    ManeuverBuilder builder(from_, radius_, gears, max_cost_);
    Point previous_center;
    double side = first_side_;
    for (const Point center : centers) {
      builder.add_arc(side, perpendicular_ccw(unit_direction({previous_center, center})) * side);
      previous_center = center;
      side = -side;
    }
    finish_word(builder, gears);
  }

  void finish_word(ManeuverBuilder& builder, Gears gears) {
    builder.add_arc(last_side_, to_.heading);
    // Without a reverse piece, the word is among the forward ones.
    if (gears == Gears::any && !builder.has_reverse_piece()) return;
    if (const Maneuver& maneuver = builder.finish(to_); maneuver.cost < max_cost_) {
      maneuvers_.push_back(maneuver);
    }
  }

  const Pose& from_;
  const Pose& to_;
  double first_side_;
  double last_side_;
  double radius_;
  double max_cost_;
  Point offset_;  ///< From the first center to the last.
  double separation_;
  std::vector<Maneuver>& maneuvers_;
};

}  // namespace

std::vector<Maneuver> enumerate_maneuvers(const Pose& from, const Pose& to, const Vehicle& vehicle,
                                          double max_cost) {
  std::vector<Maneuver> maneuvers;
  if (distance(from.position, to.position) >= max_cost) return maneuvers;
  maneuvers.reserve(vehicle.can_reverse ? 32 : 8);
  for (const double first_side : {1, -1}) {
    for (const double last_side : {1, -1}) {
      WordEnumerator enumerator(from, to, first_side, last_side, vehicle.turn_radius, max_cost,
                                maneuvers);
      enumerator.add_words(Gears::forward_only);
      if (vehicle.can_reverse) enumerator.add_words(Gears::any);
    }
  }
  return maneuvers;
}

}  // namespace wayfield::core
