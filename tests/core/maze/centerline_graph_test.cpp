#include <map>
#include <opencv2/imgproc.hpp>

#include "core/maze/centerline_graph.h"
#include "core/maze/corridor_map.h"
#include "core/raster/morphology.h"
#include "tests/catch.h"
#include "tests/core/support/maze_fixtures.h"

using namespace wayfield::core;
using namespace wayfield::core::fixtures;

namespace {

/// Sets each wall cell that is adjacent to a path cell with probability 1/2.
Mask add_boundary_noise(const Mask& path_mask, RandomGenerator& random) {
  Mask dilated_mask;
  cv::dilate(path_mask, dilated_mask, cv::getStructuringElement(cv::MORPH_CROSS, {3, 3}));
  Mask result = path_mask.clone();
  for (const Cell cell : find_set_cells(dilated_mask & ~path_mask)) {
    result(cell) = random.uniform_index(2) ? kSet : 0;
  }
  return result;
}

double sum_edge_lengths(const CenterlineGraph& graph, EdgeRole role) {
  double sum = 0;
  for (const CenterlineEdge& edge : graph.edges) sum += edge.role == role ? edge.length_m : 0;
  return sum;
}

}  // namespace

TEST_CASE("build_centerline_graph recovers a lattice maze's topology at any corridor width",
          "[maze]") {
  constexpr double kCellSizeMeters = 0.5;
  const int corridor_width = GENERATE(1, 2, 3, 8, 15);
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(corridor_width, seed);
    RandomGenerator random{Seed(seed)};
    const std::size_t loop_count = seed % 4;
    Mask lattice = make_lattice_maze(random, 7, static_cast<int>(loop_count));
    const Cell entrance{1, 0};
    const Cell exit{13, 14};
    lattice(entrance) = lattice(exit) = kSet;
    std::size_t junction_count = 0;
    std::size_t leaf_count = 0;
    for (const Cell cell : find_set_cells(lattice)) {
      const auto degree = std::ranges::count_if(
          kFourNeighborOffsets, [&](Cell offset) { return is_set(lattice, cell + offset); });
      junction_count += degree > 2;
      leaf_count += degree == 1;
    }
    Maze maze{upsample_nearest(lattice, corridor_width),
              {{kCellSizeMeters, 0}, {0, -kCellSizeMeters}}};
    if (corridor_width >= 8) maze.path_mask = add_boundary_noise(maze.path_mask, random);
    const MazeQuery query{get_cell_center(entrance) * corridor_width,
                          {get_cell_center(exit) * corridor_width}};
    const MazeSearchResult result = search_maze(maze, query, kNeverCancelled);

    const CenterlineGraph graph =
        build_centerline_graph(maze, query.entrance, result, 0, kNeverCancelled);

    CHECK(graph.junction_count == junction_count);
    CHECK(graph.dead_end_count == leaf_count - 2);  // The entrance and the exit are leaves too.
    CHECK(graph.loop_count == loop_count);
    CHECK((sum_edge_lengths(graph, EdgeRole::loop) > 0) == (loop_count > 0));
    // Each end of the graph's route is a cell center, less than one cell from the query's point.
    const double route_length_m = sum_edge_lengths(graph, EdgeRole::route);
    CHECK(route_length_m >= result.route->length_m - 2 * kCellSizeMeters);
    // The graph's edges end at the junctions, whose corners the single line smooths.
    const Polyline centerline =
        compute_centerline_route(result.route->line, maze.path_mask, kNeverCancelled);
    CHECK(route_length_m == Approx(maze.cell_basis.length(centerline)).epsilon(0.08));
    // Boundary noise widens a corridor by one cell on average, which is 12.5% of 8 cells.
    const CenterlineEdge& longest_edge =
        *std::ranges::max_element(graph.edges, {}, &CenterlineEdge::length_m);
    CHECK(longest_edge.width_m == Approx(kCellSizeMeters * corridor_width).epsilon(0.15));
  }
}

