// Orders headlands and swaths, and connects them into closed curvature-bounded routes.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/coverage/coverage_planner.h"
#include "core/coverage/local_planner.h"
#include "core/navigation/nav_mesh.h"

namespace wayfield::core {

struct Headland {
  CurvedPath path;  ///< Closed.
  bool is_outermost;
  bool is_worked;  ///< If false, it only serves for transits.
};

/// Returns closed routes that each drive some of `headlands` and then some of `swaths`, which must
/// all be collision-free. `mesh` covers the configuration space, and estimates distances.
///
/// What the first route cannot both reach and return from goes to a further route, if that has an
/// outermost headland, and is otherwise omitted. So is a short swath that needs a long detour. The
/// first route begins at `start` if the vehicle can leave and return to that point, and otherwise
/// on the nearest headland.
[[nodiscard]] std::vector<CoverageRoute> sequence_routes(
    std::span<const Headland> headlands, std::span<const CurvedPath> swaths,
    std::optional<Point> start, double swath_spacing, const LocalPlanner& planner,
    const NavMesh& mesh, const CancellationToken& cancellation);

}  // namespace wayfield::core
