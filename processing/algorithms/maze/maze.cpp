// The `maze` algorithm: shortest route, distance raster, dead-end pruning and centerline network.
#include <QDateTime>
#include <QTimeZone>
#include <optional>
#include <utility>
#include <vector>

#include "core/maze/centerline_graph.h"
#include "core/maze/dead_end_pruning.h"
#include "core/maze/mask_queries.h"
#include "core/raster/morphology.h"
#include "core/raster/polygonize.h"
#include "processing/algorithms/maze/classification.h"
#include "processing/algorithms/maze/map_outputs.h"
#include "processing/algorithms/maze/parameters.h"
#include "processing/algorithms/maze/uncertainty_output.h"
#include "processing/algorithms/registry.h"
#include "processing/output/geotiff_writer.h"
#include "processing/parameters/common_parameters.h"
#include "processing/table/wkb.h"

namespace wayfield::maze {
namespace {

using core::CancellationToken;
using core::Point;

enum class RouteShape { shortest, centerline };

constexpr PointParameter kEntrance{kEntranceInfo, Requirement::required};
const EnumParameter<core::MazeMetric> kMetric{
    {"METRIC", TR_NOOP("Distance metric"),
     TR_NOOP(
         "euclidean: movement at any angle. grid: movement between the eight neighboring cells.")},
    {{"euclidean", core::MazeMetric::euclidean}, {"grid", core::MazeMetric::grid}}};
const EnumParameter<RouteShape> kRouteShape{
    {"ROUTE", TR_NOOP("Route shape"),
     TR_NOOP("taut: the shortest line. centred: the same corridors, along their centerlines.")},
    {{"taut", RouteShape::shortest}, {"centred", RouteShape::centerline}}};
constexpr NumberParameter kWalkerWidth{
    {"WALKER_WIDTH", TR_NOOP("Walker width"),
     TR_NOOP(
         "In meters, or in pixels for an image without a scale. Narrower openings are closed.")},
    NumberKind::meters,
    0,
    kMaxLengthMeters,
    0};
constexpr NumberParameter kDetourTolerance{
    {"SLACK", TR_NOOP("Detour tolerance"),
     TR_NOOP("Pruning keeps every route that is at most this much longer than the shortest, in "
             "meters or pixels.")},
    NumberKind::meters,
    0,
    1e9,
    0};
constexpr BooleanParameter kKeepLoops{
    {"KEEP_LOOPS", TR_NOOP("Keep all loops"), TR_NOOP("Pruning removes only dead ends.")}};
constexpr NumberParameter kFrameCount{{"FRAME_COUNT", TR_NOOP("Number of frames"),
                                       TR_NOOP("The number of frames in the animation."), true},
                                      NumberKind::integer,
                                      2,
                                      1000,
                                      30};

constexpr LayerOutput kRoute{
    {"OUTPUT", TR_NOOP("Maze route"), TR_NOOP("The shortest route. Requires an exit.")},
    "maze_route",
    GeometryKind::line,
    Requirement::by_default};
constexpr LayerOutput kPaths{
    {"PATHS", TR_NOOP("Pruned paths"), TR_NOOP("The path area that remains after pruning.")},
    "maze_paths",
    GeometryKind::polygon,
    Requirement::optional};
constexpr LayerOutput kNetwork{
    {"NETWORK", TR_NOOP("Centerline network"),
     TR_NOOP("The centerlines of all corridors, with their length, width, role, and distance from "
             "the entrance if they are reachable.")},
    "maze_network",
    GeometryKind::line,
    Requirement::optional};
constexpr LayerOutput kFrames{
    {"FRAMES", TR_NOOP("Animation"),
     TR_NOOP("The stages of pruning, at one frame per second, for the temporal controller.")},
    "maze_frames",
    GeometryKind::polygon,
    Requirement::optional};
constexpr RasterOutput kDistance{
    {"DISTANCE", TR_NOOP("Distance"),
     TR_NOOP("A raster of the path distance from the entrance, in meters or pixels.")},
    "maze_ramp"};
constexpr RasterOutput kPruningOrder{
    {"MELT", TR_NOOP("Pruning order"),
     TR_NOOP("A raster of the order in which cells are pruned, as the "
             "distance back from the farthest cell.")},
    "maze_ramp"};
constexpr RasterOutput kMask{{"MASK", TR_NOOP("Walkable mask"),
                              TR_NOOP("A raster with 1 for path and 0 for all other cells.")},
                             "maze_mask"};

constexpr NumberOutput kLength{"LENGTH", TR_NOOP("Length of the route")};
constexpr NumberOutput kJunctionCount{"JUNCTIONS", TR_NOOP("Junctions in the network")};
constexpr NumberOutput kDeadEndCount{"DEAD_ENDS", TR_NOOP("Dead ends in the network")};
constexpr NumberOutput kLoopCount{"LOOPS", TR_NOOP("Loops in the network")};

constexpr Stage kPrepareStage{TR_NOOP("Preparing the mask"), 5};
constexpr Stage kSearchStage{TR_NOOP("Computing shortest paths"), 30};
constexpr Stage kCenterRouteStage{TR_NOOP("Centering the route"), 5};
constexpr Stage kCorridorDistanceStage{TR_NOOP("Computing distances in all corridors"), 3};
constexpr Stage kWriteDistanceStage{TR_NOOP("Writing the distance raster"), 5};
constexpr Stage kNetworkStage{TR_NOOP("Building the network"), 5};
constexpr Stage kPruneStage{TR_NOOP("Pruning dead ends"), 5};
constexpr Stage kPolygonizeStage{TR_NOOP("Polygonizing the paths"), 2};
constexpr Stage kFramesStage{TR_NOOP("Creating animation frames"), 4};
constexpr Stage kPruningOrderStage{TR_NOOP("Writing the pruning order"), 3};
/// Runs only before an error, so the descriptor does not list it.
constexpr Stage kFindGapStage{TR_NOOP("Locating the gap in the route")};

const char* to_string(core::EdgeRole role) {
  switch (role) {
    case core::EdgeRole::route:
      return "route";
    case core::EdgeRole::loop:
      return "loop";
    case core::EdgeRole::dead_end:
      break;
  }
  return "dead end";
}

class MazeSolver {
 public:
  explicit MazeSolver(RunContext& run)
      : run_(run),
        input_(read_maze_input(run)),
        map_outputs_(run, input_, kMask),
        geotiff_writer_(input_.grid(), input_.output_crs) {
    const ParameterValues& parameters = run.parameters();
    query_.metric = parameters.get_enum(kMetric);
    route_shape_ = parameters.get_enum(kRouteShape);
    walker_width_m_ = *parameters.get_number(kWalkerWidth);
    detour_tolerance_m_ = parameters.get_bool(kKeepLoops)
                              ? core::kInfinity
                              : *parameters.get_number(kDetourTolerance);
    open_outputs();
    query_.compute_distance_raster =
        network_output_ || is_pruning_requested() || !distance_path_.isEmpty();
    if (network_output_ || route_shape_ == RouteShape::centerline || detour_tolerance_m_ > 0) {
      validate_cell_count(input_.grid(), kMaxImageCellCount,
                          format_message("NETWORK, ROUTE=centred, SLACK and KEEP_LOOPS"));
    }
  }

