// A route as a MAVLink mission.
#include <algorithm>
#include <utility>

#include "processing/algorithms/export/export_source.h"
#include "processing/algorithms/export/formats.h"
#include "processing/algorithms/export/parameters.h"
#include "processing/crs/working_crs.h"
#include "processing/formats/mavlink_writer.h"

namespace wayfield::exporter {
namespace {

/// The item count of a MAVLink mission is a 16-bit integer.
constexpr std::size_t kMaxMissionItemCount = 65535;

/// ArduPilot stores 15 bytes per item in 9,754 bytes (Copter) of a 16 kB board.
constexpr std::size_t kCommonMissionItemLimit = 650;

constexpr double kMaxJointGapMeters = 0.01;

/// A part of a route that is driven in one gear.
struct RouteSection {
  core::Polyline line;
  bool is_reverse;
};

using Route = std::vector<RouteSection>;

/// Returns the features of INPUT by parcel, in order of appearance, and then by `seq`. The first of
/// their field values is `direction`.
std::vector<InputFeature> read_ordered_features(const ExportSource& source) {
  std::vector<std::pair<std::pair<int, double>, InputFeature>> keyed_features;
  QHash<QString, int> parcel_ranks;
  const FeatureRequest request{.fields = {source.find_field({"direction"}),
                                          source.find_field({"parcel_id"}),
                                          source.find_field({"seq"})}};
  source.for_each_feature(request, [&](InputFeature& feature) {
    const QString parcel_id = feature.field_values[1].toString();
    if (!parcel_ranks.contains(parcel_id)) parcel_ranks.insert(parcel_id, parcel_ranks.size());
    const double sequence_number = feature.field_values[2].toDouble();
    keyed_features.emplace_back(std::pair(parcel_ranks[parcel_id], sequence_number),
                                std::move(feature));
  });
  std::ranges::stable_sort(keyed_features, {}, [](const auto& entry) { return entry.first; });
  std::vector<InputFeature> features;
  features.reserve(keyed_features.size());
  for (auto& entry : keyed_features) features.push_back(std::move(entry.second));
  return features;
}

/// Joins consecutive lines that share an endpoint. Points form one route if there are no lines.
std::vector<Route> read_routes(const RunContext& run, const ExportSource& source) {
  const std::vector<InputFeature> features = read_ordered_features(source);
  const bool has_lines = std::ranges::any_of(
      features, [](const InputFeature& feature) { return !feature.geometry.lines.empty(); });
  const double max_joint_gap = kMaxJointGapMeters / run.crs().meters_per_unit();
  std::vector<Route> routes;
  core::Polyline points;
  for (const InputFeature& feature : features) {
    const core::GeometryCollection& geometry = feature.geometry;
    if (has_lines ? geometry.lines.empty() : geometry.points.empty()) {
      source.report(kSkipped, feature.id, format_message("the geometry is not a line"));
    }
    points.append_range(geometry.points);
    const bool is_reverse = feature.field_values.front().toString() == "reverse";
    for (const core::Polyline& line : geometry.lines) {
      if (routes.empty() ||
          distance(routes.back().back().line.back(), line.front()) > max_joint_gap) {
        routes.push_back({{line, is_reverse}});
      } else if (routes.back().back().is_reverse != is_reverse) {
        routes.back().push_back({line, is_reverse});
      } else {
        routes.back().back().line.append_range(line);
      }
    }
  }
  if (has_lines || points.empty()) return routes;
  run.log_warning(
      format_message("INPUT contains points, which the mission connects by straight lines that "
                     "ignore obstacles."));
  return {{{std::move(points), false}}};
}

/// Applies ROUTE_NUMBER and JOIN_ROUTES.
Route select_route(const RunContext& run, std::vector<Route> routes) {
  if (const std::optional<double> number = run.parameters().get_number(kRouteNumber)) {
    if (*number > routes.size()) {
      throw_error("ROUTE_NUMBER is %1, but INPUT has %2 routes.", *number, routes.size());
    }
    return std::move(routes[static_cast<std::size_t>(*number) - 1]);
  }
  if (routes.size() > 1 && !run.parameters().get_bool(kJoinRoutes)) {
    throw_error(
        "INPUT has %1 disconnected routes, and a mission holds one. Set ROUTE_NUMBER from 1 to %1, "
        "or set JOIN_ROUTES to true if the vehicle may travel straight between them.",
        routes.size());
  }
  Route joined;
  for (const Route& route : routes) joined.append_range(route);
  return joined;
}

}  // namespace

std::size_t export_mavlink(RunContext& run, QIODevice& device) {
  const ParameterValues& parameters = run.parameters();
  const ExportSource source(run);
  const CoordinateTransform to_wgs84 = source.create_wgs84_transform();
  const WorkingCrsFactory crs_factory(run.crs());
  const double tolerance_m = *parameters.get_number(kTolerance);
  std::vector<MissionWaypoint> waypoints;
  for (const RouteSection& section : select_route(run, read_routes(run, source))) {
    bool is_reverse = false;  // The vehicle reaches the start of a route forward.
    for (const core::Point vertex : simplify_layer_line(section.line, tolerance_m, crs_factory)) {
      run.throw_if_cancelled();
      waypoints.push_back(
          {to_wgs84.transform_or_throw(vertex), std::exchange(is_reverse, section.is_reverse)});
    }
  }
  const MissionDocument mission = serialize_mission(
      waypoints, {*parameters.get_number(kAltitude), parameters.get_number(kSpeed)});
  if (mission.item_count > kMaxMissionItemCount) {
    throw_error(
        "The mission has %1 items; the limit of MAVLink is %2. Increase TOLERANCE, or export a "
        "shorter route.",
        mission.item_count, kMaxMissionItemCount);
  }
  if (mission.item_count > kCommonMissionItemLimit) {
    run.report({kOverLimit,
                {},
                format_message("the mission has %1 items, and ArduPilot stores about %2 on many "
                               "boards; increase TOLERANCE, or check the limit of the vehicle",
                               mission.item_count, kCommonMissionItemLimit)});
  }
  if (source.layer().has_z()) {
    run.log_info(
        format_message("The Z values of INPUT are not used: every waypoint has ALTITUDE."));
  }
  device.write(mission.content);
  return mission.waypoint_count;
}

}  // namespace wayfield::exporter
