#include "core/coverage/curved_planner.h"

#include <algorithm>
#include <numbers>
#include <ranges>
#include <utility>

#include "core/coverage/circle_cover.h"
#include "core/coverage/ring_tracer.h"
#include "core/coverage/route_sequencer.h"
#include "core/coverage/swath_fitter.h"
#include "core/coverage/uncovered_area.h"
#include "core/overlay/constructive.h"
#include "core/overlay/overlay.h"

namespace wayfield::core {
namespace {

/// How far the outermost and the inner headlands may deviate from a smooth target, as fractions of
/// the tool width.
constexpr double kOuterTolerance = 0.0005;
constexpr double kInnerTolerance = 0.004;

double compute_total_length(std::span<const CoverageRoute> routes) {
  double sum = 0;
  for (const CoverageRoute& route : routes) {
    for (const CoverageSegment& segment : route) sum += length(segment.line);
  }
  return sum;
}

SwathLayout make_swath_layout(const CoverageOptions& options, double turn_radius) {
  // Headlands bulge at corners. Against an edge, each bulge appears to cost a turn of its own.
  constexpr double kSkewCostInTurns = 4;
  const double turn_cost = std::numbers::pi * turn_radius + options.swath_spacing();
  return {.tool_width = options.tool_width,
          .spacing = options.swath_spacing(),
          .extent = SwathExtent::spanning,
          .turn_cost = turn_cost,
          .skew_cost = kSkewCostInTurns * turn_cost,
          .anchor = options.swath_anchor};
}

class CurvedPlanner {
 public:
  CurvedPlanner(const Polygon& configuration_space, const CoverageOptions& options,
                const Vehicle& vehicle, const CancellationToken& cancellation)
      : configuration_space_(configuration_space),
        options_(options),
        cancellation_(cancellation),
        radius_(vehicle.turn_radius),
        headland_spacing_(
            std::min(options.swath_spacing(), (1 - 4 * kInnerTolerance) * options.tool_width)),
        layout_(make_swath_layout(options, radius_)),
        planner_(configuration_space, vehicle, cancellation),
        outer_tolerance_(std::max(kOuterTolerance * options.tool_width, 2 * planner_.margin())),
        inset_space_(buffer_negative(planner_.region().polygons(), outer_tolerance_)) {}

  std::vector<CoverageRoute> plan_routes(std::optional<Point> start) {
    if (inset_space_.empty()) return {};
    const MultiPolygon outer_target =
        simplify_polygons(fill_swerved_holes(inset_space_), outer_tolerance_ / 2);
    const std::size_t required_count = count_required_headlands(outer_target);
    const std::size_t headland_count = options_.headland_count.value_or(required_count);
    add_headlands(outer_target, headland_count);
    if (headlands_.empty() && !planner_.vehicle().can_reverse) return {};
    if (options_.transit_mode == TransitMode::headland) {
      const auto inner_count = static_cast<double>(std::max(headland_count, required_count) - 1);
      planner_.set_avoided_region(
          buffer_negative(outer_target, inner_count * headland_spacing_ + options_.tool_width / 2));
    }
    if (start && !planner_.contains(*start)) start = Region(inset_space_).closest_point(*start);
    return plan_interior(start);
  }

 private:
  [[nodiscard]] MultiPolygon fill_swerved_holes(const MultiPolygon& polygons) const {
    return remove_small_holes(polygons, kSwerveDiameterInRadii * radius_);
  }

  [[nodiscard]] SwathDirection select_direction(const MultiPolygon& patches) const {
    if (options_.swath_azimuth_degrees) {
      return {azimuth_to_direction(*options_.swath_azimuth_degrees), 0};
    }
    return optimize_swath_direction(patches, configuration_space_, layout_, cancellation_);
  }

