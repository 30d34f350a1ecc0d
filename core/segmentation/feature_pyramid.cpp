#include "core/segmentation/feature_pyramid.h"

#include <opencv2/imgproc.hpp>

#include "core/raster/morphology.h"
#include "core/raster/statistics.h"
#include "core/segmentation/line_filters.h"
#include "core/segmentation/pixel_classifier.h"

namespace wayfield::core {
namespace {

/// The shortest side of a downsampled level. A smaller level cannot resolve a maze.
constexpr int kMinLevelSizeCells = 64;

/// The brightness that is added to a divisor, so that noise in dark cells is not amplified.
constexpr double kBrightnessEpsilon = 0.05;

/// Averages blocks of 2 x 2 cells. An odd last row or column is discarded.
cv::Mat downsample_by_two(const cv::Mat& raster) {
  cv::Mat result;
  cv::resize(raster(cv::Rect(0, 0, raster.cols / 2 * 2, raster.rows / 2 * 2)), result,
             raster.size() / 2, 0, 0, cv::INTER_AREA);
  return result;
}

FloatRaster convert_to_float(const cv::Mat& band, double scale) {
  FloatRaster result;
  band.convertTo(result, CV_32F, scale);
  return result;
}

SegmentationConstraints downscale_constraints(SegmentationConstraints constraints, int factor) {
  const auto downscale_point = [&](Point point) { return point * (1.0 / factor); };
  if (constraints.entrance) constraints.entrance = downscale_point(*constraints.entrance);
  GeometryCollection region_and_exits{
      std::move(constraints.region_of_interest), {}, std::move(constraints.exits)};
  for (GeometryCollection* geometries :
       {&region_and_exits, &constraints.path_seeds, &constraints.wall_seeds}) {
    transform_vertices(*geometries, downscale_point);
  }
  constraints.region_of_interest = std::move(region_and_exits.polygons);
  constraints.exits = std::move(region_and_exits.points);
  return constraints;
}

/// Returns the collar of zeros around a rotated or clipped image. A rectangular black frame is not
/// a collar, since it may be the maze's outer wall.
Mask find_nodata_collar(const FloatRaster& brightness) {
  // The hull's area as a fraction of its bounding box, above which it is considered a rectangle.
  static constexpr double kMinRectangularity = 0.95;
  const std::vector<Cell> hull = compute_mask_convex_hull(brightness != 0);
  Mask mask = Mask::zeros(brightness.size());
  if (hull.empty()) return mask;
  if (cv::contourArea(hull) >
      kMinRectangularity * (cv::boundingRect(hull) - cv::Size(1, 1)).area()) {
    return mask;
  }
  cv::fillConvexPoly(mask, hull, kSet);
  return ~mask;
}

/// Adds ExG, the green-red difference and, given a fourth band, NDVI. All are ratios, and so are
/// nearly invariant to illumination.
void add_color_features(const std::vector<cv::Mat>& bands, double white_point,
                        FeatureLevel& level) {
  const FloatRaster red = convert_to_float(bands[0], 1 / white_point);
  const FloatRaster green = convert_to_float(bands[1], 1 / white_point);
  const FloatRaster blue = convert_to_float(bands[2], 1 / white_point);
  const FloatRaster intensity = level.brightness + kBrightnessEpsilon;
  level.excess_green = (2 * green - red - blue) / intensity;
  level.features.push_back({level.excess_green, -1});
  level.features.push_back({(green - red) / intensity, -1});
  if (bands.size() > 3) {
    const FloatRaster infrared = convert_to_float(bands[3], 1 / white_point);
    level.features.push_back(
        {(infrared - red) / FloatRaster(infrared + red + kBrightnessEpsilon), -1});
  }
}

/// Returns `chroma` with the fine detail of `lightness`, scaled by their local regression slope.
/// This is pansharpening, and restores the edges that JPEG chroma subsampling blurs.
FloatRaster sharpen_chroma(const FloatRaster& chroma, const FloatRaster& lightness) {
  static constexpr double kChromaBlurSigmaCells = 1.2;
  static constexpr double kSlopeRegularization = 6e-4;
  const auto compute_local_mean = [](const FloatRaster& raster) {
    return apply_gaussian_blur(raster, 2 * kChromaBlurSigmaCells);
  };
  const FloatRaster blurred = apply_gaussian_blur(lightness, kChromaBlurSigmaCells);
  const FloatRaster variation = blurred - compute_local_mean(blurred);
  const FloatRaster slope =
      compute_local_mean(variation.mul(chroma - compute_local_mean(chroma))) /
      FloatRaster(compute_local_mean(variation.mul(variation)) + kSlopeRegularization);
  return chroma + slope.mul(lightness - blurred);
}

/// Returns the distance of each cell from the median of its neighborhood, in the space of
/// `features`. Unlike each feature, it is high on a narrow path both in sunlight and in shadow.
FloatRaster compute_color_deviation(std::span<const FeatureMap> features, const Mask& valid_mask) {
  static constexpr double kSampleStrideCells = 4;
  static constexpr int kMedianKernelSize = 5;  // The largest that OpenCV supports for floats.
  static constexpr double kMinVariance = 1e-5;
  static constexpr double kNoiseDeviation = 2;  // The result is logarithmic above this distance.
  FloatRaster sum = FloatRaster::zeros(valid_mask.size());
  for (const FeatureMap& feature : features) {
    FloatRaster median;
    cv::resize(feature.values, median,
               {cvCeil(sum.cols / kSampleStrideCells), cvCeil(sum.rows / kSampleStrideCells)}, 0, 0,
               cv::INTER_NEAREST_EXACT);
    cv::medianBlur(median, median, kMedianKernelSize);
    cv::resize(apply_gaussian_blur(median, 1), median, sum.size());
    const FloatRaster deviation = feature.values - median;
    const FloatRaster squares = deviation.mul(deviation);
    sum += squares / (quantile(sample_masked_values(squares, valid_mask), 0.5) + kMinVariance);
  }
  cv::sqrt(sum, sum);
  cv::log(sum + kNoiseDeviation, sum);
  return sum;
}

/// Returns path scores from a classifier that is trained on the seeds and endpoints alone. Without
/// wall seeds, the whole level is the negative class.
FloatRaster compute_seed_similarity(const FeatureLevel& level) {
  const cv::Size size = level.valid_mask.size();
  const SegmentationConstraints& constraints = level.constraints;
  std::vector<FloatRaster> feature_maps;
  feature_maps.reserve(level.features.size());
  for (const FeatureMap& feature : level.features) feature_maps.push_back(feature.values);
  GeometryCollection path_samples = constraints.path_seeds;
  path_samples.points.append_range(constraints.get_endpoints());
  return fit_quadratic_classifier(level, feature_maps, rasterize(path_samples, size, 1),
                                  constraints.wall_seeds.empty()
                                      ? level.valid_mask
                                      : rasterize(constraints.wall_seeds, size, 0));
}

}  // namespace

ImagePyramid::ImagePyramid(const MultibandImage& image, SegmentationConstraints constraints)
    : kind_(image.kind), constraints_(std::move(constraints)) {
  static constexpr double kWhitePointQuantile = 0.99;
  static constexpr double kMinWhitePoint = 1e-30;  // Prevents division by zero.
  ImageLevel level{image.bands, {}, {}};
  const FloatRaster brightness = compute_brightness(level.bands);
  level.valid_mask = image.valid_mask & ~find_nodata_collar(brightness);
  if (kind_ == MultibandImage::Kind::elevation) {
    // Nodata is stored as 0, and the filters would spread that step into the cells beside it.
    level.bands[0] = brightness.clone();
    level.bands[0].setTo(cv::mean(brightness, level.valid_mask), ~level.valid_mask);
  } else {
    white_point_ =
        std::max(quantile(sample_masked_values(brightness, level.valid_mask), kWhitePointQuantile),
                 kMinWhitePoint);
    level.mean_squared_brightness = brightness.mul(brightness, 1 / (white_point_ * white_point_));
  }
  levels_.push_back(level);
  while (std::min(level.valid_mask.cols, level.valid_mask.rows) >= 2 * kMinLevelSizeCells) {
    for (cv::Mat& band : level.bands) band = downsample_by_two(band);
    if (!level.mean_squared_brightness.empty()) {
      level.mean_squared_brightness = downsample_by_two(level.mean_squared_brightness);
    }
    level.valid_mask = downsample_by_two(level.valid_mask) == kSet;
    levels_.push_back(level);
  }
}

FloatRaster ImagePyramid::compute_brightness(const std::vector<cv::Mat>& bands) const {
  if (kind_ != MultibandImage::Kind::color) return convert_to_float(bands[0], 1 / white_point_);
  FloatRaster sum;
  cv::add(bands[0], bands[1], sum, cv::noArray(), CV_32F);
  cv::addWeighted(sum, 1 / (3 * white_point_), bands[2], 1 / (3 * white_point_), 0, sum, CV_32F);
  return sum;
}

FeatureLevel ImagePyramid::compute_features(int level_index) const {
  static constexpr double kTextureSigmaCells = 0.7;
  // Low texture also marks the inside of a smooth wall, between its two edges.
  static constexpr double kSmoothPathPrior = 0.75;

  const ImageLevel& source = levels_[level_index];
  FeatureLevel level{1 << level_index,
                     {},
                     {},
                     {},
                     source.valid_mask.clone(),
                     downscale_constraints(constraints_, 1 << level_index)};
  if (!level.constraints.region_of_interest.empty()) {
    level.valid_mask &=
        rasterize({level.constraints.region_of_interest, {}, {}}, level.valid_mask.size(), 0);
  }
  if (kind_ == MultibandImage::Kind::elevation) {
    level.features.push_back({compute_brightness(source.bands), -1});
    return level;
  }
  level.brightness = clamp_raster(compute_brightness(source.bands), 0);
  FloatRaster lightness;  // The square root reduces the effect of shadows on contrast.
  cv::sqrt(level.brightness, lightness);
  level.features.push_back({lightness, 1});
  if (kind_ == MultibandImage::Kind::color) add_color_features(source.bands, white_point_, level);

  if (level_index == 0) {
    for (FeatureMap& feature : std::span(level.features).subspan(1))
      feature.values = sharpen_chroma(feature.values, lightness);
  }
  level.features.push_back({compute_color_deviation(level.features, level.valid_mask), 1});

  // Texture: the coefficient of variation is higher in foliage than on paths.
  const FloatRaster mean = level_index > 0
                               ? level.brightness
                               : apply_gaussian_blur(level.brightness, kTextureSigmaCells);
  const FloatRaster mean_square =
      level_index > 0 ? source.mean_squared_brightness
                      : apply_gaussian_blur(source.mean_squared_brightness, kTextureSigmaCells);
  FloatRaster stddev;
  cv::sqrt(clamp_raster(mean_square - mean.mul(mean), 0), stddev);
  level.features.push_back(
      {apply_gaussian_blur(stddev / FloatRaster(mean + kBrightnessEpsilon), kTextureSigmaCells), -1,
       kSmoothPathPrior});
  if (!level.constraints.path_seeds.empty() || level.constraints.entrance)
    level.features.push_back({compute_seed_similarity(level), 1});
  return level;
}

}  // namespace wayfield::core
