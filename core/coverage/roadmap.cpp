#include "core/coverage/roadmap.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

namespace wayfield::core {
namespace {

/// Returns a lower bound on the length of any path from `from` to `to`.
double compute_length_bound(const Pose& from, const Pose& to, const Vehicle& vehicle) {
  // The chord between two unit headings is shorter than the angle between them.
  const double bound = std::max(distance(from.position, to.position),
                                vehicle.turn_radius * distance(from.heading, to.heading));
  if (vehicle.can_reverse) return bound;
  // To get behind either pose, the vehicle must first turn through 180°.
  const Point offset = to.position - from.position;
  const double backward_distance = -std::min(dot(offset, from.heading), dot(offset, to.heading));
  return backward_distance > 0.01 * vehicle.turn_radius
             ? std::max(bound, 3 * vehicle.turn_radius + backward_distance)
             : bound;
}

}  // namespace

Roadmap::NodeId Roadmap::add_node(const Pose& pose) {
  nodes_.push_back({pose});
  return static_cast<NodeId>(nodes_.size() - 1);
}

Roadmap::NodeId Roadmap::add_closed_track(const CurvedPath& path, std::size_t node_count) {
  const auto first_id = static_cast<NodeId>(nodes_.size());
  for (CurvedPath& part : split_path(path, node_count)) {
    const Pose pose = part.front().from;
    nodes_.push_back({pose, static_cast<NodeId>(nodes_.size() + 1), std::move(part)});
  }
  nodes_.back().next_id = first_id;
  return first_id;
}

Roadmap::NodeId Roadmap::add_open_track(const CurvedPath& path) {
  nodes_.push_back({path.front().from, static_cast<NodeId>(nodes_.size() + 1), path});
  return add_node(path.back().to) - 1;
}

double Roadmap::get_edge_cost(NodeId source_id, NodeId target_id) {
  const Node& source = nodes_[source_id];
  if (source.next_id == target_id) return length(source.path_to_next);
  const auto [entry, is_inserted] =
      edge_costs_.try_emplace(std::uint64_t{source_id} << 32 | target_id, kInfinity);
  if (is_inserted) {
    if (const auto maneuver = planner_.find_connection(source.pose, nodes_[target_id].pose)) {
      entry->second = maneuver->cost;
    }
  }
  return entry->second;
}

std::optional<Roadmap::NodeId> Roadmap::run_search(std::span<const NodeId> source_ids,
                                                   std::span<const NodeId> target_ids) {
  // Weighted A* expands far fewer nodes, and the shortcuts recover most of the lost length.
  constexpr double kHeuristicWeight = 1.3;
  struct QueueEntry {
    double f_cost;
    NodeId node_id;
    NodeId parent_id;
    bool is_evaluated;  ///< If false, `f_cost` has a lower bound for the edge from the parent.

    auto operator<=>(const QueueEntry&) const = default;
  };
  Box target_box;
  for (const NodeId id : target_ids) target_box.expand_to_include(nodes_[id].pose.position);
  const auto estimate_remaining_cost = [&](NodeId id) {
    if (std::ranges::contains(target_ids, id)) return 0.0;
    return kHeuristicWeight *
           (target_ids.size() == 1
                ? compute_length_bound(nodes_[id].pose, nodes_[target_ids[0]].pose,
                                       planner_.vehicle())
                : std::sqrt(squared_distance(target_box, nodes_[id].pose.position)));
  };

  ++search_id_;
  std::priority_queue<QueueEntry, std::vector<QueueEntry>, std::greater<>> queue;
  for (const NodeId id : source_ids) queue.push({estimate_remaining_cost(id), id, kNoNode, true});
  while (!queue.empty()) {
    const QueueEntry entry = queue.top();
    queue.pop();
    const NodeId id = entry.node_id;
    if (is_reached(id)) continue;
    cancellation_.throw_if_cancelled();
    const double cost = entry.parent_id == kNoNode
                            ? 0
                            : labels_[entry.parent_id].cost + get_edge_cost(entry.parent_id, id);
    if (!entry.is_evaluated) {
      if (cost < kInfinity) {
        queue.push({cost + estimate_remaining_cost(id), id, entry.parent_id, true});
      }
      continue;
    }
    labels_[id] = {cost, entry.parent_id, search_id_};
    if (std::ranges::contains(target_ids, id)) return id;

    const Pose& pose = nodes_[id].pose;
    const auto push_edge = [&](std::size_t index) {
      const auto other_id = static_cast<NodeId>(index);
      if (is_reached(other_id)) return;
      queue.push({cost + compute_length_bound(pose, nodes_[other_id].pose, planner_.vehicle()) +
                      estimate_remaining_cost(other_id),
                  other_id, id, false});
    };
    if (nodes_[id].next_id != kNoNode) push_edge(nodes_[id].next_id);
    // Backing up along a track leaves a dead end.
    if (planner_.vehicle().can_reverse && id > 0 && nodes_[id - 1].next_id == id) push_edge(id - 1);
    std::ranges::for_each(target_ids, push_edge);
    std::ranges::for_each(nodes_[id].linked_ids, push_edge);
    node_index_.for_each(
        [&](const Box& box) {
          return squared_distance(box, pose.position) <= link_radius_ * link_radius_;
        },
        push_edge);
  }
  return std::nullopt;
}

Roadmap::Connection Roadmap::build_connection(NodeId target_id) {
  std::vector<NodeId> ids;
  for (NodeId id = target_id; id != kNoNode; id = labels_[id].parent_id) ids.push_back(id);
  std::ranges::reverse(ids);
  // The last edge may be to a distant target. Later searches need it to backtrack.
  if (const NodeId parent_id = labels_[target_id].parent_id; parent_id != kNoNode) {
    nodes_[parent_id].linked_ids.push_back(target_id);
    nodes_[target_id].linked_ids.push_back(parent_id);
  }
  Connection connection{target_id, {}};
  for (std::size_t i = 0; i + 1 < ids.size();) {
    // Takes the shortcut with the greatest saving, among geometrically increasing spans.
    std::size_t best_span = 1;
    double max_saving = 0;
    for (std::size_t span = 2; i + span < ids.size(); span += 1 + span / 4) {
      const double saving =
          labels_[ids[i + span]].cost - labels_[ids[i]].cost - get_edge_cost(ids[i], ids[i + span]);
      if (saving > max_saving) best_span = span;
      max_saving = std::max(max_saving, saving);
    }
    const Node& node = nodes_[ids[i]];
    i += best_span;
    if (node.next_id == ids[i]) {
      append_pieces(connection.path, node.path_to_next);
    } else {
      const std::optional<Maneuver> maneuver =
          planner_.find_connection(node.pose, nodes_[ids[i]].pose);
      append_pieces(connection.path, maneuver->pieces());
    }
  }
  return connection;
}

std::optional<Roadmap::Connection> Roadmap::find_connection(std::span<const NodeId> source_ids,
                                                            std::span<const NodeId> target_ids) {
  if (labels_.empty()) {
    labels_.resize(nodes_.size());
    node_index_ = PackedRTree::build(
        nodes_, [](const Node& node) { return Box{node.pose.position, node.pose.position}; });
  }
  return run_search(source_ids, target_ids).transform([&](NodeId target_id) {
    return build_connection(target_id);
  });
}

}  // namespace wayfield::core
