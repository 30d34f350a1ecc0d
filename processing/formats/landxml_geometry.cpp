#include "processing/formats/landxml_geometry.h"

#include <QSet>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/geometry/circular_arc.h"
#include "core/geometry/transition_spiral.h"
#include "processing/crs/crs.h"
#include "processing/support/messages.h"

namespace wayfield {
namespace {

/// Rounding of coordinates and attributes explains a disagreement up to this length.
constexpr double kCurveToleranceMeters = 0.02;
/// The limit on a chain of references, which also ends a cycle.
constexpr int kMaxReferenceDepth = 16;

template <class... Values>
std::unexpected<QString> make_failure(const char* pattern, const Values&... values) {
  return std::unexpected(format_message(pattern, values...));
}

bool is_reference(const LandXmlParcel& parcel) {
  return !parcel.referenced_name.isEmpty() && parcel.boundary_elements.empty() &&
         parcel.child_indices.empty();
}

class LotAssembler {
 public:
  explicit LotAssembler(const LandXmlDocument& document) : parcels_(document.parcels) {
    for (const LandXmlParcel& parcel : parcels_) {
      if (is_reference(parcel)) continue;
      parcels_by_name_[parcel.name] = parcels_by_name_.contains(parcel.name) ? nullptr : &parcel;
    }
  }

  [[nodiscard]] std::vector<LandXmlLot> assemble_lots() const {
    std::vector<LandXmlLot> lots;
    QSet<const LandXmlParcel*> merged_parts;
    for (const LandXmlParcel& parcel : parcels_) {
      if (is_reference(parcel)) continue;
      if (!parcel.boundary_elements.empty() || parcel.child_indices.empty()) {
        lots.push_back({&parcel, std::vector{&parcel}});
      } else if (is_multipart(parcel)) {
        const LandXmlLot& lot = lots.emplace_back(&parcel, collect_parts(parcel));
        if (!lot.parts) continue;
        for (const LandXmlParcel* part : *lot.parts) merged_parts.insert(part);
      } else if (parcel.stated_area) {
        lots.push_back({&parcel, make_failure("the parcel has no geometry, and its parcelType is "
                                              "not Multipart; the parcels in it are separate")});
      }
    }
    std::erase_if(lots, [&](const LandXmlLot& lot) { return merged_parts.contains(lot.parcel); });
    return lots;
  }

 private:
  /// Returns null if a reference has no target, or several.
  [[nodiscard]] const LandXmlParcel* resolve_child(std::size_t child_index) const {
    const LandXmlParcel& child = parcels_[child_index];
    return is_reference(child) ? parcels_by_name_.value(child.referenced_name) : &child;
  }

  [[nodiscard]] bool is_multipart(const LandXmlParcel& parcel) const {
    return parcel.parcel_type == "multipart" ||
           std::ranges::all_of(parcel.child_indices, [&](std::size_t child_index) {
             const LandXmlParcel* child = resolve_child(child_index);
             return child != nullptr && child->parcel_type == "part";
           });
  }

  [[nodiscard]] std::expected<std::vector<const LandXmlParcel*>, QString> collect_parts(
      const LandXmlParcel& lot) const {
    std::vector<const LandXmlParcel*> parts;
    for (const std::size_t child_index : lot.child_indices) {
      const LandXmlParcel* part = resolve_child(child_index);
      if (part == nullptr) {
        return make_failure("the part %1 is missing, or several parcels have that name",
                            parcels_[child_index].referenced_name);
      }
      if (part->boundary_elements.empty()) {
        return make_failure("the part %1 has no geometry", part->name);
      }
      parts.push_back(part);
    }
    return parts;
  }

