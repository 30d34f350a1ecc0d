#include "processing/parcels/uncovered_area_output.h"

#include <cmath>

#include "core/coverage/uncovered_area.h"
#include "core/overlay/overlay.h"
#include "processing/table/wkb.h"

namespace wayfield {

UncoveredAreaOutput::UncoveredAreaOutput(RunContext& run)
    : output_(run.open_output(kMissed,
                              {.fields = {run.parcel_id_field(), make_real_field("area_m2")}})) {}

void UncoveredAreaOutput::record(const Parcel& parcel, const FreeSpace& free_space,
                                 std::span<const core::Polyline> lines, double width_m,
                                 JobContext& job) {
  record_polygons(parcel, free_space,
                  core::compute_uncovered_area(free_space.region.polygons(), lines,
                                               free_space.working_crs.meters_to_units(width_m),
                                               job.cancellation()),
                  job);
}

void UncoveredAreaOutput::record_polygons(const Parcel& parcel, const FreeSpace& free_space,
                                          const core::MultiPolygon& uncovered_polygons,
                                          JobContext& job) {
  const WorkingCrs& working_crs = free_space.working_crs;
  for (std::size_t i = 0; output_ && i < uncovered_polygons.size(); ++i) {
    core::MultiPolygon layer_polygons =
        working_crs.to_layer(core::MultiPolygon{uncovered_polygons[i]});
    if (!working_crs.is_identity()) core::repair_in_place(layer_polygons);
    if (layer_polygons.empty()) continue;
    job.add_feature(output_,
                    {encode_polygon(layer_polygons),
                     {parcel.id, working_crs.to_square_meters(area(uncovered_polygons[i]))}});
  }
  const double covered_m2 =
      working_crs.to_square_meters(free_space.region.area() - core::area(uncovered_polygons));
  covered_cm2_ += std::llround(1e4 * covered_m2);
  total_cm2_ += std::llround(1e4 * working_crs.to_square_meters(free_space.region.area()));
}

void UncoveredAreaOutput::report_coverage(RunContext& run) const {
  if (total_cm2_ == 0) return;
  const double percent = 100 * static_cast<double>(covered_cm2_) / static_cast<double>(total_cm2_);
  run.set_result(kCoveredPercent, percent);
  run.log_info(
      format_message("%1% of the free space is covered.", QString::number(percent, 'f', 2)));
}

}  // namespace wayfield
