// Traversal of the raster cells that a segment crosses (Amanatides and Woo 1987).
#pragma once

#include <algorithm>
#include <cmath>

#include "core/geometry/box.h"
#include "core/geometry/point.h"

namespace wayfield::core {

/// Iterates over the parameters t at which a coordinate from `from` to `to` is an integer.
class GridLineCrossings {
 public:
  GridLineCrossings(double from, double to)
      : from_(from), delta_(to - from), grid_line_(to > from ? std::floor(from) : std::ceil(from)) {
    advance();
  }

  [[nodiscard]] double next_t() const { return next_t_; }

  /// Each t is one quotient, not a sum, so the two axes agree exactly at a cell corner.
  void advance() {
    grid_line_ += std::copysign(1.0, delta_);
    next_t_ = delta_ == 0 ? kInfinity : (grid_line_ - from_) / delta_;
  }

 private:
  double from_;
  double delta_;
  double grid_line_;
  double next_t_ = kInfinity;
};

/// Splits `segment` at the grid lines, and calls `visit(midpoint, entry_t, exit_t)` for each
/// non-empty parameter interval, in order, until it returns false. A segment of zero length has the
/// one interval [0, 1].
template <class Visit>
void traverse_grid_while(const Segment& segment, Visit visit) {
  GridLineCrossings x_crossings(segment.from.x, segment.to.x);
  GridLineCrossings y_crossings(segment.from.y, segment.to.y);
  for (double entry_t = 0; entry_t < 1;) {
    GridLineCrossings& crossings =
        x_crossings.next_t() < y_crossings.next_t() ? x_crossings : y_crossings;
    const double exit_t = std::min(crossings.next_t(), 1.0);
    if (exit_t > entry_t && !visit(segment.interpolate((entry_t + exit_t) / 2), entry_t, exit_t))
      return;
    crossings.advance();
    entry_t = exit_t;
  }
}

/// Calls `visit` for every interval of traverse_grid_while().
template <class Visit>
void traverse_grid(const Segment& segment, Visit visit) {
  traverse_grid_while(segment, [&](Point midpoint, double entry_t, double exit_t) {
    visit(midpoint, entry_t, exit_t);
    return true;
  });
}

}  // namespace wayfield::core
