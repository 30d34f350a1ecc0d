// The sites of a Voronoi diagram, with their values and their status in the result.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "processing/crs/working_crs.h"
#include "processing/parcels/point_table.h"

namespace wayfield::voronoi {

/// The optional values that a PointTable of sites has.
struct SiteValueFlags {
  bool has_values = false;  ///< VALUE_FIELD.
  bool has_radii = false;   ///< RADIUS_FIELD.
  bool has_depths = false;  ///< DEPTH.
};

/// The sites of one diagram, in a working CRS. Each vector is indexed by cell. Those of values
/// that were not requested are empty.
struct ProjectedSites {
  WorkingCrs working_crs;
  std::vector<std::size_t> site_indices;
  std::vector<core::Point> points = {};
  std::vector<double> power_weights = {};  ///< Squared radii.
  std::vector<double> values = {};
  std::vector<double> depths_m = {};
};

/// Thread-safe, except for report_sites_without_tile().
class SiteTable {
 public:
  /// Throws Error if `table` has no site with all values, or has a radius that is out of range.
  /// With `flags.has_values`, `values` has that of each site, or NaN.
  SiteTable(PointTable table, const SiteValueFlags& flags, std::vector<double> values = {});

  [[nodiscard]] const PointTable& table() const { return table_; }
  [[nodiscard]] const std::vector<core::Point>& points() const { return table_.points(); }

  /// Omits the sites that lack a value or cannot be transformed to `working_crs`.
  [[nodiscard]] ProjectedSites project_sites(const WorkingCrs& working_crs,
                                             std::vector<std::size_t> site_indices,
                                             const core::CancellationToken& cancellation) const;

  /// Merges each site into its representative, which gets the mean value and depth of the group.
  /// `get_representative` maps a cell index to a cell index.
  void merge_duplicates(ProjectedSites& sites,
                        const std::function<std::size_t(std::size_t)>& get_representative);

  void mark_as_tiled(std::size_t site_index) {
    statuses_[site_index].has_tile.store(true, std::memory_order_relaxed);
  }

  /// Call after the last parcel.
  void report_sites_without_tile(RunContext& run) const;

 private:
  struct SiteStatus {
    std::atomic<bool> has_tile = false;
    std::atomic<std::int32_t> representative_index = -1;  ///< Negative unless it is a duplicate.
  };

  /// Returns the name of the first parameter for which the site has no number, or null.
  [[nodiscard]] const char* find_missing_value(std::size_t site_index) const;

  PointTable table_;
  SiteValueFlags flags_;
  std::vector<double> values_;
  std::vector<SiteStatus> statuses_;
};

}  // namespace wayfield::voronoi
