// A pixel classifier: ridge regression on quadratic features.
#pragma once

#include <span>

#include "core/segmentation/feature_pyramid.h"

namespace wayfield::core {

// A path score is about 1 on typical path, and -1 on typical wall.

/// A cell whose path score is nearer to 0 than this margin may belong to either class.
inline constexpr float kPathScoreMargin = 0.3F;

/// A cell with at least this path score is clearly path.
inline constexpr float kClearPathScore = 0.55F;

/// The magnitude to which path scores are clamped, so that outliers do not dominate.
inline constexpr float kMaxPathScore = 1.5F;

/// Returns path scores that are fitted
/// to the two sample masks and to the seeds and endpoints of `level`. The model is quadratic in
/// `feature_maps`, so paths may be both brighter and darker than walls.
[[nodiscard]] FloatRaster fit_quadratic_classifier(const FeatureLevel& level,
                                                   std::span<const FloatRaster> feature_maps,
                                                   const Mask& path_samples,
                                                   const Mask& wall_samples);

}  // namespace wayfield::core
