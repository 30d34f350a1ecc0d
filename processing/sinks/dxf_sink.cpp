#include "processing/sinks/dxf_sink.h"

#include <QFile>
#include <QRegularExpression>
#include <QTemporaryFile>
#include <cmath>
#include <utility>
#include <vector>

#include "processing/sinks/feature_annotator.h"
#include "processing/sinks/ogr_layer.h"
#include "processing/support/gdal_error_scope.h"

namespace wayfield {
namespace {

constexpr double kLabelHeightMeters = 1;
constexpr double kPointSizeMeters = 0.5;

/// Returns the value of $INSUNITS for the unit of `crs`, or 0 if DXF has no such unit.
int get_insertion_units(const Crs& crs) {
  for (const auto& [meters_per_unit, code] :
       {std::pair{1.0, 6}, std::pair{kMetersPerFoot, 2}, std::pair{kMetersPerUsFoot, 21},
        std::pair{0.01, 5}, std::pair{0.001, 4}, std::pair{0.0254, 1}}) {
    if (std::abs(crs.meters_per_unit() / meters_per_unit - 1) < 1e-9) return code;
  }
  return 0;
}

/// Returns GDAL's header template with the unit of `crs`, since the template declares inches. It
/// also shows points as crosses, and names the writer until another program saves the drawing.
QByteArray build_dxf_header(const Crs& crs) {
  QFile template_file(QString::fromUtf8(CPLFindFile("gdal", "header.dxf")));
  if (!template_file.open(QIODevice::ReadOnly | QIODevice::Text)) {
    throw_error("Cannot read GDAL's DXF template header.dxf. Check the variable GDAL_DATA.");
  }
  QString header = QString::fromLatin1(template_file.readAll());
  const auto set_variable = [&](const QString& name, double value) {
    header.replace(QRegularExpression(R"(\$)" + name + R"(\n.*\n\K.*)"), QString::number(value));
  };
  set_variable("INSUNITS", get_insertion_units(crs));
  set_variable("PDMODE", 3);
  set_variable("PDSIZE", kPointSizeMeters / crs.meters_per_unit());
  header.replace("$EXTMIN", QString("$LASTSAVEDBY\n  1\n%1\n  9\n$EXTMIN").arg(kWriterName));
  return header.toLatin1();
}

/// Returns a point for a single vertex, and a ring, which DXF flags as closed, for a closed line.
OGRGeometry* create_entity_geometry(const QgsPointSequence& vertices) {
  const auto to_ogr_point = [](const QgsPoint& vertex) {
    return vertex.is3D() ? OGRPoint(vertex.x(), vertex.y(), vertex.z())
                         : OGRPoint(vertex.x(), vertex.y());
  };
  if (vertices.size() == 1) return new OGRPoint(to_ogr_point(vertices.front()));
  const OGRPoint first_point = to_ogr_point(vertices.front());
  const OGRPoint last_point = to_ogr_point(vertices.back());
  const bool is_closed = vertices.size() > 3 && first_point.Equals(&last_point);
  OGRLineString* line = is_closed ? new OGRLinearRing : new OGRLineString;
  for (int index = 0; index < vertices.size() - (is_closed ? 1 : 0); ++index) {
    const OGRPoint point = to_ogr_point(vertices[index]);
    line->addPoint(&point);
  }
  return line;
}

class DxfSink final : public FeatureSink {
 public:
  DxfSink(const OutputFile& file, LayerDefinition definition)
      : destination_(file.destination),
        definition_(std::move(definition)),
        annotator_(definition_),
        kind_indexes_(find_field_indexes(definition_, FieldOrigin::algorithm, {"kind"})) {
    // A transformed drawing, which has only copied fields, keeps its CAD layers.
    if (definition_.algorithm_field_count == 0) {
      cad_layer_indexes_ = find_field_indexes(definition_, FieldOrigin::input, {"layer"});
    }
    const QByteArray header = build_dxf_header(definition_.crs);
    if (!header_file_.open() || header_file_.write(header) < 0 || !header_file_.flush()) {
      throw_error("Cannot write %1. %2", destination_, header_file_.errorString());
    }
    dataset_ = create_ogr_dataset(file.format.driver, file.staged_path, destination_,
                                  {"HEADER=" + header_file_.fileName()});
    layer_ = dataset_->CreateLayer("entities");
  }

