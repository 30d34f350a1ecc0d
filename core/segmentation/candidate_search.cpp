// A constant whose name ends in Widths is in corridor widths.
#include "core/segmentation/candidate_search.h"

#include <algorithm>
#include <numbers>
#include <opencv2/imgproc.hpp>
#include <set>

#include "core/base/parallel.h"
#include "core/raster/morphology.h"
#include "core/segmentation/line_filters.h"
#include "core/segmentation/ridge_search.h"

namespace wayfield::core {
namespace {

/// A ridge route that scores at least this fraction of the best one gives its own candidates.
constexpr double kMinRivalScoreRatio = 0.65;

/// Returns the coarsest level at which the corridors along `route` are `min_width` cells wide. A
/// level above kLargeLevelCellCount is used only to reach half of that.
int select_level(const ImagePyramid& pyramid, const RidgeRoute& route, double min_width) {
  int level_index = route.level_index;
  for (; level_index > 0; --level_index) {
    const double width = route.get_corridor_width(level_index);
    if (width >= min_width ||
        pyramid.get_cell_count(level_index - 1) >
            (width < min_width / 2 ? kMaxLevelCellCount : kLargeLevelCellCount)) {
      break;
    }
  }
  return level_index;
}

/// Segments one level by self-training, with ridge routes as the first pseudo-labels.
class SelfTrainer {
 public:
  SelfTrainer(const ImagePyramid& pyramid, int level_index, const RidgeRoute& primary_route,
              bool has_thin_walls)
      : level_index_(level_index),
        level_(pyramid.compute_features(level_index)),
        primary_route_(primary_route),
        has_thin_walls_(has_thin_walls),
        width_(std::max(kMinWidthCells, primary_route.get_corridor_width(level_index))),
        route_mask_(rasterize_line(primary_route)) {
    for (const FeatureMap& feature : level_.features) feature_maps_.push_back(feature.values);
    feature_maps_.push_back(compute_strength(primary_route));
  }

  /// Adds the samples and the ridge feature of `route`, and returns true, if it follows the same
  /// kind of corridor as the primary route. It may show those corridors in another light.
  bool add_route_if_consistent(const RidgeRoute& route) {
    if (!route.has_similar_width(primary_route_)) return false;
    const Mask line_mask = rasterize_line(route);
    const Mask primary_line_mask = rasterize_line(primary_route_);
    const auto is_on_ridges = [](const Mask& tested_mask, const FloatRaster& strength,
                                 const Mask& reference_mask) {
      return cv::mean(strength, tested_mask)[0] >=
             kMinRidgeFraction * cv::mean(strength, reference_mask)[0];
    };
    if (!is_on_ridges(line_mask, feature_maps_[level_.features.size()], primary_line_mask))
      return false;
    const FloatRaster strength = compute_strength(route);
    if (!is_on_ridges(primary_line_mask, strength, line_mask)) return false;
    feature_maps_.push_back(strength);
    route_mask_ |= line_mask;
    return true;
  }

  /// Appends two candidates. The first is trained along the ridge routes. The second is also
  /// trained on the corridors around the route of the first, which adds their colors.
  void append_candidates(std::vector<SegmentationCandidate>& candidates,
                         const CancellationToken& cancellation) const {
    static constexpr double kTrainingRadiusWidths = 6;
    const auto evaluate = [&](const FloatRaster& scores, double width) {
      SegmentationCandidate candidate =
          evaluate_candidate(level_, scores, width, has_thin_walls_, cancellation);
      if (candidate.profile.score > 0) candidates.push_back(candidate);
      return candidate;
    };
    const Scores first_scores = fit_to_ridge_routes();
    const SegmentationCandidate first = evaluate(first_scores.combined, width_);
    if (!(first.profile.score > 0)) return;

    const double width = std::clamp(first.profile.corridor_width, kMinWidthCells, width_);
    const Mask route_mask = rasterize(first.route, route_mask_.size()) & ~first.exterior_mask;
    // A bridged gap is no sample of either class, or the classifier would hide it.
    const Mask path_samples =
        flood_fill(first.confident_mask & dilate(route_mask, kTrainingRadiusWidths * width),
                   get_cell_centers(first.route));
    const Mask wall_samples = dilate(path_samples, width + 1) &
                              ~(first.path_mask | first.exterior_mask | route_mask) &
                              (first_scores.color_only < kPathScoreMargin);
    // Averaging keeps an error of the first route from reinforcing itself.
    evaluate((first_scores.combined + fit_classifiers(path_samples, wall_samples).combined) / 2,
             width);
  }

