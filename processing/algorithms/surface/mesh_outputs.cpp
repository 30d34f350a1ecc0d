#include "processing/algorithms/surface/mesh_outputs.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/surface/contours.h"
#include "core/surface/rasterize.h"
#include "processing/table/wkb.h"

namespace wayfield::mesh {

DerivedOutputs::DerivedOutputs(RunContext& run, bool has_z)
    : run_(run),
      contours_(run.open_output(kContours, {.fields = {run.parcel_id_field(),
                                                       make_real_field("elevation"),
                                                       {"major", QMetaType::Int}},
                                            .has_z = true})),
      raster_(run, kElevationRaster) {
  if (!has_z && (contours_ || raster_)) {
    throw_error("%1 needs elevations, but no input layer has Z values.",
                contours_ ? kContours.info.name : kElevationRaster.info.name);
  }
  if (!contours_ && run.parameters().is_set(kContourInterval.info)) {
    run.log_warning(format_message("CONTOUR_INTERVAL has no effect, because CONTOURS is not set."));
  }
}

std::span<core::SurfaceTriangle> DerivedOutputs::allocate_triangles(std::size_t parcel_index,
                                                                    const QVariant& parcel_id,
                                                                    std::size_t triangle_count) {
  if (!contours_ && !raster_) return {};
  ParcelSurface surface{parcel_id, std::vector<core::SurfaceTriangle>(triangle_count)};
  const std::scoped_lock lock(mutex_);
  return surfaces_.emplace(parcel_index, std::move(surface)).first->second.triangles;
}

void DerivedOutputs::write_outputs() {
  if (raster_) write_raster();
  if (contours_) write_contours();
}

double DerivedOutputs::resolve_contour_interval() const {
  if (const auto interval = run_.parameters().get_number(kContourInterval)) return *interval;
  double min_z = core::kInfinity;
  double max_z = -core::kInfinity;
  for (const ParcelSurface& surface : surfaces_ | std::views::values) {
    for (const auto& [vertices, z] : surface.triangles) {
      min_z = std::min({min_z, z[0], z[1], z[2]});
      max_z = std::max({max_z, z[0], z[1], z[2]});
    }
  }
  const double interval =
      std::max(kContourInterval.minimum,
               core::choose_contour_interval(std::max(max_z - min_z, kContourInterval.minimum)));
  run_.log_info(format_message("The contour interval is %1.", interval));
  return interval;
}

void DerivedOutputs::write_contours() {
  constexpr double kMaxSegmentCount = 50e6;
  constexpr int kLevelsPerMajorContour = 5;
  const double interval = resolve_contour_interval();
  std::vector<const ParcelSurface*> surfaces;
  double segment_count = 0;
  for (const ParcelSurface& surface : surfaces_ | std::views::values) {
    surfaces.push_back(&surface);
    segment_count += core::count_contour_segments(surface.triangles, interval);
  }
  if (segment_count > kMaxSegmentCount) {
    throw_error("At CONTOUR_INTERVAL=%1, CONTOURS would have %2 segments; the limit is %3.",
                interval, segment_count, kMaxSegmentCount);
  }
  run_.run_indexed_jobs(kContourStage, surfaces.size(), [&](std::size_t index, JobContext& job) {
    const auto& [parcel_id, triangles] = *surfaces[index];
    for (const auto& [level_index, elevation, line] :
         core::trace_contours(triangles, interval, job.cancellation())) {
      const int is_major = level_index % kLevelsPerMajorContour == 0 ? 1 : 0;
      job.add_feature(contours_, {encode_line(line, std::vector(line.size(), elevation)),
                                  {parcel_id, elevation, is_major}});
    }
  });
}

void DerivedOutputs::write_raster() {
  core::Box extent;
  for (const ParcelSurface& surface : surfaces_ | std::views::values) {
    for (const core::SurfaceTriangle& triangle : surface.triangles) {
      extent.expand_to_include(core::bounds(triangle.vertices));
    }
  }
  if (extent.empty()) run_.throw_if_features_failed();
  const RasterGrid grid = raster_.create_grid(extent);
  run_.run_job(kRasterStage, [&](JobContext& job) {
    core::FloatRaster elevations(grid.size, NAN);
    for (const ParcelSurface& surface : surfaces_ | std::views::values) {
      for (core::SurfaceTriangle triangle : surface.triangles) {
        job.cancellation().throw_if_cancelled();
        for (core::Point& vertex : triangle.vertices) vertex = grid.map_to_pixel(vertex);
        core::rasterize_triangle(triangle, elevations);
      }
    }
    raster_.write(grid, elevations, job.cancellation());
  });
}

}  // namespace wayfield::mesh
