// Parses lengths with their units, and angles in the notations of surveying and navigation.
#pragma once

#include <QString>
#include <cmath>
#include <optional>

namespace wayfield {

/// A case-insensitive regular expression that matches every name that parse_length_unit() accepts.
[[nodiscard]] const QString& get_length_unit_pattern();

/// Returns the meters per unit of a name such as "m", "(ft)" or "US survey feet". A foot without a
/// qualifier is the international foot.
[[nodiscard]] std::optional<double> parse_length_unit(const QString& name);

/// Returns the meters per unit that a name such as "Easting (ft)" or "elev_m" declares.
[[nodiscard]] std::optional<double> find_length_unit(const QString& column_name);

/// True also for the international and the US survey foot, since files say "foot" for both.
[[nodiscard]] inline bool is_same_length_unit(double first_m, double second_m) {
  return std::abs(first_m / second_m - 1) <= 1e-5;
}

/// Returns the factor that converts between two units, which is 1 if is_same_length_unit().
[[nodiscard]] inline double compute_unit_scale(double source_unit_m, double target_unit_m) {
  return is_same_length_unit(source_unit_m, target_unit_m) ? 1 : source_unit_m / target_unit_m;
}

struct Length {
  double value;
  std::optional<double> meters_per_unit;  ///< Absent for a bare number.
};

/// Parses a number with an optional unit. A sum such as 200' 6" has the unit of its first term.
[[nodiscard]] std::optional<Length> parse_length(const QString& text, QChar decimal_separator);

enum class GeographicAxis { longitude, latitude };

/// Parses decimal degrees, or degrees, minutes and seconds, with a sign or a hemisphere letter of
/// `axis`. Does not check the range.
[[nodiscard]] std::optional<double> parse_geographic_coordinate(const QString& text,
                                                                GeographicAxis axis);

/// The meaning of an angle that is a bare number. In `packed_dms`, 45.3015 is 45°30'15".
enum class AngleFormat { decimal_degrees, packed_dms, gon };

/// Parses a quadrant bearing (N 45°30' E), a cardinal direction or an azimuth. Returns degrees
/// clockwise from north, from 0 to 360.
[[nodiscard]] std::optional<double> parse_direction(const QString& text, AngleFormat format);

}  // namespace wayfield