  void execute() {
    prepare_maze();
    if (query_.exits.empty() && !query_.compute_distance_raster) return;
    search_ = run_.run_in_background(kSearchStage, [&](const CancellationToken& cancellation) {
      return search_maze(maze_, query_, cancellation);
    });
    if (!query_.exits.empty()) write_route();
    if (network_output_ || !distance_path_.isEmpty()) write_corridor_distances();
    if (is_pruning_requested()) write_pruning_outputs();
  }

 private:
  [[nodiscard]] bool is_pruning_requested() const {
    return paths_output_ || frames_output_ || !pruning_order_path_.isEmpty();
  }

  void open_outputs() {
    distance_path_ = run_.open_output(kDistance);
    Schema network_schema = input_.make_schema({{"edge_id", QMetaType::LongLong},
                                                {"from_node", QMetaType::LongLong},
                                                {"to_node", QMetaType::LongLong},
                                                input_.make_measure_field("length_m", "length_px"),
                                                input_.make_measure_field("width_m", "width_px"),
                                                input_.make_measure_field("distance_m", "dist_px"),
                                                make_text_field("role"),
                                                {"reachable", QMetaType::Bool}});
    network_schema.serial_field_index = 0;
    network_output_ = run_.open_output(kNetwork, network_schema);
    if (input_.constraints.exits.empty()) {
      if (distance_path_.isEmpty() && !network_output_ && !map_outputs_.is_any_requested()) {
        throw_error(
            "A route requires EXIT or EXITS. Set one, or request CORRIDORS, DISTANCE or NETWORK.");
      }
      run_.log_info(
          format_message("EXIT is not set, so no route is computed and nothing is pruned."));
      return;
    }
    route_output_ = run_.open_output(
        kRoute, input_.make_schema({input_.make_measure_field("length_m", "length_px"),
                                    {"exit", QMetaType::Int},
                                    {"doubts", QMetaType::Int}}));
    paths_output_ = run_.open_output(
        kPaths, input_.make_schema({input_.make_measure_field("area_m2", "area_px")}));
    frames_output_ = run_.open_output(
        kFrames, input_.make_schema({{"frame", QMetaType::Int},
                                     {"start_time", QMetaType::QDateTime},
                                     {"end_time", QMetaType::QDateTime},
                                     input_.make_measure_field("melt_m", "melt_px")}));
    pruning_order_path_ = run_.open_output(kPruningOrder);
  }

