#pragma once

#include <QHash>
#include <QStringList>
#include <functional>

#include "processing/crs/coordinate_transform.h"
#include "processing/crs/working_crs.h"
#include "processing/framework/run_context.h"

namespace wayfield::exporter {

/// INPUT, with the field lookup, naming and reporting that all formats share.
class ExportSource {
 public:
  explicit ExportSource(RunContext& run);

  [[nodiscard]] const VectorSource& layer() const { return source_; }

  /// Returns the first of `candidates` that is a field, ignoring case, or an empty string.
  [[nodiscard]] QString find_field(const QStringList& candidates) const;

  /// Returns the value of `parameter`, or if that is not set, the first field among `candidates`.
  [[nodiscard]] QString find_field(const FieldParameter& parameter,
                                   const QStringList& candidates) const;

  /// True for a layer of routes, whose closed lines are not boundaries.
  [[nodiscard]] bool is_route_layer() const { return !find_field({"length_m"}).isEmpty(); }

  /// Calls `visit` for each feature with a geometry, and reports the others.
  void for_each_feature(const FeatureRequest& request,
                        const std::function<void(InputFeature&)>& visit) const;

  /// Repairs the polygons of `feature`, and reports a repair or a lack of area.
  void repair_polygons(InputFeature& feature) const;

  void report(const ProblemType& problem, const QVariant& feature_id, const QString& detail) const;

  /// Returns `value` as text without control characters, and reports a change.
  [[nodiscard]] QString to_clean_text(const QVariant& value, const QVariant& feature_id) const;

  /// Throws Error, naming FORMAT, if INPUT is a site grid.
  [[nodiscard]] CoordinateTransform create_wgs84_transform() const;

 private:
  RunContext& run_;
  const VectorSource& source_;
};

/// Issues the names of one kind of item, which must differ from each other.
class NameRegistry {
 public:
  explicit NameRegistry(const ExportSource& source) : source_(source) {}

  /// Returns `value` as text, or the running number if it is empty. A repeated name gains _2, _3
  /// and so on, which is reported.
  [[nodiscard]] QString register_name(const QVariant& value, const QVariant& feature_id);

 private:
  const ExportSource& source_;
  QHash<QString, int> use_counts_;
};

/// Simplifies `line`, which is in the CRS of `crs_factory`. A tolerance of 0 keeps every vertex.
[[nodiscard]] core::Polyline simplify_layer_line(core::Polyline line, double tolerance_m,
                                                 const WorkingCrsFactory& crs_factory);

}  // namespace wayfield::exporter
