#include "processing/sinks/ogr_sink.h"

#include <qgsvectorfilewriter.h>

#include <QDateTime>
#include <QFileInfo>
#include <cmath>
#include <utility>
#include <vector>

#include "processing/sinks/alteration_counter.h"
#include "processing/sinks/ogr_layer.h"
#include "processing/support/gdal_error_scope.h"

namespace wayfield {
namespace {

/// Cuts `utf8` to at most `max_bytes`, which is less than its size, at a character boundary.
void truncate_utf8(QByteArray& utf8, int max_bytes) {
  while ((utf8.at(max_bytes) & 0xC0) == 0x80) --max_bytes;
  utf8.truncate(max_bytes);
}

/// True if rounding to `decimal_count` decimals changes one of the first 9 significant digits.
bool is_precision_lost(double value, int decimal_count) {
  constexpr double kMaxRelativeError = 1e-9;
  if (std::abs(value) >= 1) return false;
  const double scale = std::pow(10.0, decimal_count);
  return std::abs(std::round(value * scale) / scale - value) > kMaxRelativeError * std::abs(value);
}

class OgrSink final : public FeatureSink {
 public:
  OgrSink(const OutputFile& file, LayerDefinition definition);

  void write_feature(const OutputFeature& feature) override;
  void finish() override;

 private:
  struct Column {
    QString name;
    int ogr_index;
    OGRFieldType type;
    bool is_copied;                 ///< From an input layer.
    qint64 long_integer_count = 0;  ///< Values that a double may not represent exactly.
  };

  void create_layer();
  void count_alteration(const Column& column, const QString& reason);
  void set_field(Column& column, const QVariant& value);
  void set_integer(Column& column, qint64 value);
  void set_real(const Column& column, double value);
  void set_text(const Column& column, const QVariant& value);
  void check_date_time(const Column& column, const QDateTime& value);
  void set_geometry(const QByteArray& wkb);
  [[nodiscard]] bool is_read_as_real(const Column& column) const;
  void append_dbf_eof_marker() const;

