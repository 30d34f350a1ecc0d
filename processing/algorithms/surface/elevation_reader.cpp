#include "processing/algorithms/surface/elevation_reader.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "core/overlay/overlay.h"

namespace wayfield {
namespace {

/// Matches the vertices of a geometry, in order, with InputFeature::elevations. That list has the
/// repeated and closing points of rings, and lacks the vertices without a Z value.
class ElevationCursor {
 public:
  explicit ElevationCursor(std::span<const core::ElevationPoint> elevations)
      : elevations_(elevations) {}

  /// Returns NaN if `vertex` has no elevation.
  double read_z(core::Point vertex) {
    while (index_ > 0 && index_ < elevations_.size() && elevations_[index_].point != vertex &&
           elevations_[index_].point == elevations_[index_ - 1].point) {
      ++index_;
    }
    const bool has_z = index_ < elevations_.size() && elevations_[index_].point == vertex;
    return has_z ? elevations_[index_++].z : NAN;
  }

 private:
  std::span<const core::ElevationPoint> elevations_;
  std::size_t index_ = 0;
};

void append_polygon_triangles(const core::Polygon& polygon,
                              std::span<const core::ElevationPoint> vertices,
                              std::vector<core::SurfaceTriangle>& triangles,
                              const core::CancellationToken& cancellation) {
  core::MultiPolygon polygons{polygon};
  core::repair_in_place(polygons);
  if (polygons.empty()) return;
  const core::TinInterpolator tin({vertices.begin(), vertices.end()}, cancellation);
  for (const core::Triangle& triangle : core::triangulate(polygons, cancellation).triangles) {
    triangles.push_back({triangle,
                         {tin.interpolate_z(triangle[0]), tin.interpolate_z(triangle[1]),
                          tin.interpolate_z(triangle[2])}});
  }
}

}  // namespace

ElevationReader::ElevationReader(RunContext& run, const VectorSource& source)
    : parameter_(source.parameter()),
      estimated_feature_count_(source.estimated_feature_count()),
      transform_(run.reader().get_crs(source), run.crs(), run.invocation().context),
      z_scale_(compute_z_scale(run.reader().get_crs(source), run.crs())),
      read_next_(run.reader().read_features_on_worker(
          source, {.read_elevations = true, .keep_source_crs = true})) {}

ReportEntry ElevationReader::make_entry(const ProblemType& problem, const InputFeature& feature,
                                        const QString& reason) const {
  return {problem,
          {},
          format_message("feature %1 of %2: %3", feature.id.toString(), parameter_, reason)};
}

QString ElevationReader::convert_feature(InputFeature& feature) {
  core::GeometryCollection& geometry = feature.geometry;
  if (!feature.error.isEmpty()) return feature.error;
  if (!geometry.points.empty()) return format_message("the geometry is or contains a point");
  if (!geometry.polygons.empty() && !geometry.lines.empty()) {
    return format_message("the geometry has both polygons and lines");
  }

  vertices_.clear();
  ElevationCursor cursor(feature.elevations);
  bool is_transformed = true;
  const auto convert_points = [&](std::vector<core::Point>& points) {
    for (core::Point& point : points) {
      const double z = cursor.read_z(point);
      point = transform_(point);
      is_transformed = is_transformed && is_valid_coordinate(point);
      vertices_.push_back({point, is_valid_coordinate({z, z}) ? z * z_scale_ : NAN});
    }
  };
  std::ranges::for_each(geometry.lines, convert_points);
  for (core::Polygon& polygon : geometry.polygons) {
    for (core::Ring& ring : polygon.rings) {
      const core::Point closing_point = ring.front();
      convert_points(ring);
      cursor.read_z(closing_point);
    }
  }
  return is_transformed ? QString() : transform_.describe_failure();
}

bool ElevationReader::read_feature(InputFeature& feature, JobContext& job) {
  while (read_next_(feature)) {
    job.cancellation().throw_if_cancelled();
    const QString error = convert_feature(feature);
    if (error.isEmpty()) return true;
    job.report(make_entry(kSkipped, feature, error));
  }
  return false;
}

std::vector<core::SurfaceTriangle> ElevationReader::read_triangles(JobContext& job) {
  std::vector<core::SurfaceTriangle> triangles;
  triangles.reserve(estimated_feature_count_);
  for (InputFeature feature; read_feature(feature, job);) {
    const auto report = [&](const ProblemType& problem, const char* reason) {
      job.report(make_entry(problem, feature, format_message(reason)));
    };
    if (!std::ranges::all_of(feature.geometry.lines, core::is_closed_ring)) {
      report(kSkipped, TR_NOOP("the line is not closed"));
      continue;
    }
    // The rings keep their closing points, so that they still match `vertices_`.
    for (core::Polyline& line : feature.geometry.lines) {
      feature.geometry.polygons.emplace_back().rings.push_back(std::move(line));
    }
    const std::size_t triangle_size = feature.geometry.lines.empty() ? 3 : 4;
    if (std::ranges::any_of(vertices_, [](const auto& vertex) { return std::isnan(vertex.z); })) {
      report(kSkipped, TR_NOOP("a vertex has no valid Z value"));
      continue;
    }
    const std::size_t initial_count = triangles.size();
    bool has_other_polygon = false;
    const core::ElevationPoint* vertex = vertices_.data();
    for (const core::Polygon& polygon : feature.geometry.polygons) {
      std::size_t vertex_count = 0;
      for (const core::Ring& ring : polygon.rings) vertex_count += ring.size();
      if (vertex_count > triangle_size) {
        has_other_polygon = true;
        append_polygon_triangles(polygon, {vertex, vertex_count}, triangles, job.cancellation());
      } else if (vertex_count == triangle_size) {
        triangles.push_back({{vertex[0].point, vertex[1].point, vertex[2].point},
                             {vertex[0].z, vertex[1].z, vertex[2].z}});
      }
      vertex += vertex_count;
    }
    if (triangles.size() == initial_count) {
      report(kSkipped, TR_NOOP("the polygon is vertical or has no area"));
    } else if (has_other_polygon) {
      report(kRepaired, TR_NOOP("a polygon with more than three vertices was triangulated"));
    }
  }
  return triangles;
}

BreaklineTable ElevationReader::read_breaklines(JobContext& job) {
  BreaklineTable table;
  for (InputFeature feature; read_feature(feature, job);) {
    const core::ElevationPoint* vertex = vertices_.data();
    const auto append_segments = [&](std::size_t vertex_count, std::size_t segment_count) {
      for (std::size_t i = 0; i < segment_count; ++i) {
        table.segments.push_back({vertex[i], vertex[(i + 1) % vertex_count], table.ids.size()});
      }
      vertex += vertex_count;
    };
    for (const core::Polyline& line : feature.geometry.lines) {
      append_segments(line.size(), line.size() - 1);
    }
    for (const core::Polygon& polygon : feature.geometry.polygons) {
      for (const core::Ring& ring : polygon.rings) append_segments(ring.size(), ring.size());
    }
    table.ids.push_back(feature.id);
  }
  return table;
}

}  // namespace wayfield
