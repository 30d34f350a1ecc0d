// Earthwork volumes between two TINs, by integration over the faces of their overlay.
#pragma once

#include <variant>

#include "core/geometry/region.h"
#include "core/surface/surface.h"

namespace wayfield::core {

struct Earthwork {
  MultiPolygon polygons;  ///< Valid. Parts as narrow as a rounding error are omitted.
  double area = 0;        ///< Zero if `polygons` is empty, as is `volume`.
  double volume = 0;
};

struct CutFill {
  Earthwork cut;    ///< Where the ground is above the design.
  Earthwork fill;   ///< Where the ground is below the design.
  double area = 0;  ///< The area that was compared, including where the surfaces coincide.
  /// The mean elevation of the ground there: the level at which cut equals fill. 0 without area.
  double mean_ground_z = 0;
};

/// A surface, or the elevation of an unbounded horizontal plane.
using DesignSurface = std::variant<const Surface*, double>;

/// Compares `ground` with `design` where both exist, and within `boundary` unless that is null.
///
/// The result is exact up to rounding, except that a vertical difference of at most `z_tolerance`
/// at a vertex of the overlay counts as zero. It does not depend on the number of threads. The
/// triangles of one surface must not overlap. The time is about linear in the overlay's size.
[[nodiscard]] CutFill compute_cut_fill(const Surface& ground, const DesignSurface& design,
                                       const Region* boundary, double z_tolerance,
                                       const CancellationToken& cancellation);

}  // namespace wayfield::core
