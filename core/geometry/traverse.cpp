#include "core/geometry/traverse.h"

#include <cmath>

#include "core/geometry/angle.h"

namespace wayfield::core {

Polyline compute_traverse_stations(std::span<const TraverseLeg> legs) {
  Polyline stations{{0, 0}};
  for (const auto& [azimuth_degrees, leg_length] : legs) {
    Point direction = azimuth_to_direction(azimuth_degrees);
    if (std::fmod(azimuth_degrees, 90) == 0) {
      direction = {std::round(direction.x), std::round(direction.y)};
    }
    stations.push_back(stations.back() + direction * leg_length);
  }
  return stations;
}

Polyline adjust_by_compass_rule(const Polyline& stations) {
  const Point misclosure = stations.back() - stations.front();
  const double total_length = length(stations);
  Polyline adjusted = stations;
  double traveled_length = 0;
  for (std::size_t index = 1; index < stations.size(); ++index) {
    traveled_length += distance(stations[index - 1], stations[index]);
    adjusted[index] = stations[index] - misclosure * (traveled_length / total_length);
  }
  adjusted.back() = adjusted.front();
  return adjusted;
}

}  // namespace wayfield::core
