#pragma once

#include <memory>

#include "processing/sinks/file_format.h"
#include "processing/table/schema.h"

namespace wayfield {

/// Creates a sink that writes the geometry and attributes of each feature with the OGR driver of
/// `file`, and counts every value that the format cannot store exactly. finish() closes the file.
[[nodiscard]] std::unique_ptr<FeatureSink> create_ogr_sink(const OutputFile& file,
                                                           const LayerDefinition& definition);

}  // namespace wayfield
