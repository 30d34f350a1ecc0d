#include "processing/formats/landxml.h"

#include <QHash>
#include <QXmlStreamReader>
#include <algorithm>
#include <cmath>
#include <utility>

#include "core/geometry/angle.h"
#include "processing/crs/crs.h"
#include "processing/formats/quantity_parser.h"
#include "processing/support/messages.h"

namespace wayfield {
namespace {

class LandXmlParser {
 public:
  LandXmlParser(QIODevice& byte_stream, const LandXmlOptions& options,
                const CancellationCheck& check_cancellation)
      : xml_(&byte_stream), options_(options), check_cancellation_(check_cancellation) {}

  LandXmlDocument parse_document() {
    if (xml_.readNextStartElement() && !is_element("LandXML")) {
      throw_error("INPUT is not LandXML: the root element is %1.", xml_.name().toString());
    }
    while (!xml_.atEnd()) {
      check_cancellation_();
      if (xml_.readNext() == QXmlStreamReader::StartElement) read_element();
      if (xml_.isEndElement() && is_element("Parcel")) parcel_index_stack_.pop_back();
    }
    if (xml_.hasError()) {
      throw_error("INPUT is not well-formed XML. Line %1: %2", xml_.lineNumber(),
                  xml_.errorString());
    }
    // Units may follow the points.
    for (auto* points : {&document_.cg_points, &document_.other_named_points}) {
      for (LandXmlPoint& point : *points) convert_geographic_units(point);
    }
    for (LandXmlParcel& parcel : document_.parcels) {
      for (CoordGeomElement& element : parcel.boundary_elements) {
        for (auto& [tag_name, point] : element.points) convert_geographic_units(point);
      }
    }
    return std::move(document_);
  }

 private:
  [[nodiscard]] bool is_element(const char* tag_name) const {
    return xml_.name() == QLatin1String(tag_name);
  }

  [[nodiscard]] int get_line_number() const { return static_cast<int>(xml_.lineNumber()); }

  [[nodiscard]] QString get_attribute(const char* name) const {
    return xml_.attributes().value(QLatin1String(name)).trimmed().toString();
  }

  /// Returns nullopt if the attribute is absent or NaN. INF is a number.
  [[nodiscard]] std::optional<double> get_number_attribute(const char* name) const {
    const QString text = get_attribute(name);
    if (text.isEmpty()) return std::nullopt;
    bool is_number = false;
    const double number = text.toLower().toDouble(&is_number);
    if (!is_number) {
      throw_error("INPUT, line %1: %2='%3' is not a number.", xml_.lineNumber(), name, text);
    }
    return std::isnan(number) ? std::nullopt : std::optional(number);
  }

  [[nodiscard]] std::optional<StatedArea> get_area_attribute(const char* name) const {
    const double area = get_number_attribute(name).value_or(0);
    if (area <= 0 || std::isinf(area)) return std::nullopt;
    const QString text = get_attribute(name).toLower();
    const int decimal_count = text.section('e', 0, 0).section('.', 1).size();
    return StatedArea{area, std::pow(10.0, text.section('e', 1).toDouble() - decimal_count)};
  }

  void read_element() {
    if (is_element("Metric") || is_element("Imperial")) {
      read_units();
    } else if (is_element("CoordinateSystem")) {
      read_coordinate_system();
    } else if (is_element("CgPoint")) {
      read_cg_point();
    } else if (is_element("InstrumentPoint") || is_element("TargetPoint") ||
               is_element("BacksightPoint")) {
      if (!get_attribute("name").isEmpty()) add_named_point(read_point());
    } else if (is_element("Parcels") && parcel_index_stack_.empty()) {
      group_state_ = get_attribute("state");
    } else if (is_element("Parcel")) {
      read_parcel_attributes();
    } else if (is_element("CoordGeom") && !parcel_index_stack_.empty()) {
      LandXmlParcel& parcel = document_.parcels[parcel_index_stack_.back()];
      while (xml_.readNextStartElement()) {
        check_cancellation_();
        CoordGeomElement element = read_coord_geom_element();
        if (element.tag_name != "Feature") parcel.boundary_elements.push_back(std::move(element));
      }
    } else if (is_element("Surface")) {
      read_surface();
    } else if (is_element("VolumeGeom")) {
      xml_.skipCurrentElement();
    }
  }

  void read_units() {
    const QString linear_unit = get_attribute("linearUnit");
    document_.meters_per_unit = parse_length_unit(linear_unit);
    if (!document_.meters_per_unit) throw_error("INPUT has an unknown linearUnit: %1", linear_unit);
    const double square_foot_m2 = std::pow(
        document_.meters_per_unit == kMetersPerUsFoot ? kMetersPerUsFoot : kMetersPerFoot, 2);
    const QHash<QString, double> unit_areas_m2{{"squaremillimeter", 1e-6},
                                               {"squarecentimeter", 1e-4},
                                               {"squaremeter", 1},
                                               {"hectare", 1e4},
                                               {"squareinch", square_foot_m2 / 144},
                                               {"squarefoot", square_foot_m2},
                                               {"acre", 43560 * square_foot_m2},
                                               {"squaremiles", 5280.0 * 5280 * square_foot_m2}};
    const auto area_unit = unit_areas_m2.find(get_attribute("areaUnit").toLower());
    if (area_unit != unit_areas_m2.end()) document_.square_meters_per_area_unit = *area_unit;
    latitude_unit_ = get_attribute("latLongAngularUnit").toLower();
    meters_per_height_unit_ = parse_length_unit(get_attribute("elevationUnit"));
  }

