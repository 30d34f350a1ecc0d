// The mesh algorithm: the constrained Delaunay triangulation of points and breaklines, within
// parcels or within their convex hull.
#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <optional>

#include "core/geometry/point_deduplication.h"
#include "core/surface/terrain_interpolator.h"
#include "core/triangulation/snapped_triangulation.h"
#include "processing/algorithms/registry.h"
#include "processing/algorithms/surface/elevation_reader.h"
#include "processing/algorithms/surface/mesh_outputs.h"
#include "processing/crs/working_crs.h"
#include "processing/parameters/common_parameters.h"
#include "processing/parcels/parcel_reader.h"
#include "processing/parcels/point_table.h"
#include "processing/table/wkb.h"

namespace wayfield::mesh {
namespace {

constexpr LayerParameter kSites{
    {"INPUT", TR_NOOP("Sites"), TR_NOOP("The points to triangulate. Z values are preserved.")},
    LayerKind::points};
constexpr LayerParameter kMeshParcels{
    {"PARCELS", TR_NOOP("Parcels"),
     TR_NOOP("The polygons to fill with triangles. Defaults to the convex hull of the sites.")},
    LayerKind::parcels,
    Requirement::optional};
constexpr NumberParameter kSnap{
    {"SNAP", TR_NOOP("Snapping tolerance, in meters"),
     TR_NOOP(
         "A site within this distance of a parcel boundary or a breakline becomes a vertex of it. "
         "Defaults to 1 µm, or to 1 cm if the boundary has arcs or must be reprojected."),
     true},
    NumberKind::real,
    kCoincidenceToleranceMeters,
    10};
constexpr LayerParameter kBreaklines{
    {"BREAKLINES", TR_NOOP("Breaklines"),
     TR_NOOP("3D lines or polygon outlines that no triangle may cross, such as ditches, curbs and "
             "the tops and toes of banks.")},
    LayerKind::any,
    Requirement::optional};
constexpr NumberParameter kMaxEdgeLength{
    {"MAX_EDGE_LENGTH", TR_NOOP("Maximum edge length"),
     TR_NOOP("In meters. Triangles with a longer edge are removed, so that the mesh does not span "
             "areas that were not surveyed.")},
    NumberKind::meters,
    kMinLengthMeters,
    kMaxLengthMeters};
constexpr LayerOutput kTriangles{
    {"OUTPUT", TR_NOOP("Triangles"), TR_NOOP("One feature per triangle.")},
    "triangles",
    GeometryKind::polygon};

constexpr NumberOutput kTriangleCount{"TRIANGLE_COUNT", TR_NOOP("Number of triangles")};
constexpr ProblemType kOutside{"outside", {"SITES_OUTSIDE", TR_NOOP("Sites outside the parcels")}};
constexpr ProblemType kElevationConflict{
    "elevation conflict", {"ELEVATION_CONFLICTS", TR_NOOP("Conflicting elevations")}};
constexpr ProblemType kLongTriangle{
    "long triangle", {"LONG_TRIANGLES", TR_NOOP("Triangles removed for their edge length")}};

constexpr Stage kReadBreaklinesStage{TR_NOOP("Reading breaklines"), 1};
constexpr Stage kDeduplicateStage{TR_NOOP("Merging duplicate sites"), 10};
constexpr Stage kElevationStage{TR_NOOP("Building the elevation model"), 10};
constexpr Stage kTriangulateStage{TR_NOOP("Triangulating"), 75};

/// The default SNAP for a boundary that is linearized or reprojected. It exceeds the position error
/// of both operations.
constexpr double kInexactBoundarySnapMeters = 0.01;

/// Elevations at one vertex that differ by more than this are reported.
constexpr double kConflictToleranceMeters = 0.001;

/// A site in the working CRS.
struct ProjectedSite {
  core::Point point;
  std::size_t site_index;
};

/// The triangles of one parcel, with the data that writing them requires.
struct ParcelMesh {
  /// Returns the site at exactly `point`, or null.
  [[nodiscard]] const ProjectedSite* find_site(core::Point point) const {
    const auto site = std::ranges::lower_bound(sites, point, {}, &ProjectedSite::point);
    return site != sites.end() && site->point == point ? &*site : nullptr;
  }

