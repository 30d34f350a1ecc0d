#include "processing/algorithms/sitegrid/control_points.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "processing/algorithms/import/table_input.h"
#include "processing/crs/coordinate_transform.h"
#include "processing/crs/crs_lookup.h"
#include "processing/formats/number_parser.h"
#include "processing/formats/quantity_parser.h"
#include "processing/parameters/common_parameters.h"

namespace wayfield::sitegrid {
namespace {

constexpr std::size_t kMaxControlPointCount = 100000;

/// The column indices of site_x, site_y, world_x and world_y, each of which can be kNoColumn.
using CoordinateColumns = std::array<int, 4>;
constexpr int kSiteXIndex = 0;
constexpr int kWorldXIndex = 2;

constexpr std::array kCoordinateParameters{kSiteXField, kSiteYField, kWorldXField, kWorldYField};
/// The QGIS georeferencer writes sourceX, or pixelX in older versions, and mapX.
constexpr std::array kCoordinatePatterns{
    "(site|source|pixel|local)(x|e|east|easting)", "(site|source|pixel|local)(y|n|north|northing)",
    "(world|map)(x|e|east|easting)", "(world|map)(y|n|north|northing)"};
/// These names are world coordinates only in a table, since a layer has its geometry.
constexpr std::array kGridPatterns{"(grid|utm)?(e|east|easting)", "(grid|utm)?(n|north|northing)"};
constexpr std::array kDegreePatterns{"longitude|long?|lng", "latitude|lat"};

/// The cells of CONTROL, whether it is a text file or a layer.
struct ControlTable {
  TextTable table;
  /// Empty, or parallel to the rows. If set, the rows are features.
  std::vector<InputFeature> features = {};

  [[nodiscard]] QString describe_row(std::size_t index) const {
    return features.empty() ? format_message("Line %1", table.rows[index].line_number)
                            : format_message("Feature %1", features[index].id.toString());
  }
};

CoordinateColumns find_coordinate_columns(const ParameterValues& parameters,
                                          const QStringList& names, bool is_table) {
  CoordinateColumns columns{};
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const QString field_name = parameters.get_string(kCoordinateParameters[index].info);
    columns[index] = field_name.isEmpty()
                         ? find_column_by_pattern(names, kCoordinatePatterns[index])
                         : find_column_by_name(names, field_name);
  }
  for (const auto& [x_pattern, y_pattern] : {kGridPatterns, kDegreePatterns}) {
    if (!is_table || columns[kWorldXIndex] != kNoColumn || columns[kWorldXIndex + 1] != kNoColumn) {
      break;
    }
    const std::array world_columns{find_column_by_pattern(names, x_pattern),
                                   find_column_by_pattern(names, y_pattern)};
    if (std::ranges::find_first_of(columns, world_columns) - columns.begin() >= kWorldXIndex &&
        !std::ranges::contains(world_columns, kNoColumn)) {
      std::ranges::copy(world_columns, columns.begin() + kWorldXIndex);
    }
  }
  return columns;
}

bool has_column_pair(const CoordinateColumns& columns, int x_index) {
  return columns[x_index] != kNoColumn && columns[x_index + 1] != kNoColumn;
}

int find_name_column(const ParameterValues& parameters, const TextTable& table) {
  if (const QString field_name = parameters.get_string(kNameField.info); !field_name.isEmpty()) {
    return table.get_column_index(field_name, kNameField.info.name);
  }
  for (const char* candidate : {"name", "point", "pointid", "station", "label", "id"}) {
    const int index = find_column_by_pattern(table.column_names, candidate);
    if (index != kNoColumn) return index;
  }
  return kNoColumn;
}

ControlTable read_control_layer(RunContext& run, const VectorSource& source) {
  ControlTable control;
  control.table.parameter_name = kControl.info.name;
  FeatureRequest request{.keep_source_crs = true};
  for (const FieldDefinition& field : source.get_fields()) {
    request.fields.push_back(field.name);
    control.table.column_names << field.name;
  }
  const VectorSource untransformed_source = source.with_crs({});
  const FeatureIterator read_next = run.reader().read_features(untransformed_source, request);
  for (InputFeature feature;
       read_next(feature) && control.features.size() <= kMaxControlPointCount;) {
    TableRow row{.line_number = static_cast<int>(control.features.size()) + 1};
    for (const QVariant& value : std::as_const(feature.field_values)) {
      row.cells << (value.isNull() ? QString() : value.toString().trimmed());
    }
    if (feature.geometry.empty() && row.cells.join(QString()).isEmpty()) continue;
    control.table.rows.push_back(std::move(row));
    control.features.push_back(feature);
  }
  return control;
}

ControlTable read_control_table(RunContext& run) {
  if (!importers::is_text_file(run, kControl)) {
    ControlTable control = read_control_layer(run, *run.inputs().find_vector_source(kControl));
    // The names can be further down in a spreadsheet.
    const bool has_header = has_column_pair(
        find_coordinate_columns(run.parameters(), control.table.column_names, true), kSiteXIndex);
    const auto has_geometry = [](const InputFeature& feature) { return !feature.geometry.empty(); };
    if (has_header || control.features.empty() ||
        std::ranges::any_of(control.features, has_geometry)) {
      return control;
    }
  }
  const auto is_header = [&](const QStringList& names) {
    return !std::ranges::contains(find_coordinate_columns(run.parameters(), names, true),
                                  kNoColumn);
  };
  return {importers::read_table_input(run, kControl,
                                      {.is_header = is_header, .numeric_column_count = 4})};
}

/// Parses the rows of a ControlTable.
class ControlPointParser {
 public:
  ControlPointParser(const RunContext& run, const ControlTable& control)
      : control_(control),
        columns_(find_coordinate_columns(
            run.parameters(), control.table.column_names,
            std::ranges::all_of(control.features, [](const InputFeature& feature) {
              return feature.geometry.empty();
            }))) {
    for (const FieldParameter& parameter : kCoordinateParameters) {
      const QString field_name = run.parameters().get_string(parameter.info);
      if (!field_name.isEmpty())
        (void)control.table.get_column_index(field_name, parameter.info.name);
    }
    is_in_degrees_ =
        find_column_by_pattern({control.table.column_names.value(columns_[kWorldXIndex])},
                               kDegreePatterns[0]) == 0;
    std::vector<int> text_columns;
    for (const int column_index : columns_) {
      if (column_index != kNoColumn && !is_typed_number(column_index)) {
        text_columns.push_back(column_index);
      }
    }
    decimal_separator_ = importers::resolve_decimal_separator(run, control.table, text_columns);
  }

