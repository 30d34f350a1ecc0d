// The parameters, outputs and problem types of `scatter`, which `surveyplan` shares.
#pragma once

#include "core/survey/sampling_design.h"
#include "processing/execution/problem_type.h"
#include "processing/parameters/common_parameters.h"
#include "processing/parcels/terrain.h"

namespace wayfield::scatter {

inline constexpr double kMaxPointCount = 1e8;

enum class SpacingScope { all_parcels, one_parcel };

inline const EnumParameter<core::SamplingMethod> kMethod{
    {"METHOD", TR_NOOP("Sampling method"),
     TR_NOOP("poisson: random but evenly spaced (Poisson disk). uniform: simple random. square, "
             "triangular: a grid with a random origin. balanced: a spatially balanced probability "
             "sample (GRTS). compact: the centroids of compact strata.")},
    {{"poisson", core::SamplingMethod::poisson},
     {"uniform", core::SamplingMethod::uniform},
     {"square", core::SamplingMethod::square},
     {"triangular", core::SamplingMethod::triangular},
     {"balanced", core::SamplingMethod::balanced},
     {"compact", core::SamplingMethod::compact}}};

inline constexpr NumberParameter kCount{
    {"COUNT", TR_NOOP("Points per parcel"),
     TR_NOOP("The default is 10 if no density, total or spacing is set.")},
    NumberKind::integer,
    0,
    kMaxPointCount,
    std::nullopt,
    "INPUT"};
inline constexpr NumberParameter kDensity{
    {"DENSITY", TR_NOOP("Points per hectare"),
     TR_NOOP("An alternative to a count. Only the area of the free space is used.")},
    NumberKind::real,
    0,
    1e10,
    std::nullopt,
    "INPUT"};
inline constexpr NumberParameter kTotal{
    {"TOTAL", TR_NOOP("Total number of points"),
     TR_NOOP("An alternative to a count: allocated to the parcels at random, in proportion to the "
             "area of their free space.")},
    NumberKind::integer,
    0,
    kMaxPointCount};
inline constexpr NumberParameter kSpacing{
    {"SPACING", TR_NOOP("Spacing"),
     TR_NOOP("The minimum distance between points, or the grid spacing, in meters. Without a "
             "number of points, poisson creates as many as fit.")},
    NumberKind::meters,
    kMinLengthMeters,
    kMaxLengthMeters};
inline const EnumParameter<SpacingScope> kSpacingScope{
    {"SPACING_SCOPE", TR_NOOP("Scope of the spacing"),
     TR_NOOP("all: the spacing also applies between parcels, and one grid spans them. parcel: it "
             "applies only within each parcel.")},
    {{"all", SpacingScope::all_parcels}, {"parcel", SpacingScope::one_parcel}}};

inline const EnumParameter<core::BoundaryRows> kBoundary{
    {"BOUNDARY", TR_NOOP("Boundary points"),
     TR_NOOP("single: a row on every ring, with a point at each corner. double: also a second row "
             "outside. Boundary points are additional to the number of points.")},
    {{"none", core::BoundaryRows::none},
     {"single", core::BoundaryRows::single},
     {"double", core::BoundaryRows::with_outer}}};
inline constexpr BooleanParameter kOffsetBoundaryRows{
    {"BOW_ROWS", TR_NOOP("Offset boundary rows outward"),
     TR_NOOP("Curves each row by up to 0.01% of the spacing, so that other programs triangulate "
             "the points without slivers."),
     true}};
inline constexpr LayerParameter kExisting{
    {"EXISTING", TR_NOOP("Existing points"),
     TR_NOOP("New points keep their distance from these points, and fill the gaps between them.")},
    LayerKind::points,
    Requirement::optional};

inline constexpr RasterParameter kSpacingRaster{
    {"SPACING_RASTER", TR_NOOP("Spacing raster"),
     TR_NOOP("For poisson without a number of points: the local spacing in meters. SPACING is "
             "used in NoData cells."),
     true},
    Requirement::optional};
inline constexpr RasterParameter kWeights{
    {"WEIGHTS", TR_NOOP("Weight raster"),
     TR_NOOP("For uniform and balanced: the probability of selecting a location is proportional "
             "to this raster. NoData counts as zero."),
     true},
    Requirement::optional};
inline constexpr NumberParameter kReserve{
    {"RESERVE", TR_NOOP("Reserve points per parcel"),
     TR_NOOP("For balanced: replacements for inaccessible points, to be used in order."), true},
    NumberKind::integer,
    0,
    1e6,
    std::nullopt,
    "INPUT"};

inline constexpr NumberParameter kAngle{
    {"ANGLE", TR_NOOP("Azimuth of the grid rows"),
     TR_NOOP("In degrees clockwise from grid north. If not set, rows follow the long axis of the "
             "parcels."),
     true},
    NumberKind::real,
    -360,
    360};
inline constexpr NumberParameter kJitter{
    {"JITTER", TR_NOOP("Grid jitter"),
     TR_NOOP("The fraction of its grid cell within which each point is moved at random."), true},
    NumberKind::real,
    0,
    1,
    0};
inline constexpr BooleanParameter kExactCount{
    {"EXACT_COUNT", TR_NOOP("Fit the grid to the exact count"),
     TR_NOOP("Omits some grid nodes. Otherwise a grid has the number of points only on average."),
     true}};
inline constexpr NumberParameter kHotSpotRadius{
    {"HOT_SPOT_RADIUS", TR_NOOP("Radius of the hot spot to detect"),
     TR_NOOP("In meters. Sets the grid spacing that detects a circular hot spot with the "
             "detection probability."),
     true},
    NumberKind::meters,
    kMinLengthMeters,
    kMaxLengthMeters};
inline constexpr NumberParameter kDetectionProbability{
    {"HIT_CHANCE", TR_NOOP("Detection probability"),
     TR_NOOP("The probability that a grid point falls in the hot spot."), true},
    NumberKind::real,
    0.01,
    1,
    0.95};

inline constexpr StringParameter kLabel{
    {"LABEL", TR_NOOP("Label pattern"),
     TR_NOOP("Adds a label field. {parcel} is the parcel id, {n} the point number within the "
             "parcel, and {n:3} that number with three digits: {parcel}-{n:3} gives A12-003."),
     true}};
inline constexpr BooleanParameter kEastingNorthing{
    {"EASTING_NORTHING", TR_NOOP("Add easting and northing"),
     TR_NOOP("In the CRS and units of the parcels."), true}};
inline constexpr BooleanParameter kLatitudeLongitude{{"LATITUDE_LONGITUDE",
                                                      TR_NOOP("Add latitude and longitude"),
                                                      TR_NOOP("In degrees, on WGS 84."), true}};
inline constexpr RasterParameter kDem =
    make_dem_parameter(TR_NOOP("Adds an elevation to each point, interpolated bilinearly and "
                               "converted to the Z unit of the parcels."));

inline constexpr LayerOutput kPoints{
    {"OUTPUT", TR_NOOP("Survey points"), TR_NOOP("The sample points, numbered from 1.")},
    "points",
    GeometryKind::point};
inline constexpr LayerOutput kQuality{
    {"QUALITY", TR_NOOP("Largest gaps"),
     TR_NOOP("For each parcel, the location farthest from any point, with that distance and the "
             "minimum distance between points.")},
    "quality",
    GeometryKind::point,
    Requirement::optional};

inline constexpr NumberOutput kPointCount{"POINT_COUNT", TR_NOOP("Points created")};
inline constexpr NumberOutput kSpacingReached{"SPACING_REACHED",
                                              TR_NOOP("Minimum spacing of any parcel, in meters")};
inline constexpr NumberOutput kSampledArea{"SAMPLED_AREA",
                                           TR_NOOP("Sampled area, in square meters")};

inline constexpr ProblemType kShortfall{"shortfall",
                                        {"SHORTFALL", TR_NOOP("Points that did not fit")}};
inline constexpr ProblemType kNoPoint{
    "no point", {"PARCELS_WITHOUT_POINT", TR_NOOP("Parcels without a point")}};
inline constexpr ProblemType kNoElevation{
    "no elevation", {"POINTS_WITHOUT_ELEVATION", TR_NOOP("Points without a DEM value")}};

}  // namespace wayfield::scatter
