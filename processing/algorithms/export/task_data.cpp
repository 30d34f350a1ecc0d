// Field boundaries and guidance lines as ISOXML task data.
#include <algorithm>
#include <utility>

#include "core/geometry/point_assignment.h"
#include "core/geometry/ring_closure.h"
#include "core/overlay/linework.h"
#include "processing/algorithms/export/export_source.h"
#include "processing/algorithms/export/formats.h"
#include "processing/algorithms/export/parameters.h"
#include "processing/formats/isoxml_writer.h"
#include "processing/input/parcel_assembly.h"
#include "processing/parcels/free_space.h"

namespace wayfield::exporter {
namespace {

/// The area of a partfield is a 32-bit integer.
constexpr double kMaxFieldAreaSquareMeters = 4294967294;

/// A line within this distance of its chord is an AB line.
constexpr double kStraightnessToleranceMeters = 0.005;

/// The role of a line, from the field `kind` of a mowing route.
enum class LineRole { other, pass, lap, connection };

struct FieldLine {
  QVariant feature_id;
  QVariant name;
  QVariant parcel_id;
  LineRole role;
  core::Polyline line;
};

/// In the CRS of INPUT.
struct FieldPlan {
  Parcel
      parcel;  ///< Its id is the name of the field. It has no polygons if the boundary is unknown.
  std::vector<FieldLine> lines = {};
};

LineRole parse_line_role(const QString& kind) {
  if (kind == "pass") return LineRole::pass;
  if (kind == "lap") return LineRole::lap;
  return kind == "transit" || kind == "turn" ? LineRole::connection : LineRole::other;
}

FieldPlan make_field_plan(const QVariant& name, core::MultiPolygon boundary) {
  FieldPlan field;
  field.parcel.id = name;
  field.parcel.geometry.polygons = std::move(boundary);
  return field;
}

class TaskDataBuilder {
 public:
  explicit TaskDataBuilder(RunContext& run)
      : run_(run),
        source_(run),
        to_wgs84_(source_.create_wgs84_transform()),
        free_space_builder_(run),
        tolerance_m_(*run.parameters().get_number(kTolerance)),
        swath_width_m_(run.parameters().get_number(kSwathWidth)),
        guidance_(run.parameters().get_enum(kGuidance)) {}

  std::vector<IsoXmlField> build_fields() {
    const VectorSource* boundary_source = run_.inputs().find_vector_source(kBoundaries);
    if (boundary_source != nullptr) {
      for (const ParcelPtr& parcel : ParcelReader(run_, *boundary_source, {}).load_all()) {
        plans_.push_back({*parcel});
      }
    }
    std::vector<FieldLine> lines = read_input(
        /*are_closed_lines_boundaries=*/boundary_source == nullptr && !source_.is_route_layer());
    if (plans_.empty()) {
      group_lines_by_parcel_id(std::move(lines));
    } else {
      assign_lines_by_location(std::move(lines));
    }
    std::vector<IsoXmlField> fields(plans_.size());
    run_.run_indexed_jobs(kConvertFieldsStage, plans_.size(),
                          [&](std::size_t index, JobContext& job) {
                            fields[index] = convert_geometry(plans_[index], job);
                          });
    NameRegistry names(source_);
    for (std::size_t index = 0; index < fields.size(); ++index) {
      const QVariant& id = plans_[index].parcel.id;
      fields[index].name = truncate_name(names.register_name(id, id));
      for (IsoXmlGuidanceLine& line : fields[index].guidance_lines) {
        line.name = truncate_name(source_.to_clean_text(line.name, id));
      }
    }
    return fields;
  }

 private:
  /// Adds the boundaries of INPUT to `plans_`, and returns its other lines.
  std::vector<FieldLine> read_input(bool are_closed_lines_boundaries) {
    enum FieldIndex { kName, kParcelId, kKind };
    const FeatureRequest request{.fields = {source_.find_field(kNameField, {"name"}),
                                            source_.find_field({"parcel_id"}),
                                            source_.find_field({"kind"})}};
    std::vector<FieldLine> lines;
    source_.for_each_feature(request, [&](InputFeature& feature) {
      core::GeometryCollection& geometry = feature.geometry;
      const Attributes& values = feature.field_values;
      if (feature.is_annotation || (geometry.polygons.empty() && geometry.lines.empty())) {
        return source_.report(kSkipped, feature.id,
                              format_message("the geometry is not a boundary or a guidance line"));
      }
      if (are_closed_lines_boundaries) {
        core::convert_closed_lines_to_polygons(geometry);
        if (geometry.polygons.empty() &&
            close_parcel_track(feature, free_space_builder_.crs_factory())) {
          source_.report(kRepaired, feature.id, feature.repair);
        }
      }
      source_.repair_polygons(feature);
      if (!geometry.polygons.empty()) {
        plans_.push_back(make_field_plan(values[values[kName].isNull() ? kParcelId : kName],
                                         std::move(geometry.polygons)));
      }
      const LineRole role = parse_line_role(values[kKind].toString());
      // The name of a mowing segment is a copy of its parcel's.
      const bool is_named = role == LineRole::other || run_.parameters().is_set(kNameField.info);
      for (core::Polyline& line : geometry.lines) {
        if (core::length(line) == 0) {
          source_.report(kSkipped, feature.id, format_message("the line has no length"));
          continue;
        }
        lines.push_back({feature.id, is_named ? values[kName] : QVariant(), values[kParcelId], role,
                         std::move(line)});
      }
    });
    return lines;
  }

