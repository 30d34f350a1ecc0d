#include "core/coverage/route_sequencer.h"

#include <algorithm>
#include <array>
#include <numbers>
#include <ranges>
#include <utility>

#include "core/coverage/line_projection.h"
#include "core/coverage/roadmap.h"
#include "core/navigation/polyanya.h"
#include "core/tsp/tsp.h"

namespace wayfield::core {
namespace {

using NodeId = Roadmap::NodeId;
using NodeIds = std::vector<NodeId>;

/// A headland or a swath, as a track of the roadmap in each direction.
struct WorkItem {
  const Headland* headland;  ///< Null for a swath.
  std::array<NodeId, 2> first_ids;
  std::size_t node_count;  ///< In each direction.

  /// True until the item is in a route, or is found to be unreachable for the current one.
  bool is_pending = true;
  bool is_driven = false;
};

/// A connection, and the work that follows it.
struct RouteLeg {
  WorkItem* item;
  CurvedPath connection;
  CurvedPath work;
  NodeId end_id;
};

/// Appends `path` to `route`, as one segment for each run in the same gear.
void append_segments(CoverageRoute& route, const CurvedPath& path, CoverageSegment::Kind kind,
                     double turn_radius) {
  // Closer vertices would make the headings between them sensitive to rounding.
  const double min_spacing = turn_radius * kRouteChordAngle / 8;
  const auto has_same_gear = [](const PathPiece& a, const PathPiece& b) {
    return a.is_reverse() == b.is_reverse();
  };
  for (const auto pieces : path | std::views::chunk_by(has_same_gear)) {
    Polyline line = linearize_path(pieces, kRouteChordAngle, min_spacing);
    if (length(line) < min_spacing / 4) continue;
    if (!route.empty()) line.front() = route.back().line.back();
    if (kind == CoverageSegment::Kind::headland) line.back() = line.front();
    route.push_back({kind, std::move(line), pieces.front().is_reverse()});
  }
}

/// For each of `outward_poses`, returns the others to which a turn is shortest in the open plane.
std::vector<std::vector<NodeIndex>> find_turn_neighbors(std::span<const Pose> outward_poses,
                                                        const Vehicle& vehicle, double max_distance,
                                                        const CancellationToken& cancellation) {
  constexpr std::size_t kNeighborCount = 12;
  const PackedRTree index = PackedRTree::build(
      outward_poses, [](const Pose& pose) { return Box{pose.position, pose.position}; });
  std::vector<std::vector<NodeIndex>> neighbor_lists;
  for (const Pose& pose : outward_poses) {
    cancellation.throw_if_cancelled();
    std::vector<std::pair<double, NodeIndex>> candidates;
    for (const std::size_t other :
         index.query_intersecting(Box{pose.position, pose.position}.expanded_by(max_distance))) {
      if (other / 2 == neighbor_lists.size() / 2) continue;
      const std::vector<Maneuver> maneuvers =
          enumerate_maneuvers(pose, outward_poses[other].flipped(), vehicle, kInfinity);
      candidates.emplace_back(std::ranges::min_element(maneuvers, {}, &Maneuver::cost)->cost,
                              other);
    }
    std::ranges::sort(candidates);
    neighbor_lists.emplace_back().append_range(candidates | std::views::take(kNeighborCount) |
                                               std::views::values);
  }
  return neighbor_lists;
}

class RouteSequencer {
 public:
  RouteSequencer(std::span<const Headland> headlands, std::span<const CurvedPath> swaths,
                 double swath_spacing, const LocalPlanner& planner, const NavMesh& mesh,
                 const CancellationToken& cancellation)
      : planner_(planner),
        mesh_(mesh),
        search_(mesh, cancellation),
        cancellation_(cancellation),
        radius_(planner.vehicle().turn_radius),
        spacing_(swath_spacing),
        roadmap_(planner, 3 * radius_ + 1.5 * swath_spacing, cancellation) {
    constexpr std::size_t kMinNodeCount = 8;
    for (const Headland& headland : headlands) {
      // There are many inner headlands if the spacing is small, so their nodes are sparser.
      const double node_spacing = std::max(
          spacing_ / 2,
          headland.is_outermost ? radius_ : radius_ * std::clamp(radius_ / spacing_, 1.0, 16.0));
      const std::size_t node_count =
          std::max(kMinNodeCount, static_cast<std::size_t>(length(headland.path) / node_spacing));
      items_.push_back({&headland,
                        {roadmap_.add_closed_track(headland.path, node_count),
                         roadmap_.add_closed_track(invert_path(headland.path), node_count)},
                        node_count});
    }
    for (const CurvedPath& swath : swaths) {
      items_.push_back(
          {nullptr,
           {roadmap_.add_open_track(swath), roadmap_.add_open_track(invert_path(swath))},
           1});
    }
  }

