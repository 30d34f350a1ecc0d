// Every difference between the QGIS versions that we build for. Nothing else tests the version.
#pragma once

#include <gdal_version.h>
#include <ogr_api.h>
#include <qgis.h>
#include <qgsconfig.h>
#include <qgscoordinatereferencesystem.h>
#include <qgsfeaturerequest.h>
#include <qgsfeaturesink.h>
#include <qgsfield.h>
#include <qgsgeometry.h>
#include <qgsprocessing.h>
#include <qgsprocessingcontext.h>
#include <qgsprocessingparameters.h>
#include <qgsprocessingutils.h>
#include <qgsunittypes.h>
#include <qgswkbtypes.h>

#if _QGIS_VERSION_INT >= 34000
#include <qgspolygon.h>
#include <qgspolyhedralsurface.h>
#endif

#include <QCoreApplication>
#include <QFileInfo>
#include <vector>

namespace wayfield::compat {

#if _QGIS_VERSION_INT >= 33000
using WkbType = Qgis::WkbType;
inline constexpr auto kMeters = Qgis::DistanceUnit::Meters;
#else
using WkbType = QgsWkbTypes::Type;
inline constexpr auto kMeters = QgsUnitTypes::DistanceMeters;
#endif

#if _QGIS_VERSION_INT >= 33600
using SourceType = Qgis::ProcessingSourceType;
inline constexpr auto kTable = SourceType::Vector;
inline constexpr auto kAnyGeometry = SourceType::VectorAnyGeometry;
inline constexpr auto kPoints = SourceType::VectorPoint;
inline constexpr auto kLines = SourceType::VectorLine;
inline constexpr auto kPolygons = SourceType::VectorPolygon;
inline constexpr auto kRaster = SourceType::Raster;
inline constexpr auto kFile = Qgis::ProcessingFileParameterBehavior::File;
using NumberType = Qgis::ProcessingNumberParameterType;
inline constexpr auto kAnyField = Qgis::ProcessingFieldParameterDataType::Any;
inline constexpr auto kAdvanced = Qgis::ProcessingParameterFlag::Advanced;
inline constexpr auto kUnchecked = Qgis::ProcessingFeatureSourceFlag::SkipGeometryValidityChecks;
#else
using SourceType = QgsProcessing::SourceType;
inline constexpr auto kTable = QgsProcessing::TypeVector;
inline constexpr auto kAnyGeometry = QgsProcessing::TypeVectorAnyGeometry;
inline constexpr auto kPoints = QgsProcessing::TypeVectorPoint;
inline constexpr auto kLines = QgsProcessing::TypeVectorLine;
inline constexpr auto kPolygons = QgsProcessing::TypeVectorPolygon;
inline constexpr auto kRaster = QgsProcessing::TypeRaster;
inline constexpr auto kFile = QgsProcessingParameterFile::File;
using NumberType = QgsProcessingParameterNumber::Type;
inline constexpr auto kAnyField = QgsProcessingParameterField::Any;
inline constexpr auto kAdvanced = QgsProcessingParameterDefinition::FlagAdvanced;
inline constexpr auto kUnchecked = QgsProcessingFeatureSource::FlagSkipGeometryValidityChecks;
#endif

/// Given no CRS, GDAL before 3.9 marks a GeoPackage layer as geographic.
inline constexpr const char* kGeoPackageWktForNoCrs =
    GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 9, 0) ? ""
                                                      : R"(LOCAL_CS["Undefined Cartesian SRS"])";

inline QString to_wkt(const QgsCoordinateReferenceSystem& crs) {
#if _QGIS_VERSION_INT >= 33600
  return crs.toWkt(Qgis::CrsWktVariant::PreferredGdal);
#else
  return crs.toWkt(QgsCoordinateReferenceSystem::WKT_PREFERRED_GDAL);
#endif
}

inline QgsField make_field(const QString& name, QMetaType::Type type, int length, int precision,
                           const QString& comment, QMetaType::Type element_type) {
#if _QGIS_VERSION_INT >= 33800
  using Type = QMetaType::Type;
#else
  using Type = QVariant::Type;
#endif
  return {name,    static_cast<Type>(type),        {}, length, precision,
          comment, static_cast<Type>(element_type)};
}

/// Does nothing before GDAL 3.7, whose fields have no comment.
inline void set_field_comment([[maybe_unused]] OGRFieldDefnH field,
                              [[maybe_unused]] const QString& comment) {
#if GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 7, 0)
  OGR_Fld_SetComment(field, comment.toUtf8());
#endif
}

/// A result with a greater `sort_key` is loaded above the others. Does nothing before QGIS 3.32.
inline void set_layer_sort_key([[maybe_unused]] QgsProcessingContext::LayerDetails& details,
                               [[maybe_unused]] int sort_key) {
#if _QGIS_VERSION_INT >= 33200
  details.layerSortKey = sort_key;
#endif
}

/// Flushes and finalizes `sink`. False, or a QgsProcessingException, on failure.
inline bool finalize_sink(QgsFeatureSink& sink) {
  if (!sink.flushBuffer()) return false;
#if _QGIS_VERSION_INT >= 34200
  sink.finalize();
#endif
  return true;
}

/// The faces of a polyhedral surface or TIN. Older versions read those as polygons already.
inline std::vector<const QgsAbstractGeometry*> get_patches(
    [[maybe_unused]] const QgsAbstractGeometry& geometry) {
  std::vector<const QgsAbstractGeometry*> faces;
#if _QGIS_VERSION_INT >= 34000
  if (const auto* surface = dynamic_cast<const QgsPolyhedralSurface*>(&geometry)) {
    for (int i = 0; i < surface->numPatches(); ++i) faces.push_back(surface->patchN(i));
  }
#endif
  return faces;
}

/// QGIS has no API for this in all supported versions.
inline bool is_qgis_process() {
  return QFileInfo(QCoreApplication::applicationFilePath()).baseName() == "qgis_process";
}

}  // namespace wayfield::compat
