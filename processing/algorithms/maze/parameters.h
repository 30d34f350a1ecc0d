// The parameters that `maze` and `walkable` read through MazeInput.
#pragma once

#include "processing/parameters/parameter_types.h"

namespace wayfield::maze {

inline constexpr RasterParameter kInputRaster{
    {"INPUT", TR_NOOP("Image or mask"),
     TR_NOOP(
         "An aerial image, a scan, a surface model, a two-color image, or a mask of 0 and 1.")}};
inline constexpr ParameterInfo kEntranceInfo{"ENTRANCE", TR_NOOP("Entrance"),
                                             TR_NOOP("A point on or next to a path.")};
inline constexpr PointParameter kExit{
    {"EXIT", TR_NOOP("Exit"), TR_NOOP("A point on or next to a path.")}};
inline constexpr LayerParameter kExits{
    {"EXITS", TR_NOOP("Additional exits"),
     TR_NOOP("A point layer. The route ends at the nearest exit."), true},
    LayerKind::points,
    Requirement::optional};
inline constexpr StringParameter kWalkableValues{
    {"WALKABLE", TR_NOOP("Path cell values"),
     TR_NOOP("Values in the first band, such as 1 or 1,3..5,>200. If empty, paths are detected "
             "automatically.")}};
inline constexpr LayerParameter kOutline{
    {"OUTLINE", TR_NOOP("Maze boundary"),
     TR_NOOP(
         "Polygons that contain all paths. If not set, the boundary is detected automatically.")},
    LayerKind::parcels,
    Requirement::optional};
inline constexpr LayerParameter kMarks{
    {"MARKS", TR_NOOP("Training features"),
     TR_NOOP("Points, lines or polygons with a field whose value is path or wall. They set the "
             "class of their cells, and train the classifier.")},
    LayerKind::any,
    Requirement::optional};
inline constexpr NumberParameter kPixelSize{
    {"PIXEL_SIZE", TR_NOOP("Pixel size"),
     TR_NOOP("In meters, for an image without georeferencing. It sets the scale of the results. If "
             "not set, lengths are in pixels."),
     true},
    NumberKind::meters,
    1e-6,
    1e4};

}  // namespace wayfield::maze
