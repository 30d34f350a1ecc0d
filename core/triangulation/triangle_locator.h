// Point location in a triangulation, with an R-tree of the triangles.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "core/geometry/packed_rtree.h"
#include "core/geometry/predicates.h"
#include "core/triangulation/triangulation.h"

namespace wayfield::core {

/// A triangulation with a spatial index of its triangles.
class TriangleLocator {
 public:
  explicit TriangleLocator(Triangulation mesh)
      : mesh_(std::move(mesh)),
        rtree_(PackedRTree::build(mesh_.triangles,
                                  [](const Triangle& triangle) { return bounds(triangle); })) {}

  [[nodiscard]] const Triangulation& mesh() const { return mesh_; }

  /// Returns the indices of the triangles that cover `point`, in ascending order. There are several
  /// if `point` is on a shared edge or vertex.
  [[nodiscard]] std::vector<std::size_t> find_covering_triangles(Point point) const {
    std::vector<std::size_t> triangle_indices = rtree_.query_intersecting({point, point});
    std::erase_if(triangle_indices, [&](std::size_t triangle_index) {
      return locate(mesh_.triangles[triangle_index], point) == Location::outside;
    });
    return triangle_indices;
  }

 private:
  Triangulation mesh_;
  PackedRTree rtree_;
};

}  // namespace wayfield::core
