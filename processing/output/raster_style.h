// Default styles of raster outputs. In resources/styles, their color ramps are defined on [0, 1].
#pragma once

#include <QString>

#include "processing/files/staged_file.h"

namespace wayfield {

/// Returns `style_qml` with its color ramp, if it has one, rescaled to the minimum and maximum of
/// the first band of `geotiff_path`, which GeoTiffWriter wrote.
[[nodiscard]] QString fit_raster_style(const QString& style_qml, const QString& geotiff_path);

/// Stages the fitted style as the .qml sidecar of `geotiff`, which QGIS applies whenever it opens
/// the file. Does nothing if `style_qml` is empty, if the user has saved or edited that sidecar, or
/// if another raster has the same base name and would take the style too.
void stage_raster_style(const StagedFile& geotiff, const QString& style_qml);

}  // namespace wayfield
