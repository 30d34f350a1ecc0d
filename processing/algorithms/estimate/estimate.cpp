// The `estimate` algorithm: means, totals and confidence intervals from sample results.
#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "core/geometry/convex_hull.h"
#include "processing/algorithms/estimate/measurement.h"
#include "processing/algorithms/estimate/parameters.h"
#include "processing/algorithms/estimate/parcel_estimator.h"
#include "processing/algorithms/estimate/surface.h"
#include "processing/algorithms/import/table_input.h"
#include "processing/algorithms/registry.h"
#include "processing/output/graduated_style.h"
#include "processing/table/wkb.h"

namespace wayfield::estimate {
namespace {

constexpr Stage kEstimateParcelsStage{TR_NOOP("Estimating each parcel"), 8};
constexpr Stage kCombineParcelsStage{TR_NOOP("Estimating all parcels together"), 1};

/// The values of one output row. Those that cannot be estimated are NULL.
struct EstimateValues {
  QVariant mean;
  QVariant standard_error;
  QVariant lower_limit;
  QVariant upper_limit;
  QVariant total;

  EstimateValues(const AreaEstimate& area, double confidence) {
    if (!area.estimate) return;
    mean = area.estimate->mean;
    total = area.estimate->mean * area.area_m2;
    if (!area.estimate->error) return;
    const double margin = core::compute_margin_of_error(*area.estimate->error, confidence);
    standard_error = std::sqrt(area.estimate->error->variance);
    lower_limit = area.estimate->mean - margin;
    upper_limit = area.estimate->mean + margin;
  }
};

std::vector<FieldDefinition> make_estimate_fields() {
  return {make_text_field("variable"),
          {"count", QMetaType::LongLong},
          make_real_field("mean"),
          make_real_field("std_error"),
          make_real_field("ci_low"),
          make_real_field("ci_high"),
          make_real_field("total"),
          make_real_field("area_m2"),
          {"nondetects", QMetaType::LongLong},
          make_text_field("weighting"),
          make_real_field("weight_m2")};
}

QVariant format_weighting(const AreaEstimate& area) {
  if (!area.estimate) return {};
  if (!area.weighting) return "mixed";
  return kWeighting
      .options[std::ranges::find(kWeighting.values, *area.weighting) - kWeighting.values.begin()];
}

Parcel create_hull_parcel(const SampleTable& samples) {
  Parcel parcel;
  parcel.geometry.polygons = {{{core::convex_hull(samples.points().points())}}};
  if (parcel.polygons()[0].shell().size() < 3) {
    throw_error("PARCELS is required, because the points of INPUT enclose no area.");
  }
  return parcel;
}

class EstimateRun {
 public:
  explicit EstimateRun(RunContext& run)
      : run_(run),
        confidence_(*run.parameters().get_number(kConfidence)),
        parcel_reader_(create_parcel_reader()),
        parcel_output_(run.open_output(kEstimates, make_parcel_schema())),
        overall_output_(run.open_output(kOverallEstimates, {.fields = make_estimate_fields()})),
        surface_output_(run, kSurface),
        samples_(run),
        estimator_(run, samples_) {}

  void execute() {
    if (samples_.points().size() == 0) {
      if (surface_output_) throw_error("INPUT has no points to interpolate SURFACE from.");
      return;
    }
    estimate_parcels();
    if (parcels_.empty()) run_.throw_if_features_failed();
    estimator_.report_outside_points(run_);
    log_weighting();
    std::vector<StyledVariable> styled_variables;
    for (std::size_t index = 0; index < samples_.variables().size(); ++index) {
      styled_variables.push_back({samples_.variables()[index].name, {}});
      std::vector<const AreaEstimate*> estimates;
      for (const auto& [parcel_index, parcel] : parcels_) {
        const AreaEstimate& area = parcel.variables[index];
        estimates.push_back(&area);
        if (area.estimate) styled_variables.back().values.push_back(area.estimate->mean);
      }
      write_overall_estimate(index, estimates);
    }
    run_.set_style(parcel_output_, make_graduated_style(kEstimates.style_name, "mean", "variable",
                                                        std::move(styled_variables)));
    if (!surface_output_) return;
    std::vector<core::MultiPolygon> areas;
    areas.reserve(parcels_.size());
    for (auto& [parcel_index, parcel] : parcels_) areas.push_back(std::move(parcel.polygons));
    write_surface(run_, surface_output_, samples_, areas);
  }

