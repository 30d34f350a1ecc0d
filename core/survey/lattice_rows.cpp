#include "core/survey/lattice_rows.h"

#include <algorithm>
#include <array>

namespace wayfield::core {

std::vector<std::size_t> find_row_starts(std::span<const Point> points, const Lattice& lattice) {
  const double row_spacing = lattice.spacing * compute_unit_cell_area(lattice.shape);
  const double columns_per_row = lattice.shape == LatticeShape::triangular ? 0.5 : 0;
  const auto is_in_same_row = [&](Point step) {
    const double row_step = cross(lattice.direction, step) / row_spacing;
    const double column_step =
        dot(lattice.direction, step) / lattice.spacing - columns_per_row * row_step;
    return column_step > 0 && row_step < std::max(0.5, lattice.jitter);
  };
  std::vector<std::size_t> row_starts;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (i == 0 || !is_in_same_row(points[i] - points[i - 1])) row_starts.push_back(i);
  }
  return row_starts;
}

std::vector<std::size_t> compute_serpentine_order(std::span<const Point> points,
                                                  std::span<const std::size_t> row_starts,
                                                  std::optional<Point> start) {
  if (points.empty()) return {};
  const std::size_t row_count = row_starts.size();
  const auto get_row_end = [&](std::size_t row) {
    return row + 1 < row_count ? row_starts[row + 1] : points.size();
  };
  struct Corner {
    std::size_t point_index;
    bool is_in_last_row;
    bool is_row_end;
  };
  const std::array<Corner, 4> corners{{{0, false, false},
                                       {get_row_end(0) - 1, false, true},
                                       {row_starts.back(), true, false},
                                       {points.size() - 1, true, true}}};
  const Corner first_corner = std::ranges::min(corners, {}, [&](const Corner& corner) {
    return squared_distance(points[corner.point_index], start.value_or(points.front()));
  });

  std::vector<std::size_t> order;
  order.reserve(points.size());
  for (std::size_t pass = 0; pass < row_count; ++pass) {
    const std::size_t row = first_corner.is_in_last_row ? row_count - 1 - pass : pass;
    const bool is_reversed = first_corner.is_row_end == (pass % 2 == 0);
    const std::size_t first = row_starts[row];
    const std::size_t end = get_row_end(row);
    for (std::size_t i = 0; i < end - first; ++i) {
      order.push_back(is_reversed ? end - 1 - i : first + i);
    }
  }
  return order;
}

}  // namespace wayfield::core
