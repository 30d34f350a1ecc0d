// The cutfill algorithm: exact earthwork volumes between a surface and a design surface or a level.
#include <array>
#include <cmath>
#include <map>
#include <mutex>
#include <optional>
#include <ranges>

#include "core/surface/cut_fill.h"
#include "processing/algorithms/registry.h"
#include "processing/algorithms/surface/elevation_reader.h"
#include "processing/crs/working_crs.h"
#include "processing/parameters/common_parameters.h"
#include "processing/parcels/parcel_reader.h"
#include "processing/parcels/point_table.h"
#include "processing/table/wkb.h"

namespace wayfield::cutfill {
namespace {

constexpr LayerParameter kGround{
    {"INPUT", TR_NOOP("Existing surface"),
     TR_NOOP("Triangles with Z values, as from Triangle mesh or a LandXML file.")},
    LayerKind::parcels};
constexpr LayerParameter kDesign{{"DESIGN", TR_NOOP("Design surface"),
                                  TR_NOOP("Triangles with Z values. Set either this or a level.")},
                                 LayerKind::parcels,
                                 Requirement::optional};
constexpr NumberParameter kLevel{
    {"LEVEL", TR_NOOP("Design level"),
     TR_NOOP("The elevation of a horizontal design, in the Z unit of the existing surface, such as "
             "meters or feet.")},
    NumberKind::real,
    -kMaxLengthMeters,
    kMaxLengthMeters};
constexpr LayerParameter kWorkParcels{
    {"PARCELS", TR_NOOP("Parcels"),
     TR_NOOP("The polygons to measure separately. Defaults to the whole area that the surfaces "
             "have in common.")},
    LayerKind::parcels,
    Requirement::optional};
constexpr LayerOutput kRegions{
    {"OUTPUT", TR_NOOP("Cut and fill"),
     TR_NOOP("The cut region and the fill region of each parcel, with their volumes.")},
    "cut_fill",
    GeometryKind::polygon};

constexpr NumberOutput kCutVolume{"CUT_M3", TR_NOOP("Cut volume, in m³")};
constexpr NumberOutput kFillVolume{"FILL_M3", TR_NOOP("Fill volume, in m³")};
constexpr NumberOutput kComparedArea{"AREA_M2", TR_NOOP("Area compared, in m²")};
constexpr NumberOutput kBalanceLevel{"BALANCE_LEVEL", TR_NOOP("Level at which cut equals fill")};
constexpr NumberOutput kBalanceShift{"BALANCE_SHIFT",
                                     TR_NOOP("Rise of the design at which cut equals fill")};
constexpr ProblemType kPartlyCovered{
    "partly covered", {"PARTLY_COVERED", TR_NOOP("Parcels that extend beyond a surface")}};

constexpr Stage kReadStage{TR_NOOP("Reading triangles"), 45};
constexpr Stage kIndexStage{TR_NOOP("Indexing triangles"), 15};
constexpr Stage kOverlayStage{TR_NOOP("Computing volumes"), 40};

constexpr std::size_t kMaxTriangleCount = 100'000'000;

/// Exceeds the rounding errors of surfaces that coincide, so that they give no regions.
constexpr double kDepthToleranceMeters = 1e-8;

/// Exceeds the overlap that reprojection can cause between the meshes of adjacent parcels.
constexpr double kMaxOverlapWidthMeters = 0.005;

/// The totals of one parcel or of all. Elevations are in meters.
struct Quantities {
  double area_m2 = 0;
  double cut_m3 = 0;
  double fill_m3 = 0;
  double ground_integral_m3 = 0;  ///< The integral of the ground's elevation over the area.
};

/// Opens OUTPUT so that an empty layer is a valid result, as it is for surfaces that coincide.
OutputHandle open_region_output(RunContext& run, std::vector<FieldDefinition> source_fields) {
  if (!run.parameters().is_set(kRegions.info)) throw_error("%1 is required.", kRegions.info.name);
  LayerOutput output = kRegions;
  output.requirement = Requirement::by_default;
  return run.open_output(
      output,
      {.fields = {run.parcel_id_field(), make_text_field("kind"), make_real_field("area_m2"),
                  make_real_field("volume_m3"), make_real_field("balance_z")},
       .source_fields = std::move(source_fields)});
}

class CutFillAlgorithm {
 public:
  explicit CutFillAlgorithm(RunContext& run)
      : run_(run),
        level_(run.parameters().get_number(kLevel)),
        meters_per_z_unit_(run.crs().meters_per_z_unit()),
        sources_{run.inputs().find_vector_source(kGround)} {
    if (const VectorSource* design = run.inputs().find_vector_source(kDesign)) {
      sources_.push_back(design);
    }
    if (level_.has_value() == (sources_.size() == 2)) {
      throw_error("Set either DESIGN or LEVEL, but not both.");
    }
    std::ranges::for_each(sources_, validate_source);
    if (const VectorSource* parcels = run.inputs().find_vector_source(kWorkParcels)) {
      parcels_.emplace(
          run, *parcels,
          FeatureRequest{.read_attributes = run.parameters().get_bool(kCopyAttributes)});
    }
    output_ =
        open_region_output(run, parcels_ ? parcels_->get_fields() : std::vector<FieldDefinition>());
  }

