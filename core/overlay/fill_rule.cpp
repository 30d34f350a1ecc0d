#include "core/overlay/fill_rule.h"

#include <algorithm>
#include <iterator>
#include <optional>

#include "core/base/parallel.h"
#include "core/geometry/packed_rtree.h"
#include "core/geometry/predicates.h"
#include "core/overlay/geos.h"
#include "core/overlay/overlay.h"
#include "core/overlay/polygon_builder.h"

namespace wayfield::core {
namespace {

/// Returns the polygons that `edges` bound, or nullopt unless they are valid. Removes the pairs of
/// opposite edges from `edges`.
std::optional<MultiPolygon> try_build_valid_polygons(std::vector<Segment>& edges) {
  std::optional<MultiPolygon> polygons = link_edges(edges);
  if (polygons && !polygons->empty() && !is_valid(*polygons)) return std::nullopt;
  return polygons;
}

/// Returns the union of `faces`, which belong to one arrangement.
MultiPolygon dissolve_faces(const MultiPolygon& faces) {
  std::vector<Segment> edges = extract_edges(faces);
  std::optional<MultiPolygon> polygons = link_edges(edges);
  return polygons ? std::move(*polygons) : make_valid(faces);
}

/// Returns the bounded faces of the arrangement of `edges`.
MultiPolygon polygonize_arrangement(std::span<const Segment> edges) {
  std::vector<geos::GeometryPtr> lines;
  for (const Segment& edge : edges) {
    if (edge.from != edge.to) lines.push_back(geos::from_line(std::array{edge.from, edge.to}));
  }
  const geos::GeometryPtr linework = geos::make_collection(GEOS_MULTILINESTRING, std::move(lines));
  const geos::GeometryPtr noded =
      geos::take_ownership(GEOSUnaryUnion_r(geos::context(), linework.get()));
  const GEOSGeometry* const input = noded.get();
  return geos::to_polygons(geos::take_ownership(GEOSPolygonize_r(geos::context(), &input, 1)));
}

int winding_number(std::span<const Segment> edges, const PackedRTree& rtree, Point p) {
  int winding = 0;
  const Box ray{p, {kInfinity, p.y}};
  rtree.for_each([&](const Box& box) { return box.intersects(ray); },
                 [&](std::size_t edge_index) {
                   const Segment& edge = edges[edge_index];
                   const int direction = int{edge.to.y > p.y} - int{edge.from.y > p.y};
                   if (direction != 0 && orientation(edge, p) == direction) winding += direction;
                 });
  return winding;
}

template <class Predicate>
MultiPolygon select_faces(std::span<const Segment> edges, Predicate is_filled,
                          const CancellationToken& cancellation) {
  const PackedRTree rtree =
      PackedRTree::build(edges, [](const Segment& edge) { return bounds(edge); });
  MultiPolygon faces = polygonize_arrangement(edges);
  std::erase_if(faces, [&](const Polygon& face) {
    cancellation.throw_if_cancelled();
    return !is_filled(winding_number(edges, rtree, point_on_surface({face})));
  });
  return dissolve_faces(faces);
}

bool has_opposite_hole_orientation(const Polygon& polygon) {
  const double shell_area = signed_area(polygon.shell());
  return std::all_of(polygon.rings.begin() + 1, polygon.rings.end(),
                     [&](const Ring& hole) { return signed_area(hole) * shell_area < 0; });
}

/// Rebuilds the `cells` at `cell_indices` from one arrangement of their `boundaries`. Each face is
/// assigned to the first cell with a positive winding number there, so no two cells overlap.
void rebuild_cells_from_faces(std::span<const std::vector<Segment>> boundaries,
                              std::span<const Box> cell_bounds,
                              std::span<const std::size_t> cell_indices,
                              std::span<MultiPolygon> cells,
                              const CancellationToken& cancellation) {
  std::vector<Segment> all_edges;
  std::vector<PackedRTree> edge_trees;
  edge_trees.reserve(cell_indices.size());
  for (const std::size_t cell_index : cell_indices) {
    all_edges.append_range(boundaries[cell_index]);
    edge_trees.push_back(PackedRTree::build(boundaries[cell_index],
                                            [](const Segment& edge) { return bounds(edge); }));
  }
  const PackedRTree cell_tree = PackedRTree::build(
      cell_indices, [&](std::size_t cell_index) { return cell_bounds[cell_index]; });

  std::vector<MultiPolygon> faces_by_cell(cell_indices.size());
  for (Polygon& face : polygonize_arrangement(all_edges)) {
    cancellation.throw_if_cancelled();
    const Point sample_point = point_on_surface({face});
    for (const std::size_t i : cell_tree.query_intersecting({sample_point, sample_point})) {
      if (winding_number(boundaries[cell_indices[i]], edge_trees[i], sample_point) > 0) {
        faces_by_cell[i].push_back(std::move(face));
        break;
      }
    }
  }
  for (std::size_t i = 0; i < cell_indices.size(); ++i) {
    cancellation.throw_if_cancelled();
    cells[cell_indices[i]] = dissolve_faces(faces_by_cell[i]);
  }
}

}  // namespace

void cancel_opposite_edges(std::vector<Segment>& edges) {
  std::ranges::sort(edges, {}, &Segment::canonical);
  std::size_t kept_count = 0;
  for (const Segment& edge : edges) {
    if (kept_count > 0 && edges[kept_count - 1] == edge.reversed()) {
      --kept_count;
    } else if (edge.from != edge.to) {
      edges[kept_count++] = edge;
    }
  }
  edges.resize(kept_count);
}

std::optional<MultiPolygon> link_edges(std::vector<Segment>& edges) {
  cancel_opposite_edges(edges);
  std::vector<Polyline> chains;
  chains.reserve(edges.size());
  for (const Segment& edge : edges) chains.push_back({edge.from, edge.to});
  return build_polygons(std::move(chains));
}

std::vector<Segment> extract_edges(const MultiPolygon& polygons) {
  std::vector<Segment> edges;
  edges.reserve(vertex_count(polygons));
  for (const Polygon& polygon : polygons) {
    for (const Ring& ring : polygon.rings) {
      for (std::size_t i = 0; i < ring.size(); ++i) edges.push_back(get_edge(ring, i));
    }
  }
  return edges;
}

MultiPolygon apply_fill_rule(const MultiPolygon& rings, FillRule rule,
                             const CancellationToken& cancellation) {
  const bool is_even_odd = rule == FillRule::even_odd;
  if (is_even_odd || std::ranges::all_of(rings, has_opposite_hole_orientation)) {
    MultiPolygon polygons = rings;
    normalize(polygons);
    if (is_valid(polygons)) return polygons;
  }
  const auto is_filled = [&](int winding) { return (is_even_odd ? winding % 2 : winding) != 0; };
  return select_faces(extract_edges(rings), is_filled, cancellation);
}

MultiPolygon polygonize_directed_edges(std::vector<Segment> edges,
                                       const CancellationToken& cancellation) {
  std::optional<MultiPolygon> polygons = try_build_valid_polygons(edges);
  if (polygons) return std::move(*polygons);
  return select_faces(edges, [](int winding) { return winding > 0; }, cancellation);
}

std::vector<MultiPolygon> polygonize_coverage(std::vector<std::vector<Segment>> boundaries,
                                              const CancellationToken& cancellation) {
  constexpr std::size_t kCellsPerTask = 32;
  std::vector<MultiPolygon> cells(boundaries.size());
  std::vector<Box> cell_bounds(boundaries.size());
  std::vector<Box> invalid_bounds(boundaries.size());  // Empty for a valid cell.
  const auto build_cell = [&](std::size_t i) {
    cancellation.throw_if_cancelled();
    std::optional<MultiPolygon> polygons = try_build_valid_polygons(boundaries[i]);
    for (const Segment& edge : boundaries[i]) cell_bounds[i].expand_to_include(edge.from);
    if (polygons) {
      cells[i] = std::move(*polygons);
    } else {
      invalid_bounds[i] = cell_bounds[i];
    }
  };
  parallel_for(boundaries.size(), build_cell, kCellsPerTask);
  std::erase_if(invalid_bounds, [](const Box& box) { return box.empty(); });
  if (invalid_bounds.empty()) return cells;

  // Cells overlap only where another cell has a negative winding number, which makes that cell
  // invalid. A cell outside the bounds of all invalid cells therefore needs no repair.
  const PackedRTree invalid_tree(std::move(invalid_bounds));
  std::vector<std::size_t> affected_indices;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (!invalid_tree.query_intersecting(cell_bounds[i]).empty()) affected_indices.push_back(i);
  }
  rebuild_cells_from_faces(boundaries, cell_bounds, affected_indices, cells, cancellation);
  return cells;
}

}  // namespace wayfield::core
