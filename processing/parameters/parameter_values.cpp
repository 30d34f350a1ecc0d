#include "processing/parameters/parameter_values.h"

#include <qgsprocessingalgorithm.h>
#include <qgsprocessingcontext.h>

#include <QRegularExpression>
#include <cmath>

#include "processing/crs/coordinate_transform.h"
#include "processing/parameters/common_parameters.h"
#include "processing/support/messages.h"
#include "processing/support/qgis_compat.h"

namespace wayfield {
namespace {

const QgsProcessingParameterDefinition* find_definition(const Invocation& invocation,
                                                        const ParameterInfo& info) {
  return invocation.algorithm.parameterDefinition(info.name);
}

/// Throws Error if `text` ends in a bracketed CRS that is unknown, which QGIS would ignore.
void check_crs_suffix(const ParameterInfo& info, const QString& text) {
  static const QRegularExpression suffix(R"(^[^\[]*\d\s*\[(.+)\][\s)]*$)");
  const QString definition = suffix.match(text).captured(1).trimmed();
  if (!definition.isEmpty() && !QgsCoordinateReferenceSystem(definition).isValid()) {
    throw_error("%1 has a CRS that QGIS does not know: %2.", info.name, definition);
  }
}

}  // namespace

double parse_number(const NumberParameter& parameter, const QVariant& value,
                    const QString& subject) {
  bool is_number = false;
  const double number = value.toDouble(&is_number);
  const bool is_integer = parameter.kind == NumberKind::integer;
  const bool is_in_range = number >= parameter.minimum && number <= parameter.maximum;
  if (!is_number || !is_in_range || (is_integer && number != std::floor(number))) {
    const char* const pattern = is_integer ? TR_NOOP("%1 must be an integer from %2 to %3, not %4.")
                                : parameter.kind == NumberKind::meters
                                    ? TR_NOOP("%1 must be a length from %2 to %3 meters, not %4.")
                                    : TR_NOOP("%1 must be a number from %2 to %3, not %4.");
    throw_error(pattern, subject, parameter.minimum, parameter.maximum, value.toString());
  }
  return number;
}

QVariant ParameterValues::get_value(const ParameterInfo& info) const {
  QVariant raw_value = invocation_.parameters.value(info.name);
  if (raw_value.userType() == qMetaTypeId<QgsProperty>()) {
    raw_value = raw_value.value<QgsProperty>().value(invocation_.context.expressionContext());
  }
  const bool is_blank =
      raw_value.userType() == QMetaType::QString && raw_value.toString().isEmpty();
  return raw_value.isNull() || is_blank ? QVariant() : raw_value;
}

void ParameterValues::validate(const Parameter& parameter) const {
  if (const auto* number = std::get_if<NumberParameter>(&parameter)) (void)get_number(*number);
  if (const auto* choice = std::get_if<EnumDefinition>(&parameter)) (void)get_option(*choice);
  if (const auto* boolean = std::get_if<BooleanParameter>(&parameter)) (void)get_bool(*boolean);
  if (const auto* crs = std::get_if<CrsParameter>(&parameter)) (void)get_crs(*crs);
}

bool ParameterValues::is_set(const ParameterInfo& info) const {
  return QgsProcessingParameters::isDynamic(invocation_.parameters, info.name) ||
         get_value(info).isValid();
}

bool ParameterValues::is_data_defined(const NumberParameter& parameter) const {
  return parameter.dynamic_layer_parameter != nullptr &&
         QgsProcessingParameters::isDynamic(invocation_.parameters, parameter.info.name);
}

std::optional<double> ParameterValues::get_number(const NumberParameter& parameter) const {
  if (is_data_defined(parameter)) return std::nullopt;
  if (!is_set(parameter.info)) return parameter.default_value;
  const QVariant raw_value = get_value(parameter.info);
  if (!raw_value.isValid()) {
    throw_error("%1 has no value, and cannot be data-defined.", parameter.info.name);
  }
  return parse_number(parameter, raw_value, parameter.info.name);
}

QString ParameterValues::get_option(const EnumDefinition& parameter) const {
  if (!is_set(parameter.info)) return parameter.options.front();
  QString raw_value = get_string(parameter.info);
  QStringList options;
  for (const char* option : parameter.options) options << option;
  if (!options.contains(raw_value)) {
    throw_error("%1 must be one of %2, not %3.", parameter.info.name, options.join(", "),
                raw_value);
  }
  return raw_value;
}

bool ParameterValues::get_bool(const BooleanParameter& parameter) const {
  if (!is_set(parameter.info)) return parameter.default_value;
  // Qt would read "no" as true.
  const QString raw_value = get_string(parameter.info).toLower();
  if (QStringList{"true", "1", "yes"}.contains(raw_value)) return true;
  if (QStringList{"false", "0", "no"}.contains(raw_value)) return false;
  throw_error("%1 must be true or false, not %2.", parameter.info.name, raw_value);
}

QString ParameterValues::get_string(const ParameterInfo& info) const {
  return get_value(info).toString();
}

QStringList ParameterValues::get_field_names(const FieldParameter& parameter) const {
  const QVariant raw_value = get_value(parameter.info);
  if (raw_value.userType() != QMetaType::QString) return raw_value.toStringList();
  return raw_value.toString().split(';', Qt::SkipEmptyParts);
}

std::optional<Crs> ParameterValues::get_crs(const CrsParameter& parameter) const {
  if (!is_set(parameter.info)) return std::nullopt;
  const QgsCoordinateReferenceSystem raw_value = QgsProcessingParameters::parameterAsCrs(
      find_definition(invocation_, parameter.info), invocation_.parameters, invocation_.context);
  if (raw_value.isValid()) return Crs(raw_value);
  // The dialog passes an invalid CRS object for "none".
  if (get_string(parameter.info).isEmpty()) return std::nullopt;
  throw_error("%1 is not a CRS that QGIS knows: %2.", parameter.info.name,
              get_string(parameter.info));
}

std::optional<core::Point> ParameterValues::get_point(const PointParameter& parameter,
                                                      const Crs& target) const {
  if (!is_set(parameter.info)) return std::nullopt;
  const auto* const point_definition = find_definition(invocation_, parameter.info);
  const QVariant raw_value = get_value(parameter.info);
  const QgsPointXY xy =
      QgsProcessingParameters::parameterAsPoint(point_definition, raw_value, invocation_.context);
  if (xy.isEmpty() || !point_definition->checkValueIsAcceptable(raw_value, &invocation_.context)) {
    throw_error("%1 must be a point such as 412000,5623000 [EPSG:25832], not %2.",
                parameter.info.name, raw_value.toString());
  }
  check_crs_suffix(parameter.info, raw_value.toString());
  // QGIS falls back to the CRS of the project. That is right only for "x,y []", which the dialog
  // produces for a point picked on a map whose CRS has no authority code.
  QgsProcessingContext context_without_project;
  const Crs source(QgsProcessingParameters::parameterAsPointCrs(
      point_definition, raw_value,
      raw_value.toString().contains("[]") ? invocation_.context : context_without_project));
  const core::Point point =
      CoordinateTransform(source, target, invocation_.context)({xy.x(), xy.y()});
  if (!is_valid_coordinate(point)) {
    throw_error("%1 (%2) cannot be transformed to %3, the CRS of INPUT.", parameter.info.name,
                raw_value.toString(), target.name());
  }
  return point;
}

std::optional<core::Box> ParameterValues::get_extent(const ExtentParameter& parameter,
                                                     const Crs& target) const {
  if (!is_set(parameter.info)) return std::nullopt;
  const core::Box box = to_box(QgsProcessingParameters::parameterAsExtent(
      find_definition(invocation_, parameter.info), get_value(parameter.info), invocation_.context,
      target.qgis()));
  if (!(box.width() > 0 && box.height() > 0 && is_valid_coordinate(box.min) &&
        is_valid_coordinate(box.max))) {
    throw_error("%1 must be a rectangle with area, as xmin,xmax,ymin,ymax [EPSG:25832], not %2.",
                parameter.info.name, get_string(parameter.info));
  }
  if (const QString text_value = get_string(parameter.info); text_value.count(',') >= 3) {
    check_crs_suffix(parameter.info, text_value);
  }
  return box;
}

core::Seed ParameterValues::get_seed() const {
  return core::Seed(static_cast<std::uint64_t>(*get_number(kSeed)));
}

}  // namespace wayfield
