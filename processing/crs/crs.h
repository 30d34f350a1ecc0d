#pragma once

#include <QString>
#include <array>
#include <cmath>
#include <memory>

#include "core/geometry/box.h"

class QgsCoordinateReferenceSystem;
class QgsRectangle;

namespace wayfield {

inline constexpr double kMetersPerInch = 0.0254;
inline constexpr double kMetersPerFoot = 0.3048;
inline constexpr double kMetersPerUsFoot = 1200.0 / 3937;

/// A coordinate reference system, or the lack of one: a site grid in meters.
/// Immutable. Any thread may call any member function except qgis().
class Crs {
 public:
  Crs();
  explicit Crs(const QgsCoordinateReferenceSystem& crs);

  /// `definition` is an authority code or WKT. The CRS is undefined if QGIS does not know it.
  [[nodiscard]] static Crs from_definition(const QString& definition);

  /// Returns a local CRS that declares only its unit, or an undefined CRS if the unit is the meter.
  [[nodiscard]] static Crs make_engineering_crs(double meters_per_unit);

  /// For the algorithm's thread only: QGIS fills the caches of this object lazily.
  [[nodiscard]] const QgsCoordinateReferenceSystem& qgis() const { return *crs_; }
  [[nodiscard]] bool is_undefined() const { return wkt_.isEmpty(); }
  [[nodiscard]] bool is_geographic() const { return is_geographic_; }

  /// False for a site grid, in whatever unit.
  [[nodiscard]] bool is_georeferenced() const { return is_georeferenced_; }

  /// True for a grid whose users call the northing, or the southing, X.
  [[nodiscard]] bool has_x_along_meridian() const { return has_x_along_meridian_; }

  /// True if an axis points west or south, so that (x, y) is not (easting, northing).
  [[nodiscard]] bool has_reversed_axes() const { return axis_directions_ != kEastNorth; }

  /// An easting increases to the east and a northing to the north, whatever the axes of the CRS.
  [[nodiscard]] core::Point to_easting_northing(core::Point p) const;
  [[nodiscard]] core::Point from_easting_northing(core::Point easting_northing) const;

  [[nodiscard]] const QString& wkt() const { return wkt_; }
  [[nodiscard]] QString name() const;

  /// For an angular unit, this is measured along the equator.
  [[nodiscard]] double meters_per_unit() const { return meters_per_unit_; }

  /// Meters of elevation per unit of Z: the unit of the vertical axis, negative for a depth axis.
  /// Without a vertical axis it is the horizontal unit, or 1 in a geographic CRS.
  [[nodiscard]] double meters_per_z_unit() const { return meters_per_z_unit_; }

  /// The decimal year of the coordinates in a dynamic CRS, or NaN.
  [[nodiscard]] double coordinate_epoch() const { return coordinate_epoch_; }

  /// Empty unless the CRS is compound.
  [[nodiscard]] const QString& vertical_datum() const { return vertical_datum_; }

 private:
  static constexpr std::array<core::Point, 2> kEastNorth{{{1, 0}, {0, 1}}};

  std::shared_ptr<const QgsCoordinateReferenceSystem> crs_;
  QString wkt_;
  QString authority_id_;
  QString vertical_datum_;
  bool is_geographic_ = false;
  bool is_georeferenced_ = false;
  bool has_x_along_meridian_ = false;
  double meters_per_unit_ = 1;
  double meters_per_z_unit_ = 1;
  double coordinate_epoch_ = NAN;
  /// The unit vectors of the x and y axes, as (east, north).
  std::array<core::Point, 2> axis_directions_ = kEastNorth;
};

/// The EPSG name of a linear unit, such as "US survey foot". Empty for an uncommon unit.
[[nodiscard]] QString get_unit_name(double meters_per_unit);

/// Returns the WGS 84 UTM zone that contains a point.
[[nodiscard]] Crs create_utm_crs(core::Point longitude_latitude);

/// The factor that converts a Z value from the unit of `source` to that of `target`.
[[nodiscard]] inline double compute_z_scale(const Crs& source, const Crs& target) {
  return source.meters_per_z_unit() / target.meters_per_z_unit();
}

/// False for NaN, and for the huge numbers that are used as nodata values.
[[nodiscard]] inline bool is_valid_coordinate(core::Point p) {
  constexpr double kMaxCoordinate = 1e10;
  return std::abs(p.x) < kMaxCoordinate && std::abs(p.y) < kMaxCoordinate;
}

/// An empty box if `extent` is null or not finite.
[[nodiscard]] core::Box to_box(const QgsRectangle& extent);

}  // namespace wayfield
