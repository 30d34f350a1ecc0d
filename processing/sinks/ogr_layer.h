// Creates datasets, layers and fields with OGR. Each function throws an Error that names
// `destination` on failure. Options are KEY=VALUE strings, of which a later one overrides.
#pragma once

#include <ogrsf_frmts.h>

#include <QStringList>

#include "processing/table/schema.h"

namespace wayfield {

[[nodiscard]] GDALDatasetUniquePtr create_ogr_dataset(const QString& driver, const QString& path,
                                                      const QString& destination,
                                                      const QStringList& options = {});

/// Creates a layer with the name, geometry type and CRS of `definition`, and no fields.
OGRLayer& create_ogr_layer(GDALDataset& dataset, const QString& destination,
                           const LayerDefinition& definition, const QStringList& options = {});

/// Appends `field` to `layer`, and returns its index. It becomes a text field if the driver lacks
/// its OGR type, or `types_stored_as_text` names that type.
int create_ogr_field(GDALDataset& dataset, OGRLayer& layer, const QString& destination,
                     const FieldDefinition& field, const QStringList& types_stored_as_text = {});

}  // namespace wayfield
