#include "core/partition/polygon_partition.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>
#include <queue>
#include <tuple>
#include <utility>

#include "core/base/parallel.h"
#include "core/overlay/overlay.h"
#include "core/overlay/polygon_clip.h"
#include "core/partition/capacity_constrained_diagram.h"
#include "core/partition/connectivity_repair.h"
#include "core/sampling/uniform.h"
#include "core/voronoi/lloyd.h"

namespace wayfield::core {
namespace {

/// The relative area error that a part may have, to avoid a sliver in another component.
constexpr double kRelativeAreaTolerance = 1e-6;

/// The parts into which one component (one polygon of the input) is divided.
struct PartAllocation {
  std::vector<std::size_t> part_indices;
  std::vector<double> target_areas;  ///< One per part, or empty if the areas are unconstrained.

  void add_part(std::size_t part_index, double target_area) {
    part_indices.push_back(part_index);
    target_areas.push_back(target_area);
  }
};

std::vector<MultiPolygon> partition_component(const Polygon& component, PartAllocation allocation,
                                              Seed seed, const CancellationToken& cancellation) {
  const std::size_t part_count = allocation.part_indices.size();
  if (part_count == 1) return {{component}};
  const Region region({component});
  const CellIntegrator integrator(region, cancellation);
  RandomGenerator random(seed);
  std::vector<Point> sites =
      UniformSampler(integrator.triangles()).sample_points(part_count, random);
  if (sites.size() < part_count) return {{component}};
  sites = run_lloyd_relaxation(integrator, std::move(sites), {}, cancellation);

  std::vector<double>& target_areas = allocation.target_areas;
  const double allocated_area = std::ranges::fold_left(target_areas, 0.0, std::plus());
  for (double& target_area : target_areas) target_area *= region.area() / allocated_area;
  const VoronoiDiagram diagram =
      target_areas.empty() ? VoronoiDiagram(sites, {integrator.clip_box(), 0}, cancellation)
                           : solve_capacity_constrained_diagram(integrator, std::move(sites),
                                                                target_areas, cancellation);
  std::vector<MultiPolygon> parts(part_count);
  const auto clip_cell = [&](std::size_t i) {
    cancellation.throw_if_cancelled();
    parts[i] = clip(region, diagram.get_cell(i), rounding_tolerance(integrator.clip_box()));
  };
  parallel_for(part_count, clip_cell, integrator.compute_grain_size(part_count));
  if (target_areas.empty()) {
    merge_fragments_into_neighbors(parts, cancellation);
  } else {
    repartition_disconnected_parts(parts, cancellation);
  }
  return parts;
}

/// Partitions each component by its allocation. A component with an empty allocation is added to
/// the nearest part.
std::vector<MultiPolygon> partition_components(const MultiPolygon& components,
                                               const std::vector<PartAllocation>& allocations,
                                               std::size_t part_count, Seed seed,
                                               const CancellationToken& cancellation) {
  std::vector<MultiPolygon> parts(part_count);
  for (std::size_t component_index = 0; component_index < components.size(); ++component_index) {
    const PartAllocation& allocation = allocations[component_index];
    if (allocation.part_indices.empty()) continue;
    std::vector<MultiPolygon> component_parts = partition_component(
        components[component_index], allocation, seed.derive(component_index), cancellation);
    for (std::size_t i = 0; i < component_parts.size(); ++i) {
      std::ranges::move(component_parts[i], std::back_inserter(parts[allocation.part_indices[i]]));
    }
  }
  std::vector<Point> part_centers(part_count);
  std::ranges::transform(parts, part_centers.begin(),
                         [](const MultiPolygon& part) { return bounds(part).center(); });
  for (std::size_t component_index = 0; component_index < components.size(); ++component_index) {
    if (!allocations[component_index].part_indices.empty()) continue;
    cancellation.throw_if_cancelled();
    const Polygon& component = components[component_index];
    const Point center = bounds(component.shell()).center();
    const auto nearest = std::ranges::min_element(part_centers, {}, [center](Point part_center) {
      return squared_distance(part_center, center);
    });
    parts[nearest - part_centers.begin()].push_back(component);
  }
  // Components that touched at a point may overlap by a rounding error after their edges are split.
  for (MultiPolygon& part : parts) repair_in_place(part);
  return parts;
}

/// Allocates one part to each component, in order of decreasing area, and then each remaining part
/// to the component with the largest area per part (Adams's apportionment method).
std::vector<PartAllocation> allocate_by_count(const MultiPolygon& components,
                                              std::size_t part_count) {
  std::vector<PartAllocation> allocations(components.size());
  std::vector<double> areas;
  // Each entry has: whether the component has no part yet, its area per part, and its index.
  std::priority_queue<std::tuple<bool, double, std::size_t>> queue;
  for (std::size_t i = 0; i < components.size(); ++i) {
    queue.emplace(true, areas.emplace_back(area(components[i])), i);
  }
  for (std::size_t part_index = 0; part_index < part_count; ++part_index) {
    const std::size_t component_index = std::get<2>(queue.top());
    queue.pop();
    std::vector<std::size_t>& part_indices = allocations[component_index].part_indices;
    part_indices.push_back(part_index);
    queue.emplace(false, areas[component_index] / static_cast<double>(part_indices.size()),
                  component_index);
  }
  return allocations;
}

/// Packs entire parts into the components by first-fit decreasing. Each remaining part is then
/// split across the unallocated areas of consecutive components.
std::vector<PartAllocation> allocate_by_area(const MultiPolygon& components,
                                             const std::vector<double>& target_areas,
                                             const CancellationToken& cancellation) {
  std::vector<PartAllocation> allocations(components.size());
  std::vector<double> free_areas(components.size());
  std::ranges::transform(components, free_areas.begin(),
                         [](const Polygon& component) { return area(component); });
  std::vector<std::size_t> pending_indices(target_areas.size());
  std::ranges::iota(pending_indices, 0);
  std::ranges::stable_sort(pending_indices, std::greater(),
                           [&](std::size_t part_index) { return target_areas[part_index]; });

  for (std::size_t component_index = 0; component_index < components.size(); ++component_index) {
    cancellation.throw_if_cancelled();
    std::vector<std::size_t> oversized_indices;
    for (const std::size_t part_index : pending_indices) {
      if (target_areas[part_index] * (1 - kRelativeAreaTolerance) > free_areas[component_index]) {
        oversized_indices.push_back(part_index);
        continue;
      }
      allocations[component_index].add_part(part_index, target_areas[part_index]);
      free_areas[component_index] -= target_areas[part_index];
    }
    pending_indices = std::move(oversized_indices);
  }

  std::size_t component_index = 0;
  for (const std::size_t part_index : pending_indices) {
    const double area_tolerance = target_areas[part_index] * kRelativeAreaTolerance;
    double remaining_area = target_areas[part_index];
    while (remaining_area > area_tolerance && component_index < components.size()) {
      PartAllocation& allocation = allocations[component_index];
      const double allocated_area = std::min(remaining_area, free_areas[component_index]);
      if (allocated_area > area_tolerance || allocation.part_indices.empty()) {
        allocation.add_part(part_index, allocated_area);
      }
      remaining_area -= allocated_area;
      free_areas[component_index] -= allocated_area;
      if (free_areas[component_index] <= area_tolerance) ++component_index;
    }
  }
  return allocations;
}

}  // namespace

std::vector<MultiPolygon> partition_by_count(const MultiPolygon& polygons, std::size_t part_count,
                                             Seed seed, const CancellationToken& cancellation) {
  return partition_components(polygons, allocate_by_count(polygons, part_count), part_count, seed,
                              cancellation);
}

std::vector<MultiPolygon> partition_by_area(const MultiPolygon& polygons,
                                            std::span<const double> area_weights, Seed seed,
                                            const CancellationToken& cancellation) {
  const double area_per_weight =
      area(polygons) / std::ranges::fold_left(area_weights, 0.0, std::plus());
  std::vector<double> target_areas;
  for (const double weight : area_weights) target_areas.push_back(weight * area_per_weight);
  return partition_components(polygons, allocate_by_area(polygons, target_areas, cancellation),
                              area_weights.size(), seed, cancellation);
}

Point compute_representative_point(const MultiPolygon& part,
                                   const CancellationToken& cancellation) {
  const Region region(part);
  const CellIntegrator integrator(region, cancellation);
  const Ring cell = to_ring(integrator.clip_box());
  const std::optional<Point> point =
      integrator.find_interior_point(cell, integrator.integrate_cell(cell).centroid);
  return point ? *point : point_on_surface(part);
}

}  // namespace wayfield::core
