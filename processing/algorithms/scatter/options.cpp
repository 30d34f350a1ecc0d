#include "processing/algorithms/scatter/options.h"

#include <cmath>
#include <initializer_list>
#include <optional>

#include "core/geometry/angle.h"
#include "core/sampling/lattice.h"
#include "core/survey/sample_size.h"
#include "processing/algorithms/scatter/parameters.h"

namespace wayfield::scatter {
namespace {

/// Returns the one of `alternatives` that is set, or null. Throws Error if several are set.
const ParameterInfo* find_set_alternative(
    const ParameterValues& parameters, std::initializer_list<const ParameterInfo*> alternatives) {
  const ParameterInfo* selected = nullptr;
  for (const ParameterInfo* alternative : alternatives) {
    if (!parameters.is_set(*alternative)) continue;
    if (selected != nullptr) {
      throw_error("Set %1 or %2, not both.", selected->name, alternative->name);
    }
    selected = alternative;
  }
  return selected;
}

}  // namespace

ScatterOptions::ScatterOptions(RunContext& run, double max_point_count)
    : max_point_count_(max_point_count) {
  const ParameterValues& parameters = run.parameters();
  design_.method = parameters.get_enum(kMethod);
  design_.boundary = parameters.get_enum(kBoundary);
  design_.offsets_boundary_outward = parameters.get_bool(kOffsetBoundaryRows);
  design_.jitter = *parameters.get_number(kJitter);
  design_.exact_count = parameters.get_bool(kExactCount);
  design_.spacing = parameters.get_number(kSpacing);
  design_.direction = parameters.get_number(kAngle).transform(core::azimuth_to_direction);

  const ParameterInfo* count_parameter =
      find_set_alternative(parameters, {&kCount.info, &kDensity.info, &kTotal.info});
  const ParameterInfo* spacing_parameter =
      find_set_alternative(parameters, {&kSpacing.info, &kHotSpotRadius.info});
  if (parameters.is_set(kSpacingRaster.info)) spacing_parameter = &kSpacingRaster.info;
  if (count_parameter != nullptr) {
    size_parameter_name_ = count_parameter->name;
    if (count_parameter == &kDensity.info) size_mode_ = SampleSizeMode::density;
    if (count_parameter == &kTotal.info) size_mode_ = SampleSizeMode::total;
  } else if (spacing_parameter != nullptr) {
    size_parameter_name_ = spacing_parameter->name;
    size_mode_ = SampleSizeMode::spacing;
  }
  has_global_spacing_ = spacing_parameter != nullptr &&
                        parameters.get_enum(kSpacingScope) == SpacingScope::all_parcels;
  has_reserve_points_ = parameters.is_data_defined(kReserve) || parameters.get_number(kReserve) > 0;
  validate_combination(parameters);

  if (const std::optional<double> radius_m = parameters.get_number(kHotSpotRadius)) {
    design_.spacing =
        core::spacing_for_detection_probability(*core::get_lattice_shape(design_.method), *radius_m,
                                                *parameters.get_number(kDetectionProbability));
  }
  spacing_raster_ = run.reader().create_raster_sampler(kSpacingRaster);
  weight_raster_ = run.reader().create_raster_sampler(kWeights);
}

void ScatterOptions::validate_combination(const ParameterValues& parameters) const {
  const auto require = [&](const ParameterInfo& parameter, bool is_supported,
                           const char* requirement) {
    if (is_supported) return;
    throw_error("%1 requires %2. This run has METHOD=%3.", parameter.name,
                format_message(requirement), parameters.get_option(kMethod));
  };
  const auto require_if_set = [&](const ParameterInfo& parameter, bool is_supported,
                                  const char* requirement) {
    if (parameters.is_set(parameter)) require(parameter, is_supported, requirement);
  };
  const bool is_lattice = core::get_lattice_shape(design_.method).has_value();
  const bool is_sized_by_spacing = size_mode_ == SampleSizeMode::spacing;
  const bool is_poisson = design_.method == core::SamplingMethod::poisson;
  const bool is_balanced = design_.method == core::SamplingMethod::balanced;
  const bool is_uniform = design_.method == core::SamplingMethod::uniform;
  const bool ignores_distance = is_balanced || (is_uniform && !design_.spacing);
  const bool has_boundary_rows = design_.boundary != core::BoundaryRows::none;
  const char* const lattice_methods = TR_NOOP("square or triangular");

  require_if_set(
      kSpacing.info,
      is_poisson || (is_uniform && !is_sized_by_spacing) || (is_lattice && is_sized_by_spacing),
      TR_NOOP("poisson, uniform with a number of points, or square or triangular without one"));
  require_if_set(kSpacingRaster.info, is_poisson && is_sized_by_spacing && !has_boundary_rows,
                 TR_NOOP("poisson, without a number of points or BOUNDARY"));
  require_if_set(kHotSpotRadius.info, is_lattice && is_sized_by_spacing && design_.jitter == 0,
                 TR_NOOP("square or triangular, without a number of points or JITTER"));
  require_if_set(kWeights.info, ignores_distance, TR_NOOP("balanced, or uniform without SPACING"));
  require_if_set(kExisting.info, !ignores_distance,
                 TR_NOOP("poisson, square, triangular, compact, or uniform with SPACING"));
  require_if_set(kAngle.info, is_lattice, lattice_methods);
  if (design_.jitter > 0) require(kJitter.info, is_lattice, lattice_methods);
  if (has_reserve_points_) require(kReserve.info, is_balanced, "balanced");
}

bool ScatterOptions::is_simple_random() const {
  return design_.method == core::SamplingMethod::uniform && !design_.spacing && !weight_raster_ &&
         design_.boundary == core::BoundaryRows::none;
}

core::ScalarField ScatterOptions::create_spacing_field(const WorkingCrs& working_crs) const {
  return [working_crs, default_spacing_m = design_.spacing,
          accessor = RasterSampler::Accessor(*spacing_raster_)](core::Point point) mutable {
    const core::Point position = working_crs.to_layer(point);
    double spacing_m = accessor.sample_nearest(position);
    if (std::isnan(spacing_m)) {
      if (!default_spacing_m) {
        throw_error("SPACING_RASTER has no value at %1, %2. Set SPACING for its NoData cells.",
                    position.x, position.y);
      }
      spacing_m = *default_spacing_m;
    }
    if (!(spacing_m >= kMinLengthMeters && spacing_m <= kMaxLengthMeters)) {
      throw_error("SPACING_RASTER must be from %4 to %5 meters, but is %1 at %2, %3.", spacing_m,
                  position.x, position.y, kMinLengthMeters, kMaxLengthMeters);
    }
    return working_crs.meters_to_units_upper_bound(spacing_m);
  };
}

double ScatterOptions::estimate_count_from_spacing(
    const core::Region& region, const WorkingCrs& working_crs,
    const core::CancellationToken& cancellation) const {
  if (spacing_raster_) {
    return core::estimate_interior_count(region, design_.method, create_spacing_field(working_crs),
                                         cancellation);
  }
  if (!design_.spacing) return 0;
  const double spacing = working_crs.meters_to_units(*design_.spacing);
  const double interior_count = size_mode_ == SampleSizeMode::spacing
                                    ? core::estimate_interior_count(region, design_.method, spacing)
                                    : 0;
  return interior_count + core::estimate_boundary_count(region, design_.boundary, spacing);
}

core::SamplingDesign ScatterOptions::to_sampling_design(
    const WorkingCrs& working_crs, const core::Box& extent,
    const core::CancellationToken& cancellation) const {
  core::SamplingDesign design = design_;
  design.min_spacing = working_crs.meters_to_units(kMinLengthMeters);
  if (design.spacing) design.spacing = working_crs.meters_to_units_upper_bound(*design.spacing);
  if (spacing_raster_) design.spacing_field = create_spacing_field(working_crs);
  if (weight_raster_ && !extent.empty()) {
    RasterSampler::Accessor accessor(*weight_raster_);
    design.max_weight =
        std::fmax(0, accessor.max_in_box(working_crs.to_layer(extent), cancellation));
    if (std::isinf(design.max_weight)) throw_error("WEIGHTS has an infinite value.");
    design.weight_field = [working_crs, accessor](core::Point point) mutable {
      const core::Point position = working_crs.to_layer(point);
      const double weight = accessor.sample_nearest(position);
      if (weight < 0) {
        throw_error("WEIGHTS has the negative value %1 at %2, %3.", weight, position.x, position.y);
      }
      return std::fmax(0, weight);
    };
  }
  return design;
}

}  // namespace wayfield::scatter
