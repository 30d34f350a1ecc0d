// Encodes core geometry as ISO well-known binary (WKB), in native byte order.
#pragma once

#include <QByteArray>
#include <cstdint>
#include <optional>
#include <span>

#include "core/geometry/polygon.h"
#include "processing/parameters/parameter_types.h"

namespace wayfield {

/// Returns the ISO WKB code of a layer of `kind`. A polygon layer is always a MultiPolygon layer.
[[nodiscard]] std::uint32_t get_wkb_type(GeometryKind kind, bool has_z, bool has_m = false);

[[nodiscard]] QByteArray encode_point(core::Point point, std::optional<double> z = std::nullopt,
                                      std::optional<double> m = std::nullopt);

/// Encodes a LineString, or a LineString Z if `z_values` has one value for each vertex.
[[nodiscard]] QByteArray encode_line(std::span<const core::Point> line,
                                     std::span<const double> z_values = {});

/// Encodes a MultiPolygon, and closes each ring.
[[nodiscard]] QByteArray encode_polygon(const core::MultiPolygon& polygons);

/// Encodes a MultiPolygon Z of one ring, and closes the ring. `z_values` is parallel to `ring`.
[[nodiscard]] QByteArray encode_polygon(std::span<const core::Point> ring,
                                        std::span<const double> z_values);

/// Returns the XY envelope of `wkb`, which is an empty box for an empty geometry. `wkb` must be
/// valid ISO WKB in native byte order, without curves.
[[nodiscard]] core::Box compute_wkb_envelope(const QByteArray& wkb);

}  // namespace wayfield