TEST_CASE("pinholes make no loops, and notches and cracks no dead ends", "[maze]") {
  constexpr int kCorridorWidth = 20;
  Maze maze{Mask::zeros(100, 400), {}};
  maze.path_mask(cv::Rect(0, 10, 400, kCorridorWidth)) = kSet;
  maze.path_mask(cv::Rect(300, 30, kCorridorWidth, 40)) = kSet;  // The only dead end.
  maze.path_mask(cv::Rect(100, 30, 10, 15)) = kSet;
  maze.path_mask(cv::Rect(200, 30, 3, 50)) = kSet;
  maze.path_mask(cv::Rect(50, 18, 3, 3)) = 0;
  maze.path_mask(cv::Rect(309, 20, 3, 3)) = 0;
  const MazeQuery query{{5, 20}, {{395, 20}}};

  const CenterlineGraph graph =
      build_centerline_graph(maze, query.entrance, search_maze(maze, query, kNeverCancelled),
                             0.9 * kCorridorWidth, kNeverCancelled);

  CHECK(graph.loop_count == 0);
  CHECK(graph.dead_end_count == 1);
  CHECK(graph.edges.size() == 3);
  for (const CenterlineEdge& edge : graph.edges) CHECK(edge.entrance_distance_m.has_value());
}

TEST_CASE("centerlines of random mazes stay on the paths and share exact node coordinates",
          "[maze]") {
  int edge_count = 0;
  int route_count = 0;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    RandomGenerator random{Seed(seed)};
    Maze maze = make_random_maze(random, 20);
    maze.path_mask = upsample_nearest(maze.path_mask, 1 + static_cast<int>(seed % 4));
    const MazeQuery query{sample_path_point(random, maze.path_mask),
                          {sample_path_point(random, maze.path_mask)}};
    const MazeSearchResult result = search_maze(maze, query, kNeverCancelled);
    const CenterlineGraph graph =
        build_centerline_graph(maze, query.entrance, result, 0, kNeverCancelled);

    const Mask filled_mask = fill_pinholes(
        maze.path_mask, std::min(3.0, compute_mean_corridor_width(maze.path_mask) / 4));
    const Mask reachable_mask = flood_fill(filled_mask, {&query.entrance, 1});
    Mask wall_mask;
    cv::copyMakeBorder(~reachable_mask, wall_mask, 1, 1, 1, 1, cv::BORDER_CONSTANT, kSet);
    cv::Mat labels;
    // Two of the labels are the background and the outer wall. Each other one is a hole.
    REQUIRE(static_cast<int>(graph.loop_count) ==
            cv::connectedComponents(wall_mask, labels, 8) - 2);
    std::map<std::size_t, Point> point_by_node;
    const auto find_or_add_node = [&](std::size_t node_index, Point point) {
      return point_by_node.emplace(node_index, point).first->second;
    };
    for (const CenterlineEdge& edge : graph.edges) {
      ++edge_count;
      REQUIRE(is_unobstructed(edge.line, filled_mask));
      REQUIRE(edge.entrance_distance_m.has_value() ==
              is_set(reachable_mask, to_cell(edge.line.front())));
      REQUIRE(find_or_add_node(edge.from_node_index, edge.line.front()) == edge.line.front());
      REQUIRE(find_or_add_node(edge.to_node_index, edge.line.back()) == edge.line.back());
      REQUIRE(edge.width_m > 0);
    }
    if (!result.route) continue;
    ++route_count;
    const Polyline centerline =
        compute_centerline_route(result.route->line, maze.path_mask, kNeverCancelled);
    REQUIRE(is_unobstructed(centerline, maze.path_mask));
    REQUIRE(centerline.front() == result.route->line.front());
    REQUIRE(centerline.back() == result.route->line.back());
  }
  CHECK(edge_count > 1000);
  CHECK(route_count > 250);  // Mazes without a route are skipped.
}
