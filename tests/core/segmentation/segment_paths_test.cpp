#include <opencv2/imgproc.hpp>

#include "core/maze/mask_queries.h"
#include "core/maze/shortest_path.h"
#include "core/raster/morphology.h"
#include "core/segmentation/candidate.h"
#include "core/segmentation/segment_paths.h"
#include "tests/catch.h"
#include "tests/core/support/maze_fixtures.h"

using namespace wayfield::core;
using namespace wayfield::core::fixtures;

namespace {

using ImageKind = MultibandImage::Kind;

const cv::Scalar kGravelColor{200, 190, 175};
const cv::Scalar kHedgeColor{60, 110, 40};

/// A lattice maze without loops, surrounded by an exterior of the same color as its paths.
class SyntheticMaze {
 public:
  static constexpr int kCorridorWidth = 8;  ///< In cells.
  static constexpr int kMargin = 4;         ///< In corridor widths.

  explicit SyntheticMaze(std::uint64_t seed) : random_(Seed(seed)) {
    Mask lattice = make_lattice_maze(random_, 8, 0);
    lattice(0, 1) = lattice(16, 15) = kSet;
    cv::copyMakeBorder(lattice, lattice_, kMargin, kMargin, kMargin, kMargin, cv::BORDER_CONSTANT,
                       0);
    Mask lattice_walls;
    cv::copyMakeBorder(~lattice, lattice_walls, kMargin, kMargin, kMargin, kMargin,
                       cv::BORDER_CONSTANT, 0);
    wall_mask = upsample_nearest(lattice_walls, kCorridorWidth);
    constraints.entrance = get_cell_center({kMargin + 1, kMargin}) * kCorridorWidth;
    constraints.exits = {get_cell_center({kMargin + 15, kMargin + 16}) * kCorridorWidth};
    expected_route = *find_route(upsample_nearest(lattice_, kCorridorWidth));
  }

  [[nodiscard]] cv::Mat render_pixels(const cv::Scalar& path_color, const cv::Scalar& wall_color,
                                      int band_count = 3) const {
    cv::Mat pixels(wall_mask.size(), CV_32FC(band_count), path_color);
    pixels.setTo(wall_color, wall_mask);
    return pixels;
  }

  /// Blurs `pixels`, adds uniform noise of up to `noise_amplitude`, and splits them into bands.
  [[nodiscard]] MultibandImage simulate_camera(cv::Mat pixels, double noise_amplitude = 5,
                                               ImageKind kind = ImageKind::color) {
    cv::GaussianBlur(pixels, pixels, {}, 0.8);
    for (float& value : FloatRaster(pixels.reshape(1))) {
      value += random_.uniform_real(-noise_amplitude, noise_amplitude);
    }
    MultibandImage image{kind, {}, Mask(pixels.size(), kSet)};
    cv::split(pixels, image.bands);
    return image;
  }

  [[nodiscard]] std::optional<MazeRoute> find_route(const Mask& path_mask) const {
    const Maze maze{path_mask, {}};
    const MazeQuery query{snap_to_path(maze, *constraints.entrance, kCorridorWidth).value(),
                          {snap_to_path(maze, constraints.exits[0], kCorridorWidth).value()}};
    return search_maze(maze, query, kNeverCancelled).route;
  }

  /// Returns true if `segmentation` has a route, and it enters no true wall or exterior by more
  /// than 2 cells. That tolerance allows for blur, and is too small to cross a wall.
  [[nodiscard]] bool has_correct_route(const PathSegmentation& segmentation) const {
    Mask eroded_walls;
    cv::erode(upsample_nearest(~lattice_, kCorridorWidth), eroded_walls, Mask(5, 5, 1));
    const std::optional<MazeRoute> route = find_route(segmentation.path_mask);
    return route && is_unobstructed(route->line, ~eroded_walls);
  }

  /// Returns the center of the wall between horizontal neighbors whose removal most shortens the
  /// route.
  [[nodiscard]] Point find_best_shortcut() const {
    std::pair<double, Point> best{expected_route.length_m, {}};
    for (int y = kMargin + 1; y < kMargin + 16; y += 2) {
      for (int x = kMargin + 2; x < kMargin + 16; x += 2) {
        Mask modified_lattice = lattice_.clone();
        modified_lattice(y, x) = kSet;
        best = std::min(best,
                        {find_route(upsample_nearest(modified_lattice, kCorridorWidth))->length_m,
                         get_cell_center({x, y}) * kCorridorWidth});
      }
    }
    return best.second;
  }

  /// Returns a segment of the expected route that spans several corridor widths, away from the
  /// entrance.
  [[nodiscard]] Segment find_long_route_segment() const {
    const Polyline& line = expected_route.line;
    const auto vertex = std::ranges::adjacent_find(
        line.begin() + 3, line.end(),
        [](Point a, Point b) { return distance(a, b) > 3 * kCorridorWidth; });
    REQUIRE(vertex != line.end());
    return {vertex[0], vertex[1]};
  }

