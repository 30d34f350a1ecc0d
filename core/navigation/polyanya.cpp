// A* over visibility intervals, after Polyanya (Cui, Harabor and Grastien 2017). An interval is
// projected from triangle to triangle, and each reflex vertex in it becomes the root of the sector
// that the vertex occludes:
//
//     root ------- vertex · · · · · ·     The occluded sector lies between the extension of
//                  /####\   occluded      the ray and the boundary edge at the vertex.
//
// Intervals are bounded by rays through input points, never through computed ones, so all
// orientation tests are exact.
#include "core/navigation/polyanya.h"

#include <algorithm>
#include <utility>

#include "core/geometry/ray_intersection.h"
#include "core/overlay/polygon_clip.h"

namespace wayfield::core {
namespace {

constexpr auto kHasGreaterFCost = [](const auto& a, const auto& b) { return a.f_cost > b.f_cost; };

/// Returns the side of `ray` that `vertex` occludes: 1 for left, -1 for right, 0 for neither. `ray`
/// must end at `vertex`.
int get_occluded_side(const Segment& ray, const NavMesh::Vertex& vertex) {
  const int previous_side = orientation(ray, vertex.previous_point);
  const int next_side = orientation(ray, vertex.next_point);
  if (next_side < 0 && previous_side <= 0) return -1;
  return previous_side > 0 && next_side >= 0 ? 1 : 0;
}

}  // namespace

PolyanyaSearch::PolyanyaSearch(const NavMesh& mesh, const CancellationToken& cancellation)
    : mesh_(mesh),
      cancellation_(cancellation),
      pruning_tolerance_(1000 * rounding_tolerance(mesh.region().bounds())),
      start_index_(static_cast<std::uint32_t>(mesh.vertices().size())),
      target_index_(start_index_ + 1),
      labels_(target_index_ + 1) {}

/// Sets `triangle_indices` to the triangles that cover `location` and are connected to its triangle
/// by edges through it.
void PolyanyaSearch::find_covering_triangles(const MeshLocation& location,
                                             std::vector<std::uint32_t>& triangle_indices) const {
  triangle_indices.assign(1, location.triangle_index);
  for (std::size_t i = 0; i < triangle_indices.size(); ++i) {
    for (std::uint32_t edge_index = 3 * triangle_indices[i];
         edge_index < 3 * triangle_indices[i] + 3; ++edge_index) {
      const std::uint32_t twin_index = mesh_.half_edge(edge_index).twin_index;
      if (twin_index == NavMesh::kNone) continue;
      if (orientation(mesh_.get_segment(edge_index), location.point) != 0) continue;
      if (!std::ranges::contains(triangle_indices, twin_index / 3)) {
        triangle_indices.push_back(twin_index / 3);
      }
    }
  }
}

bool PolyanyaSearch::is_target_triangle(std::uint32_t triangle_index) const {
  return std::ranges::contains(target_triangles_, triangle_index);
}

/// Returns false for a boundary edge, and for a bridge into a dead end without the target.
bool PolyanyaSearch::has_path_to_target(std::uint32_t edge_index) const {
  if (target_triangles_.empty()) return mesh_.half_edge(edge_index).twin_index != NavMesh::kNone;
  return std::ranges::any_of(target_triangles_, [&](std::uint32_t triangle_index) {
    return mesh_.half_edge(edge_index).has_path_to(mesh_.get_preorder_index(triangle_index));
  });
}

/// Updates the label of `point` if the path through `parent_index` is shorter than its current one.
/// Returns whether it did.
bool PolyanyaSearch::relax_label(std::uint32_t label_index, Point point,
                                 std::uint32_t parent_index) {
  const double g_cost = labels_[parent_index].g_cost + distance(labels_[parent_index].point, point);
  VertexLabel& label = labels_[label_index];
  if (label.search_id == search_id_ && (label.is_settled || label.g_cost <= g_cost)) return false;
  label = {point, g_cost, parent_index, false, search_id_};
  return true;
}

/// Relaxes a vertex that is visible from a root, and adds it to the open list if a shortest path
/// from that root can bend around it.
void PolyanyaSearch::visit_vertex(std::uint32_t vertex_index, std::uint32_t root_index) {
  const NavMesh::Vertex& vertex = mesh_.vertices()[vertex_index];
  const bool has_target = !target_triangles_.empty();
  if (!vertex.is_reflex && has_target) return;
  if (!relax_label(vertex_index, vertex.point, root_index)) return;
  if (!vertex.is_reflex) return;
  if (get_occluded_side({labels_[root_index].point, vertex.point}, vertex) == 0) return;
  double h_cost = distance(vertex.point, labels_[target_index_].point);
  if (!landmarks_.empty()) h_cost = std::max(h_cost, landmarks_.lower_bound(vertex_index));
  push_entry({labels_[vertex_index].g_cost + h_cost, vertex_index, true});
}

/// Creates the interval on `edge_index`, a half-edge of a triangle that covers the root. The rays
/// `right_limit` and `left_limit` clip the interval; either may be null.
void PolyanyaSearch::generate_interval(std::uint32_t edge_index, std::uint32_t root_index,
                                       const Segment* right_limit, const Segment* left_limit) {
  const Segment edge = mesh_.get_segment(edge_index);
  const Point root = labels_[root_index].point;
  SearchInterval interval{{root, edge.from}, {root, edge.to}, edge_index, root_index};
  if (right_limit != nullptr && orientation(*right_limit, edge.from) < 0) {
    interval.right_ray = *right_limit;
  } else {
    visit_vertex(mesh_.half_edge(edge_index).origin_index, root_index);
  }
  if (left_limit != nullptr && orientation(*left_limit, edge.to) > 0) {
    interval.left_ray = *left_limit;
  } else {
    visit_vertex(mesh_.half_edge(HalfEdgeView::get_next_edge(edge_index)).origin_index, root_index);
  }
  if (has_path_to_target(edge_index)) push_interval(interval);
}

/// Settles a reflex vertex, and generates the intervals of the sector that it occludes.
void PolyanyaSearch::expand_vertex(std::uint32_t vertex_index) {
  if (std::exchange(labels_[vertex_index].is_settled, true)) return;
  const NavMesh::Vertex& vertex = mesh_.vertices()[vertex_index];
  const Segment ray{labels_[labels_[vertex_index].parent_index].point, vertex.point};
  const int occluded_side = get_occluded_side(ray, vertex);
  for (std::uint32_t outgoing_index = vertex.boundary_edge_index; outgoing_index != NavMesh::kNone;
       outgoing_index = mesh_.get_next_outgoing_edge(outgoing_index)) {
    if (is_target_triangle(outgoing_index / 3)) {
      relax_label(target_index_, labels_[target_index_].point, vertex_index);
    }
    const std::uint32_t opposite_index = HalfEdgeView::get_next_edge(outgoing_index);
    const auto [right_end, left_end] = mesh_.get_segment(opposite_index);
    if (occluded_side < 0 && orientation(ray, right_end) < 0 &&
        orientation(vertex.point, vertex.next_point, right_end) >= 0) {
      generate_interval(opposite_index, vertex_index, nullptr, &ray);
    } else if (occluded_side > 0 && orientation(ray, left_end) > 0 &&
               orientation(vertex.point, vertex.previous_point, left_end) <= 0) {
      generate_interval(opposite_index, vertex_index, &ray, nullptr);
    }
  }
}

/// Projects `interval` through successive triangles while it has exactly one successor.
void PolyanyaSearch::expand_interval(SearchInterval interval) {
  const Point root = labels_[interval.root_index].point;
  const Point target = labels_[target_index_].point;
  for (;;) {
    const std::uint32_t entry_index = mesh_.half_edge(interval.edge_index).twin_index;
    if (is_target_triangle(entry_index / 3) && orientation(interval.right_ray, target) >= 0 &&
        orientation(interval.left_ray, target) <= 0) {
      relax_label(target_index_, target, interval.root_index);
      return;
    }
    const std::uint32_t right_exit_index = HalfEdgeView::get_next_edge(entry_index);
    const std::uint32_t left_exit_index = HalfEdgeView::get_next_edge(right_exit_index);
    const std::uint32_t apex_index = mesh_.half_edge(left_exit_index).origin_index;
    const Point apex = mesh_.vertices()[apex_index].point;
    const int right_ray_side = orientation(interval.right_ray, apex);
    const int left_ray_side = orientation(interval.left_ray, apex);
    if (right_ray_side >= 0 && left_ray_side <= 0) visit_vertex(apex_index, interval.root_index);

    const bool has_right_successor = right_ray_side > 0 && has_path_to_target(right_exit_index);
    const bool has_left_successor = left_ray_side < 0 && has_path_to_target(left_exit_index);
    if (has_right_successor && has_left_successor) {
      push_interval({interval.right_ray, {root, apex}, right_exit_index, interval.root_index});
      push_interval({{root, apex}, interval.left_ray, left_exit_index, interval.root_index});
    }
    if (has_right_successor == has_left_successor) return;
    interval.edge_index = has_right_successor ? right_exit_index : left_exit_index;
    if (right_ray_side > 0 && left_ray_side < 0) {
      (has_right_successor ? interval.left_ray : interval.right_ray) = {root, apex};
    }
  }
}

/// Returns whether the path to `point` through a vertex is shorter than `g_cost` by more than the
/// pruning tolerance. `point` must be visible from the vertex.
bool PolyanyaSearch::has_shorter_path_via(std::uint32_t vertex_index, Point point,
                                          double g_cost) const {
  const VertexLabel& label = labels_[vertex_index];
  return label.search_id == search_id_ &&
         label.g_cost + distance(label.point, point) < g_cost - pruning_tolerance_;
}

/// Adds `interval` to the open list, unless a path through an end of its edge dominates it.
void PolyanyaSearch::push_interval(const SearchInterval& interval) {
  const VertexLabel& root = labels_[interval.root_index];
  const Segment edge = mesh_.get_segment(interval.edge_index);
  const Point right_end = intersect_ray_segment(edge, interval.right_ray);
  const Point left_end = intersect_ray_segment(edge, interval.left_ray);
  const double right_g_cost = root.g_cost + distance(root.point, right_end);
  const double left_g_cost = root.g_cost + distance(root.point, left_end);
  // A path through one end of the edge that is shorter at the interval's opposite end is shorter at
  // every point of the interval.
  if (has_shorter_path_via(mesh_.half_edge(interval.edge_index).origin_index, left_end,
                           left_g_cost) ||
      has_shorter_path_via(
          mesh_.half_edge(HalfEdgeView::get_next_edge(interval.edge_index)).origin_index, right_end,
          right_g_cost)) {
    return;
  }
  push_entry({compute_f_cost(interval, {right_end, left_end}, right_g_cost, left_g_cost),
              static_cast<std::uint32_t>(intervals_.size()), false});
  intervals_.push_back(interval);
}

/// Returns a lower bound on the length of a path from the start through `interval` to the target.
/// `visible_part` runs from the interval's right end to its left end, whose g-costs are given.
double PolyanyaSearch::compute_f_cost(const SearchInterval& interval, const Segment& visible_part,
                                      double right_g_cost, double left_g_cost) const {
  const VertexLabel& root = labels_[interval.root_index];
  const Segment edge = mesh_.get_segment(interval.edge_index);
  // A target on the root's side of the edge is reflected across it, which preserves the length of
  // any path through the edge.
  const Point edge_vector = edge.to - edge.from;
  Point target = labels_[target_index_].point;
  if (const double scaled_offset = cross(edge_vector, target - edge.from); scaled_offset > 0) {
    target = target -
             perpendicular_ccw(edge_vector) * (2 * scaled_offset / dot(edge_vector, edge_vector));
  }
  double euclidean_bound = root.g_cost + distance(root.point, target);
  if (cross(interval.right_ray.to - interval.right_ray.from, target - root.point) < 0) {
    euclidean_bound = right_g_cost + distance(visible_part.from, target);
  } else if (cross(interval.left_ray.to - interval.left_ray.from, target - root.point) > 0) {
    euclidean_bound = left_g_cost + distance(visible_part.to, target);
  }
  if (landmarks_.empty()) return euclidean_bound;

  // The landmark bound of one end of the edge is weakest at the interval's opposite end.
  const std::uint32_t right_index = mesh_.half_edge(interval.edge_index).origin_index;
  const std::uint32_t left_index =
      mesh_.half_edge(HalfEdgeView::get_next_edge(interval.edge_index)).origin_index;
  return std::max(
      {euclidean_bound,
       left_g_cost + landmarks_.lower_bound(right_index) - distance(edge.from, visible_part.to),
       right_g_cost + landmarks_.lower_bound(left_index) - distance(edge.to, visible_part.from)});
}

void PolyanyaSearch::push_entry(const OpenListEntry& entry) {
  open_list_.push_back(entry);
  std::push_heap(open_list_.begin(), open_list_.end(), kHasGreaterFCost);
}

/// Runs A* from `start` to `target`. If `target` is null, it labels every reachable vertex.
/// Flattened, because call overhead in the many small functions is significant.
[[gnu::flatten]] void PolyanyaSearch::run_search(const MeshLocation& start,
                                                 const MeshLocation* target) {
  cancellation_.throw_if_cancelled();
  ++search_id_;
  intervals_.clear();
  open_list_.clear();
  target_triangles_.clear();
  labels_[start_index_] = {start.point, 0, NavMesh::kNone, true, search_id_};
  labels_[target_index_] = {(target ? *target : start).point, kInfinity, NavMesh::kNone, false,
                            search_id_};
  find_covering_triangles(start, start_triangles_);
  if (target) find_covering_triangles(*target, target_triangles_);
  for (const std::uint32_t triangle_index : start_triangles_) {
    if (is_target_triangle(triangle_index)) {
      relax_label(target_index_, labels_[target_index_].point, start_index_);
    }
    for (std::uint32_t edge_index = 3 * triangle_index; edge_index < 3 * triangle_index + 3;
         ++edge_index) {
      if (orientation(mesh_.get_segment(edge_index), start.point) > 0) {
        generate_interval(edge_index, start_index_, nullptr, nullptr);
      }
    }
  }
  while (!open_list_.empty() && open_list_.front().f_cost < labels_[target_index_].g_cost) {
    cancellation_.throw_if_cancelled();
    std::pop_heap(open_list_.begin(), open_list_.end(), kHasGreaterFCost);
    const OpenListEntry entry = open_list_.back();
    open_list_.pop_back();
    if (entry.is_vertex) {
      expand_vertex(entry.index);
    } else {
      expand_interval(intervals_[entry.index]);
    }
  }
}

/// Returns the geodesic distance from `source` to each mesh vertex; 0 if it is unreachable.
std::vector<double> PolyanyaSearch::compute_all_distances(const MeshLocation& source) {
  run_search(source, nullptr);
  std::vector<double> distances(mesh_.vertices().size());
  for (std::size_t i = 0; i < distances.size(); ++i) {
    if (labels_[i].search_id == search_id_) distances[i] = labels_[i].g_cost;
  }
  return distances;
}

double PolyanyaSearch::compute_distance(const MeshLocation& start, const MeshLocation& target) {
  // Landmarks help a search that exceeds both of these thresholds.
  constexpr std::size_t kMinIntervalCount = 200;
  constexpr double kMinDetourRatio = 1.05;

  // They are built once such searches have cost about as much as building them does.
  if (landmarks_.empty() &&
      detour_interval_count_ > 2 * AltLandmarks::kLandmarkCount * mesh_.vertices().size()) {
    landmarks_ = AltLandmarks(
        mesh_, start, [this](const MeshLocation& source) { return compute_all_distances(source); });
  }
  if (!landmarks_.empty()) landmarks_.set_target(mesh_, target);
  run_search(start, &target);
  const double path_length = labels_[target_index_].g_cost;
  if (intervals_.size() > kMinIntervalCount &&
      path_length > kMinDetourRatio * distance(start.point, target.point)) {
    detour_interval_count_ += intervals_.size();
  }
  return path_length;
}

Polyline PolyanyaSearch::find_path(const MeshLocation& start, const MeshLocation& target) {
  if (compute_distance(start, target) == kInfinity) {
    throw Error(TR_NOOP("No path exists from (%1, %2) to (%3, %4): the points are in different "
                        "components of the region."),
                start.point.x, start.point.y, target.point.x, target.point.y);
  }
  Polyline path;
  for (std::uint32_t i = target_index_; i != NavMesh::kNone; i = labels_[i].parent_index) {
    if (path.empty() || path.back() != labels_[i].point) path.push_back(labels_[i].point);
  }
  std::ranges::reverse(path);
  return path;
}

}  // namespace wayfield::core
