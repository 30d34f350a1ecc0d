#include "core/overlay/linework.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "core/overlay/overlay.h"
#include "tests/catch.h"

using namespace wayfield::core;

namespace {

/// Returns a track along the circle of radius 50 that covers `revolution_count` of it.
Polyline make_circular_track(double revolution_count) {
  Polyline track;
  for (int degrees = 0; degrees <= revolution_count * 360; ++degrees) {
    const double angle = degrees * std::numbers::pi / 180;
    // The second revolution is 1 m outside the first.
    const double radius = degrees < 360 ? 50 : 51;
    track.push_back({radius * std::cos(angle), radius * std::sin(angle)});
  }
  return track;
}

}  // namespace

TEST_CASE("polygonize_linework finds every lot of a strip whose lines miss each other",
          "[linework]") {
  constexpr int kLotCount = 12;
  constexpr double kSnapDistance = 0.01;
  std::mt19937 generator(GENERATE(1U, 2U, 3U, 4U, 5U));
  const double angle = generator() % 360 * std::numbers::pi / 180;
  const Point axis{std::cos(angle), std::sin(angle)};
  const auto make_vertex = [&](double x, double y) {
    const auto draw_error = [&] { return generator() % 401 * 1e-5 - 0.002; };
    return Point{412'000 + draw_error(), 5'623'000 + draw_error()} + axis * x +
           perpendicular_ccw(axis) * y;
  };
  std::vector<Polyline> lines{{make_vertex(0, 0), make_vertex(10 * kLotCount, 0)},
                              {make_vertex(10 * kLotCount, 30), make_vertex(0, 30)},
                              {make_vertex(5, 0), make_vertex(5, 10)}};  // A dangle.
  for (int i = 0; i <= kLotCount; ++i) {
    lines.push_back({make_vertex(10 * i, 0), make_vertex(10 * i, 30)});
  }

  const std::vector<LineworkFace> faces = polygonize_linework(lines, kSnapDistance, {});
  REQUIRE(faces.size() == kLotCount);
  for (std::size_t i = 0; i < faces.size(); ++i) {
    CHECK(is_valid({faces[i].polygon}));
    CHECK(std::abs(area(faces[i].polygon) - 300) < 80 * 0.003);
    CHECK(faces[i].line_indices == std::vector<std::size_t>{0, 1, i + 3, i + 4});
    CHECK(faces[i].max_displacement > 0);
    CHECK(faces[i].max_displacement <= 2 * kSnapDistance);
  }
}

TEST_CASE("polygonize_linework nodes crossing lines and leaves a wider gap open", "[linework]") {
  std::vector<Polyline> lines{
      {{-1, 0}, {11, 0}}, {{10, -1}, {10, 11}}, {{11, 10}, {-1, 10}}, {{0, 11}, {0, -1}}};
  const std::vector<LineworkFace> faces = polygonize_linework(lines, 0.01, {});
  REQUIRE(faces.size() == 1);
  CHECK(area(faces[0].polygon) == 100);
  CHECK(faces[0].max_displacement == 0);

  lines.back().back() = {0, 0.02};
  CHECK(polygonize_linework(lines, 0.01, {}).empty());
}

TEST_CASE("close_track closes a track that stops short of its start or retraces it", "[linework]") {
  const double revolution_count = GENERATE(0.96, 0.99, 1.01, 1.25);
  const std::vector<Polyline> segments{make_circular_track(revolution_count)};
  const std::optional<ClosedTrack> track = close_track(segments, {});
  REQUIRE(track);
  MultiPolygon polygons{{{track->ring}}};
  CHECK_FALSE(repair_in_place(polygons));
  CHECK(std::abs(area(polygons) / (std::numbers::pi * 50 * 50) - 1) < 0.011);
  CHECK(track->max_gap <= (revolution_count < 1 ? 14 : 1.01));
}

TEST_CASE("close_track rejects a gap above either limit", "[linework]") {
  CHECK_FALSE(close_track(std::vector<Polyline>{make_circular_track(0.94)}, {}));
  CHECK_FALSE(close_track(std::vector<Polyline>{make_circular_track(0.99)}, {.max_gap = 3}));
  const Polyline circle = make_circular_track(0.99);
  const auto omit_degrees = [&](int count) {
    return std::vector{Polyline(circle.begin(), circle.begin() + 100),
                       Polyline(circle.begin() + 100 + count, circle.end())};
  };
  CHECK(close_track(omit_degrees(10), {}));
  CHECK_FALSE(close_track(omit_degrees(40), {}));
}

TEST_CASE("simplify_line keeps the ends of a closed line and stays within the tolerance",
          "[linework]") {
  Polyline line = make_circular_track(0.99);
  line.push_back(line.front());
  const Polyline simplified = simplify_line(line, 0.1);
  CHECK(simplified.size() < line.size() / 4);
  CHECK(simplified.front() == line.front());
  CHECK(simplified.back() == line.back());
  const auto is_near_simplified = [&](Point vertex) {
    double min_squared_distance = kInfinity;
    for (std::size_t i = 0; i + 1 < simplified.size(); ++i) {
      min_squared_distance =
          std::min(min_squared_distance, squared_distance(get_edge(simplified, i), vertex));
    }
    return min_squared_distance <= 0.1 * 0.1;
  };
  CHECK(std::ranges::all_of(line, is_near_simplified));
}
