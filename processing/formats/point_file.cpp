#include "processing/formats/point_file.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "processing/crs/crs.h"
#include "processing/formats/number_parser.h"
#include "processing/support/messages.h"

namespace wayfield {
namespace {

constexpr std::size_t kSampleRowCount = 1000;

/// Infers the narrowest field type that preserves every value of a column.
class FieldTypeInference {
 public:
  void add_value(const QString& text, QChar decimal_separator) {
    if (has_text_ || text.isEmpty()) return;
    const std::optional<double> number = parse_localized_number(text, decimal_separator);
    if (!number) {
      has_text_ = !is_null_token(text);
      return;
    }
    has_number_ = true;
    if (is_integer_) text.toLongLong(&is_integer_);
    has_identifier_ = has_identifier_ || is_numeric_identifier(text);
    // 1.1 and 1.10 are the same number, but different identifiers.
    if (!is_integer_ && fraction_count_ < kSampleRowCount && text.contains(decimal_separator)) {
      ++fraction_count_;
      if (texts_by_number_.try_emplace(*number, text).first->second != text) has_identifier_ = true;
    }
  }

  [[nodiscard]] QMetaType::Type get_coordinate_type() const {
    return has_text_ ? QMetaType::QString : QMetaType::Double;
  }

  [[nodiscard]] QMetaType::Type get_type(const QString& column_name) const {
    if (has_text_ || has_identifier_ || !has_number_) return QMetaType::QString;
    if (is_integer_) return QMetaType::LongLong;
    const QString identifier_pattern =
        "(point|pt|pnt|punkt|pkt|station|stn|sample|lot|parcel|plot|corner|line|tree|feature)"
        "(id|no|nr|num|number|nummer|name|code)?|p|id|no|nr|number|name|code|label|desc(r|ription)"
        "?";
    const bool is_identifier = find_column_by_pattern({column_name}, identifier_pattern) == 0 ||
                               column_name.endsWith("_id", Qt::CaseInsensitive) ||
                               column_name.endsWith(" id", Qt::CaseInsensitive);
    return is_identifier ? QMetaType::QString : QMetaType::Double;
  }

 private:
  /// True for 007, for 12E3, and for digits that exceed the precision of a double.
  static bool is_numeric_identifier(const QString& text) {
    constexpr int kMaxDigitCount = 15;
    const auto digit_count = std::ranges::count_if(text, [](QChar c) { return c.isDigit(); });
    return (text.size() > 1 && text[0] == '0' && text[1].isDigit()) ||
           (digit_count == text.size() && digit_count > kMaxDigitCount) ||
           (digit_count == text.size() - 1 && text.contains('e', Qt::CaseInsensitive));
  }

