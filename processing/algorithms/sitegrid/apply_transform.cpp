#include "processing/algorithms/sitegrid/apply_transform.h"

#include <ogr_geometry.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/transform/fit_statistics.h"
#include "processing/algorithms/sitegrid/coordinate_fields.h"
#include "processing/input/geometry_converter.h"
#include "processing/output/raster_warp.h"
#include "processing/support/qgis_compat.h"

namespace wayfield::sitegrid {
namespace {

constexpr double kMaxCellCount = 4e8;

const char* get_style_name(compat::WkbType type) {
  switch (QgsWkbTypes::wkbDimensions(type)) {
    case 2:
      return "parcels";
    case 1:
      return "routes";
    default:
      return type == compat::WkbType::Unknown ? "" : "points";
  }
}

/// Transforms the vertices of an OGR geometry in place. M values are not changed.
class VertexTransformer : public OGRDefaultGeometryVisitor {
 public:
  explicit VertexTransformer(const SiteTransform& transform) : transform_(transform) {}

  [[nodiscard]] bool has_invalid_vertex() const { return has_invalid_vertex_; }

  using OGRDefaultGeometryVisitor::visit;

  void visit(OGRPoint* point) override {
    if (point->IsEmpty()) return;
    const auto [x, y] = transform_vertex({point->getX(), point->getY()});
    point->setX(x);
    point->setY(y);
    if (point->Is3D()) point->setZ(point->getZ() * transform_.z_scale);
  }

  void visit(OGRLineString* line) override {
    for (int index = 0; index < line->getNumPoints(); ++index) {
      const auto [x, y] = transform_vertex({line->getX(index), line->getY(index)});
      line->setPoint(index, x, y);
      if (line->Is3D()) line->setZ(index, line->getZ(index) * transform_.z_scale);
    }
  }

  void visit(OGRLinearRing* ring) override { visit(static_cast<OGRLineString*>(ring)); }

 private:
  core::Point transform_vertex(core::Point vertex) {
    const core::Point target_point = transform_.forward(vertex);
    has_invalid_vertex_ = has_invalid_vertex_ || !is_valid_coordinate(target_point);
    return target_point;
  }