  void read_coordinate_system() {
    for (const char* name :
         {"epsgCode", "ogcWktCode", "compoundCoordinateSystemName", "projectedCoordinateSystemName",
          "horizontalCoordinateSystemName", "name", "desc"}) {
      document_.crs_identifiers << get_attribute(name);
    }
    document_.crs_identifiers.removeAll(QString());
    document_.crs_identifiers.removeDuplicates();
  }

  QStringList read_tokens() {
    return xml_.readElementText(QXmlStreamReader::SkipChildElements)
        .simplified()
        .split(' ', Qt::SkipEmptyParts);
  }

  [[nodiscard]] double parse_coordinate(const QString& token) const {
    bool is_number = false;
    const double coordinate = token.toDouble(&is_number);
    if (!is_number || !is_valid_coordinate({coordinate, 0})) {
      throw_error("INPUT, line %1: '%2' is not a valid coordinate.", xml_.lineNumber(), token);
    }
    return coordinate;
  }

  LandXmlPoint read_point() {
    const bool is_center = is_element("Center");
    LandXmlPoint point;
    point.name = get_attribute("name");
    point.description = get_attribute(get_attribute("desc").isEmpty() ? "code" : "desc");
    point.line_number = get_line_number();
    point.referenced_name = get_attribute("pntRef");
    point.ellipsoid_height_m = get_number_attribute("ellipsoidHeight");
    if (const auto longitude = get_number_attribute("longitude")) {
      if (const auto latitude = get_number_attribute("latitude")) {
        point.longitude_latitude = {*longitude, *latitude};
      }
    }
    QStringList tokens = read_tokens();
    if (tokens.size() == 3 && tokens.back().compare("NaN", Qt::CaseInsensitive) == 0) {
      tokens.removeLast();
    }
    std::vector<double> coordinates;
    for (const QString& token : std::as_const(tokens))
      coordinates.push_back(parse_coordinate(token));
    if (coordinates.size() == 2 || coordinates.size() == 3) {
      point.position = {coordinates[1], coordinates[0]};
      if (!is_center) document_.extent.expand_to_include(*point.position);
      if (coordinates.size() == 3) point.z = coordinates[2];
    }
    return point;
  }

  [[nodiscard]] double convert_to_degrees(double angle) const {
    if (latitude_unit_ == "radians") return core::to_degrees(angle);
    if (latitude_unit_ == "grads") return angle * 360 / 400;
    if (latitude_unit_ != "decimal dd.mm.ss") return angle;
    // The digits are those of the file, up to a nanosecond of arc.
    constexpr int kDecimalCount = 12;
    const std::optional<double> degrees = parse_direction(
        QString::number(std::abs(angle), 'f', kDecimalCount), AngleFormat::packed_dms);
    return std::copysign(degrees.value_or(NAN), angle);
  }

  void convert_geographic_units(LandXmlPoint& point) const {
    if (std::optional<core::Point>& angles = point.longitude_latitude) {
      angles = {convert_to_degrees(angles->x), convert_to_degrees(angles->y)};
    }
    if (point.ellipsoid_height_m) {
      *point.ellipsoid_height_m *=
          meters_per_height_unit_.value_or(document_.meters_per_unit.value_or(1));
    }
  }

  void add_named_point(const LandXmlPoint& point) {
    if (!point.name.isEmpty() && (point.position || point.longitude_latitude)) {
      document_.other_named_points.push_back(point);
    }
  }

  void read_cg_point() {
    const QString object_id = get_attribute("oID");
    LandXmlPoint point = read_point();
    // A point group lists its members by reference.
    const bool is_group_member = !point.position && !point.longitude_latitude &&
                                 !point.referenced_name.isEmpty() &&
                                 (point.name.isEmpty() || point.name == point.referenced_name);
    if (is_group_member) return;
    document_.cg_points.push_back(point);
    if (!object_id.isEmpty() && object_id != point.name) {
      point.name = object_id;
      add_named_point(point);
    }
  }

  void read_parcel_attributes() {
    LandXmlParcel parcel;
    parcel.name = get_attribute("name");
    parcel.description = get_attribute("desc");
    parcel.parcel_class = get_attribute("class");
    parcel.parcel_type = get_attribute("parcelType").toLower();
    parcel.state = get_attribute("state").isEmpty() ? group_state_ : get_attribute("state");
    parcel.referenced_name = get_attribute("pclRef");
    parcel.stated_area = get_area_attribute("area");
    const std::size_t index = document_.parcels.size();
    if (!parcel_index_stack_.empty()) {
      document_.parcels[parcel_index_stack_.back()].child_indices.push_back(index);
    }
    parcel_index_stack_.push_back(index);
    document_.parcels.push_back(std::move(parcel));
  }

