// The SURFACE output of `estimate`.
#pragma once

#include <vector>

#include "processing/algorithms/estimate/sample_table.h"

#include "processing/parcels/surface_output.h"

namespace wayfield::estimate {

inline constexpr Stage kTriangulateStage{TR_NOOP("Triangulating the points"), 1};
inline constexpr Stage kInterpolateStage{TR_NOOP("Interpolating the surface"), 8};
inline constexpr Stage kWriteSurfaceStage{TR_NOOP("Writing the surface"), 1};

/// Writes one band for each variable of `samples`, interpolated from all points that have a value.
/// Cells whose centers are outside `areas`, which are in the CRS of INPUT, are NoData.
void write_surface(RunContext& run, const SurfaceOutput& output, const SampleTable& samples,
                   const std::vector<core::MultiPolygon>& areas);

}  // namespace wayfield::estimate
