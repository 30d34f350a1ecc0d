// The faces of the overlay of two surfaces, with symbolic perturbation of degenerate cases
// (Edelsbrunner and Mücke 1990).
#pragma once

#include <cstddef>
#include <vector>

#include "core/surface/surface.h"

namespace wayfield::core {

struct OverlayVertex {
  Point point;
  Point offset;  ///< From a local origin. More precise than `point`, which is rounded.
  double ground_z;
  double design_z;
  /// True only if the face across the outgoing edge has that edge too, with identical `point`,
  /// `ground_z` and `design_z` at both ends.
  bool has_twin;
};

/// A convex, counterclockwise ring, over which both surfaces are linear.
using OverlayFace = std::vector<OverlayVertex>;

/// Sets `face` to the intersection of a triangle of `ground` and one of `design`, or clears it.
///
/// `design` is treated as translated by an infinitesimal vector, and all decisions are exact. So
/// the faces of all pairs fit edge to edge, even where vertices coincide or edges are collinear;
/// a face there may have no area. Each `point` is within the bounds of both triangles.
void intersect_triangles(const Surface& ground, std::size_t ground_index, const Surface& design,
                         std::size_t design_index, Point origin, OverlayFace& face);

}  // namespace wayfield::core
