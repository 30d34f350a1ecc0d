// Georeferencing by a least-squares fit of a rigid, similarity (Helmert), affine or projective
// transform to ground control points.
#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "core/geometry/angle.h"
#include "core/transform/fit_statistics.h"
#include "processing/algorithms/import/table_input.h"
#include "processing/algorithms/registry.h"
#include "processing/algorithms/sitegrid/apply_transform.h"
#include "processing/algorithms/sitegrid/control_points.h"
#include "processing/crs/coordinate_transform.h"
#include "processing/crs/working_crs.h"
#include "processing/formats/quantity_parser.h"
#include "processing/input/raster_source.h"
#include "processing/parameters/common_parameters.h"
#include "processing/parameters/unit_parameter.h"
#include "processing/table/wkb.h"

namespace wayfield::sitegrid {
namespace {

constexpr double kDefaultToleranceMeters = 0.5;
constexpr double kDefaultTolerancePixels = 10;

constexpr LayerOrRasterParameter kInput{
    {"INPUT", TR_NOOP("Vector layer or raster"),
     TR_NOOP("In site coordinates, or with INVERSE in world coordinates.")}};
const EnumParameter<core::TransformModel> kModel{
    {"MODEL", TR_NOOP("Transformation type"),
     TR_NOOP("similarity (Helmert): translation, rotation and scale, from 2 points. affine: also "
             "shear and a scale per axis, from 3. projective: for an oblique photograph of flat "
             "terrain, from 4. rigid: translation and rotation only, which preserves surveyed "
             "lengths, from 2.")},
    {{"similarity", core::TransformModel::similarity},
     {"affine", core::TransformModel::affine},
     {"projective", core::TransformModel::projective},
     {"rigid", core::TransformModel::rigid}}};
constexpr NumberParameter kTolerance{
    {"TOLERANCE", TR_NOOP("Tolerance"),
     TR_NOOP("A control point is reported if its distance from the fit to the other points exceeds "
             "this, in meters. If not set, 0.5 m, or 10 pixels of a raster if that is more.")},
    NumberKind::meters,
    kMinLengthMeters,
    kMaxLengthMeters};
constexpr BooleanParameter kInverse{{"INVERSE", TR_NOOP("Transform from world to site"),
                                     TR_NOOP("Applies the inverse of the fitted transformation.")}};
constexpr CrsParameter kWorldCrs = make_assume_crs_parameter(
    TR_NOOP("World CRS"), TR_NOOP("Needed if the control points have no CRS."));
constexpr LayerOutput kResiduals{
    {"RESIDUALS", TR_NOOP("Residuals"),
     TR_NOOP("Each control point in world coordinates, with its residual.")},
    "residuals",
    GeometryKind::point,
    Requirement::optional};

constexpr NumberOutput kRms{"RMS", TR_NOOP("Root mean square residual, in meters")};
constexpr NumberOutput kLargestResidual{"LARGEST_RESIDUAL", TR_NOOP("Largest residual, in meters")};
constexpr NumberOutput kScale{"SCALE", TR_NOOP("Meters per site unit")};
constexpr NumberOutput kRotation{
    "ROTATION", TR_NOOP("Rotation from site to world, in degrees counterclockwise")};
constexpr StringOutput kMatrix{"MATRIX", TR_NOOP("Transformation matrix, row by row")};
constexpr ProblemType kPoorFit{"poor fit",
                               {"POOR_FITS", TR_NOOP("Control points that fit poorly")}};
constexpr Stage kFindBlundersStage{TR_NOOP("Checking control points"), 1};
constexpr Stage kCrossValidateStage{TR_NOOP("Computing leave-one-out residuals"), 1};

/// The fitted model, with what is needed to refit it and to measure its residuals in meters.
struct FittedModel {
  core::TransformModel model;
  core::FitOptions options;
  core::GcpTransform to_world;
  WorkingCrs working_crs;  ///< Covers the control points in the world.
  double meters_per_world_unit;

