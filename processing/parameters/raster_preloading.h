#pragma once

#include <QString>

class QgsProcessingContext;

namespace wayfield {

/// Loads the raster file `path` into `context`, where QGIS then finds it. Its own loader computes a
/// histogram for the default style, which decodes the raster and saves an .aux.xml beside it.
/// Does nothing if `path` is not a raster file, or if `is_vector_accepted` and it can be a vector.
void preload_raster_file(const QString& path, bool is_vector_accepted,
                         QgsProcessingContext& context);

}  // namespace wayfield
