// Navigation mesh: a half-edge structure over a constrained Delaunay triangulation, with the
// bridges of its dual graph labeled by Tarjan's algorithm.
#pragma once

#include <cstdint>
#include <vector>

#include "core/geometry/region.h"
#include "core/triangulation/half_edge_view.h"
#include "core/triangulation/triangle_locator.h"

namespace wayfield::core {

/// A point of a NavMesh's region, and the index of a triangle that covers the point.
struct MeshLocation {
  Point point;
  std::uint32_t triangle_index;
};

/// A triangulated region for shortest-path queries. Immutable and thread-safe.
///
/// Where rings touch at a point, each interior sector at that point has its own vertex, so no path
/// passes from one sector to another through the point.
class NavMesh {
 public:
  static constexpr std::uint32_t kNone = Triangulation::kNone;

  /// A boundary vertex. The boundary runs from `previous_point` through `point` to `next_point`,
  /// with the region on its left.
  struct Vertex {
    Point point;
    Point previous_point;
    Point next_point;
    std::uint32_t boundary_edge_index;  ///< The half-edge from `point` to `next_point`.
    bool is_reflex;  ///< The interior angle exceeds 180°. Shortest paths bend only there.
  };

  /// The topology of a half-edge, precomputed for searches. Indexes are those of HalfEdgeView.
  struct HalfEdge {
    std::uint32_t origin_index = kNone;  ///< The vertex at which the half-edge starts.
    std::uint32_t twin_index = kNone;    ///< The opposite half-edge; kNone on the boundary.

    /// The preorder indices of the triangles beyond this half-edge, as a range modulo 2^32.
    std::uint32_t first_reachable_index = 0;
    std::uint32_t reachable_count = 0;

    /// Returns false for a boundary edge, and for a bridge if the triangle with `preorder_index` is
    /// not beyond the bridge. Returns true for every other half-edge.
    [[nodiscard]] bool has_path_to(std::uint32_t preorder_index) const {
      return preorder_index - first_reachable_index < reachable_count;
    }
  };

  /// `polygons` must be valid and not empty.
  NavMesh(MultiPolygon polygons, const CancellationToken& cancellation);

  [[nodiscard]] const Region& region() const { return region_; }
  [[nodiscard]] const TriangleLocator& triangle_locator() const { return triangle_locator_; }
  [[nodiscard]] const std::vector<Vertex>& vertices() const { return vertices_; }
  [[nodiscard]] const HalfEdge& half_edge(std::uint32_t edge_index) const {
    return half_edges_[edge_index];
  }

  /// Returns the triangle's position in a depth-first traversal of the dual graph.
  [[nodiscard]] std::uint32_t get_preorder_index(std::uint32_t triangle_index) const {
    return preorder_indices_[triangle_index];
  }

  /// Returns the next half-edge counterclockwise with the same origin, or kNone after the last.
  [[nodiscard]] std::uint32_t get_next_outgoing_edge(std::uint32_t edge_index) const {
    return half_edges_[HalfEdgeView::get_previous_edge(edge_index)].twin_index;
  }

  [[nodiscard]] Segment get_segment(std::uint32_t edge_index) const {
    return {vertices_[half_edges_[edge_index].origin_index].point,
            vertices_[half_edges_[HalfEdgeView::get_next_edge(edge_index)].origin_index].point};
  }

  /// Locates `point` in the mesh. An exterior point is snapped to the closest point of the region.
  [[nodiscard]] MeshLocation locate(Point point) const;

 private:
  void link_twins();
  void build_vertices();
  void label_bridges();

  Region region_;
  TriangleLocator triangle_locator_;
  std::vector<HalfEdge> half_edges_;
  std::vector<Vertex> vertices_;
  std::vector<std::uint32_t> preorder_indices_;  ///< Indexed by triangle.
};

}  // namespace wayfield::core
