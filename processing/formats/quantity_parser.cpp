#include "processing/formats/quantity_parser.h"

#include <QRegularExpression>
#include <QStringList>
#include <array>
#include <vector>

#include "processing/crs/crs.h"
#include "processing/formats/number_parser.h"

namespace wayfield {
namespace {

struct LengthUnitName {
  const char* pattern;
  double meters_per_unit;
};

/// A name precedes any other name that is its prefix. Chains, links and rods are Gunter's.
constexpr std::array kLengthUnitNames{
    LengthUnitName{R"(u\.?s\.?[ _-]?(?:survey[ _-]?)?(?:feet|foot|ft)|survey[ _-]?(?:feet|foot|ft))"
                   R"(|(?:feet|foot|ft)[ _-]?us|sft)",
                   kMetersPerUsFoot},
    LengthUnitName{R"((?:international|intl?\.?)[ _-]?(?:feet|foot|ft)|feet|foot|i?ft)",
                   kMetersPerFoot},
    LengthUnitName{"millimet(?:er|re)s?|mm", 0.001},
    LengthUnitName{"centimet(?:er|re)s?|cm", 0.01},
    LengthUnitName{"kilomet(?:er|re)s?|km", 1000},
    LengthUnitName{"miles?", 5280 * kMetersPerFoot},
    LengthUnitName{"met(?:er|re)s?|m", 1},
    LengthUnitName{R"(inch(?:es)?|["”″]|'')", kMetersPerFoot / 12},
    LengthUnitName{"['’′]", kMetersPerFoot},
    LengthUnitName{"yards?|yds?", 3 * kMetersPerFoot},
    LengthUnitName{"chains?|chs?", 66 * kMetersPerFoot},
    LengthUnitName{"links?|lks?", 0.66 * kMetersPerFoot},
    LengthUnitName{"rods?|poles?|perch(?:es)?", 16.5 * kMetersPerFoot}};

QRegularExpression compile_anchored_pattern(const QString& pattern) {
  return QRegularExpression(QRegularExpression::anchoredPattern(pattern),
                            QRegularExpression::CaseInsensitiveOption);
}

double parse_angle_component(QString text) { return text.replace(',', '.').toDouble(); }

std::optional<double> combine_sexagesimal(double degrees, double minutes, double seconds) {
  // Rounding can give 60 seconds.
  if (minutes >= 60 || seconds > 60) return std::nullopt;
  return degrees + minutes / 60 + seconds / 3600;
}

std::optional<double> parse_bare_angle(const QString& integer_part, const QString& fraction,
                                       AngleFormat format) {
  const double number = (integer_part + '.' + fraction + '0').toDouble();
  if (format == AngleFormat::decimal_degrees) return number;
  if (format == AngleFormat::gon) return number * 360 / 400;
  const QString digits = fraction.leftJustified(5, '0');
  return combine_sexagesimal(integer_part.toDouble(), digits.left(2).toDouble(),
                             digits.mid(2).insert(2, '.').toDouble());
}

/// Returns the degrees of an angle without a sign.
std::optional<double> parse_unsigned_angle(QString text, AngleFormat format) {
  static const QRegularExpression half_pattern(R"(\s*(½|\b1/2))");
  static const QRegularExpression quarter_pattern(R"(\s*(¼|\b1/4))");
  static const QRegularExpression three_quarters_pattern(R"(\s*(¾|\b3/4))");
  text = text.replace(half_pattern, ".5")
             .replace(quarter_pattern, ".25")
             .replace(three_quarters_pattern, ".75")
             .simplified();

  static const QRegularExpression bare_pattern =
      compile_anchored_pattern(R"((\d+)(?:[.,](\d+))? ?(g|gons?|grads?)?)");
  if (const auto match = bare_pattern.match(text); match.hasMatch()) {
    return parse_bare_angle(match.captured(1), match.captured(2),
                            match.captured(3).isEmpty() ? format : AngleFormat::gon);
  }
  // Only the last component can have a fraction.
  static const QRegularExpression sexagesimal_pattern =
      compile_anchored_pattern(QString(R"(%1 ?(?:[°º˚^*o]|%%d|degrees?|deg\.?|d)?)"
                                       R"((?:%2%1 ?(?:['’‘′´`]|minutes?|mins?\.?|m)?)"
                                       R"((?:%2%1 ?(?:["”“″]|['’′´`]{2}|seconds?|secs?\.?|s)?)?)?)")
                                   .arg(R"((\d++(?:[.,]\d++(?!.*\d))?))", "(?:, |[ :–-]*)"));
  static const QRegularExpression dotted_pattern =
      compile_anchored_pattern(R"((\d+)\.(\d\d)\.(\d\d(?:[.,]\d+)?))");
  auto match = sexagesimal_pattern.match(text);
  if (!match.hasMatch()) match = dotted_pattern.match(text);
  if (!match.hasMatch()) return std::nullopt;
  return combine_sexagesimal(parse_angle_component(match.captured(1)),
                             parse_angle_component(match.captured(2)),
                             parse_angle_component(match.captured(3)));
}

std::optional<double> parse_quadrant_bearing(const QRegularExpressionMatch& match,
                                             AngleFormat format) {
  static const QRegularExpression ddmmss_pattern(R"(^(\d\d)(\d\d)(\d\d)$)");
  const std::optional<double> angle =
      parse_unsigned_angle(match.captured("angle").replace(ddmmss_pattern, R"(\1 \2 \3)"), format);
  if (!angle || *angle > 90) return std::nullopt;
  const double eastern_azimuth =
      match.captured("meridian").startsWith('n', Qt::CaseInsensitive) ? *angle : 180 - *angle;
  return match.captured("side").startsWith('e', Qt::CaseInsensitive) ? eastern_azimuth
                                                                     : 360 - eastern_azimuth;
}

}  // namespace

const QString& get_length_unit_pattern() {
  static const QString pattern = [] {
    QStringList alternatives;
    for (const LengthUnitName& unit : kLengthUnitNames) alternatives << unit.pattern;
    return "(?:" + alternatives.join('|') + ")";
  }();
  return pattern;
}

std::optional<double> parse_length_unit(const QString& name) {
  static const std::vector<QRegularExpression> patterns = [] {
    std::vector<QRegularExpression> compiled_patterns;
    compiled_patterns.reserve(kLengthUnitNames.size());
    for (const LengthUnitName& unit : kLengthUnitNames) {
      compiled_patterns.push_back(
          compile_anchored_pattern(QString(R"([(\[]? ?(?:%1)\.? ?[)\]]?)").arg(unit.pattern)));
    }
    return compiled_patterns;
  }();
  const QString simplified_name = name.simplified();
  for (std::size_t index = 0; index < patterns.size(); ++index) {
    if (simplified_name.contains(patterns[index])) return kLengthUnitNames[index].meters_per_unit;
  }
  return std::nullopt;
}

std::optional<double> find_length_unit(const QString& column_name) {
  // Outside brackets, a singular such as that in "x_pole" or "Nine Mile grid" is not a unit.
  static const QRegularExpression suffix_pattern(
      QString(R"((?:[(\[]\s*|[\s_,/](?!(?:pole|rod|perch|link|chain|ch|yard|mile)(?![a-z]))))"
              R"((%1)\.?(?:$|[\s_)\],]))")
          .arg(get_length_unit_pattern()),
      QRegularExpression::CaseInsensitiveOption);
  const QString name = column_name.normalized(QString::NormalizationForm_KC);
  if (name.endsWith("(in)") || name.endsWith("[in]")) return kMetersPerFoot / 12;
  return parse_length_unit(suffix_pattern.match(name).captured(1));
}

std::optional<Length> parse_length(const QString& text, QChar decimal_separator) {
  if (const auto number = parse_localized_number(text, decimal_separator)) {
    return Length{*number, std::nullopt};
  }
  static const QRegularExpression term_pattern(
      QString(R"(\G([+−-]?[\d.,](?:[\d.,\p{Zs}]*\d)?)\s*(%1)(?![a-z])\.?[\s-]*(?:and\s+)?)")
          .arg(get_length_unit_pattern()),
      QRegularExpression::CaseInsensitiveOption);
  std::optional<Length> sum;
  for (int offset = 0; offset < text.size();) {
    const QRegularExpressionMatch match = term_pattern.match(text, offset);
    const auto value = parse_localized_number(match.captured(1), decimal_separator);
    if (!value) return std::nullopt;
    const double unit_m = parse_length_unit(match.captured(2)).value_or(NAN);
    if (!sum) {
      sum = Length{*value, unit_m};
    } else if (unit_m < *sum->meters_per_unit) {
      sum->value += std::copysign(*value * unit_m / *sum->meters_per_unit, sum->value);
    } else {
      return std::nullopt;
    }
    offset = match.capturedEnd();
  }
  return sum;
}

std::optional<double> parse_geographic_coordinate(const QString& text, GeographicAxis axis) {
  for (const char separator : {'.', ','}) {
    // A longitude or latitude has no digit groups: 50,750 is not 50750.
    if (text.contains(separator == '.' ? ',' : '.') || text.contains(' ')) continue;
    if (const auto number = parse_localized_number(text, separator)) return number;
  }
  // The s of 50d45m30s marks the seconds.
  static const QRegularExpression pattern =
      compile_anchored_pattern(QString(R"((%1)? ?([+−-])? ?(\d.*?m ?[\d.,]+(?-i:s)|\d.*?) ?(%1)?)")
                                   .arg("north|south|east|west|[nsew]"));
  const QRegularExpressionMatch match = pattern.match(text.simplified());
  const std::optional<double> degrees =
      parse_unsigned_angle(match.captured(3), AngleFormat::decimal_degrees);
  const QString hemisphere = (match.captured(1).left(1) + match.captured(4).left(1)).toUpper();
  const bool has_minus_sign = !match.captured(2).isEmpty() && match.captured(2) != "+";
  const bool is_latitude = axis == GeographicAxis::latitude;
  if (!degrees) return std::nullopt;
  if (hemisphere == (is_latitude ? "S" : "W") || (hemisphere.isEmpty() && has_minus_sign)) {
    return -*degrees;
  }
  const bool is_positive = hemisphere.isEmpty() || hemisphere == (is_latitude ? "N" : "E");
  return is_positive && !has_minus_sign ? degrees : std::nullopt;
}

std::optional<double> parse_direction(const QString& text, AngleFormat format) {
  static const QRegularExpression decoration_pattern(
      R"(^(?:"(?=.*"$))?(?:thence |due |az(?:imuth)?\.? ?)*|(?<=[a-z])[."]$)",
      QRegularExpression::CaseInsensitiveOption);
  const QString direction = text.simplified().remove(decoration_pattern);

  static const std::array quadrant_patterns{
      compile_anchored_pattern(
          R"((?<meridian>north|south|[ns])[ .-]*(?<angle>\d.*?)[ -]*(?<side>east|west|[ew]))"),
      compile_anchored_pattern(R"((?<meridian>[ns])(?<side>[ew]) ?(?<angle>\d.*))"),
      compile_anchored_pattern(R"((?<angle>\d.*?) ?(?<meridian>[ns])(?<side>[ew]))")};
  for (const QRegularExpression& pattern : quadrant_patterns) {
    const QRegularExpressionMatch match = pattern.match(direction);
    if (match.hasMatch()) return parse_quadrant_bearing(match, format);
  }
  static const QRegularExpression cardinal_pattern =
      compile_anchored_pattern("north|east|south|west|[nesw]");
  if (direction.contains(cardinal_pattern)) {
    return 90.0 * QString("NESW").indexOf(direction.front().toUpper());
  }
  const std::optional<double> azimuth = parse_unsigned_angle(direction, format);
  return azimuth && *azimuth <= 360 ? azimuth : std::nullopt;
}

}  // namespace wayfield
