"""`maze` on masks and binary images."""

import math

import numpy as np
import pytest
from harness import (
    CASES_DIRECTORY,
    DATA_DIRECTORY,
    QGIS_PROCESS,
    SAMPLE_DIRECTORY,
    assert_contains,
    create_crs,
    list_layer_names,
    read_features,
    read_geometries,
    requires_shared_data,
    run_algorithm,
    run_expecting_error,
    run_process,
    write_layer,
)
from osgeo import gdal, osr
from rasters import DEFAULT_GEOTRANSFORM, format_pixel_as_point, read_raster, write_raster
from shapely.geometry import LineString, Point, box

# 40 path cells: a straight route of 13, a cycle of 11 more, and dead ends.
LOOP_MAZE = {
    "INPUT": CASES_DIRECTORY / "15_loop_and_dead_ends.asc",
    "ENTRANCE": "412000.5,5623007.5",
    "EXIT": "412012.5,5623007.5",
}
# 8 × 8 cells, split into two triangles of 28 by wall cells that touch only at their corners.
DIAGONAL_WALL_MAZE = {
    "INPUT": CASES_DIRECTORY / "12_diagonal_wall.asc",
    "ENTRANCE": "412000.5,5623007.5",
}


def parse_mask(*rows):
    """Returns 0 for each "#", and 1 for any other character."""
    return np.array([[character != "#" for character in row] for row in rows], np.uint8)


U_TURN_MASK = parse_mask(
    "..#...",
    "..#...",
    "..#...",
    "......",
)
U_TURN_ROUTE = [(0.5, 0.5), (2, 3), (3, 3), (5.5, 0.5)]  # As (column, row).


def get_u_turn_endpoints(transform=DEFAULT_GEOTRANSFORM):
    return {
        "ENTRANCE": format_pixel_as_point(*U_TURN_ROUTE[0], transform),
        "EXIT": format_pixel_as_point(*U_TURN_ROUTE[-1], transform),
    }


def count_valid_cells(values):
    return np.isfinite(values).sum()


def sum_route_edge_lengths(edges):
    return sum(edge["length_m"] for edge in edges if edge["role"] == "route")


@pytest.mark.usefixtures("use_qgis_process")
def test_maze_rejects_exit_behind_diagonal_wall(tmp_path, output_gpkg):
    error_message = run_expecting_error(
        "maze",
        **DIAGONAL_WALL_MAZE,
        EXIT="412007.5,5623000.5",
        OUTPUT=output_gpkg,
        DISTANCE=tmp_path / "distance.tif",
    )
    # The two components are one cell diagonal apart.
    assert_contains(error_message, "1.41 m", "MARKS")
    assert not list(tmp_path.iterdir())


@pytest.mark.usefixtures("use_qgis_process")
def test_maze_without_exit_writes_only_distances_up_to_diagonal_wall(tmp_path, output_gpkg):
    distance_path = tmp_path / "distance.tif"
    run_algorithm("maze", **DIAGONAL_WALL_MAZE, OUTPUT=output_gpkg, DISTANCE=distance_path)
    assert count_valid_cells(read_raster(distance_path)) == 28
    assert not output_gpkg.exists()


@pytest.mark.usefixtures("use_qgis_process")
def test_maze_with_non_square_cells_selects_nearest_exit_in_meters(tmp_path):
    exits = [Point(412000.75, 5623003), Point(412004.75, 5623015)]
    results = run_algorithm(
        "maze",
        INPUT=CASES_DIRECTORY / "13_oblong_cells.asc",
        ENTRANCE="412000.75,5623015",
        EXITS=write_layer(tmp_path / "exits.gpkg", exits),
        OUTPUT=tmp_path / "route.shp",
        DISTANCE=tmp_path / "distance.tif",
    )
    [route] = read_features(results["OUTPUT"])
    assert route["length_m"] == 4
    assert route["exit"] == 2
    assert read_raster(results["DISTANCE"])[7, 1] == 12


