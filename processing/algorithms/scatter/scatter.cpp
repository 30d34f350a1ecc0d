// The `scatter` algorithm: sample points in parcels, by one of six spatial sampling designs.
#include <cstddef>
#include <vector>

#include "processing/algorithms/registry.h"
#include "processing/algorithms/scatter/parameters.h"
#include "processing/algorithms/scatter/point_formatter.h"
#include "processing/algorithms/scatter/point_sampler.h"
#include "processing/algorithms/scatter/sample_size.h"
#include "processing/output/layer_loading.h"

namespace wayfield::scatter {
namespace {

void execute(RunContext& run) {
  const ScatterOptions options(run, kMaxPointCount);
  ParcelReader parcels(run, *run.inputs().find_vector_source(kParcels),
                       make_parcel_request(run.parameters()));
  const PointFormatter formatter(run, options, parcels.get_fields());
  const OutputHandle point_output = run.open_output(kPoints, formatter.schema());
  const OutputHandle metrics_output =
      run.open_output(kQuality, make_metrics_schema(run.parcel_id_field()));

  SampleCallbacks callbacks;
  callbacks.on_points = [&](std::size_t, const Parcel& parcel,
                            const std::vector<SamplePoint>& points, JobContext& job) {
    for (const SamplePoint& point : points) {
      job.add_feature(point_output, formatter.to_feature(parcel, point));
    }
  };
  if (metrics_output) {
    callbacks.on_metrics = [&](const Parcel& parcel, const ParcelMetrics& metrics,
                               JobContext& job) {
      job.add_feature(metrics_output, to_metrics_feature(parcel, metrics));
    };
  }
  sample_points(run, options, parcels, FreeSpaceBuilder(run), callbacks);
  if (options.has_reserve_points()) run.set_style(point_output, read_style_qml("reserve_points"));
}

}  // namespace
}  // namespace wayfield::scatter

wayfield::AlgorithmDescriptor wayfield::describe_scatter() {
  using namespace scatter;
  return {
      .id = "scatter",
      .title = TR_NOOP("Scatter survey points"),
      .group = kPointsGroup,
      .tags = TR_NOOP("random,points,sample,sampling,survey,poisson,disc,disk,uniform,grid,lattice,"
                      "grts,balanced,strata,hot spot,soil"),
      .help = TR_NOOP(
          "Creates sample points in each parcel, clear of its boundary and of obstacles.\n"
          "poisson with a spacing fills the parcel: no two points are closer than the spacing, "
          "and no location is farther than that from a point. With a number of points, it gives "
          "an unbiased, evenly spaced sample of that size.\n"
          "uniform is simple random sampling. square and triangular create a grid with a random "
          "origin.\n"
          "balanced is a spatially balanced probability sample (GRTS), with a weight for each "
          "point and ordered reserve points. compact suits mapping and infill sampling.\n"
          "Points that do not fit are reported. Lengths are in meters, in any CRS."),
      .parameters = {kParcels,
                     kMethod,
                     kCount,
                     kDensity,
                     kTotal,
                     kSpacing,
                     kSpacingScope,
                     kBoundary,
                     kExisting,
                     kObstacles,
                     kClearance,
                     kSeed,
                     kSpacingRaster,
                     kWeights,
                     kReserve,
                     kAngle,
                     kJitter,
                     kExactCount,
                     kHotSpotRadius,
                     kDetectionProbability,
                     kOffsetBoundaryRows,
                     kLabel,
                     kEastingNorthing,
                     kLatitudeLongitude,
                     kDem,
                     kMaxSlope,
                     make_id_field_parameter(kParcels),
                     kCopyAttributes,
                     kPoints,
                     kQuality},
      .numeric_outputs = {kPointCount, kSpacingReached, kSampledArea},
      .problems = {kShortfall, kNoPoint, kNoElevation, kDemGap},
      .stages = {kReadParcelsStage, kComputeSizesStage, kSampleJointlyStage, kSamplePointsStage},
      .execute = scatter::execute,
  };
}
