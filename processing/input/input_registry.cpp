#include "processing/input/input_registry.h"

#include <qgsprocessingalgorithm.h>
#include <qgsprocessingcontext.h>
#include <qgsprocessingfeedback.h>
#include <qgsrasterlayer.h>
#include <qgsvectorlayer.h>

#include <QFileInfo>

#include "processing/input/layer_selection.h"
#include "processing/input/raster_source.h"
#include "processing/parameters/parameter_values.h"
#include "processing/support/messages.h"
#include "processing/support/qgis_compat.h"

namespace wayfield {
namespace {

/// Returns the layer or its URI, without any feature selection or filter.
QVariant unwrap_source_definition(const QVariant& value, const QgsProcessingContext& context) {
  if (value.userType() != qMetaTypeId<QgsProcessingFeatureSourceDefinition>()) return value;
  return value.value<QgsProcessingFeatureSourceDefinition>().source.value(
      context.expressionContext());
}

void validate_geometry_type(const VectorSource& layer, LayerKind kind, compat::WkbType declared) {
  const compat::WkbType type = QgsWkbTypes::flatType(QgsWkbTypes::singleType(declared));
  if (type == compat::WkbType::NoGeometry && kind != LayerKind::any_or_table) {
    throw_error(
        "%1 (%2) is a table without geometry. If it lists coordinates, import it first, with "
        "wayfield:importpoints or wayfield:importperimeter.",
        layer.parameter(), layer.name());
  }
  const bool is_points = type == compat::WkbType::Point;
  if (kind == LayerKind::parcels && is_points && layer.detect_geometry_type() != 0) {
    throw_error("%1 (%2) contains points, but must contain polygons or closed lines.",
                layer.parameter(), layer.name());
  }
  if (kind == LayerKind::points && !is_points && layer.detect_geometry_type() != 0) {
    throw_error("%1 (%2) must contain points, but its geometry type is %3.", layer.parameter(),
                layer.name(), QgsWkbTypes::displayString(type));
  }
}

const QgsVectorLayer* find_vector_layer(const Invocation& invocation, const ParameterInfo& info,
                                        const QVariant& value) {
  return QgsProcessingParameters::parameterAsVectorLayer(
      invocation.algorithm.parameterDefinition(info.name),
      unwrap_source_definition(value, invocation.context), invocation.context);
}

/// Returns the first layer of the file if `value` names a file of several layers, and else null.
const QgsVectorLayer* find_multilayer_file(const Invocation& invocation, const ParameterInfo& info,
                                           const QVariant& value) {
  QVariant layer_value = unwrap_source_definition(value, invocation.context);
  if (layer_value.userType() == qMetaTypeId<QgsProperty>()) {
    layer_value = layer_value.value<QgsProperty>().value(invocation.context.expressionContext());
  }
  const QgsVectorLayer* layer = find_vector_layer(invocation, info, value);
  return layer != nullptr && is_multilayer_file(layer_value, *layer) ? layer : nullptr;
}

/// Passes `layer` to the context. Returns `value`, with its feature limit and filter, for `layer`.
QVariant replace_layer(const Invocation& invocation, const QVariant& value,
                       std::unique_ptr<QgsVectorLayer> layer) {
  auto definition = value.value<QgsProcessingFeatureSourceDefinition>();
  definition.source = QgsProperty::fromValue(layer->id());
  invocation.context.temporaryLayerStore()->addMapLayer(layer.release());
  return QVariant::fromValue(definition);
}

}  // namespace

InputRegistry::InputRegistry(const Invocation& invocation, std::span<const Parameter> parameters) {
  const auto is_set = [&](const ParameterInfo& info, Requirement requirement) {
    const bool has_value = ParameterValues(invocation).is_set(info);
    if (!has_value && requirement == Requirement::required)
      throw_error("%1 is required.", info.name);
    return has_value;
  };
  const auto get_value = [&](const ParameterInfo& info) {
    return invocation.parameters.value(info.name);
  };

  for (const Parameter& parameter : parameters) {
    if (const auto* single_layer = std::get_if<LayerParameter>(&parameter)) {
      if (!is_set(single_layer->info, single_layer->requirement)) continue;
      const LayerKind kind = single_layer->select_kind != nullptr
                                 ? single_layer->select_kind(ParameterValues(invocation))
                                 : single_layer->kind;
      open_layer(invocation, single_layer->info, kind, get_value(single_layer->info));
    } else if (const auto* raster = std::get_if<RasterParameter>(&parameter)) {
      if (!is_set(raster->info, raster->requirement)) continue;
      open_raster(invocation, raster->info, get_value(raster->info));
    } else if (const auto* layer_or_raster = std::get_if<LayerOrRasterParameter>(&parameter)) {
      const ParameterInfo& info = layer_or_raster->info;
      if (!is_set(info, Requirement::required)) continue;
      const QgsMapLayer* layer = QgsProcessingParameters::parameterAsLayer(
          invocation.algorithm.parameterDefinition(info.name), get_value(info), invocation.context);
      if (qobject_cast<const QgsRasterLayer*>(layer) != nullptr) {
        open_raster(invocation, info, get_value(info));
      } else {
        open_layer(invocation, info, LayerKind::any, get_value(info));
      }
    } else if (const auto* file = std::get_if<FileParameter>(&parameter)) {
      if (is_set(file->info, Requirement::required)) open_file(invocation, file->info);
    }
  }
  for (const Parameter& parameter : parameters) {
    const auto* layers = std::get_if<MultipleLayersParameter>(&parameter);
    if (layers == nullptr || !is_set(layers->info, Requirement::optional)) continue;
    // QGIS's own list conversion silently omits layers that do not open.
    const QVariant value = get_value(layers->info);
    const bool is_list =
        value.userType() == QMetaType::QVariantList || value.userType() == QMetaType::QStringList;
    for (const QVariant& item : is_list ? value.toList() : QVariantList{value}) {
      open_all_layers(invocation, layers->info, item);
    }
  }
}

void InputRegistry::open_layer(const Invocation& invocation, const ParameterInfo& info,
                               LayerKind kind, const QVariant& value) {
  // The table reader accepts text files that OGR does not, such as a georeferencer's .points.
  if (kind == LayerKind::any_or_table &&
      QFileInfo(ParameterValues(invocation).get_string(info)).isFile() &&
      find_vector_layer(invocation, info, value) == nullptr) {
    return open_file(invocation, info);
  }
  const QgsVectorLayer* first_layer = find_multilayer_file(invocation, info, value);
  std::vector<FileLayer> layers;
  if (first_layer != nullptr) layers = open_file_layers(*first_layer);
  if (layers.empty()) return add_source(invocation, info, kind, value);
  FileLayer selected = select_layer(std::move(layers), kind, info.name, first_layer->source());
  invocation.feedback.pushInfo(
      format_message("%1 is the layer %2 of %3.", info.name, selected.name, first_layer->source()));
  add_source(invocation, info, kind, replace_layer(invocation, value, std::move(selected.layer)));
}

void InputRegistry::open_all_layers(const Invocation& invocation, const ParameterInfo& info,
                                    const QVariant& value) {
  const QgsVectorLayer* first_layer = find_multilayer_file(invocation, info, value);
  if (first_layer == nullptr) return add_source(invocation, info, LayerKind::any, value);
  QStringList names;
  for (FileLayer& candidate : open_file_layers(*first_layer)) {
    if (!candidate.layer->isSpatial()) continue;
    const auto other_source = std::ranges::find_if(layers_, [&](const auto& entry) {
      return entry.first != info.name && is_same_layer(entry.second.front().uri(), candidate);
    });
    if (other_source != layers_.end()) {
      invocation.feedback.pushInfo(format_message("%1 omits the layer %2, which is read as %3.",
                                                  info.name, candidate.name, other_source->first));
      continue;
    }
    names << candidate.name;
    add_source(invocation, info, LayerKind::any,
               replace_layer(invocation, value, std::move(candidate.layer)));
  }
  if (names.isEmpty()) {
    invocation.feedback.pushWarning(
        format_message("%1 gets no features from %2.", info.name, first_layer->source()));
  } else {
    invocation.feedback.pushInfo(format_message("%1 has these layers of %2: %3.", info.name,
                                                first_layer->source(), names.join(", ")));
  }
}

void InputRegistry::add_source(const Invocation& invocation, const ParameterInfo& info,
                               LayerKind kind, const QVariant& value) {
  std::shared_ptr<QgsProcessingFeatureSource> source(
      QgsProcessingUtils::variantToSource(value, invocation.context));
  if (!source) {
    throw_error("%1 cannot be opened as a vector layer: %2", info.name,
                unwrap_source_definition(value, invocation.context).toString());
  }
  const QgsVectorLayer* layer = find_vector_layer(invocation, info, value);
  const VectorSource& added = layers_[info.name].emplace_back(
      info.name, source, layer ? layer->storageType() : "", layer ? layer->source() : "");
  validate_geometry_type(added, kind, source->wkbType());
  if (added.paper_space_count() > 0) {
    invocation.feedback.pushInfo(
        format_message("%1 (%2) has %3 entities in paper space, which are left out.", info.name,
                       added.name(), added.paper_space_count()));
  }
  register_file(invocation, info, layer);
}

void InputRegistry::open_file(const Invocation& invocation, const ParameterInfo& info) {
  const QFileInfo file(ParameterValues(invocation).get_string(info));
  if (!file.isFile() || !file.isReadable()) {
    throw_error("%1 is not a file that can be read: %2", info.name, file.filePath());
  }
  files_.push_back({info.name, file.canonicalFilePath(), {}, -1});
}

void InputRegistry::open_raster(const Invocation& invocation, const ParameterInfo& info,
                                const QVariant& value) {
  QgsRasterLayer* layer = QgsProcessingParameters::parameterAsRasterLayer(
      invocation.algorithm.parameterDefinition(info.name), value, invocation.context);
  if (layer == nullptr || !layer->isValid()) {
    throw_error("%1 cannot be opened as a raster: %2", info.name, value.toString());
  }
  rasters_[info.name] = std::make_shared<RasterSource>(info.name, *layer);
  register_file(invocation, info, layer);
}

void InputRegistry::register_file(const Invocation& invocation, const ParameterInfo& info,
                                  const QgsMapLayer* layer) {
  if (layer == nullptr) return;
  files_.append_range(list_input_files(info.name, *layer, invocation.context.project()));
}

const VectorSource* InputRegistry::find_vector_source(const QString& parameter) const {
  const auto entry = layers_.find(parameter);
  return entry == layers_.end() ? nullptr : &entry->second.front();
}

std::span<const VectorSource> InputRegistry::get_vector_sources(
    const MultipleLayersParameter& parameter) const {
  const auto entry = layers_.find(parameter.info.name);
  return entry == layers_.end() ? std::span<const VectorSource>() : entry->second;
}

const QString& InputRegistry::get_file_path(const FileParameter& parameter) const {
  return std::ranges::find(files_, QString(parameter.info.name), &InputFile::parameter)->path;
}

const RasterSource* InputRegistry::find_raster_source(const QString& parameter) const {
  const auto entry = rasters_.find(parameter);
  return entry == rasters_.end() ? nullptr : entry->second.get();
}

InputCrsInfo InputRegistry::get_crs_info(const QString& parameter) const {
  if (layers_.contains(parameter)) return layers_.at(parameter).front().get_crs_info();
  return rasters_.at(parameter)->get_crs_info();
}

}  // namespace wayfield
