#include "core/overlay/linework.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <tuple>
#include <utility>

#include "core/geometry/packed_rtree.h"
#include "core/geometry/point_deduplication.h"
#include "core/overlay/geos.h"
#include "core/overlay/overlay.h"

namespace wayfield::core {
namespace {

/// A spatial index of the segments of several lines, which must outlive it.
class LineSegmentIndex {
 public:
  struct Entry {
    std::size_t line_index;
    std::size_t vertex_index;  ///< Of the start of the segment.
  };

  explicit LineSegmentIndex(std::span<const Polyline> lines) : lines_(lines) {
    for (std::size_t line_index = 0; line_index < lines.size(); ++line_index) {
      for (std::size_t i = 0; i + 1 < lines[line_index].size(); ++i) {
        entries_.push_back({line_index, i});
      }
    }
    rtree_ = PackedRTree::build(entries_, [&](Entry entry) { return bounds(get_segment(entry)); });
  }

  [[nodiscard]] Segment get_segment(Entry entry) const {
    return get_edge(lines_[entry.line_index], entry.vertex_index);
  }

  /// True if `predicate(entry)` is true for a segment within `radius` of `p`.
  template <class Predicate>
  bool query_any(Point p, double radius, Predicate predicate) const {
    return rtree_.query_any(
        [&](const Box& box) { return squared_distance(box, p) <= radius * radius; },
        [&](std::size_t i) {
          return squared_distance(get_segment(entries_[i]), p) <= radius * radius &&
                 predicate(entries_[i]);
        });
  }

  template <class Visit>
  void for_each(Point p, double radius, Visit visit) const {
    query_any(p, radius, [&](Entry entry) {
      visit(entry);
      return false;
    });
  }

