"""Round trips through the formats of `export`."""

import csv
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from harness import (
    assert_contains,
    create_crs,
    read_authority_code,
    read_features,
    read_geometries,
    run_algorithm,
    run_expecting_error,
    write_layer,
)
from osgeo import osr
from shapely.affinity import translate
from shapely.geometry import LineString, MultiPolygon, Point, Polygon, box
from shapely.ops import unary_union

X, Y = 412_000, 5_623_000
POND = box(X + 40, Y + 20, X + 50, Y + 30)
FIELD = box(X, Y, X + 100, Y + 60).difference(POND)
SECOND_FIELD = box(X + 200, Y, X + 240, Y + 30)
LANDXML_NAMESPACES = {"": "http://www.landxml.org/schema/LandXML-1.2"}
WAYPOINT, TAKEOFF, CHANGE_SPEED, SET_REVERSE = 16, 22, 178, 194
SUFFIXES = {"landxml": "xml", "pnezd": "csv", "mavlink": "waypoints", "isoxml": "XML"}


@pytest.fixture
def export_layer(tmp_path):
    def run_export(source, file_format, **parameters):
        output = tmp_path / f"exported.{SUFFIXES[file_format]}"
        return run_algorithm(
            "export", INPUT=source, FORMAT=file_format, OUTPUT=output, **parameters
        )

    return run_export


@pytest.fixture
def fields_path(tmp_path):
    return write_layer(tmp_path / "fields.gpkg", [FIELD, SECOND_FIELD], name=["Nord & Süd", "B"])


@pytest.fixture
def mowing_uri(tmp_path, fields_path):
    output = tmp_path / "mowing.gpkg"
    return run_algorithm("mow", INPUT=fields_path, WIDTH=4, ANGLE=90, OUTPUT=output)["OUTPUT"]


def project_degrees(longitude_latitude_pairs, epsg=25832):
    transform = osr.CoordinateTransformation(create_crs(4326), create_crs(epsg))
    return np.array(transform.TransformPoints(list(longitude_latitude_pairs)))[:, :2]


