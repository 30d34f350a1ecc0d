#include "core/partition/strip_partition.h"

#include <algorithm>
#include <functional>

#include "core/geometry/angle.h"
#include "tests/catch.h"
#include "tests/core/support/polygon_fixtures.h"

using namespace wayfield::core;
using namespace wayfield::core::testing;

TEST_CASE("partition_into_strips gives ordered strips with the target areas", "[partition]") {
  RandomGenerator random(Seed(GENERATE(range(0, 24))));
  // On a lattice, axis-parallel cuts pass through vertices and run along edges.
  const bool is_lattice = random.uniform_index(2) == 0;
  const MultiPolygon polygons =
      is_lattice ? make_lattice_multipolygon(5, random)
                 : make_random_multipolygon(kOrigins[random.uniform_index(4)], random);
  const Point axis =
      azimuth_to_direction(is_lattice ? 45.0 * static_cast<double>(random.uniform_index(8))
                                      : random.uniform_real(0, 360));
  std::vector<double> weights(1 + random.uniform_index(12));
  for (double& weight : weights) weight = is_lattice ? 1 : random.uniform_real(1, 10);
  const double area_per_weight = area(polygons) / std::ranges::fold_left(weights, 0.0, std::plus());

  const std::vector<MultiPolygon> strips =
      partition_into_strips(polygons, axis, weights, kNeverCancelled);

  REQUIRE(strips.size() == weights.size());
  constexpr double kTolerance = 1e-6;
  double previous_end = -kInfinity;
  for (std::size_t i = 0; i < strips.size(); ++i) {
    REQUIRE(GeosOracle(strips[i]).is_valid());
    CHECK(area(strips[i]) == Approx(weights[i] * area_per_weight).epsilon(kTolerance));
    CHECK(area(difference(strips[i], polygons)) < kTolerance * area(polygons));
    Box range;
    for (const Polygon& part : strips[i]) {
      for (const Point vertex : part.shell()) range.expand_to_include(Point{dot(vertex, axis), 0});
    }
    CHECK(range.min.x >= previous_end - kTolerance);
    previous_end = range.max.x;
  }
}
