#include "core/coverage/uncovered_area.h"

#include <algorithm>
#include <iterator>

#include "core/overlay/constructive.h"
#include "core/overlay/overlay.h"

namespace wayfield::core {

MultiPolygon compute_uncovered_area(const MultiPolygon& polygons, std::span<const Polyline> paths,
                                    double tool_width, const CancellationToken& cancellation) {
  // Paths are buffered in chunks, because the time to buffer a line grows with its
  // self-intersections, and a random walk has many.
  constexpr std::size_t kSegmentsPerChunk = 12;
  const GeosInterruptScope interrupt_scope(cancellation);
  MultiPolygon buffers;
  for (const std::span<const Point> path : paths) {
    for (std::size_t offset = 0; offset + 1 < path.size(); offset += kSegmentsPerChunk) {
      cancellation.throw_if_cancelled();
      const auto chunk =
          path.subspan(offset, std::min(kSegmentsPerChunk + 1, path.size() - offset));
      std::ranges::move(buffer_line(chunk, tool_width / 2), std::back_inserter(buffers));
    }
  }
  return difference(polygons, buffers);
}

MultiPolygon compute_unworked_area(const MultiPolygon& polygons, std::span<const Polyline> paths,
                                   double tool_width, const CancellationToken& cancellation) {
  const GeosInterruptScope interrupt_scope(cancellation);
  MultiPolygon buffers;
  for (const Polyline& path : paths) {
    cancellation.throw_if_cancelled();
    buffers.append_range(buffer_line_flat(path, tool_width / 2));
  }
  return difference(polygons, buffers);
}

}  // namespace wayfield::core
