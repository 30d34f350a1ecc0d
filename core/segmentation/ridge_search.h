// Multi-scale search for routes along ridges, which serve as training samples.
#pragma once

#include <vector>

#include "core/base/cancellation.h"
#include "core/segmentation/route_profile.h"

namespace wayfield::core {

/// A corridor of this width gains little from a finer level.
inline constexpr double kResolvedWidthCells = 4.5;

/// A level above this size is processed only if the coarser ones are insufficient.
inline constexpr std::size_t kLargeLevelCellCount = 1'300'000;
inline constexpr std::size_t kMaxLevelCellCount = 16'000'000;

/// The route under the hypothesis that corridors are the ridges of one feature at one level.
struct RidgeRoute {
  int level_index = 0;
  std::size_t feature_index = 0;
  int sign = 1;   ///< 1 if paths have the higher values of the feature, otherwise -1.
  Polyline line;  ///< In the image's cells.
  RouteProfile profile;

  /// Returns the corridor width in the cells of the level `target_level_index`.
  [[nodiscard]] double get_corridor_width(int target_level_index) const {
    return std::ldexp(profile.corridor_width, level_index - target_level_index);
  }

  /// Returns true if `other` may follow corridors of the same width, measured in another feature.
  [[nodiscard]] bool has_similar_width(const RidgeRoute& other) const {
    static constexpr double kMaxWidthRatio = 2.2;
    const double ratio = get_corridor_width(0) / other.get_corridor_width(0);
    return std::max(ratio, 1 / ratio) <= kMaxWidthRatio;
  }
};

/// Returns the routes that most resemble corridors, in order of decreasing score. They lead from
/// the entrance to an exit or, without these endpoints, across the largest network of ridges.
[[nodiscard]] std::vector<RidgeRoute> search_ridge_routes(const ImagePyramid& pyramid,
                                                          const CancellationToken& cancellation);

}  // namespace wayfield::core
