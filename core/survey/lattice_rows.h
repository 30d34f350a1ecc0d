// The rows of a lattice sample, and its serpentine (boustrophedon) order.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/sampling/lattice.h"

namespace wayfield::core {

/// Returns the index of the first point of each row. `points` are nodes of `lattice` in row-major
/// order, and any node may be missing. With a jitter over 0.5, a row that begins beyond the end of
/// the previous row may be joined to it.
[[nodiscard]] std::vector<std::size_t> find_row_starts(std::span<const Point> points,
                                                       const Lattice& lattice);

/// Returns the indices of `points` row by row, in alternating directions. `row_starts` is the
/// result of find_row_starts(). The order begins at the first point or, with `start`, at the
/// nearest end of the first or last row.
[[nodiscard]] std::vector<std::size_t> compute_serpentine_order(
    std::span<const Point> points, std::span<const std::size_t> row_starts,
    std::optional<Point> start);

}  // namespace wayfield::core