  void execute() {
    load_surfaces();
    if (parcels_) {
      parcels_->for_each_indexed_parcel(
          kOverlayStage, [&](std::size_t parcel_index, const ParcelPtr& parcel, JobContext& job) {
            measure_parcel(parcel_index, *parcel, job);
          });
    } else {
      run_.run_job(kOverlayStage, [&](JobContext& job) { measure_common_area(job); });
    }
    publish_totals();
  }

 private:
  static void validate_source(const VectorSource* source) {
    const std::size_t feature_count = source->estimated_feature_count();
    if (feature_count > kMaxTriangleCount) {
      throw_error("%1 has %2 features; the limit is %3.", source->parameter(), feature_count,
                  kMaxTriangleCount);
    }
    // QGIS derives the geometry type of some formats from their first features only.
    if (feature_count > 0 && !source->has_z() && source->detect_geometry_type() != 0) {
      throw_error("%1 (%2) has no Z values. Create it with wayfield:mesh, from points that do.",
                  source->parameter(), source->name());
    }
  }

  /// Reads the layers concurrently, and then indexes them concurrently.
  void load_surfaces() {
    std::vector<ElevationReader> readers;
    readers.reserve(sources_.size());
    for (const VectorSource* source : sources_) readers.emplace_back(run_, *source);
    std::array<std::vector<core::SurfaceTriangle>, 2> triangles;
    std::array<core::Box, 2> extents;
    run_.run_indexed_jobs(kReadStage, readers.size(), [&](std::size_t index, JobContext& job) {
      triangles[index] = readers[index].read_triangles(job);
      core::Box extent;
      for (const core::SurfaceTriangle& triangle : triangles[index]) {
        extent.expand_to_include(core::bounds(triangle.vertices));
      }
      extents[index] = extent;
    });
    for (std::size_t index = 0; index < sources_.size(); ++index) {
      if (triangles[index].empty()) run_.throw_if_features_failed();
    }
    if (!level_ && triangles[1].empty()) throw_error("DESIGN has no triangles.");

    working_crs_ = WorkingCrsFactory(run_.crs()).create_for_extent(extents[0]);
    run_.run_indexed_jobs(kIndexStage, sources_.size(), [&](std::size_t index, JobContext& job) {
      build_surface(index, std::move(triangles[index]), job.cancellation());
    });
  }

