#include "processing/algorithms/divide/plot_sizes.h"

#include <QRegularExpression>
#include <algorithm>
#include <cmath>

namespace wayfield::divide {
namespace {

constexpr double kMaxTotalPlotCount = 1e7;
constexpr double kMaxShareRatio = 10'000;

/// The valid range of one element of SHARES.
constexpr NumberParameter kShare{kShares.info, NumberKind::real, 1e-9, 1e12};

std::vector<double> parse_shares(const QString& text) {
  std::vector<double> shares;
  for (const QString& token : text.split(QRegularExpression("[,;:\\s]+"), Qt::SkipEmptyParts)) {
    shares.push_back(parse_number(kShare, token, format_message("Each value of SHARES")));
  }
  if (static_cast<double>(shares.size()) > kMaxPlotCountPerParcel) {
    throw_error("SHARES has %1 values; the limit is %2.", shares.size(), kMaxPlotCountPerParcel);
  }
  if (shares.empty()) return shares;
  const auto [min_share, max_share] = std::ranges::minmax(shares);
  if (max_share > kMaxShareRatio * min_share) {
    throw_error("The largest value of SHARES (%1) may be at most %2 times the smallest (%3).",
                max_share, kMaxShareRatio, min_share);
  }
  return shares;
}

void validate_total_plot_count(double plot_count) {
  if (plot_count > kMaxTotalPlotCount) {
    throw_error("COUNT, SHARES or AREA requests %1 plots in total; the limit is %2.", plot_count,
                kMaxTotalPlotCount);
  }
}

/// Returns 1 for each plot of `plot_area_m2` that fits, and then the remainder. A remainder within
/// the area tolerance is shared among the plots instead.
std::vector<double> compute_weights_for_area(const Parcel& parcel, double area_m2,
                                             double plot_area_m2, JobContext& job) {
  const double ratio = area_m2 / plot_area_m2;
  if (ratio > kMaxPlotCountPerParcel) {
    throw_error("AREA=%1 gives %2 plots; the limit is %3.", plot_area_m2, std::ceil(ratio),
                kMaxPlotCountPerParcel);
  }
  std::vector<double> weights(static_cast<std::size_t>(ratio + kMaxRelativeAreaError / 2), 1);
  const double remainder = ratio - static_cast<double>(weights.size());
  if (weights.empty()) {
    job.report({kShortfall, parcel.id,
                format_message("the parcel has %1 m², less than AREA=%2", format_rounded(area_m2),
                               plot_area_m2)});
  }
  if (weights.empty() || remainder > kMaxRelativeAreaError / 2) weights.push_back(remainder);
  return weights;
}

}  // namespace

PlotSizes::PlotSizes(const ParameterValues& parameters, std::size_t parcel_count)
    : shares_(parse_shares(parameters.get_string(kShares.info))),
      is_area_set_(parameters.is_set(kArea.info)) {
  const bool is_count_set = parameters.is_set(kCount.info);
  const std::optional<double> plot_count = parameters.get_number(kCount);
  const auto share_count = static_cast<double>(shares_.size());
  if (is_area_set_ == (is_count_set || has_shares()))
    throw_error("Set one of COUNT, SHARES and AREA.");
  if (has_shares() && is_count_set && plot_count != share_count) {
    throw_error("SHARES has %1 values, so COUNT must be %1 or unset.", shares_.size());
  }
  validate_total_plot_count(plot_count.value_or(share_count) * static_cast<double>(parcel_count));
}

std::vector<double> PlotSizes::compute_weights(const Parcel& parcel, double area_m2,
                                               JobContext& job) {
  std::vector<double> weights = shares_;
  if (weights.empty()) {
    const NumberParameter& parameter = is_area_set_ ? kArea : kCount;
    const std::optional<double> value = parcel.get_number(parameter);
    if (!value) {
      job.report(
          {kSkipped, parcel.id, format_message("%1 evaluates to NULL", parameter.info.name)});
    } else if (is_area_set_) {
      weights = compute_weights_for_area(parcel, area_m2, *value, job);
    } else {
      weights.assign(static_cast<std::size_t>(*value), 1);
    }
  }
  validate_total_plot_count(static_cast<double>(total_plot_count_ += weights.size()));
  return weights;
}

}  // namespace wayfield::divide
