#include "processing/algorithms/export/export_source.h"

#include "core/overlay/linework.h"
#include "core/overlay/overlay.h"
#include "processing/algorithms/export/parameters.h"
#include "processing/formats/control_characters.h"

namespace wayfield::exporter {

ExportSource::ExportSource(RunContext& run)
    : run_(run), source_(*run.inputs().find_vector_source(kFeatures)) {}

QString ExportSource::find_field(const QStringList& candidates) const {
  const std::vector<FieldDefinition> fields = source_.get_fields();
  for (const QString& candidate : candidates) {
    for (const FieldDefinition& field : fields) {
      if (field.name.compare(candidate, Qt::CaseInsensitive) == 0) return field.name;
    }
  }
  return {};
}

QString ExportSource::find_field(const FieldParameter& parameter,
                                 const QStringList& candidates) const {
  const QString field = run_.parameters().get_string(parameter.info);
  return field.isEmpty() ? find_field(candidates) : field;
}

void ExportSource::for_each_feature(const FeatureRequest& request,
                                    const std::function<void(InputFeature&)>& visit) const {
  const FeatureIterator read_next = run_.reader().read_features(source_, request);
  for (InputFeature feature; read_next(feature); feature = {}) {
    if (!feature.error.isEmpty()) {
      report(kSkipped, feature.id, feature.error);
      continue;
    }
    if (!feature.repair.isEmpty()) report(kRepaired, feature.id, feature.repair);
    visit(feature);
  }
}

void ExportSource::repair_polygons(InputFeature& feature) const {
  if (!core::repair_in_place(feature.geometry.polygons)) return;
  if (feature.geometry.polygons.empty()) {
    report(kSkipped, feature.id, format_message("the polygon has no area"));
  } else {
    report(kRepaired, feature.id,
           format_message("the polygon's rings crossed, overlapped or collapsed"));
  }
}

void ExportSource::report(const ProblemType& problem, const QVariant& feature_id,
                          const QString& detail) const {
  run_.report({problem, {}, format_message("feature %1: %2", feature_id.toString(), detail)});
}

QString ExportSource::to_clean_text(const QVariant& value, const QVariant& feature_id) const {
  if (value.isNull()) return {};
  // QVariant would write the real number 100000 as 1e+05.
  const QString text = value.userType() == QMetaType::Double
                           ? QString::number(value.toDouble(), 'g', 15)
                           : to_text(value);
  QString clean_text = replace_control_characters(text);
  if (clean_text != text) {
    report(kAltered, feature_id,
           format_message("control characters became spaces in: %1", clean_text));
  }
  return clean_text;
}

CoordinateTransform ExportSource::create_wgs84_transform() const {
  if (!run_.crs().is_georeferenced()) {
    throw_error(
        "FORMAT=%1 needs latitudes and longitudes, but INPUT is a site grid. Set ASSUME_CRS, or "
        "georeference INPUT with wayfield:sitegrid.",
        run_.parameters().get_option(kFormat));
  }
  return {run_.crs(), Crs::from_definition("EPSG:4326"), run_.invocation().context};
}

QString NameRegistry::register_name(const QVariant& value, const QVariant& feature_id) {
  QString base_name = source_.to_clean_text(value, feature_id);
  if (base_name.trimmed().isEmpty()) base_name = QString::number(use_counts_.size() + 1);
  QString name = base_name;
  while (use_counts_.contains(name)) {
    name = base_name + '_' + QString::number(++use_counts_[base_name]);
  }
  use_counts_.insert(name, 1);
  if (name != base_name) {
    source_.report(kAltered, feature_id,
                   format_message("the name %1 is repeated, and became %2", base_name, name));
  }
  return name;
}

core::Polyline simplify_layer_line(core::Polyline line, double tolerance_m,
                                   const WorkingCrsFactory& crs_factory) {
  if (tolerance_m == 0) return line;
  const WorkingCrs working_crs = crs_factory.create_for_extent(core::bounds(line));
  for (core::Point& vertex : line) vertex = working_crs.from_layer(vertex);
  line = core::simplify_line(line, working_crs.meters_to_units(tolerance_m));
  for (core::Point& vertex : line) vertex = working_crs.to_layer(vertex);
  return line;
}

}  // namespace wayfield::exporter
