// A constant whose name ends in Widths is in corridor widths.
#include "core/segmentation/segment_paths.h"

#include <opencv2/imgproc.hpp>

#include "core/raster/morphology.h"
#include "core/raster/skeleton.h"
#include "core/raster/statistics.h"
#include "core/segmentation/candidate_search.h"
#include "core/segmentation/line_filters.h"

namespace wayfield::core {
namespace {

/// Returns the confident corridors of the maze. From the route outward, these are the long,
/// distinct components that are near another, and all that intersect the convex hull of those.
Mask select_maze_corridors(const SegmentationCandidate& candidate, const Mask& route_mask) {
  static constexpr double kMinFragmentSizeWidths = 3;
  static constexpr double kMinNetworkSizeWidths = 8;
  static constexpr double kMaxGapWidths = 4;
  static constexpr double kMinContrastRatio = 0.75;
  const double width = candidate.corridor_width;
  const Mask fragments = remove_small_components(candidate.confident_mask | route_mask,
                                                 kMinFragmentSizeWidths * width) |
                         route_mask;
  const Mask networks = remove_small_components(fragments, kMinNetworkSizeWidths * width);
  // The contrast of a network is its mean excess over the surroundings, on its weaker side.
  FloatRaster heights;
  const int kernel_size = 2 * cvCeil(width) + 1;
  cv::morphologyEx(clamp_raster(candidate.path_scores, -1, 1), heights, cv::MORPH_TOPHAT,
                   Mask(kernel_size, kernel_size, 1));
  FloatRaster coverage;
  networks.convertTo(coverage, CV_32F);
  const double route_contrast = cv::mean(heights, networks & dilate(route_mask, width))[0];
  const FloatRaster excess =
      FloatRaster(heights - kMinContrastRatio * route_contrast).mul(coverage);
  const Mask distinct = networks & (apply_gaussian_blur(excess, kMaxGapWidths * width) > 0);

  const std::vector<Point> route_points = get_cell_centers(candidate.route);
  Mask hull_mask =
      flood_fill(dilate(distinct | route_mask, kMaxGapWidths * width / 2), route_points) &
      (distinct | route_mask);
  cv::fillConvexPoly(hull_mask, compute_mask_convex_hull(hull_mask), kSet);
  return flood_fill(fragments, get_cell_centers(find_set_cells(hull_mask & fragments)));
}

/// Returns `core_mask` widened by up to half a corridor within `growth_mask`, without opening a
/// wall.
Mask widen_corridors(const Mask& core_mask, const Mask& growth_mask, double corridor_width,
                     const CancellationToken& cancellation) {
  return ~thin_preserving_topology(
      ~core_mask, ~(growth_mask & dilate(core_mask, 1 + corridor_width / 2)), cancellation);
}

/// Upsamples `mask` bilinearly by `factor`, and pads it to `size`.
Mask upsample_mask(const Mask& mask, int factor, cv::Size size) {
  // A threshold above 1/2 leaves diagonally adjacent cells disconnected.
  static constexpr double kMinCoverageFraction = 0.55;
  Mask coverage;
  cv::resize(mask, coverage, {}, factor, factor, cv::INTER_LINEAR);
  cv::copyMakeBorder(coverage, coverage, 0, size.height - coverage.rows, 0,
                     size.width - coverage.cols, cv::BORDER_REPLICATE);
  return coverage > kMinCoverageFraction * kSet;
}

}  // namespace

PathSegmentation segment_paths(const MultibandImage& image,
                               const SegmentationConstraints& constraints,
                               const CancellationToken& cancellation) {
  const std::vector<SegmentationCandidate> candidates =
      rank_candidates(image, constraints, cancellation);
  if (candidates.empty()) throw MazeNotDetectedError();
  const SegmentationCandidate& top_candidate = candidates[0];
  const std::vector<Cell>& route = top_candidate.route;
  const int factor = top_candidate.level.downsample_factor;
  const double width = top_candidate.corridor_width;
  const Mask route_mask = rasterize(route, top_candidate.path_mask.size());
  const Mask core_mask = select_maze_corridors(top_candidate, route_mask);
  // A bridged gap is as wide as a corridor.
  const Mask near_route_mask = dilate(route_mask, width / 2);
  const Mask growth_mask =
      ((top_candidate.path_mask & (~top_candidate.exterior_mask | near_route_mask)) |
       dilate(route_mask & ~top_candidate.path_mask, width / 2)) &
      ~top_candidate.forbidden_mask;
  const Mask corridor_mask = widen_corridors(core_mask, growth_mask, width, cancellation);
  const Mask path_mask = corridor_mask & (~top_candidate.perimeter_path_mask | near_route_mask);
  const auto upsample = [&](const Mask& mask) {
    return Mask(upsample_mask(mask, factor, image.valid_mask.size()) & image.valid_mask);
  };
  PathSegmentation result;
  result.path_mask = upsample(path_mask);
  result.corridor_mask = upsample(corridor_mask);
  result.path_probability = clamp_raster((top_candidate.path_scores + 1) / 2, 0, 1);
  result.corridor_width = width * factor;
  result.score = top_candidate.profile.quality;
  result.seed_point = get_cell_center(route[route.size() / 2]) * factor;
  if (top_candidate.level.has_entrance_and_exit()) {
    result.uncertain_sections = find_uncertain_sections(image, candidates, path_mask, cancellation);
  }
  return result;
}

}  // namespace wayfield::core
