// Time spent per raster cell.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/geometry/point.h"

namespace wayfield::core {

/// Accumulates the time spent in each cell. Cell (column, row) spans [column, column + 1] in x and
/// [row, row + 1] in y. Thread-safe; sums are integer microseconds, so they do not depend on the
/// order of the additions.
class OccupancyRaster {
 public:
  OccupancyRaster(int column_count, int row_count)
      : column_count_(column_count),
        row_count_(row_count),
        microseconds_(static_cast<std::size_t>(column_count) * row_count) {}

  /// Distributes `seconds` among the cells in proportion to the length of `segment` in each.
  /// `segment` may have zero length. Time outside the raster is added to the nearest cell.
  void add_segment(const Segment& segment, double seconds);

  [[nodiscard]] double get_seconds(int column, int row) const {
    return 1e-6 * static_cast<double>(microseconds_[get_cell_index(column, row)]);
  }

 private:
  [[nodiscard]] std::size_t get_cell_index(int column, int row) const {
    return static_cast<std::size_t>(row) * column_count_ + column;
  }

  int column_count_;
  int row_count_;
  std::vector<std::atomic<std::int64_t>> microseconds_;
};

}  // namespace wayfield::core
