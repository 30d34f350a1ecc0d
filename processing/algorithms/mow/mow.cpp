// The `mow` algorithm: coverage path planning with headland passes and boustrophedon swaths.
#include <algorithm>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/coverage/coverage_planner.h"
#include "core/coverage/curved_planner.h"
#include "core/coverage/route_statistics.h"
#include "core/coverage/uncovered_area.h"
#include "core/geometry/point_assignment.h"
#include "core/overlay/inset.h"
#include "processing/algorithms/mow/guide_lines.h"
#include "processing/algorithms/registry.h"
#include "processing/parameters/common_parameters.h"
#include "processing/parcels/start_point.h"
#include "processing/parcels/uncovered_area_output.h"
#include "processing/table/wkb.h"

namespace wayfield::mow {
namespace {

using SegmentKind = core::CoverageSegment::Kind;

constexpr double kMaxSwathCount = 5e5;
constexpr double kMaxOverlapFraction = 0.9;

/// The turns need up to two headlands for each spacing in the radius, and LAPS is at most 100.
constexpr double kMaxTurnRadiusInSpacings = 50;

/// A smaller positive TURN_RADIUS is raised to these, so that rounding does not distort its arcs.
constexpr double kMinTurnRadiusMeters = 0.01;
constexpr double kMinTurnRadiusInWidths = 0.01;

constexpr NumberParameter kWidth{
    {"WIDTH", TR_NOOP("Working width"), TR_NOOP("The width of the mower or implement, in meters.")},
    NumberKind::meters,
    0.01,
    1000,
    1};
constexpr NumberParameter kOverlap{
    {"OVERLAP", TR_NOOP("Overlap"), TR_NOOP("The overlap between adjacent passes, in meters.")},
    NumberKind::meters,
    0,
    1000,
    0};
constexpr NumberParameter kHeadlandCount{
    {"LAPS", TR_NOOP("Headland passes"),
     TR_NOOP("The number of passes along the parcel boundary and around each obstacle. If not set, "
             "as many as the turns need: 1 without a turning radius.")},
    NumberKind::integer,
    0,
    100};
constexpr NumberParameter kAngle{{"ANGLE", TR_NOOP("Direction of the parallel passes"),
                                  TR_NOOP("In degrees clockwise from north. If not set, the "
                                          "direction with the least travel and turning.")},
                                 NumberKind::real,
                                 -360,
                                 360};
constexpr NumberParameter kTurnRadius{
    {"TURN_RADIUS", TR_NOOP("Minimum turning radius"),
     TR_NOOP("In meters, at the center of the implement. With 0, the machine turns in place.")},
    NumberKind::meters,
    0,
    1000,
    0};
constexpr BooleanParameter kAllowReverse{
    {"ALLOW_REVERSE", TR_NOOP("Allow reversing"),
     TR_NOOP("Turns and transits may use the reverse gear. Applies with a turning radius.")}};
const EnumParameter<core::TransitMode> kTransit{
    {"TRANSIT", TR_NOOP("Transits"),
     TR_NOOP("Whether transits take the shortest path, or stay on the headlands and the parallel "
             "passes.")},
    {{"shortest", core::TransitMode::shortest}, {"headland", core::TransitMode::headland}}};
constexpr LayerOutput kRoutes{
    {"OUTPUT", TR_NOOP("Mowing route"),
     TR_NOOP("Headland passes, parallel passes, turns and transits, in driving order.")},
    "mowing",
    GeometryKind::line};

constexpr NumberOutput kRouteCount{"ROUTE_COUNT", TR_NOOP("Routes created")};
constexpr NumberOutput kLength{"LENGTH", TR_NOOP("Total length, in meters")};
constexpr NumberOutput kTurnCount{"TURN_COUNT", TR_NOOP("Turns between parallel passes")};
constexpr NumberOutput kPassAngle{"PASS_ANGLE",
                                  TR_NOOP("Main direction of the parallel passes, in degrees")};
constexpr NumberOutput kNonWorkingPercent{"NON_WORKING_PERCENT",
                                          TR_NOOP("Turns and transits, in percent of the length")};
constexpr ProblemType kShortfall{
    "shortfall", {"SHORTFALL", TR_NOOP("Parcels with uncovered areas along the boundary")}};

constexpr Stage kPlanRoutesStage{TR_NOOP("Planning routes")};

const char* to_string(SegmentKind kind) {
  switch (kind) {
    case SegmentKind::headland:
      return "lap";
    case SegmentKind::swath:
      return "pass";
    case SegmentKind::turn:
      return "turn";
    case SegmentKind::transit:
      break;
  }
  return "transit";
}

class MowingPlanner {
 public:
  explicit MowingPlanner(RunContext& run)
      : run_(run),
        width_m_(*run.parameters().get_number(kWidth)),
        overlap_m_(*run.parameters().get_number(kOverlap)),
        headland_count_(run.parameters().get_number(kHeadlandCount).transform([](double count) {
          return static_cast<std::size_t>(count);
        })),
        azimuth_degrees_(run.parameters().get_number(kAngle)),
        turn_radius_m_(*run.parameters().get_number(kTurnRadius)),
        can_reverse_(run.parameters().get_bool(kAllowReverse)),
        transit_mode_(run.parameters().get_enum(kTransit)),
        parcels_(run, *run.inputs().find_vector_source(kParcels),
                 {.read_attributes = run.parameters().get_bool(kCopyAttributes)}),
        relief_fields_(run),
        route_output_(run.open_output(
            kRoutes, relief_fields_.append_fields({.fields = {run.parcel_id_field(),
                                                              {"piece", QMetaType::Int},
                                                              {"seq", QMetaType::Int},
                                                              make_text_field("kind"),
                                                              make_real_field("length_m"),
                                                              make_text_field("direction")},
                                                   .source_fields = parcels_.get_fields()}))),
        uncovered_output_(run),
        start_resolver_(run),
        guide_lines_(run) {
    if (overlap_m_ > kMaxOverlapFraction * width_m_) {
      throw_error("OVERLAP=%1 exceeds 90% of WIDTH=%2.", overlap_m_, width_m_);
    }
    if (turn_radius_m_ > kMaxTurnRadiusInSpacings * (width_m_ - overlap_m_)) {
      throw_error(
          "TURN_RADIUS=%1 exceeds %2 times the distance between passes, at WIDTH=%3 and "
          "OVERLAP=%4.",
          turn_radius_m_, kMaxTurnRadiusInSpacings, width_m_, overlap_m_);
    }
    if (azimuth_degrees_ && run.inputs().find_vector_source(kGuideLine) != nullptr) {
      throw_error("ANGLE=%1 and GUIDE_LINE both set the direction of the passes. Set only one.",
                  *azimuth_degrees_);
    }
  }

