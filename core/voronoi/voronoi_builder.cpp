// Partitioned Delaunay triangulation with seam retriangulation.
//
// CGAL triangulates on one thread, so each SitePartition is triangulated separately. A face whose
// circumcircle is inside the partition's exclusive box is final: it is also a face of the global
// triangulation. A site whose incident faces are all final has its correct cell. The other sites,
// which form the seams between partitions, are triangulated again together with their neighbors.
#include "core/voronoi/voronoi_builder.h"

#include <CGAL/Delaunay_triangulation_2.h>
#include <CGAL/Regular_triangulation_2.h>
#include <CGAL/Triangulation_face_base_with_info_2.h>
#include <CGAL/Triangulation_vertex_base_with_info_2.h>

#include <algorithm>
#include <atomic>
#include <ranges>
#include <type_traits>
#include <utility>

#include "core/base/parallel.h"
#include "core/base/union_find.h"
#include "core/geometry/point_deduplication.h"
#include "core/overlay/polygon_clip.h"
#include "core/triangulation/cgal_support.h"
#include "core/voronoi/circumcenter.h"
#include "core/voronoi/site_partition.h"

namespace wayfield::core {
namespace {

using cgal::convert;
using cgal::Kernel;

/// The site index of the sentinel sites.
constexpr std::uint32_t kSentinel = VoronoiTopology::kNoSite;

struct SiteInfo {
  std::uint32_t site_index = kSentinel;
  bool is_on_seam = false;
};

struct DualVertexInfo {
  std::uint32_t vertex_index;  ///< The Voronoi vertex that is dual to the face.
  bool is_final;
};

using Delaunay = CGAL::Delaunay_triangulation_2<
    Kernel, CGAL::Triangulation_data_structure_2<
                CGAL::Triangulation_vertex_base_with_info_2<SiteInfo, Kernel>,
                CGAL::Triangulation_face_base_with_info_2<DualVertexInfo, Kernel>>>;
using RegularTriangulation = CGAL::Regular_triangulation_2<
    Kernel, CGAL::Triangulation_data_structure_2<
                CGAL::Triangulation_vertex_base_with_info_2<
                    SiteInfo, Kernel, CGAL::Regular_triangulation_vertex_base_2<Kernel>>,
                CGAL::Triangulation_face_base_with_info_2<
                    DualVertexInfo, Kernel, CGAL::Regular_triangulation_face_base_2<Kernel>>>>;
using SiteHandle = Delaunay::Vertex_handle;
using IndexPair = std::pair<std::uint32_t, std::uint32_t>;

/// Returns four distant sites that make every real cell bounded, but whose own cells are outside
/// `clip_box`. They also ensure that the triangulation is two-dimensional.
Ring make_sentinel_sites(std::span<const Point> sites, const Box& clip_box) {
  Box box = bounds(sites);
  box.expand_to_include(clip_box);
  return to_ring(box.expanded_by(2 * (box.width() + box.height())));
}

/// Two sites within the merge distance of each other.
struct CloseSitePair {
  IndexPair site_indices;  ///< In ascending order.
  SiteHandle second_site;
};

/// Appends each edge of `face` that is no longer than `max_distance` and leads to a higher index.
void append_close_pairs(Delaunay::Face_handle face, double max_distance,
                        std::vector<CloseSitePair>& pairs) {
  for (int i = 0; i < 3; ++i) {
    const SiteHandle a = face->vertex(i);
    const SiteHandle b = face->vertex(Delaunay::ccw(i));
    if (squared_distance(convert(a->point()), convert(b->point())) <= max_distance * max_distance &&
        a->info().site_index < b->info().site_index && b->info().site_index != kSentinel) {
      pairs.push_back({{a->info().site_index, b->info().site_index}, b});
    }
  }
}

/// Merges the second site of each pair into the first, unless either has already been merged.
void merge_close_pairs(std::vector<CloseSitePair> pairs, Delaunay& delaunay, UnionFind& site_sets,
                       const CancellationToken& cancellation) {
  std::ranges::sort(pairs, {}, &CloseSitePair::site_indices);
  for (const auto& [site_indices, second_site] : pairs) {
    cancellation.throw_if_cancelled();
    const auto [a, b] = site_indices;
    if (site_sets.find_root(a) != a || site_sets.find_root(b) != b) continue;
    site_sets.merge_sets(a, b);
    delaunay.remove(second_site);
  }
}

WeightedPoint to_weighted_point(const Kernel::Point_2& point) { return {convert(point), 0}; }
WeightedPoint to_weighted_point(const Kernel::Weighted_point_2& point) {
  return {convert(point.point()), point.weight()};
}

/// Returns true if the circle around `center` through `point` is inside `box`, with a margin for
/// rounding errors.
bool is_circle_inside(const Box& box, Point center, Point point) {
  constexpr double kSafetyFactor = 1.001;
  const double clearance = std::min(
      {center.x - box.min.x, box.max.x - center.x, center.y - box.min.y, box.max.y - center.y});
  return clearance > 0 && clearance * clearance > kSafetyFactor * squared_distance(center, point);
}

/// Returns the number of faces in a triangulation of `site_count` sites and the four sentinels.
constexpr std::size_t compute_max_vertex_count(std::size_t site_count) {
  return 2 * site_count + 2;
}

class VoronoiBuilder {
 public:
  VoronoiBuilder(std::span<const Point> sites, const VoronoiOptions& options,
                 const CancellationToken& cancellation)
      : cancellation_(cancellation),
        tolerance_(std::max(options.merge_distance / 10, rounding_tolerance(options.clip_box))),
        merge_distance_(10 * tolerance_),
        sentinel_sites_(make_sentinel_sites(sites, options.clip_box)) {}

