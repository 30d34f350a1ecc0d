#include <QHash>
#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "core/geometry/self_intersection.h"
#include "core/overlay/overlay.h"
#include "processing/algorithms/import/deed_traverse.h"
#include "processing/algorithms/import/point_file_input.h"
#include "processing/algorithms/import/table_input.h"
#include "processing/algorithms/registry.h"
#include "processing/crs/working_crs.h"
#include "processing/table/wkb.h"

namespace wayfield::importperimeter {
namespace {

constexpr StringParameter kParcelField{
    {"PARCEL_FIELD", TR_NOOP("Parcel id column"),
     TR_NOOP("For a file with the corners of several parcels. With COLUMNS, the description column "
             "is named descr."),
     true}};
constexpr LayerOutput kPerimeters{
    {"OUTPUT", TR_NOOP("Perimeter"), TR_NOOP("One polygon per parcel.")},
    "perimeter",
    GeometryKind::polygon,
    Requirement::required,
    "parcels"};
constexpr NumberOutput kParcelCount{"PARCEL_COUNT", TR_NOOP("Parcels imported")};
constexpr NumberOutput kMisclosure{"MISCLOSURE", TR_NOOP("Largest misclosure, in meters")};
constexpr NumberOutput kMisclosureRatio{"MISCLOSURE_RATIO",
                                        TR_NOOP("Lowest ratio of perimeter to misclosure")};

/// The corners of one parcel, in ring order.
using Corners = std::vector<Corner>;

core::Ring make_ring(const Corners& vertices) {
  core::Ring ring;
  for (const Corner& vertex : vertices) ring.push_back(vertex.point);
  return ring;
}

/// Throws an Error with the line numbers if two non-adjacent edges of `ring` intersect.
void check_self_intersection(RunContext& run, const Corners& vertices, const core::Ring& ring) {
  const auto edge_indices = core::find_self_intersection(ring, [&] { run.throw_if_cancelled(); });
  if (!edge_indices) return;
  const auto [first_index, second_index] = *edge_indices;
  throw_error(
      "INPUT: the edge that starts in line %1 intersects the edge that starts in line %2. List "
      "the corners in order around the parcel, or set PARCEL_FIELD for several parcels.",
      vertices[first_index].line_number, vertices[second_index].line_number);
}

OutputFeature make_parcel_feature(RunContext& run, const WorkingCrsFactory& working_crs_factory,
                                  Corners vertices, const QVariant& parcel_id, bool has_z) {
  const int line_number = vertices.front().line_number;
  const auto duplicates = std::ranges::unique(vertices, {}, &Corner::point);
  vertices.erase(duplicates.begin(), duplicates.end());
  if (vertices.size() > 1 && vertices.front().point == vertices.back().point) vertices.pop_back();
  if (vertices.size() < 3) {
    throw_error("INPUT: the parcel that starts in line %1 has fewer than 3 corners.", line_number);
  }

  core::Ring ring = make_ring(vertices);
  check_self_intersection(run, vertices, ring);
  if (core::signed_area(ring) < 0) {
    std::reverse(vertices.begin() + 1, vertices.end());
    ring = make_ring(vertices);
  }
  const core::MultiPolygon polygons{{{ring}}};
  if (!core::is_valid(polygons)) {
    throw_error("INPUT: the parcel that starts in line %1 encloses no area.", line_number);
  }

  std::vector<double> elevations;
  for (const Corner& vertex : vertices) elevations.push_back(vertex.z);
  const double area_m2 =
      working_crs_factory.create_for_extent(core::bounds(polygons)).compute_layer_area_m2(polygons);
  return {has_z ? encode_polygon(ring, elevations) : encode_polygon(polygons),
          {parcel_id, static_cast<int>(ring.size()), area_m2}};
}

/// Groups items by parcel id, in order of first occurrence.
template <class Item>
class ParcelGroups {
 public:
  explicit ParcelGroups(QString id_field) : id_field_(std::move(id_field)) {}

  void add_item(const QString& parcel_id, Item item) {
    if (!id_field_.isEmpty() && parcel_id.isEmpty()) {
      throw_error("INPUT, line %1: the PARCEL_FIELD column %2 is empty.", item.line_number,
                  id_field_);
    }
    // The same accented letter can be one character or two.
    const QString key = parcel_id.normalized(QString::NormalizationForm_C);
    if (!indices_.contains(key)) {
      indices_[key] = groups_.size();
      groups_.push_back({id_field_.isEmpty() ? "1" : parcel_id, {}});
    }
    groups_[indices_[key]].second.push_back(std::move(item));
  }

  [[nodiscard]] const auto& groups() const { return groups_; }

