#pragma once

#include <optional>
#include <vector>

#include "processing/geopackage/content_hasher.h"
#include "processing/geopackage/rtree_bulk_loader.h"
#include "processing/geopackage/sqlite.h"
#include "processing/sinks/alteration_counter.h"
#include "processing/table/schema.h"

namespace wayfield {

/// Fills a new, empty GeoPackage layer directly through SQLite, because OGR's per-feature insertion
/// and indexing would dominate the time of a large run.
class GeoPackageSink final : public FeatureSink {
 public:
  /// Adds every value that it writes to `row_hasher`, which must outlive the sink.
  GeoPackageSink(const SqliteConnection& database, LayerDefinition definition,
                 ContentHasher& row_hasher);

  void write_feature(const OutputFeature& feature) override;
  void finish() override;

 private:
  void write_null();
  void write_integer(qint64 value);
  void write_text(const QString& value);
  void write_geometry(const QByteArray& wkb);
  void write_value(const FieldDefinition& field, const QVariant& value);

  SqliteConnection database_;
  LayerDefinition definition_;
  QString where_clause_;  ///< Selects this layer in the gpkg_* tables.
  QString trigger_sql_;   ///< Recreates the triggers that the constructor drops.
  BatchInserter inserter_;
  ContentHasher& row_hasher_;
  std::optional<RTreeBulkLoader> rtree_loader_;  ///< Empty if the layer has no geometry.
  qint32 srs_id_ = 0;
  qint64 feature_count_ = 0;
  core::Box extent_;
  std::vector<char> geometry_blob_;
  AlterationCounter alterations_;
};

}  // namespace wayfield
