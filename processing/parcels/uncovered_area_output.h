#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "processing/parcels/free_space.h"

namespace wayfield {

inline constexpr LayerOutput kMissed{
    {"MISSED", TR_NOOP("Uncovered areas"),
     TR_NOOP("Each part of the free space that the working width does not cover.")},
    "missed",
    GeometryKind::polygon,
    Requirement::optional};

inline constexpr NumberOutput kCoveredPercent{"COVERED_PERCENT",
                                              TR_NOOP("Free space covered, in percent")};

/// Writes MISSED, and sums the covered area. Thread-safe after construction.
class UncoveredAreaOutput {
 public:
  explicit UncoveredAreaOutput(RunContext& run);

  [[nodiscard]] bool is_requested() const { return static_cast<bool>(output_); }

  /// Records what a disk of `width_m` misses. `lines` are in the working CRS of `free_space`.
  void record(const Parcel& parcel, const FreeSpace& free_space,
              std::span<const core::Polyline> lines, double width_m, JobContext& job);

  /// `uncovered_polygons` are in the working CRS of `free_space`.
  void record_polygons(const Parcel& parcel, const FreeSpace& free_space,
                       const core::MultiPolygon& uncovered_polygons, JobContext& job);

  /// Sets and logs COVERED_PERCENT, if anything was recorded.
  void report_coverage(RunContext& run) const;

 private:
  OutputHandle output_;
  // Integers, so that the sums do not depend on their order.
  std::atomic<std::int64_t> covered_cm2_ = 0;
  std::atomic<std::int64_t> total_cm2_ = 0;
};

}  // namespace wayfield
