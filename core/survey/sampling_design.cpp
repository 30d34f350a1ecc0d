#include "core/survey/sampling_design.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/geometry/convex_hull.h"
#include "core/sampling/boundary.h"
#include "core/sampling/equal_probability.h"
#include "core/sampling/fixed_count.h"
#include "core/sampling/grts.h"
#include "core/sampling/variable_radius_poisson_disk.h"
#include "core/survey/lattice_rows.h"
#include "core/voronoi/lloyd.h"

namespace wayfield::core {
namespace {

class StrataSampler {
 public:
  StrataSampler(std::span<const Stratum> strata, const SamplingDesign& design, Seed seed,
                const CancellationToken& cancellation)
      : strata_(strata),
        design_(design),
        shape_(get_lattice_shape(design.method)),
        seed_(seed),
        cancellation_(cancellation),
        samples_(strata.size()),
        fixed_points_(design.existing.begin(), design.existing.end()) {
    for (const Stratum& stratum : strata) {
      regions_.push_back(stratum.region);
      counts_.push_back(stratum.count.value_or(0));
    }
  }

  std::vector<StratumSample> generate_samples() && {
    if (std::ranges::all_of(regions_, &Region::empty)) return std::move(samples_);
    const bool has_spacing = design_.spacing || design_.spacing_field;
    if (!has_spacing && counts_[0] == 0) return std::move(samples_);

    if (design_.boundary != BoundaryRows::none) generate_boundary_rows();
    if (design_.spacing_field) {
      generate_variable_radius_samples();
    } else if (design_.spacing) {
      shape_ ? generate_shared_lattice() : generate_min_distance_samples();
      for (StratumSample& sample : samples_) sample.spacing = design_.spacing;
    } else {
      generate_fixed_count(*regions_[0], counts_[0], samples_[0]);
    }
    return std::move(samples_);
  }

 private:
  /// Returns the requested spacing, or else the spacing estimated from the count.
  [[nodiscard]] double compute_nominal_spacing() const {
    if (design_.spacing) return *design_.spacing;
    const double unit_intensity =
        shape_ ? 1 / compute_unit_cell_area(*shape_) : estimate_poisson_disk_count(1, 0, 1);
    const double area_term = unit_intensity * regions_[0]->area();
    // A boundary row displaces about one interior point for every two or three spacings of its
    // length.
    const double perimeter_term = design_.boundary == BoundaryRows::none
                                      ? 0
                                      : 0.55 * unit_intensity * regions_[0]->perimeter();
    const auto count = static_cast<double>(counts_[0]);
    return std::max(
        design_.min_spacing,
        2 * area_term /
            (perimeter_term + std::sqrt(perimeter_term * perimeter_term + 4 * count * area_term)));
  }

  void generate_boundary_rows() {
    std::vector<BoundaryPoints> rows =
        sample_boundary(regions_,
                        {compute_nominal_spacing(), design_.boundary == BoundaryRows::with_outer,
                         design_.offsets_boundary_outward, design_.existing},
                        cancellation_);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      fixed_points_.insert(fixed_points_.end(), rows[i].on_rings.begin(), rows[i].on_rings.end());
      fixed_points_.insert(fixed_points_.end(), rows[i].outside.begin(), rows[i].outside.end());
      samples_[i].boundary = std::move(rows[i].on_rings);
      samples_[i].outer = std::move(rows[i].outside);
    }
  }

  void generate_min_distance_samples() {
    const PoissonDiskOptions options{*design_.spacing, fixed_points_};
    if (strata_[0].count) {
      auto results = sample_with_min_distance(regions_, counts_, options, seed_, cancellation_);
      for (std::size_t i = 0; i < results.size(); ++i) {
        samples_[i].interior = std::move(results[i].points);
        samples_[i].infill_count = results[i].infill_count;
      }
      return;
    }
    auto points = sample_poisson_disk(regions_, options, seed_, cancellation_);
    for (std::size_t i = 0; i < points.size(); ++i) samples_[i].interior = std::move(points[i]);
  }

  void generate_variable_radius_samples() {
    DiskHashGrid exclusion_disks;
    for (const Point p : fixed_points_) exclusion_disks.add(p, design_.spacing_field(p));
    for (std::size_t i = 0; i < regions_.size(); ++i) {
      samples_[i].interior = sample_variable_radius(
          *regions_[i], design_.spacing_field, exclusion_disks, seed_.derive(i), cancellation_);
    }
  }

  [[nodiscard]] Lattice make_nominal_lattice() const {
    std::vector<Point> vertices;
    for (const Region* region : regions_) {
      for (const Segment& edge : region->edges()) vertices.push_back(edge.from);
    }
    const Ring hull = convex_hull(vertices);
    return {*shape_, compute_nominal_spacing(),
            design_.direction.value_or(min_area_rectangle_axis(hull)), design_.jitter,
            hull.front()};
  }

  [[nodiscard]] DiskHashGrid make_exclusion_disks(double spacing) const {
    DiskHashGrid disks;
    for (const Point p : fixed_points_) disks.add(p, spacing);
    return disks;
  }

  void generate_shared_lattice() {
    const Lattice lattice = make_nominal_lattice();
    const DiskHashGrid exclusion_disks = make_exclusion_disks(lattice.spacing);
    const PackedRTree rtree =
        PackedRTree::build(regions_, [](const Region* region) { return region->bounds(); });
    for (std::size_t i = 0; i < regions_.size(); ++i) {
      samples_[i].interior = sample_lattice(*regions_[i], lattice, seed_, cancellation_);
      std::erase_if(samples_[i].interior, [&](Point p) {
        const auto is_in_earlier_region = [&](std::size_t other_index) {
          return other_index < i && regions_[other_index]->locate(p) == Location::inside;
        };
        return exclusion_disks.covers(p) ||
               rtree.query_any([p](const Box& box) { return box.contains(p); },
                               is_in_earlier_region);
      });
      samples_[i].row_starts = find_row_starts(samples_[i].interior, lattice);
    }
  }

