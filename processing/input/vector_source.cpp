#include "processing/input/vector_source.h"

#include <cpl_error.h>
#include <qgsfeatureiterator.h>
#include <qgsprocessingalgorithm.h>
#include <qgsprocessingcontext.h>

#include <cmath>
#include <utility>

#include "processing/input/dxf_arc_options.h"
#include "processing/input/dxf_drawing.h"
#include "processing/input/geometry_converter.h"
#include "processing/parameters/parameter_values.h"
#include "processing/support/messages.h"
#include "processing/support/qgis_compat.h"

namespace wayfield {
namespace {

FieldDefinition to_field_definition(const QgsField& field) {
  return {field.name(),      static_cast<QMetaType::Type>(field.type()),    field.length(),
          field.precision(), static_cast<QMetaType::Type>(field.subType()), field.alias(),
          field.comment()};
}

/// Numeric parameters, each either fixed or defined by the feature.
class DynamicValueEvaluator {
 public:
  DynamicValueEvaluator(const Invocation& invocation, QgsProcessingFeatureSource& source,
                        const std::vector<NumberParameter>& parameters) {
    const ParameterValues values(invocation);
    for (const NumberParameter& parameter : parameters) {
      Number& number = numbers_.emplace_back(Number{parameter, values.get_number(parameter)});
      if (!values.is_data_defined(parameter)) continue;
      if (!context_) {
        context_ = invocation.algorithm.createExpressionContext(invocation.parameters,
                                                                invocation.context, &source);
        context_->setFields(source.fields());
      }
      QgsExpression& expression = number.expression.emplace(
          invocation.parameters.value(parameter.info.name).value<QgsProperty>().asExpression());
      if (expression.hasParserError()) {
        throw_error("%1 is not a valid expression: %2", parameter.info.name,
                    expression.parserErrorString().trimmed());
      }
      for (const QString& field : expression.referencedColumns()) {
        if (field != QgsFeatureRequest::ALL_ATTRIBUTES && source.fields().lookupField(field) < 0) {
          throw_error("%1 refers to the field %2, which %3 does not have.", parameter.info.name,
                      field, parameter.dynamic_layer_parameter);
        }
      }
      expression.prepare(&*context_);
    }
  }

  [[nodiscard]] bool has_expressions() const { return context_.has_value(); }

  void evaluate(const QgsFeature& source, InputFeature& feature) {
    if (context_) context_->setFeature(source);
    feature.dynamic_values.clear();
    for (Number& number : numbers_) {
      feature.dynamic_values.insert(
          number.parameter.info,
          number.expression ? evaluate_expression(number, feature) : number.fixed);
    }
  }

 private:
  struct Number {
    NumberParameter parameter;
    std::optional<double> fixed;
    std::optional<QgsExpression> expression = std::nullopt;
  };

  [[nodiscard]] std::optional<double> evaluate_expression(Number& number,
                                                          const InputFeature& feature) const {
    const QString subject =
        format_message("%1 of feature %2", number.parameter.info.name, feature.id.toString());
    QVariant value = number.expression->evaluate(&*context_);
    if (number.expression->hasEvalError())
      throw_error("%1: %2", subject, number.expression->evalErrorString());
    if (value.isNull() || value.toString().trimmed().isEmpty()) return std::nullopt;
    // An expression such as $area / 500 is seldom an integer.
    if (number.parameter.kind == NumberKind::integer && value.userType() == QMetaType::Double) {
      value = std::round(value.toDouble());
    }
    return parse_number(number.parameter, value, subject);
  }

