// Chooses among the layers of a file that a parameter names without a layer name.
#pragma once

#include <QString>
#include <QVariant>
#include <memory>
#include <vector>

#include "processing/parameters/parameter_types.h"

class QgsVectorLayer;

namespace wayfield {

/// The description of each GeoPackage layer that Wayfield writes.
inline constexpr const char* kLayerSignature = "Written by Wayfield";

struct FileLayer {
  QString name;
  int index;
  bool is_wayfield_output;
  std::unique_ptr<QgsVectorLayer> layer;
};

/// True if `value` names a file of several layers, but none of them. `layer` is what QGIS opens for
/// `value`. A layer of the project, given as an object or by its id or name, is a single layer.
[[nodiscard]] bool is_multilayer_file(const QVariant& value, const QgsVectorLayer& layer);

/// Opens the layers of the file of `first_layer` that have features, with the filters of its URI.
/// Style tables and the vertex layers of a GPX file are omitted.
[[nodiscard]] std::vector<FileLayer> open_file_layers(const QgsVectorLayer& first_layer);

/// True if `uri`, a layer's source, refers to `layer`, and `layer` has no filter of its own.
[[nodiscard]] bool is_same_layer(const QString& uri, const FileLayer& layer);

/// Returns the only one of `layers` that suits `kind`. Throws Error, naming `parameter` and listing
/// the candidates in the file `uri`, if none or several do.
[[nodiscard]] FileLayer select_layer(std::vector<FileLayer> layers, LayerKind kind,
                                     const QString& parameter, const QString& uri);

}  // namespace wayfield
