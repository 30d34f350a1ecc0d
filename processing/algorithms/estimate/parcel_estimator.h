// The estimates of each parcel, and of all parcels together.
#pragma once

#include <atomic>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/geometry/packed_rtree.h"
#include "core/survey/mean_estimator.h"
#include "processing/algorithms/estimate/parameters.h"
#include "processing/algorithms/estimate/sample_table.h"
#include "processing/parcels/free_space.h"

namespace wayfield::estimate {

/// The estimate of one variable, in one parcel or in several.
struct AreaEstimate {
  double area_m2 = 0;
  std::optional<core::MeanEstimate> estimate = {};  ///< Absent without points.
  std::optional<Weighting> weighting = {};          ///< Absent without points, or if it is mixed.
  std::vector<std::size_t> point_indices = {};      ///< Of the points that were used.
  std::vector<double> weights = {};  ///< For one parcel: the points' fractions of its area.
};

struct ParcelEstimates {
  core::MultiPolygon polygons;          ///< The parcel minus the obstacles, in the CRS of INPUT.
  std::vector<AreaEstimate> variables;  ///< Empty if `polygons` is.
};

/// estimate_parcel() and combine_parcels() are thread-safe.
class ParcelEstimator {
 public:
  /// Reads OBSTACLES. `samples` must outlive the estimator.
  ParcelEstimator(RunContext& run, const SampleTable& samples);

  /// Estimates each variable from the points that `parcel` covers, and reports too few points.
  [[nodiscard]] ParcelEstimates estimate_parcel(const Parcel& parcel, JobContext& job);

  /// Returns the stratified estimate of a variable over those of `parcels` that have points.
  /// Parcels with too few points for a variance are collapsed into one stratum.
  [[nodiscard]] AreaEstimate combine_parcels(std::vector<const AreaEstimate*> parcels,
                                             std::size_t variable_index,
                                             const core::CancellationToken& cancellation) const;

  /// Call after the last parcel. Reports the points that have a value but are in no parcel. Throws
  /// Error if that is true of all.
  void report_outside_points(RunContext& run) const;

 private:
  /// Returns the points in `parcel` that have a value, and marks them as assigned.
  [[nodiscard]] std::vector<std::size_t> assign_points(const Parcel& parcel, JobContext& job);

  /// Resolves WEIGHTING for a parcel. With design weights, it removes and reports those of
  /// `point_indices` that have none.
  [[nodiscard]] Weighting select_weighting(const Parcel& parcel,
                                           std::vector<std::size_t>& point_indices,
                                           JobContext& job) const;

  [[nodiscard]] std::vector<core::Point> project_points(std::span<const std::size_t> point_indices,
                                                        const WorkingCrs& working_crs) const;

  [[nodiscard]] core::StratumEstimate collapse_parcels(
      std::span<const AreaEstimate* const> parcels, std::size_t variable_index,
      const core::CancellationToken& cancellation) const;

  const SampleTable& samples_;
  Weighting weighting_;
  double meters_per_unit_;
  FreeSpaceBuilder free_space_builder_;
  core::PackedRTree point_rtree_;
  std::vector<std::atomic<bool>> is_point_assigned_;
};

}  // namespace wayfield::estimate
