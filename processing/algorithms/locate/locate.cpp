// Point-in-polygon, point-in-prism and point-in-polyhedron tests, filtered by an R-tree.
#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "processing/algorithms/locate/containers.h"
#include "processing/algorithms/registry.h"
#include "processing/crs/coordinate_transform.h"
#include "processing/parameters/common_parameters.h"
#include "processing/parcels/point_table.h"
#include "processing/table/wkb.h"

namespace wayfield::locate {
namespace {

constexpr double kMaxAbsElevation = 1e9;
constexpr std::size_t kPointsPerJob = 256;

enum class MatchMode { first, all };

constexpr LayerParameter kPoints{{"INPUT", TR_NOOP("Points"), TR_NOOP("The points to locate.")},
                                 LayerKind::points};
constexpr LayerParameter kContainerParcels{
    {"PARCELS", TR_NOOP("Parcels"),
     TR_NOOP("Polygons or closed lines. Set either this or SOLIDS.")},
    LayerKind::parcels,
    Requirement::optional};
constexpr NumberParameter kBase{
    {"BASE", TR_NOOP("Base elevation"),
     TR_NOOP(
         "The lower limit of the parcels, in the Z unit of the points. If not set, unlimited.")},
    NumberKind::real,
    -kMaxAbsElevation,
    kMaxAbsElevation,
    std::nullopt,
    "PARCELS"};
constexpr NumberParameter kTop{
    {"TOP", TR_NOOP("Top elevation"),
     TR_NOOP(
         "The upper limit of the parcels, in the Z unit of the points. If not set, unlimited.")},
    NumberKind::real,
    -kMaxAbsElevation,
    kMaxAbsElevation,
    std::nullopt,
    "PARCELS"};
constexpr LayerParameter kSolids{
    {"SOLIDS", TR_NOOP("Convex solids"),
     TR_NOOP("An alternative to PARCELS. Each feature is a closed surface of 3D faces.")},
    LayerKind::parcels,
    Requirement::optional};
constexpr FieldParameter kSolidIdField{
    {"SOLID_ID_FIELD", TR_NOOP("Solid id field"),
     TR_NOOP("The field of SOLIDS that is written to parcel_id. If not set, the feature id."),
     true},
    "SOLIDS"};
const EnumParameter<MatchMode> kMatch{
    {"MATCH", TR_NOOP("If several parcels contain a point"),
     TR_NOOP("first: the first matching feature of the layer. all: one output point per match.")},
    {{"first", MatchMode::first}, {"all", MatchMode::all}}};
constexpr LayerOutput kLocatedPoints{
    {"OUTPUT", TR_NOOP("Located points"),
     TR_NOOP("Each point, with the id of the containing parcel and its position relative to it.")},
    "located",
    GeometryKind::point};

constexpr NumberOutput kInsideCount{"INSIDE", TR_NOOP("Output points inside")};
constexpr NumberOutput kBoundaryCount{"BOUNDARY", TR_NOOP("Output points on a boundary")};
constexpr NumberOutput kOutsideCount{"OUTSIDE", TR_NOOP("Output points outside")};
constexpr Stage kLocatePointsStage{TR_NOOP("Locating points"), 8};

/// One point of a feature of INPUT.
struct PointQuery {
  QVariant feature_id;
  Attributes attributes;
  core::Point point;
  double z;
  std::optional<double> m;
  core::Point3 transformed_point;  ///< In the CRS of the containers.
};

/// A value of the `position` field, and the number of output features that have it.
struct PositionCounter {
  QString position;
  std::atomic<qint64> feature_count = 0;
};

class PointLocator {
 public:
  explicit PointLocator(RunContext& run)
      : run_(run),
        point_source_(*run.inputs().find_vector_source(kPoints)),
        parcel_source_(run.inputs().find_vector_source(kContainerParcels)),
        solid_source_(run.inputs().find_vector_source(kSolids)),
        has_z_(point_source_.has_z()),
        has_m_(point_source_.has_m()),
        match_mode_(run.parameters().get_enum(kMatch)),
        request_{.read_attributes = run.parameters().get_bool(kCopyAttributes),
                 .read_elevations = true} {
    if ((parcel_source_ == nullptr) == (solid_source_ == nullptr)) {
      throw_error("Set either PARCELS or SOLIDS.");
    }
    const bool has_z_limit =
        run.parameters().is_set(kBase.info) || run.parameters().is_set(kTop.info);
    if (solid_source_ != nullptr && has_z_limit) {
      throw_error("BASE and TOP apply to PARCELS, and cannot be combined with SOLIDS.");
    }
    is_z_required_ = has_z_limit || solid_source_ != nullptr;
    if (is_z_required_ && !has_z_) {
      throw_error("BASE, TOP and SOLIDS require elevations, but INPUT has no Z values.");
    }
  }

  void execute() {
    const QString solid_id_field = run_.parameters().get_string(kSolidIdField.info);
    output_ = run_.open_output(
        kLocatedPoints,
        {.fields = {solid_source_ ? solid_source_->make_id_field("parcel_id", solid_id_field)
                                  : run_.parcel_id_field(),
                    make_text_field("position"), point_source_.make_id_field("source_id", {})},
         .source_fields =
             request_.read_attributes ? point_source_.get_fields() : std::vector<FieldDefinition>(),
         .geometry_type = get_wkb_type(GeometryKind::point, has_z_, has_m_)});
    containers_ = solid_source_ ? read_solids(run_, *solid_source_, solid_id_field)
                                : read_prisms(run_, *parcel_source_, kBase, kTop);
    locate_points(run_.reader().get_crs(*(solid_source_ ? solid_source_ : parcel_source_)));
    run_.set_result(kInsideCount, inside_.feature_count.load());
    run_.set_result(kBoundaryCount, boundary_.feature_count.load());
    run_.set_result(kOutsideCount, outside_.feature_count.load());
  }

