#include "processing/geopackage/geopackage.h"

#include <sqlite3.h>

#include <QFileInfo>
#include <array>
#include <utility>

#include "processing/geopackage/geopackage_sink.h"
#include "processing/geopackage/layer_copy.h"
#include "processing/geopackage/layer_fingerprint.h"
#include "processing/geopackage/layer_styles.h"
#include "processing/geopackage/write_ahead_session.h"
#include "processing/input/layer_selection.h"
#include "processing/sinks/ogr_layer.h"
#include "processing/support/gdal_error_scope.h"

namespace wayfield {
namespace {

GDALDataset* open_or_create_dataset(const QString& path, const QString& destination) {
  const std::array<const char*, 2> drivers{"GPKG", nullptr};
  if (!QFileInfo::exists(path)) return create_ogr_dataset(drivers[0], path, destination).release();
  const GdalErrorScope errors;
  GDALDataset* dataset = GDALDataset::Open(
      path.toUtf8(), GDAL_OF_VECTOR | GDAL_OF_UPDATE | GDAL_OF_VERBOSE_ERROR, drivers.data());
  if (dataset == nullptr) errors.throw_if_write_failed(destination, false);
  return dataset;
}

/// Returns -1 if no layer has `name`, ignoring case.
int find_layer_index(GDALDataset& dataset, const QString& name) {
  for (int layer_index = 0; layer_index < dataset.GetLayerCount(); ++layer_index) {
    if (name.compare(dataset.GetLayer(layer_index)->GetName(), Qt::CaseInsensitive) == 0) {
      return layer_index;
    }
  }
  return -1;
}

/// True if a table, view or index has `name`, ignoring case.
bool is_name_used(const SqliteConnection& database, const QString& name) {
  return database.execute("SELECT name FROM main.sqlite_master WHERE type <> 'trigger'")
      .contains(name, Qt::CaseInsensitive);
}

/// Returns a name that no table, layer identifier or saved style has.
QString find_unused_name(const SqliteConnection& database, const QString& layer_name) {
  QStringList used_names = database.execute(
      "SELECT name FROM main.sqlite_master UNION SELECT identifier FROM main.gpkg_contents");
  if (database.has_table("layer_styles")) {
    used_names << database.execute("SELECT f_table_name FROM main.layer_styles");
  }
  for (int suffix_number = 1;; ++suffix_number) {
    QString name = layer_name + "_kept_" + QString::number(suffix_number);
    if (!used_names.contains(name, Qt::CaseInsensitive)) return name;
  }
}

/// Renaming a layer recreates its spatial index triggers, but older GDAL versions fail unless they
/// find those of GeoPackage 1.2. Replaces those of GeoPackage 1.4 with placeholders of that set.
void prepare_index_triggers_for_rename(const SqliteConnection& database, OGRLayer& layer) {
  const QString rtree_name = QString("rtree_%1_%2").arg(layer.GetName(), layer.GetGeometryColumn());
  if (!database.has_table(rtree_name)) return;
  for (const char* suffix : {"_update5", "_update6", "_update7"}) {
    database.execute("DROP TRIGGER IF EXISTS main." + quote_identifier(rtree_name + suffix));
  }
  for (const char* suffix : {"_update1", "_update3"}) {
    database.execute(
        QString("CREATE TRIGGER IF NOT EXISTS main.%1 AFTER UPDATE ON %2 BEGIN SELECT 1; END")
            .arg(quote_identifier(rtree_name + suffix), quote_identifier(layer.GetName())));
  }
}

/// A commit hook that makes SQLite roll back instead of committing.
int veto_commit(void* /*unused*/) { return 1; }

}  // namespace

GeoPackage::GeoPackage(QString path, QString destination, ProgressReporter& progress)
    : path_(std::move(path)),
      destination_(std::move(destination)),
      dataset_(open_or_create_dataset(path_, destination_)),
      database_(static_cast<sqlite3*>(dataset_->GetInternalHandle("SQLITE_HANDLE")), destination_) {
  constexpr int kInstructionsPerCancellationCheck = 100000;
  sqlite3_progress_handler(
      database_.handle(), kInstructionsPerCancellationCheck,
      [](void* reporter) {
        return static_cast<ProgressReporter*>(reporter)->is_cancelled() ? 1 : 0;
      },
      &progress);
  // After a full disk or an interrupt, SQLite ends the transaction by itself, and GDAL's later
  // statements would then change the file one by one. So every commit is vetoed except the
  // one in commit().
  sqlite3_commit_hook(database_.handle(), veto_commit, nullptr);
}

GeoPackage::~GeoPackage() {
  if (dataset_ == nullptr) return;
  const GdalErrorScope ignored_errors;
  if (wal_session_) {
    sqlite3_progress_handler(database_.handle(), 0, nullptr, nullptr);
    sqlite3_commit_hook(database_.handle(), nullptr, nullptr);
    wal_session_.reset();
    sqlite3_commit_hook(database_.handle(), veto_commit, nullptr);
  }
  GDALClose(dataset_);
}

void GeoPackage::check_replaceable(const LayerRequest& request) const {
  const auto& [parameter, layer_name, name_source, fingerprint] = request;
  const int layer_index = find_layer_index(*dataset_, layer_name);
  if (layer_index < 0 && is_name_used(database_, layer_name)) {
    throw_error(
        "%1 cannot write the layer %2 to %3, which has a raster or another object of that name. "
        "Choose another file or layer name.",
        parameter, layer_name, destination_);
  }
  if (layer_index < 0 || name_source == LayerNameSource::user) return;
  const QString description = dataset_->GetLayer(layer_index)->GetMetadataItem("DESCRIPTION");
  if (description == kLayerSignature || !read_stored_fingerprint(database_, layer_name).isEmpty()) {
    return;
  }
  throw_error(
      "%1 would replace the layer %2 in %3, which Wayfield did not write. %4", parameter,
      layer_name, destination_,
      name_source == LayerNameSource::overridable_default
          ? format_message("Choose another file, or name the layer to write: %1|layername=%2",
                           destination_, layer_name)
          : format_message("Choose another file."));
}

QString GeoPackage::get_replaceable_fingerprint(const LayerRequest& request) const {
  if (find_layer_index(*dataset_, request.layer_name) < 0) return {};
  return request.name_source == LayerNameSource::user
             ? compute_fingerprint(database_, request.layer_name)
             : read_stored_fingerprint(database_, request.layer_name);
}

void GeoPackage::begin_transaction() {
  const GdalErrorScope errors;
  errors.throw_if_write_failed(destination_, dataset_->StartTransaction() == OGRERR_NONE);
  // GDAL's transaction is deferred. A write that changes nothing takes the write lock now.
  database_.execute("DELETE FROM main.gpkg_contents WHERE 0");
}

void GeoPackage::release_layer_name(const LayerRequest& request) {
  const int layer_index = find_layer_index(*dataset_, request.layer_name);
  if (layer_index < 0) return;
  const GdalErrorScope errors;
  OGRLayer& layer = *dataset_->GetLayer(layer_index);
  const QString old_name = layer.GetName();
  if (!request.replaceable_fingerprint.isEmpty() &&
      request.replaceable_fingerprint == compute_fingerprint(database_, old_name)) {
    return errors.throw_if_write_failed(destination_,
                                        dataset_->DeleteLayer(layer_index) == OGRERR_NONE);
  }

  const QString new_name = find_unused_name(database_, old_name);
  prepare_index_triggers_for_rename(database_, layer);
  errors.throw_if_write_failed(destination_, layer.Rename(new_name.toUtf8()) == OGRERR_NONE &&
                                                 layer.SyncToDisk() == OGRERR_NONE);
  if (database_.has_table("layer_styles")) {
    database_.execute(
        QString("UPDATE main.layer_styles SET f_table_name = %1 WHERE f_table_name = %2")
            .arg(quote_literal(new_name), quote_literal(old_name)));
  }
  warnings_ << format_message(
      "%1: the layer %2 in %3 was changed, or cannot be verified as unchanged, so it was kept as "
      "%4. The new result is in %5.",
      request.parameter, old_name, destination_, new_name, request.layer_name);
}

void GeoPackage::store_fingerprints() const {
  for (const CreatedLayer& layer : created_layers_) {
    store_fingerprint(database_, layer.definition.name, layer.row_hasher.get_hash());
  }
}

void GeoPackage::add_layer(const LayerDefinition& definition, const QString& style_qml) {
  const GdalErrorScope errors;
  created_layers_.push_back({definition, style_qml});
  OGRLayer& layer = create_ogr_layer(*dataset_, destination_, definition,
                                     {QString("DESCRIPTION=") + kLayerSignature});
  for (const FieldDefinition& field : definition.fields) {
    create_ogr_field(*dataset_, layer, destination_, field);
  }
  // GDAL defers the creation of the table, its spatial index and its triggers.
  errors.throw_if_write_failed(destination_, layer.SyncToDisk() == OGRERR_NONE);
  dataset_->FlushCache();
  errors.throw_if_write_failed(
      destination_,
      style_qml.isEmpty() || save_default_style(*dataset_, definition.name, style_qml));
  dataset_->FlushCache();
}

std::unique_ptr<FeatureSink> GeoPackage::create_sink(const LayerDefinition& definition,
                                                     const QString& style_qml) {
  if (created_layers_.empty()) begin_transaction();
  add_layer(definition, style_qml);
  return std::make_unique<GeoPackageSink>(database_, definition, created_layers_.back().row_hasher);
}

void GeoPackage::set_style(const QString& layer_name, const QString& style_qml) {
  for (CreatedLayer& layer : created_layers_) {
    if (layer.definition.name == layer_name) layer.style_qml = style_qml;
  }
  const GdalErrorScope errors;
  errors.throw_if_write_failed(destination_, save_default_style(*dataset_, layer_name, style_qml));
  dataset_->FlushCache();
}

void GeoPackage::import_layers(const GeoPackage& source,
                               const std::map<QString, LayerRequest>& requests) {
  sqlite3_commit_hook(database_.handle(), nullptr, nullptr);
  wal_session_ = std::make_unique<WriteAheadSession>(database_);
  sqlite3_commit_hook(database_.handle(), veto_commit, nullptr);
  database_.execute("ATTACH DATABASE " + quote_literal(source.path_) + " AS source");
  begin_transaction();
  for (const CreatedLayer& layer : source.created_layers_) {
    const LayerRequest& request = requests.at(layer.definition.name.toLower());
    check_replaceable(request);
    release_layer_name(request);
  }
  for (const auto& [definition, style_qml, row_hasher] : source.created_layers_) {
    add_layer(definition, style_qml);
    copy_layer(database_, definition.name);
    created_layers_.back().row_hasher = row_hasher;
  }
  store_fingerprints();
  wal_session_->prepare_commit();
}

void GeoPackage::commit() {
  const GdalErrorScope errors;
  if (!wal_session_) store_fingerprints();
  sqlite3_progress_handler(database_.handle(), 0, nullptr, nullptr);
  sqlite3_commit_hook(database_.handle(), nullptr, nullptr);
  errors.throw_if_write_failed(destination_, dataset_->CommitTransaction() == OGRERR_NONE);
  if (wal_session_ && !wal_session_->finish_commit()) {
    warnings_ << format_message(
        "Part of the result is still in %1-wal, because %1 could not be written. Keep both files "
        "together until QGIS has opened and closed the GeoPackage.",
        destination_);
  }
  wal_session_.reset();
  // GDAL has cached a feature count of 0 for the new layers, and must not store it on closing.
  sqlite3_commit_hook(database_.handle(), veto_commit, nullptr);
  GDALClose(std::exchange(dataset_, nullptr));
}

}  // namespace wayfield
