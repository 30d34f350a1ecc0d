// Parameters that mean the same in every algorithm.
#pragma once

#include "processing/parameters/parameter_types.h"

namespace wayfield {

/// The valid range of a nonzero length.
inline constexpr double kMinLengthMeters = 0.001;
inline constexpr double kMaxLengthMeters = 1e6;

/// The input whose CRS the outputs have.
inline constexpr const char* kMainInput = "INPUT";

inline constexpr LayerParameter kParcels{
    {"INPUT", TR_NOOP("Parcels"),
     TR_NOOP("Polygons or closed lines. Invalid ones are repaired and reported.")},
    LayerKind::parcels};

constexpr FieldParameter make_id_field_parameter(const LayerParameter& parcels) {
  return {{"ID_FIELD", TR_NOOP("Parcel ID field"),
           TR_NOOP("The field to copy to parcel_id. If not set, the feature ID is used."), true},
          parcels.info.name};
}

inline constexpr MultipleLayersParameter kObstacles{
    {"OBSTACLES", TR_NOOP("Obstacles"), TR_NOOP("Layers of polygons, lines or points to avoid.")}};

inline constexpr NumberParameter kClearance{
    {"CLEARANCE", TR_NOOP("Clearance"),
     TR_NOOP("The minimum distance from the parcel boundary and obstacles, in meters.")},
    NumberKind::meters,
    0,
    kMaxLengthMeters,
    0};

inline constexpr NumberParameter kSeed{
    {"SEED", TR_NOOP("Random seed"), TR_NOOP("The same seed gives the same result.")},
    NumberKind::integer,
    0,
    2147483647,
    1};

inline constexpr BooleanParameter kCopyAttributes{
    {"COPY_ATTRIBUTES", TR_NOOP("Copy attributes"),
     TR_NOOP("Copies the fields of the input feature to each output feature."), true},
    true};

inline constexpr CrsParameter kAssumeCrs{{"ASSUME_CRS", TR_NOOP("CRS of inputs without one"),
                                          TR_NOOP("Assumed for any input that declares no CRS."),
                                          true}};

/// ASSUME_CRS as a main, not an advanced, parameter.
constexpr CrsParameter make_assume_crs_parameter(const char* title, const char* help) {
  return {{kAssumeCrs.info.name, title, help}};
}

inline constexpr BooleanParameter kSiteGrid{
    {"SITE_GRID", TR_NOOP("Coordinates are a site grid in meters"),
     TR_NOOP("Treats coordinates that could be degrees as meters, unless the file or UNIT gives "
             "another unit."),
     true}};

inline constexpr LayerOutput kReportTable{
    {"REPORT", TR_NOOP("Report"),
     "A table of everything that was skipped, repaired or fell short."},
    "report",
    GeometryKind::none,
    Requirement::optional};

}  // namespace wayfield
