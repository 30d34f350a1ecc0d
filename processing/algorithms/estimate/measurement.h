// Laboratory measurements, which may be censored, as `estimate` and `voronoi` read them.
#pragma once

#include <QString>
#include <QVariant>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "processing/framework/run_context.h"

namespace wayfield::estimate {

/// Each option's value is the fraction of the detection limit that replaces a non-detect.
inline const EnumParameter<double> kNonDetectRule{
    {"NON_DETECT", TR_NOOP("Value of non-detects"),
     TR_NOOP("What a result below the detection limit counts as. half: half the detection limit. "
             "zero: 0. "
             "limit: the detection limit.")},
    {{"half", 0.5}, {"zero", 0}, {"limit", 1}}};

inline constexpr ProblemType kNonDetect{"non-detect",
                                        {"NON_DETECTS", TR_NOOP("Non-detects substituted")}};
inline constexpr ProblemType kOverRange{
    "over range", {"OVER_RANGE", TR_NOOP("Results above the measuring range")}};

enum class Censoring { none, below_limit, above_limit };

struct Measurement {
  double value = NAN;  ///< After substitution. NaN if the cell is blank or not a number.
  Censoring censoring = Censoring::none;
};

/// Parses the `cells` of the field `field_name`, and substitutes non-detects by NON_DETECT. A text
/// may have a prefix < or >, or one of the qualifiers U (not detected) and J (estimated). Without a
/// `decimal_separator`, DECIMAL applies, and then an ambiguous comma is an error.
[[nodiscard]] std::vector<Measurement> parse_measurements(
    RunContext& run, const QString& field_name, std::span<const QVariant> cells,
    std::optional<QChar> decimal_separator = {});

/// True if `text` is a number or a non-detect, with either decimal separator.
[[nodiscard]] bool is_measurement(const QString& text);

/// Reports that `cell` was replaced by `measurement`, if that is censored.
void report_censoring(RunContext& run, const QVariant& point_id, const QString& field_name,
                      const QVariant& cell, const Measurement& measurement);

/// Returns the trimmed text of `cell`, which is empty for NULL. A number has no exponent.
[[nodiscard]] QString format_cell(const QVariant& cell);

}  // namespace wayfield::estimate
