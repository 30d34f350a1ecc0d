#include "processing/input/raster_sampler.h"

#include <algorithm>
#include <cmath>

#include "core/transform/densifying_transform.h"
#include "processing/support/messages.h"

namespace wayfield {
namespace {

constexpr int kTileSize = 256;

}  // namespace

cv::Mat1f RasterSampler::read_tile(std::pair<int, int> key) const {
  const std::scoped_lock lock(cache_mutex_);
  if (const auto cached = tile_cache_.find(key); cached != tile_cache_.end()) return cached->second;
  constexpr std::size_t kMaxCachedTileCount = 256;
  if (tile_cache_.size() == kMaxCachedTileCount) tile_cache_.clear();

  const cv::Rect tile_rect(key.first * kTileSize, key.second * kTileSize, kTileSize, kTileSize);
  const RasterWindow window =
      raster_.read_first_band(tile_rect & cv::Rect({}, raster_.grid().size));
  cv::Mat1f values;
  window.bands.front().convertTo(values, CV_32F);
  values.setTo(NAN, window.valid == 0);
  return tile_cache_[key] = values;
}

core::Point RasterSampler::to_pixel(core::Point p) const {
  return raster_.grid().map_to_pixel(to_raster_.transform_or_throw(p));
}

core::Point RasterSampler::from_pixel(core::Point pixel) const {
  return from_raster_.transform_or_throw(raster_.grid().pixel_to_map(pixel));
}

core::Box RasterSampler::compute_pixel_bounds(const core::Box& box) const {
  // With a cell as the unit, the box's edges are densified to a small fraction of a cell.
  const core::DensifyingTransform transform([this](core::Point p) { return to_pixel(p); }, 1);
  return core::bounds(transform.transform_ring(core::to_ring(box)));
}

RasterSampler::Window RasterSampler::read_window(
    const core::Box& extent, const core::CancellationToken& cancellation) const {
  constexpr double kMaxCellCount = 1e8;
  const core::Box pixel_bounds = compute_pixel_bounds(extent).expanded_by(2);
  const cv::Size size = raster_.grid().size;
  const auto clamp_to_border = [&](core::Point p) {
    return core::to_cell(
        {std::clamp<double>(p.x, -1, size.width), std::clamp<double>(p.y, -1, size.height)});
  };
  const cv::Rect rect(clamp_to_border(pixel_bounds.min),
                      clamp_to_border(pixel_bounds.max) + cv::Point(1, 1));
  if (const double cell_count = 1.0 * rect.width * rect.height; cell_count > kMaxCellCount) {
    throw_error("%1 has %2 cells in the extent of the parcel; the limit is %3.",
                raster_.get_crs_info().parameter, cell_count, kMaxCellCount);
  }
  Window window{pixel_bounds, rect, core::FloatRaster(rect.size(), NAN)};
  const cv::Rect inside = rect & cv::Rect({}, size);
  if (inside.empty()) return window;
  for (int row = inside.y / kTileSize; row * kTileSize < inside.br().y; ++row) {
    for (int column = inside.x / kTileSize; column * kTileSize < inside.br().x; ++column) {
      cancellation.throw_if_cancelled();
      const cv::Rect tile_rect(column * kTileSize, row * kTileSize, kTileSize, kTileSize);
      const cv::Rect overlap = tile_rect & inside;
      read_tile({column, row})(overlap - tile_rect.tl()).copyTo(window.values(overlap - rect.tl()));
    }
  }
  return window;
}

double RasterSampler::Accessor::get_cell_value(double column, double row) {
  const cv::Size size = sampler_->raster_.grid().size;
  if (!(column >= 0 && column < size.width && row >= 0 && row < size.height)) return NAN;
  const cv::Point cell(static_cast<int>(column), static_cast<int>(row));
  const std::pair key(cell.x / kTileSize, cell.y / kTileSize);
  cv::Mat1f& tile = tiles_[key];
  if (tile.empty()) tile = sampler_->read_tile(key);
  return tile(cell.y % kTileSize, cell.x % kTileSize);
}

double RasterSampler::Accessor::sample_nearest(core::Point p) {
  const core::Point pixel = sampler_->to_pixel(p);
  return get_cell_value(pixel.x, pixel.y);
}

double RasterSampler::Accessor::interpolate_at_pixel(core::Point pixel) {
  if (std::isnan(get_cell_value(pixel.x, pixel.y))) return NAN;
  double sum = 0;
  double total_weight = 0;
  for (const core::Point corner : core::to_ring(core::Box{pixel, pixel}.expanded_by(0.5))) {
    const double neighbor_value = get_cell_value(corner.x, corner.y);
    if (std::isnan(neighbor_value)) continue;
    const double weight = (1 - std::abs(std::floor(corner.x) + 0.5 - pixel.x)) *
                          (1 - std::abs(std::floor(corner.y) + 0.5 - pixel.y));
    sum += weight * neighbor_value;
    total_weight += weight;
  }
  return sampler_->z_scale_ * sum / total_weight;
}

double RasterSampler::Accessor::max_in_box(const core::Box& box,
                                           const core::CancellationToken& cancellation) {
  const core::Box pixel = sampler_->compute_pixel_bounds(box).expanded_by(1);
  const cv::Size size = sampler_->raster_.grid().size;
  const auto clamp_index = [](double position, int end) {
    return static_cast<int>(std::clamp<double>(position, 0, end));
  };
  double max_value = NAN;
  for (int row = clamp_index(pixel.min.y, size.height); row < clamp_index(pixel.max.y, size.height);
       ++row) {
    cancellation.throw_if_cancelled();
    for (int column = clamp_index(pixel.min.x, size.width);
         column < clamp_index(pixel.max.x, size.width); ++column) {
      max_value = std::fmax(max_value, get_cell_value(column, row));
    }
  }
  return max_value;
}

}  // namespace wayfield
