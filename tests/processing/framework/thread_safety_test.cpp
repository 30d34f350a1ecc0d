// Uses the objects that jobs share from several threads at once, for the sanitizers to observe.
#include <gdal_priv.h>
#include <qgsrasterlayer.h>

#include <QFile>
#include <future>
#include <latch>
#include <string>
#include <vector>

#include "processing/crs/coordinate_transform.h"
#include "processing/crs/working_crs.h"
#include "processing/input/raster_sampler.h"
#include "tests/catch.h"
#include "tests/processing/support/qgis_fixture.h"

namespace wayfield::testing {
namespace {

constexpr int kThreadCount = 4;
constexpr core::Point kUtmOrigin{412'000, 5'623'000};

/// Calls `work(thread_index)` on threads that start together, and returns the sum of the results.
template <class Work>
int sum_over_threads(const Work& work) {
  std::latch start(kThreadCount);
  std::vector<std::future<int>> results;
  results.reserve(kThreadCount);
  for (int thread_index = 0; thread_index < kThreadCount; ++thread_index) {
    results.push_back(std::async(std::launch::async, [&, thread_index] {
      start.arrive_and_wait();
      return work(thread_index);
    }));
  }
  int sum = 0;
  for (std::future<int>& result : results) sum += result.get();
  return sum;
}

double compute_ramp_elevation(core::Point utm) {
  return 0.5 * (utm.x - kUtmOrigin.x) + 0.25 * (utm.y - kUtmOrigin.y);
}

/// Writes a DEM in EPSG:25832 that spans several of the sampler's tiles. Returns `path`.
QString write_ramp_dem(const QString& path) {
  constexpr int kSize = 700;
  const core::Point top_left = kUtmOrigin + core::Point{-50, kSize - 50};
  std::vector<float> values;
  for (int row = 0; row < kSize; ++row) {
    for (int column = 0; column < kSize; ++column) {
      values.push_back(static_cast<float>(
          compute_ramp_elevation(top_left + core::Point{column + 0.5, -row - 0.5})));
    }
  }
  GDALAllRegister();
  const GDALDatasetUniquePtr dataset(GetGDALDriverManager()->GetDriverByName("GTiff")->Create(
      path.toUtf8(), kSize, kSize, 1, GDT_Float32, nullptr));
  std::array<double, 6> geotransform{top_left.x, 1, 0, top_left.y, 0, -1};
  GDALSetGeoTransform(dataset.get(), geotransform.data());
  GDALSetProjection(dataset.get(), Crs::from_definition("EPSG:25832").wkt().toUtf8());
  REQUIRE(dataset->GetRasterBand(1)->RasterIO(GF_Write, 0, 0, kSize, kSize, values.data(), kSize,
                                              kSize, GDT_Float32, 0, 0, nullptr) == CE_None);
  return path;
}

/// A row of squares, `side` wide, with gaps as wide.
QStringList make_square_row(core::Point corner, double side, int count) {
  QStringList squares;
  for (int index = 0; index < count; ++index) {
    const double x = corner.x + 2 * side * index;
    squares << QgsRectangle(x, corner.y, x + side, corner.y + side).asWktPolygon();
  }
  return squares;
}

}  // namespace

TEST_CASE_METHOD(QgisFixture, "Threads share a Reprojection, also when points fail", "[threads]") {
  const Crs utm = Crs::from_definition("EPSG:25832");
  const Crs degrees = Crs::from_definition("EPSG:4258");
  const QgsCoordinateTransform oracle(utm.qgis(), degrees.qgis(), QgsCoordinateTransformContext());
  const QgsPointXY expected = oracle.transform(kUtmOrigin.x, kUtmOrigin.y);
  const CoordinateTransform transform(utm, degrees, get_context());

  const int error_count = sum_over_threads([&](int) {
    int count = 0;
    for (int iteration = 0; iteration < 2000; ++iteration) {
      if (distance(transform(kUtmOrigin), {expected.x(), expected.y()}) > 1e-12) ++count;
      if (is_valid_coordinate(transform(kUtmOrigin + core::Point{32e6, 0}))) ++count;
    }
    return count;
  });
  CHECK(error_count == 0);
}

TEST_CASE_METHOD(QgisFixture, "Threads share the local projections of a CRS", "[threads]") {
  const bool is_geographic = GENERATE(true, false);
  const WorkingCrsFactory planes(Crs::from_definition(is_geographic ? "EPSG:4326" : "EPSG:3857"));
  const double unit = is_geographic ? 1 : 100'000;

  const int error_count = sum_over_threads([&](int thread_index) {
    int count = 0;
    for (int index = 0; index < 50; ++index) {
      const core::Point p = core::Point{0.07 * index, 50 + 0.03 * thread_index} * unit;
      const WorkingCrs plane = planes.create_for_extent(core::Box{p, p}.expanded_by(0.001 * unit));
      const double round_trip_error = distance(plane.to_layer(plane.from_layer(p)), p);
      if (plane.is_identity() || !(round_trip_error < 1e-9 * unit)) ++count;
    }
    return count;
  });
  CHECK(error_count == 0);
}

TEST_CASE_METHOD(QgisFixture, "Threads share a RasterSampler in another CRS", "[threads]") {
  const QgsRasterLayer layer(write_ramp_dem(make_path("dem.tif")));
  const RasterSource raster("DEM", layer);
  const Crs utm = Crs::from_definition("EPSG:25832");
  const Crs degrees = Crs::from_definition("EPSG:4258");
  const CoordinateTransform to_degrees(utm, degrees, get_context());
  const RasterSampler sampler(raster, CoordinateTransform(degrees, utm, get_context()), to_degrees,
                              1);

  const int error_count = sum_over_threads([&](int thread_index) {
    int count = 0;
    for (int index = 0; index < 600; ++index) {
      const core::Point p = kUtmOrigin + core::Point{1.0 * index, 190.0 * thread_index};
      const double elevation = RasterSampler::Accessor(sampler).sample_bilinear(to_degrees(p));
      if (!(std::abs(elevation - compute_ramp_elevation(p)) < 1e-3)) ++count;
    }
    return count;
  });
  CHECK(error_count == 0);
}

TEST_CASE_METHOD(QgisFixture, "scatter transforms points and samples a DEM in its jobs",
                 "[threads]") {
  const QVariantMap results = run_algorithm(
      "scatter",
      {{"INPUT", add_layer("Polygon?crs=EPSG:25832", make_square_row(kUtmOrigin, 30, 8))},
       {"METHOD", "uniform"},
       {"COUNT", 500},
       {"LATITUDE_LONGITUDE", true},
       {"DEM", write_ramp_dem(make_path("dem.tif"))},
       {"OUTPUT", make_path("points.gpkg")}});
  const QgsFeatureList points = read_features(results["OUTPUT"]);
  REQUIRE(points.size() == 4000);

  const QgsCoordinateTransform oracle(QgsCoordinateReferenceSystem("EPSG:25832"),
                                      QgsCoordinateReferenceSystem("EPSG:4326"),
                                      QgsCoordinateTransformContext());
  for (const QgsFeature& point : points) {
    const QgsPointXY utm = point.geometry().asPoint();
    const QgsPointXY actual(point.attribute("longitude").toDouble(),
                            point.attribute("latitude").toDouble());
    REQUIRE(actual.distance(oracle.transform(utm)) < 1e-9);
    REQUIRE(point.attribute("elevation").toDouble() ==
            Approx(compute_ramp_elevation({utm.x(), utm.y()})).margin(1e-3));
  }
}

TEST_CASE_METHOD(QgisFixture, "A point that no job can transform fails the run", "[threads]") {
  // These eastings start with the zone number, which EPSG:25832 does not have.
  const QStringList squares = make_square_row(kUtmOrigin + core::Point{32e6, 0}, 100, 8);
  std::string error_message;
  try {
    run_algorithm("scatter", {{"INPUT", add_layer("Polygon?crs=EPSG:25832", squares)},
                              {"METHOD", "uniform"},
                              {"COUNT", 20'000},
                              {"LATITUDE_LONGITUDE", true},
                              {"OUTPUT", make_path("points.gpkg")}});
  } catch (const std::runtime_error& error) {
    error_message = error.what();
  }
  CAPTURE(error_message);
  CHECK(error_message.contains("cannot be transformed from EPSG:25832 to EPSG:4326"));
  CHECK_FALSE(QFile::exists(make_path("points.gpkg")));
}

TEST_CASE_METHOD(QgisFixture, "Algorithms run their jobs in local projections", "[threads]") {
  constexpr int kParcelCount = 6;
  const QString name = GENERATE("enclose", "scatter", "wander", "divide", "mow", "cliptogrid");
  CAPTURE(name.toStdString());
  QVariantMap parameters{{"INPUT", add_layer("Polygon?crs=EPSG:4326",
                                             make_square_row({7.7, 50.7}, 5e-4, kParcelCount))}};
  if (name == "divide") parameters["COUNT"] = 3;
  if (name == "mow" || name == "cliptogrid") parameters["WIDTH"] = 8;

  QSet<qint64> parcel_ids;
  for (const QgsFeature& feature : read_features(run_algorithm(name, parameters)["OUTPUT"])) {
    parcel_ids << feature.attribute("parcel_id").toLongLong();
  }
  CHECK(parcel_ids.size() == kParcelCount);
}

TEST_CASE_METHOD(QgisFixture, "surveyplan runs its steps on all threads", "[threads]") {
  const QVariantMap results = run_algorithm(
      "surveyplan",
      {{"INPUT", add_layer("Polygon?crs=EPSG:25832", make_square_row(kUtmOrigin, 30, 6))},
       {"COUNT", 10},
       {"LATITUDE_LONGITUDE", true},
       {"OUTPUT", make_path("plan.gpkg")}});
  CHECK(results["POINT_COUNT"].toInt() == 60);
  CHECK(results["TILE_COUNT"].toInt() == 60);
  CHECK(results["TOUR_COUNT"].toInt() == 6);
}

}  // namespace wayfield::testing