  /// Returns the vector between two points in world coordinates, in meters.
  [[nodiscard]] core::Point compute_offset_m(core::Point from, core::Point to) const {
    return (working_crs.from_layer(to) - working_crs.from_layer(from)) *
           working_crs.units_to_meters(1);
  }
};

/// Detects swapped axes. Warns if the model can represent the reflection, and otherwise throws
/// Error.
void check_not_mirrored(RunContext& run, const ControlPointSet& control, core::TransformModel model,
                        const core::GcpTransform& to_world) {
  if (model == core::TransformModel::affine || model == core::TransformModel::projective) {
    if (to_world.jacobian_determinant(control.pairs.front().from) > 0) return;
    return run.log_warning(format_message(
        "The fitted transform mirrors INPUT. Check that x and y are not swapped in CONTROL."));
  }
  if (core::is_mirrored(control.pairs)) {
    throw_error(
        "The site and world coordinates of CONTROL are mirror images: x and y are swapped in one "
        "of them. Select "
        "the correct fields, or use MODEL=affine if the reflection is intended.");
  }
}

/// Throws Error if the control points contradict the unit that a rigid fit assumes for the site.
void check_rigid_scale(const ControlPointSet& control, const FittedModel& fit) {
  constexpr double kMaxScaleError = 0.1;
  const double fitted_scale = core::compute_similarity_scale(control.pairs);
  if (std::abs(fitted_scale / fit.options.rigid_scale - 1) <= kMaxScaleError) return;
  throw_error(
      "MODEL=rigid assumes a site unit of %1 m, but CONTROL implies %2 m. Set UNIT, check "
      "CONTROL, or use MODEL=similarity.",
      format_rounded(fit.options.rigid_scale * fit.meters_per_world_unit),
      format_rounded(fitted_scale * fit.meters_per_world_unit));
}

/// Fits `model` to `control`. Throws an Error that names MODEL and CONTROL if the fit is
/// degenerate.
core::GcpTransform fit_transform(const RunContext& run, const ControlPointSet& control,
                                 core::TransformModel model, const core::FitOptions& options) {
  try {
    return core::GcpTransform(control.pairs, model, options);
  } catch (const core::FitError& error) {
    throw_error("MODEL=%1 cannot be fitted to CONTROL. %2", run.parameters().get_option(kModel),
                format_error(error));
  }
}

FittedModel fit_model(RunContext& run, const ControlPointSet& control,
                      double meters_per_site_unit) {
  const core::TransformModel model = run.parameters().get_enum(kModel);
  core::Box extent;
  for (const core::GroundControlPoint& pair : control.pairs) extent.expand_to_include(pair.to);
  const WorkingCrs working_crs = WorkingCrsFactory(control.world_crs).create_for_extent(extent);
  const double meters_per_world_unit =
      working_crs.is_identity()
          ? working_crs.units_to_meters(1)
          : distance(working_crs.from_layer(extent.center()),
                     working_crs.from_layer(extent.center() + core::Point{1, 0}));
  const core::FitOptions options{.rigid_scale = meters_per_site_unit / meters_per_world_unit};
  FittedModel fit{model, options, fit_transform(run, control, model, options), working_crs,
                  meters_per_world_unit};
  check_not_mirrored(run, control, model, fit.to_world);
  if (model == core::TransformModel::rigid) check_rigid_scale(control, fit);
  return fit;
}

/// Sets SCALE and ROTATION. Returns the fitted meters per site unit.
double report_scale(RunContext& run, const ControlPointSet& control, const FittedModel& fit) {
  core::Box site_extent;
  for (const core::GroundControlPoint& pair : control.pairs)
    site_extent.expand_to_include(pair.from);
  const double step = 1e-3 * distance(site_extent.min, site_extent.max);
  const core::Point origin = control.pairs.front().from;
  const auto transform_step = [&](core::Point site_step) {
    return fit.compute_offset_m(fit.to_world(origin), fit.to_world(origin + site_step));
  };
  const core::Point east_step_m = transform_step({step, 0});
  const double scale = core::compute_local_scale(transform_step, step);
  run.set_result(kScale, scale);
  run.set_result(kRotation, core::to_degrees(std::atan2(east_step_m.y, east_step_m.x)));
  return scale;
}

/// Returns TOLERANCE or its default. `raster` is null unless INPUT is a raster in site coordinates.
double get_tolerance_m(const RunContext& run, const RasterSource* raster,
                       double meters_per_site_unit) {
  const double pixel_size_m =
      raster == nullptr
          ? 0
          : meters_per_site_unit *
                std::sqrt(std::abs(cross(raster->grid().column_vector, raster->grid().row_vector)));
  return run.parameters()
      .get_number(kTolerance)
      .value_or(std::max(kDefaultToleranceMeters, kDefaultTolerancePixels * pixel_size_m));
}

QString format_residual(double meters) { return QString::number(meters, 'f', 4); }

/// Reports each blunder by name. Returns, for each control point, whether it is one.
std::vector<bool> report_blunders(RunContext& run, const ControlPointSet& control,
                                  const FittedModel& fit, double tolerance_m) {
  const std::vector<core::Blunder> blunders =
      run.run_in_background(kFindBlundersStage, [&](const core::CancellationToken& cancellation) {
        return core::find_blunders(control.pairs, fit.model, fit.options,
                                   tolerance_m / fit.meters_per_world_unit, cancellation);
      });
  std::vector<bool> is_blunder(control.pairs.size());
  for (const core::Blunder& blunder : blunders) {
    is_blunder[blunder.index] = true;
    const char* const pattern =
        blunder.is_isolated
            ? TR_NOOP(
                  "Control point %1 is %2 m from the fit to the other points; TOLERANCE is %3 m. "
                  "Correct or remove the point, and run again.")
            : TR_NOOP(
                  "Control point %1 has a residual of %2 m; TOLERANCE is %3 m. Too few points "
                  "agree to "
                  "identify the blunder.");
    run.report({kPoorFit,
                {},
                format_message(pattern, control.names[static_cast<int>(blunder.index)],
                               format_residual(blunder.residual * fit.meters_per_world_unit),
                               format_rounded(tolerance_m))});
  }
  return is_blunder;
}

void report_residuals(RunContext& run, const ControlPointSet& control, const FittedModel& fit,
                      double tolerance_m) {
  std::vector<FieldDefinition> fields{{"control_id", QMetaType::LongLong}};
  for (const char* name : {"site_x", "site_y", "dx_m", "dy_m", "residual_m", "loo_m"}) {
    fields.push_back(make_real_field(name));
  }
  fields.insert(fields.end(), {{"poor_fit", QMetaType::Int}, make_text_field("name")});
  const OutputHandle output =
      run.open_output(kResiduals, {.fields = fields, .crs = control.world_crs});
  const std::vector<bool> is_blunder = report_blunders(run, control, fit, tolerance_m);
  const std::vector<std::optional<double>> leave_one_out_residuals =
      run.run_in_background(kCrossValidateStage, [&](const core::CancellationToken& cancellation) {
        return core::compute_leave_one_out_residuals(control.pairs, fit.model, fit.options,
                                                     cancellation);
      });

  constexpr std::size_t kMaxLoggedCount = 100;
  double sum_of_squares_m2 = 0;
  double max_residual_m = 0;
  for (std::size_t index = 0; index < control.pairs.size(); ++index) {
    const auto& [from, to] = control.pairs[index];
    const QString& name = control.names[static_cast<int>(index)];
    const core::Point offset_m = fit.compute_offset_m(to, fit.to_world(from));
    const double residual_m = distance({}, offset_m);
    sum_of_squares_m2 += residual_m * residual_m;
    max_residual_m = std::max(max_residual_m, residual_m);
    const double leave_one_out_m =
        leave_one_out_residuals[index].value_or(NAN) * fit.meters_per_world_unit;
    const bool has_leave_one_out = std::isfinite(leave_one_out_m);
    if (index < kMaxLoggedCount) {
      run.log_info(format_message("Control point %1 has a residual of %2 m (leave-one-out: %3).",
                                  name, format_residual(residual_m),
                                  has_leave_one_out
                                      ? format_message("%1 m", format_residual(leave_one_out_m))
                                      : format_message("undetermined")));
    }
    if (!output) continue;
    run.write_feature(output,
                      {encode_point(to),
                       {control.ids[index], from.x, from.y, offset_m.x, offset_m.y, residual_m,
                        has_leave_one_out ? QVariant(leave_one_out_m) : QVariant(),
                        is_blunder[index] ? 1 : 0, name}});
  }
  run.set_result(kRms, std::sqrt(sum_of_squares_m2 / static_cast<double>(control.pairs.size())));
  run.set_result(kLargestResidual, max_residual_m);
}

void report_matrix(RunContext& run, const core::GcpTransform& transform) {
  QStringList coefficients;
  for (const double coefficient : transform.matrix())
    coefficients << QString::number(coefficient + 0.0, 'g', 17);
  run.set_result(kMatrix, coefficients.join(' '));
  run.log_info(format_message("Matrix, row by row: %1", coefficients.join(' ')));
}

/// Returns UNIT, or else the unit that a drawing or CONTROL declares for a site without a CRS.
std::optional<double> find_site_unit(const ParameterValues& parameters,
                                     const std::optional<InputUnit>& input_unit,
                                     const Crs& site_crs, const ControlPointSet& control) {
  const std::optional<double> requested_unit = parameters.get_enum(kUnit);
  if (requested_unit || !site_crs.is_undefined()) return requested_unit;
  if (input_unit && input_unit->origin != InputUnit::Origin::template_default) {
    return input_unit->meters_per_unit;
  }
  return control.meters_per_site_unit;
}

void execute(RunContext& run) {
  const ParameterValues& parameters = run.parameters();
  const bool is_inverse = parameters.get_bool(kInverse);
  const RasterSource* raster = run.inputs().find_raster_source(kMainInput);
  const InputCrsInfo input_crs_info = run.inputs().get_crs_info(kMainInput);
  ControlPointSet control = read_control_points(run, is_inverse ? input_crs_info.crs : Crs());

  // The pixel rows of an image have negative y in QGIS, but positive y in other programs.
  if (!is_inverse && input_crs_info.is_in_pixels &&
      std::ranges::all_of(control.pairs, [](const auto& pair) { return pair.from.y >= 0; })) {
    for (core::GroundControlPoint& pair : control.pairs) pair.from.y = -pair.from.y;
    run.log_info(
        format_message("site_y is interpreted as the pixel row, from the top of the image."));
  }
  // GeoJSON and KML declare a geographic CRS even for a site grid, so such a CRS is ignored.
  const Crs site_crs =
      is_inverse || input_crs_info.crs.is_geographic() ? Crs() : input_crs_info.crs;
  const std::optional<double> requested_meters_per_unit = find_site_unit(
      parameters, is_inverse ? std::nullopt : input_crs_info.unit, site_crs, control);
  const double meters_per_unit = requested_meters_per_unit.value_or(site_crs.meters_per_unit());
  const bool is_in_pixels = !is_inverse && input_crs_info.is_in_pixels;
  if (control.meters_per_site_unit && !is_in_pixels) {
    const double unit_scale = compute_unit_scale(*control.meters_per_site_unit, meters_per_unit);
    for (core::GroundControlPoint& pair : control.pairs) pair.from = pair.from * unit_scale;
    if (unit_scale != 1) {
      run.log_info(
          format_message("The site coordinates of CONTROL are converted from units of %1 m to the "
                         "site unit, %2 m.",
                         *control.meters_per_site_unit, meters_per_unit));
    }
  }
  const FittedModel fit = fit_model(run, control, meters_per_unit);
  const double scale = report_scale(run, control, fit);
  report_residuals(run, control, fit, get_tolerance_m(run, is_inverse ? nullptr : raster, scale));
  const core::GcpTransform& to_world = fit.to_world;
  const core::GcpTransform to_site = to_world.inverse();
  report_matrix(run, is_inverse ? to_site : to_world);

  // The unit of the site's Z is known only if the fit confirms the unit of its x and y.
  constexpr double kMaxRelativeUnitError = 0.01;
  const bool is_unit_confirmed = std::abs(scale / meters_per_unit - 1) <= kMaxRelativeUnitError;
  const double site_z_unit_m = requested_meters_per_unit.value_or(site_crs.meters_per_z_unit());
  const bool is_affine = fit.model != core::TransformModel::projective;
  std::vector<core::Point> control_points;
  std::optional<SiteTransform> transform;
  if (is_inverse) {
    if (!is_unit_confirmed) {
      run.log_warning(format_message(
          "The fitted site unit is %1 m, but the CRS of OUTPUT has a unit of %2 m. Check UNIT.",
          format_rounded(scale), meters_per_unit));
    }
    const Crs input_crs = input_crs_info.crs.is_undefined()
                              ? control.world_crs
                              : run.reader().crs_resolver().resolve_crs(input_crs_info);
    const CoordinateTransform input_to_world(input_crs, control.world_crs,
                                             run.invocation().context);
    const CoordinateTransform world_to_input(control.world_crs, input_crs,
                                             run.invocation().context);
    for (const core::GroundControlPoint& pair : control.pairs)
      control_points.push_back(world_to_input.transform_or_throw(pair.to));
    transform = {[=](core::Point point) { return to_site(input_to_world(point)); },
                 [=](core::Point point) { return world_to_input(to_world(point)); },
                 is_affine && !input_to_world.is_needed(),
                 Crs::make_engineering_crs(meters_per_unit),
                 control_points,
                 "world_",
                 is_unit_confirmed ? input_crs.meters_per_z_unit() / site_z_unit_m : 1};
  } else {
    for (const core::GroundControlPoint& pair : control.pairs) control_points.push_back(pair.from);
    transform = {to_world,
                 to_site,
                 is_affine,
                 control.world_crs,
                 control_points,
                 "site_",
                 is_unit_confirmed ? site_z_unit_m / control.world_crs.meters_per_z_unit() : 1};
  }
  if (raster != nullptr) return transform_raster(run, *raster, *transform);
  const VectorSource& source = *run.inputs().find_vector_source(kMainInput);
  if (source.has_z() && !is_unit_confirmed) {
    run.log_warning(format_message(
        "Z is not converted, because the fitted site unit is %1 m, not %2 m. Set UNIT.",
        format_rounded(scale), format_rounded(meters_per_unit)));
  }
  transform_layer(run, source, *transform);
}

}  // namespace
}  // namespace wayfield::sitegrid

