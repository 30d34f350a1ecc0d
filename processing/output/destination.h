// Parses the values of destination parameters.
#pragma once

#include <QString>
#include <vector>

#include "processing/parameters/parameter_types.h"
#include "processing/support/invocation.h"

class QgsProcessingOutputLayerDefinition;

namespace wayfield {

/// The location and format of a vector output.
struct Destination {
  enum class Kind {
    none,  ///< The output is not requested.
    memory,
    geopackage,
    shapefile,
    other_file,
    provider,  ///< Only a QGIS provider can write it: a database, or a layer to append to.
  };

  Kind kind = Kind::none;
  QString path = {};        ///< Absolute, with links resolved; or the result of get_database_key().
  QString layer_name = {};  ///< In a GeoPackage or database. Empty unless the URI names one.
};

/// Converts the value of a destination parameter, whichever type the caller passed.
[[nodiscard]] QgsProcessingOutputLayerDefinition to_output_definition(const QVariant& value);

/// Returns the value of the destination parameter `output`.
[[nodiscard]] QgsProcessingOutputLayerDefinition get_output_definition(const Invocation& invocation,
                                                                       const ParameterInfo& output);

/// Parses x.gpkg, x.gpkg|layername=t, ogr:dbname='x.gpkg' table="t", and every other URI that QGIS
/// accepts. Appends .gpkg to an unknown extension, as QGIS does. Throws an Error that names
/// `output` if `uri` is invalid, or has the extension of a format that cannot store a layer.
[[nodiscard]] Destination parse_destination_uri(const ParameterInfo& output, const QString& uri);

/// Parses the value of the parameter `output`. Throws Error if a required output has no value.
[[nodiscard]] Destination parse_destination(const Invocation& invocation,
                                            const LayerOutput& output);

/// Returns the path of an output that is always a file, or an empty string if the output is not
/// requested. A path without an extension gets the first of `extensions`. Throws Error if the path
/// has an extension that is not in `extensions`.
[[nodiscard]] QString resolve_output_path(const Invocation& invocation, const ParameterInfo& output,
                                          Requirement requirement,
                                          const std::vector<const char*>& extensions);

}  // namespace wayfield
