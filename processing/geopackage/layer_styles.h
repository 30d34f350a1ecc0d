#pragma once

#include <QString>

class GDALDataset;

namespace wayfield {

/// Saves `style_qml` as the default QGIS style of `layer_name`. If the layer has saved styles,
/// it replaces only one that this function saved and nobody changed. Returns false on failure.
[[nodiscard]] bool save_default_style(GDALDataset& dataset, const QString& layer_name,
                                      const QString& style_qml);

}  // namespace wayfield
