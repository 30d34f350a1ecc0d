#include "processing/input/geometry_converter.h"

#include <qgscurvepolygon.h>
#include <qgsgeometrycollection.h>
#include <qgslinestring.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "core/transform/densifying_transform.h"
#include "processing/support/messages.h"
#include "processing/support/qgis_compat.h"

namespace wayfield {
namespace {

bool has_valid_coordinates(const core::GeometryCollection& collection) {
  const auto are_valid = [](const core::Polyline& points) {
    return std::ranges::all_of(points, is_valid_coordinate);
  };
  return are_valid(collection.points) && std::ranges::all_of(collection.lines, are_valid) &&
         std::ranges::all_of(collection.polygons, [&](const core::Polygon& polygon) {
           return std::ranges::all_of(polygon.rings, are_valid);
         });
}

}  // namespace

GeometryConverter::GeometryConverter(const Crs& source, const Crs& target, bool read_elevations,
                                     const QgsProcessingContext& context)
    : transform_(source, target, context),
      source_meters_per_unit_(source.meters_per_unit()),
      target_meters_per_unit_(target.meters_per_unit()),
      z_scale_(compute_z_scale(source, target)),
      read_elevations_(read_elevations) {}

core::Polyline GeometryConverter::linearize_curve(const QgsCurve& curve,
                                                  InputFeature& feature) const {
  std::unique_ptr<QgsLineString> linearized;
  const auto* line = qgsgeometry_cast<const QgsLineString*>(&curve);
  if (line == nullptr) {
    linearized.reset(curve.curveToLine(kArcToleranceMeters / source_meters_per_unit_,
                                       QgsAbstractGeometry::MaximumDifference));
    line = linearized.get();
    if (curve.hasCurvedSegments()) feature.position_error_m = kArcToleranceMeters;
  }
  core::Polyline points(line->numPoints());
  for (int i = 0; i < line->numPoints(); ++i) {
    points[i] = {line->xData()[i], line->yData()[i]};
    if (read_elevations_ && line->is3D() && std::isfinite(line->zAt(i))) {
      feature.elevations.push_back({transform_(points[i]), line->zAt(i) * z_scale_});
    }
  }
  return points;
}

void GeometryConverter::append_geometry(const QgsAbstractGeometry& geometry,
                                        InputFeature& feature) const {
  if (geometry.isEmpty()) return;
  core::GeometryCollection& collection = feature.geometry;
  if (const auto* point = qgsgeometry_cast<const QgsPoint*>(&geometry)) {
    collection.points.push_back({point->x(), point->y()});
    if (read_elevations_) {
      feature.elevations.push_back({transform_(collection.points.back()), point->z() * z_scale_});
      feature.measures.push_back(point->m());
    }
  } else if (const auto* curve = qgsgeometry_cast<const QgsCurve*>(&geometry)) {
    collection.lines.push_back(linearize_curve(*curve, feature));
  } else if (const auto* polygon = qgsgeometry_cast<const QgsCurvePolygon*>(&geometry)) {
    std::vector<core::Ring>& rings = collection.polygons.emplace_back().rings;
    for (int i = -1; i < polygon->numInteriorRings(); ++i) {
      const QgsCurve& ring = i < 0 ? *polygon->exteriorRing() : *polygon->interiorRing(i);
      if (!ring.isEmpty())
        core::remove_repeated_points(rings.emplace_back(linearize_curve(ring, feature)));
    }
  } else if (const auto* parts = qgsgeometry_cast<const QgsGeometryCollection*>(&geometry)) {
    for (int i = 0; i < parts->numGeometries(); ++i) append_geometry(*parts->geometryN(i), feature);
  } else {
    for (const QgsAbstractGeometry* patch : compat::get_patches(geometry))
      append_geometry(*patch, feature);
  }
}

void GeometryConverter::read(const QgsGeometry& geometry, InputFeature& feature) const {
  feature.geometry.polygons.clear();
  feature.geometry.lines.clear();
  feature.geometry.points.clear();
  feature.elevations.clear();
  feature.measures.clear();
  feature.position_error_m = 0;
  feature.error.clear();
  const auto reject = [&](const QString& reason) {
    feature.geometry = {};
    feature.error = reason;
  };

  if (!geometry.isNull()) append_geometry(*geometry.constGet(), feature);
  if (feature.geometry.empty()) return reject(format_message("the feature has no geometry"));
  if (!has_valid_coordinates(feature.geometry))
    return reject(
        format_message("the geometry has a coordinate that is not finite or exceeds 1e10"));
  if (!transform_.is_needed()) return;

  feature.geometry = core::DensifyingTransform(std::cref(transform_), target_meters_per_unit_)
                         .transform_collection(std::move(feature.geometry));
  feature.position_error_m += core::DensifyingTransform::kTolerance;
  if (!has_valid_coordinates(feature.geometry)) reject(transform_.describe_failure());
}

}  // namespace wayfield
