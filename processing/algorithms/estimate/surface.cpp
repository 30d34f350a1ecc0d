#include "processing/algorithms/estimate/surface.h"

#include <QStringList>
#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "core/geometry/point_in_polygon_index.h"
#include "core/triangulation/natural_neighbor.h"
#include "processing/crs/working_crs.h"

namespace wayfield::estimate {
namespace {

/// Finds the cells of a north-up grid whose centers some polygons cover. Thread-safe.
class CellSelector {
 public:
  /// `areas` must outlive the selector.
  CellSelector(const RasterGrid& grid, const std::vector<core::MultiPolygon>& areas) : grid_(grid) {
    for (const core::MultiPolygon& area : areas) {
      point_indexes_.emplace_back(area);
      boxes_.push_back(core::bounds(area));
    }
    rtree_ = core::PackedRTree(boxes_);
  }

  [[nodiscard]] core::Point get_center(int column, int row) const {
    return grid_.pixel_to_map(core::get_cell_center({column, row}));
  }

  /// Returns the covered columns of `row`, ascending.
  [[nodiscard]] std::vector<int> find_columns(int row) const {
    const int max_column = grid_.size.width - 1;
    const auto to_column = [&](core::Point point) {
      return std::clamp(core::to_cell(grid_.map_to_pixel(point)).x, 0, max_column);
    };
    std::vector<bool> is_covered(grid_.size.width);
    for (const std::size_t index :
         rtree_.query_intersecting({get_center(0, row), get_center(max_column, row)})) {
      const int last_column = to_column(boxes_[index].max);
      for (int column = to_column(boxes_[index].min); column <= last_column; ++column) {
        if (point_indexes_[index].locate(get_center(column, row)) != core::Location::outside) {
          is_covered[column] = true;
        }
      }
    }
    std::vector<int> columns;
    for (int column = 0; column <= max_column; ++column) {
      if (is_covered[column]) columns.push_back(column);
    }
    return columns;
  }

 private:
  RasterGrid grid_;
  std::vector<core::PointInPolygonIndex> point_indexes_;
  std::vector<core::Box> boxes_;
  core::PackedRTree rtree_;
};

/// Variables that have values at the same points, and so share their interpolation weights.
struct BandGroup {
  std::vector<std::size_t> band_indices;
  std::unique_ptr<core::NaturalNeighborInterpolator> interpolator;
};

std::vector<BandGroup> create_band_groups(const SampleTable& samples, const WorkingCrs& working_crs,
                                          const core::CancellationToken& cancellation) {
  std::vector<core::Point> positions;
  std::vector<std::size_t> point_indices;
  for (const core::Point point : samples.points().points()) {
    cancellation.throw_if_cancelled();
    positions.push_back(working_crs.from_layer(point));
    if (is_valid_coordinate(positions.back())) point_indices.push_back(positions.size() - 1);
  }
  std::vector<BandGroup> groups;
  for (const auto& [measured_indices, band_indices] : samples.group_variables(point_indices)) {
    if (measured_indices.empty()) continue;
    std::vector<std::vector<double>> columns;
    columns.reserve(band_indices.size());
    for (const std::size_t band_index : band_indices) {
      columns.push_back(gather_elements(samples.variables()[band_index].values, measured_indices));
    }
    groups.push_back({band_indices, std::make_unique<core::NaturalNeighborInterpolator>(
                                        gather_elements(positions, measured_indices),
                                        std::move(columns), cancellation)});
  }
  return groups;
}

}  // namespace

void write_surface(RunContext& run, const SurfaceOutput& output, const SampleTable& samples,
                   const std::vector<core::MultiPolygon>& areas) {
  core::Box extent;
  for (const core::MultiPolygon& area : areas) extent.expand_to_include(core::bounds(area));
  const RasterGrid grid = output.create_grid(extent, samples.variables().size());
  const WorkingCrs working_crs = WorkingCrsFactory(run.crs()).create_for_extent(extent);
  std::optional<CellSelector> selector;
  const std::vector<BandGroup> groups =
      run.run_in_background(kTriangulateStage, [&](const core::CancellationToken& cancellation) {
        selector.emplace(grid, areas);
        return create_band_groups(samples, working_crs, cancellation);
      });

  std::vector<core::FloatRaster> bands;
  QStringList band_names;
  for (const Variable& variable : samples.variables()) {
    bands.emplace_back(grid.size, NAN);
    band_names << variable.name;
  }
  run.run_indexed_jobs(
      kInterpolateStage, grid.size.height, [&](std::size_t index, JobContext& job) {
        const int row = static_cast<int>(index);
        const std::vector<int> columns = selector->find_columns(row);
        std::vector<core::Point> centers;
        centers.reserve(columns.size());
        for (const int column : columns) {
          centers.push_back(working_crs.from_layer(selector->get_center(column, row)));
        }
        for (const auto& [band_indices, interpolator] : groups) {
          const auto values = interpolator->interpolate_values(centers, job.cancellation());
          for (std::size_t i = 0; i < band_indices.size(); ++i) {
            float* const cells = bands[band_indices[i]][row];
            for (std::size_t j = 0; j < columns.size(); ++j) {
              cells[columns[j]] = static_cast<float>(values[i][j]);
            }
          }
        }
      });
  run.run_job(kWriteSurfaceStage,
              [&](JobContext& job) { output.write(grid, bands, band_names, job.cancellation()); });
}

}  // namespace wayfield::estimate
