#include "processing/algorithms/voronoi/tile_writer.h"

#include <QStringList>
#include <utility>

#include "core/partition/adjacency.h"
#include "processing/algorithms/voronoi/parameters.h"
#include "processing/output/graduated_style.h"
#include "processing/table/wkb.h"

namespace wayfield::voronoi {
namespace {

Schema make_tile_schema(const FieldDefinition& parcel_id_field, const TileFields& fields) {
  Schema schema{.fields = {fields.site_id, parcel_id_field, make_real_field("area_m2"),
                           make_real_field("weight")},
                .source_fields = fields.source_fields};
  if (fields.values.has_values) schema.fields.push_back(make_real_field("mean_value"));
  if (fields.values.has_depths) schema.fields.push_back(make_real_field("volume_m3"));
  if (fields.has_neighbors) schema.fields.push_back(make_text_field("neighbours"));
  if (fields.has_point_id) schema.fields.push_back({"point_id", QMetaType::LongLong});
  return schema;
}

QVariant make_nullable(bool has_value, double value) {
  return has_value ? QVariant(value) : QVariant();
}

}  // namespace

TileWriter::TileWriter(RunContext& run, const LayerOutput& output, TileFields fields)
    : fields_(std::move(fields)),
      tile_output_(run.open_output(output, make_tile_schema(run.parcel_id_field(), fields_))) {}

void TileWriter::open_summary(RunContext& run) {
  summary_output_ = run.open_output(kTileSummary, {.fields = {run.parcel_id_field(),
                                                              {"tiles", QMetaType::LongLong},
                                                              make_real_field("area_m2"),
                                                              make_real_field("mean"),
                                                              make_real_field("total"),
                                                              make_real_field("volume_m3")}});
}

TileTotals TileWriter::write_tiles(const ParcelInfo& parcel, const PointTable& site_table,
                                   const ProjectedSites& sites,
                                   std::span<const std::size_t> cell_indices,
                                   std::span<const core::MultiPolygon> tiles,
                                   JobContext& job) const {
  std::vector<std::vector<core::Adjacency>> adjacencies;
  if (fields_.has_neighbors) adjacencies = core::compute_adjacency(tiles);
  TileTotals totals;
  std::vector<double> values;
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    if (tiles[i].empty()) continue;
    job.cancellation().throw_if_cancelled();
    const std::size_t cell_index = cell_indices[i];
    const std::size_t site_index = sites.site_indices[cell_index];
    const double area_m2 = sites.working_crs.compute_layer_area_m2(tiles[i]);
    const double value = fields_.values.has_values ? sites.values[cell_index] : 0;
    const double volume_m3 = fields_.values.has_depths ? area_m2 * sites.depths_m[cell_index] : 0;
    totals = totals + TileTotals{1, area_m2, value * area_m2, volume_m3};

    OutputFeature feature{encode_polygon(tiles[i]),
                          {site_table.id(site_index), parcel.id, area_m2, area_m2 / parcel.area_m2},
                          site_table.get_attributes(site_index)};
    if (fields_.values.has_values) {
      feature.values.push_back(value);
      values.push_back(value);
    }
    if (fields_.values.has_depths) feature.values.push_back(volume_m3);
    if (fields_.has_neighbors) {
      QStringList neighbor_ids;
      for (const core::Adjacency& adjacency : adjacencies[i]) {
        neighbor_ids
            << site_table.id(sites.site_indices[cell_indices[adjacency.neighbor_index]]).toString();
      }
      feature.values.push_back(neighbor_ids.join(','));
    }
    if (fields_.has_point_id) feature.values.push_back(site_table.id(site_index));
    job.add_feature(tile_output_, std::move(feature));
  }
  const std::scoped_lock lock(written_values_mutex_);
  written_values_.append_range(values);
  return totals;
}

void TileWriter::write_summary(const ParcelInfo& parcel, const TileTotals& totals,
                               JobContext& job) const {
  if (!summary_output_ || totals.tile_count == 0) return;
  const SiteValueFlags& flags = fields_.values;
  job.add_feature(summary_output_,
                  {{},
                   {parcel.id, totals.tile_count, totals.area_m2,
                    make_nullable(flags.has_values, totals.weighted_value / totals.area_m2),
                    make_nullable(flags.has_values, totals.weighted_value),
                    make_nullable(flags.has_depths, totals.volume_m3)}});
}

void TileWriter::set_results(RunContext& run) const {
  run.set_result(kTileCount, run.get_feature_count(tile_output_));
  if (written_values_.empty()) return;
  run.set_style(tile_output_, make_graduated_style("value_tiles", "mean_value", written_values_));
}

}  // namespace wayfield::voronoi
