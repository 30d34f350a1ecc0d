#include "processing/geopackage/layer_styles.h"

#include <ogrsf_frmts.h>

#include <QCryptographicHash>

namespace wayfield {
namespace {

/// Creates the table from which QGIS reads default styles. Returns null on failure.
OGRLayer* create_styles_table(GDALDataset& dataset) {
  OGRLayer* table = dataset.CreateLayer("layer_styles", nullptr, wkbNone, nullptr);
  if (table == nullptr) return nullptr;
  for (const char* field_name :
       {"f_table_catalog", "f_table_schema", "f_table_name", "f_geometry_column", "styleName",
        "styleQML", "styleSLD", "useAsDefault", "description", "owner", "ui", "update_time"}) {
    const bool is_boolean = EQUAL(field_name, "useAsDefault");
    OGRFieldDefn field(field_name, is_boolean                         ? OFTInteger
                                   : EQUAL(field_name, "update_time") ? OFTDateTime
                                                                      : OFTString);
    if (is_boolean) field.SetSubType(OFSTBoolean);
    if (table->CreateField(&field) != OGRERR_NONE) return nullptr;
  }
  return table;
}

/// The description has a checksum of the QML, which shows whether a saved style was changed.
QByteArray format_description(const QByteArray& style_qml) {
  return "Default style " +
         QCryptographicHash::hash(style_qml, QCryptographicHash::Sha1).toHex().left(16);
}

}  // namespace

bool save_default_style(GDALDataset& dataset, const QString& layer_name, const QString& style_qml) {
  OGRLayer* table = dataset.GetLayerByName("layer_styles");
  if (table == nullptr) table = create_styles_table(dataset);
  if (table == nullptr) return false;

  bool has_style = false;
  OGRFeatureUniquePtr unchanged_style;
  for (const auto& saved_style : *table) {
    if (layer_name != saved_style->GetFieldAsString("f_table_name")) continue;
    has_style = true;
    if (format_description(saved_style->GetFieldAsString("styleQML")) ==
        saved_style->GetFieldAsString("description")) {
      unchanged_style.reset(saved_style->Clone());
    }
  }
  const auto set_qml = [qml = style_qml.toUtf8()](OGRFeature& style) {
    style.SetField("styleQML", qml.constData());
    style.SetField("description", format_description(qml).constData());
  };
  if (unchanged_style) {
    set_qml(*unchanged_style);
    return table->SetFeature(unchanged_style.get()) == OGRERR_NONE;
  }
  if (has_style) return true;

  OGRFeature feature(table->GetLayerDefn());
  feature.SetField("f_table_catalog", "");
  feature.SetField("f_table_schema", "");
  feature.SetField("f_table_name", layer_name.toUtf8().constData());
  feature.SetField("f_geometry_column", "geom");
  feature.SetField("styleName", "Wayfield");
  set_qml(feature);
  feature.SetField("useAsDefault", 1);
  return table->CreateFeature(&feature) == OGRERR_NONE && table->SyncToDisk() == OGRERR_NONE;
}

}  // namespace wayfield
