#include "core/partition/connectivity_repair.h"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <utility>

#include "core/overlay/fill_rule.h"
#include "core/partition/adjacency.h"
#include "core/partition/polygon_bisection.h"

namespace wayfield::core {
namespace {

/// A set of part indices.
using PartGroup = std::set<std::size_t>;

/// The adjacency graph of the individual polygons of all parts.
struct FragmentGraph {
  explicit FragmentGraph(const std::vector<MultiPolygon>& parts) : part_fragments(parts.size()) {
    for (std::size_t part_index = 0; part_index < parts.size(); ++part_index) {
      for (const Polygon& polygon : parts[part_index]) {
        part_fragments[part_index].push_back(fragments.size());
        fragments.push_back({polygon});
        part_indices.push_back(part_index);
      }
    }
    adjacency_lists = compute_adjacency(fragments);
  }

  /// Returns the parts on a shortest path between two fragments, by breadth-first search.
  [[nodiscard]] PartGroup find_parts_between(std::size_t from_index, std::size_t to_index) const {
    std::map<std::size_t, std::size_t> predecessors{{from_index, from_index}};
    std::vector<std::size_t> queue{from_index};
    for (std::size_t i = 0; i < queue.size() && !predecessors.contains(to_index); ++i) {
      for (const Adjacency& adjacency : adjacency_lists[queue[i]]) {
        if (predecessors.emplace(adjacency.neighbor_index, queue[i]).second) {
          queue.push_back(adjacency.neighbor_index);
        }
      }
    }
    PartGroup group;
    for (std::size_t index = to_index; index != from_index && predecessors.contains(index);
         index = predecessors[index]) {
      group.insert(part_indices[index]);
    }
    return group;
  }

  /// Returns `group` with the additional parts that connect the fragments of each of its members.
  [[nodiscard]] PartGroup add_connecting_parts(PartGroup group) const {
    for (std::vector<std::size_t> stack(group.begin(), group.end()); !stack.empty();) {
      const std::vector<std::size_t>& fragment_indices = part_fragments[stack.back()];
      stack.pop_back();
      for (std::size_t i = 1; i < fragment_indices.size(); ++i) {
        for (const std::size_t part_index :
             find_parts_between(fragment_indices[i], fragment_indices[i - 1])) {
          if (group.insert(part_index).second) stack.push_back(part_index);
        }
      }
    }
    return group;
  }

  /// Returns `group` with all parts that are adjacent to it.
  [[nodiscard]] PartGroup add_adjacent_parts(const PartGroup& group) const {
    PartGroup neighborhood = group;
    for (const std::size_t part_index : group) {
      for (const std::size_t fragment_index : part_fragments[part_index]) {
        for (const Adjacency& adjacency : adjacency_lists[fragment_index]) {
          neighborhood.insert(part_indices[adjacency.neighbor_index]);
        }
      }
    }
    return neighborhood;
  }

