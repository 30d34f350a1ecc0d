#include "processing/output/layer_loading.h"

#include <qgsmaplayer.h>
#include <qgsprocessingcontext.h>
#include <qgsprocessingparameters.h>
#include <qgsproject.h>

#include <QDomDocument>
#include <QFile>
#include <algorithm>
#include <utility>

#include "processing/crs/pixel_crs.h"
#include "processing/output/destination.h"
#include "processing/output/raster_style.h"
#include "processing/support/messages.h"

namespace wayfield {
namespace {

/// An image without georeferencing is drawn in the coordinates of the project, so a layer in a
/// pixel CRS overlays it only if the project has that CRS. A project with georeferenced layers
/// keeps its own.
void adopt_pixel_crs(const QgsMapLayer& layer, QgsProject& project) {
  const auto is_georeferenced = [](const QgsMapLayer* other) {
    const Crs crs(other->crs());
    return crs.is_georeferenced() && !is_pixel_crs(crs);
  };
  if (is_pixel_crs(Crs(layer.crs())) &&
      std::ranges::none_of(project.mapLayers(), is_georeferenced)) {
    project.setCrs(layer.crs());
    // WGS 84 by its code: QGIS 3.22 mismeasures on an ellipsoid that is given by its axes.
    project.setEllipsoid("EPSG:7030");
  }
}

class StylePostProcessor final : public QgsProcessingLayerPostProcessorInterface {
 public:
  explicit StylePostProcessor(QString style_qml) : style_qml_(std::move(style_qml)) {}

  void postProcessLayer(QgsMapLayer* layer, QgsProcessingContext& context,
                        QgsProcessingFeedback* /*feedback*/) override {
    QDomDocument document;
    QString error;
    if (document.setContent(fit_raster_style(style_qml_, layer->source())) &&
        layer->importNamedStyle(document, error)) {
      layer->triggerRepaint();
    }
    if (context.project() != nullptr) adopt_pixel_crs(*layer, *context.project());
  }

 private:
  QString style_qml_;
};

}  // namespace

QString read_style_qml(const QString& style_name) {
  QFile file(":/wayfield/styles/" + style_name + ".qml");
  return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

void load_layer_on_completion(const Invocation& invocation, const ParameterInfo& output,
                              const QString& uri, const QString& style_qml) {
  const QgsProcessingOutputLayerDefinition definition = get_output_definition(invocation, output);
  if (definition.destinationProject == nullptr) return;
  QgsProcessingContext& context = invocation.context;
  if (!context.willLoadLayerOnCompletion(uri)) {
    const QString layer_name = definition.destinationName.isEmpty() ? format_message(output.title)
                                                                    : definition.destinationName;
    context.addLayerToLoadOnCompletion(uri,
                                       {layer_name, definition.destinationProject, output.name});
  }
  if (!style_qml.isEmpty()) {
    context.layerToLoadOnCompletionDetails(uri).setPostProcessor(new StylePostProcessor(style_qml));
  }
}

}  // namespace wayfield
