#include "core/triangulation/breaklines.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "core/geometry/point_deduplication.h"
#include "core/overlay/polygon_clip.h"
#include "core/triangulation/constrained_edges.h"
#include "core/triangulation/snapped_triangulation.h"

namespace wayfield::core {
namespace {

bool is_within_distance(const Segment& segment, Point point, double max_distance) {
  return squared_distance(segment.canonical(), point) <= max_distance * max_distance;
}

template <class Value>
void sort_and_deduplicate(std::vector<Value>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

/// Splits segments until no two intersect properly.
class BreaklineNoder {
 public:
  BreaklineNoder(std::span<const BreaklineSegment> segments, const CancellationToken& cancellation)
      : segments_(segments.begin(), segments.end()), cancellation_(cancellation) {}

  /// Moves the endpoints to the nodes within `tolerance`, and splits the segments at the others.
  /// The nodes are, by priority: sites, endpoints, and the vertices and crossings of the boundary.
  void snap_to_vertices(const Region& region, std::span<const Point> sites, double tolerance) {
    const PackedRTree rtree = build_rtree();
    std::vector<Point> points;
    std::vector<SplitRequest> requests;
    const auto add_point = [&](Point point, bool is_endpoint) {
      cancellation_.throw_if_cancelled();
      const std::size_t initial_count = requests.size();
      rtree.for_each([&](const Box& box) { return box.expanded_by(tolerance).contains(point); },
                     [&](std::size_t segment_index) {
                       if (is_within_distance(get_segment(segment_index), point, tolerance)) {
                         requests.push_back({segment_index, points.size()});
                       }
                     });
      if (is_endpoint || requests.size() > initial_count) points.push_back(point);
    };
    for (const Point site : sites) add_point(site, false);
    const std::size_t site_count = points.size();
    for (const BreaklineSegment& segment : segments_) {
      add_point(segment.from.point, true);
      add_point(segment.to.point, true);
    }
    for (const Segment& edge : region.edges()) add_point(edge.from, false);
    for (const Point crossing : find_boundary_crossings(region, tolerance)) {
      add_point(crossing, false);
    }

    merge_points(points, site_count, tolerance);
    for (std::size_t i = 0; i < segments_.size(); ++i) {
      segments_[i].from.point = points[site_count + 2 * i];
      segments_[i].to.point = points[site_count + 2 * i + 1];
    }
    split_segments(requests, points);
  }

  /// Splits the segments that intersect properly. A crossing is merged into an endpoint or an
  /// earlier crossing within `tolerance`. Returns false if there was no crossing.
  bool split_at_crossings(double tolerance) {
    const PackedRTree rtree = build_rtree();
    std::vector<Point> points = list_endpoints();
    const std::size_t endpoint_count = points.size();
    std::vector<SplitRequest> requests;
    for (std::size_t index = 0; index < segments_.size(); ++index) {
      cancellation_.throw_if_cancelled();
      const Segment segment = get_segment(index);
      rtree.for_each([&](const Box& box) { return may_intersect(segment, box); },
                     [&](std::size_t other_index) {
                       const Segment other = get_segment(other_index);
                       if (other_index <= index || !intersects_properly(segment, other)) return;
                       requests.insert(requests.end(),
                                       {{index, points.size()}, {other_index, points.size()}});
                       points.push_back(segment_intersection(segment, other));
                     });
    }
    if (requests.empty()) return false;
    merge_points(points, endpoint_count, tolerance);
    split_segments(requests, points);
    return true;
  }

  /// Includes segments of zero length, whose elevations still apply to their node.
  [[nodiscard]] const std::vector<BreaklineSegment>& segments() const { return segments_; }

  [[nodiscard]] std::vector<Point> list_endpoints() const {
    std::vector<Point> endpoints;
    for (const BreaklineSegment& segment : segments_) {
      endpoints.insert(endpoints.end(), {segment.from.point, segment.to.point});
    }
    sort_and_deduplicate(endpoints);
    return endpoints;
  }

 private:
  struct SplitRequest {
    std::size_t segment_index;
    std::size_t point_index;
  };

  [[nodiscard]] Segment get_segment(std::size_t index) const {
    return segments_[index].to_segment();
  }

  [[nodiscard]] PackedRTree build_rtree() const {
    return PackedRTree::build(
        segments_, [](const BreaklineSegment& segment) { return bounds(segment.to_segment()); });
  }

  /// Omits the crossings that snapping resolves, because an endpoint is near the other segment.
  [[nodiscard]] std::vector<Point> find_boundary_crossings(const Region& region,
                                                           double tolerance) const {
    const auto has_endpoint_near = [&](const Segment& a, const Segment& b) {
      return is_within_distance(b, a.from, tolerance) || is_within_distance(b, a.to, tolerance);
    };
    std::vector<Point> crossings;
    for (const BreaklineSegment& breakline : segments_) {
      const Segment segment = breakline.to_segment();
      region.for_each_edge_near(segment, 0, [&](std::size_t edge_index) {
        const Segment& edge = region.edges()[edge_index];
        if (intersects_properly(segment, edge) && !has_endpoint_near(segment, edge) &&
            !has_endpoint_near(edge, segment)) {
          crossings.push_back(segment_intersection(segment, edge));
        }
      });
    }
    return crossings;
  }

  /// Moves each of `points`, except the first `fixed_count`, to an earlier one within `tolerance`.
  void merge_points(std::vector<Point>& points, std::size_t fixed_count, double tolerance) const {
    const std::vector<std::size_t> representatives =
        find_representative_points(points, tolerance, cancellation_);
    for (std::size_t i = fixed_count; i < points.size(); ++i) {
      points[i] = points[representatives[i]];
    }
  }

  void split_segments(std::span<const SplitRequest> requests, std::span<const Point> points) {
    std::vector<std::tuple<std::size_t, double, Point>> splits;  // Segment index, t and position.
    for (const auto& [segment_index, point_index] : requests) {
      const Segment segment = get_segment(segment_index);
      const Point point = points[point_index];
      const double t = project_parameter(segment, point);
      if (t > 0 && t < 1) splits.emplace_back(segment_index, t, point);
    }
    sort_and_deduplicate(splits);

    std::vector<BreaklineSegment> parts;
    auto split = splits.begin();
    for (std::size_t index = 0; index < segments_.size(); ++index) {
      const BreaklineSegment& segment = segments_[index];
      ElevationPoint start = segment.from;
      for (; split != splits.end() && std::get<0>(*split) == index; ++split) {
        const auto& [segment_index, t, point] = *split;
        const ElevationPoint end{point, std::lerp(segment.from.z, segment.to.z, t)};
        parts.push_back({std::exchange(start, end), end, segment.line_index});
      }
      parts.push_back({start, segment.to, segment.line_index});
    }
    segments_ = std::move(parts);
  }

  std::vector<BreaklineSegment> segments_;
  const CancellationToken& cancellation_;
};

/// Returns the endpoints of `segments` that have an elevation and that `region` covers.
std::vector<BreaklineNode> collect_nodes(std::span<const BreaklineSegment> segments,
                                         const Region& region) {
  std::vector<std::tuple<Point, double, std::size_t>> endpoints;  // Position, z and line index.
  for (const BreaklineSegment& segment : segments) {
    for (const auto& [point, z] : {segment.from, segment.to}) {
      if (!std::isnan(z)) endpoints.emplace_back(point, z, segment.line_index);
    }
  }
  std::sort(endpoints.begin(), endpoints.end());
  std::vector<BreaklineNode> nodes;
  for (const auto& [point, z, line_index] : endpoints) {
    const BreaklineNode::Elevation elevation{z, line_index};
    if (nodes.empty() || nodes.back().point != point) nodes.push_back({point, elevation, {}});
    nodes.back().highest = elevation;
  }
  std::erase_if(nodes, [&](const BreaklineNode& node) {
    return region.locate(node.point) == Location::outside;
  });
  return nodes;
}

}  // namespace

BreaklineTriangulation triangulate_with_breaklines(const Region& region,
                                                   std::span<const Point> sites,
                                                   std::span<const BreaklineSegment> breaklines,
                                                   double tolerance,
                                                   const CancellationToken& cancellation) {
  constexpr int kMaxNodingIterationCount = 20;
  BreaklineTriangulation result;
  if (breaklines.empty() || region.empty()) {
    result.triangles = triangulate_with_snapping(region, sites, tolerance, cancellation).triangles;
    return result;
  }

  BreaklineNoder noder(breaklines, cancellation);
  noder.snap_to_vertices(region, sites, tolerance);
  // Later iterations remove the crossings that moving the segments to the nodes has created.
  const double min_tolerance = std::min(tolerance, rounding_tolerance(region.bounds()));
  for (int iteration = 0; noder.split_at_crossings(iteration == 0 ? tolerance : min_tolerance);) {
    if (++iteration == kMaxNodingIterationCount) {
      throw Error(TR_NOOP("The breaklines still cross after %1 noding iterations. Remove nearly "
                          "coincident lines, or change the snapping tolerance."),
                  iteration);
    }
  }

  std::vector<Point> vertices = noder.list_endpoints();
  vertices.append_range(sites);
  sort_and_deduplicate(vertices);
  SnappedBoundary boundary = snap_boundary_to_sites(region, vertices, tolerance, cancellation);
  const Region snapped_region(std::move(boundary.polygons));
  if (snapped_region.empty()) return result;

  std::vector<Segment> edges;
  for (const BreaklineSegment& breakline : noder.segments()) {
    cancellation.throw_if_cancelled();
    const Segment edge = breakline.to_segment();
    if (edge.from == edge.to) continue;
    const Point center = midpoint(edge.from, edge.to);
    if (snapped_region.covers(edge)) {
      edges.push_back(edge);
      result.enforced_segments.push_back(breakline);
    } else if (snapped_region.locate(center) == Location::inside &&
               distance(center, snapped_region.closest_boundary_point(center)) > tolerance) {
      result.omitted_segments.push_back(breakline);
    }
  }
  result.nodes = collect_nodes(noder.segments(), snapped_region);
  result.triangles = triangulate_with_edges(snapped_region.polygons(), boundary.interior_sites,
                                            edges, cancellation)
                         .triangles;
  return result;
}

const BreaklineNode* find_breakline_node(std::span<const BreaklineNode> nodes, Point point) {
  const auto node = std::ranges::lower_bound(nodes, point, {}, &BreaklineNode::point);
  return node != nodes.end() && node->point == point ? &*node : nullptr;
}

}  // namespace wayfield::core
