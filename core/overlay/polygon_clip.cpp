#include "core/overlay/polygon_clip.h"

#include <algorithm>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

#include "core/overlay/overlay.h"
#include "core/overlay/polygon_builder.h"

namespace wayfield::core {
namespace {

/// An intersection of the two boundaries.
struct IntersectionNode {
  std::size_t edge;
  double t;  ///< The edge parameter. A node at a vertex has 0 on the outgoing edge.
  Point point;

  friend bool operator<(const IntersectionNode& a, const IntersectionNode& b) {
    return std::tie(a.edge, a.t, a.point) < std::tie(b.edge, b.t, b.point);
  }
  friend bool operator==(const IntersectionNode& a, const IntersectionNode& b) {
    return a.edge == b.edge && a.point == b.point;
  }
};

/// The section of a ring between two consecutive nodes. Its vertices are copied only if it is kept.
class RingSection {
 public:
  /// The nodes' edge indices are relative to `ring`. `is_wrapping` if the section passes the ring's
  /// start.
  RingSection(std::span<const Segment> ring, const IntersectionNode& from,
              const IntersectionNode& to, bool is_wrapping)
      : ring_(ring), ends_{from.point, to.point}, first_vertex_(from.edge + 1) {
    const std::size_t end_vertex = to.edge + (is_wrapping ? ring.size() : 0) + (to.t > 0 ? 1 : 0);
    vertex_count_ = end_vertex - first_vertex_;
  }

  [[nodiscard]] bool is_straight() const { return vertex_count_ == 0; }
  [[nodiscard]] const Segment& ends() const { return ends_; }

  /// A point of the section that is not on the other boundary, unless the two overlap.
  [[nodiscard]] Point get_test_point() const {
    return is_straight() ? midpoint(ends_.from, ends_.to) : vertex(0);
  }

  [[nodiscard]] Polyline points() const {
    Polyline points;
    points.reserve(vertex_count_ + 2);
    points.push_back(ends_.from);
    for (std::size_t i = 0; i < vertex_count_; ++i) points.push_back(vertex(i));
    points.push_back(ends_.to);
    return points;
  }

 private:
  [[nodiscard]] Point vertex(std::size_t i) const {
    return ring_[(first_vertex_ + i) % ring_.size()].from;
  }

  std::span<const Segment> ring_;
  Segment ends_;
  std::size_t first_vertex_;
  std::size_t vertex_count_;
};

/// Nodes both boundaries, and keeps the sections of each that lie inside the other.
class Clipper {
 public:
  Clipper(const Region& region, const Ring& window, double tolerance,
          const PointInPolygonIndex* point_index)
      : region_(region), point_index_(point_index), window_(window), tolerance_(tolerance) {
    window_edges_.reserve(window.size());
    for (std::size_t i = 0; i < window.size(); ++i) window_edges_.push_back(get_edge(window, i));
  }

  std::vector<Polyline> chains() && {
    for (std::size_t window_edge = 0; window_edge < window_edges_.size(); ++window_edge) {
      region_.for_each_edge_near(window_edges_[window_edge], 2 * tolerance_,
                                 [&](std::size_t edge) { add_intersections(window_edge, edge); });
    }
    for (std::vector<IntersectionNode>* nodes : {&window_nodes_, &region_nodes_}) {
      std::sort(nodes->begin(), nodes->end());
      nodes->erase(std::unique(nodes->begin(), nodes->end()), nodes->end());
    }
    keep_interior_sections();
    keep_interior_rings();
    return std::move(chains_);
  }

 private:
  static IntersectionNode make_node(std::span<const Segment> edges, Region::RingEdgeRange ring,
                                    std::size_t edge, Point p) {
    if (p == edges[edge].from) return {edge, 0, p};
    if (p == edges[edge].to) return {ring.first + (edge + 1 - ring.first) % ring.count, 0, p};
    return {edge, std::max(project_parameter(edges[edge], p), 1e-300), p};
  }

