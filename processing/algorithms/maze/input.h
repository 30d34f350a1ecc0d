#pragma once

#include <QString>
#include <optional>

#include "core/segmentation/image.h"
#include "processing/algorithms/maze/message_formatter.h"
#include "processing/algorithms/maze/raster_decoding.h"
#include "processing/framework/run_context.h"

namespace wayfield::maze {

inline constexpr double kMaxMaskCellCount = 500e6;
inline constexpr double kMaxImageCellCount = 120e6;

/// The validated inputs that `maze` and `walkable` have in common.
struct MazeInput {
  const RasterSource& raster;
  core::CellBasis cell_basis;
  bool has_scale;  ///< If false, lengths are in pixels.
  Crs output_crs;
  MessageFormatter formatter;
  std::optional<ValueRanges> walkable_values = {};
  core::SegmentationConstraints constraints = {};  ///< In pixel coordinates.

  [[nodiscard]] const RasterGrid& grid() const { return raster.grid(); }

  [[nodiscard]] Schema make_schema(std::vector<FieldDefinition> fields) const {
    return {.fields = std::move(fields), .crs = output_crs};
  }

  /// Returns the field of a length or an area, whose name states its unit.
  [[nodiscard]] FieldDefinition make_measure_field(const char* metric_name,
                                                   const char* pixel_name) const {
    return make_real_field(has_scale ? metric_name : pixel_name);
  }

  /// Returns the WKB of `polygons`, transformed from pixel to map coordinates.
  [[nodiscard]] QByteArray encode_pixel_polygons(core::MultiPolygon polygons) const;
};

/// Reads the parameters in parameters.h, but not the cells of INPUT.
[[nodiscard]] MazeInput read_maze_input(RunContext& run);

/// Throws Error, with the cell size that would fit, if `grid` has more than `max_cell_count` cells.
/// `limit_scope` tells the user what the limit applies to.
void validate_cell_count(const RasterGrid& grid, double max_cell_count, const QString& limit_scope);

}  // namespace wayfield::maze
