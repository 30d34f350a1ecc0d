#include "core/surface/rasterize.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace wayfield::core {
namespace {

/// Returns the half-open range of the indices below `count` whose centers are in [min, max].
std::pair<int, int> get_center_range(double min, double max, int count) {
  const auto clamp_index = [&](double index) {
    return static_cast<int>(std::clamp<double>(index, 0, count));
  };
  return {clamp_index(std::ceil(min - 0.5)), clamp_index(std::floor(max + 0.5))};
}

}  // namespace

void rasterize_triangle(const SurfaceTriangle& triangle, FloatRaster& raster) {
  const auto& [vertices, z] = triangle;
  const Box box = bounds(vertices);
  const auto [first_row, end_row] = get_center_range(box.min.y, box.max.y, raster.rows);
  for (int row = first_row; row < end_row; ++row) {
    const double y = row + 0.5;
    std::pair left{kInfinity, 0.0};  // The x and z of each end of the span.
    std::pair right{-kInfinity, 0.0};
    for (std::size_t i = 0; i < 3; ++i) {
      std::size_t from = i;
      std::size_t to = (i + 1) % 3;
      if (vertices[to].y < vertices[from].y) std::swap(from, to);
      if (y < vertices[from].y || y > vertices[to].y || vertices[from].y == vertices[to].y)
        continue;
      const double t = (y - vertices[from].y) / (vertices[to].y - vertices[from].y);
      const std::pair crossing{std::lerp(vertices[from].x, vertices[to].x, t),
                               std::lerp(z[from], z[to], t)};
      left = std::min(left, crossing);
      right = std::max(right, crossing);
    }
    const double width = right.first - left.first;
    const double slope = width > 0 ? (right.second - left.second) / width : 0;
    const auto [first_column, end_column] = get_center_range(left.first, right.first, raster.cols);
    for (int column = first_column; column < end_column; ++column) {
      raster(row, column) = static_cast<float>(left.second + slope * (column + 0.5 - left.first));
    }
  }
}

}  // namespace wayfield::core
