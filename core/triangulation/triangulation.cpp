#include "core/triangulation/triangulation.h"

#include <CGAL/Constrained_Delaunay_triangulation_2.h>
#include <CGAL/Triangulation_face_base_with_info_2.h>

#include <algorithm>
#include <set>

#include "core/geometry/predicates.h"
#include "core/triangulation/cgal_support.h"
#include "core/triangulation/constrained_edges.h"

namespace wayfield::core {
namespace {

using cgal::convert;
using cgal::Kernel;

struct FaceInfo {
  bool is_visited = false;
  bool is_in_domain = true;
  std::uint32_t triangle_index = Triangulation::kNone;
};

using FaceBase = CGAL::Constrained_triangulation_face_base_2<
    Kernel, CGAL::Triangulation_face_base_with_info_2<FaceInfo, Kernel>>;
using DataStructure =
    CGAL::Triangulation_data_structure_2<CGAL::Triangulation_vertex_base_2<Kernel>, FaceBase>;
using ConstrainedDelaunay = CGAL::Constrained_Delaunay_triangulation_2<Kernel, DataStructure>;
using FaceHandle = ConstrainedDelaunay::Face_handle;
using VertexHandle = ConstrainedDelaunay::Vertex_handle;

Segment get_canonical_edge(FaceHandle face, int opposite_index) {
  return Segment{convert(face->vertex((opposite_index + 1) % 3)->point()),
                 convert(face->vertex((opposite_index + 2) % 3)->point())}
      .canonical();
}

/// Sets `is_in_domain` on the faces that an odd number of boundary edges separates from the
/// infinite face, and clears it on the others. The boundary edges are the constraints or, if
/// `boundary_edges` is not empty, only those in it.
void mark_domain(ConstrainedDelaunay& delaunay, const std::set<Segment>& boundary_edges) {
  std::vector<FaceHandle> stack{delaunay.infinite_face()};
  stack.back()->info() = {.is_visited = true, .is_in_domain = false};
  while (!stack.empty()) {
    const FaceHandle face = stack.back();
    stack.pop_back();
    for (int i = 0; i < 3; ++i) {
      FaceInfo& neighbor_info = face->neighbor(i)->info();
      if (neighbor_info.is_visited) continue;
      const bool is_boundary =
          face->is_constrained(i) &&
          (boundary_edges.empty() || boundary_edges.contains(get_canonical_edge(face, i)));
      neighbor_info = {.is_visited = true,
                       .is_in_domain = face->info().is_in_domain != is_boundary};
      stack.push_back(face->neighbor(i));
    }
  }
}

/// Inserts `points` into `delaunay`, and returns the vertex of each point.
std::vector<VertexHandle> insert_vertices(ConstrainedDelaunay& delaunay,
                                          std::span<const Point> points,
                                          const CancellationToken& cancellation) {
  std::vector<VertexHandle> vertices(points.size());
  std::vector<IndexedPoint> indexed_points = make_indexed_points(points);
  cgal::insert_points(
      delaunay, indexed_points, cancellation,
      [&](std::uint32_t point_index, VertexHandle vertex) { vertices[point_index] = vertex; });
  return vertices;
}

/// Converts the faces that have `is_in_domain` set to a Triangulation.
Triangulation extract_domain(ConstrainedDelaunay& delaunay) {
  struct Entry {
    Triangle triangle;
    FaceHandle face;
    int first_vertex_index;  ///< The index in `face` of `triangle[0]`.
  };
  std::vector<Entry> entries;
  entries.reserve(delaunay.number_of_faces());
  for (const FaceHandle face : delaunay.finite_face_handles()) {
    if (!face->info().is_in_domain) continue;
    Triangle triangle{convert(face->vertex(0)->point()), convert(face->vertex(1)->point()),
                      convert(face->vertex(2)->point())};
    const auto min_vertex = std::min_element(triangle.begin(), triangle.end());
    const auto first_vertex_index = static_cast<int>(min_vertex - triangle.begin());
    std::rotate(triangle.begin(), min_vertex, triangle.end());
    entries.push_back({triangle, face, first_vertex_index});
  }
  std::sort(entries.begin(), entries.end(),
            [](const Entry& a, const Entry& b) { return a.triangle < b.triangle; });
  for (std::uint32_t i = 0; i < entries.size(); ++i) entries[i].face->info().triangle_index = i;

  Triangulation result;
  result.triangles.reserve(entries.size());
  result.neighbors.reserve(entries.size());
  for (const Entry& entry : entries) {
    // CGAL indexes a neighbor by the opposite vertex.
    const auto get_neighbor = [&](int edge_index) {
      const int opposite_index = (entry.first_vertex_index + edge_index + 2) % 3;
      return entry.face->neighbor(opposite_index)->info().triangle_index;
    };
    result.triangles.push_back(entry.triangle);
    result.neighbors.push_back({get_neighbor(0), get_neighbor(1), get_neighbor(2)});
  }
  return result;
}

}  // namespace

Triangulation triangulate(const MultiPolygon& polygons, const CancellationToken& cancellation) {
  return triangulate(polygons, {}, cancellation);
}

Triangulation triangulate(const MultiPolygon& polygons, std::span<const Point> steiner_points,
                          const CancellationToken& cancellation) {
  return triangulate_with_edges(polygons, steiner_points, {}, cancellation);
}

Triangulation triangulate_with_edges(const MultiPolygon& polygons,
                                     std::span<const Point> steiner_points,
                                     std::span<const Segment> edges,
                                     const CancellationToken& cancellation) {
  std::vector<Point> points;
  points.reserve(vertex_count(polygons) + 2 * edges.size() + steiner_points.size());
  for (const Polygon& polygon : polygons) {
    for (const Ring& ring : polygon.rings) points.append_range(ring);
  }
  const std::size_t edge_offset = points.size();
  for (const Segment& edge : edges) points.insert(points.end(), {edge.from, edge.to});
  points.append_range(steiner_points);
  ConstrainedDelaunay delaunay;
  const std::vector<VertexHandle> vertices = insert_vertices(delaunay, points, cancellation);
  if (delaunay.dimension() < 2) return {};

  std::size_t ring_offset = 0;
  for (const Polygon& polygon : polygons) {
    for (const Ring& ring : polygon.rings) {
      for (std::size_t i = 0; i < ring.size(); ++i) {
        cancellation.throw_if_cancelled();
        delaunay.insert_constraint(vertices[ring_offset + i],
                                   vertices[ring_offset + (i + 1) % ring.size()]);
      }
      ring_offset += ring.size();
    }
  }
  std::set<Segment> boundary_edges;
  if (!edges.empty()) {
    for (const auto& [face, opposite_index] : delaunay.finite_edges()) {
      if (face->is_constrained(opposite_index)) {
        boundary_edges.insert(get_canonical_edge(face, opposite_index));
      }
    }
  }
  for (std::size_t i = 0; i < edges.size(); ++i) {
    cancellation.throw_if_cancelled();
    delaunay.insert_constraint(vertices[edge_offset + 2 * i], vertices[edge_offset + 2 * i + 1]);
  }
  mark_domain(delaunay, boundary_edges);
  return extract_domain(delaunay);
}

Triangulation triangulate(std::span<const Point> points, const CancellationToken& cancellation) {
  ConstrainedDelaunay delaunay;
  insert_vertices(delaunay, points, cancellation);
  return extract_domain(delaunay);
}

}  // namespace wayfield::core
