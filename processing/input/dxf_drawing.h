// What a DXF file says about its entities, beyond their geometry.
#pragma once

#include <QString>
#include <optional>

#include "processing/crs/crs_resolution.h"

class QgsFeature;

namespace wayfield {

/// Returns the path by which GDAL opens `uri`, a source of QGIS's OGR provider.
[[nodiscard]] QString get_gdal_path(const QString& uri);

/// Returns the unit that the header variable $INSUNITS declares, if any.
[[nodiscard]] std::optional<InputUnit> read_dxf_unit(const QString& path);

/// True for an entity of a print layout. `feature` must have all its attributes.
[[nodiscard]] bool is_in_paper_space(const QgsFeature& feature);

/// True for a text, a dimension or a leader. `feature` must have all its attributes.
[[nodiscard]] bool is_dxf_annotation(const QgsFeature& feature);

}  // namespace wayfield
