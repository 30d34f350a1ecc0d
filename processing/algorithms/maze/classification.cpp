#include "processing/algorithms/maze/classification.h"

#include <QStringList>
#include <utility>

#include "core/segmentation/binary_mask.h"

namespace wayfield::maze {
namespace {

core::Mask classify_bilevel_image(core::BilevelImage image, const MazeInput& input,
                                  QStringList& log_messages) {
  const core::SegmentationConstraints& constraints = input.constraints;
  if (core::is_inverted_mask(image, constraints)) {
    throw_error(
        "INPUT is a mask, in which 1 is path, but the entrance and the exit are both on 0. If 0 "
        "is path, set WALKABLE=0.");
  }
  const std::uint8_t path_level = core::select_path_level(image, constraints);
  if (image.is_binary_mask) {
    log_messages << format_message("INPUT is read as a mask: 1 is path.");
  } else if (path_level == core::BilevelImage::kDarker) {
    log_messages << format_message("INPUT is read as a two-color image: the darker color is path.");
  } else {
    log_messages << format_message(
        "INPUT is read as a two-color image: the lighter color is path.");
  }
  // The mask reuses the buffer of `image`, which halves the peak memory.
  core::Mask path_mask = std::move(image.levels);
  cv::compare(path_mask, path_level, path_mask, cv::CMP_EQ);
  if (!image.is_binary_mask && constraints.region_of_interest.empty() &&
      input.grid().cell_count() <= kMaxImageCellCount &&
      core::remove_exterior_margin(path_mask, constraints)) {
    log_messages << format_message(
        "The margin around the maze is excluded. Set WALKABLE or OUTLINE to include the margin.");
  }
  return path_mask;
}

core::PathSegmentation segment_image(const MazeInput& input, QStringList& log_messages,
                                     const core::CancellationToken& cancellation) {
  validate_cell_count(input.grid(), kMaxImageCellCount,
                      format_message("an image without WALKABLE"));
  try {
    core::PathSegmentation segmentation = core::segment_paths(
        read_multiband_image(input.raster, cancellation), input.constraints, cancellation);
    log_messages << format_message(
        "INPUT is classified as an image, with corridors about %1 wide.",
        input.formatter.format_length(segmentation.corridor_width *
                                      input.cell_basis.mean_cell_size()));
    return segmentation;
  } catch (const core::MazeNotDetectedError&) {
    throw_error(
        "Path and wall could not be separated in INPUT. Check that ENTRANCE and EXIT are on paths. "
        "Then digitize a few lines along paths and along walls, with the field value path or wall, "
        "and set that layer as MARKS. If OUTLINE or MARKS is set, check that it allows a route.");
  }
}

core::PathSegmentation classify_cells(const MazeInput& input, QStringList& log_messages,
                                      const core::CancellationToken& cancellation) {
  core::PathSegmentation segmentation;
  if (input.walkable_values) {
    segmentation.path_mask = read_mask_by_value(input.raster, *input.walkable_values, cancellation);
    if (cv::countNonZero(segmentation.path_mask) == 0) {
      throw_error("No cell of INPUT has a value in WALKABLE.");
    }
  } else if (auto image = read_bilevel_image(input.raster, cancellation)) {
    segmentation.path_mask = classify_bilevel_image(std::move(*image), input, log_messages);
  } else {
    return segment_image(input, log_messages, cancellation);
  }
  core::apply_constraints(input.constraints, segmentation.path_mask);
  return segmentation;
}

}  // namespace

core::PathSegmentation classify_raster(RunContext& run, const MazeInput& input) {
  QStringList log_messages;  // Buffered, since only the algorithm's thread can log.
  core::PathSegmentation segmentation =
      run.run_in_background(kClassifyStage, [&](const core::CancellationToken& cancellation) {
        return classify_cells(input, log_messages, cancellation);
      });
  for (const QString& message : log_messages) run.log_info(message);
  return segmentation;
}

}  // namespace wayfield::maze