  /// Classifies INPUT into `maze_`, and sets the endpoints of `query_`.
  void prepare_maze() {
    UncertaintyOutput uncertainty_output(run_, input_);
    core::PathSegmentation segmentation = classify_raster(run_, input_);
    uncertainty_output.write_sections(run_, segmentation, route_output_ ? &kRoute : nullptr);
    maze_ = {segmentation.path_mask, input_.cell_basis};
    const core::Maze snap_target =
        run_.run_in_background(kPrepareStage, [&](const CancellationToken& cancellation) {
          if (walker_width_m_ > 0) {
            maze_.path_mask = erode_by_agent_width(maze_, walker_width_m_, cancellation);
          }
          if (!segmentation.seed_point) return maze_;
          // In a segmented image, endpoints snap to the detected maze, not to a nearby fragment.
          return core::Maze{maze_.path_mask & core::flood_fill(segmentation.path_mask,
                                                               {&*segmentation.seed_point, 1}),
                            maze_.cell_basis};
        });
    const double tolerance_cells =
        core::compute_snap_tolerance_cells(input_.grid().size) + 2 * segmentation.corridor_width;
    snap_endpoints(snap_target,
                   tolerance_cells * maze_.cell_basis.mean_cell_size() + walker_width_m_);
    map_outputs_.write_map(run_, segmentation, query_.entrance);
    segmentation_ = std::move(segmentation);
  }

