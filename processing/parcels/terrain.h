// What the algorithms derive from DEM: the terrain to avoid, and the relief along a route.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/overlay/free_space.h"
#include "processing/crs/working_crs.h"
#include "processing/parcels/parcel_reader.h"

namespace wayfield {

/// DEM, with the `help` of one algorithm.
constexpr RasterParameter make_dem_parameter(const char* help) {
  return {{"DEM", TR_NOOP("Elevation raster (DEM)"), help, true}, Requirement::optional};
}

inline constexpr RasterParameter kRouteDem =
    make_dem_parameter(TR_NOOP("For MAX_SLOPE, and for the 3D length and ascent of each route."));

inline constexpr NumberParameter kMaxSlope{
    {"MAX_SLOPE", TR_NOOP("Maximum slope"),
     TR_NOOP("In degrees. Terrain that is steeper in DEM, or has no data, is an obstacle."), true},
    NumberKind::real,
    0,
    90};

inline constexpr ProblemType kDemGap{
    "DEM gap", {"DEM_GAPS", TR_NOOP("Parcels and routes that DEM does not fully cover")}};

/// Finds the terrain that MAX_SLOPE excludes. Thread-safe after construction.
class SteepTerrainFinder {
 public:
  /// Throws Error if MAX_SLOPE is set and DEM is not.
  explicit SteepTerrainFinder(RunContext& run);

  [[nodiscard]] bool is_enabled() const { return dem_ != nullptr; }

  /// Returns the DEM cells around `parcel` that are too steep or have no slope, in the CRS of
  /// INPUT. The area without a slope is reported. Requires is_enabled().
  [[nodiscard]] std::vector<core::Obstacle> find_obstacles(const Parcel& parcel,
                                                           const WorkingCrs& working_crs,
                                                           JobContext& job) const;

 private:
  std::shared_ptr<const RasterSampler> dem_;
  double max_gradient_ = 0;  ///< Rise over run.
  double meters_per_z_unit_;
  double meters_per_unit_;
};

/// Adds the fields `length_3d` and `ascent_m` to routes, if DEM is set. Thread-safe after
/// construction.
class ReliefFields {
 public:
  explicit ReliefFields(RunContext& run);

  /// Returns `schema` with these fields after its own.
  [[nodiscard]] Schema append_fields(Schema schema) const;

  /// Returns `feature` with the values for `line`, which is in the CRS of INPUT, after its own.
  /// They are NULL if DEM has no data along `line`. A gap in DEM is reported.
  [[nodiscard]] OutputFeature append_values(OutputFeature feature,
                                            std::span<const core::Point> line,
                                            const WorkingCrs& working_crs,
                                            const QVariant& parcel_id, JobContext& job) const;

 private:
  std::shared_ptr<const RasterSampler> dem_;
  double meters_per_z_unit_;
};

}  // namespace wayfield