  std::vector<CoverageRoute> build_routes(std::optional<Point> start) {
    std::vector<CoverageRoute> routes;
    if (items_.empty()) return routes;
    for (home_ids_ = select_first_home(start); !home_ids_.empty();
         home_ids_ = select_headland_home()) {
      if (CoverageRoute route = build_route(); !route.empty()) routes.push_back(std::move(route));
      for (WorkItem& item : items_) item.is_pending = !item.is_driven;
    }
    return routes;
  }

 private:
  [[nodiscard]] const Pose& get_pose(NodeId id) const { return roadmap_.get_node(id).pose; }

  [[nodiscard]] NodeIds get_current_ids() const {
    return legs_.empty() ? home_ids_ : NodeIds{legs_.back().end_id};
  }

  /// Returns the `count` entry nodes of `item`, in one direction, that are nearest to `point`.
  [[nodiscard]] NodeIds find_nearest_nodes(const WorkItem& item, std::size_t direction_index,
                                           Point point, std::size_t count) const {
    NodeIds ids(item.node_count);
    std::ranges::iota(ids, item.first_ids[direction_index]);
    count = std::min(count, ids.size());
    std::ranges::partial_sort(
        ids, ids.begin() + static_cast<std::ptrdiff_t>(count), {},
        [&](NodeId id) { return std::pair(squared_distance(get_pose(id).position, point), id); });
    ids.resize(count);
    return ids;
  }

  /// Returns nodes at `start` with many headings, or else the nodes to use instead.
  NodeIds select_first_home(std::optional<Point> start) {
    constexpr int kHeadingCount = 16;
    const bool has_headland = items_.front().headland != nullptr;
    if (!start) return has_headland ? select_headland_home() : NodeIds{items_.front().first_ids[0]};
    std::pair<double, NodeId> nearest{kInfinity, 0};
    for (const WorkItem& item : items_) {
      if (has_headland && (item.headland == nullptr || !item.headland->is_outermost)) continue;
      const NodeId id = find_nearest_nodes(item, 0, *start, 1).front();
      nearest = std::min(nearest, {squared_distance(get_pose(id).position, *start), id});
    }
    NodeIds nearest_ids{nearest.second};
    if (!planner_.contains(*start)) return nearest_ids;
    // Near the boundary, the only drivable headings may be those along it.
    const Point boundary_point = planner_.region().closest_boundary_point(*start);
    const Point normal =
        boundary_point == *start ? Point{1, 0} : unit_direction({boundary_point, *start});
    NodeIds start_ids;
    start_ids.reserve(kHeadingCount);
    for (int i = 0; i < kHeadingCount; ++i) {
      start_ids.push_back(roadmap_.add_node(
          {*start, rotate_vector(normal, 2 * std::numbers::pi * i / kHeadingCount)}));
    }
    return roadmap_.find_connection(start_ids, nearest_ids) &&
                   roadmap_.find_connection(nearest_ids, start_ids)
               ? start_ids
               : nearest_ids;
  }

  /// Returns a node of the longest outermost headland that is still pending, near the first pending
  /// swath. Empty if there is none.
  NodeIds select_headland_home() {
    WorkItem* longest = nullptr;
    for (WorkItem& item : items_) {
      if (item.is_pending && item.headland != nullptr && item.headland->is_outermost &&
          (longest == nullptr || item.node_count > longest->node_count)) {
        longest = &item;
      }
    }
    if (longest == nullptr) return {};
    const auto swath = std::ranges::find_if(
        items_, [](const WorkItem& item) { return item.is_pending && item.headland == nullptr; });
    const WorkItem& reference = swath == items_.end() ? *longest : *swath;
    return find_nearest_nodes(*longest, 0, get_pose(reference.first_ids[0]).position, 1);
  }