  void snap_endpoints(const core::Maze& snap_target, double tolerance_m) {
    const MessageFormatter& formatter = input_.formatter;
    const auto snap_endpoint = [&](Point endpoint, const QString& name) {
      run_.throw_if_cancelled();
      const std::optional<Point> snapped = snap_to_path(snap_target, endpoint, tolerance_m);
      if (snapped && *snapped != endpoint) {
        run_.log_info(
            format_message("%1 is not on a path, and was snapped by %2 to %3.", name,
                           formatter.format_length(maze_.cell_basis.length(*snapped - endpoint)),
                           formatter.format_position(*snapped)));
      }
      return snapped;
    };
    const auto format_snap_error = [&](Point endpoint, const QString& name) {
      return format_message(
          walker_width_m_ > 0
              ? TR_NOOP(
                    "%1 (%2) is more than %3 from any path that is wide enough for WALKER_WIDTH.")
              : TR_NOOP("%1 (%2) is more than %3 from any path."),
          name, formatter.format_position(endpoint), formatter.format_length(tolerance_m));
    };
    const core::SegmentationConstraints& constraints = input_.constraints;
    const std::optional<Point> entrance = snap_endpoint(*constraints.entrance, kEntranceInfo.name);
    if (!entrance) throw_error("%1", format_snap_error(*constraints.entrance, kEntranceInfo.name));
    query_.entrance = *entrance;
    const std::vector<Point>& exits = constraints.exits;
    for (std::size_t i = 0; i < exits.size(); ++i) {
      const QString name = exits.size() == 1 ? kExit.info.name : format_message("Exit %1", i + 1);
      if (const std::optional<Point> exit = snap_endpoint(exits[i], name)) {
        query_.exits.push_back(*exit);
        exit_numbers_.push_back(static_cast<int>(i + 1));
      } else if (i + 1 == exits.size() && query_.exits.empty()) {
        throw_error("%1", format_snap_error(exits[i], name));
      } else {
        run_.report({kSkipped, {}, format_snap_error(exits[i], name)});
      }
    }
  }

  /// Returns the width of the widest walker that has a route, or nullopt if there is no route
  /// whatever WALKER_WIDTH is.
  [[nodiscard]] std::optional<double> find_max_walker_width(
      const CancellationToken& cancellation) const {
    if (walker_width_m_ == 0) return std::nullopt;
    const core::Mask reachable_mask =
        core::flood_fill(segmentation_.path_mask, {&query_.entrance, 1});
    const auto is_reachable = [&](Point exit) {
      return core::is_set(reachable_mask, core::to_cell(exit));
    };
    if (std::ranges::none_of(query_.exits, is_reachable)) return std::nullopt;
    return core::find_max_agent_width({reachable_mask, maze_.cell_basis}, query_.entrance,
                                      query_.exits, walker_width_m_, cancellation);
  }

  [[noreturn]] void throw_no_route_error() {
    search_ = {};  // Frees the distance raster.
    const std::optional<double> max_walker_width_m = run_.run_in_background(
        kFindGapStage,
        [&](const CancellationToken& cancellation) { return find_max_walker_width(cancellation); });
    if (max_walker_width_m) {
      throw_error(
          "WALKER_WIDTH=%1 blocks every route from ENTRANCE to an exit. The widest walker that can "
          "pass is about %2 wide.",
          walker_width_m_, input_.formatter.format_length(*max_walker_width_m));
    }
    const core::Segment gap =
        run_.run_in_background(kFindGapStage, [&](const CancellationToken& cancellation) {
          return find_closest_cell_pair(core::flood_fill(maze_.path_mask, {&query_.entrance, 1}),
                                        core::flood_fill(maze_.path_mask, query_.exits),
                                        maze_.cell_basis, cancellation);
        });
    throw_error(
        "There is no route from ENTRANCE to an exit. The areas reachable from each are closest at "
        "%1 and %2, %3 apart. If a path exists there, add a path feature to MARKS.",
        input_.formatter.format_position(gap.from), input_.formatter.format_position(gap.to),
        input_.formatter.format_length(maze_.cell_basis.length(gap.to - gap.from)));
  }

  void write_route() {
    if (!search_.route) throw_no_route_error();
    core::Polyline line = search_.route->line;
    if (route_shape_ == RouteShape::centerline) {
      line = run_.run_in_background(kCenterRouteStage, [&](const CancellationToken& cancellation) {
        return compute_centerline_route(line, maze_.path_mask, cancellation);
      });
    }
    const double length_m = maze_.cell_basis.length(line);
    run_.set_result(kLength, length_m);
    run_.log_info(
        format_message("The route is %1 long.", input_.formatter.format_length(length_m)));
    if (!route_output_) return;
    run_.write_feature(route_output_,
                       {encode_pixel_line(line),
                        {length_m, exit_numbers_[search_.route->exit_index],
                         static_cast<int>(segmentation_.uncertain_sections.size())}});
  }