  void execute() {
    const FreeSpaceBuilder free_space_builder(run_);
    parcels_.for_each_parcel(kPlanRoutesStage, [&](const ParcelPtr& parcel, JobContext& job) {
      plan_parcel(*parcel, free_space_builder.build(*parcel, job), job);
    });

    uncovered_output_.report_coverage(run_);
    report_totals();
  }

 private:
  [[nodiscard]] bool has_turn_radius() const { return turn_radius_m_ > 0; }

  [[nodiscard]] QString describe_machine() const {
    return has_turn_radius()
               ? format_message("WIDTH=%1 and TURN_RADIUS=%2", width_m_, turn_radius_m_)
               : QString("WIDTH=%1").arg(width_m_);
  }

  /// Returns twice the distance that a headland may keep from a straight boundary in addition to
  /// the tool radius. Widening the tool by it keeps the resulting slivers out of MISSED.
  [[nodiscard]] double compute_edge_allowance_m() const {
    return has_turn_radius() ? 0.005 * width_m_ + 0.003 * turn_radius_m_ : 0.003 * width_m_;
  }

  /// Returns the valid positions of the tool's center. Reports a result that is empty.
  FreeSpace compute_configuration_space(const Parcel& parcel, const FreeSpace& free_space,
                                        JobContext& job) const {
    const double swath_count =
        free_space.working_crs.units_to_meters(free_space.region.perimeter()) / 2 /
        (width_m_ - overlap_m_);
    if (swath_count > kMaxSwathCount) {
      throw_error("At WIDTH=%1 and OVERLAP=%2, the parcel may need %3 passes; the limit is %4.",
                  width_m_, overlap_m_, format_rounded(swath_count), kMaxSwathCount);
    }
    const double tool_radius = free_space.working_crs.meters_to_units_upper_bound(width_m_ / 2);
    FreeSpace configuration_space{
        free_space.working_crs,
        core::inset_tight(free_space.region, tool_radius, job.cancellation()),
        free_space.margin + tool_radius};
    if (configuration_space.region.empty() && !free_space.region.empty()) {
      job.report(
          {kSkipped, parcel.id, format_message("the parcel is narrower than WIDTH=%1", width_m_)});
    }
    return configuration_space;
  }

  [[nodiscard]] core::CoverageOptions make_options(const Parcel& parcel,
                                                   const WorkingCrs& working_crs) const {
    core::CoverageOptions options{.tool_width = working_crs.meters_to_units(width_m_),
                                  .overlap = working_crs.meters_to_units(overlap_m_),
                                  .headland_count = headland_count_,
                                  .swath_azimuth_degrees = azimuth_degrees_,
                                  .transit_mode = transit_mode_};
    if (const std::optional<core::Segment> line = guide_lines_.find_line(parcel)) {
      options.swath_anchor = working_crs.from_layer(line->from);
      const core::Point chord = working_crs.from_layer(line->to) - *options.swath_anchor;
      options.swath_azimuth_degrees = core::to_degrees(std::atan2(chord.x, chord.y));
    }
    return options;
  }

