// Home ranges as isopleths of a lattice-based density estimate (Barry and McIntyre 2011). The time
// of use diffuses between grid cells that are clipped to the domain, so it never crosses a
// boundary.
#pragma once

#include <span>
#include <vector>

#include "core/random_walk/random_walk.h"

namespace wayfield::core {

/// Returns, for each of `fractions`, the most densely used part of `domain` in which the
/// `trajectories` spend at least that fraction of their time. A smaller fraction gives a subset.
/// The results are empty if no trajectory has a step.
[[nodiscard]] std::vector<MultiPolygon> compute_home_ranges(
    const Polygon& domain, std::span<const Trajectory> trajectories, const WalkTiming& timing,
    std::span<const double> fractions, const CancellationToken& cancellation);

}  // namespace wayfield::core