  std::vector<MultiPolygon> fragments;                   ///< Each has exactly one polygon.
  std::vector<std::size_t> part_indices;                 ///< Indexed by fragment.
  std::vector<std::vector<std::size_t>> part_fragments;  ///< The fragment indices of each part.
  std::vector<std::vector<Adjacency>> adjacency_lists;   ///< Indexed by fragment.
};

bool is_disconnected(const MultiPolygon& part) { return part.size() > 1; }

/// Inserts `split.point` into the edge of `polygons` that is the reverse of `split.edge`, if any.
void apply_edge_split(MultiPolygon& polygons, const EdgeSplit& split) {
  for (Polygon& polygon : polygons) {
    for (Ring& ring : polygon.rings) {
      for (std::size_t i = 0; i < ring.size(); ++i) {
        if (get_edge(ring, i) != split.edge.reversed()) continue;
        ring.insert(ring.begin() + static_cast<std::ptrdiff_t>(i + 1), split.point);
        return;
      }
    }
  }
}

/// Polygons that remain to be divided among the parts in `part_indices`.
struct PendingRegion {
  MultiPolygon polygons;
  std::vector<std::size_t> part_indices;
};

/// Partitions the union of `group` again by recursive bisection. The other parts in `neighborhood`
/// receive the new vertices on their edges. Returns false, with `parts` unchanged, on failure.
bool try_repartition_group(std::vector<MultiPolygon>& parts, const PartGroup& group,
                           const PartGroup& neighborhood, const CancellationToken& cancellation) {
  std::vector<PendingRegion> regions{{{}, {group.begin(), group.end()}}};
  for (const std::size_t part_index : neighborhood) {
    if (group.contains(part_index)) {
      regions[0].polygons.append_range(parts[part_index]);
    } else {
      regions.push_back({parts[part_index], {part_index}});
    }
  }
  regions[0].polygons = polygonize_directed_edges(extract_edges(regions[0].polygons), cancellation);
  if (regions[0].polygons.size() != 1) return false;

  for (std::size_t i = 0; i < regions.size(); ++i) {
    while (regions[i].part_indices.size() > 1) {
      const std::vector<std::size_t> part_indices = regions[i].part_indices;
      std::vector<double> cumulative_areas(part_indices.size() - 1);
      std::transform_inclusive_scan(
          part_indices.begin(), part_indices.end() - 1, cumulative_areas.begin(), std::plus(),
          [&](std::size_t part_index) { return area(parts[part_index]); });
      std::optional<BisectionResult> bisection =
          bisect_by_area(regions[i].polygons[0], cumulative_areas, cancellation);
      if (!bisection) return false;
      const auto middle =
          part_indices.begin() + static_cast<std::ptrdiff_t>(bisection->area_index + 1);
      regions[i] = {std::move(bisection->sides[0]), {part_indices.begin(), middle}};
      regions.push_back({std::move(bisection->sides[1]), {middle, part_indices.end()}});
      for (const EdgeSplit& split : bisection->edge_splits) {
        for (PendingRegion& region : regions) apply_edge_split(region.polygons, split);
      }
    }
  }
  for (PendingRegion& region : regions) parts[region.part_indices[0]] = std::move(region.polygons);
  return true;
}

/// Tries to repartition the group of each disconnected part, expanded `expansion_count` times by
/// its adjacent parts. A group that touches a part which this pass has changed is deferred to the
/// next pass. Returns true if any group was repartitioned.
bool run_repartition_pass(std::vector<MultiPolygon>& parts, int expansion_count,
                          const CancellationToken& cancellation) {
  const FragmentGraph graph(parts);
  std::vector<bool> is_changed(parts.size());
  std::vector<bool> is_attempted(parts.size());
  for (std::size_t part_index = 0; part_index < parts.size(); ++part_index) {
    if (!is_disconnected(parts[part_index]) || is_attempted[part_index]) continue;
    cancellation.throw_if_cancelled();
    PartGroup group = graph.add_connecting_parts({part_index});
    for (int i = 0; i < expansion_count; ++i) {
      group = graph.add_connecting_parts(graph.add_adjacent_parts(group));
    }
    const PartGroup neighborhood = graph.add_adjacent_parts(group);
    if (std::ranges::any_of(neighborhood, [&](std::size_t i) { return is_changed[i]; })) continue;
    const bool is_repartitioned = try_repartition_group(parts, group, neighborhood, cancellation);
    for (const std::size_t member_index : group) {
      is_attempted[member_index] = true;
      is_changed[member_index] = is_repartitioned;
    }
  }
  return std::ranges::contains(is_changed, true);
}

}  // namespace

void merge_fragments_into_neighbors(std::vector<MultiPolygon>& parts,
                                    const CancellationToken& cancellation) {
  if (std::ranges::none_of(parts, is_disconnected)) return;
  FragmentGraph graph(parts);
  // A breadth-first search from the largest fragment of each part assigns the other fragments.
  std::vector<bool> is_assigned(graph.fragments.size());
  std::vector<std::size_t> queue;
  const auto compute_fragment_area = [&](std::size_t index) {
    return area(graph.fragments[index]);
  };
  for (const std::vector<std::size_t>& fragment_indices : graph.part_fragments) {
    if (fragment_indices.empty()) continue;
    queue.push_back(std::ranges::max(fragment_indices, {}, compute_fragment_area));
    is_assigned[queue.back()] = true;
  }
  const auto get_length_if_assigned = [&](const Adjacency& adjacency) {
    return is_assigned[adjacency.neighbor_index] ? adjacency.length : 0;
  };
  for (std::size_t i = 0; i < queue.size(); ++i) {
    for (const Adjacency& adjacency : graph.adjacency_lists[queue[i]]) {
      const std::size_t fragment_index = adjacency.neighbor_index;
      if (is_assigned[fragment_index]) continue;
      const std::size_t target_index =
          std::ranges::max(graph.adjacency_lists[fragment_index], {}, get_length_if_assigned)
              .neighbor_index;
      graph.part_indices[fragment_index] = graph.part_indices[target_index];
      is_assigned[fragment_index] = true;
      queue.push_back(fragment_index);
    }
  }
  std::ranges::fill(parts, MultiPolygon());
  for (std::size_t i = 0; i < graph.fragments.size(); ++i) {
    parts[graph.part_indices[i]].push_back(std::move(graph.fragments[i][0]));
  }
  for (MultiPolygon& part : parts) {
    if (is_disconnected(part)) part = polygonize_directed_edges(extract_edges(part), cancellation);
  }
}

void repartition_disconnected_parts(std::vector<MultiPolygon>& parts,
                                    const CancellationToken& cancellation) {
  constexpr int kMaxExpansionCount = 3;
  int expansion_count = 0;
  while (expansion_count <= kMaxExpansionCount && std::ranges::any_of(parts, is_disconnected)) {
    if (!run_repartition_pass(parts, expansion_count, cancellation)) ++expansion_count;
  }
}

}  // namespace wayfield::core
