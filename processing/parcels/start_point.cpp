#include "processing/parcels/start_point.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "core/geometry/point_assignment.h"

namespace wayfield {

namespace {

/// Covers a gate that was digitized on the road beside it, or recorded with a phone.
constexpr double kMaxOutsideDistanceMeters = 10;

/// Returns the distance in meters from `start` to the nearest parcel, and the nearest point of that
/// parcel. Parcels beyond kMaxOutsideDistanceMeters may be ignored.
std::pair<double, core::Point> find_nearest_parcel_point(RunContext& run, core::Point start) {
  // A degree of longitude has at least this fraction of its maximum length up to 89° of latitude.
  const double min_scale = run.crs().is_georeferenced() ? 0.01 : 1;
  const core::Box search_box = core::Box{start, start}.expanded_by(
      kMaxOutsideDistanceMeters / (min_scale * run.crs().meters_per_unit()));
  const WorkingCrsFactory crs_factory(run.crs());
  std::mutex mutex;
  std::pair<double, core::Point> nearest{core::kInfinity, start};
  ParcelReader parcels(run, *run.inputs().find_vector_source(kParcels), {});
  parcels.scan_parcels([&](const Parcel& parcel, const core::CancellationToken&) {
    const core::Box extent = core::bounds(parcel.polygons());
    if (!extent.intersects(search_box)) return;
    const core::Point point = core::Region(parcel.polygons()).closest_point(start);
    const WorkingCrs working_crs = crs_factory.create_for_extent({point, point});
    const double distance_m = working_crs.units_to_meters(
        distance(working_crs.from_layer(start), working_crs.from_layer(point)));
    const std::scoped_lock lock(mutex);
    nearest = std::min(nearest, {distance_m, point});
  });
  return nearest;
}

}  // namespace

SnappedPoint snap_to_free_space(core::Point layer_point, const FreeSpace& free_space) {
  const core::Point working_point = free_space.working_crs.from_layer(layer_point);
  const core::Point nearest = free_space.region.closest_point(working_point);
  const double distance_m =
      free_space.working_crs.units_to_meters(distance(nearest, working_point));
  // From a vertex with an angle of 60° or more, the free space is within twice the margin.
  return {nearest, distance_m,
          distance_m <= 2.1 * free_space.working_crs.units_to_meters(free_space.margin) +
                            2 * kBoundaryToleranceMeters};
}

void report_cut_off(const Parcel& parcel, const FreeSpace& free_space, std::size_t reached_index,
                    JobContext& job) {
  const core::MultiPolygon& components = free_space.region.polygons();
  if (components.size() == 1) return;
  const auto cut_off_count = static_cast<qint64>(components.size() - 1);
  const double area_m2 = free_space.working_crs.to_square_meters(
      free_space.region.area() - core::area(components[reached_index]));
  job.report({kCutOff, parcel.id,
              format_message("%1 m² of free space, in %2 part(s), cannot be reached",
                             format_rounded(area_m2), cut_off_count),
              cut_off_count});
}

StartPointResolver::StartPointResolver(RunContext& run)
    : point_(run.parameters().get_point(kStart, run.crs())),
      meters_per_unit_(run.crs().meters_per_unit()) {
  if (!point_) return;
  const auto [distance_m, nearest_point] = find_nearest_parcel_point(run, *point_);
  if (distance_m > kMaxOutsideDistanceMeters) {
    throw_error(
        "START (%1, %2 in the CRS of INPUT) is in no parcel, and over %3 m from the nearest. Check "
        "the point and its CRS.",
        point_->x, point_->y, kMaxOutsideDistanceMeters);
  }
  point_ = nearest_point;
  outside_distance_m_ = distance_m;
}

bool StartPointResolver::is_in_parcel(const Parcel& parcel) const {
  const double tolerance = kBoundaryToleranceMeters / meters_per_unit_;
  return point_ && core::bounds(parcel.polygons()).expanded_by(tolerance).contains(*point_) &&
         core::Region(parcel.polygons()).covers_within_tolerance(*point_, tolerance);
}

std::optional<core::Point> StartPointResolver::snap(const Parcel& parcel,
                                                    const FreeSpace& free_space,
                                                    JobContext& job) const {
  if (!is_in_parcel(parcel)) return std::nullopt;
  if (free_space.region.empty())
    throw_error("START is in this parcel, but OBSTACLES and CLEARANCE leave no free space.");
  const auto [point, distance_m, is_within_clearance] = snap_to_free_space(*point_, free_space);
  if (!is_within_clearance) {
    throw_error(
        "START is %1 m from the free space. Move it out of any obstacle, steep area or narrow gap, "
        "or reduce "
        "CLEARANCE.",
        format_rounded(distance_m));
  }
  if (outside_distance_m_ > kBoundaryToleranceMeters) {
    job.report(
        {kStartMoved, parcel.id,
         format_message("START was %1 m outside the parcel, and moved %2 m into the free space",
                        format_rounded(outside_distance_m_),
                        format_rounded(outside_distance_m_ + distance_m))});
  } else if (distance_m > 0) {
    job.report(
        {kStartMoved, parcel.id,
         format_message("START moved %1 m into the free space", format_rounded(distance_m))});
  }
  return point;
}

std::optional<StartLocation> StartPointResolver::resolve(const Parcel& parcel,
                                                         const FreeSpace& free_space,
                                                         JobContext& job) const {
  const std::optional<core::Point> start = snap(parcel, free_space, job);
  const core::MultiPolygon& components = free_space.region.polygons();
  if (components.empty()) return std::nullopt;
  if (components.size() == 1) return StartLocation{0, start};

  const auto largest = std::ranges::max_element(
      components, {}, [](const core::Polygon& polygon) { return area(polygon); });
  const std::size_t component_index = start
                                          ? core::find_covering_polygon(components, *start)
                                          : static_cast<std::size_t>(largest - components.begin());
  report_cut_off(parcel, free_space, component_index, job);
  return StartLocation{component_index, start};
}

}  // namespace wayfield
