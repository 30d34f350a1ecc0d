"""Units, layers and open lines of DXF, GPX, KML and GeoPackage inputs."""

import math

import numpy as np
import pytest
from harness import (
    CASES_DIRECTORY,
    assert_contains,
    read_features,
    read_geometries,
    run_algorithm,
    run_expecting_error,
    write_layer,
)
from osgeo import gdal
from qgis.core import (
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)
from shapely.geometry import LineString, Point, box

CASE_DIRECTORY = CASES_DIRECTORY / "files"
INCHES, FEET, MILLIMETERS, METERS, US_FEET = 1, 2, 4, 6, 21
FIELD = box(412_000, 5_623_000, 412_100, 5_623_100)


def format_entity(entity_type, *groups, layer="Parcels"):
    return "".join(f"{value}\n" for value in (0, entity_type, 8, layer, *groups))


def format_polyline(vertices, *groups, is_closed=True):
    coordinates = [value for x, y in vertices for value in (10, x, 20, y)]
    return format_entity("LWPOLYLINE", *groups, 90, len(vertices), 70, int(is_closed), *coordinates)


def format_rectangle(*bounds):
    return format_polyline(box(*bounds).exterior.coords[:-1])


def format_line(x1, y1, x2, y2, *groups, layer="Parcels"):
    return format_entity("LINE", *groups, 10, x1, 20, y1, 11, x2, 21, y2, layer=layer)


def write_drawing(path, entities, insunits=None):
    header = "" if insunits is None else f"  9\n$INSUNITS\n 70\n{insunits:6}\n"
    sections = {"HEADER": header, "ENTITIES": entities}
    text = "".join(f"0\nSECTION\n2\n{name}\n{body}0\nENDSEC\n" for name, body in sections.items())
    path.write_text(text + "0\nEOF\n")
    return path


def write_gpx_tracks(path, tracks):
    """Each track is a list of segments, in meters east and north of 7.75 E, 50.75 N."""

    def format_segment(vertices):
        points = (
            f'<trkpt lat="{50.75 + y / 111_243}" lon="{7.75 + x / 70_574}"/>' for x, y in vertices
        )
        return f"<trkseg>{''.join(points)}</trkseg>"

    body = "".join(f"<trk>{''.join(map(format_segment, track))}</trk>" for track in tracks)
    path.write_text(f'<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">{body}</gpx>')
    return path


@pytest.fixture
def read_parcels(tmp_path):
    """Returns a function that gives the results and the parcels of `divide` with COUNT=1."""

    def run_divide(source, **parameters):
        output = tmp_path / "plots.gpkg"
        results = run_algorithm("divide", INPUT=source, COUNT=1, OUTPUT=output, **parameters)
        return results, read_features(results["OUTPUT"])

    return run_divide


@pytest.mark.parametrize(
    ("name", "expected_area_m2", "expected_repaired_count", "expected_term"),
    [
        ("dxf_feet.dxf", 1858.06, 0, "foot"),
        ("dxf_paper_space.dxf", 1200, 0, "paper space"),
        ("dxf_lines.dxf", 1200, 1, "4 separate lines"),
        ("gpx_boundary.gpx", 7850.8, 1, "0.556 m"),
        ("kml_empty_folder.kml", 7850.8, 0, "Fields"),
    ],
)
def test_case_file_gives_one_parcel(
    read_parcels, name, expected_area_m2, expected_repaired_count, expected_term
):
    results, [parcel] = read_parcels(CASE_DIRECTORY / name)
    assert parcel["area_m2"] == pytest.approx(expected_area_m2, rel=1e-4)
    assert (results["REPAIRED"], results["SKIPPED"]) == (expected_repaired_count, 0)
    assert expected_term in results.log


