#include "core/raster/terrain.h"

#include <cmath>

#include "tests/catch.h"
#include "tests/core/support/polygon_fixtures.h"

using namespace wayfield::core;
using namespace wayfield::core::testing;

TEST_CASE("compute_slope of a plane is exact on skewed cells, at the edge and by nodata",
          "[raster]") {
  const CellBasis basis{{2, 0.5}, {1, -3}};
  const Point gradient{0.3, -0.4};
  FloatRaster elevations(6, 7);
  elevations.forEach([&](float& elevation, const int* index) {
    elevation = static_cast<float>(dot(gradient, basis.to_meters(to_point({index[1], index[0]}))));
  });
  const Cell nodata_cell{3, 2};
  elevations(nodata_cell) = NAN;

  FloatRaster slopes = compute_slope(elevations, basis, kNeverCancelled);

  CHECK(std::isnan(slopes(nodata_cell)));
  slopes(nodata_cell) = 0.5;
  for (const float slope : slopes) CHECK(slope == Approx(0.5).epsilon(1e-5));
}

TEST_CASE("ElevationProfile interpolates across a gap and is level at the ends", "[raster]") {
  ElevationProfile profile;
  for (const double elevation : std::initializer_list<double>{NAN, 0, 3, NAN, NAN, -6, NAN}) {
    profile.add_sample(4, elevation);
  }
  CHECK(profile.length_3d_m() == Approx(8 + 5 + 15 + 4));
  CHECK(profile.ascent_m() == 3);
  CHECK(profile.gap_length_m() == 4);
}
