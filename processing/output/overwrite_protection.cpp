#include "processing/output/overwrite_protection.h"

#include <ogrsf_frmts.h>

#include <QDir>
#include <QFileInfo>
#include <QRegularExpression>
#include <array>
#include <map>

#include "processing/files/file_state.h"
#include "processing/files/sidecars.h"
#include "processing/sinks/file_format.h"
#include "processing/support/gdal_error_scope.h"

namespace wayfield {
namespace {

bool contains_identifier(const QString& sql, const QString& identifier) {
  return sql.contains(
      QRegularExpression(R"((?<!\w))" + QRegularExpression::escape(identifier) + R"((?!\w))",
                         QRegularExpression::CaseInsensitiveOption));
}

/// Returns the SQL of each view by name. Empty unless `dataset` is an SQLite database.
std::map<QString, QString> read_view_definitions(GDALDataset& dataset) {
  std::map<QString, QString> definitions;
  if (!QStringList{"GPKG", "SQLite"}.contains(dataset.GetDriverName())) return definitions;
  OGRLayer* views = dataset.ExecuteSQL("SELECT name, sql FROM sqlite_master WHERE type = 'view'",
                                       nullptr, nullptr);
  if (views == nullptr) return definitions;
  for (const auto& view : *views) {
    definitions.emplace(view->GetFieldAsString(0), view->GetFieldAsString(1));
  }
  dataset.ReleaseResultSet(views);
  return definitions;
}

bool is_layer_read_by_input(const InputFile& input, const QString& layer_name) {
  const auto is_requested_layer = [&](const QString& name) {
    return name.compare(layer_name, Qt::CaseInsensitive) == 0;
  };
  if (is_requested_layer(input.layer_name)) return true;
  if (!QFileInfo::exists(input.path)) return false;

  const GdalErrorScope ignored_errors;
  const GDALDatasetUniquePtr dataset(GDALDataset::Open(input.path.toUtf8(), GDAL_OF_VECTOR));
  if (!dataset) return false;
  QString input_name = input.layer_name;
  if (input_name.isEmpty()) {
    if (OGRLayer* layer = dataset->GetLayer(input.layer_index)) input_name = layer->GetName();
  }
  if (dataset->GetLayerByName(layer_name.toUtf8()) == nullptr) return false;

  // Expands the views that the input refers to, until it refers to no other.
  QString sql = input.sql;
  std::map<QString, QString> views = read_view_definitions(*dataset);
  const auto expand_view = [&](const auto& view) {
    const bool is_read = view.first.compare(input_name, Qt::CaseInsensitive) == 0 ||
                         contains_identifier(sql, view.first);
    if (is_read) sql += ' ' + view.second;
    return is_read;
  };
  while (std::erase_if(views, expand_view) > 0) {
  }
  return is_requested_layer(input_name) || contains_identifier(sql, layer_name);
}

/// Drivers derive a layer name from the file name, and replace its punctuation in different ways.
bool is_named_after_file(const QString& layer_name, const QFileInfo& file) {
  const auto normalize_name = [](QString name) {
    return name.remove(QRegularExpression(R"([^\p{L}\p{N}])")).toLower();
  };
  return normalize_name(layer_name) == normalize_name(file.baseName()) ||
         normalize_name(layer_name) == normalize_name(file.completeBaseName());
}

/// The layer names of DXF and GPX are fixed, so the name of the writer identifies an earlier
/// result.
bool is_signed_by_wayfield(const QString& path) {
  constexpr int kHeaderBytes = 512;
  QFile file(path);
  return QStringList{"dxf", "gpx"}.contains(QFileInfo(path).suffix(), Qt::CaseInsensitive) &&
         file.open(QIODevice::ReadOnly) && file.read(kHeaderBytes).contains(kWriterName);
}

void check_no_other_layers(const QString& parameter, const QString& path) {
  if (is_signed_by_wayfield(path)) return;
  const GdalErrorScope ignored_errors;
  // By default, an SQLite database lists only its tables with geometry.
  const std::array<const char*, 2> options{"LIST_ALL_TABLES=YES", nullptr};
  const GDALDatasetUniquePtr dataset(
      GDALDataset::Open(path.toUtf8(), GDAL_OF_VECTOR, nullptr, options.data()));
  if (!dataset) return;
  const bool supports_multiple_layers =
      dataset->GetDriver()->GetMetadataItem("DCAP_MULTIPLE_VECTOR_LAYERS") != nullptr;
  for (int index = 0; supports_multiple_layers && index < dataset->GetLayerCount(); ++index) {
    const QString layer_name = dataset->GetLayer(index)->GetName();
    if (dataset->IsLayerPrivate(index) || is_named_after_file(layer_name, QFileInfo(path)))
      continue;
    throw_error("%1 would replace %2, and its layer %3 would be lost. Choose another file.",
                parameter, path, layer_name);
  }
}

/// Throws Error unless the directory `path` is empty, or is a File Geodatabase of vector layers and
/// has no other files.
void check_is_vector_geodatabase(const QString& parameter, const QString& path) {
  static const QRegularExpression member_pattern(R"(^(a[0-9a-f]{8}\..*|gdb|timestamps|.*\.lock)$)");
  const QStringList names =
      QDir(path).entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot);
  const GdalErrorScope ignored_errors;
  const auto can_open = [&](unsigned int kind) {
    return GDALDatasetUniquePtr(GDALDataset::Open(path.toUtf8(), kind)) != nullptr;
  };
  if (names.isEmpty()) return;
  if (names.filter(member_pattern) != names || !can_open(GDAL_OF_VECTOR) ||
      can_open(GDAL_OF_RASTER)) {
    throw_error(
        "%1 would replace the directory %2, whose rasters or other files would be lost. Choose "
        "another name.",
        parameter, path);
  }
}

}  // namespace

