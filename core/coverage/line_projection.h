#pragma once

#include <cstddef>

#include "core/geometry/polygon.h"

namespace wayfield::core {

struct LineProjection {
  std::size_t edge_index;
  Point point;
};

/// Returns the point of `line` that is closest to `point`, and the first edge that contains it.
inline LineProjection project_onto_line(const Polyline& line, Point point) {
  std::size_t closest_index = 0;
  for (std::size_t i = 1; i + 1 < line.size(); ++i) {
    if (squared_distance(get_edge(line, i), point) <
        squared_distance(get_edge(line, closest_index), point)) {
      closest_index = i;
    }
  }
  const Segment edge = get_edge(line, closest_index);
  return {closest_index, edge.interpolate(project_parameter(edge, point))};
}

}  // namespace wayfield::core
