#include "core/random_walk/home_range.h"

#include <array>

#include "core/geometry/angle.h"
#include "tests/catch.h"
#include "tests/core/support/polygon_fixtures.h"

using namespace wayfield::core;
using namespace wayfield::core::testing;

namespace {

/// Returns trajectories that each stay for one second at one of `locations`.
std::vector<Trajectory> make_stationary_trajectories(const std::vector<Point>& locations) {
  std::vector<Trajectory> trajectories;
  trajectories.reserve(locations.size());
  for (const Point location : locations) trajectories.push_back({{location}, {{0, 0, 0, 1}}});
  return trajectories;
}

}  // namespace

TEST_CASE("compute_home_ranges of a normal distribution has the analytic areas", "[random_walk]") {
  constexpr double kStddev = 10;
  const std::array fractions{0.95, 0.5};
  const auto compute_quantile_radius = [](double fraction) {
    return kStddev * std::sqrt(-2 * std::log(1 - fraction));
  };
  RandomGenerator random(Seed(1));
  std::vector<Point> locations(10'000);
  for (Point& location : locations) {
    const double radius = compute_quantile_radius(random.uniform_unit());
    location = azimuth_to_direction(random.uniform_real(0, 360)) * radius;
  }

  const std::vector<MultiPolygon> ranges =
      compute_home_ranges(make_rectangle({-100, -100}, 200, 200)[0],
                          make_stationary_trajectories(locations), {}, fractions, kNeverCancelled);

  for (std::size_t i = 0; i < fractions.size(); ++i) {
    const double radius = compute_quantile_radius(fractions[i]);
    CHECK(area(ranges[i]) == Approx(std::numbers::pi * radius * radius).epsilon(0.08));
  }
  CHECK(difference(ranges[1], ranges[0]).empty());
}

TEST_CASE("compute_home_ranges does not cross a wall that is thinner than a cell",
          "[random_walk]") {
  const MultiPolygon domain =
      difference(make_rectangle({0, 0}, 100, 100), make_rectangle({50, 0}, 0.002, 95));
  RandomGenerator random(Seed(2));
  std::vector<Point> locations(300);
  for (Point& location : locations)
    location = {random.uniform_real(45, 50), random.uniform_real(10, 40)};

  const MultiPolygon range = compute_home_ranges(domain[0], make_stationary_trajectories(locations),
                                                 {}, std::array{0.95}, kNeverCancelled)[0];

  REQUIRE(GeosOracle(range).is_valid());
  CHECK(bounds(range).max.x == 50);
}
