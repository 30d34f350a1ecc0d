#include "core/coverage/swaths.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <span>
#include <utility>

#include "core/base/parallel.h"
#include "core/geometry/angle.h"

namespace wayfield::core {
namespace {

/// Evenly spaced horizontal lines. Each is the centerline of a strip.
struct Scanlines {
  double first_y;
  double spacing;
  double strip_half_width;
  int row_count;

  [[nodiscard]] double get_y(int row) const { return first_y + row * spacing; }

  /// Returns the last row at or below `y`, clamped to the valid rows.
  [[nodiscard]] int find_row_below(double y) const {
    return static_cast<int>(std::clamp((y - first_y) / spacing, 0.0, row_count - 1.0));
  }
};

/// Returns the fewest scanlines that span `box` with `layout`, centered on the box.
Scanlines make_centered_scanlines(const Box& box, const SwathLayout& layout) {
  // The margin prevents rounding from adding a row, or from putting one just outside the box.
  constexpr double kRelativeMargin = 1e-7;
  const double height = box.height() * (1 - kRelativeMargin);
  const double strip_count = std::max(1.0, std::ceil(height / layout.spacing));
  const double center_y = box.center().y;
  if (layout.extent == SwathExtent::within) {
    return {center_y - height / 2, height / strip_count, 0, static_cast<int>(strip_count) + 1};
  }
  return {center_y - (strip_count - 1) * layout.spacing / 2, layout.spacing, layout.spacing / 2,
          static_cast<int>(strip_count)};
}

/// Returns the scanlines that span `box` with `layout`, at whole spacings from `anchor_y`.
Scanlines make_anchored_scanlines(const Box& box, double anchor_y, const SwathLayout& layout) {
  const double first_row = std::floor((box.min.y - anchor_y) / layout.spacing);
  const double last_row = std::ceil((box.max.y - anchor_y) / layout.spacing);
  return {anchor_y + first_row * layout.spacing, layout.spacing,
          layout.extent == SwathExtent::within ? 0 : layout.spacing / 2,
          static_cast<int>(last_row - first_row) + 1};
}

/// The x range of a part of a patch within one strip.
struct ScanlineInterval {
  int row;
  double min_x;
  double max_x;
  double min_x_offset = 0;  ///< The y of the patch's point at `min_x`, relative to the scanline.
  double max_x_offset = 0;  ///< The y of the patch's point at `max_x`, relative to the scanline.
};

/// Returns intervals whose union, in each row, is the projection onto x of the intersection of
/// `patch` and the strip, sorted by row and min_x. They are the parts of the scanline inside
/// `patch`, and the edges of `patch` clipped to the strip.
std::vector<ScanlineInterval> compute_scanline_intervals(const Polygon& patch,
                                                         const Scanlines& scanlines) {
  const double half_width = scanlines.strip_half_width;
  std::vector<ScanlineInterval> intervals;
  std::vector<std::pair<int, double>> crossings;  // Row and x.
  for (const Ring& ring : patch.rings) {
    for (std::size_t i = 0; i < ring.size(); ++i) {
      Segment edge = get_edge(ring, i);
      if (edge.from.y > edge.to.y) edge = edge.reversed();
      const auto interpolate_x = [&](double y) {
        if (y <= edge.from.y) return edge.from.x;
        return y >= edge.to.y ? edge.to.x
                              : edge.interpolate((y - edge.from.y) / (edge.to.y - edge.from.y)).x;
      };
      const int last_row = scanlines.find_row_below(edge.to.y + scanlines.spacing);
      for (int row = scanlines.find_row_below(edge.from.y); row <= last_row; ++row) {
        const double y = scanlines.get_y(row);
        if (edge.from.y <= y && y < edge.to.y) crossings.emplace_back(row, interpolate_x(y));
        if (edge.from.y >= y + half_width || edge.to.y <= y - half_width) continue;
        const auto clip_endpoint = [&](double offset) {
          return Point{interpolate_x(y + offset),
                       std::clamp(offset, edge.from.y - y, edge.to.y - y)};
        };
        const auto [left, right] =
            Segment{clip_endpoint(-half_width), clip_endpoint(half_width)}.canonical();
        intervals.push_back({row, left.x, right.x, left.y, right.y});
      }
    }
  }
  std::ranges::sort(crossings);
  for (std::size_t i = 0; i < crossings.size(); i += 2) {
    intervals.push_back({crossings[i].first, crossings[i].second, crossings[i + 1].second});
  }
  std::ranges::sort(intervals, {}, [](const ScanlineInterval& interval) {
    return std::pair(interval.row, interval.min_x);
  });
  return intervals;
}

/// Merges the sorted `intervals` of each row where they overlap or are at most `max_gap` apart.
std::vector<ScanlineInterval> merge_intervals(std::span<const ScanlineInterval> intervals,
                                              double max_gap) {
  std::vector<ScanlineInterval> merged;
  for (const ScanlineInterval& interval : intervals) {
    if (merged.empty() || merged.back().row != interval.row ||
        merged.back().max_x + max_gap < interval.min_x) {
      merged.push_back(interval);
    }
    merged.back().max_x = std::max(merged.back().max_x, interval.max_x);
  }
  return merged;
}

/// Computes one end of a covering `swath`, which is the union of `parts`: the end at max_x if
/// `sign` is 1, and at min_x if it is -1. The y coordinates of the result are relative to the
/// scanline.
SwathEnd compute_swath_end(const ScanlineInterval& swath, std::span<const ScanlineInterval> parts,
                           double sign, const SwathLayout& layout) {
  // A setback is a distance from `extreme_x` toward the middle of the swath. Each endpoint of
  // `parts` limits it, as a function of that point's own setback and its offset from the scanline.
  const double extreme_x = sign > 0 ? swath.max_x : swath.min_x;
  const auto compute_max_setback = [&](auto get_limit) {
    double max_setback = (swath.max_x - swath.min_x) / 2;
    for (const ScanlineInterval& part : parts) {
      max_setback =
          std::min({max_setback, get_limit((extreme_x - part.min_x) * sign, part.min_x_offset),
                    get_limit((extreme_x - part.max_x) * sign, part.max_x_offset)});
    }
    return max_setback;
  };
  // The tool is a disk, so it sweeps points ahead of its center.
  const double endpoint_setback = compute_max_setback([&](double setback, double offset) {
    return setback +
           std::sqrt(std::max(0.0, layout.tool_width * layout.tool_width / 4 - offset * offset));
  });
  // No point may be beyond the line from the apex to the opposite side of the strip at the setback.
  const auto compute_trim = [&](double apex_y) {
    const double max_setback = compute_max_setback([&](double setback, double offset) {
      const double t = (apex_y - offset) / (2 * apex_y);
      return t > 0 ? setback / t : kInfinity;
    });
    return std::pair(std::max(max_setback, endpoint_setback), apex_y);
  };
  const auto [trimmed_setback, apex_offset] =
      std::max(compute_trim(-layout.spacing / 2), compute_trim(layout.spacing / 2));
  return {.endpoint = {extreme_x - endpoint_setback * sign, 0},
          .trimmed_endpoint = {extreme_x - trimmed_setback * sign, 0},
          .apex = {extreme_x, apex_offset}};
}

/// Returns the total length of `swaths`, plus `turn_cost` for each.
double compute_swath_cost(const std::vector<ScanlineInterval>& swaths, double turn_cost) {
  double cost = 0;
  for (const ScanlineInterval& swath : swaths) {
    cost += swath.max_x - swath.min_x + turn_cost;
  }
  return cost;
}

/// A patch in a local frame whose origin is its first vertex and whose x axis is the swath
/// direction.
struct RotatedPatch {
  RotatedPatch(Polygon patch, Point direction)
      : origin(patch.shell().front()), polygon(std::move(patch)) {
    for (Ring& ring : polygon.rings) {
      for (Point& vertex : ring) {
        vertex = {dot(vertex - origin, direction),
                  dot(vertex - origin, perpendicular_ccw(direction))};
      }
    }
    box = bounds(polygon.shell());
  }