  void write_feature(const OutputFeature& feature) override {
    const QgsGeometry geometry = annotator_.read_xyz_geometry(feature, alterations_);
    if (geometry.isNull()) {
      return alterations_.add_geometry(format_message("a feature without geometry was omitted"));
    }
    const QByteArray source_layer = encode_source_layer(feature);
    QByteArray cad_layer = source_layer.isEmpty() ? definition_.name.toLatin1() : source_layer;
    const QByteArray label_layer = source_layer.isEmpty() ? cad_layer + "_labels" : source_layer;
    for (const int index : kind_indexes_) {
      cad_layer += '_' + feature.get_value(index).toString().toLatin1();
    }
    const QVector<QgsPointSequence> sequences = list_vertex_sequences(geometry);
    for (const QgsPointSequence& vertices : sequences) write_entity(vertices, cad_layer);

    // Consecutive lines or polygons of one name, such as the triangles of a parcel, share a label.
    const QString name = annotator_.get_name(feature);
    const bool is_repeated = std::exchange(previous_name_, name) == name;
    if (name.isEmpty() || (is_repeated && sequences.front().size() > 1)) return;
    QgsPoint anchor = sequences.front().front();
    if (sequences.front().size() > 1) {
      if (const QgsGeometry interior = geometry.pointOnSurface(); !interior.isEmpty()) {
        anchor.setX(interior.asPoint().x());
        anchor.setY(interior.asPoint().y());
      }
    }
    write_entity({anchor}, label_layer, format_label_style(name));
  }

  void finish() override {
    alterations_.report(definition_);
    const GdalErrorScope errors;
    dataset_.reset();
    errors.throw_if_write_failed(destination_);
  }

 private:
  /// Returns the CAD layer that `feature` came from, in the code page of the drawing, or an empty
  /// array.
  QByteArray encode_source_layer(const OutputFeature& feature) {
    if (cad_layer_indexes_.empty()) return {};
    constexpr int kMaxLayerNameLength = 200;
    const QString name = to_text(feature.get_value(cad_layer_indexes_.front()));
    QString valid_name;
    for (const QChar character : name) {
      if (character.unicode() > 0xFF) {
        valid_name += "U+" + QString::number(character.unicode(), 16).toUpper();
      } else {
        const bool is_valid =
            character.isPrint() && !QString(R"(<>/\":;?*|=',`)").contains(character);
        valid_name += is_valid ? character : QChar('_');
      }
    }
    valid_name.truncate(kMaxLayerNameLength);
    if (valid_name != name) {
      alterations_.add("Layer", format_message("the name is not valid for a CAD layer"));
    }
    return valid_name.toLatin1();
  }

  /// Returns the OGR style that draws `text` literally. GDAL escapes backslashes, carets and line
  /// breaks for MTEXT, but not its other control codes.
  QString format_label_style(const QString& text) {
    static const QRegularExpression unencodable(R"([^\n\x20-\x7E\xA0-\x{FFFD}])");
    static const QRegularExpression control_percent(R"(%(?=[%<]))");
    QString label = text;
    label.replace('{', '(').replace('}', ')').replace(unencodable, " ");
    if (label != text) {
      alterations_.add("label", format_message("braces became parentheses, or a character that "
                                               "DXF cannot store became a space"));
    }
    // An empty group is invisible, and interrupts a code such as %%d or the field code %<.
    label.replace(control_percent, "%{}").replace('\\', R"(\\)").replace('"', R"(\")");
    return QString(R"(LABEL(t:"%1",s:%2g,p:1))")
        .arg(label,
             QString::number(kLabelHeightMeters / definition_.crs.meters_per_unit(), 'f', 9));
  }

  void write_entity(const QgsPointSequence& vertices, const QByteArray& cad_layer,
                    const QString& style = {}) {
    const GdalErrorScope errors;
    OGRFeature entity(layer_->GetLayerDefn());
    entity.SetField("Layer", cad_layer.constData());
    entity.SetGeometryDirectly(create_entity_geometry(vertices));
    if (!style.isEmpty()) entity.SetStyleString(style.toUtf8().constData());
    errors.throw_if_write_failed(destination_, layer_->CreateFeature(&entity) == OGRERR_NONE);
  }

  QString destination_;
  LayerDefinition definition_;
  FeatureAnnotator annotator_;
  std::vector<int> kind_indexes_;       ///< Empty, or the index of the field `kind`.
  std::vector<int> cad_layer_indexes_;  ///< Empty, or the index of the field `Layer`.
  QTemporaryFile header_file_;          ///< GDAL reads it until `dataset_` is closed.
  GDALDatasetUniquePtr dataset_;
  OGRLayer* layer_ = nullptr;
  QString previous_name_;
  AlterationCounter alterations_;
};

}  // namespace

std::unique_ptr<FeatureSink> create_dxf_sink(const OutputFile& file,
                                             const LayerDefinition& definition) {
  return std::make_unique<DxfSink>(file, definition);
}

}  // namespace wayfield
