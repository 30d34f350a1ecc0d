#include "core/navigation/nav_mesh.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace wayfield::core {

NavMesh::NavMesh(MultiPolygon polygons, const CancellationToken& cancellation)
    : region_(std::move(polygons)),
      triangle_locator_(triangulate(region_.polygons(), cancellation)),
      half_edges_(3 * triangle_locator_.mesh().triangles.size()),
      preorder_indices_(triangle_locator_.mesh().triangles.size(), kNone) {
  link_twins();
  build_vertices();
  label_bridges();
}

void NavMesh::link_twins() {
  const HalfEdgeView view(triangle_locator_.mesh());
  for (std::uint32_t edge_index = 0; edge_index < view.size(); ++edge_index) {
    if (view.is_boundary(edge_index)) continue;
    half_edges_[edge_index].twin_index = view.get_twin(edge_index);
    // Every triangle counts as reachable, unless label_bridges() narrows the range.
    half_edges_[edge_index].reachable_count = kNone;
  }
}

/// Creates one vertex for each boundary half-edge, as the origin of the whole fan that starts
/// there.
void NavMesh::build_vertices() {
  const HalfEdgeView view(triangle_locator_.mesh());
  for (std::uint32_t first_index = 0; first_index < view.size(); ++first_index) {
    if (!view.is_boundary(first_index)) continue;
    Point previous_point;
    view.for_each_fan_edge(first_index, [&](std::uint32_t edge_index) {
      half_edges_[edge_index].origin_index = static_cast<std::uint32_t>(vertices_.size());
      previous_point = view.get_origin(HalfEdgeView::get_previous_edge(edge_index));
    });
    const auto [point, next_point] = view.get_segment(first_index);
    const bool is_reflex = orientation(previous_point, point, next_point) < 0;
    vertices_.push_back({point, previous_point, next_point, first_index, is_reflex});
  }
}

/// Finds the bridges of the dual graph by an iterative depth-first search (Tarjan). The triangles
/// beyond a bridge are a subtree of the search, so their preorder indices are one contiguous range.
void NavMesh::label_bridges() {
  struct StackFrame {
    std::uint32_t entry_edge_index;  ///< Leads to the parent triangle; arbitrary for a root.
    std::uint32_t low_link;          ///< The minimum preorder index adjacent to the subtree.
    int remaining_edge_count;
  };
  std::uint32_t visited_count = 0;
  std::vector<StackFrame> stack;
  const auto push_triangle = [&](std::uint32_t entry_edge_index, int edge_count) {
    preorder_indices_[entry_edge_index / 3] = visited_count;
    stack.push_back({entry_edge_index, visited_count, edge_count});
    ++visited_count;
  };
  for (std::uint32_t root_index = 0; root_index < preorder_indices_.size(); ++root_index) {
    if (preorder_indices_[root_index] == kNone) push_triangle(3 * root_index, 3);
    while (!stack.empty()) {
      StackFrame& frame = stack.back();
      if (frame.remaining_edge_count > 0) {
        const std::uint32_t exit_edge_index =
            frame.entry_edge_index - frame.entry_edge_index % 3 +
            (frame.entry_edge_index + frame.remaining_edge_count--) % 3;
        const std::uint32_t twin_index = half_edges_[exit_edge_index].twin_index;
        if (twin_index == kNone) continue;
        frame.low_link = std::min(frame.low_link, preorder_indices_[twin_index / 3]);
        if (preorder_indices_[twin_index / 3] == kNone) push_triangle(twin_index, 2);
        continue;
      }
      const StackFrame child = frame;
      stack.pop_back();
      if (stack.empty()) break;
      stack.back().low_link = std::min(stack.back().low_link, child.low_link);
      if (child.low_link < preorder_indices_[child.entry_edge_index / 3]) continue;
      HalfEdge& to_parent = half_edges_[child.entry_edge_index];
      HalfEdge& to_child = half_edges_[to_parent.twin_index];
      to_child.first_reachable_index = child.low_link;
      to_child.reachable_count = visited_count - to_child.first_reachable_index;
      // The complement of the subtree's range, by unsigned wraparound.
      to_parent.first_reachable_index = visited_count;
      to_parent.reachable_count = 0 - to_child.reachable_count;
    }
  }
}

MeshLocation NavMesh::locate(Point point) const {
  std::vector<std::size_t> triangle_indices = triangle_locator_.find_covering_triangles(point);
  if (triangle_indices.empty()) {
    point = region_.closest_point(point);
    triangle_indices = triangle_locator_.find_covering_triangles(point);
  }
  return {point, static_cast<std::uint32_t>(triangle_indices.at(0))};
}

}  // namespace wayfield::core
