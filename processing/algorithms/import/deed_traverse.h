// Converts the calls of a deed to the corners of a parcel, for `importperimeter`.
#pragma once

#include <QString>
#include <optional>
#include <span>
#include <vector>

#include "processing/formats/deed_file.h"
#include "processing/framework/run_context.h"

namespace wayfield::importperimeter {

enum class Adjustment { none, compass };

inline constexpr PointParameter kOrigin{
    {"ORIGIN", TR_NOOP("Point of beginning"),
     TR_NOOP("For bearings and distances: the first corner. If not set, 0,0 on a site grid.")}};
inline const EnumParameter<Adjustment> kAdjustment{
    {"ADJUSTMENT", TR_NOOP("Traverse adjustment"),
     TR_NOOP("none: the last side takes up the misclosure. compass: the compass (Bowditch) rule "
             "distributes it over all sides, in proportion to their lengths.")},
    {{"none", Adjustment::none}, {"compass", Adjustment::compass}}};
inline const EnumParameter<std::optional<AngleFormat>> kAngleFormat{
    {"ANGLE_FORMAT", TR_NOOP("Angle format"),
     TR_NOOP("The meaning of an angle such as 45.3015. auto: as the header says, or else decimal "
             "degrees. dms: 45°30'15\". gon: 400 to the circle."),
     true},
    {{"auto", std::nullopt},
     {"decimal", AngleFormat::decimal_degrees},
     {"dms", AngleFormat::packed_dms},
     {"gon", AngleFormat::gon}}};
inline constexpr ProblemType kPoorClosure{
    "poor closure", {"POOR_CLOSURES", TR_NOOP("Traverses that close worse than 1:5,000")}};

struct Corner {
  core::Point point;  ///< In the CRS of the run.
  int line_number;    ///< Of the side that starts at this corner.
  double z = 0;
};

struct Traverse {
  std::vector<Corner> corners;
  double misclosure_m;
  std::optional<double> misclosure_ratio;  ///< The N of 1:N. Absent if the closure is exact.
};

/// The location and the unit of all traverses of a run.
struct TraverseFrame {
  core::Point origin;
  double default_unit_m;  ///< Of a distance that has no unit of its own.
};

/// Sets the CRS of `run` from ASSUME_CRS, ORIGIN, UNIT and the units of `deed`.
[[nodiscard]] TraverseFrame resolve_traverse_frame(RunContext& run, const Deed& deed);

/// Computes, adjusts and reports the traverse of one parcel. Throws Error if the misclosure shows
/// that the angles are in another format.
[[nodiscard]] Traverse compute_traverse(RunContext& run, const TraverseFrame& frame,
                                        const QString& parcel_id, std::span<const DeedCall> calls);

}  // namespace wayfield::importperimeter
