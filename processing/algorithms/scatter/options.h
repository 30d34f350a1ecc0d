#pragma once

#include <memory>

#include "core/survey/sampling_design.h"
#include "processing/crs/working_crs.h"
#include "processing/framework/run_context.h"
#include "processing/input/raster_sampler.h"

namespace wayfield::scatter {

/// The kind of parameter that determines the number of points.
enum class SampleSizeMode { count, density, total, spacing };

/// The validated sampling design of a run. The const member functions are thread-safe.
class ScatterOptions {
 public:
  /// Throws Error, naming the parameters, if they are incompatible.
  ScatterOptions(RunContext& run, double max_point_count);

  [[nodiscard]] core::SamplingMethod method() const { return design_.method; }
  [[nodiscard]] SampleSizeMode size_mode() const { return size_mode_; }
  [[nodiscard]] double max_point_count() const { return max_point_count_; }

  /// The name of the parameter that determines the number of points.
  [[nodiscard]] const char* size_parameter_name() const { return size_parameter_name_; }

  /// True if a spacing applies between the points of different parcels.
  [[nodiscard]] bool has_global_spacing() const { return has_global_spacing_; }

  [[nodiscard]] bool has_reserve_points() const { return has_reserve_points_; }

  /// True if all parcels must be in memory before any is sampled.
  [[nodiscard]] bool is_global() const {
    return has_global_spacing_ || size_mode_ == SampleSizeMode::total;
  }

  /// True if the points are independent and unweighted, so that they can be generated in chunks.
  [[nodiscard]] bool is_simple_random() const;

  /// True if the method needs several hundred bytes of memory per point.
  [[nodiscard]] bool is_memory_intensive() const {
    return spacing_raster_ || method() == core::SamplingMethod::balanced ||
           method() == core::SamplingMethod::compact;
  }

  /// Estimates the number of points in `region` that the spacing determines, boundary rows
  /// included.
  [[nodiscard]] double estimate_count_from_spacing(
      const core::Region& region, const WorkingCrs& working_crs,
      const core::CancellationToken& cancellation) const;

  /// Returns the design in the units of `working_crs`, for regions within `extent`. The raster
  /// fields of the result are not thread-safe, so each job needs its own design.
  [[nodiscard]] core::SamplingDesign to_sampling_design(
      const WorkingCrs& working_crs, const core::Box& extent,
      const core::CancellationToken& cancellation) const;

 private:
  void validate_combination(const ParameterValues& parameters) const;
  [[nodiscard]] core::ScalarField create_spacing_field(const WorkingCrs& working_crs) const;

  core::SamplingDesign design_;  ///< Lengths are in meters.
  double max_point_count_;
  SampleSizeMode size_mode_ = SampleSizeMode::count;
  const char* size_parameter_name_ = "COUNT";
  bool has_global_spacing_ = false;
  bool has_reserve_points_ = false;
  std::unique_ptr<RasterSampler> spacing_raster_;
  std::unique_ptr<RasterSampler> weight_raster_;
};

}  // namespace wayfield::scatter