 private:
  std::span<const Polyline> lines_;
  std::vector<Entry> entries_;
  PackedRTree rtree_;
};

/// Merges nearby endpoints of `lines`, and adds the distances to `displacements`. Returns the
/// distinct endpoints.
std::vector<Point> merge_endpoints(std::vector<Polyline>& lines, double snap_distance,
                                   std::vector<double>& displacements,
                                   const CancellationToken& cancellation) {
  std::vector<Point> endpoints;
  for (const Polyline& line : lines) endpoints.insert(endpoints.end(), {line.front(), line.back()});
  const std::vector<std::size_t> representatives =
      find_representative_points(endpoints, snap_distance, cancellation);
  std::vector<Point> nodes;
  for (std::size_t i = 0; i < endpoints.size(); ++i) {
    const Point node = endpoints[representatives[i]];
    (i % 2 == 0 ? lines[i / 2].front() : lines[i / 2].back()) = node;
    displacements[i / 2] = std::max(displacements[i / 2], distance(node, endpoints[i]));
    if (representatives[i] == i) nodes.push_back(node);
  }
  return nodes;
}

/// Inserts each of `nodes` into the segments within `snap_distance` of it, and adds the distances
/// to `displacements`.
void insert_nodes(std::vector<Polyline>& lines, std::span<const Point> nodes, double snap_distance,
                  std::vector<double>& displacements, const CancellationToken& cancellation) {
  // For each line: the segment index, the parameter along the segment, and the node.
  std::vector<std::vector<std::tuple<std::size_t, double, Point>>> insertions(lines.size());
  const LineSegmentIndex index(lines);
  for (const Point node : nodes) {
    cancellation.throw_if_cancelled();
    index.for_each(node, snap_distance, [&](LineSegmentIndex::Entry entry) {
      const Segment segment = index.get_segment(entry);
      if (segment.from == node || segment.to == node) return;
      insertions[entry.line_index].emplace_back(entry.vertex_index,
                                                project_parameter(segment, node), node);
    });
  }
  for (std::size_t line_index = 0; line_index < lines.size(); ++line_index) {
    const Polyline original = std::exchange(lines[line_index], {});
    std::ranges::sort(insertions[line_index]);
    auto insertion = insertions[line_index].begin();
    double max_squared_offset = 0;
    for (std::size_t i = 0; i < original.size(); ++i) {
      lines[line_index].push_back(original[i]);
      for (; insertion != insertions[line_index].end() && get<0>(*insertion) == i; ++insertion) {
        const Point node = get<Point>(*insertion);
        lines[line_index].push_back(node);
        max_squared_offset =
            std::max(max_squared_offset, squared_distance(get_edge(original, i), node));
      }
    }
    displacements[line_index] += std::sqrt(max_squared_offset);
  }
}

MultiPolygon extract_faces(std::span<const Polyline> lines) {
  std::vector<geos::GeometryPtr> parts;
  for (const Polyline& line : lines) parts.push_back(geos::from_line(line));
  const geos::GeometryPtr noded = geos::take_ownership(GEOSUnaryUnion_r(
      geos::context(), geos::make_collection(GEOS_MULTILINESTRING, std::move(parts)).get()));
  const GEOSGeometry* const input = noded.get();
  return geos::to_polygons(geos::take_ownership(GEOSPolygonize_r(geos::context(), &input, 1)));
}

/// Returns the distance from the end of `track` to its first third, and the ring that results if
/// the track starts at the nearest point of that third.
ClosedTrack connect_end_to_start(const Polyline& track) {
  const double max_overlap = length(track) / 3;
  std::pair<double, std::size_t> nearest{kInfinity, 0};
  double overlap = 0;
  for (std::size_t i = 0; i + 1 < track.size(); ++i) {
    const Segment segment = get_edge(track, i);
    if (i + 2 == track.size() || overlap > max_overlap) break;
    nearest = std::min(nearest, {squared_distance(segment, track.back()), i});
    overlap += distance(segment.from, segment.to);
  }
  const Segment first_segment = get_edge(track, nearest.second);
  Ring ring(track.begin() + static_cast<std::ptrdiff_t>(nearest.second), track.end());
  ring.front() = first_segment.interpolate(project_parameter(first_segment, track.back()));
  return {std::move(ring), std::sqrt(nearest.first)};
}

}  // namespace

std::vector<LineworkFace> polygonize_linework(std::vector<Polyline> lines, double snap_distance,
                                              const CancellationToken& cancellation) {
  if (lines.empty()) return {};
  const GeosInterruptScope interruptible(cancellation);
  std::vector<double> displacements(lines.size());
  const std::vector<Point> nodes =
      merge_endpoints(lines, snap_distance, displacements, cancellation);
  insert_nodes(lines, nodes, snap_distance, displacements, cancellation);

  // An edge of a face deviates from its line only by the rounding of intersection points.
  const double rounding_tolerance = 1e-3 * snap_distance;
  const LineSegmentIndex index(lines);
  std::vector<LineworkFace> faces;
  for (Polygon& polygon : extract_faces(lines)) {
    cancellation.throw_if_cancelled();
    LineworkFace face;
    double perimeter = 0;
    for (const Ring& ring : polygon.rings) {
      for (std::size_t i = 0; i < ring.size(); ++i) {
        const Segment edge = get_edge(ring, i);
        perimeter += distance(edge.from, edge.to);
        index.for_each(midpoint(edge.from, edge.to), rounding_tolerance, [&](auto entry) {
          face.line_indices.push_back(entry.line_index);
          face.max_displacement = std::max(face.max_displacement, displacements[entry.line_index]);
        });
      }
    }
    if (face.line_indices.empty() || 2 * area(polygon) < snap_distance * perimeter) continue;
    std::ranges::sort(face.line_indices);
    face.line_indices.erase(std::ranges::unique(face.line_indices).begin(),
                            face.line_indices.end());
    face.polygon = std::move(polygon);
    faces.push_back(std::move(face));
  }
  std::ranges::stable_sort(faces, {}, &LineworkFace::line_indices);
  return faces;
}

std::vector<bool> find_attached_lines(std::span<const Polyline> lines, double snap_distance,
                                      const CancellationToken& cancellation) {
  const LineSegmentIndex index(lines);
  std::vector<bool> is_attached(lines.size());
  for (std::size_t i = 0; i < lines.size(); ++i) {
    cancellation.throw_if_cancelled();
    const auto is_other_line = [&](auto entry) { return entry.line_index != i; };
    is_attached[i] = index.query_any(lines[i].front(), snap_distance, is_other_line) &&
                     index.query_any(lines[i].back(), snap_distance, is_other_line);
  }
  return is_attached;
}

std::optional<ClosedTrack> close_track(std::span<const Polyline> segments,
                                       const TrackClosureOptions& options) {
  Polyline track;
  double max_interior_gap = 0;
  for (const Polyline& segment : segments) {
    if (!track.empty() && !segment.empty()) {
      max_interior_gap = std::max(max_interior_gap, distance(track.back(), segment.front()));
    }
    track.append_range(segment);
  }
  if (track.size() < 4) return std::nullopt;

  ClosedTrack closed = connect_end_to_start(track);
  ClosedTrack reversed = connect_end_to_start(Polyline(track.rbegin(), track.rend()));
  if (reversed.max_gap < closed.max_gap) closed = std::move(reversed);
  closed.max_gap = std::max(closed.max_gap, max_interior_gap);
  if (closed.max_gap > std::min(options.max_gap, options.max_gap_fraction * length(track))) {
    return std::nullopt;
  }
  return closed;
}

Polyline simplify_line(std::span<const Point> line, double tolerance) {
  if (line.size() < 3) return {line.begin(), line.end()};
  // GEOS may drop the endpoint of a closed line, and its worst case is quadratic. Both are avoided
  // by simplifying short open sections.
  constexpr std::size_t kMaxSectionEdgeCount = 2000;
  const bool is_closed = line.front() == line.back();
  const std::size_t edge_count =
      std::min(kMaxSectionEdgeCount, is_closed ? line.size() / 2 : line.size());
  Polyline simplified{line.front()};
  for (std::size_t first = 0; first + 1 < line.size(); first += edge_count) {
    const auto section = line.subspan(first, std::min(edge_count + 1, line.size() - first));
    const Polyline vertices = geos::to_vertices(
        geos::take_ownership(
            GEOSSimplify_r(geos::context(), geos::from_line(section).get(), tolerance))
            .get());
    simplified.append_range(vertices | std::views::drop(1));
  }
  return simplified;
}

std::optional<double> estimate_parallel_spacing(std::span<const Segment> segments,
                                                double tolerance) {
  if (segments.empty()) return std::nullopt;
  const auto get_length = [](const Segment& segment) { return distance(segment.from, segment.to); };
  const Segment longest = std::ranges::max(segments, {}, get_length);
  const Point direction = (longest.to - longest.from) * (1 / get_length(longest));
  std::vector<double> offsets;
  for (const Segment& segment : segments) {
    if (std::abs(cross(direction, segment.to - segment.from)) <= tolerance) {
      offsets.push_back(cross(direction, segment.from - longest.from));
    }
  }
  std::ranges::sort(offsets);
  std::vector<double> gaps;
  for (std::size_t i = 1; i < offsets.size(); ++i) {
    if (offsets[i] - offsets[i - 1] > tolerance) gaps.push_back(offsets[i] - offsets[i - 1]);
  }
  if (gaps.empty()) return std::nullopt;
  std::ranges::sort(gaps);
  return gaps[(gaps.size() - 1) / 2];
}

MultiPolygon compute_route_outline(std::span<const Polyline> lines, double margin,
                                   const CancellationToken& cancellation) {
  const GeosInterruptScope interruptible(cancellation);
  MultiPolygon faces = extract_faces(lines);
  for (Polygon& face : faces) face.rings.resize(1);
  const geos::GeometryPtr enclosed =
      geos::take_ownership(GEOSUnaryUnion_r(geos::context(), geos::from_polygons(faces).get()));
  // GEOS draws the arcs of a buffer as chords inside the true circle.
  constexpr int kQuadrantSegmentCount = 4;
  return geos::to_polygons(geos::take_ownership(
      GEOSBuffer_r(geos::context(), enclosed.get(), margin, kQuadrantSegmentCount)));
}

}  // namespace wayfield::core