  [[nodiscard]] bool is_inside_region(Point p) const {
    return (point_index_ ? point_index_->locate(p) : region_.locate(p)) == Location::inside;
  }

  [[nodiscard]] Region::RingEdgeRange window_range() const {
    return {0, static_cast<std::uint32_t>(window_edges_.size())};
  }

  void add_intersections(std::size_t window_edge, std::size_t edge) {
    const Segment& a = window_edges_[window_edge];
    const Segment& b = region_.edges()[edge];
    bool is_touching = false;
    const auto add_node = [&](Point p) {
      window_nodes_.push_back(make_node(window_edges_, window_range(), window_edge, p));
      region_nodes_.push_back(make_node(region_.edges(), region_.find_ring_of_edge(edge), edge, p));
      is_touching = true;
    };
    for (const auto& [line, p] : {std::pair{a, b.from}, {a, b.to}, {b, a.from}, {b, a.to}}) {
      if (squared_distance(line.canonical(), p) <= tolerance_ * tolerance_) add_node(p);
    }
    if (!is_touching && intersects_properly(a, b)) add_node(segment_intersection(a, b));
  }

  /// Splits one ring at `nodes`, which are all of its nodes, in order.
  static void split_ring(std::span<const Segment> edges, Region::RingEdgeRange ring,
                         std::span<IntersectionNode> nodes, std::vector<RingSection>& sections) {
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const bool is_wrapping = i + 1 == nodes.size();
      IntersectionNode from = nodes[i];
      IntersectionNode to = nodes[is_wrapping ? 0 : i + 1];
      from.edge -= ring.first;
      to.edge -= ring.first;
      sections.emplace_back(edges.subspan(ring.first, ring.count), from, to, is_wrapping);
    }
  }

  static std::vector<Segment> collect_straight_sections(const std::vector<RingSection>& sections) {
    std::vector<Segment> straight;
    for (const RingSection& section : sections) {
      if (section.is_straight()) straight.push_back(section.ends());
    }
    std::sort(straight.begin(), straight.end());
    return straight;
  }

  static bool contains_segment(const std::vector<Segment>& sorted, const Segment& segment) {
    return std::binary_search(sorted.begin(), sorted.end(), segment);
  }

  void keep_interior_sections() {
    std::vector<RingSection> window_sections;
    std::vector<RingSection> region_sections;
    split_ring(window_edges_, window_range(), window_nodes_, window_sections);
    for (auto first = region_nodes_.begin(); first != region_nodes_.end();) {
      const Region::RingEdgeRange ring = region_.find_ring_of_edge(first->edge);
      const auto last = std::find_if(first, region_nodes_.end(), [&](const IntersectionNode& node) {
        return node.edge >= ring.first + ring.count;
      });
      split_ring(region_.edges(), ring, {first, last}, region_sections);
      first = last;
    }

    // Where the boundaries overlap, one copy is kept if both have their interior on the same side.
    const std::vector<Segment> straight_window_sections =
        collect_straight_sections(window_sections);
    const std::vector<Segment> straight_region_sections =
        collect_straight_sections(region_sections);
    for (const RingSection& section : window_sections) {
      const bool straight = section.is_straight();
      if (straight && contains_segment(straight_region_sections, section.ends().reversed()))
        continue;
      if ((straight && contains_segment(straight_region_sections, section.ends())) ||
          is_inside_region(section.get_test_point())) {
        chains_.push_back(section.points());
      }
    }
    for (const RingSection& section : region_sections) {
      if (section.is_straight() &&
          (contains_segment(straight_window_sections, section.ends()) ||
           contains_segment(straight_window_sections, section.ends().reversed()))) {
        continue;
      }
      if (locate(window_, section.get_test_point()) == Location::inside)
        chains_.push_back(section.points());
    }
  }

  void keep_ring(std::span<const Segment> edges) {
    const IntersectionNode start{0, 0, edges.front().from};
    chains_.push_back(RingSection(edges, start, start, true).points());
  }

