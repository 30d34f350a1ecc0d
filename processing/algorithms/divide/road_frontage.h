// The FRONTAGE layer of `divide`.
#pragma once

#include <optional>

#include "core/overlay/geometry_index.h"
#include "core/partition/frontage.h"
#include "processing/crs/working_crs.h"
#include "processing/parcels/parcel_reader.h"

namespace wayfield::divide {

inline constexpr LayerParameter kFrontage{
    {"FRONTAGE", TR_NOOP("Road frontage"),
     TR_NOOP("Road edges, centerlines or polygons. Each plot reports its frontage, and strips are "
             "perpendicular to the road.")},
    LayerKind::any,
    Requirement::optional};
inline constexpr NumberParameter kMinFrontage{
    {"MIN_FRONTAGE", TR_NOOP("Minimum frontage"),
     TR_NOOP("In meters. A plot with less frontage is reported.")},
    NumberKind::meters,
    0,
    kMaxLengthMeters};
inline constexpr NumberParameter kRoadDistance{
    {"ROAD_DISTANCE", TR_NOOP("Maximum distance to the road"),
     TR_NOOP("In meters. A parcel boundary this near to FRONTAGE, and facing it, is frontage."),
     true},
    NumberKind::meters,
    0,
    kMaxLengthMeters,
    25};

inline constexpr ProblemType kShortFrontage{
    "short frontage", {"SHORT_FRONTAGE", TR_NOOP("Plots with too little frontage")}};

/// The roads of FRONTAGE. Thread-safe after construction.
class RoadFrontage {
 public:
  /// Throws Error if FRONTAGE has no line or polygon, or is unset while MIN_FRONTAGE is set.
  explicit RoadFrontage(RunContext& run);

  /// Returns the frontage of `parcel` in `working_crs`. Absent if FRONTAGE is not set.
  [[nodiscard]] std::optional<core::Frontage> find_frontage(
      const Parcel& parcel, const WorkingCrs& working_crs,
      const core::CancellationToken& cancellation) const;

  /// Reports the plot if `frontage_m` is zero or less than MIN_FRONTAGE.
  void check_plot(const Parcel& parcel, int plot_id, double frontage_m, JobContext& job) const;

 private:
  core::GeometryIndex roads_;
  double min_frontage_m_;
  double max_distance_m_;
};

}  // namespace wayfield::divide
