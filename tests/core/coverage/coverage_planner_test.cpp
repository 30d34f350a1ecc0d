#include "core/coverage/coverage_planner.h"
#include "core/coverage/swaths.h"
#include "core/coverage/uncovered_area.h"
#include "core/geometry/angle.h"
#include "core/overlay/inset.h"
#include "tests/catch.h"
#include "tests/core/support/routing_fixtures.h"

using namespace wayfield::core;
using namespace wayfield::core::testing;

namespace {

Polygon make_configuration_space(const Polygon& polygon, double tool_width) {
  return get_largest_polygon(inset(Region({polygon}), tool_width / 2, kNeverCancelled).polygons());
}

/// Checks that `segments` form a continuous closed path, and returns that path.
Polyline concatenate_closed_path(const std::vector<CoverageSegment>& segments) {
  Polyline path{segments.at(0).line.front()};
  int degenerate_count = 0;
  int discontinuity_count = 0;
  for (const CoverageSegment& segment : segments) {
    degenerate_count += segment.line.size() < 2;
    discontinuity_count += segment.line.front() != path.back();
    path.insert(path.end(), segment.line.begin() + 1, segment.line.end());
  }
  CHECK(degenerate_count == 0);
  CHECK(discontinuity_count == 0);
  CHECK(path.front() == path.back());
  return path;
}

bool is_within_distance(const Polyline& line, Point point, double max_distance) {
  for (std::size_t i = 1; i < line.size(); ++i) {
    if (squared_distance(Segment{line[i - 1], line[i]}, point) <= max_distance * max_distance) {
      return true;
    }
  }
  return false;
}

constexpr double kLongAxisAzimuthDegrees = 33.3;

/// Plans the coverage of a rotated 200 × 20 rectangle with a tool of width 2. Returns the unit
/// direction of each swath that is long enough to have one.
std::vector<Point> plan_swath_directions(std::size_t headland_count,
                                         std::optional<double> swath_azimuth_degrees) {
  const Point long_axis = azimuth_to_direction(kLongAxisAzimuthDegrees);
  const Point long_side = long_axis * 200;
  const Point short_side = perpendicular_ccw(long_axis) * 20;
  const Polygon polygon{{{{}, long_side, long_side + short_side, short_side}}};
  const CoverageOptions options{.tool_width = 2,
                                .headland_count = headland_count,
                                .swath_azimuth_degrees = swath_azimuth_degrees};
  std::vector<Point> directions;
  for (const auto& [kind, line, is_reverse] : plan_coverage_path(
           make_configuration_space(polygon, options.tool_width), {}, options, kNeverCancelled)) {
    if (kind != CoverageSegment::Kind::swath || length(line) < 0.01) continue;
    directions.push_back(unit_direction({line.front(), line.back()}));
  }
  return directions;
}

void check_parallel(const std::vector<Point>& directions, Point expected_direction) {
  // The sine of the angle between them; the margin allows for rounding on the shortest swaths.
  for (const Point direction : directions) {
    CHECK(std::abs(cross(direction, expected_direction)) < 1e-6);
  }
}

}  // namespace

TEST_CASE("plan_coverage_path among obstacles stays in the configuration space and sweeps 99.5%",
          "[coverage]") {
  const int seed = GENERATE(range(0, 12));
  RandomGenerator random{Seed(seed)};
  CoverageOptions options{.tool_width = random.uniform_real(1, 6),
                          .headland_count = std::size_t(1 + seed % 3)};
  if (seed % 2 == 0) options.overlap = options.tool_width * random.uniform_real(0, 0.3);
  if (seed % 4 == 0) options.swath_azimuth_degrees = random.uniform_real(0, 180);
  const Polygon configuration_space =
      make_configuration_space(make_polygon_with_obstacles(random, 12), options.tool_width);
  const Point start = sample_interior_points(configuration_space, 1, random).at(0);

  const Polyline path = concatenate_closed_path(
      plan_coverage_path(configuration_space, start, options, kNeverCancelled));

  CHECK(path.front() == start);
  CHECK(is_covered_by(path, Region({configuration_space})));
  constexpr int kSampleCount = 4000;
  const auto unswept_count = std::ranges::count_if(
      sample_interior_points(configuration_space, kSampleCount, random),
      [&](Point point) { return !is_within_distance(path, point, options.tool_width / 2); });
  CHECK(unswept_count < 0.005 * kSampleCount);
}

TEST_CASE("plan_coverage_path with oblique edges leaves no uncovered area at trimmed swath ends",
          "[coverage]") {
  const int seed = GENERATE(range(0, 10));
  RandomGenerator random{Seed(seed)};
  Polygon polygon{{{}}};
  for (int i = 0; i < 9; ++i) {
    polygon.rings[0].push_back(azimuth_to_direction(-40 * i) * random.uniform_real(25, 50));
  }
  const CoverageOptions options{
      .tool_width = 2, .overlap = 0.3 * (seed % 2), .swath_azimuth_degrees = 17.0 * seed};
  const Polygon configuration_space = make_configuration_space(polygon, options.tool_width);

  const std::array paths{concatenate_closed_path(
      plan_coverage_path(configuration_space, {}, options, kNeverCancelled))};

  // The planner's own buffers are up to 0.3% too large. Any remaining area is rounding error.
  const double buffer_width = 1.003 * options.tool_width;
  CHECK(area(compute_uncovered_area({configuration_space}, paths, buffer_width, kNeverCancelled)) <
        1e-6);
}

