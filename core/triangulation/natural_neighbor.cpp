#include "core/triangulation/natural_neighbor.h"

#include <CGAL/Delaunay_triangulation_2.h>
#include <CGAL/Triangulation_face_base_with_info_2.h>
#include <CGAL/Triangulation_vertex_base_with_info_2.h>
#include <CGAL/natural_neighbor_coordinates_2.h>

#include <array>
#include <cstdint>
#include <iterator>
#include <utility>

#include "core/geometry/packed_rtree.h"
#include "core/geometry/point_deduplication.h"
#include "core/triangulation/cgal_support.h"

namespace wayfield::core {

/// Computes the natural neighbors of a point, and their weights.
class NaturalNeighborInterpolator::WeightCalculator {
 public:
  struct FaceFlags {
    bool is_hull_sliver = false;
  };
  using Delaunay = CGAL::Delaunay_triangulation_2<
      cgal::Kernel, CGAL::Triangulation_data_structure_2<
                        CGAL::Triangulation_vertex_base_with_info_2<std::uint32_t, cgal::Kernel>,
                        CGAL::Triangulation_face_base_with_info_2<FaceFlags, cgal::Kernel>>>;
  using Face = Delaunay::Face_handle;
  using Vertex = Delaunay::Vertex_handle;

  /// The state of a sequence of queries.
  struct Query {
    Face face;  ///< Of the previous point.
    std::vector<Delaunay::Edge> cavity_edges;
    std::vector<std::pair<Vertex, double>> weights;  ///< Not normalized.
  };

  /// `sites` must be more than `tolerance` apart.
  WeightCalculator(std::vector<IndexedPoint> sites, double tolerance,
                   const CancellationToken& cancellation)
      : origin_(sites.front().point), squared_tolerance_(tolerance * tolerance) {
    for (IndexedPoint& site : sites) site.point = site.point - origin_;
    cgal::insert_points(delaunay_, sites, cancellation,
                        [](std::uint32_t index, Vertex vertex) { vertex->info() = index; });
    collect_hull_edges();
    hull_rtree_ = PackedRTree::build(
        hull_edges_, [](const VertexPair& edge) { return bounds(to_segment(edge)); });
  }

  /// Sets `query.weights`.
  void compute_weights(Point position, Query& query) const {
    const Point point = position - origin_;
    query.weights.clear();
    if (delaunay_.dimension() < 2) return project_onto_hull(point, query);
    query.face = delaunay_.locate(cgal::convert(point), query.face);
    if (is_exterior(query.face)) return project_onto_hull(point, query);
    // The Voronoi cell of a point on a site or on the hull is degenerate.
    for (int i = 0; i < 3; ++i) {
      const Vertex vertex = query.face->vertex(i);
      if (squared_distance(cgal::convert(vertex->point()), point) <= squared_tolerance_) {
        query.weights.emplace_back(vertex, 1);
        return;
      }
      if (is_exterior(query.face->neighbor(i)) &&
          squared_distance(to_segment(get_vertices({query.face, i})), point) <=
              squared_tolerance_) {
        return project_onto_hull(point, query);
      }
    }
    query.cavity_edges.clear();
    delaunay_.get_boundary_of_conflicts(cgal::convert(point),
                                        std::back_inserter(query.cavity_edges), query.face);
    CGAL::natural_neighbors_2(delaunay_, cgal::convert(point), std::back_inserter(query.weights),
                              query.cavity_edges.begin(), query.cavity_edges.end());
  }

 private:
  using VertexPair = std::array<Vertex, 2>;

  static VertexPair get_vertices(const Delaunay::Edge& edge) {
    return {edge.first->vertex(Delaunay::ccw(edge.second)),
            edge.first->vertex(Delaunay::cw(edge.second))};
  }

  static Segment to_segment(const VertexPair& edge) {
    return {cgal::convert(edge[0]->point()), cgal::convert(edge[1]->point())};
  }

  [[nodiscard]] bool is_exterior(Face face) const {
    return delaunay_.is_infinite(face) || face->info().is_hull_sliver;
  }

