#include "processing/formats/point_file.h"

#include <string>
#include <vector>

#include "core/base/errors.h"
#include "core/base/random.h"
#include "tests/catch.h"
#include "tests/processing/formats/text_fixtures.h"

namespace wayfield {
namespace {

/// Returns "x y" or "x y z" for each valid row and "invalid" for any other, joined by "; ".
std::string describe_points(const QByteArray& text, const PointFileOptions& options = {}) {
  const PointFile file(testing::make_text_input(text), options);
  TableReader reader = file.create_reader();
  QStringList descriptions;
  while (const std::optional<TableRow> row = reader.read_row()) {
    const auto coordinates = file.parse_row(*row);
    if (!coordinates) {
      descriptions << "invalid";
      continue;
    }
    descriptions << QString("%1 %2").arg(coordinates->point.x).arg(coordinates->point.y);
    if (coordinates->z) descriptions.back() += QString(" %1").arg(coordinates->z->value);
  }
  return descriptions.join("; ").toStdString();
}

}  // namespace

TEST_CASE("PointFile matches a whitespace-delimited header to its columns", "[formats]") {
  const QByteArray text = GENERATE(
      as<QByteArray>(), "Point ID E N H\nP1 100 200 5\nP2 110 210 6",
      "Point ID E N H Description\nP1 100 200 5 iron pin\nP2 110 210 6",
      "Pt Easting (m) Northing (m) Elev [m]\n1 100 200 5\n2 110 210 6",
      "Name of point   Code    E     N   H\nBM 1            pin   100   200   5\n"
      "2                     110   210   6",
      "Pt\t\tE\tN\tH\n1\t100\t200\t5\n2\t110\t210\t6", "# x y z\n100 200 5\n110 210 6",
      "Point\u00A0ID\u00A0E\u00A0N\u00A0H\nP1 100 200\u00A05\nP2 110 210 6",
      "#   E    N    H  Code\n1  100  200  5\n2  110  210  6",
      "Easting and Northing of the site\n\nNr Northing Easting Z\n1 200 100 5\n2 210 110 6",
      "Columns: Pt, E, N\nPt E N H\n1 100,0 200,0 5,0\n2 110,0 210,0 6,0");
  CAPTURE(text.toStdString());
  CHECK(describe_points(text) == "100 200 5; 110 210 6");
}

TEST_CASE("PointFile rejects a header that it cannot match to the rows", "[formats]") {
  const QByteArray text = GENERATE(
      as<QByteArray>(), "Foo Bar E N H\nP1 100 200 5", "Foo Bar E N H Code\nP1 100 200 5 iron pin",
      "Pt Code E N H\n1 a 100 200 5\n2 110 210 6", "x,y\n1,100,200\n2,110,210", "1,100,200");
  CAPTURE(text.toStdString());
  CHECK_THROWS_AS(describe_points(text), core::Error);
}

TEST_CASE("PointFile reads random aligned tables with blank and multi-word cells", "[formats]") {
  core::RandomGenerator random(core::Seed(1));
  const auto choose = [&](const QStringList& options) {
    return options[static_cast<int>(random.uniform_index(options.size()))];
  };
  for (int trial = 0; trial < 40; ++trial) {
    const int width = (trial % 2 == 0 ? 1 : -1) * (18 + static_cast<int>(random.uniform_index(6)));
    const auto format_line = [&](const QStringList& cells) {
      QString line;
      for (const QString& cell : cells) line += QString("%1").arg(cell, width);
      return line.toUtf8() + '\n';
    };
    QByteArray text =
        format_line({choose({"Point ID", "Name of point", "Nr"}), choose({"Code", "Feature type"}),
                     "Northing (m)", "Easting (m)", "H", "Remark"});
    QStringList expected;
    for (int index = 0; index < 5; ++index) {
      const QString x = QString::number(1000 + random.uniform_index(1000));
      const QString y = QString::number(5000 + random.uniform_index(1000));
      const QString z = choose({"", "7.5"});
      text += format_line({choose({"12", "BM 1", ""}), choose({"", "30", "iron pin"}), y, x, z,
                           choose({"", "6", "6 m oak"})});
      expected << QStringList{x, y, z}.join(' ').trimmed();
    }
    CAPTURE(text.toStdString());
    CHECK(describe_points(text) == expected.join("; ").toStdString());
  }
}

TEST_CASE("PointFile maps each table of an export by its own header", "[formats]") {
  const QByteArray text =
      "Pt,E,N\n1,100,200\n\nObservations\nPt,Hz,V\n1,73.1,90.2\n2,74.1,90.3\n\nPoints\n------\n"
      "Northing,Easting,Pt\n210,110,2\n";
  CHECK(describe_points(text) == "100 200; 110 210");
  const PointFile file(testing::make_text_input(text), {});
  REQUIRE(file.summary().layout.skipped_lines.size() == 1);
  CHECK(file.summary().layout.skipped_lines[0].line_number == 5);
  CHECK(file.summary().layout.skipped_lines[0].row_count == 2);
}

TEST_CASE("PointFile returns an error for each invalid row except comments", "[formats]") {
  CHECK(describe_points("x;y;z\n1,5;2;3\n# note\nn/a;2\n4;5\nB;;") ==
        "1.5 2 3; invalid; 4 5; invalid");
}

TEST_CASE("PointFile detects the delimiter despite decimal commas", "[formats]") {
  const char delimiter = GENERATE('\t', ';', '|', ' ');
  const QByteArray text = QByteArray("1_200,5_300,5\r\n2_210,5_310,5\r").replace('_', delimiter);
  CHECK(describe_points(text, {.columns = {.column_codes = "PEN"}}) == "200.5 300.5; 210.5 310.5");
}

TEST_CASE("PointFile follows column codes or field names", "[formats]") {
  CHECK(describe_points("Nr,HW,RW\n1,2,3", {.columns = {.column_codes = "PNE"}}) == "3 2");
  CHECK(describe_points("a,b\n1,2", {.columns = {.east_field = "B", .north_field = "A"}}) == "2 1");
  CHECK(describe_points("X (North),Y (East)\n1,2") == "2 1");
  CHECK_THROWS_AS(describe_points("1,2,3", {.columns = {.column_codes = "NNE"}}), core::Error);
  CHECK_THROWS_AS(describe_points("north,east\n1,2", {.columns = {.column_codes = "EN"}}),
                  core::Error);
}

TEST_CASE("PointFile requires the decimal separator for ambiguous values", "[formats]") {
  const QByteArray text = "x;y\n500,250;600,125";
  CHECK_THROWS_AS(describe_points(text), core::Error);
  CHECK(describe_points(text, {.decimal_separator = QChar(',')}) == "500.25 600.125");
}

TEST_CASE("PointFile keeps identifiers as text and ignores null tokens", "[formats]") {
  const PointFile file(testing::make_text_input("x,y,a,count,depth,b,c,lot\n"
                                                "1,2,007,3,0.5,1.1,12E3,4.1\n"
                                                "3,4,8,n/a,2e-3,1.10,7,4.2"),
                       {});
  std::vector<QMetaType::Type> types;
  for (const FieldDefinition& field : file.summary().fields) types.push_back(field.type);
  CHECK(types == std::vector{QMetaType::Double, QMetaType::Double, QMetaType::QString,
                             QMetaType::LongLong, QMetaType::Double, QMetaType::QString,
                             QMetaType::QString, QMetaType::QString});
}

}  // namespace wayfield