  const std::vector<LandXmlParcel>& parcels_;
  QHash<QString, const LandXmlParcel*> parcels_by_name_;  ///< Null for a name that is not unique.
};

QHash<QString, const LandXmlPoint*> index_points_by_name(const std::vector<LandXmlPoint>& points) {
  QHash<QString, const LandXmlPoint*> points_by_name;
  for (const LandXmlPoint& point : points) {
    if (!points_by_name.contains(point.name)) {
      points_by_name[point.name] = &point;
      continue;
    }
    const LandXmlPoint*& earlier = points_by_name[point.name];
    const bool is_repetition =
        earlier != nullptr && earlier->position == point.position &&
        (point.position || (earlier->longitude_latitude == point.longitude_latitude &&
                            earlier->referenced_name == point.referenced_name));
    if (!is_repetition) earlier = nullptr;
  }
  return points_by_name;
}

/// Returns the center of the arc of `radius` over `chord`, whose length is at most the diameter.
core::Point compute_arc_center(core::Segment chord, double radius, bool is_clockwise,
                               bool is_major_arc) {
  const double chord_length = distance(chord.from, chord.to);
  const double offset = std::sqrt(std::max(0.0, radius * radius - chord_length * chord_length / 4));
  const double side = is_clockwise == is_major_arc ? 1 : -1;
  return midpoint(chord.from, chord.to) +
         perpendicular_ccw(chord.to - chord.from) * (side * offset / chord_length);
}

}  // namespace

std::vector<LandXmlLot> assemble_lots(const LandXmlDocument& document) {
  return LotAssembler(document).assemble_lots();
}

LandXmlGeometryBuilder::LandXmlGeometryBuilder(const LandXmlDocument& document, Options options)
    : options_(std::move(options)),
      has_grid_coordinates_(!document.extent.empty()),
      points_by_name_(index_points_by_name(document.other_named_points)) {
  // The name of a CgPoint takes precedence.
  points_by_name_.insert(index_points_by_name(document.cg_points));
}

std::expected<LocatedPoint, QString> LandXmlGeometryBuilder::locate_point(
    const LandXmlPoint& point) const {
  const LandXmlPoint* target = &point;
  for (int depth = 0; !target->position && !target->longitude_latitude; ++depth) {
    const QString& name = target->referenced_name;
    if (name.isEmpty()) {
      return make_failure("the point in line %1 does not have two or three coordinates",
                          target->line_number);
    }
    target = depth < kMaxReferenceDepth ? points_by_name_.value(name) : nullptr;
    if (target == nullptr) {
      return make_failure("CgPoint %1 is missing, or has conflicting definitions", name);
    }
  }
  if (target->position) return LocatedPoint{*target->position, target->z};
  if (!options_.project_degrees) {
    return make_failure(
        "the point in line %1 has only a latitude and longitude, which requires a CRS; set "
        "ASSUME_CRS",
        target->line_number);
  }
  const core::Point degrees = *target->longitude_latitude;
  const bool is_in_range = std::abs(degrees.x) <= 360 && std::abs(degrees.y) <= 90;
  const core::Point position =
      is_in_range ? options_.project_degrees(degrees) : core::Point{NAN, NAN};
  if (!is_valid_coordinate(position)) {
    return make_failure("the latitude %1 and longitude %2 in line %3 cannot be transformed",
                        degrees.y, degrees.x, target->line_number);
  }
  // An ellipsoidal height differs by tens of meters from the elevations of the other points.
  if (has_grid_coordinates_ || !target->ellipsoid_height_m) return LocatedPoint{position, {}};
  return LocatedPoint{position, to_units(*target->ellipsoid_height_m)};
}

std::expected<core::Point, QString> LandXmlGeometryBuilder::locate_child(
    const CoordGeomElement& element, const char* tag_name) const {
  const auto entry = element.points.find(tag_name);
  if (entry == element.points.end()) {
    return make_failure("the %1 in line %2 has no %3 point", element.tag_name, element.line_number,
                        tag_name);
  }
  return locate_point(entry->second).transform([](const LocatedPoint& p) { return p.position; });
}

LandXmlGeometryBuilder::LineResult LandXmlGeometryBuilder::build_chain(
    const CoordGeomElement& element) const {
  core::Polyline line;
  for (const QString& name : element.chain_point_names) {
    LandXmlPoint reference;
    reference.referenced_name = name;
    const auto point = locate_point(reference);
    if (!point) return std::unexpected(point.error());
    line.push_back(point->position);
  }
  if (line.size() < 2) {
    return make_failure("the Chain in line %1 has fewer than 2 points", element.line_number);
  }
  return line;
}

LandXmlGeometryBuilder::LineResult LandXmlGeometryBuilder::build_curve(
    const CoordGeomElement& element, core::Segment chord, QStringList& repairs) const {
  const bool is_clockwise = element.rotation == "cw";
  const double tolerance = to_units(kCurveToleranceMeters);
  const double chord_length = distance(chord.from, chord.to);
  const double stated_radius = std::abs(element.radius.value_or(0));
  const bool has_usable_radius = chord_length > 0 && is_valid_coordinate({stated_radius, 0}) &&
                                 2 * stated_radius >= std::max(chord_length - tolerance, tolerance);
  const auto center_from_radius = [&] {
    const bool is_major_arc = element.length.value_or(0) > std::numbers::pi * stated_radius;
    return compute_arc_center(chord, stated_radius, is_clockwise, is_major_arc);
  };
  auto center = locate_child(element, "Center");
  if (!center && !has_usable_radius) return std::unexpected(center.error());
  if (!center) center = center_from_radius();

  const double start_radius = distance(*center, chord.from);
  const double end_radius = distance(*center, chord.to);
  const double radius_difference = std::abs(start_radius - end_radius);
  const QString mismatch =
      radius_difference <= tolerance
          ? QString()
          : format_message(
                "the Center of the Curve in line %1 is %2 from its Start but %3 from its End",
                element.line_number, QString::number(start_radius, 'f', 3),
                QString::number(end_radius, 'f', 3));
  if (radius_difference > to_units(kMaxMisclosureMeters)) {
    if (!has_usable_radius) return std::unexpected(mismatch);
    center = center_from_radius();
    repairs << format_message("%1; its radius of %2 was used instead", mismatch, stated_radius);
  } else if (!mismatch.isEmpty()) {
    repairs << format_message("%1; the radius changes gradually", mismatch);
  }
  core::Polyline line = core::linearize_arc({chord.from, *center, chord.to, is_clockwise},
                                            to_units(options_.arc_tolerance_m));

  // A length that is measured along chords is up to about 1% shorter than the arc.
  constexpr double kMaxRelativeLengthError = 0.01;
  const double length = core::length(line);
  const double stated_length = std::abs(element.length.value_or(0));
  if (mismatch.isEmpty() && stated_radius > 0 &&
      std::abs(stated_radius - start_radius) > tolerance) {
    repairs << format_message(
        "the Curve in line %1 states a radius of %2; its points give %3, which was used",
        element.line_number, stated_radius, QString::number(start_radius, 'f', 3));
  } else if (stated_length > 0 &&
             std::abs(stated_length - length) > tolerance + kMaxRelativeLengthError * length) {
    repairs << format_message(
        "the Curve in line %1 states a length of %2; its points and rot give %3, which was used",
        element.line_number, stated_length, QString::number(length, 'f', 3));
  }
  return line;
}

LandXmlGeometryBuilder::LineResult LandXmlGeometryBuilder::build_spiral(
    const CoordGeomElement& element, core::Segment chord, QStringList& repairs) const {
  // Some programs write 0 for an infinite radius.
  const auto to_curvature = [&](std::optional<double> radius) {
    return radius.value_or(0) == 0 ? 0 : (element.rotation == "cw" ? -1 : 1) / std::abs(*radius);
  };
  static const QHash<QString, core::SpiralType> types{
      {"clothoid", core::SpiralType::clothoid}, {"", core::SpiralType::clothoid},
      {"bloss", core::SpiralType::bloss},       {"cosine", core::SpiralType::cosine},
      {"sinusoid", core::SpiralType::sinusoid}, {"biquadratic", core::SpiralType::biquadratic}};
  const QString type_name = element.spiral_type.toLower();
  const core::TransitionSpiral spiral{chord.from,
                                      chord.to,
                                      to_curvature(element.start_radius),
                                      to_curvature(element.end_radius),
                                      element.length.value_or(0),
                                      types.value(type_name, core::SpiralType::clothoid)};
  const double turn = std::abs(spiral.start_curvature + spiral.end_curvature) / 2 * spiral.length;
  if (!(turn > 0 && turn < 2 * std::numbers::pi) || chord.from == chord.to) {
    return make_failure(
        "the Spiral in line %1 needs distinct ends, and a length, radiusStart and radiusEnd that "
        "turn by less than a full circle",
        element.line_number);
  }
  auto [line, chord_error] = core::linearize_spiral(spiral, to_units(options_.arc_tolerance_m));
  const double chord_error_m = chord_error * options_.meters_per_unit;
  const QString mismatch =
      format_message("the length and radii of the Spiral in line %1 miss its End by %2 m",
                     element.line_number, format_rounded(chord_error_m));
  if (!(chord_error_m <= kMaxMisclosureMeters)) return std::unexpected(mismatch);
  if (chord_error_m > kCurveToleranceMeters)
    repairs << format_message("%1; it was scaled", mismatch);
  if (!types.contains(type_name)) {
    repairs << format_message("the %1 Spiral in line %2 was approximated by a clothoid",
                              element.spiral_type, element.line_number);
  }
  return std::move(line);
}

LandXmlGeometryBuilder::LineResult LandXmlGeometryBuilder::build_line(
    const CoordGeomElement& element, QStringList& repairs) const {
  const QString& tag_name = element.tag_name;
  if (tag_name == "Chain") return build_chain(element);
  const bool is_curved = tag_name == "Curve" || tag_name == "Spiral";
  if (!is_curved && tag_name != "Line" && tag_name != "IrregularLine") {
    return make_failure("%1 elements are not supported", tag_name);
  }
  if (element.points.empty() && element.intermediate_vertices.size() >= 2) {
    return element.intermediate_vertices;
  }
  const auto start = locate_child(element, "Start");
  if (!start) return std::unexpected(start.error());
  const auto end = locate_child(element, "End");
  if (!end) return std::unexpected(end.error());
  if (!is_curved) {
    core::Polyline line{*start};
    line.append_range(element.intermediate_vertices);
    line.push_back(*end);
    return line;
  }
  if (element.rotation != "cw" && element.rotation != "ccw") {
    return make_failure("the %1 in line %2 has rot='%3' instead of cw or ccw", tag_name,
                        element.line_number, element.rotation);
  }
  return tag_name == "Curve" ? build_curve(element, {*start, *end}, repairs)
                             : build_spiral(element, {*start, *end}, repairs);
}

std::expected<ParcelBoundary, QString> LandXmlGeometryBuilder::build_boundary(
    const LandXmlParcel& parcel) const {
  if (parcel.boundary_elements.empty()) return make_failure("the parcel has no geometry");
  ParcelBoundary boundary;
  for (const CoordGeomElement& element : parcel.boundary_elements) {
    LineResult line = build_line(element, boundary.repairs);
    if (!line) return std::unexpected(line.error());
    boundary.lines.push_back(std::move(*line));
  }
  return boundary;
}

}  // namespace wayfield
