// LandXML and PNEZD, which hold eastings, northings and elevations in a projected CRS.
#include <ogr_spatialref.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/geometry/ring_closure.h"
#include "processing/algorithms/export/export_source.h"
#include "processing/algorithms/export/formats.h"
#include "processing/algorithms/export/parameters.h"
#include "processing/formats/landxml_writer.h"
#include "processing/formats/pnezd_writer.h"

namespace wayfield::exporter {
namespace {

/// Returns OUTPUT_CRS or its default.
Crs resolve_file_crs(const RunContext& run) {
  if (const std::optional<Crs> crs = run.parameters().get_crs(kOutputCrs)) {
    if (crs->is_geographic()) throw_error("OUTPUT_CRS must be projected, not %1.", crs->name());
    if (!run.crs().is_georeferenced()) {
      throw_error(
          "INPUT is a site grid, so it cannot be transformed to OUTPUT_CRS. Set ASSUME_CRS.");
    }
    return *crs;
  }
  if (!run.crs().is_geographic()) return run.crs();
  const core::Box extent = run.inputs().get_crs_info(kMainInput).extent();
  const CoordinateTransform to_wgs84(run.crs(), Crs::from_definition("EPSG:4326"),
                                     run.invocation().context);
  Crs crs =
      create_utm_crs(extent.empty() ? core::Point() : to_wgs84.transform_or_throw(extent.center()));
  run.log_warning(format_message(
      "INPUT is in degrees, so the file is in %1. Set OUTPUT_CRS for another CRS.", crs.name()));
  return crs;
}

/// Removes a vertical axis whose unit differs from the horizontal one, since LandXML has one unit.
Crs to_single_unit_crs(const Crs& crs) {
  if (crs.meters_per_z_unit() == crs.meters_per_unit()) return crs;
  OGRSpatialReference reference(crs.wkt().toUtf8().constData());
  reference.StripVertical();
  char* wkt = nullptr;
  reference.exportToWkt(&wkt);
  return Crs::from_definition(std::unique_ptr<char, void (*)(void*)>(wkt, VSIFree).get());
}

/// True if `feature` consists of triangles with Z. Each then has four of `feature.elevations`.
bool is_3d_triangle_feature(const InputFeature& feature) {
  const core::GeometryCollection& geometry = feature.geometry;
  const auto is_triangle = [](const core::Polygon& polygon) {
    return polygon.rings.size() == 1 && polygon.shell().size() <= 3;
  };
  return !geometry.polygons.empty() && geometry.lines.empty() && geometry.points.empty() &&
         std::ranges::all_of(geometry.polygons, is_triangle) &&
         feature.elevations.size() == 4 * geometry.polygons.size();
}

/// Reads INPUT as eastings and northings in the CRS of the file. Only vertices are transformed, so
/// that a boundary gains no corners.
class SurveyReader {
 public:
  SurveyReader(RunContext& run, Crs crs)
      : run_(run),
        source_(run),
        transform_(run.crs(), crs, run.invocation().context),
        z_scale_(compute_z_scale(run.crs(), crs)),
        content_{std::move(crs)} {}

  LandXmlContent read_points() && {
    source_.for_each_feature(make_request(), [&](const InputFeature& feature) {
      if (feature.geometry.points.empty()) {
        source_.report(kSkipped, feature.id, format_message("the geometry is not a point"));
      }
      add_points(feature);
    });
    return std::move(content_);
  }

  LandXmlContent read_content(LandXmlContentKind kind) && {
    if (kind == LandXmlContentKind::surface ||
        (kind == LandXmlContentKind::automatic && has_only_3d_triangles())) {
      read_surfaces();
      return std::move(content_);
    }
    FeatureRequest request = make_request();
    request.assemble_parcels = kind == LandXmlContentKind::parcels;
    const bool are_closed_lines_parcels = request.assemble_parcels || !source_.is_route_layer();
    source_.for_each_feature(request, [&](InputFeature& feature) {
      core::GeometryCollection& geometry = feature.geometry;
      if (feature.is_annotation) {
        return source_.report(kSkipped, feature.id,
                              format_message("the entity is a text, a dimension or a leader"));
      }
      if (are_closed_lines_parcels) core::convert_closed_lines_to_polygons(geometry);
      add_points(feature);
      add_lines(feature);
      add_parcel(feature);
    });
    if (!content_.parcels.empty() && source_.layer().has_z()) {
      run_.log_info(format_message("LandXML parcels are written without Z values."));
    }
    return std::move(content_);
  }

