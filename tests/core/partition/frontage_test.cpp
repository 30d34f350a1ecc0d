#include "core/partition/frontage.h"

#include "tests/catch.h"
#include "tests/core/support/polygon_fixtures.h"

using namespace wayfield::core;
using namespace wayfield::core::testing;

namespace {

Frontage find_test_frontage(const MultiPolygon& parcel, const std::vector<Polyline>& roads) {
  return {Region(parcel),
          roads,
          {.max_outside_distance = 25, .max_inside_distance = 1, .position_error = 0.001},
          kNeverCancelled};
}

}  // namespace

TEST_CASE("Frontage is the boundary that faces a nearby parallel road", "[partition]") {
  const MultiPolygon parcel = make_rectangle({0, 0}, 100, 20);
  const auto measure = [&](const std::vector<Polyline>& roads) {
    return find_test_frontage(parcel, roads).measure_length(parcel);
  };
  CHECK(measure({{{-50, 0}, {150, 0}}}) == Approx(100));
  CHECK(measure({{{150, -8}, {-50, -8}}}) == Approx(100));
  CHECK(measure({{{0, 0.3}, {100, 0.1}}}) == Approx(100));
  CHECK(measure({{{10, -8}, {40, -8}}}) == Approx(30));
  CHECK(measure({{{-50, -2}, {150, -2}}, {{-50, -9}, {150, -9}}}) == Approx(100));
  CHECK(measure({{{-50, -26}, {150, -26}}}) == 0);
  CHECK(measure({{{50, -50}, {50, 0}}}) == 0);
}

TEST_CASE("Frontage excludes an edge that faces the road across its own parcel", "[partition]") {
  const MultiPolygon parcel =
      from_wkt("POLYGON((0 0, 100 0, 100 5, 10 5, 10 10, 100 10, 100 20, 0 20, 0 0))");
  CHECK(find_test_frontage(parcel, {{{0, -1}, {100, -1}}}).measure_length(parcel) == Approx(100));
}

TEST_CASE("Frontage::compute_road_direction of a corner lot is that of the longer road",
          "[partition]") {
  const Frontage frontage =
      find_test_frontage(make_rectangle({0, 0}, 60, 50), {{{200, -5}, {-5, -5}, {-5, 200}}});
  CHECK(distance(frontage.compute_road_direction().value_or(Point()), {-1, 0}) < 1e-12);
}