  void read_point_list(core::Polyline& vertices) {
    const int dimension = is_element("PntList2D") ? 2 : 3;
    const QStringList tokens = read_tokens();
    if (tokens.size() % dimension != 0) {
      throw_error("INPUT, line %1: a PntList%2D has %3 coordinates, which is not a multiple of %2.",
                  xml_.lineNumber(), dimension, tokens.size());
    }
    for (int index = 0; index < tokens.size(); index += dimension) {
      vertices.push_back({parse_coordinate(tokens[index + 1]), parse_coordinate(tokens[index])});
      document_.extent.expand_to_include(vertices.back());
    }
  }

  CoordGeomElement read_coord_geom_element() {
    CoordGeomElement element;
    element.tag_name = xml_.name().toString();
    element.line_number = get_line_number();
    if (is_element("Chain")) {
      element.chain_point_names = read_tokens();
      return element;
    }
    if (is_element("Curve") || is_element("Spiral")) {
      element.rotation = get_attribute("rot").toLower();
      element.spiral_type = get_attribute("spiType");
      element.length = get_number_attribute("length");
      element.radius = get_number_attribute("radius");
      element.start_radius = get_number_attribute("radiusStart");
      element.end_radius = get_number_attribute("radiusEnd");
    }
    while (xml_.readNextStartElement()) {
      if (is_element("Start") || is_element("Center") || is_element("End")) {
        LandXmlPoint& point = element.points[xml_.name().toString()];
        point = read_point();
        add_named_point(point);
      } else if (is_element("PntList2D") || is_element("PntList3D")) {
        read_point_list(element.intermediate_vertices);
      } else {
        xml_.skipCurrentElement();
      }
    }
    return element;
  }

  void read_surface() {
    if (!options_.read_surfaces) {
      ++document_.unread_surface_count;
      while (!xml_.atEnd() && !(xml_.isEndElement() && is_element("Surface"))) {
        check_cancellation_();
        xml_.readNext();
      }
      return;
    }
    LandXmlSurface& surface = document_.surfaces.emplace_back();
    surface.name = get_attribute("name");
    while (xml_.readNextStartElement()) {
      if (is_element("Definition")) {
        read_surface_definition(surface);
      } else {
        xml_.skipCurrentElement();
      }
    }
  }

  /// The schema puts all points before the faces.
  void read_surface_definition(LandXmlSurface& surface) {
    surface.stated_area = get_area_attribute("area2DSurf");
    QHash<QString, int> vertex_indices_by_id;
    while (!xml_.atEnd() && !(xml_.isEndElement() && is_element("Definition"))) {
      check_cancellation_();
      if (xml_.readNext() != QXmlStreamReader::StartElement) continue;
      if (is_element("F")) {
        read_face(vertex_indices_by_id, surface);
      } else if (is_element("P")) {
        const QString id = get_attribute("id");
        const LandXmlPoint point = read_point();
        if (!point.z) continue;
        if (vertex_indices_by_id.contains(id)) {
          throw_error("INPUT, line %1: the surface %2 has two points with the id '%3'.",
                      point.line_number, surface.name, id);
        }
        vertex_indices_by_id[id] = static_cast<int>(surface.vertices.size());
        surface.vertices.push_back({*point.position, *point.z});
      }
    }
  }

  void read_face(const QHash<QString, int>& vertex_indices_by_id, LandXmlSurface& surface) {
    const bool is_invisible = get_attribute("i") == "1" || get_attribute("i") == "true";
    std::vector<int> indices;
    for (const QString& id : read_tokens()) indices.push_back(vertex_indices_by_id.value(id, -1));
    if (is_invisible) {
      ++surface.invisible_face_count;
    } else if (indices.size() < 3 || indices.size() > 4 || std::ranges::contains(indices, -1)) {
      if (surface.invalid_face_count++ == 0) surface.first_invalid_line_number = get_line_number();
    } else {
      for (std::size_t index = 2; index < indices.size(); ++index) {
        surface.triangles.push_back({indices[0], indices[index - 1], indices[index]});
      }
    }
  }

  QXmlStreamReader xml_;
  LandXmlOptions options_;
  const CancellationCheck& check_cancellation_;
  LandXmlDocument document_;
  QString latitude_unit_;
  std::optional<double> meters_per_height_unit_;
  QString group_state_;                          ///< Of the enclosing top-level Parcels element.
  std::vector<std::size_t> parcel_index_stack_;  ///< The enclosing Parcel elements, which can nest.
};

}  // namespace

LandXmlDocument parse_landxml(QIODevice& byte_stream, const LandXmlOptions& options,
                              const CancellationCheck& check_cancellation) {
  return LandXmlParser(byte_stream, options, check_cancellation).parse_document();
}

}  // namespace wayfield
