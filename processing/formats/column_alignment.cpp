#include "processing/formats/column_alignment.h"

#include <algorithm>
#include <vector>

namespace wayfield {
namespace {

bool is_phrase_start(const Record& record, int word_index) {
  if (word_index == 0) return true;
  const int gap_begin = record.ranges[word_index - 1].end;
  return record.ranges[word_index].begin - gap_begin > 1 || record.text[gap_begin] == '\t';
}

bool has_several_phrases(const Record& record) {
  for (int index = 1; index < record.fields.size(); ++index) {
    if (is_phrase_start(record, index)) return true;
  }
  return false;
}

/// Joins each word for which `is_continuation(word_index)` is true to the word before it. The
/// predicate is called in ascending order, from index 1.
template <class Predicate>
Record join_words(const Record& record, Predicate is_continuation) {
  Record joined{record.line_number, record.text, {}, {}};
  for (int first_index = 0; first_index < record.fields.size();) {
    int end_index = first_index + 1;
    while (end_index < record.fields.size() && is_continuation(end_index)) ++end_index;
    joined.fields << record.join_fields(first_index, end_index - 1);
    joined.ranges.append(
        TextRange{record.ranges[first_index].begin, record.ranges[end_index - 1].end});
    first_index = end_index;
  }
  return joined;
}

}  // namespace

Record join_phrases(const Record& record) {
  return join_words(record, [&](int index) { return !is_phrase_start(record, index); });
}

Record join_compound_names(const Record& header) {
  static const QRegularExpression compound_name_pattern(
      R"((?<!\S)(?:(?:point|pt|pnt|station|stn|line|sample|lot|parcel|corner)\.? )"
      R"((?:id|no|nr|num|number|name|#)|(?<=\s)(?:point|line|feature) (?:code|class))"
      R"(|(?:site|world|map|local|grid|source|pixel|utm) (?:[xyzen]|east(?:ing)?|north(?:ing)?))"
      R"(|[xyz] coord(?:inate)?|(?:ortho(?:metric)?|ellips(?:oid(?:al)?)?|antenna)\.? height)"
      R"(|(?:cs|crs) name)\.?(?!\S))",
      QRegularExpression::CaseInsensitiveOption);
  // In "x y z m", the m is a column of measures.
  static const QRegularExpression unit_pattern(
      R"((?<!\S)(?:\S+\s+(?:[(\[][^)\]]*[)\]]|(?:ft|feet)(?!\S))|\S{4,} m(?!\S)))");
  return join_matching_words(join_matching_words(header, compound_name_pattern), unit_pattern);
}

Record join_matching_words(const Record& record, const QRegularExpression& pattern) {
  QRegularExpressionMatch match = pattern.match(record.text);
  if (!match.hasMatch()) return record;
  return join_words(record, [&](int index) {
    const int word_begin = record.ranges[index].begin;
    while (match.hasMatch() && match.capturedEnd() <= word_begin) {
      match = pattern.match(record.text, match.capturedEnd());
    }
    return match.hasMatch() && match.capturedStart() < record.ranges[index - 1].end;
  });
}

std::optional<QStringList> match_cells_by_position(const Record& header, const Record& row) {
  if (!has_several_phrases(header) || !has_several_phrases(row) || header.text.contains('\t') ||
      row.text.contains('\t')) {
    return std::nullopt;
  }
  const auto& names = header.ranges;
  const int last_column_index = names.size() - 1;
  constexpr int kNoOverlap = -1;
  const auto find_next_name = [&](int word_index) {
    const auto name =
        std::ranges::upper_bound(names, row.ranges[word_index].begin, {}, &TextRange::end);
    return static_cast<int>(name - names.begin());
  };
  std::vector<int> column_indices;  // By word index.
  for (int word_index = 0; word_index < row.fields.size(); ++word_index) {
    const int name_index = find_next_name(word_index);
    const auto overlap_count =
        std::ranges::lower_bound(names, row.ranges[word_index].end, {}, &TextRange::begin) -
        names.begin() - name_index;
    if (overlap_count > 1) return std::nullopt;
    // A word that lies below no name belongs to its neighbor in the phrase, preferably the left.
    const int fallback_index =
        is_phrase_start(row, word_index) ? kNoOverlap : column_indices.back();
    column_indices.push_back(overlap_count == 1 ? name_index : fallback_index);
  }
  for (int word_index = row.fields.size() - 1; word_index >= 0; --word_index) {
    const bool is_phrase_end =
        word_index + 1 == row.fields.size() || is_phrase_start(row, word_index + 1);
    int& column_index = column_indices[word_index];
    // A whole phrase between two names belongs to the left one.
    if (column_index == kNoOverlap) {
      column_index = is_phrase_end ? std::max(find_next_name(word_index) - 1, 0)
                                   : column_indices[word_index + 1];
    }
    if (is_phrase_end && word_index + 1 < row.fields.size() && column_index != last_column_index &&
        column_index == column_indices[word_index + 1]) {
      return std::nullopt;
    }
  }

  const Record joined = join_words(
      row, [&](int index) { return column_indices[index] == column_indices[index - 1]; });
  column_indices.erase(std::ranges::unique(column_indices).begin(), column_indices.end());
  QStringList cells;
  for (int index = 0; index < joined.fields.size(); ++index) {
    while (cells.size() < column_indices[index]) cells << QString();
    cells << joined.fields[index];
  }
  while (cells.size() < names.size()) cells << QString();
  return cells;
}

}  // namespace wayfield
