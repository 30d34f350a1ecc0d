// The CRS of results on an image that has a pixel size but no georeferencing.
#pragma once

#include "processing/crs/crs.h"

namespace wayfield {

inline constexpr const char* kPixelCrsName = "Image pixels";

/// Returns a CRS whose unit is one pixel, so that results overlay the image and measure true on the
/// ellipsoid. It is a projection at an arbitrary origin, because QGIS ignores the unit of an
/// engineering CRS unless that unit is a standard one.
[[nodiscard]] inline Crs create_pixel_crs(double pixel_size_m) {
  return Crs::from_definition(
      QString(R"(PROJCS["%1 of %2 m",GEOGCS["WGS 84",DATUM["WGS_1984",)"
              R"(SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],)"
              R"(UNIT["degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],)"
              R"(PARAMETER["latitude_of_origin",0],PARAMETER["central_meridian",0],)"
              R"(PARAMETER["scale_factor",1],PARAMETER["false_easting",0],)"
              R"(PARAMETER["false_northing",0],UNIT["pixel",%2]])")
          .arg(kPixelCrsName, QString::number(pixel_size_m, 'g', 15)));
}

[[nodiscard]] inline bool is_pixel_crs(const Crs& crs) { return crs.wkt().contains(kPixelCrsName); }

}  // namespace wayfield
