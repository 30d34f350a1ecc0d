// A constant whose name ends in Widths is in corridor widths.
#include "core/segmentation/candidate.h"

#include <opencv2/imgproc.hpp>

#include "core/maze/mask_queries.h"
#include "core/raster/least_cost_path.h"
#include "core/raster/morphology.h"
#include "core/raster/skeleton.h"
#include "core/raster/statistics.h"
#include "core/segmentation/exterior.h"
#include "core/segmentation/line_filters.h"

namespace wayfield::core {
namespace {

/// The cost of a cell that a route takes only to avoid crossing a wall. A centerline costs about 1.
constexpr double kAvoidedCellCost = 3000;

/// Returns `path_scores` smoothed along corridors and walls, which closes the gaps in a dotted
/// wall, and then sharpened, since blur and JPEG chroma subsampling attenuate both.
FloatRaster enhance_path_scores(const FloatRaster& path_scores, double corridor_width,
                                bool has_thin_walls) {
  static constexpr double kLineRadiusWidths = 0.35;
  static constexpr double kUnsharpSigmaWidths = 0.5;
  static constexpr double kOriginalGain = 1.7;
  static constexpr double kBlurredGain = 0.9;
  FloatRaster smoothed =
      smooth_along_lines(path_scores, std::max(1, cvRound(kLineRadiusWidths * corridor_width)));
  if (has_thin_walls) smoothed = cv::min(cv::Mat(smoothed), cv::Mat(path_scores));
  return kOriginalGain * smoothed -
         kBlurredGain * apply_gaussian_blur(smoothed, kUnsharpSigmaWidths * corridor_width);
}

/// Computes the candidate's masks from its path scores. The perimeter path mask is left unset.
void classify_cells(SegmentationCandidate& candidate) {
  static constexpr double kMinPassageRadiusWidths = 1.0 / 6;
  const FeatureLevel& level = candidate.level;
  const cv::Size size = level.valid_mask.size();
  const double width = candidate.corridor_width;
  // A point seed must block a whole corridor, whereas a line seed is drawn across it.
  const GeometryCollection& wall_seeds = level.constraints.wall_seeds;
  candidate.forbidden_mask = ~level.valid_mask |
                             rasterize({wall_seeds.polygons, wall_seeds.lines, {}}, size,
                                       kMinPassageRadiusWidths * width) |
                             rasterize({{}, {}, wall_seeds.points}, size, width);
  const Mask path_seed_mask =
      rasterize(level.constraints.path_seeds, size, width / 2) & ~candidate.forbidden_mask;
  candidate.path_scores.setTo(1, path_seed_mask);
  candidate.path_scores.setTo(-1, candidate.forbidden_mask);

  const auto threshold_scores = [&](float min_score) {
    return Mask(~remove_small_components(candidate.path_scores <= min_score,
                                         2 * kMinPassageRadiusWidths * width) &
                ~candidate.forbidden_mask);
  };
  candidate.path_mask = threshold_scores(0);
  candidate.exterior_mask = Mask::zeros(size);
  if (level.constraints.region_of_interest.empty()) {
    // Uncertain cells count as passable, because lawn often resembles neither path nor wall.
    const Mask passable_mask = ~level.valid_mask | (candidate.path_scores > -kPathScoreMargin);
    candidate.exterior_mask =
        find_exterior(passable_mask, width) & ~path_seed_mask & ~candidate.forbidden_mask;
  }
  candidate.confident_mask =
      (morphological_open(threshold_scores(kPathScoreMargin / 2), kMinPassageRadiusWidths * width) |
       path_seed_mask) &
      ~candidate.exterior_mask;
  candidate.perimeter_path_mask = Mask::zeros(size);
}

/// Adds to the path and confident masks each occluded passage: a strip, less than half a corridor
/// wide, between two walls that are at least a corridor thick. Walls that lean over a corridor
/// leave such a strip, and blur lowers its score, so it need only exceed -kPathScoreMargin. This is
/// hysteresis thresholding: a strip is added only if it connects confident corridors.
void connect_occluded_passages(SegmentationCandidate& candidate, const FloatRaster& raw_scores,
                               const CancellationToken& cancellation) {
  static constexpr double kMaxStripRadiusWidths = 0.25;
  static constexpr double kMinCorridorLengthWidths = 3;  // Shorter components are noise.
  const double wall_radius = candidate.corridor_width / 2;
  const double strip_radius = kMaxStripRadiusWidths * candidate.corridor_width;
  const Mask passable_mask = candidate.path_scores > -kPathScoreMargin;
  const Mask thick_wall_mask = morphological_open(~passable_mask, wall_radius);
  const Mask strip_mask = passable_mask & ~morphological_open(~thick_wall_mask, strip_radius);
  // Each opening shortens the ends of a strip by up to its radius, and enhance_path_scores lowers
  // them below `raw_scores`, since they adjoin a corridor. Thinning then removes the dead ends.
  const Mask extended_strip_mask = dilate(strip_mask, wall_radius + strip_radius) &
                                   (passable_mask | (raw_scores > -kPathScoreMargin)) &
                                   ~(candidate.exterior_mask | candidate.forbidden_mask);
  const Mask corridor_mask = remove_small_components(
      candidate.confident_mask, kMinCorridorLengthWidths * candidate.corridor_width);
  const Mask connected_mask =
      thin_preserving_topology(corridor_mask | extended_strip_mask, corridor_mask, cancellation);
  // Thinning reduces an isolated strip to one cell.
  const Mask passage_mask = remove_small_components(connected_mask, 1) & ~candidate.confident_mask;
  // A strip may also be a gap in a wall. Scores below kPathScoreMargin are reported as faint.
  candidate.path_scores.setTo(kPathScoreMargin / 2,
                              dilate(passage_mask, strip_radius) & ~candidate.confident_mask &
                                  (candidate.path_scores > kPathScoreMargin / 2));
  candidate.confident_mask |= passage_mask;
  candidate.path_mask |= passage_mask;
}

/// Returns costs that are about 1 along a centerline, and rise steeply as the path score falls.
FloatRaster compute_route_costs(const SegmentationCandidate& candidate, bool has_thin_walls) {
  static constexpr double kLogCostPerScore = 9;
  static constexpr double kLowConfidenceCost = 30;
  static constexpr double kContinuationRadiusWidths = 2.5;
  static constexpr double kContinuationWidthCells =
      3;  // The filter runs at this reduced resolution.
  static constexpr double kContinuationWeight = 0.25;
  const double width = candidate.corridor_width;
  // A gap is cheaper where it continues the direction of a corridor.
  const FloatRaster scores = clamp_raster(candidate.path_scores, -1, 1);
  const double scale = std::min(1.0, kContinuationWidthCells / width);
  FloatRaster continuation;
  cv::resize(scores, continuation, {cvCeil(scale * scores.cols), cvCeil(scale * scores.rows)}, 0, 0,
             cv::INTER_AREA);
  cv::resize(compute_max_line_mean(continuation, cvCeil(kContinuationRadiusWidths * width * scale)),
             continuation, scores.size());
  FloatRaster costs;
  cv::exp(
      kLogCostPerScore *
          clamp_raster(
              kClearPathScore - scores - kContinuationWeight * (continuation - kClearPathScore), 0),
      costs);
  costs += FloatRaster(width / clamp_raster(distance_transform(candidate.path_mask), 1));
  cv::add(costs, has_thin_walls ? kAvoidedCellCost : kLowConfidenceCost, costs,
          ~(candidate.confident_mask | candidate.exterior_mask));
  cv::add(costs, kAvoidedCellCost, costs, candidate.exterior_mask);
  costs.setTo(kInfinity, candidate.forbidden_mask);
  return costs;
}

std::optional<Cell> find_cell_in_largest_component(const Mask& mask) {
  cv::Mat1i labels;
  cv::Mat1i stats;
  cv::Mat centroids;
  if (cv::connectedComponentsWithStats(mask, labels, stats, centroids, 4) < 2) return {};
  Cell max_area_location;
  cv::minMaxLoc(stats.col(cv::CC_STAT_AREA).rowRange(1, stats.rows), nullptr, nullptr, nullptr,
                &max_area_location);
  Cell cell;
  cv::minMaxLoc(labels == max_area_location.y + 1, nullptr, nullptr, nullptr, &cell);
  return cell;
}

}  // namespace

std::vector<Cell> find_maze_route(const FeatureLevel& level, const FloatRaster& costs,
                                  const Mask& path_mask, double snap_tolerance,
                                  const CancellationToken& cancellation) {
  const Maze passable{costs < std::numeric_limits<float>::max(), {}};
  const auto snap_endpoint = [&](Point endpoint) {
    return snap_to_path({path_mask, {}}, endpoint, snap_tolerance)
        .or_else([&] {
          return snap_to_path(passable, endpoint,
                              snap_tolerance + compute_snap_tolerance_cells(costs.size()));
        })
        .transform(to_cell);
  };
  std::optional<Cell> source = level.constraints.entrance.and_then(snap_endpoint);
  std::vector<Cell> targets;
  if (level.has_entrance_and_exit()) {
    for (const Point exit : level.constraints.exits) {
      if (const std::optional<Cell> target = snap_endpoint(exit)) targets.push_back(*target);
    }
  } else if (const std::optional<Cell> seed = source && path_mask(*source)
                                                  ? source
                                                  : find_cell_in_largest_component(path_mask)) {
    // A double sweep approximates the diameter of a component.
    FloatRaster unit_costs(costs.size(), std::numeric_limits<float>::infinity());
    unit_costs.setTo(1, path_mask);
    targets = {find_least_cost_path(unit_costs, *seed, {}, cancellation).back()};
    if (!level.constraints.entrance)
      source = find_least_cost_path(unit_costs, targets[0], {}, cancellation).back();
  }
  if (!source || targets.empty()) return {};
  return find_least_cost_path(costs, *source, targets, cancellation);
}

SegmentationCandidate evaluate_candidate(const FeatureLevel& level, const FloatRaster& path_scores,
                                         double corridor_width, bool has_thin_walls,
                                         const CancellationToken& cancellation) {
  static constexpr double kSnapToleranceWidths = 1.5;
  cancellation.throw_if_cancelled();
  SegmentationCandidate candidate;
  candidate.level = level;
  candidate.corridor_width = corridor_width;
  candidate.path_scores = enhance_path_scores(path_scores, corridor_width, has_thin_walls);
  classify_cells(candidate);
  if (!has_thin_walls) connect_occluded_passages(candidate, path_scores, cancellation);
  FloatRaster& costs = candidate.route_costs = compute_route_costs(candidate, has_thin_walls);
  const auto find_route = [&] {
    return find_maze_route(level, costs,
                           level.has_entrance_and_exit()
                               ? Mask(candidate.confident_mask | candidate.exterior_mask)
                               : candidate.confident_mask,
                           kSnapToleranceWidths * corridor_width + 1, cancellation);
  };
  candidate.route = find_route();
  if (candidate.route.empty()) return candidate;

  if (level.constraints.region_of_interest.empty() && level.has_entrance_and_exit()) {
    candidate.perimeter_path_mask =
        find_perimeter_path(flood_fill(candidate.confident_mask, get_cell_centers(candidate.route)),
                            std::array{candidate.route.front(), candidate.route.back()},
                            corridor_width) &
        ~rasterize(level.constraints.path_seeds, costs.size(), corridor_width);
    if (std::ranges::any_of(candidate.route,
                            [&](Cell cell) { return candidate.perimeter_path_mask(cell) != 0; })) {
      cv::add(costs, kAvoidedCellCost, costs, candidate.perimeter_path_mask);
      candidate.route = find_route();
    }
  }
  candidate.profile = measure_route_profile(level, path_scores, candidate.route,
                                            kWallSearchWidths * corridor_width + 1);
  // A path around the maze is often more distinct than the corridors in it.
  const auto outside_count = std::ranges::count_if(candidate.route, [&](Cell cell) {
    return candidate.exterior_mask(cell) || candidate.perimeter_path_mask(cell);
  });
  candidate.profile.score /=
      1 + static_cast<double>(outside_count) / static_cast<double>(candidate.route.size());
  return candidate;
}

}  // namespace wayfield::core