@pytest.mark.parametrize("parameters", [{}, {"WALKABLE": ">0"}])
@pytest.mark.usefixtures("use_qgis_process")
def test_maze_treats_nodata_as_wall(tmp_path, parameters):
    results = run_algorithm(
        "maze",
        INPUT=CASES_DIRECTORY / "14_nodata_margin.asc",
        ENTRANCE="412001.5,5623005.5",
        EXIT="412009.5,5623005.5",
        METRIC="grid",
        DISTANCE=tmp_path / "distance.tif",
        **parameters,
    )
    assert results["LENGTH"] == 20
    assert count_valid_cells(read_raster(results["DISTANCE"])) == 21


def test_maze_prunes_all_but_route_in_order_of_decreasing_distance(output_path):
    results = run_algorithm(
        "maze",
        **LOOP_MAZE,
        METRIC="grid",
        OUTPUT=output_path,
        PATHS=output_path.with_stem("paths"),
        DISTANCE=output_path.with_name("distance.tif"),
        MELT=output_path.with_name("melt.tif"),
    )
    [route], [paths] = read_features(results["OUTPUT"]), read_geometries(results["PATHS"])
    assert route["length_m"] == 12
    assert route.geometry.length == 12
    assert paths.equals(box(412000, 5623007, 412013, 5623008))
    distances, pruning_order = read_raster(results["DISTANCE"]), read_raster(results["MELT"])
    max_distance = 15
    assert count_valid_cells(distances) == 40
    assert np.nanmax(distances) == max_distance
    assert count_valid_cells(pruning_order) == 40 - 13
    assert set((distances + pruning_order)[np.isfinite(pruning_order)]) == {max_distance}


def test_maze_keep_loops_retains_cycle_in_paths_network_and_frames(output_gpkg):
    outputs = dict.fromkeys(["OUTPUT", "PATHS", "NETWORK", "FRAMES"], output_gpkg)
    results = run_algorithm("maze", **LOOP_MAZE, KEEP_LOOPS="true", FRAME_COUNT=5, **outputs)
    assert list_layer_names(output_gpkg) == {
        "maze_route",
        "maze_paths",
        "maze_network",
        "maze_frames",
    }
    [paths] = read_features(results["PATHS"])
    assert paths.geometry.is_valid
    assert paths.geometry.area == 24
    assert paths["area_m2"] == 24

    assert (results["JUNCTIONS"], results["DEAD_ENDS"], results["LOOPS"]) == (5, 3, 1)
    edges = read_features(results["NETWORK"])
    assert {edge["width_m"] for edge in edges} == {1}
    assert sum_route_edge_lengths(edges) == pytest.approx(12)
    assert [edge["role"] for edge in edges].count("loop") == 2

    frames = read_features(results["FRAMES"])
    assert frames[0].geometry.area == 40
    assert frames[-1].geometry.area == 24
    for frame, next_frame in zip(frames, frames[1:]):
        assert frame.geometry.covers(next_frame.geometry)
        assert frame["end_time"] == next_frame["start_time"]


def test_maze_network_route_matches_qgis_shortest_path(tmp_path, output_gpkg):
    entrance, exit_point = "412271,5623095", "412373,5623161"
    results = run_algorithm(
        "maze",
        INPUT=SAMPLE_DIRECTORY / "maze.asc",
        ENTRANCE=entrance,
        EXIT=exit_point,
        NETWORK=tmp_path / "network.shp",
    )
    project = tmp_path / "empty.qgs"
    project.write_text('<qgis version="3.22.0"/>')
    process = run_process(
        [
            *(QGIS_PROCESS, "run", "native:shortestpathpointtopoint", f"--PROJECT_PATH={project}"),
            *("--", f"INPUT={results['NETWORK']}", f"OUTPUT={output_gpkg}"),
            *(f"START_POINT={entrance}", f"END_POINT={exit_point}"),
        ]
    )
    assert process.returncode == 0, process.stderr
    # QGIS snaps the two endpoints to the network, which changes the length slightly.
    route_length = sum_route_edge_lengths(read_features(results["NETWORK"]))
    assert read_geometries(output_gpkg)[0].length == pytest.approx(route_length, rel=0.02)


