// The `surveyplan` algorithm: the stages of `scatter`, `route` and `voronoi` in one run.
#include <QFileInfo>
#include <QSaveFile>
#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "core/survey/lattice_rows.h"
#include "processing/algorithms/registry.h"
#include "processing/algorithms/route/parameters.h"
#include "processing/algorithms/route/tour_planner.h"
#include "processing/algorithms/route/tour_writer.h"
#include "processing/algorithms/scatter/parameters.h"
#include "processing/algorithms/scatter/point_formatter.h"
#include "processing/algorithms/scatter/point_sampler.h"
#include "processing/algorithms/scatter/sample_size.h"
#include "processing/algorithms/voronoi/tile_builder.h"
#include "processing/formats/pnezd_writer.h"
#include "processing/output/layer_loading.h"
#include "processing/sinks/gpx_sink.h"
#include "processing/table/wkb.h"

namespace wayfield::surveyplan {
namespace {

constexpr double kMaxPointCount = 5e6;

enum class Numbering { automatic, serpentine, shortest };

const EnumParameter<Numbering> kNumbering{
    {"NUMBERING", TR_NOOP("Visiting order and numbering"),
     TR_NOOP("serpentine: row by row in alternating directions, for square and triangular. "
             "shortest: along the shortest tour. auto: serpentine for grids, otherwise shortest."),
     true},
    {{"auto", Numbering::automatic},
     {"serpentine", Numbering::serpentine},
     {"shortest", Numbering::shortest}}};

constexpr LayerOutput kPoints{{"POINTS", TR_NOOP("Survey points"), ""},
                              "points",
                              GeometryKind::point,
                              Requirement::required,
                              "numbered_points"};
constexpr LayerOutput kTiles{
    {"TILES", TR_NOOP("Voronoi polygons"), ""}, "tiles", GeometryKind::polygon};
constexpr LayerOutput kTour{{"TOUR", TR_NOOP("Tour"), ""}, "tour", GeometryKind::line};
const GeoPackageOutput kPlan{{"OUTPUT", TR_NOOP("Survey plan"),
                              TR_NOOP("A GeoPackage with the layers points, tiles and tour.")},
                             {kTiles, kTour, kPoints}};
const FileOutput kGpxFile{{"GPX", TR_NOOP("GPX file for a GPS receiver"),
                           TR_NOOP("The points as waypoints, and the tours as tracks.")},
                          {"gpx"}};
const FileOutput kPnezdFile{
    {"CSV", TR_NOOP("PNEZD file for a total station"),
     TR_NOOP("Point, northing, easting, elevation and description, in the CRS of the parcels.")},
    {"csv", "txt", "asc", "pnt"}};

constexpr Stage kWritePointsStage{TR_NOOP("Writing points"), 3};

// The problems that the later stages report. Their other problems, such as a parcel without free
// space or without a site, repeat what an earlier stage has reported.
constexpr std::array kTourProblems{route::kUnreachable, route::kStopMoved, route::kNoTour, kCutOff,
                                   kStartMoved};
constexpr std::array kTileProblems{kDuplicateSite, voronoi::kNoTile};

struct PlanPoint {
  const Parcel* parcel;  ///< Owned by SurveyPlan::parcels_.
  scatter::SamplePoint sample;
  const route::StopVisit* visit = nullptr;  ///< Owned by SurveyPlan::tours_. Null if unvisited.
  std::size_t kind_number = 0;              ///< From 1, among the parcel's points of the same kind.
  std::size_t kind_count = 0;               ///< The number of those points.

  /// False for reserve and outer points, which get no visit and no tile.
  [[nodiscard]] bool is_stop() const {
    return sample.kind == scatter::PointKind::interior ||
           sample.kind == scatter::PointKind::boundary;
  }

  [[nodiscard]] QString format_label(const scatter::PointFormatter& formatter) const {
    return formatter.format_label(parcel->id.toString(), sample.number);
  }

  /// Returns a text such as "pasture sample 3 of 12".
  [[nodiscard]] QString format_description() const {
    const QString kind =
        sample.kind == scatter::PointKind::interior ? "sample" : to_string(sample.kind);
    return QString("%1 %2 %3 of %4")
        .arg(parcel->id.toString(), kind, QString::number(kind_number),
             QString::number(kind_count));
  }

