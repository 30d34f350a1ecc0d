#include "processing/formats/isoxml_writer.h"

#include <QXmlStreamWriter>
#include <cmath>
#include <initializer_list>
#include <utility>

namespace wayfield {
namespace {

// The enumerations of ISO11783_Common_V4-3.xsd.
constexpr const char* kPolygonBoundary = "1";
constexpr const char* kPolygonObstacle = "6";
constexpr const char* kLineExterior = "1";
constexpr const char* kLineInterior = "2";
constexpr const char* kLineGuidance = "5";
constexpr const char* kPointOther = "2";
constexpr const char* kPointReferenceA = "6";
constexpr const char* kPointReferenceB = "7";
constexpr const char* kPointGuidance = "9";
constexpr const char* kPatternAb = "1";
constexpr const char* kPatternCurve = "3";
constexpr const char* kBothDirections = "1";  ///< For propagation and for extension.
constexpr const char* kNoDirection = "4";
constexpr const char* kGnssDesktopGenerated = "16";
constexpr const char* kTaskPlanned = "1";
constexpr const char* kOriginFmis = "1";

class IsoXmlWriter {
 public:
  IsoXmlWriter(QIODevice& device, const CancellationCheck& check_cancellation)
      : xml_(&device), check_cancellation_(check_cancellation) {}

  void write_document(std::span<const IsoXmlField> fields) {
    xml_.setAutoFormatting(true);
    xml_.setAutoFormattingIndent(1);
    xml_.writeStartDocument();
    start_element("ISO11783_TaskData", {{"VersionMajor", "4"},
                                        {"VersionMinor", "3"},
                                        {"ManagementSoftwareManufacturer", "Wayfield"},
                                        {"ManagementSoftwareVersion", WAYFIELD_VERSION},
                                        {"DataTransferOrigin", kOriginFmis}});
    // Some terminals list only the fields that have a customer, a farm and a task.
    write_element("CTR", {{"A", "CTR1"}, {"B", "Wayfield"}});
    write_element("FRM", {{"A", "FRM1"}, {"B", "Wayfield"}, {"I", "CTR1"}});
    for (int field_number = 0; const IsoXmlField& field : fields) {
      write_field(field, "PFD" + QString::number(++field_number));
    }
    for (int field_number = 0; const IsoXmlField& field : fields) {
      const QString number = QString::number(++field_number);
      write_element("TSK", {{"A", "TSK" + number},
                            {"B", field.name},
                            {"C", "CTR1"},
                            {"D", "FRM1"},
                            {"E", "PFD" + number},
                            {"G", kTaskPlanned}});
    }
    xml_.writeEndDocument();
  }

 private:
  using AttributeList = std::initializer_list<std::pair<const char*, QString>>;

  void start_element(const char* element_name, AttributeList attributes) {
    xml_.writeStartElement(element_name);
    for (const auto& [name, value] : attributes) xml_.writeAttribute(name, value);
  }

  void write_element(const char* element_name, AttributeList attributes) {
    start_element(element_name, attributes);
    xml_.writeEndElement();
  }

  void write_point(const char* type, core::Point position) {
    constexpr int kMaxDecimalCount = 9;
    check_cancellation_();
    write_element("PNT",
                  {{"A", type},
                   {"C", QString::number(position.y, 'f', kMaxDecimalCount)},
                   {"D", QString::number(std::remainder(position.x, 360), 'f', kMaxDecimalCount)}});
  }

  void write_polygon(const char* type, std::span<const core::Ring> rings) {
    start_element("PLN", {{"A", type}});
    for (const core::Ring& ring : rings) {
      start_element("LSG", {{"A", &ring == rings.data() ? kLineExterior : kLineInterior}});
      for (const core::Point vertex : ring) write_point(kPointOther, vertex);
      write_point(kPointOther, ring.front());
      xml_.writeEndElement();
    }
    xml_.writeEndElement();
  }

  /// Each pattern has its own group, since AgOpenGPS reads only the first pattern of a group.
  void write_guidance_line(const IsoXmlGuidanceLine& guidance, std::optional<double> width_m) {
    const QString number = QString::number(++guidance_line_count_);
    const char* const directions = guidance.is_propagated ? kBothDirections : kNoDirection;
    const core::Polyline& line = guidance.line;
    start_element("GGP", {{"A", "GGP" + number}, {"B", guidance.name}});
    start_element("GPN", {{"A", "GPN" + number},
                          {"B", guidance.name},
                          {"C", line.size() == 2 ? kPatternAb : kPatternCurve},
                          {"E", directions},
                          {"F", directions},
                          {"I", kGnssDesktopGenerated}});
    start_element("LSG", {{"A", kLineGuidance}});
    if (width_m) xml_.writeAttribute("C", QString::number(*width_m * 1000, 'f', 0));
    write_point(kPointReferenceA, line.front());
    for (std::size_t i = 1; i + 1 < line.size(); ++i) write_point(kPointGuidance, line[i]);
    write_point(kPointReferenceB, line.back());
    xml_.writeEndElement();
    xml_.writeEndElement();
    xml_.writeEndElement();
  }

  void write_field(const IsoXmlField& field, const QString& id) {
    start_element("PFD", {{"A", id},
                          {"C", field.name},
                          {"D", QString::number(field.area_m2, 'f', 0)},
                          {"E", "CTR1"},
                          {"F", "FRM1"}});
    for (const core::Polygon& polygon : field.boundary) {
      write_polygon(kPolygonBoundary, polygon.rings);
    }
    // AgOpenGPS ignores interior rings, so each is repeated as an obstacle.
    for (const core::Polygon& polygon : field.boundary) {
      for (std::size_t i = 1; i < polygon.rings.size(); ++i) {
        write_polygon(kPolygonObstacle, std::span(polygon.rings).subspan(i, 1));
      }
    }
    for (const IsoXmlGuidanceLine& guidance : field.guidance_lines) {
      write_guidance_line(guidance, field.swath_width_m);
    }
    xml_.writeEndElement();
  }

  QXmlStreamWriter xml_;
  const CancellationCheck& check_cancellation_;
  int guidance_line_count_ = 0;
};

}  // namespace

void write_isoxml(std::span<const IsoXmlField> fields, QIODevice& device,
                  const CancellationCheck& check_cancellation) {
  IsoXmlWriter(device, check_cancellation).write_document(fields);
}

}  // namespace wayfield