  void keep_interior_rings() {
    if (window_nodes_.empty() && is_inside_region(window_.front())) {
      keep_ring(window_edges_);
    }
    const Box box = bounds(window_);
    region_.ring_index().for_each(
        [&](const Box& other) { return other.intersects(box); },
        [&](std::size_t ring_index) {
          const Region::RingEdgeRange ring = region_.rings()[ring_index];
          const auto node =
              std::ranges::lower_bound(region_nodes_, ring.first, {}, &IntersectionNode::edge);
          if (node != region_nodes_.end() && node->edge < ring.first + ring.count) return;
          const auto edges = std::span(region_.edges()).subspan(ring.first, ring.count);
          if (locate(window_, edges.front().from) == Location::inside) keep_ring(edges);
        });
  }

  const Region& region_;
  const PointInPolygonIndex* point_index_;
  const Ring& window_;
  double tolerance_;
  std::vector<Segment> window_edges_;
  std::vector<IntersectionNode> window_nodes_;
  std::vector<IntersectionNode> region_nodes_;
  std::vector<Polyline> chains_;
};

/// Snaps each vertex of `window` to the nearest vertex of `region` within `tolerance`, if any.
void snap_vertices(Ring& window, const Region& region, double tolerance) {
  for (Point& window_vertex : window) {
    std::pair best{tolerance * tolerance, window_vertex};
    const Box search_box = Box{window_vertex, window_vertex}.expanded_by(tolerance);
    region.edge_index().for_each([&](const Box& box) { return box.intersects(search_box); },
                                 [&](std::size_t edge) {
                                   const Point vertex = region.edges()[edge].from;
                                   const double distance_squared =
                                       squared_distance(vertex, window_vertex);
                                   if (std::pair{distance_squared, vertex} < best)
                                     best = {distance_squared, vertex};
                                 });
    window_vertex = best.second;
  }
  remove_repeated_points(window);
}

std::optional<MultiPolygon> build_valid_polygons(std::vector<Polyline> chains) {
  std::optional<MultiPolygon> polygons = build_polygons(std::move(chains));
  if (polygons && !polygons->empty() && !is_valid(*polygons)) polygons.reset();
  return polygons;
}

}  // namespace

Point segment_intersection(Segment a, Segment b) {
  a = a.canonical();
  b = b.canonical();
  if (b < a) std::swap(a, b);
  const Point b_direction = b.to - b.from;
  const double t = cross(b.from - a.from, b_direction) / cross(a.to - a.from, b_direction);
  const Point p = a.interpolate(t > 0 ? std::min(t, 1.0) : 0.0);
  // Exact on an edge that runs along an axis, and never beyond the ends of either.
  const Box box = bounds(b);
  return {std::clamp(p.x, box.min.x, box.max.x), std::clamp(p.y, box.min.y, box.max.y)};
}

MultiPolygon clip(const Region& region, Ring window, double tolerance,
                  const PointInPolygonIndex* point_index) {
  if (window.empty()) return {};
  const Box box = bounds(window).expanded_by(2 * tolerance);
  const Location location =
      point_index && point_index->certainly_contains(box) ? Location::inside : region.locate(box);
  if (location == Location::outside) return {};
  if (location == Location::boundary) snap_vertices(window, region, tolerance);
  if (window.size() < 3) return {};

  MultiPolygon window_polygon(1);
  window_polygon[0].rings.push_back(std::move(window));
  if (!is_valid(window_polygon)) return intersection(region.polygons(), make_valid(window_polygon));
  if (location == Location::inside) return window_polygon;

  const auto chains = [&] {
    return Clipper(region, window_polygon[0].shell(), tolerance, point_index).chains();
  };
  std::optional<MultiPolygon> polygons = build_valid_polygons(chains());
  // The region's own rings may touch each other inside the window.
  if (!polygons) polygons = build_valid_polygons(node_at_vertices(chains(), tolerance));
  return polygons ? std::move(*polygons) : intersection(region.polygons(), window_polygon);
}

}  // namespace wayfield::core
