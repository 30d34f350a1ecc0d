#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "core/base/cancellation.h"
#include "processing/crs/coordinate_transform.h"
#include "processing/input/raster_source.h"

namespace wayfield {

/// The first band of a raster input, such as a DEM, sampled at points in the CRS of INPUT.
/// Tiles are read on demand. Thread-safe.
class RasterSampler {
 public:
  /// The raw values of a block of cells.
  struct Window {
    core::Box pixel_bounds;    ///< Of the requested extent. It may extend beyond `rect`.
    cv::Rect rect;             ///< It extends at most one cell beyond the raster.
    core::FloatRaster values;  ///< NaN where the raster has no data.
  };

  /// `z_scale` converts the values of the raster to the Z unit of INPUT.
  RasterSampler(const RasterSource& raster, CoordinateTransform to_raster,
                CoordinateTransform from_raster, double z_scale)
      : raster_(raster),
        to_raster_(std::move(to_raster)),
        from_raster_(std::move(from_raster)),
        z_scale_(z_scale) {}

  [[nodiscard]] double z_scale() const { return z_scale_; }
  [[nodiscard]] bool is_reprojected() const { return to_raster_.is_needed(); }

  /// These functions convert between the CRS of INPUT and pixel coordinates.
  [[nodiscard]] core::Point to_pixel(core::Point p) const;
  [[nodiscard]] core::Point from_pixel(core::Point pixel) const;

  /// Reads the cells under `extent`, and a margin of two cells. Throws Error above 100 million.
  [[nodiscard]] Window read_window(const core::Box& extent,
                                   const core::CancellationToken& cancellation) const;

  /// Samples values for one job, and caches their tiles. A value is NaN where the
  /// raster has no data. Throws Error for a point that cannot be transformed to the raster's CRS.
  class Accessor {
   public:
    explicit Accessor(const RasterSampler& sampler) : sampler_(&sampler) {}

    /// The value of the cell that contains `p`.
    [[nodiscard]] double sample_nearest(core::Point p);

    /// The elevation in the Z unit of INPUT, interpolated between the centers of the nearest cells
    /// that have data.
    [[nodiscard]] double sample_bilinear(core::Point p) {
      return interpolate_at_pixel(sampler_->to_pixel(p));
    }

    /// The elevation of sample_bilinear(), at pixel coordinates.
    [[nodiscard]] double interpolate_at_pixel(core::Point pixel);

    /// The largest value in or next to `box`.
    [[nodiscard]] double max_in_box(const core::Box& box,
                                    const core::CancellationToken& cancellation);

   private:
    [[nodiscard]] double get_cell_value(double column, double row);

    const RasterSampler* sampler_;
    std::map<std::pair<int, int>, cv::Mat1f> tiles_;
  };

 private:
  [[nodiscard]] core::Box compute_pixel_bounds(const core::Box& box) const;
  [[nodiscard]] cv::Mat1f read_tile(std::pair<int, int> key) const;

  const RasterSource& raster_;
  CoordinateTransform to_raster_;
  CoordinateTransform from_raster_;
  double z_scale_;
  mutable std::mutex cache_mutex_;
  mutable std::map<std::pair<int, int>, cv::Mat1f> tile_cache_;
};

}  // namespace wayfield