  void group_lines_by_parcel_id(std::vector<FieldLine> lines) {
    QHash<QString, std::size_t> plan_indices;
    for (FieldLine& line : lines) {
      const QString key = line.parcel_id.toString();
      if (!plan_indices.contains(key)) {
        plan_indices.insert(key, plans_.size());
        plans_.push_back(make_field_plan(line.parcel_id, {}));
      }
      plans_[plan_indices[key]].lines.push_back(std::move(line));
    }
    if (plans_.empty()) return;
    run_.log_warning(
        format_message("PARCELS is not set, so a field's boundary is the outer edge of its "
                       "headland passes, without "
                       "holes. A field without headland passes has no boundary."));
  }

  /// Assigns each line to a field that it meets at one of several samples. Of overlapping fields,
  /// one whose id is the line's `parcel_id` is preferred.
  void assign_lines_by_location(std::vector<FieldLine> lines) {
    // The middle comes first, since an AB line may extend into the neighboring fields.
    static constexpr std::array kSampleFractions{0.5, 0.3, 0.7, 0.1, 0.9};
    core::MultiPolygon parts;
    std::vector<std::size_t> part_plan_indices;
    for (std::size_t index = 0; index < plans_.size(); ++index) {
      parts.append_range(plans_[index].parcel.polygons());
      part_plan_indices.resize(parts.size(), index);
    }
    std::vector<core::Point> samples;
    for (const FieldLine& entry : lines) {
      for (const double fraction : kSampleFractions) {
        double vertex_index = 0;
        const double t = std::modf(fraction * (entry.line.size() - 1), &vertex_index);
        samples.push_back(
            core::get_edge(entry.line, static_cast<std::size_t>(vertex_index)).interpolate(t));
      }
    }
    const auto samples_by_part =
        run_.run_in_background(kAssignLinesStage, [&](const core::CancellationToken& cancellation) {
          return core::group_points_by_polygon(parts, samples, cancellation);
        });
    // For each line: whether the ids differ, the rank of the sample, and the index of the field.
    std::vector<std::optional<std::tuple<bool, std::size_t, std::size_t>>> matches(lines.size());
    for (std::size_t part_index = 0; part_index < parts.size(); ++part_index) {
      const std::size_t plan_index = part_plan_indices[part_index];
      for (const std::size_t sample_index : samples_by_part[part_index]) {
        const std::size_t line_index = sample_index / kSampleFractions.size();
        const std::tuple match{
            lines[line_index].parcel_id.toString() != plans_[plan_index].parcel.id.toString(),
            sample_index, plan_index};
        matches[line_index] = std::min(matches[line_index].value_or(match), match);
      }
    }
    for (std::size_t index = 0; index < lines.size(); ++index) {
      if (matches[index]) {
        plans_[get<2>(*matches[index])].lines.push_back(std::move(lines[index]));
      } else if (lines[index].role != LineRole::connection) {
        source_.report(kSkipped, lines[index].feature_id,
                       format_message("the line is outside every field"));
      }
    }
  }

  /// Returns WIDTH, or the spacing of the passes of `plan`.
  [[nodiscard]] std::optional<double> get_swath_width_m(const FieldPlan& plan,
                                                        const WorkingCrs& working_crs) const {
    if (swath_width_m_) return swath_width_m_;
    std::vector<core::Segment> passes;
    for (const FieldLine& entry : plan.lines) {
      if (entry.role != LineRole::pass || !is_straight(entry.line)) continue;
      passes.push_back(
          {working_crs.from_layer(entry.line.front()), working_crs.from_layer(entry.line.back())});
    }
    return core::estimate_parallel_spacing(
               passes, working_crs.meters_to_units(kStraightnessToleranceMeters))
        .transform([&](double spacing) { return working_crs.units_to_meters(spacing); });
  }

  [[nodiscard]] bool is_straight(const core::Polyline& line) const {
    const WorkingCrsFactory& crs_factory = free_space_builder_.crs_factory();
    return simplify_layer_line(line, kStraightnessToleranceMeters, crs_factory).size() == 2;
  }

  /// Returns the area that the route of `plan` encloses, widened by half of `swath_width_m`.
  static core::MultiPolygon derive_boundary(const FieldPlan& plan, const WorkingCrs& working_crs,
                                            double swath_width_m, JobContext& job) {
    std::vector<core::Polyline> lines;
    for (const FieldLine& entry : plan.lines) {
      core::Polyline& line = lines.emplace_back(entry.line);
      for (core::Point& vertex : line) vertex = working_crs.from_layer(vertex);
    }
    return working_crs.to_layer_repaired(core::compute_route_outline(
        lines, working_crs.meters_to_units(swath_width_m / 2), job.cancellation()));
  }

