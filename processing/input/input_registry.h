#pragma once

#include <QString>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "processing/files/input_files.h"
#include "processing/input/vector_source.h"
#include "processing/parameters/parameter_types.h"
#include "processing/support/invocation.h"

class QgsMapLayer;

namespace wayfield {

class RasterSource;

/// The layers that a run reads. They are opened on the thread that owns them, before the run
/// starts, and may then be read on the algorithm's.
class InputRegistry {
 public:
  /// Throws Error, naming the parameter, for any that does not open or is of the wrong kind.
  InputRegistry(const Invocation& invocation, std::span<const Parameter> parameters);

  /// Returns null if an optional parameter is not set.
  [[nodiscard]] const VectorSource* find_vector_source(const LayerParameter& parameter) const {
    return find_vector_source(parameter.info.name);
  }
  [[nodiscard]] const VectorSource* find_vector_source(const QString& parameter) const;
  [[nodiscard]] const RasterSource* find_raster_source(const RasterParameter& parameter) const {
    return find_raster_source(parameter.info.name);
  }
  [[nodiscard]] const RasterSource* find_raster_source(const QString& parameter) const;
  [[nodiscard]] const QString& get_file_path(const FileParameter& parameter) const;

  [[nodiscard]] std::span<const VectorSource> get_vector_sources(
      const MultipleLayersParameter& parameter) const;
  [[nodiscard]] const std::vector<InputFile>& files() const { return files_; }

  /// The declared CRS and the extent of the layer or raster of `parameter`.
  [[nodiscard]] InputCrsInfo get_crs_info(const QString& parameter) const;

 private:
  /// Opens the layer that `value` names, or the only suitable layer of the file that it names.
  void open_layer(const Invocation& invocation, const ParameterInfo& info, LayerKind kind,
                  const QVariant& value);
  /// Opens the layer that `value` names, or all layers of the file that no other parameter reads.
  void open_all_layers(const Invocation& invocation, const ParameterInfo& info,
                       const QVariant& value);
  void add_source(const Invocation& invocation, const ParameterInfo& info, LayerKind kind,
                  const QVariant& value);
  void open_raster(const Invocation& invocation, const ParameterInfo& info, const QVariant& value);
  void open_file(const Invocation& invocation, const ParameterInfo& info);
  void register_file(const Invocation& invocation, const ParameterInfo& info,
                     const QgsMapLayer* layer);

  std::map<QString, std::vector<VectorSource>> layers_;
  std::map<QString, std::shared_ptr<const RasterSource>> rasters_;
  std::vector<InputFile> files_;
};

}  // namespace wayfield
