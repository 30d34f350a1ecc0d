#include "core/coverage/cell_decomposition.h"

#include <algorithm>
#include <optional>

#include "core/geometry/angle.h"
#include "core/overlay/constructive.h"
#include "core/overlay/overlay.h"

namespace wayfield::core {
namespace {

/// Returns the first chord of `ring` on the ray from the exterior point `origin` along `direction`.
std::optional<Segment> find_first_chord(const Ring& ring, Point origin, Point direction) {
  std::vector<double> distances;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const Segment edge = get_edge(ring, i);
    const double from_offset = cross(direction, edge.from - origin);
    const double to_offset = cross(direction, edge.to - origin);
    if ((from_offset > 0) == (to_offset > 0)) continue;
    const Point crossing = edge.interpolate(from_offset / (from_offset - to_offset));
    if (dot(crossing - origin, direction) > 0)
      distances.push_back(dot(crossing - origin, direction));
  }
  std::ranges::sort(distances);
  if (distances.size() < 2 || distances[0] == distances[1]) return std::nullopt;
  return Segment{origin + direction * distances[0], origin + direction * distances[1]};
}

/// Estimates the cost of the turns in `polygon` for its best direction, from the extent of its
/// edges across the swaths. The length of the swaths does not depend on the direction.
double estimate_turn_cost(const Polygon& polygon, const SwathLayout& layout) {
  double min_extent = kInfinity;
  for (const Point direction : generate_candidate_directions(polygon)) {
    double extent = 0;
    for (const Ring& ring : polygon.rings) {
      for (std::size_t i = 0; i < ring.size(); ++i) {
        const Segment edge = get_edge(ring, i);
        extent += std::abs(cross(direction, edge.to - edge.from));
      }
    }
    min_extent = std::min(min_extent, extent);
  }
  // Each swath has two ends, and half a swath is added by rounding up.
  return (min_extent / (2 * layout.spacing) + 0.5) * layout.turn_cost;
}

/// Returns chords of `shell` that extend its longest edges, shifted outward by `offset`.
std::vector<Segment> generate_candidate_cuts(const Ring& shell, double offset) {
  std::vector<Segment> cuts;
  for (const Segment& edge : select_longest_edges(shell)) {
    const Point direction = unit_direction(edge);
    const Point origin = edge.interpolate(0.5) - perpendicular_ccw(direction) * offset;
    for (const double sign : {1, -1}) {
      if (const auto chord = find_first_chord(shell, origin, direction * sign))
        cuts.push_back(*chord);
    }
  }
  return cuts;
}

class CellSplitter {
 public:
  CellSplitter(const SwathLayout& layout, double min_saving, const CancellationToken& cancellation)
      : layout_(layout), min_saving_(min_saving), cancellation_(cancellation) {}

  /// Appends the cells of `polygon`, after at most `max_depth` nested cuts.
  void add_cells(const Polygon& polygon, int max_depth, CellDecomposition& decomposition) const {
    if (const std::optional<Segment> cut = max_depth > 0 ? find_best_cut(polygon) : std::nullopt) {
      for (const Polygon& part : split_polygon(polygon, *cut)) {
        add_cells(part, max_depth - 1, decomposition);
      }
      return;
    }
    const auto [direction, cost] =
        optimize_swath_direction({polygon}, polygon, layout_, cancellation_);
    decomposition.cells.push_back({{polygon}, direction});
    decomposition.cost += cost;
  }

 private:
  /// Removes a sliver along `cut`, which is extended to cross the unsimplified boundary.
  [[nodiscard]] MultiPolygon split_polygon(const Polygon& polygon, const Segment& cut) const {
    const Point extension = unit_direction(cut) * layout_.spacing;
    return difference({polygon},
                      buffer_line_flat(std::array{cut.from - extension, cut.to + extension},
                                       1e-4 * layout_.spacing));
  }

  [[nodiscard]] std::optional<Segment> find_best_cut(const Polygon& polygon) const {
    const double tolerance = layout_.spacing / 10;
    const MultiPolygon simplified = simplify_polygons({polygon}, tolerance);
    if (simplified.size() != 1) return std::nullopt;
    double min_cost = estimate_turn_cost(simplified[0], layout_) - min_saving_;
    std::optional<Segment> best_cut;
    for (const Segment& cut : generate_candidate_cuts(simplified[0].shell(), tolerance)) {
      double cost = 0;
      for (const Polygon& part : split_polygon(simplified[0], cut)) {
        cost += estimate_turn_cost(part, layout_);
      }
      if (cost < min_cost) best_cut = cut;
      min_cost = std::min(min_cost, cost);
    }
    return best_cut;
  }

  SwathLayout layout_;
  double min_saving_;
  const CancellationToken& cancellation_;
};

}  // namespace

CellDecomposition decompose_into_cells(const MultiPolygon& patches, const SwathLayout& layout,
                                       double min_saving, const CancellationToken& cancellation) {
  constexpr int kMaxCutDepth = 3;
  const CellSplitter splitter(layout, min_saving, cancellation);
  CellDecomposition decomposition;
  for (const Polygon& patch : patches) splitter.add_cells(patch, kMaxCutDepth, decomposition);
  return decomposition;
}

}  // namespace wayfield::core
