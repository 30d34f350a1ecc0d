#include "processing/formats/number_parser.h"

#include <QRegularExpression>
#include <QVarLengthArray>
#include <algorithm>
#include <charconv>
#include <cmath>

#include "processing/support/messages.h"

namespace wayfield {
namespace {

std::optional<double> parse_ungrouped_number(const QString& text, QChar decimal_separator) {
  QVarLengthArray<char, 32> characters;
  for (const QChar character : QStringView(text).trimmed()) {
    if (character == '.' && decimal_separator != '.') return std::nullopt;
    characters.append(character == decimal_separator ? '.' : character.toLatin1());
  }
  const bool has_plus_sign = characters.size() > 1 && characters[0] == '+' && characters[1] != '-';
  double number = 0;
  const auto [end, error] =
      std::from_chars(characters.cbegin() + (has_plus_sign ? 1 : 0), characters.cend(), number);
  const bool is_number = error == std::errc() && end == characters.cend();
  return is_number && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<double> parse_localized_number(const QString& text, QChar decimal_separator) {
  if (const auto number = parse_ungrouped_number(text, decimal_separator)) return number;
  if (text.isEmpty() || text.front().isLetter() || text.back().isLetter()) return std::nullopt;
  static const QRegularExpression grouped_number_pattern(
      R"(^[+-]?[1-9]\d{0,2}([., '’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d*)?$)");
  QString normalized = text.normalized(QString::NormalizationForm_KC).replace(u'−', '-');
  const QString group_separator = grouped_number_pattern.match(normalized).captured(1);
  if (!group_separator.isEmpty() && group_separator != decimal_separator) {
    normalized.remove(group_separator);
  }
  return parse_ungrouped_number(normalized, decimal_separator);
}

bool is_localized_number(const QString& text) {
  return parse_localized_number(text, '.') || parse_localized_number(text, ',');
}

bool is_null_token(const QString& text) {
  static const QRegularExpression null_pattern(R"(^(n/?a|nan|null|-+|#[a-z/0]+[!?]?)$)",
                                               QRegularExpression::CaseInsensitiveOption);
  return text.isEmpty() || null_pattern.match(text).hasMatch();
}

void DecimalSeparatorDetector::add_value(const QString& text, int line_number) {
  if (separator_ || !(text.contains('.') || text.contains(','))) return;
  static const QRegularExpression number_pattern(R"([.,]?\d(?:[\d.,'’\p{Zs}]*\d)?)");
  const QString number = is_localized_number(text) ? text : number_pattern.match(text).captured();
  const auto with_point = parse_localized_number(number, '.');
  const auto with_comma = parse_localized_number(number, ',');
  if (with_point == with_comma) return;
  if (!with_point) {
    separator_ = ',';
  } else if (!with_comma || (number.contains('.') && (delimiter_ == ',' || delimiter_ == ' '))) {
    separator_ = '.';
  } else if (ambiguous_value_.isEmpty()) {
    ambiguous_value_ = number;
    ambiguous_line_number_ = line_number;
  }
}

void DecimalSeparatorDetector::add_ungrouped_value(const QString& text) {
  if (separator_) return;
  static const QRegularExpression fraction_pattern(R"(^[^.,]*\d([.,])\d[^.,]*$)");
  const QString separator = fraction_pattern.match(text).captured(1);
  if (!separator.isEmpty()) separator_ = separator.front();
}

QChar DecimalSeparatorDetector::get_separator(const QString& parameter_name) const {
  if (!separator_ && !ambiguous_value_.isEmpty()) {
    throw_error("%1, line %2: %3 can mean %4 or %5. Set DECIMAL to point or comma.", parameter_name,
                ambiguous_line_number_, ambiguous_value_,
                parse_localized_number(ambiguous_value_, '.').value_or(NAN),
                parse_localized_number(ambiguous_value_, ',').value_or(NAN));
  }
  return separator_.value_or(delimiter_ == ';' ? ',' : '.');
}

}  // namespace wayfield
