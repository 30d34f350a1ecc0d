#include "core/raster/polygonize.h"

#include <vector>

#include "core/overlay/polygon_builder.h"

namespace wayfield::core {

MultiPolygon polygonize_mask(const Mask& mask, const CancellationToken& cancellation) {
  std::vector<Polyline> edges;  // A ring has as many edges as vertices.
  for (Cell cell; cell.y < mask.rows; ++cell.y) {
    cancellation.throw_if_cancelled();
    for (cell.x = 0; cell.x < mask.cols; ++cell.x) {
      if (mask(cell) == 0) continue;
      for (const Cell tangent : kFourNeighborOffsets) {
        const Cell outward_normal{tangent.y, -tangent.x};
        const auto has_boundary_edge = [&](Cell candidate) {
          return is_set(mask, candidate) && !is_set(mask, candidate + outward_normal);
        };
        if (!has_boundary_edge(cell) || has_boundary_edge(cell - tangent)) continue;
        Cell last_cell = cell;
        while (has_boundary_edge(last_cell + tangent)) last_cell += tangent;
        edges.push_back({get_cell_center(cell) + to_point(outward_normal - tangent) * 0.5,
                         get_cell_center(last_cell) + to_point(outward_normal + tangent) * 0.5});
      }
    }
    if (edges.size() > kMaxPolygonizedVertexCount)
      throw PolygonizeLimitError(kMaxPolygonizedVertexCount);
  }
  return build_polygons(std::move(edges)).value();
}

}  // namespace wayfield::core
