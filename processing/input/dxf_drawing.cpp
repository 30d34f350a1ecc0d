#include "processing/input/dxf_drawing.h"

#include <gdal_priv.h>
#include <qgsfeature.h>
#include <qgsproviderregistry.h>

#include <QRegularExpression>
#include <array>
#include <memory>

#include "processing/support/gdal_error_scope.h"

namespace wayfield {
namespace {

/// Returns the value of $INSUNITS, or 0 (unitless) if the header has none. The header is parsed
/// here because GDAL 3.6 does not expose it. Only versions that do expose it read binary files.
int read_insunits_code(const QString& path) {
  const GdalErrorScope ignored_errors;
  const std::unique_ptr<VSILFILE, int (*)(VSILFILE*)> file(VSIFOpenL(path.toUtf8(), "rb"),
                                                           VSIFCloseL);
  if (!file) return 0;
  const auto read_line = [&] { return QByteArray(CPLReadLineL(file.get())).trimmed(); };
  bool is_next_value_unit = false;
  while (VSIFEofL(file.get()) == 0 || is_next_value_unit) {
    const QByteArray group_code = read_line();
    if (group_code.startsWith("AutoCAD Binary DXF")) {
      const GDALDatasetUniquePtr dataset(GDALDataset::Open(path.toUtf8(), GDAL_OF_VECTOR));
      if (!dataset) return 0;
      return QByteArray(dataset->GetMetadataItem("$INSUNITS", "DXF_HEADER_VARIABLES")).toInt();
    }
    const QByteArray value = read_line();
    if (group_code == "999") continue;
    if (is_next_value_unit) return value.toInt();
    if (group_code.isEmpty() || (group_code == "0" && value == "ENDSEC")) break;
    is_next_value_unit = group_code == "9" && value == "$INSUNITS";
  }
  return 0;
}

}  // namespace

QString get_gdal_path(const QString& uri) {
  const QVariantMap parts = QgsProviderRegistry::instance()->decodeUri("ogr", uri);
  return parts["vsiPrefix"].toString() + parts["path"].toString() + parts["vsiSuffix"].toString();
}

std::optional<InputUnit> read_dxf_unit(const QString& path) {
  constexpr double kUs = kMetersPerUsFoot;
  // Indexed by the code of $INSUNITS, from the DXF reference.
  constexpr std::array<double, 25> kMetersPerUnit{0,
                                                  kMetersPerInch,
                                                  kMetersPerFoot,
                                                  1609.344,
                                                  0.001,
                                                  0.01,
                                                  1,
                                                  1000,
                                                  2.54e-8,
                                                  2.54e-5,
                                                  0.9144,
                                                  1e-10,
                                                  1e-9,
                                                  1e-6,
                                                  0.1,
                                                  10,
                                                  100,
                                                  1e9,
                                                  1.495979e11,
                                                  9.4607e15,
                                                  3.0857e16,
                                                  kUs,
                                                  kUs / 12,
                                                  kUs * 3,
                                                  kUs * 5280};
  constexpr int kInchesCode = 1;
  constexpr int kMillimetersCode = 4;
  const int code = read_insunits_code(path);
  if (code <= 0 || code >= std::ssize(kMetersPerUnit)) return std::nullopt;
  const bool is_template_default = code == kInchesCode || code == kMillimetersCode;
  return InputUnit{kMetersPerUnit[code], is_template_default ? InputUnit::Origin::template_default
                                                             : InputUnit::Origin::file};
}

bool is_in_paper_space(const QgsFeature& feature) {
  return feature.attribute("PaperSpace").toBool();
}

bool is_dxf_annotation(const QgsFeature& feature) {
  static const QRegularExpression annotation_class("AcDb(M?Text|Dimension|M?Leader)");
  return feature.attribute("SubClasses").toString().contains(annotation_class);
}

}  // namespace wayfield