  /// Writes DISTANCE and NETWORK. In a classified image they also cover the corridors that a route
  /// may not use, such as a path around the maze.
  void write_corridor_distances() {
    core::Maze corridor_maze = maze_;
    core::MazeSearchResult corridor_search = search_;
    if (is_classified_image(segmentation_)) {
      run_.run_job(kCorridorDistanceStage, [&](JobContext& job) {
        corridor_maze.path_mask = create_corridor_mask(segmentation_);
        if (walker_width_m_ > 0) {
          corridor_maze.path_mask =
              erode_by_agent_width(corridor_maze, walker_width_m_, job.cancellation());
        }
        corridor_search.distances =
            extend_distances(corridor_maze, query_, search_.distances, job.cancellation());
      });
    }
    if (!distance_path_.isEmpty()) {
      run_.run_job(kWriteDistanceStage, [&](JobContext& job) {
        geotiff_writer_.write(distance_path_, corridor_search.distances, job.cancellation());
      });
    }
    if (network_output_) write_network(corridor_maze, corridor_search);
  }

  void write_network(const core::Maze& corridor_maze,
                     const core::MazeSearchResult& corridor_search) {
    // The ragged edges of a classified image protrude by up to this much.
    static constexpr double kNoiseAmplitudeWidths = 0.9;
    const core::CenterlineGraph graph =
        run_.run_in_background(kNetworkStage, [&](const CancellationToken& cancellation) {
          return build_centerline_graph(corridor_maze, query_.entrance, corridor_search,
                                        kNoiseAmplitudeWidths * segmentation_.corridor_width,
                                        cancellation);
        });
    for (const core::CenterlineEdge& edge : graph.edges) {
      run_.throw_if_cancelled();
      run_.write_feature(
          network_output_,
          {encode_pixel_line(edge.line),
           {{},
            static_cast<qint64>(edge.from_node_index + 1),
            static_cast<qint64>(edge.to_node_index + 1),
            edge.length_m,
            edge.width_m,
            edge.entrance_distance_m ? QVariant(*edge.entrance_distance_m) : QVariant(),
            to_string(edge.role),
            edge.entrance_distance_m.has_value()}});
    }
    run_.set_result(kJunctionCount, static_cast<qint64>(graph.junction_count));
    run_.set_result(kDeadEndCount, static_cast<qint64>(graph.dead_end_count));
    run_.set_result(kLoopCount, static_cast<qint64>(graph.loop_count));
    run_.log_info(format_message("Junctions: %1. Dead ends: %2. Loops: %3.", graph.junction_count,
                                 graph.dead_end_count, graph.loop_count));
  }

  /// Writes PATHS, FRAMES and MELT. Consumes the distance raster.
  void write_pruning_outputs() {
    const core::Mask retained_mask =
        run_.run_in_background(kPruneStage, [&](const CancellationToken& cancellation) {
          return core::prune_dead_ends(
              search_.distances,
              select_anchor_cells(maze_, search_, query_.metric, detour_tolerance_m_, cancellation),
              cancellation);
        });
    if (paths_output_) {
      run_.run_job(kPolygonizeStage, [&](JobContext& job) {
        job.add_feature(paths_output_,
                        {encode_mask(retained_mask, job.cancellation()),
                         {cv::countNonZero(retained_mask) * maze_.cell_basis.area()}});
      });
    }
    if (frames_output_) write_frames(retained_mask);
    if (pruning_order_path_.isEmpty()) return;
    run_.run_job(kPruningOrderStage, [&](JobContext& job) {
      geotiff_writer_.write(
          pruning_order_path_,
          core::compute_pruning_order(std::move(search_.distances), retained_mask),
          job.cancellation());
    });
  }

