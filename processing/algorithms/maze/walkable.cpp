// The `walkable` algorithm: classifies an image of a maze into a path mask.
#include "core/maze/mask_queries.h"
#include "processing/algorithms/maze/classification.h"
#include "processing/algorithms/maze/map_outputs.h"
#include "processing/algorithms/maze/parameters.h"
#include "processing/algorithms/maze/uncertainty_output.h"
#include "processing/algorithms/registry.h"

namespace wayfield::walkable {
namespace {

constexpr RasterOutput kMask{
    {"OUTPUT", TR_NOOP("Walkable mask"),
     TR_NOOP("A raster on the grid of the input, with 1 for path and 0 for all other cells.")},
    "maze_mask",
    Requirement::required};

/// Returns a path point that stands for ENTRANCE, or nullopt if that is not set or far from a path.
std::optional<core::Point> find_entrance_on_path(const maze::MazeInput& input,
                                                 const core::PathSegmentation& segmentation) {
  if (!input.constraints.entrance) return std::nullopt;
  if (segmentation.seed_point) return segmentation.seed_point;
  return core::snap_to_path({segmentation.path_mask, {}}, *input.constraints.entrance,
                            core::compute_snap_tolerance_cells(input.grid().size));
}

void write_walkable_mask(RunContext& run) {
  const maze::MazeInput input = maze::read_maze_input(run);
  const maze::MapOutputs map_outputs(run, input, kMask);
  maze::UncertaintyOutput uncertainty_output(run, input);
  const core::PathSegmentation segmentation = maze::classify_raster(run, input);
  uncertainty_output.write_sections(run, segmentation);
  map_outputs.write_map(run, segmentation, find_entrance_on_path(input, segmentation));
}

}  // namespace
}  // namespace wayfield::walkable

wayfield::AlgorithmDescriptor wayfield::describe_walkable() {
  return {
      .id = "walkable",
      .title = TR_NOOP("Walkable mask from an image"),
      .group = kMazesGroup,
      .tags = TR_NOOP("maze,mask,classify,photograph,drone,orthophoto,scan,hedge,corn,paths"),
      .help = TR_NOOP(
          "Classifies an aerial image, scan or surface model of a maze into a mask, with 1 for "
          "path and 0 for wall.\n"
          "The classifier is trained on the image itself, using color, infrared and texture at "
          "several scales. The area around the maze is excluded.\n"
          "The entrance and the exit are optional, and make the result much more reliable. If "
          "both are set, the mask connects them, and up to three uncertain sections of the route "
          "are reported."),
      .parameters = {maze::kInputRaster, PointParameter{maze::kEntranceInfo}, maze::kExit,
                     maze::kOutline, maze::kMarks, maze::kPixelSize, walkable::kMask,
                     maze::kUncertainSections, maze::kCorridors, maze::kPathProbability},
      .numeric_outputs = {},
      .problems = {maze::kUncertainSectionProblem},
      .stages = {maze::kClassifyStage, maze::kWriteMapStage},
      .execute = walkable::write_walkable_mask,
  };
}
