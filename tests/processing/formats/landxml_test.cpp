#include "processing/formats/landxml.h"

#include <QBuffer>

#include "core/base/errors.h"
#include "processing/formats/landxml_geometry.h"
#include "tests/catch.h"
#include "tests/processing/support/qgis_fixture.h"

namespace wayfield {
namespace {

LandXmlDocument parse_xml(QByteArray xml) {
  QBuffer buffer(&xml);
  buffer.open(QIODevice::ReadOnly);
  return parse_landxml(buffer, {}, [] {});
}

}  // namespace

TEST_CASE_METHOD(testing::QgisFixture,
                 "parse_landxml resolves point references and returns errors per parcel",
                 "[formats]") {
  const LandXmlDocument document = parse_xml(R"(<LandXML>
    <Units><Imperial linearUnit="foot" areaUnit="acre"/></Units>
    <Parcel area="2"><CoordGeom><Line><Start pntRef="a"/><End>3 4</End></Line></CoordGeom></Parcel>
    <Parcel><CoordGeom><Spiral/></CoordGeom></Parcel>
    <CgPoint name="a">10 20</CgPoint></LandXML>)");
  CHECK(document.meters_per_unit == 0.3048);
  REQUIRE(document.parcels.size() == 2);
  CHECK(document.square_meters_per_area_unit.value_or(0) == Approx(4046.8564224));
  const LandXmlGeometryBuilder builder(document,
                                       {.meters_per_unit = 0.3048, .arc_tolerance_m = 0.001});
  const core::Polyline expected_line{{20, 10}, {4, 3}};
  CHECK(builder.build_boundary(document.parcels[0]).value().lines.at(0) == expected_line);
  const auto invalid_boundary = builder.build_boundary(document.parcels[1]);
  REQUIRE_FALSE(invalid_boundary.has_value());
  CHECK(invalid_boundary.error().contains("Spiral"));
}

TEST_CASE_METHOD(testing::QgisFixture, "parse_landxml rejects an invalid document", "[formats]") {
  CHECK_THROWS_AS(parse_xml("<kml/>"), core::Error);
  CHECK_THROWS_AS(parse_xml(R"(<LandXML><Metric linearUnit="meter"/><Parcel>)"), core::Error);
}

}  // namespace wayfield
