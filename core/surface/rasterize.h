// Scanline rasterization of a TIN.
#pragma once

#include "core/raster/grid.h"
#include "core/triangulation/surface_triangle.h"

namespace wayfield::core {

/// Sets each cell of `raster` whose center `triangle` covers to the elevation at that center.
/// `triangle` is in cell coordinates, in either orientation. No center between two triangles that
/// share an edge is missed.
void rasterize_triangle(const SurfaceTriangle& triangle, FloatRaster& raster);

}  // namespace wayfield::core
