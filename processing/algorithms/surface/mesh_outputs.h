// The outputs of mesh that are derived from its triangles: CONTOURS and SURFACE.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "core/triangulation/surface_triangle.h"
#include "processing/parcels/surface_output.h"

namespace wayfield::mesh {

inline constexpr NumberParameter kContourInterval{
    {"CONTOUR_INTERVAL", TR_NOOP("Contour interval"),
     TR_NOOP("In the Z unit of the sites, such as meters or feet. If not set, a round interval "
             "that gives at most about 20 levels.")},
    NumberKind::real,
    kMinLengthMeters,
    kMaxLengthMeters};
inline constexpr LayerOutput kContours{
    {"CONTOURS", TR_NOOP("Contours"), TR_NOOP("The exact contour lines of the triangles.")},
    "contours",
    GeometryKind::line,
    Requirement::optional};
inline constexpr RasterOutput kElevationRaster{
    {"SURFACE", TR_NOOP("Elevation raster"),
     TR_NOOP("The elevation of the triangles at the center of each cell.")},
    "elevation"};

inline constexpr Stage kContourStage{TR_NOOP("Tracing contours"), 5};
inline constexpr Stage kRasterStage{TR_NOOP("Writing the elevation raster"), 5};

/// Collects the triangles of all parcels, if an output needs them.
class DerivedOutputs {
 public:
  /// Opens the outputs. Throws Error if one is requested and `has_z` is false.
  DerivedOutputs(RunContext& run, bool has_z);

  /// Returns storage for the triangles of one parcel, in the CRS of INPUT, which the caller fills.
  /// It is empty if no output is requested. Thread-safe.
  [[nodiscard]] std::span<core::SurfaceTriangle> allocate_triangles(std::size_t parcel_index,
                                                                    const QVariant& parcel_id,
                                                                    std::size_t triangle_count);

  void write_outputs();

 private:
  struct ParcelSurface {
    QVariant parcel_id;
    std::vector<core::SurfaceTriangle> triangles;
  };

  [[nodiscard]] double resolve_contour_interval() const;
  void write_contours();
  void write_raster();

  RunContext& run_;
  OutputHandle contours_;
  SurfaceOutput raster_;
  std::mutex mutex_;
  std::map<std::size_t, ParcelSurface> surfaces_;  ///< By parcel index.
};

}  // namespace wayfield::mesh
