#include "processing/sinks/gpx_sink.h"

#include <QFile>
#include <QFileInfo>
#include <QXmlStreamWriter>
#include <algorithm>
#include <utility>
#include <vector>

#include "processing/sinks/feature_annotator.h"
#include "processing/sinks/file_format.h"

namespace wayfield {
namespace {

constexpr const char* kOgrNamespace = "http://osgeo.org/gdal";

class GpxSink final : public FeatureSink {
 public:
  GpxSink(const QString& path, LayerDefinition definition, const QgsProcessingContext& context)
      : definition_(std::move(definition)),
        annotator_(definition_),
        to_wgs84_(definition_.crs, context),
        symbol_indexes_(find_field_indexes(definition_, FieldOrigin::algorithm, {"sym"})),
        file_(path) {
    throw_if_failed(file_.open(QIODevice::WriteOnly));
    xml_.setAutoFormatting(true);
    xml_.writeStartDocument();
    xml_.writeStartElement("gpx");
    xml_.writeDefaultNamespace("http://www.topografix.com/GPX/1/1");
    xml_.writeNamespace(kOgrNamespace, "ogr");
    xml_.writeAttribute("version", "1.1");
    xml_.writeAttribute("creator", kWriterName);
  }

  void write_feature(const OutputFeature& feature) override {
    Track track{feature, ++feature_count_};
    const QgsGeometry geometry = to_wgs84_(annotator_.read_xyz_geometry(feature, alterations_));
    if (geometry.isNull()) {
      alterations_.add_geometry(format_message("a feature without geometry was omitted"));
    }
    for (const QgsPointSequence& vertices : list_vertex_sequences(geometry)) {
      if (vertices.size() > 1) {
        track.segments << vertices;
        continue;
      }
      start_point_element("wpt", vertices.front());
      write_properties(feature, feature_count_);
      xml_.writeEndElement();
    }
    if (!track.segments.isEmpty()) {
      // GPX requires every waypoint to precede the tracks.
      if (definition_.geometry == GeometryKind::any) {
        deferred_tracks_.push_back(std::move(track));
      } else {
        write_track(track);
      }
    }
    throw_if_failed(!xml_.hasError());
  }

  void finish() override {
    for (const Track& track : deferred_tracks_) write_track(track);
    xml_.writeEndDocument();
    throw_if_failed(!xml_.hasError() && file_.flush());
    file_.close();
    throw_if_failed(file_.error() == QFile::NoError);
    alterations_.report(definition_);
  }

 private:
  struct Track {
    OutputFeature feature;
    qint64 feature_number;
    QVector<QgsPointSequence> segments = {};
  };

  void throw_if_failed(bool succeeded) const {
    if (succeeded) return;
    throw_error("Cannot write %1. %2", QFileInfo(file_).fileName(), file_.errorString());
  }

  void start_point_element(const char* element_name, const QgsPoint& point) {
    constexpr int kDegreeDecimalCount = 9;  // About 0.1 mm.
    constexpr int kMeterDecimalCount = 4;
    xml_.writeStartElement(element_name);
    xml_.writeAttribute("lat", QString::number(point.y(), 'f', kDegreeDecimalCount));
    xml_.writeAttribute("lon", QString::number(point.x(), 'f', kDegreeDecimalCount));
    if (point.is3D()) {
      xml_.writeTextElement("ele", QString::number(point.z(), 'f', kMeterDecimalCount));
    }
  }

  QString make_valid_text(const QString& field_name, const QString& text) {
    QString valid_text = replace_invalid_xml_characters(text);
    if (valid_text != text) {
      alterations_.add(field_name, format_message("a control character became a space"));
    }
    return valid_text;
  }

  /// A receiver needs a name, so a feature that has none is named `feature_number`.
  void write_properties(const OutputFeature& feature, qint64 feature_number) {
    const QString name = annotator_.get_name(feature);
    xml_.writeTextElement(
        "name", name.isEmpty() ? QString::number(feature_number) : make_valid_text("name", name));
    if (const QString description = annotator_.get_description(feature); !description.isEmpty()) {
      xml_.writeTextElement("desc", make_valid_text("description", description));
    }
    for (const int index : symbol_indexes_) {
      const QString symbol = feature.get_value(index).toString();
      if (!symbol.isEmpty()) xml_.writeTextElement("sym", symbol);
    }
    bool has_extensions = false;
    for (int index = 0; index < std::ssize(definition_.fields); ++index) {
      const QVariant& value = feature.get_value(index);
      if (value.isNull() || annotator_.is_property_field(index) ||
          std::ranges::contains(symbol_indexes_, index))
        continue;
      if (!std::exchange(has_extensions, true)) xml_.writeStartElement("extensions");
      const QString& field_name = definition_.fields[index].name;
      xml_.writeTextElement(kOgrNamespace, field_name, make_valid_text(field_name, to_text(value)));
    }
    if (has_extensions) xml_.writeEndElement();
  }

  void write_track(const Track& track) {
    xml_.writeStartElement("trk");
    write_properties(track.feature, track.feature_number);
    for (const QgsPointSequence& segment : track.segments) {
      xml_.writeStartElement("trkseg");
      for (const QgsPoint& vertex : segment) {
        start_point_element("trkpt", vertex);
        xml_.writeEndElement();
      }
      xml_.writeEndElement();
    }
    xml_.writeEndElement();
  }

  LayerDefinition definition_;
  FeatureAnnotator annotator_;
  Wgs84Transform to_wgs84_;
  std::vector<int> symbol_indexes_;  ///< Empty, or the index of the field `sym`.
  QFile file_;
  QXmlStreamWriter xml_{&file_};
  std::vector<Track> deferred_tracks_;
  qint64 feature_count_ = 0;
  AlterationCounter alterations_;
};

}  // namespace

std::unique_ptr<FeatureSink> create_gpx_sink(const QString& path, const LayerDefinition& definition,
                                             const QgsProcessingContext& context) {
  return std::make_unique<GpxSink>(path, definition, context);
}

}  // namespace wayfield
