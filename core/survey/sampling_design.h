// Sampling designs, which combine a sampler with boundary rows and existing points.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/base/cancellation.h"
#include "core/geometry/region.h"
#include "core/sampling/lattice.h"
#include "core/sampling/scalar_field.h"

namespace wayfield::core {

enum class SamplingMethod { poisson, uniform, square, triangular, balanced, compact };
enum class BoundaryRows { none, single, with_outer };

/// Returns nullopt if `method` is not a lattice method.
[[nodiscard]] std::optional<LatticeShape> get_lattice_shape(SamplingMethod method);

struct SamplingDesign {
  SamplingMethod method = SamplingMethod::poisson;

  /// For poisson, uniform and lattices. Without a spacing, each stratum needs a count.
  std::optional<double> spacing;
  ScalarField spacing_field;  ///< Replaces `spacing`, for poisson without boundary rows.
  double min_spacing = 1e-3;  ///< A count that needs a smaller spacing is not reached.

  ScalarField weight_field;  ///< For uniform without a spacing, and for balanced. Never negative.
  double max_weight = 1;     ///< An upper bound of `weight_field` in the strata.
  std::size_t reserve_count = 0;  ///< For balanced.

  std::optional<Point> direction;  ///< Of lattice rows. The default is the strata's long axis.
  double jitter = 0;
  bool exact_count = false;  ///< If false, a lattice has the count only on average.

  BoundaryRows boundary = BoundaryRows::none;
  bool offsets_boundary_outward = false;

  std::span<const Point> existing;
};

struct Stratum {
  const Region* region;
  std::optional<std::size_t> count;  ///< Of interior points. If absent, the sample is maximal.
};

struct StratumSample {
  std::vector<Point> boundary;
  std::vector<Point> interior;  ///< Fewer than the count only if no more points fit.
  std::vector<Point> outer;
  std::vector<Point> reserve;
  /// For balanced: the area that each interior point, then each reserve point, represents.
  std::vector<double> design_weights;
  std::vector<std::size_t> row_starts;  ///< For lattices: where each row of `interior` begins.
  std::optional<double> spacing;        ///< Requested or achieved, if the method has a spacing.
  /// True if the stratum's count is only the expected size of `interior`: fewer is no shortfall.
  bool is_count_random = false;
  /// With a count and a spacing: how many interior points are not an equal-probability sample.
  std::size_t infill_count = 0;
};

/// Returns the sample of each of `strata`. Several strata require a spacing in `design`, which then
/// also holds between their points. The result does not depend on the number of threads.
[[nodiscard]] std::vector<StratumSample> sample_strata(std::span<const Stratum> strata,
                                                       const SamplingDesign& design, Seed seed,
                                                       const CancellationToken& cancellation);

}  // namespace wayfield::core
