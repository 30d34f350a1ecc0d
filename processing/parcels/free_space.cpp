#include "processing/parcels/free_space.h"

#include <qgsprocessingalgorithm.h>

#include <algorithm>
#include <utility>

#include "core/overlay/overlay.h"
#include "core/overlay/ring_contacts.h"
#include "processing/input/parcel_assembly.h"
#include "processing/parameters/common_parameters.h"
#include "processing/parcels/start_point.h"

namespace wayfield {
namespace {

constexpr Stage kIndexObstaclesStage{TR_NOOP("Indexing obstacles")};

/// Repairs an obstacle's polygons. A polygon without area is kept as a line. Returns true if a
/// repair was needed.
bool repair_obstacle(core::GeometryCollection& geometry) {
  const core::MultiPolygon original_polygons = geometry.polygons;
  if (!core::repair_in_place(geometry.polygons)) return false;
  for (const core::Polygon& polygon : original_polygons) {
    if (!core::make_valid({polygon}).empty()) continue;
    geometry.lines.push_back(polygon.shell());
  }
  return true;
}

/// Adds a closed copy of a nearly closed track to `geometry`, and returns the gap in meters.
std::optional<double> close_obstacle_track(core::GeometryCollection& geometry,
                                           const WorkingCrsFactory& crs_factory) {
  if (std::ranges::any_of(geometry.lines, core::is_closed_ring)) return std::nullopt;
  std::optional<core::ClosedTrack> track = close_small_gaps(geometry.lines, crs_factory);
  if (!track) return std::nullopt;
  track->ring.push_back(track->ring.front());
  geometry.lines.push_back(std::move(track->ring));
  return track->max_gap;
}

void read_obstacles(RunContext& run, const VectorSource& source,
                    const WorkingCrsFactory& crs_factory, std::vector<core::Obstacle>& obstacles) {
  const FeatureIterator read_next = run.reader().read_features(source, {});
  for (InputFeature feature; read_next(feature);) {
    const auto report = [&](const ProblemType& problem, const QString& detail) {
      run.report(
          {problem,
           {},
           format_message("obstacle %1 of %2: %3", feature.id.toString(), source.name(), detail)});
    };
    if (!feature.error.isEmpty()) {
      report(kSkipped, feature.error);
      continue;
    }
    if (feature.is_annotation) {
      report(kSkipped, format_message("the entity is a text, a dimension or a leader"));
      continue;
    }
    // In other formats, a small gap is a door or a gate.
    if (source.format() == "GPX") {
      if (const std::optional<double> gap_m = close_obstacle_track(feature.geometry, crs_factory)) {
        report(kRepaired, format_message("a gap of %1 m was closed", format_rounded(*gap_m)));
      }
    }
    if (repair_obstacle(feature.geometry)) {
      report(kRepaired, format_message("the polygon's rings crossed, overlapped or collapsed"));
    }
    obstacles.push_back({std::move(feature.geometry), feature.position_error_m});
  }
}

std::optional<core::Point> get_start_point(RunContext& run) {
  if (run.invocation().algorithm.parameterDefinition(kStart.info.name) == nullptr) {
    return std::nullopt;
  }
  return run.parameters().get_point(kStart, run.crs());
}

/// Returns the Jacobian, at `center`, of the map from the layer's CRS to meters in `working_crs`.
core::LocalMetric compute_local_metric(const WorkingCrs& working_crs, core::Point center) {
  if (working_crs.is_identity())
    return {{working_crs.units_to_meters(1), 0}, {0, working_crs.units_to_meters(1)}};
  // The working CRS is in meters, so these are the layer's displacements per meter.
  const core::Point origin = working_crs.from_layer(center);
  const core::Point base = working_crs.to_layer(origin);
  const core::LocalMetric inverse{working_crs.to_layer(origin + core::Point{1, 0}) - base,
                                  working_crs.to_layer(origin + core::Point{0, 1}) - base};
  return {inverse.from_meters({1, 0}), inverse.from_meters({0, 1})};
}

}  // namespace

FreeSpaceBuilder::FreeSpaceBuilder(RunContext& run)
    : crs_factory_(run.crs()),
      clearance_m_(*run.parameters().get_number(kClearance)),
      meters_per_unit_(run.crs().meters_per_unit()),
      steep_terrain_(run) {
  std::vector<core::Obstacle> obstacles;
  for (const VectorSource& source : run.inputs().get_vector_sources(kObstacles))
    read_obstacles(run, source, crs_factory_, obstacles);
  if (obstacles.empty()) return;
  const std::optional<core::Point> start = get_start_point(run);

  obstacles_ =
      run.run_in_background(kIndexObstaclesStage, [&](const core::CancellationToken& cancellation) {
        return core::ObstacleIndex(std::move(obstacles), meters_per_unit_, start, cancellation);
      });
}

void FreeSpaceBuilder::set_source_parcels(const std::vector<ParcelPtr>& parcels) {
  if (obstacles_.empty()) return;
  std::vector<core::GeometryCollection> geometries;
  geometries.reserve(parcels.size());
  for (const ParcelPtr& parcel : parcels) geometries.push_back({parcel->polygons(), {}, {}});
  source_parcels_ = core::GeometryIndex(std::move(geometries));
}

core::FreeSpace FreeSpaceBuilder::compute_free_space(const Parcel& parcel,
                                                     const WorkingCrs& working_crs,
                                                     JobContext& job) const {
  const core::Box extent = core::bounds(parcel.polygons());
  core::FreeSpaceOptions options{.parcel_error = parcel.position_error_m,
                                 .transform_error = working_crs.round_trip_error_m()};
  if (!obstacles_.empty() || steep_terrain_.is_enabled())
    options.metric = compute_local_metric(working_crs, extent.center());
  if (!source_parcels_.empty()) {
    core::MultiPolygon& sources = options.source_parcels.emplace();
    for (const auto& result : source_parcels_.query_clipped(extent)) {
      sources.append_range(result.geometry.polygons);
    }
  }
  core::FreeSpace free_space =
      obstacles_.compute_free_space(parcel.polygons(), options, job.cancellation());
  if (!steep_terrain_.is_enabled() || free_space.polygons.empty()) return free_space;
  const core::ObstacleIndex steep_terrain(steep_terrain_.find_obstacles(parcel, working_crs, job),
                                          meters_per_unit_, std::nullopt, job.cancellation());
  return steep_terrain.compute_free_space(
      free_space.polygons, {.metric = options.metric, .parcel_error = free_space.position_error},
      job.cancellation());
}

core::MultiPolygon FreeSpaceBuilder::subtract_obstacles(const Parcel& parcel,
                                                        JobContext& job) const {
  if (obstacles_.empty() && !steep_terrain_.is_enabled())
    return core::node_touching_rings(parcel.polygons(), job.cancellation());
  const WorkingCrs working_crs = crs_factory_.create_for_extent(core::bounds(parcel.polygons()));
  core::MultiPolygon polygons = compute_free_space(parcel, working_crs, job).polygons;
  if (polygons.empty())
    job.report({kSkipped, parcel.id, format_message("OBSTACLES cover the whole parcel")});
  return core::node_touching_rings(std::move(polygons), job.cancellation());
}

FreeSpace FreeSpaceBuilder::build(const Parcel& parcel, JobContext& job) const {
  return build(parcel, crs_factory_.create_for_extent(core::bounds(parcel.polygons())), job);
}

FreeSpace FreeSpaceBuilder::build(const Parcel& parcel, const WorkingCrs& working_crs,
                                  JobContext& job) const {
  auto [polygons, position_error] = compute_free_space(parcel, working_crs, job);
  const double clearance = working_crs.meters_to_units_upper_bound(clearance_m_);
  const double error = working_crs.meters_to_units_upper_bound(position_error);
  core::Region region =
      core::apply_clearance(core::Region(working_crs.from_layer_repaired(std::move(polygons))),
                            clearance, error, job.cancellation());
  if (region.empty()) {
    job.report({kSkipped, parcel.id,
                steep_terrain_.is_enabled()
                    ? format_message("MAX_SLOPE, OBSTACLES and CLEARANCE leave no free space")
                    : format_message("OBSTACLES and CLEARANCE leave no free space")});
  }
  return {working_crs, std::move(region), clearance + error};
}

}  // namespace wayfield
