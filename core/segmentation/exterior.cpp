// A constant whose name ends in Widths is in corridor widths.
#include "core/segmentation/exterior.h"

#include <map>
#include <opencv2/imgproc.hpp>

#include "core/maze/mask_queries.h"
#include "core/raster/morphology.h"
#include "core/raster/statistics.h"

namespace wayfield::core {
namespace {

/// Returns `mask` grown by half of `corridor_width` within `path_mask`. This geodesic dilation
/// fills the notches of an irregular wall without crossing a thin one.
Mask grow_within_paths(Mask mask, const Mask& path_mask, double corridor_width) {
  for (int iteration = 0; iteration < 1 + corridor_width / 2; ++iteration) {
    cv::dilate(mask, mask, cv::getStructuringElement(cv::MORPH_CROSS, {3, 3}));
    mask &= path_mask;
  }
  return mask;
}

}  // namespace

double estimate_corridor_width(const Mask& path_mask, std::span<const Point> endpoints) {
  // A component is large if its size exceeds the raster's width plus height, divided by this.
  static constexpr double kSemiperimeterPerComponentSize = 30;
  static constexpr double kMaxHoleSizeCells = 2;
  static constexpr double kRidgeClearanceQuantile = 0.6;

  const Mask large_components = remove_small_components(
      path_mask, (path_mask.cols + path_mask.rows) / kSemiperimeterPerComponentSize);
  std::vector<Point> seeds;
  for (const Point endpoint : endpoints) {
    const auto seed = snap_to_path({large_components, {}}, endpoint,
                                   compute_snap_tolerance_cells(path_mask.size()));
    if (seed) seeds.push_back(*seed);
  }
  const FloatRaster clearance =
      distance_transform(~remove_small_components(~large_components, kMaxHoleSizeCells));
  FloatRaster local_max_clearance;
  cv::dilate(clearance, local_max_clearance, cv::Mat());
  const Mask maze_mask = seeds.empty() ? large_components : flood_fill(large_components, seeds);
  return clearance_to_width(
      quantile(sample_masked_values(clearance, maze_mask & (clearance == local_max_clearance)),
               kRidgeClearanceQuantile));
}

Mask find_exterior(const Mask& path_mask, double corridor_width) {
  static constexpr double kOpeningRadiusWidths = 1.3;
  static constexpr double kMaxObstacleSizeWidths = 1.5;

  const double radius = kOpeningRadiusWidths * corridor_width + 1;
  const int padding = cvCeil(radius) + 2;
  Mask padded_mask;
  cv::copyMakeBorder(~remove_small_components(~path_mask, kMaxObstacleSizeWidths * corridor_width),
                     padded_mask, padding, padding, padding, padding, cv::BORDER_CONSTANT, kSet);
  const Mask eroded_exterior =
      flood_fill(distance_transform(padded_mask) > radius, std::array{Point{}});
  const Mask exterior =
      grow_within_paths(dilate(eroded_exterior, radius), padded_mask, corridor_width);
  return exterior(get_extent(path_mask) + Cell(padding, padding)) & path_mask;
}

Mask find_perimeter_path(const Mask& path_mask, std::span<const Cell> endpoints,
                         double corridor_width) {
  static constexpr double kHullBufferWidths = 1.2;
  static constexpr double kMinPerimeterFraction = 0.42;
  static constexpr double kPerimeterZoneWidths = 4;

  const std::vector<Cell> hull = compute_mask_convex_hull(path_mask);
  Mask hull_boundary = Mask::zeros(path_mask.size());
  if (hull.empty()) return hull_boundary;
  cv::polylines(hull_boundary, hull, true, kSet);

  cv::Mat1i labels;
  cv::connectedComponents(path_mask & dilate(hull_boundary, kHullBufferWidths * corridor_width + 1),
                          labels, 4);
  const std::vector<Cell> boundary_cells = find_set_cells(hull_boundary);
  std::map<int, double> perimeter_fraction_by_label;
  const int radius = cvCeil(corridor_width) + 1;
  for (const Cell cell : boundary_cells) {
    const cv::Mat1i window =
        labels(cv::Rect(cell.x - radius, cell.y - radius, 2 * radius + 1, 2 * radius + 1) &
               get_extent(labels));
    double max_label = 0;
    cv::minMaxLoc(window, nullptr, &max_label);
    if (max_label > 0) {
      perimeter_fraction_by_label[static_cast<int>(max_label)] +=
          1.0 / static_cast<double>(boundary_cells.size());
    }
  }
  Mask perimeter_path_mask = Mask::zeros(path_mask.size());
  for (const auto& [label, fraction] : perimeter_fraction_by_label) {
    if (fraction < kMinPerimeterFraction) continue;
    const Mask component = labels == label;
    if (std::ranges::any_of(endpoints, [&](Cell endpoint) {
          return snap_to_path({component, {}}, get_cell_center(endpoint),
                              kPerimeterZoneWidths * corridor_width)
              .has_value();
        })) {
      // A track around the maze may be several corridors wide.
      const Mask wide_mask = morphological_open(path_mask, corridor_width) &
                             dilate(hull_boundary, kPerimeterZoneWidths * corridor_width);
      perimeter_path_mask |= grow_within_paths(
          flood_fill(component | wide_mask, get_cell_centers(find_set_cells(component))), path_mask,
          corridor_width);
    }
  }
  return perimeter_path_mask;
}

}  // namespace wayfield::core
