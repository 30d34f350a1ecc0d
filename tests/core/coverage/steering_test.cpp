#include "core/coverage/steering.h"

#include <numbers>

#include "core/base/random.h"
#include "core/coverage/local_planner.h"
#include "tests/catch.h"
#include "tests/core/support/routing_fixtures.h"

using namespace wayfield::core;
using namespace wayfield::core::testing;

namespace {

Pose make_random_pose(RandomGenerator& random, Point origin, double extent) {
  return {origin + Point{random.uniform_real(0, extent), random.uniform_real(0, extent)},
          azimuth_to_direction(random.uniform_real(0, 360))};
}

/// Returns the pose after driving `signed_length` with a constant curvature, by small steps.
Pose integrate_motion(Pose pose, double curvature, double signed_length) {
  constexpr int kStepCount = 200;
  const double step = signed_length / kStepCount;
  for (int i = 0; i < kStepCount; ++i) {
    pose.position = pose.position + rotate_vector(pose.heading, curvature * step / 2) * step;
    pose.heading = rotate_vector(pose.heading, curvature * step);
  }
  return pose;
}

double compute_shortest_length(const Pose& from, const Pose& to, const Vehicle& vehicle) {
  double min_length = kInfinity;
  for (const Maneuver& maneuver : enumerate_maneuvers(from, to, vehicle, kInfinity)) {
    min_length = std::min(min_length, length(CurvedPath(std::from_range, maneuver.pieces())));
  }
  return min_length;
}

}  // namespace

TEST_CASE("enumerate_maneuvers returns only paths that reach the target", "[coverage][steering]") {
  const Vehicle vehicle{2, GENERATE(false, true)};
  RandomGenerator random{Seed(1)};
  double max_error = 0;
  for (int i = 0; i < 40; ++i) {
    const Pose from = make_random_pose(random, {}, 10);
    const Pose to = make_random_pose(random, {}, 10);
    const std::vector<Maneuver> maneuvers = enumerate_maneuvers(from, to, vehicle, kInfinity);
    REQUIRE(maneuvers.size() >= 2);
    for (const Maneuver& maneuver : maneuvers) {
      Pose pose = from;
      for (const PathPiece& piece : maneuver.pieces()) {
        CHECK((vehicle.can_reverse || !piece.is_reverse()));
        const double curvature = piece.is_straight() ? 0 : std::copysign(0.5, piece.signed_radius);
        pose = integrate_motion(pose, curvature, piece.signed_length);
        max_error = std::max(max_error, distance(pose.position, piece.to.position));
      }
      max_error = std::max(
          {max_error, distance(pose.position, to.position), distance(pose.heading, to.heading)});
    }
  }
  CHECK(max_error < 1e-3);
}

TEST_CASE("enumerate_maneuvers includes the known shortest U-turns", "[coverage][steering]") {
  constexpr double kPi = std::numbers::pi;
  const Pose from{{0, 0}, {0, 1}};
  const auto compute_error = [&](double row_distance, bool can_reverse, double expected_length) {
    return std::abs(compute_shortest_length(from, {{row_distance, 0}, {0, -1}}, {1, can_reverse}) -
                    expected_length);
  };
  CHECK(compute_error(5, false, kPi + 3) < 1e-9);
  CHECK(compute_error(2, false, kPi) < 1e-9);
  // A bulb turn, whose three centers form an isosceles triangle with sides 2, 2 and 3.
  CHECK(compute_error(1, false, kPi + 4 * std::acos(0.75)) < 1e-9);
  CHECK(compute_error(0, false, 7 * kPi / 3) < 1e-9);
  CHECK(compute_error(1, true, kPi) < 1e-9);
}

TEST_CASE("enumerate_maneuvers includes a path no longer than any random drive",
          "[coverage][steering]") {
  const Vehicle vehicle{1, GENERATE(false, true)};
  RandomGenerator random{Seed(2)};
  double max_excess = -kInfinity;
  for (int i = 0; i < 500; ++i) {
    const Pose from = make_random_pose(random, {}, 1);
    Pose to = from;
    double driven_length = 0;
    for (int k = 0; k < 2 + i % 4; ++k) {
      const double signed_length = random.uniform_real(vehicle.can_reverse ? -1.6 : 0, 1.6);
      to = integrate_motion(to, static_cast<double>(random.uniform_index(3)) - 1, signed_length);
      driven_length += std::abs(signed_length);
    }
    // The error of the integration would turn an extremal forward path into a loop.
    const Vehicle tighter{0.99 * vehicle.turn_radius, vehicle.can_reverse};
    max_excess = std::max(max_excess, compute_shortest_length(from, to, tighter) - driven_length);
  }
  CHECK(max_excess < 1e-3);
}

TEST_CASE("LocalPlanner accepts a maneuver only if its polyline is in the region",
          "[coverage][steering]") {
  RandomGenerator random{Seed(3)};
  const Polygon polygon = make_polygon_with_obstacles(random, 10);
  const Region region({polygon});
  const LocalPlanner planner(polygon, {6, true}, kNeverCancelled);
  int accepted_count = 0;
  int mismatch_count = 0;
  for (int i = 0; i < 60; ++i) {
    const Pose from = make_random_pose(random, region.bounds().min, 100);
    const Pose to = make_random_pose(random, from.position - Point{15, 15}, 30);
    if (!planner.contains(from.position)) continue;
    for (const Maneuver& maneuver : enumerate_maneuvers(from, to, planner.vehicle(), kInfinity)) {
      const bool is_accepted = std::ranges::all_of(maneuver.pieces(), [&](const PathPiece& piece) {
        return planner.is_collision_free(piece);
      });
      const bool is_inside =
          is_covered_by(linearize_path(maneuver.pieces(), kRouteChordAngle, 0), region);
      CHECK((is_inside || !is_accepted));
      accepted_count += is_accepted;
      mismatch_count += is_inside != is_accepted;
    }
  }
  CHECK(accepted_count > 200);
  // Only a path within the margin of the boundary is inside and rejected.
  CHECK(mismatch_count <= 2);
}
