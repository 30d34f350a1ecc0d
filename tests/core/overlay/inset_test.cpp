#include "core/overlay/inset.h"

#include "core/geometry/polygon_seed.h"

#include "tests/catch.h"
#include "tests/core/support/polygon_fixtures.h"

using namespace wayfield::core;
using namespace wayfield::core::testing;

TEST_CASE("inset keeps the distance and removes at most 1.3% more", "[overlay]") {
  const Point origin = GENERATE(from_range(kOrigins));
  const double inset_distance = GENERATE(0.001, 0.5, 4.0);
  RandomGenerator random(derive_seed(Seed(7), make_rectangle(origin, inset_distance, 1)));
  const MultiPolygon polygons = make_random_multipolygon(origin, random);
  const GeosOracle oracle(polygons);
  const Region inset_region = inset(Region(polygons), inset_distance, kNeverCancelled);
  REQUIRE(GeosOracle(inset_region.polygons()).is_valid());
  CHECK(oracle.compute_boundary_distance(geos::from_polygons(inset_region.polygons())) >=
        inset_distance);
  for (int i = 0; i < 300; ++i) {
    const Point p = origin + Point{random.uniform_real(-70, 70), random.uniform_real(-70, 70)};
    const bool is_inside = oracle.locate(p) == Location::inside;
    if (inset_region.locate(p) != Location::outside) {
      REQUIRE(is_inside);
    } else if (is_inside) {
      REQUIRE(oracle.compute_boundary_distance(geos::from_line({&p, 1})) < inset_distance * 1.013);
    }
  }
}

TEST_CASE("inset_mitered keeps the distance from the boundary", "[overlay]") {
  const double inset_distance = GENERATE(0.002, 0.2);
  RandomGenerator random(Seed(GENERATE(range(0, 12))));
  const MultiPolygon polygons = random.uniform_index(2) == 0
                                    ? make_random_multipolygon(kOrigins[1], random)
                                    : make_lattice_multipolygon(4, random);
  const Region region(polygons);
  const Region inset_region = inset_mitered(region, inset_distance, kNeverCancelled);
  CHECK(inset_region.area() >= region.area() - 1.5 * inset_distance * region.perimeter());
  REQUIRE_FALSE(inset_region.empty());
  REQUIRE(GeosOracle(inset_region.polygons()).is_valid());
  CHECK(difference(inset_region.polygons(), polygons).empty());
  CHECK(GeosOracle(polygons).compute_boundary_distance(
            geos::from_polygons(inset_region.polygons())) >= inset_distance);
}

TEST_CASE("inset_mitered by more than half the width of a region is empty", "[overlay]") {
  const Region strip(MultiPolygon{{{to_ring({{0, 0}, {10, 1}})}}});
  CHECK(inset_mitered(strip, 0.6, kNeverCancelled).empty());
}
