#pragma once

#include <optional>

#include "processing/parcels/free_space.h"

namespace wayfield {

inline constexpr PointParameter kStart{
    {"START", TR_NOOP("Start point"),
     TR_NOOP("Where routes begin, in the parcel that contains this point. A point up to 10 m "
             "outside, as at a gate, moves to the nearest boundary.")}};

inline constexpr ProblemType kCutOff{"cut off",
                                     {"CUT_OFF", TR_NOOP("Unreachable parts of the free space")}};
inline constexpr ProblemType kStartMoved{"start moved",
                                         {"START_MOVED", TR_NOOP("Start points moved")}};

/// Typed coordinates of a point on the boundary are seldom exactly on it.
inline constexpr double kBoundaryToleranceMeters = 0.001;

/// The point of the free space that is nearest to an input point.
struct SnappedPoint {
  core::Point point;         ///< In the working CRS.
  double distance_m;         ///< From the input point.
  bool is_within_clearance;  ///< The clearance alone explains the distance.
};

/// `layer_point` is in the layer's CRS. `free_space` must not be empty.
[[nodiscard]] SnappedPoint snap_to_free_space(core::Point layer_point, const FreeSpace& free_space);

/// Reports each component of `free_space` other than `reached_index` as cut off.
void report_cut_off(const Parcel& parcel, const FreeSpace& free_space, std::size_t reached_index,
                    JobContext& job);

/// Where a route begins in one parcel.
struct StartLocation {
  std::size_t component_index;       ///< Into the polygons of the free space.
  std::optional<core::Point> start;  ///< In the working CRS. Absent if START is not in this parcel.
};

/// Snaps START to the free space of its parcel. Thread-safe after construction.
class StartPointResolver {
 public:
  /// Moves a START that is just outside the parcels to the nearest boundary. Throws Error if it is
  /// farther away.
  explicit StartPointResolver(RunContext& run);

  /// True if START is given, and is in `parcel`.
  [[nodiscard]] bool is_in_parcel(const Parcel& parcel) const;

  /// Returns START in the working CRS, if it is in `parcel`. Within the clearance it is snapped to
  /// the free space and reported. Throws Error if it is farther away, as inside an obstacle.
  [[nodiscard]] std::optional<core::Point> snap(const Parcel& parcel, const FreeSpace& free_space,
                                                JobContext& job) const;

  /// Snaps START, and selects the component that contains it, or else the largest. The others are
  /// reported as cut off. Absent if the free space is empty.
  [[nodiscard]] std::optional<StartLocation> resolve(const Parcel& parcel,
                                                     const FreeSpace& free_space,
                                                     JobContext& job) const;

 private:
  std::optional<core::Point> point_;
  double meters_per_unit_;
  double outside_distance_m_ = 0;  ///< From START to `point_`.
};

}  // namespace wayfield
