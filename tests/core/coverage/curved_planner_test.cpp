#include "core/coverage/curved_planner.h"

#include <ranges>
#include <set>

#include "core/coverage/uncovered_area.h"
#include "core/overlay/inset.h"
#include "tests/catch.h"
#include "tests/core/support/routing_fixtures.h"

using namespace wayfield::core;
using namespace wayfield::core::testing;

namespace {

/// Checks that `route` is closed, continuous and in `region`, and that its heading changes by at
/// most the distance driven divided by the turning radius.
void check_drivable(const CoverageRoute& route, const Region& region, const Vehicle& vehicle) {
  Point position = route.back().line.back();
  std::optional<Point> previous_step;
  double min_radius = kInfinity;
  double max_angle = 0;
  int violation_count = 0;
  for (const auto& [kind, line, is_reverse] : route) {
    violation_count += line.front() != position || !is_covered_by(line, region);
    position = line.back();
    for (std::size_t i = 1; i < line.size(); ++i) {
      const Point step = (line[i] - line[i - 1]) * (is_reverse ? -1 : 1);
      if (previous_step) {
        const double angle =
            std::abs(std::atan2(cross(*previous_step, step), dot(*previous_step, step)));
        max_angle = std::max(max_angle, angle);
        min_radius =
            std::min(min_radius, (distance({}, step) + distance({}, *previous_step)) / 2 / angle);
      }
      previous_step = step;
    }
  }
  CHECK(violation_count == 0);
  CHECK(min_radius >= vehicle.turn_radius);
  CHECK(max_angle < to_radians(2.5));
  CHECK(std::ranges::none_of(route, [&](const CoverageSegment& segment) {
    return segment.is_reverse && (segment.is_working() || !vehicle.can_reverse);
  }));
}

std::vector<CoverageRoute> plan_checked_routes(const Polygon& field, const CoverageOptions& options,
                                               const Vehicle& vehicle,
                                               std::optional<Point> start = {}) {
  const Region space = inset(Region({field}), options.tool_width / 2, kNeverCancelled);
  std::vector<CoverageRoute> routes;
  for (const Polygon& component : space.polygons()) {
    routes.append_range(plan_curved_routes(component, start, options, vehicle, kNeverCancelled));
  }
  for (const CoverageRoute& route : routes) check_drivable(route, space, vehicle);
  return routes;
}

double compute_worked_fraction(const MultiPolygon& polygons, std::span<const CoverageRoute> routes,
                               double tool_width) {
  std::vector<Polyline> lines;
  for (const CoverageSegment& segment : std::views::join(routes)) {
    if (segment.is_working()) lines.push_back(segment.line);
  }
  return 1 -
         area(compute_unworked_area(polygons, lines, tool_width, kNeverCancelled)) / area(polygons);
}

std::vector<Polyline> select_lines(const CoverageRoute& route, CoverageSegment::Kind kind) {
  std::vector<Polyline> lines;
  for (const CoverageSegment& segment : route) {
    if (segment.kind == kind) lines.push_back(segment.line);
  }
  return lines;
}

double compute_route_length(const CoverageRoute& route) {
  double sum = 0;
  for (const CoverageSegment& segment : route) sum += length(segment.line);
  return sum;
}

}  // namespace

TEST_CASE("plan_curved_routes among obstacles is drivable and works the open area",
          "[coverage][curved]") {
  const int seed = GENERATE(range(0, 4));
  RandomGenerator random{Seed(seed)};
  const CoverageOptions options{
      .tool_width = random.uniform_real(4, 8),
      .overlap = 0.3 * (seed % 2),
      .transit_mode = seed == 2 ? TransitMode::headland : TransitMode::shortest};
  const Vehicle vehicle{random.uniform_real(2, 5), seed == 3};
  const Polygon field = make_polygon_with_obstacles(random, 4);

  const std::vector<CoverageRoute> routes = plan_checked_routes(field, options, vehicle);

  const MultiPolygon turn_centers =
      buffer_negative({field}, options.tool_width / 2 + vehicle.turn_radius);
  CHECK(compute_worked_fraction(turn_centers, routes, options.tool_width) > 0.98);
}

