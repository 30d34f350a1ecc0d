#pragma once

#include "processing/execution/problem_type.h"
#include "processing/execution/stage.h"
#include "processing/parameters/common_parameters.h"
#include "processing/parameters/parameter_values.h"

namespace wayfield::exporter {

enum class Format { landxml, pnezd, mavlink, isoxml };
enum class LandXmlContentKind { automatic, parcels, surface };
enum class Guidance { all, reference };

inline const EnumParameter<Format> kFormat{
    {"FORMAT", TR_NOOP("Format"),
     TR_NOOP(
         "landxml: points, parcels, lines or a TIN surface, for CAD. pnezd: points, for a total "
         "station or a receiver. mavlink: a route, for an autopilot. isoxml: field boundaries "
         "and guidance lines, for a tractor terminal.")},
    {{"landxml", Format::landxml},
     {"pnezd", Format::pnezd},
     {"mavlink", Format::mavlink},
     {"isoxml", Format::isoxml}}};

inline LayerKind select_input_kind(const ParameterValues& parameters) {
  const Format format = parameters.get_enum(kFormat);
  if (format == Format::landxml) return LayerKind::any;
  return format == Format::pnezd ? LayerKind::points : LayerKind::lines;
}

inline constexpr LayerParameter kFeatures{
    {"INPUT", TR_NOOP("Features"), TR_NOOP("Points, lines, polygons or triangles.")},
    LayerKind::any,
    Requirement::required,
    select_input_kind};
inline constexpr FieldParameter kNameField{
    {"NAME_FIELD", TR_NOOP("Name field"),
     TR_NOOP("Names each point, parcel, line or surface. If not set, a field such as point_id, "
             "parcel_id or name, or else a running number.")},
    "INPUT"};
inline constexpr FieldParameter kDescriptionField{
    {"DESCRIPTION_FIELD", TR_NOOP("Description field"),
     TR_NOOP("For landxml and pnezd. If not set, a field such as descr, description or code.")},
    "INPUT"};
inline constexpr FieldParameter kElevationField{
    {"Z_FIELD", TR_NOOP("Elevation field"),
     TR_NOOP("For points. If not set, their Z value, or else a field named elevation, ele or z."),
     true},
    "INPUT"};
inline constexpr CrsParameter kOutputCrs{
    {"OUTPUT_CRS", TR_NOOP("CRS of the file"),
     TR_NOOP("For landxml and pnezd. If not set, the CRS of the features, or their UTM zone if "
             "they are in degrees."),
     true}};
inline const EnumParameter<LandXmlContentKind> kContent{
    {"CONTENT", TR_NOOP("LandXML content"),
     TR_NOOP("auto: a layer of 3D triangles is a surface, and other polygons are parcels. parcels: "
             "triangles and separate lines that enclose an area are parcels too. surface: only "
             "3D triangles are written."),
     true},
    {{"auto", LandXmlContentKind::automatic},
     {"parcels", LandXmlContentKind::parcels},
     {"surface", LandXmlContentKind::surface}}};

inline constexpr NumberParameter kAltitude{
    {"ALTITUDE", TR_NOOP("Flight altitude"),
     TR_NOOP("For mavlink: meters above the takeoff point, or 0 for a ground vehicle.")},
    NumberKind::meters,
    0,
    10000,
    0};
inline constexpr NumberParameter kSpeed{
    {"SPEED", TR_NOOP("Speed"),
     TR_NOOP("For mavlink, in meters per second. If not set, the vehicle's own setting."), true},
    NumberKind::real,
    0.01,
    100};
inline constexpr NumberParameter kTolerance{
    {"TOLERANCE", TR_NOOP("Simplification tolerance"),
     TR_NOOP("For mavlink and isoxml: how far a line may move, in meters, to need fewer vertices. "
             "It can come that much closer to an obstacle.")},
    NumberKind::meters,
    0,
    1000,
    0};
inline constexpr NumberParameter kRouteNumber{
    {"ROUTE_NUMBER", TR_NOOP("Route number"),
     TR_NOOP("For mavlink: which of several disconnected routes to export, from 1."), true},
    NumberKind::integer,
    1,
    1e9};
inline constexpr BooleanParameter kJoinRoutes{
    {"JOIN_ROUTES", TR_NOOP("Join disconnected routes"),
     TR_NOOP(
         "For mavlink: connects them by straight lines, which ignore boundaries and obstacles."),
     true}};

inline constexpr LayerParameter kBoundaries{
    {"PARCELS", TR_NOOP("Field boundaries"),
     TR_NOOP("For isoxml: the fields in which the guidance lines lie. Obstacles become holes.")},
    LayerKind::parcels,
    Requirement::optional};
inline const EnumParameter<Guidance> kGuidance{
    {"GUIDANCE", TR_NOOP("Guidance lines"),
     TR_NOOP("For isoxml. all: every pass and headland pass. reference: the longest pass of each "
             "field, which the terminal repeats.")},
    {{"all", Guidance::all}, {"reference", Guidance::reference}}};
inline constexpr NumberParameter kSwathWidth{
    {"WIDTH", TR_NOOP("Swath width"),
     TR_NOOP("For isoxml: the distance between passes, in meters. If not set, it is measured from "
             "the straight passes of a mowing route."),
     true},
    NumberKind::meters,
    0.01,
    1000};

inline constexpr ProblemType kOverLimit{
    "over limit", {"OVER_LIMIT", TR_NOOP("Missions too long for common autopilots")}};

inline constexpr Stage kAssignLinesStage{TR_NOOP("Assigning lines to fields")};
inline constexpr Stage kConvertFieldsStage{TR_NOOP("Converting fields")};

}  // namespace wayfield::exporter
