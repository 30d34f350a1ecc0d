// The cliptogrid algorithm: clips polygons to an extent, to the cells of a grid, or to both.
#include <atomic>
#include <memory>
#include <optional>

#include "core/geometry/ring_closure.h"
#include "core/overlay/fill_rule.h"
#include "core/partition/grid_clip.h"
#include "processing/algorithms/registry.h"
#include "processing/crs/working_crs.h"
#include "processing/framework/run_context.h"
#include "processing/parameters/common_parameters.h"
#include "processing/table/wkb.h"

namespace wayfield::cliptogrid {
namespace {

constexpr double kMaxOutputFeatureCount = 5e7;

constexpr LayerParameter kInput{
    {"INPUT", TR_NOOP("Polygons"),
     TR_NOOP("Polygons or closed lines. Rings may self-intersect, overlap or be degenerate.")},
    LayerKind::parcels};
constexpr ExtentParameter kExtent{
    {"EXTENT", TR_NOOP("Clipping extent"),
     TR_NOOP("Only the area inside this rectangle is kept. Its lower left corner is the default "
             "grid origin.")}};
constexpr NumberParameter kWidth{
    {"WIDTH", TR_NOOP("Cell width"), TR_NOOP("In meters. Defaults to HEIGHT.")},
    NumberKind::meters,
    kMinLengthMeters,
    kMaxLengthMeters};
constexpr NumberParameter kHeight{
    {"HEIGHT", TR_NOOP("Cell height"), TR_NOOP("In meters. Defaults to WIDTH.")},
    NumberKind::meters,
    kMinLengthMeters,
    kMaxLengthMeters};
constexpr NumberParameter kAngle{
    {"ANGLE", TR_NOOP("Grid rotation"), TR_NOOP("In degrees, clockwise around the grid origin.")},
    NumberKind::real,
    -360,
    360,
    0};
constexpr PointParameter kOrigin{
    {"ORIGIN", TR_NOOP("Grid origin"),
     TR_NOOP("The lower left corner of the cell in column 0, row 0. Defaults to the lower left "
             "corner of EXTENT, or to 0,0 without EXTENT."),
     true}};
const EnumParameter<core::FillRule> kFillRule{
    {"FILL_RULE", TR_NOOP("Fill rule"),
     TR_NOOP("Defines the interior of a feature's rings. evenodd: areas with an odd winding "
             "number. nonzero: areas with a nonzero winding number, so a hole must run in the "
             "opposite direction to its exterior ring.")},
    {{"evenodd", core::FillRule::even_odd}, {"nonzero", core::FillRule::non_zero}}};
constexpr LayerOutput kOutput{{"OUTPUT", TR_NOOP("Clipped polygons"),
                               TR_NOOP("One feature per input feature and grid cell.")},
                              "pieces",
                              GeometryKind::polygon};

constexpr NumberOutput kOutputCount{"PIECE_COUNT", TR_NOOP("Number of clipped polygons")};
constexpr ProblemType kOutside{"outside", {"OUTSIDE", TR_NOOP("Features outside EXTENT")}};

constexpr Stage kClipStage{TR_NOOP("Clipping features")};

/// Shared by the child jobs of one feature.
using FeaturePtr = std::shared_ptr<const InputFeature>;

/// Returns the polygon rings and closed lines of `feature`, unrepaired. Reports any other parts.
core::MultiPolygon collect_rings(const InputFeature& feature, JobContext& job) {
  core::GeometryCollection geometry = feature.geometry;
  core::convert_closed_lines_to_polygons(geometry);
  if (!feature.repair.isEmpty()) job.report({kRepaired, feature.id, feature.repair});
  const bool has_ignored_parts = !geometry.lines.empty() || !geometry.points.empty();
  if (has_ignored_parts && !geometry.polygons.empty()) {
    job.report({kRepaired, feature.id,
                format_message("the geometry's open lines and points were ignored")});
  }
  return std::move(geometry.polygons);
}

class ClipToGridAlgorithm {
 public:
  explicit ClipToGridAlgorithm(RunContext& run)
      : run_(run),
        source_(*run.inputs().find_vector_source(kInput)),
        request_{.id_field = run.parameters().get_string(make_id_field_parameter(kInput).info),
                 .read_attributes = run.parameters().get_bool(kCopyAttributes),
                 .assemble_parcels = true},
        fill_rule_(run.parameters().get_enum(kFillRule)),
        extent_(run.parameters().get_extent(kExtent, run.crs())),
        crs_factory_(run.crs()) {
    create_grid();
    output_ = run.open_output(
        kOutput, {.fields = {run.parcel_id_field(),
                             {"col", QMetaType::LongLong},
                             {"row", QMetaType::LongLong},
                             make_real_field("area_m2")},
                  .source_fields = request_.read_attributes ? source_.get_fields()
                                                            : std::vector<FieldDefinition>()});
  }

  void execute() {
    run_.for_each_feature(
        kClipStage, source_, request_, [&](InputFeature& feature, JobContext& job) {
          clip_feature(std::make_shared<const InputFeature>(std::move(feature)), job);
        });
    run_.set_result(kOutputCount, run_.get_feature_count(output_));
  }

