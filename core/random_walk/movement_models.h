// Movement models in a polygon: random waypoint, correlated random walk, and stochastic billiard
// with cosine-law reflection. Exact predicates verify that the polygon covers every step.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/navigation/nav_mesh.h"
#include "core/sampling/uniform.h"

namespace wayfield::core {

class Habitat;

enum class MovementModel {
  waypoint,    ///< A straight line to a uniform random point of the visibility polygon.
  roam,        ///< The shortest path to a uniform random point of the whole domain.
  correlated,  ///< A random turn, then a step of random length that is reflected at the boundary.
  bounce,      ///< A straight line to the boundary, then a reflection at a random angle.
};

struct MovementOptions {
  MovementModel model = MovementModel::waypoint;

  /// For `correlated`, the mean step length, by default a tenth of the domain's mean chord length.
  /// For the other models, the maximum step length: a longer move is split into several steps.
  std::optional<double> step_length = {};

  /// For `correlated`, the coefficient of variation of the lognormal step length.
  double step_length_cv = 0.5;

  /// For `correlated`, the standard deviation of the normally distributed turning angle.
  double turn_stddev_degrees = 30;
};

/// A polygon, preprocessed for path queries and sampling. Immutable and thread-safe.
class WalkDomain {
 public:
  /// `habitat` may be null.
  WalkDomain(Polygon polygon, std::shared_ptr<const Habitat> habitat,
             const CancellationToken& cancellation);

  [[nodiscard]] const NavMesh& mesh() const { return mesh_; }
  [[nodiscard]] const Region& region() const { return mesh_.region(); }
  [[nodiscard]] const UniformSampler& sampler() const { return sampler_; }

  [[nodiscard]] const Habitat* habitat() const { return habitat_.get(); }

  /// Samples a point uniformly, or in proportion to the habitat's weights.
  [[nodiscard]] std::optional<Point> sample_point(RandomGenerator& random,
                                                  const CancellationToken& cancellation) const {
    return sample_point(sampler_, random, cancellation);
  }

  /// Samples a point with the density of sample_point() from the visibility polygon of `viewpoint`,
  /// in bounded time however small that polygon is, or uniformly if it has no habitat. Returns
  /// nullopt if it is too thin to sample.
  [[nodiscard]] std::optional<Point> sample_visible_point(
      Point viewpoint, RandomGenerator& random, const CancellationToken& cancellation) const;

 private:
  [[nodiscard]] std::optional<Point> sample_point(const UniformSampler& sampler,
                                                  RandomGenerator& random,
                                                  const CancellationToken& cancellation) const;

  NavMesh mesh_;
  UniformSampler sampler_;
  std::shared_ptr<const Habitat> habitat_;
};

/// Generates one step from `position`, which must be the end of the previous step. Returns the
/// step's vertices after `position`: none only if the domain is too thin at double precision.
using StepGenerator = std::function<Polyline(Point position)>;

/// Creates the step generator of one walker. It keeps references to `domain`, `random` and
/// `cancellation`.
[[nodiscard]] StepGenerator make_step_generator(const WalkDomain& domain,
                                                const MovementOptions& options,
                                                RandomGenerator& random,
                                                const CancellationToken& cancellation);

/// Returns the point at `split_distance` along `segment`, shifted sideways by a few ulps if
/// necessary so that `region` covers both parts. Returns nullopt if no shift achieves that.
[[nodiscard]] std::optional<Point> find_split_point(const Segment& segment, double split_distance,
                                                    const Region& region);

}  // namespace wayfield::core
