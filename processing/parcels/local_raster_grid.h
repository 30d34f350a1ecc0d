#pragma once

#include "processing/crs/working_crs.h"
#include "processing/input/raster_sampler.h"

namespace wayfield {

/// Returns a grid in `working_crs`, without a size, that matches the cells of `raster` near
/// `layer_point`. Its origin is a cell corner there. It matches everywhere if the CRSs are the
/// same.
inline RasterGrid create_local_raster_grid(const RasterSampler& raster, core::Point layer_point,
                                           const WorkingCrs& working_crs) {
  const core::Point pixel = raster.to_pixel(layer_point);
  const auto to_working_crs = [&](core::Point offset) {
    return working_crs.from_layer(
        raster.from_pixel(core::Point{std::round(pixel.x), std::round(pixel.y)} + offset));
  };
  const core::Point origin = to_working_crs({});
  return {{}, origin, to_working_crs({1, 0}) - origin, to_working_crs({0, 1}) - origin};
}

}  // namespace wayfield