  std::size_t parcel_index;
  QVariant parcel_id;
  WorkingCrs working_crs;
  std::vector<ProjectedSite> sites = {};  ///< Sorted by position before the mesh is written.
  core::BreaklineTriangulation triangulation = {};
  std::optional<core::TinInterpolator> boundary_tin = {};  ///< Set if the parcel has elevations.
};

bool has_z_values(const VectorSource* source) { return source != nullptr && source->has_z(); }

class MeshAlgorithm {
 public:
  explicit MeshAlgorithm(RunContext& run)
      : run_(run),
        site_source_(*run.inputs().find_vector_source(kSites)),
        parcel_source_(run.inputs().find_vector_source(kMeshParcels)),
        breakline_source_(run.inputs().find_vector_source(kBreaklines)),
        request_{.id_field = run.parameters().get_string(kSiteIdField.info),
                 .read_elevations = true},
        has_z_(site_source_.has_z() || has_z_values(parcel_source_) ||
               has_z_values(breakline_source_)),
        output_(run.open_output(
            kTriangles, {.fields = {run.parcel_id_field(), make_real_field("area_m2"),
                                    make_real_field("min_angle"),
                                    site_source_.make_id_field("site_1", request_.id_field),
                                    site_source_.make_id_field("site_2", request_.id_field),
                                    site_source_.make_id_field("site_3", request_.id_field)},
                         .has_z = has_z_})),
        derived_outputs_(run, has_z_),
        snap_m_(run.parameters().get_number(kSnap)),
        max_edge_length_m_(run.parameters().get_number(kMaxEdgeLength)),
        crs_factory_(run.crs()),
        meters_per_unit_(run.crs().meters_per_unit()),
        meters_per_z_unit_(run.crs().meters_per_z_unit()),
        sites_(run, site_source_, request_),
        is_site_used_(sites_.size()) {}

  void execute() {
    if (breakline_source_ != nullptr) read_breaklines();
    representatives_ =
        run_.run_in_background(kDeduplicateStage, [&](const core::CancellationToken& cancellation) {
          return core::find_representative_points(
              sites_.points(), kCoincidenceToleranceMeters / meters_per_unit_, cancellation);
        });
    if (has_z_) build_terrain();
    if (parcel_source_ == nullptr) {
      run_.run_job(kTriangulateStage, [&](JobContext& job) { triangulate_convex_hull(job); });
    } else {
      triangulate_parcels();
    }
    report_unused_sites();
    report_unused_breaklines();
    derived_outputs_.write_outputs();
    run_.set_result(kTriangleCount, run_.get_feature_count(output_));
  }

 private:
  void read_breaklines() {
    ElevationReader reader(run_, *breakline_source_);
    run_.run_job(kReadBreaklinesStage,
                 [&](JobContext& job) { breaklines_ = reader.read_breaklines(job); });
    is_breakline_used_ = std::vector<std::atomic<bool>>(breaklines_.ids.size());
  }

  /// Sets `terrain_`, unless every vertex of the mesh has an elevation of its own.
  void build_terrain() {
    std::vector<core::ElevationPoint> samples(sites_.size());
    for (std::size_t i = 0; i < sites_.size(); ++i) samples[i] = {sites_.points()[i], sites_.z(i)};
    const auto has_z = [](const core::ElevationPoint& sample) { return std::isfinite(sample.z); };
    if (parcel_source_ == nullptr && std::ranges::all_of(samples, has_z) &&
        std::ranges::all_of(breaklines_.segments, has_z, &core::BreaklineSegment::from) &&
        std::ranges::all_of(breaklines_.segments, has_z, &core::BreaklineSegment::to)) {
      return;
    }
    run_.run_job(kElevationStage, [&](JobContext& job) {
      terrain_.emplace(std::move(samples), breaklines_.segments,
                       snap_m_.value_or(kCoincidenceToleranceMeters) / meters_per_unit_,
                       job.cancellation());
    });
  }

  /// Returns SNAP, or its default, in the units of `working_crs`.
  [[nodiscard]] double get_snap_tolerance(const WorkingCrs& working_crs,
                                          double position_error_m) const {
    const bool is_exact = working_crs.is_identity() && position_error_m == 0;
    return working_crs.meters_to_units(
        snap_m_.value_or(is_exact ? kCoincidenceToleranceMeters : kInexactBoundarySnapMeters));
  }

  /// Projects a site, and appends it to `mesh.sites` and `points`, unless it is a duplicate.
  void add_site(std::size_t site_index, ParcelMesh& mesh, std::vector<core::Point>& points) const {
    if (representatives_[site_index] != site_index) return;
    points.push_back(mesh.working_crs.from_layer(sites_.points()[site_index]));
    mesh.sites.push_back({points.back(), site_index});
  }

