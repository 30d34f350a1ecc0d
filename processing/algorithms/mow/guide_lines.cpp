#include "processing/algorithms/mow/guide_lines.h"

#include <algorithm>

#include "core/geometry/region.h"
#include "core/overlay/overlay.h"

namespace wayfield::mow {

GuideLines::GuideLines(RunContext& run) {
  const VectorSource* source = run.inputs().find_vector_source(kGuideLine);
  if (source == nullptr) return;
  const FeatureIterator read_next = run.reader().read_features(*source, {});
  for (InputFeature feature; read_next(feature);) {
    const std::size_t previous_count = lines_.size();
    for (const core::Polyline& line : feature.geometry.lines) {
      if (line.front() != line.back()) lines_.push_back({line.front(), line.back()});
    }
    if (lines_.size() > previous_count) continue;
    run.report({kSkipped,
                {},
                format_message("feature %1 of GUIDE_LINE is not a line with two distinct ends",
                               feature.id.toString())});
  }
  if (lines_.empty()) throw_error("GUIDE_LINE has no line with two distinct ends.");
  // The longest come first. Ties are broken by coordinates, not by the order in the layer.
  std::ranges::sort(lines_, {}, [](const core::Segment& line) {
    return std::pair(-squared_distance(line.from, line.to), line);
  });
  line_index_ =
      core::PackedRTree::build(lines_, [](const core::Segment& line) { return bounds(line); });
}

std::optional<core::Segment> GuideLines::find_line(const Parcel& parcel) const {
  if (lines_.empty()) return std::nullopt;
  const core::Region region(parcel.polygons());
  for (const std::size_t index : line_index_.query_intersecting(region.bounds())) {
    if (region.locate(lines_[index].interpolate(0.5)) != core::Location::outside) {
      return lines_[index];
    }
  }
  const core::Point interior_point = core::point_on_surface(parcel.polygons());
  return lines_[line_index_.find_nearest(interior_point, [&](std::size_t index) {
    return squared_distance(lines_[index], interior_point);
  })];
}

}  // namespace wayfield::mow
