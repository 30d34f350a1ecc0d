#pragma once

#include <memory>

#include "processing/sinks/file_format.h"
#include "processing/table/schema.h"

namespace wayfield {

/// Creates a sink that writes points, polylines and closed polylines, with Z, in the coordinates
/// and the unit of `definition.crs`. The CAD layer has the name of `definition`, followed by the
/// value of the algorithm's `kind` field. Names are texts on the layer <name>_labels.
[[nodiscard]] std::unique_ptr<FeatureSink> create_dxf_sink(const OutputFile& file,
                                                           const LayerDefinition& definition);

}  // namespace wayfield
