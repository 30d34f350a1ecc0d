#include "core/voronoi/voronoi_diagram.h"

#include <algorithm>
#include <utility>

#include "core/geometry/convex_clip.h"

namespace wayfield::core {

VoronoiDiagram::VoronoiDiagram(std::vector<Point> sites, VoronoiOptions options,
                               const CancellationToken& cancellation)
    : clip_box_(options.clip_box),
      topology_(build_voronoi_topology(std::move(sites), options, cancellation)) {}

std::vector<VoronoiDiagram::CellEdge> VoronoiDiagram::get_cell_edges(std::size_t site_index) const {
  const auto [first, count] = topology_.cells[site_index];
  std::vector<CellEdge> edges;
  for (std::uint32_t i = 0; i < count; ++i) {
    const Segment segment{topology_.get_vertex(first + i),
                          topology_.get_vertex(first + (i + 1) % count)};
    const std::uint32_t neighbor_index = topology_.neighbor_indices.at(first + i);
    if (neighbor_index != VoronoiTopology::kNoSite && segment.from != segment.to) {
      edges.push_back({neighbor_index, segment});
    }
  }
  return edges;
}

std::vector<Ring> VoronoiDiagram::get_cells(std::span<const std::size_t> site_indices) const {
  // Each level of indirection has its own loop, so that the CPU overlaps the cache misses.
  std::vector<VoronoiTopology::IndexRange> ranges(site_indices.size());
  std::ranges::transform(site_indices, ranges.begin(),
                         [&](std::size_t site_index) { return topology_.cells[site_index]; });
  std::vector<std::uint32_t> vertex_indices;
  for (const auto [first, count] : ranges) {
    vertex_indices.insert(vertex_indices.end(), topology_.vertex_indices.begin() + first,
                          topology_.vertex_indices.begin() + first + count);
  }
  std::vector<Point> vertices(vertex_indices.size());
  std::ranges::transform(vertex_indices, vertices.begin(), [&](std::uint32_t vertex_index) {
    return topology_.vertices[vertex_index];
  });

  std::vector<Ring> cells;
  cells.reserve(site_indices.size());
  auto next = vertices.begin();
  for (const VoronoiTopology::IndexRange& range : ranges) {
    cells.push_back(clip_to_box({next, next + range.count}));
    next += range.count;
  }
  return cells;
}

Ring VoronoiDiagram::get_cell(std::size_t site_index) const {
  const auto [first, count] = topology_.cells[site_index];
  Ring ring(count);
  for (std::uint32_t i = 0; i < count; ++i) ring[i] = topology_.get_vertex(first + i);
  return clip_to_box(std::move(ring));
}

Ring VoronoiDiagram::clip_to_box(Ring ring) const {
  if (!clip_box_.contains(bounds(ring))) ring = clip_convex_to_box(std::move(ring), clip_box_);
  remove_repeated_points(ring);
  if (ring.size() < 3) ring.clear();
  std::rotate(ring.begin(), std::min_element(ring.begin(), ring.end()), ring.end());
  return ring;
}

}  // namespace wayfield::core
