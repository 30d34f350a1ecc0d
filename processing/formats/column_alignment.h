// Matches the words of whitespace-delimited rows to the names of their header. Names and values
// can contain spaces and cells can be blank, so counting words is not sufficient.
#pragma once

#include <QRegularExpression>
#include <QStringList>
#include <optional>

#include "processing/formats/delimited_text.h"

namespace wayfield {

/// Joins the words of `record` that a single space separates. A tab or a wider gap ends a phrase.
[[nodiscard]] Record join_phrases(const Record& record);

/// Joins the words of `header` that form one column name: a unit with the word before it, as in
/// "Easting (m)", and common compound names such as "Point ID".
[[nodiscard]] Record join_compound_names(const Record& header);

/// Joins the words of `record` that lie within one match of `pattern`.
[[nodiscard]] Record join_matching_words(const Record& record, const QRegularExpression& pattern);

/// Returns one cell for each name of `header`: the words of `row` that lie below that name.
/// Returns nullopt if the two are not aligned in columns.
[[nodiscard]] std::optional<QStringList> match_cells_by_position(const Record& header,
                                                                 const Record& row);

}  // namespace wayfield
