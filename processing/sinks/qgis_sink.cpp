#include "processing/sinks/qgis_sink.h"

#include <qgsprocessingalgorithm.h>
#include <qgsvectorlayer.h>

#include <utility>

#include "processing/support/gdal_error_scope.h"
#include "processing/support/qgis_compat.h"

namespace wayfield {
namespace {

QgsFields to_qgis_fields(const LayerDefinition& definition) {
  QgsFields fields;
  for (const FieldDefinition& field : definition.fields) {
    QgsField qgis_field = compat::make_field(field.name, field.type, field.length, field.precision,
                                             field.comment, field.element_type);
    qgis_field.setAlias(field.alias);
    fields.append(qgis_field);
  }
  return fields;
}

class QgisSink final : public FeatureSink {
 public:
  /// `fields` have the types that the destination stores.
  QgisSink(QgsFeatureSink* sink, QString destination, const QgsFields& fields)
      : sink_(sink), destination_(std::move(destination)), fields_(fields) {
    if (!sink_) throw_error("Cannot create the output layer %1.", destination_);
  }

  void write_feature(const OutputFeature& feature) override {
    QgsAttributes values(fields_.size());
    for (int index = 0; index < values.size(); ++index) {
      QVariant& value = values[index] = feature.get_value(index);
      if (is_json_type(static_cast<QMetaType::Type>(value.userType())) &&
          static_cast<QMetaType::Type>(fields_.at(index).type()) == QMetaType::QString)
        value = to_json(value);
    }
    QgsFeature qgis_feature(fields_);
    qgis_feature.setAttributes(values);
    if (!feature.wkb.isEmpty()) {
      QgsGeometry geometry;
      geometry.fromWkb(feature.wkb);
      qgis_feature.setGeometry(geometry);
    }
    throw_if_failed(sink_->addFeature(qgis_feature, QgsFeatureSink::FastInsert));
  }

  void finish() override {
    throw_if_failed(compat::finalize_sink(*sink_));
    const GdalErrorScope errors;
    sink_.reset();
    errors.throw_if_write_failed(destination_);
  }

 private:
  void throw_if_failed(bool succeeded) const {
    if (!succeeded) throw_error("Cannot write %1. %2", destination_, sink_->lastError());
  }

  std::unique_ptr<QgsFeatureSink> sink_;
  QString destination_;
  QgsFields fields_;
};

}  // namespace

std::unique_ptr<FeatureSink> create_provider_sink(const Invocation& invocation,
                                                  const QString& parameter,
                                                  QgsProcessingOutputLayerDefinition destination,
                                                  const LayerDefinition& definition,
                                                  QString& result_uri) {
  // QGIS would load the layer even if the run fails.
  destination.destinationProject = nullptr;
  QgsFields fields = to_qgis_fields(definition);
  QgsFeatureSink* sink = QgsProcessingParameters::parameterAsSink(
      invocation.algorithm.parameterDefinition(parameter), QVariant::fromValue(destination), fields,
      static_cast<compat::WkbType>(definition.geometry_type), definition.crs.qgis(),
      invocation.context, result_uri, QgsFeatureSink::RegeneratePrimaryKey);
  // A temporary layer of QGIS 3.22 has a text field in place of a JSON field.
  if (const auto* layer = qobject_cast<QgsVectorLayer*>(
          invocation.context.temporaryLayerStore()->mapLayer(result_uri));
      layer != nullptr && layer->providerType() == "memory" &&
      layer->fields().size() == fields.size())
    fields = layer->fields();
  return std::make_unique<QgisSink>(sink, parameter, fields);
}

}  // namespace wayfield
