#include "core/partition/strip_partition.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <utility>

#include "core/overlay/fill_rule.h"
#include "core/overlay/rectangle_clip.h"

namespace wayfield::core {
namespace {

/// Returns the area that `edges` enclose to the left of `x`, by Green's theorem.
double compute_area_left_of(const ClippedEdges& edges, double x) {
  double sum = 0;
  for (const ClippedEdge& edge : edges) {
    Segment part = edge.part;
    if (part.from.x >= x && part.to.x >= x) continue;
    if (part.from.x > x || part.to.x > x) {
      const Point crossing = part.interpolate((x - part.from.x) / (part.to.x - part.from.x));
      (part.from.x > x ? part.from : part.to) = crossing;
    }
    sum += (midpoint(part.from, part.to).x - x) * (part.to.y - part.from.y);
  }
  return sum;
}

/// Returns the x coordinate that has `area_fraction` of the enclosed area to its left.
double find_cut(const ClippedEdges& edges, double area_fraction) {
  constexpr int kBisectionCount = 48;
  Box box;
  for (const ClippedEdge& edge : edges) box.expand_to_include(edge.part.from);
  const double target_area = area_fraction * compute_area_left_of(edges, box.max.x);
  for (int i = 0; i < kBisectionCount; ++i) {
    const double x = box.center().x;
    (compute_area_left_of(edges, x) < target_area ? box.min.x : box.max.x) = x;
  }
  return box.center().x;
}

/// Cuts recursively in a local frame whose x axis is the axis of the strips.
class StripCutter {
 public:
  StripCutter(const Box& extent, Point axis, const CancellationToken& cancellation)
      : origin_(extent.center()),
        axis_(axis),
        tolerance_(rounding_tolerance(extent)),
        cancellation_(cancellation) {}

  /// Returns the directed boundary edges of each strip.
  std::vector<std::vector<Segment>> cut_polygons(const MultiPolygon& polygons,
                                                 std::span<const double> area_weights) {
    std::vector<Segment> edges = extract_edges(polygons);
    for (Segment& edge : edges) edge = {to_local(edge.from), to_local(edge.to)};
    cut_recursively(to_clipped_edges(edges), area_weights);
    for (std::vector<Segment>& boundary : boundaries_) {
      for (Segment& edge : boundary) edge = {to_original(edge.from), to_original(edge.to)};
    }
    return std::move(boundaries_);
  }

 private:
  Point to_local(Point vertex) {
    const Point local{dot(axis_, vertex - origin_), cross(axis_, vertex - origin_)};
    original_vertices_.emplace(local, vertex);
    return local;
  }

  [[nodiscard]] Point to_original(Point local) const {
    const auto vertex = original_vertices_.find(local);
    if (vertex != original_vertices_.end()) return vertex->second;
    return origin_ + (axis_ * local.x + perpendicular_ccw(axis_) * local.y);
  }

  /// Moves `vertex` onto the cut at `x` if only rounding separates them, to avoid a sliver.
  void snap_to_cut(Point& vertex, double x) {
    if (std::abs(vertex.x - x) > tolerance_) return;
    original_vertices_.emplace(Point{x, vertex.y}, to_original(vertex));
    vertex.x = x;
  }

  void cut_recursively(ClippedEdges edges, std::span<const double> area_weights) {
    cancellation_.throw_if_cancelled();
    if (area_weights.size() == 1) return boundaries_.push_back(to_segments(edges));
    const std::span left_weights = area_weights.first(area_weights.size() / 2);
    const double x = find_cut(edges, std::ranges::fold_left(left_weights, 0.0, std::plus()) /
                                         std::ranges::fold_left(area_weights, 0.0, std::plus()));
    for (ClippedEdge& edge : edges) {
      snap_to_cut(edge.part.from, x);
      snap_to_cut(edge.part.to, x);
    }
    auto [left, right] = split_at_axis(edges, &Point::x, x);
    cut_recursively(std::move(left), left_weights);
    cut_recursively(std::move(right), area_weights.subspan(left_weights.size()));
  }

  Point origin_;
  Point axis_;
  double tolerance_;
  const CancellationToken& cancellation_;
  std::map<Point, Point> original_vertices_;  ///< By local position, since rotation rounds.
  std::vector<std::vector<Segment>> boundaries_;
};

}  // namespace

std::vector<MultiPolygon> partition_into_strips(const MultiPolygon& polygons, Point axis,
                                                std::span<const double> area_weights,
                                                const CancellationToken& cancellation) {
  return polygonize_coverage(
      StripCutter(bounds(polygons), axis, cancellation).cut_polygons(polygons, area_weights),
      cancellation);
}

}  // namespace wayfield::core