  void write_frames(const core::Mask& retained_mask) {
    const int frame_count = static_cast<int>(*run_.parameters().get_number(kFrameCount));
    const double max_distance_m = core::find_max_finite_value(search_.distances);
    const QDateTime start_time(QDate(2000, 1, 1), QTime(0, 0), QTimeZone::utc());
    run_.run_indexed_jobs(kFramesStage, frame_count, [&](std::size_t index, JobContext& job) {
      const int frame_index = static_cast<int>(index);
      const double pruned_distance_m = max_distance_m * frame_index / (frame_count - 1);
      const core::Mask frame_mask =
          retained_mask |
          core::threshold_distance(search_.distances, max_distance_m - pruned_distance_m);
      job.add_feature(frames_output_, {encode_mask(frame_mask, job.cancellation()),
                                       {frame_index + 1, start_time.addSecs(frame_index),
                                        start_time.addSecs(frame_index + 1), pruned_distance_m}});
    });
  }

  /// Returns the WKB of `line`, transformed from pixel to map coordinates.
  [[nodiscard]] QByteArray encode_pixel_line(core::Polyline line) const {
    for (Point& p : line) p = input_.grid().pixel_to_map(p);
    return encode_line(line);
  }

  /// Returns the WKB of the polygonized `mask`, in map coordinates.
  [[nodiscard]] QByteArray encode_mask(const core::Mask& mask,
                                       const CancellationToken& cancellation) const {
    try {
      return input_.encode_pixel_polygons(core::polygonize_mask(mask, cancellation));
    } catch (const core::PolygonizeLimitError& error) {
      throw_error(
          "The polygon of the paths exceeds the limit of %1 vertices. Omit PATHS and FRAMES, or "
          "use MELT, which has the same information as a raster.",
          error.max_vertex_count);
    }
  }

  RunContext& run_;
  MazeInput input_;
  MapOutputs map_outputs_;
  GeoTiffWriter geotiff_writer_;
  RouteShape route_shape_;
  double walker_width_m_;
  double detour_tolerance_m_;
  OutputHandle route_output_;
  OutputHandle paths_output_;
  OutputHandle network_output_;
  OutputHandle frames_output_;
  QString distance_path_;
  QString pruning_order_path_;

  core::PathSegmentation segmentation_;
  core::Maze maze_;
  core::MazeQuery query_;
  std::vector<int> exit_numbers_;  ///< The value of the `exit` field for each of `query_.exits`.
  core::MazeSearchResult search_;
};

}  // namespace
}  // namespace wayfield::maze

wayfield::AlgorithmDescriptor wayfield::describe_maze() {
  using namespace maze;
  return {
      .id = "maze",
      .title = TR_NOOP("Solve a maze"),
      .group = kMazesGroup,
      .tags = TR_NOOP(
          "maze,labyrinth,shortest,route,distance,dead end,prune,centerline,hedge,corn,photograph"),
      .help = TR_NOOP(
          "Finds the shortest route through a maze, from an image or mask, an entrance and an "
          "exit.\n"
          "In a mask, 1 is path. In a two-color image, the color at the entrance is path. An "
          "aerial image, scan or surface model is classified automatically: check any uncertain "
          "sections in the log, and correct them with training features.\n"
          "The route is exact, and never passes between wall cells that touch at a corner. Pruning "
          "removes dead ends and longer loops, in order of decreasing distance from the entrance.\n"
          "Lengths are in meters in any CRS, or in pixels for an image without a scale."),
      .parameters = {kInputRaster, kEntrance,        kExit,
                     kExits,       kWalkableValues,  kOutline,
                     kMarks,       kMetric,          kRouteShape,
                     kWalkerWidth, kDetourTolerance, kKeepLoops,
                     kPixelSize,   kFrameCount,      kRoute,
                     kPaths,       kNetwork,         kUncertainSections,
                     kFrames,      kDistance,        kPruningOrder,
                     kMask,        kCorridors,       kPathProbability},
      .numeric_outputs = {kLength, kJunctionCount, kDeadEndCount, kLoopCount},
      .problems = {kUncertainSectionProblem},
      .stages = {kClassifyStage, kPrepareStage, kWriteMapStage, kSearchStage, kCenterRouteStage,
                 kCorridorDistanceStage, kWriteDistanceStage, kNetworkStage, kPruneStage,
                 kPolygonizeStage, kFramesStage, kPruningOrderStage},
      .execute = [](RunContext& run) { MazeSolver(run).execute(); },
  };
}
