// Resolves the references of a LandXML document, and linearizes the boundaries of its parcels.
#pragma once

#include <QHash>
#include <QStringList>
#include <expected>
#include <functional>
#include <optional>
#include <vector>

#include "processing/formats/landxml.h"

namespace wayfield {

/// A wider gap between two boundary lines indicates a missing line rather than a misclosure.
inline constexpr double kMaxMisclosureMeters = 0.1;

/// A parcel with the parcels that hold its geometry: itself, or its parts.
struct LandXmlLot {
  const LandXmlParcel* parcel;
  std::expected<std::vector<const LandXmlParcel*>, QString> parts;  ///< Or why there are none.
};

/// Returns the parcels to import, in document order. The parts of a multipart lot, references to
/// parcels, and groups of parcels are not lots of their own.
[[nodiscard]] std::vector<LandXmlLot> assemble_lots(const LandXmlDocument& document);

struct LocatedPoint {
  core::Point position;  ///< (easting, northing), in the linear unit of the document.
  std::optional<double> z;
};

struct ParcelBoundary {
  std::vector<core::Polyline> lines;  ///< One for each CoordGeom element, in document order.
  QStringList repairs;                ///< The curves that contradict their own attributes.
};

/// Computes positions in the linear unit of a document. Thread-safe.
class LandXmlGeometryBuilder {
 public:
  struct Options {
    double meters_per_unit;
    double arc_tolerance_m;  ///< The maximum distance between a curve and its linearization.
    /// Converts (longitude, latitude) to a position. Empty for a site grid. Must be thread-safe.
    std::function<core::Point(core::Point)> project_degrees = {};
  };

  /// `document` must outlive the builder.
  LandXmlGeometryBuilder(const LandXmlDocument& document, Options options);

  /// Follows pntRef. The error is the reason why `point` has no location.
  [[nodiscard]] std::expected<LocatedPoint, QString> locate_point(const LandXmlPoint& point) const;

  [[nodiscard]] std::expected<ParcelBoundary, QString> build_boundary(
      const LandXmlParcel& parcel) const;

 private:
  using LineResult = std::expected<core::Polyline, QString>;

  [[nodiscard]] std::expected<core::Point, QString> locate_child(const CoordGeomElement& element,
                                                                 const char* tag_name) const;
  [[nodiscard]] LineResult build_line(const CoordGeomElement& element, QStringList& repairs) const;
  [[nodiscard]] LineResult build_chain(const CoordGeomElement& element) const;
  [[nodiscard]] LineResult build_curve(const CoordGeomElement& element, core::Segment chord,
                                       QStringList& repairs) const;
  [[nodiscard]] LineResult build_spiral(const CoordGeomElement& element, core::Segment chord,
                                        QStringList& repairs) const;
  [[nodiscard]] double to_units(double meters) const { return meters / options_.meters_per_unit; }

  Options options_;
  bool has_grid_coordinates_;
  /// Null for a name with conflicting definitions.
  QHash<QString, const LandXmlPoint*> points_by_name_;
};

}  // namespace wayfield
