// Tests of the products of a surface: contours and rasters.
#include "core/surface/contours.h"

#include "core/surface/rasterize.h"
#include "tests/catch.h"
#include "tests/core/surface/surface_fixtures.h"

namespace wayfield::core::testing {

TEST_CASE("trace_contours of a pyramid or a pit gives closed squares", "[surface]") {
  const double sign = GENERATE(1.0, -1.0);
  std::vector<SurfaceTriangle> triangles = make_pyramid(kOrigins[1]);
  for (SurfaceTriangle& triangle : triangles) {
    for (double& z : triangle.z) z *= sign;
  }
  const std::vector<Contour> contours = trace_contours(triangles, 0.1, kNeverCancelled);
  REQUIRE(contours.size() == 300);  // The base is a contour, and the apex is not.
  for (const Contour& contour : contours) {
    CHECK(contour.elevation == static_cast<double>(contour.level_index) / 10);
    CHECK(contour.line.size() == 5);
    CHECK(is_closed_ring(contour.line));
    CHECK(length(contour.line) ==
          Approx(400 * (1 - std::abs(contour.elevation) / 30)).epsilon(0).margin(1e-7));
  }
}

TEST_CASE("trace_contours gives a ridge once, and the outline of a horizontal area", "[surface]") {
  std::vector<Point> points;
  for (const double x : {0, 1, 2, 3, 4}) {
    for (const double y : {0, 1, 2, 3, 4}) points.push_back({x, y});
  }
  const double other_z = GENERATE(0.5, 1.5);
  const auto ridge = trace_contours(
      make_tin(points, [&](Point p) { return p.x == 2 ? 1 : other_z; }), 1, kNeverCancelled);
  REQUIRE(ridge.size() == 1);
  CHECK(length(ridge[0].line) == 4);

  const auto is_in_terrace = [](Point p) { return Box{{1, 1}, {3, 3}}.contains(p); };
  const auto terrace =
      trace_contours(make_tin(points, [&](Point p) { return is_in_terrace(p) ? 1 : other_z; }), 1,
                     kNeverCancelled);
  REQUIRE(terrace.size() == 1);
  CHECK(std::abs(signed_area(terrace[0].line)) == 4);
}

TEST_CASE("contours of a random surface are level, and end only on its boundary", "[surface]") {
  RandomGenerator random(Seed(5));
  const Surface surface(make_tin(sample_square({0, 0}, 100, 150, random),
                                 [&](Point) { return random.uniform_real(-2, 2); }),
                        kNeverCancelled);
  const Box interior = Box{{0, 0}, {100, 100}}.expanded_by(-1e-9);
  double segment_count = 0;
  for (const Contour& contour : trace_contours(surface.triangles(), 0.5, kNeverCancelled)) {
    const Polyline& line = contour.line;
    REQUIRE((is_closed_ring(line) ||
             (!interior.contains(line.front()) && !interior.contains(line.back()))));
    segment_count += static_cast<double>(line.size() - 1);
    for (std::size_t i = 1; i < line.size(); ++i) {
      REQUIRE(surface.interpolate_z(midpoint(line[i - 1], line[i])).value() ==
              Approx(contour.elevation).epsilon(0).margin(1e-9));
    }
  }
  CHECK(segment_count == count_contour_segments(surface.triangles(), 0.5));
}

TEST_CASE("choose_contour_interval returns a round interval for at most 20 parts", "[surface]") {
  CHECK(choose_contour_interval(20) == 1);
  CHECK(choose_contour_interval(21) == 2);
  CHECK(choose_contour_interval(7) == 0.5);
  CHECK(choose_contour_interval(1500) == 100);
}

TEST_CASE("rasterize_triangle sets exactly the covered cells, also on edges", "[surface]") {
  RandomGenerator random(Seed(6));
  for (int i = 0; i < 20; ++i) {
    // The vertices are cell centers, some of them outside the raster.
    std::vector<Point> points(12);
    for (Point& point : points) point = sample_lattice_point(random, 4) * 4 - Point{2.5, 2.5};
    const Surface surface(make_tin(points, [&](Point) { return random.uniform_real(0, 10); }),
                          kNeverCancelled);
    FloatRaster raster(cv::Size(12, 10), NAN);
    for (const SurfaceTriangle& triangle : surface.triangles())
      rasterize_triangle(triangle, raster);
    for (int row = 0; row < raster.rows; ++row) {
      for (int column = 0; column < raster.cols; ++column) {
        const Point center = get_cell_center({column, row});
        const std::optional<double> expected_z = surface.interpolate_z(center);
        if (std::isnan(raster(row, column))) {
          // Only a center on the outer boundary may be missed, by rounding.
          REQUIRE_FALSE((surface.interpolate_z(center + Point{1e-9, 0}) &&
                         surface.interpolate_z(center - Point{1e-9, 0})));
        } else {
          REQUIRE(raster(row, column) == Approx(expected_z.value()).margin(1e-5));
        }
      }
    }
  }
}

}  // namespace wayfield::core::testing
