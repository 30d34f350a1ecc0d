#include "processing/parcels/surface_output.h"

#include <algorithm>
#include <cmath>

#include "processing/crs/working_crs.h"
#include "processing/output/geotiff_writer.h"

namespace wayfield {

RasterGrid create_raster_grid(const core::Box& extent, const Crs& crs,
                              const RasterGridOptions& options) {
  const core::Box center_box{extent.center(), extent.center()};
  const WorkingCrs working_crs = WorkingCrsFactory(crs).create_for_extent(center_box);
  const core::Point origin = working_crs.from_layer(center_box.min);
  const auto compute_meters_per_unit = [&](core::Point axis) {
    const core::Point offset_point =
        working_crs.from_layer(center_box.min + axis * (1 / crs.meters_per_unit()));
    return crs.meters_per_unit() * (working_crs.is_identity() ? 1 : distance(origin, offset_point));
  };
  const core::Point scale{compute_meters_per_unit({1, 0}), compute_meters_per_unit({0, 1})};
  const core::Point extent_size_m{extent.width() * scale.x, extent.height() * scale.y};
  const double cell_size_m = options.cell_size_m.value_or(
      std::max(kMinLengthMeters,
               std::max(extent_size_m.x, extent_size_m.y) / options.default_cells_per_side));
  const auto count_cells = [&](double length_m) {
    return std::max(1.0, std::ceil(length_m / cell_size_m - 1e-6));
  };
  if (const double cell_count = count_cells(extent_size_m.x) * count_cells(extent_size_m.y) *
                                static_cast<double>(options.band_count);
      cell_count > options.max_cell_count) {
    throw_error("At CELL_SIZE=%1, %2 would have %3 cells; the limit is %4.", cell_size_m,
                options.output_name, cell_count, options.max_cell_count);
  }
  return {{static_cast<int>(count_cells(extent_size_m.x)),
           static_cast<int>(count_cells(extent_size_m.y))},
          {extent.min.x, extent.max.y},
          {cell_size_m / scale.x, 0},
          {0, -cell_size_m / scale.y}};
}

SurfaceOutput::SurfaceOutput(RunContext& run, const RasterOutput& output)
    : output_name_(output.info.name),
      path_(run.open_output(output)),
      crs_(run.crs()),
      cell_size_m_(run.parameters().get_number(kSurfaceCellSize)) {}

RasterGrid SurfaceOutput::create_grid(const core::Box& extent, std::size_t band_count) const {
  if (extent.empty())
    throw_error("%1 has no extent: there are no features to cover.", output_name_);
  return create_raster_grid(extent, crs_,
                            {.output_name = output_name_,
                             .cell_size_m = cell_size_m_,
                             .default_cells_per_side = 500,
                             .max_cell_count = 250e6,
                             .band_count = band_count});
}

void SurfaceOutput::write(const RasterGrid& grid, const core::FloatRaster& values,
                          const core::CancellationToken& cancellation) const {
  GeoTiffWriter(grid, crs_).write(path_, values, cancellation);
}

void SurfaceOutput::write(const RasterGrid& grid, std::span<const core::FloatRaster> bands,
                          const QStringList& band_names,
                          const core::CancellationToken& cancellation) const {
  GeoTiffWriter(grid, crs_).write(path_, bands, band_names, cancellation);
}

}  // namespace wayfield
