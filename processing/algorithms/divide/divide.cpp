// The divide algorithm: partitions each parcel into compact plots or parallel strips.
#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>

#include "core/geometry/angle.h"
#include "core/geometry/convex_hull.h"
#include "core/overlay/ring_contacts.h"
#include "core/partition/polygon_partition.h"
#include "core/partition/strip_partition.h"
#include "processing/algorithms/divide/plot_sizes.h"
#include "processing/algorithms/divide/road_frontage.h"
#include "processing/algorithms/registry.h"
#include "processing/parameters/common_parameters.h"
#include "processing/parcels/free_space.h"
#include "processing/table/wkb.h"

namespace wayfield::divide {
namespace {

enum class Layout { compact, strips };

const EnumParameter<Layout> kLayout{
    {"LAYOUT", TR_NOOP("Layout"),
     TR_NOOP("compact: plots that are about as wide as long. strips: lots between straight, "
             "parallel dividing lines.")},
    {{"compact", Layout::compact}, {"strips", Layout::strips}}};
constexpr BooleanParameter kEqualArea{{"EQUAL_AREA", TR_NOOP("Equal areas"),
                                       TR_NOOP("Gives all plots of a parcel the same area, to "
                                               "within 0.01%. Strips by COUNT are always equal.")}};
constexpr NumberParameter kAngle{
    {"ANGLE", TR_NOOP("Azimuth of the dividing lines"),
     TR_NOOP("For strips, in degrees clockwise from grid north. If not set, the lines are "
             "perpendicular to FRONTAGE, or else to the parcel's long axis.")},
    NumberKind::real,
    -360,
    360,
    std::nullopt,
    "INPUT"};
constexpr LayerOutput kPlots{
    {"OUTPUT", TR_NOOP("Plots"), TR_NOOP("One feature per plot.")}, "plots", GeometryKind::polygon};
constexpr LayerOutput kCenters{
    {"CENTRES", TR_NOOP("Plot centers"),
     TR_NOOP("The centroid of each plot, or a nearby interior point if the centroid is outside.")},
    "centres",
    GeometryKind::point,
    Requirement::optional};

constexpr NumberOutput kPlotCount{"PLOT_COUNT", TR_NOOP("Number of plots")};
constexpr ProblemType kMultipartPlot{"in pieces", {"PLOTS_IN_PIECES", TR_NOOP("Multipart plots")}};

constexpr Stage kDivideStage{TR_NOOP("Dividing parcels")};

/// A parcel in its working CRS.
struct PreparedParcel {
  const Parcel& parcel;
  WorkingCrs working_crs;
  core::MultiPolygon free_space;
  std::optional<core::Frontage> frontage;
};

/// Returns the direction in which the strips follow each other.
core::Point choose_strip_axis(const PreparedParcel& prepared) {
  if (const std::optional<double> azimuth = prepared.parcel.get_number(kAngle)) {
    return core::azimuth_to_direction(*azimuth + 90);
  }
  if (const auto direction = prepared.frontage.and_then(&core::Frontage::compute_road_direction)) {
    return *direction;
  }
  std::vector<core::Point> vertices;
  for (const core::Polygon& polygon : prepared.working_crs.from_layer(prepared.parcel.polygons()))
    vertices.append_range(polygon.shell());
  const core::Point axis = core::min_area_rectangle_axis(core::convex_hull(vertices));
  // The strips are numbered toward the east or the south.
  return axis * std::copysign(1.0, axis.x - axis.y);
}

class DivideAlgorithm {
 public:
  explicit DivideAlgorithm(RunContext& run)
      : run_(run),
        source_(*run.inputs().find_vector_source(kParcels)),
        parcels_(run, source_,
                 {.read_attributes = run.parameters().get_bool(kCopyAttributes),
                  .numbers = {kCount, kArea, kAngle}}),
        sizes_(run.parameters(), source_.estimated_feature_count()),
        layout_(run.parameters().get_enum(kLayout)),
        has_target_areas_(layout_ == Layout::strips || sizes_.has_shares() ||
                          run.parameters().get_bool(kEqualArea)),
        seed_(run.parameters().get_seed()) {
    for (const NumberParameter& parameter : {kArea, kAngle}) {
      if (layout_ != Layout::strips && run.parameters().is_set(parameter.info)) {
        throw_error("%1 requires LAYOUT=strips.", parameter.info.name);
      }
    }
    const FieldDefinition plot_id_field{"plot_id", QMetaType::Int};
    const FieldDefinition area_field = make_real_field("area_m2");
    Schema plot_schema{
        .fields = {run.parcel_id_field(), plot_id_field, area_field, make_real_field("share")},
        .source_fields = parcels_.get_fields()};
    if (run.parameters().is_set(kFrontage.info))
      plot_schema.fields.push_back(make_real_field("frontage_m"));
    plot_output_ = run.open_output(kPlots, plot_schema);
    center_output_ =
        run.open_output(kCenters, {.fields = {run.parcel_id_field(), plot_id_field, area_field}});
  }

  void execute() {
    const RoadFrontage roads(run_);
    const FreeSpaceBuilder free_space_builder(run_);
    parcels_.for_each_parcel(kDivideStage, [&](const ParcelPtr& parcel, JobContext& job) {
      const WorkingCrs working_crs =
          free_space_builder.crs_factory().create_for_extent(core::bounds(parcel->polygons()));
      const PreparedParcel prepared{
          *parcel, working_crs,
          working_crs.from_layer_repaired(free_space_builder.subtract_obstacles(*parcel, job)),
          roads.find_frontage(*parcel, working_crs, job.cancellation())};
      if (prepared.free_space.empty()) return;
      const std::vector<double> weights = sizes_.compute_weights(
          *parcel, working_crs.to_square_meters(core::area(prepared.free_space)), job);
      if (weights.empty()) return;
      const std::vector<core::MultiPolygon> plots =
          partition_parcel(prepared, weights, job.cancellation());
      report_shortfalls(prepared, weights, plots, job);
      write_plots(prepared, plots, roads, job);
    });
    run_.set_result(kPlotCount, run_.get_feature_count(plot_output_));
  }

