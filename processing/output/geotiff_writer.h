#pragma once

#include <QString>
#include <QStringList>
#include <span>
#include <utility>

#include "core/base/cancellation.h"
#include "processing/crs/crs.h"
#include "processing/input/raster_grid.h"

class GDALDataset;

namespace wayfield {

/// Sets the geotransform and the CRS of `dataset`. Thread-safe.
void set_georeference(GDALDataset& dataset, const RasterGrid& grid, const Crs& crs);

/// Writes GeoTIFFs that share one grid and CRS. Thread-safe. Throws Error on failure.
class GeoTiffWriter {
 public:
  static constexpr float kNodata = -9999;

  GeoTiffWriter(const RasterGrid& grid, Crs crs) : grid_(grid), crs_(std::move(crs)) {}

  /// Writes a Float32 band. Values that are not finite become kNodata. The band's minimum and
  /// maximum are stored as metadata.
  void write(const QString& path, const core::FloatRaster& values,
             const core::CancellationToken& cancellation) const;

  /// Writes Float32 bands of equal size in the same way, with `band_names` as their descriptions.
  void write(const QString& path, std::span<const core::FloatRaster> bands,
             const QStringList& band_names, const core::CancellationToken& cancellation) const;

  /// Writes a Byte band, with 1 for the cells that are set in `mask` and 0 for the others.
  void write(const QString& path, const core::Mask& mask,
             const core::CancellationToken& cancellation) const;

 private:
  void write_bands(const QString& path, const std::vector<cv::Mat>& bands,
                   const QStringList& band_names,
                   const core::CancellationToken& cancellation) const;

  RasterGrid grid_;
  Crs crs_;
};

}  // namespace wayfield
