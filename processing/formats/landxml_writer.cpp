#include "processing/formats/landxml_writer.h"

#include <qgscoordinatereferencesystem.h>

#include <QDateTime>
#include <QXmlStreamWriter>
#include <algorithm>
#include <cmath>

#include "processing/support/messages.h"

namespace wayfield {
namespace {

struct LandXmlOutputUnit {
  const char* epsg_name;
  const char* linear_unit;
  bool is_metric;
  double units_per_base_unit;  ///< Areas are in square meters or square feet.
};

const LandXmlOutputUnit& find_output_unit(const Crs& crs) {
  static constexpr std::array<LandXmlOutputUnit, 6> kOutputUnits{
      {{"metre", "meter", true, 1},
       {"centimetre", "centimeter", true, 100},
       {"millimetre", "millimeter", true, 1000},
       {"foot", "foot", false, 1},
       {"US survey foot", "USSurveyFoot", false, 1},
       {"inch", "inch", false, 12}}};
  const QString name = get_unit_name(crs.meters_per_unit());
  const auto* const unit = std::ranges::find_if(
      kOutputUnits, [&](const LandXmlOutputUnit& entry) { return name == entry.epsg_name; });
  if (unit == kOutputUnits.end()) {
    throw_error(
        "LandXML has no unit of %1 m, as %2 has. Set OUTPUT_CRS to a CRS in meters or feet.",
        crs.meters_per_unit(), crs.name());
  }
  return *unit;
}

class LandXmlWriter {
 public:
  LandXmlWriter(const LandXmlContent& content, QIODevice& device,
                const CancellationCheck& check_cancellation)
      : content_(content),
        unit_(find_output_unit(content.crs)),
        xml_(&device),
        check_cancellation_(check_cancellation) {}

  void write_document() {
    const QDateTime now = QDateTime::currentDateTime();
    xml_.setAutoFormatting(true);
    xml_.setAutoFormattingIndent(1);
    xml_.writeStartDocument();
    xml_.writeStartElement("LandXML");
    xml_.writeDefaultNamespace("http://www.landxml.org/schema/LandXML-1.2");
    xml_.writeAttribute("version", "1.2");
    xml_.writeAttribute("date", now.date().toString(Qt::ISODate));
    xml_.writeAttribute("time", now.time().toString(Qt::ISODate));
    write_units();
    if (content_.crs.is_georeferenced()) write_coordinate_system();
    xml_.writeEmptyElement("Application");
    xml_.writeAttribute("name", "Wayfield");
    xml_.writeAttribute("version", WAYFIELD_VERSION);
    write_collection("CgPoints", content_.points);
    write_collection("Parcels", content_.parcels);
    write_collection("PlanFeatures", content_.lines);
    write_collection("Surfaces", content_.surfaces);
    xml_.writeEndDocument();
  }

 private:
  static QString format_number(double value) { return QString::number(value, 'f', 6); }

  void write_position(const core::ElevationPoint& position) {
    check_cancellation_();
    QString text = format_number(position.point.y) + ' ' + format_number(position.point.x);
    if (std::isfinite(position.z)) text += ' ' + format_number(position.z);
    xml_.writeCharacters(text);
  }

  void write_units() {
    xml_.writeStartElement("Units");
    xml_.writeEmptyElement(unit_.is_metric ? "Metric" : "Imperial");
    xml_.writeAttribute("linearUnit", unit_.linear_unit);
    xml_.writeAttribute("areaUnit", unit_.is_metric ? "squareMeter" : "squareFoot");
    xml_.writeAttribute("volumeUnit", unit_.is_metric ? "cubicMeter" : "cubicYard");
    xml_.writeAttribute("temperatureUnit", unit_.is_metric ? "celsius" : "fahrenheit");
    xml_.writeAttribute("pressureUnit", unit_.is_metric ? "milliBars" : "inHG");
    if (!unit_.is_metric) xml_.writeAttribute("elevationUnit", "feet");
    xml_.writeEndElement();
  }

  void write_coordinate_system() {
    const QgsCoordinateReferenceSystem& crs = content_.crs.qgis();
    xml_.writeEmptyElement("CoordinateSystem");
    if (!crs.description().isEmpty()) xml_.writeAttribute("desc", crs.description());
    if (crs.authid().startsWith("EPSG:")) {
      xml_.writeAttribute("epsgCode", crs.authid().section(':', 1));
    }
    // Some CRSs have no WKT 1, which older programs expect.
    const QString wkt = crs.toWkt();
    xml_.writeAttribute("ogcWktCode", wkt.isEmpty() ? content_.crs.wkt().simplified() : wkt);
  }

