#include "processing/algorithms/estimate/parcel_estimator.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "processing/algorithms/estimate/measurement.h"

namespace wayfield::estimate {
namespace {

constexpr std::size_t kMinPointCount = core::LocalNeighborhoods::kMinPointCount;

}  // namespace

ParcelEstimator::ParcelEstimator(RunContext& run, const SampleTable& samples)
    : samples_(samples),
      weighting_(run.parameters().get_enum(kWeighting)),
      meters_per_unit_(run.crs().meters_per_unit()),
      free_space_builder_(run),
      point_rtree_(core::PackedRTree::build_from_points(samples.points().points())),
      is_point_assigned_(samples.points().size()) {
  if (weighting_ == Weighting::design && samples.points().size() > 0 &&
      samples.design_weights().empty()) {
    throw_error("WEIGHTING=design requires WEIGHT_FIELD, or a field weight_m2 in INPUT.");
  }
}

std::vector<std::size_t> ParcelEstimator::assign_points(const Parcel& parcel, JobContext& job) {
  const core::Region region(parcel.polygons());
  const double tolerance =
      (kCoincidenceToleranceMeters + parcel.position_error_m) / meters_per_unit_;
  std::vector<std::size_t> point_indices =
      point_rtree_.query_intersecting(region.bounds().expanded_by(tolerance));
  samples_.points().filter_by_parcel_id(parcel.id, point_indices);
  std::erase_if(point_indices, [&](std::size_t index) {
    job.cancellation().throw_if_cancelled();
    return !samples_.has_value(index) ||
           !region.covers_within_tolerance(samples_.points().points()[index], tolerance);
  });
  for (const std::size_t index : point_indices) is_point_assigned_[index] = true;
  return point_indices;
}

Weighting ParcelEstimator::select_weighting(const Parcel& parcel,
                                            std::vector<std::size_t>& point_indices,
                                            JobContext& job) const {
  const auto has_weight = [&weights = samples_.design_weights()](std::size_t index) {
    return !weights.empty() && !std::isnan(weights[index]);
  };
  Weighting weighting = weighting_;
  if (weighting == Weighting::automatic) {
    weighting =
        std::ranges::any_of(point_indices, has_weight) ? Weighting::design : Weighting::voronoi;
  }
  if (weighting != Weighting::design) return weighting;
  std::erase_if(point_indices, [&](std::size_t index) {
    if (has_weight(index)) return false;
    job.report({kMissingWeight, parcel.id,
                format_message("point %1 has no design weight; WEIGHTING=voronoi would use it",
                               format_cell(samples_.points().id(index)))});
    return true;
  });
  return weighting;
}

std::vector<core::Point> ParcelEstimator::project_points(std::span<const std::size_t> point_indices,
                                                         const WorkingCrs& working_crs) const {
  std::vector<core::Point> points = gather_elements(samples_.points().points(), point_indices);
  for (core::Point& point : points) point = working_crs.from_layer(point);
  return points;
}

ParcelEstimates ParcelEstimator::estimate_parcel(const Parcel& parcel, JobContext& job) {
  ParcelEstimates result{free_space_builder_.subtract_obstacles(parcel, job), {}};
  if (result.polygons.empty()) return result;
  const WorkingCrs working_crs =
      free_space_builder_.crs_factory().create_for_extent(core::bounds(parcel.polygons()));
  result.variables.assign(samples_.variables().size(),
                          {.area_m2 = working_crs.compute_layer_area_m2(result.polygons)});
  std::vector<std::size_t> parcel_indices = assign_points(parcel, job);
  const Weighting weighting = select_weighting(parcel, parcel_indices, job);
  const core::Region region = weighting == Weighting::voronoi && !parcel_indices.empty()
                                  ? core::Region(working_crs.from_layer_repaired(result.polygons))
                                  : core::Region();

  const auto create_estimator = [&](std::span<const std::size_t> indices) {
    if (weighting == Weighting::equal) {
      return core::MeanEstimator::create_simple_random(std::vector<double>(indices.size(), 1));
    }
    const std::vector<core::Point> points = project_points(indices, working_crs);
    if (weighting == Weighting::voronoi) {
      return core::MeanEstimator::create_voronoi_weighted(points, region, job.cancellation());
    }
    return core::MeanEstimator::create_design_based(
        points, gather_elements(samples_.design_weights(), indices), job.cancellation());
  };
  for (const auto& [point_indices, variable_indices] : samples_.group_variables(parcel_indices)) {
    if (point_indices.empty()) continue;
    const core::MeanEstimator estimator = create_estimator(point_indices);
    for (const std::size_t variable_index : variable_indices) {
      AreaEstimate& variable = result.variables[variable_index];
      variable.estimate = estimator.estimate_mean(
          gather_elements(samples_.variables()[variable_index].values, point_indices));
      variable.weighting = weighting;
      variable.point_indices = point_indices;
      variable.weights = estimator.weights();
    }
  }
  for (std::size_t i = 0; i < result.variables.size(); ++i) {
    const std::size_t point_count = result.variables[i].point_indices.size();
    if (point_count >= kMinPointCount) continue;
    job.report({kTooFewPoints, parcel.id,
                format_message("%1 has a value at %2 point(s), and an interval needs %3",
                               samples_.variables()[i].name, point_count, kMinPointCount)});
  }
  return result;
}

core::StratumEstimate ParcelEstimator::collapse_parcels(
    std::span<const AreaEstimate* const> parcels, std::size_t variable_index,
    const core::CancellationToken& cancellation) const {
  double area_m2 = 0;
  std::vector<std::size_t> point_indices;
  std::vector<double> weights;
  for (const AreaEstimate* parcel : parcels) {
    area_m2 += parcel->area_m2;
    point_indices.append_range(parcel->point_indices);
    for (const double weight : parcel->weights) weights.push_back(weight * parcel->area_m2);
  }
  // The projection only selects neighbors, so its scale error far from the center is harmless.
  const core::Point center = samples_.points().points()[point_indices.front()];
  const WorkingCrs working_crs =
      free_space_builder_.crs_factory().create_for_extent({center, center});
  const core::MeanEstimator estimator =
      weighting_ == Weighting::equal
          ? core::MeanEstimator::create_simple_random(std::move(weights))
          : core::MeanEstimator::create_design_based(project_points(point_indices, working_crs),
                                                     std::move(weights), cancellation);
  return {area_m2, estimator.estimate_mean(gather_elements(
                       samples_.variables()[variable_index].values, point_indices))};
}

AreaEstimate ParcelEstimator::combine_parcels(std::vector<const AreaEstimate*> parcels,
                                              std::size_t variable_index,
                                              const core::CancellationToken& cancellation) const {
  std::erase_if(parcels, [](const AreaEstimate* parcel) { return !parcel->estimate; });
  if (parcels.empty()) return {};
  std::ranges::stable_sort(parcels, {},
                           [](const AreaEstimate* parcel) { return parcel->point_indices.size(); });

  AreaEstimate result{.weighting = parcels.front()->weighting};
  std::vector<core::StratumEstimate> strata;
  std::vector<const AreaEstimate*> collapsed_parcels;
  for (const AreaEstimate* parcel : parcels) {
    // The collapsed stratum takes the next smallest parcel if it has too few points itself.
    const bool is_collapsed_stratum_too_small =
        !collapsed_parcels.empty() && result.point_indices.size() < kMinPointCount;
    if (!parcel->estimate->error || is_collapsed_stratum_too_small) {
      collapsed_parcels.push_back(parcel);
    } else {
      strata.push_back({parcel->area_m2, *parcel->estimate});
    }
    result.area_m2 += parcel->area_m2;
    result.point_indices.append_range(parcel->point_indices);
    if (parcel->weighting != result.weighting) result.weighting.reset();
  }
  if (!collapsed_parcels.empty()) {
    strata.push_back(collapse_parcels(collapsed_parcels, variable_index, cancellation));
  }
  result.estimate = core::combine_strata(strata);
  // A point on a shared boundary is in several parcels.
  std::ranges::sort(result.point_indices);
  result.point_indices.erase(std::ranges::unique(result.point_indices).begin(),
                             result.point_indices.end());
  if (result.point_indices.size() < kMinPointCount) result.estimate->error.reset();
  return result;
}

void ParcelEstimator::report_outside_points(RunContext& run) const {
  if (std::ranges::none_of(is_point_assigned_, [](const auto& flag) { return flag.load(); })) {
    throw_error("No point with a value is in PARCELS. Check the two layers and their CRSs.");
  }
  for (std::size_t index = 0; index < is_point_assigned_.size(); ++index) {
    if (is_point_assigned_[index] || !samples_.has_value(index)) continue;
    run.throw_if_cancelled();
    run.report(
        {kOutsidePoint,
         {},
         format_message("point %1 is in no parcel", format_cell(samples_.points().id(index)))});
  }
}

}  // namespace wayfield::estimate
