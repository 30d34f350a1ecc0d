// Coverage path planning: headlands along the boundary, and boustrophedon swaths in the interior.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/base/cancellation.h"
#include "core/geometry/polygon.h"

namespace wayfield::core {

enum class TransitMode {
  shortest,  ///< Transits may cross the interior in any direction.
  headland,  ///< Transits cross the interior only along swaths.
};

struct CoverageOptions {
  double tool_width = 1;
  double overlap = 0;  ///< The overlap of adjacent swaths. Less than `tool_width`.

  /// The number of headlands along the exterior ring and around each hole, where they fit. If
  /// unset, as many as the turns need.
  std::optional<std::size_t> headland_count = {};

  /// The swath direction, clockwise from the positive y axis. If unset, it is optimized.
  std::optional<double> swath_azimuth_degrees = {};

  /// If set, swaths are a whole number of spacings from this point. Requires an azimuth.
  std::optional<Point> swath_anchor = {};

  TransitMode transit_mode = TransitMode::shortest;

  [[nodiscard]] double swath_spacing() const { return tool_width - overlap; }
};

struct CoverageSegment {
  enum class Kind {
    headland,  ///< All or part of a headland.
    swath,
    turn,     ///< All or part of a curved connection between two nearby swaths.
    transit,  ///< All or part of any other connection.
  };

  Kind kind;
  Polyline line;
  bool is_reverse = false;  ///< Driven in reverse gear.

  [[nodiscard]] bool is_working() const { return kind == Kind::headland || kind == Kind::swath; }
};

/// A closed path. Each segment begins where the previous one ends.
using CoverageRoute = std::vector<CoverageSegment>;

/// Returns `configuration_space`, without its small holes if there are many. Those barely affect
/// the best order of the work, but make long shortest paths slow to find.
[[nodiscard]] MultiPolygon simplify_for_ordering(const Polygon& configuration_space,
                                                 double tool_width);

/// Plans a route for the center of a disk-shaped tool that turns in place: headlands, then swaths,
/// connected by shortest paths.
///
/// `configuration_space` is the set of valid center positions: one component of the free space,
/// inset by half the tool width. It covers the route, which begins at `start`, which must be in
/// `configuration_space`, or by default at the first vertex. With at least one headland, the tool
/// sweeps over 99.5% of the area that it can reach; with none, areas along the boundary remain
/// uncovered.
[[nodiscard]] CoverageRoute plan_coverage_path(const Polygon& configuration_space,
                                               std::optional<Point> start,
                                               const CoverageOptions& options,
                                               const CancellationToken& cancellation);

}  // namespace wayfield::core
