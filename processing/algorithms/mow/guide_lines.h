#pragma once

#include <optional>
#include <vector>

#include "core/geometry/packed_rtree.h"
#include "processing/parcels/parcel_reader.h"

namespace wayfield::mow {

inline constexpr LayerParameter kGuideLine{
    {"GUIDE_LINE", TR_NOOP("Guidance lines (AB lines)"),
     TR_NOOP("The parallel passes of each parcel are aligned with the line in it, or else with the "
             "nearest line.")},
    LayerKind::lines,
    Requirement::optional};

/// The lines of GUIDE_LINE, each from its first vertex to its last. Thread-safe after construction.
class GuideLines {
 public:
  /// Reports each feature that gives no direction. Throws Error if GUIDE_LINE is set and none does.
  explicit GuideLines(RunContext& run);

  /// Returns the longest line whose midpoint is in `parcel`, or else the line nearest to a point
  /// inside it, in the CRS of INPUT. Absent if GUIDE_LINE is not set.
  [[nodiscard]] std::optional<core::Segment> find_line(const Parcel& parcel) const;

 private:
  std::vector<core::Segment> lines_;
  core::PackedRTree line_index_;
};

}  // namespace wayfield::mow
