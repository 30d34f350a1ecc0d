#include "processing/geopackage/geopackage_sink.h"

#include <QDateTime>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "processing/support/messages.h"
#include "processing/table/wkb.h"

namespace wayfield {
namespace {

QStringList list_quoted_columns(const LayerDefinition& definition) {
  QStringList names{"fid"};
  if (definition.geometry != GeometryKind::none) names << "geom";
  for (const FieldDefinition& field : definition.fields) names << quote_identifier(field.name);
  return names;
}

/// The specification spells UTC as Z, never as +00:00. Any other offset is kept, as GDAL keeps it.
QString format_date_time(const QDateTime& value) {
  const bool is_utc = value.timeSpec() != Qt::LocalTime && value.offsetFromUtc() == 0;
  return (is_utc ? value.toUTC() : value).toString(Qt::ISODateWithMs);
}

/// The GeoPackageBinary header, which precedes the WKB of each geometry.
struct GeometryHeader {
  std::array<char, 3> magic_and_version{'G', 'P', 0};
  std::uint8_t flags = std::endian::native == std::endian::little ? 1 : 0;
  qint32 srs_id;
  std::array<double, 4> envelope;

  static constexpr std::uint8_t kHasEnvelope = 2;
  static constexpr std::uint8_t kIsEmpty = 16;
};

}  // namespace

GeoPackageSink::GeoPackageSink(const SqliteConnection& database, LayerDefinition definition,
                               ContentHasher& row_hasher)
    : database_(database),
      definition_(std::move(definition)),
      where_clause_(" WHERE table_name = " + quote_literal(definition_.name)),
      trigger_sql_(database.drop_triggers(definition_.name)),
      inserter_(database, definition_.name, list_quoted_columns(definition_)),
      row_hasher_(row_hasher) {
  if (definition_.geometry == GeometryKind::none) return;
  rtree_loader_.emplace(database, "rtree_" + definition_.name + "_geom");
  srs_id_ =
      database.execute("SELECT srs_id FROM gpkg_geometry_columns" + where_clause_).at(0).toInt();
}

void GeoPackageSink::write_null() {
  row_hasher_.add_null();
  inserter_.bind_null();
}

void GeoPackageSink::write_integer(qint64 value) {
  row_hasher_.add_integer(value);
  inserter_.bind_integer(value);
}

void GeoPackageSink::write_text(const QString& value) {
  QByteArray utf8 = value.toUtf8();
  row_hasher_.add_text({utf8.cbegin(), utf8.cend()});
  inserter_.bind_text(std::move(utf8));
}

void GeoPackageSink::write_geometry(const QByteArray& wkb) {
  if (wkb.isEmpty()) return write_null();
  const core::Box box = compute_wkb_envelope(wkb);
  GeometryHeader header{.srs_id = srs_id_,
                        .envelope = {box.min.x, box.max.x, box.min.y, box.max.y}};
  const bool has_envelope = !box.empty() && box.min != box.max;
  if (has_envelope) header.flags |= GeometryHeader::kHasEnvelope;
  if (box.empty()) {
    header.flags |= GeometryHeader::kIsEmpty;
  } else {
    rtree_loader_->add_entry(feature_count_, box);
    extent_.expand_to_include(box);
  }
  const auto* const bytes = reinterpret_cast<const char*>(&header);
  geometry_blob_.assign(bytes, bytes + sizeof header - (has_envelope ? 0 : sizeof header.envelope));
  geometry_blob_.append_range(wkb);
  row_hasher_.add_geometry(geometry_blob_);
  inserter_.bind_blob(geometry_blob_);
}

void GeoPackageSink::write_value(const FieldDefinition& field, const QVariant& value) {
  if (value.isNull()) return write_null();
  switch (field.type) {
    case QMetaType::Bool:
    case QMetaType::Int:
    case QMetaType::UInt:
    case QMetaType::LongLong:
      return write_integer(value.toLongLong());
    case QMetaType::Double: {
      const double number = value.toDouble();
      if (std::isnan(number)) alterations_.add(field.name, format_message("NaN became NULL"));
      row_hasher_.add_real(number);
      return inserter_.bind_real(number);
    }
    case QMetaType::QDate:
      return write_text(value.toDate().toString(Qt::ISODate));
    case QMetaType::QDateTime:
      return write_text(format_date_time(value.toDateTime()));
    case QMetaType::QByteArray: {
      const QByteArray bytes = value.toByteArray();
      row_hasher_.add_blob({bytes.begin(), bytes.end()});
      return inserter_.bind_blob({bytes.begin(), bytes.end()});
    }
    default:
      return write_text(is_json_type(field.type) ? to_json(value) : to_text(value));
  }
}

void GeoPackageSink::write_feature(const OutputFeature& feature) {
  write_integer(++feature_count_);
  if (rtree_loader_) write_geometry(feature.wkb);
  for (int field_index = 0; field_index < std::ssize(definition_.fields); ++field_index) {
    write_value(definition_.fields[field_index], feature.get_value(field_index));
  }
}

void GeoPackageSink::finish() {
  alterations_.report(definition_);
  inserter_.flush();
  if (rtree_loader_) rtree_loader_->finish();
  if (!extent_.empty()) {
    const auto format_exactly = [](double value) { return QString::number(value, 'g', 17); };
    database_.execute(
        QString("UPDATE gpkg_contents SET (min_x, min_y, max_x, max_y) = (%1, %2, %3, %4)")
            .arg(format_exactly(extent_.min.x), format_exactly(extent_.min.y),
                 format_exactly(extent_.max.x), format_exactly(extent_.max.y)) +
        where_clause_);
  }
  if (definition_.geometry_type == get_wkb_type(GeometryKind::any, false)) {
    // The value 2 declares Z and M as optional.
    database_.execute("UPDATE gpkg_geometry_columns SET z = 2, m = 2" + where_clause_);
  }
  database_.execute("UPDATE gpkg_ogr_contents SET feature_count = " +
                    QString::number(feature_count_) + where_clause_);
  database_.execute(trigger_sql_);
}

}  // namespace wayfield
