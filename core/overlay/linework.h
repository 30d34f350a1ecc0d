// Operations on open lines, as drawn in CAD, recorded by a GPS receiver or planned as a route.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/base/cancellation.h"
#include "core/geometry/polygon.h"

namespace wayfield::core {

struct LineworkFace {
  Polygon polygon;
  std::vector<std::size_t> line_indices;  ///< Of the lines on its boundary, ascending.
  double max_displacement = 0;            ///< Of those lines, by snapping.
};

/// Returns the bounded faces of the arrangement of `lines`, which each have two or more vertices.
///
/// Lines are noded where they cross. Endpoints within `snap_distance` of each other are merged, and
/// a segment within `snap_distance` of an endpoint is routed through it. Dangles are ignored, and
/// faces whose mean width is below `snap_distance` are omitted. The faces are valid, do not
/// overlap, and are sorted by `line_indices`.
[[nodiscard]] std::vector<LineworkFace> polygonize_linework(std::vector<Polyline> lines,
                                                            double snap_distance,
                                                            const CancellationToken& cancellation);

/// Returns for each of `lines` whether both endpoints are within `snap_distance` of another line.
[[nodiscard]] std::vector<bool> find_attached_lines(std::span<const Polyline> lines,
                                                    double snap_distance,
                                                    const CancellationToken& cancellation);

struct TrackClosureOptions {
  double max_gap = 20;
  double max_gap_fraction = 0.05;  ///< Of the length of the track.
};

struct ClosedTrack {
  Ring ring;       ///< It may intersect itself.
  double max_gap;  ///< The length of the longest gap that was bridged.
};

/// Joins the consecutive `segments` of a track around an area into a ring. Where the end of the
/// track retraces its start, the overlap is removed. Returns nullopt if a gap exceeds `options`.
[[nodiscard]] std::optional<ClosedTrack> close_track(std::span<const Polyline> segments,
                                                     const TrackClosureOptions& options);

/// Returns the endpoints of `line` and a subset of its other vertices, such that every omitted
/// vertex is within `tolerance` of the result (Douglas-Peucker).
[[nodiscard]] Polyline simplify_line(std::span<const Point> line, double tolerance);

/// Returns the median distance between neighbors among the `segments` that are parallel to the
/// longest one. Segments within `tolerance` of one line count once. Nullopt if there is no pair.
[[nodiscard]] std::optional<double> estimate_parallel_spacing(std::span<const Segment> segments,
                                                              double tolerance);

/// Returns the area that `lines` enclose, without holes, widened by at most `margin`.
[[nodiscard]] MultiPolygon compute_route_outline(std::span<const Polyline> lines, double margin,
                                                 const CancellationToken& cancellation);

}  // namespace wayfield::core