  /// Fills `hull_edges_`, and flags the slivers along the hull. Rounding puts most sites of a
  /// grid's outer row just inside the hull, where they would not affect the exterior.
  void collect_hull_edges() {
    constexpr double kMaxSliverAspectRatio = 1e-4;
    if (delaunay_.dimension() == 0) {
      const Vertex vertex = delaunay_.finite_vertices_begin();
      hull_edges_.push_back({vertex, vertex});
      return;
    }
    if (delaunay_.dimension() == 1) {
      for (const Delaunay::Edge& edge : delaunay_.finite_edges()) {
        hull_edges_.push_back(get_vertices(edge));
      }
      return;
    }
    std::vector<Delaunay::Edge> stack;  // Each edge is paired with the face on its inner side.
    for (const Face face : delaunay_.all_face_handles()) {
      if (int index = 0; face->has_vertex(delaunay_.infinite_vertex(), index)) {
        stack.push_back(delaunay_.mirror_edge({face, index}));
      }
    }
    while (!stack.empty()) {
      const auto [face, apex_index] = stack.back();
      stack.pop_back();
      const VertexPair edge = get_vertices({face, apex_index});
      const Segment base = to_segment(edge);
      const double max_height = kMaxSliverAspectRatio * distance(base.from, base.to);
      const auto is_sliver = [&](Point apex) {
        return dot(apex - base.from, apex - base.to) < 0 &&
               squared_distance(base, apex) <= max_height * max_height;
      };
      if (is_exterior(face) || !is_sliver(cgal::convert(face->vertex(apex_index)->point()))) {
        hull_edges_.push_back(edge);
        continue;
      }
      face->info().is_hull_sliver = true;
      stack.push_back(delaunay_.mirror_edge({face, Delaunay::cw(apex_index)}));
      stack.push_back(delaunay_.mirror_edge({face, Delaunay::ccw(apex_index)}));
    }
  }

  void project_onto_hull(Point point, Query& query) const {
    const VertexPair& edge = hull_edges_[hull_rtree_.find_nearest(point, [&](std::size_t index) {
      return squared_distance(to_segment(hull_edges_[index]), point);
    })];
    const double t = project_parameter(to_segment(edge), point);
    query.weights = {{edge[0], 1 - t}, {edge[1], t}};
  }

  Point origin_;  ///< Is subtracted from all coordinates, for precision.
  double squared_tolerance_;
  Delaunay delaunay_;
  std::vector<VertexPair> hull_edges_;
  PackedRTree hull_rtree_;
};

NaturalNeighborInterpolator::NaturalNeighborInterpolator(std::span<const Point> sites,
                                                         std::vector<std::vector<double>> columns,
                                                         const CancellationToken& cancellation)
    : columns_(std::move(columns)) {
  const Box box = bounds(sites);
  const double tolerance = 1e-10 * (1 + box.width() + box.height()) + rounding_tolerance(box);
  const std::vector<std::size_t> representatives =
      find_representative_points(sites, tolerance, cancellation);
  std::vector<IndexedPoint> distinct_sites;
  std::vector<std::uint32_t> group_sizes(sites.size());
  for (std::uint32_t index = 0; index < sites.size(); ++index) {
    const std::size_t representative = representatives[index];
    if (representative == index) distinct_sites.push_back({sites[index], index});
    const double group_size = ++group_sizes[representative];
    for (std::vector<double>& column : columns_) {
      column[representative] += (column[index] - column[representative]) / group_size;
    }
  }
  calculator_ =
      std::make_unique<const WeightCalculator>(std::move(distinct_sites), tolerance, cancellation);
}

NaturalNeighborInterpolator::~NaturalNeighborInterpolator() = default;

std::vector<std::vector<double>> NaturalNeighborInterpolator::interpolate_values(
    std::span<const Point> points, const CancellationToken& cancellation) const {
  std::vector results(columns_.size(), std::vector<double>(points.size()));
  WeightCalculator::Query query;
  for (std::size_t point_index = 0; point_index < points.size(); ++point_index) {
    cancellation.throw_if_cancelled();
    calculator_->compute_weights(points[point_index], query);
    for (std::size_t column_index = 0; column_index < columns_.size(); ++column_index) {
      double weighted_sum = 0;
      double weight_sum = 0;
      for (const auto& [vertex, weight] : query.weights) {
        weighted_sum += weight * columns_[column_index][vertex->info()];
        weight_sum += weight;
      }
      results[column_index][point_index] = weighted_sum / weight_sum;
    }
  }
  return results;
}

}  // namespace wayfield::core
