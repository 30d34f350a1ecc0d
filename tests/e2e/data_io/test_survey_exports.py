"""The exports of total stations, GNSS receivers and the georeferencer, and declared units."""

import numpy as np
import pytest
from harness import (
    CASES_DIRECTORY,
    assert_contains,
    read_authority_code,
    read_features,
    read_geometries,
    run_algorithm,
    run_expecting_error,
    write_layer,
)
from osgeo import gdal
from rasters import write_raster

FILES_DIRECTORY = CASES_DIRECTORY / "files"
METERS_PER_US_FOOT = 1200 / 3937
TOTAL_STATION_EXPORT = """\
              Data Export 2 - File Begin
Job        : YARD 12

Points
------
Point ID        E            N          H     Class   Point Code
BM 1       412000.000  5623000.000   84.200    REF

Measurements
------------
Point ID        Hz           V          SD    Add. Const
101          73.0632      90.2450     3.513     0.0344
102          75.1000      90.1000     4.000     0.0344

Lines
-----
Point ID        N            E          H     Class   Point Code   Line ID
101       5623001.000   412003.000   84.900    MEAS                Line0001
102       5623002.000   412004.000   85.100    MEAS    iron pin    Line0001

++++++++++++++++
              Data Export 2 - File End
"""
CONTROL_HEADER = "site_x,site_y,world_x,world_y\n"
CONTROL_ROWS = "0,0,412000,5623000\n1000,0,413000,5623000\n0,1000,412000,5624000\n"


@pytest.fixture
def make_parameters(tmp_path, output_gpkg):
    """A function that returns INPUT and OUTPUT for the name of a case file, or for a text."""

    def make_parameters(source):
        if "\n" not in source:
            return {"INPUT": FILES_DIRECTORY / source, "OUTPUT": output_gpkg}
        path = tmp_path / "export.txt"
        path.write_text(source, encoding="utf-8")
        return {"INPUT": path, "OUTPUT": output_gpkg}

    return make_parameters


@pytest.mark.parametrize(
    ("source", "expected_count", "expected_first_point", "expected_epsg"),
    [
        ("multiword_header.txt", 4, (412000, 5623000, 84.2), None),
        ("unit_header.txt", 3, (1000, 2000, 50.1), None),
        ("height_header.csv", 3, (1000, 2000, 50), None),
        ("gnss_global.csv", 3, (7.75, 50.75, 131.25), "4326"),
        ("gnss_feet.csv", 4, (2296583.333, 1460000, 600), "3436"),
        ("hemisphere_suffix.csv", 2, (-7.75, 50.75), "4326"),
        ("Pt Lat Lon\n1 50° 45' 00\" S 7° 45' 00\" W\n", 1, (-7.75, -50.75), "4326"),
        ("Pt Lat Lon Height m\n1 50 45 00 S 7 45 00 W 9\n", 1, (-7.75, -50.75, 9), "4326"),
        ("lat,N/S,lon,E/W\n50.75,S,7.75,W\n", 1, (-7.75, -50.75), "4326"),
        ("lat;lon;Elevation (ft)\n50,750;7,750;100\n", 1, (7.75, 50.75, 30.48), "4326"),
        ("# CRS: EPSG:25832\nx,y\n412000,5623000\n", 1, (412000, 5623000), "25832"),
        ("E,N,H\nm,m,cm\n10,20,250\n", 1, (10, 20, 2.5), None),
    ],
)
def test_importpoints_reads_export_without_parameters(
    make_parameters, source, expected_count, expected_first_point, expected_epsg
):
    results = run_algorithm("importpoints", **make_parameters(source))
    assert (results["POINT_COUNT"], results["SKIPPED"]) == (expected_count, 0)
    first_point = read_geometries(results["OUTPUT"])[0]
    assert first_point.coords[0] == pytest.approx(expected_first_point, abs=1e-9)
    if expected_epsg:
        assert read_authority_code(results["OUTPUT"]) == expected_epsg


def test_importpoints_reads_each_table_by_its_header_and_reports_other_tables(
    make_parameters, output_gpkg
):
    parameters = make_parameters(TOTAL_STATION_EXPORT)
    results = run_algorithm("importpoints", **parameters, REPORT=output_gpkg)
    points = read_features(results["OUTPUT"])
    assert [
        (p["Point ID"], p.geometry.coords[0], p["Point Code"], p["Line ID"]) for p in points
    ] == [
        ("BM 1", (412000, 5623000, 84.2), None, None),
        ("101", (412003, 5623001, 84.9), None, "Line0001"),
        ("102", (412004, 5623002, 85.1), "iron pin", "Line0001"),
    ]
    [report_row] = read_features(results["REPORT"])
    assert_contains(report_row["detail"], "line 11", "Hz")
    assert results["SKIPPED"] == 2


def test_importpoints_keeps_identifiers_as_typed(make_parameters):
    points = read_features(
        run_algorithm("importpoints", **make_parameters("dotted_ids.csv"))["OUTPUT"]
    )
    assert [point["point"] for point in points] == ["1.1", "1.10", "1.2", "1.20"]
    assert [point["lot"] for point in points] == ["12E3", "12E4", "7", "8"]


