#include "processing/input/dxf_arc_options.h"

#include <cpl_conv.h>
#include <ogrsf_frmts.h>
#include <qgsfeatureiterator.h>
#include <qgsgeometry.h>
#include <qgsproviderregistry.h>

#include <algorithm>
#include <cmath>

#include <vector>

#include "core/geometry/angle.h"
#include "processing/input/dxf_drawing.h"
#include "processing/input/geometry_converter.h"
#include "processing/support/gdal_error_scope.h"

namespace wayfield {
namespace {

/// The step at which QGIS reads a feature, and the vertex count that it gives a full circle.
constexpr double kCoarseStep = core::to_radians(4);
constexpr int kCoarseCircleVertexCount = 91;

/// The maximum angle of a chord outside blocks, where GDAL also limits the chord's length.
constexpr double kEntityStep = core::to_radians(2);

/// The maximum angle of a chord in a block. It gives 1 mm up to a radius of 2.6 km.
constexpr double kBlockStep = core::to_radians(0.1);

/// Returns the distance between an arc that spans `angle` radians and its chord.
constexpr double compute_sagitta(double chord_length, double angle) {
  return chord_length * angle / 8;
}

QByteArray format_degrees(double radians) { return QByteArray::number(core::to_degrees(radians)); }

/// Returns an upper bound of the radii of the full circles and ellipses in `coarse_geometry`.
double find_max_circle_radius(const QgsGeometry& coarse_geometry) {
  double radius = 0;
  for (const QgsRingSequence& part : coarse_geometry.constGet()->coordinateSequence()) {
    for (const QgsPointSequence& ring : part) {
      if (ring.size() != kCoarseCircleVertexCount || ring.front() != ring.back()) continue;
      core::Box box;
      for (const QgsPoint& vertex : ring)
        box.expand_to_include(core::Point{vertex.x(), vertex.y()});
      radius = std::max(radius, distance(box.min, box.max) / 2);
    }
  }
  return radius;
}

/// Removes vertices from the oversampled arcs of blocks, and measures the linearization error.
class ArcSimplifier : public OGRDefaultGeometryVisitor {
 public:
  explicit ArcSimplifier(double max_chord_length)
      : max_chord_length_(max_chord_length),
        tolerance_(compute_sagitta(max_chord_length, kEntityStep)) {}

  using OGRDefaultGeometryVisitor::visit;
  void visit(OGRPoint* /*point*/) override { ++input_vertex_count_; }
  void visit(OGRLineString* line) override {
    close_rounding_gap(*line);
    simplify_line(*line);
  }
  void visit(OGRLinearRing* ring) override { simplify_line(*ring); }

  [[nodiscard]] int get_input_vertex_count() const { return input_vertex_count_; }
  [[nodiscard]] bool has_short_edge() const { return has_short_edge_; }
  [[nodiscard]] bool has_closed_gap() const { return has_closed_gap_; }

  /// Returns the maximum distance between a chord and its arc, provided that there are arcs.
  [[nodiscard]] double get_max_sagitta() const { return std::max(tolerance_, max_sagitta_); }

 private:
  /// GDAL 3.6 recomputes the start of an arc, so a closed polyline can miss its start by rounding.
  void close_rounding_gap(OGRLineString& line) {
    constexpr double kMaxGapPerTolerance = 1e-3;
    const int last_index = line.getNumPoints() - 1;
    if (last_index < 3) return;
    const double gap =
        std::hypot(line.getX(last_index) - line.getX(0), line.getY(last_index) - line.getY(0));
    if (gap == 0 || gap > kMaxGapPerTolerance * tolerance_) return;
    line.setPoint(last_index, line.getX(0), line.getY(0));
    has_closed_gap_ = true;
  }

  void simplify_line(OGRSimpleCurve& line) {
    const int count = line.getNumPoints();
    input_vertex_count_ += count;
    const auto get_edge = [&](int end) {
      return core::Point{line.getX(end) - line.getX(end - 1), line.getY(end) - line.getY(end - 1)};
    };
    std::vector<int> kept_indices{0};
    double merged_length = 0;
    double merged_angle = 0;
    for (int i = 1; i < count; ++i) {
      const core::Point incoming = get_edge(i);
      const core::Point outgoing = i + 1 < count ? get_edge(i + 1) : incoming * -1;
      const double incoming_length = distance(incoming, {});
      const double outgoing_length = distance(outgoing, {});
      const double angle = std::abs(std::atan2(cross(incoming, outgoing), dot(incoming, outgoing)));
      has_short_edge_ = has_short_edge_ || incoming_length < 1.01 * max_chord_length_;
      if (angle < 1.01 * kBlockStep &&
          std::abs(incoming_length - outgoing_length) < 0.01 * incoming_length) {
        max_sagitta_ = std::max(max_sagitta_, compute_sagitta(incoming_length, angle));
      }

      // Outside blocks, a chord is longer or spans a larger angle than this.
      const bool is_oversampled =
          angle < kEntityStep / 4 &&
          std::max(incoming_length, outgoing_length) < max_chord_length_ / 2;
      merged_length += incoming_length;
      merged_angle += angle;
      // Any convex curve is within twice the sagitta of its chord.
      if (i + 1 < count && is_oversampled && merged_angle < kEntityStep &&
          2 * compute_sagitta(merged_length + outgoing_length, merged_angle) <= tolerance_) {
        continue;
      }
      kept_indices.push_back(i);
      merged_length = merged_angle = 0;
    }
    if (std::ssize(kept_indices) >= count) return;
    int kept_count = 0;
    for (const int index : kept_indices) {
      OGRPoint vertex;
      line.getPoint(index, &vertex);
      line.setPoint(kept_count++, &vertex);
    }
    line.setNumPoints(kept_count);
  }