  VoronoiTopology build_unweighted(std::vector<Point> points) && {
    std::vector<IndexedPoint> sites;
    std::vector<SitePartition> partitions;
    const auto run_setup_task = [&](std::size_t task_index) {
      if (task_index == 0) return allocate_topology(points.size());
      sites = make_indexed_points(points);
      partitions = partition_sites(sites, merge_distance_, cancellation_);
    };
    constexpr std::size_t kMinParallelSiteCount = 50'000;
    parallel_for(2, run_setup_task, points.size() < kMinParallelSiteCount ? 2 : 1);
    points = std::vector<Point>();

    if (!try_build_partitions(partitions)) try_build_partitions({{sites, kUnboundedBox}});
    return std::move(topology_);
  }

  VoronoiTopology build_weighted(std::span<const Point> points, std::vector<double> weights) && {
    using CgalWeightedPoint = RegularTriangulation::Weighted_point;
    allocate_topology(points.size());
    topology_.neighbor_indices.resize(topology_.vertex_indices.size());
    std::ranges::copy(find_representative_points(points, merge_distance_, cancellation_),
                      topology_.representatives.begin());
    for (const auto [site_index, representative] :
         std::views::enumerate(topology_.representatives)) {
      weights[representative] = std::max(weights[representative], weights[site_index]);
    }
    RegularTriangulation triangulation;
    const double min_weight = std::ranges::min(weights);
    for (const Point sentinel : sentinel_sites_) {
      triangulation.insert(CgalWeightedPoint(convert(sentinel), min_weight));
    }
    std::vector<IndexedPoint> sites = make_indexed_points(points);
    cgal::spatial_sort(sites, cancellation_);
    RegularTriangulation::Face_handle hint;
    for (const auto& [point, site_index] : sites) {
      cancellation_.throw_if_cancelled();
      if (topology_.representatives[site_index] != site_index) continue;
      const auto site =
          triangulation.insert(CgalWeightedPoint(convert(point), weights[site_index]), hint);
      site->info().site_index = site_index;
      hint = site->face();
    }
    compute_dual_vertices(triangulation, 0, kUnboundedBox);
    merge_coincident_vertices(extract_cells(triangulation, 0));
    return std::move(topology_);
  }

 private:
  struct PartitionResult {
    /// Pairs of consecutive cell vertices within `tolerance_` of each other.
    std::vector<IndexPair> coincident_vertices;
    /// The sites whose cells are not final, and their neighbors.
    std::vector<IndexedPoint> seam_sites;
    /// The vertices that more than one triangulation may have produced.
    std::vector<std::uint32_t> seam_vertex_indices;

    void append(const PartitionResult& other) {
      coincident_vertices.append_range(other.coincident_vertices);
      seam_sites.append_range(other.seam_sites);
      seam_vertex_indices.append_range(other.seam_vertex_indices);
    }
  };

  void allocate_topology(std::size_t site_count) {
    topology_.cells.resize(site_count);
    topology_.representatives.resize(site_count);
    // The capacity allows for a quarter of the sites to be on seams.
    const std::size_t vertex_capacity = compute_max_vertex_count(site_count + site_count / 4);
    topology_.vertices.reserve(vertex_capacity);
    topology_.vertex_indices.reserve(3 * vertex_capacity);
    set_vertex_count(compute_max_vertex_count(site_count));
  }