TEST_CASE("plan_curved_routes skips rows if the radius exceeds half the width",
          "[coverage][curved]") {
  const CoverageOptions options{.tool_width = 3, .swath_azimuth_degrees = 0};
  const std::vector<CoverageRoute> routes =
      plan_checked_routes(make_box_polygon(0, 0, 120, 80), options, {6});
  REQUIRE(routes.size() == 1);

  // A turn into the adjacent row is a bulb of 40 m. Four rows on, it is a semicircle of 19 m.
  const std::vector<Polyline> turns = select_lines(routes[0], CoverageSegment::Kind::turn);
  double turn_length = 0;
  for (const Polyline& turn : turns) turn_length += length(turn);
  CHECK(turns.size() > 28);
  CHECK(turn_length / static_cast<double>(turns.size()) < 26);
  // The semicircles need 6 m, and three headlands are 7.4 m deep.
  CHECK(select_lines(routes[0], CoverageSegment::Kind::headland).size() == 3);
}

TEST_CASE("plan_curved_routes gives each arm of an L its own direction", "[coverage][curved]") {
  const Polygon field{{{{0, 0}, {300, 0}, {300, 50}, {50, 50}, {50, 300}, {0, 300}}}};
  const CoverageRoute split = plan_checked_routes(field, {.tool_width = 4}, {4}).at(0);
  const CoverageRoute parallel =
      plan_checked_routes(field, {.tool_width = 4, .swath_azimuth_degrees = 0}, {4}).at(0);

  std::set<bool> orientations;
  for (const Polyline& swath : select_lines(split, CoverageSegment::Kind::swath)) {
    if (length(swath) > 200) orientations.insert(bounds(swath).width() > bounds(swath).height());
  }
  CHECK(orientations.size() == 2);
  CHECK(compute_route_length(split) < 0.97 * compute_route_length(parallel));
  CHECK(compute_worked_fraction({field}, std::array{split}, 4) > 0.98);
}

TEST_CASE("plan_curved_routes needs the reverse gear in a strip without room to turn",
          "[coverage][curved]") {
  const Polygon strip = make_box_polygon(0, 0, 100, 12);
  CHECK(plan_checked_routes(strip, {.tool_width = 3}, {8}).empty());
  CHECK(compute_worked_fraction({strip}, plan_checked_routes(strip, {.tool_width = 3}, {8, true}),
                                3) > 0.95);
}

TEST_CASE("plan_curved_routes gives a separate route beyond an impassable bend",
          "[coverage][curved]") {
  // Two squares, joined by a corridor of 5 m with a right angle.
  const Polygon field{{{{0, 0},
                        {50, 0},
                        {50, 20},
                        {100, 20},
                        {100, 60},
                        {120, 60},
                        {120, 110},
                        {70, 110},
                        {70, 60},
                        {95, 60},
                        {95, 25},
                        {50, 25},
                        {50, 50},
                        {0, 50}}}};
  const std::vector<CoverageRoute> routes = plan_checked_routes(field, {.tool_width = 4}, {8});
  CHECK(routes.size() == 2);
  CHECK(compute_worked_fraction(
            {make_box_polygon(0, 0, 50, 50), make_box_polygon(70, 60, 120, 110)}, routes, 4) >
        0.95);
}

TEST_CASE("plan_curved_routes begins at the start point", "[coverage][curved]") {
  const Point start = GENERATE(Point{30, 2.1}, Point{25, 31}, Point{2.5, 2.5});
  const std::vector<CoverageRoute> routes =
      plan_checked_routes(make_box_polygon(0, 0, 60, 50), {.tool_width = 4}, {5}, start);
  CHECK(routes.at(0).front().line.front() == start);
}
