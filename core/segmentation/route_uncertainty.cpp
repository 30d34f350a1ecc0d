// A constant whose name ends in Widths is in corridor widths.
#include "core/segmentation/route_uncertainty.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "core/maze/dead_end_pruning.h"
#include "core/maze/shortest_path.h"
#include "core/raster/least_cost_path.h"
#include "core/raster/morphology.h"
#include "core/raster/statistics.h"

namespace wayfield::core {
namespace {

/// Sections this near to each other are merged, and those this near to an endpoint are ignored.
constexpr double kMergeDistanceWidths = 2;

/// Another route matters if it is at most this fraction of the route's length, or the reverse.
constexpr double kMaxLengthRatio = 0.93;

class UncertaintyDetector {
 public:
  UncertaintyDetector(const SegmentationCandidate& candidate, const Mask& path_mask,
                      const CancellationToken& cancellation)
      : candidate_(candidate),
        path_mask_(path_mask),
        cancellation_(cancellation),
        width_(candidate.corridor_width),
        merge_distance_(kMergeDistanceWidths * (width_ + 1)),
        seed_mask_(rasterize(candidate.level.constraints.path_seeds, path_mask.size(), width_)) {
    const MazeRoute shortest_route = find_shortest_route(path_mask).value();
    route_length_ = shortest_route.length_m;
    near_route_mask_ = buffer_route(shortest_route, path_mask);
    route_ = center_route(near_route_mask_ & path_mask);
  }

  /// Reports where the route has a low path score, or leaves the maze.
  void detect_weak_sections() {
    const Mask outside_mask = candidate_.exterior_mask | candidate_.perimeter_path_mask;
    for (const Section section : find_sections(route_, outside_mask)) {
      if (std::ssize(section) > 2 * merge_distance_) add_section(Kind::outside, section, 1);
    }
    for (const Section section :
         find_sections(route_, (candidate_.path_scores < kPathScoreMargin) & ~outside_mask)) {
      const float min_score =
          candidate_.path_scores(find_weakest_cell(section, candidate_.path_scores));
      add_section(min_score < 0 ? Kind::bridged : Kind::faint, section,
                  kClearPathScore - min_score);
    }
  }

  /// Reports shadows on the route, which may hide a wall, if a longer route avoids them.
  void detect_shadows() {
    static constexpr double kMaxShadowBrightnessRatio = 0.55;
    const FloatRaster& brightness = candidate_.level.brightness;
    if (brightness.empty()) return;
    const auto get_median_brightness = [&](const Mask& mask) {
      return quantile(sample_masked_values(brightness, mask), 0.5);
    };
    const Mask shadow_mask =
        brightness <
        kMaxShadowBrightnessRatio * std::min(get_median_brightness(near_route_mask_ & path_mask_),
                                             get_median_brightness(near_route_mask_ & ~path_mask_));
    // The shadow of one wall is narrower than a corridor, and hides no other wall.
    const Mask wide_shadow_mask = dilate(morphological_open(shadow_mask, width_ / 2), 1);
    for (const Section section : find_sections(route_, wide_shadow_mask)) {
      const Mask blocked_mask = dilate(rasterize(section, path_mask_.size()), width_);
      const std::optional<MazeRoute> detour = find_shortest_route(path_mask_ & ~blocked_mask);
      if (detour && route_length_ < kMaxLengthRatio * detour->length_m)
        add_section(Kind::shadow, section, 1);
    }
  }

  /// Reports where a shorter route would pass if the cells of `borderline_mask` were path.
  void detect_shortcut(const Mask& borderline_mask) {
    const Mask passable_mask = path_mask_ | borderline_mask;
    const MazeRoute shortcut = find_shortest_route(passable_mask).value();
    if (shortcut.length_m > kMaxLengthRatio * route_length_) return;
    // Only gaps count: the borderline cells along its walls would shorten any route.
    const MazeRoute baseline =
        find_shortest_route(path_mask_ |
                            (borderline_mask & near_route_mask_ & dilate(path_mask_, 1)))
            .value();
    if (shortcut.length_m > kMaxLengthRatio * baseline.length_m) return;
    add_shortcut(center_route(passable_mask & buffer_route(shortcut, passable_mask)),
                 shortcut.length_m);
  }

