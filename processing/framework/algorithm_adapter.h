#pragma once

#include <qgsprocessingalgorithm.h>

#include <exception>
#include <memory>
#include <vector>

#include "processing/framework/algorithm_descriptor.h"
#include "processing/input/input_registry.h"
#include "processing/parameters/parameter_values.h"

namespace wayfield {

/// Adapts an AlgorithmDescriptor to QgsProcessingAlgorithm. It throws only QgsProcessingException.
class AlgorithmAdapter final : public QgsProcessingAlgorithm {
 public:
  explicit AlgorithmAdapter(AlgorithmDescriptor descriptor);

  [[nodiscard]] QString name() const override;
  [[nodiscard]] QString displayName() const override;
  [[nodiscard]] QString group() const override;
  [[nodiscard]] QString groupId() const override;
  [[nodiscard]] QStringList tags() const override;
  [[nodiscard]] QString shortHelpString() const override;
  [[nodiscard]] QString shortDescription() const override;
  [[nodiscard]] QIcon icon() const override;
  [[nodiscard]] QString svgIconPath() const override;

 protected:
  [[nodiscard]] QgsProcessingAlgorithm* createInstance() const override;
  void initAlgorithm(const QVariantMap& configuration) override;
  bool prepareAlgorithm(const QVariantMap& parameters, QgsProcessingContext& context,
                        QgsProcessingFeedback* feedback) override;
  QVariantMap processAlgorithm(const QVariantMap& parameters, QgsProcessingContext& context,
                               QgsProcessingFeedback* feedback) override;

 private:
  [[nodiscard]] FieldDefinition make_parcel_id_field(const ParameterValues& values) const;

  AlgorithmDescriptor descriptor_;
  std::vector<Parameter> parameters_;  ///< Including the common parameters.
  std::vector<ProblemType> problems_;  ///< Including the common problem types.
  std::unique_ptr<InputRegistry> inputs_;
  /// Rethrown by processAlgorithm(), since processing.run does not tell a script why preparing
  /// failed.
  std::exception_ptr prepare_error_;
};

}  // namespace wayfield
