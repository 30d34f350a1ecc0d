#include "processing/algorithms/scatter/point_sampler.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <memory>
#include <mutex>
#include <span>
#include <utility>

#include "core/geometry/packed_rtree.h"
#include "core/sampling/uniform.h"
#include "core/survey/sample_metrics.h"
#include "processing/algorithms/scatter/parameters.h"
#include "processing/algorithms/scatter/sample_size.h"
#include "processing/parcels/point_table.h"

namespace wayfield::scatter {
namespace {

constexpr std::size_t kPointsPerChunk = 4096;
constexpr double kSquareCentimetersPerSquareMeter = 1e4;

/// A point set with an R-tree.
class PointIndex {
 public:
  explicit PointIndex(std::vector<core::Point> points = {})
      : points_(std::move(points)), rtree_(core::PackedRTree::build_from_points(points_)) {}

  [[nodiscard]] std::vector<core::Point> query_points(const core::Box& box) const {
    std::vector<core::Point> points;
    for (const std::size_t index : rtree_.query_intersecting(box)) points.push_back(points_[index]);
    return points;
  }

 private:
  std::vector<core::Point> points_;
  core::PackedRTree rtree_;
};

struct IndexedParcel {
  std::size_t index;
  ParcelPtr parcel;
};

/// Consecutive points of one kind in one parcel, in the working CRS.
struct PointChunk {
  PointKind kind;
  std::span<const core::Point> points;
  std::size_t first_number;
  std::span<const double> design_weights = {};   ///< Empty unless the design has weights.
  std::span<const std::size_t> row_starts = {};  ///< StratumSample::row_starts.
};

/// Returns the boundary and interior points, which are those that a field crew visits.
std::vector<core::Point> get_visited_points(const core::StratumSample& sample) {
  std::vector<core::Point> points = sample.boundary;
  points.append_range(sample.interior);
  return points;
}

/// Returns the box within which other points can affect a region with the bounds `extent`.
core::Box compute_search_box(const core::Box& extent, std::optional<double> spacing) {
  return extent.expanded_by(std::max(spacing.value_or(0), extent.width() + extent.height()));
}

void report_shortfall(const Parcel& parcel, std::size_t requested_count, std::size_t actual_count,
                      JobContext& job) {
  if (actual_count >= requested_count) return;
  job.report({kShortfall, parcel.id,
              format_message("only %1 of %2 points were placed", actual_count, requested_count),
              static_cast<qint64>(requested_count - actual_count)});
}

class PointSampler {
 public:
  PointSampler(RunContext& run, const ScatterOptions& options, ParcelReader& parcels,
               const FreeSpaceBuilder& free_space_builder, const SampleCallbacks& callbacks)
      : run_(run),
        options_(options),
        parcels_(parcels),
        free_space_builder_(free_space_builder),
        callbacks_(callbacks),
        seed_(run.parameters().get_seed()),
        dem_(run.reader().create_raster_sampler(kDem)),
        allocator_(run, options, parcels, free_space_builder.crs_factory()) {
    if (const VectorSource* source = run.inputs().find_vector_source(kExisting)) {
      existing_points_ = PointIndex(PointTable(run, *source, {}).points());
    }
  }

  void execute() {
    if (options_.is_global()) {
      sample_loaded_parcels();
    } else {
      sample_streamed_parcels();
    }
    set_results();
  }

 private:
  void sample_streamed_parcels() {
    parcels_.for_each_indexed_parcel(
        kSamplePointsStage, [&](std::size_t index, const ParcelPtr& parcel, JobContext& job) {
          if (callbacks_.on_parcel) callbacks_.on_parcel(index, parcel);
          const FreeSpace free_space = free_space_builder_.build(*parcel, job);
          sample_parcel({index, parcel}, free_space,
                        allocator_.compute_size(*parcel, free_space, job), job);
        });
  }