  /// Sets `surfaces_[index]`, in the working CRS and with elevations in meters.
  void build_surface(std::size_t index, std::vector<core::SurfaceTriangle> triangles,
                     const core::CancellationToken& cancellation) {
    for (auto& [vertices, elevations] : triangles) {
      cancellation.throw_if_cancelled();
      for (core::Point& vertex : vertices) vertex = working_crs_.from_layer(vertex);
      for (double& z : elevations) z *= meters_per_z_unit_;
    }
    const core::Surface& surface = surfaces_[index].emplace(std::move(triangles), cancellation);
    if (const std::optional<core::Point> overlap = surface.find_overlap(
            working_crs_.meters_to_units(kMaxOverlapWidthMeters), cancellation)) {
      const core::Point position = working_crs_.to_layer(*overlap);
      throw_error(
          "Triangles of %1 overlap at (%2, %3), so their volume would count twice. If the layer "
          "has several surfaces, filter it to one. If it was meshed in parcels that overlap, mesh "
          "it without PARCELS.",
          sources_[index]->parameter(), position.x, position.y);
    }
  }

  [[nodiscard]] core::CutFill compare_surfaces(const core::Region* boundary,
                                               const JobContext& job) const {
    const core::DesignSurface design = level_ ? core::DesignSurface(*level_ * meters_per_z_unit_)
                                              : core::DesignSurface(&*surfaces_[1]);
    return core::compute_cut_fill(*surfaces_[0], design, boundary, kDepthToleranceMeters,
                                  job.cancellation());
  }

  void measure_common_area(JobContext& job) {
    if (surfaces_[0]->triangles().empty()) return;
    core::CutFill result = compare_surfaces(nullptr, job);
    if (result.area == 0) throw_error("INPUT and DESIGN have no area in common.");
    add_result(0, Parcel(), std::move(result), job);
  }

  void measure_parcel(std::size_t parcel_index, const Parcel& parcel, JobContext& job) {
    if (surfaces_[0]->triangles().empty()) return;
    const core::Region boundary(working_crs_.from_layer_repaired(parcel.polygons()));
    core::CutFill result = compare_surfaces(&boundary, job);
    if (result.area == 0) {
      return job.report({kSkipped, parcel.id,
                         level_ ? format_message("the parcel is outside INPUT")
                                : format_message("the parcel is outside INPUT or DESIGN")});
    }
    // A boundary that was meshed may have moved by its position error, or by mesh's default SNAP.
    const double tolerance_m =
        kCoincidenceToleranceMeters + parcel.position_error_m + working_crs_.round_trip_error_m();
    const double uncovered_area = boundary.area() - result.area;
    if (uncovered_area > working_crs_.meters_to_units(tolerance_m) * boundary.perimeter()) {
      job.report({kPartlyCovered, parcel.id,
                  format_message("%1 m² of %2 m² are outside a surface, and are not measured",
                                 format_rounded(working_crs_.to_square_meters(uncovered_area)),
                                 format_rounded(working_crs_.to_square_meters(boundary.area())))});
    }
    add_result(parcel_index, parcel, std::move(result), job);
  }

  void add_result(std::size_t parcel_index, const Parcel& parcel, core::CutFill result,
                  JobContext& job) {
    const auto add_region = [&](const char* kind, core::Earthwork& earthwork) {
      const double volume_m3 = working_crs_.to_square_meters(earthwork.volume);
      const core::MultiPolygon polygons =
          working_crs_.to_layer_repaired(std::move(earthwork.polygons));
      if (!polygons.empty()) {
        job.add_feature(output_,
                        {encode_polygon(polygons),
                         {parcel.id, QString(kind), working_crs_.to_square_meters(earthwork.area),
                          volume_m3, result.mean_ground_z / meters_per_z_unit_},
                         parcel.attributes});
      }
      return volume_m3;
    };
    const double area_m2 = working_crs_.to_square_meters(result.area);
    const Quantities quantities{.area_m2 = area_m2,
                                .cut_m3 = add_region("cut", result.cut),
                                .fill_m3 = add_region("fill", result.fill),
                                .ground_integral_m3 = area_m2 * result.mean_ground_z};
    const std::scoped_lock lock(mutex_);
    quantities_by_parcel_.emplace(parcel_index, quantities);
  }

