// Estimates of the mean of a variable over a region, with confidence intervals.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/geometry/region.h"
#include "core/survey/local_variance.h"

namespace wayfield::core {

struct SamplingError {
  double variance;            ///< The squared standard error.
  double corrected_variance;  ///< `variance` without its bias for uncorrelated values.
  double degrees_of_freedom;
};

struct MeanEstimate {
  double mean;
  /// Absent for fewer than LocalNeighborhoods::kMinPointCount points.
  std::optional<SamplingError> error = {};
};

/// Estimates means from the values at a fixed, nonempty set of points.
class MeanEstimator {
 public:
  /// For a spatially balanced probability sample: the Hájek mean, and its local neighborhood
  /// variance. `design_weights` are positive, and parallel to `points`.
  [[nodiscard]] static MeanEstimator create_design_based(std::span<const Point> points,
                                                         std::vector<double> design_weights,
                                                         const CancellationToken& cancellation);

  /// For any sample of `region`: each point is weighted by the area of its Voronoi cell there, and
  /// coincident points share a cell equally.
  ///
  /// Such weights cancel most of a trend. So, from 8 points on, the local neighborhood variance is
  /// that of the residuals from a fitted plane, and the squared error of the weighted mean of that
  /// plane is added. The variance is scaled to be unbiased for uncorrelated residuals.
  [[nodiscard]] static MeanEstimator create_voronoi_weighted(std::span<const Point> points,
                                                             const Region& region,
                                                             const CancellationToken& cancellation);

  /// For independent points: the weighted mean, and the variance of simple random sampling.
  [[nodiscard]] static MeanEstimator create_simple_random(std::vector<double> weights);

  /// The weights of the points, which sum to 1.
  [[nodiscard]] const std::vector<double>& weights() const { return weights_; }

  /// `values` has one finite element for each point.
  [[nodiscard]] MeanEstimate estimate_mean(std::span<const double> values) const;

 private:
  /// One of the orthonormal functions of the points that span the fitted trend.
  struct TrendComponent {
    std::vector<double> values;
    double mean_error;  ///< Its weighted mean, minus its true mean over the region.
  };

  explicit MeanEstimator(std::vector<double> weights);

  void add_trend_component(std::vector<double> values, double true_mean, double min_norm);

  /// Subtracts the fitted trend from `values`, and returns the error of its weighted mean.
  double remove_trend(std::vector<double>& values) const;

  /// Returns `values` multiplied by the weights.
  [[nodiscard]] std::vector<double> apply_weights(std::vector<double> values) const;

  /// Returns the uncorrected variance of the weighted mean of `residuals`. Requires neighborhoods.
  [[nodiscard]] double compute_local_variance(const std::vector<double>& residuals) const;

  std::vector<double> weights_;
  std::optional<LocalNeighborhoods> neighborhoods_;
  std::vector<TrendComponent> trend_;  ///< Empty except with Voronoi weights.
  double bias_correction_ = 1;
};

struct StratumEstimate {
  double area;
  MeanEstimate estimate;
};

/// Returns the area-weighted mean of independently sampled `strata`, which must not be empty. It
/// has an error if all strata do, with Satterthwaite's degrees of freedom.
[[nodiscard]] MeanEstimate combine_strata(std::span<const StratumEstimate> strata);

/// Returns the half-width of the two-sided Student's t interval at the level `confidence`, which is
/// between 0 and 1.
[[nodiscard]] double compute_margin_of_error(const SamplingError& error, double confidence);

}  // namespace wayfield::core
