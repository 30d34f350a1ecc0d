#include "processing/algorithms/import/point_file_input.h"

#include <cmath>
#include <optional>

#include "processing/algorithms/import/table_input.h"
#include "processing/crs/crs_lookup.h"
#include "processing/parameters/common_parameters.h"
#include "processing/parameters/unit_parameter.h"

namespace wayfield::importers {
namespace {

constexpr FileParameter kPointFile{
    {"INPUT", TR_NOOP("Text file"),
     TR_NOOP("CSV, or text delimited by semicolons, tabs, vertical bars or spaces.")},
    TR_NOOP("Text files (*.csv *.txt *.asc *.pnt *.xyz *.tsv);;All files (*)")};
constexpr StringParameter kColumns{
    {"COLUMNS", TR_NOOP("Column order, if there is no header"),
     TR_NOOP("One letter per column, such as PNEZD, PENZD or EN: point id, northing, easting, "
             "elevation and description. Use a dash for any other column.")}};
constexpr CrsParameter kPointFileCrs = make_assume_crs_parameter(
    TR_NOOP("CRS of the coordinates"),
    TR_NOOP("If not set, the CRS that the file names, or WGS 84 for longitudes and latitudes, or "
            "else a local site grid."));
constexpr StringParameter kEastField{
    {"EAST_FIELD", TR_NOOP("Easting or longitude column"),
     TR_NOOP("The name in the header. Not needed for common names such as easting, east, E, x or "
             "longitude."),
     true}};
constexpr StringParameter kNorthField{{"NORTH_FIELD", TR_NOOP("Northing or latitude column"),
                                       TR_NOOP("The name in the header."), true}};
constexpr StringParameter kZField{
    {"Z_FIELD", TR_NOOP("Elevation column"),
     TR_NOOP("The name in the header. Not needed for common names such as z, elevation or height."),
     true}};

/// Returns the CRS that the file names. Throws Error if it names several for grid coordinates.
NamedCrs find_named_crs(const RunContext& run, const PointFileSummary& file) {
  if (file.crs_names.isEmpty()) return {};
  if (file.crs_names.size() > 1 && !file.is_in_degrees &&
      !run.parameters().is_set(kAssumeCrs.info)) {
    throw_error(
        "INPUT names several CRSs: %1. Split the file, or set ASSUME_CRS if they are the same.",
        file.crs_names.join("; "));
  }
  return find_crs(file.crs_names.front());
}

/// Returns the horizontal unit that the header, the cells or the name of the CRS declare.
std::optional<double> find_declared_unit(const PointFileSummary& file, const Crs& named_crs) {
  if (file.meters_per_unit || file.is_in_degrees) return file.meters_per_unit;
  if (!named_crs.is_undefined()) {
    return named_crs.is_geographic() ? std::nullopt : std::optional(named_crs.meters_per_unit());
  }
  return find_length_unit(file.crs_names.value(0).section(" + ", 0, 0));
}

/// Returns the CRS that applies unless ASSUME_CRS or SITE_GRID is set.
Crs select_declared_crs(RunContext& run, const PointFileSummary& file, const Crs& named_crs) {
  const QString name = file.crs_names.value(0);
  const bool is_applicable =
      !named_crs.is_undefined() && (!file.is_in_degrees || named_crs.is_geographic());
  if (const std::optional<Crs> assumed_crs = run.parameters().get_crs(kPointFileCrs)) {
    if (is_applicable && assumed_crs->name() != named_crs.name()) {
      run.log_warning(format_message("ASSUME_CRS (%1) overrides the CRS that INPUT names, %2.",
                                     assumed_crs->name(), named_crs.name()));
    }
    return {};
  }
  if (file.is_in_degrees && !is_applicable) {
    run.log_info(format_message("The longitudes and latitudes of INPUT are assumed to be WGS 84."));
    return Crs::from_definition("EPSG:4326");
  }
  if (run.parameters().get_bool(kSiteGrid)) return {};
  if (is_applicable) {
    run.log_info(format_message("INPUT names its CRS, which is %1.", named_crs.name()));
  } else if (!is_local_crs_name(name)) {
    run.log_warning(
        format_message("INPUT names the CRS '%1', which is not known. Set ASSUME_CRS to place the "
                       "result on a map.",
                       name));
  }
  return named_crs;
}

}  // namespace

std::vector<Parameter> get_point_file_parameters() {
  return {kPointFile,  kColumns, kPointFileCrs,     kUnit,    kEastField,
          kNorthField, kZField,  kDecimalSeparator, kEncoding};
}

TextInput open_point_file(RunContext& run) {
  return open_text_input(run, kPointFile.info, run.inputs().get_file_path(kPointFile));
}

bool has_column_parameters(const RunContext& run) {
  const ParameterValues& parameters = run.parameters();
  return parameters.is_set(kColumns.info) || parameters.is_set(kEastField.info) ||
         parameters.is_set(kNorthField.info);
}

PointFile scan_point_file(RunContext& run, const TextInput& input) {
  const ParameterValues& parameters = run.parameters();
  PointFile file(input, {.columns = {.column_codes = parameters.get_string(kColumns.info),
                                     .east_field = parameters.get_string(kEastField.info),
                                     .north_field = parameters.get_string(kNorthField.info),
                                     .z_field = parameters.get_string(kZField.info),
                                     .assumed_crs = parameters.get_crs(kPointFileCrs)},
                         .decimal_separator = parameters.get_enum(kDecimalSeparator)});
  for (const QString& message : file.summary().info_messages) run.log_info(message);
  for (const QString& message : file.summary().warning_messages) run.log_warning(message);
  report_skipped_lines(run, input.parameter_name, file.summary().layout.skipped_lines);
  return file;
}

CoordinateConversion resolve_point_file_crs(RunContext& run, const PointFileSummary& file) {
  const NamedCrs named = find_named_crs(run, file);
  const Crs declared_crs = select_declared_crs(run, file, named.crs);
  const std::optional<double> declared_unit = find_declared_unit(file, named.crs);
  const std::optional<double> requested_unit = run.parameters().get_enum(kUnit);
  if (declared_unit && requested_unit && !is_same_length_unit(*declared_unit, *requested_unit)) {
    throw_error(
        "INPUT declares a unit of %1 m, but UNIT=%2. Set UNIT to auto, or correct the file.",
        *declared_unit, run.parameters().get_option(kUnit));
  }
  if (declared_unit == kMetersPerFoot && !requested_unit && named.crs.is_undefined() &&
      !run.parameters().is_set(kPointFileCrs.info)) {
    throw_error("INPUT specifies feet. Set UNIT to feet or us_feet, or set ASSUME_CRS.");
  }
  if (file.has_z_in_feet && !declared_unit && !requested_unit && declared_crs.is_undefined() &&
      !run.parameters().is_set(kPointFileCrs.info) && !run.parameters().get_bool(kSiteGrid)) {
    throw_error(
        "INPUT has elevations in feet, but no unit for its eastings and northings. Set UNIT or "
        "ASSUME_CRS.");
  }
  const CrsResolver& resolver = run.reader().crs_resolver();
  run.reader().set_main_crs(
      resolver.resolve_imported_crs({kMainInput, declared_crs, [&] { return file.extent; }},
                                    requested_unit ? requested_unit : declared_unit));

  const double crs_z_unit_m = std::abs(run.crs().meters_per_z_unit());
  const double default_z_unit_m = named.meters_per_z_unit.value_or(
      file.is_in_degrees && !named.crs.is_undefined() ? std::abs(named.crs.meters_per_z_unit())
                                                      : crs_z_unit_m);
  return {resolver.resolve_imported_axes(run.crs(), file.extent), crs_z_unit_m, default_z_unit_m};
}

}  // namespace wayfield::importers
