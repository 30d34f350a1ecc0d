#include "core/surface/contours.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

namespace wayfield::core {
namespace {

constexpr double kLevelsPerUnit = 1e9;
constexpr double kLevelTolerance = 1 / kLevelsPerUnit;

/// Rounds to a decimal, so that level 3 of the interval 0.1 is 0.3.
double get_level_elevation(std::int64_t level_index, double interval) {
  return std::round(static_cast<double>(level_index) * interval * kLevelsPerUnit) / kLevelsPerUnit;
}

/// Returns the indices of the first and the last level that may intersect `triangle`.
std::pair<double, double> get_level_range(const SurfaceTriangle& triangle, double interval) {
  const auto [min_z, max_z] = std::ranges::minmax(triangle.z);
  return {std::ceil((min_z - 2 * kLevelTolerance) / interval),
          std::floor((max_z + 2 * kLevelTolerance) / interval)};
}

/// Returns the intersection of `triangle` with a level, if that is a segment.
std::optional<Segment> intersect_with_level(const SurfaceTriangle& triangle, double elevation) {
  std::array<double, 3> heights{};
  std::ranges::transform(triangle.z, heights.begin(), [&](double z) {
    return std::abs(z - elevation) <= kLevelTolerance ? 0 : z - elevation;
  });
  std::array<Point, 3> points;
  std::size_t point_count = 0;
  for (std::size_t i = 0; i < 3; ++i) {
    const std::size_t next = (i + 1) % 3;
    if (heights[i] == 0) {
      points[point_count++] = triangle.vertices[i];
    } else if (heights[i] * heights[next] < 0) {
      // Interpolating from the lower vertex gives both triangles of an edge the same point.
      const std::size_t low = heights[i] < 0 ? i : next;
      const std::size_t high = i + next - low;
      points[point_count++] = Segment{triangle.vertices[low], triangle.vertices[high]}.interpolate(
          heights[low] / (heights[low] - heights[high]));
    }
  }
  if (point_count != 2 || points[0] == points[1]) return std::nullopt;
  return Segment{points[0], points[1]}.canonical();
}

/// Removes duplicates from `segments`, and joins them at each point where exactly two meet.
std::vector<Polyline> merge_segments(std::vector<Segment> segments) {
  std::sort(segments.begin(), segments.end());
  segments.erase(std::unique(segments.begin(), segments.end()), segments.end());

  // Endpoint 2s is the start of segment s, and endpoint 2s + 1 is its end.
  std::vector<std::pair<Point, std::size_t>> endpoints;
  endpoints.reserve(2 * segments.size());
  for (const Segment& segment : segments) {
    for (const Point point : {segment.from, segment.to}) {
      endpoints.emplace_back(point, endpoints.size());
    }
  }
  std::sort(endpoints.begin(), endpoints.end());
  constexpr auto kUnlinked = static_cast<std::size_t>(-1);
  std::vector<std::size_t> links(endpoints.size(), kUnlinked);
  for (std::size_t first = 0, last = 0; first < endpoints.size(); first = last) {
    while (last < endpoints.size() && endpoints[last].first == endpoints[first].first) ++last;
    if (last - first != 2) continue;
    links[endpoints[first].second] = endpoints[first + 1].second;
    links[endpoints[first + 1].second] = endpoints[first].second;
  }

  const auto get_point = [&](std::size_t endpoint_index) {
    const Segment& segment = segments[endpoint_index / 2];
    return endpoint_index % 2 == 0 ? segment.from : segment.to;
  };
  std::vector<Polyline> lines;
  std::vector<bool> is_segment_used(segments.size());
  for (const bool is_closed : {false, true}) {
    for (std::size_t start = 0; start < links.size(); ++start) {
      if (is_segment_used[start / 2] || (links[start] != kUnlinked) != is_closed) continue;
      Polyline& line = lines.emplace_back(1, get_point(start));
      for (std::size_t i = start; i != kUnlinked && !is_segment_used[i / 2]; i = links[i ^ 1]) {
        is_segment_used[i / 2] = true;
        line.push_back(get_point(i ^ 1));
      }
    }
  }
  return lines;
}

}  // namespace

double choose_contour_interval(double z_range) {
  constexpr double kMaxPartCount = 20;
  const double min_interval = z_range / kMaxPartCount;
  const double decade = std::pow(10, std::floor(std::log10(min_interval)));
  for (const double factor : {1, 2, 5}) {
    if (factor * decade >= min_interval) return factor * decade;
  }
  return 10 * decade;
}

double count_contour_segments(std::span<const SurfaceTriangle> triangles, double interval) {
  double segment_count = 0;
  for (const SurfaceTriangle& triangle : triangles) {
    const auto [first_level, last_level] = get_level_range(triangle, interval);
    segment_count += last_level - first_level + 1;
  }
  return segment_count;
}

std::vector<Contour> trace_contours(std::span<const SurfaceTriangle> triangles, double interval,
                                    const CancellationToken& cancellation) {
  std::map<std::int64_t, std::vector<Segment>> segments_by_level;
  for (const SurfaceTriangle& triangle : triangles) {
    const auto [first_level, last_level] = get_level_range(triangle, interval);
    for (std::int64_t level = std::llround(first_level); level <= std::llround(last_level);
         ++level) {
      cancellation.throw_if_cancelled();
      if (const auto segment =
              intersect_with_level(triangle, get_level_elevation(level, interval))) {
        segments_by_level[level].push_back(*segment);
      }
    }
  }
  std::vector<Contour> contours;
  for (auto& [level, segments] : segments_by_level) {
    cancellation.throw_if_cancelled();
    for (Polyline& line : merge_segments(std::move(segments))) {
      contours.push_back({level, get_level_elevation(level, interval), std::move(line)});
    }
  }
  return contours;
}

}  // namespace wayfield::core
