// Statistics of the cross sections of a route, which measure how much it resembles a corridor.
#pragma once

#include <span>

#include "core/segmentation/feature_pyramid.h"

namespace wayfield::core {

/// The walls of a corridor are sought up to this many corridor widths from its centerline.
inline constexpr double kWallSearchWidths = 1.25;

/// Below this quality, a route is rarely correct.
inline constexpr double kMinAcceptedQuality = 0.18;

/// Below this quality, incorrect routes occur without any local symptom.
inline constexpr double kMinReliableQuality = 0.33;

struct RouteProfile {
  double path_value = 0;        ///< The median on the route.
  double wall_value = 0;        ///< The median of the minima beside the route.
  double corridor_width = 0;    ///< The median width at half height, in cells.
  bool has_thin_walls = false;  ///< True if most walls are less than half as wide as the corridor.
  bool are_endpoints_on_path = true;

  /// From 0 to 1: how closely the route resembles one from the entrance to an exit, along distinct,
  /// unbroken corridors of constant width. It is invariant to the scale and offset of the values.
  double quality = 0;

  /// `quality`, discounted if the route is so short that it may resemble a corridor by chance, has
  /// different walls on its two sides, or misses an endpoint. It ranks the hypotheses for one
  /// image.
  double score = 0;
};

/// Measures `route` in `values`, which are higher on paths than on walls. Walls are sought up to
/// `search_radius` cells from the route. The score is 0 if none are found.
[[nodiscard]] RouteProfile measure_route_profile(const FeatureLevel& level,
                                                 const FloatRaster& values,
                                                 std::span<const Cell> route, double search_radius);

/// Returns `route` smoothed by a Gaussian of `sigma` cells, at intervals of one cell.
[[nodiscard]] Polyline smooth_route(std::span<const Cell> route, double sigma);

/// Returns a matrix with one cross section of `raster` per row, for each point of `line` except its
/// ends. A section extends `radius` cells to either side, and its middle column is on `line`.
[[nodiscard]] FloatRaster sample_cross_sections(const FloatRaster& raster, const Polyline& line,
                                                double radius);

}  // namespace wayfield::core
