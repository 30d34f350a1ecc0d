#include "processing/crs/crs.h"

#include <ogr_spatialref.h>
#include <qgsrectangle.h>

#include "processing/support/messages.h"
#include "processing/support/qgis_compat.h"

namespace wayfield {
namespace {

OGRAxisOrientation get_axis_orientation(const OGRSpatialReference& reference, int axis_index) {
  OGRAxisOrientation orientation = OAO_Other;
  reference.GetAxis(nullptr, axis_index, &orientation);
  return orientation;
}

/// As (east, north). Zero for an orientation that is not a cardinal direction.
core::Point to_unit_vector(OGRAxisOrientation orientation) {
  switch (orientation) {
    case OAO_East:
      return {1, 0};
    case OAO_West:
      return {-1, 0};
    case OAO_North:
      return {0, 1};
    case OAO_South:
      return {0, -1};
    default:
      return {0, 0};
  }
}

}  // namespace

Crs::Crs() : crs_(std::make_shared<QgsCoordinateReferenceSystem>()) {}

Crs::Crs(const QgsCoordinateReferenceSystem& crs) : Crs() {
  if (!crs.isValid()) return;
  const QString wkt = compat::to_wkt(crs);
  const OGRSpatialReference reference(wkt.toUtf8().constData());
  // A GeoPackage must name a CRS, and has placeholders for none.
  if (QString(reference.GetName()).startsWith("Undefined ", Qt::CaseInsensitive)) return;
  crs_ = std::make_shared<QgsCoordinateReferenceSystem>(crs);
  wkt_ = wkt;
  authority_id_ = crs.authid();
  coordinate_epoch_ = crs.coordinateEpoch();
  is_geographic_ = reference.IsGeographic() != 0;
  is_georeferenced_ = reference.IsLocal() == 0;
  const OGRAxisOrientation first_axis = get_axis_orientation(reference, 0);
  has_x_along_meridian_ = !is_geographic_ && first_axis != OAO_East;
  meters_per_unit_ = is_geographic_ ? reference.GetAngularUnits() * reference.GetSemiMajor()
                                    : reference.GetLinearUnits();

  // QGIS swaps a (north, east) pair, and keeps any other order. Both axes of a polar CRS point
  // along meridians, and QGIS's x is its easting.
  const core::Point first = to_unit_vector(first_axis);
  const core::Point second = to_unit_vector(get_axis_orientation(reference, 1));
  if (cross(first, second) != 0 && (first.x + first.y < 0 || second.x + second.y < 0)) {
    axis_directions_ = {first, second};
  }

  if (reference.IsCompound() != 0 && reference.IsVertical() != 0) {
    const double sign = get_axis_orientation(reference, 2) == OAO_Down ? -1 : 1;
    meters_per_z_unit_ = sign * reference.GetTargetLinearUnits("VERT_CS");
    vertical_datum_ = reference.GetAttrValue("VERT_DATUM");
  } else if (!is_geographic_) {
    meters_per_z_unit_ = meters_per_unit_;
  }
}

core::Point Crs::to_easting_northing(core::Point p) const {
  return axis_directions_[0] * p.x + axis_directions_[1] * p.y;
}

core::Point Crs::from_easting_northing(core::Point easting_northing) const {
  return {dot(easting_northing, axis_directions_[0]), dot(easting_northing, axis_directions_[1])};
}

Crs Crs::from_definition(const QString& definition) {
  return Crs(QgsCoordinateReferenceSystem(definition));
}

Crs Crs::make_engineering_crs(double meters_per_unit) {
  if (meters_per_unit == 1) return {};
  const QString unit = get_unit_name(meters_per_unit);
  return from_definition(
      QString(R"(LOCAL_CS["Site grid",LOCAL_DATUM["Site",32767],UNIT["%1",%2],)"
              R"(AXIS["Easting",EAST],AXIS["Northing",NORTH]])")
          .arg(unit.isEmpty() ? "unknown" : unit, QString::number(meters_per_unit, 'g', 15)));
}

QString Crs::name() const {
  if (is_undefined()) return format_message("no CRS");
  return authority_id_.isEmpty() ? format_message("a custom CRS") : authority_id_;
}

QString get_unit_name(double meters_per_unit) {
  for (const auto& [name, length_m] : {std::pair{"metre", 1.0},
                                       {"centimetre", 0.01},
                                       {"millimetre", 0.001},
                                       {"inch", kMetersPerInch},
                                       {"foot", kMetersPerFoot},
                                       {"US survey foot", kMetersPerUsFoot}}) {
    if (std::abs(meters_per_unit / length_m - 1) < 1e-9) return name;
  }
  return {};
}

Crs create_utm_crs(core::Point longitude_latitude) {
  constexpr int kZoneCount = 60;
  const int zone =
      static_cast<int>((std::remainder(longitude_latitude.x, 360) + 180) / 6) % kZoneCount + 1;
  return Crs::from_definition(
      QString("EPSG:%1").arg((longitude_latitude.y < 0 ? 32700 : 32600) + zone));
}

core::Box to_box(const QgsRectangle& extent) {
  if (extent.isNull() || !extent.isFinite()) return {};
  return {{extent.xMinimum(), extent.yMinimum()}, {extent.xMaximum(), extent.yMaximum()}};
}

}  // namespace wayfield
