"""`importperimeter`: parcels from bearings and distances."""

import numpy as np
import pytest
from harness import (
    CASES_DIRECTORY,
    assert_contains,
    create_crs,
    read_authority_code,
    read_features,
    run_algorithm,
    run_expecting_error,
)
from oracle import transform_geometries
from shapely.geometry import Point, Polygon

METERS_PER_FOOT = 0.3048
DEED_CSV = (CASES_DIRECTORY / "files/deed.csv").read_text(encoding="utf-8")
PROSE_DEED = """\
Lot 7 of Block 2. BEGINNING at an iron pin; THENCE North 45 degrees 30 minutes 00 seconds
East, along the line of Lot 5, a distance of 200.00 feet to a pin; thence S 44°30' E 150 feet;
thence S. 45° 30' W., 200.00 ft. to a stone; thence N44-30-00W 150.02' to the point of
beginning, containing 0.69 acres.
"""


@pytest.fixture
def make_parameters(tmp_path, output_gpkg):
    def make_parameters(content):
        path = tmp_path / "deed.txt"
        path.write_text(content, encoding="utf-8")
        return {"INPUT": path, "OUTPUT": output_gpkg}

    return make_parameters


def format_azimuth_table(azimuths, distances):
    return "azimuth,distance\n" + "".join(
        f"{azimuth:.9f},{distance:.9f}\n"
        for azimuth, distance in zip(azimuths, distances, strict=True)
    )


def compute_stations(azimuths, distances):
    radians = np.radians(azimuths)
    return np.cumsum(np.c_[np.sin(radians), np.cos(radians)] * np.c_[distances], axis=0)


@pytest.mark.parametrize(
    ("content", "parameters"),
    [
        pytest.param(DEED_CSV, {"UNIT": "feet"}, id="CSV"),
        pytest.param(DEED_CSV.replace(",", " "), {"UNIT": "feet"}, id="spaces"),
        pytest.param(DEED_CSV.partition("\n")[2], {"UNIT": "feet"}, id="no header"),
        pytest.param(PROSE_DEED, {}, id="prose"),
        pytest.param(DEED_CSV.replace(",", ", "), {"UNIT": "feet"}, id="padding"),
        pytest.param(
            'bearing, distance\n"N 45°30\'00"" E", 200\n' + DEED_CSV.split("\n", 2)[2],
            {"UNIT": "feet"},
            id="quoted bearing",
        ),
        pytest.param(
            "Line;Azimuth;Length (ft)\nL1;45-30-00;200\nL2;135-30-00;150\nL3;225-30-00;200\n"
            "L4;315-30-00;150,02\n",
            {},
            id="azimuths",
        ),
        pytest.param(
            "N,Deg,Min,Sec,E,Distance\nN,45,30,0,E,200\nS,44,30,0,E,150\nS,45,30,0,W,200\n"
            "N,44,30,0,W,150.02\n",
            {"UNIT": "feet"},
            id="separate columns",
        ),
        pytest.param(
            "bearing,dist\nN45.3000E,200\nS44.3000E,150\nS45.3000W,200\nN44.3000W,150.02\n",
            {"UNIT": "feet", "ANGLE_FORMAT": "dms"},
            id="DD.MMSS",
        ),
    ],
)
def test_importperimeter_reads_same_deed_in_every_notation(make_parameters, content, parameters):
    results = run_algorithm("importperimeter", **make_parameters(content), **parameters)
    [parcel] = read_features(results["OUTPUT"])
    expected = Polygon([(0, 0), *compute_stations([45.5, 135.5, 225.5], [200, 150, 200])])
    assert parcel.geometry.hausdorff_distance(expected) < 1e-9
    assert parcel["corners"] == 4
    assert parcel["area_m2"] == pytest.approx(30_000 * METERS_PER_FOOT**2)
    assert results["MISCLOSURE"] == pytest.approx(0.02 * METERS_PER_FOOT)
    assert results["MISCLOSURE_RATIO"] == parcel["ratio"] == pytest.approx(700.02 / 0.02)
    assert results["POOR_CLOSURES"] == 0


