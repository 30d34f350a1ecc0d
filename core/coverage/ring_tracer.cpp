// Poses are sampled along a ring. Dynamic programming selects the subsequence, joined by Dubins
// paths, that deviates least from the ring.
#include "core/coverage/ring_tracer.h"

#include <algorithm>
#include <numbers>
#include <ranges>
#include <utility>

#include "core/overlay/overlay.h"

namespace wayfield::core {
namespace {

struct RingSample {
  Pose pose;
  double offset;               ///< The distance along the ring from its first vertex.
  double vertex_distance = 0;  ///< The distance along the ring to the nearest vertex.
  bool is_fillet_end = false;
  bool is_inside = false;   ///< The position is in the configuration space.
  bool can_circle = false;  ///< A full left circle is collision-free.
  double weight = 0;        ///< The length of ring that the sample represents.
};

/// Returns, for each edge of `target`, the poses at which a turning circle that is wedged into a
/// convex corner touches that edge. Their offsets are relative to the edge.
std::vector<std::vector<RingSample>> find_fillet_ends(const Region& target, double radius) {
  constexpr double kBufferCompensation = 0.9973;  // buffer_negative() exceeds its radius.
  constexpr double kMinCornerAngle = to_radians(10);
  std::vector<std::vector<RingSample>> samples_by_edge(target.edges().size());
  for (const Polygon& polygon : buffer_negative(target.polygons(), kBufferCompensation * radius)) {
    for (const Ring& centers : polygon.rings) {
      Point incoming = unit_direction(get_edge(centers, centers.size() - 1));
      for (std::size_t i = 0; i < centers.size(); ++i) {
        const Point outgoing = unit_direction(get_edge(centers, i));
        const std::array headings{std::exchange(incoming, outgoing), outgoing};
        if (std::atan2(cross(headings[0], outgoing), dot(headings[0], outgoing)) <
            kMinCornerAngle) {
          continue;
        }
        for (const Point heading : headings) {
          const Point position = centers[i] - perpendicular_ccw(heading) * radius;
          const std::size_t edge_index = target.edge_index().find_nearest(
              position,
              [&](std::size_t index) { return squared_distance(target.edges()[index], position); });
          const Segment& edge = target.edges()[edge_index];
          samples_by_edge[edge_index].push_back(
              {.pose = {position, heading},
               .offset = project_parameter(edge, position) * distance(edge.from, edge.to),
               .is_fillet_end = true});
        }
      }
    }
  }
  return samples_by_edge;
}

/// Returns a pose at each vertex, at most `spacing` apart on each edge, and at the fillet ends.
std::vector<RingSample> sample_ring(std::span<const Segment> edges,
                                    std::span<const std::vector<RingSample>> fillet_ends,
                                    double spacing, const LocalPlanner& planner) {
  std::vector<RingSample> samples;
  double perimeter = 0;
  Point incoming = unit_direction(edges.back());
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const Point heading = unit_direction(edges[i]);
    const double edge_length = distance(edges[i].from, edges[i].to);
    const double turn_angle = std::atan2(cross(incoming, heading), dot(incoming, heading));
    samples.push_back({{edges[i].from, rotate_vector(incoming, turn_angle / 2)}, perimeter});
    const int interval_count = static_cast<int>(std::ceil(edge_length / spacing));
    for (int k = 1; k < interval_count; ++k) {
      const double t = 1.0 * k / interval_count;
      samples.push_back({{edges[i].interpolate(t), heading},
                         perimeter + t * edge_length,
                         std::min(t, 1 - t) * edge_length});
    }
    for (const RingSample& sample : fillet_ends[i])
      samples.emplace_back(sample).offset += perimeter;
    perimeter += edge_length;
    incoming = heading;
  }
  std::ranges::stable_sort(samples, {}, &RingSample::offset);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    RingSample& sample = samples[i];
    sample.is_inside = planner.contains(sample.pose.position);
    sample.can_circle = sample.is_inside && planner.can_circle(sample.pose, 1);
    const bool is_last = i + 1 == samples.size();
    const double interval = (is_last ? perimeter : samples[i + 1].offset) - sample.offset;
    sample.weight += interval / 2;
    samples[is_last ? 0 : i + 1].weight += interval / 2;
  }
  return samples;
}

