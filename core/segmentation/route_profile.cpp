// A constant whose name ends in Widths is in corridor widths.
#include "core/segmentation/route_profile.h"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <opencv2/imgproc.hpp>
#include <ranges>

#include "core/raster/statistics.h"
#include "core/segmentation/pixel_classifier.h"

namespace wayfield::core {
namespace {

constexpr int kSamplesPerCell = 2;

/// Returns the number of samples from the middle of a cross section to its zero crossing in
/// `direction` (1 or -1), or to its end.
float find_edge_offset(const FloatRaster& section, int direction) {
  const int middle = section.cols / 2;
  if (section(middle) <= 0) return 0;
  for (int offset = 1; offset <= middle; ++offset) {
    const float value = section(middle + direction * offset);
    if (value <= 0) return offset + value / (section(middle + direction * (offset - 1)) - value);
  }
  return middle;
}

double compute_median(const FloatRaster& values) {
  return quantile({values.begin(), values.end()}, 0.5);
}

/// Returns the fraction of the sides of `sections` on which path resumes within half of
/// `corridor_width` from the edge of the corridor.
double compute_thin_wall_fraction(const FloatRaster& sections, double corridor_width) {
  const int middle = sections.cols / 2;
  int thin_wall_count = 0;
  for (int row = 0; row < sections.rows; ++row) {
    for (const int direction : {-1, 1}) {
      const int edge = cvCeil(find_edge_offset(sections.row(row), direction));
      const int end = std::min(middle, edge + cvRound(kSamplesPerCell * corridor_width / 2));
      for (int offset = edge + 1; edge > 0 && offset <= end; ++offset) {
        if (sections(row, middle + direction * offset) > 0) {
          ++thin_wall_count;
          break;
        }
      }
    }
  }
  return thin_wall_count / (2.0 * sections.rows);
}

double compute_variance(const FloatRaster& values) {
  cv::Scalar mean;
  cv::Scalar stddev;
  cv::meanStdDev(values, mean, stddev);
  return stddev[0] * stddev[0];
}

/// Returns Otsu's separability: the fraction of the variance that the sign explains. It is 1 for
/// two constant values.
double compute_separability(const FloatRaster& sections) {
  FloatRaster class_means(sections.size(), cv::mean(sections, sections <= 0)[0]);
  class_means.setTo(cv::mean(sections, sections > 0), sections > 0);
  return compute_variance(class_means) / compute_variance(sections);
}

/// Returns the correlation of `sections` with their mean section.
double compute_uniformity(const FloatRaster& sections) {
  FloatRaster mean_section;
  cv::reduce(sections, mean_section, 0, cv::REDUCE_AVG);
  return std::sqrt(compute_variance(mean_section) / compute_variance(sections));
}

/// Returns 1 if all `widths` equal `median_width`, and less the more they vary.
double compute_width_consistency(const FloatRaster& widths, double median_width) {
  static constexpr double kToleranceWidths = 0.4;
  const FloatRaster errors = (widths - median_width) / (kToleranceWidths * median_width);
  FloatRaster weights;
  cv::exp(-errors.mul(errors), weights);
  return std::sqrt(cv::mean(weights)[0]);
}

/// Returns 1 if the middle of every section is clearly path, and less for each gap.
double compute_continuity(const FloatRaster& sections) {
  static constexpr double kGapPenalty = 5;
  return 1 / (1 + kGapPenalty * cv::mean(clamp_raster(
                                    kClearPathScore - sections.col(sections.cols / 2), 0))[0]);
}

/// Returns 1 if the left and right walls in `sections` have the same mean, and less the more they
/// differ, as they do along the edge of a field.
double compute_symmetry(const FloatRaster& sections) {
  static constexpr double kAsymmetryPenalty = 1.5;
  const int wall_column_count = std::max(1, sections.cols / 4);
  const double half_difference =
      (cv::mean(sections.colRange(0, wall_column_count))[0] -
       cv::mean(sections.colRange(sections.cols - wall_column_count, sections.cols))[0]) /
      2;
  const double side_variance = half_difference * half_difference;
  return 1 / (1 + kAsymmetryPenalty * side_variance /
                      (compute_variance(sections) + std::numeric_limits<float>::epsilon()));
}

/// Returns the support, from 0 to 1, that `endpoint` gives to the path class of `profile`. The
/// first value is high on any path. The second is high only in a corridor, with a wall nearby.
std::pair<double, double> compute_endpoint_support(const FloatRaster& values, Point endpoint,
                                                   double tolerance, const RouteProfile& profile) {
  const double clear_path_height =
      (profile.path_value - profile.wall_value) * (1 + kClearPathScore) / 2;
  const int radius = cvCeil(profile.corridor_width + tolerance);
  const cv::Rect window = get_extent(values) & cv::Rect(to_cell(endpoint) - Cell(radius, radius),
                                                        cv::Size(2 * radius + 1, 2 * radius + 1));
  if (window.empty()) return {};
  const auto compute_support = [&](double wall_value) {
    double max_support = 0;
    for (Cell cell = window.tl(); cell.y < window.br().y; ++cell.y) {
      for (cell.x = window.x; cell.x < window.br().x; ++cell.x) {
        const double error =
            std::max(0.0, distance(endpoint, get_cell_center(cell)) - 0.5) / tolerance;
        const double height = std::min(1.0, (values(cell) - wall_value) / clear_path_height);
        max_support = std::max(max_support, height / (1 + error * error));
      }
    }
    return max_support;
  };
  double local_minimum = 0;
  cv::minMaxLoc(values(window), &local_minimum);
  return {compute_support(profile.wall_value), compute_support(local_minimum)};
}

/// Returns 1 if the entrance and an exit are in corridors. Each one that is far from any path
/// halves the result. Sets `profile.are_endpoints_on_path`.
double evaluate_endpoints(const FeatureLevel& level, const FloatRaster& values,
                          RouteProfile& profile) {
  static constexpr double kClickErrorWidths = 0.3;  // In addition to one cell of the image.
  const double tolerance =
      kClickErrorWidths * profile.corridor_width + 1.0 / level.downsample_factor;
  const auto get_support = [&](Point endpoint) {
    return compute_endpoint_support(values, endpoint, tolerance, profile);
  };
  const SegmentationConstraints& constraints = level.constraints;
  std::vector<std::pair<double, double>> supports;
  if (constraints.entrance) supports.push_back(get_support(*constraints.entrance));
  if (!constraints.exits.empty())
    supports.push_back(std::ranges::max(constraints.exits | std::views::transform(get_support)));
  double factor = 1;
  for (const auto& [path_support, corridor_support] : supports) {
    factor *= (1 + std::midpoint(path_support, corridor_support)) / 2;
    if (path_support < (1 + kClearPathScore) / 2) profile.are_endpoints_on_path = false;
  }
  return factor;
}

/// Returns the prior, up to 1, of the assignment of path and wall in `sections`. The other two
/// matrices hold the first feature and the excess green at the same points.
double compute_polarity_prior(const FeatureLevel& level, const FloatRaster& sections,
                              const FloatRaster& base_sections, const FloatRaster& green_sections) {
  static constexpr double kVegetationExcessGreen = 0.1;
  static constexpr double kGreenPathPenalty = 0.3;
  static constexpr double kUnsupportedPolarityPrior = 0.3;
  const auto compute_class_means = [&](const FloatRaster& samples) {
    return std::pair(cv::mean(samples, sections > 0)[0], cv::mean(samples, sections <= 0)[0]);
  };
  double prior = 1;
  bool has_green_walls = false;
  if (!green_sections.empty()) {
    // Paths can be grass, but are more often less green than their walls.
    const auto [path_mean, wall_mean] = compute_class_means(green_sections);
    prior -= kGreenPathPenalty *
             std::clamp((path_mean - std::max(0.0, wall_mean)) / kVegetationExcessGreen, 0.0, 1.0);
    has_green_walls = wall_mean > kVegetationExcessGreen;
  }
  if (level.constraints.entrance || has_green_walls) return prior;
  // Ink lines resemble corridors, so without an endpoint, paths are taken to be light or low.
  const auto [path_mean, wall_mean] = compute_class_means(base_sections);
  return level.features[0].usual_path_sign * (path_mean - wall_mean) > 0
             ? prior
             : kUnsupportedPolarityPrior * prior;
}

}  // namespace

Polyline smooth_route(std::span<const Cell> route, double sigma) {
  std::vector<cv::Point2d> points(route.begin(), route.end());
  cv::GaussianBlur(points, points, {0, 1}, sigma, 0, cv::BORDER_REPLICATE);
  Polyline line;
  double length = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (i > 0) length += cv::norm(points[i] - points[i - 1]);
    if (length >= static_cast<double>(line.size())) {
      line.push_back({points[i].x + 0.5, points[i].y + 0.5});
    }
  }
  return line;
}

