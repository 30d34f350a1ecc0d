#include "core/triangulation/natural_neighbor.h"

#include <algorithm>

#include "core/geometry/convex_clip.h"
#include "tests/catch.h"
#include "tests/core/support/polygon_fixtures.h"

using namespace wayfield::core;
using namespace wayfield::core::testing;

namespace {

double interpolate_one_value(const std::vector<Point>& sites, const std::vector<double>& values,
                             Point point) {
  return NaturalNeighborInterpolator(sites, {values}, kNeverCancelled)
      .interpolate_values({&point, 1}, kNeverCancelled)[0][0];
}

/// Returns the part of the convex `ring` that is at least as close to `center` as to all `sites`.
Ring clip_to_nearest_side(Ring ring, Point center, std::span<const Point> sites) {
  for (const Point site : sites) {
    if (site == center || ring.empty()) continue;
    const Point middle = midpoint(center, site);
    Ring clipped;
    clip_convex_to_half_plane(ring, {middle, middle + perpendicular_ccw(site - center)}, clipped);
    ring = std::move(clipped);
  }
  return ring;
}

}  // namespace

TEST_CASE("Natural neighbor weights are the areas that a point takes from the sites' cells",
          "[natural_neighbor]") {
  RandomGenerator random(Seed(GENERATE(range(0, 3))));
  std::vector<Point> sites = to_ring({{-50, -50}, {150, 150}});
  while (sites.size() < 30)
    sites.push_back({random.uniform_real(0, 100), random.uniform_real(0, 100)});
  std::vector<double> values(sites.size());
  for (double& value : values) value = random.uniform_unit();

  for (int i = 0; i < 20; ++i) {
    const Point point{random.uniform_real(0, 100), random.uniform_real(0, 100)};
    const Ring cell = clip_to_nearest_side(to_ring({{-1e3, -1e3}, {1e3, 1e3}}), point, sites);
    double expected = 0;
    for (std::size_t j = 0; j < sites.size(); ++j) {
      const Ring taken = clip_to_nearest_side(cell, sites[j], sites);
      if (taken.size() >= 3) expected += values[j] * signed_area(taken) / signed_area(cell);
    }
    CHECK(interpolate_one_value(sites, values, point) == Approx(expected).margin(1e-9));
  }
}

TEST_CASE("Natural neighbor interpolation of a grid reproduces a plane, and extends its outer rows",
          "[natural_neighbor]") {
  const Point origin = kOrigins[GENERATE(range(0, 4))];
  const double angle = GENERATE(0.0, 0.3, std::numbers::pi / 4);
  const Point axis = Point{std::cos(angle), std::sin(angle)} * 10;
  const auto to_map = [&](double u, double v) {
    return origin + (axis * u + perpendicular_ccw(axis) * v);
  };
  std::vector<Point> sites;
  std::vector<std::vector<double>> columns(2);
  for (int u = 0; u <= 5; ++u) {
    for (int v = 0; v <= 5; ++v) {
      sites.push_back(to_map(u, v));
      columns[0].push_back(2 * u - 3 * v);
      columns[1].push_back(u % 2);
    }
  }
  const NaturalNeighborInterpolator interpolator(sites, columns, kNeverCancelled);
  // These points include the sites, and points on edges and outside the hull.
  for (int i = -4; i <= 24; ++i) {
    for (int j = -4; j <= 24; ++j) {
      const Point point = to_map(i / 4.0, j / 4.0);
      const auto results = interpolator.interpolate_values({&point, 1}, kNeverCancelled);
      const double u = std::clamp(i / 4.0, 0.0, 5.0);
      const double v = std::clamp(j / 4.0, 0.0, 5.0);
      CHECK(results[0][0] == Approx(2 * u - 3 * v).margin(1e-6));
      if (j <= 0) CHECK(results[1][0] == Approx(std::abs(std::remainder(u, 2))).margin(1e-6));
    }
  }
}

TEST_CASE("Natural neighbor interpolation accepts single, collinear and coincident sites",
          "[natural_neighbor]") {
  CHECK(interpolate_one_value({{1, 1}}, {7}, {5, 5}) == 7);
  CHECK(interpolate_one_value({{1, 1}, {1, 1}}, {6, 8}, {5, 5}) == 7);
  CHECK(interpolate_one_value({{0, 0}, {20, 0}, {10, 0}}, {0, 0, 4}, {15, 9}) == 2);
  CHECK(interpolate_one_value({{0, 0}, {9, 0}, {0, 9}, {9, 0}}, {0, 2, 0, 4}, {9, 0}) == 3);
}