  bool has_text_ = false;
  bool has_number_ = false;
  bool has_identifier_ = false;
  bool is_integer_ = true;
  std::size_t fraction_count_ = 0;
  std::map<double, QString> texts_by_number_;
};

/// Throws Error if the latitude could be a longitude. Other rows of a file whose axes are swapped
/// would be in range, and so be misread.
void check_axis_order(const TableRow& row, const ColumnMapping& mapping,
                      const TableLayout& layout) {
  const auto latitude =
      parse_geographic_coordinate(row.cells.value(mapping.north_index), GeographicAxis::latitude);
  if (!latitude || std::abs(*latitude) <= 90 || std::abs(*latitude) > 180) return;
  throw_error(
      "INPUT, line %1: the latitude %2 in column %3 is not between -90 and 90. If the longitude "
      "and "
      "latitude are swapped, set EAST_FIELD and NORTH_FIELD, or correct COLUMNS.",
      row.line_number, *latitude, layout.column_names[mapping.north_index]);
}

}  // namespace

PointFile::PointFile(TextInput input, PointFileOptions options)
    : input_(std::move(input)),
      options_(std::move(options)),
      table_options_(make_point_table_options(options_.columns)) {
  detect_format();
  scan_rows();
}

void PointFile::declare_unit(std::optional<double> meters_per_unit) {
  if (!meters_per_unit) return;
  std::optional<double>& declared_unit = summary_.meters_per_unit;
  if (declared_unit && !is_same_length_unit(*declared_unit, *meters_per_unit)) {
    throw_error(
        "INPUT declares two units for its coordinates, of %1 m and %2 m. Convert them to one unit, "
        "or split the file.",
        *declared_unit, *meters_per_unit);
  }
  // A plain "foot" can mean either kind.
  if (!declared_unit || declared_unit == kMetersPerFoot) declared_unit = meters_per_unit;
}

void PointFile::map_new_headers(const TableLayout& layout) {
  while (mappings_.size() < layout.headers.size()) {
    const TableHeader& header = layout.headers[mappings_.size()];
    const ColumnMapping mapping = resolve_column_mapping(header, options_.columns, value_counts_);
    const auto find_unit = [&](int column_index) {
      return find_column_unit(layout, column_index).or_else([&] {
        return find_length_unit(header.replaced_names.value(column_index));
      });
    };
    if (mappings_.empty()) summary_.is_in_degrees = mapping.is_in_degrees;
    if (mapping.is_in_degrees == summary_.is_in_degrees) {
      declare_unit(find_unit(mapping.east_index));
      declare_unit(find_unit(mapping.north_index));
    }
    mappings_.push_back({mapping, find_unit(mapping.z_index)});
    summary_.layout.column_names = layout.column_names;
    summary_.layout.delimiter = layout.delimiter;

    if (!options_.columns.column_codes.isEmpty()) continue;
    const QStringList& names = layout.column_names;
    summary_.info_messages << format_message(
        "Column %1 is the east axis, and column %2 the north axis.", names[mapping.east_index],
        names[mapping.north_index]);
    if (mapping.z_index != kNoColumn) {
      summary_.info_messages << format_message("Column %1 is the elevation.",
                                               names[mapping.z_index]);
    }
    summary_.info_messages.removeDuplicates();
  }
}

void PointFile::detect_format() {
  TableReader reader = create_reader();
  std::vector<TableRow> sample;
  while (sample.size() < kSampleRowCount) {
    std::optional<TableRow> row = reader.read_row();
    if (!row) break;
    value_counts_.resize(reader.layout().column_names.size());
    for (int index = 0; index < row->cells.size(); ++index) {
      if (!is_null_token(row->cells[index])) ++value_counts_[index];
    }
    sample.push_back(std::move(*row));
  }
  map_new_headers(reader.layout());

  DecimalSeparatorDetector detector(reader.layout().delimiter);
  const auto add_row = [&](const TableRow& row) {
    const ColumnMapping& mapping = mappings_[row.header_index];
    for (const int index : {mapping.east_index, mapping.north_index}) {
      if (mapping.is_in_degrees) detector.add_ungrouped_value(row.cells.value(index));
      if (!mapping.is_in_degrees) detector.add_value(row.cells.value(index), row.line_number);
    }
    detector.add_value(row.cells.value(mapping.z_index), row.line_number);
  };
  if (options_.decimal_separator) {
    summary_.decimal_separator = *options_.decimal_separator;
    return;
  }
  std::ranges::for_each(sample, add_row);
  while (!detector.is_determined()) {
    const std::optional<TableRow> row = reader.read_row();
    if (!row) break;
    map_new_headers(reader.layout());
    add_row(*row);
  }
  // Integer coordinates leave the decision to the attributes.
  DecimalSeparatorDetector attribute_detector(reader.layout().delimiter);
  summary_.decimal_separator = detector.get_separator(input_.parameter_name);
  if (detector.is_determined()) return;
  for (const TableRow& row : sample) {
    for (const QString& cell : row.cells) {
      if (is_localized_number(cell)) attribute_detector.add_value(cell, row.line_number);
    }
  }
  if (attribute_detector.is_determined()) {
    summary_.decimal_separator = attribute_detector.get_separator(input_.parameter_name);
  }
}

void PointFile::scan_rows() {
  constexpr int kMaxCrsNameCount = 3;
  TableReader reader = create_reader();
  std::vector<FieldTypeInference> inferences;
  QString first_error;
  std::optional<int> line_number_without_z;
  bool has_any_z = false;
  while (const std::optional<TableRow> row = reader.read_row()) {
    ++summary_.row_count;
    map_new_headers(reader.layout());
    const ColumnMapping& mapping = mappings_[row->header_index];
    const std::expected<RowCoordinates, QString> coordinates = parse_row(*row);
    if (!coordinates) {
      if (mapping.is_in_degrees) check_axis_order(*row, mapping, reader.layout());
      if (first_error.isEmpty()) {
        first_error = format_message("line %1: %2", row->line_number, coordinates.error());
      }
      continue;
    }
    summary_.extent.expand_to_include(coordinates->point);
    declare_unit(coordinates->meters_per_unit);
    has_any_z = has_any_z || coordinates->z;
    if (coordinates->z &&
        is_same_length_unit(coordinates->z->meters_per_unit.value_or(1), kMetersPerFoot)) {
      summary_.has_z_in_feet = true;
    }
    if (!coordinates->z && !line_number_without_z) line_number_without_z = row->line_number;
    const QString crs_name = row->cells.value(mapping.crs_index);
    if (!crs_name.isEmpty() && summary_.crs_names.size() < kMaxCrsNameCount &&
        !summary_.crs_names.contains(crs_name) && !is_null_token(crs_name)) {
      summary_.crs_names << crs_name;
    }
    inferences.resize(reader.layout().column_names.size());
    for (int index = 0; index < row->cells.size(); ++index) {
      inferences[index].add_value(row->cells[index], summary_.decimal_separator);
    }
  }
  const TableLayout& layout = summary_.layout = reader.layout();
  const QString& z_field = options_.columns.z_field;
  if (!z_field.isEmpty()) (void)get_column_index(layout.column_names, z_field, "Z_FIELD", "INPUT");
  if (summary_.extent.empty()) throw_error("INPUT has no row with coordinates. %1", first_error);

  summary_.has_z = !line_number_without_z;
  if (has_any_z && line_number_without_z) {
    summary_.warning_messages << format_message(
        "OUTPUT has no Z values, because line %1 of INPUT has no elevation.",
        *line_number_without_z);
  }
  if (summary_.crs_names.isEmpty()) summary_.crs_names = find_declared_crs_names(layout);
  for (const double meters_per_unit : find_declared_units(layout)) {
    if (!summary_.is_in_degrees) declare_unit(meters_per_unit);
    for (HeaderMapping& mapping : mappings_) {
      mapping.meters_per_z_unit = mapping.meters_per_z_unit.value_or(meters_per_unit);
    }
  }

  inferences.resize(layout.column_names.size());
  for (int index = 0; index < layout.column_names.size(); ++index) {
    const QString& name = layout.column_names[index];
    // A coordinate with a hemisphere or a unit stays text, as it was typed.
    const bool is_coordinate = std::ranges::any_of(mappings_, [&](const ColumnMapping& mapping) {
      return index == mapping.east_index || index == mapping.north_index ||
             index == mapping.z_index;
    });
    summary_.fields.push_back({name.isEmpty() ? QString("field_%1").arg(index + 1) : name,
                               is_coordinate ? inferences[index].get_coordinate_type()
                                             : inferences[index].get_type(name)});
  }
}

std::expected<Length, QString> PointFile::parse_coordinate(const TableRow& row,
                                                           GeographicAxis axis) const {
  const ColumnMapping& mapping = mappings_[row.header_index];
  const bool is_north = axis == GeographicAxis::latitude;
  const int column_index = is_north ? mapping.north_index : mapping.east_index;
  const QString text = row.cells.value(column_index);
  const auto make_error = [&](const char* pattern) {
    return std::unexpected(
        format_message(pattern, text, summary_.layout.column_names[column_index]));
  };
  if (!mapping.is_in_degrees) {
    const std::optional<Length> length = parse_length(text, summary_.decimal_separator);
    if (length && is_valid_coordinate({length->value, 0})) return *length;
    return make_error(
        !length && !is_localized_number(text) && parse_geographic_coordinate(text, axis)
            ? TR_NOOP(
                  "the value '%1' in column %2 is an angle, so ASSUME_CRS must be a geographic CRS")
            : TR_NOOP("the value '%1' in column %2 is not a valid coordinate"));
  }
  const QString hemisphere =
      row.cells.value(is_north ? mapping.north_hemisphere_index : mapping.east_hemisphere_index);
  const bool has_hemisphere = !hemisphere.isEmpty() && hemisphere.front().isLetter();
  const std::optional<double> degrees =
      parse_geographic_coordinate(has_hemisphere ? text + ' ' + hemisphere : text, axis);
  // Some data counts longitude from 0 to 360.
  if (degrees && std::abs(*degrees) <= (is_north ? 90 : 360)) return Length{*degrees, std::nullopt};
  return make_error(is_north ? TR_NOOP("the value '%1' in column %2 is not a valid latitude")
                             : TR_NOOP("the value '%1' in column %2 is not a valid longitude"));
}

std::expected<RowCoordinates, QString> PointFile::parse_row(const TableRow& row) const {
  if (!row.error.isEmpty()) return std::unexpected(row.error);
  const HeaderMapping& mapping = mappings_.at(row.header_index);
  if (mapping.is_in_degrees != summary_.is_in_degrees) {
    return std::unexpected(format_message(
        "only one of this table and the first table has longitudes and latitudes; to import this "
        "one, set EAST_FIELD and NORTH_FIELD"));
  }
  const auto east = parse_coordinate(row, GeographicAxis::longitude);
  if (!east) return std::unexpected(east.error());
  const auto north = parse_coordinate(row, GeographicAxis::latitude);
  if (!north) return std::unexpected(north.error());
  if (east->meters_per_unit && north->meters_per_unit &&
      east->meters_per_unit != north->meters_per_unit) {
    return std::unexpected(format_message("the easting and the northing have different units"));
  }

  const QString z_text = row.cells.value(mapping.z_index);
  std::optional<Length> z = parse_length(z_text, summary_.decimal_separator);
  if (z && !z->meters_per_unit) z->meters_per_unit = mapping.meters_per_z_unit;
  // A word in place of the elevation indicates that a blank cell has shifted the others.
  if (!z && summary_.layout.delimiter == kWhitespaceDelimiter && !is_null_token(z_text) &&
      options_.columns.column_codes.isEmpty()) {
    return std::unexpected(format_message("the value '%1' in column %2 is not a valid elevation",
                                          z_text, summary_.layout.column_names[mapping.z_index]));
  }
  return RowCoordinates{{east->value, north->value},
                        east->meters_per_unit ? east->meters_per_unit : north->meters_per_unit,
                        z};
}

QVariant PointFile::parse_field_value(const TableRow& row, int column_index) const {
  const QString text = row.cells.value(column_index);
  const QMetaType::Type type = summary_.fields[column_index].type;
  if (type == QMetaType::QString) return text.isEmpty() ? QVariant() : text;
  const std::optional<double> number = parse_localized_number(text, summary_.decimal_separator);
  if (!number) return {};
  return type == QMetaType::Double ? QVariant(*number) : QVariant(text.toLongLong());
}

}  // namespace wayfield
