// Parses numbers with a decimal point or a decimal comma, and optional digit grouping.
#pragma once

#include <QString>
#include <optional>

namespace wayfield {

/// Parses `text` as a finite number. `decimal_separator` is '.' or ','. Digit groups may be
/// separated by the other of these two characters, by spaces or by apostrophes.
[[nodiscard]] std::optional<double> parse_localized_number(const QString& text,
                                                           QChar decimal_separator);

/// Returns true if `text` is a number with either decimal separator.
[[nodiscard]] bool is_localized_number(const QString& text);

/// Returns true for an empty text, and for a marker of a missing value such as n/a or #DIV/0!.
[[nodiscard]] bool is_null_token(const QString& text);

/// Detects the decimal separator from the first value that is a number with only one of the two.
class DecimalSeparatorDetector {
 public:
  /// In text whose `delimiter` is a comma or whitespace, a value such as 1.234 determines a
  /// decimal point too.
  explicit DecimalSeparatorDetector(QChar delimiter) : delimiter_(delimiter) {}

  /// Ignores any text around the number, such as a comparison sign or a unit.
  void add_value(const QString& text, int line_number);

  /// For a value that cannot have digit groups, such as an angle.
  void add_ungrouped_value(const QString& text);

  [[nodiscard]] bool is_determined() const { return separator_.has_value(); }

  /// Throws an Error that names `parameter_name` and DECIMAL if a value, such as 1,234, depends on
  /// the separator and no value determines it.
  [[nodiscard]] QChar get_separator(const QString& parameter_name) const;

 private:
  QChar delimiter_;
  std::optional<QChar> separator_;
  QString ambiguous_value_;
  int ambiguous_line_number_ = 0;
};

}  // namespace wayfield
