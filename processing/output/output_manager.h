#pragma once

#include <QVariantMap>
#include <deque>
#include <functional>
#include <map>
#include <memory>

#include "processing/execution/job.h"
#include "processing/execution/progress_reporter.h"
#include "processing/input/input_registry.h"
#include "processing/output/destination.h"
#include "processing/output/output_transaction.h"

namespace wayfield {

/// Opens a sink or a staging file for each output of a run, and routes features to the sinks. Only
/// the algorithm's thread may use it. Each add() throws Error immediately if the destination
/// cannot, or must not, be written.
class OutputManager {
 public:
  /// `report` receives an entry for the values that a sink alters to fit its format. Throws Error
  /// if the destination of any vector output is invalid.
  OutputManager(const Invocation& invocation, const InputRegistry& inputs,
                ProgressReporter& progress, std::function<void(ReportEntry)> report);

  /// Opens a vector output. Returns a null handle if the output is not requested.
  [[nodiscard]] OutputHandle add_output(const LayerOutput& declaration, const Schema& schema,
                                        const Crs& crs);

  /// Returns the staging path of a raster output, which only GDAL can open, or an empty string if
  /// the output is not requested.
  [[nodiscard]] QString add_output(const RasterOutput& declaration);

  /// Returns the staging path of a file output, or an empty string if the output is not requested.
  [[nodiscard]] QString add_output(const FileOutput& declaration);

  /// Checks the destination of each of `declaration.layers`, which can then be added.
  void add_output(const GeoPackageOutput& declaration);

  /// Replaces the default style of a vector output, for a style that depends on the result. Call
  /// before commit(). Does nothing for a null handle.
  void set_style(OutputHandle handle, const QString& style_qml);

  /// Sets the serial field of `feature`, if the schema has one, and writes the feature.
  void write_feature(OutputHandle handle, OutputFeature& feature);

  [[nodiscard]] qint64 get_feature_count(OutputHandle handle) const {
    return layers_[handle.index].feature_count;
  }

  /// Finishes the sinks and commits all output files, or none. Returns the URI of each output by
  /// result name.
  [[nodiscard]] QVariantMap commit();

 private:
  /// A vector or raster output, which QGIS can load on completion.
  struct OutputLayer {
    ParameterInfo info;  ///< Its name is that of the parameter that specifies the destination.
    QString result_name;
    QString style_qml;
    QString uri = {};
    std::unique_ptr<FeatureSink> sink = nullptr;  ///< Null for a raster.
    GeoPackage* geopackage = nullptr;  ///< The staging GeoPackage, if that is the format.
    QString geopackage_layer_name = {};
    int serial_field_index = -1;
    int sort_key = 0;  ///< A layer with a greater key is loaded above.
    qint64 feature_count = 0;
    const StagedFile* raster_file = nullptr;
  };

  /// The destination that a layer inherits from its GeoPackageOutput.
  struct ParentGeoPackage {
    const char* parameter = nullptr;
    QString path;
  };

  void open_geopackage_sink(OutputLayer& layer, const Destination& destination,
                            LayerDefinition definition);
  void open_file_sink(OutputLayer& layer, const Destination& destination,
                      const LayerDefinition& definition);
  void open_spooled_sink(OutputLayer& layer, const Destination& destination,
                         const LayerDefinition& definition);

  const Invocation& invocation_;
  const InputRegistry& inputs_;
  ProgressReporter& progress_;
  std::function<void(ReportEntry)> report_;
  std::map<QString, ParentGeoPackage> parent_geopackages_;  ///< By result name.
  QVariantMap file_results_;                                ///< Results that QGIS does not load.
  // The sinks in `layers_` must be destroyed before the staging files in `transaction_`.
  OutputTransaction transaction_;
  std::deque<OutputLayer> layers_;
};

}  // namespace wayfield