  [[nodiscard]] std::vector<IsoXmlGuidanceLine> select_guidance_lines(const FieldPlan& plan) const {
    std::vector<const FieldLine*> selected;
    for (const FieldLine& entry : plan.lines) {
      if (entry.role != LineRole::connection) selected.push_back(&entry);
    }
    if (guidance_ == Guidance::reference && !selected.empty()) {
      selected = {std::ranges::max(selected, {}, [](const FieldLine* entry) {
        return std::pair(entry->role != LineRole::lap, core::length(entry->line));
      })};
    }
    std::vector<IsoXmlGuidanceLine> guidance_lines;
    std::array<int, 3> counts_by_role{};
    for (const FieldLine* entry : selected) {
      constexpr std::array kNamePatterns{TR_NOOP("Line %1"), TR_NOOP("Pass %1"),
                                         TR_NOOP("Headland %1")};
      const auto role_index = static_cast<std::size_t>(entry->role);
      const int number = ++counts_by_role[role_index];
      const core::Polyline& line = entry->line;
      guidance_lines.push_back(
          {entry->name.toString().isEmpty() ? format_message(kNamePatterns[role_index], number)
                                            : entry->name.toString(),
           is_straight(line)
               ? core::Polyline{line.front(), line.back()}
               : simplify_layer_line(line, tolerance_m_, free_space_builder_.crs_factory()),
           guidance_ == Guidance::reference || entry->role == LineRole::other});
    }
    return guidance_lines;
  }

  /// Returns the field of `plan` without its name. For any thread.
  IsoXmlField convert_geometry(FieldPlan& plan, JobContext& job) const {
    core::MultiPolygon& boundary = plan.parcel.geometry.polygons;
    core::Box extent = core::bounds(boundary);
    for (const FieldLine& entry : plan.lines) extent.expand_to_include(core::bounds(entry.line));
    const WorkingCrs working_crs = free_space_builder_.crs_factory().create_for_extent(extent);
    IsoXmlField field{.name = {},
                      .swath_width_m = get_swath_width_m(plan, working_crs),
                      .guidance_lines = select_guidance_lines(plan)};
    if (boundary.empty() && std::ranges::contains(plan.lines, LineRole::lap, &FieldLine::role)) {
      boundary = derive_boundary(plan, working_crs, field.swath_width_m.value_or(0), job);
    }
    if (!boundary.empty())
      field.boundary = free_space_builder_.subtract_obstacles(plan.parcel, job);
    field.area_m2 = working_crs.compute_layer_area_m2(field.boundary);
    if (field.area_m2 > kMaxFieldAreaSquareMeters) {
      throw_error("Field %1 has %2 m²; the limit of ISOXML is %3.", plan.parcel.id.toString(),
                  format_rounded(field.area_m2), kMaxFieldAreaSquareMeters);
    }
    const auto transform_line = [&](core::Polyline& line) {
      for (core::Point& vertex : line) vertex = to_wgs84_.transform_or_throw(vertex);
    };
    for (core::Polygon& polygon : field.boundary)
      std::ranges::for_each(polygon.rings, transform_line);
    for (IsoXmlGuidanceLine& guidance : field.guidance_lines) transform_line(guidance.line);
    return field;
  }

  [[nodiscard]] QString truncate_name(const QString& name) const {
    const std::u32string characters = name.toStdU32String();
    if (characters.size() <= kMaxIsoXmlNameLength) return name;
    run_.report(
        {kAltered,
         {},
         format_message("the name %1 was cut to %2 characters", name, kMaxIsoXmlNameLength)});
    return QString::fromStdU32String(characters.substr(0, kMaxIsoXmlNameLength));
  }

  RunContext& run_;
  ExportSource source_;
  CoordinateTransform to_wgs84_;
  FreeSpaceBuilder free_space_builder_;
  double tolerance_m_;
  std::optional<double> swath_width_m_;
  Guidance guidance_;
  std::vector<FieldPlan> plans_;
};

}  // namespace

std::size_t export_isoxml(RunContext& run, QIODevice& device) {
  const std::vector<IsoXmlField> fields = TaskDataBuilder(run).build_fields();
  write_isoxml(fields, device, [&] { run.throw_if_cancelled(); });
  std::size_t line_count = 0;
  for (const IsoXmlField& field : fields) line_count += field.guidance_lines.size();
  run.log_info(format_message(
      "The file has %1 fields and %2 guidance lines; transits and turns are not guidance lines. A "
      "terminal expects it as TASKDATA/TASKDATA.XML on a USB drive.",
      fields.size(), line_count));
  return fields.size() + line_count;
}

}  // namespace wayfield::exporter
