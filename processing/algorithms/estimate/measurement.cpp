#include "processing/algorithms/estimate/measurement.h"

#include <QLocale>
#include <QRegularExpression>
#include <optional>

#include "processing/algorithms/import/table_input.h"
#include "processing/formats/number_parser.h"

namespace wayfield::estimate {
namespace {

struct MeasurementText {
  QString number;
  Censoring censoring = Censoring::none;
};

MeasurementText split_qualifiers(const QString& text) {
  static const QRegularExpression expression(
      QString::fromUtf8(R"(^(?:([<≤＜])|([>≥＞]))?=?\s*(.*?\d)\s*(?:(UJ?)|J)?$)"));
  static const QRegularExpression unquantified_expression(
      R"(^(?:<\s*\D+|ND|N\.D\.|BDL|BQL|not detected)$)", QRegularExpression::CaseInsensitiveOption);
  const QRegularExpressionMatch match = expression.match(text);
  if (!match.hasMatch()) {
    return {
        {},
        unquantified_expression.match(text).hasMatch() ? Censoring::below_limit : Censoring::none};
  }
  const bool is_below_limit = match.capturedLength(1) > 0 || match.capturedLength(4) > 0;
  return {match.captured(3), is_below_limit                ? Censoring::below_limit
                             : match.capturedLength(2) > 0 ? Censoring::above_limit
                                                           : Censoring::none};
}

QChar resolve_field_separator(const RunContext& run, const QString& field_name,
                              std::span<const MeasurementText> texts) {
  if (const auto separator = run.parameters().get_enum(importers::kDecimalSeparator))
    return *separator;
  DecimalSeparatorDetector detector(',');
  for (int index = 0; index < std::ssize(texts) && !detector.is_determined(); ++index) {
    detector.add_value(texts[index].number, index + 1);
  }
  return detector.get_separator(format_message("The field %1", field_name));
}

}  // namespace

std::vector<Measurement> parse_measurements(RunContext& run, const QString& field_name,
                                            std::span<const QVariant> cells,
                                            std::optional<QChar> decimal_separator) {
  std::vector<Measurement> measurements(cells.size());
  std::vector<MeasurementText> texts;
  std::vector<std::size_t> text_indices;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    run.throw_if_cancelled();
    const QVariant& cell = cells[index];
    if (cell.isNull()) continue;
    bool is_number = false;
    if (cell.userType() == QMetaType::QString) {
      texts.push_back(split_qualifiers(cell.toString().trimmed()));
      text_indices.push_back(index);
    } else if (const double value = cell.toDouble(&is_number); is_number && std::isfinite(value)) {
      measurements[index].value = value;
    }
  }

  const QChar separator =
      decimal_separator ? *decimal_separator : resolve_field_separator(run, field_name, texts);
  const double limit_fraction = run.parameters().get_enum(kNonDetectRule);
  for (std::size_t i = 0; i < texts.size(); ++i) {
    run.throw_if_cancelled();
    const MeasurementText& text = texts[i];
    // A table that was merged from several sources can have both separators.
    std::optional<double> value = parse_localized_number(text.number, separator).or_else([&] {
      return parse_localized_number(text.number, separator == '.' ? ',' : '.');
    });
    if (text.censoring == Censoring::below_limit) {
      // Only the substitute 0 needs no limit.
      if (text.number.isEmpty() && limit_fraction == 0) value = 0;
      if (value) *value *= limit_fraction;
    }
    if (value) measurements[text_indices[i]] = {*value, text.censoring};
  }
  return measurements;
}

bool is_measurement(const QString& text) {
  const auto [number, censoring] = split_qualifiers(text);
  return censoring != Censoring::none || is_localized_number(number);
}

void report_censoring(RunContext& run, const QVariant& point_id, const QString& field_name,
                      const QVariant& cell, const Measurement& measurement) {
  if (measurement.censoring == Censoring::none) return;
  run.report({measurement.censoring == Censoring::below_limit ? kNonDetect : kOverRange,
              {},
              format_message("point %1: %2 is %3, and counts as %4", format_cell(point_id),
                             field_name, format_cell(cell), measurement.value)});
}

QString format_cell(const QVariant& cell) {
  if (cell.isNull()) return {};
  if (cell.userType() != QMetaType::Double) return cell.toString().trimmed();
  return QString::number(cell.toDouble(), 'f', QLocale::FloatingPointShortest);
}

}  // namespace wayfield::estimate
