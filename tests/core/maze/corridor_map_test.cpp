#include <numbers>
#include <opencv2/imgproc.hpp>

#include "core/maze/corridor_map.h"
#include "core/overlay/overlay.h"
#include "tests/catch.h"
#include "tests/core/support/maze_fixtures.h"

using namespace wayfield::core;
using namespace wayfield::core::fixtures;

TEST_CASE("trace_corridor_polygons keeps the components and the holes of random masks", "[maze]") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    RandomGenerator random{Seed(seed)};
    const Mask path_mask =
        upsample_nearest(make_random_maze(random, 16).path_mask, 1 + static_cast<int>(seed % 6));

    const auto corridors = trace_corridor_polygons(path_mask, kNeverCancelled);

    cv::Mat labels;
    const int component_count = cv::connectedComponents(path_mask, labels, 4) - 1;
    REQUIRE(static_cast<int>(corridors.size()) == component_count);
    MultiPolygon all_polygons;
    int hole_count = 0;
    for (const CorridorPolygon& corridor : corridors) {
      REQUIRE(is_set(path_mask, corridor.member_cell));
      REQUIRE(corridor.polygons.size() == 1);
      hole_count += static_cast<int>(corridor.polygons[0].rings.size()) - 1;
      all_polygons.push_back(corridor.polygons[0]);
    }
    REQUIRE(is_valid(all_polygons));
    Mask wall_mask;
    cv::copyMakeBorder(~path_mask, wall_mask, 1, 1, 1, 1, cv::BORDER_CONSTANT, kSet);
    // Two of the labels are the background and the outer wall.
    REQUIRE(hole_count == cv::connectedComponents(wall_mask, labels, 8) - 2);
  }
}

TEST_CASE("trace_corridor_polygons approximates a rasterized annulus without steps", "[maze]") {
  constexpr double kInnerRadius = 60;
  constexpr double kOuterRadius = 80;
  Mask path_mask(200, 200);
  for (Cell cell; cell.y < path_mask.rows; ++cell.y) {
    for (cell.x = 0; cell.x < path_mask.cols; ++cell.x) {
      const double radius = distance(get_cell_center(cell), {100, 100});
      path_mask(cell) = radius > kInnerRadius && radius < kOuterRadius ? kSet : 0;
    }
  }

  const MultiPolygon polygons = trace_corridor_polygons(path_mask, kNeverCancelled).at(0).polygons;

  constexpr double kPi = std::numbers::pi;
  CHECK(area(polygons) ==
        Approx(kPi * (kOuterRadius * kOuterRadius - kInnerRadius * kInnerRadius)).epsilon(0.01));
  // The boundary along the cell edges is 27% longer.
  CHECK(length(polygons.at(0).shell()) == Approx(2 * kPi * kOuterRadius).epsilon(0.04));
}

TEST_CASE("remove_fragments keeps large components and the component of the seed", "[maze]") {
  Mask expected = Mask::zeros(10, 10);
  expected(cv::Rect(0, 0, 4, 2)) = kSet;
  expected(8, 8) = kSet;
  Mask path_mask = expected.clone();
  path_mask(cv::Rect(4, 2, 3, 2)) = kSet;  // Touches the large component at a corner.

  CHECK(cv::countNonZero(remove_fragments(path_mask, 8, {8.5, 8.5}) != expected) == 0);
}