def read_rows(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def read_mission(path):
    """Returns the rows: index, current, frame, command, 4 parameters, lat, lon, altitude, 1."""
    with Path(path).open(encoding="ascii") as file:
        assert file.readline() == "QGC WPL 110\n"
        items = np.loadtxt(file, delimiter="\t", ndmin=2)
    assert items.shape[1] == 12
    assert list(items[:, 0]) == list(range(len(items)))
    return items


def get_waypoints(items):
    """Returns the waypoints after the home position, in EPSG:25832."""
    return project_degrees((row[9], row[8]) for row in items[1:] if row[3] == WAYPOINT)


def read_isoxml_line(element):
    return project_degrees((float(point.get("D")), float(point.get("C"))) for point in element)


def read_isoxml_boundary(partfield):
    [shell, *holes] = map(read_isoxml_line, partfield.find("PLN[@A='1']"))
    return Polygon(shell, holes)


@pytest.mark.parametrize(("epsg", "meters_per_unit"), [(25832, 1), (2264, 1200 / 3937)])
def test_landxml_parcels_round_trip(tmp_path, output_gpkg, export_layer, epsg, meters_per_unit):
    parcels = [FIELD, MultiPolygon([SECOND_FIELD, box(X + 300, Y, X + 310, Y + 10)])]
    names = ['<Lot "1"> & Süd', "007"]
    if epsg == 2264:
        parcels = [translate(parcel, 1_000_000, -5_000_000) for parcel in parcels]
    layer = write_layer(tmp_path / "lots.gpkg", parcels, epsg, name=names)
    path = export_layer(layer, "landxml")["OUTPUT"]
    results = run_algorithm("importlandxml", INPUT=path, OUTPUT=output_gpkg)
    imported = {feature["parcel_id"]: feature for feature in read_features(results["OUTPUT"])}
    assert read_authority_code(results["OUTPUT"]) == str(epsg)
    assert results["AREA_DIFFERS"] == 0
    for name, parcel in zip(names, parcels):
        assert imported[name].geometry.equals(parcel)
        assert imported[name]["stated_m2"] == pytest.approx(parcel.area * meters_per_unit**2, 1e-5)


def test_landxml_points_have_unique_names(tmp_path, output_gpkg, export_layer):
    points = [Point(X + index, Y, 80.25 + index) for index in range(3)]
    layer = write_layer(
        tmp_path / "shots.gpkg", points, name=["1.10", "1.10", "7"], code=["pin", "a\nb", ""]
    )
    results = export_layer(layer, "landxml")
    assert (results["ITEM_COUNT"], results["ALTERED"]) == (3, 2)
    outputs = dict.fromkeys(["OUTPUT", "POINTS"], output_gpkg)
    imported = read_features(
        run_algorithm("importlandxml", INPUT=results["OUTPUT"], **outputs)["POINTS"]
    )
    assert [point["point_id"] for point in imported] == ["1.10", "1.10_2", "7"]
    assert [point["descr"] for point in imported[:2]] == ["pin", "a b"]
    assert [point.geometry.coords[0] for point in imported] == [point.coords[0] for point in points]


def test_landxml_surface_has_the_triangles_of_mesh(tmp_path, output_gpkg, export_layer):
    shots = np.random.default_rng(1).uniform(0, 100, (40, 3)).round(3) + np.array([X, Y, 0])
    layer = write_layer(tmp_path / "shots.gpkg", [Point(shot) for shot in shots])
    triangles_uri = run_algorithm("mesh", INPUT=layer, OUTPUT=output_gpkg)["OUTPUT"]
    path = export_layer(triangles_uri, "landxml")["OUTPUT"]
    root = ElementTree.parse(path)
    vertices = {}
    for element in root.iterfind(".//Pnts/P", LANDXML_NAMESPACES):
        northing, easting, elevation = map(float, element.text.split())
        vertices[element.get("id")] = (easting, northing, elevation)
    faces = [
        Polygon([vertices[vertex_id] for vertex_id in element.text.split()])
        for element in root.iterfind(".//Faces/F", LANDXML_NAMESPACES)
    ]
    assert np.array(sorted(vertices.values())) == pytest.approx(
        np.array(sorted(shots.tolist())), abs=1e-6
    )
    triangles = read_geometries(triangles_uri)
    assert [face.area for face in faces] == pytest.approx([triangle.area for triangle in triangles])
    assert all(face.exterior.is_ccw for face in faces)
    outputs = dict.fromkeys(["OUTPUT", "SURFACES"], tmp_path / "imported.gpkg")
    imported = read_geometries(run_algorithm("importlandxml", INPUT=path, **outputs)["SURFACES"])
    assert [face.area for face in imported] == pytest.approx([face.area for face in faces])

    root = ElementTree.parse(export_layer(triangles_uri, "landxml", CONTENT="parcels")["OUTPUT"])
    assert len(root.findall(".//Parcel", LANDXML_NAMESPACES)) == len(triangles)


def test_landxml_keeps_open_lines_with_elevations(tmp_path, export_layer):
    layer = write_layer(tmp_path / "ditch.gpkg", [LineString([(X, Y, 5), (X + 3, Y + 4, 6)])])
    root = ElementTree.parse(export_layer(layer, "landxml")["OUTPUT"])
    [line] = root.iterfind(".//PlanFeature/CoordGeom/Line", LANDXML_NAMESPACES)
    assert [list(map(float, end.text.split())) for end in line] == [[Y, X, 5], [Y + 4, X + 3, 6]]


def test_pnezd_keeps_names_and_takes_elevations_from_a_field(tmp_path, export_layer):
    layer = write_layer(
        tmp_path / "shots.gpkg",
        [Point(X, Y), Point(X + 1, Y + 2), FIELD],
        point_id=["1.10", "A,2", "3"],
        descr=['6" oak', "=1+1", ""],
        elevation=[84.25, None, 0.0],
    )
    results = export_layer(layer, "pnezd")
    assert read_rows(results["OUTPUT"]) == [
        ["1.10", "5623000.0000", "412000.0000", "84.2500", '6" oak'],
        ["A,2", "5623002.0000", "412001.0000", "", "'=1+1"],
    ]
    assert (results["SKIPPED"], results["ALTERED"]) == (1, 1)


@pytest.mark.parametrize(
    ("parameters", "epsg", "meters_per_unit"),
    [({}, 32617, 1), ({"OUTPUT_CRS": "EPSG:2264"}, 2264, 1200 / 3937)],
)
def test_pnezd_projects_degrees(tmp_path, export_layer, parameters, epsg, meters_per_unit):
    layer = write_layer(tmp_path / "shots.gpkg", [Point(-80.8, 35.2, 200)], 4326)
    [[name, *numbers, _]] = read_rows(export_layer(layer, "pnezd", **parameters)["OUTPUT"])
    [(easting, northing)] = project_degrees([(-80.8, 35.2)], epsg)
    assert name == "1"
    expected_numbers = [northing, easting, 200 / meters_per_unit]
    assert list(map(float, numbers)) == pytest.approx(expected_numbers, abs=0.01)


def test_mission_follows_one_mowing_route(tmp_path, export_layer, mowing_uri):
    error_message = run_expecting_error(
        "export", INPUT=mowing_uri, FORMAT="mavlink", OUTPUT=tmp_path / "all.waypoints"
    )
    assert_contains(error_message, "2 disconnected", "ROUTE_NUMBER", "JOIN_ROUTES")
    segments = [segment for segment in read_features(mowing_uri) if segment["parcel_id"] == 1]
    route = LineString([vertex for segment in segments for vertex in segment.geometry.coords])
    waypoint_counts = []
    for tolerance_m in (0, 0.1):
        results = export_layer(mowing_uri, "mavlink", ROUTE_NUMBER=1, TOLERANCE=tolerance_m)
        waypoints = get_waypoints(read_mission(results["OUTPUT"]))
        assert LineString(waypoints).hausdorff_distance(route) < tolerance_m + 0.015
        assert LineString(waypoints).length == pytest.approx(route.length, rel=0.002)
        assert (results["ITEM_COUNT"], results["OVER_LIMIT"]) == (len(waypoints), 0)
        waypoint_counts.append(len(waypoints))
    assert waypoint_counts[1] < waypoint_counts[0]


def test_mission_is_ordered_by_seq_and_changes_gear(tmp_path, export_layer):
    vertices = [(X, Y), (X + 10, Y), (X + 5, Y + 1), (X + 5, Y + 20)]
    layer = write_layer(
        tmp_path / "route.gpkg",
        [LineString(vertices[index : index + 2]) for index in (2, 0, 1)],
        seq=[3, 1, 2],
        direction=["forward", "forward", "reverse"],
    )
    items = read_mission(export_layer(layer, "mavlink")["OUTPUT"])
    assert get_waypoints(items) == pytest.approx(np.array(vertices), abs=0.002)
    forward = (WAYPOINT, 0)
    assert [(row[3], row[4]) for row in items[1:]] == [
        *[forward, forward],
        *[(SET_REVERSE, 1), forward, (SET_REVERSE, 0)],
        forward,
    ]

    items = read_mission(export_layer(layer, "mavlink", ALTITUDE=30, SPEED=4)["OUTPUT"])
    assert list(items[:4, 3]) == [WAYPOINT, TAKEOFF, CHANGE_SPEED, WAYPOINT]
    assert items[2, 5] == 4
    assert {(row[2], row[10]) for row in items[1:] if row[3] == WAYPOINT} == {(3, 30)}


def test_mission_length_is_checked(tmp_path, export_layer):
    def write_zigzag(vertex_count):
        line = LineString([(X + index % 2, Y + index / 10) for index in range(vertex_count)])
        return write_layer(tmp_path / f"zigzag_{vertex_count}.gpkg", [line])

    assert export_layer(write_zigzag(649), "mavlink")["OVER_LIMIT"] == 0
    assert export_layer(write_zigzag(650), "mavlink")["OVER_LIMIT"] == 1
    output = tmp_path / "long.waypoints"
    error_message = run_expecting_error(
        "export", INPUT=write_zigzag(65_535), FORMAT="mavlink", OUTPUT=output
    )
    assert_contains(error_message, "65535", "TOLERANCE")
    assert not output.exists()


def test_isoxml_has_boundaries_and_the_passes_of_mow(export_layer, fields_path, mowing_uri):
    results = export_layer(mowing_uri, "isoxml", PARCELS=fields_path, ID_FIELD="name")
    root = ElementTree.parse(results["OUTPUT"])
    partfields = root.findall("PFD")
    assert [partfield.get("C") for partfield in partfields] == ["Nord & Süd", "B"]
    assert [task.get("E") for task in root.iterfind("TSK")] == ["PFD1", "PFD2"]
    segments = read_features(mowing_uri)
    for parcel_id, (partfield, field) in enumerate(zip(partfields, [FIELD, SECOND_FIELD]), 1):
        assert int(partfield.get("D")) == field.area
        assert read_isoxml_boundary(partfield).symmetric_difference(field).area < 0.05
        assert len(partfield.findall("PLN[@A='6']")) == len(field.interiors)
        expected_lines = [
            segment.geometry
            for segment in segments
            if segment["parcel_id"] == parcel_id and segment["kind"] in ("pass", "lap")
        ]
        patterns = partfield.findall("GGP/GPN")
        assert len(patterns) == len(expected_lines) > 5
        for pattern, expected_line in zip(patterns, expected_lines):
            line = LineString(read_isoxml_line(pattern.find("LSG")))
            assert line.hausdorff_distance(expected_line) < 0.006
            assert pattern.get("C") == ("1" if len(line.coords) == 2 else "3")


def test_isoxml_derives_boundary_and_reference_line_from_route(export_layer, mowing_uri):
    results = export_layer(mowing_uri, "isoxml", GUIDANCE="reference")
    partfields = ElementTree.parse(results["OUTPUT"]).findall("PFD")
    boundary = unary_union([read_isoxml_boundary(partfield) for partfield in partfields])
    fields = unary_union([FIELD, POND, SECOND_FIELD])
    assert fields.buffer(0.001).covers(boundary)
    assert boundary.area > 0.98 * fields.area
    [pattern] = partfields[0].findall("GGP/GPN")
    assert (pattern.get("C"), pattern.get("E")) == ("1", "1")
    assert 3500 < int(pattern.find("LSG").get("C")) <= 4000
    assert "PARCELS" in results.log


def test_isoxml_takes_boundary_and_line_from_one_layer(tmp_path, export_layer):
    geometries = [
        LineString([(X - 20, Y + 5), (X + 120, Y + 5)]),
        LineString(FIELD.exterior),
        LineString([(X, Y + 500), (X + 10, Y + 500)]),
    ]
    layer = write_layer(tmp_path / "farm.gpkg", geometries, name=["AB", "🌽" * 40, "elsewhere"])
    pond = write_layer(tmp_path / "pond.gpkg", [POND])
    results = export_layer(layer, "isoxml", OBSTACLES=pond)
    [partfield] = ElementTree.parse(results["OUTPUT"]).findall("PFD")
    assert (partfield.get("C"), int(partfield.get("D"))) == ("🌽" * 32, FIELD.area)
    assert [pattern.get("B") for pattern in partfield.iterfind("GGP/GPN")] == ["AB"]
    assert (results["ALTERED"], results["SKIPPED"]) == (1, 1)


def test_format_selects_the_layer_of_a_survey_plan(output_gpkg, export_layer, fields_path):
    plan = run_algorithm("surveyplan", INPUT=fields_path, COUNT=4, OUTPUT=output_gpkg)
    rows = read_rows(export_layer(output_gpkg, "pnezd")["OUTPUT"])
    points = read_features(plan["POINTS"])
    assert [row[0] for row in rows] == [str(point["point_id"]) for point in points]
    waypoints = get_waypoints(
        read_mission(export_layer(output_gpkg, "mavlink", JOIN_ROUTES=True)["OUTPUT"])
    )
    assert all(LineString(waypoints).distance(point.geometry) < 0.002 for point in points)


@pytest.mark.parametrize(
    ("geometry", "epsg", "parameters", "expected_terms"),
    [
        (FIELD, 25832, {"FORMAT": "pnezd"}, ["INPUT", "points"]),
        (FIELD, 25832, {"FORMAT": "mavlink"}, ["not a line"]),
        (FIELD, None, {"FORMAT": "isoxml"}, ["site grid", "ASSUME_CRS"]),
        (FIELD, 25832, {"FORMAT": "landxml", "CONTENT": "surface"}, ["triangle"]),
        (FIELD, 25832, {"FORMAT": "landxml", "OUTPUT_CRS": "EPSG:4326"}, ["OUTPUT_CRS"]),
        (Point(X, Y), 25832, {"FORMAT": "pnezd", "Z_FIELD": "note"}, ["Z_FIELD", "high"]),
    ],
)
def test_unsuitable_input_leaves_the_file_unchanged(
    tmp_path, geometry, epsg, parameters, expected_terms
):
    layer = write_layer(tmp_path / "in.shp", [geometry], epsg, note=["high"])
    output = tmp_path / f"out.{SUFFIXES[parameters['FORMAT']]}"
    output.write_text("earlier")
    error_message = run_expecting_error("export", INPUT=layer, OUTPUT=output, **parameters)
    assert_contains(error_message, *expected_terms)
    assert output.read_text() == "earlier"
