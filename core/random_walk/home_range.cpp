#include "core/random_walk/home_range.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <ranges>
#include <utility>

#include "core/overlay/fill_rule.h"
#include "core/partition/adjacency.h"
#include "core/partition/grid_clip.h"
#include "core/raster/grid.h"
#include "core/raster/grid_traversal.h"

namespace wayfield::core {
namespace {

constexpr double kCellsPerBandwidth = 4;
constexpr double kMaxCellsPerSide = 400;

/// Beyond this many bandwidths from a trajectory, the density is negligible.
constexpr double kKernelRadius = 3;

/// The fraction of a cell's content that moves to each neighbor per iteration. Diffusion is stable
/// below 1/4.
constexpr double kDiffusionRate = 0.2;

struct UseStatistics {
  Box extent;
  double bandwidth = 0;
};

/// The bandwidth is half of Silverman's reference, which oversmooths a multimodal distribution.
UseStatistics compute_use_statistics(std::span<const Trajectory> trajectories) {
  UseStatistics statistics;
  std::vector<Point> locations;
  for (const Trajectory& trajectory : trajectories) {
    statistics.extent.expand_to_include(bounds(trajectory.line));
    for (const Trajectory::Waypoint& waypoint : trajectory.waypoints) {
      locations.push_back(trajectory.line[waypoint.vertex_index]);
    }
  }
  if (locations.empty()) return statistics;
  const auto count = static_cast<double>(locations.size());
  const Point mean = std::ranges::fold_left(locations, Point(), std::plus()) * (1 / count);
  double variance = 0;
  for (const Point location : locations) variance += squared_distance(location, mean) / (2 * count);
  statistics.bandwidth = std::sqrt(variance) * std::pow(count, -1.0 / 6) / 2;
  return statistics;
}

/// The connected pieces into which a square grid cuts the domain. A wall through a cell separates
/// its pieces.
class ClippedLattice {
 public:
  ClippedLattice(const Polygon& domain, const Box& extent, double cell_size,
                 const CancellationToken& cancellation)
      : origin_(extent.min),
        cell_size_(cell_size),
        piece_ranges_(Cell(1, 1) + to_cell(to_pixel(extent.max)), cv::Vec2i()) {
    const MultiPolygon cropped =
        polygonize_directed_edges(clip(extract_edges({domain}), extent), cancellation);
    const auto add_cell = [&](GridCellPolygon cell) {
      cv::Vec2i& range = piece_ranges_(
          clamp_to_grid(static_cast<double>(cell.column), static_cast<double>(cell.row)));
      range[0] = static_cast<int>(pieces_.size());
      for (Polygon& polygon : cell.polygons) pieces_.push_back({std::move(polygon)});
      range[1] = static_cast<int>(pieces_.size());
    };
    GridBlock(cropped, {origin_, {cell_size, cell_size}}).for_each_cell(add_cell, cancellation);
  }

  [[nodiscard]] const std::vector<MultiPolygon>& pieces() const { return pieces_; }

  /// Adds to `piece_seconds` the time that `segment` spends in each piece.
  void add_time(const Segment& segment, double seconds, std::vector<double>& piece_seconds) const {
    traverse_grid({to_pixel(segment.from), to_pixel(segment.to)},
                  [&](Point pixel, double entry_t, double exit_t) {
                    const cv::Vec2i range = piece_ranges_(clamp_to_grid(pixel.x, pixel.y));
                    if (range[0] == range[1]) return;
                    piece_seconds[find_nearest_piece(range, origin_ + pixel * cell_size_)] +=
                        seconds * (exit_t - entry_t);
                  });
  }

