// Descriptions of parameters and outputs. Each is written once, as a constant, and serves to
// declare the parameter to QGIS, to check its value and to read it.
#pragma once

#include <initializer_list>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "core/base/errors.h"

namespace wayfield {

class ParameterValues;

struct ParameterInfo {
  const char* name;  ///< As scripts spell it. Public: never change it.
  const char* title;
  const char* help;
  bool is_advanced = false;
};

/// An output with `by_default` is optional, but is preselected in the dialog.
enum class Requirement { required, optional, by_default };
enum class LayerKind { parcels, points, lines, any, any_or_table };
enum class GeometryKind { none, point, line, polygon, any };

struct LayerParameter {
  ParameterInfo info;
  LayerKind kind;
  Requirement requirement = Requirement::required;
  /// If set, narrows `kind` according to other parameters.
  LayerKind (*select_kind)(const ParameterValues&) = nullptr;
};

/// Any number of vector layers.
struct MultipleLayersParameter {
  ParameterInfo info;
};

struct RasterParameter {
  ParameterInfo info;
  Requirement requirement = Requirement::required;
};

/// A vector layer of any geometry, or a raster.
struct LayerOrRasterParameter {
  ParameterInfo info;
};

/// A file that the algorithm reads by itself.
struct FileParameter {
  ParameterInfo info;
  const char* filter;  ///< For the file dialog.
};

/// An optional field of the layer parameter named `layer`.
struct FieldParameter {
  ParameterInfo info;
  const char* layer;
  bool allows_multiple = false;  ///< See ParameterValues::get_field_names().
};

enum class NumberKind { integer, real, meters };

struct NumberParameter {
  ParameterInfo info;
  NumberKind kind;
  double minimum;
  double maximum;
  std::optional<double> default_value = std::nullopt;  ///< If absent, the number is optional.
  /// If set, the number can be data-defined by the features of this layer parameter.
  const char* dynamic_layer_parameter = nullptr;
};

/// The part of an EnumParameter that does not depend on its value type.
struct EnumDefinition {
  ParameterInfo info;
  std::vector<const char*> options;  ///< The first is the default.
};

/// A choice of options, each of which maps to a value of `Enum`. The first is the default.
template <class Enum>
struct EnumParameter : EnumDefinition {
  EnumParameter(const ParameterInfo& parameter_info,
                std::initializer_list<std::pair<const char*, Enum>> entries)
      : EnumDefinition{parameter_info, {}} {
    for (const auto& [option, value] : entries) {
      options.push_back(option);
      values.push_back(value);
    }
  }

  std::vector<Enum> values;  ///< Parallel to `options`.
};

struct BooleanParameter {
  ParameterInfo info;
  bool default_value = false;
};

/// Optional.
struct StringParameter {
  ParameterInfo info;
};

struct PointParameter {
  ParameterInfo info;
  Requirement requirement = Requirement::optional;
};

/// Optional.
struct ExtentParameter {
  ParameterInfo info;
};

/// Optional.
struct CrsParameter {
  ParameterInfo info;
};

struct LayerOutput {
  ParameterInfo info;
  const char* layer_name;  ///< Its name in a GeoPackage.
  GeometryKind geometry;
  Requirement requirement = Requirement::required;
  const char* style_name = layer_name;  ///< In resources/styles.
};

/// A GeoTIFF. An optional one is computed only if it is requested.
struct RasterOutput {
  ParameterInfo info;
  const char* style_name = "";
  Requirement requirement = Requirement::optional;
  const char* extra_result_name = nullptr;  ///< A second result that repeats the path.
};

struct NumberOutput {
  const char* name;
  const char* title;
};

struct StringOutput {
  const char* name;
  const char* title;
};

/// One destination that is opened as a layer or a raster, according to the input.
struct LayerOrRasterOutput {
  ParameterInfo info;
  StringOutput raster_result;  ///< Repeats a raster's path, so that a model can use it as a raster.
};

/// One GeoPackage for several layers. The URI of each layer is also a result, under its name.
struct GeoPackageOutput {
  ParameterInfo info;
  std::vector<LayerOutput> layers;
};

/// A file that the algorithm writes by itself.
struct FileOutput {
  ParameterInfo info;
  std::vector<const char*> suffixes;  ///< The first is the default.
  Requirement requirement = Requirement::optional;
};

using Parameter =
    std::variant<LayerParameter, MultipleLayersParameter, RasterParameter, LayerOrRasterParameter,
                 FileParameter, FieldParameter, NumberParameter, EnumDefinition, BooleanParameter,
                 StringParameter, PointParameter, ExtentParameter, CrsParameter, LayerOutput,
                 RasterOutput, LayerOrRasterOutput, GeoPackageOutput, FileOutput>;

inline const ParameterInfo& get_info(const Parameter& parameter) {
  return std::visit(
      [](const auto& alternative) -> const ParameterInfo& { return alternative.info; }, parameter);
}

inline bool is_destination(const Parameter& parameter) {
  return std::holds_alternative<LayerOutput>(parameter) ||
         std::holds_alternative<RasterOutput>(parameter) ||
         std::holds_alternative<LayerOrRasterOutput>(parameter) ||
         std::holds_alternative<GeoPackageOutput>(parameter) ||
         std::holds_alternative<FileOutput>(parameter);
}

}  // namespace wayfield
