#include "processing/algorithms/maze/map_outputs.h"

#include <opencv2/imgproc.hpp>

#include "core/maze/corridor_map.h"
#include "core/raster/morphology.h"
#include "core/raster/polygonize.h"
#include "processing/output/geotiff_writer.h"

namespace wayfield::maze {
namespace {

/// A mask or a two-color image has a probability of exactly 0 or 1.
core::FloatRaster create_probability_raster(const core::PathSegmentation& segmentation) {
  core::FloatRaster probabilities;
  if (segmentation.path_probability.empty()) {
    segmentation.path_mask.convertTo(probabilities, CV_32F, 1.0 / core::kSet);
  } else {
    cv::resize(segmentation.path_probability, probabilities, segmentation.path_mask.size());
  }
  return probabilities;
}

}  // namespace

core::Mask create_corridor_mask(const core::PathSegmentation& segmentation) {
  // An isolated wall of up to this size is a visitor, a bench or a weed.
  static constexpr double kMaxPinholeSizeWidths = 0.75;
  // An isolated patch of path smaller than a corridor of this length is noise.
  static constexpr double kMinCorridorLengthWidths = 2;
  if (!is_classified_image(segmentation)) return segmentation.path_mask;
  const double width = segmentation.corridor_width;
  const core::Mask& corridor_mask =
      segmentation.corridor_mask.empty() ? segmentation.path_mask : segmentation.corridor_mask;
  return core::remove_fragments(core::fill_pinholes(corridor_mask, kMaxPinholeSizeWidths * width),
                                kMinCorridorLengthWidths * width * width,
                                segmentation.seed_point.value_or(core::Point()));
}

MapOutputs::MapOutputs(RunContext& run, const MazeInput& input, const RasterOutput& mask_output)
    : input_(input),
      mask_path_(run.open_output(mask_output)),
      probability_path_(run.open_output(kPathProbability)),
      corridors_output_(run.open_output(
          kCorridors, input.make_schema({{"reachable", QMetaType::Bool},
                                         input.make_measure_field("area_m2", "area_px")}))) {
  if (corridors_output_)
    validate_cell_count(input.grid(), kMaxImageCellCount, kCorridors.info.name);
}

void MapOutputs::write_map(RunContext& run, const core::PathSegmentation& segmentation,
                           std::optional<core::Point> entrance) const {
  if (!is_any_requested()) return;
  const GeoTiffWriter writer(input_.grid(), input_.output_crs);
  run.run_job(kWriteMapStage, [&](JobContext& job) {
    const core::Mask corridor_mask = create_corridor_mask(segmentation);
    if (!mask_path_.isEmpty()) writer.write(mask_path_, corridor_mask, job.cancellation());
    if (!probability_path_.isEmpty()) {
      writer.write(probability_path_, create_probability_raster(segmentation), job.cancellation());
    }
    if (corridors_output_) write_corridors(job, corridor_mask, entrance);
  });
}

void MapOutputs::write_corridors(JobContext& job, const core::Mask& corridor_mask,
                                 std::optional<core::Point> entrance) const {
  std::vector<core::CorridorPolygon> corridors;
  try {
    corridors = core::trace_corridor_polygons(corridor_mask, job.cancellation());
  } catch (const core::PolygonizeLimitError& error) {
    throw_error("CORRIDORS exceeds the limit of %1 vertices. Omit it, and use the mask instead.",
                error.max_vertex_count);
  }
  const core::Mask reachable_mask =
      entrance ? core::flood_fill(corridor_mask, {&*entrance, 1}) : core::Mask();
  for (core::CorridorPolygon& corridor : corridors) {
    const QVariant is_reachable =
        entrance ? QVariant(reachable_mask(corridor.member_cell) != 0) : QVariant();
    const double area = core::area(corridor.polygons) * input_.cell_basis.area();
    job.add_feature(corridors_output_, {input_.encode_pixel_polygons(std::move(corridor.polygons)),
                                        {is_reachable, area}});
  }
}

}  // namespace wayfield::maze
