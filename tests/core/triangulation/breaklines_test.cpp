#include "core/triangulation/breaklines.h"

#include <numeric>
#include <set>

#include "tests/catch.h"
#include "tests/core/support/polygon_fixtures.h"

namespace wayfield::core::testing {
namespace {

constexpr double kBreaklineTolerance = 1e-6;

/// Checks that the triangles fill `region`, and that their edges follow every breakline in it.
void check_breakline_triangulation(const Region& region, std::span<const Point> sites,
                                   std::span<const BreaklineSegment> breaklines, double tolerance,
                                   RandomGenerator& random) {
  const BreaklineTriangulation mesh =
      triangulate_with_breaklines(region, sites, breaklines, tolerance, kNeverCancelled);
  double total_area = 0;
  std::set<Segment> edges;
  for (const Triangle& triangle : mesh.triangles) {
    total_area += signed_area(triangle);
    for (std::size_t i = 0; i < 3; ++i) edges.insert(get_edge(triangle, i).canonical());
  }
  REQUIRE(std::abs(total_area - region.area()) <= tolerance * region.perimeter());
  for (const BreaklineSegment& breakline : breaklines) {
    const Point point = breakline.to_segment().interpolate(random.uniform_unit());
    if (region.locate(point) == Location::outside) continue;
    REQUIRE(std::ranges::any_of(edges, [&](const Segment& edge) {
      return std::sqrt(squared_distance(edge, point)) <= 3 * tolerance;
    }));
  }
  REQUIRE(mesh.omitted_segments.empty());
}

}  // namespace

TEST_CASE("crossing breaklines share a node with the range of their elevations", "[breaklines]") {
  const std::vector<BreaklineSegment> breaklines{{{{-5, 5}, 0}, {{15, 5}, 20}, 0},
                                                 {{{4, 1}, 3}, {{4, 9}, 3}, 1},
                                                 {{{7, 1}, NAN}, {{7, 9}, NAN}, 2}};
  const std::vector<Point> sites{{2, 5 + 5e-7}};
  const BreaklineTriangulation mesh =
      triangulate_with_breaklines(Region(make_rectangle({0, 0}, 10, 10)), sites, breaklines,
                                  kBreaklineTolerance, kNeverCancelled);
  const auto get_z = [&](Point point) {
    const auto node = std::ranges::find_if(mesh.nodes, [&](const BreaklineNode& candidate) {
      return distance(candidate.point, point) <= kBreaklineTolerance;
    });
    REQUIRE(node != mesh.nodes.end());
    return node->z();
  };
  CHECK(mesh.nodes.size() == 7);
  CHECK(get_z({0, 5}) == Approx(5));
  CHECK(get_z(sites[0]) == Approx(7));
  CHECK(get_z({4, 5}) == Approx(std::midpoint(9.0, 3.0)));
  CHECK(get_z({7, 5}) == Approx(12));
  CHECK(get_z({10, 5}) == Approx(15));
}

TEST_CASE("random breaklines become edges of a triangulation that fills the region",
          "[breaklines]") {
  RandomGenerator random(Seed(7));
  for (const Point origin : kOrigins) {
    for (const double tolerance : {kBreaklineTolerance, 0.01}) {
      const Region region(make_random_multipolygon(origin, random));
      const auto sample_point = [&] {
        return origin + Point{random.uniform_real(-100, 100), random.uniform_real(-100, 100)};
      };
      std::vector<BreaklineSegment> breaklines;
      std::vector<Point> sites;
      const Point hub = region.closest_point(origin);
      for (std::size_t i = 0; i < 15; ++i) {
        // A random segment, one that overlaps it, one through a hub and one along the boundary.
        const Segment segment{sample_point(), sample_point()};
        const Segment edge = region.edges()[random.uniform_index(region.edges().size())];
        for (const auto& [from, to] :
             {segment, Segment{segment.interpolate(0.3), segment.interpolate(1.2)},
              Segment{segment.from, hub * 2 - segment.from},
              Segment{edge.interpolate(-0.5), edge.interpolate(0.7)}}) {
          breaklines.push_back({{from, 1}, {to, 2}, breaklines.size()});
        }
        sites.insert(sites.end(), {sample_point(), segment.interpolate(0.6)});
      }
      check_breakline_triangulation(region, sites, breaklines, tolerance, random);
    }
  }
}

TEST_CASE("breaklines on a lattice may overlap, touch and have no length", "[breaklines]") {
  RandomGenerator random(Seed(8));
  for (int i = 0; i < 20; ++i) {
    const Region region(make_lattice_multipolygon(6, random));
    std::vector<BreaklineSegment> breaklines;
    breaklines.reserve(20);
    for (std::size_t line_index = 0; line_index < 20; ++line_index) {
      breaklines.push_back(
          {{sample_lattice_point(random, 6), 1}, {sample_lattice_point(random, 6), 2}, line_index});
    }
    check_breakline_triangulation(region, {}, breaklines, kBreaklineTolerance, random);
  }
}

}  // namespace wayfield::core::testing
