// Closed curvature-bounded paths that follow the rings of a region.
#pragma once

#include <vector>

#include "core/coverage/local_planner.h"

namespace wayfield::core {

/// Returns closed, collision-free forward paths along the rings of `target`, with `target` on their
/// left. Where a ring cannot be followed, the path minimizes the area that a tool of `tool_width`
/// then misses, plus a penalty for overlap and for extra length.
///
/// A ring gives no path if there is no room to turn, and several if it has an impassable section.
/// A path is omitted if it covers less than `min_tracked_fraction` of its own length of the ring.
[[nodiscard]] std::vector<CurvedPath> trace_rings(const Region& target, const LocalPlanner& planner,
                                                  double tool_width, double min_tracked_fraction,
                                                  const CancellationToken& cancellation);

}  // namespace wayfield::core
