#include "core/survey/mean_estimator.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/parallel.h"
#include "core/overlay/polygon_clip.h"
#include "core/voronoi/voronoi_diagram.h"

namespace wayfield::core {
namespace {

/// With fewer points, a plane would leave too few degrees of freedom.
constexpr std::size_t kMinPlaneFitPointCount = 8;

double sum_products(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double sum_elements(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

Point compute_region_centroid(const Region& region) {
  const Point origin = region.bounds().center();
  Point moment;
  for (const auto& [from, to] : region.edges()) {
    moment = moment + ((from - origin) + (to - origin)) * cross(from - origin, to - origin);
  }
  return origin + moment * (1 / (6 * region.area()));
}

/// Returns a positive area for each of `points`.
std::vector<double> compute_voronoi_areas(std::span<const Point> points, const Region& region,
                                          const CancellationToken& cancellation) {
  constexpr std::size_t kGrainSize = 1024;
  const VoronoiDiagram diagram({points.begin(), points.end()},
                               {.clip_box = region.bounds().expanded_by(1)}, cancellation);
  const PointInPolygonIndex point_index(region.polygons());
  const double tolerance = std::max(1e-7, rounding_tolerance(region.bounds()));
  std::vector<double> cell_areas(points.size());
  const auto measure_cell = [&](std::size_t index) {
    cancellation.throw_if_cancelled();
    Ring cell = diagram.get_cell(index);
    if (!cell.empty())
      cell_areas[index] = area(clip(region, std::move(cell), tolerance, &point_index));
  };
  parallel_for(points.size(), measure_cell, kGrainSize);

  std::vector<double> group_sizes(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) ++group_sizes[diagram.get_representative(i)];
  std::vector<double> areas;
  areas.reserve(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    const std::size_t representative = diagram.get_representative(i);
    areas.push_back(
        std::max(cell_areas[representative] / group_sizes[representative], tolerance * tolerance));
  }
  return areas;
}

}  // namespace

MeanEstimator::MeanEstimator(std::vector<double> weights) : weights_(std::move(weights)) {
  const double sum = sum_elements(weights_);
  for (double& weight : weights_) weight /= sum;
}

MeanEstimator MeanEstimator::create_simple_random(std::vector<double> weights) {
  return MeanEstimator(std::move(weights));
}

MeanEstimator MeanEstimator::create_design_based(std::span<const Point> points,
                                                 std::vector<double> design_weights,
                                                 const CancellationToken& cancellation) {
  MeanEstimator estimator(std::move(design_weights));
  if (points.size() < LocalNeighborhoods::kMinPointCount) return estimator;
  const std::vector<double>& weights = estimator.weights_;
  const LocalNeighborhoods& neighborhoods =
      estimator.neighborhoods_.emplace(points, weights, cancellation);
  estimator.bias_correction_ = sum_products(weights, weights) /
                               sum_elements(neighborhoods.compute_expected_variances(weights));
  return estimator;
}

MeanEstimator MeanEstimator::create_voronoi_weighted(std::span<const Point> points,
                                                     const Region& region,
                                                     const CancellationToken& cancellation) {
  MeanEstimator estimator(compute_voronoi_areas(points, region, cancellation));
  if (points.size() < LocalNeighborhoods::kMinPointCount) return estimator;
  const std::vector<double> ones(points.size(), 1);
  const LocalNeighborhoods& neighborhoods =
      estimator.neighborhoods_.emplace(points, ones, cancellation);

  estimator.add_trend_component(ones, 1, 0);
  if (points.size() >= kMinPlaneFitPointCount) {
    // Collinear points do not determine the slope across their line.
    const double min_norm = 1e-4 * std::sqrt(region.area() * static_cast<double>(points.size()));
    const Point centroid = compute_region_centroid(region);
    for (const double Point::* axis : {&Point::x, &Point::y}) {
      std::vector<double> offsets;
      offsets.reserve(points.size());
      for (const Point point : points) offsets.push_back(point.*axis - centroid.*axis);
      estimator.add_trend_component(std::move(offsets), 0, min_norm);
    }
  }
  const std::vector<double>& weights = estimator.weights_;
  double expected_estimate = sum_products(
      weights, estimator.apply_weights(neighborhoods.compute_expected_variances(ones)));
  for (const TrendComponent& component : estimator.trend_) {
    expected_estimate -= estimator.compute_local_variance(component.values);
  }
  estimator.bias_correction_ = sum_products(weights, weights) / expected_estimate;
  return estimator;
}

// One step of Gram-Schmidt orthonormalization.
void MeanEstimator::add_trend_component(std::vector<double> values, double true_mean,
                                        double min_norm) {
  double mean_error = sum_products(weights_, values) - true_mean;
  mean_error -= remove_trend(values);
  const double norm = std::sqrt(sum_products(values, values));
  if (norm <= min_norm) return;
  for (double& value : values) value /= norm;
  trend_.push_back({std::move(values), mean_error / norm});
}

double MeanEstimator::remove_trend(std::vector<double>& values) const {
  double mean_error = 0;
  for (const TrendComponent& component : trend_) {
    const double coefficient = sum_products(component.values, values);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] -= coefficient * component.values[i];
    mean_error += coefficient * component.mean_error;
  }
  return mean_error;
}

std::vector<double> MeanEstimator::apply_weights(std::vector<double> values) const {
  for (std::size_t i = 0; i < values.size(); ++i) values[i] *= weights_[i];
  return values;
}

double MeanEstimator::compute_local_variance(const std::vector<double>& residuals) const {
  if (trend_.empty())
    return sum_elements(neighborhoods_->compute_variances(apply_weights(residuals)));
  // Voronoi weights are not random, so their differences must not count as variation.
  return sum_products(weights_, apply_weights(neighborhoods_->compute_variances(residuals)));
}

MeanEstimate MeanEstimator::estimate_mean(std::span<const double> values) const {
  // Offsets from one value make the mean of a constant exact, and its variance 0.
  std::vector<double> residuals(values.begin(), values.end());
  for (double& residual : residuals) residual -= values.front();
  const double mean_offset = sum_products(weights_, residuals);
  const double mean = values.front() + mean_offset;
  if (values.size() < LocalNeighborhoods::kMinPointCount) return {mean};
  for (double& residual : residuals) residual -= mean_offset;

  const double trend_error = remove_trend(residuals);
  const std::vector<double> terms = apply_weights(residuals);
  const auto point_count = static_cast<double>(values.size());
  const double degrees_of_freedom = point_count - std::max<double>(1, trend_.size());
  const double local_variance = neighborhoods_ ? compute_local_variance(residuals) : -1;
  const bool is_local = local_variance >= 0 && bias_correction_ > 0;
  const double corrected_variance =
      trend_error * trend_error +
      (is_local ? local_variance * bias_correction_
                : sum_products(terms, terms) * point_count / degrees_of_freedom);
  // The standard error of a probability sample is the published estimator, without correction.
  const double variance = is_local && trend_.empty() ? local_variance : corrected_variance;
  return {mean, SamplingError{variance, corrected_variance, degrees_of_freedom}};
}

MeanEstimate combine_strata(std::span<const StratumEstimate> strata) {
  double total_area = 0;
  for (const StratumEstimate& stratum : strata) total_area += stratum.area;
  MeanEstimate result{0, SamplingError{0, 0, 1}};
  double satterthwaite_denominator = 0;
  for (const auto& [stratum_area, estimate] : strata) {
    const double fraction = stratum_area / total_area;
    result.mean += fraction * estimate.mean;
    if (!estimate.error) result.error.reset();
    if (!result.error) continue;
    const double contribution = fraction * fraction * estimate.error->corrected_variance;
    result.error->variance += fraction * fraction * estimate.error->variance;
    result.error->corrected_variance += contribution;
    satterthwaite_denominator += contribution * contribution / estimate.error->degrees_of_freedom;
  }
  if (result.error && satterthwaite_denominator > 0) {
    result.error->degrees_of_freedom =
        std::pow(result.error->corrected_variance, 2) / satterthwaite_denominator;
  }
  return result;
}

double compute_margin_of_error(const SamplingError& error, double confidence) {
  const boost::math::students_t distribution(error.degrees_of_freedom);
  return boost::math::quantile(distribution, (1 + confidence) / 2) *
         std::sqrt(error.corrected_variance);
}

}  // namespace wayfield::core
