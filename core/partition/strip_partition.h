// Partition of polygons by parallel lines into strips with prescribed areas.
#pragma once

#include <span>
#include <vector>

#include "core/base/cancellation.h"
#include "core/geometry/polygon.h"

namespace wayfield::core {

/// Cuts the valid `polygons` into strips whose areas are proportional to the positive
/// `area_weights`. The strips follow each other along the unit vector `axis`, to which the cuts are
/// perpendicular.
///
/// The strips are valid, keep the vertices of `polygons`, and have identical vertices on their
/// shared edges. A strip that spans a concavity or a hole has several parts.
[[nodiscard]] std::vector<MultiPolygon> partition_into_strips(
    const MultiPolygon& polygons, Point axis, std::span<const double> area_weights,
    const CancellationToken& cancellation);

}  // namespace wayfield::core
