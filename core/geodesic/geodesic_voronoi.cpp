#include "core/geodesic/geodesic_voronoi.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/base/parallel.h"
#include "core/geodesic/bisector_tracer.h"
#include "core/overlay/fill_rule.h"
#include "core/overlay/polygon_builder.h"
#include "core/overlay/polygon_clip.h"
#include "core/triangulation/half_edge_view.h"
#include "core/triangulation/snapped_triangulation.h"

namespace wayfield::core {
namespace {

/// The site index on the exterior side of a boundary edge.
constexpr std::uint32_t kExterior = UINT32_MAX;

constexpr std::size_t kTrianglesPerTask = 256;

/// Returns the edges of all cells, including those on the boundary, split at the edges of `mesh`.
std::vector<BisectorSegment> trace_cell_edges(const Triangulation& mesh,
                                              const std::vector<std::vector<Window>>& windows,
                                              double tolerance, double epsilon,
                                              const CancellationToken& cancellation) {
  const HalfEdgeView half_edges(mesh);
  const auto for_each_reachable_triangle = [&](auto visit) {
    const auto visit_if_reachable = [&](std::size_t triangle_index) {
      cancellation.throw_if_cancelled();
      if (windows[triangle_index].empty()) return;
      visit(static_cast<std::uint32_t>(triangle_index),
            BisectorTracer(windows[triangle_index], tolerance, epsilon));
    };
    parallel_for(windows.size(), visit_if_reachable, kTrianglesPerTask);
  };
  // The intervals of an edge are computed once, in the reachable triangle with the lower index.
  const auto is_primary = [&](std::uint32_t edge_index) {
    if (half_edges.is_boundary(edge_index)) return true;
    const std::uint32_t neighbor_index = half_edges.get_adjacent_triangle(edge_index);
    return neighbor_index > edge_index / 3 || windows[neighbor_index].empty();
  };
  std::vector<std::vector<NearestSiteInterval>> edge_intervals(half_edges.size());
  for_each_reachable_triangle([&](std::uint32_t triangle_index, const BisectorTracer& tracer) {
    for (std::uint32_t i = 0; i < 3; ++i) {
      const std::uint32_t edge_index = 3 * triangle_index + i;
      if (!is_primary(edge_index)) continue;
      edge_intervals[edge_index] = tracer.compute_intervals(half_edges.get_segment(edge_index));
    }
  });

  std::vector<std::vector<BisectorSegment>> cell_edges(windows.size());
  for_each_reachable_triangle([&](std::uint32_t triangle_index, const BisectorTracer& tracer) {
    std::vector<NearestSiteInterval> boundary;
    for (std::uint32_t i = 0; i < 3; ++i) {
      const std::uint32_t edge_index = 3 * triangle_index + i;
      const Segment edge = half_edges.get_segment(edge_index);
      if (!is_primary(edge_index)) {
        boundary.append_range(
            reverse_intervals(edge_intervals[half_edges.get_twin(edge_index)], edge.from));
        continue;
      }
      const std::vector<NearestSiteInterval>& intervals = edge_intervals[edge_index];
      boundary.append_range(intervals);
      if (!half_edges.is_boundary(edge_index)) continue;
      for (std::size_t j = 0; j < intervals.size(); ++j) {
        const Point end = j + 1 < intervals.size() ? intervals[j + 1].start : edge.to;
        cell_edges[triangle_index].push_back(
            {{intervals[j].start, end}, intervals[j].site_index, kExterior});
      }
    }
    tracer.trace_bisectors(boundary, cell_edges[triangle_index], cancellation);
  });
  return std::ranges::to<std::vector>(std::views::join(cell_edges));
}

/// Merges consecutive `edges` that are collinear within `epsilon`; an absorbed edge is left with
/// zero length. Edges on the boundary of the region are not merged.
void merge_collinear_edges(std::vector<BisectorSegment>& edges, double epsilon,
                           const CancellationToken& cancellation) {
  using Endpoint = std::pair<Point, std::size_t>;  // A point, and the index of its edge.
  std::vector<Endpoint> endpoints;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    BisectorSegment& edge = edges[i];
    if (edge.left_site_index > edge.right_site_index) {
      edge = {edge.segment.reversed(), edge.right_site_index, edge.left_site_index};
    }
    endpoints.insert(endpoints.end(), {{edge.segment.from, i}, {edge.segment.to, i}});
  }
  std::sort(endpoints.begin(), endpoints.end());
  const std::size_t no_edge = edges.size();
  std::vector<std::size_t> next_indices(edges.size(), no_edge);
  for (std::size_t i = 0; i < edges.size(); ++i) {
    cancellation.throw_if_cancelled();
    const auto incident =
        std::ranges::equal_range(endpoints, edges[i].segment.to, {}, &Endpoint::first);
    if (incident.size() != 2 || edges[i].right_site_index == kExterior) continue;
    next_indices[i] = incident[0].second == i ? incident[1].second : incident[0].second;
  }
  for (std::size_t i = 0; i < edges.size(); ++i) {
    Segment& segment = edges[i].segment;
    while (segment.from != segment.to && next_indices[i] != no_edge) {
      Segment& next = edges[next_indices[i]].segment;
      if (squared_distance(Segment{segment.from, next.to}, segment.to) > epsilon * epsilon) break;
      segment.to = std::exchange(next.to, next.from);
      next_indices[i] = next_indices[next_indices[i]];
    }
  }
}

/// Returns the directed boundary edges of each site's cell. A bisector along a mesh edge may
/// overlap itself in opposite directions, so the edges are noded, which lets the overlaps cancel.
std::vector<std::vector<Segment>> group_edges_by_site(std::span<const BisectorSegment> cell_edges,
                                                      std::size_t site_count, double epsilon) {
  std::vector<Polyline> directed_edges;
  std::vector<std::uint32_t> site_indices;
  for (const auto& [segment, left_site_index, right_site_index] : cell_edges) {
    for (const auto& [edge, site_index] :
         {std::pair(segment, left_site_index), {segment.reversed(), right_site_index}}) {
      if (edge.from == edge.to || site_index == kExterior) continue;
      directed_edges.push_back({edge.from, edge.to});
      site_indices.push_back(site_index);
    }
  }
  std::vector<std::vector<Segment>> boundaries(site_count);
  std::size_t edge_index = 0;
  for (const Polyline& noded_edge : node_at_vertices(directed_edges, epsilon)) {
    boundaries[site_indices[edge_index]].push_back({noded_edge[0], noded_edge[1]});
    if (noded_edge[1] == directed_edges[edge_index][1]) ++edge_index;
  }
  return boundaries;
}

}  // namespace

