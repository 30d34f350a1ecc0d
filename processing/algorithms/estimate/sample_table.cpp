#include "processing/algorithms/estimate/sample_table.h"

#include <QStringList>
#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>
#include <utility>

#include "processing/algorithms/estimate/measurement.h"
#include "processing/algorithms/estimate/parameters.h"
#include "processing/algorithms/estimate/sample_id_join.h"
#include "processing/algorithms/import/table_input.h"

namespace wayfield::estimate {
namespace {

/// The fields with which `scatter` and `surveyplan` identify a point, by preference.
const QStringList kDefaultIdFields{"label", "point_id"};

/// Returns the first of `candidates` that is in `names`, ignoring case, as `names` spells it.
/// Returns an empty string if there is none.
QString find_name(const QStringList& names, const QStringList& candidates) {
  for (const QString& candidate : candidates) {
    if (candidate.isEmpty()) continue;
    if (names.contains(candidate)) return candidate;
    for (const QString& name : names) {
      if (name.compare(candidate, Qt::CaseInsensitive) == 0) return name;
    }
  }
  return {};
}

/// A field of INPUT or a column of RESULTS.
struct VariableSource {
  QString name;
  bool is_in_results;

  friend bool operator==(const VariableSource&, const VariableSource&) = default;
};

/// Builds the columns of a SampleTable.
class SampleReader {
 public:
  explicit SampleReader(RunContext& run)
      : run_(run), source_(*run.inputs().find_vector_source(kSamples)) {
    for (const FieldDefinition& field : source_.get_fields()) point_fields_ << field.name;
    if (run.parameters().is_set(kResults.info)) read_results();
    select_id_fields();
    select_variables();
  }

  /// Call first. `points` must outlive the reader.
  void read_points(std::optional<PointTable>& points) {
    const ParameterValues& parameters = run_.parameters();
    weight_field_ = parameters.is_set(kWeightField.info) ? parameters.get_string(kWeightField.info)
                                                         : find_name(point_fields_, {"weight_m2"});
    FeatureRequest request{.id_field = sample_id_field_,
                           .fields = {weight_field_, find_name(point_fields_, {"kind"})}};
    for (const auto& [name, is_in_results] : variable_sources_) {
      if (!is_in_results) request.fields.push_back(name);
    }
    points_ =
        &points.emplace(run_, source_, request, parameters.get_string(kSampleParcelField.info));
    if (results_ && points_->size() > 0) join_results();
  }

  [[nodiscard]] std::vector<double> read_design_weights() const {
    if (weight_field_.isEmpty()) return {};
    const std::span<const QVariant> cells = points_->get_column(kWeightColumn);
    std::vector<double> weights;
    for (const Measurement& weight : parse_measurements(run_, weight_field_, cells)) {
      if (weight.value < 0) {
        throw_error("The design weight %1 of point %2 is negative: %3.", weight_field_,
                    format_cell(points_->id(weights.size())), weight.value);
      }
      weights.push_back(weight.value > 0 ? weight.value : NAN);
    }
    return weights;
  }

  [[nodiscard]] std::vector<Variable> read_variables() const {
    std::vector<int> result_columns;
    for (const auto& [name, is_in_results] : variable_sources_) {
      if (is_in_results) result_columns.push_back(results_->column_names.indexOf(name));
    }
    std::optional<QChar> separator;
    if (!result_columns.empty()) {
      separator = importers::resolve_decimal_separator(run_, *results_, result_columns);
    }
    std::vector<Variable> variables;
    variables.reserve(variable_sources_.size());
    std::size_t next_point_column = kFirstVariableColumn;
    for (const auto& [name, is_in_results] : variable_sources_) {
      variables.push_back(is_in_results ? read_result_column(name, *separator)
                                        : read_point_field(name, next_point_column++));
    }
    return variables;
  }

 private:
  // Indices in FeatureRequest::fields.
  static constexpr std::size_t kWeightColumn = 0;
  static constexpr std::size_t kKindColumn = 1;
  static constexpr std::size_t kFirstVariableColumn = 2;

  struct JoinedRow {
    const TableRow* row;
    std::size_t point_index;
  };

  void read_results() {
    const ParameterValues& parameters = run_.parameters();
    const QStringList header_names =
        parameters.is_set(kResultIdField.info)
            ? QStringList(parameters.get_string(kResultIdField.info))
            : parameters.get_field_names(kValueFields) + parameters.get_field_names(kResultFields) +
                  QStringList(parameters.get_string(kSampleIdField.info)) + kDefaultIdFields;
    results_ =
        importers::read_table_input(run_, kResults, {.is_header = [&](const QStringList& names) {
                                      return !find_name(names, header_names).isEmpty();
                                    }});
    if (results_->rows.empty()) throw_error("RESULTS has no rows.");
  }