  std::vector<Number> numbers_;
  std::optional<QgsExpressionContext> context_;
};

}  // namespace

VectorSource::VectorSource(QString parameter, std::shared_ptr<QgsProcessingFeatureSource> source,
                           QString format, QString uri)
    : parameter_(std::move(parameter)),
      source_(std::move(source)),
      format_(std::move(format)),
      uri_(std::move(uri)) {
  if (format_ != "DXF") return;
  declared_unit_ = read_dxf_unit(get_gdal_path(uri_));
  model_space_extent_.emplace();
  QgsFeatureIterator features = source_->getFeatures({}, compat::kUnchecked);
  for (QgsFeature feature; features.nextFeature(feature);) {
    if (is_in_paper_space(feature)) {
      ++paper_space_count_;
    } else if (!feature.geometry().isEmpty()) {
      const QgsRectangle box = feature.geometry().boundingBox();
      model_space_extent_->expand_to_include(
          core::Box{{box.xMinimum(), box.yMinimum()}, {box.xMaximum(), box.yMaximum()}});
    }
  }
}

VectorSource VectorSource::with_crs(Crs crs) const {
  VectorSource other = *this;
  other.crs_override_ = std::move(crs);
  return other;
}

QString VectorSource::name() const { return source_->sourceName(); }

std::vector<FieldDefinition> VectorSource::get_fields() const {
  std::vector<FieldDefinition> fields;
  for (const QgsField& field : source_->fields()) fields.push_back(to_field_definition(field));
  return fields;
}

bool VectorSource::has_z() const { return QgsWkbTypes::hasZ(source_->wkbType()); }

bool VectorSource::has_m() const { return QgsWkbTypes::hasM(source_->wkbType()); }

std::uint32_t VectorSource::detect_geometry_type() const {
  const compat::WkbType declared_type = source_->wkbType();
  // For a layer that declares no type, QGIS derives one from the first features only.
  if (format_ != "ESRI Shapefile") {
    QgsFeatureIterator features =
        source_->getFeatures(QgsFeatureRequest().setNoAttributes(), compat::kUnchecked);
    for (QgsFeature feature; features.nextFeature(feature);) {
      if (feature.hasGeometry() && feature.geometry().wkbType() != declared_type) return 0;
    }
  }
  return static_cast<std::uint32_t>(declared_type);
}

std::size_t VectorSource::estimated_feature_count() const {
  return std::max<long long>(0, source_->featureCount());
}

int VectorSource::find_field_index(const QString& field) const {
  if (field.isEmpty()) return -1;
  const int index = source_->fields().lookupField(field);
  if (index < 0) {
    throw_error("%1 has no field %2. Its fields are: %3.", parameter_, field,
                source_->fields().names().join(", "));
  }
  return index;
}

FieldDefinition VectorSource::make_id_field(const QString& name, const QString& id_field) const {
  const int index = find_field_index(id_field);
  if (index < 0) return {name, QMetaType::LongLong};
  FieldDefinition field = to_field_definition(source_->fields().at(index));
  field.name = name;
  field.alias.clear();
  field.comment.clear();
  return field;
}

InputCrsInfo VectorSource::get_crs_info() const {
  return {parameter_, Crs(source_->sourceCrs()),
          [source = source_, extent = model_space_extent_] {
            return extent ? *extent : to_box(source->sourceExtent());
          },
          false, declared_unit_};
}

FeatureIterator VectorSource::read(const FeatureRequest& request, const Crs& source_crs,
                                   const Crs& target_crs, const Invocation& invocation) const {
  const GeometryConverter converter(source_crs, target_crs, request.read_elevations,
                                    invocation.context);
  DynamicValueEvaluator evaluator(invocation, *source_, request.numbers);
  const int id_index = find_field_index(request.id_field);
  QgsAttributeList value_indices;
  for (const QString& field : request.fields) value_indices << find_field_index(field);

  QgsFeatureRequest qgis_request;
  if (!request.read_attributes && !evaluator.has_expressions() && format_ != "DXF") {
    QgsAttributeList attribute_indices = value_indices + QgsAttributeList{id_index};
    attribute_indices.removeAll(-1);
    qgis_request.setSubsetOfAttributes(attribute_indices);
  }
  std::optional<DxfArcOptions> arcs =
      format_ == "DXF" ? std::optional(DxfArcOptions(uri_, get_crs_info().extent(), source_crs))
                       : std::nullopt;
  return [=, this, features = source_->getFeatures(qgis_request, compat::kUnchecked),
          source = QgsFeature()](InputFeature& feature) mutable {
    // QGIS reports a read error as the end of the layer, or as a feature without geometry.
    CPLErrorReset();
    const bool has_feature =
        arcs ? arcs->read_feature(features, source) : features.nextFeature(source);
    if (CPLGetLastErrorType() == CE_Failure) {
      throw_error("%1 (%2) is damaged: %3", parameter_, name(), CPLGetLastErrorMsg());
    }
    if (!has_feature) return false;
    feature.id = id_index < 0 ? QVariant(source.id()) : source.attribute(id_index);
    feature.is_annotation = arcs && is_dxf_annotation(source);
    feature.attributes = request.read_attributes ? source.attributes() : Attributes();
    feature.field_values.clear();
    for (const int index : std::as_const(value_indices))
      feature.field_values << source.attribute(index);
    if (request.keep_wkb) {
      feature.wkb = source.geometry().asWkb();
    } else {
      converter.read(source.geometry(), feature);
      if (arcs) feature.position_error_m += arcs->get_position_error();
    }
    evaluator.evaluate(source, feature);
    return true;
  };
}

}  // namespace wayfield
