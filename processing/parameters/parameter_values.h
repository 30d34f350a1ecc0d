#pragma once

#include <QString>
#include <QStringList>
#include <algorithm>
#include <optional>

#include "core/base/random.h"
#include "core/geometry/box.h"
#include "processing/crs/crs.h"
#include "processing/parameters/parameter_types.h"
#include "processing/support/invocation.h"

namespace wayfield {

/// The parameter values of a run. An invalid value is an error that names its parameter, and is
/// never replaced by a default. For the algorithm's thread.
class ParameterValues {
 public:
  explicit ParameterValues(const Invocation& invocation) : invocation_(invocation) {}

  /// Throws Error if `parameter` has an invalid value.
  void validate(const Parameter& parameter) const;

  /// True if the parameter has a fixed or data-defined value.
  [[nodiscard]] bool is_set(const ParameterInfo& info) const;

  /// True if the number is evaluated per feature; see InputFeature::get_number().
  [[nodiscard]] bool is_data_defined(const NumberParameter& parameter) const;

  /// Absent if the number is data-defined, or is unset and has no default.
  [[nodiscard]] std::optional<double> get_number(const NumberParameter& parameter) const;

  /// The selected option, as scripts spell it.
  [[nodiscard]] QString get_option(const EnumDefinition& parameter) const;

  template <class Enum>
  [[nodiscard]] Enum get_enum(const EnumParameter<Enum>& parameter) const {
    const auto option = std::ranges::find(parameter.options, get_option(parameter),
                                          [](const char* text) { return QString(text); });
    return parameter.values[option - parameter.options.begin()];
  }

  [[nodiscard]] bool get_bool(const BooleanParameter& parameter) const;
  [[nodiscard]] QString get_string(const ParameterInfo& info) const;
  [[nodiscard]] std::optional<Crs> get_crs(const CrsParameter& parameter) const;

  /// The names in a list of fields, or in a text that separates them by semicolons.
  [[nodiscard]] QStringList get_field_names(const FieldParameter& parameter) const;

  /// The point, transformed to `target` if both have a CRS. A point without a CRS is in `target`,
  /// whatever the CRS of the project.
  [[nodiscard]] std::optional<core::Point> get_point(const PointParameter& parameter,
                                                     const Crs& target) const;

  /// A box with positive area. An extent in another CRS is transformed to `target` and bounded.
  [[nodiscard]] std::optional<core::Box> get_extent(const ExtentParameter& parameter,
                                                    const Crs& target) const;

  [[nodiscard]] core::Seed get_seed() const;

 private:
  /// Invalid if unset. An expression is evaluated.
  [[nodiscard]] QVariant get_value(const ParameterInfo& info) const;

  const Invocation& invocation_;
};

/// Converts `value` to a number in the range of `parameter`. Throws Error, naming `subject`,
/// otherwise.
[[nodiscard]] double parse_number(const NumberParameter& parameter, const QVariant& value,
                                  const QString& subject);

}  // namespace wayfield
