// The parameters of `divide` that set the number and the areas of the plots.
#pragma once

#include <atomic>
#include <cstddef>
#include <optional>
#include <vector>

#include "processing/parcels/parcel_reader.h"

namespace wayfield::divide {

inline constexpr double kMaxPlotCountPerParcel = 10'000;
inline constexpr double kMaxRelativeAreaError = 1e-4;

inline constexpr NumberParameter kCount{
    {"COUNT", TR_NOOP("Plots per parcel"), TR_NOOP("Set one of COUNT, SHARES and AREA.")},
    NumberKind::integer,
    1,
    kMaxPlotCountPerParcel,
    std::nullopt,
    "INPUT"};
inline constexpr StringParameter kShares{
    {"SHARES", TR_NOOP("Area shares"),
     TR_NOOP("One number per plot, such as 50,30,20. The plot areas are proportional to these "
             "numbers, to within 0.01%.")}};
inline constexpr NumberParameter kArea{
    {"AREA", TR_NOOP("Plot area"),
     TR_NOOP("For strips, in square meters. The last plot is the remainder.")},
    NumberKind::real,
    1e-6,
    1e12,
    std::nullopt,
    "INPUT"};

inline constexpr ProblemType kShortfall{
    "shortfall", {"SHORTFALL", TR_NOOP("Plots that are missing or miss their target area")}};

/// Thread-safe after construction.
class PlotSizes {
 public:
  /// Throws Error unless the parameters agree, and give at most 10 million plots.
  PlotSizes(const ParameterValues& parameters, std::size_t parcel_count);

  [[nodiscard]] bool has_shares() const { return !shares_.empty(); }

  /// Returns the relative area of each plot of `parcel`, whose free space has `area_m2`. If a
  /// data-defined value is NULL, the parcel is reported as skipped and the result is empty.
  [[nodiscard]] std::vector<double> compute_weights(const Parcel& parcel, double area_m2,
                                                    JobContext& job);

 private:
  std::vector<double> shares_;
  bool is_area_set_;
  std::atomic<std::size_t> total_plot_count_ = 0;
};

}  // namespace wayfield::divide
