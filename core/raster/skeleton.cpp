#include "core/raster/skeleton.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "core/raster/morphology.h"
#include "core/raster/statistics.h"

namespace wayfield::core {
namespace {

/// In circular order, with the 4-neighbors at even indices.
const std::array<Cell, 8> kEightNeighborOffsets{
    {{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}}};

/// Thins a mask in place, in order of increasing clearance. Its border cells must be unset.
class HomotopicThinner {
 public:
  HomotopicThinner(Skeleton& skeleton, const Mask& anchor_mask, EndpointPolicy endpoint_policy)
      : mask_(skeleton.mask),
        clearance_(skeleton.clearance),
        anchor_mask_(anchor_mask),
        endpoint_policy_(endpoint_policy) {}

  void run(const CancellationToken& cancellation) {
    std::vector<std::vector<std::uint32_t>> buckets;
    for (std::uint32_t i = 0; i < mask_.total(); ++i) {
      if (mask_.data[i] == 0) continue;
      const std::size_t bucket_index = to_bucket_index(clearance_[0][i]);
      if (bucket_index >= buckets.size()) buckets.resize(bucket_index + 1);
      buckets[bucket_index].push_back(i);
    }
    std::vector<Cell> retry_stack;
    for (const auto& bucket : buckets) {
      for (const std::uint32_t i : bucket) {
        cancellation.throw_if_cancelled();
        remove_if_simple(Cell(static_cast<int>(i % mask_.cols), static_cast<int>(i / mask_.cols)),
                         retry_stack);
      }
      while (!retry_stack.empty()) {
        cancellation.throw_if_cancelled();
        const Cell cell = retry_stack.back();
        retry_stack.pop_back();
        remove_if_simple(cell, retry_stack);
      }
    }
  }

 private:
  /// The mask value of a cell that was tested and not removed.
  static constexpr std::uint8_t kRetained = 1;

  /// Each bucket spans half a cell of clearance.
  static std::size_t to_bucket_index(float clearance) {
    return static_cast<std::size_t>(2 * clearance);
  }

  /// Removes `cell` if it is a simple point that is neither an anchor nor a preserved endpoint, and
  /// then pushes its retained neighbors onto `retry_stack`.
  void remove_if_simple(Cell cell, std::vector<Cell>& retry_stack) {
    if (mask_(cell) == 0 || anchor_mask_(cell) != 0) return;
    std::array<bool, 9> is_neighbor_set{};  // The last element repeats the first.
    for (std::size_t i = 0; i < is_neighbor_set.size(); ++i) {
      is_neighbor_set[i] = mask_(cell + kEightNeighborOffsets[i % 8]) != 0;
    }
    int four_neighbor_count = 0;
    int yokoi_number = 0;  // The cell is a simple point if and only if this is 1.
    for (std::size_t i = 0; i < 8; i += 2) {
      four_neighbor_count += is_neighbor_set[i];
      yokoi_number += is_neighbor_set[i] && !(is_neighbor_set[i + 1] && is_neighbor_set[i + 2]);
    }
    if (yokoi_number != 1 || (four_neighbor_count == 1 &&
                              endpoint_policy_ == EndpointPolicy::preserve && is_on_ridge(cell))) {
      mask_(cell) = kRetained;
      return;
    }
    mask_(cell) = 0;
    for (const Cell offset : kEightNeighborOffsets) {
      if (mask_(cell + offset) == kRetained) retry_stack.push_back(cell + offset);
    }
  }

  /// Returns true if the clearance rises in no direction from `cell`. That excludes boundary
  /// notches and the bisector of a right-angled corner, whose slope is 0.7.
  [[nodiscard]] bool is_on_ridge(Cell cell) const {
    static constexpr double kMaxRidgeSlope = 0.5;
    return std::ranges::all_of(kEightNeighborOffsets, [&](Cell direction) {
      const auto is_below_max_slope = [&](Cell offset) {
        return !get_extent(clearance_).contains(cell + offset) ||
               clearance_(cell + offset) - clearance_(cell) < kMaxRidgeSlope * cv::norm(offset);
      };
      return is_below_max_slope(direction) && is_below_max_slope(3 * direction);
    });
  }

