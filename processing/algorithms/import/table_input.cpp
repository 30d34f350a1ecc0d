#include "processing/algorithms/import/table_input.h"

#include <QBuffer>
#include <QFileInfo>
#include <QRegularExpression>
#include <memory>
#include <utility>

#include "processing/algorithms/import/input_file.h"
#include "processing/formats/control_characters.h"
#include "processing/formats/number_parser.h"
#include "processing/support/qgis_compat.h"

namespace wayfield::importers {
namespace {

QByteArray format_csv_line(QStringList cells) {
  for (QString& cell : cells)
    cell = '"' + replace_control_characters(cell).replace('"', "\"\"") + '"';
  return cells.join(',').toUtf8() + '\n';
}

/// Returns the attributes of `source` as CSV. A spreadsheet has titles, units and totals like a
/// text file, so the same reader applies.
TextInput convert_layer_to_text(RunContext& run, const VectorSource& source) {
  FeatureRequest request{.keep_source_crs = true, .keep_wkb = true};
  QStringList names;
  for (const FieldDefinition& field : source.get_fields()) {
    request.fields.push_back(field.name);
    names << field.name;
  }
  const auto buffer = std::make_shared<QBuffer>();
  buffer->open(QIODevice::ReadWrite);
  // OGR invents these names if it takes the first row of a sheet for data.
  if (names.filter(QRegularExpression(R"(^Field\d+$)")).size() < names.size()) {
    buffer->write(format_csv_line(names));
  }
  const VectorSource untransformed_source = source.with_crs({});
  const FeatureIterator read_next = run.reader().read_features(untransformed_source, request);
  for (InputFeature feature; read_next(feature);) {
    QStringList cells;
    for (const QVariant& value : std::as_const(feature.field_values)) {
      const bool is_real = value.userType() == QMetaType::Double;
      // The shortest form of 100000.0 is 1e+05, which would not match an id.
      cells << (value.isNull() ? QString()
                : is_real      ? QString::number(value.toDouble(), 'g', 15)
                               : to_text(value));
    }
    buffer->write(format_csv_line(cells));
  }
  return {source.parameter(), buffer, "UTF-8", [&run] { run.throw_if_cancelled(); }};
}

}  // namespace

TextInput open_text_input(RunContext& run, const ParameterInfo& parameter, const QString& path) {
  constexpr qint64 kMaxFileSizeMegabytes = 200;
  constexpr qint64 kBytesPerMegabyte = 1'000'000;
  std::unique_ptr<QFile> file = open_input_file(parameter, path);
  if (file->size() > kMaxFileSizeMegabytes * kBytesPerMegabyte) {
    throw_error("%1 exceeds the size limit of %2 MB. Split the file.", parameter.name,
                kMaxFileSizeMegabytes);
  }
  const QString encoding = run.parameters().get_string(kEncoding.info);
  return {parameter.name, std::move(file), encoding.isEmpty() ? "UTF-8" : encoding,
          [&run] { run.throw_if_cancelled(); }};
}

bool is_text_file(const RunContext& run, const LayerParameter& parameter) {
  const VectorSource* source = run.inputs().find_vector_source(parameter);
  if (source == nullptr) return true;
  // A layer of the project can have a filter or edits, so only a path is read directly.
  const QFileInfo file(run.parameters().get_string(parameter.info));
  return file.isFile() &&
         QStringList{"csv", "tsv", "psv", "txt"}.contains(file.suffix().toLower()) &&
         source->detect_geometry_type() == static_cast<std::uint32_t>(compat::WkbType::NoGeometry);
}

TextTable read_table_input(RunContext& run, const LayerParameter& parameter,
                           const TableOptions& options) {
  const TextInput input =
      is_text_file(run, parameter)
          ? open_text_input(run, parameter.info, run.parameters().get_string(parameter.info))
          : convert_layer_to_text(run, *run.inputs().find_vector_source(parameter));
  TextTable table = read_text_table(input, options);
  report_skipped_lines(run, table.parameter_name, table.skipped_lines);
  return table;
}

QChar resolve_decimal_separator(const RunContext& run, const TextTable& table,
                                std::span<const int> column_indices) {
  if (const auto separator = run.parameters().get_enum(kDecimalSeparator)) return *separator;
  DecimalSeparatorDetector detector(table.delimiter);
  for (const TableRow& row : table.rows) {
    for (const int index : column_indices)
      detector.add_value(row.cells.value(index), row.line_number);
    if (detector.is_determined()) break;
  }
  return detector.get_separator(table.parameter_name);
}

void report_skipped_lines(RunContext& run, const QString& parameter_name,
                          std::span<const SkippedLines> skipped_lines) {
  for (const auto& [line_number, row_count, reason] : skipped_lines) {
    run.report({kSkipped,
                {},
                format_message("line %1 of %2: %3", line_number, parameter_name, reason),
                row_count});
  }
}

}  // namespace wayfield::importers
