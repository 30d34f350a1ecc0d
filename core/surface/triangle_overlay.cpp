#include "core/surface/triangle_overlay.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <optional>
#include <utility>

namespace wayfield::core {
namespace {

constexpr std::size_t kGround = 0;
constexpr std::size_t kDesign = 1;

constexpr std::size_t get_next_index(std::size_t index) { return index == 2 ? 0 : index + 1; }

constexpr bool has_bit(unsigned mask, std::size_t index) { return (mask >> index & 1) != 0; }

/// The cross product with a relative error of 2 ulp (Kahan's algorithm), for nearly parallel edges.
double compute_accurate_cross(Point a, Point b) {
  const double product = a.y * b.x;
  return std::fma(a.x, b.y, -product) + std::fma(-a.y, b.x, product);
}

/// An edge directed from its lexicographically smaller endpoint, so that twins round identically.
struct CanonicalEdge {
  CanonicalEdge(const SurfaceTriangle& triangle, std::size_t edge_index)
      : from_index(edge_index), to_index(get_next_index(edge_index)) {
    if (triangle.vertices[to_index] < triangle.vertices[from_index]) {
      std::swap(from_index, to_index);
    }
    segment = {triangle.vertices[from_index], triangle.vertices[to_index]};
    from_z = triangle.z[from_index];
    to_z = triangle.z[to_index];
  }

  [[nodiscard]] Point get_direction() const { return segment.to - segment.from; }

  [[nodiscard]] double interpolate_z(double t) const { return from_z + (to_z - from_z) * t; }

  /// Returns the elevation at the projection of `point`.
  [[nodiscard]] double interpolate_z(Point point) const {
    return interpolate_z(project_parameter(segment, point));
  }

  std::size_t from_index;
  std::size_t to_index;
  Segment segment;
  double from_z;
  double to_z;
};

/// A ground triangle and a design triangle. The design is translated by (ε, ε²).
class TrianglePair {
 public:
  TrianglePair(const Surface& ground, std::size_t ground_index, const Surface& design,
               std::size_t design_index, Point origin)
      : surfaces_{&ground, &design},
        indices_{ground_index, design_index},
        triangles_{&ground.triangles()[ground_index], &design.triangles()[design_index]},
        origin_(origin) {}

  void trace_face(OverlayFace& face) {
    if (!classify_vertices(kGround) || !classify_vertices(kDesign)) return;
    const Edge first_edge = find_face_edge();
    Edge edge = first_edge;
    do {
      const auto [owner, edge_index] = edge;
      if (const std::size_t end_index = get_next_index(edge_index); is_inside(owner, end_index)) {
        face.push_back(make_corner(owner, end_index));
        edge = {owner, end_index};
      } else {
        const std::size_t exit_index = *find_exit_edge(edge);
        face.push_back(owner == kGround ? make_crossing(edge_index, exit_index)
                                        : make_crossing(exit_index, edge_index));
        edge = {1 - owner, exit_index};
      }
      face.back().has_twin = surfaces_[edge.owner]->has_twin(indices_[edge.owner], edge.index);
    } while (edge != first_edge);
  }

 private:
  struct Edge {
    std::size_t owner;  ///< kGround or kDesign.
    std::size_t index;

    friend bool operator==(const Edge&, const Edge&) = default;
  };

  /// The position of the other triangle's vertices relative to the line through an edge, as one bit
  /// for each vertex.
  struct VertexMasks {
    unsigned left;       ///< After the perturbation.
    unsigned collinear;  ///< Before the perturbation.
  };

  /// Sets `masks_[owner]`. Returns false if an edge of `owner` separates the triangles.
  bool classify_vertices(std::size_t owner) {
    const Triangle& other = triangles_[1 - owner]->vertices;
    for (std::size_t edge_index = 0; edge_index < 3; ++edge_index) {
      const Segment edge = get_edge(triangles_[owner]->vertices, edge_index);
      VertexMasks masks{};
      for (std::size_t vertex_index = 0; vertex_index < 3; ++vertex_index) {
        const int turn = orientation(edge, other[vertex_index]);
        masks.left |= unsigned{turn > 0} << vertex_index;
        masks.collinear |= unsigned{turn == 0} << vertex_index;
      }
      if (masks.collinear != 0) {
        const bool is_translation_leftward =
            edge.to.y != edge.from.y ? edge.to.y < edge.from.y : edge.to.x > edge.from.x;
        if (is_translation_leftward == (owner == kGround)) masks.left |= masks.collinear;
      }
      if (masks.left == 0) return false;
      masks_[owner][edge_index] = masks;
    }
    return true;
  }

