#include "processing/parcels/point_table.h"

#include <cmath>
#include <utility>

namespace wayfield {
namespace {

constexpr std::size_t kMaxTablePointCount = 50000000;

double to_finite_or_nan(const QVariant& value) {
  bool is_number = false;
  const double number = value.toDouble(&is_number);
  return is_number && !value.isNull() && std::isfinite(number) ? number : NAN;
}

}  // namespace

ReportEntry make_skipped_point_entry(const InputFeature& feature, const VectorSource& source) {
  const QString reason =
      feature.error.isEmpty() ? format_message("the geometry is not a point") : feature.error;
  return {kSkipped,
          {},
          format_message("point %1 of %2: %3", feature.id.toString(), source.name(), reason)};
}

PointTable::PointTable(RunContext& run, const VectorSource& source, const FeatureRequest& request,
                       const QString& parcel_field,
                       std::span<const FieldParameter> numeric_fields) {
  const std::size_t feature_count = source.estimated_feature_count();
  if (feature_count > kMaxTablePointCount) {
    throw_error("%1 has %2 points; the limit is %3.", source.parameter(), feature_count,
                kMaxTablePointCount);
  }
  points_.reserve(feature_count);
  ids_.reserve(feature_count);
  columns_.resize(request.fields.size());
  const int column_count = static_cast<int>(columns_.size());
  FeatureRequest full_request = request;
  for (const FieldParameter& field : numeric_fields) {
    full_request.fields.push_back(run.parameters().get_string(field.info));
  }
  if (!parcel_field.isEmpty()) full_request.fields.push_back(parcel_field);

  std::vector<std::vector<double>> field_columns(numeric_fields.size());
  std::vector<std::vector<double>> number_columns(request.numbers.size());
  const FeatureIterator read_next = run.reader().read_features(source, full_request);
  for (InputFeature feature; read_next(feature);) {
    const std::vector<core::Point>& points = feature.geometry.points;
    if (points.empty()) run.report(make_skipped_point_entry(feature, source));
    for (std::size_t part_index = 0; part_index < points.size(); ++part_index) {
      points_.push_back(points[part_index]);
      ids_.push_back(feature.id);
      attributes_.insert(attributes_.end(), feature.attributes.cbegin(), feature.attributes.cend());
      if (request.read_elevations) elevations_.push_back(feature.elevations[part_index].z);
      if (!parcel_field.isEmpty()) parcel_ids_.push_back(feature.field_values.back().toString());
      for (int i = 0; i < column_count; ++i) columns_[i].push_back(feature.field_values[i]);
      for (int i = 0; i < std::ssize(numeric_fields); ++i) {
        if (full_request.fields[column_count + i].isEmpty()) continue;
        field_columns[i].push_back(to_finite_or_nan(feature.field_values[column_count + i]));
      }
      for (std::size_t i = 0; i < request.numbers.size(); ++i) {
        number_columns[i].push_back(feature.get_number(request.numbers[i]).value_or(NAN));
      }
    }
  }
  for (std::size_t i = 0; i < numeric_fields.size(); ++i) {
    values_.insert(numeric_fields[i].info, std::move(field_columns[i]));
  }
  for (std::size_t i = 0; i < request.numbers.size(); ++i) {
    values_.insert(request.numbers[i].info, std::move(number_columns[i]));
  }
}

PointTable::PointTable(std::vector<core::Point> points, std::vector<QVariant> ids,
                       std::vector<QString> parcel_ids)
    : points_(std::move(points)), ids_(std::move(ids)), parcel_ids_(std::move(parcel_ids)) {}

Attributes PointTable::get_attributes(std::size_t index) const {
  const std::size_t field_count = attributes_.size() / size();
  const auto row = std::span(attributes_).subspan(index * field_count, field_count);
  return Attributes(row.begin(), row.end());
}

void PointTable::filter_by_parcel_id(const QVariant& parcel_id,
                                     std::vector<std::size_t>& indices) const {
  if (parcel_ids_.empty()) return;
  const QString id_text = parcel_id.toString();
  std::erase_if(indices, [&](std::size_t index) { return parcel_ids_[index] != id_text; });
}

ReportEntry PointTable::make_duplicate_entry(std::size_t index,
                                             std::size_t representative_index) const {
  return {kDuplicateSite,
          {},
          format_message("site %1 coincides with site %2", id(index).toString(),
                         id(representative_index).toString())};
}

}  // namespace wayfield
