// An in-memory point layer, such as Voronoi sites or route stops.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "processing/framework/run_context.h"

namespace wayfield {

inline constexpr FieldParameter kSiteIdField{
    {"SITE_ID_FIELD", TR_NOOP("Site id field"),
     TR_NOOP("The field that identifies each site. The default is the feature id."), true},
    "INPUT"};

constexpr FieldParameter make_parcel_field_parameter(const LayerParameter& points) {
  return {{"PARCEL_FIELD", TR_NOOP("Field with each point's parcel id"),
           TR_NOOP("Each point is then used only in the parcel with that id, even where parcels "
                   "touch or overlap."),
           true},
          points.info.name};
}

inline constexpr ProblemType kDuplicateSite{"duplicate site",
                                            {"DUPLICATE_SITES", TR_NOOP("Duplicate sites")}};

/// Sites within this distance of each other are duplicates.
inline constexpr double kCoincidenceToleranceMeters = 1e-6;

/// Returns the report entry for a `feature` of `source` that has no valid point geometry.
[[nodiscard]] ReportEntry make_skipped_point_entry(const InputFeature& feature,
                                                   const VectorSource& source);

/// Points in the CRS of INPUT, with their ids and attributes. Immutable.
class PointTable {
 public:
  /// Reads all points of `source`, in order, with one entry for each point of a multipoint.
  /// Features without a valid point are reported as skipped. `parcel_field`, if not empty, contains
  /// the id of the only parcel in which a point is used.
  PointTable(RunContext& run, const VectorSource& source, const FeatureRequest& request,
             const QString& parcel_field = {}, std::span<const FieldParameter> numeric_fields = {});

  /// Creates a table without attributes. `ids` is parallel to `points`, and so is `parcel_ids`
  /// unless it is empty.
  PointTable(std::vector<core::Point> points, std::vector<QVariant> ids,
             std::vector<QString> parcel_ids);

  [[nodiscard]] std::size_t size() const { return points_.size(); }
  [[nodiscard]] const std::vector<core::Point>& points() const { return points_; }
  [[nodiscard]] const QVariant& id(std::size_t index) const { return ids_[index]; }

  /// Requires FeatureRequest::read_elevations. NaN if the point has no Z value.
  [[nodiscard]] double z(std::size_t index) const { return elevations_[index]; }

  /// Returns an empty list unless FeatureRequest::read_attributes was set.
  [[nodiscard]] Attributes get_attributes(std::size_t index) const;

  /// Returns the value of one of `numeric_fields` or of FeatureRequest::numbers, or NaN if it is
  /// not a finite number.
  [[nodiscard]] double get_value(std::size_t index, const ParameterInfo& parameter) const {
    return values_.at(parameter)[index];
  }

  /// Returns the value at each point of the field `FeatureRequest::fields[field_index]`.
  [[nodiscard]] std::span<const QVariant> get_column(std::size_t field_index) const {
    return columns_[field_index];
  }

  /// Removes from `indices` the points that are assigned to a parcel other than `parcel_id`.
  void filter_by_parcel_id(const QVariant& parcel_id, std::vector<std::size_t>& indices) const;

  /// Returns the report entry for a site that was merged into the one at `representative_index`.
  [[nodiscard]] ReportEntry make_duplicate_entry(std::size_t index,
                                                 std::size_t representative_index) const;

 private:
  std::vector<core::Point> points_;
  std::vector<QVariant> ids_;
  /// Row-major. A separate list for each point would triple the memory.
  std::vector<QVariant> attributes_;
  std::vector<std::vector<QVariant>> columns_;  ///< Parallel to FeatureRequest::fields.
  std::vector<QString> parcel_ids_;
  std::vector<double> elevations_;
  NamedValues<std::vector<double>> values_;
};

}  // namespace wayfield
