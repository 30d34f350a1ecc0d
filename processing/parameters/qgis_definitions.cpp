#include "processing/parameters/qgis_definitions.h"

#include <qgsprocessingoutputs.h>

#include <QFileInfo>
#include <type_traits>

#include "processing/parameters/raster_preloading.h"
#include "processing/support/messages.h"
#include "processing/support/qgis_compat.h"

namespace wayfield {
namespace {

using Definition = std::unique_ptr<QgsProcessingParameterDefinition>;

template <class QgisType, class... Arguments>
std::unique_ptr<QgisType> make_definition(const ParameterInfo& info,
                                          const Arguments&... arguments) {
  auto definition = std::make_unique<QgisType>(info.name, format_message(info.title), arguments...);
  definition->setHelp(format_message(info.help));
  if (info.is_advanced) definition->setFlags(definition->flags() | compat::kAdvanced);
  return definition;
}

constexpr bool kOptional = true;

bool is_optional(Requirement presence) { return presence != Requirement::required; }

/// A feature source that may also be a text file which OGR cannot open, such as a .points file.
class TableSourceParameter : public QgsProcessingParameterFeatureSource {
 public:
  using QgsProcessingParameterFeatureSource::QgsProcessingParameterFeatureSource;

  [[nodiscard]] QgsProcessingParameterDefinition* clone() const override {
    return new TableSourceParameter(*this);
  }

  bool checkValueIsAcceptable(const QVariant& input, QgsProcessingContext* context) const override {
    return QFileInfo(input.toString()).isFile() ||
           QgsProcessingParameterFeatureSource::checkValueIsAcceptable(input, context);
  }

  [[nodiscard]] QString createFileFilter() const override {
    return QgsProcessingParameterFeatureSource::createFileFilter() + ";;" +
           format_message("Text files (*.csv *.txt *.tsv *.points)");
  }
};

/// Preloads a raster file on validation, which is where QGIS first opens it.
template <class QgisType>
class PreloadedRasterParameter final : public QgisType {
 public:
  using QgisType::QgisType;

  [[nodiscard]] QgsProcessingParameterDefinition* clone() const override {
    return new PreloadedRasterParameter(*this);
  }

  bool checkValueIsAcceptable(const QVariant& input, QgsProcessingContext* context) const override {
    constexpr bool kIsVectorAccepted = !std::is_same_v<QgisType, QgsProcessingParameterRasterLayer>;
    if (context != nullptr) preload_raster_file(input.toString(), kIsVectorAccepted, *context);
    return QgisType::checkValueIsAcceptable(input, context);
  }
};

Definition create_definition(const LayerParameter& layer) {
  QList<int> types;
  const auto accept = [&](compat::SourceType type) { types << static_cast<int>(type); };
  if (layer.kind == LayerKind::parcels || layer.kind == LayerKind::lines) {
    accept(compat::kPolygons);
    accept(compat::kLines);
  } else if (layer.kind == LayerKind::any_or_table) {
    accept(compat::kTable);
    return make_definition<TableSourceParameter>(layer.info, types, QVariant(),
                                                 is_optional(layer.requirement));
  } else {
    accept(layer.kind == LayerKind::points ? compat::kPoints : compat::kAnyGeometry);
  }
  return make_definition<QgsProcessingParameterFeatureSource>(layer.info, types, QVariant(),
                                                              is_optional(layer.requirement));
}

Definition create_definition(const MultipleLayersParameter& layers) {
  return make_definition<QgsProcessingParameterMultipleLayers>(layers.info, compat::kAnyGeometry,
                                                               QVariant(), kOptional);
}

Definition create_definition(const RasterParameter& raster) {
  return make_definition<PreloadedRasterParameter<QgsProcessingParameterRasterLayer>>(
      raster.info, QVariant(), is_optional(raster.requirement));
}

Definition create_definition(const LayerOrRasterParameter& parameter) {
  const QList types{static_cast<int>(compat::kAnyGeometry), static_cast<int>(compat::kRaster)};
  return make_definition<PreloadedRasterParameter<QgsProcessingParameterMapLayer>>(
      parameter.info, QVariant(), !kOptional, types);
}

Definition create_definition(const FileParameter& file) {
  return make_definition<QgsProcessingParameterFile>(
      file.info, compat::kFile, QString(), QVariant(), !kOptional, format_message(file.filter));
}

Definition create_definition(const FieldParameter& field) {
  return make_definition<QgsProcessingParameterField>(
      field.info, QVariant(), field.layer, compat::kAnyField, field.allows_multiple, kOptional);
}

Definition create_definition(const NumberParameter& number) {
  const bool is_integer = number.kind == NumberKind::integer;
  QVariant default_value;
  if (number.default_value) {
    default_value = is_integer ? QVariant(static_cast<int>(*number.default_value))
                               : QVariant(*number.default_value);
  }
  Definition definition;
  if (number.kind == NumberKind::meters) {
    auto length = make_definition<QgsProcessingParameterDistance>(number.info, default_value,
                                                                  QString(), !number.default_value,
                                                                  number.minimum, number.maximum);
    length->setDefaultUnit(compat::kMeters);
    length->setMetadata({{"widget_wrapper", QVariantMap{{"decimals", 3}}}});
    definition = std::move(length);
  } else {
    definition = make_definition<QgsProcessingParameterNumber>(
        number.info, is_integer ? compat::NumberType::Integer : compat::NumberType::Double,
        default_value, !number.default_value, number.minimum, number.maximum);
  }
  if (number.dynamic_layer_parameter != nullptr) {
    definition->setIsDynamic(true);
    definition->setDynamicLayerParameterName(number.dynamic_layer_parameter);
    definition->setDynamicPropertyDefinition({number.info.name, format_message(number.info.title),
                                              is_integer ? QgsPropertyDefinition::IntegerPositive
                                              : number.minimum < 0
                                                  ? QgsPropertyDefinition::Double
                                                  : QgsPropertyDefinition::DoublePositive});
  }
  return definition;
}

Definition create_definition(const EnumDefinition& choice) {
  QStringList options;
  for (const char* option : choice.options) options << option;
  auto definition =
      make_definition<QgsProcessingParameterEnum>(choice.info, options, false, options.front());
  definition->setUsesStaticStrings(true);
  return definition;
}

Definition create_definition(const BooleanParameter& boolean) {
  return make_definition<QgsProcessingParameterBoolean>(boolean.info, boolean.default_value);
}

Definition create_definition(const StringParameter& text) {
  return make_definition<QgsProcessingParameterString>(text.info, QVariant(), false, kOptional);
}

Definition create_definition(const PointParameter& point) {
  return make_definition<QgsProcessingParameterPoint>(point.info, QVariant(),
                                                      is_optional(point.requirement));
}

Definition create_definition(const ExtentParameter& extent) {
  return make_definition<QgsProcessingParameterExtent>(extent.info, QVariant(), kOptional);
}

Definition create_definition(const CrsParameter& crs) {
  return make_definition<QgsProcessingParameterCrs>(crs.info, QVariant(), kOptional);
}

compat::SourceType to_source_type(GeometryKind geometry) {
  switch (geometry) {
    case GeometryKind::point:
      return compat::kPoints;
    case GeometryKind::line:
      return compat::kLines;
    case GeometryKind::polygon:
      return compat::kPolygons;
    case GeometryKind::any:
      return compat::kAnyGeometry;
    case GeometryKind::none:
      break;
  }
  return compat::kTable;
}

Definition create_definition(const LayerOutput& output) {
  return make_definition<QgsProcessingParameterFeatureSink>(
      output.info, to_source_type(output.geometry), QVariant(), is_optional(output.requirement),
      output.requirement != Requirement::optional);
}

Definition create_definition(const RasterOutput& output) {
  const bool optional = is_optional(output.requirement);
  return make_definition<QgsProcessingParameterRasterDestination>(output.info, QVariant(), optional,
                                                                  !optional);
}

class LayerOrRasterDestination final : public QgsProcessingParameterFeatureSink {
 public:
  using QgsProcessingParameterFeatureSink::QgsProcessingParameterFeatureSink;

