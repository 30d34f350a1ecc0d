#include "core/coverage/curved_path.h"

#include <algorithm>
#include <numbers>
#include <ranges>

namespace wayfield::core {

Pose PathPiece::interpolate(double fraction) const {
  if (fraction <= 0) return from;
  if (fraction >= 1) return to;
  if (is_straight()) {
    return {Segment{from.position, to.position}.interpolate(fraction), from.heading};
  }
  const Point heading = rotate_vector(from.heading, fraction * signed_length / signed_radius);
  return {from.position + perpendicular_ccw(from.heading - heading) * signed_radius, heading};
}

bool PathPiece::spans_direction(Point direction) const {
  const double angle = signed_length / signed_radius;
  Point first = perpendicular_ccw(from.heading) * -signed_radius;
  Point last = perpendicular_ccw(to.heading) * -signed_radius;
  if (angle < 0) std::swap(first, last);
  const bool is_after_first = cross(first, direction) >= 0;
  const bool is_before_last = cross(direction, last) >= 0;
  if (std::abs(angle) > 1.99 * std::numbers::pi) return true;
  if (std::abs(angle) > std::numbers::pi) return is_after_first || is_before_last;
  return is_after_first && is_before_last && (std::abs(angle) > 1 || dot(first, direction) > 0);
}

PathPiece make_straight_piece(const Segment& segment) {
  const Point heading = unit_direction(segment);
  return {{segment.from, heading}, {segment.to, heading}, 0, distance(segment.from, segment.to)};
}

double length(const CurvedPath& path) {
  double sum = 0;
  for (const PathPiece& piece : path) sum += piece.length();
  return sum;
}

void append_pieces(CurvedPath& path, std::span<const PathPiece> pieces) {
  constexpr double kMaxMergedAngle = 1e-9;
  for (const PathPiece& piece : pieces) {
    if (!path.empty() && path.back().is_straight() && piece.is_straight() &&
        path.back().is_reverse() == piece.is_reverse() &&
        std::abs(cross(path.back().from.heading, piece.to.heading)) < kMaxMergedAngle) {
      path.back().to = piece.to;
      path.back().signed_length += piece.signed_length;
    } else {
      path.push_back(piece);
    }
  }
}

CurvedPath invert_path(const CurvedPath& path) {
  CurvedPath inverted;
  inverted.reserve(path.size());
  for (const PathPiece& piece : std::views::reverse(path)) {
    inverted.push_back(
        {piece.to.flipped(), piece.from.flipped(), -piece.signed_radius, piece.signed_length});
  }
  return inverted;
}

CurvedPath truncate_path(const CurvedPath& path, double max_length) {
  CurvedPath truncated;
  for (const PathPiece& piece : path) {
    if (max_length <= 0) break;
    truncated.push_back(piece.slice(0, std::min(1.0, max_length / piece.length())));
    max_length -= piece.length();
  }
  return truncated;
}

std::vector<CurvedPath> split_path(const CurvedPath& path, std::size_t part_count) {
  const double part_length = length(path) / static_cast<double>(part_count);
  std::vector<CurvedPath> parts(1);
  double piece_offset = 0;
  for (const PathPiece& piece : path) {
    for (double fraction = 0; fraction < 1;) {
      const double cut_fraction =
          parts.size() < part_count
              ? (static_cast<double>(parts.size()) * part_length - piece_offset) / piece.length()
              : kInfinity;
      const double end_fraction = std::clamp(cut_fraction, fraction, 1.0);
      parts.back().push_back(piece.slice(fraction, end_fraction));
      if (cut_fraction < 1) parts.emplace_back();
      fraction = end_fraction;
    }
    piece_offset += piece.length();
  }
  return parts;
}

Polyline linearize_path(std::span<const PathPiece> pieces, double chord_angle, double min_spacing) {
  Polyline line{pieces.front().from.position};
  for (const PathPiece& piece : pieces) {
    const int chord_count =
        piece.is_straight()
            ? 1
            : static_cast<int>(
                  std::ceil(std::abs(piece.signed_length / piece.signed_radius) / chord_angle));
    for (int i = 1; i <= chord_count; ++i) {
      const Point vertex = piece.interpolate(1.0 * i / chord_count).position;
      if (distance(vertex, line.back()) >= min_spacing) line.push_back(vertex);
    }
  }
  if (line.size() > 1) line.pop_back();
  line.push_back(pieces.back().to.position);
  return line;
}

}  // namespace wayfield::core