@pytest.mark.parametrize(
    ("epsg", "transform"),
    [
        (25832, (412000, 0.8, -1.2, 5623000, -0.6, -1.6)),
        (2274, (1800000, 3, 0, 600000, 0, -3)),
        (4326, (9, 1e-5, 0, 60, 0, -1e-5)),
        (3857, (1000000, 2, 0, 8000000, 0, -2)),
    ],
    ids=["rotated", "feet", "degrees", "mercator"],
)
def test_maze_lengths_are_true_meters_in_any_crs(tmp_path, output_gpkg, epsg, transform):
    results = run_algorithm(
        "maze",
        INPUT=write_raster(tmp_path / "maze.tif", U_TURN_MASK, transform, epsg),
        OUTPUT=output_gpkg,
        DISTANCE=tmp_path / "distance.tif",
        **get_u_turn_endpoints(transform),
    )
    [route] = read_features(results["OUTPUT"])
    expected_vertices = [gdal.ApplyGeoTransform(transform, *vertex) for vertex in U_TURN_ROUTE]
    assert np.array(route.geometry.coords) == pytest.approx(np.array(expected_vertices), rel=1e-13)
    to_geocentric = osr.CoordinateTransformation(create_crs(epsg), create_crs(4978))
    geocentric_vertices = to_geocentric.TransformPoints(expected_vertices)
    expected_length_m = sum(map(math.dist, geocentric_vertices, geocentric_vertices[1:]))
    # The tolerance covers the scale error of a projected CRS within its zone.
    assert route["length_m"] == pytest.approx(expected_length_m, rel=1e-3)
    assert read_raster(results["DISTANCE"])[0, 5] == pytest.approx(expected_length_m, rel=1e-3)
    assert gdal.Open(results["DISTANCE"]).GetGeoTransform() == pytest.approx(transform)


def test_maze_on_ungeoreferenced_image_uses_pixel_size_and_entrance_color(tmp_path):
    black_paths = 255 - 255 * np.dstack([U_TURN_MASK] * 3)
    image = write_raster(tmp_path / "maze.tif", black_paths, transform=None)
    results = run_algorithm(
        "maze", INPUT=image, ENTRANCE="0.5,-0.5", EXIT="5.5,-0.5", PIXEL_SIZE=0.1
    )
    assert results["LENGTH"] == pytest.approx(0.1 * LineString(U_TURN_ROUTE).length)


def test_maze_snaps_entrance_on_wall_to_nearest_path_cell(tmp_path):
    results = run_algorithm(
        "maze",
        INPUT=write_raster(tmp_path / "maze.tif", U_TURN_MASK),
        ENTRANCE=format_pixel_as_point(2.25, 0.5),
        EXIT=format_pixel_as_point(0.5, 0.5),
    )
    assert_contains(results.log, "ENTRANCE", "0.75 m")
    assert results["LENGTH"] == 1


def test_maze_on_inverted_mask_requires_walkable_zero(tmp_path):
    raster = write_raster(tmp_path / "maze.tif", 1 - U_TURN_MASK)
    assert "WALKABLE=0" in run_expecting_error("maze", INPUT=raster, **get_u_turn_endpoints())
    results = run_algorithm("maze", INPUT=raster, WALKABLE=0, **get_u_turn_endpoints())
    assert results["LENGTH"] == pytest.approx(LineString(U_TURN_ROUTE).length)


def test_maze_centerline_route_avoids_gap_narrower_than_walker_width(tmp_path, output_gpkg):
    mask = np.ones((21, 41), np.uint8)
    mask[10] = 0
    mask[10, 4:6] = mask[10, 30:35] = 1
    results = run_algorithm(
        "maze",
        INPUT=write_raster(tmp_path / "maze.tif", mask),
        ENTRANCE=format_pixel_as_point(5, 5),
        EXIT=format_pixel_as_point(5, 15),
        WALKER_WIDTH=3,
        ROUTE="centred",
        OUTPUT=output_gpkg,
    )
    wall_axis = LineString([(412000, 5622989.5), (412041, 5622989.5)])
    crossing = read_geometries(results["OUTPUT"])[0].intersection(wall_axis)
    # The center of the wide gap, to about half a cell.
    assert crossing.x - 412000 == pytest.approx(32.5, abs=0.6)


