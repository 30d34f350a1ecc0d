#include "core/raster/occupancy_raster.h"

#include <algorithm>
#include <cmath>

#include "core/raster/grid_traversal.h"

namespace wayfield::core {

void OccupancyRaster::add_segment(const Segment& segment, double seconds) {
  traverse_grid(segment, [&](Point point, double entry_t, double exit_t) {
    const auto column = static_cast<int>(std::clamp(point.x, 0.0, column_count_ - 1.0));
    const auto row = static_cast<int>(std::clamp(point.y, 0.0, row_count_ - 1.0));
    // Rounding the cumulative times, not their difference, preserves the total.
    microseconds_[get_cell_index(column, row)] +=
        std::llround(1e6 * seconds * exit_t) - std::llround(1e6 * seconds * entry_t);
  });
}

}  // namespace wayfield::core
