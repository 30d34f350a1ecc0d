#include "processing/input/input_reader.h"

#include <qgsprocessingfeedback.h>

#include <cmath>

#include "processing/input/parcel_assembly.h"
#include "processing/parameters/common_parameters.h"
#include "processing/parameters/parameter_values.h"
#include "processing/parameters/unit_parameter.h"
#include "processing/support/messages.h"

namespace wayfield {
namespace {

CrsOptions get_crs_options(const ParameterValues& parameters) {
  return {.assumed_crs = parameters.get_crs(kAssumeCrs),
          .is_site_grid = parameters.get_bool(kSiteGrid),
          .clearance_m = *parameters.get_number(kClearance)};
}

}  // namespace

InputReader::InputReader(const Invocation& invocation, const InputRegistry& inputs,
                         ProgressReporter& progress)
    : invocation_(invocation),
      inputs_(inputs),
      progress_(progress),
      crs_resolver_(get_crs_options(ParameterValues(invocation)), invocation.context,
                    invocation.feedback) {}

InputCrsInfo InputReader::apply_unit_parameter(InputCrsInfo input) const {
  if (meters_per_unit_) input.unit = {*meters_per_unit_, InputUnit::Origin::parameter};
  return input;
}

void InputReader::resolve_main_crs() {
  meters_per_unit_ = ParameterValues(invocation_).get_enum(kUnit);
  main_crs_ = crs_resolver_.resolve_crs(apply_unit_parameter(inputs_.get_crs_info(kMainInput)));
}

Crs InputReader::resolve_input_crs(const InputCrsInfo& input) const {
  if (input.parameter == kMainInput) return main_crs_;
  const InputCrsInfo main = inputs_.get_crs_info(kMainInput);
  Crs crs = crs_resolver_.resolve_secondary_crs(apply_unit_parameter(input), main, main_crs_);
  const InputCrsInfo resolved{input.parameter, crs, input.extent};
  const InputCrsInfo resolved_main{main.parameter, main_crs_, main.extent};
  crs_resolver_.check_extents_overlap(resolved, resolved_main);
  crs_resolver_.check_vertical_datums(resolved, resolved_main);
  return crs;
}

const Crs& InputReader::get_crs(const VectorSource& source) {
  if (source.crs_override()) return *source.crs_override();
  if (!resolved_crs_.contains(&source)) {
    resolved_crs_.emplace(&source, resolve_input_crs(source.get_crs_info()));
  }
  return resolved_crs_.at(&source);
}

FeatureIterator InputReader::read_features_on_worker(const VectorSource& source,
                                                     const FeatureRequest& request) {
  const Crs& source_crs = get_crs(source);
  return source.read(request, source_crs, request.keep_source_crs ? source_crs : main_crs_,
                     invocation_);
}

FeatureIterator InputReader::read_features(const VectorSource& source,
                                           const FeatureRequest& request) {
  FeatureIterator read_next =
      [this, read = read_features_on_worker(source, request)](InputFeature& feature) {
        progress_.throw_if_cancelled();
        return read(feature);
      };
  if (!request.assemble_parcels) return read_next;
  return assemble_parcels(std::move(read_next),
                          request.keep_source_crs ? get_crs(source) : main_crs_,
                          !request.id_field.isEmpty(), invocation_.feedback);
}

std::unique_ptr<RasterSampler> InputReader::create_raster_sampler(
    const RasterParameter& parameter) const {
  const RasterSource* raster = inputs_.find_raster_source(parameter);
  if (raster == nullptr) return nullptr;
  if (raster->is_in_pixels()) throw_error("%1 is not georeferenced.", parameter.info.name);
  const Crs crs = resolve_input_crs(raster->get_crs_info());
  const double meters_per_z_unit =
      std::copysign(raster->get_meters_per_band_unit().value_or(crs.meters_per_z_unit()),
                    crs.meters_per_z_unit());
  return std::make_unique<RasterSampler>(*raster,
                                         CoordinateTransform(main_crs_, crs, invocation_.context),
                                         CoordinateTransform(crs, main_crs_, invocation_.context),
                                         meters_per_z_unit / main_crs_.meters_per_z_unit());
}

}  // namespace wayfield
