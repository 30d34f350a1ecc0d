#pragma once

#include <QString>
#include <memory>

#include "core/geometry/box.h"
#include "processing/crs/crs.h"

class GDALDataset;
class OGRLayer;
class QgsFeature;
class QgsFeatureIterator;

namespace wayfield {

/// Linearizes the arcs of a DXF file to within kArcToleranceMeters.
///
/// By default GDAL is 6 cm off on an arc of 100 m radius. It linearizes the arcs of blocks when the
/// file is opened, and QGIS shares open files, so this class opens the file again with finer
/// settings and replaces the geometries that QGIS has read.
class DxfArcOptions {
 public:
  /// `uri` is the layer's source in QGIS's OGR provider. Throws Error if it cannot be opened.
  DxfArcOptions(const QString& uri, const core::Box& extent, const Crs& crs);

  /// Reads the next model-space entity of `features`, which must iterate over the same layer with
  /// all its attributes. False at the end.
  [[nodiscard]] bool read_feature(QgsFeatureIterator& features, QgsFeature& feature);

  /// Returns the maximum distance in meters between the last feature's chords and its arcs.
  [[nodiscard]] double get_position_error() const { return position_error_; }

 private:
  void refine_geometry(QgsFeature& feature);

  QString path_;
  std::shared_ptr<GDALDataset> dataset_;
  OGRLayer* layer_ = nullptr;
  qint64 last_feature_id_ = -1;
  double meters_per_unit_;
  double max_chord_length_;  ///< In the drawing's units.
  double position_error_ = 0;
};

}  // namespace wayfield
