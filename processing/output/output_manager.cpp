#include "processing/output/output_manager.h"

#include <qgsprocessingalgorithm.h>
#include <qgsprocessingfeedback.h>

#include <ranges>
#include <tuple>
#include <utility>

#include "processing/output/layer_loading.h"
#include "processing/output/overwrite_protection.h"
#include "processing/output/raster_style.h"
#include "processing/sinks/file_sink.h"
#include "processing/sinks/qgis_sink.h"
#include "processing/sinks/spooled_sink.h"
#include "processing/support/qgis_compat.h"
#include "processing/table/wkb.h"

namespace wayfield {
namespace {

FieldNameRules get_field_name_rules(const Destination& destination) {
  const bool is_file = destination.kind == Destination::Kind::shapefile ||
                       destination.kind == Destination::Kind::other_file;
  return is_file ? get_file_format(destination.path).field_names : FieldNameRules();
}

/// Orders points above lines, lines above polygons, and polygons above rasters, whose key is 0.
int get_sort_key(const LayerDefinition& definition) {
  return 3 - QgsWkbTypes::wkbDimensions(static_cast<compat::WkbType>(definition.geometry_type));
}

}  // namespace

OutputManager::OutputManager(const Invocation& invocation, const InputRegistry& inputs,
                             ProgressReporter& progress, std::function<void(ReportEntry)> report)
    : invocation_(invocation),
      inputs_(inputs),
      progress_(progress),
      report_(std::move(report)),
      transaction_(inputs.files(), progress) {
  // An algorithm can open an output after part of its work.
  for (const auto* parameter : invocation.algorithm.destinationParameterDefinitions()) {
    if (parameter->type() != QgsProcessingParameterFeatureSink::typeName()) continue;
    const QByteArray name = parameter->name().toUtf8();
    std::ignore = parse_destination(
        invocation, {{name.constData(), "", ""}, "", GeometryKind::any, Requirement::optional});
  }
}

void OutputManager::open_geopackage_sink(OutputLayer& layer, const Destination& destination,
                                         LayerDefinition definition) {
  const bool is_named_by_user = !destination.layer_name.isEmpty();
  if (is_named_by_user) definition.name = destination.layer_name;
  GeoPackage& geopackage = transaction_.stage_layer(
      destination.path,
      {layer.info.name, definition.name,
       is_named_by_user ? LayerNameSource::user : LayerNameSource::overridable_default});
  layer.uri = destination.path + "|layername=" + definition.name;
  layer.geopackage = &geopackage;
  layer.geopackage_layer_name = definition.name;
  layer.sink = geopackage.create_sink(definition, layer.style_qml);
}

void OutputManager::open_file_sink(OutputLayer& layer, const Destination& destination,
                                   const LayerDefinition& definition) {
  const QString& path = destination.path;
  const FileFormat& format = get_file_format(path);
  check_layer_fits_format(layer.info.name, format, definition);
  const StagedFile& file = transaction_.stage_file(layer.info.name, path);
  layer.sink = create_file_sink(
      {format, format.is_real_path_required ? file.get_staging_path() : file.get_monitored_path(),
       path},
      definition, invocation_);
  layer.uri = path;
  if (format.is_shapefile()) {
    // GDAL writes lower-case extensions, and only a .dbf for a layer without geometry.
    layer.uri = path.chopped(3) + (definition.geometry == GeometryKind::none ? "dbf" : "shp");
  }
}

void OutputManager::open_spooled_sink(OutputLayer& layer, const Destination& destination,
                                      const LayerDefinition& definition) {
  const auto check_destination = [this, parameter = layer.info.name, destination] {
    if (destination.layer_name.isEmpty()) {
      check_files_are_not_inputs(parameter, {destination.path}, inputs_.files());
    } else {
      check_layer_is_not_input(parameter, destination.path, destination.layer_name,
                               inputs_.files());
    }
  };
  check_destination();
  // Opening a provider's sink truncates its table, so that is deferred until the result is
  // complete.
  layer.sink = std::make_unique<SpooledSink>(
      [this, &layer, definition, check_destination] {
        check_destination();
        return create_provider_sink(invocation_, layer.info.name,
                                    get_output_definition(invocation_, layer.info), definition,
                                    layer.uri);
      },
      [this] { progress_.throw_if_cancelled(); });
}

OutputHandle OutputManager::add_output(const LayerOutput& declaration, const Schema& schema,
                                       const Crs& crs) {
  ParameterInfo info = declaration.info;
  Destination destination;
  if (const auto parent = parent_geopackages_.find(info.name);
      parent != parent_geopackages_.end()) {
    info.name = parent->second.parameter;
    destination = {Destination::Kind::geopackage, parent->second.path};
  } else {
    destination = parse_destination(invocation_, declaration);
  }
  if (destination.kind == Destination::Kind::none) return {};

  const LayerDefinition definition{
      .name = declaration.layer_name,
      .geometry = declaration.geometry,
      .geometry_type =
          schema.geometry_type.value_or(get_wkb_type(declaration.geometry, schema.has_z)),
      .crs = crs,
      .fields = make_unique_field_names(schema, get_field_name_rules(destination)),
      .report_altered =
          [this](const QString& warning, qint64 altered_count) {
            report_({kAltered, {}, warning, altered_count});
          },
      .algorithm_field_count = static_cast<int>(schema.fields.size())};
  const OutputHandle handle{static_cast<int>(layers_.size())};
  OutputLayer& layer =
      layers_.emplace_back(OutputLayer{.info = info,
                                       .result_name = declaration.info.name,
                                       .style_qml = read_style_qml(declaration.style_name),
                                       .serial_field_index = schema.serial_field_index,
                                       .sort_key = get_sort_key(definition)});

  if (destination.kind == Destination::Kind::geopackage) {
    open_geopackage_sink(layer, destination, definition);
  } else if (destination.kind == Destination::Kind::memory) {
    layer.sink = create_provider_sink(
        invocation_, info.name, get_output_definition(invocation_, info), definition, layer.uri);
  } else if (destination.kind == Destination::Kind::provider) {
    open_spooled_sink(layer, destination, definition);
  } else {
    open_file_sink(layer, destination, definition);
  }
  return handle;
}

QString OutputManager::add_output(const RasterOutput& declaration) {
  const ParameterInfo& info = declaration.info;
  const QString path =
      resolve_output_path(invocation_, info, declaration.requirement, {"tif", "tiff"});
  if (path.isEmpty()) return {};
  layers_.push_back({.info = info,
                     .result_name = info.name,
                     .style_qml = read_style_qml(declaration.style_name),
                     .uri = path});
  if (declaration.extra_result_name != nullptr) file_results_[declaration.extra_result_name] = path;
  layers_.back().raster_file = &transaction_.stage_file(info.name, path);
  return layers_.back().raster_file->get_monitored_path();
}

QString OutputManager::add_output(const FileOutput& declaration) {
  const ParameterInfo& info = declaration.info;
  const QString path =
      resolve_output_path(invocation_, info, declaration.requirement, declaration.suffixes);
  if (path.isEmpty()) return {};
  file_results_[info.name] = path;
  return transaction_.stage_file(info.name, path).get_staging_path();
}

void OutputManager::add_output(const GeoPackageOutput& declaration) {
  const ParameterInfo& info = declaration.info;
  const QString path = resolve_output_path(invocation_, info, Requirement::required, {"gpkg"});
  file_results_[info.name] = path;
  for (const LayerOutput& layer : declaration.layers) {
    parent_geopackages_[layer.info.name] = {info.name, path};
    transaction_.request_layer(path, {info.name, layer.layer_name, LayerNameSource::fixed});
  }
}

void OutputManager::set_style(OutputHandle handle, const QString& style_qml) {
  if (!handle) return;
  OutputLayer& layer = layers_[handle.index];
  layer.style_qml = style_qml;
  if (layer.geopackage) layer.geopackage->set_style(layer.geopackage_layer_name, style_qml);
}

void OutputManager::write_feature(OutputHandle handle, OutputFeature& feature) {
  OutputLayer& layer = layers_[handle.index];
  ++layer.feature_count;
  if (layer.serial_field_index >= 0) feature.values[layer.serial_field_index] = layer.feature_count;
  layer.sink->write_feature(feature);
  constexpr int kFeaturesPerWriteCheck = 4096;
  if (layer.feature_count % kFeaturesPerWriteCheck == 0) transaction_.check_writes();
}

QVariantMap OutputManager::commit() {
  // The report is added first and finished last, since finishing another sink can add an entry.
  for (OutputLayer& layer : std::views::reverse(layers_)) {
    if (layer.sink) layer.sink->finish();
    layer.sink.reset();
    if (layer.raster_file) stage_raster_style(*layer.raster_file, layer.style_qml);
    transaction_.check_writes();
  }
  transaction_.commit(
      [this](const QString& warning) { invocation_.feedback.pushWarning(warning); });

  QVariantMap results = file_results_;
  for (const OutputLayer& layer : layers_) {
    results[layer.result_name] = layer.uri;
    load_layer_on_completion(invocation_, layer.info, layer.uri, layer.style_qml);
    if (invocation_.context.willLoadLayerOnCompletion(layer.uri)) {
      compat::set_layer_sort_key(invocation_.context.layerToLoadOnCompletionDetails(layer.uri),
                                 layer.sort_key);
    }
  }
  return results;
}

}  // namespace wayfield