  OutputFile file_;
  const FileFormat& format_;
  LayerDefinition definition_;
  GDALDatasetUniquePtr dataset_;
  bool has_transaction_;
  OGRLayer* layer_ = nullptr;
  OGRFeatureUniquePtr ogr_feature_;  ///< Reused for every feature, with its geometry.
  std::vector<Column> columns_;
  /// The source values that `ogr_feature_` has. Cleared if one must be counted for each feature.
  Attributes previous_source_values_;
  qint64 feature_count_ = 0;
  AlterationCounter alterations_;
};

OgrSink::OgrSink(const OutputFile& file, LayerDefinition definition)
    : file_(file),
      format_(file.format),
      definition_(std::move(definition)),
      dataset_(create_ogr_dataset(format_.driver, file.staged_path, file.destination,
                                  QgsVectorFileWriter::defaultDatasetOptions(format_.driver))),
      has_transaction_(dataset_->TestCapability(ODsCTransactions) != 0) {
  create_layer();
  for (const FieldDefinition& field : definition_.fields) {
    const int ogr_index =
        create_ogr_field(*dataset_, *layer_, file.destination, field, format_.types_stored_as_text);
    columns_.push_back({field.name, ogr_index,
                        layer_->GetLayerDefn()->GetFieldDefn(ogr_index)->GetType(),
                        std::ssize(columns_) >= definition_.algorithm_field_count});
  }
  ogr_feature_.reset(OGRFeature::CreateFeature(layer_->GetLayerDefn()));
  const GdalErrorScope errors;
  errors.throw_if_write_failed(file.destination,
                               !has_transaction_ || dataset_->StartTransaction() == OGRERR_NONE);
}

void OgrSink::create_layer() {
  QStringList options = QgsVectorFileWriter::defaultLayerOptions(format_.driver);
  options << format_.layer_options;
  // FlatGeobuf cannot index a feature without geometry.
  if (definition_.geometry == GeometryKind::none || definition_.geometry == GeometryKind::any) {
    options << "SPATIAL_INDEX=NO";
  }
  LayerDefinition layer = definition_;
  layer.name = QFileInfo(file_.destination).baseName();
  if (layer.geometry != GeometryKind::none) {
    const auto type = static_cast<OGRwkbGeometryType>(layer.geometry_type);
    layer.geometry_type = OGR_GT_SetModifier(wkbFlatten(type), format_.has_z && OGR_GT_HasZ(type),
                                             format_.has_m && OGR_GT_HasM(type));
  }
  layer_ = &create_ogr_layer(*dataset_, file_.destination, layer, options);
}

void OgrSink::count_alteration(const Column& column, const QString& reason) {
  alterations_.add(column.name, reason);
  previous_source_values_.clear();
}

void OgrSink::set_integer(Column& column, qint64 value) {
  constexpr qint64 kMaxExactInteger = qint64{1} << 53;
  if (value > kMaxExactInteger || value < -kMaxExactInteger) {
    ++column.long_integer_count;
    previous_source_values_.clear();
  }
  ogr_feature_->SetField(column.ogr_index, static_cast<GIntBig>(value));
}

void OgrSink::set_real(const Column& column, double value) {
  if (std::isfinite(value) ? std::abs(value) >= format_.max_abs_real
                           : !format_.has_non_finite_reals) {
    count_alteration(column,
                     format_message("a number outside the range of the format became NULL"));
    return ogr_feature_->SetFieldNull(column.ogr_index);
  }
  // A computed length or area that small is rounding noise.
  if (format_.decimal_count && column.is_copied &&
      is_precision_lost(value, *format_.decimal_count)) {
    count_alteration(column, format_message("rounded to %1 decimals", *format_.decimal_count));
  }
  ogr_feature_->SetField(column.ogr_index, value);
}

void OgrSink::set_text(const Column& column, const QVariant& value) {
  QString text = to_text(value);
  QString reason;
  if (format_.is_xml) {
    if (QString valid_text = replace_invalid_xml_characters(text); valid_text != text) {
      text = std::move(valid_text);
      reason = format_message("a control character became a space");
    }
  }
  if (format_.is_formula != nullptr && format_.is_formula(text)) {
    text.prepend('\'');
    reason =
        format_message("prefixed with ' so that spreadsheets do not evaluate them as formulas");
  }
  QByteArray utf8 = text.toUtf8();
  if (utf8.size() > format_.max_text_bytes) {
    truncate_utf8(utf8, format_.max_text_bytes);
    reason = format_message("truncated to the limit of %1 bytes; a GeoPackage has no such limit",
                            format_.max_text_bytes);
  }
  if (!reason.isEmpty()) count_alteration(column, reason);
  ogr_feature_->SetField(column.ogr_index, utf8.constData());
}

void OgrSink::check_date_time(const Column& column, const QDateTime& value) {
  if (!format_.has_time_zones && value.timeSpec() != Qt::LocalTime && value.offsetFromUtc() != 0) {
    count_alteration(column, format_message("the format has no time zones"));
  } else if (!format_.has_milliseconds && value.time().msec() != 0) {
    count_alteration(column, format_message("rounded to seconds"));
  }
}

void OgrSink::set_field(Column& column, const QVariant& value) {
  if (value.isNull()) return ogr_feature_->SetFieldNull(column.ogr_index);
  switch (column.type) {
    case OFTInteger:
      return ogr_feature_->SetField(column.ogr_index, value.toInt());
    case OFTInteger64:
      return set_integer(column, value.toLongLong());
    case OFTReal:
      if (value.userType() == QMetaType::LongLong) return set_integer(column, value.toLongLong());
      return set_real(column, value.toDouble());
    case OFTString:
      return set_text(column, value);
    case OFTBinary: {
      const QByteArray bytes = value.toByteArray();
      return ogr_feature_->SetField(column.ogr_index, bytes.size(),
                                    static_cast<const void*>(bytes.constData()));
    }
    case OFTDateTime:
      check_date_time(column, value.toDateTime());
      [[fallthrough]];
    default:
      // OGR parses ISO 8601 dates and times, and JSON lists.
      return ogr_feature_->SetField(column.ogr_index, to_text(value).toUtf8().constData());
  }
}

void OgrSink::set_geometry(const QByteArray& wkb) {
  const auto* bytes = reinterpret_cast<const GByte*>(wkb.constData());
  OGRGeometry* geometry = ogr_feature_->GetGeometryRef();
  if (!geometry || geometry->importFromWkb(bytes, wkb.size(), wkbVariantIso) != OGRERR_NONE) {
    geometry = nullptr;
    if (!wkb.isEmpty()) OGRGeometryFactory::createFromWkb(bytes, nullptr, &geometry, wkb.size());
    ogr_feature_->SetGeometryDirectly(geometry);
  }
  if (geometry == nullptr) return;
  if (!format_.has_z && geometry->Is3D()) {
    alterations_.add_geometry(format_message("the format has no Z or M values"));
    geometry->flattenTo2D();
  } else if (!format_.has_m && geometry->IsMeasured()) {
    alterations_.add_geometry(format_message("the format has no M values"));
    geometry->setMeasured(FALSE);
  }
}

void OgrSink::write_feature(const OutputFeature& feature) {
  if (++feature_count_ > format_.max_feature_count) {
    throw_error("%1 cannot have more than %2 rows. Write a GeoPackage or a CSV file.",
                file_.destination, format_.max_feature_count);
  }
  const GdalErrorScope errors;
  // Features from one input feature share `source_values`.
  const bool has_same_source_values =
      feature.source_values.constData() == previous_source_values_.constData();
  previous_source_values_ = feature.source_values;
  const int changed_field_count =
      feature.values.size() + (has_same_source_values ? 0 : feature.source_values.size());
  for (int index = 0; index < changed_field_count; ++index) {
    set_field(columns_[index], feature.get_value(index));
  }
  set_geometry(feature.wkb);
  ogr_feature_->SetFID(OGRNullFID);
  errors.throw_if_write_failed(file_.destination,
                               layer_->CreateFeature(ogr_feature_.get()) == OGRERR_NONE);
}

bool OgrSink::is_read_as_real(const Column& column) const {
  constexpr int kMaxDbfIntegerWidth = 18;
  const int width = layer_->GetLayerDefn()->GetFieldDefn(column.ogr_index)->GetWidth();
  return column.type == OFTReal || !format_.has_exact_int64 ||
         (format_.is_shapefile() && width > kMaxDbfIntegerWidth);
}

void OgrSink::append_dbf_eof_marker() const {
  constexpr char kDbfEofMarker = 0x1a;
  const GdalErrorScope errors;
  VSILFILE* dbf_file = VSIFOpenL(file_.staged_path.chopped(3).toUtf8() + "dbf", "ab");
  errors.throw_if_write_failed(file_.destination, dbf_file != nullptr);
  const bool is_written = VSIFWriteL(&kDbfEofMarker, 1, 1, dbf_file) == 1;
  errors.throw_if_write_failed(file_.destination, VSIFCloseL(dbf_file) == 0 && is_written);
}

void OgrSink::finish() {
  for (const Column& column : columns_) {
    if (column.long_integer_count == 0 || !is_read_as_real(column)) continue;
    alterations_.add(column.name, format_message("an integer of over 15 digits is read as a real"),
                     column.long_integer_count);
  }
  alterations_.report(definition_);

  const GdalErrorScope errors;
  errors.throw_if_write_failed(file_.destination,
                               !has_transaction_ || dataset_->CommitTransaction() == OGRERR_NONE);
  ogr_feature_.reset();
  dataset_.reset();
  errors.throw_if_write_failed(file_.destination);
  if (format_.is_shapefile()) append_dbf_eof_marker();
}

}  // namespace

std::unique_ptr<FeatureSink> create_ogr_sink(const OutputFile& file,
                                             const LayerDefinition& definition) {
  return std::make_unique<OgrSink>(file, definition);
}

}  // namespace wayfield
