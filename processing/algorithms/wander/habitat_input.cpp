#include "processing/algorithms/wander/habitat_input.h"

#include <cmath>
#include <utility>

#include "processing/parcels/local_raster_grid.h"
#include "processing/support/messages.h"

namespace wayfield::wander {

std::shared_ptr<const core::Habitat> read_habitat(const RasterSampler& weights,
                                                  const core::Polygon& domain,
                                                  const WorkingCrs& working_crs,
                                                  const core::CancellationToken& cancellation) {
  constexpr double kMaxHabitatCellCount = 1e8;
  const core::Region region(core::MultiPolygon{domain});
  RasterGrid grid = create_local_raster_grid(
      weights, working_crs.to_layer(region.bounds().center()), working_crs);
  core::Box pixel_bounds;
  for (const core::Point vertex : domain.shell())
    pixel_bounds.expand_to_include(grid.map_to_pixel(vertex));
  if (const double cell_count = (pixel_bounds.width() + 2) * (pixel_bounds.height() + 2);
      cell_count > kMaxHabitatCellCount) {
    throw_error("WEIGHTS has %1 cells in the extent of the parcel; the limit is %2.",
                std::round(cell_count), kMaxHabitatCellCount);
  }
  const cv::Rect window(core::to_cell(pixel_bounds.min),
                        core::to_cell(pixel_bounds.max) + core::Cell(1, 1));
  grid.origin = grid.pixel_to_map(core::to_point(window.tl()));

  core::FloatRaster values = core::FloatRaster::zeros(window.size());
  RasterSampler::Accessor accessor(weights);
  for (core::Cell cell; cell.y < values.rows; ++cell.y) {
    cancellation.throw_if_cancelled();
    for (cell.x = 0; cell.x < values.cols; ++cell.x) {
      const core::Point center = grid.pixel_to_map(core::get_cell_center(cell));
      const core::Point position = working_crs.to_layer(center);
      const double weight = accessor.sample_nearest(position);
      if (weight >= 0 && std::isfinite(weight)) {
        values(cell) = static_cast<float>(weight);
      } else if (!std::isnan(weight) && region.locate(center) != core::Location::outside) {
        throw_error("WEIGHTS has the negative or infinite value %1 at %2, %3.", weight, position.x,
                    position.y);
      }
    }
  }
  return std::make_shared<const core::Habitat>(std::move(values), grid.origin,
                                               core::CellBasis{grid.column_vector, grid.row_vector},
                                               region, cancellation);
}

}  // namespace wayfield::wander
