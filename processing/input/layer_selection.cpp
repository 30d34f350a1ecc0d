#include "processing/input/layer_selection.h"

#include <ogrsf_frmts.h>
#include <qgscurve.h>
#include <qgsproviderregistry.h>
#include <qgsvectordataprovider.h>
#include <qgsvectorlayer.h>

#include <QFileInfo>
#include <QRegularExpression>
#include <algorithm>
#include <utility>

#include "processing/files/file_state.h"
#include "processing/input/dxf_drawing.h"
#include "processing/support/gdal_error_scope.h"
#include "processing/support/qgis_compat.h"

namespace wayfield {
namespace {

/// A layer with the `fallback` rating is used only if no layer is `suitable`.
enum class Suitability { unsuitable, fallback, suitable };

/// True if the ends of `line` are close, relative to its length.
bool is_nearly_closed(const QgsAbstractGeometry& line) {
  constexpr double kMaxGapFraction = 0.1;
  const int last_part_index = line.partCount() - 1;
  const QgsPoint start = line.vertexAt(QgsVertexId(0, 0, 0));
  const QgsPoint end =
      line.vertexAt(QgsVertexId(last_part_index, 0, line.vertexCount(last_part_index) - 1));
  return start.distance(end) <= kMaxGapFraction * line.length();
}

Suitability rate_geometry(const QgsGeometry& geometry, LayerKind kind) {
  using enum Suitability;
  if (kind == LayerKind::any_or_table) return suitable;
  if (geometry.isEmpty()) return unsuitable;
  const int dimension = geometry.constGet()->dimension();
  if (kind == LayerKind::points) return dimension == 0 ? suitable : unsuitable;
  if (kind == LayerKind::any) return suitable;
  if (dimension == 0) return unsuitable;
  if (kind == LayerKind::lines) return dimension == 1 ? suitable : fallback;
  return dimension == 2 || is_nearly_closed(*geometry.constGet()) ? suitable : fallback;
}

/// Returns the best rating of the features of `layer`.
Suitability rate_layer(const QgsVectorLayer& layer, LayerKind kind) {
  // QGIS derives the type of a KML folder from its first features.
  const bool has_uniform_type = layer.storageType() == "GPKG" &&
                                layer.wkbType() != compat::WkbType::Unknown &&
                                layer.dataProvider()->subsetString().isEmpty();
  Suitability best = Suitability::unsuitable;
  QgsFeatureIterator features = layer.getFeatures(QgsFeatureRequest().setNoAttributes());
  for (QgsFeature feature; best != Suitability::suitable && features.nextFeature(feature);) {
    best = std::max(best, rate_geometry(feature.geometry(), kind));
    if (has_uniform_type && best == Suitability::unsuitable && !feature.geometry().isEmpty()) break;
  }
  return best;
}

QString describe_geometry_kind(LayerKind kind) {
  if (kind == LayerKind::parcels) return format_message("polygons or closed lines");
  if (kind == LayerKind::points) return format_message("points");
  return kind == LayerKind::any ? format_message("geometry") : format_message("lines");
}

QString join_layer_names(const std::vector<FileLayer>& layers) {
  QStringList names;
  for (const FileLayer& layer : layers) names << layer.name;
  return names.join(", ");
}

}  // namespace

bool is_multilayer_file(const QVariant& value, const QgsVectorLayer& layer) {
  if (value.userType() != QMetaType::QString || layer.providerType() != "ogr") return false;
  const QString text = value.toString();
  if (text == layer.id() || (text == layer.name() && !QFileInfo::exists(text))) return false;
  const QVariantMap parts = QgsProviderRegistry::instance()->decodeUri("ogr", layer.source());
  const QVariantMap typed_parts = QgsProviderRegistry::instance()->decodeUri("ogr", text);
  return typed_parts["layerName"].toString().isEmpty() && typed_parts["layerId"].isNull() &&
         !parts["subset"].toString().trimmed().startsWith("SELECT", Qt::CaseInsensitive) &&
         layer.dataProvider()->subLayerCount() > 1;
}

std::vector<FileLayer> open_file_layers(const QgsVectorLayer& first_layer) {
  const GdalErrorScope errors;
  const QString path = get_gdal_path(first_layer.source());
  const GDALDatasetUniquePtr dataset(GDALDataset::Open(path.toUtf8(), GDAL_OF_VECTOR));
  errors.throw_if_read_failed(path, dataset != nullptr);
  QStringList omitted_names{"layer_styles", "qgis_projects"};
  if (first_layer.storageType() == "GPX") omitted_names << "route_points" << "track_points";

  QVariantMap parts = QgsProviderRegistry::instance()->decodeUri("ogr", first_layer.source());
  QgsVectorLayer::LayerOptions options(first_layer.transformContext(), /*loadDefaultStyle=*/false);
  options.skipCrsValidation = true;
  std::vector<FileLayer> layers;
  for (int index = 0; index < dataset->GetLayerCount(); ++index) {
    OGRLayer& ogr_layer = *dataset->GetLayer(index);
    const QString name = ogr_layer.GetName();
    if (omitted_names.contains(name) || dataset->IsLayerPrivate(index)) continue;
    if (!OGRFeatureUniquePtr(ogr_layer.GetNextFeature())) continue;
    // The name of a KML folder need not be unique, or valid in a URI.
    const bool is_name_usable =
        !name.contains('|') && dataset->GetLayerByName(ogr_layer.GetName()) == &ogr_layer;
    parts.remove(is_name_usable ? "layerId" : "layerName");
    parts[is_name_usable ? "layerName" : "layerId"] =
        is_name_usable ? name : QString::number(index);
    auto layer =
        std::make_unique<QgsVectorLayer>(QgsProviderRegistry::instance()->encodeUri("ogr", parts),
                                         QFileInfo(path).fileName() + ", " + name, "ogr", options);
    if (!layer->isValid()) throw_error("The layer %1 of %2 cannot be opened.", name, path);
    const bool is_output = QString(ogr_layer.GetMetadataItem("DESCRIPTION")) == kLayerSignature;
    layers.push_back({name, index, is_output, std::move(layer)});
  }
  return layers;
}

bool is_same_layer(const QString& uri, const FileLayer& layer) {
  const QVariantMap parts = QgsProviderRegistry::instance()->decodeUri("ogr", uri);
  const QString name = parts["layerName"].toString();
  if (layer.layer->source().contains(QRegularExpression(R"(\|(subset|geometrytype)=)")))
    return false;
  return is_same_file(get_gdal_path(uri), get_gdal_path(layer.layer->source())) &&
         (name.isEmpty() ? parts["layerId"].toInt() == layer.index
                         : name.compare(layer.name, Qt::CaseInsensitive) == 0);
}

FileLayer select_layer(std::vector<FileLayer> layers, LayerKind kind, const QString& parameter,
                       const QString& uri) {
  const QString all_names = join_layer_names(layers);
  std::vector<FileLayer> candidates;
  Suitability best = Suitability::fallback;
  for (FileLayer& layer : layers) {
    const Suitability suitability = rate_layer(*layer.layer, kind);
    if (suitability < best) continue;
    if (suitability > std::exchange(best, suitability)) candidates.clear();
    candidates.push_back(std::move(layer));
  }
  if (candidates.empty()) {
    throw_error("%1 (%2) has no layer with %3. Its layers with features are: %4.", parameter, uri,
                describe_geometry_kind(kind), all_names);
  }
  // Results that earlier runs have added to the user's file do not make it ambiguous.
  if (candidates.front().index == 0 && !candidates.front().is_wayfield_output) {
    std::erase_if(candidates, [](const FileLayer& layer) { return layer.is_wayfield_output; });
  }
  if (candidates.size() > 1) {
    throw_error("%1 has several suitable layers: %2. Name one, as in %3|layername=%4", parameter,
                join_layer_names(candidates), uri, candidates.front().name);
  }
  return std::move(candidates.front());
}

}  // namespace wayfield
