// The local neighborhood variance estimator (Stevens and Olsen 2003).
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/cancellation.h"
#include "core/geometry/point.h"

namespace wayfield::core {

/// The weighted neighborhoods of the points of a spatially balanced sample. They depend on the
/// points and their weights alone, so one object serves several variables.
///
/// The neighborhood of a point has that point and its three nearest neighbors, and membership is
/// symmetric. Its weights decrease with the rank of the distance, and are then adjusted by least
/// squares so that every row and column of their matrix sums to 1. Construction takes O(n log n)
/// time, and ties in distance are broken by index.
class LocalNeighborhoods {
 public:
  static constexpr std::size_t kMinPointCount = 4;

  /// `points` has at least kMinPointCount elements. `design_weights` is parallel to it, and has
  /// their positive reciprocal inclusion densities.
  LocalNeighborhoods(std::span<const Point> points, std::span<const double> design_weights,
                     const CancellationToken& cancellation);

  /// Returns the weighted variance of `terms`, which has one element per point, within each
  /// neighborhood. Their sum estimates the variance of the sum of `terms`, and can be negative if
  /// the design weights are very unequal.
  [[nodiscard]] std::vector<double> compute_variances(std::span<const double> terms) const;

  /// Returns the expected values of compute_variances() for independent terms with the mean 0 and
  /// the given `standard_deviations`. They are about three quarters of the true variances, because
  /// each local mean absorbs part of its own terms.
  [[nodiscard]] std::vector<double> compute_expected_variances(
      std::span<const double> standard_deviations) const;

 private:
  struct Member {
    std::uint32_t point_index;
    double weight;
  };

  [[nodiscard]] std::size_t size() const { return offsets_.size() - 1; }
  [[nodiscard]] auto get_members(this auto& self, std::size_t point_index) {
    return std::span(self.members_)
        .subspan(self.offsets_[point_index],
                 self.offsets_[point_index + 1] - self.offsets_[point_index]);
  }

  void collect_members(std::span<const Point> points, const CancellationToken& cancellation);
  void normalize_columns(const CancellationToken& cancellation);

  std::vector<std::uint32_t> offsets_;  ///< Of each neighborhood in `members_`, and of the end.
  std::vector<Member> members_;
};

}  // namespace wayfield::core
