#include "core/overlay/geos.h"

#include <string>
#include <utility>

namespace wayfield::core::geos {
namespace {

struct Context {
  Context() {
    GEOSContext_setErrorMessageHandler_r(
        handle,
        [](const char* message, void* destination) {
          *static_cast<std::string*>(destination) = message;
        },
        &last_error);
  }
  ~Context() { GEOS_finish_r(handle); }
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  GEOSContextHandle_t handle = GEOS_init_r();
  std::string last_error;
};

Context& get_thread_context() {
  thread_local Context context;
  return context;
}

thread_local const CancellationToken* interrupt_token = nullptr;

// Before 3.14, a request to interrupt GEOS affects any thread of the process. Its callback, though,
// runs on the computing thread, and throwing from there stops that thread alone.
void install_interrupt_callback() {
  static GEOSInterruptCallback* const previous_callback = GEOS_interruptRegisterCallback([] {
    if (interrupt_token != nullptr) {
      interrupt_token->throw_if_cancelled();
    } else if (previous_callback != nullptr) {
      previous_callback();
    }
  });
}

GEOSCoordSequence* make_coordinate_sequence(std::span<const Point> points) {
  return GEOSCoordSeq_copyFromBuffer_r(context(), &points.front().x,
                                       static_cast<unsigned>(points.size()), 0, 0);
}

GeometryPtr from_ring(Ring ring) {
  // GEOS does not build a ring of fewer than four points, even in order to repair it.
  do {
    ring.push_back(ring.front());
  } while (ring.size() < 4);
  return take_ownership(GEOSGeom_createLinearRing_r(context(), make_coordinate_sequence(ring)));
}

std::vector<GEOSGeometry*> release_all(std::vector<GeometryPtr> geometries) {
  std::vector<GEOSGeometry*> released;
  released.reserve(geometries.size());
  for (GeometryPtr& geometry : geometries) released.push_back(geometry.release());
  return released;
}

void append_polygons(const GEOSGeometry* geometry, MultiPolygon& polygons) {
  if (GEOSisEmpty_r(context(), geometry) != 0) return;
  const int type = GEOSGeomTypeId_r(context(), geometry);
  if (type == GEOS_POLYGON) {
    std::vector<Ring>& rings = polygons.emplace_back().rings;
    rings.push_back(to_vertices(GEOSGetExteriorRing_r(context(), geometry)));
    for (int i = 0; i < GEOSGetNumInteriorRings_r(context(), geometry); ++i) {
      rings.push_back(to_vertices(GEOSGetInteriorRingN_r(context(), geometry, i)));
    }
  } else if (type == GEOS_MULTIPOLYGON || type == GEOS_GEOMETRYCOLLECTION) {
    for (int i = 0; i < GEOSGetNumGeometries_r(context(), geometry); ++i) {
      append_polygons(GEOSGetGeometryN_r(context(), geometry, i), polygons);
    }
  }
}

}  // namespace

GEOSContextHandle_t context() { return get_thread_context().handle; }

const CancellationToken* set_interrupt_token(const CancellationToken* cancellation) {
  install_interrupt_callback();
  return std::exchange(interrupt_token, cancellation);
}

void throw_failure() {
  if (interrupt_token != nullptr) interrupt_token->throw_if_cancelled();
  throw Error(TR_NOOP("GEOS could not process the geometry: %1"), get_thread_context().last_error);
}

GeometryPtr take_ownership(GEOSGeometry* result) {
  if (result == nullptr) throw_failure();
  return GeometryPtr(result);
}

GeometryPtr from_line(std::span<const Point> line) {
  return take_ownership(
      line.size() == 1 ? GEOSGeom_createPoint_r(context(), make_coordinate_sequence(line))
                       : GEOSGeom_createLineString_r(context(), make_coordinate_sequence(line)));
}

GeometryPtr from_polygons(const MultiPolygon& polygons) {
  std::vector<GeometryPtr> parts;
  for (const Polygon& polygon : polygons) {
    std::vector<GeometryPtr> owned;
    owned.reserve(polygon.rings.size());
    for (const Ring& ring : polygon.rings) owned.push_back(from_ring(ring));
    std::vector<GEOSGeometry*> rings = release_all(std::move(owned));
    parts.push_back(take_ownership(GEOSGeom_createPolygon_r(
        context(), rings.front(), rings.data() + 1, static_cast<unsigned>(rings.size() - 1))));
  }
  return make_collection(GEOS_MULTIPOLYGON, std::move(parts));
}

GeometryPtr make_collection(GEOSGeomTypes type, std::vector<GeometryPtr> parts) {
  std::vector<GEOSGeometry*> released = release_all(std::move(parts));
  return take_ownership(GEOSGeom_createCollection_r(context(), type, released.data(),
                                                    static_cast<unsigned>(released.size())));
}

Polyline to_vertices(const GEOSGeometry* line) {
  const GEOSCoordSequence* sequence = GEOSGeom_getCoordSeq_r(context(), line);
  unsigned size = 0;
  GEOSCoordSeq_getSize_r(context(), sequence, &size);
  Polyline points(size);
  GEOSCoordSeq_copyToBuffer_r(context(), sequence, &points.front().x, 0, 0);
  return points;
}

MultiPolygon to_polygons(const GeometryPtr& geometry) {
  MultiPolygon polygons;
  append_polygons(geometry.get(), polygons);
  normalize(polygons);
  return polygons;
}

}  // namespace wayfield::core::geos
