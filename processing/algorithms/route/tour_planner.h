// The routing stage of `route` and `surveyplan`: a traveling salesman tour of each parcel's stops,
// with Euclidean shortest paths (Polyanya) between them.
#pragma once

#include <atomic>
#include <cstddef>
#include <vector>

#include "core/geometry/packed_rtree.h"
#include "core/tsp/route_plan.h"
#include "processing/parcels/point_table.h"
#include "processing/parcels/start_point.h"

namespace wayfield::route {

inline constexpr Stage kDissolveParcelsStage{TR_NOOP("Dissolving adjacent parcels"), 1};
inline constexpr Stage kPlanToursStage{TR_NOOP("Planning tours"), 20};

struct TourOptions {
  core::StopOrder order = core::StopOrder::shortest;
  bool is_closed = false;
  bool visits_all_components = false;
};

struct StopVisit {
  std::size_t stop_index;  ///< In the PointTable.
  core::Point position;    ///< Snapped to the free space, in the CRS of INPUT.
  int sequence_number;     ///< From 1, through all tours of the parcel.
  double leg_length_m;
  double cumulative_length_m;  ///< Through all tours of the parcel.
};

/// The tour of one connected component of a parcel's free space.
struct Tour {
  std::vector<StopVisit> visits;  ///< START is not a visit.
  core::Polyline line;  ///< In the CRS of INPUT. Empty if the tour has only one distinct point.
  double length_m = 0;
  WorkingCrs working_crs;
};

/// Returns one parcel for each group of adjacent `parcels`, and registers `parcels` as the source
/// parcels of `free_space_builder`.
[[nodiscard]] std::vector<ParcelPtr> join_parcels(RunContext& run,
                                                  const std::vector<ParcelPtr>& parcels,
                                                  FreeSpaceBuilder& free_space_builder);

class TourPlanner {
 public:
  /// Reads START. `stops` and `free_space_builder` must outlive the planner.
  TourPlanner(RunContext& run, const TourOptions& options, const PointTable& stops,
              const FreeSpaceBuilder& free_space_builder);

  /// Returns the tours of `parcel`, and reports moved and unreachable stops. Thread-safe.
  [[nodiscard]] std::vector<Tour> plan_tours(const Parcel& parcel, JobContext& job);

  /// Call after the last parcel. Reports the stops that are in no parcel. Throws Error if that is
  /// true of all stops, or of START.
  void report_unassigned_stops(RunContext& run) const;

 private:
  struct TourStops;

  [[nodiscard]] QString format_stop_id(std::size_t stop_index) const;

  /// Returns the indices of the stops that `parcel` covers, and marks them as assigned.
  [[nodiscard]] std::vector<std::size_t> assign_stops(const Parcel& parcel, JobContext& job);

  /// Snaps START and the stops to `free_space`, and omits the stops that are too far from it.
  [[nodiscard]] TourStops snap_stops(const std::vector<std::size_t>& stop_indices,
                                     const Parcel& parcel, const FreeSpace& free_space,
                                     JobContext& job);

  /// Returns the stops of each component to visit. The component with START, or else the one with
  /// the most stops, is first.
  [[nodiscard]] std::vector<TourStops> group_by_component(TourStops stops, const Parcel& parcel,
                                                          const FreeSpace& free_space,
                                                          JobContext& job) const;

  TourOptions options_;
  const PointTable& stops_;
  const FreeSpaceBuilder& free_space_builder_;
  double meters_per_unit_;
  StartPointResolver start_resolver_;
  core::PackedRTree stop_rtree_;
  std::vector<std::atomic<bool>> is_stop_assigned_;
};

}  // namespace wayfield::route