wayfield::AlgorithmDescriptor wayfield::describe_sitegrid() {
  using namespace sitegrid;
  return {
      .id = "sitegrid",
      .title = TR_NOOP("Transform between site grid and world"),
      .group = kFilesGroup,
      .tags = TR_NOOP("site grid,local grid,georeference,control points,helmert,rigid,similarity,"
                      "affine,projective,calibration,localization,transform,drone"),
      .help = TR_NOOP(
          "Transforms a vector layer or a raster from a local site grid to world coordinates, or "
          "back.\n"
          "The transformation is fitted to control points that are known in both systems. The "
          "residuals and the matrix are reported, as is any point that disagrees with the others. "
          "Too few points, or collinear points, are an error.\n"
          "The site coordinates of an image are its pixel columns and rows, so a few known points "
          "georeference a drone photograph. An oblique photograph needs the projective model."),
      .parameters = {kInput, kControl, kModel, kTolerance, kInverse, kWorldCrs, kUnit, kSiteXField,
                     kSiteYField, kWorldXField, kWorldYField, kNameField,
                     importers::kDecimalSeparator, importers::kEncoding, kTransformedOutput,
                     kResiduals},
      .numeric_outputs = {kRms, kLargestResidual, kScale, kRotation},
      .problems = {kPoorFit},
      .stages = {kFindBlundersStage, kCrossValidateStage, kTransformStage},
      .execute = execute,
      .string_outputs = {kMatrix},
      .resolves_own_crs = true,
  };
}
