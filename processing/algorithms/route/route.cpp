// The `route` algorithm: the shortest tour through the stops of each parcel, around obstacles.
#include <cstddef>
#include <utility>
#include <vector>

#include "processing/algorithms/registry.h"
#include "processing/algorithms/route/parameters.h"
#include "processing/algorithms/route/tour_planner.h"
#include "processing/algorithms/route/tour_writer.h"
#include "processing/parameters/common_parameters.h"
#include "processing/table/wkb.h"

namespace wayfield::route {
namespace {

Schema make_ordered_stop_schema(const FieldDefinition& parcel_id_field, const VectorSource& source,
                                const FeatureRequest& request) {
  Schema schema{.fields = {parcel_id_field, source.make_id_field("stop_id", request.id_field)}};
  schema.fields.append_range(make_visit_fields());
  if (request.read_attributes) schema.source_fields = source.get_fields();
  return schema;
}

void write_ordered_stops(OutputHandle output, const PointTable& stops, const Parcel& parcel,
                         const Tour& tour, JobContext& job) {
  for (const StopVisit& visit : tour.visits) {
    OutputFeature feature{encode_point(visit.position),
                          {parcel.id, stops.id(visit.stop_index)},
                          stops.get_attributes(visit.stop_index)};
    append_visit_values(visit, feature);
    job.add_feature(output, std::move(feature));
  }
}

void execute(RunContext& run) {
  const ParameterValues& parameters = run.parameters();
  const bool joins_parcels = parameters.get_bool(kJoinParcels);
  if (joins_parcels && parameters.is_set(kParcelField.info)) {
    throw_error("Set JOIN_PARCELS or PARCEL_FIELD, not both.");
  }
  const VectorSource& stop_source = *run.inputs().find_vector_source(kStops);
  const FeatureRequest stop_request{.id_field = parameters.get_string(kStopIdField.info),
                                    .read_attributes = parameters.get_bool(kCopyAttributes)};
  ParcelReader parcels(run, *run.inputs().find_vector_source(kParcels),
                       {.read_attributes = stop_request.read_attributes});
  const TourWriter tour_writer(run, kTour, parcels.get_fields());
  const OutputHandle stop_output = run.open_output(
      kOrderedStops, make_ordered_stop_schema(run.parcel_id_field(), stop_source, stop_request));

  FreeSpaceBuilder free_space_builder(run);
  const PointTable stops(run, stop_source, stop_request, parameters.get_string(kParcelField.info));
  if (stops.size() == 0) throw_error("STOPS has no points.");
  TourPlanner planner(run,
                      {.order = parameters.get_enum(kOrder),
                       .is_closed = parameters.get_bool(kClosed),
                       .visits_all_components = parameters.get_bool(kEachComponent)},
                      stops, free_space_builder);

  const auto route_parcel = [&](const ParcelPtr& parcel, JobContext& job) {
    const std::vector<Tour> tours = planner.plan_tours(*parcel, job);
    tour_writer.write_tours(*parcel, tours, job);
    if (!stop_output) return;
    for (const Tour& tour : tours) write_ordered_stops(stop_output, stops, *parcel, tour, job);
  };
  if (joins_parcels) {
    const std::vector<ParcelPtr> joined_parcels =
        join_parcels(run, parcels.load_all(), free_space_builder);
    run.run_indexed_jobs(
        kPlanToursStage, joined_parcels.size(),
        [&](std::size_t index, JobContext& job) { route_parcel(joined_parcels[index], job); });
  } else {
    parcels.for_each_parcel(kPlanToursStage, route_parcel);
  }
  planner.report_unassigned_stops(run);
  tour_writer.set_results(run);
}

}  // namespace
}  // namespace wayfield::route

wayfield::AlgorithmDescriptor wayfield::describe_route() {
  using namespace route;
  return {
      .id = "route",
      .title = TR_NOOP("Shortest route through stops"),
      .group = kRoutesGroup,
      .tags = TR_NOOP("shortest,path,tour,salesman,tsp,visit,walk,order,obstacles"),
      .help = TR_NOOP(
          "Finds the shortest route through the stops in each parcel, around obstacles.\n"
          "The stops are visited in an optimized order or in the order of the layer, from the "
          "start point if one is set. Each leg is an exact shortest path that keeps the "
          "clearance.\n"
          "A stop within the clearance is moved to the nearest free space. Moved and unreachable "
          "stops are reported.\n"
          "Lengths are in meters, in any CRS."),
      .parameters = {kParcels, kStops, kOrder, kClosed, kStart, kObstacles, kClearance, kRouteDem,
                     kMaxSlope, kJoinParcels, kEachComponent, kParcelField,
                     make_id_field_parameter(kParcels), kStopIdField, kCopyAttributes, kTour,
                     kOrderedStops},
      .numeric_outputs = {kTourCount},
      .problems = {kUnreachable, kStopMoved, kNoTour, kCutOff, kStartMoved, kDemGap},
      .stages = {kReadParcelsStage, kDissolveParcelsStage, kPlanToursStage},
      .execute = route::execute,
  };
}
