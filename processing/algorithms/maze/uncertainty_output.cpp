#include "processing/algorithms/maze/uncertainty_output.h"

#include <qgsprocessingparameters.h>

#include "processing/algorithms/maze/map_outputs.h"
#include "processing/output/destination.h"
#include "processing/table/wkb.h"

namespace wayfield::maze {
namespace {

struct SectionDescription {
  const char* code;  ///< The value of the `kind` field.
  const char* detail;
};

SectionDescription describe_section(core::UncertainSection::Kind kind) {
  using Kind = core::UncertainSection::Kind;
  switch (kind) {
    case Kind::bridged:
      return {
          "bridged",
          TR_NOOP("the route crosses cells classified as wall, since no other route was found")};
    case Kind::faint:
      return {"faint", TR_NOOP("the path has much less contrast than elsewhere")};
    case Kind::shadow:
      return {"shadow",
              TR_NOOP("the route takes a shortcut through a shadow, which may cover a wall")};
    case Kind::outside:
      return {"outside", TR_NOOP("the route leaves the maze, or follows a path around the maze")};
    case Kind::shortcut:
      return {
          "short cut",
          TR_NOOP("a shorter route may exist here, but has low contrast or goes around the maze")};
    case Kind::ambiguous:
      return {"ambiguous", TR_NOOP("an alternative classification of the image has a wall here")};
    case Kind::barrier:
      return {"barrier", TR_NOOP("a thin line crosses the corridor, and may be a fence or a gate")};
    case Kind::unclear:
      break;
  }
  return {"unclear", TR_NOOP("path and wall are poorly separated along much of the route")};
}

/// True if DOUBTS is omitted and `route_output` is the plain path of a GeoPackage. The dialog,
/// which omits DOUBTS only if the user has chosen to skip it, passes no plain paths.
bool is_default_destination(const RunContext& run, const LayerOutput& route_output) {
  const Invocation& invocation = run.invocation();
  const QString uri = invocation.parameters.value(route_output.info.name).toString();
  return !invocation.parameters.contains(kUncertainSections.info.name) &&
         uri.endsWith(".gpkg", Qt::CaseInsensitive) && !uri.startsWith("ogr:") &&
         parse_destination(invocation, route_output).kind == Destination::Kind::geopackage;
}

}  // namespace

UncertaintyOutput::UncertaintyOutput(RunContext& run, const MazeInput& input) : input_(input) {
  // The dialog preselects a temporary layer, which would always be empty for a mask.
  const bool is_dialog_default =
      get_output_definition(run.invocation(), kUncertainSections.info).destinationProject !=
          nullptr &&
      parse_destination(run.invocation(), kUncertainSections).kind == Destination::Kind::memory;
  if (!is_dialog_default) open_layer(run);
}

void UncertaintyOutput::open_layer(RunContext& run) {
  output_ = run.open_output(
      kUncertainSections, input_.make_schema({make_text_field("kind"), make_text_field("detail"),
                                              input_.make_measure_field("length_m", "length_px")}));
}

void UncertaintyOutput::write_sections(RunContext& run, const core::PathSegmentation& segmentation,
                                       const LayerOutput* route_output) {
  if (!output_ && is_classified_image(segmentation)) {
    if (route_output != nullptr && is_default_destination(run, *route_output)) {
      run.open_output(GeoPackageOutput{route_output->info, {kUncertainSections}});
    }
    open_layer(run);
  }
  for (const core::UncertainSection& section : segmentation.uncertain_sections) {
    const SectionDescription description = describe_section(section.kind);
    const QString detail = format_message(description.detail);
    run.report(
        {kUncertainSectionProblem,
         {},
         format_message("at %1 %2", input_.formatter.format_position(section.location), detail)});
    if (!output_) continue;
    run.write_feature(output_, {encode_point(input_.grid().pixel_to_map(section.location)),
                                {description.code, detail,
                                 section.length_cells * input_.cell_basis.mean_cell_size()}});
  }
}

}  // namespace wayfield::maze
