// Serializes a route as a MAVLink mission in the plain-text format QGC WPL 110.
#pragma once

#include <QByteArray>
#include <cstddef>
#include <optional>
#include <span>

#include "core/geometry/point.h"

namespace wayfield {

struct MissionWaypoint {
  core::Point position;     ///< Longitude and latitude on WGS 84.
  bool is_reverse = false;  ///< True if the vehicle drives backward to this waypoint.
};

struct MissionOptions {
  double altitude_m = 0;  ///< Above the home position. If positive, the mission has a takeoff.
  std::optional<double> speed_m_per_s = {};
};

struct MissionDocument {
  QByteArray content;
  std::size_t item_count = 0;  ///< Including the home position and commands.
  std::size_t waypoint_count = 0;
};

/// Returns a mission whose home position is the first of `waypoints`. A waypoint that equals its
/// predecessor at MAVLink's resolution of 1e-7 degrees is omitted.
[[nodiscard]] MissionDocument serialize_mission(std::span<const MissionWaypoint> waypoints,
                                                const MissionOptions& options);

}  // namespace wayfield