/// Returns the distance from `point` to the forward `pieces`, negative if it is on their right.
double compute_signed_distance(std::span<const PathPiece> pieces, Point point) {
  double nearest = kInfinity;
  const auto update_nearest = [&](double candidate) {
    if (std::abs(candidate) < std::abs(nearest)) nearest = candidate;
  };
  for (const PathPiece& piece : pieces) {
    const Segment chord{piece.from.position, piece.to.position};
    if (piece.is_straight()) {
      update_nearest(std::copysign(std::sqrt(squared_distance(chord, point)),
                                   cross(piece.from.heading, point - chord.from)));
      continue;
    }
    const Point center = piece.from.get_turn_center(piece.signed_radius);
    if (piece.spans_direction(point - center)) {
      update_nearest(piece.signed_radius -
                     std::copysign(distance(point, center), piece.signed_radius));
      continue;
    }
    for (const Pose& end : {piece.from, piece.to}) {
      update_nearest(
          std::copysign(distance(point, end.position), cross(end.heading, point - end.position)));
    }
  }
  return nearest;
}

/// Finds the cheapest cycle through a subsequence of the samples that includes the first one.
class CycleSearch {
 public:
  CycleSearch(std::vector<RingSample> samples, const LocalPlanner& planner, double tool_width)
      : samples_(std::move(samples)),
        planner_(planner),
        radius_(planner.vehicle().turn_radius),
        tool_width_(tool_width) {
    samples_.push_back(samples_.front());
    labels_.resize(samples_.size());
    labels_.front().cost = 0;
    samples_.front().offset = 0;
    for (std::size_t i = 1; i < samples_.size(); ++i) {
      samples_[i].offset =
          samples_[i - 1].offset + (samples_[i - 1].weight + samples_[i].weight) / 2;
    }
    sample_index_ = PackedRTree::build(samples_, [](const RingSample& sample) {
      return Box{sample.pose.position, sample.pose.position};
    });
  }

  /// Returns the indices of the cycle's samples, from 0 to the sample count. Empty if none exists.
  std::vector<std::size_t> find_cycle(const CancellationToken& cancellation) {
    for (std::size_t target = 1; target < samples_.size(); ++target) {
      cancellation.throw_if_cancelled();
      if (samples_[target].is_inside) relax_incoming_edges(target);
    }
    if (labels_.back().cost == kInfinity) return {};
    std::vector<std::size_t> indices{samples_.size() - 1};
    while (indices.back() > 0) indices.push_back(labels_[indices.back()].parent_index);
    std::ranges::reverse(indices);
    return indices;
  }

  [[nodiscard]] const std::vector<RingSample>& samples() const { return samples_; }

  /// Returns the path from the previous sample of the cycle to the one at `index`.
  [[nodiscard]] const CurvedPath& get_path_to(std::size_t index) const {
    return labels_[index].path;
  }

 private:
  struct Label {
    double cost = kInfinity;  ///< An area.
    std::size_t parent_index = 0;
    CurvedPath path;
  };