  /// Returns the density of `piece_seconds` after diffusion with a standard deviation of
  /// `bandwidth`.
  [[nodiscard]] std::vector<double> compute_density(std::vector<double> piece_seconds,
                                                    double bandwidth,
                                                    const CancellationToken& cancellation) const {
    const std::vector<std::vector<Adjacency>> adjacency = compute_adjacency(pieces_);
    std::vector<double> areas(pieces_.size());
    std::ranges::transform(pieces_, areas.begin(),
                           [](const MultiPolygon& piece) { return area(piece); });
    const int iteration_count =
        static_cast<int>(std::pow(bandwidth / cell_size_, 2) / (2 * kDiffusionRate));
    std::vector<double> densities(pieces_.size());
    for (int iteration = 0;; ++iteration) {
      cancellation.throw_if_cancelled();
      std::ranges::transform(piece_seconds, areas, densities.begin(), std::divides());
      if (iteration == iteration_count) return densities;
      for (std::size_t i = 0; i < pieces_.size(); ++i) {
        for (const auto [neighbor, length] : adjacency[i]) {
          // Scaling by the smaller area keeps a sliver stable.
          piece_seconds[i] += kDiffusionRate * length / cell_size_ *
                              std::min(areas[i], areas[neighbor]) *
                              (densities[neighbor] - densities[i]);
        }
      }
    }
  }

 private:
  [[nodiscard]] Point to_pixel(Point p) const { return (p - origin_) * (1 / cell_size_); }

  [[nodiscard]] Cell clamp_to_grid(double column, double row) const {
    return to_cell({std::clamp(column, 0.0, piece_ranges_.cols - 1.0),
                    std::clamp(row, 0.0, piece_ranges_.rows - 1.0)});
  }

  [[nodiscard]] std::size_t find_nearest_piece(cv::Vec2i range, Point p) const {
    if (range[1] - range[0] == 1) return range[0];
    return std::ranges::min(std::views::iota(range[0], range[1]), {}, [&](int index) {
      return squared_distance(Region(pieces_[index]).closest_point(p), p);
    });
  }

  Point origin_;
  double cell_size_;
  cv::Mat2i piece_ranges_;  ///< For each cell, the half-open range of its indices in `pieces_`.
  std::vector<MultiPolygon> pieces_;
};

}  // namespace

std::vector<MultiPolygon> compute_home_ranges(const Polygon& domain,
                                              std::span<const Trajectory> trajectories,
                                              const WalkTiming& timing,
                                              std::span<const double> fractions,
                                              const CancellationToken& cancellation) {
  const auto [use_extent, bandwidth] = compute_use_statistics(trajectories);
  if (bandwidth == 0) return std::vector<MultiPolygon>(fractions.size());
  const Box extent = use_extent.expanded_by(kKernelRadius * bandwidth);
  const ClippedLattice lattice(
      domain, extent,
      std::max(bandwidth / kCellsPerBandwidth,
               std::max(extent.width(), extent.height()) / kMaxCellsPerSide),
      cancellation);

  std::vector<double> piece_seconds(lattice.pieces().size());
  for (const Trajectory& trajectory : trajectories) {
    for_each_time_interval(
        trajectory, timing, [&](std::size_t from, std::size_t to, double seconds) {
          cancellation.throw_if_cancelled();
          lattice.add_time({trajectory.line[from], trajectory.line[to]}, seconds, piece_seconds);
        });
  }
  const std::vector<double> densities =
      lattice.compute_density(piece_seconds, bandwidth, cancellation);
  std::vector<std::size_t> order(densities.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return densities[i]; });

  const double total_seconds = std::ranges::fold_left(piece_seconds, 0.0, std::plus());
  std::vector<MultiPolygon> home_ranges;
  for (const double fraction : fractions) {
    std::vector<Segment> edges;
    double seconds = 0;
    for (const std::size_t index : order) {
      if (seconds >= fraction * total_seconds) break;
      seconds += piece_seconds[index];
      edges.append_range(extract_edges(lattice.pieces()[index]));
    }
    home_ranges.push_back(polygonize_directed_edges(std::move(edges), cancellation));
  }
  return home_ranges;
}

}  // namespace wayfield::core