  /// Returns the name of a waypoint symbol, as Garmin's receivers spell it.
  [[nodiscard]] QString get_gpx_symbol() const {
    return sample.kind == scatter::PointKind::reserve ? "Flag, Red" : "Flag, Blue";
  }
};

bool is_serpentine(const ParameterValues& parameters, core::SamplingMethod method) {
  const Numbering numbering = parameters.get_enum(kNumbering);
  const bool is_grid = core::get_lattice_shape(method).has_value();
  if (numbering == Numbering::serpentine && !is_grid) {
    throw_error("NUMBERING=serpentine requires square or triangular. This run has METHOD=%1.",
                parameters.get_option(scatter::kMethod));
  }
  return is_grid && numbering != Numbering::shortest;
}

/// Puts the grid nodes of one parcel, which are the first of `points`, in serpentine order.
void sort_serpentine(std::span<PlanPoint> points, std::optional<core::Point> start) {
  std::vector<core::Point> nodes;
  std::vector<std::size_t> row_starts;
  for (const PlanPoint& point : points) {
    if (point.sample.kind != scatter::PointKind::interior) break;
    if (point.sample.is_row_start) row_starts.push_back(nodes.size());
    nodes.push_back(point.sample.position);
  }
  std::vector<PlanPoint> sorted_points;
  for (const std::size_t index : core::compute_serpentine_order(nodes, row_starts, start)) {
    sorted_points.push_back(points[index]);
  }
  std::ranges::copy(sorted_points, points.begin());
}

void write_file(const QString& path, const QByteArray& content) {
  QSaveFile file(path);
  if (!file.open(QIODevice::WriteOnly) || file.write(content) != content.size() || !file.commit()) {
    throw_error("Cannot write %1. %2", QFileInfo(path).fileName(), file.errorString());
  }
}

class SurveyPlan {
 public:
  explicit SurveyPlan(RunContext& run) : run_(run) {
    run.open_output(kPlan);
    gpx_path_ = run.open_output(kGpxFile);
    pnezd_path_ = run.open_output(kPnezdFile);
    if (!gpx_path_.isEmpty() && !run.crs().is_georeferenced()) {
      throw_error(
          "GPX requires parcels with a CRS. Set ASSUME_CRS, or georeference them with "
          "wayfield:sitegrid.");
    }
    if (!pnezd_path_.isEmpty() && run.crs().is_geographic()) {
      throw_error("CSV requires parcels in a projected CRS or a site grid, not in %1.",
                  run.crs().name());
    }
  }

  void execute() {
    const scatter::ScatterOptions options(run_, kMaxPointCount);
    const bool has_serpentine_order = is_serpentine(run_.parameters(), options.method());
    ParcelReader reader(run_, *run_.inputs().find_vector_source(kParcels),
                        scatter::make_parcel_request(run_.parameters()));
    const scatter::PointFormatter formatter(run_, options, reader.get_fields());
    FreeSpaceBuilder free_space_builder(run_);

    sample_points(options, reader, free_space_builder);
    if (has_serpentine_order) sort_points_serpentine();
    plan_tours(has_serpentine_order ? core::StopOrder::given : core::StopOrder::shortest,
               reader.get_fields(), free_space_builder);
    sort_points_by_visit();
    number_points();
    write_points(formatter);
    build_tiles(free_space_builder);
    if (!gpx_path_.isEmpty()) write_gpx_file(formatter);
    if (!pnezd_path_.isEmpty()) write_pnezd_file(formatter);
  }

 private:
  struct ParcelTours {
    QString parcel_id;
    std::vector<route::Tour> tours;
  };

