// Usage: core_bench BENCHMARK SIZE. Runs one workload with the core library or with a C++ peer, and
// prints the elapsed seconds and a check value, which core_comparisons.py verifies.
#include <CGAL/Delaunay_triangulation_2.h>

#include <chrono>
#include <cstdio>
#include <functional>
#include <map>
#include <numbers>
#include <numeric>
#include <print>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/geometry/point_in_polygon_index.h"
#include "core/maze/shortest_path.h"
#include "core/navigation/polyanya.h"
#include "core/overlay/geos.h"
#include "core/overlay/overlay.h"
#include "core/overlay/polygon_clip.h"
#include "core/partition/grid_clip.h"
#include "core/random_walk/random_walk.h"
#include "core/sampling/poisson_disk.h"
#include "core/sampling/uniform.h"
#include "core/triangulation/cgal_support.h"
#include "core/tsp/route_plan.h"
#include "core/voronoi/voronoi_diagram.h"

namespace wayfield::core::benchmark {
namespace {

/// The timed part of a benchmark. Returns the check value. Each prepare_*() function builds its
/// input, which is not timed, and returns one of these.
using TimedFunction = std::function<double()>;

const CancellationToken kNeverCancelled;
constexpr Point kOrigin{412'000, 5'623'000};

/// The same star-shaped polygon as `Workloads.site_polygon` in workloads.py.
const MultiPolygon kSite = [] {
  constexpr int kVertexCount = 20'000;
  Ring ring;
  for (int index = 0; index < kVertexCount; ++index) {
    const double angle = 2 * std::numbers::pi * index / kVertexCount;
    const double radius = 4000 + 900 * std::sin(7 * angle) + 400 * std::sin(41 * angle) +
                          120 * std::sin(301 * angle) + 15 * std::sin(2001 * angle);
    ring.push_back(kOrigin + Point{std::cos(angle), std::sin(angle)} * radius);
  }
  return MultiPolygon{{{ring}}};
}();

/// kSite as a GEOS prepared geometry.
class PreparedSite {
 public:
  [[nodiscard]] const GEOSGeometry* geometry() const { return geometry_.get(); }
  [[nodiscard]] bool contains(const GEOSGeometry* other) const {
    return GEOSPreparedContains_r(geos::context(), prepared_, other) == 1;
  }
  [[nodiscard]] bool contains(Point point) const {
#if GEOS_VERSION_MINOR >= 12
    return GEOSPreparedContainsXY_r(geos::context(), prepared_, point.x, point.y) == 1;
#else
    return contains(geos::from_line({&point, 1}).get());
#endif
  }

 private:
  geos::GeometryPtr geometry_ = geos::from_polygons(kSite);
  const GEOSPreparedGeometry* prepared_ = GEOSPrepare_r(geos::context(), geometry_.get());
};

double compute_geos_area(const GEOSGeometry* geometry) {
  double result = 0;
  GEOSArea_r(geos::context(), geometry, &result);
  return result;
}

MultiPolygon make_square(double side_length) {
  return {{{to_ring({kOrigin, kOrigin + Point{side_length, side_length}})}}};
}

std::vector<Point> sample_uniform_points(const MultiPolygon& polygons, std::size_t point_count) {
  RandomGenerator random(Seed(1));
  return UniformSampler(Region(polygons), kNeverCancelled).sample_points(point_count, random);
}

std::vector<Point> sample_site_bounds(std::size_t point_count) {
  return sample_uniform_points({{{to_ring(bounds(kSite))}}}, point_count);
}

/// The check value is the total area of the clipped cells.
TimedFunction prepare_voronoi(std::size_t point_count) {
  return [points = sample_uniform_points(kSite, point_count)] {
    const Region region(kSite);
    const VoronoiDiagram diagram(points, {region.bounds().expanded_by(1)}, kNeverCancelled);
    const PointInPolygonIndex polygon_index(kSite);
    constexpr std::size_t kChunkSize = 1000;
    std::vector<double> chunk_areas((points.size() + kChunkSize - 1) / kChunkSize);
    parallel_for(chunk_areas.size(), [&](std::size_t chunk_index) {
      const std::size_t first_index = chunk_index * kChunkSize;
      std::vector<std::size_t> cell_indices(std::min(kChunkSize, points.size() - first_index));
      std::ranges::iota(cell_indices, first_index);
      for (Ring& cell : diagram.get_cells(cell_indices)) {
        chunk_areas[chunk_index] += area(clip(region, std::move(cell), 1e-7, &polygon_index));
      }
    });
    return std::reduce(chunk_areas.begin(), chunk_areas.end());
  };
}

TimedFunction prepare_geos_voronoi(std::size_t point_count) {
  std::vector<geos::GeometryPtr> points;
  for (const Point point : sample_uniform_points(kSite, point_count)) {
    points.push_back(geos::from_line({&point, 1}));
  }
  const std::shared_ptr multipoint = geos::make_collection(GEOS_MULTIPOINT, std::move(points));
  return [multipoint] {
    const PreparedSite site;
    const auto cells = geos::take_ownership(
        GEOSVoronoiDiagram_r(geos::context(), multipoint.get(), site.geometry(), 0, 0));
    double total_area = 0;
    for (int index = 0; index < GEOSGetNumGeometries_r(geos::context(), cells.get()); ++index) {
      const GEOSGeometry* cell = GEOSGetGeometryN_r(geos::context(), cells.get(), index);
      if (site.contains(cell)) {
        total_area += compute_geos_area(cell);
      } else {
        const auto clipped_cell =
            geos::take_ownership(GEOSIntersection_r(geos::context(), cell, site.geometry()));
        total_area += compute_geos_area(clipped_cell.get());
      }
    }
    return total_area;
  };
}

TimedFunction prepare_cgal_delaunay(std::size_t point_count) {
  std::vector<cgal::Kernel::Point_2> points;
  for (const Point point : sample_uniform_points(kSite, point_count)) {
    points.push_back(cgal::convert(point));
  }
  return [points] {
    const CGAL::Delaunay_triangulation_2<cgal::Kernel> triangulation(points.begin(), points.end());
    return triangulation.number_of_vertices();
  };
}

/// The check value is the number of points generated.
TimedFunction prepare_poisson_disk(std::size_t point_count) {
  return [point_count] {
    const double side_length =
        std::sqrt(static_cast<double>(point_count) / estimate_poisson_disk_count(1, 0, 1));
    const Region region(make_square(side_length));
    return sample_poisson_disk(region, {1, {}}, Seed(1), kNeverCancelled).size();
  };
}

/// The check value is the number of interior points.
TimedFunction prepare_point_in_polygon(std::size_t point_count) {
  return [points = sample_site_bounds(point_count)] {
    const PointInPolygonIndex polygon_index(kSite);
    return std::ranges::count(points, Location::inside,
                              [&](Point point) { return polygon_index.locate(point); });
  };
}

TimedFunction prepare_geos_point_in_polygon(std::size_t point_count) {
  return [points = sample_site_bounds(point_count)] {
    const PreparedSite site;
    return std::ranges::count_if(points, [&](Point point) { return site.contains(point); });
  };
}

/// The check value is the length of the trajectory.
TimedFunction prepare_random_walk(std::size_t step_count) {
  return [step_count] {
    const RandomWalkSimulator simulator(kSite[0], {.stop_criteria = {.max_step_count = step_count}},
                                        kNeverCancelled);
    return length(simulator.simulate_walk(kOrigin, Seed(1), kNeverCancelled).line);
  };
}

/// Rejection sampling of waypoints from a disk that covers the site.
TimedFunction prepare_geos_random_walk(std::size_t step_count) {
  double radius = 0;
  for (const Point vertex : kSite[0].shell()) radius = std::max(radius, distance(vertex, kOrigin));
  return [=] {
    const PreparedSite site;
    RandomGenerator random(Seed(1));
    Polyline trajectory{kOrigin};
    while (trajectory.size() <= step_count) {
      const Point offset{random.uniform_real(-1, 1), random.uniform_real(-1, 1)};
      const Point candidate = kOrigin + offset * radius;
      if (dot(offset, offset) > 1 || !site.contains(candidate)) continue;
      if (site.contains(geos::from_line(std::array{trajectory.back(), candidate}).get())) {
        trajectory.push_back(candidate);
      }
    }
    return length(trajectory);
  };
}

/// Reads a square 8-bit mask from standard input. The check value is the distance to the exit.
TimedFunction prepare_maze_search(std::size_t size_px) {
  Mask path_mask(static_cast<int>(size_px), static_cast<int>(size_px));
  if (std::fread(path_mask.data, size_px, size_px, stdin) != size_px) {
    throw Error("Standard input has fewer than SIZE rows of SIZE bytes.");
  }
  return [path_mask] {
    const FloatRaster distances =
        search_maze({path_mask, {}}, {{7.5, 7.5}, {}}, kNeverCancelled).distances;
    return distances(path_mask.rows - 8, path_mask.cols - 8);
  };
}

/// Returns a grid of `column_count` × `column_count` cells over the bounds of kSite.
ClipGrid make_site_grid(std::size_t column_count) {
  const Box box = bounds(kSite);
  return {box.min, (box.max - box.min) * (1.0 / static_cast<double>(column_count))};
}

/// The check value is the total area of the clipped cells.
TimedFunction prepare_grid_clip(std::size_t column_count) {
  return [grid = make_site_grid(column_count)] {
    double total_area = 0;
    GridBlock(kSite, grid)
        .for_each_cell([&](const GridCellPolygon& cell) { total_area += area(cell.polygons); },
                       kNeverCancelled);
    return total_area;
  };
}

TimedFunction prepare_geos_grid_clip(std::size_t column_count) {
  return [column_count, grid = make_site_grid(column_count), origin = bounds(kSite).min] {
    const geos::GeometryPtr site = geos::from_polygons(kSite);
    double total_area = 0;
    for (std::size_t column = 0; column < column_count; ++column) {
      for (std::size_t row = 0; row < column_count; ++row) {
        const Point min = origin + Point{column * grid.cell_size.x, row * grid.cell_size.y};
        const Point max = min + grid.cell_size;
        const auto cell = geos::take_ownership(
            GEOSClipByRect_r(geos::context(), site.get(), min.x, min.y, max.x, max.y));
        total_area += compute_geos_area(cell.get());
      }
    }
    return total_area;
  };
}

/// Returns a square of 1 km with 2,500 disjoint square holes of random size and rotation.
MultiPolygon make_obstacle_field() {
  constexpr int kColumnCount = 50;
  constexpr double kCellSize = 20;
  RandomGenerator random(Seed(1));
  MultiPolygon obstacles;
  for (int row = 0; row < kColumnCount; ++row) {
    for (int column = 0; column < kColumnCount; ++column) {
      const Point center = kOrigin + Point{column + 0.5, row + 0.5} * kCellSize;
      const double radius = random.uniform_real(0.2, 0.45) * kCellSize;
      const double angle = random.uniform_real(0, std::numbers::pi / 2);
      const Point u = Point{std::cos(angle), std::sin(angle)} * radius;
      const Point v{-u.y, u.x};
      obstacles.push_back({{Ring{center + u, center + v, center - u, center - v}}});
    }
  }
  return difference(make_square(kColumnCount * kCellSize), obstacles);
}

/// Polyanya between random points. Building the mesh is not timed. The check value is the total
/// path length divided by the total Euclidean distance.
TimedFunction prepare_any_angle_queries(std::size_t query_count) {
  const MultiPolygon free_space = make_obstacle_field();
  return [mesh = std::make_shared<const NavMesh>(free_space, kNeverCancelled),
          endpoints = sample_uniform_points(free_space, 2 * query_count)] {
    PolyanyaSearch search(*mesh, kNeverCancelled);
    double path_length = 0;
    double euclidean_length = 0;
    for (std::size_t index = 0; index < endpoints.size(); index += 2) {
      const Point start = endpoints[index];
      const Point target = endpoints[index + 1];
      path_length += length(search.find_path(mesh->locate(start), mesh->locate(target)));
      euclidean_length += distance(start, target);
    }
    return path_length / euclidean_length;
  };
}

/// A closed tour of uniform random stops at unit density. The check value is its length divided by
/// the Beardwood–Halton–Hammersley estimate of the optimum, with a boundary term.
TimedFunction prepare_closed_tour(std::size_t stop_count) {
  const auto square_area = static_cast<double>(stop_count);
  const double side_length = std::sqrt(square_area);
  const double estimated_optimum = 0.7124 * square_area + 0.55 * side_length;
  const MultiPolygon square = make_square(side_length);
  return [square, estimated_optimum, stops = sample_uniform_points(square, stop_count)] {
    const RoutePlan plan =
        plan_route(square[0], stops, StopOrder::shortest, TourType::closed, kNeverCancelled);
    return length(plan.line) / estimated_optimum;
  };
}

const std::map<std::string, TimedFunction (*)(std::size_t)> kBenchmarks{
    {"voronoi", prepare_voronoi},
    {"voronoi_geos", prepare_geos_voronoi},
    {"delaunay_cgal", prepare_cgal_delaunay},
    {"point_in_polygon", prepare_point_in_polygon},
    {"point_in_polygon_geos", prepare_geos_point_in_polygon},
    {"poisson", prepare_poisson_disk},
    {"wander", prepare_random_walk},
    {"wander_geos", prepare_geos_random_walk},
    {"maze", prepare_maze_search},
    {"grid_clip", prepare_grid_clip},
    {"grid_clip_geos", prepare_geos_grid_clip},
    {"anyangle", prepare_any_angle_queries},
    {"tour", prepare_closed_tour},
};

}  // namespace
}  // namespace wayfield::core::benchmark

// NOLINTNEXTLINE(bugprone-exception-escape): an exception should terminate the benchmark.
int main(int argc, char** argv) {
  if (argc != 3) {
    std::println(stderr, "Usage: core_bench BENCHMARK SIZE");
    return 2;
  }
  const auto prepare = wayfield::core::benchmark::kBenchmarks.at(argv[1]);
  const auto run_timed = prepare(std::stoul(argv[2]));
  const auto start_time = std::chrono::steady_clock::now();
  const double check_value = run_timed();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_time;
  std::println("{:.6f} {}", elapsed.count(), check_value);
}
