#include "processing/formats/deed_file.h"

#include <QRegularExpression>
#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "processing/formats/column_mapping.h"
#include "processing/formats/number_parser.h"
#include "processing/formats/text_table.h"
#include "processing/support/messages.h"

namespace wayfield {
namespace {

constexpr const char* kDirectionColumnPattern =
    "(grid|true|quadrant|wholecircle)?(bearings?|azimuths?)|brg|azi?m?|azimut|wcb|rumbo|"
    "richtungswinkel|gisement";
/// These names are directions only if no column has one of the names above.
constexpr const char* kWeakDirectionColumnPattern = "direction|dir|heading|course";
constexpr const char* kDistanceColumnPattern =
    "(horizontal|horiz|ground|grid)?(distances?|dist|length)|hd|distancia|distanz|strecke";
constexpr const char* kDegreesColumnPattern = "deg|degrees?";

/// Finds a quadrant bearing within other text.
constexpr const char* kBearingPattern =
    R"((?<![a-z])(?:north|south|[ns])[\s.-]*\d(?:[^a-z;|\t]|degrees?|deg|minutes?|mins?|seconds?)"
    R"(|secs?|gon|[dgmos]){0,40}?(?:east|west|[ew])(?![a-z]))";

/// A call as it is written.
struct CallText {
  int line_number;
  QString direction;
  QString distance;
  QString parcel_id = {};
};

struct DeedText {
  std::vector<CallText> calls;
  QChar delimiter = kWhitespaceDelimiter;
  std::optional<double> meters_per_unit = {};
  std::optional<AngleFormat> angle_format = {};
  std::vector<SkippedLines> skipped_lines = {};
};

QRegularExpression compile_search_pattern(const QString& pattern) {
  return QRegularExpression(pattern, QRegularExpression::CaseInsensitiveOption);
}

[[noreturn]] void throw_curve_error(int line_number) {
  throw_error(
      "INPUT, line %1: the call is a curve, which is not supported. Replace it with the bearing "
      "and "
      "length of its chord, or import the parcel from LandXML.",
      line_number);
}

int find_direction_column(const QStringList& names) {
  for (const char* pattern :
       {kDirectionColumnPattern, kDegreesColumnPattern, kWeakDirectionColumnPattern}) {
    const int index = find_column_by_pattern(names, pattern);
    if (index != kNoColumn) return index;
  }
  return kNoColumn;
}

bool has_call_columns(const QStringList& names) {
  return find_column_by_pattern(names, kDistanceColumnPattern) != kNoColumn &&
         find_direction_column(names) != kNoColumn;
}

/// Returns the direction of a row, which may be spread over the columns N/S, degrees, minutes,
/// seconds and E/W, or have its quadrant in a separate column.
QString join_direction_cells(const QStringList& names, const QStringList& cells) {
  const int index = find_direction_column(names);
  QStringList parts{cells[index]};
  int next_index = index + 1;
  for (const char* pattern : {"m|min|minutes?", "s|sec|seconds?"}) {
    if (find_column_by_pattern({names.value(next_index)}, pattern) != 0) break;
    parts << (cells[next_index].isEmpty() ? "0" : cells[next_index]);
    ++next_index;
  }
  static const QRegularExpression meridian_pattern = compile_search_pattern("^([ns]|north|south)$");
  static const QRegularExpression side_pattern = compile_search_pattern("^([ew]|east|west)$");
  if (parts.front().isEmpty() || !parts.front().front().isDigit()) return parts.join(' ');
  if (cells.value(index - 1).contains(meridian_pattern) &&
      cells.value(next_index).contains(side_pattern)) {
    return cells[index - 1] + ' ' + parts.join(' ') + ' ' + cells[next_index];
  }
  const int quadrant_index = find_column_by_pattern(names, "quad(rant)?");
  if (quadrant_index != kNoColumn) {
    // Survey software numbers the quadrants clockwise.
    const QString& quadrant = cells[quadrant_index];
    parts.prepend(QStringList{"NE", "SE", "SW", "NW"}.value(quadrant.toInt() - 1, quadrant));
  }
  return parts.join(' ');
}

DeedText read_call_table(const TextInput& input, const TableOptions& table_options,
                         const QString& parcel_field) {
  const TextTable table = read_text_table(input, table_options);
  const QStringList& names = table.column_names;
  const int direction_index = find_direction_column(names);
  const int distance_index = find_column_by_pattern(names, kDistanceColumnPattern);
  const int radius_index = find_column_by_pattern(names, "(curve)?radius");
  const int unit_index = find_column_by_pattern(names, "(distance|length)?units?");
  const int parcel_index =
      parcel_field.isEmpty() ? kNoColumn : table.get_column_index(parcel_field, "PARCEL_FIELD");

  DeedText deed{.calls = {},
                .delimiter = table.delimiter,
                .meters_per_unit = find_column_unit(table, distance_index),
                .skipped_lines = table.skipped_lines};
  if (const std::vector<double> units = find_declared_units(table); !units.empty()) {
    deed.meters_per_unit = deed.meters_per_unit.value_or(units.front());
  }
  const QString direction_label =
      names[direction_index] + ' ' + table.column_units[direction_index];
  if (direction_label.contains(compile_search_pattern(R"((?<![a-z])(gon|grad)s?\b)"))) {
    deed.angle_format = AngleFormat::gon;
  } else if (direction_label.contains(compile_search_pattern(R"(d\.?mm|(?<![a-z])dms\b)"))) {
    deed.angle_format = AngleFormat::packed_dms;
  } else if (direction_label.contains("decimal", Qt::CaseInsensitive)) {
    deed.angle_format = AngleFormat::decimal_degrees;
  }

  for (const TableRow& row : table.rows) {
    input.check_cancellation();
    if (!row.error.isEmpty()) throw_error("INPUT, line %1: %2.", row.line_number, row.error);
    const QString radius = row.cells.value(radius_index);
    if (!is_null_token(radius) && parse_localized_number(radius, '.') != 0.0) {
      throw_curve_error(row.line_number);
    }
    deed.calls.push_back({row.line_number, join_direction_cells(names, row.cells),
                          (row.cells[distance_index] + ' ' + row.cells.value(unit_index)).trimmed(),
                          row.cells.value(parcel_index)});
  }
  return deed;
}

/// Returns the direction and the distance in `text`. Returns nullopt unless it has exactly one of
/// each, or the distance directly follows the direction.
std::optional<CallText> find_call(const QString& text, int line_number) {
  static const QString number = R"(\d+(?:[.,]\d+)*)";
  static const QString term = number + R"(\s*)" + get_length_unit_pattern() + "(?![a-z])";
  static const QString length = term + R"((?:\.?[\s-]*(?:and\s+)?)" + term + ")*";
  static const QRegularExpression bearing_pattern = compile_search_pattern(kBearingPattern);
  static const QRegularExpression cardinal_pattern =
      compile_search_pattern(R"((?:\bdue\s+|^[\W\d]*)\K(?:north|south|east|west|[nsew])(?![a-z]))");
  static const QRegularExpression adjacent_distance_pattern = compile_search_pattern(
      QString(R"(^[\s,;|".:-]*(?:(?:for )?(?:a )?distance of )?(%1|%2))").arg(length, number));
  static const QRegularExpression distance_pattern = compile_search_pattern(length);

  QRegularExpressionMatch direction = bearing_pattern.match(text);
  if (!direction.hasMatch()) direction = cardinal_pattern.match(text);
  const QString remainder = text.mid(direction.capturedEnd());
  if (!direction.hasMatch() || remainder.contains(bearing_pattern)) return std::nullopt;
  QString distance = adjacent_distance_pattern.match(remainder).captured(1);
  if (distance.isEmpty()) {
    const QRegularExpressionMatch match = distance_pattern.match(remainder);
    if (!match.hasMatch() || remainder.mid(match.capturedEnd()).contains(distance_pattern)) {
      return std::nullopt;
    }
    distance = match.captured();
  }
  return CallText{line_number, direction.captured().replace("\"\"", "\""), distance};
}

/// Splits the text at each "thence" or, if it has none, at each line. Returns the line number and
/// the text of each part.
std::vector<std::pair<int, QString>> split_call_texts(const TextInput& input) {
  constexpr int kMaxLineCount = 10'000;
  static const QRegularExpression thence_pattern = compile_search_pattern(R"(\bthence\b)");
  std::vector<std::pair<int, QString>> lines;
  RecordReader reader(input, '\t');
  while (const std::optional<Record> record = reader.read_record()) {
    if (record->line_number > kMaxLineCount) return {};
    lines.emplace_back(record->line_number, record->text);
  }
  const auto has_thence = [](const auto& line) { return line.second.contains(thence_pattern); };
  if (std::ranges::none_of(lines, has_thence)) return lines;

  std::vector<std::pair<int, QString>> parts{{1, {}}};
  for (const auto& [line_number, text] : lines) {
    const QStringList pieces = text.split(thence_pattern);
    parts.back().second += ' ' + pieces.front();
    for (const QString& piece : pieces.mid(1)) parts.emplace_back(line_number, piece);
  }
  for (auto& [line_number, text] : parts) text = text.simplified();
  return parts;
}

/// Reads calls that have no header. Returns nullopt if the text is not a deed.
std::optional<DeedText> read_call_list(const TextInput& input) {
  const std::vector<std::pair<int, QString>> parts = split_call_texts(input);
  std::vector<std::optional<CallText>> calls;
  std::set<int> quadrants;
  for (const auto& [line_number, text] : parts) {
    input.check_cancellation();
    const std::optional<CallText>& call = calls.emplace_back(find_call(text, line_number));
    const auto azimuth =
        call ? parse_direction(call->direction, AngleFormat::decimal_degrees) : std::nullopt;
    if (azimuth) quadrants.insert(static_cast<int>(*azimuth / 90));
  }
  // A list of positions such as N 50.75 E 7.75 resembles calls, but stays in one quadrant.
  if (quadrants.size() < 2) return std::nullopt;

  static const QRegularExpression curve_pattern =
      compile_search_pattern(R"(\b(curve|arc|chord|radius)\b)");
  static const QRegularExpression tie_pattern =
      compile_search_pattern(R"(\bcommenc|\b(bears?|bearing|lies|located|distant)\b.*\bfrom\b)");
  static const QRegularExpression unknown_unit_pattern =
      compile_search_pattern(R"(\d\s*(varas?|vrs|arpents?)\b)");
  static const QRegularExpression call_hint_pattern =
      compile_search_pattern(R"(°|\b[ns][ .]*\d|\d\s*(feet|ft|m|met(er|re)s)\b)");
  DeedText deed;
  TableLayout preamble;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const auto& [line_number, text] = parts[index];
    if (text.contains(curve_pattern)) throw_curve_error(line_number);
    if (deed.calls.empty() && text.contains(tie_pattern) &&
        (calls[index] || text.contains("commenc", Qt::CaseInsensitive))) {
      throw_error(
          "INPUT, line %1: the description starts with a tie to the point of beginning. Keep only "
          "the calls of the boundary, and set ORIGIN to the point of beginning.",
          line_number);
    }
    if (const auto match = unknown_unit_pattern.match(text); match.hasMatch()) {
      throw_error(
          "INPUT, line %1: the length of the unit '%2' varies by region. Convert it to feet.",
          line_number, match.captured(1));
    }
    if (calls[index]) {
      deed.calls.push_back(*calls[index]);
    } else if (text.contains(call_hint_pattern)) {
      throw_error(
          "INPUT, line %1: '%2' is not one bearing and one distance, such as N 45°30' E 200 ft.",
          line_number, text.simplified());
    } else {
      preamble.metadata_lines << text;
    }
  }
  if (const std::vector<double> units = find_declared_units(preamble); !units.empty()) {
    deed.meters_per_unit = units.front();
  }
  return deed;
}

Deed parse_calls(const DeedText& text, const DeedOptions& options) {
  if (text.calls.empty()) throw_error("INPUT has no row with a bearing and a distance.");
  DecimalSeparatorDetector detector(text.delimiter);
  for (const CallText& call : text.calls) detector.add_value(call.distance, call.line_number);
  for (const CallText& call : text.calls) detector.add_ungrouped_value(call.direction);
  const QChar separator =
      options.decimal_separator ? *options.decimal_separator : detector.get_separator("INPUT");
  const std::optional<AngleFormat> format =
      options.angle_format ? options.angle_format : text.angle_format;

  Deed deed{{}, text.skipped_lines};
  for (const CallText& call : text.calls) {
    const auto azimuth =
        parse_direction(call.direction, format.value_or(AngleFormat::decimal_degrees));
    if (!azimuth) {
      throw_error(
          "INPUT, line %1: '%2' is not a bearing such as N 45°30'00\" E, or an azimuth from 0 to "
          "360 degrees. For gons or DD.MMSS, set ANGLE_FORMAT.",
          call.line_number, call.direction);
    }
    std::optional<Length> distance = parse_length(call.distance, separator);
    if (!distance || distance->value <= 0 || !is_valid_coordinate({distance->value, 0})) {
      throw_error("INPUT, line %1: '%2' is not a positive distance.", call.line_number,
                  call.distance);
    }
    if (!distance->meters_per_unit) distance->meters_per_unit = text.meters_per_unit;
    deed.calls.push_back(
        {call.line_number, call.parcel_id, *azimuth,
         format ? std::nullopt : parse_direction(call.direction, AngleFormat::packed_dms),
         *distance});
  }
  return deed;
}

}  // namespace

