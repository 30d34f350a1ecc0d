#include "processing/parcels/terrain.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/geometry/angle.h"
#include "core/overlay/overlay.h"
#include "core/raster/polygonize.h"
#include "core/raster/terrain.h"
#include "processing/parcels/local_raster_grid.h"

namespace wayfield {
namespace {

/// A smaller area without data is a sliver along the edge of DEM.
constexpr double kMinReportedGapArea = 0.01;

/// Returns the `mask` cells of `window` as polygons in the CRS of INPUT. The outermost cells are
/// stretched to cover `window.pixel_bounds`, which may extend far beyond the raster.
core::MultiPolygon polygonize_window(const core::Mask& mask, const RasterSampler::Window& window,
                                     const RasterSampler& dem, double meters_per_unit,
                                     const core::CancellationToken& cancellation) {
  core::GeometryCollection cells;
  try {
    cells.polygons = core::polygonize_mask(mask, cancellation);
  } catch (const core::PolygonizeLimitError& error) {
    throw_error(
        "The outline of the terrain above MAX_SLOPE exceeds %1 vertices. Smooth DEM, or resample "
        "it to a larger cell size.",
        error.max_vertex_count);
  }
  const core::Box rect{core::to_point(window.rect.tl()), core::to_point(window.rect.br())};
  core::Box outer = rect;
  outer.expand_to_include(window.pixel_bounds);
  core::transform_vertices(cells, [&](core::Point p) {
    p = p + rect.min;
    for (const auto axis : {&core::Point::x, &core::Point::y}) {
      if (p.*axis == rect.min.*axis) p.*axis = outer.min.*axis;
      if (p.*axis == rect.max.*axis) p.*axis = outer.max.*axis;
    }
    return p;
  });
  const core::DensifyingTransform to_layer([&](core::Point p) { return dem.from_pixel(p); },
                                           meters_per_unit);
  core::MultiPolygon polygons = to_layer.transform_polygons(std::move(cells.polygons));
  core::repair_in_place(polygons);
  return polygons;
}

}  // namespace

SteepTerrainFinder::SteepTerrainFinder(RunContext& run)
    : meters_per_z_unit_(run.crs().meters_per_z_unit()),
      meters_per_unit_(run.crs().meters_per_unit()) {
  const std::optional<double> max_slope_degrees = run.parameters().get_number(kMaxSlope);
  if (!max_slope_degrees) return;
  dem_ = run.reader().create_raster_sampler(kRouteDem);
  if (!dem_) throw_error("MAX_SLOPE=%1 requires DEM to be set.", *max_slope_degrees);
  max_gradient_ = std::tan(core::to_radians(*max_slope_degrees));
}

std::vector<core::Obstacle> SteepTerrainFinder::find_obstacles(const Parcel& parcel,
                                                               const WorkingCrs& working_crs,
                                                               JobContext& job) const {
  const core::GeosInterruptScope interruptible(job.cancellation());
  const double position_error = dem_->is_reprojected() ? core::DensifyingTransform::kTolerance : 0;
  std::vector<core::Obstacle> obstacles;
  double gap_area_m2 = 0;
  // Each part has its own window, since the parts may be far apart.
  for (const core::Polygon& part : parcel.polygons()) {
    const core::Box extent = core::bounds(part.shell());
    const RasterSampler::Window window = dem_->read_window(extent, job.cancellation());
    const RasterGrid grid = create_local_raster_grid(*dem_, extent.center(), working_crs);
    const double meters_per_working_unit = working_crs.units_to_meters(1);
    const core::FloatRaster slopes = core::compute_slope(
        window.values * (dem_->z_scale() * meters_per_z_unit_),
        {grid.column_vector * meters_per_working_unit, grid.row_vector * meters_per_working_unit},
        job.cancellation());
    const auto add_obstacle = [&](const core::Mask& mask) -> const core::MultiPolygon& {
      obstacles.push_back(
          {{polygonize_window(mask, window, *dem_, meters_per_unit_, job.cancellation()), {}, {}},
           position_error});
      return obstacles.back().geometry.polygons;
    };
    add_obstacle(slopes > max_gradient_);
    const core::MultiPolygon& gaps = add_obstacle(~(slopes >= 0));
    if (gaps.empty()) continue;
    gap_area_m2 += working_crs.compute_layer_area_m2(core::intersection({part}, gaps));
  }
  if (gap_area_m2 >= kMinReportedGapArea) {
    job.report({kDemGap, parcel.id,
                format_message("DEM gives no slope for %1 m², which MAX_SLOPE therefore excludes",
                               format_rounded(gap_area_m2))});
  }
  std::erase_if(obstacles,
                [](const core::Obstacle& obstacle) { return obstacle.geometry.empty(); });
  return obstacles;
}

ReliefFields::ReliefFields(RunContext& run)
    : dem_(run.reader().create_raster_sampler(kRouteDem)),
      meters_per_z_unit_(run.crs().meters_per_z_unit()) {}

Schema ReliefFields::append_fields(Schema schema) const {
  if (dem_) {
    schema.fields.insert(schema.fields.end(),
                         {make_real_field("length_3d"), make_real_field("ascent_m")});
  }
  return schema;
}

OutputFeature ReliefFields::append_values(OutputFeature feature, std::span<const core::Point> line,
                                          const WorkingCrs& working_crs, const QVariant& parcel_id,
                                          JobContext& job) const {
  if (!dem_) return feature;
  constexpr double kSamplesPerCell = 2;
  constexpr double kMaxSamplesPerSegment = 1e6;
  RasterSampler::Accessor accessor(*dem_);
  core::ElevationProfile profile;
  core::Point pixel = dem_->to_pixel(line.front());
  core::Point position = working_crs.from_layer(line.front());
  profile.add_sample(0, accessor.interpolate_at_pixel(pixel) * meters_per_z_unit_);
  for (const core::Point vertex : line.subspan(1)) {
    job.cancellation().throw_if_cancelled();
    const core::Segment segment{pixel, dem_->to_pixel(vertex)};
    pixel = segment.to;
    const core::Point previous = std::exchange(position, working_crs.from_layer(vertex));
    const int sample_count = static_cast<int>(std::clamp(
        std::ceil(kSamplesPerCell * distance(segment.from, pixel)), 1.0, kMaxSamplesPerSegment));
    const double step_m = working_crs.units_to_meters(distance(previous, position)) / sample_count;
    for (int i = 1; i <= sample_count; ++i) {
      const core::Point sample = segment.interpolate(static_cast<double>(i) / sample_count);
      profile.add_sample(step_m, accessor.interpolate_at_pixel(sample) * meters_per_z_unit_);
    }
  }
  if (profile.gap_length_m() > 0) {
    job.report({kDemGap, parcel_id,
                format_message("DEM has no data along %1 m of a route",
                               format_rounded(profile.gap_length_m()))});
  }
  if (profile.has_elevation()) {
    feature.values << profile.length_3d_m() << profile.ascent_m();
  } else {
    feature.values << QVariant() << QVariant();
  }
  return feature;
}

}  // namespace wayfield
