#include "processing/sinks/file_format.h"

#include <gdal.h>

#include <QFileInfo>
#include <QRegularExpression>
#include <stdexcept>
#include <vector>

namespace wayfield {
namespace {

constexpr const char* kNonXmlNamePattern = R"([^\p{L}0-9_.-]|^(?=[0-9.-]))";
constexpr const char* kFormulaPrefixPattern = R"(^\s*[=+\-@])";

/// GDAL's ODS driver writes such a text as a formula.
bool is_open_formula(const QVariant& value) { return value.toString().startsWith("of:="); }

FileFormat make_geojson_format(const QStringList& extensions, const QString& driver) {
  return {.extensions = extensions,
          .driver = driver,
          .has_non_finite_reals = false,
          .has_m = false,
          .layer_options = {"AUTODETECT_JSON_STRINGS=NO"}};
}

FileFormat make_mapinfo_format(const QString& extension) {
  return {.extensions = {extension},
          .driver = "MapInfo File",
          .field_names = {.max_bytes = 31},
          .max_text_bytes = 254,
          .has_time_zones = false,
          .has_z = false,
          .has_m = false};
}

const std::vector<FileFormat>& list_file_formats() {
  static const std::vector<FileFormat> formats{
      // DBF_EOF_CHAR=YES costs a write and a seek per record, so the sink appends the marker once.
      {.extensions = {"shp", "dbf"},
       .driver = kShapefileDriver,
       .field_names = {.max_bytes = 10},
       .types_stored_as_text = {"DateTime"},
       .max_text_bytes = 254,
       .has_non_finite_reals = false,
       .max_abs_real = 1e23,
       .decimal_count = 15,
       .layer_options = {"ENCODING=UTF-8", "2GB_LIMIT=YES", "DBF_EOF_CHAR=NO"}},
      make_geojson_format({"geojson", "json"}, "GeoJSON"),
      // An empty value removes an option. The geometry is in columns already.
      {.extensions = {"csv"},
       .driver = "CSV",
       .layout = FileLayout::spreadsheet,
       .field_names = {.invalid_pattern = kFormulaPrefixPattern},
       .types_stored_as_text = {"IntegerList", "Integer64List", "RealList", "StringList"},
       .is_formula = is_spreadsheet_formula,
       .layer_options = {"GEOMETRY="}},
      {.extensions = {"dxf"}, .driver = "DXF", .layout = FileLayout::dxf},
      {.extensions = {"gpx"},
       .driver = "GPX",
       .layout = FileLayout::gpx,
       .field_names = {.invalid_pattern = kNonXmlNamePattern},
       .is_real_path_required = true},
      // The driver does not escape field names.
      {.extensions = {"kml", "kmz"},
       .driver = "KML",
       .layout = FileLayout::kml,
       .field_names = {.invalid_pattern = R"([<>&"\p{Cc}])"},
       .is_xml = true,
       .has_m = false},
      {.extensions = {"fgb"}, .driver = "FlatGeobuf"},
      {.extensions = {"gml"},
       .driver = "GML",
       .field_names = {.reserved_names = {"gml_id", "geometryproperty"},
                       .invalid_pattern = kNonXmlNamePattern},
       .is_xml = true,
       .has_m = false},
      {.extensions = {"sqlite", "db"},
       .driver = "SQLite",
       .field_names = {.reserved_names = {"ogc_fid", "geometry"}},
       .is_real_path_required = true,
       .layer_options = {"LAUNDER=NO"}},
      {.extensions = {"gdb"},
       .driver = "OpenFileGDB",
       .field_names = {.max_bytes = 64, .reserved_names = {"objectid", "shape"}},
       .types_stored_as_text = {"Time"},
       .has_exact_int64 = false,
       .has_milliseconds = false},
      make_mapinfo_format("tab"),
      make_mapinfo_format("mif"),
      {.extensions = {"xlsx"},
       .driver = "XLSX",
       .layout = FileLayout::spreadsheet,
       .max_text_bytes = 32767,
       .is_xml = true,
       .has_exact_int64 = false,
       .has_non_finite_reals = false,
       .has_time_zones = false,
       .max_feature_count = 1'048'575},
      {.extensions = {"ods"},
       .driver = "ODS",
       .layout = FileLayout::spreadsheet,
       .types_stored_as_text = {"Time", "Binary"},
       .is_xml = true,
       .is_formula = is_open_formula,
       .has_exact_int64 = false,
       .has_non_finite_reals = false,
       .decimal_count = 16,
       .has_time_zones = false,
       .max_feature_count = 1'048'575},
      make_geojson_format({"geojsonl", "geojsons"}, "GeoJSONSeq"),
      {.extensions = {"parquet"}, .driver = "Parquet", .has_m = false},
      {.extensions = {"arrow", "feather"}, .driver = "Arrow", .has_m = false},
      {.extensions = {"nc"},
       .driver = "netCDF",
       .has_exact_int64 = false,
       .has_time_zones = false,
       .has_z = false,
       .has_m = false,
       .is_real_path_required = true},
      {.extensions = {"mbtiles"},
       .driver = "MBTiles",
       .has_z = false,
       .has_m = false,
       .is_real_path_required = true},
      {.extensions = {"jml"}, .driver = "JML", .is_xml = true, .has_m = false},
      {.extensions = {"gmt"}, .driver = "OGR_GMT", .has_m = false},
      {.extensions = {"sql"},
       .driver = "PGDUMP",
       .field_names = {.max_bytes = 63, .reserved_names = {"ogc_fid", "wkb_geometry"}}}};
  return formats;
}

}  // namespace

const QStringList& list_layer_extensions() {
  static const QStringList extensions = [] {
    GDALAllRegister();
    QStringList available_extensions{"gpkg"};
    for (const FileFormat& format : list_file_formats()) {
      if (GDALGetDriverByName(format.driver.toUtf8())) available_extensions << format.extensions;
    }
    return available_extensions;
  }();
  return extensions;
}

const FileFormat& get_file_format(const QString& path) {
  for (const FileFormat& format : list_file_formats()) {
    if (format.extensions.contains(QFileInfo(path).suffix(), Qt::CaseInsensitive)) return format;
  }
  throw std::logic_error("No FileFormat has the extension of " + path.toStdString());
}

QString replace_invalid_xml_characters(QString text) {
  static const QRegularExpression invalid_character(
      R"([\x00-\x08\x0B\x0C\x0E-\x1F\x{FFFE}\x{FFFF}])");
  return text.replace(invalid_character, " ");
}

}  // namespace wayfield
