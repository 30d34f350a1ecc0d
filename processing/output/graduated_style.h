// Graduated styles whose classes are computed from the values of a result.
#pragma once

#include <QString>
#include <vector>

namespace wayfield {

/// The values that one variable has in a layer. They are finite, and in any order.
struct StyledVariable {
  QString name;
  std::vector<double> values;
};

/// Returns the QML of the style `style_name` with its single fill symbol repeated in up to five
/// quantile classes of `value_field`. The legend spans exactly the range of `values`. Without
/// values, the style is unchanged.
[[nodiscard]] QString make_graduated_style(const QString& style_name, const QString& value_field,
                                           std::vector<double> values);

/// Overload for a layer with overlapping features for several `variables`, which `name_field`
/// identifies. Each gets a legend group with its own classes, and only the first is checked.
[[nodiscard]] QString make_graduated_style(const QString& style_name, const QString& value_field,
                                           const QString& name_field,
                                           std::vector<StyledVariable> variables);

}  // namespace wayfield
