// Voronoi diagrams and power diagrams (weighted Voronoi diagrams), clipped to a box.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/base/cancellation.h"
#include "core/geometry/polygon.h"
#include "core/voronoi/voronoi_builder.h"

namespace wayfield::core {

/// The Voronoi diagram of any finite sites, including one or two sites, and collinear, cocircular
/// or duplicate sites.
///
/// Adjacent cells have bit-identical shared vertices, and vertices within a tenth of the merge
/// distance are merged, so the cells cover the clip box without gaps or overlaps.
class VoronoiDiagram {
 public:
  struct CellEdge {
    std::size_t neighbor_index;  ///< The site on the other side of the edge.
    Segment segment;             ///< Not clipped; it may be entirely outside the clip box.
  };

  /// `sites` is freed before memory use peaks, so pass it by move where possible.
  VoronoiDiagram(std::vector<Point> sites, VoronoiOptions options,
                 const CancellationToken& cancellation);

  /// Returns the number of sites.
  [[nodiscard]] std::size_t size() const { return topology_.cells.size(); }

  /// Returns the index of the earlier site into which the site was merged, or else `site_index`.
  [[nodiscard]] std::size_t get_representative(std::size_t site_index) const {
    return topology_.representatives[site_index];
  }

  /// Returns the site's cell as a counterclockwise ring. The ring is empty if the site was merged,
  /// or if the cell is outside the clip box.
  [[nodiscard]] Ring get_cell(std::size_t site_index) const;

  /// Returns get_cell() of each of `site_indices`, faster than separate calls would.
  [[nodiscard]] std::vector<Ring> get_cells(std::span<const std::size_t> site_indices) const;

  /// Returns the edges that the site's cell shares with other cells. The diagram must have weights.
  [[nodiscard]] std::vector<CellEdge> get_cell_edges(std::size_t site_index) const;

 private:
  /// Clips `ring` to the clip box, and rotates it to start at its smallest vertex.
  [[nodiscard]] Ring clip_to_box(Ring ring) const;

  Box clip_box_;
  VoronoiTopology topology_;
};

}  // namespace wayfield::core
