#include "processing/parcels/parcel_reader.h"

#include <algorithm>
#include <utility>

#include "core/geometry/region.h"
#include "core/geometry/ring_closure.h"
#include "core/overlay/overlay.h"
#include "processing/parameters/common_parameters.h"
#include "processing/support/tbb.h"

namespace wayfield {
namespace {

constexpr Stage kScanParcelsStage{TR_NOOP("Measuring parcels")};

/// Converts the lines of `geometry` to polygons. Returns a description of any repair.
QString polygonize_lines(core::GeometryCollection& geometry) {
  if (geometry.lines.size() == 1) core::convert_closed_lines_to_polygons(geometry);
  if (geometry.lines.empty()) return {};
  const std::vector<core::Polyline> lines = std::exchange(geometry.lines, {});
  geometry.polygons = core::build_area(lines);
  double line_length = 0;
  for (const core::Polyline& line : lines) line_length += core::length(line);
  const bool are_all_lines_used =
      core::Region(geometry.polygons).perimeter() > line_length * (1 - 1e-9);
  return are_all_lines_used ? QString() : format_message("lines that enclose no area were ignored");
}

/// Polygonizes and repairs `parcel`. Returns false, and reports the cause, if the polygon has no
/// area.
bool validate_parcel(Parcel& parcel, JobContext& job) {
  const auto skip = [&](const QString& reason) {
    job.report({kSkipped, parcel.id, reason});
    return false;
  };
  core::GeometryCollection& geometry = parcel.geometry;
  if (!parcel.error.isEmpty()) return skip(parcel.error);

  if (parcel.is_annotation)
    return skip(format_message("the entity is a text, a dimension or a leader"));

  QString repair_description = parcel.repair;
  if (geometry.polygons.empty()) {
    if (geometry.lines.empty()) return skip(format_message("the geometry is a point"));
    repair_description = polygonize_lines(geometry);
    if (geometry.polygons.empty()) return skip(format_message("the line is not closed"));
  } else if (!geometry.lines.empty() || !geometry.points.empty()) {
    repair_description = format_message("the geometry's lines and points were ignored");
  }
  if (core::repair_in_place(geometry.polygons)) {
    repair_description = format_message("the polygon's rings crossed, overlapped or collapsed");
  }
  if (geometry.polygons.empty()) return skip(format_message("the polygon has no area"));
  if (!repair_description.isEmpty()) job.report({kRepaired, parcel.id, repair_description});
  return true;
}

}  // namespace

ParcelReader::ParcelReader(RunContext& run, const VectorSource& source, FeatureRequest request)
    : run_(run), source_(source), request_(std::move(request)) {
  request_.id_field = run.parameters().get_string(make_id_field_parameter(kParcels).info);
  request_.assemble_parcels = true;
}

std::vector<FieldDefinition> ParcelReader::get_fields() const {
  return request_.read_attributes ? source_.get_fields() : std::vector<FieldDefinition>();
}

void ParcelReader::for_each_indexed_parcel(const Stage& stage, const IndexedWork& work) {
  const FeatureIterator read_next = run_.reader().read_features(source_, request_);
  std::size_t parcel_count = 0;
  run_.run_jobs(stage, source_.estimated_feature_count(), [&]() -> Job {
    auto parcel = std::make_shared<Parcel>();
    if (!read_next(*parcel)) return nullptr;
    return [&work, parcel = std::move(parcel), index = parcel_count++](JobContext& job) {
      try {
        if (validate_parcel(*parcel, job)) work(index, parcel, job);
      } catch (const core::Error& error) {
        throw_error("Parcel %1: %2", parcel->id.toString(), format_error(error));
      }
    };
  });
}

void ParcelReader::for_each_parcel(const Stage& stage,
                                   const std::function<void(const ParcelPtr&, JobContext&)>& work) {
  for_each_indexed_parcel(
      stage, [&](std::size_t, const ParcelPtr& parcel, JobContext& job) { work(parcel, job); });
}

void ParcelReader::scan_parcels(
    const std::function<void(const Parcel&, const core::CancellationToken&)>& inspect) {
  const FeatureIterator read_next = run_.reader().read_features(source_, request_);
  run_.run_jobs(kScanParcelsStage, source_.estimated_feature_count(), [&]() -> Job {
    auto parcel = std::make_shared<Parcel>();
    if (!read_next(*parcel)) return nullptr;
    return [&inspect, parcel = std::move(parcel)](JobContext& job) {
      JobContext discarded_job(job.cancellation());
      if (validate_parcel(*parcel, discarded_job)) inspect(*parcel, job.cancellation());
    };
  });
}

std::vector<ParcelPtr> ParcelReader::load_all() {
  tbb::concurrent_vector<std::pair<std::size_t, ParcelPtr>> indexed_parcels;
  for_each_indexed_parcel(kReadParcelsStage,
                          [&](std::size_t index, const ParcelPtr& parcel, JobContext&) {
                            indexed_parcels.emplace_back(index, parcel);
                          });
  std::sort(indexed_parcels.begin(), indexed_parcels.end());
  std::vector<ParcelPtr> parcels;
  parcels.reserve(indexed_parcels.size());
  for (auto& [index, parcel] : indexed_parcels) parcels.push_back(std::move(parcel));
  return parcels;
}

core::Box bounds(const std::vector<ParcelPtr>& parcels) {
  core::Box box;
  for (const ParcelPtr& parcel : parcels) box.expand_to_include(core::bounds(parcel->polygons()));
  return box;
}

}  // namespace wayfield
