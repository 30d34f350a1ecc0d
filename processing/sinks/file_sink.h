// Creates the sink of any vector file other than a GeoPackage.
#pragma once

#include <memory>

#include "processing/sinks/file_format.h"
#include "processing/support/invocation.h"
#include "processing/table/schema.h"

namespace wayfield {

/// Throws an Error that names the output `parameter` if `format` requires a geometry or a CRS that
/// the layer does not have.
void check_layer_fits_format(const QString& parameter, const FileFormat& format,
                             const LayerDefinition& definition);

/// The layer must pass check_layer_fits_format(), and its field names must satisfy the rules of the
/// format. finish() closes the file.
[[nodiscard]] std::unique_ptr<FeatureSink> create_file_sink(const OutputFile& file,
                                                            const LayerDefinition& definition,
                                                            const Invocation& invocation);

}  // namespace wayfield
