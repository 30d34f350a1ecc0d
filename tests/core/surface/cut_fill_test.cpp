#include "core/surface/cut_fill.h"

#include "tests/catch.h"
#include "tests/core/surface/surface_fixtures.h"

namespace wayfield::core::testing {
namespace {

constexpr double kDepthTolerance = 1e-8;

/// The plane z = `z` + `gradient` · (point - `origin`).
struct TrianglePlane {
  explicit TrianglePlane(const SurfaceTriangle& triangle)
      : origin(triangle.vertices[0]), z(triangle.z[0]) {
    const Point u = triangle.vertices[1] - origin;
    const Point v = triangle.vertices[2] - origin;
    gradient =
        perpendicular_ccw(u * (triangle.z[2] - z) - v * (triangle.z[1] - z)) * (1 / cross(u, v));
  }

  [[nodiscard]] double evaluate(Point point) const { return z + dot(gradient, point - origin); }

  Point origin;
  double z;
  Point gradient;
};

/// Returns the volume where `upper` is above `lower`, from GEOS's intersections of all pairs.
double compute_volume_with_geos(const Surface& upper, const Surface& lower,
                                const MultiPolygon& boundary) {
  double volume = 0;
  for (const SurfaceTriangle& a : upper.triangles()) {
    const MultiPolygon window = intersection({to_polygon(a.vertices)}, boundary);
    for (const SurfaceTriangle& b : lower.triangles()) {
      if (!bounds(window).intersects(bounds(b.vertices))) continue;
      const TrianglePlane upper_plane(a);
      const TrianglePlane lower_plane(b);
      const auto get_depth = [&](Point p) {
        return upper_plane.evaluate(p) - lower_plane.evaluate(p);
      };
      MultiPolygon part = intersection(window, {to_polygon(b.vertices)});
      if (part.empty()) continue;
      const Point gradient = upper_plane.gradient - lower_plane.gradient;
      if (const double slope = distance(gradient, {}); slope > 1e-9) {
        const Point zero = a.vertices[0] - gradient * (get_depth(a.vertices[0]) / slope / slope);
        const Point uphill = gradient * ((1000 + distance(zero, a.vertices[0])) / slope);
        const Point along = perpendicular_ccw(uphill);
        part = intersection(part, {to_polygon({zero + along, zero - along, zero + uphill * 2})});
      }
      double part_volume = 0;
      for (const Polygon& polygon : part) {
        for (const Ring& ring : polygon.rings) {
          for (std::size_t i = 2; i < ring.size(); ++i) {
            part_volume += signed_area(Triangle{ring[0], ring[i - 1], ring[i]}) *
                           (get_depth(ring[0]) + get_depth(ring[i - 1]) + get_depth(ring[i])) / 3;
          }
        }
      }
      volume += std::max(0.0, part_volume);
    }
  }
  return volume;
}

/// Checks that the polygons are valid, have the integrated area, and cover the right points.
void check_earthwork_polygons(const Earthwork& earthwork, const Surface& upper,
                              const Surface& lower, const Region& boundary,
                              RandomGenerator& random) {
  REQUIRE(GeosOracle(earthwork.polygons).is_valid());
  REQUIRE(area(earthwork.polygons) == Approx(earthwork.area).epsilon(0).margin(1e-5));
  const Region region(earthwork.polygons);
  const Box box = boundary.bounds();
  for (int i = 0; i < 100; ++i) {
    const Point point{random.uniform_real(box.min.x, box.max.x),
                      random.uniform_real(box.min.y, box.max.y)};
    const double depth = upper.interpolate_z(point).value_or(-kInfinity) -
                         lower.interpolate_z(point).value_or(kInfinity);
    const bool is_expected = depth > 1e-9 && boundary.locate(point) == Location::inside;
    REQUIRE((region.locate(point) == Location::inside) == is_expected);
  }
}

void check_cut_fill_against_geos(const Surface& ground, const Surface& design,
                                 const MultiPolygon& boundary, RandomGenerator& random) {
  const Region region(boundary);
  const CutFill result =
      compute_cut_fill(ground, &design, &region, kDepthTolerance, kNeverCancelled);
  // The oracle rounds its vertices to map coordinates.
  REQUIRE(result.cut.volume ==
          Approx(compute_volume_with_geos(ground, design, boundary)).epsilon(1e-8).margin(1e-7));
  REQUIRE(result.fill.volume ==
          Approx(compute_volume_with_geos(design, ground, boundary)).epsilon(1e-8).margin(1e-7));
  check_earthwork_polygons(result.cut, ground, design, region, random);
  check_earthwork_polygons(result.fill, design, ground, region, random);
}

}  // namespace

TEST_CASE("compute_cut_fill of a pyramid and a level matches the analytic volumes", "[surface]") {
  RandomGenerator random(Seed(1));
  for (const Point origin : kOrigins) {
    const Surface pyramid(make_pyramid(origin), kNeverCancelled);
    for (const double level : {0.0, 7.3, 10.0, 30.0}) {
      const Surface plane(make_tin(sample_square(origin - Point{20, 20}, 140, 200, random),
                                   [&](Point) { return level; }),
                          kNeverCancelled);
      const double top_side = 100 * (30 - level) / 30;
      const double expected_cut = top_side * top_side * (30 - level) / 3;
      const double expected_fill = expected_cut - 1e4 * (10 - level);
      for (const DesignSurface& design : {DesignSurface(level), DesignSurface(&plane)}) {
        const CutFill result =
            compute_cut_fill(pyramid, design, nullptr, kDepthTolerance, kNeverCancelled);
        CHECK(result.cut.volume == Approx(expected_cut).epsilon(1e-12));
        CHECK(result.fill.volume == Approx(expected_fill).epsilon(1e-12));
        CHECK(result.cut.area == Approx(top_side * top_side).epsilon(1e-12));
        CHECK(result.area == Approx(1e4).epsilon(1e-12));
        CHECK(result.mean_ground_z == Approx(10).epsilon(1e-12));
        CHECK(result.cut.polygons.size() == (level < 30 ? 1U : 0U));
        CHECK(result.fill.polygons.size() == (level > 0 ? 1U : 0U));
      }
    }
  }
}

TEST_CASE("compute_cut_fill of two inclined planes in a boundary gives two wedges", "[surface]") {
  RandomGenerator random(Seed(2));
  for (const Point origin : kOrigins) {
    const auto make_plane = [&](Point gradient, double z, std::size_t point_count) {
      return Surface(make_tin(sample_square(origin, 100, point_count, random),
                              [&](Point p) { return z + dot(gradient, p - origin); }),
                     kNeverCancelled);
    };
    // The depth is 0.05 (x - 40), and the boundary spans x from 10 to 90 and 60 in y.
    const Surface ground = make_plane({0.03, 0.02}, 200, 700);
    const Surface design = make_plane({-0.02, 0.02}, 202, 900);
    const Region boundary(make_rectangle(origin + Point{10, 20}, 80, 60));
    const CutFill result =
        compute_cut_fill(ground, &design, &boundary, kDepthTolerance, kNeverCancelled);
    CHECK(result.cut.volume == Approx(60 * 0.05 * 50 * 50 / 2).epsilon(1e-11));
    CHECK(result.fill.volume == Approx(60 * 0.05 * 30 * 30 / 2).epsilon(1e-11));
    CHECK(result.cut.polygons.size() == 1);
    CHECK(result.fill.polygons.size() == 1);

    const Surface same_plane = make_plane({0.03, 0.02}, 200, 300);
    const CutFill coincident =
        compute_cut_fill(ground, &same_plane, nullptr, kDepthTolerance, kNeverCancelled);
    CHECK(coincident.area == Approx(1e4).epsilon(1e-12));
    CHECK(coincident.cut.polygons.empty());
    CHECK(coincident.fill.polygons.empty());
  }
}

TEST_CASE("compute_cut_fill of random surfaces in random boundaries matches GEOS", "[surface]") {
  RandomGenerator random(Seed(3));
  for (const Point origin : kOrigins) {
    const auto make_surface = [&](Point corner, std::size_t point_count) {
      return Surface(make_tin(sample_square(origin + corner, 150, point_count, random),
                              [&](Point) { return random.uniform_real(0, 10); }),
                     kNeverCancelled);
    };
    const Surface ground = make_surface({-90, -70}, 25);
    const Surface design = make_surface({-60, -80}, 10 + random.uniform_index(30));
    check_cut_fill_against_geos(ground, design, make_random_multipolygon(origin, random), random);
  }
}

TEST_CASE("compute_cut_fill matches GEOS with coincident vertices, edges and faces", "[surface]") {
  const int seed = GENERATE(range(0, 40));
  CAPTURE(seed);
  RandomGenerator random{Seed(seed)};
  // A rotated lattice has nearly collinear edges instead of collinear ones.
  const Point axis = seed % 2 == 0 ? Point{1, 0} : Point{0.8, 0.6};
  const auto to_map = [&](Point p) { return axis * p.x + perpendicular_ccw(axis) * p.y; };
  const auto make_surface = [&] {
    std::vector<Point> points(20);
    for (Point& point : points) point = sample_lattice_point(random, 5);
    std::vector<SurfaceTriangle> triangles =
        make_tin(points, [&](Point) { return static_cast<double>(random.uniform_index(3)); });
    // Adds holes, vertical steps and clockwise triangles.
    std::erase_if(triangles, [&](const SurfaceTriangle&) { return random.uniform_index(8) == 0; });
    for (auto& [vertices, z] : triangles) {
      if (random.uniform_index(8) == 0) z[0] += 1;
      for (Point& vertex : vertices) vertex = to_map(vertex);
      if (random.uniform_index(2) == 0) {
        std::ranges::reverse(vertices);
        std::ranges::reverse(z);
      }
    }
    return Surface(std::move(triangles), kNeverCancelled);
  };
  const Surface ground = make_surface();
  const Surface design = make_surface();
  check_cut_fill_against_geos(
      ground, design,
      seed % 4 == 0 ? make_lattice_multipolygon(5, random) : make_rectangle({-4, 0}, 10, 8),
      random);
}

TEST_CASE("compute_cut_fill of large noisy surfaces gives valid regions", "[surface]") {
  RandomGenerator random(Seed(10));
  const Point origin = kOrigins[1];
  const auto make_surface = [&] {
    return Surface(make_tin(sample_square(origin, 100, 28'000, random),
                            [&](Point) { return random.uniform_real(0, 10); }),
                   kNeverCancelled);
  };
  const Surface ground = make_surface();
  const Surface design = make_surface();
  const CutFill result =
      compute_cut_fill(ground, &design, nullptr, kDepthTolerance, kNeverCancelled);
  REQUIRE(vertex_count(result.cut.polygons) > 100'000);  // Beyond the limit of validation by GEOS.
  check_earthwork_polygons(result.cut, ground, design, Region(make_rectangle(origin, 100, 100)),
                           random);
}

TEST_CASE("compute_cut_fill joins triangles across rounded T-junctions", "[surface]") {
  RandomGenerator random(Seed(11));
  for (int i = 0; i < 20; ++i) {
    const Ring ring = make_star_ring(kOrigins[1], 100, 5, random);
    std::vector<SurfaceTriangle> triangles;
    for (std::size_t edge_index = 0; edge_index < ring.size(); ++edge_index) {
      const auto [from, to] = get_edge(ring, edge_index);
      const Point junction = Segment{kOrigins[1], from}.interpolate(random.uniform_real(0.1, 0.9));
      triangles.push_back({{kOrigins[1], junction, to}, {1, 1, 1}});
      triangles.push_back({{junction, from, to}, {1, 1, 1}});
    }
    const CutFill result = compute_cut_fill(Surface(triangles, kNeverCancelled), 0.0, nullptr,
                                            kDepthTolerance, kNeverCancelled);
    CHECK(vertex_count(result.cut.polygons) == ring.size());
  }
}

TEST_CASE("compute_cut_fill of surfaces that only touch has no area", "[surface]") {
  const Surface ground(make_pyramid(kOrigins[1]), kNeverCancelled);
  for (const Point offset : {Point{100, 0}, Point{-100, 30}, Point{0, -100}}) {
    const Surface design(make_pyramid(kOrigins[1] + offset), kNeverCancelled);
    CHECK(compute_cut_fill(ground, &design, nullptr, kDepthTolerance, kNeverCancelled).area == 0);
  }
}

TEST_CASE("find_overlap finds repeated and nested triangles, and ignores slivers", "[surface]") {
  RandomGenerator random(Seed(4));
  const std::vector<SurfaceTriangle> triangles =
      make_tin(sample_square({0, 0}, 100, 200, random), [](Point) { return 1; });
  const auto has_overlap = [&](const std::vector<SurfaceTriangle>& extra_triangles) {
    std::vector<SurfaceTriangle> all_triangles = triangles;
    all_triangles.append_range(extra_triangles);
    return Surface(all_triangles, kNeverCancelled).find_overlap(0.005, kNeverCancelled).has_value();
  };
  CHECK_FALSE(has_overlap({}));
  CHECK_FALSE(has_overlap(make_pyramid({99.999, 0})));
  CHECK(has_overlap(make_pyramid({99.9, 0})));
  CHECK(has_overlap(triangles));
  CHECK(has_overlap({triangles[200]}));
  const SurfaceTriangle nested{{Point{50, 50}, Point{51, 50}, Point{50, 51}}, {5, 5, 5}};
  CHECK(has_overlap({nested}));
}

}  // namespace wayfield::core::testing