def test_maze_error_names_walker_width_only_if_it_blocks_route(tmp_path):
    mask = np.ones((21, 41), np.uint8)
    mask[10] = 0
    parameters = {
        "ENTRANCE": format_pixel_as_point(10, 5),
        "EXIT": format_pixel_as_point(10, 15),
        "WALKER_WIDTH": 6,
    }
    closed_raster = write_raster(tmp_path / "closed.tif", mask)
    assert "WALKER_WIDTH" not in run_expecting_error("maze", INPUT=closed_raster, **parameters)
    mask[10, 30:33] = 1
    raster = write_raster(tmp_path / "maze.tif", mask)
    assert_contains(
        run_expecting_error("maze", INPUT=raster, **parameters), "WALKER_WIDTH=6", " 3 m"
    )


def test_maze_route_excludes_exterior_margin_of_binary_image(tmp_path):
    rows = ["#.#####.#", "#.#...#.#", *["#.#.#.#.#"] * 5, "#...#...#", "#########"]
    scale = 4
    mask = np.kron(parse_mask(*rows), np.ones((scale, scale), np.uint8))
    results = run_algorithm(
        "maze",
        INPUT=write_raster(tmp_path / "maze.tif", 255 * np.pad(mask, 3, constant_values=1)),
        ENTRANCE=format_pixel_as_point(9, 5),
        EXIT=format_pixel_as_point(33, 5),
    )
    # The shortcut through the margin would be about 6 unscaled cells long.
    assert results["LENGTH"] > 20 * scale


@pytest.mark.parametrize(
    ("overrides", "expected_terms"),
    [
        ({"ENTRANCE": "0,0"}, ["ENTRANCE", "(0,", "outside", "INPUT"]),
        ({"WALKABLE": "hedge"}, ["WALKABLE", "hedge"]),
        ({"WALKER_WIDTH": 3}, ["WALKER_WIDTH"]),
    ],
)
def test_maze_rejects_invalid_parameter(overrides, expected_terms):
    assert_contains(run_expecting_error("maze", **LOOP_MAZE | overrides), *expected_terms)


def test_maze_rejects_raster_above_cell_limit_before_reading_it(tmp_path):
    raster = tmp_path / "huge.vrt"
    raster.write_text(
        '<VRTDataset rasterXSize="90000" rasterYSize="90000"><VRTRasterBand band="1"/></VRTDataset>'
    )
    error_message = run_expecting_error("maze", INPUT=raster, ENTRANCE="1,-1", EXIT="9,-9")
    assert_contains(error_message, "INPUT", "500 million", "coarser")


@requires_shared_data
@pytest.mark.parametrize(
    ("name", "entrance_column", "exit_column"),
    [
        ("tiny", 3, 7),
        ("small", 1, 13),
        ("normal", 3, 31),
        ("braid200", 97, 185),
        ("combo400", 303, 395),
        ("braid2k", 1456, 692),
        ("perfect2k", 1009, 1897),
        ("perfect4k", 3513, 3441),
        ("combo6k", 9, 5983),
    ],
)
def test_maze_route_in_published_bitmap_crosses_no_wall(
    tmp_path, name, entrance_column, exit_column
):
    bitmap = DATA_DIRECTORY / f"mazes/bitmap/{name}.png"
    mask = gdal.Open(str(bitmap)).ReadAsArray()
    endpoints = [(entrance_column + 0.5, -0.5), (exit_column + 0.5, 0.5 - len(mask))]
    extension = ".shp" if entrance_column % 3 else ".gpkg"  # Covers both formats.
    results = run_algorithm(
        "maze",
        INPUT=bitmap,
        ENTRANCE="{},{}".format(*endpoints[0]),
        EXIT="{},{}".format(*endpoints[1]),
        OUTPUT=tmp_path / f"route{extension}",
        PATHS=tmp_path / f"paths{extension}",
    )
    [route], [paths] = read_geometries(results["OUTPUT"]), read_geometries(results["PATHS"])
    assert [route.coords[0], route.coords[-1]] == endpoints
    assert paths.is_valid
    assert paths.covers(route)
    # The route may touch a wall, so a sample needs a path cell in only one of its four quadrants.
    vertices = np.array(route.coords) * (1, -1)
    samples = np.linspace(vertices[:-1], vertices[1:], 7).reshape(-1, 2)
    offsets = 1e-6 * np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)])
    columns, rows = (samples + offsets[:, None]).astype(int).T
    assert mask[rows, columns].any(axis=1).all()
