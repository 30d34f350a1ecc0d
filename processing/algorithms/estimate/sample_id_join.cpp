#include "processing/algorithms/estimate/sample_id_join.h"

#include <QHash>
#include <QRegularExpression>

namespace wayfield::estimate {
namespace {

/// Removes the leading and trailing zeros of a decimal number. Returns any other `id` unchanged.
QString normalize_id(const QString& id) {
  static const QRegularExpression expression(R"(^0*(\d+)(?:[.,](\d*?)0*)?$)");
  const QRegularExpressionMatch match = expression.match(id);
  if (!match.hasMatch()) return id;
  return match.capturedLength(2) == 0 ? match.captured(1)
                                      : match.captured(1) + '.' + match.captured(2);
}

/// Adds a point to the points that have one id.
void add_point(RowMatch& match, std::size_t point_index) {
  match = {match.status == RowMatch::Status::unmatched ? RowMatch::Status::matched
                                                       : RowMatch::Status::ambiguous,
           point_index};
}

}  // namespace

std::vector<RowMatch> match_sample_ids(std::span<const QString> point_ids,
                                       std::span<const QString> row_ids,
                                       const core::CancellationToken& cancellation) {
  QHash<QString, RowMatch> matches_by_text;
  QHash<QString, RowMatch> matches_by_value;
  for (std::size_t index = 0; index < point_ids.size(); ++index) {
    cancellation.throw_if_cancelled();
    const QString& text = point_ids[index];
    if (text.isEmpty()) continue;
    add_point(matches_by_text[text], index);
    add_point(matches_by_value[normalize_id(text)], index);
  }

  QHash<QString, QString> spellings_by_value;  // Empty if the rows have several spellings.
  std::vector<QString> values;
  for (const QString& text : row_ids) {
    cancellation.throw_if_cancelled();
    const QString& value = values.emplace_back(normalize_id(text));
    spellings_by_value.insert(value,
                              spellings_by_value.value(value, text) == text ? text : QString());
  }

  std::vector<RowMatch> matches;
  for (std::size_t row = 0; row < row_ids.size(); ++row) {
    cancellation.throw_if_cancelled();
    const auto text_match = matches_by_text.constFind(row_ids[row]);
    if (text_match != matches_by_text.constEnd()) {
      matches.push_back(*text_match);
      continue;
    }
    RowMatch& match = matches.emplace_back(matches_by_value.value(values[row]));
    if (match.status == RowMatch::Status::matched &&
        spellings_by_value.value(values[row]).isEmpty()) {
      match.status = RowMatch::Status::ambiguous;
    }
  }
  return matches;
}

}  // namespace wayfield::estimate
