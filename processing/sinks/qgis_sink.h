#pragma once

#include <memory>

#include "processing/support/invocation.h"
#include "processing/table/schema.h"

class QgsProcessingOutputLayerDefinition;

namespace wayfield {

/// Creates the QGIS sink of the output `parameter`, whose value is `destination`. It writes a
/// temporary layer or a database table, or appends to a layer, and does not load that layer into a
/// project. Sets `result_uri` to the id or URI of the layer.
[[nodiscard]] std::unique_ptr<FeatureSink> create_provider_sink(
    const Invocation& invocation, const QString& parameter,
    QgsProcessingOutputLayerDefinition destination, const LayerDefinition& definition,
    QString& result_uri);

}  // namespace wayfield
