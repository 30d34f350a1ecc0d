#pragma once

#include <QString>
#include <QStringList>
#include <deque>
#include <map>
#include <memory>

#include "processing/execution/progress_reporter.h"
#include "processing/geopackage/content_hasher.h"
#include "processing/geopackage/sqlite.h"
#include "processing/table/schema.h"

class GDALDataset;

namespace wayfield {

class WriteAheadSession;

/// Where the name of an output layer comes from.
enum class LayerNameSource {
  user,                 ///< The destination URI names the layer.
  overridable_default,  ///< The default name, which the destination URI could override.
  fixed,                ///< The name of a layer of a GeoPackageOutput, which cannot be overridden.
};

/// A layer that the output `parameter` is to write.
struct LayerRequest {
  QString parameter;
  QString layer_name;
  LayerNameSource name_source;
  /// An existing layer is replaced only if it has this fingerprint at commit.
  QString replaceable_fingerprint = {};
};

/// One connection to one GeoPackage, and one transaction for all writes to it. The file is
/// unchanged unless commit() is called.
class GeoPackage {
 public:
  /// Opens `path`, or creates it if it does not exist. Messages name `destination`.
  GeoPackage(QString path, QString destination, ProgressReporter& progress);
  ~GeoPackage();
  GeoPackage(const GeoPackage&) = delete;
  GeoPackage& operator=(const GeoPackage&) = delete;

  /// Throws Error if the requested layer exists, Wayfield did not write it, and the user did not
  /// name it.
  void check_replaceable(const LayerRequest& request) const;

  /// Returns the fingerprint of the content that `request` may replace: the current content of a
  /// layer that the user named, else what Wayfield wrote. Empty if there is no such content.
  [[nodiscard]] QString get_replaceable_fingerprint(const LayerRequest& request) const;

  /// Adds a layer to a new file and returns its sink, which must not outlive this object.
  /// `style_qml` becomes the default style of the layer, unless it is empty.
  [[nodiscard]] std::unique_ptr<FeatureSink> create_sink(const LayerDefinition& definition,
                                                         const QString& style_qml);

  /// Replaces the default style of a layer from create_sink().
  void set_style(const QString& layer_name, const QString& style_qml);

  /// Copies the layers of `source`, which must be committed, with their spatial indexes. An
  /// existing layer of the same name is deleted if it matches its entry in `requests`, whose keys
  /// are lower-case layer names, and renamed otherwise. On return, the write lock is held and all
  /// pages are flushed, so little in commit() can fail.
  void import_layers(const GeoPackage& source, const std::map<QString, LayerRequest>& requests);

  /// Commits the transaction and closes the file. All sinks must be finished.
  void commit();

  /// Returns the warnings to show after commit().
  [[nodiscard]] const QStringList& get_warnings() const { return warnings_; }

 private:
  struct CreatedLayer {
    LayerDefinition definition;
    QString style_qml;
    ContentHasher row_hasher = {};
  };

  void begin_transaction();

  /// Deletes or renames the existing layer that has the requested name, if there is one.
  void release_layer_name(const LayerRequest& request);
  void add_layer(const LayerDefinition& definition, const QString& style_qml);
  void store_fingerprints() const;

  QString path_;
  QString destination_;
  GDALDataset* dataset_ = nullptr;
  SqliteConnection database_;
  std::unique_ptr<WriteAheadSession> wal_session_;  ///< While an existing file is being updated.
  std::deque<CreatedLayer> created_layers_;
  QStringList warnings_;
};

}  // namespace wayfield