  /// True if the vertex of `owner` is inside the other triangle.
  [[nodiscard]] bool is_inside(std::size_t owner, std::size_t vertex_index) const {
    const auto& masks = masks_[1 - owner];
    return has_bit(masks[0].left & masks[1].left & masks[2].left, vertex_index);
  }

  /// Returns the index of the edge of the other triangle through which `edge` leaves it: the one
  /// that starts right of `edge` and ends left of it, if it separates the endpoints of `edge`.
  [[nodiscard]] std::optional<std::size_t> find_exit_edge(Edge edge) const {
    const unsigned left_mask = masks_[edge.owner][edge.index].left;
    const unsigned next_left_mask = left_mask >> 1 | (left_mask & 1) << 2;
    const unsigned exit_mask = next_left_mask & ~left_mask;
    if (exit_mask == 0) return std::nullopt;
    const std::size_t exit_index = std::countr_zero(exit_mask);
    const unsigned inner_mask = masks_[1 - edge.owner][exit_index].left;
    if (!has_bit(inner_mask, edge.index) || has_bit(inner_mask, get_next_index(edge.index))) {
      return std::nullopt;
    }
    return exit_index;
  }

  /// Returns an edge that contributes to the boundary of the face.
  [[nodiscard]] Edge find_face_edge() const {
    for (std::size_t index = 0; index < 3; ++index) {
      if (is_inside(kGround, index) || find_exit_edge({kGround, index})) return {kGround, index};
    }
    return {kDesign, 0};  // The ground triangle contains the design triangle.
  }

  [[nodiscard]] OverlayVertex make_corner(std::size_t owner, std::size_t vertex_index) const {
    const Point point = triangles_[owner]->vertices[vertex_index];
    const SurfaceTriangle& other = *triangles_[1 - owner];
    std::array<double, 2> z{};
    z[owner] = triangles_[owner]->z[vertex_index];
    z[1 - owner] = interpolate_z(other, point).value_or(other.z[0]);
    return {point, point - origin_, z[kGround], z[kDesign], false};
  }

  [[nodiscard]] OverlayVertex make_crossing(std::size_t ground_edge_index,
                                            std::size_t design_edge_index) const {
    const std::array edge_indices{ground_edge_index, design_edge_index};
    const std::array edges{CanonicalEdge(*triangles_[kGround], ground_edge_index),
                           CanonicalEdge(*triangles_[kDesign], design_edge_index)};
    const auto& [ground, design] = edges;
    for (const std::size_t owner : {kGround, kDesign}) {
      const unsigned collinear_mask = masks_[1 - owner][edge_indices[1 - owner]].collinear;
      const CanonicalEdge& edge = edges[owner];
      const bool is_at_start = has_bit(collinear_mask, edge.from_index);
      if (is_at_start || has_bit(collinear_mask, edge.to_index)) {
        const Point point = is_at_start ? edge.segment.from : edge.segment.to;
        return {point, point - origin_, ground.interpolate_z(point), design.interpolate_z(point),
                false};
      }
    }

    const Point design_start = design.segment.from - ground.segment.from;
    const double ratio = compute_accurate_cross(design_start, design.get_direction()) /
                         compute_accurate_cross(ground.get_direction(), design.get_direction());
    const double t = ratio > 0 ? std::min(ratio, 1.0) : 0.0;
    const Point displacement = ground.get_direction() * t;
    OverlayVertex vertex{ground.segment.from + displacement,
                         ground.segment.from - origin_ + displacement, ground.interpolate_z(t),
                         design.interpolate_z(project_parameter({{}, design.get_direction()},
                                                                displacement - design_start)),
                         false};
    for (const CanonicalEdge& edge : edges) {
      const Box box = bounds(edge.segment);
      vertex.point = {std::clamp(vertex.point.x, box.min.x, box.max.x),
                      std::clamp(vertex.point.y, box.min.y, box.max.y)};
    }
    return vertex;
  }

  std::array<const Surface*, 2> surfaces_;
  std::array<std::size_t, 2> indices_;
  std::array<const SurfaceTriangle*, 2> triangles_;
  Point origin_;
  std::array<std::array<VertexMasks, 3>, 2> masks_{};  ///< By the edge's owner and index.
};

}  // namespace

void intersect_triangles(const Surface& ground, std::size_t ground_index, const Surface& design,
                         std::size_t design_index, Point origin, OverlayFace& face) {
  face.clear();
  TrianglePair(ground, ground_index, design, design_index, origin).trace_face(face);
}

}  // namespace wayfield::core
