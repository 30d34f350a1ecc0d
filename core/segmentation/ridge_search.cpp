#include "core/segmentation/ridge_search.h"

#include <algorithm>
#include <functional>
#include <opencv2/imgproc.hpp>

#include "core/base/parallel.h"
#include "core/raster/morphology.h"
#include "core/raster/statistics.h"
#include "core/segmentation/candidate.h"
#include "core/segmentation/line_filters.h"

namespace wayfield::core {
namespace {

/// The filters detect corridors up to twice this wide. Coarser levels detect wider ones.
constexpr int kRidgeRadiusCells = 4;
constexpr int kLineRadiusCells = kRidgeRadiusCells / 2;

/// Sets the line and the profile of `route`, under its hypothesis.
void trace_ridge_route(const FeatureLevel& level, RidgeRoute& route,
                       const CancellationToken& cancellation) {
  // The logarithm of the ratio of the costs off and on a typical ridge.
  static constexpr double kLogCostRatio = 7;
  cancellation.throw_if_cancelled();
  const FeatureMap& feature = level.features[route.feature_index];
  const FloatRaster values = route.sign * feature.values;
  FloatRaster strength =
      clamp_raster(compute_ridge_strength(smooth_along_lines(values, kLineRadiusCells),
                                          level.valid_mask, kRidgeRadiusCells),
                   0, 1);
  strength.setTo(1, rasterize(level.constraints.path_seeds, values.size(), 0));
  strength.setTo(0, rasterize(level.constraints.wall_seeds, values.size(), kLineRadiusCells));
  FloatRaster costs;
  cv::exp(-kLogCostRatio * strength, costs);
  costs.setTo(kInfinity, ~level.valid_mask);
  const std::vector<Cell> cells =
      find_maze_route(level, costs, strength > kClearPathScore, 0, cancellation);
  route.profile = measure_route_profile(level, values, cells, kRidgeRadiusCells + kLineRadiusCells);
  if (route.sign == feature.usual_path_sign) route.profile.score *= feature.prior;
  for (const Cell cell : cells)
    route.line.push_back(get_cell_center(cell) * level.downsample_factor);
}

/// Returns true if the level `level_index` is costly to search, and is unlikely to improve on
/// `best_route`, which is from a coarser level.
bool is_level_redundant(const ImagePyramid& pyramid, int level_index,
                        const RidgeRoute& best_route) {
  const std::size_t cell_count = pyramid.get_cell_count(level_index);
  const bool is_resolved = best_route.get_corridor_width(level_index + 1) >= kResolvedWidthCells;
  if (cell_count > kLargeLevelCellCount) {
    // One more level is searched before an image is rejected.
    if (best_route.profile.quality < kMinAcceptedQuality &&
        pyramid.get_cell_count(level_index + 1) <= kLargeLevelCellCount)
      return false;
    return is_resolved || best_route.level_index > level_index + 1;
  }
  return cell_count > kLargeLevelCellCount / 2 && is_resolved &&
         best_route.profile.quality >= kMinReliableQuality;
}

}  // namespace

std::vector<RidgeRoute> search_ridge_routes(const ImagePyramid& pyramid,
                                            const CancellationToken& cancellation) {
  // On a level above this size, an unusual hypothesis is tested only if it has ranked so far.
  static constexpr std::size_t kMaxExhaustiveCellCount = 150'000;
  static constexpr std::size_t kMaxRouteCount = 5;
  const auto has_same_hypothesis = [](const RidgeRoute& a, const RidgeRoute& b) {
    return a.feature_index == b.feature_index && a.sign == b.sign;
  };
  std::vector<RidgeRoute> ranking;
  for (int level_index = pyramid.level_count() - 1; level_index >= 0; --level_index) {
    const std::size_t cell_count = pyramid.get_cell_count(level_index);
    if (cell_count > kMaxLevelCellCount ||
        (!ranking.empty() && is_level_redundant(pyramid, level_index, ranking[0])))
      break;
    const FeatureLevel level = pyramid.compute_features(level_index);
    std::vector<RidgeRoute> routes;
    for (std::size_t feature_index = 0; feature_index < level.features.size(); ++feature_index) {
      for (const int sign : {1, -1}) {
        const RidgeRoute route{level_index, feature_index, sign, {}, {}};
        // The first feature is brightness or elevation, for which both signs are common.
        const bool is_usual =
            feature_index == 0 || sign == level.features[feature_index].usual_path_sign;
        if (is_usual || cell_count <= kMaxExhaustiveCellCount ||
            std::ranges::any_of(ranking, std::bind_front(has_same_hypothesis, route)))
          routes.push_back(route);
      }
    }
    parallel_for(routes.size(),
                 [&](std::size_t index) { trace_ridge_route(level, routes[index], cancellation); });
    std::erase_if(routes, [](const RidgeRoute& route) { return !(route.profile.score > 0); });
    routes.append_range(ranking);
    std::ranges::stable_sort(routes, std::greater(),
                             [](const RidgeRoute& route) { return route.profile.score; });
    // Only the best level of each hypothesis and width is retained, for diversity.
    ranking.clear();
    for (RidgeRoute& route : routes) {
      const auto is_duplicate = [&](const RidgeRoute& other) {
        return has_same_hypothesis(route, other) && route.has_similar_width(other);
      };
      if (ranking.size() < kMaxRouteCount && std::ranges::none_of(ranking, is_duplicate))
        ranking.push_back(std::move(route));
    }
  }
  return ranking;
}

}  // namespace wayfield::core