  /// Returns the minimum distance from `region` to an existing or boundary point.
  [[nodiscard]] double compute_distance_to_fixed(const Region& region) const {
    double min_distance = kInfinity;
    for (const Point p : fixed_points_) {
      cancellation_.throw_if_cancelled();
      if (squared_distance(region.bounds(), p) >= min_distance * min_distance) continue;
      min_distance = std::min(min_distance, distance(p, region.closest_point(p)));
    }
    return min_distance;
  }

  /// True if existing or boundary points are close enough to `region` to constrain its sample.
  [[nodiscard]] bool is_infill(const Region& region) const {
    return compute_distance_to_fixed(region) < compute_nominal_spacing();
  }

  [[nodiscard]] SpacedSample sample_spaced_count(const Region& region, std::size_t count) const {
    if (design_.method == SamplingMethod::compact || is_infill(region)) {
      return sample_poisson_disk_count(region, count, {design_.min_spacing, fixed_points_}, seed_,
                                       cancellation_);
    }
    SpacedSample sample =
        sample_equal_probability(region, count, design_.min_spacing, seed_, cancellation_);
    sample.spacing = std::min(sample.spacing, compute_distance_to_fixed(region));
    return sample;
  }

  [[nodiscard]] SpacedSample sample_lattice_count(const Region& region, std::size_t count) const {
    Lattice lattice = make_nominal_lattice();
    const auto generate = [&](double spacing, Seed seed) {
      lattice.spacing = spacing;
      std::vector<Point> points = sample_lattice(region, lattice, seed, cancellation_);
      std::erase_if(points, [exclusion_disks = make_exclusion_disks(spacing)](Point p) {
        return exclusion_disks.covers(p);
      });
      return points;
    };
    const double nominal_spacing = lattice.spacing;
    if (!design_.exact_count) return {generate(nominal_spacing, seed_), nominal_spacing};
    if (!is_infill(region)) {
      // The node count varies by whole rows, so a single offset says little about its range.
      constexpr int kRealizationCount = 24;
      return subsample_stationary_process(
          {count, nominal_spacing, design_.min_spacing, kRealizationCount}, generate, seed_);
    }
    // A missing lattice node is more conspicuous than a missing random point, so the surplus limit
    // is stricter than for Poisson-disk samples.
    return search_spacing_for_count({.count = count,
                                     .initial_spacing = nominal_spacing,
                                     .min_spacing = design_.min_spacing,
                                     .max_surplus_fraction = 1e-4,
                                     .max_iteration_count = 40},
                                    generate, seed_);
  }

  void generate_fixed_count(const Region& region, std::size_t count, StratumSample& sample) const {
    if (design_.method == SamplingMethod::uniform) {
      const UniformSampler sampler(region, cancellation_);
      sample.interior = design_.weight_field
                            ? sample_by_rejection(sampler, count, design_.weight_field,
                                                  design_.max_weight, seed_, cancellation_)
                            : sampler.sample_chunks(count, seed_, cancellation_);
      return;
    }
    if (design_.method == SamplingMethod::balanced) {
      GrtsSample grts =
          sample_grts(UniformSampler(region, cancellation_),
                      {count, design_.reserve_count, design_.weight_field}, seed_, cancellation_);
      sample.reserve.assign(grts.points.begin() + static_cast<std::ptrdiff_t>(grts.count),
                            grts.points.end());
      grts.points.resize(grts.count);
      sample.interior = std::move(grts.points);
      sample.design_weights = std::move(grts.design_weights);
      return;
    }
    SpacedSample spaced_sample =
        shape_ ? sample_lattice_count(region, count) : sample_spaced_count(region, count);
    sample.is_count_random =
        shape_ && !design_.exact_count && spaced_sample.spacing > design_.min_spacing;
    if (design_.method == SamplingMethod::compact) {
      sample.interior = run_lloyd_relaxation(region, std::move(spaced_sample.points), fixed_points_,
                                             cancellation_);
      return;
    }
    sample.interior = std::move(spaced_sample.points);
    if (shape_) {
      Lattice lattice = make_nominal_lattice();
      lattice.spacing = spaced_sample.spacing;
      sample.row_starts = find_row_starts(sample.interior, lattice);
    }
    sample.spacing = sample.boundary.empty()
                         ? spaced_sample.spacing
                         : std::min(spaced_sample.spacing, compute_nominal_spacing());
  }

  std::span<const Stratum> strata_;
  const SamplingDesign& design_;
  std::optional<LatticeShape> shape_;
  Seed seed_;
  const CancellationToken& cancellation_;
  std::vector<StratumSample> samples_;
  std::vector<Point> fixed_points_;  ///< Existing and boundary points, which new points avoid.
  std::vector<const Region*> regions_;
  std::vector<std::size_t> counts_;
};

}  // namespace

std::optional<LatticeShape> get_lattice_shape(SamplingMethod method) {
  if (method == SamplingMethod::square) return LatticeShape::square;
  if (method == SamplingMethod::triangular) return LatticeShape::triangular;
  return std::nullopt;
}

std::vector<StratumSample> sample_strata(std::span<const Stratum> strata,
                                         const SamplingDesign& design, Seed seed,
                                         const CancellationToken& cancellation) {
  return StrataSampler(strata, design, seed, cancellation).generate_samples();
}

}  // namespace wayfield::core
