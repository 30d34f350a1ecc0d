#include "core/surface/snap_polygonize.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "core/geometry/packed_rtree.h"
#include "core/geometry/point_deduplication.h"
#include "core/geometry/predicates.h"
#include "core/overlay/fill_rule.h"
#include "core/overlay/polygon_builder.h"

namespace wayfield::core {
namespace {

/// Moves to the returned list each of `edges` that crosses another, or comes within `radius` of
/// another anywhere but at a common endpoint, or is at most `radius` long.
std::vector<Segment> extract_contact_edges(std::vector<Segment>& edges, double radius,
                                           const CancellationToken& cancellation) {
  const auto has_endpoint_near = [&](const Segment& edge, const Segment& other) {
    return std::ranges::any_of(std::array{edge.from, edge.to}, [&](Point point) {
      return point != other.from && point != other.to &&
             squared_distance(other, point) <= radius * radius;
    });
  };
  const PackedRTree rtree =
      PackedRTree::build(edges, [](const Segment& edge) { return bounds(edge); });
  std::vector<bool> has_contact(edges.size());
  // Visiting the edges in the order of the tree keeps its nodes in the cache.
  rtree.for_each([](const Box&) { return true; },
                 [&](std::size_t index) {
                   cancellation.throw_if_cancelled();
                   const Segment edge = edges[index];
                   if (distance(edge.from, edge.to) <= radius) has_contact[index] = true;
                   const Box search_box = bounds(edge).expanded_by(radius);
                   rtree.for_each([&](const Box& box) { return box.intersects(search_box); },
                                  [&](std::size_t other_index) {
                                    if (other_index <= index) return;
                                    const Segment& other = edges[other_index];
                                    if (has_endpoint_near(edge, other) ||
                                        has_endpoint_near(other, edge) ||
                                        intersects_properly(edge, other)) {
                                      has_contact[index] = has_contact[other_index] = true;
                                    }
                                  });
                 });
  std::vector<Segment> contact_edges;
  std::size_t kept_count = 0;
  for (std::size_t index = 0; index < edges.size(); ++index) {
    (has_contact[index] ? contact_edges.emplace_back() : edges[kept_count++]) = edges[index];
  }
  edges.resize(kept_count);
  return contact_edges;
}

/// Merges the vertices of `edges` within `tolerance`, and splits edges at the vertices within it.
std::vector<Segment> snap_edges(const std::vector<Segment>& edges, double tolerance,
                                const CancellationToken& cancellation) {
  std::vector<Point> points;
  for (const Segment& edge : edges) points.insert(points.end(), {edge.from, edge.to});
  const std::vector<std::size_t> representatives =
      find_representative_points(points, tolerance, cancellation);
  std::vector<Polyline> chains;
  for (std::size_t i = 0; i < points.size(); i += 2) {
    const Segment edge{points[representatives[i]], points[representatives[i + 1]]};
    if (edge.from != edge.to) chains.push_back({edge.from, edge.to});
  }
  std::vector<Segment> snapped_edges;
  for (const Polyline& chain : node_at_vertices(chains, tolerance)) {
    snapped_edges.push_back({chain[0], chain[1]});
  }
  cancel_opposite_edges(snapped_edges);
  return snapped_edges;
}

}  // namespace

MultiPolygon snap_and_polygonize(std::vector<Segment> edges,
                                 const CancellationToken& cancellation) {
  // GEOS's validation takes time proportional to the hole count times the vertex count.
  constexpr std::size_t kMaxValidatedEdgeCount = 100'000;
  cancel_opposite_edges(edges);
  Box box;
  for (const Segment& edge : edges) box.expand_to_include(edge.from);
  const double tolerance = rounding_tolerance(box);
  // Snapping moves an edge by up to twice the tolerance, so it cannot affect the other edges.
  std::vector<Segment> snapped_edges = snap_edges(
      extract_contact_edges(edges, 4 * tolerance, cancellation), tolerance, cancellation);
  edges.append_range(snapped_edges);

  if (edges.size() > kMaxValidatedEdgeCount &&
      extract_contact_edges(snapped_edges, 0, cancellation).empty()) {
    if (std::optional<MultiPolygon> polygons = link_edges(edges)) return std::move(*polygons);
  }
  return polygonize_directed_edges(std::move(edges), cancellation);
}

}  // namespace wayfield::core
