#include "processing/crs/crs_resolution.h"

#include <qgscoordinatereferencesystem.h>
#include <qgsprocessingfeedback.h>
#include <qgsrectangle.h>

#include "processing/crs/coordinate_transform.h"
#include "processing/support/messages.h"

namespace wayfield {
namespace {

constexpr core::Box kDegreeRange{{-180, -90}, {180, 90}};
/// Some data counts longitude from 0 to 360, overshoots a pole a little, or is in grads.
constexpr core::Box kExtendedAngleRange{{-400, -100}, {400, 100}};

/// Transforms a grid of points over `extent`, and bounds those that can be transformed.
core::Box transform_extent(const core::Box& extent, const CoordinateTransform& transform) {
  constexpr int kIntervalCount = 8;
  core::Box bounds;
  for (int row = 0; row <= kIntervalCount; ++row) {
    for (int column = 0; column <= kIntervalCount; ++column) {
      const core::Point offset{extent.width() * column, extent.height() * row};
      const core::Point p = transform(extent.min + offset * (1.0 / kIntervalCount));
      if (is_valid_coordinate(p)) bounds.expand_to_include(p);
    }
  }
  return bounds;
}

/// The distance in meters, in the CRS of `target`, between the extents of the two. Infinite if
/// `source` cannot be transformed.
double measure_separation(const QgsProcessingContext& context, const InputCrsInfo& source,
                          const InputCrsInfo& target) {
  const core::Box a =
      transform_extent(source.extent(), CoordinateTransform(source.crs, target.crs, context));
  if (a.empty()) return core::kInfinity;
  const core::Box b = target.extent();
  return std::hypot(std::max({0.0, a.min.x - b.max.x, b.min.x - a.max.x}),
                    std::max({0.0, a.min.y - b.max.y, b.min.y - a.max.y})) *
         target.crs.meters_per_unit();
}

/// Files say "foot" for both kinds, which are two millionths apart.
bool is_same_unit(double first_length_m, double second_length_m) {
  return std::abs(first_length_m / second_length_m - 1) <= 1e-5;
}

QString describe_unit(double meters_per_unit) {
  const QString name = get_unit_name(meters_per_unit);
  if (meters_per_unit == 1 || name.isEmpty()) return format_message("%1 m", meters_per_unit);
  return format_message("%1 m (%2)", QString::number(meters_per_unit, 'g', 7), name);
}

bool has_unit_origin(const InputCrsInfo& input, InputUnit::Origin origin) {
  return input.unit && input.unit->origin == origin;
}

}  // namespace

Crs CrsResolver::resolve_crs(const InputCrsInfo& input) const {
  const std::optional<Crs> assumed_crs = options_.assumed_crs;
  const bool is_site_grid = options_.is_site_grid;
  if (assumed_crs && is_site_grid) throw_error("Set ASSUME_CRS or SITE_GRID, not both.");
  if (input.is_in_pixels) {
    feedback_.pushInfo(
        format_message("%1 has no georeferencing: coordinates are pixels, y being minus the row.",
                       input.parameter));
    return {};
  }
  const bool has_unit_parameter = has_unit_origin(input, InputUnit::Origin::parameter);
  // GeoJSON and KML default to degrees if the file declares no CRS.
  const bool is_default_crs =
      input.crs.is_geographic() &&
      (is_site_grid || !(input.extent().empty() || kExtendedAngleRange.contains(input.extent())));
  if (!input.crs.is_undefined() && !is_default_crs) {
    if (has_unit_parameter &&
        !is_same_unit(input.unit->meters_per_unit, input.crs.meters_per_unit())) {
      feedback_.pushWarning(format_message("UNIT does not apply to %1, which has %2.",
                                           input.parameter, input.crs.name()));
    }
    return input.crs;
  }
  if (assumed_crs) return resolve_assumed_crs(input);
  if (is_default_crs && !is_site_grid && !has_unit_parameter) {
    throw_error(
        "%1 is marked as %2, but has coordinates that cannot be degrees. Set ASSUME_CRS to its "
        "real CRS, or SITE_GRID to true if it is a site grid in meters, or UNIT if it is one in "
        "another unit.",
        input.parameter, input.crs.name());
  }
  return resolve_site_grid(input);
}

Crs CrsResolver::resolve_assumed_crs(const InputCrsInfo& input) const {
  const Crs& crs = *options_.assumed_crs;
  if (crs.is_geographic() && !input.extent().empty() &&
      !kExtendedAngleRange.contains(input.extent())) {
    throw_error("ASSUME_CRS is in degrees, but %1 has coordinates that cannot be.",
                input.parameter);
  }
  if (input.unit && !is_same_unit(input.unit->meters_per_unit, crs.meters_per_unit())) {
    const QString unit = describe_unit(input.unit->meters_per_unit);
    if (input.unit->origin == InputUnit::Origin::parameter) {
      throw_error("UNIT is %1, but ASSUME_CRS (%2) has another unit. Set only one of them.", unit,
                  crs.name());
    }
    // A drawing cannot declare degrees.
    if (input.unit->origin == InputUnit::Origin::file && !crs.is_geographic()) {
      throw_error(
          "%1 declares a unit of %2, but ASSUME_CRS (%3) has a unit of %4. Choose a CRS in the "
          "unit of the file, or set UNIT to that of the CRS if the declaration is wrong.",
          input.parameter, unit, crs.name(), describe_unit(crs.meters_per_unit()));
    }
    feedback_.pushInfo(format_message("ASSUME_CRS overrides the unit that %1 declares, %2.",
                                      input.parameter, unit));
  }
  feedback_.pushInfo(format_message("%1 is assumed to be in %2.", input.parameter, crs.name()));
  return crs;
}

Crs CrsResolver::resolve_site_grid(const InputCrsInfo& input) const {
  std::optional<InputUnit> unit = input.unit;
  if (has_unit_origin(input, InputUnit::Origin::template_default)) {
    if (!options_.is_site_grid) {
      throw_error(
          "%1 declares a unit of %2, which CAD templates do by default, whatever unit is drawn in. "
          "Set UNIT to the real unit of the drawing, or ASSUME_CRS to its CRS.",
          input.parameter, describe_unit(unit->meters_per_unit));
    }
    feedback_.pushInfo(format_message("SITE_GRID overrides the unit that %1 declares, %2.",
                                      input.parameter, describe_unit(unit->meters_per_unit)));
    unit.reset();
  }
  if (!options_.is_site_grid && !has_unit_origin(input, InputUnit::Origin::parameter)) {
    const core::Box extent = input.extent();
    // A drawing in degrees also declares a linear unit, but spans less than one.
    const bool is_plausible_unit = unit && std::max(extent.width(), extent.height()) >= 1;
    if (!extent.empty() && kDegreeRange.contains(extent) && !is_plausible_unit) {
      throw_error(
          "%1 has no CRS, and its coordinates could be either degrees or meters. Set ASSUME_CRS to "
          "its CRS (such as EPSG:4326), or SITE_GRID to true if it is a site grid in meters.",
          input.parameter);
    }
  }
  const double meters_per_unit = unit ? unit->meters_per_unit : 1;
  feedback_.pushInfo(
      meters_per_unit == 1
          ? format_message("%1 has no CRS: assuming a site grid in meters.", input.parameter)
          : format_message("%1 has no CRS: assuming a site grid in units of %2.", input.parameter,
                           describe_unit(meters_per_unit)));
  return Crs::make_engineering_crs(meters_per_unit);
}

Crs CrsResolver::resolve_secondary_crs(const InputCrsInfo& input, const InputCrsInfo& main,
                                       const Crs& target) const {
  // Layers drawn over such an image are in its pixels, though QGIS gives them a CRS.
  if (main.is_in_pixels) return {};
  // Small coordinates are unambiguous if INPUT is known to be a site grid.
  const bool has_no_declaration = input.crs.is_undefined() && !input.unit;
  if (target.is_undefined() && has_no_declaration) return {};
  InputCrsInfo checked_input = input;
  const bool is_unit_doubtful = has_unit_origin(input, InputUnit::Origin::template_default);
  if (is_unit_doubtful && target.is_georeferenced() && !options_.assumed_crs) {
    // The test for overlap below confirms the unit, since map coordinates are far from the origin.
    checked_input.unit = {target.is_geographic() ? 1 : target.meters_per_unit(),
                          InputUnit::Origin::file};
  }
  const bool has_target_unit =
      has_no_declaration && !target.is_georeferenced() && !options_.assumed_crs;
  Crs crs = has_target_unit ? target : resolve_crs(checked_input);
  if (crs.is_georeferenced() && target.is_georeferenced()) return crs;

  const bool has_same_unit = is_same_unit(crs.meters_per_unit(), target.meters_per_unit());
  if (!crs.is_georeferenced() && !target.is_georeferenced()) {
    if (has_same_unit) return target;
    throw_error(
        "%1 is in units of %2 and %3 in units of %4, so they cannot be matched. If both are drawn "
        "in the same unit, set UNIT to it.",
        main.parameter, describe_unit(target.meters_per_unit()), input.parameter,
        describe_unit(crs.meters_per_unit()));
  }
  const core::Box extent = input.extent();
  if (!extent.empty() && (!has_same_unit || !extent.intersects(main.extent()))) {
    const auto describe_crs = [](const Crs& described) {
      if (described.is_undefined() || described.is_georeferenced()) return described.name();
      return format_message("no CRS but a unit of %1", describe_unit(described.meters_per_unit()));
    };
    throw_error(
        "%1 has %2 and %3 has %4, so they cannot be matched. Set ASSUME_CRS to the missing one.",
        main.parameter, describe_crs(target), input.parameter, describe_crs(crs));
  }
  feedback_.pushInfo(format_message("%1 is assumed to share the coordinates of %2.",
                                    input.parameter, main.parameter));
  return target;
}

Crs CrsResolver::resolve_imported_crs(const InputCrsInfo& input,
                                      std::optional<double> meters_per_unit) const {
  if (meters_per_unit && input.crs.is_undefined() && !options_.assumed_crs) {
    feedback_.pushInfo(format_message("%1 has no CRS: assuming a site grid in units of %2 m.",
                                      input.parameter, *meters_per_unit));
    return Crs::make_engineering_crs(*meters_per_unit);
  }
  Crs crs = resolve_crs(input);
  if (meters_per_unit && !is_same_unit(crs.meters_per_unit(), *meters_per_unit)) {
    throw_error("%1 is in units of %2 m, but %3 is not. Set ASSUME_CRS to a CRS in the same unit.",
                input.parameter, *meters_per_unit, crs.name());
  }
  return crs;
}

void CrsResolver::check_extents_overlap(const InputCrsInfo& input, const InputCrsInfo& main) const {
  if (input.extent().empty() || main.extent().empty()) return;
  // Both directions are needed, since a global extent has no valid image in a local CRS.
  double separation_m = measure_separation(context_, input, main);
  if (separation_m > 0)
    separation_m = std::min(separation_m, measure_separation(context_, main, input));
  if (separation_m == 0) return;

  // A road or a single tree beside a parcel is valid input. A wrong CRS displaces a layer by more.
  constexpr double kMaxSeparationMeters = 1000;
  constexpr double kSeparationToleranceMeters = 0.001;
  const double clearance_m = options_.clearance_m;
  if (separation_m > kMaxSeparationMeters + clearance_m) {
    throw_error(
        "%1 (%2) does not overlap %3 (%4): %5. Check the CRS of both.", input.parameter,
        input.crs.name(), main.parameter, main.crs.name(),
        std::isfinite(separation_m)
            ? format_message("their extents are %1 km apart", format_rounded(separation_m / 1000))
            : format_message("neither can be transformed to the CRS of the other"));
  }
  if (separation_m > clearance_m + kSeparationToleranceMeters) {
    feedback_.pushWarning(format_message("%1 lies %2 m outside the extent of %3.", input.parameter,
                                         format_rounded(separation_m), main.parameter));
  }
}

void CrsResolver::check_vertical_datums(const InputCrsInfo& input, const InputCrsInfo& main) const {
  const QString& input_datum = input.crs.vertical_datum();
  const QString& main_datum = main.crs.vertical_datum();
  if (input_datum.isEmpty() || main_datum.isEmpty() || input_datum == main_datum) return;
  feedback_.pushWarning(format_message(
      "%1 and %2 have different vertical datums (%3; %4). The unit of Z is converted, but "
      "no datum shift is applied.",
      input.parameter, main.parameter, input_datum, main_datum));
}

std::function<core::Point(core::Point)> CrsResolver::resolve_imported_axes(
    const Crs& crs, const core::Box& extent) const {
  if (!crs.has_reversed_axes()) return [](core::Point p) { return p; };

  const auto make_conversion = [&](double sign) -> std::function<core::Point(core::Point)> {
    return [crs, sign](core::Point p) { return crs.from_easting_northing(p * sign); };
  };
  const core::Box area_of_use = to_box(crs.qgis().bounds());
  if (area_of_use.empty() || extent.empty()) return make_conversion(1);

  const CoordinateTransform to_degrees(crs, Crs::from_definition("EPSG:4326"), context_);
  const auto is_near_area_of_use = [&](double sign) {
    constexpr double kMarginDegrees = 2;
    const core::Point center = to_degrees(make_conversion(sign)(extent.center()));
    return area_of_use.expanded_by(kMarginDegrees).contains(center);
  };
  if (is_near_area_of_use(1)) return make_conversion(1);
  if (!is_near_area_of_use(-1)) {
    throw_error(
        "The coordinates of INPUT (easting %1, northing %2) are outside the area of use of %3, "
        "also when read as westing and southing. Check the CRS and the order of the columns.",
        extent.center().x, extent.center().y, crs.name());
  }
  feedback_.pushWarning(format_message(
      "The eastings and northings of INPUT are read as westings and southings, because "
      "only those lie in the area of use of %1.",
      crs.name()));
  return make_conversion(-1);
}

}  // namespace wayfield
