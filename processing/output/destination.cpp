#include "processing/output/destination.h"

#include <qgsdatasourceuri.h>
#include <qgsprocessingcontext.h>
#include <qgsprocessingparameters.h>
#include <qgsprocessingutils.h>
#include <qgsproviderregistry.h>
#include <qgsvectorfilewriter.h>

#include <QFileInfo>
#include <QRegularExpression>
#include <algorithm>

#include "processing/files/file_state.h"
#include "processing/files/input_files.h"
#include "processing/sinks/file_format.h"
#include "processing/support/messages.h"

namespace wayfield {
namespace {

using Kind = Destination::Kind;

/// Returns an empty string if the output is not requested.
QString get_destination_uri(const Invocation& invocation, const ParameterInfo& output,
                            Requirement requirement) {
  QString uri = get_output_definition(invocation, output)
                    .sink.valueAsString(invocation.context.expressionContext());
  if (uri.isEmpty() && requirement == Requirement::required) {
    throw_error("%1 is required.", output.name);
  }
  return uri;
}

bool is_temporary_uri(const QString& uri) {
  return uri == QgsProcessing::TEMPORARY_OUTPUT || uri.startsWith("memory:");
}

/// Throws Error if the extension of `path`, which is not that of a FileFormat, denotes a format.
void check_extension_is_unknown(const ParameterInfo& output, const QString& path) {
  const QString extension = QFileInfo(path).suffix().toLower();
  if (QStringList{"xml", "landxml", "isoxml", "txt", "asc", "pnt", "pnezd", "waypoints"}.contains(
          extension)) {
    throw_error(
        "%1 cannot be a .%2 file: %3. For LandXML, PNEZD, a MAVLink mission or ISOXML, write a "
        "GeoPackage and convert it with wayfield:export.",
        output.name, extension, path);
  }
  if (extension == "dwg" || extension == "tsv" ||
      !QgsVectorFileWriter::driverForExtension(extension).isEmpty()) {
    throw_error("%1 cannot be a .%2 file: %3. Use one of these extensions: %4.", output.name,
                extension, path, list_layer_extensions().join(", "));
  }
}

/// Resolves links. Throws Error if that changes the extension, which selects the format.
QString resolve_file_path(const ParameterInfo& output, const QString& path) {
  QString target = resolve_path(path);
  if (QFileInfo(target).suffix().compare(QFileInfo(path).suffix(), Qt::CaseInsensitive) != 0) {
    throw_error("%1: %2 is a link to %3, which has another extension. Choose another file.",
                output.name, path, target);
  }
  return target;
}

Destination make_file_destination(const ParameterInfo& output, QString path,
                                  const QString& layer_name) {
  if (!list_layer_extensions().contains(QFileInfo(path).suffix(), Qt::CaseInsensitive)) {
    check_extension_is_unknown(output, path);
    path += ".gpkg";
  }
  const QString extension = QFileInfo(path).suffix().toLower();
  if (extension == "gpkg") return {Kind::geopackage, resolve_path(path), layer_name};
  if (!layer_name.isEmpty()) {
    throw_error("%1 names the layer %2, but %3 is not a GeoPackage.", output.name, layer_name,
                path);
  }
  return {get_file_format(path).is_shapefile() ? Kind::shapefile : Kind::other_file,
          resolve_file_path(output, path)};
}

Destination parse_provider_uri(const ParameterInfo& output, const QString& provider,
                               const QString& source) {
  const QgsDataSourceUri uri(source);
  if (provider == "spatialite") return {Kind::provider, resolve_path(uri.database()), uri.table()};
  if (provider != "ogr") return {Kind::provider, get_database_key(provider, uri), uri.table()};
  if (uri.database().isEmpty()) return make_file_destination(output, source, {});
  if (!uri.database().endsWith(".gpkg", Qt::CaseInsensitive)) {
    return {Kind::provider, resolve_path(uri.database())};
  }
  return make_file_destination(output, uri.database(), uri.table());
}

}  // namespace

QgsProcessingOutputLayerDefinition to_output_definition(const QVariant& value) {
  if (value.userType() == qMetaTypeId<QgsProcessingOutputLayerDefinition>()) {
    return value.value<QgsProcessingOutputLayerDefinition>();
  }
  if (value.userType() == qMetaTypeId<QgsProperty>()) return {value.value<QgsProperty>()};
  return {value.toString()};
}

QgsProcessingOutputLayerDefinition get_output_definition(const Invocation& invocation,
                                                         const ParameterInfo& output) {
  return to_output_definition(invocation.parameters.value(output.name));
}

Destination parse_destination_uri(const ParameterInfo& output, const QString& uri) {
  if (is_temporary_uri(uri)) return {Kind::memory};

  // The minimum length distinguishes a provider key from a drive letter.
  static const QRegularExpression provider_pattern(R"(^(\w{3,}):(?://)?(.*)$)");
  if (const auto match = provider_pattern.match(uri); match.hasMatch()) {
    return parse_provider_uri(output, match.captured(1).toLower(), match.captured(2));
  }
  if (uri.startsWith("/vsi")) {
    const QVariantMap parts = QgsProviderRegistry::instance()->decodeUri("ogr", uri);
    return {Kind::provider, resolve_path(parts["path"].toString())};
  }
  const QString separator = "|layername=";
  return make_file_destination(output, uri.section(separator, 0, 0), uri.section(separator, 1));
}

Destination parse_destination(const Invocation& invocation, const LayerOutput& output) {
  const QString uri = get_destination_uri(invocation, output.info, output.requirement);
  if (uri.isEmpty()) return {};
  if (get_output_definition(invocation, output.info).useRemapping()) return {Kind::provider};
  return parse_destination_uri(output.info, uri);
}

QString resolve_output_path(const Invocation& invocation, const ParameterInfo& output,
                            Requirement requirement, const std::vector<const char*>& extensions) {
  QString path = get_destination_uri(invocation, output, requirement);
  if (path.isEmpty()) return {};
  if (is_temporary_uri(path)) path = QgsProcessingUtils::generateTempFilename(output.name);
  const QString extension = QFileInfo(path).suffix().toLower();
  if (extension.isEmpty()) return resolve_file_path(output, path + '.' + extensions.front());
  if (std::ranges::none_of(extensions, [&](const char* valid) { return extension == valid; })) {
    throw_error("%1 must be a file with the extension .%2, not %3.", output.name,
                extensions.front(), path);
  }
  return resolve_file_path(output, path);
}

}  // namespace wayfield
