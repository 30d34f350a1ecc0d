#pragma once

#include <map>
#include <memory>
#include <utility>

#include "processing/crs/crs_resolution.h"
#include "processing/execution/progress_reporter.h"
#include "processing/input/input_registry.h"
#include "processing/input/raster_sampler.h"
#include "processing/input/vector_source.h"
#include "processing/support/invocation.h"

namespace wayfield {

/// Reads the inputs of a run in the CRS of INPUT. For the algorithm's thread.
class InputReader {
 public:
  InputReader(const Invocation& invocation, const InputRegistry& inputs,
              ProgressReporter& progress);

  [[nodiscard]] const CrsResolver& crs_resolver() const { return crs_resolver_; }

  /// The resolved CRS of INPUT.
  [[nodiscard]] const Crs& main_crs() const { return main_crs_; }

  /// Must precede all reading, and the opening of any output with geometry.
  void set_main_crs(Crs crs) { main_crs_ = std::move(crs); }

  /// Sets the main CRS to that of INPUT. UNIT applies to INPUT, and from now on to other inputs.
  void resolve_main_crs();

  /// The CRS of `source`, which is resolved once. Throws Error if that puts it far from INPUT.
  [[nodiscard]] const Crs& get_crs(const VectorSource& source);

  /// `source` must outlive the iterator.
  [[nodiscard]] FeatureIterator read_features(const VectorSource& source,
                                              const FeatureRequest& request);

  /// Returns an iterator that one job may consume. It does not check for cancellation, and ignores
  /// FeatureRequest::assemble_parcels. `source` must outlive it.
  [[nodiscard]] FeatureIterator read_features_on_worker(const VectorSource& source,
                                                        const FeatureRequest& request);

  /// Returns null if `parameter` is not set.
  [[nodiscard]] std::unique_ptr<RasterSampler> create_raster_sampler(
      const RasterParameter& parameter) const;

 private:
  [[nodiscard]] InputCrsInfo apply_unit_parameter(InputCrsInfo input) const;
  [[nodiscard]] Crs resolve_input_crs(const InputCrsInfo& input) const;

  const Invocation& invocation_;
  const InputRegistry& inputs_;
  ProgressReporter& progress_;
  CrsResolver crs_resolver_;
  Crs main_crs_;
  std::optional<double> meters_per_unit_;  ///< UNIT.
  std::map<const VectorSource*, Crs> resolved_crs_;
};

}  // namespace wayfield
