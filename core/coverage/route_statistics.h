#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>

#include "core/coverage/coverage_planner.h"
#include "core/geometry/angle.h"

namespace wayfield::core {

/// Sums over coverage routes. They do not depend on the order in which the routes are added.
class RouteStatistics {
 public:
  /// `meters_per_unit` is that of `route`. `turn_kind` is the kind of its turns.
  void add_route(const CoverageRoute& route, double meters_per_unit,
                 CoverageSegment::Kind turn_kind) {
    bool is_after_swath = false;
    bool is_in_turn = false;
    for (const CoverageSegment& segment : route) {
      const std::int64_t micrometers = std::llround(1e6 * meters_per_unit * length(segment.line));
      total_micrometers_ += micrometers;
      if (!segment.is_working()) non_working_micrometers_ += micrometers;
      const bool is_swath = segment.kind == CoverageSegment::Kind::swath;
      if (is_swath) {
        const Point chord = segment.line.back() - segment.line.front();
        const long centidegrees = std::lround(100 * to_degrees(std::atan2(chord.x, chord.y)));
        micrometers_by_azimuth_[(centidegrees + 18'000) % 18'000] += micrometers;
        turn_count_ += is_in_turn ? 1 : 0;
      }
      is_in_turn = segment.kind == turn_kind && (is_after_swath || is_in_turn);
      is_after_swath = is_swath;
    }
  }

  /// In meters.
  [[nodiscard]] double total_length() const {
    return static_cast<double>(total_micrometers_) / 1e6;
  }

  /// The length of the turns and transits, in meters.
  [[nodiscard]] double non_working_length() const {
    return static_cast<double>(non_working_micrometers_) / 1e6;
  }

  /// A turn joins two swaths, and may consist of several segments.
  [[nodiscard]] std::size_t turn_count() const { return turn_count_; }

  /// Returns the azimuth in degrees, from 0 to 179.99, that has the greatest length of swaths.
  [[nodiscard]] std::optional<double> find_main_azimuth() const {
    if (micrometers_by_azimuth_.empty()) return std::nullopt;
    const auto longest = std::ranges::max_element(micrometers_by_azimuth_, {},
                                                  [](const auto& entry) { return entry.second; });
    return static_cast<double>(longest->first) / 100;
  }

 private:
  std::int64_t total_micrometers_ = 0;
  std::int64_t non_working_micrometers_ = 0;
  std::size_t turn_count_ = 0;
  std::map<long, std::int64_t> micrometers_by_azimuth_;  ///< The keys are hundredths of a degree.
};

}  // namespace wayfield::core
