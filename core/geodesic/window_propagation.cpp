#include "core/geodesic/window_propagation.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <queue>
#include <tuple>

#include "core/base/errors.h"
#include "core/geometry/convex_clip.h"
#include "core/geometry/predicates.h"
#include "core/geometry/ray_intersection.h"
#include "core/triangulation/half_edge_view.h"

namespace wayfield::core {
namespace {

constexpr std::size_t kMaxWindowCount = 10'000'000;

/// The origin of one fan of half-edges, and the shortest path to it that has been found so far.
struct FanVertex {
  std::vector<std::uint32_t> outgoing_indices;  ///< The half-edges of the fan, in ascending order.
  bool is_reflex = false;
  Point previous_point;  ///< The previous vertex on the boundary. Unset for an interior vertex.
  Point next_point;      ///< The next vertex on the boundary. Unset for an interior vertex.

  double path_length = kInfinity;
  std::uint32_t site_index = 0;
  Point predecessor;  ///< The start of the path's last segment.
};

/// A priority queue entry: `window` is to cross the half-edge or, if there is no window, the origin
/// of the half-edge is to emit windows.
struct PropagationEvent {
  double path_length;
  std::uint32_t edge_index;
  std::optional<Window> window;
  std::size_t sequence_number = 0;  ///< Breaks ties identically in every standard library.

  /// Reversed, so that std::priority_queue returns the smallest path length first.
  friend bool operator<(const PropagationEvent& a, const PropagationEvent& b) {
    return std::tie(a.path_length, a.sequence_number) > std::tie(b.path_length, b.sequence_number);
  }
};

class WindowPropagator {
 public:
  WindowPropagator(const Triangulation& mesh, double epsilon)
      : half_edges_(mesh),
        epsilon_(epsilon),
        origin_indices_(half_edges_.size(), HalfEdgeView::kNone),
        windows_(mesh.triangles.size()) {
    build_vertices();
  }

  std::vector<std::vector<Window>> propagate_from(std::span<const Point> sites,
                                                  const CancellationToken& cancellation) && {
    std::map<Point, std::uint32_t> site_indices;
    for (std::uint32_t i = 0; i < sites.size(); ++i) site_indices.emplace(sites[i], i);
    for (FanVertex& vertex : vertices_) {
      const auto site = site_indices.find(half_edges_.get_origin(vertex.outgoing_indices[0]));
      if (site == site_indices.end()) continue;
      std::tie(vertex.predecessor, vertex.site_index) = *site;
      vertex.path_length = 0;
      push_event({0, vertex.outgoing_indices[0], {}});
    }
    while (!events_.empty()) {
      cancellation.throw_if_cancelled();
      const PropagationEvent event = events_.top();
      events_.pop();
      if (event.window) {
        cross_edge(*event.window, event.edge_index);
      } else if (event.path_length == get_origin_vertex(event.edge_index).path_length) {
        emit_windows(get_origin_vertex(event.edge_index));
      }
    }
    return std::move(windows_);
  }

 private:
  FanVertex& get_origin_vertex(std::uint32_t edge_index) {
    return vertices_[origin_indices_[edge_index]];
  }

  void build_vertices() {
    for (std::uint32_t edge_index = 0; edge_index < half_edges_.size(); ++edge_index) {
      if (origin_indices_[edge_index] == HalfEdgeView::kNone) add_vertex(edge_index);
      get_origin_vertex(edge_index).outgoing_indices.push_back(edge_index);
    }
  }

  /// Creates the vertex of the fan that includes `edge_index`.
  void add_vertex(std::uint32_t edge_index) {
    FanVertex vertex;
    half_edges_.for_each_fan_edge(edge_index, [&](std::uint32_t outgoing_index) {
      origin_indices_[outgoing_index] = static_cast<std::uint32_t>(vertices_.size());
      if (half_edges_.is_boundary(outgoing_index)) {
        vertex.next_point = half_edges_.get_segment(outgoing_index).to;
      }
      const std::uint32_t incoming_index = HalfEdgeView::get_previous_edge(outgoing_index);
      if (half_edges_.is_boundary(incoming_index)) {
        // This is the last half-edge of the fan, so `next_point` has been set.
        const Segment incoming = half_edges_.get_segment(incoming_index);
        vertex.previous_point = incoming.from;
        vertex.is_reflex = orientation(incoming, vertex.next_point) < 0;
      }
    });
    vertices_.push_back(std::move(vertex));
  }

  void push_event(PropagationEvent event) {
    event.sequence_number = event_count_++;
    events_.push(event);
  }

  /// Updates the origin of `edge_index` if it is in `window` and that path is shorter.
  void relax_vertex(std::uint32_t edge_index, const Window& window) {
    const Point point = half_edges_.get_origin(edge_index);
    if (orientation(window.right_ray, point) < 0 || orientation(window.left_ray, point) > 0) return;
    FanVertex& vertex = get_origin_vertex(edge_index);
    const double path_length = window.source_distance + distance(window.source, point);
    if (path_length >= vertex.path_length) return;
    vertex.path_length = path_length;
    vertex.site_index = window.site_index;
    vertex.predecessor = window.source;
    if (vertex.is_reflex) push_event({path_length, edge_index, {}});
  }

  void store_window(const Window& window, std::uint32_t triangle_index) {
    if (++window_count_ > kMaxWindowCount) {
      throw Error(TR_NOOP("the polygon has too many sites and vertices for walking distances (more "
                          "than %1 propagation windows); split or simplify the polygon."),
                  kMaxWindowCount);
    }
    windows_[triangle_index].push_back(window);
  }

