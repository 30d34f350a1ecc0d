#include "processing/framework/algorithm_adapter.h"

#include <qgsexception.h>
#include <qgsprocessingfeedback.h>
#include <qgsprocessingoutputs.h>

#include <algorithm>
#include <new>
#include <utility>

#include "processing/framework/run_context.h"
#include "processing/parameters/common_parameters.h"
#include "processing/parameters/qgis_definitions.h"
#include "processing/parameters/unit_parameter.h"

namespace wayfield {
namespace {

/// Calls `work`, and converts its exceptions to QgsProcessingException, the only type that QGIS
/// catches.
template <class Work>
auto translate_exceptions(const QgsProcessingAlgorithm& algorithm, const QVariantMap& parameters,
                          QgsProcessingContext& context, QgsProcessingFeedback* feedback,
                          Work work) {
  QgsProcessingFeedback null_feedback(false);
  const Invocation invocation{algorithm, parameters, context, feedback ? *feedback : null_feedback};
  QString cause;
  try {
    return work(invocation);
  } catch (const std::bad_alloc&) {
    cause = format_message("There is not enough memory for this job. Split it into smaller ones.");
  } catch (const core::Error& error) {
    cause = format_error(error);
  } catch (const std::exception& error) {
    cause = error.what();
  } catch (const QgsException& error) {
    cause = error.what();
  }
  // Cancellation can surface as an error of the operation that it interrupted.
  if (invocation.feedback.isCanceled()) cause = format_message("Cancelled. No file was changed.");
  throw QgsProcessingException(cause);
}

}  // namespace

AlgorithmAdapter::AlgorithmAdapter(AlgorithmDescriptor descriptor)
    : descriptor_(std::move(descriptor)),
      parameters_(descriptor_.parameters),
      problems_(descriptor_.problems) {
  std::vector<Parameter> crs_parameters{kSiteGrid};
  if (!descriptor_.resolves_own_crs) {
    EnumDefinition unit = kUnit;
    unit.info.is_advanced = true;
    crs_parameters = {kAssumeCrs, kSiteGrid, unit};
  }
  parameters_.insert(std::ranges::find_if(parameters_, is_destination), crs_parameters.begin(),
                     crs_parameters.end());
  parameters_.emplace_back(kReportTable);
  problems_.insert(problems_.end(), {kSkipped, kRepaired, kAltered});
}

QString AlgorithmAdapter::name() const { return descriptor_.id; }
QString AlgorithmAdapter::displayName() const { return format_message(descriptor_.title); }
QString AlgorithmAdapter::group() const { return format_message(descriptor_.group.title); }
QString AlgorithmAdapter::groupId() const { return descriptor_.group.id; }
QStringList AlgorithmAdapter::tags() const { return format_message(descriptor_.tags).split(','); }
QString AlgorithmAdapter::shortHelpString() const { return format_message(descriptor_.help); }
QString AlgorithmAdapter::shortDescription() const { return shortHelpString().section('\n', 0, 0); }
QIcon AlgorithmAdapter::icon() const { return QIcon(svgIconPath()); }
QString AlgorithmAdapter::svgIconPath() const { return ":/wayfield/icons/" + groupId() + ".svg"; }

QgsProcessingAlgorithm* AlgorithmAdapter::createInstance() const {
  return new AlgorithmAdapter(descriptor_);
}

void AlgorithmAdapter::initAlgorithm(const QVariantMap& /*configuration*/) {
  for (const Parameter& parameter : parameters_) {
    addParameter(create_parameter_definition(parameter).release());
    for (auto& result : create_extra_outputs(parameter)) addOutput(result.release());
  }
  for (const StringOutput& output : descriptor_.string_outputs) {
    addOutput(new QgsProcessingOutputString(output.name, format_message(output.title)));
  }
  std::vector<NumberOutput> numeric_outputs = descriptor_.numeric_outputs;
  for (const ProblemType& problem : problems_) numeric_outputs.push_back(problem.count_output);
  for (const NumberOutput& output : numeric_outputs) {
    addOutput(new QgsProcessingOutputNumber(output.name, format_message(output.title)));
  }
}

bool AlgorithmAdapter::prepareAlgorithm(const QVariantMap& parameters,
                                        QgsProcessingContext& context,
                                        QgsProcessingFeedback* feedback) {
  try {
    translate_exceptions(*this, parameters, context, feedback, [&](const Invocation& invocation) {
      for (const Parameter& parameter : parameters_)
        ParameterValues(invocation).validate(parameter);
      inputs_ = std::make_unique<InputRegistry>(invocation, parameters_);
    });
  } catch (const QgsProcessingException&) {
    prepare_error_ = std::current_exception();
  }
  return true;
}

FieldDefinition AlgorithmAdapter::make_parcel_id_field(const ParameterValues& values) const {
  const QString name = "parcel_id";
  for (const Parameter& parameter : parameters_) {
    const auto* field = std::get_if<FieldParameter>(&parameter);
    if (field == nullptr ||
        QString(field->info.name) != make_id_field_parameter(kParcels).info.name)
      continue;
    if (const VectorSource* parcels = inputs_->find_vector_source(field->layer)) {
      return parcels->make_id_field(name, values.get_string(field->info));
    }
  }
  // The parcel ids of an imported file are text.
  return {name, descriptor_.resolves_own_crs ? QMetaType::QString : QMetaType::LongLong};
}

QVariantMap AlgorithmAdapter::processAlgorithm(const QVariantMap& parameters,
                                               QgsProcessingContext& context,
                                               QgsProcessingFeedback* feedback) {
  if (prepare_error_) std::rethrow_exception(prepare_error_);
  return translate_exceptions(*this, parameters, context, feedback,
                              [&](const Invocation& invocation) {
                                RunContext run(invocation, *inputs_, problems_, descriptor_.stages,
                                               make_parcel_id_field(ParameterValues(invocation)));
                                if (!descriptor_.resolves_own_crs) run.reader().resolve_main_crs();
                                descriptor_.execute(run);
                                return run.finish();
                              });
}

}  // namespace wayfield