  [[nodiscard]] QgsProcessingParameterDefinition* clone() const override {
    return new LayerOrRasterDestination(*this);
  }
  [[nodiscard]] QStringList supportedOutputVectorLayerExtensions() const override {
    return QgsProcessingParameterFeatureSink::supportedOutputVectorLayerExtensions() << "tif";
  }
};

Definition create_definition(const LayerOrRasterOutput& output) {
  return make_definition<LayerOrRasterDestination>(output.info);
}

class GeoPackageDestination final : public QgsProcessingParameterVectorDestination {
 public:
  using QgsProcessingParameterVectorDestination::QgsProcessingParameterVectorDestination;

  [[nodiscard]] QgsProcessingParameterDefinition* clone() const override {
    return new GeoPackageDestination(*this);
  }
  [[nodiscard]] QString defaultFileExtension() const override { return "gpkg"; }
  [[nodiscard]] QStringList supportedOutputVectorLayerExtensions() const override {
    return {defaultFileExtension()};
  }
};

Definition create_definition(const GeoPackageOutput& output) {
  return make_definition<GeoPackageDestination>(output.info);
}

Definition create_definition(const FileOutput& output) {
  QStringList filters;
  for (const QString suffix : output.suffixes) {
    filters << format_message("%1 files (*.%2)", suffix.toUpper(), suffix);
  }
  return make_definition<QgsProcessingParameterFileDestination>(
      output.info, filters.join(";;"), QVariant(), is_optional(output.requirement),
      output.requirement != Requirement::optional);
}

}  // namespace

std::vector<std::unique_ptr<QgsProcessingOutputDefinition>> create_extra_outputs(
    const Parameter& parameter) {
  std::vector<std::unique_ptr<QgsProcessingOutputDefinition>> results;
  if (const auto* geopackage = std::get_if<GeoPackageOutput>(&parameter)) {
    for (const LayerOutput& layer : geopackage->layers) {
      results.push_back(std::make_unique<QgsProcessingOutputVectorLayer>(
          layer.info.name, format_message(layer.info.title), to_source_type(layer.geometry)));
    }
  } else if (const auto* output = std::get_if<LayerOrRasterOutput>(&parameter)) {
    results.push_back(std::make_unique<QgsProcessingOutputRasterLayer>(
        output->raster_result.name, format_message(output->raster_result.title)));
  }
  return results;
}

Definition create_parameter_definition(const Parameter& parameter) {
  return std::visit([](const auto& alternative) { return create_definition(alternative); },
                    parameter);
}

}  // namespace wayfield
