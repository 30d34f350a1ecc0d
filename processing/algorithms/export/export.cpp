// The `export` algorithm: file formats that OGR cannot write.
#include <QFileInfo>
#include <QSaveFile>

#include "processing/algorithms/export/formats.h"
#include "processing/algorithms/export/parameters.h"
#include "processing/algorithms/registry.h"

namespace wayfield::exporter {
namespace {

constexpr ParameterInfo kOutputFile{
    "OUTPUT", TR_NOOP("Exported file"),
    TR_NOOP("An .xml file for landxml and isoxml, .csv or .txt for pnezd, and .waypoints or .txt "
            "for mavlink.")};
constexpr NumberOutput kItemCount{
    "ITEM_COUNT", TR_NOOP("Points, parcels, lines, triangles or waypoints written")};

struct FormatDefinition {
  std::vector<const char*> suffixes;
  std::size_t (*write)(RunContext&, QIODevice&);
};

FormatDefinition get_format_definition(Format format) {
  switch (format) {
    case Format::landxml:
      return {{"xml", "landxml"}, export_landxml};
    case Format::pnezd:
      return {{"csv", "txt", "asc", "pnt", "pnezd"}, export_pnezd};
    case Format::mavlink:
      return {{"waypoints", "txt", "wpl", "mission"}, export_mavlink};
    case Format::isoxml:
      break;
  }
  return {{"xml"}, export_isoxml};
}

/// Warns of each parameter that is set but does not apply to `format`.
void warn_of_unused_parameters(const RunContext& run, Format format) {
  const auto check_parameter = [&](const ParameterInfo& info, bool is_used) {
    if (is_used || !run.parameters().is_set(info)) return;
    run.log_warning(format_message("%1 does not apply to FORMAT=%2.", info.name,
                                   run.parameters().get_option(kFormat)));
  };
  check_parameter(kBoundaries.info, format == Format::isoxml);
  check_parameter(kObstacles.info, format == Format::isoxml);
  check_parameter(kSpeed.info, format == Format::mavlink);
  check_parameter(kOutputCrs.info, format == Format::landxml || format == Format::pnezd);
}

void execute(RunContext& run) {
  const Format format = run.parameters().get_enum(kFormat);
  const FormatDefinition definition = get_format_definition(format);
  warn_of_unused_parameters(run, format);
  const QString path =
      run.open_output(FileOutput{kOutputFile, definition.suffixes, Requirement::required});
  QSaveFile file(path);
  const auto check_write = [&](bool is_successful) {
    if (is_successful) return;
    throw_error("Cannot write %1. %2", QFileInfo(path).fileName(), file.errorString());
  };
  check_write(file.open(QIODevice::WriteOnly));
  const std::size_t item_count = definition.write(run, file);
  // QSaveFile remembers any failed write.
  check_write(file.commit());
  if (item_count == 0) {
    run.throw_if_features_failed();
    run.log_warning(format_message("The file is empty: INPUT has no features."));
  }
  run.set_result(kItemCount, static_cast<qint64>(item_count));
}

}  // namespace
}  // namespace wayfield::exporter

wayfield::AlgorithmDescriptor wayfield::describe_export() {
  using namespace exporter;
  return {
      .id = "export",
      .title = TR_NOOP("Export to CAD, receivers and machines"),
      .group = kFilesGroup,
      .tags = TR_NOOP("export,landxml,pnezd,mavlink,waypoints,mission,ardupilot,isoxml,isobus,"
                      "taskdata,guidance,ab line,tin,civil 3d"),
      .help = TR_NOOP(
          "Writes a layer as LandXML, a PNEZD point file, a MAVLink mission or ISOXML task data.\n"
          "LandXML holds points, parcels, lines and TIN surfaces. A mission holds one route. "
          "ISOXML "
          "holds field boundaries and guidance lines, such as the passes of a mowing route.\n"
          "No device was tried with these files. Check the result in the receiving program before "
          "a machine follows it."),
      .parameters = {kFeatures, kFormat, kNameField, kDescriptionField, kElevationField, kOutputCrs,
                     kContent, kTolerance, kAltitude, kSpeed, kRouteNumber, kJoinRoutes,
                     kBoundaries, kObstacles, kGuidance, kSwathWidth,
                     make_id_field_parameter(kBoundaries),
                     FileOutput{
                         kOutputFile, {"xml", "csv", "txt", "waypoints"}, Requirement::required}},
      .numeric_outputs = {kItemCount},
      .problems = {kOverLimit},
      .stages = {kAssignLinesStage, kConvertFieldsStage},
      .execute = execute,
  };
}
