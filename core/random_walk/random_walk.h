#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "core/random_walk/movement_models.h"

namespace wayfield::core {

struct WalkTiming {
  double speed = 1;          ///< In length units per second.
  double pause_seconds = 0;  ///< The pause after each step.
};

/// A walk terminates as soon as it meets any of these criteria.
struct StopCriteria {
  std::size_t max_step_count = 100;
  double max_distance = kInfinity;
  double max_seconds = kInfinity;

  /// The fraction of the polygon to sweep with a disk of diameter WalkOptions::working_width. It is
  /// estimated from sample points with a margin of three standard errors, so the actual fraction
  /// may be up to 0.03 greater.
  std::optional<double> coverage_fraction = {};
};

struct WalkOptions {
  MovementOptions movement = {};
  StopCriteria stop_criteria = {};
  WalkTiming timing = {};
  double working_width = 0;  ///< The diameter of the disk that the walker sweeps.
  double corner_radius = 0;  ///< The maximum fillet radius; 0 leaves corners sharp.

  /// If set, random points follow its weights, and its cell edges reflect `correlated` and
  /// `bounce`.
  std::shared_ptr<const Habitat> habitat = nullptr;
};

struct Trajectory {
  enum class TerminationReason {
    step_limit,     ///< StopCriteria::max_step_count was reached.
    other_limit,    ///< The distance, time or coverage criterion was met.
    no_valid_step,  ///< The polygon is too thin at double precision.
  };

  /// The start of the walk, or the end of a step. Lengths and times are measured from the start.
  struct Waypoint {
    std::size_t vertex_index;  ///< Into `line`.
    double path_length;
    double arrival_seconds;
    double departure_seconds;
  };

  Polyline line;
  std::vector<Waypoint> waypoints;
  TerminationReason termination_reason = TerminationReason::step_limit;
};

/// Calls `visit(from_index, to_index, seconds)` for each segment of `trajectory.line`, and with
/// equal indices for each pause.
template <class Visit>
void for_each_time_interval(const Trajectory& trajectory, const WalkTiming& timing, Visit visit) {
  for (std::size_t i = 1; i < trajectory.line.size(); ++i) {
    visit(i - 1, i, distance(trajectory.line[i - 1], trajectory.line[i]) / timing.speed);
  }
  for (const Trajectory::Waypoint& waypoint : trajectory.waypoints) {
    visit(waypoint.vertex_index, waypoint.vertex_index,
          waypoint.departure_seconds - waypoint.arrival_seconds);
  }
}

/// Simulates random walks in one polygon. Immutable and thread-safe.
///
/// The polygon covers every segment of a trajectory, by exact predicates. A walker makes progress
/// in sharp corners and narrow corridors too, unless the polygon is too thin at double precision.
class RandomWalkSimulator {
 public:
  RandomWalkSimulator(Polygon polygon, const WalkOptions& options,
                      const CancellationToken& cancellation);

  /// Simulates one walk from `start`, which the polygon must cover, or by default from a random
  /// point. The result is deterministic in `start` and `seed`.
  [[nodiscard]] Trajectory simulate_walk(std::optional<Point> start, Seed seed,
                                         const CancellationToken& cancellation) const;

 private:
  class TrajectoryRecorder;

  WalkDomain domain_;
  WalkOptions options_;
  std::vector<Point> coverage_samples_;  ///< Empty without a coverage criterion.
  PackedRTree sample_rtree_;
  std::size_t required_sample_count_ = SIZE_MAX;  ///< Covering this many terminates a walk.
};

}  // namespace wayfield::core
