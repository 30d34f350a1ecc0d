// Identifies the CRS that a text file or a LandXML document names.
#pragma once

#include <QString>
#include <optional>

#include "processing/crs/crs.h"

namespace wayfield {

struct NamedCrs {
  Crs crs;  ///< Undefined if the text does not identify exactly one CRS.
  std::optional<double> meters_per_z_unit = {};  ///< Of the vertical part of a compound name.
};

/// Looks up an authority code, an EPSG number, WKT, or a name or alias in PROJ's database, such as
/// "NAD83 / Illinois West (ftUS) + NAVD88 height (ftUS)". The datum may be omitted from a name if
/// the rest is unique. A name that is merely similar does not match.
[[nodiscard]] NamedCrs find_crs(const QString& text);

/// True for WKT or an authority code, which unlike a name is authoritative.
[[nodiscard]] bool is_crs_definition(const QString& text);

/// True for a name such as "Local" or "Unknown", by which software says that there is no CRS.
[[nodiscard]] bool is_local_crs_name(const QString& name);

}  // namespace wayfield
