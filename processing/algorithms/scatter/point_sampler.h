// The sampling stage of `scatter` and `surveyplan`.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "processing/algorithms/scatter/options.h"
#include "processing/parcels/free_space.h"

namespace wayfield::scatter {

inline constexpr Stage kComputeSizesStage{TR_NOOP("Computing sample sizes"), 1};
inline constexpr Stage kSampleJointlyStage{TR_NOOP("Spacing points across parcels"), 2};
inline constexpr Stage kSamplePointsStage{TR_NOOP("Sampling points"), 12};

/// In the order in which the points of a parcel are numbered.
enum class PointKind { interior, reserve, boundary, outer };

struct SamplePoint {
  core::Point position;  ///< In the CRS of INPUT.
  PointKind kind;
  std::size_t number;                    ///< Within the parcel, from 1.
  std::optional<double> weight_m2 = {};  ///< The design weight, for METHOD=balanced.
  std::optional<double> elevation = {};  ///< From DEM, in the Z unit of INPUT.
  bool is_row_start = false;  ///< True for the first interior point of each row of a grid.
};

/// How well the interior and boundary points cover one parcel.
struct ParcelMetrics {
  core::Point farthest_point;  ///< In the CRS of INPUT.
  std::size_t point_count;
  std::optional<double> spacing_m;
  std::optional<double> min_pair_distance_m;
  std::optional<double> covering_radius_m;
};

/// Receives the results of sample_points(), concurrently and in any order. Features added to `job`
/// are written in the order of the parcels. `parcel_index` ascends in that order, with gaps.
struct SampleCallbacks {
  /// Optional. Called for each valid parcel, even if it gets no point.
  std::function<void(std::size_t parcel_index, const ParcelPtr& parcel)> on_parcel = {};

  /// Called for each nonempty chunk of a parcel's points.
  std::function<void(std::size_t parcel_index, const Parcel& parcel,
                     std::vector<SamplePoint> points, JobContext& job)>
      on_points;

  /// Optional. The metrics are computed only if it is set.
  std::function<void(const Parcel& parcel, const ParcelMetrics& metrics, JobContext& job)>
      on_metrics = {};
};

/// Samples the free space of `parcels`, which must be read with make_parcel_request(). Reports
/// shortfalls, and sets POINT_COUNT, SPACING_REACHED and SAMPLED_AREA. The parcels are streamed
/// unless `options.is_global()`.
void sample_points(RunContext& run, const ScatterOptions& options, ParcelReader& parcels,
                   const FreeSpaceBuilder& free_space_builder, const SampleCallbacks& callbacks);

}  // namespace wayfield::scatter
