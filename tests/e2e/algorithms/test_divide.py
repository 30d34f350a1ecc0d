"""`divide`: partitioning parcels into plots."""

import pytest
from harness import (
    BUILDINGS,
    CASES_DIRECTORY,
    YARD,
    assert_contains,
    create_crs,
    group_by_field,
    read_features,
    read_geometries,
    read_report_problems,
    run_algorithm,
    run_expecting_error,
    run_with_pyqgis,
    write_layer,
)
from oracle import assert_coverage, assert_partition, get_geometries, project_to_local_crs
from shapely.geometry import box
from shapely.ops import unary_union

U_SHAPED_PARCEL = CASES_DIRECTORY / "04_u_shape_parcel.geojson"


def test_divide_equal_area_partitions_free_space_into_connected_plots(output_gpkg):
    results = run_algorithm(
        "divide",
        INPUT=YARD,
        OBSTACLES=BUILDINGS,
        COUNT=7,
        EQUAL_AREA=True,
        OUTPUT=output_gpkg,
        CENTRES=output_gpkg,
    )
    plots = read_features(results["OUTPUT"])
    free_space = read_geometries(YARD)[0] - unary_union(read_geometries(BUILDINGS))
    assert_partition(get_geometries(plots), free_space)
    assert_coverage(get_geometries(plots), free_space.length)
    expected_area = 980 / 7
    for plot, center in zip(plots, read_geometries(results["CENTRES"]), strict=True):
        assert plot.geometry.area == pytest.approx(expected_area, rel=1e-5)
        assert plot["area_m2"] == pytest.approx(expected_area, rel=1e-5)
        assert len(plot.geometry.geoms) == 1
        assert plot.geometry.contains(center)
    assert results["PLOTS_IN_PIECES"] == 0


def test_divide_shares_in_geographic_crs_are_fractions_of_true_area(tmp_path):
    parcel = box(9, 60, 9.02, 60.01)
    layer = write_layer(tmp_path / "in.gpkg", [parcel], 4326)
    results = run_algorithm("divide", INPUT=layer, SHARES="50,30,20", OUTPUT=tmp_path / "out.shp")
    projected_parcel, *projected_plots = project_to_local_crs(
        [parcel, *read_geometries(results["OUTPUT"])], create_crs(4326), parcel
    )
    fractions = [plot.area / projected_parcel.area for plot in projected_plots]
    assert fractions == pytest.approx([0.5, 0.3, 0.2], rel=1e-4)


def test_divide_data_defined_count_reports_multipart_plot_and_null_count(tmp_path, output_gpkg):
    multipart = box(500, 500, 510, 510) | box(520, 500, 530, 510)
    layer = write_layer(
        tmp_path / "in.gpkg", [box(0, 0, 50, 20), multipart, multipart], n=[5, 1, None]
    )
    results = run_with_pyqgis(
        "divide", INPUT=layer, COUNT="field:n", OUTPUT=output_gpkg, REPORT=output_gpkg
    )
    plots_by_parcel = group_by_field(read_features(results["OUTPUT"]))
    assert {parcel_id: len(plots) for parcel_id, plots in plots_by_parcel.items()} == {1: 5, 2: 1}
    assert read_report_problems(results) == [(2, "in pieces"), (3, "skipped")]


@pytest.mark.parametrize(
    ("parameters", "expected_terms"),
    [
        ({}, ["COUNT", "SHARES"]),
        ({"SHARES": "1,-2"}, ["SHARES"]),
        ({"SHARES": "1,2", "COUNT": 3}, ["COUNT"]),
    ],
)
def test_divide_rejects_invalid_count_or_shares(output_gpkg, parameters, expected_terms):
    error_message = run_expecting_error(
        "divide", INPUT=U_SHAPED_PARCEL, OUTPUT=output_gpkg, **parameters
    )
    assert_contains(error_message, *expected_terms)
