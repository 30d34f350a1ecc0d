// Reads layers whose vertices have elevations: the triangles of a surface, and breaklines.
#pragma once

#include <vector>

#include "core/triangulation/breaklines.h"
#include "core/triangulation/surface_triangle.h"
#include "processing/crs/coordinate_transform.h"
#include "processing/framework/run_context.h"

namespace wayfield {

struct BreaklineTable {
  std::vector<core::BreaklineSegment> segments;
  std::vector<QVariant> ids;  ///< The feature id for each BreaklineSegment::line_index.
};

/// Converts the vertices of one layer to the CRS and the Z unit of INPUT, without densifying edges.
/// Construct it on the algorithm's thread. One job may then call one read function, once.
class ElevationReader {
 public:
  ElevationReader(RunContext& run, const VectorSource& source);

  /// Triangulates polygons with more than three vertices, and reports them as repaired.
  [[nodiscard]] std::vector<core::SurfaceTriangle> read_triangles(JobContext& job);

  /// Reads lines and the rings of polygons. A missing elevation is NaN.
  [[nodiscard]] BreaklineTable read_breaklines(JobContext& job);

 private:
  /// Reads the next feature that has valid geometry of one type, and reports the others. Sets
  /// `vertices_` to its vertices in order, and converts its geometry. Returns false at the end.
  bool read_feature(InputFeature& feature, JobContext& job);

  [[nodiscard]] QString convert_feature(InputFeature& feature);
  [[nodiscard]] ReportEntry make_entry(const ProblemType& problem, const InputFeature& feature,
                                       const QString& reason) const;

  QString parameter_;
  std::size_t estimated_feature_count_;
  CoordinateTransform transform_;
  double z_scale_;
  FeatureIterator read_next_;
  std::vector<core::ElevationPoint> vertices_;
};

}  // namespace wayfield
