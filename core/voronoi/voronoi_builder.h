// Construction of Voronoi and power diagrams as the duals of Delaunay and regular triangulations.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/cancellation.h"
#include "core/geometry/box.h"

namespace wayfield::core {

struct VoronoiOptions {
  Box clip_box;                  ///< The cells partition this box, which must have positive area.
  double merge_distance = 1e-6;  ///< Sites within this distance of each other share one cell.

  /// Empty, or one weight per site for a power diagram, in which a point belongs to the site that
  /// minimizes squared distance minus weight. A site with a low weight may have an empty cell.
  /// Merged sites take the maximum of their weights.
  std::span<const double> weights = {};
};

/// The indexed representation of a VoronoiDiagram. Its cells are bounded, but not yet clipped.
struct VoronoiTopology {
  static constexpr std::uint32_t kNoSite = UINT32_MAX;

  /// The range of `vertex_indices` that lists the vertices of one cell, counterclockwise.
  struct IndexRange {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
  };

  /// Returns the vertex to which `vertex_indices[position]` refers.
  [[nodiscard]] Point get_vertex(std::uint32_t position) const {
    return vertices[vertex_indices[position]];
  }

  std::vector<Point> vertices;
  std::vector<std::uint32_t> vertex_indices;

  /// For each element of `vertex_indices`, the site across the edge that starts at that vertex.
  /// Empty for a diagram without weights.
  std::vector<std::uint32_t> neighbor_indices;

  std::vector<IndexRange> cells;               ///< Indexed by site.
  std::vector<std::uint32_t> representatives;  ///< Indexed by site.
};

[[nodiscard]] VoronoiTopology build_voronoi_topology(std::vector<Point> sites,
                                                     VoronoiOptions options,
                                                     const CancellationToken& cancellation);

}  // namespace wayfield::core
