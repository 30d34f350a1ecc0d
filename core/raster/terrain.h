// Measurements of a digital elevation model: slope (Horn 1981), and the profile along a line.
#pragma once

#include <optional>

#include "core/base/cancellation.h"
#include "core/raster/grid.h"

namespace wayfield::core {

/// Returns the slope of each cell as rise over run. `elevations_m` is NaN where there is no data.
///
/// Differences are one-sided next to nodata and at the edge, so a plane has its exact slope there
/// too. The result is NaN for a nodata cell, and for one whose neighbors determine no plane.
[[nodiscard]] FloatRaster compute_slope(const FloatRaster& elevations_m, const CellBasis& basis,
                                        const CancellationToken& cancellation);

/// Accumulates the 3D length and the ascent of an elevation profile, sample by sample.
class ElevationProfile {
 public:
  /// Adds a sample `step_m` beyond the previous one, horizontally. `elevation_m` is NaN if unknown;
  /// a gap is interpolated linearly, and is level at either end of the profile.
  void add_sample(double step_m, double elevation_m);

  [[nodiscard]] bool has_elevation() const { return last_elevation_m_.has_value(); }
  [[nodiscard]] double length_3d_m() const { return length_3d_m_ + pending_length_m_; }
  [[nodiscard]] double ascent_m() const { return ascent_m_; }

  /// The horizontal length between consecutive samples that both lack an elevation.
  [[nodiscard]] double gap_length_m() const { return gap_length_m_; }

 private:
  std::optional<double> last_elevation_m_;
  double pending_length_m_ = 0;  ///< Since the last known elevation.
  bool is_in_gap_ = false;
  double length_3d_m_ = 0;
  double ascent_m_ = 0;
  double gap_length_m_ = 0;
};

}  // namespace wayfield::core