  void set_vertex_count(std::size_t count) {
    topology_.vertices.resize(count);
    topology_.vertex_indices.resize(3 * count);
  }

  /// Builds all cells. Returns false, with all cells reset, if there are several `partitions` and
  /// most sites of one are on a seam, as happens when the sites form a few long rows.
  bool try_build_partitions(const std::vector<SitePartition>& partitions) {
    std::vector<std::size_t> vertex_offsets{0};
    for (const SitePartition& partition : partitions) {
      vertex_offsets.push_back(vertex_offsets.back() +
                               compute_max_vertex_count(partition.sites.size()));
    }
    set_vertex_count(vertex_offsets.back());
    UnionFind site_sets(topology_.representatives.size());
    std::vector<PartitionResult> results(partitions.size());
    std::atomic<bool> is_aborted = false;
    parallel_for(partitions.size(), [&](std::size_t i) {
      if (is_aborted) return;
      results[i] = build_partition(partitions[i], vertex_offsets[i], site_sets);
      if (partitions.size() > 1 && 2 * results[i].seam_sites.size() > partitions[i].sites.size()) {
        is_aborted = true;
      }
    });
    if (is_aborted) {
      std::ranges::fill(topology_.cells, VoronoiTopology::IndexRange());
      return false;
    }

    PartitionResult combined_result;
    for (const PartitionResult& result : results) combined_result.append(result);
    if (!combined_result.seam_sites.empty()) build_seam(combined_result, site_sets);
    merge_coincident_vertices(std::move(combined_result));
    for (const auto [site_index, representative] :
         std::views::enumerate(topology_.representatives)) {
      representative = site_sets.find_root(site_index);
    }
    return true;
  }

  /// Builds the final cells of `partition`. Calls for different partitions may run concurrently,
  /// because they write disjoint elements of `topology_` and `site_sets`.
  PartitionResult build_partition(const SitePartition& partition, std::size_t vertex_offset,
                                  UnionFind& site_sets) {
    Delaunay delaunay;
    for (const Point sentinel : sentinel_sites_) delaunay.insert(convert(sentinel));
    const auto set_site_index = [&](std::uint32_t site_index, SiteHandle site) {
      std::uint32_t& stored_index = site->info().site_index;
      if (stored_index != kSentinel) site_sets.merge_sets(stored_index, site_index);
      stored_index = std::min(stored_index, site_index);
    };
    cgal::insert_points(delaunay, partition.sites, cancellation_, set_site_index);
    // The closest pair of sites is always a Delaunay edge, so this loop finds every close pair.
    for (;;) {
      auto close_pairs = compute_dual_vertices(delaunay, vertex_offset,
                                               partition.exclusive_box.expanded_by(-tolerance_));
      if (close_pairs.empty()) return extract_cells(delaunay, vertex_offset);
      merge_close_pairs(std::move(close_pairs), delaunay, site_sets, cancellation_);
    }
  }

  void build_seam(PartitionResult& result, UnionFind& site_sets) {
    is_building_seam_ = true;
    const std::size_t vertex_offset = topology_.vertices.size();
    set_vertex_count(vertex_offset + compute_max_vertex_count(result.seam_sites.size()));
    result.append(build_partition({result.seam_sites, kUnboundedBox}, vertex_offset, site_sets));
    result.seam_vertex_indices.append_range(
        std::views::iota(vertex_offset, topology_.vertices.size()));
  }

  /// Stores the Voronoi vertex of each face, at consecutive indices from `vertex_index`. Returns
  /// the edges of an unweighted triangulation that are no longer than the merge distance.
  template <class CgalTriangulation>
  std::vector<CloseSitePair> compute_dual_vertices(CgalTriangulation& triangulation,
                                                   std::uint32_t vertex_index,
                                                   const Box& exclusive_box) {
    std::vector<CloseSitePair> close_pairs;
    for (const auto face : triangulation.finite_face_handles()) {
      cancellation_.throw_if_cancelled();
      const auto get_site = [&](int i) { return to_weighted_point(face->vertex(i)->point()); };
      const Point center = weighted_circumcenter({get_site(0), get_site(1), get_site(2)});
      topology_.vertices[vertex_index] = center;
      face->info() = {vertex_index++, is_circle_inside(exclusive_box, center, get_site(0).point)};
      if constexpr (std::is_same_v<CgalTriangulation, Delaunay>) {
        append_close_pairs(face, merge_distance_, close_pairs);
      }
    }
    return close_pairs;
  }

