#include "core/segmentation/line_filters.h"

#include <numbers>
#include <opencv2/imgproc.hpp>

namespace wayfield::core {

namespace {

/// Returns a raster of `combine(min, max, mean)`, which are statistics over all orientations of the
/// mean along the segment that extends `radius` cells to either side of each cell.
FloatRaster combine_line_means(const FloatRaster& raster, int radius, auto combine) {
  static constexpr int kOrientationCount = 8;
  static constexpr int kBlockSize = 16;  // Loops over a block of columns are vectorized.
  using Block = std::array<float, kBlockSize>;
  FloatRaster padded;
  cv::copyMakeBorder(raster, padded, radius, radius, radius, radius + kBlockSize,
                     cv::BORDER_REPLICATE);
  std::array<std::vector<int>, kOrientationCount> segments;  // Offsets in `padded`.
  for (int orientation = 0; orientation < kOrientationCount; ++orientation) {
    const double angle = std::numbers::pi * orientation / kOrientationCount;
    for (int step = -radius; step <= radius; ++step) {
      segments[orientation].push_back(cvRound(step * std::sin(angle)) * padded.cols +
                                      cvRound(step * std::cos(angle)));
    }
  }
  const float scale = 1.0F / (2 * radius + 1);
  FloatRaster result(raster.size());
  for (int y = 0; y < raster.rows; ++y) {
    for (int x = 0; x < raster.cols; x += kBlockSize) {
      const float* center = &padded(y + radius, x + radius);
      Block min;
      Block max;
      Block total{};
      min.fill(std::numeric_limits<float>::max());
      max.fill(std::numeric_limits<float>::lowest());
      for (const std::vector<int>& offsets : segments) {
        Block sum{};
        for (const int offset : offsets) {
#pragma GCC unroll 4
          for (int i = 0; i < kBlockSize; ++i) sum[i] += center[offset + i];
        }
        for (int i = 0; i < kBlockSize; ++i) {
          min[i] = std::min(min[i], sum[i]);
          max[i] = std::max(max[i], sum[i]);
          total[i] += sum[i];
        }
      }
      for (int i = 0; i < std::min(kBlockSize, raster.cols - x); ++i) {
        result(y, x + i) = scale * combine(min[i], max[i], total[i] / kOrientationCount);
      }
    }
  }
  return result;
}

}  // namespace

FloatRaster compute_max_line_mean(const FloatRaster& raster, int radius) {
  return combine_line_means(raster, radius, [](float, float max, float) { return max; });
}

FloatRaster smooth_along_lines(const FloatRaster& raster, int radius) {
  // On a line, one extreme is the mean along it, and the other nearly cancels the overall mean.
  return combine_line_means(raster, radius,
                            [](float min, float max, float mean) { return min + max - mean; });
}

FloatRaster compute_ridge_strength(const FloatRaster& raster, const Mask& valid_mask, int radius) {
  static constexpr double kRegionSigmaRadii = 4;
  // The weight of the whole raster's typical height, which applies where there are no ridges.
  static constexpr double kGlobalWeight = 0.1;
  FloatRaster heights;
  cv::morphologyEx(raster, heights, cv::MORPH_TOPHAT, Mask(2 * radius + 1, 2 * radius + 1, 1));
  heights.setTo(0, ~valid_mask);
  heights /= cv::mean(heights)[0] + std::numeric_limits<float>::min();
  // The typical height is the Lehmer mean, in which the ridges outweigh the area between them.
  const FloatRaster squares = heights.mul(heights);
  const auto compute_regional_mean = [&](const FloatRaster& values) {
    return FloatRaster(apply_gaussian_blur(values, kRegionSigmaRadii * radius) +
                       (kGlobalWeight * cv::mean(values)[0] + std::numeric_limits<float>::min()));
  };
  return heights.mul(compute_regional_mean(squares)) / compute_regional_mean(squares.mul(heights));
}

FloatRaster apply_gaussian_blur(const FloatRaster& raster, double sigma) {
  static constexpr double kMaxDirectSigmaCells = 4;
  FloatRaster result;
  if (sigma <= kMaxDirectSigmaCells) {
    cv::GaussianBlur(raster, result, {}, sigma);
    return result;
  }
  cv::pyrDown(raster, result);
  cv::resize(apply_gaussian_blur(result, sigma / 2), result, raster.size());
  return result;
}

}  // namespace wayfield::core