  double max_chord_length_;
  double tolerance_;
  double max_sagitta_ = 0;
  int input_vertex_count_ = 0;
  bool has_short_edge_ = false;
  bool has_closed_gap_ = false;
};

QgsGeometry convert_to_qgis(const OGRGeometry& geometry) {
  QByteArray wkb(static_cast<int>(geometry.WkbSize()), Qt::Uninitialized);
  geometry.exportToWkb(wkbNDR, reinterpret_cast<unsigned char*>(wkb.data()), wkbVariantIso);
  QgsGeometry converted;
  converted.fromWkb(wkb);
  return converted;
}

}  // namespace

DxfArcOptions::DxfArcOptions(const QString& uri, const core::Box& extent, const Crs& crs)
    : meters_per_unit_(crs.meters_per_unit()),
      // The second term keeps a drawing in millimeters from gaining millions of vertices.
      max_chord_length_(
          std::max(kArcToleranceMeters / compute_sagitta(1, kEntityStep) / meters_per_unit_,
                   1e-5 * std::max(extent.width(), extent.height()))) {
  const QVariantMap parts = QgsProviderRegistry::instance()->decodeUri("ogr", uri);
  path_ = get_gdal_path(uri);
  CPLStringList open_options;
  for (const QString& option : parts["openOptions"].toStringList()) {
    open_options.AddString(option.toUtf8().constData());
  }
  const GdalErrorScope errors;
  const CPLConfigOptionSetter step("OGR_ARC_STEPSIZE", format_degrees(kBlockStep), false);
  dataset_ = GDALDatasetUniquePtr(
      GDALDataset::Open(path_.toUtf8().constData(), GDAL_OF_VECTOR, nullptr, open_options.List()));
  errors.throw_if_read_failed(path_, dataset_ != nullptr);
  const QByteArray layer_name = parts["layerName"].toString().toUtf8();
  layer_ = layer_name.isEmpty() ? dataset_->GetLayer(parts["layerId"].toInt())
                                : dataset_->GetLayerByName(layer_name.constData());
  errors.throw_if_read_failed(path_, layer_ != nullptr);
}

bool DxfArcOptions::read_feature(QgsFeatureIterator& features, QgsFeature& feature) {
  {
    const CPLConfigOptionSetter step("OGR_ARC_STEPSIZE", format_degrees(kCoarseStep), false);
    const CPLConfigOptionSetter gap("OGR_ARC_MAX_GAP", "0", false);
    do {
      if (!features.nextFeature(feature)) return false;
    } while (is_in_paper_space(feature));
  }
  position_error_ = 0;
  if (feature.hasGeometry()) refine_geometry(feature);
  return true;
}

void DxfArcOptions::refine_geometry(QgsFeature& feature) {
  const QgsGeometry coarse = feature.geometry();
  // OGR_ARC_MAX_GAP misses the closing chord of a full circle, so the step must suffice for that.
  const double tolerance = compute_sagitta(max_chord_length_, kEntityStep);
  const double radius = std::max(find_max_circle_radius(coarse), tolerance);
  const double max_angle = std::min(kEntityStep, std::sqrt(8 * tolerance / radius));
  const CPLConfigOptionSetter step("OGR_ARC_STEPSIZE", format_degrees(max_angle), false);
  const CPLConfigOptionSetter gap("OGR_ARC_MAX_GAP", QByteArray::number(max_chord_length_), false);

  // The driver has no random access.
  if (feature.id() <= last_feature_id_) layer_->ResetReading();
  last_feature_id_ = feature.id();
  OGRFeatureUniquePtr fine;
  do {
    fine.reset(layer_->GetNextFeature());
  } while (fine && fine->GetFID() != feature.id());
  OGRGeometry* const geometry = fine ? fine->GetGeometryRef() : nullptr;
  if (geometry == nullptr) {
    throw_error("Feature %1 is no longer in %2. Reload the layer.", feature.id(), path_);
  }

  ArcSimplifier simplifier(max_chord_length_);
  geometry->accept(&simplifier);
  const bool has_arc = simplifier.get_input_vertex_count() != coarse.constGet()->nCoordinates();
  if (has_arc || simplifier.has_short_edge()) {
    position_error_ = (has_arc ? simplifier.get_max_sagitta() : tolerance) * meters_per_unit_;
  }
  if (!has_arc && !simplifier.has_closed_gap()) return;
  QgsGeometry refined = convert_to_qgis(*geometry);
  if (coarse.isMultipart()) refined.convertToMultiType();
  feature.setGeometry(refined);
}

}  // namespace wayfield
