#include "processing/input/raster_source.h"

#include <gdal_priv.h>
#include <gdalwarper.h>
#include <qgsrasterdataprovider.h>
#include <qgsrasterlayer.h>

#include <QRegularExpression>
#include <algorithm>
#include <array>
#include <numeric>
#include <span>

#include "processing/crs/pixel_crs.h"
#include "processing/crs/working_crs.h"
#include "processing/support/gdal_error_scope.h"

namespace wayfield {
namespace {

using GeoTransform = std::array<double, 6>;

std::shared_ptr<GDALDataset> open_dataset(const QString& source) {
  const auto release = [](GDALDataset* dataset) { GDALReleaseDataset(dataset); };
  GDALDataset* opened = GDALDataset::Open(source.toUtf8().constData(), GDAL_OF_RASTER);
  if (opened == nullptr) return nullptr;
  std::shared_ptr<GDALDataset> dataset(opened, release);
  GeoTransform unused;
  if (GDALGetGeoTransform(opened, unused.data()) == CE_None || opened->GetGCPCount() == 0) {
    return dataset;
  }
  // Georeferenced by ground control points: warp it, as QGIS does to show it.
  GDALDatasetH warped =
      GDALAutoCreateWarpedVRT(opened, nullptr, nullptr, GRA_NearestNeighbour, 0.2, nullptr);
  return warped ? std::shared_ptr<GDALDataset>(GDALDataset::FromHandle(warped), release) : dataset;
}

bool read_pixels(GDALRasterBand& band, const cv::Rect& window, cv::Mat& values) {
  return band.RasterIO(GF_Read, window.x, window.y, window.width, window.height, values.data,
                       window.width, window.height,
                       values.depth() == CV_8U ? GDT_Byte : GDT_Float32, 0, 0, nullptr) == CE_None;
}

}  // namespace

RasterSource::RasterSource(QString parameter, const QgsRasterLayer& layer)
    // The user may have given the layer another CRS than its file has.
    : parameter_(std::move(parameter)), crs_(layer.crs()) {
  if (layer.providerType() != "gdal") {
    throw_error("%1 (%2) is not a GDAL raster. Export the part that you need as a GeoTIFF.",
                parameter_, layer.name());
  }
  const GdalErrorScope errors;
  dataset_ = open_dataset(layer.source().section('|', 0, 0));
  errors.throw_if_read_failed(parameter_, dataset_ && dataset_->GetRasterCount() > 0);

  grid_.size = {dataset_->GetRasterXSize(), dataset_->GetRasterYSize()};
  GeoTransform geotransform;
  const bool has_geotransform = GDALGetGeoTransform(dataset_.get(), geotransform.data()) == CE_None;
  is_in_pixels_ = !has_geotransform || ((crs_.is_undefined() || is_pixel_crs(crs_)) &&
                                        geotransform == GeoTransform{0, 1, 0, 0, 0, -1});
  if (has_geotransform)
    grid_ = {grid_.size,
             {geotransform[0], geotransform[3]},
             {geotransform[1], geotransform[4]},
             {geotransform[2], geotransform[5]}};
  if (!std::isnormal(cross(grid_.column_vector, grid_.row_vector)) ||
      !is_valid_coordinate(grid_.origin)) {
    throw_error(
        "%1 has an invalid geotransform: the cell area is zero, or the origin is not finite.",
        parameter_);
  }

  band_numbers_.resize(dataset_->GetRasterCount());
  std::ranges::iota(band_numbers_, 1);
  const auto get_band_rank = [&](int band_number) -> int {
    const GDALColorInterp role = dataset_->GetRasterBand(band_number)->GetColorInterpretation();
    return role >= GCI_RedBand && role <= GCI_BlueBand ? role : GCI_AlphaBand;
  };
  std::ranges::stable_sort(band_numbers_, {}, get_band_rank);
  for (int band_number = 1; band_number <= dataset_->GetRasterCount(); ++band_number) {
    is_source_nodata_used_.push_back(!layer.dataProvider()->sourceHasNoDataValue(band_number) ||
                                     layer.dataProvider()->useSourceNoDataValue(band_number));
    std::vector<Range>& ranges = user_nodata_ranges_.emplace_back();
    for (const QgsRasterRange& range : layer.dataProvider()->userNoDataValues(band_number)) {
      ranges.push_back({range.min(), range.max()});
    }
  }
}

InputCrsInfo RasterSource::get_crs_info() const {
  return {parameter_, crs_, [extent = grid_.extent()] { return extent; }, is_in_pixels_};
}

bool RasterSource::has_signed_data_type() const {
  return GDALDataTypeIsSigned(dataset_->GetRasterBand(1)->GetRasterDataType()) != 0;
}

std::optional<double> RasterSource::get_meters_per_band_unit() const {
  static constexpr std::array<std::pair<const char*, double>, 6> kUnitPatterns{
      {{"m|met(er|re)s?", 1},
       {"dm|decimet(er|re)s?", 0.1},
       {"cm|centimet(er|re)s?", 0.01},
       {"mm|millimet(er|re)s?", 0.001},
       {"(international)?(ft|foot|feet)", kMetersPerFoot},
       {"us(survey)?(ft|foot|feet)|(ft|foot|feet)us", kMetersPerUsFoot}}};
  const QString unit = QString(dataset_->GetRasterBand(band_numbers_.front())->GetUnitType())
                           .toLower()
                           .remove(QRegularExpression("[^a-z]"));
  for (const auto& [pattern, length] : kUnitPatterns) {
    if (unit.contains(QRegularExpression(QRegularExpression::anchoredPattern(pattern)))) {
      return length;
    }
  }
  return std::nullopt;
}

std::vector<cv::Vec3b> RasterSource::read_palette() const {
  std::vector<cv::Vec3b> colors;
  const GDALColorTable* table = dataset_->GetRasterBand(1)->GetColorTable();
  for (int i = 0; table != nullptr && i < table->GetColorEntryCount(); ++i) {
    const GDALColorEntry& entry = *table->GetColorEntry(i);
    colors.emplace_back(entry.c1, entry.c2, entry.c3);
  }
  return colors;
}

RasterWindow RasterSource::read_band(int band_number, const cv::Rect& window) const {
  const GdalErrorScope errors;
  const CPLConfigOptionSetter strict("GDAL_ERROR_ON_LIBJPEG_WARNING", "TRUE", true);
  GDALRasterBand& band = *dataset_->GetRasterBand(band_number);
  const bool is_scaled = band.GetScale() != 1 || band.GetOffset() != 0;
  cv::Mat values(window.size(),
                 band.GetRasterDataType() == GDT_Byte && !is_scaled ? CV_8U : CV_32F);
  errors.throw_if_read_failed(parameter_, read_pixels(band, window, values));

  core::Mask valid(window.size(), core::kSet);
  const bool is_mask_disabled =
      band.GetMaskFlags() == GMF_NODATA && !is_source_nodata_used_[band_number - 1];
  if (band.GetMaskFlags() != GMF_ALL_VALID && !is_mask_disabled) {
    errors.throw_if_read_failed(parameter_, read_pixels(*band.GetMaskBand(), window, valid));
    valid = valid != 0;
  }
  if (values.depth() == CV_32F) {
    core::Mask finite;
    cv::inRange(values, -1e30, 1e30, finite);
    valid &= finite;
    if (is_scaled) values = values * band.GetScale() + band.GetOffset();
  }
  for (const Range& range : user_nodata_ranges_[band_number - 1]) {
    valid &= (values < range.min) | (values > range.max);
  }
  return {{values}, valid};
}

void RasterSource::trim_block_cache() const {
  // GDAL would otherwise keep a second copy of a raster that is read from end to end.
  static constexpr GIntBig kMaxCacheBytes = 128 << 20;
  if (GDALGetCacheUsed64() <= kMaxCacheBytes) return;
  for (const int band_number : band_numbers_) {
    dataset_->GetRasterBand(band_number)->FlushCache();
    dataset_->GetRasterBand(band_number)->GetMaskBand()->FlushCache();
  }
}

RasterWindow RasterSource::read_first_band(const cv::Rect& window) const {
  const std::scoped_lock lock(first_band_mutex_);
  RasterWindow cells = read_band(band_numbers_.front(), window);
  trim_block_cache();
  return cells;
}

RasterWindow RasterSource::read_window(const cv::Rect& window) const {
  RasterWindow cells = read_band(band_numbers_.front(), window);
  for (const int band_number : std::span(band_numbers_).subspan(1)) {
    const RasterWindow band = read_band(band_number, window);
    cells.bands.push_back(band.bands.front());
    const bool is_alpha =
        dataset_->GetRasterBand(band_number)->GetColorInterpretation() == GCI_AlphaBand;
    if (is_alpha || band_numbers_.size() < 3) continue;
    if (has_signed_data_type()) {
      cells.valid &= band.valid;
    } else {
      // A pure red cell is valid even if the nodata value is 0.
      cells.valid |= band.valid;
    }
  }
  trim_block_cache();
  return cells;
}

core::CellBasis compute_cell_basis(const RasterGrid& grid, const Crs& crs) {
  const WorkingCrs working_crs = WorkingCrsFactory(crs).create_for_extent(grid.extent());
  if (working_crs.is_identity())
    return {grid.column_vector * working_crs.units_to_meters(1),
            grid.row_vector * working_crs.units_to_meters(1)};

  const auto compute_basis = [&](core::Point cells) {
    const auto compute_side = [&](core::Point half_step) {
      return working_crs.from_layer(grid.pixel_to_map(cells + half_step)) -
             working_crs.from_layer(grid.pixel_to_map(cells - half_step));
    };
    return core::CellBasis{compute_side({0.5, 0}), compute_side({0, 0.5})};
  };
  const core::CellBasis center_basis = compute_basis(core::to_point(core::Cell(grid.size)) * 0.5);
  for (const core::Point corner : grid.pixel_boundary()) {
    for (const core::Point step : {core::Point{1, 0}, core::Point{0, 1}}) {
      if (!(std::abs(compute_basis(corner).length(step) / center_basis.length(step) - 1) <= 0.01)) {
        throw_error(
            "The raster is so large that in %1 its cells differ in size by over 1%. Warp it to a "
            "local CRS, or clip it.",
            crs.name());
      }
    }
  }
  return center_basis;
}

}  // namespace wayfield
