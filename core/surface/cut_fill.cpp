#include "core/surface/cut_fill.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <ranges>
#include <span>
#include <utility>

#include "core/base/parallel.h"
#include "core/geometry/convex_clip.h"
#include "core/overlay/overlay.h"
#include "core/surface/snap_polygonize.h"
#include "core/surface/triangle_overlay.h"

namespace wayfield::core {
namespace {

/// The sign of the depth in the cut, and in the fill.
constexpr std::array kDepthSigns{1.0, -1.0};

double get_depth(const OverlayVertex& vertex) { return vertex.ground_z - vertex.design_z; }

/// The integrals over a set of faces, and the directed edges that bound their cut and their fill.
struct OverlaySums {
  struct Side {
    double area = 0;
    double volume = 0;
    std::vector<Segment> edges;
  };

  void add(const OverlaySums& other) {
    area += other.area;
    extent.expand_to_include(other.extent);
    ground_z_integral += other.ground_z_integral;
    for (std::size_t i = 0; i < sides.size(); ++i) {
      sides[i].area += other.sides[i].area;
      sides[i].volume += other.sides[i].volume;
      sides[i].edges.append_range(other.sides[i].edges);
    }
  }

  double area = 0;
  Box extent;
  double ground_z_integral = 0;
  std::array<Side, 2> sides;  ///< Parallel to kDepthSigns.
};

/// Sets `result` to the part of `face` where the linear function `get_value` is not negative. New
/// vertices have no `point`.
template <class GetValue>
void clip_face(const OverlayFace& face, GetValue get_value, OverlayFace& result) {
  result.clear();
  for (std::size_t i = 0; i < face.size(); ++i) {
    const OverlayVertex& from = face[i];
    const OverlayVertex& to = face[i + 1 == face.size() ? 0 : i + 1];
    const double from_value = get_value(from);
    const double to_value = get_value(to);
    if (from_value >= 0) result.push_back(from);
    if (from_value * to_value >= 0) continue;
    const double t = from_value / (from_value - to_value);
    result.push_back({{},
                      Segment{from.offset, to.offset}.interpolate(t),
                      std::lerp(from.ground_z, to.ground_z, t),
                      std::lerp(from.design_z, to.design_z, t),
                      false});
  }
}

struct FaceIntegrals {
  double area = 0;
  double ground_z = 0;
  double depth = 0;
};

FaceIntegrals integrate_face(const OverlayFace& face) {
  FaceIntegrals integrals;
  for (std::size_t i = 2; i < face.size(); ++i) {
    const OverlayVertex& a = face[0];
    const OverlayVertex& b = face[i - 1];
    const OverlayVertex& c = face[i];
    const double double_area = cross(b.offset - a.offset, c.offset - a.offset);
    integrals.area += double_area;
    integrals.ground_z += double_area * (a.ground_z + b.ground_z + c.ground_z);
    integrals.depth += double_area * (get_depth(a) + get_depth(b) + get_depth(c));
  }
  return {integrals.area / 2, integrals.ground_z / 6, integrals.depth / 6};
}

bool has_depth_sign(const OverlayFace& face, double sign) {
  return std::ranges::any_of(
      face, [sign](const OverlayVertex& vertex) { return sign * get_depth(vertex) > 0; });
}

/// Returns the point of zero depth between two vertices. It does not depend on their order.
Point find_zero_depth_point(const OverlayVertex& a, const OverlayVertex& b) {
  const OverlayVertex& cut = get_depth(a) > 0 ? a : b;
  const OverlayVertex& fill = get_depth(a) > 0 ? b : a;
  return Segment{cut.point, fill.point}.interpolate(get_depth(cut) /
                                                    (get_depth(cut) - get_depth(fill)));
}

/// A boundary polygon, with a triangulation against which convex faces can be clipped.
struct ClipRegion {
  ClipRegion(const Region& boundary, const CancellationToken& cancellation)
      : region(boundary),
        triangles(triangulate(boundary.polygons(), cancellation).triangles),
        rtree(PackedRTree::build(triangles,
                                 [](const Triangle& triangle) { return bounds(triangle); })) {}

