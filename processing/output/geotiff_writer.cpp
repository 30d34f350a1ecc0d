#include "processing/output/geotiff_writer.h"

#include <gdal_priv.h>

#include <QFileInfo>
#include <algorithm>
#include <array>
#include <cmath>

#include "processing/support/gdal_error_scope.h"

namespace wayfield {
namespace {

void convert_for_storage(const cv::Mat& values, cv::Mat& block_buffer) {
  if (values.depth() == CV_8U) return cv::min(values, 1, block_buffer);
  // Infinity times zero is NaN, so this vectorized call maps every non-finite value to NaN.
  cv::scaleAdd(values, 0, values, block_buffer);
  cv::patchNaNs(block_buffer, GeoTiffWriter::kNodata);
}

/// Expands [`min_value`, `max_value`] to include the values of `block` other than kNodata.
void expand_value_range(const cv::Mat& block, double& min_value, double& max_value) {
  const cv::Mat valid_mask = block != GeoTiffWriter::kNodata;
  if (cv::countNonZero(valid_mask) == 0) return;
  double block_min = 0;
  double block_max = 0;
  cv::minMaxIdx(block, &block_min, &block_max, nullptr, nullptr, valid_mask);
  min_value = std::min(min_value, block_min);
  max_value = std::max(max_value, block_max);
}

/// Writes `values` with WriteBlock(), which bypasses GDAL's block cache. Returns false on failure.
bool write_blocks(const cv::Mat& values, GDALRasterBand& band,
                  const core::CancellationToken& cancellation) {
  cv::Size block_size;
  band.GetBlockSize(&block_size.width, &block_size.height);
  cv::Mat block_buffer(block_size, values.type());
  double min_value = core::kInfinity;
  double max_value = -core::kInfinity;
  for (int first_row = 0; first_row < values.rows; first_row += block_size.height) {
    cancellation.throw_if_cancelled();
    const int row_count = std::min(block_size.height, values.rows - first_row);
    cv::Mat used_rows = block_buffer.rowRange(0, row_count);
    convert_for_storage(values.rowRange(first_row, first_row + row_count), used_rows);
    if (values.depth() == CV_32F) expand_value_range(used_rows, min_value, max_value);
    if (band.WriteBlock(0, first_row / block_size.height, block_buffer.data) != CE_None)
      return false;
  }
  if (min_value <= max_value) {
    band.SetMetadataItem("STATISTICS_MINIMUM", QByteArray::number(min_value, 'g', 17));
    band.SetMetadataItem("STATISTICS_MAXIMUM", QByteArray::number(max_value, 'g', 17));
  }
  return true;
}

}  // namespace

void set_georeference(GDALDataset& dataset, const RasterGrid& grid, const Crs& crs) {
  std::array geotransform{grid.origin.x, grid.column_vector.x, grid.row_vector.x,
                          grid.origin.y, grid.column_vector.y, grid.row_vector.y};
  GDALSetGeoTransform(&dataset, geotransform.data());
  OGRSpatialReference reference(crs.wkt().toUtf8().constData());
  reference.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
  if (!std::isnan(crs.coordinate_epoch())) reference.SetCoordinateEpoch(crs.coordinate_epoch());
  dataset.SetSpatialRef(crs.is_undefined() ? nullptr : &reference);
}

void GeoTiffWriter::write(const QString& path, const core::FloatRaster& values,
                          const core::CancellationToken& cancellation) const {
  write_bands(path, {values}, {}, cancellation);
}

void GeoTiffWriter::write(const QString& path, std::span<const core::FloatRaster> bands,
                          const QStringList& band_names,
                          const core::CancellationToken& cancellation) const {
  write_bands(path, std::vector<cv::Mat>(bands.begin(), bands.end()), band_names, cancellation);
}

void GeoTiffWriter::write(const QString& path, const core::Mask& mask,
                          const core::CancellationToken& cancellation) const {
  write_bands(path, {mask}, {}, cancellation);
}

void GeoTiffWriter::write_bands(const QString& path, const std::vector<cv::Mat>& bands,
                                const QStringList& band_names,
                                const core::CancellationToken& cancellation) const {
  const GdalErrorScope errors;
  const QString file_name = QFileInfo(path).fileName();
  const bool is_mask = bands.front().depth() == CV_8U;
  const int band_count = static_cast<int>(bands.size());
  CPLStringList options;
  options.SetNameValue("BLOCKYSIZE", "16");
  options.SetNameValue("INTERLEAVE", "BAND");
  if (is_mask) options.SetNameValue("COMPRESS", "PACKBITS");
  const GDALDataType type = is_mask ? GDT_Byte : GDT_Float32;
  GDALDatasetUniquePtr dataset(GetGDALDriverManager()->GetDriverByName("GTiff")->Create(
      path.toUtf8().constData(), bands.front().cols, bands.front().rows, band_count, type,
      options.List()));
  errors.throw_if_write_failed(file_name, dataset != nullptr);

  set_georeference(*dataset, grid_, crs_);
  for (int band_index = 0; band_index < band_count; ++band_index) {
    GDALRasterBand& output_band = *dataset->GetRasterBand(band_index + 1);
    if (!is_mask) output_band.SetNoDataValue(kNodata);
    if (!band_names.isEmpty()) output_band.SetDescription(band_names[band_index].toUtf8());
    errors.throw_if_write_failed(file_name,
                                 write_blocks(bands[band_index], output_band, cancellation));
  }
  dataset.reset();
  errors.throw_if_write_failed(file_name);
}

}  // namespace wayfield
