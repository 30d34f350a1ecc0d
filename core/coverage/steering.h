// Curvature-bounded paths between two poses in the open plane: those of Dubins (1957), and with a
// reverse gear those of Reeds and Shepp (1990).
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/coverage/curved_path.h"

namespace wayfield::core {

/// A path of up to five pieces.
struct Maneuver {
  std::array<PathPiece, 5> piece_storage;
  std::size_t piece_count = 0;

  /// The length, with a penalty for the distance in reverse gear and for each gear change. The
  /// vehicle is in forward gear before and after.
  double cost = 0;

  [[nodiscard]] std::span<const PathPiece> pieces() const {
    return std::span(piece_storage).first(piece_count);
  }
};

struct Vehicle {
  double turn_radius;  ///< Greater than 0.
  bool can_reverse = false;
};

/// Returns, in no particular order, the maneuvers from `from` to `to` that cost less than
/// `max_cost`, out of all Dubins words and, if the vehicle can reverse, all Reeds–Shepp words. They
/// include the shortest path; the others are alternatives around obstacles.
[[nodiscard]] std::vector<Maneuver> enumerate_maneuvers(const Pose& from, const Pose& to,
                                                        const Vehicle& vehicle, double max_cost);

}  // namespace wayfield::core
