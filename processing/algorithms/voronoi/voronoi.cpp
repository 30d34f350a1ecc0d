// The `voronoi` algorithm: Voronoi (Thiessen) polygons clipped to parcels, with area-weighted
// statistics.
#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "processing/algorithms/estimate/measurement.h"
#include "processing/algorithms/import/table_input.h"
#include "processing/algorithms/registry.h"
#include "processing/algorithms/voronoi/parameters.h"
#include "processing/algorithms/voronoi/tile_builder.h"
#include "processing/parcels/start_point.h"

namespace wayfield::voronoi {
namespace {

constexpr std::array kNumericFields{kRadiusField};

/// Returns a rectangular parcel that covers `points` plus a margin.
ParcelPtr create_bounding_parcel(const std::vector<core::Point>& points,
                                 std::optional<double> margin_m,
                                 const WorkingCrsFactory& crs_factory) {
  constexpr double kMaxSingleSiteExtentMeters = 0.01;
  constexpr double kSingleSiteMarginMeters = 10;
  const core::Box extent = core::bounds(points);
  const WorkingCrs working_crs = crs_factory.create_for_extent(extent);
  const core::Box box = working_crs.from_layer(extent);
  const double side_m = working_crs.units_to_meters(std::max(box.width(), box.height()));
  const double margin = working_crs.meters_to_units(margin_m.value_or(
      side_m > kMaxSingleSiteExtentMeters ? side_m / 10 : kSingleSiteMarginMeters));
  auto parcel = std::make_shared<Parcel>();
  parcel->geometry.polygons = {{{core::to_ring(working_crs.to_layer(box.expanded_by(margin)))}}};
  return parcel;
}

FeatureRequest make_site_request(const ParameterValues& parameters) {
  FeatureRequest request{.id_field = parameters.get_string(kSiteIdField.info),
                         .read_attributes = parameters.get_bool(kCopyAttributes)};
  if (parameters.is_set(kTileDepth.info)) request.numbers = {kTileDepth};
  if (parameters.is_set(kValueField.info))
    request.fields = {parameters.get_string(kValueField.info)};
  return request;
}

/// Returns the value of each site, from the first column of `table`, and reports non-detects.
std::vector<double> read_site_values(RunContext& run, const PointTable& table) {
  const QString field_name = run.parameters().get_string(kValueField.info);
  const std::span<const QVariant> cells = table.get_column(0);
  std::vector<double> values;
  values.reserve(cells.size());
  for (const estimate::Measurement& measurement :
       estimate::parse_measurements(run, field_name, cells)) {
    const std::size_t index = values.size();
    estimate::report_censoring(run, table.id(index), field_name, cells[index], measurement);
    values.push_back(measurement.value);
  }
  return values;
}

void execute(RunContext& run) {
  const ParameterValues& parameters = run.parameters();
  const TileOptions options{parameters.get_enum(kMetric), *parameters.get_number(kTolerance)};
  const SiteValueFlags flags{.has_values = parameters.is_set(kValueField.info),
                             .has_radii = parameters.is_set(kRadiusField.info),
                             .has_depths = parameters.is_set(kTileDepth.info)};
  const bool is_geodesic = options.metric == DistanceMetric::geodesic;
  if (is_geodesic && flags.has_radii) throw_error("RADIUS_FIELD requires METRIC=straight.");
  const VectorSource* parcel_source = run.inputs().find_vector_source(kClipParcels);
  const bool is_per_parcel =
      parcel_source != nullptr &&
      (is_geodesic || parameters.get_enum(kScope) == SiteScope::parcel_sites);
  if (parameters.is_set(kParcelField.info) && !is_per_parcel) {
    throw_error("PARCEL_FIELD requires PARCELS, and SCOPE=parcel or METRIC=walking.");
  }

  const VectorSource& site_source = *run.inputs().find_vector_source(kSites);
  const FeatureRequest request = make_site_request(parameters);
  TileWriter writer(run, kTiles,
                    {.site_id = site_source.make_id_field("site_id", request.id_field),
                     .source_fields = request.read_attributes ? site_source.get_fields()
                                                              : std::vector<FieldDefinition>(),
                     .values = flags,
                     .has_neighbors = parameters.get_bool(kNeighbors)});
  writer.open_summary(run);
  PointTable table(run, site_source, request, parameters.get_string(kParcelField.info),
                   kNumericFields);
  std::vector<double> values =
      flags.has_values ? read_site_values(run, table) : std::vector<double>();
  SiteTable sites(std::move(table), flags, std::move(values));
  const FreeSpaceBuilder free_space_builder(run);
  TileBuilder builder(run.crs(), options, sites, free_space_builder, writer);

  if (is_per_parcel) {
    const auto site_rtree = core::PackedRTree::build_from_points(sites.points());
    ParcelReader(run, *parcel_source, {})
        .for_each_parcel(kBuildTilesStage, [&](const ParcelPtr& parcel, JobContext& job) {
          builder.build_tiles(*parcel, builder.query_sites(site_rtree, *parcel), job);
        });
  } else if (parcel_source != nullptr) {
    builder.build_global_tiles(run, ParcelReader(run, *parcel_source, {}).load_all());
  } else {
    const ParcelPtr parcel = create_bounding_parcel(sites.points(), parameters.get_number(kMargin),
                                                    free_space_builder.crs_factory());
    if (is_geodesic) {
      run.run_job(kBuildTilesStage, [&](JobContext& job) {
        builder.build_tiles(*parcel, make_indices(sites.points().size()), job);
      });
    } else {
      builder.build_global_tiles(run, {parcel});
    }
  }
  sites.report_sites_without_tile(run);
  writer.set_results(run);
}

}  // namespace
}  // namespace wayfield::voronoi

wayfield::AlgorithmDescriptor wayfield::describe_voronoi() {
  using namespace voronoi;
  return {
      .id = "voronoi",
      .title = TR_NOOP("Clipped Voronoi polygons"),
      .group = kTilesGroup,
      .tags = TR_NOOP("voronoi,thiessen,dirichlet,tessellation,tiles,nearest,clip,polygons,power,"
                      "walking,volume"),
      .help = TR_NOOP(
          "Divides each parcel among the nearest sites, into Voronoi (Thiessen) polygons that "
          "cover it exactly.\n"
          "Each polygon has the attributes of its site, its area in m², and its weight: the "
          "fraction of the parcel that it covers. Holes and obstacles are excluded, and a polygon "
          "with several parts is one feature. With walking distance, distances follow the "
          "shortest path around obstacles.\n"
          "With a value field, the summary gives each parcel's area-weighted mean and total; with "
          "a depth, its volume.\n"
          "Sites within a micrometer of each other share the first site's polygon and the mean of "
          "their values. They are reported, as are sites without a polygon."),
      .parameters = {kSites, kClipParcels, kScope, kMetric, kObstacles, kValueField, kTileDepth,
                     kRadiusField, kNeighbors, kTolerance, kMargin, kParcelField, kSiteIdField,
                     make_id_field_parameter(kClipParcels), kCopyAttributes,
                     estimate::kNonDetectRule, importers::kDecimalSeparator, kTiles, kTileSummary},
      .numeric_outputs = {kTileCount},
      .problems = {kDuplicateSite, kNoTile, kNoValue, kNoSite, kCutOff, estimate::kNonDetect,
                   estimate::kOverRange},
      .stages = {kReadParcelsStage, kBuildDiagramStage, kIndexCellsStage, kBuildTilesStage},
      .execute = voronoi::execute,
  };
}
