// The vector file formats other than GeoPackage, and what each of them can store.
#pragma once

#include <QString>
#include <QStringList>
#include <limits>
#include <optional>

#include "processing/table/schema.h"

namespace wayfield {

/// The name of the writing program in a DXF or GPX file.
inline constexpr const char* kWriterName = "Wayfield";
inline constexpr const char* kShapefileDriver = "ESRI Shapefile";

/// How a format arranges a feature.
enum class FileLayout {
  features,     ///< A geometry and attributes.
  spreadsheet,  ///< Attributes only, so the geometry becomes columns.
  kml,
  gpx,
  dxf,
};

struct FileFormat {
  QStringList extensions;  ///< In lower case.
  QString driver;          ///< The short name of the GDAL driver.
  FileLayout layout = FileLayout::features;
  FieldNameRules field_names = {};
  QStringList types_stored_as_text = {};  ///< OGR field types that the driver writes inexactly.
  int max_text_bytes = std::numeric_limits<int>::max();
  bool is_xml = false;  ///< XML cannot represent most control characters.
  /// If set, returns true for a text that a reader would evaluate as a formula.
  bool (*is_formula)(const QVariant&) = nullptr;
  bool has_exact_int64 = true;
  bool has_non_finite_reals = true;
  double max_abs_real = std::numeric_limits<double>::infinity();
  std::optional<int> decimal_count = {};  ///< Set if reals are stored in fixed-point notation.
  bool has_time_zones = true;
  bool has_milliseconds = true;
  bool has_z = true;
  bool has_m = true;
  qint64 max_feature_count = std::numeric_limits<qint64>::max();
  /// True if the writer cannot use a GDAL virtual path. It then reports its own write errors.
  bool is_real_path_required = false;
  QStringList layer_options = {};  ///< These override the defaults of QGIS.

  [[nodiscard]] bool is_shapefile() const { return driver == kShapefileDriver; }
};

/// A file that a sink writes.
struct OutputFile {
  const FileFormat& format;
  QString staged_path;
  QString destination;  ///< The final path, which messages name.
};

/// Lists "gpkg", and then the extensions of the formats whose drivers this GDAL has.
[[nodiscard]] const QStringList& list_layer_extensions();

/// The extension of `path` must be one of list_layer_extensions() other than "gpkg".
[[nodiscard]] const FileFormat& get_file_format(const QString& path);

/// Replaces each character that XML cannot represent with a space.
[[nodiscard]] QString replace_invalid_xml_characters(QString text);

}  // namespace wayfield
