// The name, description and elevation of a feature, for the formats that have those as properties.
#pragma once

#include <qgsgeometry.h>

#include <initializer_list>
#include <optional>
#include <vector>

#include "processing/crs/coordinate_transform.h"
#include "processing/sinks/alteration_counter.h"
#include "processing/table/schema.h"

namespace wayfield {

/// Finds the fields of a layer that have a role, by their names.
class FeatureAnnotator {
 public:
  explicit FeatureAnnotator(const LayerDefinition& definition);

  /// Returns the first value of a label or id field that is not empty, or an empty string.
  [[nodiscard]] QString get_name(const OutputFeature& feature) const;
  [[nodiscard]] QString get_description(const OutputFeature& feature) const;

  /// True for a field called `name` or `description` that is the first source of that property,
  /// and so need not be repeated as an attribute.
  [[nodiscard]] bool is_property_field(int field_index) const;

  [[nodiscard]] bool has_elevation_field() const { return elevation_index_.has_value(); }

  /// Returns the geometry. One without Z gets the value of the algorithm's `elevation` field.
  [[nodiscard]] QgsGeometry read_geometry(const OutputFeature& feature) const;

  /// Returns the result of read_geometry() without M, and without Z unless every Z is finite.
  /// Counts the geometry in `alterations` if that loses a value.
  [[nodiscard]] QgsGeometry read_xyz_geometry(const OutputFeature& feature,
                                              AlterationCounter& alterations) const;

 private:
  std::vector<int> name_indexes_;  ///< In order of preference.
  std::vector<int> description_indexes_;
  std::vector<int> property_indexes_;
  std::optional<int> elevation_index_;
};

enum class FieldOrigin { algorithm, input };

/// Returns the indexes of the fields from `origin` that have one of `names`, ignoring case, in the
/// order of `names`.
[[nodiscard]] std::vector<int> find_field_indexes(const LayerDefinition& definition,
                                                  FieldOrigin origin,
                                                  std::initializer_list<const char*> names);

/// Transforms geometries to longitudes from -180 to 180 and latitudes on WGS 84, with Z in meters.
class Wgs84Transform {
 public:
  Wgs84Transform(const Crs& source, const QgsProcessingContext& context);

  /// Throws Error if a vertex cannot be transformed.
  [[nodiscard]] QgsGeometry operator()(QgsGeometry geometry) const;

 private:
  CoordinateTransform transform_;
  double meters_per_z_unit_;
};

/// Lists the vertices of each line and ring of `geometry`, and each point as a single vertex.
[[nodiscard]] QVector<QgsPointSequence> list_vertex_sequences(const QgsGeometry& geometry);

}  // namespace wayfield