  /// Returns the pending headlands, in the order of a short path through them from the home.
  std::vector<WorkItem*> order_pending_headlands() {
    const Point home = get_pose(home_ids_.front()).position;
    std::vector<WorkItem*> headlands;
    std::vector<MeshLocation> stops{mesh_.locate(home)};
    for (WorkItem& item : items_) {
      if (!item.is_pending || item.headland == nullptr) continue;
      headlands.push_back(&item);
      // The nearest points of concentric headlands are adjacent, but their nodes need not be.
      const Polyline line = linearize_path(item.headland->path, to_radians(30), 0);
      const bool is_home = home_ids_.front() - item.first_ids[0] < item.node_count;
      stops.push_back(mesh_.locate(is_home ? home : project_onto_line(line, home).point));
    }
    std::vector<WorkItem*> ordered;
    for (const std::size_t index :
         solve_tsp(mesh_, stops, TourType::open_fixed_start, cancellation_)) {
      if (index > 0) ordered.push_back(headlands[index - 1]);
    }
    return ordered;
  }

  /// Returns each pending swath with its entry node, ordered by the cost of the turns.
  std::vector<std::pair<WorkItem*, NodeId>> order_pending_swaths() {
    const NodeIds current_ids = get_current_ids();
    // These poses point away from their swaths, which makes the cost between two of them symmetric.
    std::vector<Pose> outward_poses{get_pose(home_ids_.front()).flipped(),
                                    get_pose(current_ids.front())};
    std::vector<WorkItem*> swaths;
    std::vector<Segment> segments;
    for (WorkItem& item : items_) {
      if (!item.is_pending || item.headland != nullptr) continue;
      const Pose& entry = get_pose(item.first_ids[0]);
      const Pose& exit = get_pose(item.first_ids[0] + 1);
      swaths.push_back(&item);
      segments.push_back({entry.position, exit.position});
      outward_poses.insert(outward_poses.end(), {entry.flipped(), exit});
    }
    if (swaths.empty()) return {};
    const std::array has_free_heading{home_ids_.size() > 1, current_ids.size() > 1};
    const auto get_cost = [&](NodeIndex a, NodeIndex b,
                              const std::function<double()>& get_geodesic_distance) {
      // Without a direct maneuver, the cost of the path on the roadmap is only estimated.
      const double detour_length = 4 * std::numbers::pi * radius_ + spacing_;
      if (a < 2 && has_free_heading[a]) return get_geodesic_distance();
      const Pose& from = outward_poses[a];
      const Pose to = outward_poses[b].flipped();
      const std::optional<Maneuver> maneuver = planner_.find_connection(
          from, to, kDetourFactor * distance(from.position, to.position) + detour_length);
      return maneuver ? maneuver->cost : kDetourFactor * get_geodesic_distance() + detour_length;
    };
    const CustomEdgeCosts costs{
        get_cost, find_turn_neighbors(outward_poses, planner_.vehicle(), 3 * (radius_ + spacing_),
                                      cancellation_)};
    std::vector<std::pair<WorkItem*, NodeId>> ordered;
    for (const auto [index, is_reversed] :
         order_segments(mesh_, outward_poses[1].position, segments, outward_poses[0].position,
                        cancellation_, costs)) {
      ordered.emplace_back(swaths[index], swaths[index]->first_ids[is_reversed ? 1 : 0]);
    }
    return ordered;
  }

  /// Appends a leg that enters `item` at one of `entry_ids`. Returns false if none is reachable.
  bool try_append_leg(WorkItem& item, const NodeIds& entry_ids) {
    std::optional<Roadmap::Connection> connection =
        roadmap_.find_connection(get_current_ids(), entry_ids);
    if (!connection) return false;
    RouteLeg& leg =
        legs_.emplace_back(&item, std::move(connection->path), CurvedPath{}, connection->target_id);
    for (std::size_t i = 0; i < item.node_count; ++i) {
      append_pieces(leg.work, roadmap_.get_node(leg.end_id).path_to_next);
      leg.end_id = roadmap_.get_node(leg.end_id).next_id;
    }
    return true;
  }

  /// True if `leg` makes a long detour for a short swath in a corridor that is too narrow to turn
  /// in.
  bool is_wasteful(const RouteLeg& leg) {
    constexpr double kMinDetourInSwathLengths = 10;
    for (const Pose& end : {leg.work.front().from, leg.work.back().to}) {
      if (planner_.can_circle(end, 1) || planner_.can_circle(end, -1)) return false;
    }
    const double detour_length = length(leg.connection) - 2 * get_max_turn_length();
    return detour_length > kMinDetourInSwathLengths * length(leg.work) &&
           detour_length >
               3 * search_.compute_distance(mesh_.locate(leg.connection.front().from.position),
                                            mesh_.locate(leg.connection.back().to.position));
  }

  [[nodiscard]] double get_max_turn_length() const {
    return 4 * (std::numbers::pi * radius_ + spacing_);
  }