 private:
  static constexpr double kMinWidthCells = 1.5;

  /// The fraction of a route's mean ridge strength, above which a cell is in a corridor.
  static constexpr double kMinRidgeFraction = 0.55;

  struct Scores {
    FloatRaster color_only;  ///< From the features of the level, without the ridge features.
    FloatRaster combined;
  };

  [[nodiscard]] Mask rasterize_line(const RidgeRoute& route) const {
    GeometryCollection geometry{{}, {route.line}, {}};
    transform_vertices(geometry,
                       [&](Point point) { return point * (1.0 / level_.downsample_factor); });
    return rasterize(geometry, level_.valid_mask.size(), 0);
  }

  [[nodiscard]] FloatRaster get_signed_feature(const RidgeRoute& route) const {
    return route.sign * level_.features[route.feature_index].values;
  }

  [[nodiscard]] FloatRaster compute_strength(const RidgeRoute& route) const {
    static constexpr double kRidgeRadiusWidths = 2;  // Junctions are wider than corridors.
    const double width = route.get_corridor_width(level_index_);
    FloatRaster values = get_signed_feature(route);
    // Smoothing would erase thin walls at the finer level that was selected to resolve them.
    if (!has_thin_walls_ || width < 2 * kResolvedWidthCells) {
      values = smooth_along_lines(values, std::max(1, cvRound(width / 2)));
    }
    return compute_ridge_strength(values, level_.valid_mask,
                                  cvCeil(kRidgeRadiusWidths * width) + 1);
  }

  [[nodiscard]] Scores fit_to_ridge_routes() const {
    static constexpr double kMaxPathDepth = 0.7;  // As a fraction of the mean depth of the walls.
    FloatRaster total_strength = FloatRaster::zeros(route_mask_.size());
    for (const FloatRaster& strength : std::span(feature_maps_).subspan(level_.features.size()))
      total_strength += strength;
    const Mask ridge_mask =
        total_strength > kMinRidgeFraction * cv::mean(total_strength, route_mask_)[0];
    const FloatRaster route_distances = distance_transform(~route_mask_);
    const Mask flank_mask = (route_distances <= kWallSearchWidths * width_ + kMinWidthCells) &
                            ~(ridge_mask | route_mask_);

    // A wall is lower than the route nearby. That excludes open areas, which are no ridges, from
    // the wall samples, and obstacles that smoothing has hidden from the path samples.
    const FloatRaster values = apply_gaussian_blur(get_signed_feature(primary_route_), width_ / 4);
    FloatRaster weights;
    route_mask_.convertTo(weights, CV_32F);
    const FloatRaster depths = apply_gaussian_blur(values.mul(weights), 2 * width_) /
                                   FloatRaster(apply_gaussian_blur(weights, 2 * width_) +
                                               std::numeric_limits<float>::epsilon()) -
                               values;
    const FloatRaster relative_depths = depths / cv::mean(depths, flank_mask)[0];
    return fit_classifiers(
        ridge_mask & (relative_depths < kMaxPathDepth) & (route_distances <= width_ / 2),
        flank_mask & (relative_depths > 1 - kMinRidgeFraction));
  }