  void sample_loaded_parcels() {
    const std::vector<ParcelPtr> parcels = parcels_.load_all();
    std::optional<WorkingCrs> shared_crs;
    if (options_.has_global_spacing()) {
      shared_crs = free_space_builder_.crs_factory().create_for_extent(bounds(parcels));
    }
    std::vector<FreeSpace> free_spaces(parcels.size());
    std::vector<SampleSize> sizes(parcels.size());
    run_.run_indexed_jobs(kComputeSizesStage, parcels.size(), [&](std::size_t i, JobContext& job) {
      if (callbacks_.on_parcel) callbacks_.on_parcel(i, parcels[i]);
      free_spaces[i] = shared_crs ? free_space_builder_.build(*parcels[i], *shared_crs, job)
                                  : free_space_builder_.build(*parcels[i], job);
      sizes[i] = allocator_.compute_size(*parcels[i], free_spaces[i], job);
    });
    allocator_.allocate_total(free_spaces, sizes);
    if (shared_crs) return sample_jointly(parcels, free_spaces, sizes, *shared_crs);
    run_.run_indexed_jobs(kSamplePointsStage, parcels.size(), [&](std::size_t i, JobContext& job) {
      sample_parcel({i, parcels[i]}, free_spaces[i], sizes[i], job);
    });
  }

  /// Samples one parcel independently of the others.
  void sample_parcel(const IndexedParcel& target, const FreeSpace& free_space,
                     const SampleSize& size, JobContext& job) {
    add_sampled_area(free_space, size);
    if (options_.is_simple_random() && !callbacks_.on_metrics && !free_space.region.empty()) {
      return sample_uniform_chunks(target, free_space, *size.count, job);
    }
    const core::Box extent = free_space.region.bounds();
    core::SamplingDesign design =
        options_.to_sampling_design(free_space.working_crs, extent, job.cancellation());
    const std::vector<core::Point> existing_points =
        query_existing_points(free_space.working_crs, compute_search_box(extent, design.spacing));
    design.existing = existing_points;
    design.reserve_count = size.reserve_count;
    const core::Stratum stratum{&free_space.region, size.count};
    core::StratumSample sample = std::move(core::sample_strata(
        {&stratum, 1}, design, target.parcel->derive_seed(seed_), job.cancellation())[0]);
    emit_metrics(*target.parcel, free_space, sample, existing_points, job);
    emit_sample(target, free_space, size, std::move(sample), job);
  }

  /// Generates a simple random sample chunk by chunk, so that it is never in memory as a whole.
  void sample_uniform_chunks(const IndexedParcel& target, const FreeSpace& free_space,
                             std::size_t count, JobContext& job) {
    job.for_each_chunk(
        count, core::kUniformChunkSize,
        [this, target, working_crs = free_space.working_crs,
         seed = target.parcel->derive_seed(seed_),
         sampler = core::UniformSampler(free_space.region, job.cancellation())](
            std::size_t first, std::size_t last, JobContext& chunk_job) {
          const std::vector<core::Point> points = sampler.sample_chunk(first, last, seed);
          report_shortfall(*target.parcel, last - first, points.size(), chunk_job);
          emit_chunk(target, working_crs, {PointKind::interior, points, first + 1}, chunk_job);
        });
  }

  /// Samples all parcels in one `working_crs`, so that the spacing applies between them.
  void sample_jointly(const std::vector<ParcelPtr>& parcels,
                      const std::vector<FreeSpace>& free_spaces,
                      const std::vector<SampleSize>& sizes, const WorkingCrs& working_crs) {
    std::vector<core::Stratum> strata;
    core::Box extent;
    for (std::size_t i = 0; i < parcels.size(); ++i) {
      strata.push_back({&free_spaces[i].region, sizes[i].count});
      extent.expand_to_include(free_spaces[i].region.bounds());
      add_sampled_area(free_spaces[i], sizes[i]);
    }
    std::vector<core::StratumSample> samples;
    PointIndex all_points;
    run_.run_job(kSampleJointlyStage, [&](JobContext& job) {
      core::SamplingDesign design =
          options_.to_sampling_design(working_crs, extent, job.cancellation());
      std::vector<core::Point> points =
          query_existing_points(working_crs, compute_search_box(extent, design.spacing));
      design.existing = points;
      samples = core::sample_strata(strata, design, seed_, job.cancellation());
      if (!callbacks_.on_metrics) return;
      for (const core::StratumSample& sample : samples) {
        points.append_range(get_visited_points(sample));
      }
      all_points = PointIndex(std::move(points));
    });
    run_.run_indexed_jobs(kSamplePointsStage, parcels.size(), [&](std::size_t i, JobContext& job) {
      const core::Box search_box =
          compute_search_box(free_spaces[i].region.bounds(), samples[i].spacing);
      emit_metrics(*parcels[i], free_spaces[i], samples[i], all_points.query_points(search_box),
                   job);
      emit_sample({i, parcels[i]}, free_spaces[i], sizes[i], std::move(samples[i]), job);
    });
  }