  [[nodiscard]] std::vector<ScanlineInterval> compute_swath_intervals(
      const Scanlines& scanlines) const {
    if (box.height() == 0) return {};
    return merge_intervals(compute_scanline_intervals(polygon, scanlines),
                           scanlines.strip_half_width);
  }

  Point origin;
  Polygon polygon;
  Box box;
};

/// Returns the scanlines with the minimum swath cost. For covering swaths it tries several lateral
/// shifts, to avoid a strip that lies mostly outside a long edge.
Scanlines optimize_scanlines(const RotatedPatch& patch, const SwathLayout& layout) {
  constexpr int kShiftCount = 12;
  Scanlines best_scanlines = make_centered_scanlines(patch.box, layout);
  if (layout.extent == SwathExtent::within) return best_scanlines;
  double min_cost =
      compute_swath_cost(patch.compute_swath_intervals(best_scanlines), layout.turn_cost);
  for (int i = 0; i < kShiftCount; ++i) {
    const double shift = layout.spacing * i / kShiftCount;
    const double strip_count = std::ceil((patch.box.height() + shift) / layout.spacing);
    const Scanlines scanlines{patch.box.min.y - shift + layout.spacing / 2, layout.spacing,
                              layout.spacing / 2, std::max(1, static_cast<int>(strip_count))};
    const double cost =
        compute_swath_cost(patch.compute_swath_intervals(scanlines), layout.turn_cost);
    if (cost < min_cost) best_scanlines = scanlines;
    min_cost = std::min(min_cost, cost);
  }
  return best_scanlines;
}

constexpr int kAzimuthStepDegrees = 5;

/// If `patches` are large, reduces each hole to about 12 vertices. The result may be invalid.
MultiPolygon decimate_holes(MultiPolygon patches) {
  constexpr std::size_t kMaxExactVertexCount = 20'000;
  constexpr std::size_t kVerticesPerHole = 12;
  if (vertex_count(patches) <= kMaxExactVertexCount) return patches;
  for (auto& [rings] : patches) {
    for (Ring& hole : std::span(rings).subspan(1)) {
      hole = Ring(std::from_range, std::views::stride(hole, 1 + hole.size() / kVerticesPerHole));
    }
  }
  return patches;
}

}  // namespace

MultiPolygon remove_small_holes(MultiPolygon polygons, double min_diameter) {
  const auto is_small = [&](const Ring& hole) {
    const Box box = bounds(hole);
    return std::max(box.width(), box.height()) < min_diameter;
  };
  for (auto& [rings] : polygons) {
    rings.erase(std::remove_if(rings.begin() + 1, rings.end(), is_small), rings.end());
  }
  return polygons;
}

std::vector<Segment> select_longest_edges(const Ring& ring) {
  constexpr std::size_t kMaxEdgeCount = 12;
  std::vector<Segment> edges;
  edges.reserve(ring.size());
  for (std::size_t i = 0; i < ring.size(); ++i) edges.push_back(get_edge(ring, i));
  std::ranges::stable_sort(edges, {},
                           [](const Segment& edge) { return -distance(edge.from, edge.to); });
  edges.resize(std::min(edges.size(), kMaxEdgeCount));
  return edges;
}

std::vector<Point> generate_candidate_directions(const Polygon& boundary) {
  const std::vector<Segment> edges = select_longest_edges(boundary.shell());
  std::vector<Point> directions(edges.size());
  std::ranges::transform(edges, directions.begin(), unit_direction);
  for (int degrees = 0; degrees < 180; degrees += kAzimuthStepDegrees) {
    directions.push_back(azimuth_to_direction(degrees));
  }
  return directions;
}

std::vector<Swath> generate_swaths(const MultiPolygon& patches, Point direction,
                                   const SwathLayout& layout,
                                   const CancellationToken& cancellation) {
  std::vector<Swath> swaths;
  for (const Polygon& polygon : patches) {
    cancellation.throw_if_cancelled();
    const RotatedPatch patch(polygon, direction);
    if (patch.box.height() == 0) continue;
    const Scanlines scanlines =
        layout.anchor ? make_anchored_scanlines(
                            patch.box, cross(direction, *layout.anchor - patch.origin), layout)
                      : optimize_scanlines(
                            RotatedPatch(decimate_holes({polygon}).front(), direction), layout);
    const std::vector<ScanlineInterval> intervals =
        compute_scanline_intervals(patch.polygon, scanlines);
    auto parts_end = intervals.begin();
    for (const ScanlineInterval& swath : merge_intervals(intervals, scanlines.strip_half_width)) {
      const auto is_after_swath = [&](const ScanlineInterval& interval) {
        return interval.row > swath.row || interval.min_x > swath.max_x;
      };
      const auto parts_begin =
          std::exchange(parts_end, std::find_if(parts_end, intervals.end(), is_after_swath));
      const auto to_world = [&](Point local) {
        return patch.origin +
               (perpendicular_ccw(direction) * (scanlines.get_y(swath.row) + local.y) +
                direction * local.x);
      };
      const auto make_end = [&](double sign) {
        const Point extreme{sign > 0 ? swath.max_x : swath.min_x, 0};
        const auto [endpoint, trimmed_endpoint, apex] =
            layout.extent != SwathExtent::covering
                ? SwathEnd{extreme, extreme, extreme}
                : compute_swath_end(swath, {parts_begin, parts_end}, sign, layout);
        return SwathEnd{to_world(endpoint), to_world(trimmed_endpoint), to_world(apex)};
      };
      swaths.push_back({make_end(-1), make_end(1)});
    }
  }
  return swaths;
}

SwathDirection optimize_swath_direction(const MultiPolygon& patches, const Polygon& boundary,
                                        const SwathLayout& layout,
                                        const CancellationToken& cancellation) {
  constexpr std::size_t kVerticesPerTask = 10'000;
  const SwathLayout covering_layout{layout.spacing, layout.spacing, SwathExtent::covering};
  const std::vector<Point> directions = generate_candidate_directions(boundary);
  std::vector<double> costs(directions.size());
  std::fill(costs.end() - 180 / kAzimuthStepDegrees, costs.end(), layout.skew_cost);
  const MultiPolygon decimated = decimate_holes(patches);
  const auto evaluate_direction = [&](std::size_t i) {
    for (const Polygon& polygon : decimated) {
      cancellation.throw_if_cancelled();
      const RotatedPatch patch(polygon, directions[i]);
      const Scanlines scanlines = make_centered_scanlines(patch.box, covering_layout);
      costs[i] += compute_swath_cost(patch.compute_swath_intervals(scanlines), layout.turn_cost);
    }
  };
  parallel_for(directions.size(), evaluate_direction,
               1 + kVerticesPerTask / (1 + vertex_count(decimated)));
  const auto min_cost = std::ranges::min_element(costs);
  return {directions[min_cost - costs.begin()], *min_cost};
}

}  // namespace wayfield::core
