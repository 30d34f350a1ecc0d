// The `wander` algorithm: random walks inside parcels.
#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "core/random_walk/home_range.h"
#include "processing/algorithms/registry.h"
#include "processing/algorithms/wander/habitat_input.h"
#include "processing/algorithms/wander/occupancy_output.h"
#include "processing/algorithms/wander/options.h"
#include "processing/input/raster_sampler.h"
#include "processing/parcels/start_point.h"
#include "processing/parcels/uncovered_area_output.h"
#include "processing/table/wkb.h"

namespace wayfield::wander {
namespace {

constexpr double kMaxTotalStepCount = 1e8;

constexpr NumberParameter kWalkers{
    {"WALKERS", TR_NOOP("Walkers"), TR_NOOP("The number of routes in each parcel.")},
    NumberKind::integer,
    0,
    1e6,
    1,
    "INPUT"};
constexpr RasterParameter kDem =
    make_dem_parameter(TR_NOOP("Supplies the Z value of each vertex, instead of the parcel's own Z "
                               "values, and the 3D length and ascent of each route."));
constexpr LayerOutput kRoutes{
    {"OUTPUT", TR_NOOP("Wander routes"), TR_NOOP("One line for each walker.")},
    "routes",
    GeometryKind::line};
constexpr LayerOutput kWaypoints{
    {"WAYPOINTS", TR_NOOP("Waypoints"),
     TR_NOOP("The start of each route, as step 0, and the end of each step.")},
    "waypoints",
    GeometryKind::point,
    Requirement::optional};

constexpr LayerOutput kHomeRange{
    {"HOME_RANGE", TR_NOOP("Home ranges"),
     TR_NOOP("For each parcel, the areas in which its walkers spend 95% and 50% of their time.")},
    "home_range",
    GeometryKind::polygon,
    Requirement::optional};

/// The largest first, so that it is drawn below the others.
constexpr std::array kHomeRangeFractions{0.95, 0.5};

constexpr NumberOutput kRouteCount{"ROUTE_COUNT", TR_NOOP("Routes created")};
constexpr ProblemType kShortfall{"shortfall",
                                 {"SHORTFALL", TR_NOOP("Steps that could not be taken")}};
constexpr ProblemType kUnfinished{"unfinished",
                                  {"UNFINISHED", TR_NOOP("Routes that ended before their limit")}};
constexpr ProblemType kNoElevation{"no height",
                                   {"NO_HEIGHT", TR_NOOP("Vertices without DEM data")}};

constexpr Stage kSimulateStage{TR_NOOP("Simulating routes"), 95};

/// The state that the walker jobs of one parcel share.
struct ParcelWalkState {
  ParcelPtr parcel;
  FreeSpace free_space;
  StartLocation start_location;
  core::Seed seed;
  core::WalkOptions options;
  core::RandomWalkSimulator simulator;
  core::TinInterpolator tin;
  std::vector<core::Trajectory> trajectories;  ///< By walker index, if WIDTH or HOME_RANGE is set.
};

class WanderSimulation {
 public:
  explicit WanderSimulation(RunContext& run)
      : run_(run),
        source_(*run.inputs().find_vector_source(kParcels)),
        parcels_(run, source_,
                 {.read_attributes = run.parameters().get_bool(kCopyAttributes),
                  .read_elevations = source_.has_z(),
                  .numbers = {kSteps, kWalkers}}),
        options_(run.parameters()),
        is_step_count_set_(run.parameters().is_set(kSteps.info)),
        seed_(run.parameters().get_seed()),
        start_resolver_(run),
        dem_(run.reader().create_raster_sampler(kDem)),
        weights_(run.reader().create_raster_sampler(kWeights)),
        has_z_(source_.has_z() || dem_),
        relief_fields_(run),
        occupancy_output_(run, source_),
        uncovered_output_(run) {
    if (uncovered_output_.is_requested() && options_.working_width_m() == 0) {
      throw_error("MISSED requires WIDTH to be set.");
    }
    // Rejects an oversized run early. An unknown step or walker count is taken as 1.
    const double assumed_step_count = options_.has_other_stop_criterion() || is_step_count_set_
                                          ? 1
                                          : options_.default_step_count();
    validate_total_step_count(run.parameters().get_number(kSteps).value_or(assumed_step_count) *
                              run.parameters().get_number(kWalkers).value_or(1) *
                              static_cast<double>(source_.estimated_feature_count()));
    const FieldDefinition walker_field{"walker", QMetaType::Int};
    route_output_ = run.open_output(
        kRoutes, relief_fields_.append_fields(
                     {.fields = {run.parcel_id_field(), walker_field, make_real_field("length_m"),
                                 make_real_field("time_s")},
                      .source_fields = parcels_.get_fields(),
                      .has_z = has_z_}));
    waypoint_output_ = run.open_output(kWaypoints, {.fields = {run.parcel_id_field(),
                                                               walker_field,
                                                               {"step", QMetaType::Int},
                                                               make_real_field("total_m"),
                                                               make_real_field("time_s"),
                                                               {"time", QMetaType::QDateTime},
                                                               {"until", QMetaType::QDateTime}},
                                                    .has_z = has_z_});
    home_range_output_ = run.open_output(kHomeRange, {.fields = {run.parcel_id_field(),
                                                                 {"percent", QMetaType::Int},
                                                                 make_real_field("area_m2")}});
  }