  /// Returns the EXISTING points in `box`. Both are in `working_crs`.
  [[nodiscard]] std::vector<core::Point> query_existing_points(const WorkingCrs& working_crs,
                                                               const core::Box& box) const {
    if (!existing_points_ || box.empty()) return {};
    std::vector<core::Point> points = existing_points_->query_points(working_crs.to_layer(box));
    for (core::Point& point : points) point = working_crs.from_layer(point);
    return points;
  }

  /// `nearby_points` may include points of `sample`.
  void emit_metrics(const Parcel& parcel, const FreeSpace& free_space,
                    const core::StratumSample& sample, std::vector<core::Point> nearby_points,
                    JobContext& job) const {
    if (!callbacks_.on_metrics || free_space.region.empty()) return;
    std::vector<core::Point> points = get_visited_points(sample);
    std::sort(points.begin(), points.end());
    std::erase_if(nearby_points, [&](core::Point point) {
      return std::binary_search(points.begin(), points.end(), point);
    });
    if (points.empty() && nearby_points.empty()) return;
    const core::SampleMetrics metrics =
        core::compute_sample_metrics(free_space.region, points, nearby_points, job.cancellation());
    const auto to_meters = [&](std::optional<double> length) -> std::optional<double> {
      if (!length) return std::nullopt;
      return free_space.working_crs.units_to_meters(*length);
    };
    callbacks_.on_metrics(parcel,
                          {free_space.working_crs.to_layer(metrics.farthest_point), points.size(),
                           to_meters(sample.spacing), to_meters(metrics.min_pair_distance),
                           to_meters(metrics.covering_radius)},
                          job);
  }

  void emit_sample(const IndexedParcel& target, const FreeSpace& free_space, const SampleSize& size,
                   core::StratumSample sample, JobContext& job) {
    // Horvitz-Thompson weights depend on the expected count, which DENSITY and TOTAL round at
    // random.
    for (double& weight : sample.design_weights) {
      weight *= static_cast<double>(size.count.value_or(0)) / size.expected_count;
    }
    record_sample(*target.parcel, free_space, size, sample, job);

    // The chunk jobs outlive this call, so each shares ownership of the points that it spans.
    const auto shared_sample = std::make_shared<const core::StratumSample>(std::move(sample));
    std::size_t emitted_count = 0;
    const auto emit_kind = [&](PointKind kind, std::span<const core::Point> points,
                               std::span<const double> weights = {}) {
      job.for_each_chunk(
          points.size(), kPointsPerChunk,
          [this, target, kind, points, weights, emitted_count, owner = shared_sample,
           working_crs = free_space.working_crs](std::size_t first, std::size_t last,
                                                 JobContext& chunk_job) {
            emit_chunk(target, working_crs,
                       {kind, points.subspan(first, last - first), emitted_count + first + 1,
                        weights.empty() ? weights : weights.subspan(first), owner->row_starts},
                       chunk_job);
          });
      emitted_count += points.size();
    };
    emit_kind(PointKind::interior, shared_sample->interior, shared_sample->design_weights);
    if (!shared_sample->reserve.empty()) {
      emit_kind(PointKind::reserve, shared_sample->reserve,
                std::span(shared_sample->design_weights).subspan(emitted_count));
    }
    emit_kind(PointKind::boundary, shared_sample->boundary);
    emit_kind(PointKind::outer, shared_sample->outer);
  }

  /// Reports missing points, and updates the infill count and the minimum spacing of the run.
  void record_sample(const Parcel& parcel, const FreeSpace& free_space, const SampleSize& size,
                     const core::StratumSample& sample, JobContext& job) {
    infill_count_ += static_cast<qint64>(sample.infill_count);
    if (size.count && !sample.is_count_random) {
      // A parcel without sample points needs no reserve points.
      report_shortfall(parcel, *size.count == 0 ? 0 : *size.count + size.reserve_count,
                       sample.interior.size() + sample.reserve.size(), job);
    } else if (sample.interior.empty() && sample.boundary.empty() && !free_space.region.empty()) {
      job.report(
          {kNoPoint, parcel.id, format_message("no point falls in the parcel at this spacing")});
    }
    if (sample.spacing) {
      const std::scoped_lock lock(min_spacing_mutex_);
      min_spacing_m_ = std::min(min_spacing_m_.value_or(INFINITY),
                                free_space.working_crs.units_to_meters(*sample.spacing));
    }
  }

