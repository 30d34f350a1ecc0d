// Any-angle shortest paths on a navigation mesh, after Polyanya (Cui, Harabor and Grastien 2017).
#pragma once

#include <cstdint>
#include <vector>

#include "core/navigation/alt_landmarks.h"
#include "core/navigation/nav_mesh.h"

namespace wayfield::core {

/// Finds Euclidean shortest paths within the region of a NavMesh.
///
/// A path bends only at reflex vertices, is covered by the region, and never passes through a point
/// where rings touch. Exact predicates guarantee this; rounding affects only the choice between
/// paths of nearly equal length. Time depends on the triangles near the path, not on the mesh size.
///
/// Not thread-safe: an instance reuses its buffers between queries, and builds ALT landmarks after
/// many expensive ones.
class PolyanyaSearch {
 public:
  /// Keeps references to both arguments.
  PolyanyaSearch(const NavMesh& mesh, const CancellationToken& cancellation);

  /// Returns the length of the shortest path, or infinity if no path exists.
  [[nodiscard]] double compute_distance(const MeshLocation& start, const MeshLocation& target);

  /// Returns the shortest path, without repeated points. Throws Error if no path exists.
  [[nodiscard]] Polyline find_path(const MeshLocation& start, const MeshLocation& target);

 private:
  /// The shortest known path to a mesh vertex, the start or the target.
  struct VertexLabel {
    Point point;
    double g_cost = 0;  ///< The path length from the start.
    std::uint32_t parent_index = NavMesh::kNone;
    bool is_settled = false;
    std::uint64_t search_id = 0;  ///< The label is stale unless this equals search_id_.
  };

  /// The part of a half-edge that is visible from a root, between two rays.
  struct SearchInterval {
    Segment right_ray;
    Segment left_ray;
    std::uint32_t edge_index;
    std::uint32_t root_index;  ///< Into labels_.
  };

  /// A vertex or an interval that awaits expansion.
  struct OpenListEntry {
    double f_cost;        ///< A lower bound on the length of any path through it.
    std::uint32_t index;  ///< Into labels_ if `is_vertex`, otherwise into intervals_.
    bool is_vertex;
  };

  void run_search(const MeshLocation& start, const MeshLocation* target);
  [[nodiscard]] std::vector<double> compute_all_distances(const MeshLocation& source);

  void find_covering_triangles(const MeshLocation& location,
                               std::vector<std::uint32_t>& triangle_indices) const;
  [[nodiscard]] bool is_target_triangle(std::uint32_t triangle_index) const;
  [[nodiscard]] bool has_path_to_target(std::uint32_t edge_index) const;
  [[nodiscard]] double compute_f_cost(const SearchInterval& interval, const Segment& visible_part,
                                      double right_g_cost, double left_g_cost) const;
  [[nodiscard]] bool has_shorter_path_via(std::uint32_t vertex_index, Point point,
                                          double g_cost) const;

  bool relax_label(std::uint32_t label_index, Point point, std::uint32_t parent_index);
  void visit_vertex(std::uint32_t vertex_index, std::uint32_t root_index);
  void generate_interval(std::uint32_t edge_index, std::uint32_t root_index,
                         const Segment* right_limit, const Segment* left_limit);
  void expand_vertex(std::uint32_t vertex_index);
  void expand_interval(SearchInterval interval);
  void push_interval(const SearchInterval& interval);
  void push_entry(const OpenListEntry& entry);

  const NavMesh& mesh_;
  const CancellationToken& cancellation_;
  double pruning_tolerance_;
  std::uint32_t start_index_;  ///< The start and target labels follow those of the mesh vertices.
  std::uint32_t target_index_;
  std::uint64_t search_id_ = 0;
  std::vector<VertexLabel> labels_;
  std::vector<SearchInterval> intervals_;
  std::vector<OpenListEntry> open_list_;  ///< A min-heap on f_cost.
  std::vector<std::uint32_t> start_triangles_;
  std::vector<std::uint32_t> target_triangles_;  ///< Empty in a search without a target.
  std::size_t detour_interval_count_ = 0;  ///< Total over the searches that landmarks would help.
  AltLandmarks landmarks_;
};

}  // namespace wayfield::core
