// The sample points of `estimate`, with the values that they have or that the lab table gives them.
#pragma once

#include <QString>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "processing/parcels/point_table.h"

namespace wayfield::estimate {

inline constexpr Stage kJoinStage{TR_NOOP("Joining the lab table"), 1};

struct Variable {
  QString name;
  std::vector<double> values;       ///< By point. NaN if the point has none.
  std::vector<bool> is_non_detect;  ///< By point.
};

/// Returns the `elements` at `indices`.
template <class Element>
[[nodiscard]] std::vector<Element> gather_elements(const std::vector<Element>& elements,
                                                   std::span<const std::size_t> indices) {
  std::vector<Element> result;
  result.reserve(indices.size());
  for (const std::size_t index : indices) result.push_back(elements[index]);
  return result;
}

/// Immutable.
class SampleTable {
 public:
  /// Variable indices, by the indices of the points at which those variables have values.
  using VariableGroups = std::map<std::vector<std::size_t>, std::vector<std::size_t>>;

  /// Reads INPUT, joins RESULTS, and reports every row, point and value that is not used as it is.
  /// Throws Error if INPUT has points, but none has a value.
  explicit SampleTable(RunContext& run);

  [[nodiscard]] const PointTable& points() const { return *points_; }
  [[nodiscard]] const std::vector<Variable>& variables() const { return variables_; }

  /// By point, and NaN for a point without one. Empty if the points have no weight field.
  [[nodiscard]] const std::vector<double>& design_weights() const { return design_weights_; }

  /// True if the point has a value for any variable.
  [[nodiscard]] bool has_value(std::size_t point_index) const;

  /// Groups the variables by the subset of `point_indices` at which they have values.
  [[nodiscard]] VariableGroups group_variables(std::span<const std::size_t> point_indices) const;

 private:
  std::optional<PointTable> points_;
  std::vector<Variable> variables_;
  std::vector<double> design_weights_;
};

}  // namespace wayfield::estimate