  /// Fills `parcels_` and `points_`, in the order of the layer.
  void sample_points(const scatter::ScatterOptions& options, ParcelReader& reader,
                     const FreeSpaceBuilder& free_space_builder) {
    using ChunkKey = std::pair<std::size_t, std::size_t>;  // Parcel index, first point number.
    std::mutex mutex;
    std::map<std::size_t, ParcelPtr> parcels_by_index;
    std::map<ChunkKey, std::vector<scatter::SamplePoint>> chunks;
    scatter::SampleCallbacks callbacks;
    callbacks.on_parcel = [&](std::size_t parcel_index, const ParcelPtr& parcel) {
      const std::scoped_lock lock(mutex);
      parcels_by_index.emplace(parcel_index, parcel);
    };
    callbacks.on_points = [&](std::size_t parcel_index, const Parcel&,
                              std::vector<scatter::SamplePoint> points, JobContext&) {
      const ChunkKey key{parcel_index, points.front().number};
      const std::scoped_lock lock(mutex);
      chunks.emplace(key, std::move(points));
    };
    scatter::sample_points(run_, options, reader, free_space_builder, callbacks);

    for (const auto& [key, samples] : chunks) {
      run_.throw_if_cancelled();
      const Parcel* parcel = parcels_by_index.at(key.first).get();
      for (const scatter::SamplePoint& sample : samples) points_.push_back({parcel, sample});
    }
    for (auto& [index, parcel] : parcels_by_index) parcels_.push_back(std::move(parcel));
    if (std::ranges::none_of(points_, &PlanPoint::is_stop)) {
      run_.throw_if_features_failed();
      throw_error(
          "No point fits in any parcel. Check the number of points, SPACING and CLEARANCE.");
    }
  }

  void sort_points_serpentine() {
    const std::optional<core::Point> start = run_.parameters().get_point(kStart, run_.crs());
    const auto has_same_parcel = [](const PlanPoint& a, const PlanPoint& b) {
      return a.parcel == b.parcel;
    };
    for (const auto parcel_points : std::views::chunk_by(points_, has_same_parcel)) {
      run_.throw_if_cancelled();
      sort_serpentine(parcel_points, start);
    }
  }

  /// Returns the stops among `points_`. The id of each is its index in `points_` plus 1.
  [[nodiscard]] PointTable create_stop_table(bool has_parcel_ids) const {
    std::vector<core::Point> positions;
    std::vector<QVariant> ids;
    std::vector<QString> parcel_ids;
    for (std::size_t index = 0; index < points_.size(); ++index) {
      const PlanPoint& point = points_[index];
      if (!point.is_stop()) continue;
      positions.push_back(point.sample.position);
      ids.emplace_back(static_cast<qint64>(index + 1));
      if (has_parcel_ids) parcel_ids.push_back(point.parcel->id.toString());
    }
    return {std::move(positions), std::move(ids), std::move(parcel_ids)};
  }

  /// Runs `work(index, job)` for each of `parcels`, and reports only the given `problems`.
  void run_parcel_jobs(const Stage& stage, const std::vector<ParcelPtr>& parcels,
                       std::span<const ProblemType> problems,
                       const std::function<void(std::size_t, JobContext&)>& work) {
    run_.run_indexed_jobs(stage, parcels.size(), [&](std::size_t index, JobContext& job) {
      try {
        work(index, job);
      } catch (const core::Error& error) {
        throw_error("Parcel %1: %2", parcels[index]->id.toString(), format_error(error));
      }
      std::erase_if(job.report_entries, [&](const ReportEntry& entry) {
        return !std::ranges::contains(problems, entry.problem);
      });
    });
  }

  /// Fills `tours_`, and writes the tour layer.
  void plan_tours(core::StopOrder order, std::vector<FieldDefinition> source_fields,
                  FreeSpaceBuilder& free_space_builder) {
    const bool joins_parcels = run_.parameters().get_bool(route::kJoinParcels);
    const route::TourWriter writer(run_, kTour, std::move(source_fields));
    const PointTable stops = create_stop_table(/*has_parcel_ids=*/!joins_parcels);
    route::TourPlanner planner(run_,
                               {.order = order,
                                .is_closed = run_.parameters().get_bool(route::kClosed),
                                .visits_all_components = true},
                               stops, free_space_builder);
    const std::vector<ParcelPtr> parcels =
        joins_parcels ? route::join_parcels(run_, parcels_, free_space_builder) : parcels_;
    tours_.resize(parcels.size());
    run_parcel_jobs(route::kPlanToursStage, parcels, kTourProblems,
                    [&](std::size_t index, JobContext& job) {
                      const Parcel& parcel = *parcels[index];
                      tours_[index] = {parcel.id.toString(), planner.plan_tours(parcel, job)};
                      writer.write_tours(parcel, tours_[index].tours, job);
                    });
    // Tiles are built in the original parcels.
    if (joins_parcels) free_space_builder.set_source_parcels({});
    planner.report_unassigned_stops(run_);
    writer.set_results(run_);
  }

