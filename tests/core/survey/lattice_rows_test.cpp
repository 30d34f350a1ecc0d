#include "core/survey/lattice_rows.h"

#include "tests/catch.h"
#include "tests/core/support/sampling_fixtures.h"

using namespace wayfield::core;
using namespace wayfield::core::testing;

TEST_CASE("A lattice sample's rows are its runs of equal offset", "[survey]") {
  RandomGenerator random(Seed(GENERATE(range(0, 3))));
  SamplingDesign design = make_design(GENERATE(SamplingMethod::square, SamplingMethod::triangular));
  design.direction = Point{0.6, 0.8};
  design.exact_count = GENERATE(false, true);
  design.jitter = GENERATE(0.0, 0.4);
  const StratumSample sample =
      sample_polygons(make_random_multipolygon(kOrigins[1], random), design, 60);

  std::vector<std::size_t> expected_starts{0};
  for (std::size_t i = 1; i < sample.interior.size(); ++i) {
    const double offset = cross(*design.direction, sample.interior[i] - sample.interior[i - 1]);
    if (std::abs(offset) > 0.45 * *sample.spacing) expected_starts.push_back(i);
  }
  CHECK(expected_starts.size() > 5);
  CHECK(sample.row_starts == expected_starts);
}

TEST_CASE("compute_serpentine_order alternates from the corner nearest to the start", "[survey]") {
  const std::vector<Point> points{{0, 0}, {1, 0}, {0, 1}, {1, 1}, {2, 1}, {0, 2}, {1, 2}};
  const std::vector<std::size_t> row_starts{0, 2, 5};
  using Order = std::vector<std::size_t>;
  CHECK(compute_serpentine_order(points, row_starts, {}) == Order{0, 1, 4, 3, 2, 5, 6});
  CHECK(compute_serpentine_order(points, row_starts, Point{3, 0}) == Order{1, 0, 2, 3, 4, 6, 5});
  CHECK(compute_serpentine_order(points, row_starts, Point{0, 3}) == Order{5, 6, 4, 3, 2, 0, 1});
  CHECK(compute_serpentine_order({}, {}, {}).empty());
}
