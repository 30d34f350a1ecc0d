#include "processing/sinks/ogr_layer.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "processing/sinks/file_format.h"
#include "processing/support/gdal_error_scope.h"
#include "processing/support/qgis_compat.h"

namespace wayfield {
namespace {

CPLStringList to_option_list(const QStringList& options) {
  CPLStringList list;
  for (const QString& option : options) {
    const QByteArray value = option.section('=', 1).toUtf8();
    list.SetNameValue(option.section('=', 0, 0).toUtf8(),
                      value.isEmpty() ? nullptr : value.constData());
  }
  return list;
}

OGRFieldType to_ogr_list_type(QMetaType::Type element_type) {
  switch (element_type) {
    case QMetaType::Int:
      return OFTIntegerList;
    case QMetaType::LongLong:
      return OFTInteger64List;
    case QMetaType::Double:
      return OFTRealList;
    case QMetaType::QString:
      return OFTStringList;
    default:
      return OFTString;
  }
}

OGRFieldType to_ogr_field_type(const FieldDefinition& field) {
  switch (field.type) {
    case QMetaType::Bool:
    case QMetaType::Int:
      return OFTInteger;
    case QMetaType::UInt:
    case QMetaType::LongLong:
      return OFTInteger64;
    case QMetaType::Double:
      return OFTReal;
    case QMetaType::QDate:
      return OFTDate;
    case QMetaType::QTime:
      return OFTTime;
    case QMetaType::QDateTime:
      return OFTDateTime;
    case QMetaType::QByteArray:
      return OFTBinary;
    case QMetaType::QStringList:
      return OFTStringList;
    case QMetaType::QVariantList:
      return to_ogr_list_type(field.element_type);
    default:
      return OFTString;
  }
}

}  // namespace

GDALDatasetUniquePtr create_ogr_dataset(const QString& driver, const QString& path,
                                        const QString& destination, const QStringList& options) {
  const GdalErrorScope errors;
  GDALDatasetUniquePtr dataset(
      GetGDALDriverManager()
          ->GetDriverByName(driver.toUtf8())
          ->Create(path.toUtf8(), 0, 0, 0, GDT_Unknown, to_option_list(options).List()));
  errors.throw_if_write_failed(destination, dataset != nullptr);
  return dataset;
}

OGRLayer& create_ogr_layer(GDALDataset& dataset, const QString& destination,
                           const LayerDefinition& definition, const QStringList& options) {
  const GdalErrorScope errors;
  QString wkt = definition.crs.wkt();
  if (definition.crs.is_undefined() && EQUAL(dataset.GetDriverName(), "GPKG")) {
    wkt = compat::kGeoPackageWktForNoCrs;
  }
  const bool has_crs = definition.geometry != GeometryKind::none && !wkt.isEmpty();
  const std::shared_ptr<OGRSpatialReference> spatial_reference(
      has_crs ? new OGRSpatialReference(wkt.toUtf8().constData()) : nullptr, OSRRelease);
  if (spatial_reference) {
    spatial_reference->SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
    const double epoch = definition.crs.coordinate_epoch();
    if (!std::isnan(epoch)) spatial_reference->SetCoordinateEpoch(epoch);
  }

  const auto iso_type = static_cast<OGRwkbGeometryType>(definition.geometry_type);
  const OGRwkbGeometryType type =
      OGR_GT_SetModifier(wkbFlatten(iso_type), OGR_GT_HasZ(iso_type), OGR_GT_HasM(iso_type));
  OGRLayer* const layer = dataset.CreateLayer(definition.name.toUtf8(), spatial_reference.get(),
                                              type, to_option_list(options).List());
  errors.throw_if_write_failed(destination, layer != nullptr);
  return *layer;
}

int create_ogr_field(GDALDataset& dataset, OGRLayer& layer, const QString& destination,
                     const FieldDefinition& field, const QStringList& types_stored_as_text) {
  const QStringList driver_types =
      QString(dataset.GetDriver()->GetMetadataItem(GDAL_DMD_CREATIONFIELDDATATYPES)).split(' ');
  const auto is_supported = [&](OGRFieldType candidate) {
    const QString name = OGRFieldDefn::GetFieldTypeName(candidate);
    return driver_types.contains(name) && !types_stored_as_text.contains(name);
  };
  OGRFieldType type = to_ogr_field_type(field);
  if (type == OFTInteger64 && !is_supported(type)) type = OFTReal;
  if (!is_supported(type)) type = OFTString;

  OGRFieldDefn ogr_field(field.name.toUtf8(), type);
  if (type == OFTInteger && field.type == QMetaType::Bool) ogr_field.SetSubType(OFSTBoolean);
  if (type == OFTString && is_json_type(field.type)) ogr_field.SetSubType(OFSTJSON);
  // The Shapefile driver pads each value to the field width, and widens the field on demand.
  if (field.type == QMetaType::QString && EQUAL(dataset.GetDriverName(), kShapefileDriver)) {
    ogr_field.SetWidth(std::min(field.length, get_file_format(destination).max_text_bytes));
  }
  ogr_field.SetAlternativeName(field.alias.toUtf8());
  compat::set_field_comment(OGRFieldDefn::ToHandle(&ogr_field), field.comment);
  const GdalErrorScope errors;
  errors.throw_if_write_failed(destination, layer.CreateField(&ogr_field) == OGRERR_NONE);
  return layer.GetLayerDefn()->GetFieldCount() - 1;
}

}  // namespace wayfield