  void execute() {
    const FreeSpaceBuilder free_space_builder(run_);
    parcels_.for_each_parcel(kSimulateStage, [&](const ParcelPtr& parcel, JobContext& job) {
      occupancy_output_.add_parcel(parcel->polygons(), job.cancellation());
      simulate_parcel(parcel, free_space_builder.build(*parcel, job), job);
    });

    occupancy_output_.write_raster(run_);
    uncovered_output_.report_coverage(run_);
    run_.set_result(kRouteCount, run_.get_feature_count(route_output_));
  }

 private:
  static void validate_total_step_count(double total_step_count) {
    if (total_step_count > kMaxTotalStepCount) {
      throw_error("STEPS and WALKERS require %1 steps in total; the limit is %2.", total_step_count,
                  kMaxTotalStepCount);
    }
  }

  void simulate_parcel(const ParcelPtr& parcel, FreeSpace free_space, JobContext& job) {
    const std::optional<StartLocation> start_location =
        start_resolver_.resolve(*parcel, free_space, job);
    if (!start_location) return;
    const std::optional<std::size_t> step_count =
        is_step_count_set_ ? parcel->get_count(kSteps) : options_.default_step_count();
    const std::optional<std::size_t> walker_count = parcel->get_count(kWalkers);
    if (!step_count || !walker_count) {
      const NumberParameter& parameter = step_count ? kWalkers : kSteps;
      job.report(
          {kSkipped, parcel->id, format_message("%1 evaluates to NULL", parameter.info.name)});
      return;
    }
    if (!options_.has_other_stop_criterion()) {
      validate_total_step_count(
          static_cast<double>(total_step_count_ += *step_count * *walker_count));
    }

    std::vector<core::ElevationPoint> elevations = parcel->elevations;
    if (elevations.empty()) elevations.push_back({{}, 0});
    const core::Polygon& domain = free_space.region.polygons()[start_location->component_index];
    core::WalkOptions options = options_.to_walk_options(free_space.working_crs, *step_count);
    if (weights_) {
      options.habitat = read_habitat(*weights_, domain, free_space.working_crs, job.cancellation());
      if (options.habitat->max_weight() == 0) {
        return job.report({kSkipped, parcel->id,
                           format_message("WEIGHTS is zero or NoData wherever a walker can go")});
      }
    }
    core::RandomWalkSimulator simulator(domain, options, job.cancellation());
    const auto state = std::make_shared<ParcelWalkState>(
        parcel, std::move(free_space), *start_location, parcel->derive_seed(seed_), options,
        std::move(simulator), core::TinInterpolator(std::move(elevations), job.cancellation()),
        std::vector<core::Trajectory>(
            options.working_width > 0 || home_range_output_ ? *walker_count : 0));
    constexpr std::size_t kStepsPerJob = 2000;
    job.for_each_chunk(
        *walker_count, 1 + kStepsPerJob / *step_count,
        [this, state](std::size_t first, std::size_t last, JobContext& chunk_job) {
          for (std::size_t i = first; i < last; ++i) simulate_walker(*state, i, chunk_job);
        },
        [this, state](JobContext& last_job) {
          write_home_ranges(*state, last_job);
          record_coverage(*state, last_job);
        });
  }

