#pragma once

#include <mutex>
#include <optional>

#include "core/random_walk/random_walk.h"
#include "core/raster/occupancy_raster.h"
#include "processing/crs/working_crs.h"
#include "processing/framework/run_context.h"
#include "processing/input/raster_grid.h"
#include "processing/parameters/common_parameters.h"

namespace wayfield::wander {

inline constexpr RasterOutput kOccupancy{
    {"VISITS", TR_NOOP("Occupancy raster"),
     TR_NOOP("The time that walkers spend in each cell, in seconds. NoData outside the parcels.")},
    "visits"};
inline constexpr NumberParameter kCellSize{
    {"CELL_SIZE", TR_NOOP("Cell size of the occupancy raster"),
     TR_NOOP("In meters. If not set, 200 cells span the longer side of the parcels' extent."),
     true},
    NumberKind::meters,
    kMinLengthMeters,
    kMaxLengthMeters};

inline constexpr Stage kWriteOccupancyStage{TR_NOOP("Writing the occupancy raster"), 3};

/// Accumulates and writes VISITS, over the extent of the parcels. Does nothing if that output is
/// not requested.
class OccupancyOutput {
 public:
  OccupancyOutput(RunContext& run, const VectorSource& source);

  /// Gives a value to the cells whose centers are in `polygons`, in the CRS of INPUT. Thread-safe.
  void add_parcel(const core::MultiPolygon& polygons, const core::CancellationToken& cancellation);

  /// Adds the time that `trajectory`, which is in `working_crs`, spends in each cell. Thread-safe.
  void add_trajectory(const core::Trajectory& trajectory, const core::WalkTiming& timing,
                      const WorkingCrs& working_crs);

  void write_raster(RunContext& run) const;

 private:
  QString path_;
  RasterGrid grid_;
  std::optional<core::OccupancyRaster> occupancy_;
  std::mutex mask_mutex_;
  core::Mask parcel_mask_;
};

}  // namespace wayfield::wander