@pytest.mark.parametrize(
    ("insunits", "parameters", "expected_meters_per_unit"),
    [
        (None, {}, 1),
        (0, {"UNIT": "feet"}, 0.3048),
        (US_FEET, {}, 1200 / 3937),
        (FEET, {"SITE_GRID": True}, 0.3048),
        (FEET, {"UNIT": "metres"}, 1),
        (MILLIMETERS, {"UNIT": "millimetres"}, 0.001),
        (MILLIMETERS, {"SITE_GRID": True}, 1),
        (INCHES, {"UNIT": "inches"}, 0.0254),
        (INCHES, {"ASSUME_CRS": "EPSG:25832"}, 1),
        (FEET, {"ASSUME_CRS": "EPSG:25832", "UNIT": "metres"}, 1),
    ],
)
def test_dxf_unit_comes_from_parameters_or_header(
    tmp_path, read_parcels, insunits, parameters, expected_meters_per_unit
):
    drawing = write_drawing(tmp_path / "lot.dxf", format_rectangle(*FIELD.bounds), insunits)
    results, [parcel] = read_parcels(drawing, **parameters)
    expected_area_m2 = pytest.approx(FIELD.area * expected_meters_per_unit**2, rel=1e-7)
    assert parcel["area_m2"] == expected_area_m2
    # The output keeps the unit.
    second_results = run_algorithm(
        "divide", INPUT=results["OUTPUT"], COUNT=1, OUTPUT=tmp_path / "second.gpkg"
    )
    assert read_features(second_results["OUTPUT"])[0]["area_m2"] == expected_area_m2


@pytest.mark.parametrize(
    ("insunits", "parameters", "expected_terms"),
    [
        (INCHES, {}, ["INPUT", "inch", "UNIT"]),
        (MILLIMETERS, {}, ["INPUT", "millimetre", "UNIT"]),
        (FEET, {"ASSUME_CRS": "EPSG:25832"}, ["foot", "EPSG:25832", "UNIT"]),
        (None, {"ASSUME_CRS": "EPSG:25832", "UNIT": "feet"}, ["UNIT", "ASSUME_CRS"]),
    ],
)
def test_doubtful_or_contradictory_unit_is_rejected(
    tmp_path, output_gpkg, insunits, parameters, expected_terms
):
    drawing = write_drawing(tmp_path / "lot.dxf", format_rectangle(*FIELD.bounds), insunits)
    error_message = run_expecting_error("scatter", INPUT=drawing, OUTPUT=output_gpkg, **parameters)
    assert_contains(error_message, *expected_terms)


def test_declared_unit_excludes_degrees_unless_drawing_is_tiny(tmp_path, output_gpkg, read_parcels):
    drawing = write_drawing(tmp_path / "lot.dxf", format_rectangle(0, 0, 40, 30), METERS)
    assert read_parcels(drawing)[1][0]["area_m2"] == 1200
    drawing = write_drawing(tmp_path / "deg.dxf", format_rectangle(7, 50, 7.01, 50.01), METERS)
    assert "ASSUME_CRS" in run_expecting_error("scatter", INPUT=drawing, OUTPUT=output_gpkg)


@pytest.mark.parametrize("suffix", ["shp", "geojson"])
def test_unit_applies_to_parcels_and_obstacles_without_crs(tmp_path, read_parcels, suffix):
    lot = write_layer(tmp_path / f"lot.{suffix}", [box(0, 0, 500, 100)], epsg=None)
    shed = write_layer(tmp_path / "shed.shp", [box(10, 10, 20, 20)], epsg=None)
    _, [parcel] = read_parcels(lot, OBSTACLES=shed, UNIT="feet")
    assert parcel["area_m2"] == pytest.approx(49_900 * 0.3048**2)


def test_obstacle_drawing_must_have_unit_of_input(tmp_path, output_gpkg, read_parcels):
    shed = format_rectangle(412_010, 5_623_010, 412_020, 5_623_020)
    in_feet = write_drawing(tmp_path / "feet.dxf", shed, FEET)
    for epsg, expected_term in [(25832, "foot"), (None, "UNIT")]:
        field = write_layer(tmp_path / f"field_{epsg}.shp", [FIELD], epsg)
        parameters = {"INPUT": field, "OBSTACLES": in_feet, "OUTPUT": output_gpkg}
        assert_contains(run_expecting_error("scatter", **parameters), "OBSTACLES", expected_term)
    # The overlap with a georeferenced INPUT shows that the template's default is wrong.
    label = format_entity("TEXT", 100, "AcDbText", 10, 412_050, 20, 5_623_050, 40, 2, 1, "Shed")
    from_template = write_drawing(tmp_path / "template.dxf", shed + label, MILLIMETERS)
    results, [parcel] = read_parcels(tmp_path / "field_25832.shp", OBSTACLES=from_template)
    assert parcel["area_m2"] == pytest.approx(9_900, abs=0.1)
    assert (len(parcel.geometry.geoms[0].interiors), results["SKIPPED"]) == (1, 1)


