#include <algorithm>
#include <array>
#include <cmath>
#include <expected>
#include <functional>
#include <set>

#include "core/geometry/ring_closure.h"
#include "core/overlay/overlay.h"
#include "processing/algorithms/import/input_file.h"
#include "processing/algorithms/registry.h"
#include "processing/crs/coordinate_transform.h"
#include "processing/crs/crs_lookup.h"
#include "processing/formats/landxml_geometry.h"
#include "processing/formats/quantity_parser.h"
#include "processing/framework/run_context.h"
#include "processing/input/geometry_converter.h"
#include "processing/parameters/common_parameters.h"
#include "processing/parameters/unit_parameter.h"
#include "processing/table/wkb.h"

namespace wayfield::importlandxml {
namespace {

constexpr std::size_t kTrianglesPerJob = 4096;

constexpr FileParameter kLandXmlFile{
    {"INPUT", TR_NOOP("LandXML file"), TR_NOOP("LandXML version 1.0 to 2.0.")},
    TR_NOOP("LandXML files (*.xml *.landxml);;All files (*)")};
constexpr CrsParameter kLandXmlCrs = make_assume_crs_parameter(
    TR_NOOP("CRS, if the file declares none"),
    TR_NOOP("Also replaces a CRS that is unknown, is only named, or is not in the linear unit of "
            "the file. If not set, a file without a CRS is a local site grid in that unit."));
constexpr LayerOutput kParcelOutput{
    {"OUTPUT", TR_NOOP("Parcels"),
     TR_NOOP("The parcels, with the calculated area and the area stated in the file.")},
    "parcels",
    GeometryKind::polygon};
constexpr LayerOutput kPointOutput{
    {"POINTS", TR_NOOP("Points"), TR_NOOP("The COGO points (CgPoints) of the file.")},
    "imported_points",
    GeometryKind::point,
    Requirement::optional,
    "points"};
constexpr LayerOutput kSurfaceOutput{
    {"SURFACES", TR_NOOP("Surfaces"),
     TR_NOOP("The visible triangles of each TIN surface, with Z.")},
    "surfaces",
    GeometryKind::polygon,
    Requirement::optional,
    "triangles"};
constexpr NumberOutput kParcelCount{"PARCEL_COUNT", TR_NOOP("Parcels imported")};
constexpr ProblemType kAreaDiffers{
    "area differs",
    {"AREA_DIFFERS", TR_NOOP("Parcels and surfaces whose area differs from the stated area")}};
constexpr Stage kBuildParcelsStage{TR_NOOP("Building parcels")};
constexpr Stage kWriteSurfacesStage{TR_NOOP("Writing surfaces")};

/// Converts the values of a document to meters and to the CRS of the run. Thread-safe.
struct DocumentFrame {
  double meters_per_unit;
  double square_meters_per_area_unit;
  double z_scale;
  std::function<core::Point(core::Point)> to_crs;
  std::function<core::Point(core::Point)> project_degrees;  ///< See LandXmlGeometryBuilder.
};

double resolve_linear_unit(const RunContext& run, const LandXmlDocument& document) {
  const std::optional<double> requested_unit = run.parameters().get_enum(kUnit);
  if (!document.meters_per_unit && !requested_unit) {
    throw_error("INPUT has no Units element, so the linear unit is unknown. Set UNIT.");
  }
  if (document.meters_per_unit && requested_unit &&
      !is_same_length_unit(*document.meters_per_unit, *requested_unit)) {
    throw_error(
        "INPUT declares a unit of %1 m, but UNIT=%2. Set UNIT to auto, or correct the file.",
        *document.meters_per_unit, run.parameters().get_option(kUnit));
  }
  return requested_unit ? *requested_unit : *document.meters_per_unit;
}

/// Returns the CRS of a document that has a CoordinateSystem, or nullopt if that says there is
/// none. The result can have another unit than the document only if it is ASSUME_CRS.
std::optional<Crs> resolve_declared_crs(RunContext& run, const LandXmlDocument& document,
                                        double meters_per_unit) {
  Crs crs;
  QString identifier;
  for (const QString& candidate : document.crs_identifiers) {
    crs = find_crs(candidate).crs;
    identifier = candidate;
    if (!crs.is_undefined()) break;
  }
  if (crs.is_undefined() && (document.crs_identifiers.isEmpty() ||
                             is_local_crs_name(document.crs_identifiers.join(' ')))) {
    return std::nullopt;
  }
  if (crs.is_geographic() && document.extent.empty()) return std::nullopt;
  const bool has_same_unit = is_same_length_unit(crs.meters_per_unit(), meters_per_unit);
  const bool is_usable = !crs.is_undefined() && has_same_unit;
  std::optional<Crs> assumed_crs = run.parameters().get_crs(kLandXmlCrs);
  if (is_usable && (!assumed_crs || is_crs_definition(identifier))) {
    if (assumed_crs && assumed_crs->name() != crs.name()) {
      run.log_warning(
          format_message("ASSUME_CRS does not apply to INPUT, which declares %1.", crs.name()));
    } else if (!is_crs_definition(identifier)) {
      run.log_info(
          format_message("INPUT names the CRS '%1', which is %2.", identifier, crs.name()));
    }
    return crs;
  }
  if (assumed_crs && !assumed_crs->is_geographic()) {
    run.log_info(format_message("INPUT is assumed to be in %1.", assumed_crs->name()));
    return assumed_crs;
  }
  if (assumed_crs || run.parameters().get_bool(kSiteGrid)) return std::nullopt;
  if (crs.is_undefined()) {
    throw_error(
        "INPUT names a CRS that is not known: %1. Set ASSUME_CRS to that CRS, or SITE_GRID to true "
        "to import the coordinates without one.",
        document.crs_identifiers.join("; "));
  }
  throw_error(
      "INPUT is in units of %1 m, but declares %2, which is not. Set ASSUME_CRS to the real CRS, "
      "and the coordinates are converted to its unit, or set SITE_GRID to true.",
      meters_per_unit, crs.name());
}

/// Sets the CRS of `run`.
DocumentFrame resolve_document_frame(RunContext& run, const LandXmlDocument& document) {
  const double meters_per_unit = resolve_linear_unit(run, document);
  const CrsResolver& resolver = run.reader().crs_resolver();
  std::optional<Crs> declared_crs = resolve_declared_crs(run, document, meters_per_unit);
  const auto geographic_point = std::ranges::find_if(document.cg_points, [](const LandXmlPoint& p) {
    return !p.position && p.longitude_latitude;
  });
  const bool has_degrees = geographic_point != document.cg_points.end();
  if (has_degrees) {
    run.log_info(format_message("The longitudes and latitudes of INPUT are assumed to be WGS 84."));
  }
  if (!declared_crs && has_degrees && document.extent.empty() &&
      is_valid_coordinate(*geographic_point->longitude_latitude)) {
    declared_crs = run.parameters().get_crs(kLandXmlCrs);
    if (!declared_crs || declared_crs->is_geographic()) {
      declared_crs = create_utm_crs(*geographic_point->longitude_latitude);
      run.log_info(format_message("INPUT has no grid coordinates, so the outputs are in %1.",
                                  declared_crs->name()));
    }
  }
  const Crs crs = declared_crs
                      ? *declared_crs
                      : resolver.resolve_imported_crs(
                            {kMainInput, {}, [&] { return document.extent; }}, meters_per_unit);
  run.reader().set_main_crs(crs);

  const double scale = compute_unit_scale(meters_per_unit, crs.meters_per_unit());
  if (scale != 1 && !document.extent.empty()) {
    run.log_warning(
        format_message("The coordinates are converted from units of %1 m to those of %2.",
                       meters_per_unit, crs.name()));
  }
  const auto to_crs_axes = resolver.resolve_imported_axes(
      crs, document.extent.empty()
               ? core::Box()
               : core::Box{document.extent.min * scale, document.extent.max * scale});
  DocumentFrame frame{
      meters_per_unit,
      document.square_meters_per_area_unit.value_or(meters_per_unit * meters_per_unit),
      compute_unit_scale(meters_per_unit, std::abs(crs.meters_per_z_unit())),
      [=](core::Point p) { return to_crs_axes(p * scale); },
      {}};
  if (crs.is_georeferenced()) {
    // The axes of the CRS are orthonormal, so their inverse is their transpose.
    frame.project_degrees = [=, transform = CoordinateTransform(Crs::from_definition("EPSG:4326"),
                                                                crs, run.invocation().context)](
                                core::Point degrees) {
      const core::Point p = transform(degrees);
      return core::Point{dot(p, to_crs_axes({1, 0})), dot(p, to_crs_axes({0, 1}))} * (1 / scale);
    };
  }
  return frame;
}

/// Returns the report entry for an area that differs from the stated area by more than the
/// resolution of that and `tolerance_m2`.
std::optional<ReportEntry> check_stated_area(const QString& name, double area_m2,
                                             const std::optional<StatedArea>& stated_area,
                                             double tolerance_m2, const DocumentFrame& frame) {
  if (!stated_area) return std::nullopt;
  const double stated_m2 = stated_area->value * frame.square_meters_per_area_unit;
  tolerance_m2 += stated_area->resolution * frame.square_meters_per_area_unit;
  if (std::abs(area_m2 - stated_m2) <= tolerance_m2) return std::nullopt;
  return ReportEntry{
      kAreaDiffers, name,
      format_message("the calculated area is %1 m², but the stated area is %2 m²",
                     QString::number(area_m2, 'f', 2), QString::number(stated_m2, 'f', 2))};
}

struct ParcelArea {
  core::MultiPolygon polygons;  ///< In the CRS of the run.
  double tolerance_m2 = 0;      ///< The area that misclosure and linearization can explain.
  QStringList repairs;
};

/// True if `polygons`, which were built from `rings`, have a vertex where two of those cross.
bool has_crossing_vertex(const core::MultiPolygon& polygons,
                         std::span<const core::Polyline> rings) {
  std::set<core::Point> ring_vertices;
  for (const core::Polyline& ring : rings) ring_vertices.insert(ring.begin(), ring.end());
  for (const core::Polygon& polygon : polygons) {
    for (const core::Ring& ring : polygon.rings) {
      if (!std::ranges::all_of(ring, [&](core::Point p) { return ring_vertices.contains(p); })) {
        return true;
      }
    }
  }
  return false;
}

std::expected<ParcelArea, QString> build_parcel_area(const LandXmlParcel& parcel,
                                                     const LandXmlGeometryBuilder& builder,
                                                     const DocumentFrame& frame) {
  auto boundary = builder.build_boundary(parcel);
  if (!boundary) return std::unexpected(boundary.error());
  auto [rings, max_misclosure] =
      core::close_rings(std::move(boundary->lines), kMaxMisclosureMeters / frame.meters_per_unit);
  const double misclosure_m = max_misclosure * frame.meters_per_unit;
  if (misclosure_m > kMaxMisclosureMeters) {
    return std::unexpected(format_message("the boundary has a gap of %1 m; the limit is %2 m",
                                          format_rounded(misclosure_m), kMaxMisclosureMeters));
  }
  ParcelArea area{{}, 0, boundary->repairs};
  bool has_invalid_ring = false;
  for (core::Polyline& ring : rings) {
    area.tolerance_m2 +=
        core::length(ring) * frame.meters_per_unit * std::max(misclosure_m, kArcToleranceMeters);
    std::ranges::transform(ring, ring.begin(), frame.to_crs);
    core::Ring shell = ring;
    core::remove_repeated_points(shell);
    has_invalid_ring = has_invalid_ring || shell.size() < 3 || !core::is_valid({{{shell}}});
  }
  area.polygons = core::build_area(rings);
  if (area.polygons.empty())
    return std::unexpected(format_message("the boundary encloses no area"));
  if (misclosure_m > kArcToleranceMeters) {
    area.repairs << format_message("a gap of %1 m was closed", format_rounded(misclosure_m));
  }
  if (has_invalid_ring || (rings.size() > 1 && has_crossing_vertex(area.polygons, rings))) {
    area.repairs << format_message(
        "the boundary intersects itself; the area that it encloses was kept");
  }
  return area;
}

void import_lot(const LandXmlLot& lot, const LandXmlGeometryBuilder& builder,
                const DocumentFrame& frame, double meters_per_crs_unit, OutputHandle output,
                JobContext& job) {
  const LandXmlParcel& parcel = *lot.parcel;
  if (!lot.parts) return job.report({kSkipped, parcel.name, lot.parts.error()});
  ParcelArea total;
  std::optional<StatedArea> sum_of_stated_areas = StatedArea{0, 0};
  for (const LandXmlParcel* part : *lot.parts) {
    const auto area = build_parcel_area(*part, builder, frame);
    if (!area) {
      return job.report({kSkipped, parcel.name,
                         part == &parcel
                             ? area.error()
                             : format_message("part %1: %2", part->name, area.error())});
    }
    total.polygons.append_range(area->polygons);
    total.tolerance_m2 += area->tolerance_m2;
    total.repairs << area->repairs;
    if (!part->stated_area) sum_of_stated_areas.reset();
    if (!sum_of_stated_areas) continue;
    sum_of_stated_areas->value += part->stated_area->value;
    sum_of_stated_areas->resolution += part->stated_area->resolution;
  }
  const double square_meters_per_unit = meters_per_crs_unit * meters_per_crs_unit;
  const double sum_of_areas_m2 = core::area(total.polygons) * square_meters_per_unit;
  if (lot.parts->size() > 1) core::repair_in_place(total.polygons);
  const double area_m2 = core::area(total.polygons) * square_meters_per_unit;
  if (sum_of_areas_m2 - area_m2 > total.tolerance_m2) {
    total.repairs << format_message("parts that overlap by %1 m² were merged",
                                    format_rounded(sum_of_areas_m2 - area_m2));
  }
  if (!total.repairs.isEmpty()) job.report({kRepaired, parcel.name, total.repairs.join("; ")});

  const std::optional<StatedArea> stated_area =
      parcel.stated_area ? parcel.stated_area : sum_of_stated_areas;
  if (auto entry =
          check_stated_area(parcel.name, area_m2, stated_area, total.tolerance_m2, frame)) {
    job.report(std::move(*entry));
  }
  job.add_feature(
      output, {encode_polygon(total.polygons),
               {parcel.name, area_m2,
                stated_area ? stated_area->value * frame.square_meters_per_area_unit : QVariant(),
                parcel.parcel_class, parcel.description, parcel.state}});
}

void write_points(RunContext& run, const LayerOutput& declaration, const LandXmlDocument& document,
                  const LandXmlGeometryBuilder& builder, const DocumentFrame& frame) {
  if (!run.parameters().is_set(declaration.info)) return;
  std::vector<std::pair<const LandXmlPoint*, LocatedPoint>> points;
  for (const LandXmlPoint& point : document.cg_points) {
    run.throw_if_cancelled();
    if (const auto located = builder.locate_point(point)) {
      points.emplace_back(&point, *located);
    } else {
      run.report({kSkipped, {}, format_message("CgPoint %1: %2", point.name, located.error())});
    }
  }
  const auto has_elevation = [](const auto& point) { return point.second.z.has_value(); };
  const bool has_z = std::ranges::all_of(points, has_elevation);
  if (!has_z && std::ranges::any_of(points, has_elevation)) {
    run.log_warning(format_message(
        "POINTS has no Z values, because CgPoint %1 has no elevation. See the field elevation.",
        std::ranges::find_if_not(points, has_elevation)->first->name));
  }
  const OutputHandle output = run.open_output(
      declaration, {.fields = {make_text_field("point_id"), make_real_field("elevation"),
                               make_text_field("descr")},
                    .has_z = has_z});
  for (const auto& [point, located] : points) {
    run.throw_if_cancelled();
    const auto z = located.z.transform([&](double value) { return value * frame.z_scale; });
    run.write_feature(output,
                      {encode_point(frame.to_crs(located.position), has_z ? z : std::nullopt),
                       {point->name, z ? *z : QVariant(), point->description}});
  }
}

/// Positive for a counterclockwise triangle.
double compute_signed_area_m2(const LandXmlSurface& surface, const std::array<int, 3>& triangle,
                              const DocumentFrame& frame) {
  const core::Point origin = surface.vertices[triangle[0]].position;
  return cross(surface.vertices[triangle[1]].position - origin,
               surface.vertices[triangle[2]].position - origin) *
         frame.meters_per_unit * frame.meters_per_unit / 2;
}

/// Logs the area of `surface`, and reports the faces that are not written.
void report_surface(RunContext& run, const LandXmlSurface& surface, const DocumentFrame& frame) {
  double area_m2 = 0;
  qint64 degenerate_count = 0;
  for (const std::array<int, 3>& triangle : surface.triangles) {
    const double triangle_area_m2 = std::abs(compute_signed_area_m2(surface, triangle, frame));
    area_m2 += triangle_area_m2;
    if (triangle_area_m2 == 0) ++degenerate_count;
  }
  if (surface.invalid_face_count > 0) {
    run.report({kSkipped, surface.name,
                format_message("%1 faces of the surface, the first in line %2, do not list 3 or 4 "
                               "points that have elevations",
                               surface.invalid_face_count, surface.first_invalid_line_number),
                surface.invalid_face_count});
  } else if (surface.triangles.empty()) {
    return run.report({kSkipped, surface.name, format_message("the surface has no visible faces")});
  }
  if (degenerate_count > 0) {
    run.report({kSkipped, surface.name,
                format_message("%1 faces of the surface have no area", degenerate_count),
                degenerate_count});
  }
  run.log_info(format_message(
      "Surface %1 has %2 triangles with a plan area of %3 m². Invisible faces left out: %4.",
      surface.name, std::ssize(surface.triangles) - degenerate_count,
      QString::number(area_m2, 'f', 2), surface.invisible_face_count));
  // A strip of the linearization tolerance around a square of the same area covers rounding.
  const double tolerance_m2 = 4 * std::sqrt(area_m2) * kArcToleranceMeters;
  if (const auto entry =
          check_stated_area(surface.name, area_m2, surface.stated_area, tolerance_m2, frame)) {
    run.report(*entry);
  }
}

void write_surfaces(RunContext& run, const LayerOutput& declaration,
                    const LandXmlDocument& document, const DocumentFrame& frame) {
  const OutputHandle output = run.open_output(
      declaration,
      {.fields = {make_text_field("surface"), make_real_field("area_m2")}, .has_z = true});
  if (!output) return;
  for (const LandXmlSurface& surface : document.surfaces) report_surface(run, surface, frame);
  const auto write_triangle = [&](const LandXmlSurface& surface, std::size_t index,
                                  JobContext& job) {
    const double area_m2 =
        std::abs(compute_signed_area_m2(surface, surface.triangles[index], frame));
    if (area_m2 == 0) return;
    std::array<core::Point, 3> ring;
    std::array<double, 3> elevations{};
    for (std::size_t corner = 0; corner < ring.size(); ++corner) {
      const SurfaceVertex& vertex = surface.vertices[surface.triangles[index][corner]];
      ring[corner] = frame.to_crs(vertex.position);
      elevations[corner] = vertex.z * frame.z_scale;
    }
    if (core::signed_area(ring) < 0) {
      std::ranges::reverse(ring);
      std::ranges::reverse(elevations);
    }
    job.add_feature(output, {encode_polygon(ring, elevations), {surface.name, area_m2}});
  };
  run.run_indexed_jobs(
      kWriteSurfacesStage, document.surfaces.size(),
      [&](std::size_t surface_index, JobContext& job) {
        const LandXmlSurface& surface = document.surfaces[surface_index];
        job.for_each_chunk(
            surface.triangles.size(), kTrianglesPerJob,
            [&](std::size_t begin_index, std::size_t end_index, JobContext& chunk_job) {
              for (std::size_t index = begin_index; index < end_index; ++index) {
                write_triangle(surface, index, chunk_job);
              }
            });
      });
}

/// Returns `output` as one of those that decide whether the run has a result.
LayerOutput make_required_if_set(const RunContext& run, LayerOutput output) {
  if (run.parameters().is_set(output.info)) output.requirement = Requirement::required;
  return output;
}

void execute(RunContext& run) {
  const ParameterValues& parameters = run.parameters();
  const LandXmlDocument document = parse_landxml(
      *importers::open_input_file(kLandXmlFile.info, run.inputs().get_file_path(kLandXmlFile)),
      {.read_surfaces = parameters.is_set(kSurfaceOutput.info)}, [&] { run.throw_if_cancelled(); });
  const std::vector<LandXmlLot> lots = assemble_lots(document);
  if (lots.empty() && !parameters.is_set(kPointOutput.info) && document.surfaces.empty()) {
    throw_error(
        "INPUT has no Parcel element. It has %1 points and %2 surfaces: set POINTS or SURFACES to "
        "import those.",
        document.cg_points.size(), document.unread_surface_count);
  }
  if (document.unread_surface_count > 0) {
    run.log_info(format_message("INPUT has %1 surfaces. Set SURFACES to import them.",
                                document.unread_surface_count));
  }
  const DocumentFrame frame = resolve_document_frame(run, document);
  const LandXmlGeometryBuilder builder(
      document, {frame.meters_per_unit, kArcToleranceMeters, frame.project_degrees});
  const OutputHandle output = run.open_output(
      kParcelOutput, {.fields = {make_text_field("parcel_id"), make_real_field("area_m2"),
                                 make_real_field("stated_m2"), make_text_field("class"),
                                 make_text_field("descr"), make_text_field("state")}});
  write_points(run, make_required_if_set(run, kPointOutput), document, builder, frame);
  const double meters_per_crs_unit = run.crs().meters_per_unit();
  run.run_indexed_jobs(kBuildParcelsStage, lots.size(), [&](std::size_t index, JobContext& job) {
    import_lot(lots[index], builder, frame, meters_per_crs_unit, output, job);
  });
  write_surfaces(run, make_required_if_set(run, kSurfaceOutput), document, frame);
  run.set_result(kParcelCount, run.get_feature_count(output));
}

}  // namespace
}  // namespace wayfield::importlandxml

wayfield::AlgorithmDescriptor wayfield::describe_importlandxml() {
  using namespace importlandxml;
  return {
      .id = "importlandxml",
      .title = TR_NOOP("Import LandXML parcels"),
      .group = kFilesGroup,
      .tags = TR_NOOP("import,landxml,xml,parcels,lots,subdivision,civil 3d,curves,cgpoints,"
                      "spirals,surface,tin"),
      .help = TR_NOOP(
          "Creates a polygon layer from the parcels of a LandXML file, including their curves and "
          "spirals. The points and the TIN surfaces of the file are optional outputs.\n"
          "The area of each parcel is compared with the area stated in the file. A parcel whose "
          "area differs, or whose boundary does not close, is reported.\n"
          "The linear unit of the file is stored in the output CRS, so that other algorithms "
          "measure lengths correctly on a site grid in feet."),
      .parameters = {kLandXmlFile, kLandXmlCrs, kUnit, kParcelOutput, kPointOutput, kSurfaceOutput},
      .numeric_outputs = {kParcelCount},
      .problems = {kAreaDiffers},
      .stages = {kBuildParcelsStage, kWriteSurfacesStage},
      .execute = execute,
      .resolves_own_crs = true,
  };
}
