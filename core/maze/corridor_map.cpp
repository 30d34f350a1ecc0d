#include "core/maze/corridor_map.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <span>

#include "core/overlay/overlay.h"
#include "core/raster/morphology.h"
#include "core/raster/polygonize.h"

namespace wayfield::core {
namespace {

/// Returns the midpoints of the cell edges on the boundary that includes the top edge of
/// `start_cell`, and sets `is_top_edge_traced` along it. Diagonal neighbors are not connected.
Ring trace_boundary(const Mask& path_mask, Cell start_cell, Mask& is_top_edge_traced) {
  const Cell top_edge_tangent{1, 0};
  Ring ring;
  Cell cell = start_cell;
  Cell tangent = top_edge_tangent;
  do {
    const Cell outward_normal{tangent.y, -tangent.x};
    ring.push_back(get_cell_center(cell) + to_point(outward_normal) * 0.5);
    if (tangent == top_edge_tangent) is_top_edge_traced(cell) = kSet;
    if (!is_set(path_mask, cell + tangent)) {
      tangent = -outward_normal;
    } else if (!is_set(path_mask, cell + tangent + outward_normal)) {
      cell += tangent;
    } else {
      cell += tangent + outward_normal;
      tangent = outward_normal;
    }
  } while (cell != start_cell || tangent != top_edge_tangent);
  return ring;
}

/// Returns the moving average of `ring` over 2 * `radius` + 1 vertices.
Ring compute_cyclic_average(const Ring& ring, std::size_t radius) {
  const std::size_t count = ring.size();
  Point sum;
  for (std::size_t i = count - radius; i <= count + radius; ++i) sum = sum + ring[i % count];
  Ring result(count);
  for (std::size_t i = 0; i < count; ++i) {
    result[i] = sum * (1.0 / static_cast<double>(2 * radius + 1));
    sum = sum + (ring[(i + radius + 1) % count] - ring[(i + count - radius) % count]);
  }
  return result;
}

/// Returns `offset` of the boundary point `vertex`, shortened so that the vertex stays clear of the
/// middle of the wall or corridor that it moves into.
Point limit_vertex_offset(Point vertex, Point offset, const Mask& path_mask) {
  static constexpr double kMaxThicknessFraction = 0.4;
  const double offset_length = distance({}, offset);
  if (offset_length <= kMaxThicknessFraction) return offset;
  const auto is_path_at = [&](double ray_length) {
    return is_set(path_mask, to_cell(vertex + offset * (ray_length / offset_length)));
  };
  const bool is_into_path = is_path_at(1);
  for (int thickness = 1; kMaxThicknessFraction * thickness < offset_length; ++thickness) {
    if (is_path_at(thickness + 1) != is_into_path) {
      return offset * (kMaxThicknessFraction * thickness / offset_length);
    }
  }
  return offset;
}

Ring smooth_boundary(Ring ring, const Mask& path_mask, double corridor_width) {
  static constexpr double kRadiusPerCorridorWidth = 0.3;
  static constexpr double kMinToleranceCells = 0.1;
  static constexpr double kTolerancePerCorridorWidth = 0.01;
  // A larger window would shrink a short ring to its centroid.
  static constexpr std::size_t kMinVertexCountPerRadius = 12;

  const std::size_t radius =
      std::min(static_cast<std::size_t>(std::lround(kRadiusPerCorridorWidth * corridor_width)),
               ring.size() / kMinVertexCountPerRadius);
  const Ring average = compute_cyclic_average(compute_cyclic_average(ring, radius), radius);
  for (std::size_t i = 0; i < ring.size(); ++i) {
    ring[i] = ring[i] + limit_vertex_offset(ring[i], average[i] - ring[i], path_mask);
  }
  // A short second pass removes the steps between limited and unlimited vertices.
  std::vector<cv::Point2f> vertices;
  for (const Point vertex : compute_cyclic_average(ring, std::min<std::size_t>(radius / 2, 2))) {
    vertices.emplace_back(static_cast<float>(vertex.x), static_cast<float>(vertex.y));
  }
  std::vector<cv::Point2f> simplified;
  const double tolerance =
      std::min(kMinToleranceCells + kTolerancePerCorridorWidth * corridor_width,
               kMinToleranceCells * static_cast<double>(radius + 1));
  cv::approxPolyDP(vertices, simplified, tolerance, true);
  Ring result;
  for (const cv::Point2f vertex : simplified.size() < 3 ? vertices : simplified) {
    result.push_back({vertex.x, vertex.y});
  }
  return result;
}

}  // namespace

double compute_mean_corridor_width(const Mask& path_mask) {
  // A boundary has as many edges that face left or up as edges that face right or down.
  std::size_t area = 0;
  std::size_t half_perimeter = 0;
  for (int y = 0; y < path_mask.rows; ++y) {
    for (int x = 0; x < path_mask.cols; ++x) {
      if (path_mask(y, x) == 0) continue;
      ++area;
      half_perimeter += (x == 0 || path_mask(y, x - 1) == 0) + (y == 0 || path_mask(y - 1, x) == 0);
    }
  }
  return area == 0 ? 0 : static_cast<double>(area) / static_cast<double>(half_perimeter);
}

Mask fill_pinholes(const Mask& path_mask, double max_size) {
  return max_size < 1 ? path_mask : Mask(~remove_small_components(~path_mask, max_size));
}

Mask remove_fragments(const Mask& path_mask, double min_area, Point seed) {
  cv::Mat1i labels;
  std::vector<double> area_by_label(cv::connectedComponents(path_mask, labels, 4));
  const std::span<const int> cell_labels(labels[0], labels.total());
  for (const int label : cell_labels) ++area_by_label[label];
  if (is_set(path_mask, to_cell(seed))) area_by_label[labels(to_cell(seed))] = min_area;
  Mask result(path_mask.size());
  std::ranges::transform(cell_labels, result[0], [&](int label) -> std::uint8_t {
    return label != 0 && area_by_label[label] >= min_area ? kSet : 0;
  });
  return result;
}

std::vector<CorridorPolygon> trace_corridor_polygons(const Mask& path_mask,
                                                     const CancellationToken& cancellation) {
  const double corridor_width = compute_mean_corridor_width(path_mask);
  cv::Mat1i labels;
  // The index in `corridors` plus 1, or 0 until the component's shell is traced.
  std::vector<std::size_t> ordinal_by_label(cv::connectedComponents(path_mask, labels, 4));
  std::vector<CorridorPolygon> corridors;
  Mask is_top_edge_traced = Mask::zeros(path_mask.size());
  std::size_t total_vertex_count = 0;
  for (Cell cell; cell.y < path_mask.rows; ++cell.y) {
    cancellation.throw_if_cancelled();
    for (cell.x = 0; cell.x < path_mask.cols; ++cell.x) {
      if (!path_mask(cell) || is_top_edge_traced(cell) || is_set(path_mask, cell - Cell(0, 1))) {
        continue;
      }
      std::size_t& ordinal = ordinal_by_label[labels(cell)];
      if (ordinal == 0) {
        corridors.push_back({MultiPolygon(1), cell});
        ordinal = corridors.size();
      }
      std::vector<Ring>& rings = corridors[ordinal - 1].polygons.front().rings;
      rings.push_back(smooth_boundary(trace_boundary(path_mask, cell, is_top_edge_traced),
                                      path_mask, corridor_width));
      total_vertex_count += rings.back().size();
      if (total_vertex_count > kMaxPolygonizedVertexCount) {
        throw PolygonizeLimitError(kMaxPolygonizedVertexCount);
      }
    }
  }
  const GeosInterruptScope interrupt_scope(cancellation);
  for (CorridorPolygon& corridor : corridors) {
    cancellation.throw_if_cancelled();
    repair_in_place(corridor.polygons);
  }
  return corridors;
}

}  // namespace wayfield::core