 private:
  void locate_points(const Crs& container_crs) {
    const CoordinateTransform to_container_crs(run_.crs(), container_crs,
                                               run_.invocation().context);
    // BASE and TOP are in the Z unit of the points, whereas solids are in that of their own CRS.
    if (solid_source_ != nullptr) z_scale_ = compute_z_scale(run_.crs(), container_crs);
    const FeatureIterator read_next = run_.reader().read_features(point_source_, request_);
    bool has_more_features = true;
    InputFeature feature;
    const std::size_t expected_job_count = point_source_.estimated_feature_count() / kPointsPerJob;
    run_.run_jobs(kLocatePointsStage, expected_job_count, [&]() -> Job {
      std::vector<PointQuery> queries;
      while (queries.size() < kPointsPerJob && has_more_features) {
        has_more_features = read_next(feature);
        if (has_more_features) append_queries(feature, to_container_crs, queries);
      }
      if (queries.empty()) return nullptr;
      return [this, queries = std::move(queries)](JobContext& job) {
        for (const PointQuery& query : queries) locate_point(query, job);
      };
    });
  }

  /// Appends a query for each valid point of `feature`, and reports the others as skipped.
  void append_queries(InputFeature& feature, const CoordinateTransform& to_container_crs,
                      std::vector<PointQuery>& queries) {
    const auto has_invalid_z = [](const core::ElevationPoint& vertex) {
      return !std::isfinite(vertex.z);
    };
    if (is_z_required_ && std::ranges::any_of(feature.elevations, has_invalid_z)) {
      feature.error = format_message("the point has no Z value");
    }
    if (feature.geometry.points.empty() || !feature.error.isEmpty()) {
      return run_.report(make_skipped_point_entry(feature, point_source_));
    }
    // The lines of a collection have elevations but no measures.
    feature.measures.resize(feature.elevations.size(), NAN);
    for (std::size_t index = 0; index < feature.elevations.size(); ++index) {
      const auto& [point, z] = feature.elevations[index];
      const core::Point transformed = to_container_crs(point);
      if (!is_valid_coordinate(transformed)) {
        feature.error = to_container_crs.describe_failure();
        run_.report(make_skipped_point_entry(feature, point_source_));
        continue;
      }
      queries.push_back({feature.id,
                         feature.attributes,
                         point,
                         z,
                         has_m_ ? std::optional(feature.measures[index]) : std::nullopt,
                         {transformed.x, transformed.y, z * z_scale_}});
    }
  }

  void locate_point(const PointQuery& query, JobContext& job) {
    const auto [x, y, z] = query.transformed_point;
    const core::Point point_2d{x, y};
    bool has_match = false;
    for (const std::size_t index : containers_.rtree.query_intersecting({point_2d, point_2d})) {
      const core::Location location =
          containers_.locate_point(index, {x, y, is_z_required_ ? z : 0});
      if (location == core::Location::outside) continue;
      write_point(query, containers_.ids[index],
                  location == core::Location::inside ? inside_ : boundary_, job);
      has_match = true;
      if (match_mode_ == MatchMode::first) break;
    }
    if (!has_match) write_point(query, {}, outside_, job);
  }

  void write_point(const PointQuery& query, const QVariant& container_id, PositionCounter& counter,
                   JobContext& job) const {
    counter.feature_count.fetch_add(1, std::memory_order_relaxed);
    job.add_feature(output_, {encode_point(query.point,
                                           has_z_ ? std::optional(query.z) : std::nullopt, query.m),
                              {container_id, counter.position, query.feature_id},
                              query.attributes});
  }

  RunContext& run_;
  const VectorSource& point_source_;
  const VectorSource* parcel_source_;
  const VectorSource* solid_source_;
  bool has_z_;
  bool has_m_;
  bool is_z_required_ = false;
  MatchMode match_mode_;
  FeatureRequest request_;
  OutputHandle output_;
  ContainerIndex containers_;
  double z_scale_ = 1;
  PositionCounter inside_{"inside"};
  PositionCounter boundary_{"boundary"};
  PositionCounter outside_{"outside"};
};

}  // namespace
}  // namespace wayfield::locate

wayfield::AlgorithmDescriptor wayfield::describe_locate() {
  using namespace locate;
  return {
      .id = "locate",
      .title = TR_NOOP("Locate points in parcels"),
      .group = kTilesGroup,
      .tags = TR_NOOP("point in polygon,join,location,inside,boundary,contains,prism,solid,3d"),
      .help = TR_NOOP(
          "Finds the parcel that contains each point, and whether the point is inside, on the "
          "boundary or outside.\n"
          "The test is exact and uses no tolerance. The points are transformed to the CRS of the "
          "parcels; the parcels are never reprojected.\n"
          "With a base or top elevation, each parcel is extruded to a prism, such as an excavation "
          "or a building height limit. Convex solids with 3D faces can be used instead of "
          "parcels."),
      .parameters = {kPoints, kContainerParcels, kBase, kTop, kSolids, kMatch,
                     make_id_field_parameter(kContainerParcels), kSolidIdField, kCopyAttributes,
                     kLocatedPoints},
      .numeric_outputs = {kInsideCount, kBoundaryCount, kOutsideCount},
      .problems = {},
      .stages = {kReadParcelsStage, kIndexParcelsStage, kLocatePointsStage},
      .execute = [](RunContext& run) { PointLocator(run).execute(); },
  };
}
