// Transition spirals of road and railway alignments: the clothoid and its smoother variants.
#pragma once

#include "core/geometry/polygon.h"

namespace wayfield::core {

/// How the curvature changes along a spiral. It is linear in a clothoid.
enum class SpiralType { clothoid, bloss, cosine, sinusoid, biquadratic };

struct TransitionSpiral {
  Point from;
  Point to;                ///< Differs from `from`.
  double start_curvature;  ///< The reciprocal of the radius, positive for a left turn.
  double end_curvature;
  double length;  ///< Positive. Times either curvature, at most 4π in magnitude.
  SpiralType type;
};

struct LinearizedSpiral {
  Polyline line;
  /// The difference between the chord that the length and curvatures give, and the distance between
  /// the endpoints. The spiral is scaled to fit its endpoints.
  double chord_error;
};

/// Returns a polyline between the endpoints of `spiral` that is within `tolerance` of it. The
/// vertices do not depend on the direction of `spiral`, so adjacent polygons keep a common
/// boundary.
[[nodiscard]] LinearizedSpiral linearize_spiral(const TransitionSpiral& spiral, double tolerance);

}  // namespace wayfield::core