  [[nodiscard]] const CoordinateColumns& columns() const { return columns_; }
  [[nodiscard]] bool is_in_degrees() const { return is_in_degrees_; }

  [[nodiscard]] core::GroundControlPoint parse_row(std::size_t row_index) const {
    if (const QString& error = control_.table.rows[row_index].error; !error.isEmpty()) {
      throw_error("%1 of CONTROL: %2.", control_.describe_row(row_index), error);
    }
    const bool has_site_columns = has_column_pair(columns_, kSiteXIndex);
    if (has_site_columns && has_column_pair(columns_, kWorldXIndex)) {
      return {parse_point(row_index, kSiteXIndex), parse_point(row_index, kWorldXIndex)};
    }
    if (!control_.features.empty()) {
      const core::GeometryCollection& geometry = control_.features[row_index].geometry;
      if (has_site_columns && geometry.points.size() == 1) {
        return {parse_point(row_index, kSiteXIndex), geometry.points[0]};
      }
      if (geometry.lines.size() == 1) return {geometry.lines[0].front(), geometry.lines[0].back()};
    }
    throw_error(
        "%1 of CONTROL does not have both site and world coordinates. Expected: %2 Other fields "
        "can be named in SITE_X_FIELD, SITE_Y_FIELD, WORLD_X_FIELD and WORLD_Y_FIELD. The fields "
        "are: %3.",
        control_.describe_row(row_index), format_message(kControl.info.help),
        control_.table.column_names.join(", "));
  }

 private:
  [[nodiscard]] bool is_typed_number(int column_index) const {
    return !control_.features.empty() &&
           control_.features.front().field_values[column_index].userType() != QMetaType::QString;
  }

  [[nodiscard]] double parse_coordinate(std::size_t row_index, int coordinate_index) const {
    const int column_index = columns_[coordinate_index];
    const QString& text = control_.table.rows[row_index].cells[column_index];
    const std::optional<double> number =
        is_in_degrees_ && coordinate_index >= kWorldXIndex
            ? parse_geographic_coordinate(text, coordinate_index == kWorldXIndex
                                                    ? GeographicAxis::longitude
                                                    : GeographicAxis::latitude)
            : parse_localized_number(
                  text, is_typed_number(column_index) ? QChar('.') : decimal_separator_);
    if (!number || !is_valid_coordinate({*number, 0})) {
      throw_error("%1 of CONTROL: the value '%2' of %3 is not a valid coordinate.",
                  control_.describe_row(row_index), text,
                  control_.table.column_names[column_index]);
    }
    return *number;
  }

  [[nodiscard]] core::Point parse_point(std::size_t row_index, int x_index) const {
    return {parse_coordinate(row_index, x_index), parse_coordinate(row_index, x_index + 1)};
  }