  Mask& mask_;
  const FloatRaster& clearance_;
  const Mask& anchor_mask_;
  EndpointPolicy endpoint_policy_;
};

Skeleton thin_mask(const Mask& mask, const Mask& anchor_mask, EndpointPolicy endpoint_policy,
                   const CancellationToken& cancellation) {
  const auto add_border = [](const Mask& source) {
    Mask result;
    cv::copyMakeBorder(source, result, 1, 1, 1, 1, cv::BORDER_CONSTANT | cv::BORDER_ISOLATED, 0);
    return result;
  };
  Skeleton padded{add_border(mask), {}};
  padded.clearance = distance_transform(padded.mask);
  HomotopicThinner(padded, add_border(anchor_mask), endpoint_policy).run(cancellation);
  const cv::Rect interior = get_extent(mask) + Cell(1, 1);
  return {padded.mask(interior) != 0, padded.clearance(interior)};
}

/// Returns the branch from `endpoint` up to, but excluding, its junction or anchor if that branch
/// is a spur, and otherwise no cells. A spur's length plus its endpoint's clearance is less than
/// about twice the junction's clearance. For `noise_amplitude`, see skeletonize().
std::vector<Cell> find_spur(Cell endpoint, const Skeleton& skeleton, const Mask& anchor_mask,
                            double noise_amplitude) {
  static constexpr double kMinLengthPerCell = 0.7;  // On a diagonal, 4-connected branch.
  static constexpr double kMaxExtentPerClearance = 1.9;
  // A spur may be longer if it ends in a boundary notch, or is in a narrow corridor.
  static constexpr double kNotchMarginCells = 3;
  static constexpr double kMinExtentThresholdCells = 2.5;
  static constexpr double kMaxCrackClearancePerAmplitude = 0.15;

  std::vector<Cell> branch =
      skeleton.trace_branch(endpoint, skeleton.get_neighbors(endpoint)[0],
                            [&](Cell cell) { return anchor_mask(cell) != 0; });
  const Cell root = branch.back();
  branch.pop_back();
  const double branch_length =
      std::max(cv::norm(root - endpoint), kMinLengthPerCell * static_cast<double>(branch.size()));
  const double notch_margin =
      2 * skeleton.clearance(endpoint) < skeleton.clearance(root) ? kNotchMarginCells : 0;
  const bool is_short =
      branch_length + skeleton.clearance(endpoint) <
      std::max({kMaxExtentPerClearance * skeleton.clearance(root) + notch_margin,
                skeleton.clearance(root) + noise_amplitude, kMinExtentThresholdCells});
  std::vector<float> clearances;
  clearances.reserve(branch.size());
  for (const Cell cell : branch) clearances.push_back(skeleton.clearance(cell));
  const bool is_crack =
      quantile(clearances, 0.5) < kMaxCrackClearancePerAmplitude * noise_amplitude;
  return (is_short || is_crack) && (anchor_mask(root) || skeleton.get_neighbors(root).size() > 2)
             ? branch
             : std::vector<Cell>();
}

void prune_spurs(Skeleton& skeleton, const Mask& anchor_mask, double noise_amplitude,
                 const CancellationToken& cancellation) {
  const std::vector<Cell> cells = find_set_cells(skeleton.mask);
  std::vector<Cell> spur_cells;
  do {
    spur_cells.clear();
    for (const Cell cell : cells) {
      cancellation.throw_if_cancelled();
      if (!skeleton.mask(cell) || anchor_mask(cell) || skeleton.get_neighbors(cell).size() != 1) {
        continue;
      }
      std::ranges::copy(find_spur(cell, skeleton, anchor_mask, noise_amplitude),
                        std::back_inserter(spur_cells));
    }
    for (const Cell cell : spur_cells) skeleton.mask(cell) = 0;
  } while (!spur_cells.empty());
}

/// Returns the moving average of `line`, with a window radius that follows each vertex's clearance.
/// The endpoints do not move.
Polyline apply_moving_average(const Polyline& line, std::span<const float> clearances) {
  Polyline prefix_sums{Point{}};
  for (const Point vertex : line) prefix_sums.push_back(prefix_sums.back() + (vertex - line[0]));
  Polyline result = line;
  for (std::size_t i = 1; i + 1 < line.size(); ++i) {
    const std::size_t radius =
        std::min({static_cast<std::size_t>(clearances[i]) + 1, i, line.size() - 1 - i});
    result[i] = line[0] +
                (prefix_sums[i + radius + 1] - prefix_sums[i - radius]) * (1.0 / (2 * radius + 1));
  }
  return result;
}

/// Simplifies `line` by Douglas-Peucker, with one tolerance per vertex, and appends the result
/// without its first vertex to `output`.
void append_douglas_peucker(std::span<const Point> line, std::span<const double> tolerances,
                            Polyline& output) {
  std::vector<std::size_t> end_indices{line.size() - 1};
  for (std::size_t start_index = 0; !end_indices.empty();) {
    const Segment segment{line[start_index], line[end_indices.back()]};
    std::size_t split_index = start_index;
    double max_error = 1;
    for (std::size_t i = start_index + 1; i < end_indices.back(); ++i) {
      const double error = squared_distance(segment, line[i]) / (tolerances[i] * tolerances[i]);
      if (error > max_error) std::tie(split_index, max_error) = std::pair(i, error);
    }
    if (split_index != start_index) {
      end_indices.push_back(split_index);
    } else {
      output.push_back(segment.to);
      start_index = end_indices.back();
      end_indices.pop_back();
    }
  }
}

}  // namespace

std::vector<Cell> Skeleton::get_neighbors(Cell cell) const {
  std::vector<Cell> neighbors;
  for (const Cell offset : kFourNeighborOffsets) {
    const Cell row_offset{0, 1};
    const bool is_block_top = offset.y == 0 && is_set(mask, cell + row_offset) &&
                              is_set(mask, cell + offset + row_offset);
    if (is_set(mask, cell + offset) && !is_block_top) neighbors.push_back(cell + offset);
  }
  return neighbors;
}

std::vector<Cell> Skeleton::trace_branch(Cell start, Cell next,
                                         const std::function<bool(Cell)>& is_terminal) const {
  std::vector<Cell> branch{start, next};
  for (std::vector<Cell> neighbors;
       !is_terminal(branch.back()) && (neighbors = get_neighbors(branch.back())).size() == 2;) {
    branch.push_back(neighbors[neighbors[0] == branch.end()[-2]]);
  }
  return branch;
}

Skeleton skeletonize(const Mask& mask, std::span<const Cell> anchors,
                     EndpointPolicy endpoint_policy, const CancellationToken& cancellation,
                     double noise_amplitude) {
  const Mask anchor_mask = rasterize(anchors, mask.size());
  Skeleton skeleton = thin_mask(mask, anchor_mask, endpoint_policy, cancellation);
  if (endpoint_policy == EndpointPolicy::preserve) {
    prune_spurs(skeleton, anchor_mask, noise_amplitude, cancellation);
  }
  return skeleton;
}

Mask thin_preserving_topology(const Mask& mask, const Mask& anchor_mask,
                              const CancellationToken& cancellation) {
  return thin_mask(mask, anchor_mask, EndpointPolicy::remove, cancellation).mask;
}

Polyline smooth_branch(std::span<const Cell> branch, const Skeleton& skeleton) {
  // A vertex can move by its free radius without leaving the mask. Smoothing and simplification
  // each use at most their fraction of that radius.
  static constexpr double kMinFreeRadiusCells = 0.45;
  static constexpr double kSmoothingFraction = 0.8;
  static constexpr double kSimplificationFraction = 0.2;
  static constexpr double kBaseToleranceCells = 0.1;
  static constexpr double kTolerancePerFreeRadius = 0.04;

  Polyline centers;
  std::vector<float> clearances;
  for (const Cell cell : branch) {
    centers.push_back(get_cell_center(cell));
    clearances.push_back(skeleton.clearance(cell));
  }
  Polyline line = apply_moving_average(apply_moving_average(centers, clearances), clearances);
  std::vector<double> tolerances;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const double free_radius = std::max(kMinFreeRadiusCells, clearances[i] - 1.0);
    const double displacement = distance(line[i], centers[i]);
    if (displacement > kSmoothingFraction * free_radius) {
      line[i] =
          Segment{centers[i], line[i]}.interpolate(kSmoothingFraction * free_radius / displacement);
    }
    tolerances.push_back(std::min(kSimplificationFraction * free_radius,
                                  kBaseToleranceCells + kTolerancePerFreeRadius * free_radius));
  }
  Polyline simplified{line[0]};
  append_douglas_peucker(line, tolerances, simplified);
  return simplified;
}

}  // namespace wayfield::core