  /// Returns the number of headlands that leaves room for a U-turn to either side at most of the
  /// swath ends. The others are trimmed, or turn to one side only.
  [[nodiscard]] std::size_t count_required_headlands(const MultiPolygon& polygons) const {
    constexpr double kSwathEndFraction = 0.85;
    const Point direction = select_direction(polygons).direction;
    // For each edge, the sine of its angle to the tool, and its extent across the swaths.
    std::vector<std::pair<double, double>> edges;
    double total_extent = 0;
    for (const Polygon& polygon : simplify_polygons(polygons, radius_ / 4)) {
      for (const Ring& ring : polygon.rings) {
        for (std::size_t i = 0; i < ring.size(); ++i) {
          const Segment edge = get_edge(ring, i);
          edges.emplace_back(std::abs(dot(direction, unit_direction(edge))),
                             std::abs(cross(direction, edge.to - edge.from)));
          total_extent += edges.back().second;
        }
      }
    }
    std::ranges::sort(edges);
    double remaining_extent = kSwathEndFraction * total_extent;
    double sine = 0;
    for (const auto& [edge_sine, extent] : edges) {
      if (remaining_extent > 0) sine = edge_sine;
      remaining_extent -= extent;
    }
    // At an oblique edge, the swath overshoots the headland, and one turning circle is farther out.
    const double half_width = options_.tool_width / 2;
    const double depth = radius_ * (1 + sine) + half_width * sine;
    return 1 + static_cast<std::size_t>(
                   std::ceil(std::max(0.0, depth - half_width) / headland_spacing_));
  }

  /// Traces `target`, and then repeatedly what the previous headlands leave of it. With a count of
  /// 0, the outermost headlands are still traced, for transits.
  void add_headlands(MultiPolygon target, std::size_t headland_count) {
    // An inner headland that is mostly turns is less productive than swaths.
    constexpr double kMinTrackedFraction = 0.6;
    for (std::size_t level = 0; !target.empty(); ++level) {
      MultiPolygon buffers;
      for (CurvedPath& path : trace_rings(Region(target), planner_, options_.tool_width,
                                          level == 0 ? 0 : kMinTrackedFraction, cancellation_)) {
        if (headland_count > 0) {
          headland_lines_.push_back(linearize_coarsely(path, radius_));
        }
        if (level + 1 < headland_count) {
          buffers.append_range(buffer_line(headland_lines_.back(), headland_spacing_));
        }
        headlands_.push_back({std::move(path), level == 0, headland_count > 0});
      }
      if (buffers.empty()) break;
      target =
          simplify_polygons(difference(target, buffers), kInnerTolerance * options_.tool_width);
      // A headland around a small or thin remainder would mostly cover the same area twice.
      std::erase_if(target, [&](const Polygon& polygon) {
        return area(polygon) <
               std::max(radius_ * radius_, length(polygon.shell()) * headland_spacing_ / 8);
      });
    }
  }

  [[nodiscard]] std::vector<Pose> sample_headland_poses() const {
    std::vector<Pose> poses;
    const double pose_spacing = std::max(radius_, options_.tool_width / 4);
    for (const Headland& headland : headlands_) {
      const auto count = static_cast<std::size_t>(std::ceil(length(headland.path) / pose_spacing));
      for (const CurvedPath& part : split_path(headland.path, count)) {
        poses.push_back(part.front().from);
      }
    }
    return poses;
  }

