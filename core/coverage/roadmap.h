// A roadmap of poses along headlands and swaths, searched by A* with lazily evaluated edges (after
// Lazy PRM, Bohlin and Kavraki 2000).
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/coverage/local_planner.h"

namespace wayfield::core {

/// A directed graph of poses. Its edges are the tracks, and the collision-free maneuvers between
/// nearby poses. Not thread-safe.
class Roadmap {
 public:
  using NodeId = std::uint32_t;
  static constexpr NodeId kNoNode = UINT32_MAX;

  struct Node {
    Pose pose;
    NodeId next_id = kNoNode;  ///< The successor on the node's track.
    CurvedPath path_to_next = {};

    /// Distant nodes that an earlier connection joined to this one, in either direction.
    std::vector<NodeId> linked_ids = {};
  };

  struct Connection {
    NodeId target_id;
    CurvedPath path;
  };

  /// Poses are nearby if they are within `link_radius`. Keeps references to the other arguments.
  Roadmap(const LocalPlanner& planner, double link_radius, const CancellationToken& cancellation)
      : planner_(planner), link_radius_(link_radius), cancellation_(cancellation) {}

  /// Adds a node without a track. All nodes must be added before the first search.
  NodeId add_node(const Pose& pose);

  /// Adds the closed, collision-free `path` as a cycle of `node_count` nodes with consecutive ids.
  /// Returns the first id.
  NodeId add_closed_track(const CurvedPath& path, std::size_t node_count);

  /// Adds a node at the start of the collision-free `path`, and returns its id. The next id is that
  /// of the node at its end.
  NodeId add_open_track(const CurvedPath& path);

  [[nodiscard]] const Node& get_node(NodeId id) const { return nodes_[id]; }

  /// Returns a short collision-free path from one of `source_ids` to one of `target_ids`. Both
  /// lists should be short.
  [[nodiscard]] std::optional<Connection> find_connection(std::span<const NodeId> source_ids,
                                                          std::span<const NodeId> target_ids);

  /// After find_connection() has failed, true if the node is reachable from its sources.
  [[nodiscard]] bool is_reached(NodeId id) const { return labels_[id].search_id == search_id_; }

 private:
  struct Label {
    double cost = 0;
    NodeId parent_id = kNoNode;
    std::uint32_t search_id = 0;  ///< The node is settled if this equals search_id_.
  };

  [[nodiscard]] double get_edge_cost(NodeId source_id, NodeId target_id);
  [[nodiscard]] std::optional<NodeId> run_search(std::span<const NodeId> source_ids,
                                                 std::span<const NodeId> target_ids);
  [[nodiscard]] Connection build_connection(NodeId target_id);

  const LocalPlanner& planner_;
  double link_radius_;
  const CancellationToken& cancellation_;
  std::vector<Node> nodes_;
  PackedRTree node_index_;
  std::vector<Label> labels_;
  std::uint32_t search_id_ = 0;
  std::unordered_map<std::uint64_t, double> edge_costs_;
};

}  // namespace wayfield::core