  const SiteTransform& transform_;
  bool has_invalid_vertex_ = false;
};

OGRGeometryUniquePtr parse_wkb(const QByteArray& wkb) {
  OGRGeometry* geometry = nullptr;
  OGRGeometryFactory::createFromWkb(wkb.constData(), nullptr, &geometry, wkb.size());
  return OGRGeometryUniquePtr(geometry);
}

/// Uses QGIS, which limits the deviation from the arc; OGR can only limit the angular step.
QByteArray linearize_wkb(const QByteArray& wkb, double arc_tolerance) {
  QgsGeometry geometry;
  geometry.fromWkb(wkb);
  geometry.convertToStraightSegment(arc_tolerance, QgsAbstractGeometry::MaximumDifference);
  return geometry.asWkb();
}

/// Returns ISO WKB, as a GeoPackage requires, or an empty array for an empty geometry. Returns
/// nullopt if a vertex is outside the domain of `transform`.
std::optional<QByteArray> transform_wkb(const QByteArray& wkb, const SiteTransform& transform,
                                        double arc_tolerance) {
  if (wkb.isEmpty()) return QByteArray();
  OGRGeometryUniquePtr geometry = parse_wkb(wkb);
  // OGR rejects some curves that QGIS accepts, such as a compound curve with a gap.
  if (!geometry || geometry->hasCurveGeometry()) {
    geometry = parse_wkb(linearize_wkb(wkb, arc_tolerance));
  }
  if (!geometry || geometry->IsEmpty()) return QByteArray();
  // QGIS keeps a curve type, such as MultiSurface, for a geometry that has no arc.
  if (geometry->hasCurveGeometry()) geometry.reset(geometry->getLinearGeometry());
  const OGRwkbGeometryType flat_type = wkbFlatten(geometry->getGeometryType());
  if (flat_type == wkbTriangle) {
    geometry.reset(OGRGeometryFactory::forceToPolygon(geometry.release()));
  } else if (flat_type == wkbTIN || flat_type == wkbPolyhedralSurface) {
    geometry.reset(OGRGeometryFactory::forceToMultiPolygon(geometry.release()));
  }
  VertexTransformer transformer(transform);
  geometry->accept(&transformer);
  if (transformer.has_invalid_vertex()) return std::nullopt;
  QByteArray result(static_cast<int>(geometry->WkbSize()), Qt::Uninitialized);
  geometry->exportToWkb(static_cast<OGRwkbByteOrder>(wkb.at(0)),
                        reinterpret_cast<GByte*>(result.data()), wkbVariantIso);
  return result;
}

/// Returns the type that transform_wkb() gives a geometry of the ISO type `source_type`. It is one
/// of the basic types, which every format supports.
compat::WkbType get_transformed_type(std::uint32_t source_type) {
  const OGRwkbGeometryType flat_type = wkbFlatten(source_type);
  if (flat_type == wkbTriangle) source_type -= flat_type - wkbPolygon;
  if (flat_type == wkbTIN || flat_type == wkbPolyhedralSurface) {
    source_type -= flat_type - wkbMultiPolygon;
  }
  return QgsWkbTypes::linearType(static_cast<compat::WkbType>(source_type));
}

/// Returns a north-up grid with the finest resolution that the raster has at a control point. The
/// scale diverges toward the horizon, so the grid ends where the scale exceeds kMaxRelativeScale
/// times the largest scale at a control point.
RasterGrid compute_target_grid(RunContext& run, const RasterGrid& source_grid,
                               const SiteTransform& transform) {
  constexpr double kMaxRelativeScale = 4;
  constexpr int kSampleIntervalCount = 128;
  std::vector<double> scales;
  scales.reserve(transform.control_points.size());
  for (const core::Point control_point : transform.control_points)
    scales.push_back(transform.compute_scale(control_point));
  const auto [min_scale, max_scale] = std::ranges::minmax(scales);

  core::Box extent;
  bool is_cropped = false;
  for (int row = 0; row <= kSampleIntervalCount; ++row) {
    for (int column = 0; column <= kSampleIntervalCount; ++column) {
      const core::Point point =
          source_grid.pixel_to_map({1.0 * source_grid.size.width * column / kSampleIntervalCount,
                                    1.0 * source_grid.size.height * row / kSampleIntervalCount});
      const bool is_included = transform.compute_scale(point) <= kMaxRelativeScale * max_scale;
      if (is_included) extent.expand_to_include(transform.forward(point));
      is_cropped = is_cropped || !is_included;
    }
  }
  if (extent.empty()) throw_error("The points of CONTROL are too far from the raster of INPUT.");
  if (is_cropped) run.log_info(format_message("The part of INPUT near the horizon is cropped."));
  const double cell_size =
      min_scale * std::sqrt(std::abs(cross(source_grid.column_vector, source_grid.row_vector)));
  const double column_count = std::ceil(extent.width() / cell_size);
  const double row_count = std::ceil(extent.height() / cell_size);
  if (!(column_count * row_count <= kMaxCellCount)) {
    throw_error("OUTPUT would have %1 cells; the limit is %2. Crop INPUT, or check CONTROL.",
                column_count * row_count, kMaxCellCount);
  }
  return {{static_cast<int>(column_count), static_cast<int>(row_count)},
          {extent.min.x, extent.max.y},
          {cell_size, 0},
          {0, -cell_size}};
}

}  // namespace

double SiteTransform::compute_scale(core::Point point) const {
  const double step = 1e-4 * distance(control_extent.min, control_extent.max);
  const core::Point target_point = forward(point);
  return core::compute_local_scale(
      [&](core::Point offset) { return forward(point + offset) - target_point; }, step);
}

void transform_layer(RunContext& run, const VectorSource& source, const SiteTransform& transform) {
  const compat::WkbType type = get_transformed_type(source.detect_geometry_type());
  const VectorSource untransformed_source = source.with_crs({});
  const OutputHandle output = run.open_output(
      {kTransformedOutput.info, "moved", GeometryKind::any, Requirement::required,
       get_style_name(type)},
      {.fields = {},
       .source_fields = rename_coordinate_fields(
           run, untransformed_source, transform.source_field_prefix, transform.z_scale != 1),
       .geometry_type = static_cast<std::uint32_t>(type),
       .crs = transform.target_crs});
  const double arc_tolerance = kArcToleranceMeters / transform.target_crs.meters_per_unit() /
                               transform.compute_scale(transform.control_points.front());
  run.for_each_feature(
      kTransformStage, untransformed_source,
      {.read_attributes = true, .keep_source_crs = true, .keep_wkb = true},
      [&](const InputFeature& feature, JobContext& job) {
        const std::optional<QByteArray> wkb = transform_wkb(feature.wkb, transform, arc_tolerance);
        if (!wkb) {
          return job.report({kSkipped, feature.id,
                             format_message("the geometry is beyond the horizon, or outside the "
                                            "valid coordinate range")});
        }
        if (wkb->isEmpty()) {
          job.report(
              {kSkipped, feature.id,
               format_message("the feature has no geometry; only the attributes are written")});
        }
        job.add_feature(output, {*wkb, {}, feature.attributes});
      });
}

void transform_raster(RunContext& run, const RasterSource& raster, const SiteTransform& transform) {
  const QString path = run.open_output(RasterOutput{
      kTransformedOutput.info, "", Requirement::required, kTransformedOutput.raster_result.name});
  const RasterGrid& source_grid = raster.grid();
  RasterGrid grid;
  if (transform.is_affine) {
    const auto [width, height] = core::to_point(core::Cell(source_grid.size));
    const core::Point origin = transform.forward(source_grid.origin);
    grid = {source_grid.size, origin,
            (transform.forward(source_grid.pixel_to_map({width, 0})) - origin) * (1 / width),
            (transform.forward(source_grid.pixel_to_map({0, height})) - origin) * (1 / height)};
  } else {
    grid = compute_target_grid(run, source_grid, transform);
  }
  run.run_job(kTransformStage, [&](JobContext& job) {
    if (transform.is_affine)
      return copy_with_geotransform(raster, grid, transform.target_crs, path, job.cancellation());
    warp_to_grid(raster, grid, transform.target_crs, transform.inverse, path, job.cancellation());
  });
}

}  // namespace wayfield::sitegrid
