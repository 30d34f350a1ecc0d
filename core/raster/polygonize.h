// Raster-to-polygon conversion along cell edges.
#pragma once

#include <cstddef>
#include <string>

#include "core/base/cancellation.h"
#include "core/base/errors.h"
#include "core/raster/grid.h"

namespace wayfield::core {

inline constexpr std::size_t kMaxPolygonizedVertexCount = 2'000'000;

/// Thrown if a polygonized mask would have more than `max_vertex_count` vertices.
struct PolygonizeLimitError : Error {
  explicit PolygonizeLimitError(std::size_t limit)
      : Error(TR_NOOP("The polygonized mask exceeds the limit of %1 vertices."), limit),
        max_vertex_count(limit) {}

  std::size_t max_vertex_count;
};

/// Returns the set cells of `mask` as valid polygons in cell coordinates, without collinear
/// vertices. Each 4-connected component is one polygon.
/// Throws PolygonizeLimitError above kMaxPolygonizedVertexCount vertices.
[[nodiscard]] MultiPolygon polygonize_mask(const Mask& mask, const CancellationToken& cancellation);

}  // namespace wayfield::core
