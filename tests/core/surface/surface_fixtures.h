// Random test surfaces.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "core/surface/surface.h"
#include "tests/core/support/polygon_fixtures.h"

namespace wayfield::core::testing {

/// Triangulates `points`, and calls `get_z` once for each distinct point.
inline std::vector<SurfaceTriangle> make_tin(const std::vector<Point>& points,
                                             const std::function<double(Point)>& get_z) {
  std::map<Point, double> elevations;
  for (const Point point : points) {
    if (!elevations.contains(point)) elevations[point] = get_z(point);
  }
  std::vector<SurfaceTriangle> triangles;
  for (const Triangle& triangle : triangulate(points, kNeverCancelled).triangles) {
    triangles.push_back(
        {triangle, {elevations[triangle[0]], elevations[triangle[1]], elevations[triangle[2]]}});
  }
  return triangles;
}

/// Returns the corners of the square from `corner` with sides of `size`, and `count` points in it.
inline std::vector<Point> sample_square(Point corner, double size, std::size_t count,
                                        RandomGenerator& random) {
  std::vector<Point> points = make_rectangle(corner, size, size)[0].shell();
  for (std::size_t i = 0; i < count; ++i) {
    points.push_back(corner + Point{random.uniform_real(0, size), random.uniform_real(0, size)});
  }
  return points;
}

/// A square pyramid from `corner`, with sides of 100, its base at 0 and its apex at 30.
inline std::vector<SurfaceTriangle> make_pyramid(Point corner) {
  std::vector<Point> points = make_rectangle(corner, 100, 100)[0].shell();
  const Point apex = points.emplace_back(corner + Point{50, 50});
  return make_tin(points, [&](Point point) { return point == apex ? 30 : 0; });
}

}  // namespace wayfield::core::testing
