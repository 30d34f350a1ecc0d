// The outputs that map a whole maze, which `maze` and `walkable` have in common.
#pragma once

#include <optional>

#include "core/segmentation/segment_paths.h"
#include "processing/algorithms/maze/input.h"

namespace wayfield::maze {

inline constexpr LayerOutput kCorridors{
    {"CORRIDORS", TR_NOOP("Corridors"),
     TR_NOOP("Smooth polygons of all corridors, and whether each is reachable from the entrance.")},
    "maze_corridors",
    GeometryKind::polygon,
    Requirement::optional};
inline constexpr RasterOutput kPathProbability{
    {"PROBABILITY", TR_NOOP("Path probability"),
     TR_NOOP("A raster of the classifier's confidence that a cell is path, from 0 to 1.")},
    "maze_probability"};

inline constexpr Stage kWriteMapStage{TR_NOOP("Writing the map of the corridors"), 5};

/// True if INPUT was classified as an image, and not read as a mask or a two-color image.
[[nodiscard]] inline bool is_classified_image(const core::PathSegmentation& segmentation) {
  return segmentation.corridor_width > 0;
}

/// Returns every corridor of `segmentation`. Those of a classified image have no pinholes and no
/// fragments.
[[nodiscard]] core::Mask create_corridor_mask(const core::PathSegmentation& segmentation);

/// Writes the mask, CORRIDORS and PROBABILITY.
class MapOutputs {
 public:
  /// Opens the outputs. `input` must outlive this object.
  MapOutputs(RunContext& run, const MazeInput& input, const RasterOutput& mask_output);

  [[nodiscard]] bool is_any_requested() const {
    return corridors_output_ || !mask_path_.isEmpty() || !probability_path_.isEmpty();
  }

  /// `entrance` is in a path cell. Without it, `reachable` is NULL.
  void write_map(RunContext& run, const core::PathSegmentation& segmentation,
                 std::optional<core::Point> entrance) const;

 private:
  void write_corridors(JobContext& job, const core::Mask& corridor_mask,
                       std::optional<core::Point> entrance) const;

  const MazeInput& input_;
  QString mask_path_;
  QString probability_path_;
  OutputHandle corridors_output_;
};

}  // namespace wayfield::maze
