#pragma once

#include <QString>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "processing/crs/crs_resolution.h"
#include "processing/input/raster_grid.h"

class GDALDataset;
class QgsRasterLayer;

namespace wayfield {

/// A window of a raster, not resampled.
struct RasterWindow {
  std::vector<cv::Mat> bands;  ///< Bytes if the raster's are, otherwise floats, scaled and offset.
  core::Mask valid;            ///< Not nodata, NaN, masked out or transparent.
};

/// A raster input, read through GDAL in its own cells, however they are rotated. QGIS's provider
/// would resample those. For any thread, but one at a time.
class RasterSource {
 public:
  /// Throws Error, naming `parameter`, unless the layer is a file or other source of GDAL's.
  RasterSource(QString parameter, const QgsRasterLayer& layer);

  [[nodiscard]] const RasterGrid& grid() const { return grid_; }
  [[nodiscard]] InputCrsInfo get_crs_info() const;

  /// True for an image without georeferencing: x is then the column, and y minus the row.
  [[nodiscard]] bool is_in_pixels() const { return is_in_pixels_; }

  /// For GDAL operations on the whole dataset.
  [[nodiscard]] GDALDataset& dataset() const { return *dataset_; }

  /// True for signed or floating-point values, which indicate measurements rather than colors.
  [[nodiscard]] bool has_signed_data_type() const;

  /// Meters per unit of the first band, if the band declares a unit of length.
  [[nodiscard]] std::optional<double> get_meters_per_band_unit() const;

  /// The red, green and blue of each value of the first band. Empty if it has no color table.
  [[nodiscard]] std::vector<cv::Vec3b> read_palette() const;

  /// Bands tagged red, green and blue come first, in that order. Windows are best read from the
  /// top down. Throws Error if the file is damaged.
  /// A cell of a color image is valid if any band has data, and a cell of three or more bands of
  /// measurements if all have. With fewer bands, the first decides.
  [[nodiscard]] RasterWindow read_window(const cv::Rect& window) const;

  /// The first band alone, with its own nodata mask. Concurrent calls are serialized.
  [[nodiscard]] RasterWindow read_first_band(const cv::Rect& window) const;

 private:
  struct Range {
    double min;
    double max;
  };

  [[nodiscard]] RasterWindow read_band(int band_number, const cv::Rect& window) const;
  void trim_block_cache() const;

  QString parameter_;
  Crs crs_;
  std::shared_ptr<GDALDataset> dataset_;
  mutable std::mutex first_band_mutex_;
  RasterGrid grid_;
  bool is_in_pixels_ = false;
  std::vector<int> band_numbers_;
  std::vector<std::vector<Range>> user_nodata_ranges_;  ///< By band, from the layer's properties.
  std::vector<bool> is_source_nodata_used_;             ///< By band, from the layer's properties.
};

/// Returns the column and row vectors of the center cell, in meters. Throws Error if cells
/// elsewhere in the raster are over 1% longer or shorter, as in a very large raster in degrees.
[[nodiscard]] core::CellBasis compute_cell_basis(const RasterGrid& grid, const Crs& crs);

}  // namespace wayfield
