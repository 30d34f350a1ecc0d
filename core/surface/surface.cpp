#include "core/surface/surface.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "core/base/random.h"
#include "core/geometry/convex_clip.h"

namespace wayfield::core {
namespace {

std::uint64_t hash_vertex(const SurfaceTriangle& triangle, std::size_t vertex_index) {
  const auto [x, y] = triangle.vertices[vertex_index];
  const Seed seed = Seed(std::bit_cast<std::uint64_t>(x)).derive(std::bit_cast<std::uint64_t>(y));
  return RandomGenerator(seed).next_uint64();
}

/// Half-edge 3t + i starts at vertex i of triangle t.
bool are_twins(std::span<const SurfaceTriangle> triangles, std::size_t edge_index,
               std::size_t other_edge_index) {
  const auto is_origin_at_end = [&](std::size_t origin_edge, std::size_t end_edge) {
    const SurfaceTriangle& a = triangles[origin_edge / 3];
    const SurfaceTriangle& b = triangles[end_edge / 3];
    const std::size_t i = origin_edge % 3;
    const std::size_t j = (end_edge + 1) % 3;
    return a.vertices[i] == b.vertices[j] && a.z[i] == b.z[j];
  };
  return is_origin_at_end(edge_index, other_edge_index) &&
         is_origin_at_end(other_edge_index, edge_index);
}

/// Matches the half-edges in pairs, by sorting them by a hash that ignores their direction.
std::vector<std::uint8_t> compute_twin_masks(std::span<const SurfaceTriangle> triangles,
                                             const CancellationToken& cancellation) {
  // A key has the half-edge index in its low bits, and the hash in the others.
  const std::uint64_t index_mask = std::bit_ceil(3 * triangles.size()) - 1;
  std::vector<std::uint64_t> keys;
  keys.reserve(3 * triangles.size());
  for (const SurfaceTriangle& triangle : triangles) {
    cancellation.throw_if_cancelled();
    const std::array hashes{hash_vertex(triangle, 0), hash_vertex(triangle, 1),
                            hash_vertex(triangle, 2)};
    for (std::size_t i = 0; i < 3; ++i) {
      keys.push_back(((hashes[i] + hashes[(i + 1) % 3]) & ~index_mask) | keys.size());
    }
  }
  std::ranges::sort(keys, [&](std::uint64_t a, std::uint64_t b) {
    cancellation.throw_if_cancelled();
    return a < b;
  });

  std::vector<std::uint8_t> masks(triangles.size());
  for (std::size_t i = 0; i + 1 < keys.size(); ++i) {
    cancellation.throw_if_cancelled();
    const std::array edge_indices{keys[i] & index_mask, keys[i + 1] & index_mask};
    if (!are_twins(triangles, edge_indices[0], edge_indices[1])) continue;
    for (const std::size_t index : edge_indices) masks[index / 3] |= 1 << index % 3;
    ++i;
  }
  return masks;
}

}  // namespace

Surface::Surface(std::vector<SurfaceTriangle> triangles, const CancellationToken& cancellation)
    : triangles_(std::move(triangles)) {
  std::size_t kept_count = 0;
  for (SurfaceTriangle& triangle : triangles_) {
    auto& [vertices, z] = triangle;
    const int turn = orientation(vertices[0], vertices[1], vertices[2]);
    if (turn < 0) {
      std::swap(vertices[1], vertices[2]);
      std::swap(z[1], z[2]);
    }
    if (turn != 0) triangles_[kept_count++] = triangle;
  }
  triangles_.resize(kept_count);
  twin_masks_ = compute_twin_masks(triangles_, cancellation);
  rtree_ = PackedRTree::build(
      triangles_, [](const SurfaceTriangle& triangle) { return bounds(triangle.vertices); });
}

bool Surface::is_separated_by_edge(const Triangle& triangle, const Box& box) {
  for (std::size_t i = 0; i < 3; ++i) {
    const Segment edge = get_edge(triangle, i);
    const Point leftmost_corner{edge.to.y > edge.from.y ? box.min.x : box.max.x,
                                edge.to.x > edge.from.x ? box.max.y : box.min.y};
    if (orientation(edge, leftmost_corner) < 0) return true;
  }
  return false;
}

std::optional<double> Surface::interpolate_z(Point point) const {
  std::optional<double> z;
  rtree_.query_any([&](const Box& box) { return box.contains(point); },
                   [&](std::size_t index) {
                     const SurfaceTriangle& triangle = triangles_[index];
                     if (locate(triangle.vertices, point) == Location::outside) return false;
                     z = core::interpolate_z(triangle, point);
                     return z.has_value();
                   });
  return z;
}

std::optional<Point> Surface::find_overlap(double min_width,
                                           const CancellationToken& cancellation) const {
  // The number of covering triangles changes only across an edge without a twin, so every overlap
  // includes a triangle that has such an edge.
  constexpr std::uint8_t kAllEdgesMask = 0b111;
  std::optional<Point> overlap_point;
  Ring overlap;
  Ring buffer;
  for (std::size_t index = 0; index < triangles_.size() && !overlap_point; ++index) {
    if (twin_masks_[index] == kAllEdgesMask) continue;
    cancellation.throw_if_cancelled();
    const Triangle& window = triangles_[index].vertices;
    for_each_candidate(window, bounds(window), [&](std::size_t other_index) {
      if (other_index == index || overlap_point) return;
      overlap.assign_range(triangles_[other_index].vertices);
      for (std::size_t i = 0; i < 3; ++i) {
        clip_convex_to_half_plane(overlap, get_edge(window, i), buffer);
        overlap.swap(buffer);
      }
      if (overlap.size() < 3) return;
      const Box box = bounds(overlap);
      if (signed_area(overlap) > min_width * distance(box.min, box.max)) {
        overlap_point = (overlap[0] + overlap[1] + overlap[2]) * (1.0 / 3);
      }
    });
  }
  return overlap_point;
}

}  // namespace wayfield::core
