#pragma once

#include <vector>

#include "core/overlay/free_space.h"
#include "processing/crs/working_crs.h"
#include "processing/parcels/parcel_reader.h"
#include "processing/parcels/terrain.h"

namespace wayfield {

/// The free space of a parcel, in a working CRS.
struct FreeSpace {
  WorkingCrs working_crs;
  core::Region region;
  double margin = 0;  ///< The clearance plus the position error, in working CRS units.
};

/// Computes free space: a parcel minus OBSTACLES and the terrain above MAX_SLOPE, inset by
/// CLEARANCE.
///
/// The position error of arc linearization and reprojection is added to the clearance, so the true
/// clearance is never violated. Thread-safe after construction.
class FreeSpaceBuilder {
 public:
  /// Reads and repairs all obstacles, and reports those that are skipped or repaired.
  explicit FreeSpaceBuilder(RunContext& run);

  [[nodiscard]] const WorkingCrsFactory& crs_factory() const { return crs_factory_; }

  /// Declares that the parcels passed from now on were merged from `parcels`, whose fences then
  /// remain fences. Not thread-safe.
  void set_source_parcels(const std::vector<ParcelPtr>& parcels);

  /// Builds the free space in the parcel's own working CRS. If it is empty, the parcel is reported
  /// as skipped.
  [[nodiscard]] FreeSpace build(const Parcel& parcel, JobContext& job) const;

  /// Builds the free space in `working_crs`, for options that process all parcels together.
  [[nodiscard]] FreeSpace build(const Parcel& parcel, const WorkingCrs& working_crs,
                                JobContext& job) const;

  /// Returns the parcel minus the obstacles, without clearance and in the layer's CRS, so that its
  /// edges stay exact. If the result is empty, the parcel is reported as skipped.
  [[nodiscard]] core::MultiPolygon subtract_obstacles(const Parcel& parcel, JobContext& job) const;

 private:
  /// Subtracts the obstacles from `parcel` in the layer's CRS. `working_crs` gives the scale.
  [[nodiscard]] core::FreeSpace compute_free_space(const Parcel& parcel,
                                                   const WorkingCrs& working_crs,
                                                   JobContext& job) const;

  WorkingCrsFactory crs_factory_;
  double clearance_m_;
  double meters_per_unit_;
  SteepTerrainFinder steep_terrain_;
  core::ObstacleIndex obstacles_;
  core::GeometryIndex source_parcels_;
};

}  // namespace wayfield
