#include "processing/output/raster_style.h"

#include <gdal_priv.h>

#include <QCryptographicHash>
#include <QDir>
#include <QFileInfo>
#include <QRegularExpression>
#include <algorithm>
#include <optional>

#include "core/raster/statistics.h"
#include "processing/files/sidecars.h"
#include "processing/support/gdal_error_scope.h"

namespace wayfield {
namespace {

struct RampRange {
  double min;
  double max;
  double inner_max;  ///< The inner color stops ignore the outliers above this value.

  [[nodiscard]] double interpolate(double fraction) const {
    return fraction >= 1 ? max : min + fraction * (inner_max - min);
  }
};

/// Returns nullopt if the first band has no valid cell.
std::optional<RampRange> read_ramp_range(const QString& geotiff_path) {
  static constexpr int kMaxSamplesPerAxis = 500;
  static constexpr double kOutlierQuantile = 0.999;
  // QGIS divides by the width of the range, which is therefore not zero for a constant raster.
  static constexpr double kMinRelativeWidth = 1e-7;

  const GDALDatasetUniquePtr dataset(GDALDataset::Open(geotiff_path.toUtf8(), GDAL_OF_RASTER));
  if (!dataset) return std::nullopt;
  GDALRasterBand& band = *dataset->GetRasterBand(1);
  int has_minimum = FALSE;
  const double min = band.GetMinimum(&has_minimum);
  if (has_minimum == FALSE) return std::nullopt;
  const double max =
      std::max(band.GetMaximum(), min + kMinRelativeWidth * (min == 0 ? 1 : std::abs(min)));

  core::FloatRaster samples(std::min(band.GetYSize(), kMaxSamplesPerAxis),
                            std::min(band.GetXSize(), kMaxSamplesPerAxis));
  if (band.RasterIO(GF_Read, 0, 0, band.GetXSize(), band.GetYSize(), samples.data, samples.cols,
                    samples.rows, GDT_Float32, 0, 0, nullptr) != CE_None) {
    return RampRange{min, max, max};
  }
  const std::vector<float> values =
      core::sample_masked_values(samples, samples != band.GetNoDataValue());
  const double inner_max = core::quantile(values, kOutlierQuantile);
  return RampRange{min, max, !values.empty() && inner_max > min ? inner_max : max};
}

QString get_style_path(const QString& raster_path) {
  const QFileInfo raster(raster_path);
  return raster.dir().filePath(raster.completeBaseName() + ".qml");
}

/// Returns the last line of a sidecar whose other lines are `style_qml`.
QByteArray format_checksum_line(const QByteArray& style_qml) {
  return "<!-- Wayfield default style " +
         QCryptographicHash::hash(style_qml, QCryptographicHash::Sha1).toHex() + " -->\n";
}

bool is_unmodified_default_style(const QString& style_path) {
  QFile file(style_path);
  if (!file.open(QIODevice::ReadOnly)) return false;
  const QByteArray content = file.readAll();
  return content.endsWith(
      format_checksum_line(content.left(content.size() - format_checksum_line({}).size())));
}

bool has_sibling_raster(const QString& path) {
  const GdalErrorScope ignored_errors;
  return std::ranges::any_of(list_sibling_datasets(path), [](const QString& sibling_path) {
    return GDALDatasetUniquePtr(GDALDataset::Open(sibling_path.toUtf8(), GDAL_OF_RASTER)) !=
           nullptr;
  });
}

}  // namespace

QString fit_raster_style(const QString& style_qml, const QString& geotiff_path) {
  const std::optional<RampRange> range =
      style_qml.contains("colorrampshader") ? read_ramp_range(geotiff_path) : std::nullopt;
  if (!range) return style_qml;
  // QDomDocument would write the attributes in a different order in each run.
  static const QRegularExpression ramp_value_pattern(
      R"re((<item value|classificationM(?:in|ax)|m(?:in|ax)imumValue)="([\d.]+)")re");
  QString fitted_qml;
  qsizetype copied_length = 0;
  for (auto matches = ramp_value_pattern.globalMatch(style_qml); matches.hasNext();) {
    const QRegularExpressionMatch match = matches.next();
    const double value = range->interpolate(match.captured(2).toDouble());
    fitted_qml += style_qml.mid(copied_length, match.capturedStart(2) - copied_length) +
                  QString::number(value, 'g', 12) + '"';
    if (match.captured(1).startsWith('<')) fitted_qml += QString(R"( label="%1")").arg(value);
    copied_length = match.capturedEnd();
  }
  return fitted_qml + style_qml.mid(copied_length);
}

void stage_raster_style(const StagedFile& geotiff, const QString& style_qml) {
  const QString style_path = get_style_path(geotiff.destination());
  if (style_qml.isEmpty() || has_sibling_raster(geotiff.destination()) ||
      (QFileInfo::exists(style_path) && !is_unmodified_default_style(style_path))) {
    return;
  }
  QByteArray content = fit_raster_style(style_qml, geotiff.get_staging_path()).toUtf8();
  content += format_checksum_line(content);
  QFile file(get_style_path(geotiff.get_staging_path()));
  if (!file.open(QIODevice::WriteOnly) || file.write(content) != content.size() || !file.flush()) {
    throw_error("Cannot write %1. %2", style_path, file.errorString());
  }
}

}  // namespace wayfield
