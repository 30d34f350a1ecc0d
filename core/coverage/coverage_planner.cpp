#include "core/coverage/coverage_planner.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/coverage/line_projection.h"
#include "core/coverage/swaths.h"
#include "core/coverage/uncovered_area.h"
#include "core/geometry/angle.h"
#include "core/navigation/polyanya.h"
#include "core/overlay/inset.h"
#include "core/overlay/overlay.h"
#include "core/tsp/tsp.h"

namespace wayfield::core {
namespace {

using SegmentKind = CoverageSegment::Kind;

double compute_headland_spacing(const CoverageOptions& options) {
  // inset() slightly exceeds its distance, so full-width spacing would leave uncovered slivers.
  constexpr double kMaxSpacingFraction = 0.99;
  return std::min(options.swath_spacing(), kMaxSpacingFraction * options.tool_width);
}

/// Returns the rings of `region` and of its successive insets as closed lines. The first is the
/// outer headland: the exterior ring of `region`.
std::vector<Polyline> generate_headlands(Region region, const CoverageOptions& options,
                                         const CancellationToken& cancellation) {
  const double spacing = compute_headland_spacing(options);
  std::vector<Polyline> headlands;
  for (std::size_t i = 0; i < options.headland_count.value_or(1) && !region.empty(); ++i) {
    if (i > 0) region = inset(region, spacing, cancellation);
    for (const Polygon& polygon : region.polygons()) {
      for (const Ring& ring : polygon.rings) headlands.emplace_back(ring).push_back(ring.front());
    }
  }
  return headlands;
}

/// Returns the part of `configuration_space` that `headlands` leave uncovered: the interior, and
/// small patches between headlands at corners. The smallest patches are omitted, up to 0.1% of the
/// area in total.
MultiPolygon compute_uncovered_interior(std::span<const Polyline> headlands,
                                        const Region& configuration_space,
                                        const CoverageOptions& options,
                                        const CancellationToken& cancellation) {
  constexpr double kMaxOmittedFraction = 0.001;
  const GeosInterruptScope interrupt_scope(cancellation);
  MultiPolygon patches =
      options.headland_count.value_or(1) == 1
          ? buffer_negative(configuration_space.polygons(), options.tool_width / 2)
          : compute_uncovered_area(configuration_space.polygons(), headlands, options.tool_width,
                                   cancellation);
  std::vector<double> areas;
  areas.reserve(patches.size());
  for (const Polygon& patch : patches) areas.push_back(area(patch));
  std::ranges::sort(areas);
  double area_budget = kMaxOmittedFraction * configuration_space.area();
  const auto min_retained_area = std::ranges::find_if(areas, [&](double patch_area) {
    area_budget -= patch_area;
    return area_budget < 0;
  });
  std::erase_if(patches, [&](const Polygon& patch) {
    return min_retained_area == areas.end() || area(patch) < *min_retained_area;
  });
  return patches;
}

/// Returns `configuration_space` without its interior beyond the headlands, apart from a narrow
/// corridor along each of `swaths`. If that would isolate a hole, the interior is kept.
Polygon compute_headland_network(const Polygon& configuration_space, std::span<const Swath> swaths,
                                 Point direction, const CoverageOptions& options,
                                 const CancellationToken& cancellation) {
  const GeosInterruptScope interrupt_scope(cancellation);
  const double corridor_radius = 1e-3 * options.tool_width;
  const double headland_count =
      static_cast<double>(std::max<std::size_t>(1, options.headland_count.value_or(1)));
  const MultiPolygon interior = buffer_negative(
      {configuration_space},
      (headland_count - 1) * compute_headland_spacing(options) + options.tool_width / 2);
  // A swath ends at most half the tool width before the edge of the interior.
  const Point extension = direction * options.tool_width;
  const Point side = perpendicular_ccw(direction) * corridor_radius;
  MultiPolygon corridors;
  for (const auto& [from, to] : swaths) {
    const Point first = from.endpoint - extension;
    const Point last = to.endpoint + extension;
    corridors.push_back({{{first - side, last - side, last + side, first + side}}});
  }
  const MultiPolygon network = difference({configuration_space}, difference(interior, corridors));
  const Region largest({std::ranges::max(
      network, {}, [](const Polygon& part) { return bounds(part.shell()).width(); })});
  const bool is_connected = std::ranges::all_of(configuration_space.rings, [&](const Ring& ring) {
    return largest.locate(ring.front()) != Location::outside;
  });
  return is_connected ? largest.polygons().front() : configuration_space;
}

/// Returns the vertex of the closed `line` that is farthest to the left as seen from `point`.
LineProjection find_left_tangent(const Polyline& line, Point point) {
  std::size_t tangent_index = 0;
  for (std::size_t i = 1; i + 1 < line.size(); ++i) {
    if (orientation(point, line[tangent_index], line[i]) > 0) tangent_index = i;
  }
  return {tangent_index, line[tangent_index]};
}

/// Obstacle headlands for which the path leaves the outer headland, and then returns to it.
struct HeadlandDetour {
  Point departure_point;
  std::vector<std::size_t> headland_indices;
};

struct HeadlandOrder {
  std::vector<HeadlandDetour> detours;
  std::vector<std::size_t> remaining_indices;  ///< Traversed after the outer headland, in order.
};

/// Orders all `headlands` but the outer one by a TSP path from `start`. An obstacle headland begins
/// a detour if it is much farther from the previous obstacle than either is from the exterior ring;
/// the obstacle headlands after it join the latest detour.
HeadlandOrder order_headlands(const std::vector<Polyline>& headlands, const NavMesh& mesh,
                              const MeshLocation& start, bool allows_detours,
                              const CancellationToken& cancellation) {
  if (headlands.size() < 2) return {};
  std::vector<MeshLocation> stops{start};
  for (std::size_t i = 1; i < headlands.size(); ++i) {
    stops.push_back(mesh.locate(project_onto_line(headlands[i], start.point).point));
  }
  const Region shell_region({{{mesh.region().polygons().front().shell()}}});
  HeadlandOrder order;
  Point previous_point = start.point;
  double previous_shell_distance = 0;
  for (const std::size_t index : solve_tsp(mesh, stops, TourType::open_fixed_start, cancellation)) {
    if (index == 0) continue;
    const bool is_exterior_ring = signed_area(headlands[index]) > 0;
    if (is_exterior_ring || !allows_detours) {
      order.remaining_indices.push_back(index);
      continue;
    }
    std::pair<double, Point> closest{kInfinity, {}};
    for (const Point vertex : headlands[index]) {
      cancellation.throw_if_cancelled();
      const Point shell_point = shell_region.closest_boundary_point(vertex);
      closest = std::min(closest, {distance(vertex, shell_point), shell_point});
    }
    const auto [shell_distance, departure_point] = closest;
    if (distance(previous_point, stops[index].point) >
        2 * std::max(shell_distance, previous_shell_distance)) {
      order.detours.push_back({departure_point, {}});
    }
    (order.detours.empty() ? order.remaining_indices : order.detours.back().headland_indices)
        .push_back(index);
    previous_point = stops[index].point;
    previous_shell_distance = shell_distance;
  }
  return order;
}

/// Builds a coverage path segment by segment. Swaths and transits are shortest paths on the mesh,
/// so they cannot leave the configuration space.
class CoveragePathBuilder {
 public:
  /// The order of the work is optimized on `ordering_mesh`, which must cover `mesh`.
  CoveragePathBuilder(const NavMesh& mesh, const NavMesh& ordering_mesh, Point start,
                      const CancellationToken& cancellation)
      : mesh_(mesh),
        ordering_mesh_(ordering_mesh),
        cancellation_(cancellation),
        search_(mesh, cancellation),
        start_(mesh.locate(start)),
        current_(start_) {}

