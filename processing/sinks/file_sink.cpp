#include "processing/sinks/file_sink.h"

#include <qgsprocessingfeedback.h>

#include <QRegularExpression>
#include <cmath>
#include <utility>
#include <vector>

#include "processing/sinks/dxf_sink.h"
#include "processing/sinks/feature_annotator.h"
#include "processing/sinks/gpx_sink.h"
#include "processing/sinks/ogr_layer.h"
#include "processing/sinks/ogr_sink.h"
#include "processing/support/qgis_compat.h"
#include "processing/table/wkb.h"

namespace wayfield {
namespace {

/// Prepends the geometry to the attributes: as X, Y, Z and M for points, and otherwise as WKT.
class SpreadsheetSink final : public FeatureSink {
 public:
  SpreadsheetSink(const OutputFile& file, LayerDefinition definition) : annotator_(definition) {
    const auto type = static_cast<compat::WkbType>(definition.geometry_type);
    is_point_layer_ = QgsWkbTypes::flatType(type) == compat::WkbType::Point;
    has_z_ = QgsWkbTypes::hasZ(type) || annotator_.has_elevation_field();
    has_m_ = QgsWkbTypes::hasM(type);
    Schema schema{.fields = {make_text_field("WKT")}, .source_fields = definition.fields};
    FieldNameRules rules;
    if (is_point_layer_) {
      schema.fields = {make_real_field("X"), make_real_field("Y")};
      if (has_z_) schema.fields.push_back(make_real_field("Z"));
      if (has_m_) schema.fields.push_back(make_real_field("M"));
      // GDAL would read a column of this name as the geometry.
      rules.reserved_names << "wkt";
    }
    definition.fields = make_unique_field_names(schema, rules);
    definition.algorithm_field_count += static_cast<int>(schema.fields.size());
    definition.geometry = GeometryKind::none;
    definition.geometry_type = get_wkb_type(GeometryKind::none, false);
    table_sink_ = create_ogr_sink(file, definition);
  }

  void write_feature(const OutputFeature& feature) override {
    OutputFeature row{{}, {}, feature.source_values};
    const QgsGeometry geometry = annotator_.read_geometry(feature);
    if (is_point_layer_) {
      const QgsPoint point = geometry.isEmpty() ? QgsPoint() : geometry.vertexAt(0);
      const auto append_ordinate = [&](double value) {
        row.values << (std::isnan(value) ? QVariant() : QVariant(value));
      };
      append_ordinate(point.x());
      append_ordinate(point.y());
      if (has_z_) append_ordinate(point.z());
      if (has_m_) append_ordinate(point.m());
    } else {
      row.values << (geometry.isNull() ? QVariant() : QVariant(to_iso_wkt(geometry.asWkb())));
    }
    row.values.append(feature.values.constData(), feature.values.size());
    table_sink_->write_feature(row);
  }

  void finish() override { table_sink_->finish(); }

 private:
  /// QGIS 3.22 spells the type as PointZ, which other programs reject.
  static QString to_iso_wkt(const QByteArray& wkb) {
    OGRGeometry* geometry = nullptr;
    OGRGeometryFactory::createFromWkb(wkb.constData(), nullptr, &geometry, wkb.size());
    const OGRGeometryUniquePtr geometry_owner(geometry);
    OGRWktOptions options;
    options.variant = wkbVariantIso;
    return geometry ? QString::fromStdString(geometry->exportToWkt(options)) : QString();
  }

