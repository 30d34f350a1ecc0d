"""`importlandxml`: multipart lots, point forms, spirals, CRSs and surfaces."""

import numpy as np
import pytest
from harness import (
    CASES_DIRECTORY,
    DATA_DIRECTORY,
    assert_contains,
    create_crs,
    group_by_field,
    read_authority_code,
    read_features,
    read_report_problems,
    requires_shared_data,
    run_algorithm,
    run_expecting_error,
)
from oracle import transform_geometries
from shapely.geometry import Point, Polygon, box

FILES_DIRECTORY = CASES_DIRECTORY / "files"
METERS_PER_US_FOOT = 1200 / 3937
# The fraction of the change in curvature, along a spiral of unit length.
TRANSITIONS = {
    "clothoid": lambda t: t,
    "bloss": lambda t: 3 * t**2 - 2 * t**3,
    "cosine": lambda t: (1 - np.cos(np.pi * t)) / 2,
    "sinusoid": lambda t: t - np.sin(2 * np.pi * t) / (2 * np.pi),
    "biquadratic": lambda t: np.where(t < 0.5, 2 * t**2, 1 - 2 * (1 - t) ** 2),
}


@pytest.fixture
def import_file(output_gpkg):
    """A function that imports a file into OUTPUT, POINTS, SURFACES and REPORT."""

    def import_file(path, **parameters):
        outputs = dict.fromkeys(["OUTPUT", "POINTS", "SURFACES", "REPORT"], output_gpkg)
        return run_algorithm("importlandxml", INPUT=path, **outputs, **parameters)

    return import_file


def write_document(directory, content, units='linearUnit="meter"'):
    path = directory / "site.xml"
    path.write_text(f"<LandXML><Units><Metric {units}/></Units>{content}</LandXML>")
    return path


def format_ends(start, end):
    return f"<Start>{start[1]} {start[0]}</Start><End>{end[1]} {end[0]}</End>"


def format_parcel(elements):
    return f'<Parcel name="1"><CoordGeom>{"".join(elements)}</CoordGeom></Parcel>'


def test_multipart_lot_is_one_feature_with_its_stated_area(import_file):
    results = import_file(FILES_DIRECTORY / "multipart_lot.xml")
    [lot] = read_features(results["OUTPUT"])
    assert (lot["parcel_id"], lot["area_m2"], lot["stated_m2"]) == ("7", 1500, 2000)
    assert len(lot.geometry.geoms) == 2
    assert read_report_problems(results) == [("7", "area differs")]


def test_state_distinguishes_extinguished_parent(import_file):
    lots = read_features(import_file(FILES_DIRECTORY / "multipart.xml")["OUTPUT"])
    assert [(lot["parcel_id"], lot["state"], lot["area_m2"]) for lot in lots] == [
        ("Lot 1", "proposed", 200),
        ("Parent", "extinguished", 900),
    ]


def test_points_are_read_from_coordinates_references_and_degrees(import_file):
    results = import_file(FILES_DIRECTORY / "point_forms.xml")
    points = {point["point_id"]: point.geometry for point in read_features(results["POINTS"])}
    assert list(points) == ["1", "2", "3", "5", "6"]
    [expected] = transform_geometries([Point(7.75, 50.75)], create_crs(4326), create_crs(25832))
    assert points["2"].distance(expected) < 1e-3
    assert points["3"] == points["1"]
    assert read_features(results["OUTPUT"])[0]["area_m2"] == 5000
    [report_row] = read_features(results["REPORT"])
    assert "CgPoint 4" in report_row["detail"]


def test_document_with_only_packed_degrees_is_projected_to_utm(tmp_path, import_file):
    content = '<CgPoint name="a" latitude="50.4500" longitude="7.4500" ellipsoidHeight="60"/>'
    units = 'linearUnit="meter" latLongAngularUnit="decimal dd.mm.ss"'
    [point] = read_features(import_file(write_document(tmp_path, content, units))["POINTS"])
    [expected] = transform_geometries([Point(7.75, 50.75)], create_crs(4326), create_crs(32632))
    assert point.geometry.coords[0] == pytest.approx((expected.x, expected.y, 60), abs=1e-3)


@pytest.mark.parametrize(
    ("file_name", "expected_area", "expected_term"),
    [("bow_tie.xml", 5000, "intersects"), ("curve_mismatch.xml", np.pi * 50**2 / 2, "Center")],
)
def test_inconsistent_boundary_is_reported(import_file, file_name, expected_area, expected_term):
    results = import_file(FILES_DIRECTORY / file_name)
    # The tolerance is a strip of 1 mm along the arc.
    assert read_features(results["OUTPUT"])[0]["area_m2"] == pytest.approx(expected_area, abs=0.16)
    [report_row] = read_features(results["REPORT"])
    assert report_row["problem"] == "repaired"
    assert expected_term in report_row["detail"]


@pytest.mark.parametrize("seed", range(3))
def test_sides_in_any_order_and_direction_give_polygon_with_hole(tmp_path, import_file, seed):
    expected = Point(500, 500).buffer(100, 3).difference(box(480, 480, 510, 520))
    random = np.random.default_rng(seed)
    elements = [
        f"<Line>{format_ends(*random.permutation(ring.coords[index : index + 2]))}</Line>"
        for ring in [expected.exterior, *expected.interiors]
        for index in range(len(ring.coords) - 1)
    ]
    results = import_file(write_document(tmp_path, format_parcel(random.permutation(elements))))
    assert read_features(results["OUTPUT"])[0].geometry.equals(expected)
    assert read_report_problems(results) == []