  /// Orders `points_` by their first visit. Unvisited points follow, in their original order.
  void sort_points_by_visit() {
    std::vector<PlanPoint*> stops;  // Parallel to the table of create_stop_table().
    for (PlanPoint& point : points_) {
      if (point.is_stop()) stops.push_back(&point);
    }
    std::vector<PlanPoint> sorted_points;
    sorted_points.reserve(points_.size());
    for (const ParcelTours& parcel_tours : tours_) {
      for (const route::Tour& tour : parcel_tours.tours) {
        for (const route::StopVisit& visit : tour.visits) {
          PlanPoint& point = *stops[visit.stop_index];
          if (point.visit != nullptr) continue;
          point.visit = &visit;
          sorted_points.push_back(point);
        }
      }
    }
    for (const PlanPoint& point : points_) {
      if (point.visit == nullptr) sorted_points.push_back(point);
    }
    points_ = std::move(sorted_points);
  }

  /// Numbers the points of each parcel, and those of each kind in it, in the order of `points_`.
  void number_points() {
    std::map<const Parcel*, std::size_t> parcel_counts;
    std::map<std::pair<const Parcel*, scatter::PointKind>, std::size_t> kind_counts;
    for (PlanPoint& point : points_) {
      point.sample.number = ++parcel_counts[point.parcel];
      point.kind_number = ++kind_counts[{point.parcel, point.sample.kind}];
    }
    for (PlanPoint& point : points_) {
      point.kind_count = kind_counts[{point.parcel, point.sample.kind}];
    }
  }

  void write_points(const scatter::PointFormatter& formatter) {
    constexpr std::size_t kPointsPerChunk = 4096;
    Schema schema = formatter.schema();
    schema.fields.append_range(route::make_visit_fields());
    const OutputHandle output = run_.open_output(kPoints, schema);
    const auto write_chunk = [&](std::size_t first, std::size_t last, JobContext& job) {
      for (const PlanPoint& point : std::span(points_).subspan(first, last - first)) {
        OutputFeature feature = formatter.to_feature(*point.parcel, point.sample);
        if (point.visit != nullptr) route::append_visit_values(*point.visit, feature);
        // The visit fields of an unvisited point are NULL.
        feature.values.resize(static_cast<int>(schema.fields.size()));
        job.add_feature(output, std::move(feature));
      }
    };
    run_.run_job(kWritePointsStage, [&](JobContext& job) {
      job.for_each_chunk(points_.size(), kPointsPerChunk, write_chunk);
    });
    if (run_.parameters().is_set(scatter::kLabel.info)) {
      run_.set_style(output, read_style_qml(kPoints.style_name)
                                 .replace(R"(fieldName="point_id")", R"(fieldName="label")"));
    }
  }

  void build_tiles(const FreeSpaceBuilder& free_space_builder) {
    const voronoi::TileWriter writer(
        run_, kTiles, {.site_id = {"site_id", QMetaType::LongLong}, .has_point_id = true});
    voronoi::SiteTable sites(create_stop_table(/*has_parcel_ids=*/true), {});
    voronoi::TileBuilder builder(run_.crs(),
                                 {.metric = run_.parameters().get_enum(voronoi::kMetric)}, sites,
                                 free_space_builder, writer);
    const auto site_rtree = core::PackedRTree::build_from_points(sites.points());
    run_parcel_jobs(voronoi::kBuildTilesStage, parcels_, kTileProblems,
                    [&](std::size_t index, JobContext& job) {
                      const Parcel& parcel = *parcels_[index];
                      builder.build_tiles(parcel, builder.query_sites(site_rtree, parcel), job);
                    });
    sites.report_sites_without_tile(run_);
    writer.set_results(run_);
  }

