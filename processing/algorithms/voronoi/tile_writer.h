// Writes tiles, which are Voronoi cells clipped to a parcel, and their totals by parcel.
#pragma once

#include <cstddef>
#include <mutex>
#include <span>
#include <vector>

#include "processing/algorithms/voronoi/site_table.h"

namespace wayfield::voronoi {

/// The variable part of the tile layer's schema.
struct TileFields {
  FieldDefinition site_id;
  std::vector<FieldDefinition> source_fields = {};  ///< Those of the sites' attributes.
  SiteValueFlags values = {};
  bool has_neighbors = false;
  bool has_point_id = false;  ///< Repeats `site_id` under the name that a survey plan's points use.
};

/// The parcel that tiles belong to.
struct ParcelInfo {
  QVariant id;
  double area_m2;  ///< Of the parcel minus the obstacles.
};

/// Sums over some of a parcel's tiles.
struct TileTotals {
  qint64 tile_count = 0;
  double area_m2 = 0;
  double weighted_value = 0;  ///< The sum of value times area.
  double volume_m3 = 0;

  friend TileTotals operator+(const TileTotals& a, const TileTotals& b) {
    return {a.tile_count + b.tile_count, a.area_m2 + b.area_m2, a.weighted_value + b.weighted_value,
            a.volume_m3 + b.volume_m3};
  }
};

/// write_tiles() and write_summary() are thread-safe.
class TileWriter {
 public:
  /// Opens `output`.
  TileWriter(RunContext& run, const LayerOutput& output, TileFields fields);

  /// Opens SUMMARY, if it is requested. Otherwise write_summary() does nothing.
  void open_summary(RunContext& run);

  /// True if all tiles of a parcel must be passed to one write_tiles() call.
  [[nodiscard]] bool has_neighbors() const { return fields_.has_neighbors; }

  /// Writes the nonempty `tiles`, which are in the CRS of INPUT. `cell_indices` is parallel to
  /// `tiles`, and indexes `sites`. Neighbors are searched only among `tiles`.
  [[nodiscard]] TileTotals write_tiles(const ParcelInfo& parcel, const PointTable& site_table,
                                       const ProjectedSites& sites,
                                       std::span<const std::size_t> cell_indices,
                                       std::span<const core::MultiPolygon> tiles,
                                       JobContext& job) const;

  void write_summary(const ParcelInfo& parcel, const TileTotals& totals, JobContext& job) const;

  /// Sets TILE_COUNT and, if the tiles have values, a graduated style.
  void set_results(RunContext& run) const;

 private:
  TileFields fields_;
  OutputHandle tile_output_;
  OutputHandle summary_output_;
  mutable std::mutex written_values_mutex_;
  mutable std::vector<double> written_values_;  ///< In any order.
};

}  // namespace wayfield::voronoi
