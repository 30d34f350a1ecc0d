#include "processing/formats/text_table.h"

#include <QRegularExpression>
#include <algorithm>
#include <map>
#include <utility>

#include "processing/formats/quantity_parser.h"
#include "processing/support/messages.h"

namespace wayfield {
namespace {

/// Returns the value of each metadata line of the form `key: value`.
QStringList find_metadata_values(const TableLayout& layout, const char* key_pattern) {
  const QRegularExpression pattern(
      QString(R"re(^[#/\s"]*(?:%1)"?\s*[:=,;|\t][\s:=,;|]*"?(.*?)[\s",;|]*$)re").arg(key_pattern),
      QRegularExpression::CaseInsensitiveOption);
  QStringList values;
  for (const QString& line : layout.metadata_lines) values << pattern.match(line).captured(1);
  values.removeAll(QString());
  values.removeDuplicates();
  return values;
}

}  // namespace

QString normalize_header(const QString& column_name) {
  // The direction in a name such as "X (North)" takes precedence over the letter.
  static const QRegularExpression direction_pattern(
      R"(^[xy]\W*[(\[_/ ](east(?:ing)?|north(?:ing)?|e|n|lon(?:gitude)?|lat(?:itude)?)\b.*)");
  static const QRegularExpression unit_or_punctuation_pattern(
      QString(R"([(\[].*|[ _,/]+(?:in )?(?:%1|deg(?:rees)?|dd|dms|gon|px)\.?$|[\W_])")
          .arg(get_length_unit_pattern()),
      QRegularExpression::UseUnicodePropertiesOption);
  return column_name.normalized(QString::NormalizationForm_KC)
      .toLower()
      .replace(direction_pattern, R"(\1)")
      .remove(unit_or_punctuation_pattern);
}

int find_column_by_name(const QStringList& column_names, const QString& name) {
  const auto fold_case = [](const QString& text) {
    return text.normalized(QString::NormalizationForm_KC).simplified().toCaseFolded();
  };
  const auto match = std::ranges::find(column_names, fold_case(name), fold_case);
  return match == column_names.end() ? kNoColumn : static_cast<int>(match - column_names.begin());
}

int find_column_by_pattern(const QStringList& column_names, const QString& pattern) {
  // Any line of text can be tested as a header, so each pattern is compiled only once.
  thread_local std::map<QString, QRegularExpression> expressions;
  const QRegularExpression& expression =
      expressions.try_emplace(pattern, QRegularExpression::anchoredPattern(pattern)).first->second;
  const auto match = std::ranges::find_if(column_names, [&](const QString& name) {
    return std::ranges::any_of(name, [](QChar c) { return c.isLetter(); }) &&
           normalize_header(name).contains(expression);
  });
  return match == column_names.end() ? kNoColumn : static_cast<int>(match - column_names.begin());
}

int get_column_index(const QStringList& column_names, const QString& name,
                     const char* parameter_name, const QString& input_name) {
  const int index = find_column_by_name(column_names, name);
  if (index == kNoColumn) {
    throw_error("%1: %2 has no column %3. The columns are: %4.", parameter_name, input_name, name,
                column_names.join(", "));
  }
  return index;
}

std::optional<double> find_column_unit(const TableLayout& layout, int column_index) {
  return find_length_unit(layout.column_names.value(column_index)).or_else([&] {
    return parse_length_unit(layout.column_units.value(column_index));
  });
}

QStringList find_declared_crs_names(const TableLayout& layout) {
  return find_metadata_values(
      layout, "crs|srs|epsg(?: code)?|cs name|coordinate (?:reference )?system(?: name)?");
}

std::vector<double> find_declared_units(const TableLayout& layout) {
  std::vector<double> units;
  for (const QString& name : find_metadata_values(
           layout, "(?:(?:linear|distance|length|coordinate|horizontal) )?units?")) {
    if (const std::optional<double> unit = parse_length_unit(name)) units.push_back(*unit);
  }
  return units;
}

TextTable read_text_table(const TextInput& input, const TableOptions& options) {
  constexpr std::size_t kMaxRowCount = 1'000'000;
  TableReader reader(input, options);
  std::vector<TableRow> rows;
  while (std::optional<TableRow> row = reader.read_row()) {
    if (rows.size() == kMaxRowCount) {
      throw_error("%1 exceeds the limit of %2 rows.", input.parameter_name, kMaxRowCount);
    }
    rows.push_back(std::move(*row));
  }
  for (TableRow& row : rows) {
    while (row.cells.size() < reader.layout().column_names.size()) row.cells << QString();
  }
  return {reader.layout(), input.parameter_name, std::move(rows)};
}

}  // namespace wayfield