  const Region& region;
  std::vector<Triangle> triangles;
  PackedRTree rtree;
};

/// Accumulates the faces of one task. Its buffers are reused, so a face costs no allocation.
class FaceAccumulator {
 public:
  FaceAccumulator(double z_tolerance, OverlaySums& sums) : z_tolerance_(z_tolerance), sums_(sums) {}

  /// Adds the part of `face` in `clip_region`, or all of it if that is null. The offsets of `face`
  /// are relative to `origin`.
  void add_face(OverlayFace& face, Point origin, const ClipRegion* clip_region) {
    Box box;
    for (OverlayVertex& vertex : face) {
      if (std::abs(get_depth(vertex)) <= z_tolerance_) vertex.design_z = vertex.ground_z;
      box.expand_to_include(vertex.point);
    }
    const Location location = clip_region ? clip_region->region.locate(box) : Location::inside;
    if (location == Location::outside) return;
    sums_.extent.expand_to_include(box);
    if (location == Location::inside) {
      add_integrals(face);
    } else {
      add_clipped_integrals(face, origin, box, *clip_region);
      // A face that does not intersect the region may be omitted, so its twin edges must remain.
      for (std::size_t i = 0; i < face.size(); ++i) {
        const auto is_covered = [&](std::size_t index) {
          return clip_region->region.locate(face[index % face.size()].point) != Location::outside;
        };
        face[i].has_twin = face[i].has_twin && (is_covered(i) || is_covered(i + 1));
      }
    }
    for (std::size_t i = 0; i < kDepthSigns.size(); ++i) {
      if (has_depth_sign(face, kDepthSigns[i]))
        add_edges(face, kDepthSigns[i], sums_.sides[i].edges);
    }
  }

 private:
  void add_integrals(const OverlayFace& face) {
    const FaceIntegrals whole = integrate_face(face);
    sums_.area += whole.area;
    sums_.ground_z_integral += whole.ground_z;
    for (std::size_t i = 0; i < kDepthSigns.size(); ++i) {
      const double sign = kDepthSigns[i];
      if (!has_depth_sign(face, sign)) continue;
      FaceIntegrals part = whole;
      if (has_depth_sign(face, -sign)) {
        clip_face(
            face, [sign](const OverlayVertex& vertex) { return sign * get_depth(vertex); },
            signed_part_);
        part = integrate_face(signed_part_);
      }
      sums_.sides[i].area += part.area;
      sums_.sides[i].volume += sign * part.depth;
    }
  }

  void add_clipped_integrals(const OverlayFace& face, Point origin, const Box& box,
                             const ClipRegion& clip_region) {
    clip_region.rtree.for_each([&](const Box& other) { return other.intersects(box); },
                               [&](std::size_t triangle_index) {
                                 clipped_face_ = face;
                                 for (std::size_t i = 0; i < 3 && !clipped_face_.empty(); ++i) {
                                   const Segment edge =
                                       get_edge(clip_region.triangles[triangle_index], i);
                                   const Segment local_edge{edge.from - origin, edge.to - origin};
                                   const auto get_side = [&](const OverlayVertex& vertex) {
                                     return orientation_determinant(local_edge, vertex.offset);
                                   };
                                   clip_face(clipped_face_, get_side, clip_buffer_);
                                   clipped_face_.swap(clip_buffer_);
                                 }
                                 add_integrals(clipped_face_);
                               });
  }

