#include "processing/formats/table_reader.h"

#include <QHash>
#include <algorithm>
#include <array>
#include <initializer_list>

#include "processing/formats/column_alignment.h"
#include "processing/formats/number_parser.h"
#include "processing/formats/quantity_parser.h"
#include "processing/support/messages.h"

namespace wayfield {
namespace {

/// In order of precedence.
constexpr std::array kDelimiters{'\t', ';', ',', '|', ' '};
/// The first header may follow metadata, or a table with other columns.
constexpr int kMaxHeaderLineNumber = 10'000;
constexpr int kSampleRecordCount = 200;
constexpr int kMaxMetadataLineCount = 1000;
constexpr std::size_t kMaxPendingLineCount = 100;
constexpr int kMaxColumnCount = 2000;

/// True for text that starts like a number, a length or an angle: 12, <0.2, 60 m and N 45°30' E.
bool is_value(const QString& field) {
  static const QString prefix_characters = QString::fromUtf8("<>≤≥~(+-−.,= ");
  constexpr int kMinAngleLength = 5;
  const bool has_hemisphere =
      field.size() >= kMinAngleLength && QLatin1String("NSEW").contains(field.front());
  const auto first = std::find_if_not(field.begin() + (has_hemisphere ? 1 : 0), field.end(),
                                      [](QChar c) { return prefix_characters.contains(c); });
  return first != field.end() && first->isDigit();
}

int count_values(const Record& record) {
  return static_cast<int>(std::ranges::count_if(record.fields, is_value));
}

/// True for a blank line, a rule such as -----, and a Markdown code fence.
bool is_break(const Record& record) {
  return record.text.startsWith("```") ||
         std::ranges::none_of(record.text, [](QChar c) { return c.isLetterOrNumber(); });
}

bool is_comment(const Record& record, QChar delimiter) {
  const QString& first_field = record.fields.front();
  if (!first_field.startsWith('#') && !first_field.startsWith("//")) return false;
  if (delimiter == kWhitespaceDelimiter && (first_field == "#" || first_field == "//")) return true;
  return count_values(record) < 2 && !(record.fields.size() > 1 && is_null_token(first_field));
}

bool is_any_of(const QString& text, std::initializer_list<const char*> labels) {
  const QStringView label = QStringView(text).chopped(text.endsWith(':') ? 1 : 0);
  return std::ranges::any_of(labels, [&](const char* candidate) {
    return label.compare(QLatin1String(candidate), Qt::CaseInsensitive) == 0;
  });
}

/// The label must be the first text of the row.
bool is_totals_row(const Record& record) {
  const auto label = std::ranges::find_if(
      record.fields, [](const QString& field) { return !field.isEmpty() && !is_value(field); });
  return label != record.fields.end() &&
         is_any_of(*label, {"total", "totals", "grand total", "subtotal", "sum", "summe"});
}

/// True for a row that is labeled as a mean. Only the last rows of a table can be statistics.
bool is_statistics_row(const Record& record) {
  return is_any_of(record.fields.front(), {"mean", "average"});
}

bool is_unit(const QString& field) {
  static const QRegularExpression pattern(
      R"(^([(\[].*[)\]]|[°%‰]|deg(rees?)?|dms|dd\.mmss|gon|grads?|pp[mbt]|px|pixels?|units?:?)"
      R"(|(?!n/a)[^\d/<>][^/]*/.+)$)",
      QRegularExpression::CaseInsensitiveOption);
  return field.contains(pattern) || parse_length_unit(field).has_value();
}

/// Returns the cells of `record`, which in whitespace-delimited text are its phrases.
QStringList split_cells(const Record& record, QChar delimiter) {
  return delimiter == kWhitespaceDelimiter ? join_phrases(record).fields : record.fields;
}

bool is_title(const Record& record, QChar delimiter) {
  const QStringList cells = split_cells(record, delimiter);
  return cells.size() == 1 || cells.front().contains(':');
}

/// Returns `record` with one field for each column name, if it is a header that `options` accept.
std::optional<Record> parse_header(const Record& record, QChar delimiter,
                                   const TableOptions& options) {
  const auto is_accepted = [&](const Record& header) {
    if (header.fields.size() < 2 || !options.is_header(header.fields)) return false;
    if (count_values(header) < (delimiter == kWhitespaceDelimiter ? 1 : 2)) return true;
    // Among numbers, the letters E and N are hemispheres or parts of a bearing, not column names.
    QStringList long_names = header.fields;
    static const QRegularExpression letter_pattern(R"(^\W*[NEne]\W*$)");
    long_names.replaceInStrings(letter_pattern, {});
    return options.is_header(long_names);
  };
  if (delimiter != kWhitespaceDelimiter) {
    return is_accepted(record) ? std::optional(record) : std::nullopt;
  }
  for (const Record& words : {join_phrases(record), record}) {
    Record header = join_compound_names(words);
    if (is_accepted(header)) return header;
  }
  return std::nullopt;
}

/// Returns the line number of the first header, if `delimiter` also separates the rows below it.
std::optional<int> find_header_line(const TextInput& input, QChar delimiter,
                                    const TableOptions& options) {
  RecordReader reader(input, delimiter);
  std::optional<Record> header;
  while (!header) {
    const std::optional<Record> record = reader.read_record();
    if (!record || record->line_number > kMaxHeaderLineNumber) return std::nullopt;
    if (record->line_number <= kSampleRecordCount || count_values(*record) < 2) {
      header = parse_header(*record, delimiter, options);
    }
  }
  // Tabs that align columns leave empty fields, whose number differs between header and rows.
  const bool may_be_tab_aligned = delimiter == '\t' && header->fields.lastIndexOf(QString()) > 0;
  bool has_other_rows = false;
  for (int index = 0; index < kSampleRecordCount; ++index) {
    const std::optional<Record> record = reader.read_record();
    if (!record) break;
    if (is_break(*record)) continue;
    if (record->fields.size() > 1 &&
        (!may_be_tab_aligned || record->text.count('\t') == header->text.count('\t'))) {
      return header->line_number;
    }
    // The line that was found only describes the header of a whitespace-delimited table.
    if (delimiter != kWhitespaceDelimiter && record->fields.size() == 1 &&
        options.is_header(record->text.simplified().split(' '))) {
      return std::nullopt;
    }
    has_other_rows = true;
  }
  return has_other_rows ? std::nullopt : std::optional(header->line_number);
}

/// Returns the number of records in a sample that have at least two numbers or angles.
int count_numeric_records(const TextInput& input, QChar delimiter) {
  const auto is_numeric = [&](const QString& field) {
    // In "1 200,5 300,5" the commas are decimal separators, so "1 200" must not count.
    if (is_localized_number(field)) return !(delimiter == ',' && field.contains(' '));
    return is_value(field) &&
           std::ranges::any_of(field, [](QChar c) { return c.isLetter() || c == u'°'; }) &&
           (parse_geographic_coordinate(field, GeographicAxis::latitude) ||
            parse_geographic_coordinate(field, GeographicAxis::longitude));
  };
  RecordReader reader(input, delimiter);
  int record_count = 0;
  for (int index = 0; index < kSampleRecordCount; ++index) {
    const std::optional<Record> record = reader.read_record();
    if (!record) break;
    if (std::ranges::count_if(record->fields, is_numeric) >= 2) ++record_count;
  }
  return record_count;
}

/// Returns the number of the first line that has at least `min_field_count` fields.
std::optional<int> find_first_line(const TextInput& input, QChar delimiter, int min_field_count) {
  RecordReader reader(input, delimiter);
  while (const std::optional<Record> record = reader.read_record()) {
    if (record->line_number > kMaxHeaderLineNumber) break;
    if (record->fields.size() >= min_field_count && !is_break(*record) &&
        !is_comment(*record, delimiter)) {
      return record->line_number;
    }
  }
  return std::nullopt;
}

TableReader::Dialect detect_dialect(const TextInput& input, const TableOptions& options) {
  for (const QChar delimiter : kDelimiters) {
    if (const std::optional<int> line_number = find_header_line(input, delimiter, options)) {
      return {delimiter, *line_number, true};
    }
  }
  const QChar delimiter = std::ranges::max(kDelimiters, {}, [&](char candidate) {
    // Without numeric rows, any delimiter that occurs is better than whitespace.
    return std::pair(count_numeric_records(input, candidate),
                     find_first_line(input, candidate, 2).has_value());
  });
  const std::optional<int> line_number = find_first_line(input, delimiter, 2).or_else([&] {
    return find_first_line(input, delimiter, 1);
  });
  if (!line_number) throw_error("%1 is empty.", input.parameter_name);
  return {delimiter, options.column_names.isEmpty() ? *line_number : 0, false};
}

}  // namespace

TableReader::TableReader(const TextInput& input, TableOptions options)
    : parameter_name_(input.parameter_name),
      options_(std::move(options)),
      dialect_(detect_dialect(input, options_)),
      record_reader_(input, dialect_.delimiter) {
  layout_.delimiter = dialect_.delimiter;
}

std::optional<TableRow> TableReader::read_row() {
  while (ready_rows_.empty() && !is_at_end_) {
    if (std::optional<Record> record = record_reader_.read_record()) {
      process_record(std::move(*record));
    } else {
      finish_text();
    }
  }
  if (ready_rows_.empty()) return std::nullopt;
  TableRow row = std::move(ready_rows_.front());
  ready_rows_.pop_front();
  return row;
}

void TableReader::process_record(Record record) {
  if (is_break(record)) {
    follows_break_ = true;
    return;
  }
  const QChar delimiter = dialect_.delimiter;
  const int value_count = count_values(record);
  if (record.line_number < dialect_.header_line_number) {
    add_metadata_line(record);
    if (std::ranges::count_if(record.fields, is_localized_number) < 2 ||
        is_title(record, delimiter) || is_comment(record, delimiter)) {
      return;
    }
    if (layout_.skipped_lines.empty()) {
      layout_.skipped_lines.push_back(
          {record.line_number, 0, format_message("the rows precede the header")});
    }
    ++layout_.skipped_lines.back().row_count;
    return;
  }
  if (std::optional<Record> header = match_header(record, value_count)) {
    resolve_lines_before_header();
    section_ = {.header = std::move(*header), .header_index = std::nullopt};
    follows_break_ = false;
    return;
  }
  if (is_comment(record, delimiter)) return add_metadata_line(record);
  if (value_count == 0 && !section_.header_index && read_units_row(record)) return;
  if (section_.header_index && is_totals_row(record)) return skip_totals_row(record);

  if (value_count < std::clamp(options_.numeric_column_count, 1, 2) || is_statistics_row(record)) {
    pending_lines_.push_back({std::move(record), follows_break_});
    if (pending_lines_.size() > kMaxPendingLineCount) {
      add_row(pending_lines_.front().record);
      pending_lines_.pop_front();
    }
    return;
  }
  if (delimiter == kWhitespaceDelimiter && options_.multiword_value_pattern) {
    record = join_matching_words(record, *options_.multiword_value_pattern);
  }
  resolve_lines_before_row(record);
  follows_break_ = false;
  add_row(record);
}

void TableReader::finish_text() {
  is_at_end_ = true;
  for (const auto& [record, follows_break] : std::exchange(pending_lines_, {})) {
    const bool is_prose =
        dialect_.delimiter == kWhitespaceDelimiter
            ? is_title(record, dialect_.delimiter)
            : record.fields.size() == 1 && !record.text.contains(dialect_.delimiter);
    if (is_statistics_row(record)) {
      skip_totals_row(record);
    } else if (follows_break && is_prose) {
      add_metadata_line(record);
    } else {
      add_row(record);
    }
  }
  if (layout_.headers.empty()) register_header(section_.header);

  // If many rows do not match the header, the others may match it by coincidence.
  constexpr int kMaxUnmatchedPercent = 10;
  if (qint64{100} * unmatched_row_count_ > qint64{kMaxUnmatchedPercent} * row_count_) {
    throw_error(
        "%1, %2, so its values cannot be matched to the header. Separate the columns with commas "
        "or tabs, or align them below their names. For points, COLUMNS can give the column order.",
        parameter_name_, first_unmatched_row_message_);
  }
}

std::optional<Record> TableReader::match_header(const Record& record, int value_count) const {
  if (record.text == section_.header.text && !section_.is_foreign) return section_.header;
  const bool is_first_header = record.line_number == dialect_.header_line_number;
  if (is_first_header && !dialect_.is_header_recognized) {
    return dialect_.delimiter == kWhitespaceDelimiter ? join_compound_names(record) : record;
  }
  if (value_count >= 2 && !is_first_header) return std::nullopt;
  if (std::optional<Record> header = parse_header(record, dialect_.delimiter, options_)) {
    return header;
  }
  // With given column names, the file may still have a header whose names are unknown.
  const bool is_unknown_header = dialect_.header_line_number == 0 && layout_.headers.empty() &&
                                 section_.header.fields.isEmpty() && value_count == 0 &&
                                 record.fields.size() == options_.column_names.size();
  return is_unknown_header ? std::optional(record) : std::nullopt;
}

bool TableReader::read_units_row(const Record& record) {
  const auto is_unit_or_null = [](const QString& field) {
    return is_unit(field) || is_null_token(field);
  };
  // At least half of the cells must be units, so that a title with a unit in it does not count.
  if (section_.is_foreign || !section_.units.isEmpty() || section_.header.fields.isEmpty() ||
      std::ranges::none_of(record.fields, is_unit) ||
      2 * std::ranges::count_if(record.fields, is_unit_or_null) < record.fields.size()) {
    return false;
  }
  section_.units = record.fields;
  const int name_count = section_.header.fields.size();
  if (dialect_.delimiter != kWhitespaceDelimiter || record.fields.size() == name_count) return true;
  if (const auto units = match_cells_by_position(section_.header, record)) {
    section_.units = *units;
  } else if (record.fields.count(record.fields.front()) == record.fields.size()) {
    while (section_.units.size() < name_count) section_.units << record.fields.front();
  } else {
    throw_error(
        "%1, line %2: the units cannot be matched to the columns. Align them below the names.",
        parameter_name_, record.line_number);
  }
  return true;
}

bool TableReader::is_foreign_header(const PendingLine& line, const Record& next_row) const {
  const Record& record = line.record;
  QStringList names = split_cells(record, dialect_.delimiter);
  const bool is_prose = names.size() == 1 && dialect_.delimiter == kWhitespaceDelimiter;
  if (is_prose) names = join_compound_names(record).fields;
  if (names.size() < 2 || count_values(record) > 0 || names.front().contains(':') ||
      std::ranges::any_of(names, is_null_token) || names.removeDuplicates() > 0) {
    return false;
  }
  if (names.front() == section_.header.fields.value(0)) return true;
  // A second header row directly below the first is not a new table, and neither is a row whose
  // values are all text.
  if (!line.follows_break && (!section_.header_index || options_.numeric_column_count == 0)) {
    return false;
  }
  if (options_.numeric_column_count == 0 && names.size() == 2) return false;
  const int column_count = std::max(section_.header.fields.size(), options_.column_names.size());
  const int value_count = next_row.fields.size();
  const bool is_subtitle = value_count <= column_count &&
                           (names.size() < value_count || (is_prose && names.size() > value_count));
  return !is_subtitle;
}

void TableReader::resolve_lines_before_row(const Record& row) {
  if (pending_lines_.empty()) return;
  // Without a header, the text above the first row is the preamble.
  while (dialect_.header_line_number == 0 && layout_.headers.empty() && !pending_lines_.empty()) {
    const Record& record = pending_lines_.front().record;
    if (count_values(record) > 0 && !is_title(record, dialect_.delimiter)) break;
    add_metadata_line(record);
    pending_lines_.pop_front();
  }
  const auto header = std::ranges::find_if(
      pending_lines_, [&](const PendingLine& line) { return is_foreign_header(line, row); });
  if (header == pending_lines_.end()) {
    for (const PendingLine& line : std::exchange(pending_lines_, {})) add_row(line.record);
    return;
  }
  const Record foreign_header = header->record;
  pending_lines_.erase(header, pending_lines_.end());
  resolve_lines_before_header();
  layout_.skipped_lines.push_back(
      {foreign_header.line_number, 0,
       format_message("the table has other columns (%1)", foreign_header.text.simplified())});
  section_.is_foreign = true;
}

void TableReader::resolve_lines_before_header() {
  for (const auto& [record, follows_break] : std::exchange(pending_lines_, {})) {
    if (is_statistics_row(record)) {
      skip_totals_row(record);
    } else if (follows_break || !section_.header_index ||
               (is_title(record, dialect_.delimiter) &&
                !record.text.endsWith(dialect_.delimiter))) {
      add_metadata_line(record);
    } else {
      add_row(record);
    }
  }
}

void TableReader::add_metadata_line(const Record& record) {
  if (layout_.metadata_lines.size() < kMaxMetadataLineCount) layout_.metadata_lines << record.text;
}

void TableReader::skip_totals_row(const Record& record) {
  if (section_.is_foreign) return;
  layout_.skipped_lines.push_back(
      {record.line_number, 1, format_message("the row contains totals")});
}

void TableReader::register_header(const Record& first_row) {
  Record& header = section_.header;
  const bool has_given_names = !options_.column_names.isEmpty();
  // A number sign before the names is a comment marker if the rows have no value for it.
  // If the last column is a description, that may be the missing value instead.
  static const QRegularExpression description_pattern("code|desc|note|remark|comment|label|^d$",
                                                      QRegularExpression::CaseInsensitiveOption);
  if (dialect_.delimiter == kWhitespaceDelimiter && header.text.startsWith("# ") &&
      header.fields.front() == "#" && first_row.fields.size() == header.fields.size() - 1 &&
      !(header.fields.back().contains(description_pattern) && is_value(first_row.fields.back()))) {
    header.fields.removeFirst();
    header.ranges.remove(0);
  }
  const QStringList& names = has_given_names ? options_.column_names : header.fields;

  TableHeader table_header{{}, has_given_names ? header.fields : QStringList()};
  QHash<QString, int> occurrence_counts;
  for (int position = 0; position < names.size(); ++position) {
    const QString key = names[position].simplified().toCaseFolded();
    const auto [entry, is_new] = column_indices_by_name_.try_emplace(
        {key, occurrence_counts[key]++}, layout_.column_names.size());
    const int column_index = entry->second;
    if (is_new) {
      layout_.column_names << names[position];
      layout_.column_units << QString();
    }
    section_.column_indices.push_back(column_index);
    while (table_header.names.size() <= column_index) table_header.names << QString();
    table_header.names[column_index] = names[position];

    const QString unit = section_.units.value(position);
    QString& column_unit = layout_.column_units[column_index];
    if (column_unit.isEmpty()) column_unit = unit;
    if (!unit.isEmpty() && unit != column_unit) {
      throw_error("%1, line %2: the column %3 has the unit %4, but %5 in an earlier table.",
                  parameter_name_, header.line_number, names[position], unit, column_unit);
    }
  }
  auto known_header = std::ranges::find(layout_.headers, table_header);
  if (known_header == layout_.headers.end()) {
    known_header = layout_.headers.insert(known_header, std::move(table_header));
  }
  if (layout_.column_names.size() > kMaxColumnCount ||
      std::ssize(layout_.headers) > kMaxColumnCount) {
    throw_error("%1 exceeds the limit of %2 columns or distinct headers.", parameter_name_,
                kMaxColumnCount);
  }
  section_.header_index = static_cast<int>(known_header - layout_.headers.begin());
  // A missing value cannot shift the required columns if at most an id precedes them.
  section_.accepts_short_rows =
      has_given_names || (options_.numeric_column_count > 0 &&
                          options_.is_header(names.mid(0, options_.numeric_column_count + 1)));
}

std::optional<QStringList> TableReader::match_cells(const Record& record) const {
  const int column_count = static_cast<int>(section_.column_indices.size());
  const int field_count = record.fields.size();
  const auto join_remainder = [&] {
    return record.fields.mid(0, column_count - 1)
           << record.join_fields(column_count - 1, field_count - 1);
  };
  if (dialect_.delimiter != kWhitespaceDelimiter) {
    if (field_count <= column_count) return record.fields;
    return options_.has_remainder_column ? std::optional(join_remainder()) : std::nullopt;
  }
  const bool has_given_names = !options_.column_names.isEmpty();
  if (!has_given_names) {
    if (auto cells = match_cells_by_position(section_.header, record)) return cells;
    // In a row with wide gaps, a phrase such as "6 m oak" is one cell, and must not fill several.
    const QStringList phrases = join_phrases(record).fields;
    const auto is_multiword_text = [](const QString& phrase) {
      return phrase.contains(' ') &&
             std::ranges::any_of(phrase, [](QChar c) { return c.isLetter(); });
    };
    if (phrases.size() > 1 && phrases.size() < column_count &&
        std::ranges::any_of(phrases, is_multiword_text)) {
      return std::nullopt;
    }
  }
  if (field_count == column_count) return record.fields;
  if (field_count < column_count) {
    return section_.accepts_short_rows ? std::optional(record.fields) : std::nullopt;
  }
  if (const Record phrases = join_phrases(record); phrases.fields.size() == column_count) {
    return phrases.fields;
  }
  // If the last cell started with a number, an earlier cell could be the one with a space.
  const bool has_text_remainder = has_given_names
                                      ? options_.has_remainder_column
                                      : !is_localized_number(record.fields[column_count - 1]);
  return has_text_remainder ? std::optional(join_remainder()) : std::nullopt;
}

void TableReader::add_row(const Record& record) {
  if (section_.is_foreign) {
    ++layout_.skipped_lines.back().row_count;
    return;
  }
  if (!section_.header_index) register_header(record);
  ++row_count_;
  TableRow& row = ready_rows_.emplace_back(
      TableRow{.line_number = record.line_number, .header_index = *section_.header_index});
  std::optional<QStringList> cells = match_cells(record);
  const std::vector<int>& column_indices = section_.column_indices;
  if (!cells) {
    row.error = format_message("the row has %1 values, but there are %2 columns",
                               record.fields.size(), column_indices.size());
    const bool may_be_shifted = dialect_.delimiter == kWhitespaceDelimiter &&
                                dialect_.is_header_recognized && options_.column_names.isEmpty() &&
                                count_values(record) >= 2;
    if (may_be_shifted && unmatched_row_count_++ == 0) {
      first_unmatched_row_message_ = format_message("line %1: %2", row.line_number, row.error);
    }
  } else if (row.header_index == 0) {
    row.cells = std::move(*cells);
  } else {
    for (int position = 0; position < cells->size(); ++position) {
      while (row.cells.size() <= column_indices[position]) row.cells << QString();
      row.cells[column_indices[position]] = cells->at(position);
    }
  }
}

}  // namespace wayfield