  void write_home_ranges(const ParcelWalkState& state, JobContext& job) const {
    if (!home_range_output_) return;
    const WorkingCrs& working_crs = state.free_space.working_crs;
    const std::vector<core::MultiPolygon> ranges = core::compute_home_ranges(
        state.free_space.region.polygons()[state.start_location.component_index],
        state.trajectories, state.options.timing, kHomeRangeFractions, job.cancellation());
    for (std::size_t i = 0; i < ranges.size(); ++i) {
      if (ranges[i].empty()) continue;
      job.add_feature(home_range_output_, {encode_polygon(working_crs.to_layer_repaired(ranges[i])),
                                           {state.parcel->id, qRound(100 * kHomeRangeFractions[i]),
                                            working_crs.to_square_meters(core::area(ranges[i]))}});
    }
  }

  /// Consumes the lines of the trajectories.
  void record_coverage(ParcelWalkState& state, JobContext& job) {
    if (options_.working_width_m() == 0 || state.trajectories.empty()) return;
    std::vector<core::Polyline> lines;
    lines.reserve(state.trajectories.size());
    for (core::Trajectory& trajectory : state.trajectories)
      lines.push_back(std::move(trajectory.line));
    uncovered_output_.record(*state.parcel, state.free_space, lines, options_.working_width_m(),
                             job);
  }

  void simulate_walker(ParcelWalkState& state, std::size_t walker_index, JobContext& job) {
    core::Trajectory trajectory = state.simulator.simulate_walk(
        state.start_location.start, state.seed.derive(walker_index + 1), job.cancellation());
    report_termination(trajectory, state, job);
    if (trajectory.line.size() > 1)
      write_trajectory(trajectory, static_cast<int>(walker_index + 1), state, job);
    occupancy_output_.add_trajectory(trajectory, state.options.timing,
                                     state.free_space.working_crs);
    if (!state.trajectories.empty()) state.trajectories[walker_index] = std::move(trajectory);
  }

  /// Reports a trajectory that ended before the requested limit.
  void report_termination(const core::Trajectory& trajectory, const ParcelWalkState& state,
                          JobContext& job) {
    using Reason = core::Trajectory::TerminationReason;
    const QVariant& parcel_id = state.parcel->id;
    const std::size_t step_count = std::max<std::size_t>(trajectory.waypoints.size(), 1) - 1;
    if (options_.has_other_stop_criterion()) {
      validate_total_step_count(static_cast<double>(total_step_count_ += step_count));
      if (trajectory.termination_reason == Reason::other_limit) return;
      if (trajectory.termination_reason == Reason::step_limit && is_step_count_set_) return;
      job.report(
          {kUnfinished, parcel_id,
           format_message(
               "a route ended after %1 steps, before reaching DISTANCE, DURATION or COVERAGE",
               step_count)});
    } else if (trajectory.termination_reason == Reason::no_valid_step) {
      job.report({kShortfall, parcel_id,
                  format_message("the parcel has fewer than 2 distinct reachable points"),
                  static_cast<qint64>(state.options.stop_criteria.max_step_count - step_count)});
    }
  }