  /// The schema forbids most collections to be empty.
  template <class Item>
  void write_collection(const char* element_name, const std::vector<Item>& items) {
    if (items.empty()) return;
    xml_.writeStartElement(element_name);
    for (const Item& item : items) write_item(item);
    xml_.writeEndElement();
  }

  void start_named_element(const char* element_name, const QString& name,
                           const QString& description = {}) {
    xml_.writeStartElement(element_name);
    xml_.writeAttribute("name", name);
    if (!description.isEmpty()) xml_.writeAttribute("desc", description);
  }

  void write_item(const LandXmlContent::Point& point) {
    start_named_element("CgPoint", point.name, point.description);
    // Data collectors read the description from `code`.
    if (!point.description.isEmpty()) xml_.writeAttribute("code", point.description);
    write_position(point.position);
    xml_.writeEndElement();
  }

  void write_segment(const core::ElevationPoint& start, const core::ElevationPoint& end) {
    xml_.writeStartElement("Line");
    for (const auto& [element_name, position] : {std::pair{"Start", start}, {"End", end}}) {
      xml_.writeStartElement(element_name);
      write_position(position);
      xml_.writeEndElement();
    }
    xml_.writeEndElement();
  }

  void write_area(double area) {
    xml_.writeAttribute("area", format_number(area / std::pow(unit_.units_per_base_unit, 2)));
  }

  /// LandXML has no element for a hole, so each is a further ring in the CoordGeom.
  void write_rings(const core::Polygon& polygon) {
    xml_.writeStartElement("CoordGeom");
    for (const core::Ring& ring : polygon.rings) {
      for (std::size_t i = 0; i < ring.size(); ++i) {
        const core::Segment edge = core::get_edge(ring, i);
        write_segment({edge.from, NAN}, {edge.to, NAN});
      }
    }
    xml_.writeEndElement();
  }

  void write_item(const LandXmlContent::Parcel& parcel) {
    start_named_element("Parcel", parcel.name, parcel.description);
    write_area(core::area(parcel.polygons));
    if (parcel.polygons.size() == 1) {
      write_rings(parcel.polygons.front());
    } else {
      xml_.writeAttribute("parcelType", "Multipart");
      xml_.writeStartElement("Parcels");
      for (int part_number = 0; const core::Polygon& polygon : parcel.polygons) {
        start_named_element("Parcel", parcel.name + " part " + QString::number(++part_number));
        write_area(core::area(polygon));
        xml_.writeAttribute("parcelType", "Part");
        write_rings(polygon);
        xml_.writeEndElement();
      }
      xml_.writeEndElement();
    }
    xml_.writeEndElement();
  }

  void write_item(const LandXmlContent::Line& line) {
    start_named_element("PlanFeature", line.name, line.description);
    xml_.writeStartElement("CoordGeom");
    for (std::size_t i = 1; i < line.vertices.size(); ++i) {
      write_segment(line.vertices[i - 1], line.vertices[i]);
    }
    xml_.writeEndElement();
    xml_.writeEndElement();
  }

  void write_item(const LandXmlContent::Surface& surface) {
    start_named_element("Surface", surface.name);
    xml_.writeStartElement("Definition");
    xml_.writeAttribute("surfType", "TIN");
    xml_.writeStartElement("Pnts");
    for (std::size_t index = 0; index < surface.vertices.size(); ++index) {
      xml_.writeStartElement("P");
      xml_.writeAttribute("id", QString::number(index + 1));
      write_position(surface.vertices[index]);
      xml_.writeEndElement();
    }
    xml_.writeEndElement();
    xml_.writeStartElement("Faces");
    for (const auto& [first, second, third] : surface.faces) {
      check_cancellation_();
      xml_.writeTextElement("F", QString::number(first + 1) + ' ' + QString::number(second + 1) +
                                     ' ' + QString::number(third + 1));
    }
    xml_.writeEndElement();
    xml_.writeEndElement();
    xml_.writeEndElement();
  }

  const LandXmlContent& content_;
  const LandXmlOutputUnit& unit_;
  QXmlStreamWriter xml_;
  const CancellationCheck& check_cancellation_;
};

}  // namespace

void write_landxml(const LandXmlContent& content, QIODevice& device,
                   const CancellationCheck& check_cancellation) {
  LandXmlWriter(content, device, check_cancellation).write_document();
}

}  // namespace wayfield
