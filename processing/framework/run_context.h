#pragma once

#include <functional>
#include <optional>
#include <span>
#include <utility>

#include "processing/execution/job.h"
#include "processing/execution/problem_report.h"
#include "processing/execution/progress_reporter.h"
#include "processing/input/input_reader.h"
#include "processing/input/input_registry.h"
#include "processing/output/output_manager.h"
#include "processing/parameters/common_parameters.h"
#include "processing/parameters/parameter_values.h"
#include "processing/support/messages.h"

namespace wayfield {

/// The facade through which an algorithm reaches its parameters, inputs, executor, report and
/// outputs. For the algorithm's thread; a job has a JobContext instead.
class RunContext {
 public:
  /// Opens REPORT, with `parcel_id` as its id field.
  RunContext(const Invocation& invocation, const InputRegistry& inputs,
             std::span<const ProblemType> problems, std::span<const Stage> stages,
             const FieldDefinition& parcel_id);

  [[nodiscard]] const Invocation& invocation() const { return invocation_; }
  [[nodiscard]] const ParameterValues& parameters() const { return parameters_; }
  [[nodiscard]] const InputRegistry& inputs() const { return inputs_; }
  [[nodiscard]] const FieldDefinition& parcel_id_field() const { return parcel_id_field_; }

  /// The CRS of INPUT, and so of all outputs and of all features as they are read.
  [[nodiscard]] const Crs& crs() const { return reader_.main_crs(); }

  [[nodiscard]] InputReader& reader() { return reader_; }

  /// Open outputs before any long work, so that an invalid destination fails immediately.
  [[nodiscard]] OutputHandle open_output(const LayerOutput& output, const Schema& schema);

  /// Returns the staging path of a GeoTIFF or another file. Empty if the output is not requested.
  [[nodiscard]] QString open_output(const RasterOutput& output) {
    return outputs_.add_output(output);
  }
  [[nodiscard]] QString open_output(const FileOutput& output) {
    return outputs_.add_output(output);
  }

  /// Reserves the GeoPackage. Each of its layers is then opened as a LayerOutput.
  void open_output(const GeoPackageOutput& output) { outputs_.add_output(output); }

  /// Runs the jobs that `create_job` returns, about `expected_count` of them, on all cores, and
  /// writes their results in order.
  void run_jobs(const Stage& stage, std::size_t expected_count, std::function<Job()> create_job);

  /// Runs `work(index, job)` for each index below `count`.
  void run_indexed_jobs(const Stage& stage, std::size_t count,
                        const std::function<void(std::size_t, JobContext&)>& work);

  /// Runs one job, with the child jobs that it spawns.
  void run_job(const Stage& stage, const Job& work);

  /// Runs `work(feature, job)` for each feature of `source`.
  void for_each_feature(const Stage& stage, const VectorSource& source,
                        const FeatureRequest& request,
                        const std::function<void(InputFeature&, JobContext&)>& work);

  /// Runs one long computation on a worker thread, so that it can be cancelled, and returns its
  /// value.
  template <class Work>
  auto run_in_background(const Stage& stage, Work work) {
    std::optional<std::invoke_result_t<Work, const core::CancellationToken&>> value;
    run_job(stage, [&](JobContext& job) { value.emplace(work(job.cancellation())); });
    return std::move(*value);
  }

  /// Call from any long loop on this thread. Throws CancelledError if the user has cancelled.
  void throw_if_cancelled() { progress_.throw_if_cancelled(); }

  void write_feature(OutputHandle handle, OutputFeature feature) {
    outputs_.write_feature(handle, feature);
  }
  void set_style(OutputHandle handle, const QString& style_qml) {
    outputs_.set_style(handle, style_qml);
  }
  void report(const ReportEntry& entry);
  void log_info(const QString& text) const;
  void log_warning(const QString& text) const;
  void set_result(const NumberOutput& output, const QVariant& value) {
    results_[output.name] = value;
  }
  void set_result(const StringOutput& output, const QString& value) {
    results_[output.name] = value;
  }

  [[nodiscard]] qint64 get_feature_count(OutputHandle handle) const {
    return outputs_.get_feature_count(handle);
  }

  /// For a run whose result is empty. Throws Error with the reported causes, if there are any.
  void throw_if_features_failed() const;

  /// Commits the outputs, logs the report's summary, and returns the algorithm's results. Throws
  /// Error instead if all required layers are empty and the report has a cause.
  [[nodiscard]] QVariantMap finish();

 private:
  const Invocation& invocation_;
  const InputRegistry& inputs_;
  ParameterValues parameters_;
  FieldDefinition parcel_id_field_;
  ProgressReporter progress_;
  InputReader reader_;
  ProblemReport report_;
  OutputManager outputs_;
  OutputHandle report_output_;
  std::vector<OutputHandle> required_outputs_;
  QVariantMap results_;
};

}  // namespace wayfield