  [[nodiscard]] std::vector<CoverageRoute> plan_interior(std::optional<Point> start) const {
    constexpr double kMaxOmittedFraction = 0.005;
    constexpr double kMinCircleGain = 0.0025;  // Of the area of the field.
    constexpr double kMinCellSaving = 0.03;
    const double spacing = options_.swath_spacing();
    MultiPolygon patches =
        compute_unworked_area(inset_space_, headland_lines_, options_.tool_width, cancellation_);
    const double interior_area = area(patches);
    // A small patch, as in a corner or between two headlands, need not share the main direction.
    const auto small_range = std::ranges::stable_partition(patches, [&](const Polygon& patch) {
      return area(patch) > std::min(interior_area / 2, 4 * layout_.turn_cost * spacing);
    });
    const MultiPolygon small_patches(small_range.begin(), small_range.end());
    patches.erase(small_range.begin(), small_range.end());

    const bool has_headlands = !headland_lines_.empty();
    SwathLayout layout = layout_;
    if (!has_headlands) layout.extent = SwathExtent::within;
    const SwathFitter fitter(planner_, layout, sample_headland_poses(), cancellation_);
    const NavMesh mesh(simplify_for_ordering(configuration_space_, options_.tool_width),
                       cancellation_);
    const bool is_direction_fixed = options_.swath_azimuth_degrees || !has_headlands;
    const auto plan_cells = [&](std::span<const SwathCell> cells) {
      const double max_omitted_area = kMaxOmittedFraction * area(inset_space_);
      const std::vector<CurvedPath> swaths =
          fitter.cover_cells(cells, small_patches, is_direction_fixed, max_omitted_area);
      std::vector<Headland> headlands = headlands_;
      if (!options_.headland_count) {
        std::vector<Polyline> lines = headland_lines_;
        for (const CurvedPath& swath : swaths) lines.push_back(linearize_coarsely(swath, radius_));
        for (CurvedPath& circle : cover_with_circles(
                 lines, planner_, options_.tool_width,
                 kMinCircleGain *
                     (area(inset_space_) + planner_.region().perimeter() * options_.tool_width / 2),
                 cancellation_)) {
          headlands.push_back({std::move(circle), false, true});
        }
      }
      return sequence_routes(headlands, swaths, start, spacing, planner_, mesh, cancellation_);
    };
    const auto [direction, cost] = select_direction(patches);
    std::vector<CoverageRoute> routes = plan_cells(std::array{SwathCell{patches, direction}});
    // The turns between two cells would be in the interior.
    if (is_direction_fixed || options_.transit_mode == TransitMode::headland) return routes;

    // The estimate omits transits, so it only selects the decompositions that are worth planning.
    const double min_saving = kMinCellSaving * compute_total_length(routes);
    const CellDecomposition decomposition =
        decompose_into_cells(fill_swerved_holes(patches), layout_, min_saving / 3, cancellation_);
    if (decomposition.cells.size() < 2 || cost - decomposition.cost < min_saving / 2) return routes;
    std::vector<CoverageRoute> cell_routes = plan_cells(decomposition.cells);
    const double saving = compute_total_length(routes) - compute_total_length(cell_routes);
    return saving > min_saving ? std::move(cell_routes) : std::move(routes);
  }

  const Polygon& configuration_space_;
  const CoverageOptions& options_;
  const CancellationToken& cancellation_;
  double radius_;
  double headland_spacing_;
  SwathLayout layout_;
  LocalPlanner planner_;
  double outer_tolerance_;
  MultiPolygon inset_space_;  ///< Leaves room for `outer_tolerance_` to the boundary.
  std::vector<Headland> headlands_;
  std::vector<Polyline> headland_lines_;  ///< Of the worked headlands.
};

}  // namespace

std::vector<CoverageRoute> plan_curved_routes(const Polygon& configuration_space,
                                              std::optional<Point> start,
                                              const CoverageOptions& options,
                                              const Vehicle& vehicle,
                                              const CancellationToken& cancellation) {
  // With the extra radius, a curvature that is estimated from the vertices is within the bound too.
  constexpr double kRadiusFactor = 1.001;
  const GeosInterruptScope interrupt_scope(cancellation);
  // Near the origin, rounding errors stay far below the tolerance of the steering functions.
  constexpr double kOriginGridSize = 4096;
  const Point center = bounds(configuration_space.shell()).center() * (1 / kOriginGridSize);
  const Point origin = Point{std::trunc(center.x), std::trunc(center.y)} * kOriginGridSize;
  GeometryCollection local{{configuration_space}, {}, {}};
  transform_vertices(local, [&](Point point) { return point - origin; });
  if (start) start = *start - origin;
  CoverageOptions local_options = options;
  if (options.swath_anchor) local_options.swath_anchor = *options.swath_anchor - origin;

  std::vector<CoverageRoute> routes =
      CurvedPlanner(local.polygons.front(), local_options,
                    {kRadiusFactor * vehicle.turn_radius, vehicle.can_reverse}, cancellation)
          .plan_routes(start);
  for (CoverageSegment& segment : std::views::join(routes)) {
    for (Point& vertex : segment.line) vertex = vertex + origin;
  }
  return routes;
}

}  // namespace wayfield::core