 private:
  /// Indices into InputFeature::field_values.
  enum FieldIndex { kPointName, kParcelName, kPlotNumber, kDescription, kElevation };

  [[nodiscard]] FeatureRequest make_request() const {
    const bool has_name_field = run_.parameters().is_set(kNameField.info);
    return {.read_elevations = true,
            .fields = {source_.find_field(kNameField, {"point_id", "name"}),
                       source_.find_field(kNameField, {"parcel_id", "name"}),
                       has_name_field ? QString() : source_.find_field({"plot_id"}),
                       source_.find_field(kDescriptionField, {"descr", "description", "desc",
                                                              "code", "label", "kind", "text"}),
                       source_.find_field(kElevationField, {"elevation", "ele", "z"})}};
  }

  [[nodiscard]] core::Point to_file_position(core::Point p) const {
    return content_.crs.to_easting_northing(transform_.transform_or_throw(p));
  }

  [[nodiscard]] core::ElevationPoint to_file_position(const core::ElevationPoint& vertex) const {
    return {to_file_position(vertex.point), vertex.z * z_scale_};
  }

  [[nodiscard]] QString get_description(const InputFeature& feature) const {
    return source_.to_clean_text(feature.field_values[kDescription], feature.id);
  }

  /// Returns NaN for an empty value. Throws Error for a text that is not a number.
  static double parse_elevation(const InputFeature& feature) {
    const QVariant& value = feature.field_values[kElevation];
    if (value.isNull() || value.toString().trimmed().isEmpty()) return NAN;
    bool is_number = false;
    const double elevation = value.toDouble(&is_number);
    if (!is_number) {
      throw_error(
          "The elevation of feature %1 of INPUT is %2, which is not a number. Check Z_FIELD.",
          feature.id.toString(), value.toString());
    }
    return elevation;
  }

  /// Returns `points` with their elevations, which `feature` lists in sequence if they have any.
  static std::vector<core::ElevationPoint> attach_elevations(std::span<const core::Point> points,
                                                             const InputFeature& feature,
                                                             std::size_t& next_index) {
    std::vector<core::ElevationPoint> vertices;
    for (const core::Point point : points) {
      const auto rest = std::span(feature.elevations).subspan(next_index);
      const auto match = std::ranges::find(rest, point, &core::ElevationPoint::point);
      if (match != rest.end()) next_index += match - rest.begin() + 1;
      vertices.push_back({point, match == rest.end() ? NAN : match->z});
    }
    return vertices;
  }

  void add_points(const InputFeature& feature) {
    std::size_t next_index = 0;
    for (core::ElevationPoint vertex :
         attach_elevations(feature.geometry.points, feature, next_index)) {
      if (has_elevation_field_ || !std::isfinite(vertex.z)) vertex.z = parse_elevation(feature);
      content_.points.push_back(
          {point_names_.register_name(feature.field_values[kPointName], feature.id),
           get_description(feature), to_file_position(vertex)});
    }
  }

  void add_lines(const InputFeature& feature) {
    std::size_t next_index = 0;
    for (const core::Polyline& line : feature.geometry.lines) {
      std::vector<core::ElevationPoint> vertices = attach_elevations(line, feature, next_index);
      for (core::ElevationPoint& vertex : vertices) vertex = to_file_position(vertex);
      content_.lines.push_back(
          {line_names_.register_name(feature.field_values[kPointName], feature.id),
           get_description(feature), std::move(vertices)});
    }
  }

  void add_parcel(InputFeature& feature) {
    core::transform_vertices(feature.geometry, [&](core::Point p) { return to_file_position(p); });
    source_.repair_polygons(feature);
    if (feature.geometry.polygons.empty()) return;
    QVariant name = feature.field_values[kParcelName];
    if (!name.isNull() && !feature.field_values[kPlotNumber].isNull()) {
      name = QString(name.toString() + '-' + feature.field_values[kPlotNumber].toString());
    }
    content_.parcels.push_back({parcel_names_.register_name(name, feature.id),
                                get_description(feature), std::move(feature.geometry.polygons)});
  }