  Mask wall_mask;
  SegmentationConstraints constraints;
  MazeRoute expected_route;

 private:
  RandomGenerator random_;
  Mask lattice_;  ///< The true paths, at one cell per corridor width.
};

bool has_uncertain_section_near(const PathSegmentation& segmentation, Point point,
                                UncertainSection::Kind kind) {
  return std::ranges::any_of(segmentation.uncertain_sections, [&](const UncertainSection& section) {
    return section.kind == kind &&
           distance(section.location, point) < 2 * SyntheticMaze::kCorridorWidth;
  });
}

}  // namespace

TEST_CASE("segment_paths finds the route from any one discriminating feature", "[segmentation]") {
  SyntheticMaze maze(GENERATE(1, 2));
  FloatRaster ramp(maze.wall_mask.size());  // From 0 in the first column to about 1 in the last.
  ramp.forEach(
      [](float& value, const int* position) { value = static_cast<float>(position[1]) / 200; });
  MultibandImage image;
  SECTION("walls are brighter than paths") {
    image = maze.simulate_camera(maze.render_pixels({90, 50, 35}, {120, 170, 50}));
  }
  SECTION("paths are grass, and walls are not green") {
    image = maze.simulate_camera(maze.render_pixels({70, 140, 60}, {110, 70, 150}));
  }
  SECTION("paths are brighter than walls in sunlight, and darker in shadow") {
    cv::Mat pixels = maze.render_pixels({200, 180, 150}, kHedgeColor);
    Mask shadow_mask = ~maze.wall_mask;
    for (int y = 0; y < shadow_mask.rows; y += 24)
      shadow_mask.rowRange(y, std::min(y + 12, shadow_mask.rows)) = 0;
    pixels.setTo(cv::Scalar(25, 40, 25), shadow_mask);
    image = maze.simulate_camera(pixels);
  }
  SECTION("only the infrared band differs") {
    image = maze.simulate_camera(maze.render_pixels({90, 100, 80, 90}, {90, 100, 80, 220}, 4));
  }
  SECTION("grayscale with an illumination gradient") {
    image = maze.simulate_camera(maze.render_pixels(230, 70, 1).mul(1 - 0.65 * ramp), 5,
                                 ImageKind::grayscale);
  }
  SECTION("grayscale with dark paths") {
    image = maze.simulate_camera(maze.render_pixels(30, 230, 1), 5, ImageKind::grayscale);
  }
  SECTION("only the texture differs") {
    FloatRaster pixels = maze.render_pixels(120, 120, 1);
    RandomGenerator random{Seed(3)};
    for (const Cell cell : find_set_cells(maze.wall_mask))
      pixels(cell) += random.uniform_real(-110, 110);
    image = maze.simulate_camera(pixels, 1, ImageKind::grayscale);
  }
  SECTION("elevation far above 0, with nodata at the edge and on a wall") {
    image = maze.simulate_camera(maze.render_pixels(400, 402, 1), 0.1, ImageKind::elevation);
    image.valid_mask.colRange(0, 20) = 0;
    image.valid_mask(cv::Rect(98, 98, 3, 3)) = 0;
    image.bands[0].setTo(0, ~image.valid_mask);
  }
  SECTION("elevation on a slope that rises by three wall heights") {
    image =
        maze.simulate_camera(maze.render_pixels(400, 402, 1) + 6 * ramp, 0.1, ImageKind::elevation);
  }
  CHECK(maze.has_correct_route(segment_paths(image, maze.constraints, kNeverCancelled)));
}

TEST_CASE("segment_paths without endpoints includes the maze and excludes its exterior",
          "[segmentation]") {
  SyntheticMaze maze(4);
  const MultibandImage image = maze.simulate_camera(maze.render_pixels(kGravelColor, kHedgeColor));
  const PathSegmentation segmentation = segment_paths(image, {}, kNeverCancelled);
  CHECK(maze.has_correct_route(segmentation));
  CHECK(segmentation.corridor_width == Approx(SyntheticMaze::kCorridorWidth).epsilon(0.2));
}

TEST_CASE("segment_paths reports no uncertain section in an unoccluded image", "[segmentation]") {
  SyntheticMaze maze(4);
  const MultibandImage image = maze.simulate_camera(maze.render_pixels(kGravelColor, kHedgeColor));
  CHECK(segment_paths(image, maze.constraints, kNeverCancelled).uncertain_sections.empty());
}

