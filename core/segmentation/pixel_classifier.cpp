#include "core/segmentation/pixel_classifier.h"

#include <opencv2/imgproc.hpp>

#include "core/raster/morphology.h"
#include "core/raster/statistics.h"

namespace wayfield::core {
namespace {

/// The monomials of degree 0 to 2 in `feature_maps`, standardized over `sample_mask`.
class QuadraticBasis {
 public:
  QuadraticBasis(std::span<const FloatRaster> feature_maps, const Mask& sample_mask) {
    static constexpr double kMinStddev = 1e-6;
    // Z-scores are clamped because a quadratic can change sign far outside its training range.
    static constexpr float kMaxZScore = 3;
    for (const FloatRaster& feature_map : feature_maps) {
      cv::Scalar mean;
      cv::Scalar stddev;
      cv::meanStdDev(feature_map, mean, stddev, sample_mask);
      const FloatRaster z_scores = (feature_map - mean[0]) / std::max(stddev[0], kMinStddev);
      factors_.push_back(clamp_raster(z_scores, -kMaxZScore, kMaxZScore));
    }
    factors_.emplace_back(sample_mask.size(), 1.0F);
  }

  [[nodiscard]] int term_count() const {
    return static_cast<int>(factors_.size() * (factors_.size() + 1) / 2);
  }

  /// Returns a matrix with one row per cell and one column per term.
  [[nodiscard]] cv::Mat1d build_design_matrix(std::span<const Cell> cells) const {
    cv::Mat1d matrix(static_cast<int>(cells.size()), term_count());
    double* element = matrix[0];
    for (const Cell cell : cells) {
      for (std::size_t i = 0; i < factors_.size(); ++i) {
        for (std::size_t j = 0; j <= i; ++j) *element++ = factors_[i](cell) * factors_[j](cell);
      }
    }
    return matrix;
  }

  /// Returns, for every cell, the sum of the terms multiplied by `coefficients`.
  [[nodiscard]] FloatRaster evaluate_polynomial(const cv::Mat1d& coefficients) const {
    static constexpr int kStripRowCount = 128;  // A strip fits in the CPU cache.
    FloatRaster sum = FloatRaster::zeros(factors_[0].size());
    for (int y = 0; y < sum.rows; y += kStripRowCount) {
      const cv::Rect strip = cv::Rect(0, y, sum.cols, kStripRowCount) & get_extent(sum);
      FloatRaster inner_sum;
      int term_index = 0;
      for (std::size_t i = 0; i < factors_.size(); ++i) {
        factors_[0](strip).convertTo(inner_sum, CV_32F, coefficients(term_index++));
        for (std::size_t j = 1; j <= i; ++j) {
          cv::scaleAdd(factors_[j](strip), coefficients(term_index++), inner_sum, inner_sum);
        }
        cv::accumulateProduct(inner_sum, factors_[i](strip), sum(strip));
      }
    }
    return sum;
  }

 private:
  std::vector<FloatRaster> factors_;  ///< The standardized features, then the constant 1.
};

}  // namespace

FloatRaster fit_quadratic_classifier(const FeatureLevel& level,
                                     std::span<const FloatRaster> feature_maps,
                                     const Mask& path_samples, const Mask& wall_samples) {
  static constexpr std::size_t kMaxSampleCount = 2000;  // Per mask.
  // Relative to a sample mask. It is low because seeds are mostly put on atypical cells.
  static constexpr double kSeedWeight = 0.1;
  static constexpr double kSeedRadiusCells = 1;
  static constexpr double kRidgeLambda = 0.01;

  const QuadraticBasis basis(feature_maps, path_samples | wall_samples);
  cv::Mat1d normal_matrix = cv::Mat1d::eye(basis.term_count(), basis.term_count()) * kRidgeLambda;
  cv::Mat1d right_hand_side = cv::Mat1d::zeros(basis.term_count(), 1);
  const auto add_training_samples = [&](const Mask& sample_mask, double label, double weight) {
    const std::vector<Cell> cells = find_set_cells(sample_mask & level.valid_mask);
    if (cells.empty()) return;
    std::vector<Cell> samples;
    for (std::size_t i = 0; i < cells.size(); i += 1 + cells.size() / kMaxSampleCount) {
      samples.push_back(cells[i]);
    }
    const cv::Mat1d design_matrix = basis.build_design_matrix(samples);
    // A general matrix product would start the BLAS thread pool, which then busy-waits.
    cv::Mat1d gram_matrix;
    cv::Mat1d term_means;
    cv::mulTransposed(design_matrix, gram_matrix, true, cv::noArray(), weight / design_matrix.rows);
    cv::reduce(design_matrix, term_means, 0, cv::REDUCE_AVG);
    normal_matrix += gram_matrix;
    right_hand_side += term_means.t() * (label * weight);
  };
  add_training_samples(path_samples, 1, 1);
  add_training_samples(wall_samples, -1, 1);
  add_training_samples(
      rasterize(level.constraints.path_seeds, path_samples.size(), kSeedRadiusCells), 1,
      kSeedWeight);
  add_training_samples(
      rasterize(level.constraints.wall_seeds, path_samples.size(), kSeedRadiusCells), -1,
      kSeedWeight);
  // An endpoint is a sample of path too, but may have missed it.
  const GeometryCollection endpoints{{}, {}, level.constraints.get_endpoints()};
  add_training_samples(rasterize(endpoints, path_samples.size(), kSeedRadiusCells), 1,
                       kSeedWeight / 2);
  cv::Mat1d coefficients;
  cv::solve(normal_matrix, right_hand_side, coefficients, cv::DECOMP_CHOLESKY);
  return clamp_raster(basis.evaluate_polynomial(coefficients), -kMaxPathScore, kMaxPathScore);
}

}  // namespace wayfield::core