GeodesicVoronoi compute_geodesic_voronoi(const Region& region, std::span<const Point> sites,
                                         const GeodesicVoronoiOptions& options,
                                         const CancellationToken& cancellation) {
  const double epsilon = std::max(std::min(options.snap_tolerance / 10, options.tolerance * 1e-5),
                                  rounding_tolerance(region.bounds()));
  const Triangulation mesh =
      triangulate_with_snapping(region, sites, options.snap_tolerance, cancellation);
  const auto windows = propagate_windows(mesh, sites, epsilon, cancellation);
  std::vector<BisectorSegment> cell_edges =
      trace_cell_edges(mesh, windows, options.tolerance, epsilon, cancellation);
  merge_collinear_edges(cell_edges, epsilon, cancellation);

  std::vector<MultiPolygon> cells =
      polygonize_coverage(group_edges_by_site(cell_edges, sites.size(), epsilon), cancellation);
  MultiPolygon unreachable_triangles;
  for (std::size_t i = 0; i < windows.size(); ++i) {
    if (windows[i].empty()) unreachable_triangles.push_back(to_polygon(mesh.triangles[i]));
  }
  return {std::move(cells),
          polygonize_directed_edges(extract_edges(unreachable_triangles), cancellation)};
}

}  // namespace wayfield::core