  /// Transforms `chunk` to the CRS of INPUT, adds elevations, and passes it to the callback.
  void emit_chunk(const IndexedParcel& target, const WorkingCrs& working_crs,
                  const PointChunk& chunk, JobContext& job) {
    if (chunk.points.empty()) return;
    std::vector<SamplePoint> points;
    points.reserve(chunk.points.size());
    for (std::size_t i = 0; i < chunk.points.size(); ++i) {
      points.push_back({working_crs.to_layer(chunk.points[i]), chunk.kind, chunk.first_number + i});
      points.back().is_row_start =
          std::ranges::binary_search(chunk.row_starts, points.back().number - 1);
      if (!chunk.design_weights.empty()) {
        points.back().weight_m2 = working_crs.to_square_meters(chunk.design_weights[i]);
      }
    }
    if (dem_) add_elevations(*target.parcel, points, job);
    point_count_ += std::ssize(points);
    callbacks_.on_points(target.index, *target.parcel, std::move(points), job);
  }

  void add_elevations(const Parcel& parcel, std::span<SamplePoint> points, JobContext& job) const {
    RasterSampler::Accessor accessor(*dem_);
    qint64 missing_count = 0;
    for (SamplePoint& point : points) {
      const double elevation = accessor.sample_bilinear(point.position);
      if (std::isnan(elevation)) {
        ++missing_count;
      } else {
        point.elevation = elevation;
      }
    }
    if (missing_count > 0) {
      job.report({kNoElevation, parcel.id,
                  format_message("DEM has no data at %1 point(s)", missing_count), missing_count});
    }
  }

  /// Adds the area of `free_space` if its inclusion probability is positive.
  void add_sampled_area(const FreeSpace& free_space, const SampleSize& size) {
    if (size.count && size.expected_count == 0) return;
    sampled_area_cm2_ +=
        std::llround(free_space.working_crs.to_square_meters(free_space.region.area()) *
                     kSquareCentimetersPerSquareMeter);
  }

  void set_results() {
    const double area_m2 =
        static_cast<double>(sampled_area_cm2_) / kSquareCentimetersPerSquareMeter;
    run_.set_result(kPointCount, point_count_.load());
    run_.set_result(kSpacingReached, min_spacing_m_ ? QVariant(*min_spacing_m_) : QVariant());
    run_.set_result(kSampledArea, area_m2);
    if (min_spacing_m_) {
      run_.log_info(format_message("Spacing reached: %1 m.", format_rounded(*min_spacing_m_)));
    }
    if (options_.method() == core::SamplingMethod::balanced) {
      run_.log_info(format_message(
          "weight_m2 represents the sampled area of %1 m²: the parcels minus OBSTACLES and "
          "CLEARANCE.",
          QString::number(area_m2, 'f', 1)));
      if (run_.parameters().is_set(kWeights.info)) {
        run_.log_info(
            format_message("weight_m2 does not represent cells where WEIGHTS is zero or NoData."));
      }
    }
    if (infill_count_ > 0) {
      run_.log_warning(format_message(
          "%1 point(s) were fitted into gaps to reach %2 at this SPACING. Such points "
          "favor parcel boundaries; for an unbiased sample, reduce SPACING or omit it.",
          infill_count_.load(), options_.size_parameter_name()));
    }
  }

  RunContext& run_;
  const ScatterOptions& options_;
  ParcelReader& parcels_;
  const FreeSpaceBuilder& free_space_builder_;
  const SampleCallbacks& callbacks_;
  core::Seed seed_;
  std::unique_ptr<RasterSampler> dem_;
  SampleSizeAllocator allocator_;
  std::optional<PointIndex> existing_points_;
  std::mutex min_spacing_mutex_;
  std::optional<double> min_spacing_m_;
  /// An integer, so that the sum does not depend on the order in which jobs finish.
  std::atomic<qint64> sampled_area_cm2_ = 0;
  std::atomic<qint64> point_count_ = 0;
  std::atomic<qint64> infill_count_ = 0;
};

}  // namespace

void sample_points(RunContext& run, const ScatterOptions& options, ParcelReader& parcels,
                   const FreeSpaceBuilder& free_space_builder, const SampleCallbacks& callbacks) {
  PointSampler(run, options, parcels, free_space_builder, callbacks).execute();
}

}  // namespace wayfield::scatter
