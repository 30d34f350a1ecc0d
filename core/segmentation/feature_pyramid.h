// An image pyramid with per-pixel features: brightness, excess green (ExG), green-red difference,
// NDVI, deviation from the local color, texture, and similarity to the annotated paths.
#pragma once

#include <vector>

#include "core/segmentation/image.h"

namespace wayfield::core {

struct FeatureMap {
  FloatRaster values;
  /// 1 if paths usually have higher values than walls, -1 if lower.
  int usual_path_sign = 1;
  double prior = 1;  ///< Up to 1: the weight of the hypothesis that the usual sign marks paths.
};

/// The features of one pyramid level. Coarse levels average out leaves, noise and crop rows.
struct FeatureLevel {
  int downsample_factor = 1;         ///< Image cells per level cell, along each axis.
  std::vector<FeatureMap> features;  ///< In the same order at every level.
  FloatRaster brightness;    ///< About 1 in the brightest cells. Empty for an elevation image.
  FloatRaster excess_green;  ///< Empty except for a color image.
  Mask valid_mask;           ///< The cells that have data and are in the region of interest.
  SegmentationConstraints constraints;  ///< In this level's cell coordinates.

  [[nodiscard]] bool has_entrance_and_exit() const {
    return constraints.entrance && !constraints.exits.empty();
  }
};

/// An image at successively halved resolutions. Level 0 has the full resolution.
class ImagePyramid {
 public:
  ImagePyramid(const MultibandImage& image, SegmentationConstraints constraints);

  [[nodiscard]] int level_count() const { return static_cast<int>(levels_.size()); }
  [[nodiscard]] std::size_t get_cell_count(int level_index) const {
    return levels_[level_index].valid_mask.total();
  }
  [[nodiscard]] FeatureLevel compute_features(int level_index) const;

 private:
  struct ImageLevel {
    std::vector<cv::Mat> bands;
    FloatRaster mean_squared_brightness;  ///< Preserves the variance within each cell.
    Mask valid_mask;
  };

  [[nodiscard]] FloatRaster compute_brightness(const std::vector<cv::Mat>& bands) const;

  MultibandImage::Kind kind_;
  SegmentationConstraints constraints_;
  double white_point_ = 1;  ///< The band value that is normalized to 1.
  std::vector<ImageLevel> levels_;
};

}  // namespace wayfield::core
