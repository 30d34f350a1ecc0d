#include "processing/algorithms/wander/occupancy_output.h"

#include <cmath>

#include "core/geometry/point_in_polygon_index.h"
#include "processing/output/geotiff_writer.h"
#include "processing/parcels/surface_output.h"

namespace wayfield::wander {
namespace {

constexpr double kMaxCellCount = 25e6;
constexpr double kDefaultCellsPerSide = 200;

}  // namespace

OccupancyOutput::OccupancyOutput(RunContext& run, const VectorSource& source)
    : path_(run.open_output(kOccupancy)) {
  if (path_.isEmpty()) return;
  const core::Box extent = source.get_crs_info().extent();
  if (extent.empty()) throw_error("INPUT has no parcels for VISITS to cover.");
  grid_ = create_raster_grid(extent, run.crs(),
                             {.output_name = kOccupancy.info.name,
                              .cell_size_m = run.parameters().get_number(kCellSize),
                              .default_cells_per_side = kDefaultCellsPerSide,
                              .max_cell_count = kMaxCellCount});
  occupancy_.emplace(grid_.size.width, grid_.size.height);
  parcel_mask_ = core::Mask::zeros(grid_.size);
}

void OccupancyOutput::add_parcel(const core::MultiPolygon& polygons,
                                 const core::CancellationToken& cancellation) {
  if (!occupancy_) return;
  const core::Box extent = core::bounds(polygons);
  const cv::Rect window =
      core::get_extent(parcel_mask_) &
      cv::Rect(core::to_cell(grid_.map_to_pixel({extent.min.x, extent.max.y})),
               core::to_cell(grid_.map_to_pixel({extent.max.x, extent.min.y})) + core::Cell(1, 1));
  const core::PointInPolygonIndex index(polygons);
  const std::scoped_lock lock(mask_mutex_);
  for (core::Cell cell = window.tl(); cell.y < window.br().y; ++cell.y) {
    cancellation.throw_if_cancelled();
    for (cell.x = window.x; cell.x < window.br().x; ++cell.x) {
      if (index.locate(grid_.pixel_to_map(core::get_cell_center(cell))) != core::Location::outside)
        parcel_mask_(cell) = core::kSet;
    }
  }
}

void OccupancyOutput::add_trajectory(const core::Trajectory& trajectory,
                                     const core::WalkTiming& timing,
                                     const WorkingCrs& working_crs) {
  if (!occupancy_) return;
  core::Polyline pixel_line;
  pixel_line.reserve(trajectory.line.size());
  for (const core::Point p : trajectory.line)
    pixel_line.push_back(grid_.map_to_pixel(working_crs.to_layer(p)));
  core::for_each_time_interval(
      trajectory, timing, [&](std::size_t from, std::size_t to, double seconds) {
        occupancy_->add_segment({pixel_line[from], pixel_line[to]}, seconds);
      });
}

void OccupancyOutput::write_raster(RunContext& run) const {
  if (!occupancy_) return;
  const GeoTiffWriter writer(grid_, run.crs());
  run.run_job(kWriteOccupancyStage, [&](JobContext& job) {
    core::FloatRaster seconds(grid_.size);
    for (int row = 0; row < seconds.rows; ++row) {
      for (int column = 0; column < seconds.cols; ++column) {
        seconds(row, column) = static_cast<float>(occupancy_->get_seconds(column, row));
      }
    }
    // A visited cell on the boundary keeps its time, so that the total is preserved.
    seconds.setTo(NAN, (parcel_mask_ == 0) & (seconds == 0));
    writer.write(path_, seconds, job.cancellation());
  });
}

}  // namespace wayfield::wander
