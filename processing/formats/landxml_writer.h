// Serializes points, parcels, lines and TIN surfaces as LandXML 1.2.
#pragma once

#include <QIODevice>
#include <QString>
#include <array>
#include <cstddef>
#include <vector>

#include "core/geometry/polygon.h"
#include "core/triangulation/tin_interpolator.h"
#include "processing/crs/crs.h"
#include "processing/formats/cancellation_check.h"

namespace wayfield {

/// Positions are (easting, northing). They and the elevations, which may be NaN except in a
/// surface, are in the linear unit of `crs`. Names are unique, and no text has control characters.
struct LandXmlContent {
  struct Point {
    QString name;
    QString description;
    core::ElevationPoint position;
  };
  struct Parcel {
    QString name;
    QString description;
    core::MultiPolygon polygons;
  };
  struct Line {
    QString name;
    QString description;
    std::vector<core::ElevationPoint> vertices;
  };
  struct Surface {
    QString name;
    std::vector<core::ElevationPoint> vertices = {};
    std::vector<std::array<std::size_t, 3>> faces = {};  ///< Indices into `vertices`.
  };

  Crs crs;
  std::vector<Point> points = {};
  std::vector<Parcel> parcels = {};
  std::vector<Line> lines = {};
  std::vector<Surface> surfaces = {};
};

/// Writes a UTF-8 document. Throws Error if LandXML has no name for the unit of the CRS.
void write_landxml(const LandXmlContent& content, QIODevice& device,
                   const CancellationCheck& check_cancellation);

}  // namespace wayfield