std::optional<Deed> read_deed(const TextInput& input, const DeedOptions& options) {
  // Separate columns for the quadrant can be named N and E.
  const auto is_call_header = [](const QStringList& names) {
    return has_call_columns(names) &&
           (!has_coordinate_columns(names) ||
            find_column_by_pattern(names, kDegreesColumnPattern) != kNoColumn);
  };
  static const QRegularExpression multiword_pattern = compile_search_pattern(
      QString(R"(%1|\bdue \w+|\d+[°º] ?\d+['’′](?: ?[\d.,]+["”″])?|\d %2(?!\S))")
          .arg(kBearingPattern, get_length_unit_pattern()));
  const TableOptions table_options{.is_header = is_call_header,
                                   .numeric_column_count = 1,
                                   .multiword_value_pattern = multiword_pattern};
  // A total station's export has tables of observations beside those of its points.
  if (TableReader reader(input, make_point_table_options({})); reader.has_recognized_header()) {
    (void)reader.read_row();
    if (!is_call_header(reader.layout().column_names)) return std::nullopt;
  }
  if (TableReader(input, table_options).has_recognized_header()) {
    return parse_calls(read_call_table(input, table_options, options.parcel_field), options);
  }
  const std::optional<DeedText> text = read_call_list(input);
  if (text && !options.parcel_field.isEmpty()) {
    throw_error("PARCEL_FIELD=%1 requires a header, but INPUT has none.", options.parcel_field);
  }
  return text ? std::optional(parse_calls(*text, options)) : std::nullopt;
}

}  // namespace wayfield
