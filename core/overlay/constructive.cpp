#include "core/overlay/constructive.h"

#include "core/overlay/geos.h"
#include "core/overlay/overlay.h"

namespace wayfield::core {
namespace {

constexpr int kJoinChordsPerQuadrant = 16;

}  // namespace

MultiPolygon buffer_line_flat(std::span<const Point> line, double radius) {
  return geos::to_polygons(geos::take_ownership(
      GEOSBufferWithStyle_r(geos::context(), geos::from_line(line).get(), radius,
                            kJoinChordsPerQuadrant, GEOSBUF_CAP_FLAT, GEOSBUF_JOIN_ROUND, 1)));
}

MultiPolygon buffer_polygons(const MultiPolygon& polygons, double radius) {
  return geos::to_polygons(geos::take_ownership(GEOSBuffer_r(
      geos::context(), geos::from_polygons(polygons).get(), radius, kJoinChordsPerQuadrant)));
}

MultiPolygon simplify_polygons(const MultiPolygon& polygons, double tolerance) {
  MultiPolygon simplified = geos::to_polygons(geos::take_ownership(GEOSTopologyPreserveSimplify_r(
      geos::context(), geos::from_polygons(polygons).get(), tolerance)));
  // Before GEOS 3.12, a simplified edge can jump across a small ring.
  repair_in_place(simplified);
  return simplified;
}

}  // namespace wayfield::core