  void write_gpx_file(const scatter::PointFormatter& formatter) {
    const std::vector fields{make_text_field("name"), make_text_field("description"),
                             make_text_field("sym")};
    const std::unique_ptr<FeatureSink> sink = create_gpx_sink(
        gpx_path_,
        {.name = kGpxFile.info.name,
         .geometry = GeometryKind::any,
         .geometry_type = get_wkb_type(GeometryKind::any, false),
         .crs = run_.crs(),
         .fields = fields,
         .report_altered = [this](const QString& warning,
                                  qint64 count) { run_.report({kAltered, {}, warning, count}); },
         .algorithm_field_count = static_cast<int>(fields.size())},
        run_.invocation().context);
    for (const PlanPoint& point : points_) {
      run_.throw_if_cancelled();
      sink->write_feature(
          {encode_point(point.sample.position, point.sample.elevation),
           {point.format_label(formatter), point.format_description(), point.get_gpx_symbol()}});
    }
    for (const ParcelTours& parcel_tours : tours_) {
      for (const route::Tour& tour : parcel_tours.tours) {
        run_.throw_if_cancelled();
        if (tour.line.size() < 2) continue;
        sink->write_feature({encode_line(tour.line), {parcel_tours.parcel_id, {}, {}}});
      }
    }
    sink->finish();
  }

  void write_pnezd_file(const scatter::PointFormatter& formatter) {
    std::vector<PnezdPoint> points;
    points.reserve(points_.size());
    for (const PlanPoint& point : points_) {
      const auto [easting, northing] = run_.crs().to_easting_northing(point.sample.position);
      // Many total stations accept only numeric point names, so the label is in the description.
      QString description = point.format_label(formatter);
      if (!description.isEmpty()) description += ' ';
      points.push_back(
          {northing, easting, point.sample.elevation, description + point.format_description()});
    }
    const auto [content, escaped_count] =
        serialize_pnezd(points, [&] { run_.throw_if_cancelled(); });
    write_file(pnezd_path_, content);
    if (escaped_count > 0) {
      run_.report({kAltered,
                   {},
                   format_csv_escape_warning(escaped_count, kPnezdFile.info.name),
                   escaped_count});
    }
  }

  RunContext& run_;
  QString gpx_path_;
  QString pnezd_path_;
  std::vector<ParcelPtr> parcels_;
  std::vector<ParcelTours> tours_;
  std::vector<PlanPoint> points_;
};

}  // namespace
}  // namespace wayfield::surveyplan

wayfield::AlgorithmDescriptor wayfield::describe_surveyplan() {
  using namespace surveyplan;
  const AlgorithmDescriptor sampling = describe_scatter();
  std::vector<Parameter> parameters = sampling.parameters;
  std::erase_if(parameters, is_destination);
  parameters.insert(parameters.end(), {kStart, route::kClosed, route::kJoinParcels,
                                       voronoi::kMetric, kNumbering, kPlan, kGpxFile, kPnezdFile});
  std::vector<ProblemType> problems = sampling.problems;
  problems.append_range(kTourProblems);
  problems.append_range(kTileProblems);
  std::vector<Stage> stages = sampling.stages;
  stages.insert(stages.end(), {route::kDissolveParcelsStage, route::kPlanToursStage,
                               kWritePointsStage, voronoi::kBuildTilesStage});
  return {
      .id = "surveyplan",
      .title = TR_NOOP("Survey plan"),
      .group = kPointsGroup,
      .tags = TR_NOOP("survey,plan,soil,sampling,points,tiles,tour,gpx,pnezd,stake out,field work"),
      .help = TR_NOOP(
          "Creates a complete survey plan from parcels: sample points, their Voronoi polygons, "
          "and a tour through them.\n"
          "The points follow any of the sampling designs, and are numbered in visiting order, "
          "which is row by row for a grid. "
          "Each has a Voronoi polygon, with its area and its weight in the parcel.\n"
          "The three layers are written to one styled GeoPackage. A GPX file for a GPS receiver "
          "and a point file for a total station are optional."),
      .parameters = parameters,
      .numeric_outputs = {scatter::kPointCount, scatter::kSpacingReached, scatter::kSampledArea,
                          voronoi::kTileCount, route::kTourCount},
      .problems = problems,
      .stages = stages,
      .execute = [](RunContext& run) { SurveyPlan(run).execute(); },
  };
}