 private:
  [[nodiscard]] std::unique_ptr<ParcelReader> create_parcel_reader() const {
    const VectorSource* source = run_.inputs().find_vector_source(kEstimatedParcels);
    if (source == nullptr) {
      if (run_.parameters().is_set(kSampleParcelField.info)) {
        throw_error("PARCEL_FIELD requires PARCELS.");
      }
      return nullptr;
    }
    return std::make_unique<ParcelReader>(
        run_, *source,
        FeatureRequest{.read_attributes = run_.parameters().get_bool(kCopyAttributes)});
  }

  [[nodiscard]] Schema make_parcel_schema() const {
    Schema schema{.fields = {run_.parcel_id_field()}};
    schema.fields.append_range(make_estimate_fields());
    if (parcel_reader_) schema.source_fields = parcel_reader_->get_fields();
    return schema;
  }

  [[nodiscard]] double sum_design_weights(const AreaEstimate& area) const {
    double sum = 0;
    for (const std::size_t index : area.point_indices) sum += samples_.design_weights()[index];
    return sum;
  }

  /// Appends the values of make_estimate_fields() to `feature`.
  void append_values(std::size_t variable_index, const AreaEstimate& area,
                     OutputFeature& feature) const {
    const Variable& variable = samples_.variables()[variable_index];
    const EstimateValues values(area, confidence_);
    const qint64 non_detect_count = std::ranges::count_if(
        area.point_indices, [&](std::size_t index) { return variable.is_non_detect[index]; });
    feature.values << variable.name << static_cast<qint64>(area.point_indices.size()) << values.mean
                   << values.standard_error << values.lower_limit << values.upper_limit
                   << values.total << area.area_m2 << non_detect_count << format_weighting(area)
                   << (area.weighting == Weighting::design ? sum_design_weights(area) : QVariant());
  }

  /// Fills `parcels_`, and writes OUTPUT.
  void estimate_parcels() {
    std::mutex mutex;
    const auto estimate_parcel = [&](std::size_t index, const Parcel& parcel, JobContext& job) {
      ParcelEstimates estimates = estimator_.estimate_parcel(parcel, job);
      if (estimates.polygons.empty()) return;
      const QByteArray wkb = encode_polygon(estimates.polygons);
      for (std::size_t i = 0; i < estimates.variables.size(); ++i) {
        OutputFeature feature{wkb, {parcel.id}, parcel.attributes};
        append_values(i, estimates.variables[i], feature);
        job.add_feature(parcel_output_, std::move(feature));
      }
      if (!surface_output_) estimates.polygons.clear();
      const std::scoped_lock lock(mutex);
      parcels_.emplace(index, std::move(estimates));
    };
    if (parcel_reader_) {
      parcel_reader_->for_each_indexed_parcel(
          kEstimateParcelsStage, [&](std::size_t index, const ParcelPtr& parcel, JobContext& job) {
            estimate_parcel(index, *parcel, job);
          });
    } else {
      run_.log_info(format_message(
          "PARCELS is not set, so the estimates are for the convex hull of the points."));
      run_.run_job(kEstimateParcelsStage,
                   [&](JobContext& job) { estimate_parcel(0, create_hull_parcel(samples_), job); });
    }
  }

  void log_weighting() const {
    std::map<Weighting, std::size_t> parcel_counts;
    for (const auto& [parcel_index, parcel] : parcels_) {
      const auto area = std::ranges::find_if(
          parcel.variables, [](const AreaEstimate& item) { return item.weighting.has_value(); });
      if (area != parcel.variables.end()) ++parcel_counts[*area->weighting];
    }
    if (parcel_counts.empty()) run_.throw_if_features_failed();
    for (const auto& [weighting, count] : parcel_counts) {
      const char* const pattern =
          weighting == Weighting::design
              ? TR_NOOP("%1 parcel(s) use the design weights of their points.")
          : weighting == Weighting::voronoi
              ? TR_NOOP(
                    "%1 parcel(s) use Voronoi weights, the area nearest to each point, instead "
                    "of design weights.")
              : TR_NOOP("%1 parcel(s) use equal weights, as for a simple random sample.");
      run_.log_info(format_message(pattern, count));
    }
  }