void check_files_are_not_inputs(const QString& parameter, const QStringList& paths,
                                std::span<const InputFile> inputs) {
  for (const QString& path : paths) {
    for (const InputFile& input : inputs) {
      if (!is_same_file(path, input.path)) continue;
      throw_error("%1 would replace %2, which the input %3 reads. Choose another file.", parameter,
                  path, input.parameter);
    }
  }
}

void check_layer_is_not_input(const QString& parameter, const QString& path,
                              const QString& layer_name, std::span<const InputFile> inputs) {
  for (const InputFile& input : inputs) {
    if (!is_same_file(path, input.path) || !is_layer_read_by_input(input, layer_name)) continue;
    throw_error(
        "%1 would replace the layer %2 in %3, which the input %4 reads. Choose another file "
        "or layer name.",
        parameter, layer_name, path, input.parameter);
  }
}

void check_no_other_data_is_replaced(const QString& parameter, const QString& path) {
  const QString suffix = QFileInfo(path).suffix().toLower();
  if (QFileInfo(path).isDir()) check_is_vector_geodatabase(parameter, path);
  if (suffix != "shp" && suffix != "dbf") return check_no_other_layers(parameter, path);

  const QStringList sidecars = list_data_sidecars(path);
  const auto find_sidecars = [&](const QString& extension) {
    return sidecars.filter(
        QRegularExpression("\\." + extension + '$', QRegularExpression::CaseInsensitiveOption));
  };
  QStringList owner_paths;
  if (suffix == "dbf") owner_paths = find_sidecars("shp");
  if (owner_paths.isEmpty() && !QFileInfo::exists(path) && !find_sidecars("prj").isEmpty()) {
    owner_paths = list_sibling_datasets(path);
  }
  if (!owner_paths.isEmpty()) {
    throw_error("%1: writing %2 would replace a file that belongs to %3. Choose another file name.",
                parameter, path, owner_paths.front());
  }
}

}  // namespace wayfield