  FeatureAnnotator annotator_;
  bool is_point_layer_;
  bool has_z_;
  bool has_m_;
  std::unique_ptr<FeatureSink> table_sink_;
};

/// Converts features to placemarks on WGS 84, with a name and a description.
class KmlSink final : public FeatureSink {
 public:
  KmlSink(OutputFile file, LayerDefinition definition, const QgsProcessingContext& context)
      : definition_(std::move(definition)),
        annotator_(definition_),
        to_wgs84_(definition_.crs, context) {
    Schema schema{.fields = {make_text_field("Name"), make_text_field("Description")}};
    for (int index = 0; index < std::ssize(definition_.fields); ++index) {
      if (annotator_.is_property_field(index)) continue;
      attribute_indexes_.push_back(index);
      FieldDefinition& field = schema.source_fields.emplace_back(definition_.fields[index]);
      // KML has no 64-bit integer, and a real would round a long one.
      if (field.type == QMetaType::LongLong) field.type = QMetaType::QString;
    }
    LayerDefinition placemarks = definition_;
    placemarks.crs = Crs::from_definition("EPSG:4326");
    placemarks.fields = make_unique_field_names(schema, {});
    if (file.destination.endsWith(".kmz", Qt::CaseInsensitive)) {
      file.staged_path = "/vsizip/{" + file.staged_path + "}/doc.kml";
    }
    placemark_sink_ = create_ogr_sink(file, placemarks);
  }

  void write_feature(const OutputFeature& feature) override {
    const QgsGeometry geometry = to_wgs84_(annotator_.read_xyz_geometry(feature, alterations_));
    OutputFeature placemark{
        geometry.asWkb(),
        {annotator_.get_name(feature), escape_markup(annotator_.get_description(feature))}};
    for (const int index : attribute_indexes_) placemark.values << feature.get_value(index);
    placemark_sink_->write_feature(placemark);
  }

  void finish() override {
    alterations_.report(definition_);
    placemark_sink_->finish();
  }

 private:
  /// A viewer renders a description as HTML.
  QString escape_markup(const QString& description) {
    static const QRegularExpression markup(R"(<|&#?\w+;)");
    if (!description.contains(markup)) return description;
    alterations_.add("description",
                     format_message("HTML was escaped, so that it is shown as text"));
    return description.toHtmlEscaped();
  }

  LayerDefinition definition_;
  FeatureAnnotator annotator_;
  Wgs84Transform to_wgs84_;
  std::vector<int> attribute_indexes_;
  AlterationCounter alterations_;
  std::unique_ptr<FeatureSink> placemark_sink_;
};

}  // namespace

void check_layer_fits_format(const QString& parameter, const FileFormat& format,
                             const LayerDefinition& definition) {
  const bool is_gpx = format.layout == FileLayout::gpx;
  if (definition.geometry == GeometryKind::none) {
    if (!is_gpx && format.layout != FileLayout::dxf) return;
    throw_error(
        "%1 is a table without geometry, which a %2 file cannot store. Write a GeoPackage or a CSV "
        "file.",
        parameter, format.driver);
  }
  if ((is_gpx || format.layout == FileLayout::kml) && !definition.crs.is_georeferenced()) {
    throw_error(
        "%1: a %2 file has latitudes and longitudes, but the input has no CRS. Set ASSUME_CRS, or "
        "georeference the input with wayfield:sitegrid.",
        parameter, format.driver);
  }
}

std::unique_ptr<FeatureSink> create_file_sink(const OutputFile& file,
                                              const LayerDefinition& definition,
                                              const Invocation& invocation) {
  switch (file.format.layout) {
    case FileLayout::spreadsheet:
      if (definition.geometry == GeometryKind::none) break;
      return std::make_unique<SpreadsheetSink>(file, definition);
    case FileLayout::kml:
      return std::make_unique<KmlSink>(file, definition, invocation.context);
    case FileLayout::gpx:
      return create_gpx_sink(file.staged_path, definition, invocation.context);
    case FileLayout::dxf:
      invocation.feedback.pushInfo(format_message(
          "%1 gets the geometry and the labels. A DXF file has no attribute table and no CRS.",
          file.destination));
      return create_dxf_sink(file, definition);
    case FileLayout::features:
      break;
  }
  return create_ogr_sink(file, definition);
}

}  // namespace wayfield
