#pragma once

#include "core/segmentation/segment_paths.h"
#include "processing/algorithms/maze/input.h"

namespace wayfield::maze {

inline constexpr LayerOutput kUncertainSections{
    {"DOUBTS", TR_NOOP("Uncertain sections"),
     TR_NOOP("Points where the route depends on an uncertain classification of the image.")},
    "maze_doubts",
    GeometryKind::point,
    Requirement::by_default};

inline constexpr ProblemType kUncertainSectionProblem{
    "doubt", {"DOUBT_COUNT", TR_NOOP("Uncertain sections of the route")}};

/// Writes the uncertain sections of a route to the report and to DOUBTS.
class UncertaintyOutput {
 public:
  /// Opens DOUBTS if it has a destination. `input` must outlive this object.
  UncertaintyOutput(RunContext& run, const MazeInput& input);

  /// If INPUT is a classified image and DOUBTS is omitted, adds the layer to the GeoPackage of
  /// `route_output`, provided that there is one.
  void write_sections(RunContext& run, const core::PathSegmentation& segmentation,
                      const LayerOutput* route_output = nullptr);

 private:
  void open_layer(RunContext& run);

  const MazeInput& input_;
  OutputHandle output_;
};

}  // namespace wayfield::maze