  /// Appends all `headlands`, of which the first must be the outer one.
  void add_headlands(const std::vector<Polyline>& headlands) {
    if (headlands.empty()) return;
    // Among many obstacles, each row would be a detour with a long way back.
    const HeadlandOrder order =
        order_headlands(headlands, ordering_mesh_, ordering_mesh_.locate(start_.point),
                        !has_many_obstacles(), cancellation_);
    add_outer_headland(headlands, order.detours);
    for (const std::size_t index : order.remaining_indices) {
      add_headland_line(enter_headland(headlands[index]));
    }
  }

  /// Appends all `swaths`, ordered and oriented to keep the transits short.
  void add_swaths(std::span<const Swath> swaths, double tool_width) {
    std::vector<Segment> required_segments(swaths.size());
    std::ranges::transform(swaths, required_segments.begin(), [](const Swath& swath) {
      return Segment{swath.from.endpoint, swath.to.endpoint};
    });
    std::vector<Swath> ordered_swaths;
    for (const auto [swath_index, is_reversed] : order_segments(
             ordering_mesh_, current_.point, required_segments, start_.point, cancellation_)) {
      const auto& [from, to] = swaths[swath_index];
      ordered_swaths.push_back(is_reversed ? Swath{to, from} : Swath{from, to});
    }
    for (std::size_t i = 0; i < ordered_swaths.size(); ++i) {
      if (i + 1 < ordered_swaths.size()) {
        shorten_turn(ordered_swaths[i].to, ordered_swaths[i + 1].from, tool_width);
      }
      add_path_to(SegmentKind::transit, ordered_swaths[i].from.endpoint);
      add_path_to(SegmentKind::swath, ordered_swaths[i].to.endpoint);
    }
  }

