// Turning circles over patches that no straight swath can reach, by greedy set cover.
#pragma once

#include <span>
#include <vector>

#include "core/coverage/local_planner.h"

namespace wayfield::core {

/// Returns collision-free counterclockwise circles of the turning radius. On each, a tool of
/// `tool_width` sweeps at least about `min_area` of a gap that `worked_lines` and the earlier
/// circles leave.
[[nodiscard]] std::vector<CurvedPath> cover_with_circles(std::span<const Polyline> worked_lines,
                                                         const LocalPlanner& planner,
                                                         double tool_width, double min_area,
                                                         const CancellationToken& cancellation);

}  // namespace wayfield::core
