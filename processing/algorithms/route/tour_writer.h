// Converts the results of TourPlanner to output features.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "processing/algorithms/route/tour_planner.h"

namespace wayfield::route {

/// Returns the fields for the sequence number, leg length and cumulative length of a StopVisit.
[[nodiscard]] std::array<FieldDefinition, 3> make_visit_fields();

/// Appends the values of make_visit_fields() to `feature`.
void append_visit_values(const StopVisit& visit, OutputFeature& feature);

/// The output layer of tour lines.
class TourWriter {
 public:
  /// Opens `output`. `source_fields` describes Parcel::attributes.
  TourWriter(RunContext& run, const LayerOutput& output,
             std::vector<FieldDefinition> source_fields);

  /// Adds a feature for each of `tours` that has a line. Thread-safe.
  void write_tours(const Parcel& parcel, std::span<const Tour> tours, JobContext& job) const;

  /// Sets TOUR_COUNT.
  void set_results(RunContext& run) const;

 private:
  ReliefFields relief_fields_;
  OutputHandle output_;
};

}  // namespace wayfield::route