  /// Removes the last legs until the home is reachable, and returns the path to it.
  CurvedPath backtrack_to_home() {
    for (;; legs_.pop_back()) {
      if (auto connection = roadmap_.find_connection(get_current_ids(), home_ids_)) {
        return std::move(connection->path);
      }
    }
  }

  /// Appends `item` at one of `entry_ids` or, failing that, of `fallback_ids`. If it is
  /// unreachable, so are usually others, which are all left to a later route.
  void append_item(WorkItem& item, const NodeIds& entry_ids, const NodeIds& fallback_ids) {
    if (!std::exchange(item.is_pending, false)) return;
    for (std::size_t leg_count = legs_.size() + 1; legs_.size() < leg_count; backtrack_to_home()) {
      if (try_append_leg(item, entry_ids)) return;
      if (!fallback_ids.empty() && try_append_leg(item, fallback_ids)) return;
      leg_count = legs_.size();
    }
    const auto is_reached = [&](const WorkItem& other) {
      return roadmap_.is_reached(other.first_ids[0]) || roadmap_.is_reached(other.first_ids[1]);
    };
    if (roadmap_.find_connection(entry_ids, home_ids_)) return;
    // These items are reachable from the unreachable one, and so cannot lead to the home.
    for (WorkItem& other : items_) other.is_pending = other.is_pending && !is_reached(other);
  }

  CoverageRoute build_route() {
    constexpr std::size_t kEntryCountPerDirection = 4;
    legs_.clear();
    for (WorkItem* item : order_pending_headlands()) {
      const Pose& pose = get_pose(get_current_ids().front());
      // Changing to the next headland takes some distance ahead.
      const Point ahead =
          pose.position + pose.heading * (legs_.empty() ? 0 : 2 * (radius_ + spacing_));
      NodeIds entry_ids = find_nearest_nodes(*item, 0, ahead, kEntryCountPerDirection);
      entry_ids.append_range(find_nearest_nodes(*item, 1, ahead, kEntryCountPerDirection));
      if (item->headland->is_worked) {
        append_item(*item, entry_ids, {});
      } else {
        item->is_driven = true;
      }
    }
    backtrack_to_home();
    for (const auto& [item, entry_id] : order_pending_swaths()) {
      const NodeId opposite_id = item->first_ids[item->first_ids[0] == entry_id ? 1 : 0];
      append_item(*item, {entry_id}, {opposite_id});
      if (legs_.empty() || legs_.back().item != item || !is_wasteful(legs_.back())) continue;
      legs_.pop_back();
      if (try_append_leg(*item, {opposite_id}) && is_wasteful(legs_.back())) legs_.pop_back();
    }
    const CurvedPath return_path = backtrack_to_home();

    using Kind = CoverageSegment::Kind;

    CoverageRoute route;
    bool follows_swath = false;
    for (const RouteLeg& leg : legs_) {
      leg.item->is_driven = true;
      const bool is_swath = leg.item->headland == nullptr;
      const bool is_turn = std::exchange(follows_swath, is_swath) && is_swath &&
                           length(leg.connection) <= get_max_turn_length();
      append_segments(route, leg.connection, is_turn ? Kind::turn : Kind::transit, radius_);
      append_segments(route, leg.work, is_swath ? Kind::swath : Kind::headland, radius_);
    }
    append_segments(route, return_path, Kind::transit, radius_);
    if (!route.empty()) route.back().line.back() = route.front().line.front();
    return route;
  }

  static constexpr double kDetourFactor = 1.3;

  const LocalPlanner& planner_;
  const NavMesh& mesh_;
  PolyanyaSearch search_;
  const CancellationToken& cancellation_;
  double radius_;
  double spacing_;
  Roadmap roadmap_;
  std::vector<WorkItem> items_;  ///< The headlands, then the swaths.
  NodeIds home_ids_;             ///< Where the current route begins and ends.
  std::vector<RouteLeg> legs_;   ///< Of the current route.
};

}  // namespace

std::vector<CoverageRoute> sequence_routes(std::span<const Headland> headlands,
                                           std::span<const CurvedPath> swaths,
                                           std::optional<Point> start, double swath_spacing,
                                           const LocalPlanner& planner, const NavMesh& mesh,
                                           const CancellationToken& cancellation) {
  return RouteSequencer(headlands, swaths, swath_spacing, planner, mesh, cancellation)
      .build_routes(start);
}

}  // namespace wayfield::core
