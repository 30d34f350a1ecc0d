#include "processing/algorithms/import/deed_traverse.h"

#include <qgsprocessingalgorithm.h>
#include <qgsprocessingcontext.h>

#include <algorithm>
#include <cmath>

#include "core/geometry/traverse.h"
#include "core/overlay/overlay.h"
#include "processing/crs/working_crs.h"
#include "processing/parameters/unit_parameter.h"

namespace wayfield::importperimeter {
namespace {

/// A misclosure below this is floating-point error.
constexpr double kExactClosureMeters = 1e-8;
/// A common minimum standard for rural boundary surveys.
constexpr double kMinClosureRatio = 5000;
/// Below this ratio, the gap is a side that the deed leaves out and not an error of measurement.
constexpr double kOpenTraverseRatio = 100;

/// Returns the CRS in the brackets of ORIGIN, if it has any.
Crs get_origin_crs(const RunContext& run) {
  const Invocation& invocation = run.invocation();
  const QVariant value = invocation.parameters.value(kOrigin.info.name);
  // The dialog writes "x,y []" for a point in a project CRS that has no authority code.
  QgsProcessingContext context_without_project;
  return Crs(QgsProcessingParameters::parameterAsPointCrs(
      invocation.algorithm.parameterDefinition(kOrigin.info.name), value,
      value.toString().contains("[]") ? invocation.context : context_without_project));
}

double get_misclosure(const core::Polyline& stations) {
  return distance(stations.front(), stations.back());
}

/// Throws Error if the calls close much better as DD.MMSS than as decimal degrees, and warns if
/// the closure cannot tell the two apart.
void check_angle_format(const RunContext& run, std::span<const DeedCall> calls,
                        std::vector<core::TraverseLeg> legs) {
  constexpr double kMinImprovementFactor = 10;
  const double decimal_misclosure_m = get_misclosure(core::compute_traverse_stations(legs));
  const DeedCall* ambiguous_call = nullptr;
  for (std::size_t index = 0; index < calls.size(); ++index) {
    const DeedCall& call = calls[index];
    if (!call.packed_dms_azimuth_degrees) return;
    legs[index].azimuth_degrees = *call.packed_dms_azimuth_degrees;
    if (ambiguous_call == nullptr && legs[index].azimuth_degrees != call.azimuth_degrees) {
      ambiguous_call = &call;
    }
  }
  if (ambiguous_call == nullptr) return;
  const double packed_misclosure_m = get_misclosure(core::compute_traverse_stations(legs));
  if (decimal_misclosure_m > kMinImprovementFactor * packed_misclosure_m + kMinLengthMeters) {
    throw_error(
        "INPUT, line %1: the angles can be decimal degrees, with a misclosure of %2 m, or DD.MMSS, "
        "with %3 m. Set ANGLE_FORMAT to decimal or dms.",
        ambiguous_call->line_number, format_rounded(decimal_misclosure_m),
        format_rounded(packed_misclosure_m));
  }
  if (packed_misclosure_m <= kMinImprovementFactor * decimal_misclosure_m + kMinLengthMeters) {
    run.log_warning(format_message(
        "The angle in line %1 of INPUT is read as decimal degrees. If it is DD.MMSS, set "
        "ANGLE_FORMAT to dms.",
        ambiguous_call->line_number));
  }
}

/// Converts `offsets_m`, as (east, north) from `origin`, to the CRS of the run.
core::Polyline convert_offsets(const Crs& crs, core::Point origin, core::Polyline offsets_m) {
  const double radius = core::length(offsets_m) / 2 / crs.meters_per_unit();
  const WorkingCrs working_crs =
      WorkingCrsFactory(crs).create_for_extent(core::Box{origin, origin}.expanded_by(radius));
  const core::Point working_origin = working_crs.from_layer(origin);
  for (core::Point& offset_m : offsets_m) {
    const core::Point offset = offset_m * working_crs.meters_to_units(1);
    offset_m = working_crs.to_layer(
        working_origin + (working_crs.is_identity() ? crs.from_easting_northing(offset) : offset));
  }
  offsets_m.front() = origin;
  return offsets_m;
}

}  // namespace

TraverseFrame resolve_traverse_frame(RunContext& run, const Deed& deed) {
  const ParameterValues& parameters = run.parameters();
  const std::optional<double> requested_unit = parameters.get_enum(kUnit);
  const auto call_with_unit = std::ranges::find_if(
      deed.calls, [](const DeedCall& call) { return call.distance.meters_per_unit.has_value(); });
  const std::optional<double> declared_unit =
      call_with_unit == deed.calls.end() ? std::nullopt : call_with_unit->distance.meters_per_unit;

  const bool has_origin = parameters.is_set(kOrigin.info);
  Crs crs =
      parameters.get_crs(kAssumeCrs)
          .value_or(has_origin && !parameters.get_bool(kSiteGrid) ? get_origin_crs(run) : Crs());
  if (crs.is_georeferenced() && !has_origin) {
    throw_error("INPUT has bearings and distances. To place them in ASSUME_CRS (%1), set ORIGIN.",
                crs.name());
  }
  if (crs.is_undefined()) {
    // Metric units are powers of ten. Chains, rods and the like give a site grid in feet.
    const double exponent = std::log10(declared_unit.value_or(1));
    const double site_unit_m = std::abs(exponent - std::round(exponent)) < 1e-9 ? 1
                               : declared_unit == kMetersPerUsFoot              ? kMetersPerUsFoot
                                                                                : kMetersPerFoot;
    crs = run.reader().crs_resolver().resolve_imported_crs(
        {kMainInput, {}, [] { return core::Box(); }}, requested_unit.value_or(site_unit_m));
  }
  run.reader().set_main_crs(crs);

  const double crs_unit_m = crs.is_geographic() ? 1 : crs.meters_per_unit();
  const double default_unit_m = declared_unit.value_or(requested_unit.value_or(crs_unit_m));
  run.log_info(
      format_message("INPUT has bearings and distances, in units of %1 m.", default_unit_m));
  return {parameters.get_point(kOrigin, crs).value_or(core::Point()), default_unit_m};
}

Traverse compute_traverse(RunContext& run, const TraverseFrame& frame, const QString& parcel_id,
                          std::span<const DeedCall> calls) {
  // A deed's "feet" are those of UNIT or of the CRS, if that is a kind of foot.
  const double foot_m = run.parameters().get_enum(kUnit).value_or(run.crs().meters_per_unit());
  std::vector<core::TraverseLeg> legs;
  for (const DeedCall& call : calls) {
    double unit_m = call.distance.meters_per_unit.value_or(frame.default_unit_m);
    if (unit_m == kMetersPerFoot && is_same_length_unit(unit_m, foot_m)) unit_m = foot_m;
    legs.push_back({call.azimuth_degrees, call.distance.value * unit_m});
    if (legs.back().length > kMaxLengthMeters) {
      throw_error("INPUT, line %1: the distance exceeds the limit of %2 m.", call.line_number,
                  kMaxLengthMeters);
    }
  }
  check_angle_format(run, calls, legs);
  core::Polyline stations = core::compute_traverse_stations(legs);
  const double misclosure_m = get_misclosure(stations);
  const double ratio = core::length(stations) / misclosure_m;
  Traverse traverse{{}, 0, std::nullopt};
  QString description = format_message("the traverse closes exactly");
  if (misclosure_m >= kExactClosureMeters) {
    traverse = {{}, misclosure_m, ratio};
    description =
        format_message("the misclosure is %1 m (%2 ft), or 1:%3", format_rounded(misclosure_m),
                       format_rounded(misclosure_m / kMetersPerFoot), format_rounded(ratio));
  }

  const bool is_adjusted = run.parameters().get_enum(kAdjustment) == Adjustment::compass;
  const bool has_closing_side =
      !is_adjusted && ratio < kOpenTraverseRatio && core::is_valid({{{stations}}});
  if (is_adjusted) stations = core::adjust_by_compass_rule(stations);
  if (has_closing_side) {
    description += format_message("; a straight side to the point of beginning was added");
  } else {
    stations.pop_back();
  }
  if (ratio < kMinClosureRatio) {
    run.report({kPoorClosure, parcel_id, description});
  } else {
    run.log_info(format_message("Parcel %1: %2.", parcel_id, description));
  }

  const core::Polyline points = convert_offsets(run.crs(), frame.origin, std::move(stations));
  for (std::size_t index = 0; index < points.size(); ++index) {
    traverse.corners.push_back(
        {points[index], calls[std::min(index, calls.size() - 1)].line_number});
  }
  return traverse;
}

}  // namespace wayfield::importperimeter
