// The parameters, outputs and problem types of `estimate`.
#pragma once

#include "processing/execution/problem_type.h"
#include "processing/parameters/common_parameters.h"
#include "processing/parcels/point_table.h"

namespace wayfield::estimate {

enum class Weighting { automatic, design, voronoi, equal };

inline constexpr LayerParameter kSamples{
    {"INPUT", TR_NOOP("Sample points"), TR_NOOP("The locations at which samples were taken.")},
    LayerKind::points};
inline constexpr LayerParameter kEstimatedParcels{
    {"PARCELS", TR_NOOP("Parcels"),
     TR_NOOP("Each gets an estimate from the points inside it. The default is the convex hull of "
             "the points.")},
    LayerKind::parcels,
    Requirement::optional};
inline constexpr FieldParameter kValueFields{
    {"VALUE_FIELDS", TR_NOOP("Variables"),
     TR_NOOP("The fields to estimate. In a script, they can also be columns of the lab table, "
             "which then take precedence.")},
    "INPUT",
    true};
inline constexpr LayerParameter kResults{
    {"RESULTS", TR_NOOP("Lab table"),
     TR_NOOP("A table with a row for each sample and a column for each variable.")},
    LayerKind::any_or_table,
    Requirement::optional};
inline constexpr FieldParameter kResultFields{
    {"RESULT_FIELDS", TR_NOOP("Variables in the lab table"),
     TR_NOOP("The columns to estimate. If no variable is selected, all columns of numbers are "
             "used.")},
    "RESULTS",
    true};
inline constexpr FieldParameter kSampleIdField{
    {"SAMPLE_ID_FIELD", TR_NOOP("Sample id field of the points"),
     TR_NOOP("The default is the field named like the lab table's id column, or else label or "
             "point_id.")},
    "INPUT"};
inline constexpr FieldParameter kResultIdField{
    {"RESULT_ID_FIELD", TR_NOOP("Sample id column of the lab table"),
     TR_NOOP("The default is the column named like the points' id field, or else the first "
             "column.")},
    "RESULTS"};
inline constexpr NumberParameter kConfidence{
    {"CONFIDENCE", TR_NOOP("Confidence level"),
     TR_NOOP("The probability that a two-sided interval contains the true mean.")},
    NumberKind::real,
    0.5,
    0.9999,
    0.95};
inline const EnumParameter<Weighting> kWeighting{
    {"WEIGHTING", TR_NOOP("Weights of the points"),
     TR_NOOP("design: the design weight field. voronoi: the area of each point's Voronoi polygon. "
             "equal: the unweighted mean. auto: design in the parcels whose points have design "
             "weights, otherwise voronoi."),
     true},
    {{"auto", Weighting::automatic},
     {"design", Weighting::design},
     {"voronoi", Weighting::voronoi},
     {"equal", Weighting::equal}}};
inline constexpr FieldParameter kWeightField{
    {"WEIGHT_FIELD", TR_NOOP("Design weight field"),
     TR_NOOP("The area that each point represents. The default is weight_m2, if it exists."), true},
    "INPUT"};
inline constexpr FieldParameter kSampleParcelField = make_parcel_field_parameter(kSamples);

inline constexpr LayerOutput kEstimates{
    {"OUTPUT", TR_NOOP("Estimates"),
     TR_NOOP("One feature for each parcel and variable, with its mean, confidence interval and "
             "total.")},
    "estimates",
    GeometryKind::polygon};
inline constexpr LayerOutput kOverallEstimates{
    {"SUMMARY", TR_NOOP("Overall estimates"),
     TR_NOOP("A table with one row for each variable, for all parcels together.")},
    "overall",
    GeometryKind::none,
    Requirement::optional};
inline constexpr RasterOutput kSurface{
    {"SURFACE", TR_NOOP("Interpolated surface"),
     TR_NOOP("A natural neighbor interpolation within the parcels, with one band for each "
             "variable.")},
    "estimate_surface"};

inline constexpr NumberOutput kMean{"MEAN", TR_NOOP("Overall mean of the first variable")};
inline constexpr NumberOutput kStandardError{"STD_ERROR", TR_NOOP("Standard error of that mean")};
inline constexpr NumberOutput kLowerLimit{"CI_LOW", TR_NOOP("Lower confidence limit of that mean")};
inline constexpr NumberOutput kUpperLimit{"CI_HIGH",
                                          TR_NOOP("Upper confidence limit of that mean")};
inline constexpr NumberOutput kOverallTotal{"TOTAL",
                                            TR_NOOP("Overall total of the first variable")};

inline constexpr ProblemType kUnmatchedPoint{
    "unmatched point", {"UNMATCHED_POINTS", TR_NOOP("Points without a row in the lab table")}};
inline constexpr ProblemType kUnmatchedRow{
    "unmatched result", {"UNMATCHED_RESULTS", TR_NOOP("Lab table rows without a point")}};
inline constexpr ProblemType kDuplicateRow{
    "duplicate result",
    {"DUPLICATE_RESULTS", TR_NOOP("Lab table rows averaged with another row of the same sample")}};
inline constexpr ProblemType kMissingValue{
    "no value", {"MISSING_VALUES", TR_NOOP("Values that are blank or not a number")}};
inline constexpr ProblemType kMissingWeight{
    "no weight", {"POINTS_WITHOUT_WEIGHT", TR_NOOP("Points excluded for a missing design weight")}};
inline constexpr ProblemType kOutsidePoint{
    "outside", {"POINTS_OUTSIDE", TR_NOOP("Points that are in no parcel")}};
inline constexpr ProblemType kTooFewPoints{
    "too few points", {"TOO_FEW_POINTS", TR_NOOP("Estimates without a confidence interval")}};

}  // namespace wayfield::estimate