  void report_separate_routes(const Parcel& parcel, std::size_t route_count,
                              JobContext& job) const {
    if (route_count < 2) return;
    job.report(
        {kCutOff, parcel.id,
         format_message("at %1 the parcel has %2 disconnected parts, each with its own route",
                        describe_machine(), static_cast<qint64>(route_count)),
         static_cast<qint64>(route_count - 1)});
  }

  /// Returns the routes of all components of `configuration_space`, beginning with that of START.
  /// Reports the parts that have a separate route or none.
  std::vector<core::CoverageRoute> plan_routes(const Parcel& parcel,
                                               const FreeSpace& configuration_space,
                                               JobContext& job) const {
    const WorkingCrs& working_crs = configuration_space.working_crs;
    core::MultiPolygon components = configuration_space.region.polygons();
    if (!has_turn_radius()) report_separate_routes(parcel, components.size(), job);
    const std::optional<core::Point> start = start_resolver_.snap(parcel, configuration_space, job);
    if (start) {
      std::swap(components[0], components[core::find_covering_polygon(components, *start)]);
    }
    const core::CoverageOptions options = make_options(parcel, working_crs);
    const core::Vehicle vehicle{
        working_crs.meters_to_units_upper_bound(
            std::max({turn_radius_m_, kMinTurnRadiusMeters, kMinTurnRadiusInWidths * width_m_})),
        can_reverse_};
    std::vector<core::CoverageRoute> routes;
    qint64 unplanned_count = 0;
    for (std::size_t i = 0; i < components.size(); ++i) {
      const std::optional<core::Point> component_start = i == 0 ? start : std::nullopt;
      const std::size_t previous_count = routes.size();
      if (has_turn_radius()) {
        routes.append_range(core::plan_curved_routes(components[i], component_start, options,
                                                     vehicle, job.cancellation()));
      } else {
        routes.push_back(
            core::plan_coverage_path(components[i], component_start, options, job.cancellation()));
      }
      if (routes.size() == previous_count) ++unplanned_count;
    }

    if (has_turn_radius()) report_separate_routes(parcel, routes.size(), job);
    if (unplanned_count > 0) {
      job.report({routes.empty() ? kSkipped : kShortfall, parcel.id,
                  format_message("at %1 there is no room to turn in %2 part(s) of the parcel",
                                 describe_machine(), unplanned_count)});
    }
    if (start && has_turn_radius() && !routes.empty()) {
      const double distance_m =
          working_crs.units_to_meters(distance(*start, routes[0][0].line.front()));
      if (distance_m > compute_edge_allowance_m()) {
        job.report({kStartMoved, parcel.id,
                    format_message("START moved %1 m to where TURN_RADIUS=%2 leaves room to turn",
                                   format_rounded(distance_m), turn_radius_m_)});
      }
    }
    return routes;
  }

  void write_routes(const Parcel& parcel, std::span<const core::CoverageRoute> routes,
                    const WorkingCrs& working_crs, JobContext& job) const {
    int route_number = 0;
    int sequence_number = 0;
    for (const core::CoverageRoute& route : routes) {
      ++route_number;
      for (const auto& [kind, line, is_reverse] : route) {
        const core::Polyline layer_line = working_crs.line_to_layer(line);
        OutputFeature feature{encode_line(layer_line),
                              {parcel.id, route_number, ++sequence_number, QString(to_string(kind)),
                               working_crs.units_to_meters(core::length(line)),
                               QString(is_reverse ? "reverse" : "forward")},
                              parcel.attributes};
        job.add_feature(route_output_, relief_fields_.append_values(std::move(feature), layer_line,
                                                                    working_crs, parcel.id, job));
      }
    }
  }

  void record_coverage(const Parcel& parcel, const FreeSpace& free_space,
                       std::span<const core::CoverageRoute> routes, JobContext& job) {
    std::vector<core::Polyline> lines;
    for (const core::CoverageRoute& route : routes) {
      if (!has_turn_radius()) lines.emplace_back();
      for (const core::CoverageSegment& segment : route) {
        if (!has_turn_radius()) {
          // Consecutive segments share an endpoint.
          lines.back().append_range(std::span(segment.line).subspan(lines.back().empty() ? 0 : 1));
        } else if (segment.is_working()) {
          lines.push_back(segment.line);
        }
      }
    }
    const double width_m = width_m_ + compute_edge_allowance_m();
    if (!has_turn_radius()) {
      uncovered_output_.record(parcel, free_space, lines, width_m, job);
      return;
    }
    uncovered_output_.record_polygons(
        parcel, free_space,
        core::compute_unworked_area(free_space.region.polygons(), lines,
                                    free_space.working_crs.meters_to_units(width_m),
                                    job.cancellation()),
        job);
  }