def test_dxf_lines_and_arc_are_polygonized_into_lots(tmp_path, read_parcels):
    # A rectangle with a semicircular east end, divided by lines that end on the other entities.
    entities = [
        format_line(1000, 1000, 1100, 1000),
        format_entity("ARC", 10, 1100, 20, 1020, 40, 20, 50, 270, 51, 90),
        format_line(1000, 1040, 1100, 1040),
        format_line(1000, 1000, 1000, 1040),
        format_line(1030, 1000.004, 1030, 1040, layer="Divisions"),
        format_line(1030, 1020, 1120, 1020),
        format_line(1010, 990, 1010, 1050, 67, 1),
        format_line(900, 900, 950, 900),
    ]
    results, parcels = read_parcels(write_drawing(tmp_path / "lots.dxf", "".join(entities)))
    east_area_m2 = 70 * 20 + math.pi * 20**2 / 4
    areas_m2 = sorted(parcel["area_m2"] for parcel in parcels)
    assert areas_m2 == pytest.approx([1200, east_area_m2, east_area_m2], abs=0.7)
    assert len({parcel["parcel_id"] for parcel in parcels}) == 3
    assert (results["REPAIRED"], results["SKIPPED"]) == (3, 1)


def test_nearly_closed_polyline_is_completed_by_its_frontage_line(tmp_path, read_parcels):
    sides = [(1002, 1000), (1100, 1000), (1100, 1100), (1000, 1100), (1000, 1002)]
    frontage = [(1000, 1002), (1000, 1000), (1002, 1000)]
    entities = "".join(format_polyline(line, is_closed=False) for line in (sides, frontage))
    _, [parcel] = read_parcels(write_drawing(tmp_path / "lot.dxf", entities))
    assert (parcel["area_m2"], parcel["Layer"]) == (10_000, "Parcels")


def test_noisy_tracks_around_adjacent_fields_give_one_parcel_each(tmp_path, read_parcels):
    generator = np.random.default_rng(1)

    def record_track(field, length_m):
        distances = np.arange(0, length_m, 4.0) % field.length
        points = [field.exterior.interpolate(distance).coords[0] for distance in distances]
        return points + generator.normal(0, 0.5, (len(points), 2))

    interrupted = record_track(box(0, 0, 100, 100), 395)
    tracks = [
        [interrupted[:40], interrupted[42:]],
        [record_track(box(100, 0, 200, 100), 460)],
        [record_track(box(300, 0, 400, 100), 350)],
    ]
    results, parcels = read_parcels(write_gpx_tracks(tmp_path / "walk.gpx", tracks))
    assert [parcel["area_m2"] for parcel in parcels] == pytest.approx([10_000] * 2, rel=0.01)
    assert (results["REPAIRED"], results["SKIPPED"]) == (2, 1)


def test_route_avoids_gpx_track(output_gpkg):
    results = run_algorithm(
        "route",
        INPUT=CASE_DIRECTORY / "gpx_field.geojson",
        STOPS=CASE_DIRECTORY / "gpx_stops.geojson",
        OBSTACLES=CASE_DIRECTORY / "gpx_obstacle.gpx",
        OUTPUT=output_gpkg,
    )
    assert read_features(results["OUTPUT"])[0]["length_m"] == pytest.approx(136.06, abs=0.02)


def test_nearly_closed_gpx_obstacle_blocks_its_interior(tmp_path, read_parcels):
    field = CASE_DIRECTORY / "gpx_field.geojson"
    pond = write_gpx_tracks(
        tmp_path / "pond.gpx", [[[(20, 20), (60, 20), (60, 60), (20, 60), (20, 22)]]]
    )
    _, [whole_parcel] = read_parcels(field)
    results, [parcel] = read_parcels(field, OBSTACLES=pond)
    assert whole_parcel["area_m2"] - parcel["area_m2"] == pytest.approx(1600, rel=0.002)
    assert results["REPAIRED"] == 1