  /// Reports where the route of `alternative` has an obstacle, or this route has one according to
  /// it.
  void detect_disagreement(const SegmentationCandidate& alternative) {
    const double scale =
        1.0 * alternative.level.downsample_factor / candidate_.level.downsample_factor;
    std::vector<Cell> cells;
    for (const Cell cell : alternative.route) {
      const Cell scaled_cell = to_cell(get_cell_center(cell) * scale);
      if (get_extent(path_mask_).contains(scaled_cell)) cells.push_back(scaled_cell);
    }
    FloatRaster scores;
    cv::resize(alternative.path_scores, scores, path_mask_.size());
    const Mask off_route_mask =
        ~dilate(rasterize(cells, path_mask_.size()), merge_distance_ / 2 + scale);
    for (const Section section : find_sections(route_, off_route_mask)) {
      const Cell& cell = find_weakest_cell(section, scores);
      if (scores(cell) < kPathScoreMargin / 2)
        add_section(Kind::ambiguous, {&cell, 1}, kPathScoreMargin - scores(cell));
    }
    const double length_ratio =
        scale * static_cast<double>(cells.size()) / static_cast<double>(route_.size());
    if (length_ratio < kMaxLengthRatio) add_shortcut(cells, length_ratio * route_length_);
  }

  /// Reports the most distinct line that crosses a corridor of the route in the full-resolution
  /// image, since one that is much narrower than the corridor is lost in the segmentation.
  void detect_barrier(const MultibandImage& image) {
    static constexpr double kMinCorridorWidthCells = 8;
    static constexpr double kMaxThicknessWidths = 0.25;
    // A line's contrast, relative to the mean difference across that thickness along the route.
    static constexpr double kMinLineContrastRatio = 2.5;
    const int factor = candidate_.level.downsample_factor;
    const double width = width_ * factor;
    if (width < kMinCorridorWidthCells) return;
    const Polyline line = smooth_route(route_, width_ / 2);
    Polyline dense_line;
    for (std::size_t i = 1; i < line.size(); ++i) {
      for (int step = 0; step < factor; ++step)
        dense_line.push_back(line[i - 1] * factor + (line[i] - line[i - 1]) * step);
    }
    FloatRaster band;
    image.bands[image.kind == MultibandImage::Kind::color ? 1 : 0].convertTo(band,
                                                                             CV_32F);  // Green.
    const FloatRaster sections =
        sample_cross_sections(band, dense_line, kMaxThicknessWidths * width);
    const int lag = cvCeil(kMaxThicknessWidths * width);
    const int count = sections.rows - 2 * lag;
    if (count <= 0) return;
    double max_contrast = 0;
    Cell max_location;
    for (const int sign : {1, -1}) {
      const FloatRaster middle = sections.rowRange(lag, lag + count);
      const cv::Mat rise = sign * (middle - sections.rowRange(0, count));
      const cv::Mat fall = sign * (middle - sections.rowRange(2 * lag, 2 * lag + count));
      FloatRaster heights = cv::min(rise, fall) /
                            (cv::mean(cv::abs(rise))[0] + std::numeric_limits<float>::epsilon());
      // A barrier may be slightly oblique, but must span the corridor.
      cv::dilate(heights, heights, Mask(lag | 1, 1, 1));
      cv::reduce(heights, heights, 1, cv::REDUCE_MIN);
      for (int row = 0; row < count; ++row) {
        if (heights(row) > max_contrast) {
          max_contrast = heights(row);
          max_location = to_cell(dense_line[row + lag + 1] * (1.0 / factor));
        }
      }
    }
    if (max_contrast > kMinLineContrastRatio && !is_ignored(max_location))
      add_section(Kind::barrier, {&max_location, 1}, 1);
  }

  /// Returns the most severe sections, without those near a more severe one.
  std::vector<UncertainSection> rank_sections() {
    std::ranges::stable_sort(findings_, std::greater(), &Finding::severity);
    const int factor = candidate_.level.downsample_factor;
    std::vector<UncertainSection> sections;
    for (const auto& [section, severity] : findings_) {
      if (std::ranges::none_of(sections, [&](const UncertainSection& other) {
            return distance(other.location, section.location * factor) < merge_distance_ * factor;
          })) {
        sections.push_back(
            {section.kind, section.location * factor, section.length_cells * factor});
      }
    }
    if (sections.size() > kMaxUncertainSectionCount ||
        candidate_.profile.quality < kMinReliableQuality) {
      sections.resize(std::min(sections.size(), kMaxUncertainSectionCount - 1));
      sections.push_back({Kind::unclear, get_cell_center(route_[route_.size() / 2]) * factor,
                          route_length_ * factor});
    }
    return sections;
  }

 private:
  using Kind = UncertainSection::Kind;
  using Section = std::span<const Cell>;

