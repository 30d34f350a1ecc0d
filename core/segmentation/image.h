// The inputs of path segmentation.
#pragma once

#include <optional>
#include <vector>

#include "core/raster/grid.h"

namespace wayfield::core {

/// A photograph, scan or surface model.
struct MultibandImage {
  enum class Kind {
    color,      ///< Red, green, blue and, optionally, near infrared.
    grayscale,  ///< One band of brightness.
    elevation,  ///< One band, in which walls are usually higher than paths.
  };

  Kind kind = Kind::color;
  std::vector<cv::Mat> bands;  ///< All of the same size, and of any OpenCV depth.
  Mask valid_mask;             ///< The cells that are not nodata.
};

/// User annotations, in cell coordinates. Each one is optional.
struct SegmentationConstraints {
  std::optional<Point> entrance;
  std::vector<Point> exits;
  MultiPolygon region_of_interest;  ///< If not empty, no cell outside it is path.
  GeometryCollection path_seeds;    ///< Geometries whose cells are known to be path.
  GeometryCollection wall_seeds;    ///< Geometries whose cells are known to be wall.

  /// Returns the exits, then the entrance if there is one.
  [[nodiscard]] std::vector<Point> get_endpoints() const {
    std::vector<Point> endpoints = exits;
    if (entrance) endpoints.push_back(*entrance);
    return endpoints;
  }
};

}  // namespace wayfield::core