  /// Appends the edges of the part of `face` whose depth has `sign`, except those that an edge of
  /// the adjacent face would certainly cancel.
  void add_edges(const OverlayFace& face, double sign, std::vector<Segment>& edges) {
    outline_.clear();
    for (std::size_t i = 0; i < face.size(); ++i) {
      const OverlayVertex& from = face[i];
      const OverlayVertex& to = face[i + 1 == face.size() ? 0 : i + 1];
      const double from_depth = sign * get_depth(from);
      const double to_depth = sign * get_depth(to);
      if (from_depth >= 0) {
        outline_.push_back({from.point, from.has_twin && (from_depth > 0 || to_depth > 0)});
      }
      if (from_depth * to_depth < 0) {
        outline_.push_back({find_zero_depth_point(from, to), from.has_twin && to_depth > 0});
      }
    }
    for (std::size_t i = 0; i < outline_.size(); ++i) {
      if (outline_[i].is_edge_cancelled) continue;
      const Segment edge{outline_[i].point, outline_[(i + 1) % outline_.size()].point};
      if (edge.from != edge.to) edges.push_back(edge);
    }
  }

  struct OutlineVertex {
    Point point;
    bool is_edge_cancelled;
  };

  double z_tolerance_;
  OverlaySums& sums_;
  OverlayFace signed_part_;
  OverlayFace clipped_face_;
  OverlayFace clip_buffer_;
  std::vector<OutlineVertex> outline_;
};

/// Visits the faces of the overlay, in parallel tasks of spatially adjacent triangles.
class SurfaceOverlay {
 public:
  SurfaceOverlay(const Surface& ground, const DesignSurface& design, const Region* boundary,
                 double z_tolerance, const CancellationToken& cancellation)
      : ground_(ground), z_tolerance_(z_tolerance), cancellation_(cancellation) {
    if (const auto* level = std::get_if<double>(&design)) {
      level_ = *level;
    } else {
      design_ = std::get<const Surface*>(design);
    }
    // Dividing the surface with more triangles among the tasks balances their load.
    const bool is_design_larger =
        design_ != nullptr && design_->triangles().size() > ground.triangles().size();
    outer_ = is_design_larger ? design_ : &ground;
    if (boundary != nullptr) {
      clip_region_.emplace(*boundary, cancellation);
      extent_ = boundary->bounds();
    }
  }

  [[nodiscard]] OverlaySums compute_sums() const {
    constexpr std::size_t kTrianglesPerTask = 512;
    std::vector<std::size_t> outer_indices;
    outer_->rtree().for_each([&](const Box& box) { return box.intersects(extent_); },
                             [&](std::size_t index) { outer_indices.push_back(index); });
    std::vector<OverlaySums> task_sums((outer_indices.size() + kTrianglesPerTask - 1) /
                                       kTrianglesPerTask);
    parallel_for(task_sums.size(), [&](std::size_t task_index) {
      const auto remainder = std::span(outer_indices).subspan(task_index * kTrianglesPerTask);
      task_sums[task_index] =
          sum_triangles(remainder.first(std::min(remainder.size(), kTrianglesPerTask)));
    });
    OverlaySums sums;
    for (const OverlaySums& other : task_sums) sums.add(other);
    return sums;
  }

 private:
  [[nodiscard]] OverlaySums sum_triangles(std::span<const std::size_t> outer_indices) const {
    OverlaySums sums;
    Location task_location = Location::inside;
    if (clip_region_) {
      Box box;
      for (const std::size_t index : outer_indices) {
        box.expand_to_include(bounds(outer_->triangles()[index].vertices));
      }
      task_location = clip_region_->region.locate(box);
    }
    FaceAccumulator accumulator(z_tolerance_, sums);
    OverlayFace face;
    for (const std::size_t outer_index : outer_indices) {
      const Triangle& triangle = outer_->triangles()[outer_index].vertices;
      const Location location = task_location == Location::boundary
                                    ? clip_region_->region.locate(bounds(triangle))
                                    : task_location;
      if (location == Location::outside) continue;
      for_each_face(outer_index, triangle[0], face, [&] {
        cancellation_.throw_if_cancelled();
        accumulator.add_face(face, triangle[0],
                             location == Location::boundary ? &*clip_region_ : nullptr);
      });
    }
    return sums;
  }

