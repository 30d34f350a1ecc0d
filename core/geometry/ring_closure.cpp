#include "core/geometry/ring_closure.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>

#include "core/geometry/packed_rtree.h"

namespace wayfield::core {

namespace {

/// The minimum vertex count of a ring that has area, including the repeated first vertex.
constexpr std::size_t kMinClosedVertexCount = 4;

/// Joins `lines` in the given order, reversing those that run backward.
ClosedRings join_consecutive_lines(std::vector<Polyline> lines, double tolerance) {
  ClosedRings result;
  Polyline ring;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const auto next = line + 1;
    const auto get_distance_to_next = [&](Point p) {
      if (next == lines.end()) return kInfinity;
      return std::min(distance(next->front(), p), distance(next->back(), p));
    };
    const bool is_reversed =
        ring.empty() ? get_distance_to_next(line->front()) < get_distance_to_next(line->back())
                     : distance(line->back(), ring.back()) < distance(line->front(), ring.back());
    if (is_reversed) std::ranges::reverse(*line);
    // The line's start replaces the previous line's end, so that a misclosure leaves no spike.
    if (!ring.empty()) {
      result.max_misclosure = std::max(result.max_misclosure, distance(ring.back(), line->front()));
      ring.pop_back();
    }
    ring.insert(ring.end(), line->begin(), line->end());

    const double misclosure = distance(ring.back(), ring.front());
    const bool is_closed = ring.size() >= kMinClosedVertexCount &&
                           misclosure <= std::min(tolerance, get_distance_to_next(ring.back()));
    if (!is_closed && next != lines.end()) continue;
    result.max_misclosure = std::max(result.max_misclosure, misclosure);
    ring.back() = ring.front();
    result.rings.push_back(std::move(ring));
    ring.clear();
  }
  return result;
}

/// Orders and orients `lines` so that each starts at the unused endpoint nearest to the end of the
/// previous one. Returns nullopt if many gaps exceed `tolerance`: each costs a linear search.
std::optional<std::vector<Polyline>> chain_by_nearest_endpoint(const std::vector<Polyline>& lines,
                                                               double tolerance) {
  constexpr int kMaxLongGapCount = 64;
  std::vector<Point> endpoints;  // Those of line i are at 2i and 2i + 1.
  for (const Polyline& line : lines) endpoints.insert(endpoints.end(), {line.front(), line.back()});
  const auto rtree = PackedRTree::build_from_points(endpoints);
  std::vector<bool> is_used(lines.size());
  // Returns the distance and the index of the endpoint, or endpoints.size() if none is in `radius`.
  const auto find_unused_endpoint = [&](Point p, double radius) {
    std::pair nearest{radius, endpoints.size()};
    rtree.for_each(
        [&](const Box& box) { return std::sqrt(squared_distance(box, p)) <= nearest.first; },
        [&](std::size_t i) {
          if (!is_used[i / 2]) nearest = std::min(nearest, {distance(endpoints[i], p), i});
        });
    return nearest;
  };

  std::vector<Polyline> chain;
  int long_gap_count = 0;
  for (std::size_t first_index = 0; first_index < lines.size(); ++first_index) {
    if (is_used[first_index]) continue;
    std::size_t ring_vertex_count = 1;
    for (std::size_t endpoint_index = 2 * first_index; endpoint_index < endpoints.size();) {
      is_used[endpoint_index / 2] = true;
      Polyline& line = chain.emplace_back(lines[endpoint_index / 2]);
      if (endpoint_index % 2 == 1) std::ranges::reverse(line);
      ring_vertex_count += line.size() - 1;

      const double misclosure = distance(line.back(), lines[first_index].front());
      const auto [gap, nearest_index] = find_unused_endpoint(line.back(), tolerance);
      if (ring_vertex_count >= kMinClosedVertexCount && misclosure <= gap) break;
      endpoint_index = nearest_index;
      if (endpoint_index == endpoints.size()) {
        if (++long_gap_count > kMaxLongGapCount) return std::nullopt;
        endpoint_index = find_unused_endpoint(line.back(), misclosure).second;
      }
    }
  }
  return chain;
}

}  // namespace

ClosedRings close_rings(std::vector<Polyline> lines, double tolerance) {
  std::optional<std::vector<Polyline>> chain = chain_by_nearest_endpoint(lines, tolerance);
  ClosedRings in_input_order = join_consecutive_lines(std::move(lines), tolerance);
  if (!chain) return in_input_order;
  ClosedRings reordered = join_consecutive_lines(std::move(*chain), tolerance);
  if (reordered.max_misclosure < in_input_order.max_misclosure) return reordered;
  return in_input_order;
}

void convert_closed_lines_to_polygons(GeometryCollection& geometry) {
  for (Polyline& line : std::exchange(geometry.lines, {})) {
    if (is_closed_ring(line)) {
      geometry.polygons.push_back({{std::move(line)}});
    } else {
      geometry.lines.push_back(std::move(line));
    }
  }
}

}  // namespace wayfield::core
