#include "processing/algorithms/route/tour_writer.h"

#include <utility>

#include "processing/algorithms/route/parameters.h"
#include "processing/table/wkb.h"

namespace wayfield::route {

std::array<FieldDefinition, 3> make_visit_fields() {
  return {FieldDefinition{"seq", QMetaType::Int}, make_real_field("leg_m"),
          make_real_field("total_m")};
}

void append_visit_values(const StopVisit& visit, OutputFeature& feature) {
  feature.values << visit.sequence_number << visit.leg_length_m << visit.cumulative_length_m;
}

TourWriter::TourWriter(RunContext& run, const LayerOutput& output,
                       std::vector<FieldDefinition> source_fields)
    : relief_fields_(run),
      output_(run.open_output(
          output, relief_fields_.append_fields({.fields = {run.parcel_id_field(),
                                                           {"stops", QMetaType::Int},
                                                           make_real_field("length_m")},
                                                .source_fields = std::move(source_fields)}))) {}

void TourWriter::write_tours(const Parcel& parcel, std::span<const Tour> tours,
                             JobContext& job) const {
  for (const Tour& tour : tours) {
    if (tour.line.empty()) continue;
    job.add_feature(output_, relief_fields_.append_values(
                                 {encode_line(tour.line),
                                  {parcel.id, static_cast<int>(tour.visits.size()), tour.length_m},
                                  parcel.attributes},
                                 tour.line, tour.working_crs, parcel.id, job));
  }
}

void TourWriter::set_results(RunContext& run) const {
  run.set_result(kTourCount, run.get_feature_count(output_));
}

}  // namespace wayfield::route