  void relax_incoming_edges(std::size_t target) {
    constexpr double kWindowInRadii = 6;
    constexpr double kJumpWindowInRadii = 3;
    constexpr std::size_t kDenseWindowSize = 6;
    const RingSample& sample = samples_[target];
    // Beyond the nearest few, predecessors are tried at increasing distances.
    std::size_t source = target;
    for (double min_gap = 0; source > 0 && min_gap < kWindowInRadii * radius_;) {
      const double gap = sample.offset - samples_[--source].offset;
      const bool is_selected = target - source <= kDenseWindowSize || gap >= min_gap;
      if (is_selected || samples_[source].is_fillet_end) relax_edge(source, target);
      if (is_selected)
        min_gap = target - source < kDenseWindowSize ? 0 : gap + std::max(radius_, gap) / 4;
    }
    // A jump skips a dead end of any length. The best one may end some way after that section.
    if (labels_[target].cost == kInfinity || sample.is_fillet_end) {
      max_jump_offset_ = sample.offset + kJumpWindowInRadii * radius_;
    }
    if (sample.offset > max_jump_offset_) return;
    const Box search_box = Box{sample.pose.position, sample.pose.position}.expanded_by(3 * radius_);
    double min_offset = 0;
    for (const std::size_t index : sample_index_.query_intersecting(search_box)) {
      if (index >= source) break;
      if (samples_[index].offset < min_offset && !samples_[index].is_fillet_end) continue;
      min_offset = samples_[index].offset + radius_ / 3;
      relax_edge(index, target);
    }
  }

  void relax_edge(std::size_t source, std::size_t target) {
    // The cost of a unit of extra length, and the smallest useful gain, for a tool of unit width.
    constexpr double kExtraLengthCost = 0.8;
    constexpr double kMinGainInRadii = 4e-3;
    if (labels_[source].cost == kInfinity || target - source + 1 == samples_.size()) return;
    const double budget = labels_[target].cost - labels_[source].cost -
                          kMinGainInRadii * radius_ * std::min(tool_width_, radius_);
    if (budget <= 0) return;
    const double ring_length = samples_[target].offset - samples_[source].offset;
    const double length_cost = kExtraLengthCost * std::min(tool_width_, radius_);
    const std::optional<Maneuver> maneuver = planner_.find_forward_maneuver(
        samples_[source].pose, samples_[target].pose, ring_length + budget / length_cost);
    if (!maneuver) return;
    const double deviation_cost = compute_deviation_cost(*maneuver, source, target);
    const double tracked_length = std::max(0.0, ring_length - deviation_cost / tool_width_);
    const double cost =
        deviation_cost + length_cost * std::max(0.0, maneuver->cost - tracked_length);
    if (cost >= budget) return;
    labels_[target] = {labels_[source].cost + cost, source,
                       CurvedPath(maneuver->pieces().begin(), maneuver->pieces().end())};
  }

  /// Estimates the area that `maneuver` misses along the ring, plus a fraction of its overlap.
  [[nodiscard]] double compute_deviation_cost(const Maneuver& maneuver, std::size_t source,
                                              std::size_t target) const {
    constexpr double kOverlapCost = 0.1;
    constexpr std::size_t kMaxSampleCount = 32;
    const std::size_t stride = 1 + (target - source) / kMaxSampleCount;
    double cost = 0;
    for (std::size_t i = source + 1; i < target; i += stride) {
      const double deviation =
          compute_signed_distance(maneuver.pieces(), samples_[i].pose.position);
      const std::size_t last = std::min(i + stride, target) - 1;
      const double weight = samples_[last].offset - samples_[i].offset +
                            (samples_[last].weight + samples_[i].weight) / 2;
      // A sample far to the left is on another section of the ring, which is missed too.
      const double missed_width =
          deviation < 0 ? -deviation : std::max(kOverlapCost * deviation, deviation - tool_width_);
      cost += weight * std::min(missed_width, tool_width_);
    }
    return cost;
  }

  std::vector<RingSample> samples_;  ///< The last repeats the first.
  const LocalPlanner& planner_;
  double radius_;
  double tool_width_;
  std::vector<Label> labels_;
  PackedRTree sample_index_;
  double max_jump_offset_ = 0;
};

/// Returns the index of the sample that is most likely on the best cycle, among those from
/// `first_index` to before `end_index`.
std::size_t select_start_sample(const std::vector<RingSample>& samples, std::size_t first_index,
                                std::size_t end_index) {
  return *std::ranges::max_element(
      std::views::iota(first_index, end_index), {}, [&](std::size_t i) {
        return std::tuple(samples[i].can_circle, samples[i].is_inside, samples[i].vertex_distance);
      });
}