  [[nodiscard]] static core::BreaklineSegment project_segment(core::BreaklineSegment segment,
                                                              const WorkingCrs& working_crs) {
    segment.from.point = working_crs.from_layer(segment.from.point);
    segment.to.point = working_crs.from_layer(segment.to.point);
    return segment;
  }

  void triangulate_convex_hull(JobContext& job) {
    core::Box extent = core::bounds(sites_.points());
    for (const core::BreaklineSegment& segment : breaklines_.segments) {
      extent.expand_to_include(core::bounds(segment.to_segment()));
    }
    ParcelMesh mesh{0, {}, crs_factory_.create_for_extent(extent)};
    std::vector<core::Point> points;
    for (std::size_t site_index = 0; site_index < sites_.size(); ++site_index) {
      job.cancellation().throw_if_cancelled();
      add_site(site_index, mesh, points);
    }
    std::vector<core::BreaklineSegment> segments;
    for (const core::BreaklineSegment& segment : breaklines_.segments) {
      segments.push_back(project_segment(segment, mesh.working_crs));
      points.insert(points.end(), {segments.back().from.point, segments.back().to.point});
    }
    const double tolerance = get_snap_tolerance(mesh.working_crs, 0);
    const core::Region hull(core::compute_convex_hull_polygon(points, tolerance));
    if (hull.empty()) {
      throw_error(
          "INPUT must have at least 3 sites that are not collinear, unless PARCELS is set.");
    }
    mesh.triangulation = core::triangulate_with_breaklines(
        hull, std::span(points).first(mesh.sites.size()), segments, tolerance, job.cancellation());
    write_mesh(std::move(mesh), job);
  }

  void triangulate_parcels() {
    site_rtree_ = core::PackedRTree::build_from_points(sites_.points());
    segment_rtree_ = core::PackedRTree::build(
        breaklines_.segments,
        [](const core::BreaklineSegment& segment) { return core::bounds(segment.to_segment()); });
    ParcelReader parcels(run_, *parcel_source_, {.read_elevations = has_z_});
    parcels.for_each_indexed_parcel(
        kTriangulateStage, [&](std::size_t parcel_index, const ParcelPtr& parcel, JobContext& job) {
          triangulate_parcel(parcel_index, *parcel, job);
        });
  }

  void triangulate_parcel(std::size_t parcel_index, const Parcel& parcel, JobContext& job) {
    const core::Box extent = core::bounds(parcel.polygons());
    ParcelMesh mesh{parcel_index, parcel.id, crs_factory_.create_for_extent(extent)};
    const WorkingCrs& working_crs = mesh.working_crs;
    const double tolerance = get_snap_tolerance(working_crs, parcel.position_error_m);
    const core::Box search_box =
        working_crs.to_layer(working_crs.from_layer(extent).expanded_by(2 * tolerance));
    std::vector<core::Point> points;
    for (const std::size_t site_index : site_rtree_.query_intersecting(search_box)) {
      job.cancellation().throw_if_cancelled();
      add_site(site_index, mesh, points);
    }
    std::vector<core::BreaklineSegment> segments;
    for (const std::size_t segment_index : segment_rtree_.query_intersecting(search_box)) {
      segments.push_back(project_segment(breaklines_.segments[segment_index], working_crs));
    }
    mesh.triangulation = core::triangulate_with_breaklines(
        core::Region(working_crs.from_layer_repaired(parcel.polygons())), points, segments,
        tolerance, job.cancellation());
    if (mesh.triangulation.triangles.empty()) {
      return job.report({kSkipped, parcel.id, format_message("the parcel is narrower than SNAP")});
    }
    // Some formats store 2D geometries with Z = 0, so all-zero elevations are treated as missing.
    if (std::ranges::any_of(parcel.elevations, &core::ElevationPoint::z)) {
      mesh.boundary_tin.emplace(parcel.elevations, job.cancellation());
    }
    write_mesh(std::move(mesh), job);
  }

  /// Returns the elevation of a vertex that has no Z value. `point` is in the layer's CRS.
  [[nodiscard]] double interpolate_z(core::Point point, const ParcelMesh& mesh) const {
    if (mesh.boundary_tin) return mesh.boundary_tin->interpolate_z(point);
    return terrain_ ? terrain_->interpolate_z(point) : 0;
  }

