// Closed traverses: coordinates from azimuths and distances, and the compass (Bowditch) rule.
#pragma once

#include <span>

#include "core/geometry/polygon.h"

namespace wayfield::core {

struct TraverseLeg {
  double azimuth_degrees;  ///< Clockwise from the positive y axis.
  double length;           ///< Positive.
};

/// Returns the stations: (0, 0), then the end of each leg. The last is the misclosure vector of a
/// closed traverse. A leg along an axis is exactly parallel to it.
[[nodiscard]] Polyline compute_traverse_stations(std::span<const TraverseLeg> legs);

/// Distributes the misclosure over `stations` in proportion to the length traveled, so that the
/// last station equals the first. `stations` must have a positive length.
[[nodiscard]] Polyline adjust_by_compass_rule(const Polyline& stations);

}  // namespace wayfield::core
