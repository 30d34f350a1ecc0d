#include "core/triangulation/snapped_triangulation.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <utility>

#include "core/geometry/angle.h"
#include "core/geometry/convex_hull.h"
#include "core/geometry/point_in_polygon_index.h"
#include "core/overlay/overlay.h"

namespace wayfield::core {
namespace {

/// A site that becomes a vertex of a ring.
struct SnappedVertex {
  /// The value of `t` for a site that replaces the first vertex of the edge.
  static constexpr double kReplacesOrigin = -1;

  std::size_t edge_index;
  double t;  ///< The parameter of the site's projection onto the edge.
  Point site;

  friend auto operator<=>(const SnappedVertex&, const SnappedVertex&) = default;
};

/// Appends a SnappedVertex for each vertex of `region` within `tolerance` of `site` or, if there is
/// none, one for the nearest edge within `tolerance`. Returns true if any was appended.
bool snap_site(const Region& region, Point site, double tolerance,
               std::vector<SnappedVertex>& snapped_vertices) {
  const std::size_t initial_count = snapped_vertices.size();
  std::optional<std::pair<double, std::size_t>> nearest;  // Squared distance and edge index.
  region.for_each_edge_near({site, site}, tolerance, [&](std::size_t edge_index) {
    const Segment& edge = region.edges()[edge_index];
    if (distance(edge.from, site) <= tolerance) {
      snapped_vertices.push_back({edge_index, SnappedVertex::kReplacesOrigin, site});
    }
    const std::pair candidate{squared_distance(edge.canonical(), site), edge_index};
    if (candidate.first <= tolerance * tolerance && (!nearest || candidate < *nearest)) {
      nearest = candidate;
    }
  });
  if (snapped_vertices.size() == initial_count && nearest) {
    const std::size_t edge_index = nearest->second;
    snapped_vertices.push_back(
        {edge_index, project_parameter(region.edges()[edge_index], site), site});
  }
  return snapped_vertices.size() > initial_count;
}

MultiPolygon insert_snapped_vertices(MultiPolygon polygons,
                                     std::vector<SnappedVertex> snapped_vertices) {
  if (snapped_vertices.empty()) return polygons;
  std::sort(snapped_vertices.begin(), snapped_vertices.end());
  auto next = snapped_vertices.begin();
  std::size_t edge_index = 0;
  const auto is_next_on_edge = [&] {
    return next != snapped_vertices.end() && next->edge_index == edge_index;
  };
  for (Polygon& polygon : polygons) {
    for (Ring& ring : polygon.rings) {
      Ring snapped_ring;
      for (const Point vertex : ring) {
        if (!is_next_on_edge() || next->t != SnappedVertex::kReplacesOrigin) {
          snapped_ring.push_back(vertex);
        }
        for (; is_next_on_edge(); ++next) snapped_ring.push_back(next->site);
        ++edge_index;
      }
      ring = std::move(snapped_ring);
    }
  }
  repair_in_place(polygons);
  return polygons;
}

}  // namespace

MultiPolygon compute_convex_hull_polygon(std::span<const Point> sites, double tolerance) {
  Ring hull = convex_hull(std::vector(sites.begin(), sites.end()));
  const Box box = bounds(hull);
  if (hull.size() < 3 || signed_area(hull) <= tolerance * distance(box.min, box.max)) return {};
  return {{{std::move(hull)}}};
}

SnappedBoundary snap_boundary_to_sites(const Region& region, std::span<const Point> sites,
                                       double tolerance, const CancellationToken& cancellation) {
  const PointInPolygonIndex locator(region.polygons());
  std::vector<SnappedVertex> snapped_vertices;
  std::vector<Point> interior_sites;
  for (const Point site : sites) {
    cancellation.throw_if_cancelled();
    if (snap_site(region, site, tolerance, snapped_vertices)) continue;
    if (locator.locate(site) != Location::outside) interior_sites.push_back(site);
  }
  return {insert_snapped_vertices(region.polygons(), std::move(snapped_vertices)),
          std::move(interior_sites)};
}

Triangulation triangulate_with_snapping(const Region& region, std::span<const Point> sites,
                                        double tolerance, const CancellationToken& cancellation) {
  const SnappedBoundary boundary = snap_boundary_to_sites(region, sites, tolerance, cancellation);
  return triangulate(boundary.polygons, boundary.interior_sites, cancellation);
}

double min_angle_degrees(const Triangle& triangle) {
  double min_radians = std::numbers::pi;
  for (std::size_t i = 0; i < 3; ++i) {
    const Point u = triangle[(i + 1) % 3] - triangle[i];
    const Point v = triangle[(i + 2) % 3] - triangle[i];
    min_radians = std::min(min_radians, std::atan2(std::abs(cross(u, v)), dot(u, v)));
  }
  return to_degrees(min_radians);
}

double max_edge_length(const Triangle& triangle) {
  const auto& [a, b, c] = triangle;
  return std::max({distance(a, b), distance(b, c), distance(c, a)});
}

}  // namespace wayfield::core