  /// Stores the cell of each site that has none yet, or adds the site to the seam if its cell is
  /// not final.
  template <class CgalTriangulation>
  PartitionResult extract_cells(CgalTriangulation& triangulation, std::uint32_t vertex_offset) {
    PartitionResult result;
    std::uint32_t position = 3 * vertex_offset;
    for (const auto site : triangulation.finite_vertex_handles()) {
      cancellation_.throw_if_cancelled();
      const std::uint32_t site_index = site->info().site_index;
      if (site_index == kSentinel) continue;
      if (is_building_seam_ && topology_.cells[site_index].count > 0) continue;
      const std::uint32_t first_position = position;
      bool is_final = true;
      const auto first_face = triangulation.incident_faces(site);
      auto face = first_face;
      do {
        if constexpr (std::is_same_v<CgalTriangulation, RegularTriangulation>) {
          topology_.neighbor_indices[position] =
              face->vertex(CgalTriangulation::cw(face->index(site)))->info().site_index;
        }
        topology_.vertex_indices[position++] = face->info().vertex_index;
        is_final &= face->info().is_final;
      } while (++face != first_face);

      const VoronoiTopology::IndexRange cell{first_position, position - first_position};
      const auto vertex_indices =
          std::span(topology_.vertex_indices).subspan(cell.first, cell.count);
      if (is_final) {
        topology_.cells[site_index] = cell;
        append_coincident_vertices(vertex_indices, result);
      } else {
        result.seam_vertex_indices.append_range(vertex_indices);
        append_seam_sites(triangulation, site, result);
      }
    }
    return result;
  }

  void append_coincident_vertices(std::span<const std::uint32_t> vertex_indices,
                                  PartitionResult& result) const {
    std::uint32_t previous_index = vertex_indices.back();
    for (const std::uint32_t vertex_index : vertex_indices) {
      const double squared_length =
          squared_distance(topology_.vertices[previous_index], topology_.vertices[vertex_index]);
      if (squared_length <= tolerance_ * tolerance_) {
        result.coincident_vertices.emplace_back(previous_index, vertex_index);
      }
      previous_index = vertex_index;
    }
  }

  /// Appends `site` and its neighbors to `result.seam_sites`, each at most once.
  template <class CgalTriangulation>
  static void append_seam_sites(CgalTriangulation& triangulation,
                                typename CgalTriangulation::Vertex_handle site,
                                PartitionResult& result) {
    const auto append_site = [&](auto& vertex) {
      SiteInfo& info = vertex.info();
      if (info.site_index == kSentinel || std::exchange(info.is_on_seam, true)) return;
      result.seam_sites.push_back({to_weighted_point(vertex.point()).point, info.site_index});
    };
    append_site(*site);
    const auto first_neighbor = triangulation.incident_vertices(site);
    auto neighbor = first_neighbor;
    do append_site(*neighbor);
    while (++neighbor != first_neighbor);
  }

  /// Merges the copies of a vertex of cocircular sites, which differ by rounding errors.
  void merge_coincident_vertices(PartitionResult result) {
    if (result.coincident_vertices.empty()) return;
    UnionFind vertex_sets(topology_.vertices.size());
    for (const auto& [a, b] : result.coincident_vertices) vertex_sets.merge_sets(a, b);
    const auto get_point = [&](std::uint32_t index) { return topology_.vertices[index]; };
    std::ranges::sort(result.seam_vertex_indices, {}, get_point);
    for (const auto [a, b] : std::views::pairwise(result.seam_vertex_indices)) {
      if (get_point(a) == get_point(b)) vertex_sets.merge_sets(a, b);
    }
    for (std::uint32_t& index : topology_.vertex_indices) index = vertex_sets.find_root(index);
  }

  const CancellationToken& cancellation_;
  double tolerance_;  ///< Voronoi vertices within this distance are merged.
  double merge_distance_;
  Ring sentinel_sites_;
  bool is_building_seam_ = false;  ///< Avoids a cache miss per site while no site has a cell.
  VoronoiTopology topology_;
};

}  // namespace

VoronoiTopology build_voronoi_topology(std::vector<Point> sites, VoronoiOptions options,
                                       const CancellationToken& cancellation) {
  VoronoiBuilder builder(sites, options, cancellation);
  if (options.weights.empty()) return std::move(builder).build_unweighted(std::move(sites));
  return std::move(builder).build_weighted(sites, {std::from_range, options.weights});
}

}  // namespace wayfield::core