@pytest.fixture
def site_gpkg(tmp_path):
    path = tmp_path / "site.gpkg"
    write_layer(f"{path}|layername=trees", [Point(412_050, 5_623_050), Point(412_080, 5_623_020)])
    write_layer(f"{path}|layername=empty", [])
    write_layer(
        f"{path}|layername=ditch", [LineString([(412_010, 5_623_010), (412_090, 5_623_090)])]
    )
    write_layer(f"{path}|layername=fields", [FIELD, box(412_200, 5_623_000, 412_210, 5_623_010)])
    return path


def test_geopackage_gives_parcels_and_all_other_layers_as_obstacles(site_gpkg, output_gpkg):
    results = run_algorithm(
        "scatter", INPUT=site_gpkg, OBSTACLES=site_gpkg, CLEARANCE=3, SPACING=2, OUTPUT=output_gpkg
    )
    points = read_geometries(results["OUTPUT"])
    for layer_name in ("trees", "ditch"):
        for obstacle in read_geometries(f"{site_gpkg}|layername={layer_name}"):
            assert 3 <= min(obstacle.distance(point) for point in points) < 5
    assert_contains(results.log, "fields", "trees, ditch")


def test_geopackage_gives_each_parameter_its_suitable_layer(site_gpkg, output_gpkg):
    results = run_algorithm("voronoi", INPUT=site_gpkg, PARCELS=site_gpkg, OUTPUT=output_gpkg)
    tiles = read_features(results["OUTPUT"])
    assert sum(tile["area_m2"] for tile in tiles if tile["parcel_id"] == 1) == pytest.approx(10_000)


def test_error_lists_suitable_layers(site_gpkg, output_gpkg):
    write_layer(f"{site_gpkg}|layername=barns", [box(412_020, 5_623_060, 412_030, 5_623_070)])
    error_message = run_expecting_error("scatter", INPUT=site_gpkg, OUTPUT=output_gpkg)
    assert_contains(error_message, "INPUT", "fields", "barns", "|layername=")
    assert "trees" not in error_message
    gpx = CASE_DIRECTORY / "gpx_boundary.gpx"
    error_message = run_expecting_error("voronoi", INPUT=gpx, OUTPUT=output_gpkg)
    assert_contains(error_message, "INPUT", "points", "tracks")


def test_results_in_input_file_do_not_make_it_ambiguous(tmp_path):
    path = write_layer(tmp_path / "plan.gpkg", [FIELD])
    for count in (2, 3):
        results = run_algorithm("divide", INPUT=path, COUNT=count, OUTPUT=path)
        assert len(read_features(results["OUTPUT"])) == count


def test_selected_layer_keeps_feature_limit_and_project_layer_stays_single(
    run_in_session, site_gpkg
):
    source = QgsProcessingFeatureSourceDefinition(str(site_gpkg), featureLimit=1)
    assert run_in_session("wayfield:scatter", INPUT=source, COUNT=3)["POINT_COUNT"] == 3
    trees = QgsProject.instance().addMapLayer(QgsVectorLayer(f"{site_gpkg}|layername=trees"))
    plots = run_in_session("wayfield:divide", INPUT=source, COUNT=1, OBSTACLES=[trees.id()])
    assert next(plots["OUTPUT"].getFeatures())["area_m2"] == pytest.approx(10_000, abs=0.001)


@pytest.mark.parametrize("is_source_nodata_used", [True, False])
def test_raster_obeys_use_source_nodata(run_in_session, tmp_path, is_source_nodata_used):
    dataset = gdal.GetDriverByName("GTiff").Create(str(tmp_path / "dem.tif"), 2, 2)
    dataset.SetGeoTransform((412_000, 50, 0, 5_623_100, 0, -50))
    dataset.SetProjection("EPSG:25832")
    dataset.GetRasterBand(1).SetNoDataValue(7)
    dataset.GetRasterBand(1).Fill(7)
    del dataset
    dem = QgsRasterLayer(str(tmp_path / "dem.tif"))
    dem.dataProvider().setUseSourceNoDataValue(1, is_source_nodata_used)
    field = str(write_layer(tmp_path / "field.gpkg", [FIELD]))
    points = run_in_session("wayfield:scatter", INPUT=field, COUNT=1, DEM=dem)["OUTPUT"]
    assert (next(points.getFeatures())["elevation"] == 7) != is_source_nodata_used
