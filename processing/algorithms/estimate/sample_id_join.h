// Joins the rows of a lab table to sample points by id.
#pragma once

#include <QString>
#include <cstddef>
#include <span>
#include <vector>

#include "core/base/cancellation.h"

namespace wayfield::estimate {

struct RowMatch {
  enum class Status { matched, unmatched, ambiguous };

  Status status = Status::unmatched;
  std::size_t point_index = 0;  ///< If `status` is matched.
};

/// Returns the match of each of `row_ids` among `point_ids`.
///
/// Ids match if they have the same text. Otherwise decimal numbers
/// match by value, as 7, 007 and 7.0 do, if one point and one spelling in `row_ids` have that
/// value. An id that could refer to several points is ambiguous. A blank id matches nothing.
[[nodiscard]] std::vector<RowMatch> match_sample_ids(std::span<const QString> point_ids,
                                                     std::span<const QString> row_ids,
                                                     const core::CancellationToken& cancellation);

}  // namespace wayfield::estimate