/// Returns the best start sample overall, then the best in each sector of the ring.
std::vector<std::size_t> select_start_samples(const std::vector<RingSample>& samples) {
  constexpr std::size_t kSectorCount = 4;
  std::vector<std::size_t> indices{select_start_sample(samples, 0, samples.size())};
  if (!samples[indices[0]].is_inside) return {};
  for (std::size_t i = 0; i < kSectorCount && samples.size() >= kSectorCount; ++i) {
    const std::size_t index = select_start_sample(samples, samples.size() * i / kSectorCount,
                                                  samples.size() * (i + 1) / kSectorCount);
    if (index != indices[0] && samples[index].can_circle) indices.push_back(index);
  }
  return indices;
}

struct TracedCycle {
  CurvedPath path;
  double tracked_length = 0;  ///< Of the ring, weighted by how closely `path` follows it.

  /// The sections of the ring that `path` skips, and that have room for a cycle of their own.
  std::vector<std::vector<RingSample>> skipped_sections;
};

/// Returns the cheapest cycle through `samples` that includes the one at `start_index`. Its path is
/// empty if there is none.
TracedCycle trace_cycle(std::vector<RingSample> samples, std::size_t start_index,
                        const LocalPlanner& planner, double tool_width,
                        const CancellationToken& cancellation) {
  const double radius = planner.vehicle().turn_radius;
  std::ranges::rotate(samples, samples.begin() + static_cast<std::ptrdiff_t>(start_index));
  CycleSearch search(std::move(samples), planner, tool_width);
  const std::vector<std::size_t> indices = search.find_cycle(cancellation);
  TracedCycle cycle;
  for (std::size_t i = 1; i < indices.size(); ++i) {
    const CurvedPath& maneuver = search.get_path_to(indices[i]);
    append_pieces(cycle.path, maneuver);
    cycle.tracked_length += search.samples()[indices[i]].weight;
    std::vector<RingSample> section(
        std::from_range, std::span(search.samples()).first(indices[i]).subspan(indices[i - 1] + 1));
    for (RingSample& sample : section) {
      const double deviation = std::abs(compute_signed_distance(maneuver, sample.pose.position));
      cycle.tracked_length += sample.weight * std::max(0.0, 1 - deviation / tool_width);
      // A circle next to this cycle would add little to it.
      sample.can_circle = sample.can_circle && deviation > 2 * radius;
    }
    if (std::ranges::any_of(section, &RingSample::can_circle)) {
      cycle.skipped_sections.push_back(std::move(section));
    }
  }
  // GEOS can fill the interior of the buffer of a line that is only nearly closed.
  if (!cycle.path.empty()) cycle.path.front().from = cycle.path.back().to;
  return cycle;
}

}  // namespace

std::vector<CurvedPath> trace_rings(const Region& target, const LocalPlanner& planner,
                                    double tool_width, double min_tracked_fraction,
                                    const CancellationToken& cancellation) {
  const double radius = planner.vehicle().turn_radius;
  const std::vector<std::vector<RingSample>> fillet_ends = find_fillet_ends(target, radius);
  std::vector<CurvedPath> paths;
  for (const auto [first, count] : target.rings()) {
    std::vector<std::vector<RingSample>> pending{
        sample_ring(std::span(target.edges()).subspan(first, count),
                    std::span(fillet_ends).subspan(first, count),
                    std::max(radius / 2, tool_width / 8), planner)};
    while (!pending.empty()) {
      const std::vector<RingSample> samples = std::move(pending.back());
      pending.pop_back();
      for (const std::size_t start_index : select_start_samples(samples)) {
        TracedCycle cycle = trace_cycle(samples, start_index, planner, tool_width, cancellation);
        const double path_length = length(cycle.path);
        if (path_length < radius) continue;
        if (cycle.tracked_length >= min_tracked_fraction * path_length) {
          paths.push_back(std::move(cycle.path));
        }
        pending.append_range(cycle.skipped_sections);
        break;
      }
    }
  }
  return paths;
}

}  // namespace wayfield::core
