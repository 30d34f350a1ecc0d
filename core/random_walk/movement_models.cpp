#include "core/random_walk/movement_models.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/geometry/angle.h"
#include "core/navigation/polyanya.h"
#include "core/random_walk/habitat.h"
#include "core/triangulation/visibility_polygon.h"

namespace wayfield::core {
namespace {

/// After this many reflections in one step, a walker moves toward a random visible point instead.
constexpr int kMaxReflectionCount = 32;

/// Samples the standard normal distribution by the Box–Muller transform.
double sample_standard_normal(RandomGenerator& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.uniform_unit()));
  return radius * std::cos(random.uniform_real(0, 2 * std::numbers::pi));
}

/// A walker that moves along its heading until the boundary or the habitat reflects it.
struct RayWalker {
  const WalkDomain& domain;
  RandomGenerator& random;
  const CancellationToken& cancellation;
  Point heading = azimuth_to_direction(random.uniform_real(0, 360));

  struct RayCast {
    double length;
    std::optional<Point> hit_edge_direction;  ///< Unset if the ray hit no boundary edge.
  };

  /// Casts a ray of `max_length` from the last point of `line`. Appends the point where it stops,
  /// if that is a different point and the domain covers the segment to it.
  RayCast cast_ray(Polyline& line, double max_length) const {
    const Region& region = domain.region();
    const Point origin = line.back();
    const Segment ray{origin, origin + heading * max_length};
    RayCast result{max_length, {}};
    region.for_each_edge_near(ray, 0, [&](std::size_t edge_index) {
      const Segment& edge = region.edges()[edge_index];
      const Point edge_vector = edge.to - edge.from;
      if (cross(heading, edge_vector) <= 0 || !intersects(ray, edge)) return;
      const double length =
          std::max(0.0, cross(edge.from - origin, edge_vector) / cross(heading, edge_vector));
      if (length < result.length) result = {length, unit_direction(edge)};
    });
    const Habitat* habitat = domain.habitat();
    if (habitat != nullptr) {
      if (const auto reflection =
              habitat->sample_reflection({origin, origin + heading * result.length}, random)) {
        result = {result.length * reflection->t, reflection->edge_direction};
      }
    }
    // Stopping just before the boundary makes it unlikely that rounding puts the point outside.
    constexpr double kRelativeMargin = 1e-6;
    const Point end =
        origin + heading * (result.length * (result.hit_edge_direction ? 1 - kRelativeMargin : 1));
    const bool leaves_habitat =
        habitat != nullptr && habitat->get_weight(end) == 0 && habitat->get_weight(origin) > 0;
    if (end != origin && !leaves_habitat && region.covers({origin, end})) line.push_back(end);
    return result;
  }

  /// Extends `line` toward a random visible point. This is the fallback for a narrow part of the
  /// domain, where reflections make no progress.
  void move_toward_visible_point(Polyline& line, double max_length) {
    const Point origin = line.back();
    const std::optional<Point> target = domain.sample_visible_point(origin, random, cancellation);
    if (!target || *target == origin) return;
    heading = unit_direction({origin, *target});
    cast_ray(line, max_length);
    if (line.back() == origin) line.push_back(*target);
  }
};

Polyline drop_first_point(const Polyline& line) { return {line.begin() + 1, line.end()}; }

/// Correlated random walk. Specular reflection preserves a uniform distribution of positions, which
/// resampling a blocked step would not.
StepGenerator make_correlated_generator(RayWalker walker, const MovementOptions& options) {
  const Region& region = walker.domain.region();
  const double mean_chord_length = std::numbers::pi * region.area() / region.perimeter();
  const double mean_step_length = options.step_length.value_or(mean_chord_length / 10);
  const double log_stddev = std::sqrt(std::log1p(options.step_length_cv * options.step_length_cv));
  const double turn_stddev = to_radians(options.turn_stddev_degrees);
  return [=](Point position) mutable {
    walker.heading =
        rotate_vector(walker.heading, turn_stddev * sample_standard_normal(walker.random));
    double remaining_length =
        mean_step_length *
        std::exp(log_stddev * (sample_standard_normal(walker.random) - log_stddev / 2));
    Polyline line{position};
    for (int i = 0; i < kMaxReflectionCount; ++i) {
      const auto [ray_length, tangent] = walker.cast_ray(line, remaining_length);
      if (!tangent && line.size() > 1) return drop_first_point(line);
      if (!tangent) break;
      remaining_length -= ray_length;
      walker.heading =
          unit_direction({walker.heading, *tangent * (2 * dot(walker.heading, *tangent))});
    }
    walker.move_toward_visible_point(line, remaining_length);
    return drop_first_point(line);
  };
}

/// Stochastic billiard. Reflection by the cosine law covers the domain uniformly, whereas uniform
/// angles would oversample the area near the boundary.
StepGenerator make_bounce_generator(RayWalker walker) {
  const Box& box = walker.domain.region().bounds();
  return [walker, max_length = 2 * distance(box.min, box.max)](Point position) mutable {
    Polyline line{position};
    for (int i = 0; i < kMaxReflectionCount && line.size() == 1; ++i) {
      const Point tangent = walker.cast_ray(line, max_length)
                                .hit_edge_direction.value_or(perpendicular_ccw(walker.heading));
      const double sine = walker.random.uniform_real(-1, 1);
      walker.heading = tangent * sine + perpendicular_ccw(tangent) * std::sqrt(1 - sine * sine);
    }
    if (line.size() == 1) walker.move_toward_visible_point(line, max_length);
    return drop_first_point(line);
  };
}

