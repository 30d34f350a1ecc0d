#include "processing/algorithms/divide/road_frontage.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace wayfield::divide {
namespace {

/// A road edge from another survey may lie this far inside the parcel.
constexpr double kMaxInsideDistanceMeters = 1;

/// Covers the densification of a reprojected boundary.
constexpr double kPositionErrorMeters = 2 * core::DensifyingTransform::kTolerance;

/// Returns the lines and polygon rings of each feature of `source`.
std::vector<core::GeometryCollection> read_roads(RunContext& run, const VectorSource& source) {
  std::vector<core::GeometryCollection> roads;
  const FeatureIterator read_next = run.reader().read_features(source, {});
  for (InputFeature feature; read_next(feature); feature = {}) {
    std::vector<core::Polyline> lines = std::move(feature.geometry.lines);
    for (const core::Polygon& polygon : feature.geometry.polygons) {
      for (const core::Ring& ring : polygon.rings) {
        if (!ring.empty()) lines.emplace_back(ring).push_back(ring.front());
      }
    }
    if (lines.empty()) {
      run.report(
          {kSkipped,
           {},
           format_message("feature %1 of FRONTAGE has no line or polygon", feature.id.toString())});
    } else {
      roads.push_back({{}, std::move(lines), {}});
    }
  }
  if (roads.empty()) throw_error("FRONTAGE (%1) has no lines or polygons.", source.name());
  return roads;
}

}  // namespace

RoadFrontage::RoadFrontage(RunContext& run)
    : min_frontage_m_(run.parameters().get_number(kMinFrontage).value_or(0)),
      max_distance_m_(*run.parameters().get_number(kRoadDistance)) {
  if (const VectorSource* source = run.inputs().find_vector_source(kFrontage)) {
    roads_ = core::GeometryIndex(read_roads(run, *source));
  } else if (min_frontage_m_ > 0) {
    throw_error("MIN_FRONTAGE=%1 requires FRONTAGE to be set.", min_frontage_m_);
  }
}

std::optional<core::Frontage> RoadFrontage::find_frontage(
    const Parcel& parcel, const WorkingCrs& working_crs,
    const core::CancellationToken& cancellation) const {
  if (roads_.empty()) return std::nullopt;
  const core::Region region(working_crs.from_layer_repaired(parcel.polygons()));
  const core::Box search_box = working_crs.to_layer(region.bounds().expanded_by(
      working_crs.meters_to_units(max_distance_m_ + kMaxInsideDistanceMeters)));
  std::vector<core::Polyline> lines;
  for (auto& result : roads_.query_clipped(search_box)) {
    lines.append_range(working_crs.from_layer(std::move(result.geometry)).lines);
  }
  return core::Frontage(region, lines,
                        {working_crs.meters_to_units(max_distance_m_),
                         working_crs.meters_to_units(kMaxInsideDistanceMeters),
                         working_crs.meters_to_units(kPositionErrorMeters)},
                        cancellation);
}

void RoadFrontage::check_plot(const Parcel& parcel, int plot_id, double frontage_m,
                              JobContext& job) const {
  if (frontage_m < kPositionErrorMeters) {
    job.report({kShortFrontage, parcel.id,
                format_message("plot %1 has no frontage within ROAD_DISTANCE=%2 of FRONTAGE",
                               plot_id, max_distance_m_)});
  } else if (frontage_m < min_frontage_m_ - kPositionErrorMeters) {
    job.report({kShortFrontage, parcel.id,
                format_message("plot %1 has %2 m of frontage, less than MIN_FRONTAGE=%3", plot_id,
                               format_rounded(frontage_m), min_frontage_m_)});
  }
}

}  // namespace wayfield::divide