  [[nodiscard]] bool has_only_3d_triangles() const {
    const FeatureIterator read_next =
        run_.reader().read_features(source_.layer(), {.read_elevations = true});
    bool has_triangle = false;
    for (InputFeature feature; read_next(feature);) {
      if (!feature.error.isEmpty()) continue;
      if (!is_3d_triangle_feature(feature)) return false;
      has_triangle = true;
    }
    return has_triangle;
  }

  void read_surfaces() {
    struct SurfaceIndex {
      std::size_t surface_index;
      std::map<std::pair<core::Point, double>, std::size_t> vertex_indices = {};
    };
    std::map<QString, SurfaceIndex> surface_indices;
    const FeatureRequest request{.read_elevations = true,
                                 .fields = {source_.find_field(kNameField, {"surface"})}};
    NameRegistry names(source_);
    source_.for_each_feature(request, [&](const InputFeature& feature) {
      if (!is_3d_triangle_feature(feature)) {
        return source_.report(kSkipped, feature.id,
                              format_message("the geometry is not a triangle with Z values"));
      }
      for (std::size_t first = 0; first < feature.elevations.size(); first += 4) {
        std::array<core::ElevationPoint, 3> corners;
        for (std::size_t i = 0; i < 3; ++i) {
          corners[i] = to_file_position(feature.elevations[first + i]);
        }
        const double doubled_area =
            cross(corners[1].point - corners[0].point, corners[2].point - corners[0].point);
        if (doubled_area == 0) {
          source_.report(kSkipped, feature.id, format_message("the triangle has no area"));
          continue;
        }
        if (doubled_area < 0) std::swap(corners[1], corners[2]);
        const QVariant& name = feature.field_values.front();
        const auto [entry, is_new_surface] =
            surface_indices.try_emplace(name.toString(), SurfaceIndex{content_.surfaces.size()});
        if (is_new_surface) {
          content_.surfaces.push_back(
              {names.register_name(name.isNull() ? QVariant("Surface") : name, feature.id)});
        }
        LandXmlContent::Surface& surface = content_.surfaces[entry->second.surface_index];
        std::array<std::size_t, 3>& face = surface.faces.emplace_back();
        for (std::size_t i = 0; i < 3; ++i) {
          const auto [vertex, is_new_vertex] = entry->second.vertex_indices.try_emplace(
              {corners[i].point, corners[i].z}, surface.vertices.size());
          if (is_new_vertex) surface.vertices.push_back(corners[i]);
          face[i] = vertex->second;
        }
      }
    });
  }

  RunContext& run_;
  ExportSource source_;
  CoordinateTransform transform_;
  double z_scale_;
  LandXmlContent content_;
  bool has_elevation_field_ = run_.parameters().is_set(kElevationField.info);
  NameRegistry point_names_{source_};
  NameRegistry line_names_{source_};
  NameRegistry parcel_names_{source_};
};

}  // namespace

std::size_t export_landxml(RunContext& run, QIODevice& device) {
  const LandXmlContent content = SurveyReader(run, to_single_unit_crs(resolve_file_crs(run)))
                                     .read_content(run.parameters().get_enum(kContent));
  write_landxml(content, device, [&] { run.throw_if_cancelled(); });
  std::size_t face_count = 0;
  for (const LandXmlContent::Surface& surface : content.surfaces)
    face_count += surface.faces.size();
  run.log_info(format_message("The file has %1 points, %2 parcels, %3 lines and %4 surfaces.",
                              content.points.size(), content.parcels.size(), content.lines.size(),
                              content.surfaces.size()));
  return content.points.size() + content.parcels.size() + content.lines.size() + face_count;
}

std::size_t export_pnezd(RunContext& run, QIODevice& device) {
  const LandXmlContent content = SurveyReader(run, resolve_file_crs(run)).read_points();
  std::vector<PnezdPoint> points;
  points.reserve(content.points.size());
  for (const auto& [name, description, position] : content.points) {
    points.push_back(
        {.northing = position.point.y,
         .easting = position.point.x,
         .elevation = std::isfinite(position.z) ? std::optional(position.z) : std::nullopt,
         .description = description,
         .name = name});
  }
  const PnezdDocument document = serialize_pnezd(points, [&] { run.throw_if_cancelled(); });
  device.write(document.content);
  if (document.escaped_count > 0) {
    run.report({kAltered,
                {},
                format_csv_escape_warning(document.escaped_count, "OUTPUT"),
                document.escaped_count});
  }
  return points.size();
}

}  // namespace wayfield::exporter