TEST_CASE("segment_paths reports an occluded corridor as bridged unless a path seed covers it",
          "[segmentation]") {
  constexpr int kWidth = SyntheticMaze::kCorridorWidth;
  SyntheticMaze maze(5);
  const Segment segment = maze.find_long_route_segment();
  const Point tree_center =
      get_cell_center(to_cell(segment.interpolate(0.45) * (1.0 / kWidth))) * kWidth;
  cv::Mat pixels = maze.render_pixels(kGravelColor, kHedgeColor);
  cv::circle(pixels, to_cell(tree_center), 6, {85, 120, 65}, cv::FILLED);
  const MultibandImage image = maze.simulate_camera(pixels);
  CHECK(has_uncertain_section_near(segment_paths(image, maze.constraints, kNeverCancelled),
                                   tree_center, UncertainSection::Kind::bridged));

  const Point offset = (segment.to - segment.from) * (kWidth / distance(segment.from, segment.to));
  maze.constraints.path_seeds.lines = {{tree_center - offset, tree_center + offset}};
  const PathSegmentation seeded = segment_paths(image, maze.constraints, kNeverCancelled);
  CHECK(maze.has_correct_route(seeded));
  CHECK(seeded.uncertain_sections.empty());
}

TEST_CASE("evaluate_candidate connects corridors by a narrow strip only between thick walls",
          "[segmentation]") {
  const int width = GENERATE(8, 12, 20);
  const float strip_score = GENERATE(0.0F, 0.6F);
  int wall_thickness = 3 * width;
  int strip_length = wall_thickness;
  bool has_thin_walls = false;
  bool is_connection_expected = false;
  SECTION("the strip crosses a thick wall") { is_connection_expected = true; }
  SECTION("the strip is a dead end") { strip_length = 2 * width; }
  SECTION("the strip crosses a wall that is thinner than a corridor") {
    wall_thickness = strip_length = 3 * width / 4;
  }
  SECTION("the maze has thin walls") { has_thin_walls = true; }
  CAPTURE(width, strip_score);

  // Two parallel corridors, and a strip from the upper one toward the lower one.
  const cv::Rect upper_corridor(2 * width, 2 * width, 12 * width, width);
  const cv::Rect lower_corridor = upper_corridor + Cell(0, width + wall_thickness);
  const cv::Rect strip(8 * width, 3 * width, width / 4, strip_length);
  FloatRaster scores(10 * width, 16 * width, -1.0F);
  scores(upper_corridor) = 1;
  scores(lower_corridor) = 1;
  scores(strip) = strip_score;
  FeatureLevel level;
  level.features = {{scores}};
  level.valid_mask = Mask(scores.size(), kSet);

  const SegmentationCandidate candidate =
      evaluate_candidate(level, scores, width, has_thin_walls, kNeverCancelled);
  const auto get_center_cell = [](cv::Rect bounds) { return (bounds.tl() + bounds.br()) / 2; };
  const Mask reachable_mask = flood_fill(
      candidate.confident_mask, std::array{get_cell_center(get_center_cell(upper_corridor))});
  CHECK((reachable_mask(get_center_cell(lower_corridor)) == kSet) == is_connection_expected);
  const cv::Rect middle_row(strip.x - width, get_center_cell(strip).y, 2 * width, 1);
  CHECK((cv::countNonZero(reachable_mask(middle_row)) > 0) == is_connection_expected);
  if (is_connection_expected) {
    // A route through these cells is reported as faint.
    CHECK(cv::countNonZero(candidate.path_scores(middle_row) >= kPathScoreMargin) == 0);
  }
}

TEST_CASE("segment_paths avoids or reports a shadow across a wall, and a wall seed closes it",
          "[segmentation]") {
  SyntheticMaze maze(6);
  const Point shadow_center = maze.find_best_shortcut();
  cv::Mat pixels = maze.render_pixels(kGravelColor, kHedgeColor);
  cv::circle(pixels, to_cell(shadow_center), 7, {22, 20, 26}, cv::FILLED);
  const MultibandImage image = maze.simulate_camera(pixels, 1);
  const PathSegmentation unseeded = segment_paths(image, maze.constraints, kNeverCancelled);
  const bool is_avoided = maze.has_correct_route(unseeded);
  const bool is_reported =
      has_uncertain_section_near(unseeded, shadow_center, UncertainSection::Kind::shadow);
  CAPTURE(is_avoided, is_reported);
  CHECK((is_avoided || is_reported));  // The contract allows either outcome.

  const Point offset{0, SyntheticMaze::kCorridorWidth};
  maze.constraints.wall_seeds.lines = {{shadow_center - offset, shadow_center + offset}};
  CHECK(maze.has_correct_route(segment_paths(image, maze.constraints, kNeverCancelled)));
}