  void write_trajectory(const core::Trajectory& trajectory, int walker_number,
                        const ParcelWalkState& state, JobContext& job) const {
    const Parcel& parcel = *state.parcel;
    const WorkingCrs& working_crs = state.free_space.working_crs;
    std::optional<RasterSampler::Accessor> dem;
    if (dem_) dem.emplace(*dem_);
    qint64 nodata_count = 0;
    const auto sample_elevation = [&](core::Point p) {
      if (const double z = dem ? dem->sample_bilinear(p) : NAN; !std::isnan(z)) return z;
      ++nodata_count;
      return state.tin.interpolate_z(p);
    };

    const core::Polyline line = working_crs.line_to_layer(trajectory.line);
    std::vector<double> z_values;
    for (std::size_t i = 0; has_z_ && i < line.size(); ++i)
      z_values.push_back(sample_elevation(line[i]));
    if (dem && nodata_count > 0) {
      job.report(
          {kNoElevation, parcel.id,
           format_message("DEM has no data at %1 vertices, which use the parcel's Z values, or 0",
                          nodata_count),
           nodata_count});
    }
    const core::Trajectory::Waypoint& last_waypoint = trajectory.waypoints.back();
    job.add_feature(route_output_, relief_fields_.append_values(
                                       {encode_line(line, z_values),
                                        {parcel.id, walker_number,
                                         working_crs.units_to_meters(last_waypoint.path_length),
                                         last_waypoint.departure_seconds},
                                        parcel.attributes},
                                       line, working_crs, parcel.id, job));

    for (std::size_t step_index = 0; waypoint_output_ && step_index < trajectory.waypoints.size();
         ++step_index) {
      job.cancellation().throw_if_cancelled();
      const core::Trajectory::Waypoint& waypoint = trajectory.waypoints[step_index];
      const double end_seconds = &waypoint == &last_waypoint
                                     ? waypoint.departure_seconds
                                     : trajectory.waypoints[step_index + 1].arrival_seconds;
      const core::Point p = working_crs.to_layer(trajectory.line[waypoint.vertex_index]);
      job.add_feature(
          waypoint_output_,
          {has_z_ ? encode_point(p, sample_elevation(p)) : encode_point(p),
           {parcel.id, walker_number, static_cast<int>(step_index),
            working_crs.units_to_meters(waypoint.path_length), waypoint.arrival_seconds,
            options_.to_date_time(waypoint.arrival_seconds), options_.to_date_time(end_seconds)}});
    }
  }

  RunContext& run_;
  const VectorSource& source_;
  ParcelReader parcels_;
  WanderOptions options_;
  bool is_step_count_set_;
  core::Seed seed_;
  StartPointResolver start_resolver_;
  std::unique_ptr<RasterSampler> dem_;
  std::unique_ptr<RasterSampler> weights_;
  bool has_z_;
  ReliefFields relief_fields_;
  OccupancyOutput occupancy_output_;
  UncoveredAreaOutput uncovered_output_;
  OutputHandle route_output_;
  OutputHandle waypoint_output_;
  OutputHandle home_range_output_;
  std::atomic<std::size_t> total_step_count_ = 0;
};

}  // namespace
}  // namespace wayfield::wander

wayfield::AlgorithmDescriptor wayfield::describe_wander() {
  using namespace wander;
  return {
      .id = "wander",
      .title = TR_NOOP("Wander routes"),
      .group = kRoutesGroup,
      .tags = TR_NOOP("random,walk,waypoint,route,path,robot,grazing,animal,movement,simulation,"
                      "obstacles,habitat,home range"),
      .help = TR_NOOP(
          "Creates random routes inside each parcel that never cross its boundary or an obstacle.\n"
          "A walker moves straight to a visible point (waypoint), takes the shortest path to a "
          "random point (roam), follows a correlated random walk like an animal (correlated), or "
          "moves straight until blocked like a robotic mower (bounce). Every segment keeps the "
          "clearance.\n"
          "A route ends after a number of steps, a distance, a duration or a percentage of the "
          "area covered, whichever comes first. Waypoints have times, for the temporal "
          "controller.\n"
          "Without a start point, a route starts at random in the largest part of the free space. "
          "Unreachable parts are reported. Z values come from an elevation raster, or from the "
          "parcel.\n"
          "A habitat raster weights the locations that walkers select. The home ranges enclose 50% "
          "and 95% of their time.\n"
          "Lengths are in meters in any CRS."),
      .parameters = {kParcels,        kMovementModel, kSteps,
                     kWalkDistance,   kDuration,      kCoverage,
                     kWalkers,        kStart,         kStepLength,
                     kStepLengthCv,   kTurnStddev,    kCornerRadius,
                     kSpeed,          kPause,         kStartTime,
                     kWorkingWidth,   kObstacles,     kClearance,
                     kWeights,        kDem,           kMaxSlope,
                     kCellSize,       kSeed,          make_id_field_parameter(kParcels),
                     kCopyAttributes, kRoutes,        kWaypoints,
                     kOccupancy,      kMissed,        kHomeRange},
      .numeric_outputs = {kRouteCount, kCoveredPercent},
      .problems = {kShortfall, kUnfinished, kNoElevation, kCutOff, kStartMoved, kDemGap},
      .stages = {kSimulateStage, kWriteOccupancyStage},
      .execute = [](RunContext& run) { WanderSimulation(run).execute(); },
  };
}