  void publish_totals() {
    Quantities total;
    for (const Quantities& quantities : quantities_by_parcel_ | std::views::values) {
      total.area_m2 += quantities.area_m2;
      total.cut_m3 += quantities.cut_m3;
      total.fill_m3 += quantities.fill_m3;
      total.ground_integral_m3 += quantities.ground_integral_m3;
    }
    run_.set_result(kCutVolume, total.cut_m3);
    run_.set_result(kFillVolume, total.fill_m3);
    run_.set_result(kComparedArea, total.area_m2);
    if (quantities_by_parcel_.empty()) {
      run_.throw_if_features_failed();
      run_.set_result(kBalanceLevel, {});
      run_.set_result(kBalanceShift, {});
      return run_.log_warning(
          format_message("The result is empty: INPUT or PARCELS has no features."));
    }
    const double z_units_per_m3 = 1 / total.area_m2 / meters_per_z_unit_;
    const double balance_level = total.ground_integral_m3 * z_units_per_m3;
    const double balance_shift = (total.cut_m3 - total.fill_m3) * z_units_per_m3;
    run_.set_result(kBalanceLevel, balance_level);
    run_.set_result(kBalanceShift, balance_shift);
    const auto format_fixed = [](double value) { return QString::number(value, 'f', 3); };
    run_.log_info(format_message(
        "Cut: %1 m³. Fill: %2 m³. They balance at the level %3, or with the design raised by %4. "
        "The Z unit is %5 m.",
        format_fixed(total.cut_m3), format_fixed(total.fill_m3), format_fixed(balance_level),
        format_fixed(balance_shift), meters_per_z_unit_));
  }

  RunContext& run_;
  std::optional<double> level_;
  double meters_per_z_unit_;
  std::vector<const VectorSource*> sources_;  ///< INPUT, and DESIGN unless LEVEL is set.
  std::optional<ParcelReader> parcels_;
  OutputHandle output_;
  WorkingCrs working_crs_;
  std::array<std::optional<core::Surface>, 2> surfaces_;  ///< Parallel to `sources_`.
  std::mutex mutex_;
  /// Ordered by parcel index, so that the sums do not depend on the order of the jobs.
  std::map<std::size_t, Quantities> quantities_by_parcel_;
};

}  // namespace
}  // namespace wayfield::cutfill

wayfield::AlgorithmDescriptor wayfield::describe_cutfill() {
  using namespace cutfill;
  return {
      .id = "cutfill",
      .title = TR_NOOP("Cut and fill"),
      .group = kSurfacesGroup,
      .tags = TR_NOOP("volume,earthwork,grading,tin,surface,balance,stockpile,excavation"),
      .help = TR_NOOP(
          "Computes the exact cut and fill volumes between an existing surface and a design "
          "surface or a level, for each parcel.\n"
          "Cut is where the existing surface is above the design, and fill is where it is below. "
          "The triangles are overlaid directly, so there is no cell size to choose.\n"
          "Volumes are in m³ and areas in m², in any CRS. Levels are in the Z unit of the existing "
          "surface. The results include the level at which cut and fill balance."),
      .parameters = {kGround, kDesign, kLevel, kWorkParcels, make_id_field_parameter(kWorkParcels),
                     kCopyAttributes, kRegions},
      .numeric_outputs = {kCutVolume, kFillVolume, kComparedArea, kBalanceLevel, kBalanceShift},
      .problems = {kPartlyCovered},
      .stages = {kReadStage, kIndexStage, kOverlayStage},
      .execute = [](RunContext& run) { CutFillAlgorithm(run).execute(); },
  };
}
