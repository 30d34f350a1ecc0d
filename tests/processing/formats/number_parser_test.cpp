#include "processing/formats/number_parser.h"

#include "core/base/errors.h"
#include "processing/formats/quantity_parser.h"
#include "tests/catch.h"

namespace wayfield {

TEST_CASE("parse_localized_number accepts digit grouping and a Unicode minus", "[formats]") {
  CHECK(parse_localized_number("1,234.5", '.') == 1234.5);
  CHECK(parse_localized_number("1.234,5", ',') == 1234.5);
  CHECK(parse_localized_number("1'234'567", '.') == 1234567.0);
  CHECK(parse_localized_number("−1 234,5", ',') == -1234.5);
}

TEST_CASE("parse_localized_number rejects malformed and non-finite values", "[formats]") {
  const QString text = GENERATE(as<QString>(), "", "12,34", "1.2.3", "51O", "nan", "inf");
  CHECK_FALSE(parse_localized_number(text, '.').has_value());
}

TEST_CASE("DecimalSeparatorDetector uses the first unambiguous value", "[formats]") {
  DecimalSeparatorDetector detector(';');
  detector.add_value("7", 1);
  detector.add_value("1.234", 2);
  CHECK_THROWS_AS(detector.get_separator("INPUT"), core::Error);
  detector.add_value("<2,5", 3);
  CHECK(detector.get_separator("INPUT") == QChar(','));

  DecimalSeparatorDetector csv_detector(',');
  csv_detector.add_value("1.234", 1);
  CHECK(csv_detector.get_separator("INPUT") == QChar('.'));
}

TEST_CASE("parse_direction reads a bearing in every notation", "[formats]") {
  const QString text =
      GENERATE(as<QString>(), "S 44°30'36\" E", "S44°30′36″E", "s 44-30-36 e", "S44d30m36sE",
               "S 44 30 36 E", "S44:30:36E", "S. 44º 30’ 36” E.", "S 44^30'36'' E",
               "S44%%d30'36\"E", "S 44.51 E", "S 44,51° E", "S443036E", "S 44.30.36 E",
               "SE 44 30 36", "44°30.6' SE", "South 44 degrees, 30 minutes, 36 seconds East",
               "\"S 44°30'36\" E\"", "135.49", "135°29'24\"", "Az 135-29-24", "150.544444444g");
  CAPTURE(text.toStdString());
  CHECK(parse_direction(text, AngleFormat::decimal_degrees).value_or(0) ==
        Approx(135.49).margin(1e-8).epsilon(0));
}

TEST_CASE("parse_direction distinguishes quadrants and angle formats", "[formats]") {
  const auto parse = [](const QString& text, AngleFormat format = AngleFormat::decimal_degrees) {
    return parse_direction(text, format).value_or(-1);
  };
  CHECK(parse("N 10 E") == 10);
  CHECK(parse("S 10 W") == 190);
  CHECK(parse("N 10½° W") == 349.5);
  CHECK(parse("due West") == 270);
  CHECK(parse("N 44.3036 E", AngleFormat::packed_dms) == Approx(44.51));
  CHECK(parse("44.3", AngleFormat::packed_dms) == 44.5);
  CHECK(parse("300", AngleFormat::gon) == 270);
  for (const char* text :
       {"N 91 E", "N 45 60 00 E", "E 45 N", "N 45", "361", "-5", "N 4.5 30 E", ""}) {
    CAPTURE(text);
    CHECK(parse(text) == -1);
  }
}

TEST_CASE("parse_geographic_coordinate applies the hemisphere of its axis", "[formats]") {
  const auto parse = [](const QString& text) {
    return parse_geographic_coordinate(text, GeographicAxis::latitude).value_or(999);
  };
  for (const char* text : {"-0.51", "0,510 S", "S0.51", "-0°30'36\"", "0 30 36 S", "0d30m36sS",
                           "S 00° 30.6'", "−0:30:36"}) {
    CAPTURE(text);
    CHECK(parse(text) == Approx(-0.51));
  }
  CHECK(parse("0d30m36s") == Approx(0.51));
  for (const char* text : {"0.51W", "-0.51N", "N0.51S", "0°61'", "north"}) {
    CAPTURE(text);
    CHECK(parse(text) == 999);
  }
}

TEST_CASE("find_length_unit reads the unit in a column name", "[formats]") {
  CHECK(find_length_unit("Elev (ft NAVD88)") == 0.3048);
  CHECK(find_length_unit("easting_usft") == 1200.0 / 3937);
  CHECK(find_length_unit("Northing, m") == 1.0);
  CHECK(find_length_unit("Distance [chain]") == 66 * 0.3048);
  for (const char* name : {"x_pole", "Nine Mile grid", "Easting (UTM)", "x_mean", "m"}) {
    CAPTURE(name);
    CHECK_FALSE(find_length_unit(name).has_value());
  }
}

TEST_CASE("parse_length sums terms in the unit of the first", "[formats]") {
  const auto parse_meters = [](const QString& text) {
    const Length length = parse_length(text, '.').value_or(Length{-1, 1});
    return length.value * length.meters_per_unit.value_or(1);
  };
  CHECK(parse_meters("1,200.5 ft.") == Approx(1200.5 * 0.3048));
  CHECK(parse_meters("10'-6\"") == Approx(10.5 * 0.3048));
  CHECK(parse_meters("2 chains and 50 links") == Approx(165 * 0.3048));
  CHECK(parse_meters("3937 US survey feet") == Approx(1200).epsilon(1e-12));
  CHECK(parse_meters("12 varas") == -1);
  CHECK(parse_meters("12 m 40 m") == -1);
}

}  // namespace wayfield