@pytest.mark.parametrize("seed", range(3))
def test_importperimeter_compass_rule_matches_bowditch_formula(make_parameters, seed):
    random = np.random.default_rng(seed)
    angles = np.linspace(0, 2 * np.pi, 8)[:-1]
    ring = np.c_[np.cos(angles), np.sin(angles)] * random.uniform(80, 120, (7, 1))
    sides = np.roll(ring, -1, axis=0) - ring
    azimuths = np.degrees(np.arctan2(*sides.T)) % 360
    distances = np.hypot(*sides.T) + random.normal(0, 0.05, 7)
    stations = compute_stations(azimuths, distances)
    adjusted = stations - np.outer(np.cumsum(distances) / distances.sum(), stations[-1])

    parameters = make_parameters(format_azimuth_table(azimuths, distances))
    results = run_algorithm("importperimeter", **parameters, ADJUSTMENT="compass", ORIGIN="500,700")
    [parcel] = read_features(results["OUTPUT"])
    assert parcel.geometry.hausdorff_distance(Polygon(np.add(adjusted, (500, 700)))) < 1e-6
    assert results["MISCLOSURE"] == pytest.approx(np.hypot(*stations[-1]), abs=1e-6)


@pytest.mark.parametrize("epsg", [25832, 3857, 4326])
def test_importperimeter_places_deed_in_crs_of_origin_with_ground_lengths(make_parameters, epsg):
    [origin] = transform_geometries([Point(9, 50)], create_crs(4326), create_crs(epsg))
    parameters = make_parameters(DEED_CSV) | {"ORIGIN": f"{origin.x},{origin.y} [EPSG:{epsg}]"}
    results = run_algorithm("importperimeter", **parameters, UNIT="feet")
    assert read_authority_code(results["OUTPUT"]) == str(epsg)
    [parcel] = read_features(results["OUTPUT"])
    assert parcel.geometry.geoms[0].exterior.coords[0] == (origin.x, origin.y)
    [utm_parcel] = transform_geometries([parcel.geometry], create_crs(epsg), create_crs(25832))
    # The UTM scale factor on the central meridian is 0.9996.
    assert utm_parcel.length == pytest.approx(700 * METERS_PER_FOOT, rel=5e-4)


def test_importperimeter_closes_and_reports_deed_without_last_call(make_parameters):
    results = run_algorithm("importperimeter", **make_parameters("N 200 m\nE 100 m\nS 200 m\n"))
    [parcel] = read_features(results["OUTPUT"])
    assert (parcel["area_m2"], results["MISCLOSURE"], results["POOR_CLOSURES"]) == (20_000, 100, 1)


@pytest.mark.parametrize(
    ("content", "parameters", "expected_terms"),
    [
        (DEED_CSV.replace("S 44°", "S 144°"), {}, ["line 3", "S 144"]),
        (DEED_CSV.replace("150.00", "15O"), {}, ["line 3", "15O"]),
        (DEED_CSV, {"ASSUME_CRS": "EPSG:25832"}, ["ORIGIN"]),
        (PROSE_DEED.replace("along the line", "along a curve"), {}, ["line 1", "curve"]),
        (PROSE_DEED.replace("BEGINNING", "Commencing"), {}, ["tie", "ORIGIN"]),
        (PROSE_DEED.replace("150 feet", ""), {}, ["line 2", "distance"]),
        ("azimuth,distance\n90,400\n323.0748,500\n216.5212,500\n90,200\n", {}, ["ANGLE_FORMAT"]),
        ("x,y\n500,500\n510,500\n510,510\n", {"ADJUSTMENT": "compass"}, ["ADJUSTMENT"]),
    ],
    ids=["bearing", "distance", "no origin", "curve", "tie", "no distance", "DD.MMSS", "corners"],
)
def test_importperimeter_rejects_invalid_deed(make_parameters, content, parameters, expected_terms):
    error_message = run_expecting_error("importperimeter", **make_parameters(content), **parameters)
    assert_contains(error_message, *expected_terms)