 private:
  [[nodiscard]] std::vector<core::MultiPolygon> partition_parcel(
      const PreparedParcel& prepared, const std::vector<double>& weights,
      const core::CancellationToken& cancellation) const {
    if (layout_ == Layout::strips) {
      return core::partition_into_strips(prepared.free_space, choose_strip_axis(prepared), weights,
                                         cancellation);
    }
    const core::Seed seed = prepared.parcel.derive_seed(seed_);
    return has_target_areas_
               ? core::partition_by_area(prepared.free_space, weights, seed, cancellation)
               : core::partition_by_count(prepared.free_space, weights.size(), seed, cancellation);
  }

  void report_shortfalls(const PreparedParcel& prepared, const std::vector<double>& weights,
                         const std::vector<core::MultiPolygon>& plots, JobContext& job) const {
    const double area_per_weight =
        core::area(prepared.free_space) / std::ranges::fold_left(weights, 0.0, std::plus());
    for (std::size_t i = 0; i < plots.size(); ++i) {
      const double relative_error = core::area(plots[i]) / (weights[i] * area_per_weight) - 1;
      if (plots[i].empty()) {
        job.report({kShortfall, prepared.parcel.id,
                    format_message("the parcel is too narrow to create plot %1", i + 1)});
      } else if (has_target_areas_ && std::abs(relative_error) > kMaxRelativeAreaError) {
        job.report({kShortfall, prepared.parcel.id,
                    format_message("the area of plot %1 differs from its target by %2 percent",
                                   i + 1, format_rounded(100 * relative_error))});
      }
    }
  }

  void write_plots(const PreparedParcel& prepared, const std::vector<core::MultiPolygon>& plots,
                   const RoadFrontage& roads, JobContext& job) const {
    const auto& [parcel, working_crs, free_space, frontage] = prepared;
    std::vector<core::MultiPolygon> layer_plots;
    layer_plots.reserve(plots.size());
    for (const core::MultiPolygon& plot : plots) {
      layer_plots.push_back(working_crs.to_layer_repaired(plot));
    }
    core::isolate_ring_contacts(layer_plots, job.cancellation());

    const double total_area = core::area(free_space);
    for (std::size_t i = 0; i < plots.size(); ++i) {
      if (plots[i].empty()) continue;
      const int plot_id = static_cast<int>(i + 1);
      if (layer_plots[i].size() > 1) {
        job.report(
            {kMultipartPlot, parcel.id,
             format_message("plot %1 has %2 separate parts", plot_id, layer_plots[i].size())});
      }
      const double area = core::area(plots[i]);
      const double area_m2 = working_crs.to_square_meters(area);
      OutputFeature feature{encode_polygon(layer_plots[i]),
                            {parcel.id, plot_id, area_m2, area / total_area},
                            parcel.attributes};
      if (frontage) {
        const double frontage_m = working_crs.units_to_meters(frontage->measure_length(plots[i]));
        roads.check_plot(parcel, plot_id, frontage_m, job);
        feature.values << frontage_m;
      }
      job.add_feature(plot_output_, std::move(feature));
      if (!center_output_) continue;
      const core::Point center = core::compute_representative_point(plots[i], job.cancellation());
      job.add_feature(center_output_,
                      {encode_point(working_crs.to_layer(center)), {parcel.id, plot_id, area_m2}});
    }
  }

  RunContext& run_;
  const VectorSource& source_;
  ParcelReader parcels_;
  PlotSizes sizes_;
  Layout layout_;
  bool has_target_areas_;
  core::Seed seed_;
  OutputHandle plot_output_;
  OutputHandle center_output_;
};

}  // namespace
}  // namespace wayfield::divide

wayfield::AlgorithmDescriptor wayfield::describe_divide() {
  using namespace divide;
  return {
      .id = "divide",
      .title = TR_NOOP("Divide into plots"),
      .group = kTilesGroup,
      .tags = TR_NOOP("divide,split,subdivide,equal "
                      "area,plots,strata,zones,lloyd,compact,lots,strips,frontage"),
      .help = TR_NOOP(
          "Divides each parcel, excluding any obstacles, into compact plots or parallel strips.\n"
          "The plot areas are similar, equal, or proportional to given shares. The plots cover the "
          "parcel without gaps or overlaps.\n"
          "Strips can have a given area, and run perpendicular to a road. With a road layer, each "
          "plot has its frontage in meters.\n"
          "Each plot is a single polygon where the parcel's shape allows; multipart plots are "
          "reported."),
      .parameters = {kParcels, kCount, kEqualArea, kShares, kLayout, kArea, kAngle, kFrontage,
                     kMinFrontage, kRoadDistance, kObstacles, kSeed,
                     make_id_field_parameter(kParcels), kCopyAttributes, kPlots, kCenters},
      .numeric_outputs = {kPlotCount},
      .problems = {kMultipartPlot, kShortfall, kShortFrontage},
      .stages = {kDivideStage},
      .execute = [](RunContext& run) { DivideAlgorithm(run).execute(); },
  };
}
