#include "core/random_walk/random_walk.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/random_walk/fillet.h"

namespace wayfield::core {

/// Builds a trajectory point by point, and terminates it at the first stop criterion that it meets.
class RandomWalkSimulator::TrajectoryRecorder {
 public:
  using enum Trajectory::TerminationReason;

  TrajectoryRecorder(const RandomWalkSimulator& simulator, Point start)
      : simulator_(simulator),
        criteria_(simulator.options_.stop_criteria),
        timing_(simulator.options_.timing),
        trajectory_{{start}, {{0, 0, 0, 0}}},
        is_sample_covered_(simulator.coverage_samples_.size()) {}

  [[nodiscard]] bool is_terminated() const { return is_terminated_; }
  [[nodiscard]] Point position() const { return trajectory_.line.back(); }

  /// Extends the trajectory to `target`, or as far toward it as the distance and time limits allow.
  /// Does nothing after termination.
  void move_to(Point target, bool is_step_end) {
    if (is_terminated_) return;
    const double max_length = std::min(
        criteria_.max_distance, (criteria_.max_seconds - total_pause_seconds_) * timing_.speed);
    const double remaining_length = max_length - path_length_;
    const bool is_truncated = distance(position(), target) >= remaining_length;
    if (is_truncated) {
      target = find_split_point({position(), target}, remaining_length, simulator_.domain_.region())
                   .value_or(position());
    }
    if (target != position()) {
      mark_covered_samples({position(), target});
      path_length_ += distance(position(), target);
      trajectory_.line.push_back(target);
    }
    if (is_truncated || covered_sample_count_ >= simulator_.required_sample_count_) {
      terminate_walk(other_limit);
    } else if (is_step_end) {
      complete_step();
    }
  }

  /// Ends the trajectory with a waypoint at its last point. Only the first call has an effect.
  void terminate_walk(Trajectory::TerminationReason reason) {
    if (std::exchange(is_terminated_, true)) return;
    trajectory_.termination_reason = reason;
    if (trajectory_.waypoints.back().vertex_index + 1 < trajectory_.line.size()) add_waypoint(0);
  }

  [[nodiscard]] Trajectory take_trajectory() { return std::move(trajectory_); }

 private:
  /// Adds a waypoint at the current position. The time limit truncates its pause.
  void add_waypoint(double pause_seconds) {
    const double arrival_seconds = path_length_ / timing_.speed + total_pause_seconds_;
    const double departure_seconds =
        std::clamp(criteria_.max_seconds, arrival_seconds, arrival_seconds + pause_seconds);
    trajectory_.waypoints.push_back(
        {trajectory_.line.size() - 1, path_length_, arrival_seconds, departure_seconds});
    total_pause_seconds_ += pause_seconds;
  }

  void complete_step() {
    add_waypoint(timing_.pause_seconds);
    if (trajectory_.waypoints.back().departure_seconds >= criteria_.max_seconds) {
      terminate_walk(other_limit);
    }
    if (trajectory_.waypoints.size() > criteria_.max_step_count) terminate_walk(step_limit);
  }

  void mark_covered_samples(const Segment& segment) {
    const double radius = simulator_.options_.working_width / 2;
    simulator_.sample_rtree_.for_each(
        [&](const Box& box) { return may_intersect(segment, box.expanded_by(radius)); },
        [&](std::size_t index) {
          if (is_sample_covered_[index]) return;
          is_sample_covered_[index] =
              squared_distance(segment, simulator_.coverage_samples_[index]) <= radius * radius;
          if (is_sample_covered_[index]) ++covered_sample_count_;
        });
  }

  const RandomWalkSimulator& simulator_;
  const StopCriteria& criteria_;
  const WalkTiming& timing_;
  Trajectory trajectory_;
  double path_length_ = 0;
  double total_pause_seconds_ = 0;
  std::vector<bool> is_sample_covered_;
  std::size_t covered_sample_count_ = 0;
  bool is_terminated_ = false;
};

RandomWalkSimulator::RandomWalkSimulator(Polygon polygon, const WalkOptions& options,
                                         const CancellationToken& cancellation)
    : domain_(std::move(polygon), options.habitat, cancellation), options_(options) {
  if (!options.stop_criteria.coverage_fraction) return;
  constexpr std::size_t kCoverageSampleCount = 10'000;
  RandomGenerator random(Seed(0));
  coverage_samples_ = domain_.sampler().sample_points(kCoverageSampleCount, random);
  sample_rtree_ = PackedRTree::build_from_points(coverage_samples_);

  // The number of covered samples is binomial.
  const double fraction = *options.stop_criteria.coverage_fraction;
  const double expected_count = fraction * static_cast<double>(coverage_samples_.size());
  const double stddev = std::sqrt(expected_count * (1 - fraction));
  required_sample_count_ = std::min(
      coverage_samples_.size(), static_cast<std::size_t>(std::ceil(expected_count + 3 * stddev)));
}

Trajectory RandomWalkSimulator::simulate_walk(std::optional<Point> start, Seed seed,
                                              const CancellationToken& cancellation) const {
  RandomGenerator random(seed);
  if (!start) start = domain_.sample_point(random, cancellation);
  if (!start) return {{}, {}, Trajectory::TerminationReason::no_valid_step};
  const StepGenerator generate_step =
      make_step_generator(domain_, options_.movement, random, cancellation);
  TrajectoryRecorder recorder(*this, *start);

  // A segment stays pending until the next one is known, so that their corner can be filleted.
  Segment pending{*start, *start};
  bool is_step_end = false;
  const auto record_corner = [&](Point next_point) {
    if (options_.corner_radius == 0) return recorder.move_to(pending.to, is_step_end);
    const Polyline arc = fillet_corner(pending.from, pending.to, next_point, options_.corner_radius,
                                       recorder.position(), domain_.region());
    for (std::size_t i = 0; i < arc.size(); ++i) {
      recorder.move_to(arc[i], is_step_end && i == arc.size() / 2);
    }
  };
  while (!recorder.is_terminated()) {
    cancellation.throw_if_cancelled();
    const Polyline step = generate_step(pending.to);
    if (step.empty()) {
      if (pending.from != pending.to) recorder.move_to(pending.to, is_step_end);
      recorder.terminate_walk(Trajectory::TerminationReason::no_valid_step);
    }
    for (const Point& next_point : step) {
      if (pending.from != pending.to) record_corner(next_point);
      pending = {pending.to, next_point};
      is_step_end = &next_point == &step.back();
    }
  }
  return recorder.take_trajectory();
}

}  // namespace wayfield::core
