#include "processing/parameters/raster_preloading.h"

#include <gdal.h>
#include <qgsprocessingcontext.h>
#include <qgsprocessingutils.h>
#include <qgsrasterlayer.h>

#include <QFileInfo>
#include <memory>

#include "processing/support/gdal_error_scope.h"

namespace wayfield {
namespace {

/// Sets the provider directly, since setDataSource() also computes the contrast enhancement.
class UnstyledRasterLayer final : public QgsRasterLayer {
 public:
  UnstyledRasterLayer(const QString& path, const QgsProcessingContext& context) {
    mDataSource = path;
    mShouldValidateCrs = false;
    setName(QFileInfo(path).completeBaseName());
    setDataProvider("gdal", {context.transformContext()});
  }
};

}  // namespace

void preload_raster_file(const QString& path, bool is_vector_accepted,
                         QgsProcessingContext& context) {
  if (!QFileInfo(path).isFile() || QgsProcessingUtils::mapLayerFromString(path, context, false)) {
    return;
  }
  // A file that does not open is reported when the run reads its inputs.
  const GdalErrorScope ignored_errors;
  if (is_vector_accepted && GDALIdentifyDriverEx(path.toUtf8(), GDAL_OF_VECTOR, nullptr, nullptr)) {
    return;
  }
  auto layer = std::make_unique<UnstyledRasterLayer>(path, context);
  if (layer->isValid()) context.temporaryLayerStore()->addMapLayer(layer.release());
}

}  // namespace wayfield
