#include "processing/algorithms/maze/input.h"

#include <algorithm>
#include <cmath>

#include "core/geometry/ring_closure.h"
#include "core/maze/mask_queries.h"
#include "processing/algorithms/maze/parameters.h"
#include "processing/crs/pixel_crs.h"
#include "processing/parcels/point_table.h"
#include "processing/table/wkb.h"

namespace wayfield::maze {
namespace {

void append_geometry(core::GeometryCollection& target, const core::GeometryCollection& geometry) {
  target.polygons.append_range(geometry.polygons);
  target.lines.append_range(geometry.lines);
  target.points.append_range(geometry.points);
}

core::GeometryCollection to_pixel_coordinates(core::GeometryCollection geometry,
                                              const RasterGrid& grid) {
  core::transform_vertices(geometry, [&](core::Point p) { return grid.map_to_pixel(p); });
  return geometry;
}

/// Returns the point parameter `info` in pixel coordinates, or nullopt if it is not set.
std::optional<core::Point> read_endpoint(const RunContext& run, const ParameterInfo& info,
                                         const MazeInput& input) {
  const std::optional<core::Point> map_point = run.parameters().get_point({info}, run.crs());
  if (!map_point) return std::nullopt;
  const RasterGrid& grid = input.grid();
  const core::Point pixel = grid.map_to_pixel(*map_point);
  const core::Box pixel_extent = core::bounds(grid.pixel_boundary());
  if (!pixel_extent.expanded_by(core::compute_snap_tolerance_cells(grid.size)).contains(pixel)) {
    const core::Box extent = grid.extent();
    throw_error("%1 (%2) is outside INPUT, whose extent is %3,%4 to %5,%6.%7", info.name,
                input.formatter.format_position(pixel), extent.min.x, extent.min.y, extent.max.x,
                extent.max.y,
                input.raster.is_in_pixels()
                    ? format_message(" In an image without georeferencing, y is minus the row.")
                    : QString());
  }
  return pixel;
}

core::MultiPolygon read_region_of_interest(RunContext& run, const VectorSource& source,
                                           const RasterGrid& grid) {
  core::MultiPolygon region;
  const FeatureIterator read_next = run.reader().read_features(source, {});
  for (InputFeature feature; read_next(feature); feature = {}) {
    core::GeometryCollection geometry = to_pixel_coordinates(feature.geometry, grid);
    core::convert_closed_lines_to_polygons(geometry);
    if (geometry.polygons.empty()) {
      run.report({kSkipped,
                  {},
                  format_message("feature %1 of OUTLINE has no polygon or closed line",
                                 feature.id.toString())});
    }
    region.append_range(geometry.polygons);
  }
  if (!core::bounds(region).intersects(core::bounds(grid.pixel_boundary()))) {
    throw_error("OUTLINE has no polygon that overlaps INPUT.");
  }
  return region;
}

/// Adds the features of MARKS to the path seeds and wall seeds of `constraints`.
void read_seeds(RunContext& run, const VectorSource& source, const RasterGrid& grid,
                core::SegmentationConstraints& constraints) {
  const core::Box pixel_extent = core::bounds(grid.pixel_boundary());
  const FeatureIterator read_next = run.reader().read_features(source, {.read_attributes = true});
  for (InputFeature feature; read_next(feature); feature = {}) {
    const auto has_label = [&](const char* label) {
      return std::ranges::any_of(feature.attributes, [&](const QVariant& value) {
        return value.toString().trimmed().toLower() == label;
      });
    };
    const bool is_path = has_label("path");
    if (is_path == has_label("wall")) {
      throw_error("Feature %1 of MARKS must have a field value of either path or wall.",
                  feature.id.toString());
    }
    const core::GeometryCollection geometry = to_pixel_coordinates(feature.geometry, grid);
    if (core::bounds(geometry).intersects(pixel_extent)) {
      append_geometry(is_path ? constraints.path_seeds : constraints.wall_seeds, geometry);
    } else {
      run.report({kSkipped,
                  {},
                  format_message("feature %1 of MARKS is outside INPUT", feature.id.toString())});
    }
  }
}

/// Returns PIXEL_SIZE, or the pixel size that is stored in a mask from an earlier run.
std::optional<double> read_pixel_size(const RunContext& run, const RasterSource& raster) {
  const std::optional<double> pixel_size_m = run.parameters().get_number(kPixelSize);
  if (pixel_size_m && !raster.is_in_pixels()) {
    throw_error("PIXEL_SIZE=%1 cannot be used, because INPUT is georeferenced.", *pixel_size_m);
  }
  const Crs crs = raster.get_crs_info().crs;
  return !pixel_size_m && raster.is_in_pixels() && is_pixel_crs(crs) ? crs.meters_per_unit()
                                                                     : pixel_size_m;
}

}  // namespace

QByteArray MazeInput::encode_pixel_polygons(core::MultiPolygon polygons) const {
  core::GeometryCollection geometry{std::move(polygons), {}, {}};
  core::transform_vertices(geometry, [&](core::Point p) { return grid().pixel_to_map(p); });
  core::normalize(geometry.polygons);
  return encode_polygon(geometry.polygons);
}

MazeInput read_maze_input(RunContext& run) {
  const ParameterValues& parameters = run.parameters();
  const RasterSource& raster = *run.inputs().find_raster_source(kInputRaster);
  const RasterGrid& grid = raster.grid();
  validate_cell_count(grid, kMaxMaskCellCount, format_message("a maze"));
  const std::optional<double> pixel_size_m = read_pixel_size(run, raster);
  const bool has_scale = pixel_size_m || !raster.is_in_pixels();
  MazeInput input{.raster = raster,
                  .cell_basis = pixel_size_m
                                    ? core::CellBasis{{*pixel_size_m, 0}, {0, *pixel_size_m}}
                                    : compute_cell_basis(grid, run.crs()),
                  .has_scale = has_scale,
                  .output_crs = pixel_size_m ? create_pixel_crs(*pixel_size_m) : run.crs(),
                  .formatter = MessageFormatter(grid, has_scale)};
  if (parameters.is_set(kWalkableValues.info)) {
    input.walkable_values.emplace(parameters.get_string(kWalkableValues.info));
  }

  core::SegmentationConstraints& constraints = input.constraints;
  constraints.entrance = read_endpoint(run, kEntranceInfo, input);
  if (const auto exit = read_endpoint(run, kExit.info, input)) constraints.exits.push_back(*exit);
  if (const VectorSource* source = run.inputs().find_vector_source(kExits)) {
    const PointTable exits(run, *source, {});
    if (exits.size() == 0) throw_error("EXITS contains no points.");
    for (const core::Point exit : exits.points()) {
      constraints.exits.push_back(grid.map_to_pixel(exit));
    }
  }
  if (const VectorSource* source = run.inputs().find_vector_source(kOutline)) {
    constraints.region_of_interest = read_region_of_interest(run, *source, grid);
  }
  if (const VectorSource* source = run.inputs().find_vector_source(kMarks)) {
    read_seeds(run, *source, grid, constraints);
  }
  return input;
}

void validate_cell_count(const RasterGrid& grid, double max_cell_count,
                         const QString& limit_scope) {
  if (grid.cell_count() <= max_cell_count) return;
  throw_error(
      "INPUT has %1 by %2 cells, and the limit for %3 is %4 million. Clip INPUT, or resample to a "
      "coarser resolution, with cells at least %5 times as wide.",
      grid.size.width, grid.size.height, limit_scope, max_cell_count / 1e6,
      std::ceil(10 * std::sqrt(grid.cell_count() / max_cell_count)) / 10);
}

}  // namespace wayfield::maze