TEST_CASE("segment_paths excludes a perimeter path from the route", "[segmentation]") {
  SyntheticMaze maze(7);
  const int lawn_width = (SyntheticMaze::kMargin - 1) * SyntheticMaze::kCorridorWidth;
  Mask lawn_mask(maze.wall_mask.size(), kSet);
  lawn_mask(cv::Rect(lawn_width, lawn_width, lawn_mask.cols - 2 * lawn_width,
                     lawn_mask.rows - 2 * lawn_width)) = 0;
  cv::Mat pixels = maze.render_pixels(kGravelColor, kHedgeColor);
  pixels.setTo(kHedgeColor, lawn_mask);
  const MultibandImage image = maze.simulate_camera(pixels);
  const PathSegmentation segmentation = segment_paths(image, maze.constraints, kNeverCancelled);
  CHECK(maze.has_correct_route(segmentation));
  const Cell perimeter_cell(lawn_width + SyntheticMaze::kCorridorWidth / 2, pixels.rows / 2);
  CHECK(segmentation.corridor_mask(perimeter_cell) == kSet);
  CHECK(segmentation.path_mask(perimeter_cell) == 0);
  CHECK(cv::countNonZero(segmentation.path_mask & ~segmentation.corridor_mask) == 0);
}

TEST_CASE("segment_paths includes the corridors that the entrance does not lead to",
          "[segmentation]") {
  constexpr int kWidth = SyntheticMaze::kCorridorWidth;
  SyntheticMaze maze(8);
  // A wall along the middle lattice column isolates the east half.
  constexpr int kMargin = SyntheticMaze::kMargin;
  maze.wall_mask(cv::Rect((kMargin + 8) * kWidth, kMargin * kWidth, kWidth, 17 * kWidth)) = kSet;
  maze.constraints.exits.clear();
  const MultibandImage image = maze.simulate_camera(maze.render_pixels(kGravelColor, kHedgeColor));
  const Mask corridor_mask = segment_paths(image, maze.constraints, kNeverCancelled).corridor_mask;
  const cv::Rect interior =
      cv::Rect((kMargin + 1) * kWidth, (kMargin + 1) * kWidth, 15 * kWidth, 15 * kWidth);
  const Mask expected_mask = ~maze.wall_mask(interior);
  CHECK(cv::countNonZero(expected_mask & corridor_mask(interior)) >
        0.9 * cv::countNonZero(expected_mask));
  CHECK(cv::countNonZero(~expected_mask & corridor_mask(interior)) <
        0.1 * cv::countNonZero(expected_mask));
}

TEST_CASE("segment_paths reports a thin line across a corridor as a barrier", "[segmentation]") {
  constexpr int kScale = 4;
  SyntheticMaze maze(5);
  const Segment segment = maze.find_long_route_segment();
  const Point center =
      get_cell_center(to_cell(segment.interpolate(0.45) * (1.0 / SyntheticMaze::kCorridorWidth))) *
      (SyntheticMaze::kCorridorWidth * kScale);
  const Point direction = segment.to - segment.from;
  const Point offset = (std::abs(direction.x) > std::abs(direction.y) ? Point{0, 1} : Point{1, 0}) *
                       (kScale * SyntheticMaze::kCorridorWidth / 2.0);
  cv::Mat pixels;
  cv::resize(maze.render_pixels(kGravelColor, kHedgeColor), pixels, {}, kScale, kScale,
             cv::INTER_NEAREST);
  cv::line(pixels, to_cell(center - offset), to_cell(center + offset), {120, 115, 105});
  const SegmentationConstraints constraints{
      *maze.constraints.entrance * kScale, {maze.constraints.exits[0] * kScale}, {}, {}, {}};
  CHECK(has_uncertain_section_near(
      segment_paths(maze.simulate_camera(pixels), constraints, kNeverCancelled), center,
      UncertainSection::Kind::barrier));
}

TEST_CASE("segment_paths rejects an image of noise, or reports few uncertain sections",
          "[segmentation]") {
  SyntheticMaze maze(GENERATE(range(10, 14)));
  const MultibandImage image =
      maze.simulate_camera(maze.render_pixels(kHedgeColor, kHedgeColor), 30);
  std::size_t section_count = 0;
  try {
    section_count =
        segment_paths(image, maze.constraints, kNeverCancelled).uncertain_sections.size();
  } catch (const MazeNotDetectedError&) {
    SUCCEED("The image is rejected.");
    return;
  }
  CHECK(section_count > 0U);
  CHECK(section_count <= kMaxUncertainSectionCount);
}

TEST_CASE("segment_paths throws MazeNotDetectedError for a uniform image", "[segmentation]") {
  SyntheticMaze maze(10);
  const MultibandImage image =
      maze.simulate_camera(maze.render_pixels(kHedgeColor, kHedgeColor), 0);
  CHECK_THROWS_AS(segment_paths(image, maze.constraints, kNeverCancelled), MazeNotDetectedError);
}