  /// Converts `triangle` to a feature, sets `layer_triangle` to its geometry, and marks its sites
  /// as used.
  OutputFeature create_feature(const core::Triangle& triangle, const ParcelMesh& mesh,
                               core::SurfaceTriangle& layer_triangle) {
    const double area_m2 = mesh.working_crs.to_square_meters(core::signed_area(triangle));
    OutputFeature feature{{}, {mesh.parcel_id, area_m2, core::min_angle_degrees(triangle)}};
    auto& [ring, z] = layer_triangle;
    for (std::size_t i = 0; i < 3; ++i) {
      const ProjectedSite* site = mesh.find_site(triangle[i]);
      if (site) is_site_used_[site->site_index].store(true, std::memory_order_relaxed);
      feature.values.push_back(site ? sites_.id(site->site_index) : QVariant());
      ring[i] = site ? sites_.points()[site->site_index] : mesh.working_crs.to_layer(triangle[i]);
      z[i] = site ? sites_.z(site->site_index) : NAN;
      if (const auto* node = core::find_breakline_node(mesh.triangulation.nodes, triangle[i])) {
        z[i] = node->z();
      }
      if (has_z_ && !std::isfinite(z[i])) z[i] = interpolate_z(ring[i], mesh);
    }
    feature.wkb = has_z_ ? encode_polygon(ring, z) : encode_polygon({core::to_polygon(ring)});
    return feature;
  }

  void write_mesh(ParcelMesh mesh, JobContext& job) {
    constexpr std::size_t kTrianglesPerJob = 2048;
    std::ranges::sort(mesh.sites, {}, &ProjectedSite::point);
    report_breakline_problems(mesh, job);
    if (max_edge_length_m_) remove_long_triangles(mesh, job);
    const std::size_t triangle_count = mesh.triangulation.triangles.size();
    const std::span<core::SurfaceTriangle> surface =
        derived_outputs_.allocate_triangles(mesh.parcel_index, mesh.parcel_id, triangle_count);
    job.for_each_chunk(
        triangle_count, kTrianglesPerJob,
        [this, surface, mesh = std::move(mesh)](std::size_t begin_index, std::size_t end_index,
                                                JobContext& chunk_job) {
          for (std::size_t i = begin_index; i < end_index; ++i) {
            core::SurfaceTriangle layer_triangle{};
            chunk_job.add_feature(
                output_, create_feature(mesh.triangulation.triangles[i], mesh, layer_triangle));
            if (!surface.empty()) surface[i] = layer_triangle;
          }
        });
  }

  void remove_long_triangles(ParcelMesh& mesh, JobContext& job) const {
    const double max_length = mesh.working_crs.meters_to_units(*max_edge_length_m_);
    double removed_area = 0;
    const std::size_t removed_count =
        std::erase_if(mesh.triangulation.triangles, [&](const core::Triangle& triangle) {
          const bool is_long = core::max_edge_length(triangle) >
                               max_length + core::rounding_tolerance(core::bounds(triangle));
          if (is_long) removed_area += core::signed_area(triangle);
          return is_long;
        });
    if (removed_count == 0) return;
    job.report({kLongTriangle, mesh.parcel_id,
                format_message("%1 triangles, of %2 m² in all, have an edge longer than "
                               "MAX_EDGE_LENGTH=%3",
                               removed_count,
                               format_rounded(mesh.working_crs.to_square_meters(removed_area)),
                               *max_edge_length_m_),
                static_cast<qint64>(removed_count)});
  }

  [[nodiscard]] QString describe_breakline(std::size_t line_index) const {
    return format_message("breakline %1", breaklines_.ids[line_index].toString());
  }

  /// Reports conflicting elevations and omitted segments, and marks the breaklines as used.
  void report_breakline_problems(const ParcelMesh& mesh, JobContext& job) {
    const double z_tolerance = kConflictToleranceMeters / std::abs(meters_per_z_unit_);
    for (const core::BreaklineNode& node : mesh.triangulation.nodes) {
      const auto report_conflict = [&](const QString& other_name, double other_z) {
        if (!(std::abs(other_z - node.lowest.z) > z_tolerance)) return;
        const core::Point position = mesh.working_crs.to_layer(node.point);
        job.report(
            {kElevationConflict, mesh.parcel_id,
             format_message("at (%1, %2), %3 has the elevation %4 and %5 has %6; %7 is used",
                            position.x, position.y, describe_breakline(node.lowest.line_index),
                            node.lowest.z, other_name, other_z, node.z())});
      };
      if (node.highest.z != node.lowest.z) {
        report_conflict(describe_breakline(node.highest.line_index), node.highest.z);
      }
      if (const ProjectedSite* site = mesh.find_site(node.point)) {
        report_conflict(format_message("site %1", sites_.id(site->site_index).toString()),
                        sites_.z(site->site_index));
      }
    }
    for (const core::BreaklineSegment& segment : mesh.triangulation.enforced_segments) {
      is_breakline_used_[segment.line_index].store(true, std::memory_order_relaxed);
    }
    for (const core::BreaklineSegment& segment : mesh.triangulation.omitted_segments) {
      const core::Point position = mesh.working_crs.to_layer(segment.from.point);
      job.report({kSkipped, mesh.parcel_id,
                  format_message("the segment of %1 from (%2, %3) crosses a gap in the parcel that "
                                 "is narrower than SNAP",
                                 describe_breakline(segment.line_index), position.x, position.y)});
    }
  }

