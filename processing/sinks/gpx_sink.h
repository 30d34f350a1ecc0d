#pragma once

#include <memory>

#include "processing/table/schema.h"

class QgsProcessingContext;

namespace wayfield {

/// Creates a sink that writes GPX 1.1 to the real file `path`: a waypoint for each point, and a
/// track for each other feature, with a segment for each line or ring. Elevations are in meters.
/// Attributes are extension elements, as GDAL reads them, so field names must be valid in XML.
/// The algorithm's field `sym`, if it has one, is the symbol of a waypoint. `definition.crs` must
/// be georeferenced. finish() closes the file.
[[nodiscard]] std::unique_ptr<FeatureSink> create_gpx_sink(const QString& path,
                                                           const LayerDefinition& definition,
                                                           const QgsProcessingContext& context);

}  // namespace wayfield
