#pragma once

#include <qgsprocessingprovider.h>

namespace wayfield {

class Provider final : public QgsProcessingProvider {
 public:
  static constexpr const char* kId = "wayfield";

  [[nodiscard]] QString id() const override { return kId; }
  [[nodiscard]] QString name() const override { return "Wayfield"; }
  [[nodiscard]] QString versionInfo() const override;
  [[nodiscard]] QString svgIconPath() const override { return ":/wayfield/icons/wayfield.svg"; }
  [[nodiscard]] QIcon icon() const override { return QIcon(svgIconPath()); }

  [[nodiscard]] QStringList supportedOutputVectorLayerExtensions() const override;

  /// Also accepts `plan.gpkg|layername=soil`, and each extension that the output's definition
  /// lists.
  [[nodiscard]] bool isSupportedOutputValue(const QVariant& value,
                                            const QgsProcessingDestinationParameter* parameter,
                                            QgsProcessingContext& context,
                                            QString& error) const override;

 protected:
  void loadAlgorithms() override;
};

}  // namespace wayfield