TEST_CASE("plan_coverage_path sweeps a corridor that is barely wider than the tool", "[coverage]") {
  constexpr double kToolWidth = 3;
  const Point x_axis = azimuth_to_direction(GENERATE(0.0, 33.3));
  const double corridor_width = kToolWidth + GENERATE(1e-5, 0.004);
  const bool is_corridor_only = GENERATE(false, true);
  GeometryCollection geometry{
      difference({make_box_polygon(0, 0, 90, 30)}, {make_box_polygon(30, corridor_width, 60, 31)}),
      {},
      {}};
  if (is_corridor_only) geometry.polygons = {make_box_polygon(0, 0, 90, corridor_width)};
  transform_vertices(geometry, [&](Point point) {
    return kOrigins[1] + (x_axis * point.x + perpendicular_ccw(x_axis) * point.y);
  });
  const Region region(geometry.polygons);
  const Region configuration_space = inset_tight(region, kToolWidth / 2, kNeverCancelled);
  REQUIRE(configuration_space.polygons().size() == 1);

  const Polyline path = concatenate_closed_path(plan_coverage_path(
      configuration_space.polygons()[0], {}, {.tool_width = kToolWidth}, kNeverCancelled));

  double min_clearance = kInfinity;
  for (const Point vertex : path) {
    min_clearance =
        std::min(min_clearance, distance(vertex, region.closest_boundary_point(vertex)));
  }
  CHECK(min_clearance >= kToolWidth / 2);
  // A disk cannot reach into the convex corners, which are 0.7% of the corridor alone.
  const MultiPolygon unswept =
      compute_uncovered_area(region.polygons(), std::array{path}, kToolWidth, kNeverCancelled);
  CHECK(area(unswept) < 0.01 * region.area());
}

TEST_CASE("plan_coverage_path without an azimuth aligns swaths with the long axis", "[coverage]") {
  const std::size_t headland_count = GENERATE(0, 1);
  const std::vector<Point> directions = plan_swath_directions(headland_count, std::nullopt);
  check_parallel(directions, azimuth_to_direction(kLongAxisAzimuthDegrees));
  // The rectangle is 10 tool widths wide, and a headland covers one on each side.
  CHECK(directions.size() == 10 - 2 * headland_count);
}

TEST_CASE("plan_coverage_path with an azimuth aligns swaths with it", "[coverage]") {
  const std::vector<Point> directions = plan_swath_directions(GENERATE(0, 1), 90);
  check_parallel(directions, {1, 0});
  // The rectangle spans 200 cos 33.3° = 167 in y, which is over 80 tool widths.
  CHECK(directions.size() > 70);
}

TEST_CASE("generate_swaths spans a thin part of a patch that no scanline crosses", "[coverage]") {
  const Polygon patch{{{{0, 0}, {50, 0}, {50, 0.1}, {1, 0.1}, {0, 1.9}}}};
  const SwathLayout layout{.tool_width = 1, .spacing = 1, .extent = SwathExtent::covering};

  const std::vector<Swath> swaths = generate_swaths({patch}, {1, 0}, layout, kNeverCancelled);

  REQUIRE(swaths.size() == 2);
  CHECK(swaths[0].from.endpoint.x == 0);
  CHECK(swaths[0].to.endpoint.x == 50);
}

TEST_CASE("plan_coverage_path on a regular polygon 31 tool widths wide has at most 15% overhead",
          "[coverage]") {
  const int side_count = GENERATE(3, 4, 5, 6, 100);
  constexpr double kMinWidth = 31;
  const double inradius_ratio = std::cos(std::numbers::pi / side_count);
  const double circumradius =
      kMinWidth / (side_count % 2 == 1 ? 1 + inradius_ratio : 2 * inradius_ratio);
  Polygon polygon{{{}}};
  for (int i = 0; i < side_count; ++i) {
    polygon.rings[0].push_back(azimuth_to_direction(-360.0 * i / side_count) * circumradius);
  }
  const CoverageOptions options{.tool_width = 1};

  const Polyline path = concatenate_closed_path(plan_coverage_path(
      make_configuration_space(polygon, options.tool_width), {}, options, kNeverCancelled));

  const double ideal_length = area(polygon) / options.tool_width;
  CHECK(length(path) <= 1.15 * ideal_length);
}

TEST_CASE("plan_coverage_path circles a distant obstacle as a detour from the outer headland",
          "[coverage]") {
  const Ring shell{{0, 0}, {400, 0}, {400, 20}, {0, 20}};
  const Ring obstacle{{390, 9}, {390, 11}, {392, 10}};
  const Polygon configuration_space = make_configuration_space({{shell, obstacle}}, 2);

  const std::vector<CoverageSegment> segments =
      plan_coverage_path(configuration_space, Point{1.5, 10}, {.tool_width = 2}, kNeverCancelled);

  CHECK(is_covered_by(concatenate_closed_path(segments), Region({configuration_space})));
  const auto last_headland = std::ranges::find(
      segments.rbegin(), segments.rend(), CoverageSegment::Kind::headland, &CoverageSegment::kind);
  double transit_length = 0;
  for (auto segment = last_headland; segment != segments.rend(); ++segment) {
    if (segment->kind == CoverageSegment::Kind::transit) transit_length += length(segment->line);
  }
  // A detour is under 10 each way, whereas a transit from the start would be almost 390.
  CHECK(transit_length < 20);
}