 private:
  QString id_field_;
  QHash<QString, std::size_t> indices_;
  std::vector<std::pair<QString, std::vector<Item>>> groups_;
};

std::vector<FieldDefinition> make_parcel_fields() {
  return {make_text_field("parcel_id"), {"corners", QMetaType::Int}, make_real_field("area_m2")};
}

void import_corners(RunContext& run, const TextInput& input, const QString& id_field) {
  const PointFile file = importers::scan_point_file(run, input);
  if (run.parameters().is_set(kOrigin.info) ||
      run.parameters().get_enum(kAdjustment) != Adjustment::none) {
    throw_error(
        "ORIGIN and ADJUSTMENT apply to bearings and distances, but INPUT lists coordinates.");
  }
  const PointFileSummary& summary = file.summary();
  const importers::CoordinateConversion conversion =
      importers::resolve_point_file_crs(run, summary);
  const int id_column_index = id_field.isEmpty()
                                  ? kNoColumn
                                  : get_column_index(summary.layout.column_names, id_field,
                                                     kParcelField.info.name, kMainInput);
  ParcelGroups<Corner> parcels(id_field);
  TableReader reader = file.create_reader();
  while (const std::optional<TableRow> row = reader.read_row()) {
    const auto coordinates = file.parse_row(*row);
    // Skipping an invalid row would change the shape of its parcel.
    if (!coordinates) {
      throw_error("INPUT, line %1: %2. Correct or remove that line.", row->line_number,
                  coordinates.error());
    }
    parcels.add_item(row->cells.value(id_column_index),
                     {conversion.to_crs_axes(coordinates->point), row->line_number,
                      summary.has_z ? conversion.convert_z(*coordinates->z) : 0});
  }

  const OutputHandle output =
      run.open_output(kPerimeters, {.fields = make_parcel_fields(), .has_z = summary.has_z});
  const WorkingCrsFactory working_crs_factory(run.crs());
  for (const auto& [parcel_id, corners] : parcels.groups()) {
    run.write_feature(
        output, make_parcel_feature(run, working_crs_factory, corners, parcel_id, summary.has_z));
  }
  run.set_result(kParcelCount, run.get_feature_count(output));
  run.set_result(kMisclosure, 0.0);
  run.set_result(kMisclosureRatio, QVariant());
}

void import_deed(RunContext& run, const Deed& deed, const QString& id_field) {
  importers::report_skipped_lines(run, kMainInput, deed.skipped_lines);
  const TraverseFrame frame = resolve_traverse_frame(run, deed);
  ParcelGroups<DeedCall> parcels(id_field);
  for (const DeedCall& call : deed.calls) parcels.add_item(call.parcel_id, call);

  std::vector<FieldDefinition> fields = make_parcel_fields();
  fields.insert(fields.end(), {make_real_field("misclose_m"), make_real_field("ratio")});
  const OutputHandle output = run.open_output(kPerimeters, {.fields = fields});
  const WorkingCrsFactory working_crs_factory(run.crs());
  double max_misclosure_m = 0;
  std::optional<double> min_ratio;
  for (const auto& [parcel_id, calls] : parcels.groups()) {
    const auto [corners, misclosure_m, ratio] = compute_traverse(run, frame, parcel_id, calls);
    OutputFeature feature =
        make_parcel_feature(run, working_crs_factory, corners, parcel_id, /*has_z=*/false);
    feature.values << misclosure_m << (ratio ? QVariant(*ratio) : QVariant());
    run.write_feature(output, std::move(feature));
    max_misclosure_m = std::max(max_misclosure_m, misclosure_m);
    if (ratio) min_ratio = std::min(min_ratio.value_or(*ratio), *ratio);
  }
  run.set_result(kParcelCount, run.get_feature_count(output));
  run.set_result(kMisclosure, max_misclosure_m);
  run.set_result(kMisclosureRatio, min_ratio ? QVariant(*min_ratio) : QVariant());
}

void execute(RunContext& run) {
  const ParameterValues& parameters = run.parameters();
  const TextInput input = importers::open_point_file(run);
  const QString id_field = parameters.get_string(kParcelField.info);
  if (!importers::has_column_parameters(run)) {
    const DeedOptions options{
        .decimal_separator = parameters.get_enum(importers::kDecimalSeparator),
        .angle_format = parameters.get_enum(kAngleFormat),
        .parcel_field = id_field};
    if (const std::optional<Deed> deed = read_deed(input, options)) {
      return import_deed(run, *deed, id_field);
    }
  }
  import_corners(run, input, id_field);
}

}  // namespace
}  // namespace wayfield::importperimeter

wayfield::AlgorithmDescriptor wayfield::describe_importperimeter() {
  using namespace importperimeter;
  std::vector<Parameter> parameters = importers::get_point_file_parameters();
  parameters.insert(parameters.end(),
                    {kParcelField, kOrigin, kAdjustment, kAngleFormat, kPerimeters});
  return {
      .id = "importperimeter",
      .title = TR_NOOP("Import a perimeter from corners or a deed"),
      .group = kFilesGroup,
      .tags =
          TR_NOOP("import,csv,pnezd,penzd,corners,boundary,perimeter,parcel,traverse,text,"
                  "deed,metes and bounds,bearing,azimuth,cogo,misclosure,compass rule,bowditch"),
      .help = TR_NOOP(
          "Creates a parcel polygon from a text file that lists its corners in order, or "
          "the bearing and distance of each side.\n"
          "The coordinate columns are recognized by their names in the header. For a file without "
          "a header, set the column order: the axis order is never guessed.\n"
          "The corners may be listed clockwise or counterclockwise, and the first may be repeated "
          "at the end. An invalid row or a self-intersection stops the import, and the error gives "
          "the line number.\n"
          "Bearings or azimuths with distances start at the point of beginning. The misclosure "
          "is reported, and the compass rule can distribute it."),
      .parameters = parameters,
      .numeric_outputs = {kParcelCount, kMisclosure, kMisclosureRatio},
      .problems = {kPoorClosure},
      .execute = execute,
      .resolves_own_crs = true,
  };
}