  struct Finding {
    UncertainSection section;
    double severity;  ///< About 1 where an error is as likely as not.
  };

  /// Returns the shortest route in `mask` between the ends of the candidate's route.
  [[nodiscard]] std::optional<MazeRoute> find_shortest_route(const Mask& mask) const {
    const Cell source = candidate_.route.front();
    const Cell target = candidate_.route.back();
    if (!mask(source) || !mask(target)) return {};
    const MazeQuery query{.entrance = get_cell_center(source),
                          .exits = {get_cell_center(target)},
                          .metric = MazeMetric::euclidean,
                          .compute_distance_raster = false};
    return search_maze({mask, {}}, query, cancellation_).route;
  }

  /// Returns the cells within a corridor width of `route`, which is a route in `mask`.
  [[nodiscard]] Mask buffer_route(const MazeRoute& route, const Mask& mask) const {
    return dilate(rasterize(rasterize_route(route.line, mask), mask.size()), width_ + 1);
  }

  /// Returns the least-cost route in `corridor_mask`. Unlike the shortest, it avoids the walls.
  [[nodiscard]] std::vector<Cell> center_route(const Mask& corridor_mask) const {
    FloatRaster costs = candidate_.route_costs.clone();
    costs.setTo(kInfinity, ~corridor_mask);
    return find_least_cost_path(costs, candidate_.route.front(), {&candidate_.route.back(), 1},
                                cancellation_);
  }

  static const Cell& find_weakest_cell(Section section, const FloatRaster& path_scores) {
    return *std::ranges::min_element(section, {}, [&](Cell cell) { return path_scores(cell); });
  }

  /// Returns true if the user has marked `cell` as path, or has put an endpoint beside it.
  [[nodiscard]] bool is_ignored(Cell cell) const {
    return seed_mask_(cell) ||
           std::min(cv::norm(cell - route_.front()), cv::norm(cell - route_.back())) < width_;
  }

  /// Returns the sections of `route` in `mask`, joined where they are within the merge distance.
  [[nodiscard]] std::vector<Section> find_sections(Section route, const Mask& mask) const {
    std::vector<Section> sections;
    for (const Cell& cell : route) {
      if (!mask(cell) || is_ignored(cell)) continue;
      if (sections.empty() ||
          static_cast<double>(&cell - &sections.back().back()) > merge_distance_) {
        sections.emplace_back(&cell, 1);
      }
      sections.back() = {sections.back().data(), &cell + 1};
    }
    return sections;
  }

  /// Reports the weakest of the cells of `shortcut` that the routing mask excludes.
  void add_shortcut(Section shortcut, double length) {
    std::vector<Cell> cells;
    std::ranges::copy_if(shortcut, std::back_inserter(cells),
                         [&](Cell cell) { return !path_mask_(cell); });
    if (cells.empty()) return;
    add_section(Kind::shortcut, {&find_weakest_cell(cells, candidate_.path_scores), 1},
                1 + kPathScoreMargin - length / route_length_);
  }

  void add_section(Kind kind, Section cells, double severity) {
    findings_.push_back({{kind, get_cell_center(cells[cells.size() / 2]),
                          cv::norm(cells.front() - cells.back()) + 1},
                         severity});
  }

  const SegmentationCandidate& candidate_;
  const Mask& path_mask_;
  const CancellationToken& cancellation_;
  const double width_;
  const double merge_distance_;
  const Mask seed_mask_;
  double route_length_ = 0;
  std::vector<Cell> route_;
  Mask near_route_mask_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<UncertainSection> find_uncertain_sections(
    const MultibandImage& image, std::span<const SegmentationCandidate> candidates,
    const Mask& path_mask, const CancellationToken& cancellation) {
  static constexpr double kMinFractionOfTopScore = 0.8;
  UncertaintyDetector detector(candidates[0], path_mask, cancellation);
  detector.detect_weak_sections();
  detector.detect_shadows();
  const SegmentationCandidate& candidate = candidates[0];
  detector.detect_shortcut((candidate.path_scores > -kPathScoreMargin) &
                           ~(candidate.exterior_mask | candidate.perimeter_path_mask));
  detector.detect_shortcut(candidate.perimeter_path_mask & candidate.path_mask);
  detector.detect_barrier(image);
  for (const SegmentationCandidate& alternative : candidates.subspan(1)) {
    if (alternative.profile.score >= kMinFractionOfTopScore * candidates[0].profile.score) {
      detector.detect_disagreement(alternative);
    }
  }
  return detector.rank_sections();
}

}  // namespace wayfield::core
