#include "processing/sinks/feature_annotator.h"

#include <algorithm>
#include <cmath>

namespace wayfield {
namespace {

QString get_first_text(const OutputFeature& feature, const std::vector<int>& field_indexes) {
  for (const int field_index : field_indexes) {
    const QVariant& value = feature.get_value(field_index);
    if (value.isNull()) continue;
    if (value.userType() == QMetaType::Double) return QString::number(value.toDouble(), 'g', 15);
    if (QString text = to_text(value); !text.isEmpty()) return text;
  }
  return {};
}

}  // namespace

std::vector<int> find_field_indexes(const LayerDefinition& definition, FieldOrigin origin,
                                    std::initializer_list<const char*> names) {
  std::vector<int> indexes;
  for (const char* name : names) {
    for (int index = 0; index < std::ssize(definition.fields); ++index) {
      if ((index < definition.algorithm_field_count) == (origin == FieldOrigin::algorithm) &&
          definition.fields[index].name.compare(name, Qt::CaseInsensitive) == 0) {
        indexes.push_back(index);
      }
    }
  }
  return indexes;
}

FeatureAnnotator::FeatureAnnotator(const LayerDefinition& definition) {
  using enum FieldOrigin;
  // Many features can share the name of their input feature, so their own ids take precedence.
  name_indexes_ = find_field_indexes(definition, algorithm,
                                     {"label", "name", "point_id", "plot_id", "site_id",
                                      "control_id", "seq", "step", "elevation"});
  name_indexes_.append_range(
      find_field_indexes(definition, input, {"label", "name", "text", "point_id", "plot_id"}));
  name_indexes_.append_range(find_field_indexes(definition, algorithm, {"source_id", "parcel_id"}));
  description_indexes_ =
      find_field_indexes(definition, algorithm, {"description", "descr", "detail"});
  description_indexes_.append_range(
      find_field_indexes(definition, input, {"description", "descr", "desc"}));

  const auto add_property_field = [&](const std::vector<int>& indexes, const char* property) {
    if (!indexes.empty() && definition.fields[indexes.front()].name.toLower() == property) {
      property_indexes_.push_back(indexes.front());
    }
  };
  add_property_field(name_indexes_, "name");
  add_property_field(description_indexes_, "description");
  for (const int index : find_field_indexes(definition, algorithm, {"elevation"})) {
    elevation_index_ = index;
  }
}

QString FeatureAnnotator::get_name(const OutputFeature& feature) const {
  return get_first_text(feature, name_indexes_);
}

QString FeatureAnnotator::get_description(const OutputFeature& feature) const {
  return get_first_text(feature, description_indexes_);
}

bool FeatureAnnotator::is_property_field(int field_index) const {
  return std::ranges::contains(property_indexes_, field_index);
}

QgsGeometry FeatureAnnotator::read_geometry(const OutputFeature& feature) const {
  QgsGeometry geometry;
  if (feature.wkb.isEmpty()) return geometry;
  geometry.fromWkb(feature.wkb);
  if (!geometry.isNull() && elevation_index_ && !feature.get_value(*elevation_index_).isNull()) {
    // This does nothing to a geometry that has Z.
    geometry.get()->addZValue(feature.get_value(*elevation_index_).toDouble());
  }
  return geometry;
}

QgsGeometry FeatureAnnotator::read_xyz_geometry(const OutputFeature& feature,
                                                AlterationCounter& alterations) const {
  QgsGeometry geometry = read_geometry(feature);
  if (geometry.isEmpty()) return {};
  int finite_z_count = 0;
  for (auto vertex = geometry.vertices_begin(); vertex != geometry.vertices_end(); ++vertex) {
    finite_z_count += std::isfinite((*vertex).z()) ? 1 : 0;
  }
  const bool has_every_z = finite_z_count == geometry.constGet()->nCoordinates();
  if (!has_every_z) geometry.get()->dropZValue();
  if (geometry.get()->dropMValue()) {
    alterations.add_geometry(format_message("the format has no M values"));
  } else if (!has_every_z && finite_z_count > 0) {
    alterations.add_geometry(format_message("written without Z, since some vertices have none"));
  }
  return geometry;
}

Wgs84Transform::Wgs84Transform(const Crs& source, const QgsProcessingContext& context)
    : transform_(source, Crs::from_definition("EPSG:4326"), context),
      meters_per_z_unit_(source.meters_per_z_unit()) {}

QgsGeometry Wgs84Transform::operator()(QgsGeometry geometry) const {
  geometry.transformVertices([this](const QgsPoint& vertex) {
    const auto [longitude, latitude] = transform_.transform_or_throw({vertex.x(), vertex.y()});
    return QgsPoint(vertex.wkbType(), std::remainder(longitude, 360), latitude,
                    vertex.z() * meters_per_z_unit_);
  });
  return geometry;
}

QVector<QgsPointSequence> list_vertex_sequences(const QgsGeometry& geometry) {
  QVector<QgsPointSequence> sequences;
  if (geometry.isNull()) return sequences;
  for (const QgsRingSequence& part : geometry.constGet()->coordinateSequence()) sequences << part;
  sequences.removeAll({});
  return sequences;
}

}  // namespace wayfield