FloatRaster sample_cross_sections(const FloatRaster& raster, const Polyline& line, double radius) {
  const int middle = cvCeil(radius * kSamplesPerCell);
  FloatRaster sections(std::max(0, static_cast<int>(line.size()) - 2), 2 * middle + 1);
  for (int row = 0; row < sections.rows; ++row) {
    const Point tangent = line[row + 2] - line[row];
    const Point step = Point{-tangent.y, tangent.x} *
                       (1 / (kSamplesPerCell * std::max(distance({}, tangent), 1.0)));
    for (int column = 0; column < sections.cols; ++column) {
      const Point point = line[row + 1] + step * (column - middle);
      const double x = std::clamp(point.x - 0.5, 0.0, raster.cols - 1.0);
      const double y = std::clamp(point.y - 0.5, 0.0, raster.rows - 1.0);
      const auto interpolate_row = [&](int index) {
        return std::lerp(raster(index, cvFloor(x)), raster(index, cvCeil(x)), x - cvFloor(x));
      };
      sections(row, column) =
          std::lerp(interpolate_row(cvFloor(y)), interpolate_row(cvCeil(y)), y - cvFloor(y));
    }
  }
  return sections;
}

RouteProfile measure_route_profile(const FeatureLevel& level, const FloatRaster& values,
                                   std::span<const Cell> route, double search_radius) {
  static constexpr double kMinThinWallFraction = 0.4;
  static constexpr double kNoiseSeparability = 2 / std::numbers::pi;
  static constexpr double kHalfScoreLengthWidths = 8;
  if (route.empty()) return {};
  const Polyline line = smooth_route(route, search_radius / 2);
  FloatRaster sections = sample_cross_sections(values, line, search_radius);
  if (sections.empty()) return {};
  const int middle = sections.cols / 2;
  const auto compute_median_minimum = [&](int first_column) {
    FloatRaster minima;
    cv::reduce(sections.colRange(first_column, first_column + middle + 1), minima, 1,
               cv::REDUCE_MIN);
    return compute_median(minima);
  };
  RouteProfile profile{
      .path_value = compute_median(sections.col(middle)),
      .wall_value = std::midpoint(compute_median_minimum(0), compute_median_minimum(middle))};
  if (!(profile.path_value > profile.wall_value)) return {};
  sections = clamp_raster((2 * sections - (profile.path_value + profile.wall_value)) /
                              (profile.path_value - profile.wall_value),
                          -kMaxPathScore, kMaxPathScore);

  FloatRaster widths(sections.rows, 1);
  for (int row = 0; row < sections.rows; ++row) {
    widths(row) =
        (find_edge_offset(sections.row(row), -1) + find_edge_offset(sections.row(row), 1)) /
        kSamplesPerCell;
  }
  const double width = profile.corridor_width = compute_median(widths);
  if (width <= 0) return {};
  profile.has_thin_walls = compute_thin_wall_fraction(sections, width) > kMinThinWallFraction;

  // The strip covers the corridor, and half as much on either side.
  const int strip_radius = std::min(middle, cvCeil(kSamplesPerCell * (width + 1)));
  const cv::Range strip_columns(middle - strip_radius, middle + strip_radius + 1);
  const FloatRaster strip = sections.colRange(strip_columns);
  const double endpoint_factor = evaluate_endpoints(level, values, profile);
  // Either statistic rules out noise. Thin walls are not uniform, but drawn ones are separable.
  const double separability = compute_separability(strip);
  const double significance = std::max(
      compute_uniformity(strip), (separability - kNoiseSeparability) / (1 - kNoiseSeparability));
  profile.quality = separability * significance * compute_width_consistency(widths, width) *
                    compute_continuity(strip) * endpoint_factor *
                    std::min(1.0, search_radius / width);
  const auto sample_strip = [&](const FloatRaster& raster) {
    return raster.empty()
               ? raster
               : FloatRaster(
                     sample_cross_sections(raster, line, search_radius).colRange(strip_columns));
  };
  const FloatRaster base_strip = sample_strip(level.features[0].values);
  const FloatRaster green_strip = sample_strip(level.excess_green);
  profile.quality *= compute_polarity_prior(level, strip, base_strip, green_strip);
  const double symmetry = std::min(compute_symmetry(base_strip),
                                   green_strip.empty() ? 1 : compute_symmetry(green_strip));
  const double length_widths = sections.rows / (width + 1);
  profile.score = profile.quality * symmetry *
                  (profile.are_endpoints_on_path ? 1 : endpoint_factor) * length_widths /
                  (length_widths + kHalfScoreLengthWidths);
  return profile;
}

}  // namespace wayfield::core