 private:
  /// Sets `grid_` and `grid_crs_`, unless neither WIDTH nor HEIGHT is set.
  void create_grid() {
    const ParameterValues& parameters = run_.parameters();
    const std::optional<double> width_m = parameters.get_number(kWidth);
    const std::optional<double> height_m = parameters.get_number(kHeight);
    const double angle_degrees = *parameters.get_number(kAngle);
    std::optional<core::Point> origin = parameters.get_point(kOrigin, run_.crs());
    if (!width_m && !height_m) {
      if (!extent_) throw_error("At least one of EXTENT, WIDTH and HEIGHT must be set.");
      if (angle_degrees != 0 || origin) {
        throw_error("ANGLE and ORIGIN apply to a grid, so WIDTH or HEIGHT must be set.");
      }
      return;
    }
    if (!origin && extent_) origin = extent_->min;
    grid_crs_ =
        crs_factory_.create_for_extent(extent_ ? *extent_ : source_.get_crs_info().extent());
    grid_ = {.origin = origin ? grid_crs_.from_layer(*origin) : core::Point(),
             .cell_size = {grid_crs_.meters_to_units(width_m ? *width_m : *height_m),
                           grid_crs_.meters_to_units(height_m ? *height_m : *width_m)},
             .angle_degrees = angle_degrees};
    if (origin && !is_valid_coordinate(grid_->origin)) {
      throw_error("ORIGIN (%1, %2) is too far from INPUT.", origin->x, origin->y);
    }
  }

  void clip_feature(const FeaturePtr& feature, JobContext& job) {
    if (!feature->error.isEmpty()) return job.report({kSkipped, feature->id, feature->error});
    core::MultiPolygon polygons = collect_rings(*feature, job);
    if (!polygons.empty())
      polygons = core::apply_fill_rule(polygons, fill_rule_, job.cancellation());
    if (polygons.empty()) {
      return job.report({kSkipped, feature->id, format_message("the geometry encloses no area")});
    }

    if (extent_) {
      polygons = core::polygonize_directed_edges(
          core::clip(core::extract_edges(polygons), *extent_), job.cancellation());
      if (polygons.empty()) {
        return job.report(
            {kOutside, feature->id, format_message("the geometry is outside EXTENT")});
      }
    }
    if (!grid_) {
      const double area_m2 =
          crs_factory_.create_for_extent(core::bounds(polygons)).compute_layer_area_m2(polygons);
      return write_cell(*feature, {0, 0, std::move(polygons)}, area_m2, job);
    }
    polygons = grid_crs_.from_layer_repaired(std::move(polygons));
    if (polygons.empty()) {
      return job.report(
          {kSkipped, feature->id, format_message("the geometry has no area after reprojection")});
    }
    const double output_count = estimated_output_count_ +=
        core::estimate_cell_count(polygons, *grid_);
    if (output_count > kMaxOutputFeatureCount) {
      throw_error("WIDTH and HEIGHT would create about %1 features; the limit is %2.",
                  format_rounded(output_count), kMaxOutputFeatureCount);
    }
    clip_block(feature, core::GridBlock(polygons, *grid_), job);
  }

  /// Writes the cells of `block`, in child jobs if there are many.
  void clip_block(const FeaturePtr& feature, const core::GridBlock& block, JobContext& job) const {
    constexpr double kMaxCellsPerJob = 2048;
    if (block.cell_count() > kMaxCellsPerJob) {
      for (core::GridBlock& half : block.split()) {
        job.spawn([this, feature, half = std::move(half)](JobContext& child_job) {
          clip_block(feature, half, child_job);
        });
      }
      return;
    }
    const auto transform_and_write = [&](core::GridCellPolygon cell) {
      const double area_m2 = grid_crs_.to_square_meters(core::area(cell.polygons));
      cell.polygons = grid_crs_.to_layer_repaired(std::move(cell.polygons));
      if (!cell.polygons.empty()) write_cell(*feature, cell, area_m2, job);
    };
    block.for_each_cell(transform_and_write, job.cancellation());
  }

  void write_cell(const InputFeature& feature, const core::GridCellPolygon& cell, double area_m2,
                  JobContext& job) const {
    job.add_feature(output_, {encode_polygon(cell.polygons),
                              {feature.id, qint64{cell.column}, qint64{cell.row}, area_m2},
                              feature.attributes});
  }

  RunContext& run_;
  const VectorSource& source_;
  FeatureRequest request_;
  core::FillRule fill_rule_;
  std::optional<core::Box> extent_;
  WorkingCrsFactory crs_factory_;
  WorkingCrs grid_crs_;
  std::optional<core::ClipGrid> grid_;
  OutputHandle output_;
  std::atomic<double> estimated_output_count_ = 0;
};

}  // namespace
}  // namespace wayfield::cliptogrid

wayfield::AlgorithmDescriptor wayfield::describe_cliptogrid() {
  using namespace cliptogrid;
  return {
      .id = "cliptogrid",
      .title = TR_NOOP("Clip to a rectangle or grid"),
      .group = kTilesGroup,
      .tags = TR_NOOP("clip,rectangle,extent,grid,sheets,split,fishnet,tiles,winding"),
      .help = TR_NOOP(
          "Clips polygons to a rectangular extent, or splits them by the cells of a grid.\n"
          "Rings may be concave, degenerate or self-intersecting; the fill rule defines their "
          "interior.\n"
          "The output polygons are valid and cover the clipped input without gaps. Each has its "
          "grid column, row and area in m²."),
      .parameters = {kInput, kExtent, kWidth, kHeight, kAngle, kOrigin, kFillRule,
                     make_id_field_parameter(kInput), kCopyAttributes, kOutput},
      .numeric_outputs = {kOutputCount},
      .problems = {kOutside},
      .stages = {kClipStage},
      .execute = [](RunContext& run) { ClipToGridAlgorithm(run).execute(); },
  };
}