  /// Appends the transit back to the start, and moves the result out of the builder.
  CoverageRoute close_path() {
    add_path_to(SegmentKind::transit, start_.point);
    return std::move(segments_);
  }

 private:
  [[nodiscard]] bool has_many_obstacles() const { return &ordering_mesh_ != &mesh_; }

  /// Trims the first of the swath ends `a` and `b` for which a straight turn to the other end
  /// sweeps its apex and stays in the configuration space.
  void shorten_turn(SwathEnd& a, SwathEnd& b, double tool_width) const {
    for (const auto& [end, other_endpoint] : {std::pair(&a, b.endpoint), {&b, a.endpoint}}) {
      const Segment turn{end->trimmed_endpoint, other_endpoint};
      if (end->trimmed_endpoint != end->endpoint &&
          squared_distance(turn, end->apex) <= tool_width * tool_width / 4 &&
          mesh_.region().covers(turn)) {
        end->endpoint = end->trimmed_endpoint;
        return;
      }
    }
  }

  /// Appends the shortest path from the current point to `target`, unless they coincide.
  void add_path_to(SegmentKind kind, Point target) {
    const MeshLocation previous = std::exchange(current_, mesh_.locate(target));
    if (previous.point != current_.point) {
      segments_.push_back({kind, search_.find_path(previous, current_)});
    }
  }

  /// Appends a transit to `headland`: to its closest point or, in a row of many obstacles, to its
  /// tangent point, from which the next transit need not go around the obstacle. Returns the
  /// headland as a closed line that begins at that point.
  Polyline enter_headland(const Polyline& headland) {
    const auto [edge_index, entry_point] = has_many_obstacles() && signed_area(headland) < 0
                                               ? find_left_tangent(headland, current_.point)
                                               : project_onto_line(headland, current_.point);
    add_path_to(SegmentKind::transit, entry_point);
    Polyline line{current_.point};
    const std::size_t edge_count = headland.size() - 1;
    for (std::size_t i = 1; i <= edge_count; ++i) {
      line.push_back(headland[(edge_index + i) % edge_count]);
    }
    line.push_back(current_.point);
    return line;
  }

  /// Appends `line`, which must begin at the current point, as a headland segment.
  void add_headland_line(Polyline line) {
    line.erase(std::unique(line.begin(), line.end()), line.end());
    current_ = mesh_.locate(line.back());
    if (line.size() > 1) segments_.push_back({SegmentKind::headland, std::move(line)});
  }

