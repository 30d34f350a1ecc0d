// Loads output layers into the QGIS project, with their default styles.
#pragma once

#include <QString>

#include "processing/parameters/parameter_types.h"
#include "processing/support/invocation.h"

namespace wayfield {

/// Returns the content of resources/styles/`style_name`.qml, or an empty string if that file does
/// not exist.
[[nodiscard]] QString read_style_qml(const QString& style_name);

/// Makes QGIS load the layer `uri` with the style `style_qml` when the run completes. Does nothing
/// unless the value of the parameter `output` names a destination project.
void load_layer_on_completion(const Invocation& invocation, const ParameterInfo& output,
                              const QString& uri, const QString& style_qml);

}  // namespace wayfield
