// The frontage of a parcel: the part of its boundary that faces a road line.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/base/cancellation.h"
#include "core/geometry/region.h"

namespace wayfield::core {

/// All values are in the units of the parcel.
struct FrontageTolerances {
  double max_outside_distance;  ///< From the boundary to a road that it faces.
  double max_inside_distance;   ///< Of a road that was digitized just inside a parallel boundary.
  double position_error;        ///< Of a plot's edge from the boundary of its parcel.
};

/// A boundary point is frontage if its outward normal meets a road, without crossing the parcel,
/// within the maximum distance, and the road is within 45° of parallel to the boundary there.
class Frontage {
 public:
  Frontage(const Region& parcel, std::span<const Polyline> roads,
           const FrontageTolerances& tolerances, const CancellationToken& cancellation);

  /// Returns the mean unit direction of the road with the longest frontage, as it was digitized.
  /// Absent if the parcel has no frontage.
  [[nodiscard]] std::optional<Point> compute_road_direction() const;

  /// Returns the length of the frontage on the boundary of `plot`, which is a part of the parcel.
  [[nodiscard]] double measure_length(const MultiPolygon& plot) const;

 private:
  double position_error_;
  std::vector<Segment> segments_;  ///< On the boundary. They may overlap.
  /// For each of `segments_`, the direction of its road, scaled to its length.
  std::vector<Point> road_vectors_;
  PackedRTree segment_index_;
};

}  // namespace wayfield::core
