// Converts the results of sample_points() to output features.
#pragma once

#include <QString>
#include <cstddef>
#include <optional>
#include <vector>

#include "processing/algorithms/scatter/point_sampler.h"
#include "processing/crs/coordinate_transform.h"

namespace wayfield::scatter {

/// Returns the value of the `kind` field.
[[nodiscard]] QString to_string(PointKind kind);

/// The schema of a point layer, with the optional fields that the parameters request. The const
/// member functions are thread-safe.
class PointFormatter {
 public:
  /// `source_fields` describes Parcel::attributes. Throws Error if LABEL is malformed, or if the
  /// CRS does not support a requested coordinate field.
  PointFormatter(RunContext& run, const ScatterOptions& options,
                 std::vector<FieldDefinition> source_fields);

  [[nodiscard]] const Schema& schema() const { return schema_; }

  /// Returns the value of LABEL for a point, which is empty if that parameter is not set.
  [[nodiscard]] QString format_label(const QString& parcel_id, std::size_t point_number) const;

  /// `point_id` is a serial field, which is set when the feature is written.
  [[nodiscard]] OutputFeature to_feature(const Parcel& parcel, const SamplePoint& point) const;

 private:
  /// Literal text, followed by at most one placeholder.
  struct LabelPart {
    QString text;
    bool has_parcel_id = false;
    int min_digit_count = 0;  ///< Of the point number; zero if the part has no {n}.
  };

  [[nodiscard]] static std::vector<LabelPart> parse_label(const QString& pattern);

  bool has_weight_;
  bool has_easting_northing_;
  bool has_elevation_;
  std::vector<LabelPart> label_parts_;
  Crs crs_;
  std::optional<CoordinateTransform> to_wgs84_;
  Schema schema_;
};

[[nodiscard]] Schema make_metrics_schema(const FieldDefinition& parcel_id_field);
[[nodiscard]] OutputFeature to_metrics_feature(const Parcel& parcel, const ParcelMetrics& metrics);

}  // namespace wayfield::scatter
