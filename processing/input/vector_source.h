#pragma once

#include <QString>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/geometry/polygon.h"
#include "core/triangulation/tin_interpolator.h"
#include "processing/crs/crs_resolution.h"
#include "processing/input/named_values.h"
#include "processing/support/invocation.h"
#include "processing/table/schema.h"

class QgsProcessingFeatureSource;

namespace wayfield {

/// A feature as plain values, in the CRS of INPUT, with linearized arcs. Not repaired.
struct InputFeature {
  QVariant id;
  core::GeometryCollection geometry;
  QString error;                ///< The cause of an empty geometry.
  QString repair;               ///< Describes how the polygon was built from open lines.
  bool is_annotation = false;   ///< True for a text, a dimension or a leader of a DXF file.
  double position_error_m = 0;  ///< From arc linearization and reprojection.
  std::vector<core::ElevationPoint> elevations;
  std::vector<double> measures;  ///< The M values of `geometry.points`, read with the elevations.
  Attributes attributes;
  NamedValues<std::optional<double>> dynamic_values;  ///< Those of FeatureRequest::numbers.
  Attributes field_values;  ///< Parallel to FeatureRequest::fields; null for an empty name.
  QByteArray wkb;           ///< Set instead of `geometry` with FeatureRequest::keep_wkb.

  /// The value of one of FeatureRequest::numbers for this feature. Absent if it is unset or NULL.
  [[nodiscard]] std::optional<double> get_number(const NumberParameter& parameter) const {
    return dynamic_values.at(parameter.info);
  }
  [[nodiscard]] std::optional<std::size_t> get_count(const NumberParameter& parameter) const {
    return get_number(parameter).transform([](double n) { return static_cast<std::size_t>(n); });
  }
};

/// What to read besides the geometry.
struct FeatureRequest {
  QString id_field = {};  ///< If empty, the feature id is used.
  bool read_attributes = false;
  bool read_elevations = false;
  std::vector<NumberParameter> numbers = {};  ///< Fixed or data-defined.
  std::vector<QString> fields = {};
  bool keep_source_crs = false;   ///< Does not transform to the CRS of INPUT.
  bool keep_wkb = false;          ///< Returns WKB, with its type, arcs, Z and M.
  bool assemble_parcels = false;  ///< Builds polygons from open lines; see parcel_assembly.h.
};

/// Fills in the next feature and returns true, or returns false at the end.
using FeatureIterator = std::function<bool(InputFeature&)>;

/// A vector input. For the algorithm's own thread.
class VectorSource {
 public:
  /// `format` is the name of OGR's driver, if it has one, and `uri` is the provider's data source.
  VectorSource(QString parameter, std::shared_ptr<QgsProcessingFeatureSource> source,
               QString format = {}, QString uri = {});

  /// Returns the same features, with `crs` instead of the declared CRS.
  [[nodiscard]] VectorSource with_crs(Crs crs) const;

  [[nodiscard]] const QString& parameter() const { return parameter_; }
  [[nodiscard]] const QString& format() const { return format_; }
  [[nodiscard]] const QString& uri() const { return uri_; }
  [[nodiscard]] QString name() const;
  [[nodiscard]] std::vector<FieldDefinition> get_fields() const;
  [[nodiscard]] bool has_z() const;
  [[nodiscard]] bool has_m() const;

  /// Returns the WKB type, or zero for mixed types. It scans a file whose format allows those.
  [[nodiscard]] std::uint32_t detect_geometry_type() const;

  /// The number of DXF entities in paper space, which are never read.
  [[nodiscard]] std::size_t paper_space_count() const { return paper_space_count_; }

  /// An estimate; zero if unknown.
  [[nodiscard]] std::size_t estimated_feature_count() const;

  /// Returns a field called `name` for the ids that FeatureRequest::id_field selects.
  [[nodiscard]] FieldDefinition make_id_field(const QString& name, const QString& id_field) const;

  [[nodiscard]] InputCrsInfo get_crs_info() const;

  /// The CRS given to with_crs(), which then needs no resolution.
  [[nodiscard]] const std::optional<Crs>& crs_override() const { return crs_override_; }

  /// Reads the features, which are in `source_crs`, into `target_crs`.
  /// The iterator throws Error if the file turns out to be damaged, or a number is out of range.
  [[nodiscard]] FeatureIterator read(const FeatureRequest& request, const Crs& source_crs,
                                     const Crs& target_crs, const Invocation& invocation) const;

 private:
  [[nodiscard]] int find_field_index(const QString& field) const;

  QString parameter_;
  std::shared_ptr<QgsProcessingFeatureSource> source_;
  QString format_;
  QString uri_;
  std::optional<Crs> crs_override_;
  std::optional<InputUnit> declared_unit_;
  std::optional<core::Box> model_space_extent_;  ///< Set for a DXF file.
  std::size_t paper_space_count_ = 0;
};

}  // namespace wayfield