  /// Sets `face` to each face within a triangle of `outer_`, and calls `visit()`.
  template <class Visit>
  void for_each_face(std::size_t outer_index, Point origin, OverlayFace& face, Visit visit) const {
    const auto& [vertices, z] = outer_->triangles()[outer_index];
    if (design_ == nullptr) {
      face.clear();
      for (std::size_t i = 0; i < 3; ++i) {
        face.push_back(
            {vertices[i], vertices[i] - origin, z[i], level_, ground_.has_twin(outer_index, i)});
      }
      return visit();
    }
    const bool is_ground_outer = outer_ == &ground_;
    const Surface& inner = is_ground_outer ? *design_ : ground_;
    inner.for_each_candidate(vertices, extent_, [&](std::size_t inner_index) {
      intersect_triangles(ground_, is_ground_outer ? outer_index : inner_index, *design_,
                          is_ground_outer ? inner_index : outer_index, origin, face);
      if (!face.empty()) visit();
    });
  }

  const Surface& ground_;
  const Surface* design_ = nullptr;  ///< Null if the design is `level_`.
  double level_ = 0;
  const Surface* outer_;
  std::optional<ClipRegion> clip_region_;
  Box extent_{{-kInfinity, -kInfinity}, {kInfinity, kInfinity}};
  double z_tolerance_;
  const CancellationToken& cancellation_;
};

/// True if a shape with `area` that spans `box` is as narrow as a rounding error.
bool is_rounding_artifact(double area, const Box& box) {
  return box.empty() || area <= rounding_tolerance(box) * distance(box.min, box.max);
}

/// Returns the part of the valid `polygons` that is in `boundary`.
MultiPolygon clip_to_boundary(MultiPolygon polygons, const Region& boundary) {
  MultiPolygon result;
  MultiPolygon crossing_polygons;
  for (Polygon& polygon : polygons) {
    const Location location = boundary.locate(bounds(polygon.shell()));
    if (location == Location::outside) continue;
    (location == Location::inside ? result : crossing_polygons).push_back(std::move(polygon));
  }
  if (!crossing_polygons.empty()) {
    result.append_range(intersection(crossing_polygons, boundary.polygons()) |
                        std::views::as_rvalue);
  }
  return result;
}

Earthwork build_earthwork(OverlaySums::Side sums, const Region* boundary,
                          const CancellationToken& cancellation) {
  if (sums.area <= 0) return {};
  const GeosInterruptScope interrupt_scope(cancellation);
  MultiPolygon polygons = snap_and_polygonize(std::move(sums.edges), cancellation);
  if (boundary != nullptr) polygons = clip_to_boundary(std::move(polygons), *boundary);
  std::erase_if(polygons, [](const Polygon& polygon) {
    return is_rounding_artifact(area(polygon), bounds(polygon.shell()));
  });
  if (polygons.empty()) return {};
  normalize(polygons);
  return {std::move(polygons), sums.area, std::max(0.0, sums.volume)};
}

}  // namespace

CutFill compute_cut_fill(const Surface& ground, const DesignSurface& design, const Region* boundary,
                         double z_tolerance, const CancellationToken& cancellation) {
  OverlaySums sums =
      SurfaceOverlay(ground, design, boundary, z_tolerance, cancellation).compute_sums();
  if (is_rounding_artifact(sums.area, boundary ? boundary->bounds() : sums.extent)) return {};
  CutFill result{.cut = {},
                 .fill = {},
                 .area = sums.area,
                 .mean_ground_z = sums.ground_z_integral / sums.area};
  parallel_for(2, [&](std::size_t side_index) {
    (side_index == 0 ? result.cut : result.fill) =
        build_earthwork(std::move(sums.sides[side_index]), boundary, cancellation);
  });
  return result;
}

}  // namespace wayfield::core
