// Decomposition of a field into cells with separate swath directions, by greedy recursive cuts
// (after Oksanen and Visala 2009).
#pragma once

#include <vector>

#include "core/base/cancellation.h"
#include "core/coverage/swaths.h"
#include "core/geometry/polygon.h"

namespace wayfield::core {

/// Polygons whose swaths are parallel.
struct SwathCell {
  MultiPolygon polygons;
  Point direction;  ///< A unit vector.
};

struct CellDecomposition {
  std::vector<SwathCell> cells;
  double cost = 0;  ///< The estimated length of all swaths and turns.
};

/// Cuts each of `patches` along extensions of its long edges, while a cut reduces the estimated
/// cost by at least `min_saving`. Directions and costs are those of optimize_swath_direction().
[[nodiscard]] CellDecomposition decompose_into_cells(const MultiPolygon& patches,
                                                     const SwathLayout& layout, double min_saving,
                                                     const CancellationToken& cancellation);

}  // namespace wayfield::core