  const ControlTable& control_;
  CoordinateColumns columns_;
  bool is_in_degrees_ = false;
  QChar decimal_separator_;
};

/// Returns false if the row is switched off, as the QGIS georeferencer does with enable=0.
bool is_row_enabled(const ControlTable& control, std::size_t row_index, int enable_index) {
  const QString text = control.table.rows[row_index].cells.value(enable_index).toLower();
  const std::optional<double> number = parse_localized_number(text, text.contains(',') ? ',' : '.');
  if (number == 0.0 || QStringList{"false", "no", "n", "off"}.contains(text)) return false;
  if (number == 1.0 || QStringList{"", "true", "yes", "y", "on"}.contains(text)) return true;
  throw_error("%1 of CONTROL: the value '%2' of %3 must be 1 or 0.",
              control.describe_row(row_index), text, control.table.column_names[enable_index]);
}

/// Returns the CRS that CONTROL declares for its world coordinates.
Crs find_declared_world_crs(RunContext& run, const ControlTable& control,
                            const ControlPointParser& parser) {
  // The CRS of a layer applies to its geometry, not to coordinates in its fields.
  if (parser.columns()[kWorldXIndex] == kNoColumn) {
    return run.inputs().find_vector_source(kControl)->get_crs_info().crs;
  }
  const bool has_assumed_crs = run.parameters().is_set(kAssumeCrs.info);
  const QString name = find_declared_crs_names(control.table).value(0);
  Crs crs = find_crs(name).crs;
  if (crs.is_undefined() && !is_local_crs_name(name) && !has_assumed_crs &&
      !run.parameters().get_bool(kSiteGrid)) {
    throw_error("CONTROL names the CRS '%1', which is not known. Set ASSUME_CRS.", name);
  }
  if (parser.is_in_degrees() && !crs.is_geographic() && !has_assumed_crs) {
    run.log_info(
        format_message("The longitudes and latitudes of CONTROL are assumed to be WGS 84."));
    return Crs::from_definition("EPSG:4326");
  }
  return crs;
}

/// Returns the unit of the pair of columns at `x_index`. Throws Error if the two differ.
std::optional<double> find_pair_unit(const TextTable& table, const CoordinateColumns& columns,
                                     int x_index) {
  const std::optional<double> x_unit = find_column_unit(table, columns[x_index]);
  const std::optional<double> y_unit = find_column_unit(table, columns[x_index + 1]);
  if (x_unit && y_unit && !is_same_length_unit(*x_unit, *y_unit)) {
    throw_error("The columns %1 and %2 of CONTROL have different units.",
                table.column_names[columns[x_index]], table.column_names[columns[x_index + 1]]);
  }
  const std::vector<double> file_units = find_declared_units(table);
  if (!x_unit && !y_unit && !file_units.empty() && x_index == kSiteXIndex)
    return file_units.front();
  return x_unit ? x_unit : y_unit;
}

}  // namespace

ControlPointSet read_control_points(RunContext& run, const Crs& default_world_crs) {
  const ControlTable source = read_control_table(run);
  const TextTable& table = source.table;
  if (table.rows.size() > kMaxControlPointCount) {
    throw_error("CONTROL exceeds the limit of %1 points.", kMaxControlPointCount);
  }
  const ControlPointParser parser(run, source);
  const int name_index = find_name_column(run.parameters(), table);
  const int enable_index = find_column_by_pattern(table.column_names, "enabled?");
  ControlPointSet control;
  core::Box extent;
  QStringList disabled_names;
  for (std::size_t index = 0; index < table.rows.size(); ++index) {
    const QVariant id = source.features.empty() ? QVariant(static_cast<qlonglong>(index) + 1)
                                                : source.features[index].id;
    const QString name = table.rows[index].cells.value(name_index);
    const bool is_enabled = is_row_enabled(source, index, enable_index);
    (is_enabled ? control.names : disabled_names) << (name.isEmpty() ? id.toString() : name);
    if (!is_enabled) continue;
    extent.expand_to_include(control.pairs.emplace_back(parser.parse_row(index)).to);
    control.ids.push_back(id);
  }
  if (!disabled_names.isEmpty()) {
    run.log_info(format_message("These control points are disabled in CONTROL, and not used: %1.",
                                disabled_names.join(", ")));
  }
  if (control.pairs.empty()) {
    throw_error("CONTROL has no control points. Expected: %1", format_message(kControl.info.help));
  }

  control.meters_per_site_unit = find_pair_unit(table, parser.columns(), kSiteXIndex);
  Crs declared_crs = find_declared_world_crs(run, source, parser);
  if (declared_crs.is_undefined() && !run.parameters().is_set(kAssumeCrs.info)) {
    declared_crs = default_world_crs;
  }
  control.world_crs = run.reader().crs_resolver().resolve_imported_crs(
      {kControl.info.name, declared_crs, [=] { return extent; }},
      find_pair_unit(table, parser.columns(), kWorldXIndex));
  if (parser.is_in_degrees() && !control.world_crs.is_geographic()) {
    throw_error(
        "CONTROL has longitudes and latitudes, but ASSUME_CRS (%1) is not a geographic CRS.",
        control.world_crs.name());
  }
  if (!control.world_crs.is_geographic()) return control;

  const Crs utm_crs = create_utm_crs(control.pairs.front().to);
  const CoordinateTransform to_utm(control.world_crs, utm_crs, run.invocation().context);
  for (core::GroundControlPoint& pair : control.pairs) {
    pair.to = to_utm(pair.to);
    if (!is_valid_coordinate(pair.to))
      throw_error(
          "A point of CONTROL cannot be transformed to %1: the coordinates are not degrees, or are "
          "too far from that zone.",
          utm_crs.name());
  }
  run.log_info(
      format_message("CONTROL is in a geographic CRS; the fit uses %1 instead.", utm_crs.name()));
  control.world_crs = utm_crs;
  return control;
}

}  // namespace wayfield::sitegrid
