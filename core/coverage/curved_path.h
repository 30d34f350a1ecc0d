// Paths of straight lines and circular arcs, with a continuous heading.
#pragma once

#include <span>
#include <vector>

#include "core/geometry/angle.h"
#include "core/geometry/polygon.h"

namespace wayfield::core {

struct Pose {
  Point position;
  Point heading;  ///< A unit vector.

  /// Returns the pose at the same position with the opposite heading.
  [[nodiscard]] Pose flipped() const { return {position, heading * -1}; }

  /// Returns the center of the tangent circle: on the left if `signed_radius` is positive.
  [[nodiscard]] Point get_turn_center(double signed_radius) const {
    return position + perpendicular_ccw(heading) * signed_radius;
  }
};

/// A straight line or a circular arc of at most 360°.
struct PathPiece {
  Pose from;
  Pose to;
  double signed_radius;  ///< Positive if the center is on the left, and 0 for a straight line.
  double signed_length;  ///< Negative in reverse gear.

  [[nodiscard]] bool is_straight() const { return signed_radius == 0; }
  [[nodiscard]] bool is_reverse() const { return signed_length < 0; }
  [[nodiscard]] double length() const { return std::abs(signed_length); }

  /// Returns the pose after `fraction` of the length.
  [[nodiscard]] Pose interpolate(double fraction) const;

  /// Returns the part between two fractions of the length.
  [[nodiscard]] PathPiece slice(double first, double last) const {
    return {interpolate(first), interpolate(last), signed_radius, signed_length * (last - first)};
  }

  /// For an arc, true if the ray from its center along `direction` intersects it.
  [[nodiscard]] bool spans_direction(Point direction) const;
};

/// Each piece begins at the pose at which the previous one ends.
using CurvedPath = std::vector<PathPiece>;

/// The maximum angle of an arc between consecutive vertices of a planned route.
inline constexpr double kRouteChordAngle = to_radians(2);

/// Returns the straight forward piece along `segment`, which must not be degenerate.
[[nodiscard]] PathPiece make_straight_piece(const Segment& segment);

[[nodiscard]] double length(const CurvedPath& path);

/// Appends `pieces` to `path`, and merges consecutive straight pieces.
void append_pieces(CurvedPath& path, std::span<const PathPiece> pieces);

/// Returns the same curve, driven from its end to its start with the opposite heading.
[[nodiscard]] CurvedPath invert_path(const CurvedPath& path);

/// Returns the first `max_length` of `path`.
[[nodiscard]] CurvedPath truncate_path(const CurvedPath& path, double max_length);

/// Splits `path` into `part_count` paths of equal length.
[[nodiscard]] std::vector<CurvedPath> split_path(const CurvedPath& path, std::size_t part_count);

/// Returns vertices on `pieces`, at most `chord_angle` apart on arcs. A vertex that is closer than
/// `min_spacing` to its predecessor is omitted, except for the last one, which replaces it.
[[nodiscard]] Polyline linearize_path(std::span<const PathPiece> pieces, double chord_angle,
                                      double min_spacing);

/// Returns few vertices on `path`, for areas that only guide the planning.
[[nodiscard]] inline Polyline linearize_coarsely(const CurvedPath& path, double turn_radius) {
  return linearize_path(path, to_radians(6), turn_radius / 100);
}

}  // namespace wayfield::core
