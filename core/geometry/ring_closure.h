#pragma once

#include <vector>

#include "core/geometry/polygon.h"

namespace wayfield::core {

struct ClosedRings {
  std::vector<Polyline> rings;  ///< The last vertex of each equals its first.
  double max_misclosure = 0;    ///< The length of the longest gap that was bridged.
};

/// Joins the non-empty `lines`, in any order and direction, end to end into rings.
///
/// A ring ends where its start is within `tolerance`, and no farther than the next line. Every gap
/// is bridged, whatever its length. The input order is kept unless chaining the lines by nearest
/// endpoint gives a smaller `max_misclosure`.
[[nodiscard]] ClosedRings close_rings(std::vector<Polyline> lines, double tolerance);

/// Moves each closed line of `geometry` to its polygons, as a shell. Open lines remain.
void convert_closed_lines_to_polygons(GeometryCollection& geometry);

}  // namespace wayfield::core
