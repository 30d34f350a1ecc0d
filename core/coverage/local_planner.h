// Collision checks for lines and arcs, and collision-free maneuvers between two poses.
#pragma once

#include <optional>
#include <vector>

#include "core/base/cancellation.h"
#include "core/coverage/steering.h"
#include "core/geometry/region.h"

namespace wayfield::core {

/// Plans single maneuvers within a configuration space. Immutable and thread-safe, apart from
/// set_avoided_region().
///
/// Every pose that is passed in must be at a position for which contains() is true. A path is then
/// collision-free if it does not intersect the boundary.
class LocalPlanner {
 public:
  /// Collision-free paths keep margin() from the boundary of `configuration_space`, so that it
  /// covers them after linearize_path() with kRouteChordAngle.
  LocalPlanner(const Polygon& configuration_space, const Vehicle& vehicle,
               const CancellationToken& cancellation);

  [[nodiscard]] const Vehicle& vehicle() const { return vehicle_; }
  [[nodiscard]] double margin() const { return margin_; }

  /// The configuration space, inset by margin().
  [[nodiscard]] const Region& region() const { return region_; }

  /// Makes any distance within `polygons` much more costly for find_connection().
  void set_avoided_region(MultiPolygon polygons) { avoided_region_ = Region(std::move(polygons)); }

  [[nodiscard]] bool contains(Point point) const {
    return region_.locate(point) == Location::inside;
  }

  [[nodiscard]] bool is_collision_free(const PathPiece& piece) const;

  /// True if a full forward circle from `pose` is collision-free: to the left if `side` is 1, and
  /// to the right if it is -1.
  [[nodiscard]] bool can_circle(const Pose& pose, double side) const;

  /// Returns the parts of `segment` that are inside, in order, each shortened by margin() where it
  /// meets the boundary.
  [[nodiscard]] std::vector<Segment> clip_segment(const Segment& segment) const;

  /// Returns the shortest collision-free forward maneuver that is shorter than `max_length`.
  [[nodiscard]] std::optional<Maneuver> find_forward_maneuver(const Pose& from, const Pose& to,
                                                              double max_length) const;

  /// Returns the cheapest collision-free maneuver that costs less than `max_cost`. It may use the
  /// reverse gear, and its cost includes the penalty for the avoided region.
  [[nodiscard]] std::optional<Maneuver> find_connection(const Pose& from, const Pose& to,
                                                        double max_cost = kInfinity) const;

 private:
  [[nodiscard]] std::optional<Maneuver> select_maneuver(const std::vector<Maneuver>& maneuvers,
                                                        double max_cost, bool is_penalized) const;
  [[nodiscard]] double compute_penalty(const Maneuver& maneuver) const;

  Vehicle vehicle_;
  double margin_;
  Region region_;
  Region avoided_region_;
};

}  // namespace wayfield::core
