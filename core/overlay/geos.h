// Ownership of GEOS geometries, and conversion to and from ours.
#pragma once

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>

#include <memory>
#include <span>
#include <vector>

#include "core/base/cancellation.h"
#include "core/geometry/polygon.h"

namespace wayfield::core::geos {

/// This thread's context.
[[nodiscard]] GEOSContextHandle_t context();

/// Makes `cancellation`, which may be null, interrupt this thread's GEOS calls. Returns the
/// previous token.
const CancellationToken* set_interrupt_token(const CancellationToken* cancellation);

struct GeometryDeleter {
  void operator()(GEOSGeometry* geometry) const { GEOSGeom_destroy_r(context(), geometry); }
};
using GeometryPtr = std::unique_ptr<GEOSGeometry, GeometryDeleter>;

/// Throws CancelledError, or an Error with GEOS's last message.
[[noreturn]] void throw_failure();

/// Takes ownership of the result of a GEOS call. Throws if the call failed.
[[nodiscard]] GeometryPtr take_ownership(GEOSGeometry* result);

/// Returns a point if `line` has one vertex.
[[nodiscard]] GeometryPtr from_line(std::span<const Point> line);
[[nodiscard]] GeometryPtr from_polygons(const MultiPolygon& polygons);
[[nodiscard]] GeometryPtr make_collection(GEOSGeomTypes type, std::vector<GeometryPtr> parts);

/// The vertices of a non-empty line string or ring.
[[nodiscard]] Polyline to_vertices(const GEOSGeometry* line);

/// The polygons in `geometry`, normalized. Lines and points are ignored.
[[nodiscard]] MultiPolygon to_polygons(const GeometryPtr& geometry);

}  // namespace wayfield::core::geos
