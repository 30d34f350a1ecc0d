// Coverage path planning for a vehicle with a minimum turning radius and a straight tool.
#pragma once

#include <optional>
#include <vector>

#include "core/coverage/coverage_planner.h"
#include "core/coverage/steering.h"

namespace wayfield::core {

/// Plans closed routes for the tool's center: headlands, then swaths, with turns and transits.
///
/// `configuration_space` is as for plan_coverage_path(), and covers every route. The vertices lie
/// on a curve whose heading is continuous and whose radius is at least `vehicle.turn_radius`. Only
/// turns and transits use the reverse gear.
///
/// There is one route for each part that the vehicle cannot travel between, and none if it has no
/// room to turn. The first begins and ends at `start`, possibly with different headings, or nearby
/// if the vehicle cannot leave and return to that point.
///
/// Without an azimuth, and with TransitMode::shortest, the interior is split into cells with
/// separate swath directions if that shortens the routes by more than 3%.
[[nodiscard]] std::vector<CoverageRoute> plan_curved_routes(const Polygon& configuration_space,
                                                            std::optional<Point> start,
                                                            const CoverageOptions& options,
                                                            const Vehicle& vehicle,
                                                            const CancellationToken& cancellation);

}  // namespace wayfield::core