@pytest.mark.parametrize(
    ("source", "parameters", "expected_terms"),
    [
        ("latitude_range.csv", {}, ["line 2", "latitude", "-97.5"]),
        ("lat,lon\n-87.5,41\n-97.5,38\n", {}, ["line 3", "-97.5"]),
        ("gnss_feet.csv", {"UNIT": "metres"}, ["UNIT=metres", "0.3048"]),
        ("gnss_feet.csv", {"ASSUME_CRS": "EPSG:26972"}, ["ASSUME_CRS", "0.3048"]),
        ("x,y\nft,ft\n500,600\n", {}, ["UNIT"]),
        ("x,y\n500 ft,600 ft\n", {}, ["UNIT"]),
        ("x,y,Elev (ft NAVD88)\n500,600,70\n", {}, ["elevations", "UNIT"]),
        ("x,y,CS name\n500,600,County grid (ft)\n", {}, ["UNIT"]),
        ("Units: US survey feet\nx,y\n500,600\n", {"UNIT": "metres"}, ["UNIT=metres"]),
        ("x (m),y (ft)\n500,600\n", {}, ["two units"]),
        ("x,y,epsg\n500,600,25832\n500,600,25833\n", {}, ["25832", "25833", "ASSUME_CRS"]),
        ("Foo Bar E N H\n1 1000 2000 50\n", {}, ["line 2", "COLUMNS"]),
    ],
)
def test_importpoints_rejects_conflicting_input(
    make_parameters, source, parameters, expected_terms
):
    error_message = run_expecting_error("importpoints", **make_parameters(source), **parameters)
    assert_contains(error_message, *expected_terms)


def test_importperimeter_uses_unit_of_named_crs(make_parameters):
    results = run_algorithm("importperimeter", **make_parameters("gnss_feet.csv"))
    [parcel] = read_features(results["OUTPUT"])
    assert parcel["area_m2"] == pytest.approx(20_000 * METERS_PER_US_FOOT**2)


@pytest.mark.parametrize(
    ("file_name", "replacement", "parameters"),
    [
        ("georeferencer.points", "source", {}),
        ("georeferencer.points", "pixel", {}),
        ("disabled_point.csv", "source", {"ASSUME_CRS": "EPSG:25832"}),
    ],
)
def test_sitegrid_reads_georeferencer_points(tmp_path, file_name, replacement, parameters):
    image = write_raster(tmp_path / "image.tif", np.zeros((200, 200), np.uint8), transform=None)
    control = tmp_path / file_name
    control.write_text((FILES_DIRECTORY / file_name).read_text().replace("source", replacement))
    results = run_algorithm(
        "sitegrid", INPUT=image, CONTROL=control, **parameters, OUTPUT=tmp_path / "out.tif"
    )
    dataset = gdal.Open(results["OUTPUT"])
    assert dataset.GetGeoTransform() == pytest.approx((412000, 0.5, 0, 5623100, 0, -0.5), abs=1e-6)
    assert dataset.GetSpatialRef().GetAuthorityCode(None) == "25832"
    assert results["RMS"] < 1e-6


@pytest.mark.parametrize(
    "content",
    [
        pytest.param("Control of lot 7,,,\n\n" + CONTROL_HEADER + CONTROL_ROWS, id="title"),
        pytest.param("sep=;\n" + (CONTROL_HEADER + CONTROL_ROWS).replace(",", ";"), id="sep"),
        pytest.param(CONTROL_HEADER + "m,m,m,m\n" + CONTROL_ROWS, id="units"),
        pytest.param(CONTROL_HEADER + CONTROL_ROWS + "Total,1000,1237000,16870000\n", id="totals"),
        pytest.param(
            "Site X Site Y Easting Northing\n" + CONTROL_ROWS.replace(",", " "), id="words"
        ),
    ],
)
def test_sitegrid_reads_same_control_from_every_layout(tmp_path, output_gpkg, content):
    control = tmp_path / "control.csv"
    control.write_text(content)
    site = write_layer(tmp_path / "site.gpkg", ["POINT (500 250)"], None)
    results = run_algorithm(
        "sitegrid", INPUT=site, CONTROL=control, ASSUME_CRS="EPSG:25832", OUTPUT=output_gpkg
    )
    assert read_geometries(results["OUTPUT"])[0].coords[0] == pytest.approx(
        (412500, 5623250), abs=1e-6
    )


def test_sitegrid_obeys_units_in_control_header(tmp_path, output_gpkg):
    control = tmp_path / "control.csv"
    parameters = {
        "INPUT": write_layer(tmp_path / "site.gpkg", ["POINT (500 0)"], None),
        "CONTROL": control,
        "ASSUME_CRS": "EPSG:25832",
        "MODEL": "rigid",
        "OUTPUT": output_gpkg,
    }
    rows = "0,0,412000,5623000\n1000,0,412304.8,5623000\n"
    control.write_text("site_x (ft),site_y (ft),world_x,world_y\n" + rows)
    assert run_algorithm("sitegrid", **parameters)["SCALE"] == pytest.approx(0.3048)
    assert run_algorithm("sitegrid", **parameters, UNIT="metres")["SCALE"] == pytest.approx(1)
    control.write_text("site_x,site_y,world_x (ft),world_y (ft)\n" + rows)
    assert_contains(run_expecting_error("sitegrid", **parameters), "CONTROL", "0.3048")