  void select_id_fields() {
    const ParameterValues& parameters = run_.parameters();
    sample_id_field_ = parameters.get_string(kSampleIdField.info);
    QStringList candidates = kDefaultIdFields;
    if (results_) {
      QString column_name = parameters.get_string(kResultIdField.info);
      if (column_name.isEmpty()) {
        column_name = find_name(results_->column_names, sample_id_field_.isEmpty()
                                                            ? kDefaultIdFields
                                                            : QStringList(sample_id_field_));
      }
      result_id_column_ = column_name.isEmpty()
                              ? 0
                              : results_->get_column_index(column_name, kResultIdField.info.name);
      candidates.prepend(results_->column_names[result_id_column_]);
    }
    if (sample_id_field_.isEmpty()) sample_id_field_ = find_name(point_fields_, candidates);
    if (results_ && sample_id_field_.isEmpty()) {
      throw_error("RESULTS requires SAMPLE_ID_FIELD. The fields of INPUT are: %1.",
                  point_fields_.join(", "));
    }
  }

  /// True if at least half of the nonempty cells in a column of RESULTS are measurements.
  [[nodiscard]] bool is_numeric_column(int column_index) const {
    std::size_t cell_count = 0;
    std::size_t measurement_count = 0;
    for (const TableRow& row : results_->rows) {
      run_.throw_if_cancelled();
      const QString cell = row.cells.value(column_index);
      if (cell.isEmpty()) continue;
      ++cell_count;
      if (is_measurement(cell)) ++measurement_count;
    }
    return measurement_count > 0 && 2 * measurement_count >= cell_count;
  }

  void add_variable(const QString& name, const FieldParameter& parameter) {
    const QStringList result_names = results_ ? results_->column_names : QStringList();
    VariableSource variable{find_name(result_names, {name}), true};
    if (variable.name.isEmpty()) variable = {find_name(point_fields_, {name}), false};
    if (!variable.name.isEmpty()) {
      if (!std::ranges::contains(variable_sources_, variable))
        variable_sources_.push_back(variable);
    } else if (name.contains(',')) {
      for (const QString& part : name.split(',')) add_variable(part.trimmed(), parameter);
    } else {
      throw_error("%1 names the field %2, which does not exist. The fields are: %3.",
                  parameter.info.name, name, (result_names + point_fields_).join(", "));
    }
  }

  void select_variables() {
    for (const FieldParameter& parameter : {kValueFields, kResultFields}) {
      for (const QString& name : run_.parameters().get_field_names(parameter)) {
        add_variable(name.trimmed(), parameter);
      }
    }
    if (!variable_sources_.empty()) return;
    if (!results_) {
      throw_error("Set VALUE_FIELDS or RESULTS. The fields of INPUT are: %1.",
                  point_fields_.join(", "));
    }
    for (int index = 0; index < results_->column_names.size(); ++index) {
      const QString& name = results_->column_names[index];
      if (index == result_id_column_ || name.isEmpty() || name == "fid") continue;
      if (is_numeric_column(index)) add_variable(name, kResultFields);
    }
    if (variable_sources_.empty()) {
      throw_error("RESULTS has no column of numbers. Its columns are: %1.",
                  results_->column_names.join(", "));
    }
  }

  /// True for the kinds of point that are normally not sampled.
  [[nodiscard]] bool is_optional_point(std::size_t point_index) const {
    const QString kind = points_->get_column(kKindColumn)[point_index].toString();
    return kind == "reserve" || kind == "outer";
  }

  /// Fills `joined_rows_`.
  void join_results() {
    const QString& id_column_name = results_->column_names[result_id_column_];
    std::vector<QString> point_ids;
    point_ids.reserve(points_->size());
    for (std::size_t i = 0; i < points_->size(); ++i) {
      point_ids.push_back(format_cell(points_->id(i)));
    }
    std::vector<QString> row_ids;
    row_ids.reserve(results_->rows.size());
    for (const TableRow& row : results_->rows)
      row_ids.push_back(row.cells.value(result_id_column_));
    const std::vector<RowMatch> matches =
        run_.run_in_background(kJoinStage, [&](const core::CancellationToken& cancellation) {
          return match_sample_ids(point_ids, row_ids, cancellation);
        });

    std::vector<bool> has_row(points_->size());
    QString first_failure;
    for (std::size_t i = 0; i < matches.size(); ++i) {
      run_.throw_if_cancelled();
      const TableRow& row = results_->rows[i];
      const auto [status, point_index] = matches[i];
      const auto describe_row = [&](const QString& cause) {
        return format_message("row %1 of RESULTS, sample %2: %3", row.line_number, row_ids[i],
                              cause);
      };
      if (row.error.isEmpty() && status == RowMatch::Status::matched) {
        if (has_row[point_index]) {
          run_.report(
              {kDuplicateRow, {}, describe_row(format_message("an earlier row has the same id"))});
        }
        has_row[point_index] = true;
        joined_rows_.push_back({&row, point_index});
        continue;
      }
      const QString failure = describe_row(
          !row.error.isEmpty() ? row.error
          : status == RowMatch::Status::ambiguous
              ? format_message(
                    "the id is ambiguous: several points or rows have it, or the same number")
              : format_message("no point has this id"));
      if (first_failure.isEmpty()) first_failure = failure;
      run_.report({kUnmatchedRow, {}, failure});
    }
    if (joined_rows_.empty()) {
      throw_error(
          "No row of RESULTS matches a point. Check RESULT_ID_FIELD (%1) and SAMPLE_ID_FIELD (%2, "
          "such as %3). For example, %4.",
          id_column_name, sample_id_field_, point_ids.front(), first_failure);
    }
    run_.log_info(format_message("Joined %1 of %2 rows of RESULTS, by %3 = %4.",
                                 joined_rows_.size(), matches.size(), id_column_name,
                                 sample_id_field_));
    for (std::size_t i = 0; i < has_row.size(); ++i) {
      if (has_row[i] || is_optional_point(i)) continue;
      run_.throw_if_cancelled();
      run_.report(
          {kUnmatchedPoint, {}, format_message("point %1 has no row in RESULTS", point_ids[i])});
    }
  }

