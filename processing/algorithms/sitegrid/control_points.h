// Reads the ground control points (GCPs) of `sitegrid`.
#pragma once

#include <QStringList>
#include <optional>
#include <vector>

#include "core/transform/gcp_transform.h"
#include "processing/framework/run_context.h"

namespace wayfield::sitegrid {

inline constexpr LayerParameter kControl{
    {"CONTROL", TR_NOOP("Control points"),
     TR_NOOP("A table with the fields site_x, site_y, world_x and world_y; or a .points file of "
             "the QGIS georeferencer; or points in world "
             "coordinates with the fields site_x and site_y; or lines, each from the site "
             "coordinates of a point to its world coordinates.")},
    LayerKind::any_or_table};
inline constexpr FieldParameter kSiteXField{
    {"SITE_X_FIELD", TR_NOOP("Field for site_x"),
     TR_NOOP("The site easting, or the pixel column of an image."), true},
    "CONTROL"};
inline constexpr FieldParameter kSiteYField{
    {"SITE_Y_FIELD", TR_NOOP("Field for site_y"),
     TR_NOOP("The site northing, or the pixel row of an image."), true},
    "CONTROL"};
inline constexpr FieldParameter kWorldXField{
    {"WORLD_X_FIELD", TR_NOOP("Field for world_x"), TR_NOOP("The easting or longitude."), true},
    "CONTROL"};
inline constexpr FieldParameter kWorldYField{
    {"WORLD_Y_FIELD", TR_NOOP("Field for world_y"), TR_NOOP("The northing or latitude."), true},
    "CONTROL"};
inline constexpr FieldParameter kNameField{
    {"NAME_FIELD", TR_NOOP("Field for the point name"),
     TR_NOOP("Identifies each control point in the log and in RESIDUALS. If not set, a field named "
             "name, point, point_id, station, label or id, or else the feature id."),
     true},
    "CONTROL"};

struct ControlPointSet {
  std::vector<core::GroundControlPoint> pairs;  ///< From the site to the world.
  std::vector<QVariant> ids;
  QStringList names;  ///< The feature id for a point without a name.
  Crs world_crs;      ///< Never geographic: such points are projected to UTM.
  std::optional<double> meters_per_site_unit;  ///< Set if the site columns declare a unit.
};

/// `default_world_crs` applies if neither CONTROL nor ASSUME_CRS specifies a CRS.
[[nodiscard]] ControlPointSet read_control_points(RunContext& run, const Crs& default_world_crs);

}  // namespace wayfield::sitegrid
