// Raster outputs whose grid is derived from an extent and CELL_SIZE.
#pragma once

#include <QStringList>
#include <cstddef>
#include <optional>
#include <span>

#include "processing/framework/run_context.h"
#include "processing/input/raster_grid.h"

namespace wayfield {

inline constexpr NumberParameter kSurfaceCellSize{
    {"CELL_SIZE", TR_NOOP("Cell size of the surface"),
     TR_NOOP("In meters. If not set, 500 cells span the longer side of the raster.")},
    NumberKind::meters,
    kMinLengthMeters,
    kMaxLengthMeters};

struct RasterGridOptions {
  const char* output_name;            ///< For the error message.
  std::optional<double> cell_size_m;  ///< The value of CELL_SIZE.
  double default_cells_per_side;      ///< Along the longer side, if `cell_size_m` is absent.
  double max_cell_count;              ///< Over all bands.
  std::size_t band_count = 1;
};

/// Returns a north-up grid over the nonempty `extent`, whose cells are square in meters at its
/// center. Throws Error if the raster would exceed `options.max_cell_count`.
[[nodiscard]] RasterGrid create_raster_grid(const core::Box& extent, const Crs& crs,
                                            const RasterGridOptions& options);

/// A Float32 GeoTIFF in the CRS of INPUT, with the cell size kSurfaceCellSize. The const member
/// functions are thread-safe.
class SurfaceOutput {
 public:
  /// Opens `output`.
  SurfaceOutput(RunContext& run, const RasterOutput& output);

  /// False if the output is not requested.
  explicit operator bool() const { return !path_.isEmpty(); }

  /// `extent` is in the CRS of INPUT. Throws Error if it is empty, or needs too many cells.
  [[nodiscard]] RasterGrid create_grid(const core::Box& extent, std::size_t band_count = 1) const;

  /// Cells of `values` that are not finite become NoData.
  void write(const RasterGrid& grid, const core::FloatRaster& values,
             const core::CancellationToken& cancellation) const;

  /// Overload for several bands, which `band_names` describes.
  void write(const RasterGrid& grid, std::span<const core::FloatRaster> bands,
             const QStringList& band_names, const core::CancellationToken& cancellation) const;

 private:
  const char* output_name_;
  QString path_;
  Crs crs_;
  std::optional<double> cell_size_m_;
};

}  // namespace wayfield
