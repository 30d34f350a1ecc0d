// Parses the parcels, points and surfaces of LandXML 1.0 to 2.0.
#pragma once

#include <QIODevice>
#include <QStringList>
#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <vector>

#include "core/geometry/polygon.h"
#include "processing/formats/cancellation_check.h"

namespace wayfield {

struct LandXmlOptions {
  bool read_surfaces = false;  ///< Surfaces can be much larger than the rest of a document.
};

/// An element of LandXML's PointType. Its location is the first of `position`,
/// `longitude_latitude` and `referenced_name` that is set.
struct LandXmlPoint {
  QString name;
  QString description;
  int line_number = 0;
  std::optional<core::Point> position;
  std::optional<double> z;
  std::optional<core::Point> longitude_latitude;  ///< In degrees.
  std::optional<double> ellipsoid_height_m;
  QString referenced_name;
};

/// A Line, Curve, Spiral, IrregularLine or Chain.
struct CoordGeomElement {
  QString tag_name;
  int line_number = 0;
  QString rotation;
  QString spiral_type;
  std::optional<double> length;
  std::optional<double> radius;
  std::optional<double> start_radius;  ///< Can be infinite.
  std::optional<double> end_radius;
  std::map<QString, LandXmlPoint> points;  ///< By tag name: Start, Center and End.
  core::Polyline intermediate_vertices;
  QStringList chain_point_names;
};

/// An area attribute, in the area unit of the document.
struct StatedArea {
  double value;
  double resolution;  ///< The place value of the last digit.
};

struct LandXmlParcel {
  QString name;
  QString description;
  QString parcel_class;
  QString parcel_type;  ///< In lowercase: single, multipart, part or other text.
  QString state;
  QString referenced_name;  ///< pclRef.
  std::optional<StatedArea> stated_area;
  std::vector<CoordGeomElement> boundary_elements;
  std::vector<std::size_t> child_indices;  ///< Into LandXmlDocument::parcels.
};

struct SurfaceVertex {
  core::Point position;
  double z;
};

struct LandXmlSurface {
  QString name;
  std::optional<StatedArea> stated_area;  ///< The plan area.
  std::vector<SurfaceVertex> vertices;
  /// The visible faces, as indices into `vertices`. A quadrilateral gives two triangles.
  std::vector<std::array<int, 3>> triangles;
  int invisible_face_count = 0;
  int invalid_face_count = 0;  ///< Faces that do not list three or four points with elevations.
  int first_invalid_line_number = 0;
};

/// All positions are (easting, northing), in the linear unit of the document.
struct LandXmlDocument {
  /// The codes, WKT and names by which CoordinateSystem identifies the CRS, in order of precedence.
  QStringList crs_identifiers;
  std::optional<double> meters_per_unit;              ///< Absent without a Units element.
  std::optional<double> square_meters_per_area_unit;  ///< If absent, the square of the linear unit.
  core::Box extent;                    ///< Of the positions, without centers of curves.
  std::vector<LandXmlParcel> parcels;  ///< In document order, nested ones too.
  std::vector<LandXmlPoint> cg_points;
  std::vector<LandXmlPoint> other_named_points;  ///< Further targets of pntRef.
  std::vector<LandXmlSurface> surfaces;
  int unread_surface_count = 0;
};

/// Reads `byte_stream` incrementally. Throws Error if the document is malformed, or has an unknown
/// unit or an invalid coordinate.
[[nodiscard]] LandXmlDocument parse_landxml(QIODevice& byte_stream, const LandXmlOptions& options,
                                            const CancellationCheck& check_cancellation);

}  // namespace wayfield
