#include "core/random_walk/habitat.h"

#include "core/random_walk/random_walk.h"
#include "core/raster/occupancy_raster.h"
#include "tests/catch.h"
#include "tests/core/support/polygon_fixtures.h"

using namespace wayfield::core;
using namespace wayfield::core::testing;

TEST_CASE("simulate_walk uses each habitat cell in proportion to its weight", "[random_walk]") {
  const MovementModel model = GENERATE(MovementModel::waypoint, MovementModel::roam,
                                       MovementModel::correlated, MovementModel::bounce);
  const bool selects_destinations =
      model == MovementModel::waypoint || model == MovementModel::roam;
  const FloatRaster weights = (FloatRaster(3, 3) << 1, 2, 4, 8, 0, 1, 2, 1, 6);
  constexpr double kCellSize = 10;
  const Region region(make_rectangle(kOrigins[1], 3 * kCellSize, 3 * kCellSize));
  const WalkOptions options{
      .movement = {.model = model,
                   .step_length = model == MovementModel::correlated ? std::optional(kCellSize)
                                                                     : std::nullopt},
      .stop_criteria = {.max_step_count = 40'000},
      .habitat =
          std::make_shared<Habitat>(weights, kOrigins[1], CellBasis{{kCellSize, 0}, {0, kCellSize}},
                                    region, kNeverCancelled)};

  const Trajectory trajectory = RandomWalkSimulator(region.polygons()[0], options, kNeverCancelled)
                                    .simulate_walk({}, Seed(1), kNeverCancelled);

  // Use is the count of destinations, or else the time along the route.
  OccupancyRaster use(3, 3);
  double total_use = 0;
  const auto to_pixel = [&](std::size_t index) {
    return (trajectory.line[index] - kOrigins[1]) * (1 / kCellSize);
  };
  for_each_time_interval(
      trajectory, options.timing, [&](std::size_t from, std::size_t to, double seconds) {
        const double amount = selects_destinations ? static_cast<double>(from == to) : seconds;
        use.add_segment({to_pixel(from), to_pixel(to)}, amount);
        total_use += amount;
      });
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      CAPTURE(model, row, column);
      // Consecutive steps are correlated, so the standard error is about 3% of a small share.
      CHECK(use.get_seconds(column, row) / total_use ==
            Approx(weights(row, column) / cv::sum(weights)[0]).epsilon(0.12));
    }
  }
}
