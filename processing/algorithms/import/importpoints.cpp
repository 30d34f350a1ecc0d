#include <optional>
#include <utility>
#include <vector>

#include "processing/algorithms/import/point_file_input.h"
#include "processing/algorithms/registry.h"
#include "processing/table/wkb.h"

namespace wayfield::importpoints {
namespace {

constexpr std::size_t kRowsPerJob = 64;

constexpr LayerOutput kPoints{{"OUTPUT", TR_NOOP("Imported points"),
                               TR_NOOP("One point per row, with a field for each column.")},
                              "imported_points",
                              GeometryKind::point,
                              Requirement::required,
                              "points"};
constexpr NumberOutput kPointCount{"POINT_COUNT", TR_NOOP("Points imported")};
constexpr Stage kWritePointsStage{TR_NOOP("Writing points")};

void import_row(const PointFile& file, const importers::CoordinateConversion& conversion,
                const TableRow& row, OutputHandle output, JobContext& job) {
  const auto coordinates = file.parse_row(row);
  if (!coordinates) {
    return job.report(
        {kSkipped, {}, format_message("line %1: %2", row.line_number, coordinates.error())});
  }
  const std::optional<double> z =
      file.summary().has_z ? std::optional(conversion.convert_z(*coordinates->z)) : std::nullopt;
  OutputFeature feature{encode_point(conversion.to_crs_axes(coordinates->point), z), {}};
  for (int index = 0; index < std::ssize(file.summary().fields); ++index) {
    feature.values << file.parse_field_value(row, index);
  }
  job.add_feature(output, std::move(feature));
}

void execute(RunContext& run) {
  const PointFile file = importers::scan_point_file(run, importers::open_point_file(run));
  const PointFileSummary& summary = file.summary();
  const importers::CoordinateConversion conversion =
      importers::resolve_point_file_crs(run, summary);
  const OutputHandle output =
      run.open_output(kPoints, {.fields = summary.fields, .has_z = summary.has_z});

  TableReader reader = file.create_reader();
  run.run_jobs(kWritePointsStage, summary.row_count / kRowsPerJob + 1, [&]() -> Job {
    std::vector<TableRow> rows;
    while (rows.size() < kRowsPerJob) {
      std::optional<TableRow> row = reader.read_row();
      if (!row) break;
      rows.push_back(std::move(*row));
    }
    if (rows.empty()) return nullptr;
    return [&, rows = std::move(rows)](JobContext& job) {
      for (const TableRow& row : rows) import_row(file, conversion, row, output, job);
    };
  });
  run.set_result(kPointCount, run.get_feature_count(output));
}

}  // namespace
}  // namespace wayfield::importpoints

wayfield::AlgorithmDescriptor wayfield::describe_importpoints() {
  using namespace importpoints;
  std::vector<Parameter> parameters = importers::get_point_file_parameters();
  parameters.emplace_back(kPoints);
  return {
      .id = "importpoints",
      .title = TR_NOOP("Import points from text"),
      .group = kFilesGroup,
      .tags = TR_NOOP("import,csv,pnezd,penzd,point file,text,coordinates,total station,gnss"),
      .help = TR_NOOP(
          "Creates a point layer from a CSV file, or from a PNEZD or PENZD survey file.\n"
          "The coordinate columns are recognized by their names in the header. For a file without "
          "a header, set the column order: the axis order is never guessed.\n"
          "The delimiter, the decimal separator, title rows and the tables of a total station's "
          "export are detected, and a unit or CRS that the file names is used. Each row without "
          "valid coordinates is reported with its line number."),
      .parameters = parameters,
      .numeric_outputs = {kPointCount},
      .problems = {},
      .stages = {kWritePointsStage},
      .execute = execute,
      .resolves_own_crs = true,
  };
}