  void write_overall_estimate(std::size_t variable_index,
                              const std::vector<const AreaEstimate*>& parcel_estimates) {
    const AreaEstimate overall = run_.run_in_background(
        kCombineParcelsStage, [&](const core::CancellationToken& cancellation) {
          return estimator_.combine_parcels(parcel_estimates, variable_index, cancellation);
        });
    if (overall_output_) {
      OutputFeature feature;
      append_values(variable_index, overall, feature);
      run_.write_feature(overall_output_, std::move(feature));
    }
    const EstimateValues values(overall, confidence_);
    if (variable_index == 0) {
      run_.set_result(kMean, values.mean);
      run_.set_result(kStandardError, values.standard_error);
      run_.set_result(kLowerLimit, values.lower_limit);
      run_.set_result(kUpperLimit, values.upper_limit);
      run_.set_result(kOverallTotal, values.total);
    }
    if (!overall.estimate) return;
    const auto format_number = [](const QVariant& value) {
      return QString::number(value.toDouble(), 'g', 6);
    };
    QString text =
        format_message("%1 in all sampled parcels: mean %2, from %3 point(s) in %4 m².",
                       samples_.variables()[variable_index].name, format_number(values.mean),
                       overall.point_indices.size(), format_rounded(overall.area_m2));
    if (overall.estimate->error) {
      text += ' ' + format_message("Standard error %1; %2% confidence interval %3 to %4.",
                                   format_number(values.standard_error), 100 * confidence_,
                                   format_number(values.lower_limit),
                                   format_number(values.upper_limit));
    }
    run_.log_info(text);
  }

  RunContext& run_;
  double confidence_;
  std::unique_ptr<ParcelReader> parcel_reader_;  ///< Null without PARCELS.
  OutputHandle parcel_output_;
  OutputHandle overall_output_;
  SurfaceOutput surface_output_;
  SampleTable samples_;
  ParcelEstimator estimator_;
  std::map<std::size_t, ParcelEstimates> parcels_;  ///< By their index in the layer.
};

}  // namespace
}  // namespace wayfield::estimate

wayfield::AlgorithmDescriptor wayfield::describe_estimate() {
  using namespace estimate;
  return {
      .id = "estimate",
      .title = TR_NOOP("Estimate from samples"),
      .group = kPointsGroup,
      .tags = TR_NOOP("estimate,mean,total,confidence interval,standard error,soil,lab,results,"
                      "non-detect,spsurvey,grts,natural neighbor,sibson,interpolation"),
      .help = TR_NOOP(
          "Estimates the mean and total of sampled variables in each parcel and overall, with "
          "confidence intervals.\n"
          "The values are fields of the points, or columns of a lab table that is joined by sample "
          "id. Results below the detection limit are substituted and counted. Unmatched points and "
          "rows are "
          "reported.\n"
          "Points are weighted by their design weights if they have them, and otherwise by the "
          "areas of their Voronoi polygons. Standard errors come from the local neighborhood "
          "variance estimator, and need at least 4 points in a parcel.\n"
          "The optional surface is a natural neighbor interpolation within the parcels."),
      .parameters = {kSamples,
                     kEstimatedParcels,
                     kValueFields,
                     kResults,
                     kResultFields,
                     kSampleIdField,
                     kResultIdField,
                     kNonDetectRule,
                     kConfidence,
                     kObstacles,
                     kSurfaceCellSize,
                     kWeighting,
                     kWeightField,
                     kSampleParcelField,
                     importers::kDecimalSeparator,
                     importers::kEncoding,
                     make_id_field_parameter(kEstimatedParcels),
                     kCopyAttributes,
                     kEstimates,
                     kOverallEstimates,
                     kSurface},
      .numeric_outputs = {kMean, kStandardError, kLowerLimit, kUpperLimit, kOverallTotal},
      .problems = {kUnmatchedPoint, kUnmatchedRow, kDuplicateRow, kNonDetect, kOverRange,
                   kMissingValue, kMissingWeight, kOutsidePoint, kTooFewPoints},
      .stages = {kJoinStage, kEstimateParcelsStage, kCombineParcelsStage, kTriangulateStage,
                 kInterpolateStage, kWriteSurfaceStage},
      .execute = [](RunContext& run) { EstimateRun(run).execute(); },
  };
}