  void plan_parcel(const Parcel& parcel, const FreeSpace& free_space, JobContext& job) {
    const std::vector<core::CoverageRoute> routes =
        plan_routes(parcel, compute_configuration_space(parcel, free_space, job), job);
    write_routes(parcel, routes, free_space.working_crs, job);
    if (uncovered_output_.is_requested()) record_coverage(parcel, free_space, routes, job);
    if (headland_count_ == 0U && !routes.empty()) {
      job.report({kShortfall, parcel.id,
                  format_message("LAPS=0 leaves uncovered areas along the parcel boundary")});
    }
    const std::scoped_lock lock(totals_mutex_);
    route_count_ += static_cast<qint64>(routes.size());
    for (const core::CoverageRoute& route : routes) {
      statistics_.add_route(route, free_space.working_crs.units_to_meters(1),
                            has_turn_radius() ? SegmentKind::turn : SegmentKind::transit);
    }
  }

  void report_totals() {
    run_.set_result(kRouteCount, route_count_);
    run_.set_result(kLength, statistics_.total_length());
    run_.set_result(kTurnCount, static_cast<qint64>(statistics_.turn_count()));
    if (statistics_.total_length() == 0) return;
    const double percent = 100 * statistics_.non_working_length() / statistics_.total_length();
    run_.set_result(kNonWorkingPercent, percent);
    run_.log_info(format_message(
        "The routes are %1 m long, with %2 turns. Turns and transits are %3% of the length.",
        QString::number(statistics_.total_length(), 'f', 0),
        static_cast<qint64>(statistics_.turn_count()), QString::number(percent, 'f', 1)));
    if (const std::optional<double> azimuth_degrees = statistics_.find_main_azimuth()) {
      run_.set_result(kPassAngle, *azimuth_degrees);
      run_.log_info(
          format_message("The main direction of the parallel passes is %1°.", *azimuth_degrees));
    }
  }

  RunContext& run_;
  double width_m_;
  double overlap_m_;
  std::optional<std::size_t> headland_count_;
  std::optional<double> azimuth_degrees_;
  double turn_radius_m_;
  bool can_reverse_;
  core::TransitMode transit_mode_;
  ParcelReader parcels_;
  ReliefFields relief_fields_;
  OutputHandle route_output_;
  UncoveredAreaOutput uncovered_output_;
  StartPointResolver start_resolver_;
  GuideLines guide_lines_;
  std::mutex totals_mutex_;
  qint64 route_count_ = 0;
  core::RouteStatistics statistics_;
};

}  // namespace
}  // namespace wayfield::mow

wayfield::AlgorithmDescriptor wayfield::describe_mow() {
  using namespace mow;
  return {
      .id = "mow",
      .title = TR_NOOP("Mowing route"),
      .group = kRoutesGroup,
      .tags = TR_NOOP("mow,coverage,boustrophedon,headland,swath,spray,tramline,robot,obstacles,"
                      "tractor,turning radius,dubins,AB line"),
      .help =
          TR_NOOP("Plans a route that covers each parcel at a given working width.\n"
                  "The route follows the boundary and the obstacles in headland passes, covers "
                  "the interior in parallel passes, and returns to its start. The mower never "
                  "crosses the boundary or an obstacle, including on turns and transits, and "
                  "its edge keeps the clearance.\n"
                  "Parts of a parcel that the mower cannot travel between get separate routes, "
                  "and are reported.\n"
                  "Without a turning radius, the mower is a circle that turns in place. With one, "
                  "no part of the route curves more tightly, and only the headland passes and "
                  "the parallel passes count as worked.\n"
                  "Lengths are in meters in any CRS."),
      .parameters = {kParcels, kWidth, kOverlap, kHeadlandCount, kAngle, kStart, kObstacles,
                     kClearance, kRouteDem, kMaxSlope, make_id_field_parameter(kParcels),
                     kCopyAttributes, kTurnRadius, kAllowReverse, kTransit, kGuideLine, kRoutes,
                     kMissed},
      .numeric_outputs = {kRouteCount, kCoveredPercent, kLength, kTurnCount, kPassAngle,
                          kNonWorkingPercent},
      .problems = {kShortfall, kCutOff, kStartMoved, kDemGap},
      .stages = {kPlanRoutesStage},
      .execute = [](RunContext& run) { MowingPlanner(run).execute(); },
  };
}