  /// `get_point_index` maps the index of one of `cells` to its point. A point with several values
  /// gets their mean.
  template <class GetPointIndex>
  [[nodiscard]] Variable make_variable(const QString& name, std::span<const QVariant> cells,
                                       std::optional<QChar> separator,
                                       GetPointIndex get_point_index) const {
    Variable variable{name, std::vector<double>(points_->size(), NAN),
                      std::vector<bool>(points_->size())};
    std::vector<int> value_counts(points_->size());
    const std::vector<Measurement> measurements = parse_measurements(run_, name, cells, separator);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      run_.throw_if_cancelled();
      const std::size_t point_index = get_point_index(i);
      const Measurement& measurement = measurements[i];
      if (std::isnan(measurement.value)) {
        report_missing_value(point_index, name, format_cell(cells[i]));
        continue;
      }
      report_censoring(run_, points_->id(point_index), name, cells[i], measurement);
      if (measurement.censoring == Censoring::below_limit)
        variable.is_non_detect[point_index] = true;
      double& mean = variable.values[point_index];
      const int count = ++value_counts[point_index];
      mean = count == 1 ? measurement.value : mean + (measurement.value - mean) / count;
    }
    return variable;
  }

  void report_missing_value(std::size_t point_index, const QString& name,
                            const QString& text) const {
    if (text.isEmpty() && is_optional_point(point_index)) return;
    const char* const pattern = text.isEmpty() ? TR_NOOP("point %1: %2 is blank%3")
                                : is_measurement(text)
                                    ? TR_NOOP(
                                          "point %1: %2 is %3, without a limit; write it as in "
                                          "<0.2, or set NON_DETECT=zero")
                                    : TR_NOOP("point %1: %2 is %3, which is not a number");
    run_.report({kMissingValue,
                 {},
                 format_message(pattern, format_cell(points_->id(point_index)), name, text)});
  }

  [[nodiscard]] Variable read_point_field(const QString& name, std::size_t column_index) const {
    return make_variable(name, points_->get_column(column_index), std::nullopt, std::identity());
  }

  [[nodiscard]] Variable read_result_column(const QString& name, QChar separator) const {
    const int column_index = results_->column_names.indexOf(name);
    std::vector<QVariant> cells;
    cells.reserve(joined_rows_.size());
    for (const JoinedRow& joined : joined_rows_)
      cells.emplace_back(joined.row->cells[column_index]);
    return make_variable(name, cells, separator,
                         [this](std::size_t index) { return joined_rows_[index].point_index; });
  }

  RunContext& run_;
  const VectorSource& source_;
  QStringList point_fields_;
  QString sample_id_field_;
  QString weight_field_;
  std::optional<TextTable> results_;
  int result_id_column_ = 0;
  std::vector<VariableSource> variable_sources_;
  const PointTable* points_ = nullptr;
  std::vector<JoinedRow> joined_rows_;
};

}  // namespace

SampleTable::SampleTable(RunContext& run) {
  SampleReader reader(run);
  reader.read_points(points_);
  design_weights_ = reader.read_design_weights();
  variables_ = reader.read_variables();
  const auto indices = std::views::iota(std::size_t{0}, points_->size());
  if (!indices.empty() &&
      std::ranges::none_of(indices, [this](std::size_t index) { return has_value(index); })) {
    throw_error("No point has a number for %1. Check VALUE_FIELDS.", variables_.front().name);
  }
}

bool SampleTable::has_value(std::size_t point_index) const {
  return std::ranges::any_of(variables_, [&](const Variable& variable) {
    return !std::isnan(variable.values[point_index]);
  });
}

SampleTable::VariableGroups SampleTable::group_variables(
    std::span<const std::size_t> point_indices) const {
  VariableGroups groups;
  for (std::size_t variable_index = 0; variable_index < variables_.size(); ++variable_index) {
    std::vector<std::size_t> measured_indices;
    for (const std::size_t index : point_indices) {
      if (!std::isnan(variables_[variable_index].values[index])) measured_indices.push_back(index);
    }
    groups[std::move(measured_indices)].push_back(variable_index);
  }
  return groups;
}

}  // namespace wayfield::estimate