  /// Schedules `window` to cross `edge_index`, unless that half-edge is on the boundary.
  void push_window(const Window& window, std::uint32_t edge_index) {
    if (half_edges_.is_boundary(edge_index)) return;
    const Segment edge = half_edges_.get_segment(edge_index);
    const Segment interval{edge.interpolate(compute_ray_parameter(edge, window.right_ray)),
                           edge.interpolate(compute_ray_parameter(edge, window.left_ray))};
    push_event({window.source_distance + std::sqrt(squared_distance(interval, window.source)),
                edge_index, window});
  }

  /// A site emits windows in all directions. A pseudo-source emits them only into the sector that
  /// it hides from its predecessor, since a path that bends in any other direction is not shortest.
  void emit_windows(const FanVertex& vertex) {
    const Point source = half_edges_.get_origin(vertex.outgoing_indices[0]);
    const Segment incoming{vertex.predecessor, source};
    for (const std::uint32_t edge_index : vertex.outgoing_indices) {
      const std::uint32_t opposite_index = HalfEdgeView::get_next_edge(edge_index);
      const auto [right, left] = half_edges_.get_segment(opposite_index);
      Window window{source, vertex.path_length, vertex.site_index, {source, right}, {source, left}};
      if (vertex.path_length > 0) {
        if (orientation(incoming, vertex.previous_point) > 0 && orientation(incoming, left) > 0 &&
            orientation(window.left_ray, vertex.previous_point) >= 0) {
          if (orientation(incoming, right) < 0) window.right_ray = incoming;
        } else if (orientation(incoming, vertex.next_point) < 0 &&
                   orientation(incoming, right) < 0 &&
                   orientation(window.right_ray, vertex.next_point) <= 0) {
          if (orientation(incoming, left) > 0) window.left_ray = incoming;
        } else {
          continue;
        }
      }
      store_window(window, edge_index / 3);
      relax_vertex(opposite_index, window);
      relax_vertex(HalfEdgeView::get_previous_edge(edge_index), window);
      push_window(window, opposite_index);
    }
  }

  /// Returns true if every point of the half-edge that is in `window` has a shorter path via an
  /// endpoint of the half-edge. It suffices to test the point of the window that is nearest to
  /// where the paths via the two endpoints have equal length.
  bool is_dominated(const Window& window, std::uint32_t edge_index) {
    const Segment edge = half_edges_.get_segment(edge_index);
    const double right_length = get_origin_vertex(edge_index).path_length;
    const double left_length =
        get_origin_vertex(HalfEdgeView::get_next_edge(edge_index)).path_length;
    if (std::min(right_length, left_length) == kInfinity) return false;
    const double edge_length = distance(edge.from, edge.to);
    const double equidistant_t = (left_length - right_length + edge_length) / (2 * edge_length);
    const double t =
        std::min(std::max(equidistant_t, compute_ray_parameter(edge, window.right_ray)),
                 compute_ray_parameter(edge, window.left_ray));
    const double length_via_endpoint =
        std::min(right_length + t * edge_length, left_length + (1 - t) * edge_length);
    return length_via_endpoint + epsilon_ <
           window.source_distance + distance(window.source, edge.interpolate(t));
  }

  /// Propagates `window` into the triangle across `edge_index`, and splits it at the apex.
  void cross_edge(const Window& window, std::uint32_t edge_index) {
    if (is_dominated(window, edge_index)) return;
    const std::uint32_t right_index = HalfEdgeView::get_next_edge(half_edges_.get_twin(edge_index));
    const std::uint32_t left_index = HalfEdgeView::get_next_edge(right_index);
    store_window(window, right_index / 3);
    relax_vertex(left_index, window);

    const Segment apex_ray{window.source, half_edges_.get_origin(left_index)};
    const bool is_right_visible = orientation(window.right_ray, apex_ray.to) > 0;
    const bool is_left_visible = orientation(window.left_ray, apex_ray.to) < 0;
    Window right_window = window;
    Window left_window = window;
    if (is_right_visible && is_left_visible) {
      right_window.left_ray = left_window.right_ray = apex_ray;
    }
    if (is_right_visible) push_window(right_window, right_index);
    if (is_left_visible) push_window(left_window, left_index);
  }

  HalfEdgeView half_edges_;
  double epsilon_;
  std::vector<std::uint32_t> origin_indices_;  ///< For each half-edge, an index into `vertices_`.
  std::vector<FanVertex> vertices_;
  std::vector<std::vector<Window>> windows_;  ///< Indexed by triangle.
  std::priority_queue<PropagationEvent> events_;
  std::size_t event_count_ = 0;
  std::size_t window_count_ = 0;
};

}  // namespace

double Window::distance_outside(Point point) const {
  const auto signed_distance = [point](const Segment& ray) {
    return orientation_determinant(ray, point) / distance(ray.from, ray.to);
  };
  return std::max({0.0, -signed_distance(right_ray), signed_distance(left_ray)});
}

std::vector<std::vector<Window>> propagate_windows(const Triangulation& mesh,
                                                   std::span<const Point> sites, double epsilon,
                                                   const CancellationToken& cancellation) {
  return WindowPropagator(mesh, epsilon).propagate_from(sites, cancellation);
}

}  // namespace wayfield::core