  void report_unused_breaklines() {
    for (std::size_t line_index = 0; line_index < breaklines_.ids.size(); ++line_index) {
      if (is_breakline_used_[line_index]) continue;
      run_.report({kSkipped,
                   {},
                   format_message("%1 is outside all parcels, or shorter than SNAP",
                                  describe_breakline(line_index))});
    }
  }

  void report_unused_sites() {
    for (std::size_t site_index = 0; site_index < sites_.size(); ++site_index) {
      if (is_site_used_[site_index]) continue;
      run_.throw_if_cancelled();
      if (representatives_[site_index] != site_index) {
        run_.report(sites_.make_duplicate_entry(site_index, representatives_[site_index]));
        continue;
      }
      const QString site_id = sites_.id(site_index).toString();
      run_.report({kOutside,
                   {},
                   max_edge_length_m_
                       ? format_message("site %1 is outside all parcels, or its triangles exceed "
                                        "MAX_EDGE_LENGTH",
                                        site_id)
                       : format_message("site %1 is outside all parcels", site_id)});
    }
  }

  RunContext& run_;
  const VectorSource& site_source_;
  const VectorSource* parcel_source_;     ///< Null if PARCELS is not set.
  const VectorSource* breakline_source_;  ///< Null if BREAKLINES is not set.
  FeatureRequest request_;
  bool has_z_;
  OutputHandle output_;
  DerivedOutputs derived_outputs_;
  std::optional<double> snap_m_;
  std::optional<double> max_edge_length_m_;
  WorkingCrsFactory crs_factory_;
  double meters_per_unit_;
  double meters_per_z_unit_;
  PointTable sites_;
  std::vector<std::size_t> representatives_;
  std::vector<std::atomic<bool>> is_site_used_;
  BreaklineTable breaklines_;
  std::vector<std::atomic<bool>> is_breakline_used_;
  core::PackedRTree site_rtree_;
  core::PackedRTree segment_rtree_;
  std::optional<core::TerrainInterpolator> terrain_;
};

}  // namespace
}  // namespace wayfield::mesh

wayfield::AlgorithmDescriptor wayfield::describe_mesh() {
  using namespace mesh;
  return {
      .id = "mesh",
      .title = TR_NOOP("Triangle mesh"),
      .group = kSurfacesGroup,
      .tags = TR_NOOP(
          "delaunay,triangulation,tin,mesh,constrained,triangles,breaklines,contours,surface,dem"),
      .help = TR_NOOP(
          "Creates the constrained Delaunay triangulation of the sites within each parcel, or "
          "within the sites' convex hull.\n"
          "No triangle crosses a boundary or covers a hole. A site within the snapping tolerance "
          "of a boundary becomes a vertex of that boundary, which avoids sliver triangles.\n"
          "Each triangle has its area in m², its smallest angle in degrees, and the ids of the "
          "sites at its vertices. Z values are preserved.\n"
          "For a terrain model, add 3D breaklines, which become triangle edges, and request "
          "contours or an elevation raster."),
      .parameters = {kSites, kMeshParcels, kSnap, kSiteIdField,
                     make_id_field_parameter(kMeshParcels), kBreaklines, kMaxEdgeLength,
                     kContourInterval, kSurfaceCellSize, kTriangles, kContours, kElevationRaster},
      .numeric_outputs = {kTriangleCount},
      .problems = {kDuplicateSite, kOutside, kElevationConflict, kLongTriangle},
      .stages = {kReadBreaklinesStage, kDeduplicateStage, kElevationStage, kTriangulateStage,
                 kContourStage, kRasterStage},
      .execute = [](RunContext& run) { MeshAlgorithm(run).execute(); },
  };
}
