#include "processing/input/parcel_assembly.h"

#include <qgsprocessingfeedback.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <utility>

#include "core/overlay/overlay.h"
#include "processing/support/messages.h"

namespace wayfield {
namespace {

constexpr double kLineSnapDistanceMeters = 0.01;

/// False if `geometry` has a polygon or a closed line, or if its lines join exactly into rings.
bool is_open_linework(const core::GeometryCollection& geometry) {
  if (!geometry.polygons.empty()) return false;
  std::vector<core::Point> endpoints;
  for (const core::Polyline& line : geometry.lines) {
    if (core::is_closed_ring(line)) return false;
    endpoints.insert(endpoints.end(), {line.front(), line.back()});
  }
  std::ranges::sort(endpoints);
  for (std::size_t i = 0; i < endpoints.size(); i += 2) {
    if (endpoints[i] != endpoints[i + 1]) return true;
  }
  return false;
}

/// The open lines of several features, with the index of the feature of each.
struct Linework {
  explicit Linework(const std::vector<InputFeature>& features) {
    for (std::size_t index = 0; index < features.size(); ++index) {
      if (features[index].is_annotation || !is_open_linework(features[index].geometry)) continue;
      for (const core::Polyline& line : features[index].geometry.lines) {
        if (line.size() < 2) continue;
        lines.push_back(line);
        feature_indices.push_back(index);
      }
    }
  }

  std::vector<core::Polyline> lines;
  std::vector<std::size_t> feature_indices;
};

/// Sets each of `values` that differs from its counterpart in `other_values` to NULL.
void keep_common_values(Attributes& values, const Attributes& other_values) {
  for (int i = 0; i < values.size(); ++i) {
    if (values.at(i) != other_values[i]) values[i] = QVariant();
  }
}

InputFeature create_face_feature(core::Polygon polygon, const std::vector<InputFeature>& features,
                                 std::span<const std::size_t> feature_indices) {
  constexpr int kMaxListedIdCount = 12;
  const InputFeature& first = features[feature_indices.front()];
  InputFeature face;
  face.id = first.id;
  face.attributes = first.attributes;
  face.field_values = first.field_values;
  face.dynamic_values = first.dynamic_values;
  const core::Box extent = core::bounds(polygon.shell());
  const core::Box search_box = extent.expanded_by(1e-3 * distance(extent.min, extent.max));
  face.geometry.polygons.push_back(std::move(polygon));
  QStringList ids;
  for (const std::size_t index : feature_indices) {
    const InputFeature& feature = features[index];
    keep_common_values(face.attributes, feature.attributes);
    keep_common_values(face.field_values, feature.field_values);
    std::ranges::copy_if(feature.elevations, std::back_inserter(face.elevations),
                         [&](const auto& vertex) { return search_box.contains(vertex.point); });
    face.position_error_m = std::max(face.position_error_m, feature.position_error_m);
    if (ids.size() <= kMaxListedIdCount) {
      ids << (ids.size() < kMaxListedIdCount ? feature.id.toString() : "...");
    }
  }
  face.repair = format_message("the polygon was built from %1 separate lines: %2",
                               feature_indices.size(), ids.join(", "));
  return face;
}

class ParcelAssembler {
 public:
  ParcelAssembler(FeatureIterator read_next, Crs crs, bool has_id_field,
                  QgsProcessingFeedback& feedback)
      : read_next_(std::move(read_next)),
        crs_(std::move(crs)),
        snap_distance_(kLineSnapDistanceMeters / crs_.meters_per_unit()),
        has_id_field_(has_id_field),
        feedback_(feedback) {}

  bool read_feature(InputFeature& feature) {
    while (read_next_ && read_next_(feature)) {
      if (!has_id_field_) max_feature_id_ = std::max(max_feature_id_, feature.id.toLongLong());
      if (buffered_features_.empty() && !is_open_linework(feature.geometry)) return true;
      buffered_features_.push_back(std::exchange(feature, {}));
    }
    read_next_ = nullptr;
    if (!buffered_features_.empty()) assemble_buffered_features();
    if (assembled_features_.empty()) return false;
    feature = std::move(assembled_features_.front());
    assembled_features_.pop_front();
    return true;
  }

 private:
  void assemble_buffered_features() {
    const auto cancellation = std::make_shared<core::CancellationToken>();
    const QObject connection_scope;
    QObject::connect(
        &feedback_, &QgsFeedback::canceled, &connection_scope,
        [cancellation] { cancellation->request(); }, Qt::DirectConnection);
    close_tracks(*cancellation);
    polygonize_features(*cancellation);
    buffered_features_.clear();
  }