def test_chain_connects_named_points(tmp_path, import_file):
    coordinates = {"a": "0 0", "b": "0 40", "c": "30 0"}
    points = "".join(f'<CgPoint name="{name}">{xy}</CgPoint>' for name, xy in coordinates.items())
    path = write_document(tmp_path, points + format_parcel(["<Chain>a b c a</Chain>"]))
    assert read_features(import_file(path)["OUTPUT"])[0]["area_m2"] == 600


@pytest.mark.parametrize("spiral_type", TRANSITIONS)
@pytest.mark.parametrize(
    ("rotation", "start_radius", "end_radius", "start_heading"),
    [("ccw", "INF", "60", 0.3), ("cw", "50", "200", 3.5)],
)
def test_spiral_matches_numerical_integration_of_its_curvature(
    tmp_path, import_file, spiral_type, rotation, start_radius, end_radius, start_heading
):
    length, step_count = 80, 2000
    fractions = TRANSITIONS[spiral_type]((np.arange(step_count) + 0.5) / step_count)
    curvatures = (1 - fractions) / float(start_radius) + fractions / float(end_radius)
    turns = curvatures * length / step_count * (1 if rotation == "ccw" else -1)
    steps = np.exp(1j * (start_heading + np.cumsum(turns) - turns / 2)) * length / step_count
    curve = 1000 + 2000j + np.r_[0, np.cumsum(steps)]
    vertices = np.c_[curve.real, curve.imag]
    ends = format_ends(vertices[0], vertices[-1])
    spiral = (
        f'<Spiral spiType="{spiral_type}" rot="{rotation}" length="{length}" '
        f'radiusStart="{start_radius}" radiusEnd="{end_radius}">{ends}<PI>0 0</PI></Spiral>'
    )
    results = import_file(write_document(tmp_path, format_parcel([spiral, f"<Line>{ends}</Line>"])))
    [parcel] = read_features(results["OUTPUT"])
    assert parcel.geometry.hausdorff_distance(Polygon(vertices)) < 0.00101
    assert results["REPAIRED"] == 0


def test_named_crs_is_identified_unless_assume_crs_replaces_it(import_file):
    path = FILES_DIRECTORY / "named_crs.xml"
    assert read_authority_code(import_file(path)["OUTPUT"]) == "2105"
    assert read_authority_code(import_file(path, ASSUME_CRS="EPSG:25832")["OUTPUT"]) == "25832"


@pytest.mark.parametrize(
    ("file_name", "expected_term", "epsg", "meters_per_unit", "expected_side"),
    [
        ("unknown_epsg.xml", "999999", "25832", 1, 100),
        ("unit_conflict.xml", "EPSG:26913", "2232", METERS_PER_US_FOOT, 100),
        ("unit_conflict.xml", "EPSG:26913", "26913", METERS_PER_US_FOOT, 100 * METERS_PER_US_FOOT),
    ],
)
def test_unusable_crs_gives_error_whose_advice_works(
    import_file, output_gpkg, file_name, expected_term, epsg, meters_per_unit, expected_side
):
    path = FILES_DIRECTORY / file_name
    error_message = run_expecting_error("importlandxml", INPUT=path, OUTPUT=output_gpkg)
    assert_contains(error_message, expected_term, "ASSUME_CRS", "SITE_GRID")
    expected_area_m2 = pytest.approx(10_000 * meters_per_unit**2)
    assert (
        read_features(import_file(path, SITE_GRID=True)["OUTPUT"])[0]["area_m2"] == expected_area_m2
    )
    results = import_file(path, ASSUME_CRS=f"EPSG:{epsg}")
    [parcel] = read_features(results["OUTPUT"])
    assert read_authority_code(results["OUTPUT"]) == epsg
    assert parcel["area_m2"] == expected_area_m2
    assert parcel.geometry.length == pytest.approx(4 * expected_side)


def test_surface_omits_invisible_faces_and_reports_invalid_ones(tmp_path, import_file):
    content = """<Surfaces><Surface name="EG"><Definition area2DSurf="999.00"><Pnts>
        <P id="1">0 0 1</P><P id="2">0 20 2</P><P id="3">10 20 3</P><P id="4">10 0 4</P>
        <P id="9">30 0 5</P></Pnts><Faces><F>4 3 2 1</F><F i="1">4 3 9</F><F>4 3 7</F></Faces>
        </Definition></Surface></Surfaces>"""
    results = import_file(write_document(tmp_path, content))
    triangles = read_features(results["SURFACES"])
    assert [(row["surface"], row["area_m2"]) for row in triangles] == [("EG", 100)] * 2
    rings = [row.geometry.geoms[0].exterior for row in triangles]
    assert all(ring.is_ccw for ring in rings)
    vertices = {vertex for ring in rings for vertex in ring.coords}
    assert vertices == {(0, 0, 1), (20, 0, 2), (20, 10, 3), (0, 10, 4)}
    assert read_report_problems(results) == [("EG", "skipped"), ("EG", "area differs")]


@requires_shared_data
def test_real_surfaces_match_their_stated_areas(import_file):
    results = import_file(DATA_DIRECTORY / "parcels/subdivision_landxml.xml")
    surfaces = group_by_field(read_features(results["SURFACES"]), "surface")
    areas = {name: sum(row.geometry.area for row in rows) for name, rows in surfaces.items()}
    assert areas == pytest.approx({"EG": 9742293.9521, "FG": 2768515.7662}, rel=1e-6)
    assert read_report_problems(results) == []