  /// Appends the first of `headlands`, with each of `detours` inserted at its departure point.
  void add_outer_headland(const std::vector<Polyline>& headlands,
                          const std::vector<HeadlandDetour>& detours) {
    const Polyline ring = enter_headland(headlands.front());
    // The key is the edge index, and the distance along that edge.
    std::multimap<std::pair<std::size_t, double>, const HeadlandDetour*> detours_by_position;
    for (const HeadlandDetour& detour : detours) {
      cancellation_.throw_if_cancelled();
      const std::size_t edge_index = project_onto_line(ring, detour.departure_point).edge_index;
      detours_by_position.emplace(
          std::pair(edge_index, distance(ring[edge_index], detour.departure_point)), &detour);
    }
    auto next_vertex = ring.begin() + 1;
    const auto add_vertices_until = [&](Polyline::const_iterator end) {
      Polyline line{current_.point};
      line.insert(line.end(), std::exchange(next_vertex, end), end);
      add_headland_line(std::move(line));
    };
    for (const auto& [position, detour] : detours_by_position) {
      const Point departure_point = mesh_.locate(detour->departure_point).point;
      add_vertices_until(ring.begin() + position.first + 1);
      add_path_to(SegmentKind::headland, departure_point);
      for (const std::size_t index : detour->headland_indices) {
        add_headland_line(enter_headland(headlands[index]));
      }
      add_path_to(SegmentKind::transit, departure_point);
    }
    if (!detours_by_position.empty()) add_path_to(SegmentKind::headland, *next_vertex++);
    add_vertices_until(ring.end());
  }

  const NavMesh& mesh_;
  const NavMesh& ordering_mesh_;
  const CancellationToken& cancellation_;
  PolyanyaSearch search_;
  MeshLocation start_;
  MeshLocation current_;
  CoverageRoute segments_;
};

}  // namespace

MultiPolygon simplify_for_ordering(const Polygon& configuration_space, double tool_width) {
  constexpr std::size_t kMaxRingCount = 50;
  constexpr double kMinHoleDiameterInWidths = 8;
  if (configuration_space.rings.size() <= kMaxRingCount) return {configuration_space};
  return remove_small_holes({configuration_space}, kMinHoleDiameterInWidths * tool_width);
}

CoverageRoute plan_coverage_path(const Polygon& configuration_space, std::optional<Point> start,
                                 const CoverageOptions& options,
                                 const CancellationToken& cancellation) {
  constexpr double kSpacingsPerTurn = 3;
  const Region region({configuration_space});
  const std::vector<Polyline> headlands = generate_headlands(region, options, cancellation);
  // With headlands, the patches are at least half the tool width inside the configuration space, so
  // swaths may extend that far beyond them.
  const MultiPolygon patches = compute_uncovered_interior(headlands, region, options, cancellation);
  const SwathLayout layout{options.tool_width,
                           options.swath_spacing(),
                           headlands.empty() ? SwathExtent::within : SwathExtent::covering,
                           kSpacingsPerTurn * options.swath_spacing(),
                           0,
                           options.swath_anchor};
  const Point direction =
      options.swath_azimuth_degrees
          ? azimuth_to_direction(*options.swath_azimuth_degrees)
          : optimize_swath_direction(patches, configuration_space, layout, cancellation).direction;
  const std::vector<Swath> swaths = generate_swaths(patches, direction, layout, cancellation);

  const NavMesh mesh({options.transit_mode == TransitMode::shortest
                          ? configuration_space
                          : compute_headland_network(configuration_space, swaths, direction,
                                                     options, cancellation)},
                     cancellation);
  const Point first_point = start.value_or(configuration_space.shell().front());
  std::optional<NavMesh> simplified_mesh;
  if (MultiPolygon simplified = simplify_for_ordering(configuration_space, options.tool_width);
      simplified[0].rings.size() < configuration_space.rings.size()) {
    simplified_mesh.emplace(std::move(simplified), cancellation);
  }
  CoveragePathBuilder builder(mesh, simplified_mesh ? *simplified_mesh : mesh, first_point,
                              cancellation);
  builder.add_headlands(headlands);
  builder.add_swaths(swaths, options.tool_width);
  CoverageRoute route = builder.close_path();
  // A start in the interior is off the headland network.
  if (!route.empty() && options.transit_mode == TransitMode::headland &&
      route.front().line.front() != first_point) {
    const Point network_point = route.front().line.front();
    route.insert(route.begin(), {SegmentKind::transit, {first_point, network_point}});
    route.push_back({SegmentKind::transit, {network_point, first_point}});
  }
  return route;
}

}  // namespace wayfield::core