  /// Closes the nearly closed features, except those that other lines complete. This precedes
  /// polygonizing, since the tracks around adjacent fields cross each other.
  void close_tracks(const core::CancellationToken& cancellation) {
    const Linework linework(buffered_features_);
    const std::vector<bool> is_line_attached =
        core::find_attached_lines(linework.lines, snap_distance_, cancellation);
    std::vector<bool> has_free_end(buffered_features_.size());
    for (std::size_t i = 0; i < linework.lines.size(); ++i) {
      if (!is_line_attached[i]) has_free_end[linework.feature_indices[i]] = true;
    }
    const WorkingCrsFactory crs_factory(crs_);
    for (std::size_t index = 0; index < buffered_features_.size(); ++index) {
      cancellation.throw_if_cancelled();
      if (has_free_end[index]) close_parcel_track(buffered_features_[index], crs_factory);
    }
  }

  void polygonize_features(const core::CancellationToken& cancellation) {
    Linework linework(buffered_features_);
    std::vector<core::LineworkFace> faces =
        core::polygonize_linework(std::move(linework.lines), snap_distance_, cancellation);
    std::vector<std::vector<std::size_t>> face_feature_indices;
    std::vector<bool> is_replaced(buffered_features_.size());
    for (const core::LineworkFace& face : faces) {
      std::vector<std::size_t>& indices = face_feature_indices.emplace_back();
      for (const std::size_t line_index : face.line_indices) {
        const std::size_t index = linework.feature_indices[line_index];
        if (indices.empty() || indices.back() != index) indices.push_back(index);
      }
      if (indices.size() == 1) continue;
      for (const std::size_t index : indices) is_replaced[index] = true;
    }
    std::vector<InputFeature> face_features;
    for (std::size_t i = 0; i < faces.size(); ++i) {
      cancellation.throw_if_cancelled();
      // A feature that encloses area only by itself remains one parcel.
      if (!is_replaced[face_feature_indices[i].front()]) continue;
      InputFeature& feature = face_features.emplace_back(create_face_feature(
          std::move(faces[i].polygon), buffered_features_, face_feature_indices[i]));
      feature.position_error_m += faces[i].max_displacement * crs_.meters_per_unit();
      if (!has_id_field_) feature.id = ++max_feature_id_;
    }
    for (std::size_t index = 0; index < buffered_features_.size(); ++index) {
      if (!is_replaced[index]) assembled_features_.push_back(std::move(buffered_features_[index]));
    }
    std::ranges::move(face_features, std::back_inserter(assembled_features_));
  }

  FeatureIterator read_next_;  ///< Null after its last feature.
  Crs crs_;
  double snap_distance_;
  bool has_id_field_;
  QgsProcessingFeedback& feedback_;
  qlonglong max_feature_id_ = 0;
  std::vector<InputFeature> buffered_features_;
  std::deque<InputFeature> assembled_features_;
};

}  // namespace

std::optional<core::ClosedTrack> close_small_gaps(std::span<const core::Polyline> segments,
                                                  const WorkingCrsFactory& crs_factory) {
  if (segments.empty()) return std::nullopt;
  const core::Point start = segments.front().front();
  const WorkingCrs working_crs = crs_factory.create_for_extent({start, start});
  core::GeometryCollection track{{}, {segments.begin(), segments.end()}, {}};
  core::transform_vertices(track, [&](core::Point p) { return working_crs.from_layer(p); });
  core::TrackClosureOptions options;
  options.max_gap = working_crs.meters_to_units(options.max_gap);
  std::optional<core::ClosedTrack> closed = core::close_track(track.lines, options);
  if (!closed) return std::nullopt;
  for (core::Point& vertex : closed->ring) vertex = working_crs.to_layer(vertex);
  closed->max_gap = working_crs.units_to_meters(closed->max_gap);
  return closed;
}

bool close_parcel_track(InputFeature& feature, const WorkingCrsFactory& crs_factory) {
  std::optional<core::ClosedTrack> track = close_small_gaps(feature.geometry.lines, crs_factory);
  if (!track) return false;
  core::MultiPolygon polygons{{{std::move(track->ring)}}};
  core::repair_in_place(polygons);
  // GPS noise leaves small loops where a track crosses itself.
  constexpr double kMinLoopAreaFraction = 0.01;
  const double min_area = kMinLoopAreaFraction * core::area(polygons);
  const std::size_t loop_count = std::erase_if(
      polygons, [&](const core::Polygon& polygon) { return core::area(polygon) < min_area; });
  if (polygons.empty()) return false;
  feature.geometry = {std::move(polygons), {}, {}};
  feature.repair = format_message("a gap of %1 m was closed", format_rounded(track->max_gap));
  if (loop_count > 0) {
    feature.repair += format_message(", and %1 small loops were removed", loop_count);
  }
  return true;
}

FeatureIterator assemble_parcels(FeatureIterator read_next, const Crs& crs, bool has_id_field,
                                 QgsProcessingFeedback& feedback) {
  return [assembler =
              std::make_shared<ParcelAssembler>(std::move(read_next), crs, has_id_field, feedback)](
             InputFeature& feature) { return assembler->read_feature(feature); };
}

}  // namespace wayfield
