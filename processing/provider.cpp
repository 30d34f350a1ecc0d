#include "processing/provider.h"

#include <qgsprocessingcontext.h>

#include <QFileInfo>

#include "processing/algorithms/registry.h"
#include "processing/framework/algorithm_adapter.h"
#include "processing/output/destination.h"
#include "processing/sinks/file_format.h"
#include "processing/support/messages.h"

namespace wayfield {

QStringList Provider::supportedOutputVectorLayerExtensions() const {
  return list_layer_extensions();
}

bool Provider::isSupportedOutputValue(const QVariant& value,
                                      const QgsProcessingDestinationParameter* parameter,
                                      QgsProcessingContext& context, QString& error) const {
  const auto* sink = dynamic_cast<const QgsProcessingParameterFeatureSink*>(parameter);
  const QString uri = to_output_definition(value).sink.valueAsString(context.expressionContext());
  if (sink != nullptr && !uri.isEmpty()) {
    error.clear();
    try {
      const QByteArray name = parameter->name().toUtf8();
      if (!parse_destination_uri({name.constData(), "", ""}, uri).layer_name.isEmpty()) return true;
    } catch (const core::Error& parse_error) {
      error = format_error(parse_error);
      return false;
    }
    const QString extension = QFileInfo(uri).suffix();
    if (sink->supportedOutputVectorLayerExtensions().contains(extension, Qt::CaseInsensitive)) {
      return true;
    }
  }
  return QgsProcessingProvider::isSupportedOutputValue(value, parameter, context, error);
}

QString Provider::versionInfo() const { return WAYFIELD_VERSION; }

void Provider::loadAlgorithms() {
  for (AlgorithmDescriptor (*describe)() : kAlgorithms)
    addAlgorithm(new AlgorithmAdapter(describe()));
}

}  // namespace wayfield
