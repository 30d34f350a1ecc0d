#include "processing/algorithms/route/tour_planner.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "core/geometry/point_assignment.h"
#include "processing/algorithms/route/parameters.h"
#include "processing/parcels/dissolve.h"

namespace wayfield::route {
namespace {

constexpr std::size_t kMaxOrderedStopCount = 500000;

/// A stop within this distance of a shared boundary belongs to both parcels, so it is kept small.
constexpr double kStopToleranceMeters = 2e-5;

/// The stop index that represents START.
constexpr std::size_t kStartIndex = SIZE_MAX;

}  // namespace

/// The points of one tour, in the working CRS. START, if present, is first.
struct TourPlanner::TourStops {
  std::vector<core::Point> points = {};
  std::vector<std::size_t> stop_indices = {};  ///< Parallel to `points`.
  std::size_t component_index = 0;

  void add_stop(core::Point point, std::size_t stop_index) {
    points.push_back(point);
    stop_indices.push_back(stop_index);
  }
  [[nodiscard]] bool has_start() const {
    return !stop_indices.empty() && stop_indices.front() == kStartIndex;
  }
  [[nodiscard]] core::TourType get_tour_type(bool is_closed) const {
    if (is_closed) return core::TourType::closed;
    return has_start() ? core::TourType::open_fixed_start : core::TourType::open_free_start;
  }
};

std::vector<ParcelPtr> join_parcels(RunContext& run, const std::vector<ParcelPtr>& parcels,
                                    FreeSpaceBuilder& free_space_builder) {
  free_space_builder.set_source_parcels(parcels);
  const double gap_tolerance = kBoundaryToleranceMeters / run.crs().meters_per_unit();
  return run.run_in_background(
      kDissolveParcelsStage, [&](const core::CancellationToken& cancellation) {
        return dissolve_adjacent_parcels(parcels, gap_tolerance, cancellation);
      });
}

TourPlanner::TourPlanner(RunContext& run, const TourOptions& options, const PointTable& stops,
                         const FreeSpaceBuilder& free_space_builder)
    : options_(options),
      stops_(stops),
      free_space_builder_(free_space_builder),
      meters_per_unit_(run.crs().meters_per_unit()),
      start_resolver_(run),
      stop_rtree_(core::PackedRTree::build_from_points(stops.points())),
      is_stop_assigned_(stops.size()) {}

QString TourPlanner::format_stop_id(std::size_t stop_index) const {
  return stops_.id(stop_index).toString();
}

std::vector<std::size_t> TourPlanner::assign_stops(const Parcel& parcel, JobContext& job) {
  const core::Region region(parcel.polygons());
  const double tolerance = kStopToleranceMeters / meters_per_unit_;
  std::vector<std::size_t> stop_indices =
      stop_rtree_.query_intersecting(region.bounds().expanded_by(tolerance));
  stops_.filter_by_parcel_id(parcel.id, stop_indices);
  std::erase_if(stop_indices, [&](std::size_t stop_index) {
    job.cancellation().throw_if_cancelled();
    return !region.covers_within_tolerance(stops_.points()[stop_index], tolerance);
  });
  for (const std::size_t stop_index : stop_indices) is_stop_assigned_[stop_index] = true;
  if (options_.order == core::StopOrder::shortest && stop_indices.size() > kMaxOrderedStopCount) {
    throw_error("There are %1 STOPS to order in one parcel; the limit is %2.", stop_indices.size(),
                kMaxOrderedStopCount);
  }
  return stop_indices;
}

TourPlanner::TourStops TourPlanner::snap_stops(const std::vector<std::size_t>& stop_indices,
                                               const Parcel& parcel, const FreeSpace& free_space,
                                               JobContext& job) {
  TourStops stops;
  if (const auto start = start_resolver_.snap(parcel, free_space, job)) {
    stops.add_stop(*start, kStartIndex);
  }
  for (const std::size_t stop_index : stop_indices) {
    job.cancellation().throw_if_cancelled();
    const SnappedPoint snapped = free_space.region.empty()
                                     ? SnappedPoint{}
                                     : snap_to_free_space(stops_.points()[stop_index], free_space);
    if (!snapped.is_within_clearance) {
      job.report({kUnreachable, parcel.id,
                  format_message("stop %1 is in an obstacle, or in a gap too narrow for CLEARANCE",
                                 format_stop_id(stop_index))});
      continue;
    }
    if (snapped.distance_m > kBoundaryToleranceMeters) {
      job.report({kStopMoved, parcel.id,
                  format_message("stop %1 was moved %2 m into the free space",
                                 format_stop_id(stop_index), format_rounded(snapped.distance_m))});
    }
    stops.add_stop(snapped.point, stop_index);
  }
  return stops;
}

std::vector<TourPlanner::TourStops> TourPlanner::group_by_component(TourStops stops,
                                                                    const Parcel& parcel,
                                                                    const FreeSpace& free_space,
                                                                    JobContext& job) const {
  std::vector<TourStops> groups;
  if (free_space.region.polygons().size() == 1) {
    groups.push_back(std::move(stops));
    return groups;
  }
  for (const auto& point_indices : core::group_points_by_polygon(
           free_space.region.polygons(), stops.points, job.cancellation())) {
    TourStops group{.component_index = groups.size()};
    for (const std::size_t index : point_indices) {
      group.add_stop(stops.points[index], stops.stop_indices[index]);
    }
    groups.push_back(std::move(group));
  }
  std::erase_if(groups, [](const TourStops& group) { return group.points.empty(); });
  const auto main_group = std::ranges::max_element(groups, {}, [](const TourStops& group) {
    return std::pair(group.has_start(), group.points.size());
  });
  std::rotate(groups.begin(), main_group, main_group + 1);
  report_cut_off(parcel, free_space, groups.front().component_index, job);
  if (options_.visits_all_components) return groups;
  for (const TourStops& group : std::span(groups).subspan(1)) {
    for (const std::size_t stop_index : group.stop_indices) {
      job.report({kUnreachable, parcel.id,
                  format_message("stop %1 is in a disconnected part of the free space",
                                 format_stop_id(stop_index))});
    }
  }
  groups.resize(1);
  return groups;
}

std::vector<Tour> TourPlanner::plan_tours(const Parcel& parcel, JobContext& job) {
  const std::vector<std::size_t> stop_indices = assign_stops(parcel, job);
  if (stop_indices.empty() && !start_resolver_.is_in_parcel(parcel)) {
    job.report({kNoTour, parcel.id, format_message("the parcel contains no stop")});
    return {};
  }
  const FreeSpace free_space = free_space_builder_.build(parcel, job);
  TourStops snapped_stops = snap_stops(stop_indices, parcel, free_space, job);
  if (snapped_stops.points.empty()) {
    job.report({kNoTour, parcel.id, format_message("no stop in the parcel is reachable")});
    return {};
  }

  const WorkingCrs& working_crs = free_space.working_crs;
  std::vector<Tour> tours;
  int visit_count = 0;
  double previous_length_m = 0;
  for (const TourStops& stops :
       group_by_component(std::move(snapped_stops), parcel, free_space, job)) {
    const core::RoutePlan plan = core::plan_route(
        free_space.region.polygons()[stops.component_index], stops.points, options_.order,
        stops.get_tour_type(options_.is_closed), job.cancellation());
    Tour& tour = tours.emplace_back();
    tour.working_crs = working_crs;
    for (const auto& [point_index, leg_length, cumulative_length] : plan.visits) {
      const std::size_t stop_index = stops.stop_indices[point_index];
      if (stop_index == kStartIndex) continue;
      tour.visits.push_back({stop_index, working_crs.to_layer(stops.points[point_index]),
                             ++visit_count, working_crs.units_to_meters(leg_length),
                             previous_length_m + working_crs.units_to_meters(cumulative_length)});
    }
    if (plan.line.size() == 1) continue;
    tour.length_m = working_crs.units_to_meters(core::length(plan.line));
    tour.line = working_crs.line_to_layer(plan.line);
    previous_length_m += tour.length_m;
  }
  if (std::ranges::all_of(tours, [](const Tour& tour) { return tour.line.empty(); })) {
    job.report({kNoTour, parcel.id,
                format_message("the parcel has fewer than 2 distinct reachable points")});
  }
  return tours;
}

void TourPlanner::report_unassigned_stops(RunContext& run) const {
  if (std::ranges::none_of(is_stop_assigned_, [](const auto& flag) { return flag.load(); })) {
    throw_error("None of the STOPS is in a parcel. Check the two layers and their CRSs.");
  }
  for (std::size_t stop_index = 0; stop_index < stops_.size(); ++stop_index) {
    if (is_stop_assigned_[stop_index]) continue;
    run.throw_if_cancelled();
    run.report(
        {kUnreachable, {}, format_message("stop %1 is in no parcel", format_stop_id(stop_index))});
  }
}

}  // namespace wayfield::route