StepGenerator make_roam_generator(const WalkDomain& domain, RandomGenerator& random,
                                  const CancellationToken& cancellation) {
  return [&, search = PolyanyaSearch(domain.mesh(), cancellation)](Point position) mutable {
    const std::optional<Point> target = domain.sample_point(random, cancellation);
    if (!target) return Polyline();
    return drop_first_point(
        search.find_path(domain.mesh().locate(position), domain.mesh().locate(*target)));
  };
}

StepGenerator make_waypoint_generator(const WalkDomain& domain, RandomGenerator& random,
                                      const CancellationToken& cancellation) {
  return [&](Point position) {
    const std::optional<Point> target = domain.sample_visible_point(position, random, cancellation);
    return target ? Polyline{*target} : Polyline();
  };
}

/// Returns a generator that splits each step of `generate_move` into steps of at most `max_length`.
/// A segment for which find_split_point() fails is not split.
StepGenerator limit_step_length(StepGenerator generate_move, double max_length,
                                const Region& region) {
  // `pending_points` is the rest of the current move, in reverse order.
  return [generate_move = std::move(generate_move), max_length, &region,
          pending_points = Polyline()](Point position) mutable {
    if (pending_points.empty()) {
      pending_points = generate_move(position);
      std::ranges::reverse(pending_points);
    }
    Polyline step;
    for (double remaining_length = max_length; !pending_points.empty() && remaining_length > 0;
         pending_points.pop_back()) {
      const Segment segment{step.empty() ? position : step.back(), pending_points.back()};
      const double length = distance(segment.from, segment.to);
      const std::optional<Point> split_point =
          length > remaining_length ? find_split_point(segment, remaining_length, region)
                                    : std::nullopt;
      if (split_point) {
        if (*split_point != segment.from) step.push_back(*split_point);
        if (*split_point == segment.to) pending_points.pop_back();
        break;
      }
      step.push_back(segment.to);
      remaining_length -= length;
    }
    return step;
  };
}

}  // namespace

WalkDomain::WalkDomain(Polygon polygon, std::shared_ptr<const Habitat> habitat,
                       const CancellationToken& cancellation)
    : mesh_({std::move(polygon)}, cancellation),
      sampler_(mesh_.triangle_locator().mesh().triangles),
      habitat_(std::move(habitat)) {}

std::optional<Point> WalkDomain::sample_point(const UniformSampler& sampler,
                                              RandomGenerator& random,
                                              const CancellationToken& cancellation) const {
  return habitat_ ? habitat_->sample_point(sampler, random, cancellation)
                  : sampler.sample_point(random);
}

std::optional<Point> WalkDomain::sample_visible_point(Point viewpoint, RandomGenerator& random,
                                                      const CancellationToken& cancellation) const {
  const auto sample_until_visible = [&](const UniformSampler& proposals, int max_attempt_count) {
    for (int i = 0; i < max_attempt_count; ++i) {
      const std::optional<Point> point = sample_point(proposals, random, cancellation);
      if (!point || region().covers({viewpoint, *point})) return point;
    }
    return std::optional<Point>();
  };
  // Rejection sampling from the whole domain is faster if much of it is visible, and computing the
  // visibility polygon is faster if little is. Both have the same density, and so has their
  // mixture.
  constexpr int kMaxDomainAttemptCount = 24;
  constexpr int kMaxVisibilityAttemptCount = 200;
  if (const auto point = sample_until_visible(sampler_, kMaxDomainAttemptCount)) return point;
  const UniformSampler visible_area(
      compute_visibility_polygon(mesh_.triangle_locator(), viewpoint));
  const std::optional<Point> point = sample_until_visible(visible_area, kMaxVisibilityAttemptCount);
  if (point || !habitat_) return point;
  return visible_area.sample_point(random).and_then(
      [&](Point p) { return region().covers({viewpoint, p}) ? std::optional(p) : std::nullopt; });
}

StepGenerator make_step_generator(const WalkDomain& domain, const MovementOptions& options,
                                  RandomGenerator& random, const CancellationToken& cancellation) {
  StepGenerator generator;
  switch (options.model) {
    case MovementModel::correlated:
      return make_correlated_generator({domain, random, cancellation}, options);
    case MovementModel::waypoint:
      generator = make_waypoint_generator(domain, random, cancellation);
      break;
    case MovementModel::roam:
      generator = make_roam_generator(domain, random, cancellation);
      break;
    case MovementModel::bounce:
      generator = make_bounce_generator({domain, random, cancellation});
      break;
  }
  if (!options.step_length) return generator;
  return limit_step_length(std::move(generator), *options.step_length, domain.region());
}

std::optional<Point> find_split_point(const Segment& segment, double split_distance,
                                      const Region& region) {
  const Point direction = unit_direction(segment);
  const Point lateral_ulp =
      perpendicular_ccw(direction) * (bounds(segment).max_abs_coordinate() * 0x1p-52);
  for (const double ulp_count : {0, 2, -2, 8, -8}) {
    const Point point = segment.from + (direction * split_distance + lateral_ulp * ulp_count);
    if (region.covers({segment.from, point}) && region.covers({point, segment.to})) return point;
  }
  return std::nullopt;
}

}  // namespace wayfield::core