  [[nodiscard]] Scores fit_classifiers(const Mask& path_samples, const Mask& wall_samples) const {
    // Ridge features follow faint corridors under any light, but only color recognizes open areas.
    static constexpr double kColorOnlyWeight = 0.4;
    std::array<FloatRaster, 2> scores;
    parallel_for(scores.size(), [&](std::size_t index) {
      scores[index] = fit_quadratic_classifier(
          level_,
          std::span(feature_maps_)
              .first(index == 0 ? level_.features.size() : feature_maps_.size()),
          path_samples, wall_samples);
    });
    return {scores[0], kColorOnlyWeight * scores[0] + (1 - kColorOnlyWeight) * scores[1]};
  }

  int level_index_;
  FeatureLevel level_;
  RidgeRoute primary_route_;
  bool has_thin_walls_;
  double width_;
  Mask route_mask_;

  /// The features of the level, then the ridge strength of each route's hypothesis.
  std::vector<FloatRaster> feature_maps_;
};

}  // namespace

std::vector<SegmentationCandidate> rank_candidates(const MultibandImage& image,
                                                   const SegmentationConstraints& constraints,
                                                   const CancellationToken& cancellation) {
  static constexpr double kThinWallResolvedWidthCells = 12;
  const ImagePyramid pyramid(image, constraints);
  std::vector<RidgeRoute> routes = search_ridge_routes(pyramid, cancellation);
  std::vector<SegmentationCandidate> ranking;
  const double min_rival_score = routes.empty() ? 0 : kMinRivalScoreRatio * routes[0].profile.score;
  std::erase_if(routes, [&](const RidgeRoute& route) {
    return route.profile.score < kMinRivalScoreRatio * min_rival_score;
  });
  const auto can_improve_ranking = [&](const RidgeRoute& route) {
    static constexpr double kMaxTrainingGain = 2.2;  // The factor by which training raises a score.
    return route.profile.score >= min_rival_score &&
           std::ranges::all_of(ranking, [&](const SegmentationCandidate& candidate) {
             return kMaxTrainingGain * route.profile.score > candidate.profile.score;
           });
  };
  while (!routes.empty() && can_improve_ranking(routes[0])) {
    const RidgeRoute primary_route = routes[0];
    // Texture and chroma blur a thin wall, so brightness is consulted too.
    const bool has_thin_walls =
        primary_route.profile.has_thin_walls ||
        std::ranges::any_of(routes, [&](const RidgeRoute& route) {
          return route.profile.has_thin_walls && route.feature_index == 0 &&
                 route.profile.score >= min_rival_score &&
                 route.get_corridor_width(0) >=
                     primary_route.get_corridor_width(0) / std::numbers::sqrt2;
        });
    routes.erase(routes.begin());
    // A continuous thin wall needs a fine level, whereas a dotted one is clearer at a coarse level.
    std::set<int> level_indices{select_level(pyramid, primary_route, kResolvedWidthCells)};
    if (has_thin_walls)
      level_indices.insert(select_level(pyramid, primary_route, kThinWallResolvedWidthCells));
    const std::vector<RidgeRoute> other_routes = routes;
    for (const int level_index : level_indices) {
      SelfTrainer trainer(pyramid, level_index, primary_route, has_thin_walls);
      routes = other_routes;
      std::erase_if(
          routes, [&](const RidgeRoute& route) { return trainer.add_route_if_consistent(route); });
      trainer.append_candidates(ranking, cancellation);
    }
  }
  std::ranges::stable_sort(ranking, std::greater(), [](const SegmentationCandidate& candidate) {
    return candidate.profile.score;
  });
  // Path seeds show which class is path, so with them a poor result is only flagged.
  if (!constraints.path_seeds.empty()) return ranking;
  // A poor segmentation that contradicts an endpoint has probably swapped path and wall.
  std::erase_if(ranking, [](const SegmentationCandidate& candidate) {
    return !candidate.profile.are_endpoints_on_path &&
           candidate.profile.quality < kMinReliableQuality;
  });
  if (!ranking.empty() && ranking[0].profile.quality < kMinAcceptedQuality) ranking.clear();
  return ranking;
}

}  // namespace wayfield::core
