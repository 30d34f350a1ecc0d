#include "core/survey/local_variance.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "core/base/parallel.h"
#include "core/geometry/packed_rtree.h"

namespace wayfield::core {
namespace {

using NearestIndices = std::array<std::uint32_t, LocalNeighborhoods::kMinPointCount - 1>;

/// Returns the nearest other points of each of `points`.
std::vector<NearestIndices> find_nearest_neighbors(std::span<const Point> points,
                                                   const CancellationToken& cancellation) {
  constexpr std::size_t kNeighborCount = std::tuple_size_v<NearestIndices>;
  constexpr std::size_t kGrainSize = 4096;
  const PackedRTree rtree = PackedRTree::build_from_points(points);
  std::vector<std::size_t> leaf_order;
  rtree.for_each([](const Box&) { return true; },
                 [&](std::size_t index) { leaf_order.push_back(index); });

  std::vector<NearestIndices> neighbors(points.size());
  const auto search = [&](std::size_t position) {
    cancellation.throw_if_cancelled();
    const std::size_t index = leaf_order[position];
    using Candidate = std::pair<double, std::uint32_t>;  // Squared distance and index.
    std::array<Candidate, kNeighborCount> nearest;
    nearest.fill({kInfinity, 0});
    const auto insert_candidate = [&](std::size_t other_index) {
      const Candidate candidate(squared_distance(points[index], points[other_index]), other_index);
      if (other_index == index || candidate >= nearest.back() ||
          std::ranges::contains(nearest, candidate)) {
        return;
      }
      nearest.back() = candidate;
      std::ranges::sort(nearest);
    };
    // Adjacent leaves give a tight initial search radius, however the points cluster.
    const std::size_t last = std::min(points.size(), position + kNeighborCount + 1);
    for (std::size_t i = position - std::min(position, kNeighborCount); i < last; ++i) {
      insert_candidate(leaf_order[i]);
    }
    // Coincident points are interchangeable, and visiting all would take quadratic time.
    rtree.for_each(
        [&](const Box& box) {
          return nearest.back().first > 0 &&
                 squared_distance(box, points[index]) <= nearest.back().first;
        },
        insert_candidate);
    std::ranges::transform(nearest, neighbors[index].begin(), &Candidate::second);
  };
  parallel_for(points.size(), search, kGrainSize);
  return neighbors;
}

}  // namespace

LocalNeighborhoods::LocalNeighborhoods(std::span<const Point> points,
                                       std::span<const double> design_weights,
                                       const CancellationToken& cancellation) {
  collect_members(points, cancellation);
  for (std::size_t index = 0; index < size(); ++index) {
    cancellation.throw_if_cancelled();
    const std::span<Member> members = get_members(index);
    std::ranges::sort(members, {}, [&](const Member& member) {
      return std::pair(squared_distance(points[index], points[member.point_index]),
                       member.point_index);
    });
    double weight_sum = 0;
    for (std::size_t rank = 0; rank < members.size(); ++rank) {
      members[rank].weight =
          static_cast<double>(members.size() - rank) * design_weights[members[rank].point_index];
      weight_sum += members[rank].weight;
    }
    for (Member& member : members) member.weight /= weight_sum;
  }
  normalize_columns(cancellation);
}

void LocalNeighborhoods::collect_members(std::span<const Point> points,
                                         const CancellationToken& cancellation) {
  const std::vector<NearestIndices> neighbors = find_nearest_neighbors(points, cancellation);
  const auto for_each_membership = [&](auto visit) {
    for (std::uint32_t index = 0; index < points.size(); ++index) {
      cancellation.throw_if_cancelled();
      visit(index, index);
      for (const std::uint32_t neighbor_index : neighbors[index]) {
        visit(index, neighbor_index);
        if (!std::ranges::contains(neighbors[neighbor_index], index)) visit(neighbor_index, index);
      }
    }
  };
  // A counting sort, which fills each neighborhood from its end.
  offsets_.assign(points.size() + 1, 0);
  for_each_membership([&](std::uint32_t center_index, std::uint32_t) { ++offsets_[center_index]; });
  std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
  members_.resize(offsets_.back());
  for_each_membership([&](std::uint32_t center_index, std::uint32_t member_index) {
    members_[--offsets_[center_index]] = {member_index, 0};
  });
}

// The least-squares adjustment that keeps the row sums adds, to the weight of each member, its
// Lagrange multiplier minus the mean multiplier of the neighborhood. The column sums are then a
// positive semidefinite linear function of the multipliers, which conjugate gradients inverts.
void LocalNeighborhoods::normalize_columns(const CancellationToken& cancellation) {
  constexpr double kSquaredTolerance = 1e-24;
  // Large samples stop before convergence. The remaining error is smooth, and barely affects the
  // variance.
  const std::size_t max_iteration_count = std::clamp<std::size_t>(10'000'000 / size(), 20, 1000);
  const auto for_each_adjustment = [&](const std::vector<double>& multipliers, auto visit) {
    for (std::size_t index = 0; index < size(); ++index) {
      const std::span<Member> members = get_members(index);
      double sum = 0;
      for (const Member& member : members) sum += multipliers[member.point_index];
      const double mean = sum / static_cast<double>(members.size());
      for (Member& member : members) visit(member, multipliers[member.point_index] - mean);
    }
  };
  const auto compute_dot_product = [](const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };

  std::vector<double> residual(size(), 1);
  for (const Member& member : members_) residual[member.point_index] -= member.weight;
  std::vector<double> multipliers(size());
  std::vector<double> direction = residual;
  std::vector<double> column_changes;
  double squared_norm = compute_dot_product(residual, residual);
  for (std::size_t iteration = 0; iteration < max_iteration_count &&
                                  squared_norm > kSquaredTolerance * static_cast<double>(size());
       ++iteration) {
    cancellation.throw_if_cancelled();
    column_changes.assign(size(), 0);
    for_each_adjustment(direction, [&](const Member& member, double adjustment) {
      column_changes[member.point_index] += adjustment;
    });
    const double step = squared_norm / compute_dot_product(direction, column_changes);
    for (std::size_t i = 0; i < size(); ++i) {
      multipliers[i] += step * direction[i];
      residual[i] -= step * column_changes[i];
    }
    const double previous_squared_norm =
        std::exchange(squared_norm, compute_dot_product(residual, residual));
    for (std::size_t i = 0; i < size(); ++i) {
      direction[i] = residual[i] + squared_norm / previous_squared_norm * direction[i];
    }
  }
  for_each_adjustment(multipliers,
                      [](Member& member, double adjustment) { member.weight += adjustment; });
}

std::vector<double> LocalNeighborhoods::compute_variances(std::span<const double> terms) const {
  std::vector<double> variances(size());
  for (std::size_t index = 0; index < size(); ++index) {
    const std::span<const Member> members = get_members(index);
    double local_mean = 0;
    for (const auto& [point_index, weight] : members) local_mean += weight * terms[point_index];
    for (const auto& [point_index, weight] : members) {
      const double deviation = terms[point_index] - local_mean;
      variances[index] += weight * deviation * deviation;
    }
  }
  return variances;
}

std::vector<double> LocalNeighborhoods::compute_expected_variances(
    std::span<const double> standard_deviations) const {
  std::vector<double> variances(size());
  for (std::size_t index = 0; index < size(); ++index) {
    for (const auto& [point_index, weight] : get_members(index)) {
      const double deviation = standard_deviations[point_index];
      variances[index] += weight * (1 - weight) * deviation * deviation;
    }
  }
  return variances;
}

}  // namespace wayfield::core
