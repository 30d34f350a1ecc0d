// Linear interpolation on a TIN of sites and breaklines.
#pragma once

#include <optional>
#include <vector>

#include "core/surface/surface.h"
#include "core/triangulation/breaklines.h"

namespace wayfield::core {

/// Extends TinInterpolator with breaklines, across which no elevation is interpolated.
class TerrainInterpolator {
 public:
  /// Ignores the sites and segments that lack an elevation. `tolerance` is that of
  /// triangulate_with_breaklines().
  TerrainInterpolator(std::vector<ElevationPoint> sites, std::vector<BreaklineSegment> breaklines,
                      double tolerance, const CancellationToken& cancellation);

  /// Returns the elevation at `point`; outside the convex hull, that of the nearest site or
  /// breakline vertex. Returns 0 if there is no elevation at all.
  [[nodiscard]] double interpolate_z(Point point) const;

 private:
  std::optional<Surface> constrained_tin_;  ///< Set if there are breaklines.
  std::optional<TinInterpolator> unconstrained_tin_;
};

}  // namespace wayfield::core
