#include "processing/table/wkb.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

namespace wayfield {
namespace {

constexpr std::uint32_t kWkbUnknown = 0;
constexpr std::uint32_t kWkbPoint = 1;
constexpr std::uint32_t kWkbLineString = 2;
constexpr std::uint32_t kWkbPolygon = 3;
constexpr std::uint32_t kWkbMultiPolygon = 6;
constexpr std::uint32_t kWkbTriangle = 17;
constexpr std::uint32_t kWkbNoGeometry = 100;  ///< An extension that OGR and QGIS share.
constexpr std::uint32_t kWkbZOffset = 1000;
constexpr std::uint32_t kWkbMOffset = 2000;
constexpr std::size_t kHeaderSize = 5;
constexpr std::size_t kCountSize = 4;

/// Fills a buffer whose exact size is known in advance.
class WkbWriter {
 public:
  explicit WkbWriter(std::size_t size)
      : bytes_(static_cast<int>(size), Qt::Uninitialized), cursor_(bytes_.data()) {}

  template <class T>
  void write_value(const T& value) {
    std::memcpy(cursor_, &value, sizeof value);
    cursor_ += sizeof value;
  }

  void write_header(std::uint32_t type) {
    write_value(std::endian::native == std::endian::little);
    write_value(type);
  }

  void write_count(std::size_t count) { write_value(static_cast<std::uint32_t>(count)); }

  QByteArray take_bytes() { return std::move(bytes_); }

 private:
  QByteArray bytes_;
  char* cursor_;
};

template <class T>
T read_wkb_value(const char*& cursor) {
  T value;
  std::memcpy(&value, std::exchange(cursor, cursor + sizeof value), sizeof value);
  return value;
}

/// Expands `envelope` to include the geometry at `cursor`, and advances `cursor` past it.
void expand_envelope(const char*& cursor, core::Box& envelope) {
  constexpr std::array kExtraOrdinateBytes{0, 8, 8, 16};  // XY, XYZ, XYM, XYZM.
  const auto type_code = read_wkb_value<std::uint32_t>(++cursor);
  const auto include_point = [&] {
    // An empty point has NaN coordinates.
    const auto point = read_wkb_value<core::Point>(cursor);
    if (!std::isnan(point.x)) envelope.expand_to_include(point);
    cursor += kExtraOrdinateBytes.at(type_code / kWkbZOffset);
  };
  const std::uint32_t type = type_code % kWkbZOffset;
  if (type == kWkbPoint) return include_point();
  for (auto element_count = read_wkb_value<std::uint32_t>(cursor); element_count > 0;
       --element_count) {
    if (type == kWkbLineString) {
      include_point();
    } else if (type == kWkbPolygon || type == kWkbTriangle) {
      for (auto point_count = read_wkb_value<std::uint32_t>(cursor); point_count > 0;
           --point_count) {
        include_point();
      }
    } else {
      expand_envelope(cursor, envelope);
    }
  }
}

}  // namespace

std::uint32_t get_wkb_type(GeometryKind kind, bool has_z, bool has_m) {
  const std::uint32_t offset = (has_z ? kWkbZOffset : 0) + (has_m ? kWkbMOffset : 0);
  switch (kind) {
    case GeometryKind::point:
      return kWkbPoint + offset;
    case GeometryKind::line:
      return kWkbLineString + offset;
    case GeometryKind::polygon:
      return kWkbMultiPolygon + offset;
    case GeometryKind::any:
      return kWkbUnknown;
    case GeometryKind::none:
      break;
  }
  return kWkbNoGeometry;
}

QByteArray encode_point(core::Point point, std::optional<double> z, std::optional<double> m) {
  WkbWriter wkb(kHeaderSize + sizeof point + (z ? sizeof *z : 0) + (m ? sizeof *m : 0));
  wkb.write_header(get_wkb_type(GeometryKind::point, z.has_value(), m.has_value()));
  wkb.write_value(point);
  if (z) wkb.write_value(*z);
  if (m) wkb.write_value(*m);
  return wkb.take_bytes();
}

QByteArray encode_line(std::span<const core::Point> line, std::span<const double> z_values) {
  WkbWriter wkb(kHeaderSize + kCountSize + line.size_bytes() + z_values.size_bytes());
  wkb.write_header(get_wkb_type(GeometryKind::line, !z_values.empty()));
  wkb.write_count(line.size());
  for (std::size_t index = 0; index < line.size(); ++index) {
    wkb.write_value(line[index]);
    if (!z_values.empty()) wkb.write_value(z_values[index]);
  }
  return wkb.take_bytes();
}

QByteArray encode_polygon(std::span<const core::Point> ring, std::span<const double> z_values) {
  WkbWriter wkb(2 * kHeaderSize + 3 * kCountSize + (ring.size() + 1) * 3 * sizeof(double));
  wkb.write_header(get_wkb_type(GeometryKind::polygon, true));
  wkb.write_count(1);
  wkb.write_header(kWkbPolygon + kWkbZOffset);
  wkb.write_count(1);
  wkb.write_count(ring.size() + 1);
  for (std::size_t index = 0; index <= ring.size(); ++index) {
    wkb.write_value(ring[index % ring.size()]);
    wkb.write_value(z_values[index % ring.size()]);
  }
  return wkb.take_bytes();
}

QByteArray encode_polygon(const core::MultiPolygon& polygons) {
  std::size_t size = (1 + polygons.size()) * (kHeaderSize + kCountSize);
  for (const core::Polygon& polygon : polygons) {
    for (const core::Ring& ring : polygon.rings) {
      size += kCountSize + (ring.size() + 1) * sizeof(core::Point);
    }
  }
  WkbWriter wkb(size);
  wkb.write_header(get_wkb_type(GeometryKind::polygon, false));
  wkb.write_count(polygons.size());
  for (const core::Polygon& polygon : polygons) {
    wkb.write_header(kWkbPolygon);
    wkb.write_count(polygon.rings.size());
    for (const core::Ring& ring : polygon.rings) {
      wkb.write_count(ring.size() + 1);
      for (const core::Point point : ring) wkb.write_value(point);
      wkb.write_value(ring.front());
    }
  }
  return wkb.take_bytes();
}

core::Box compute_wkb_envelope(const QByteArray& wkb) {
  core::Box envelope;
  const char* cursor = wkb.constData();
  expand_envelope(cursor, envelope);
  return envelope;
}

}  // namespace wayfield
