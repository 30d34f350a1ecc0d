"""`maze` and `walkable` on synthetic and real photographs."""

import json

import numpy as np
import pytest
from aerial_maze import AerialMaze
from harness import (
    DATA_DIRECTORY,
    assert_contains,
    read_features,
    read_geometries,
    requires_shared_data,
    run_algorithm,
    run_expecting_error,
    write_layer,
)
from rasters import DEFAULT_GEOTRANSFORM, format_pixel_as_point, read_raster, write_raster
from shapely.geometry import LineString, Point, box

PIXEL_GEOTRANSFORM = (0, 1, 0, 0, 0, -1)

# The entrance, points on the correct route, and the exit, as (column, row). All are model-labelled.
PHOTOGRAPH_WAYPOINTS = {
    "hedge_square.jpg": [(1071, 2694), (700, 1300), (1200, 480), (1938, 1470)],
    "hedge_laurel.jpg": [(150, 2300), (1400, 2600), (3000, 1480), (1660, 1500), (1980, 1400)],
    "corn_2023_lowres.png": [(307, 33), (230, 107), (190, 107), (104, 125), (43, 178)],
    "paper_photo.jpg": [(1770, 560), (1080, 1400), (1500, 2900), (2020, 1380)],
}


@pytest.fixture(scope="module")
def maze():
    return AerialMaze(4, corridor_width=6, size=(8, 7))


@pytest.fixture
def maze_jpeg(tmp_path, maze):
    path = tmp_path / "maze.jpg"
    maze.write_jpeg(path)
    return path


def solve_maze(
    output_directory, raster, entrance, exit_pixel, transform=PIXEL_GEOTRANSFORM, **parameters
):
    """Returns the route's vertices as (column, row), and the results."""
    geopackage = output_directory / "maze.gpkg"
    results = run_algorithm(
        "maze",
        INPUT=raster,
        ENTRANCE=format_pixel_as_point(*entrance, transform),
        EXIT=format_pixel_as_point(*exit_pixel, transform),
        OUTPUT=geopackage,
        DOUBTS=geopackage,
        **parameters,
    )
    assert len(read_features(results["DOUBTS"])) == results["DOUBT_COUNT"]
    vertices = read_geometries(results["OUTPUT"])[0].coords
    return [(x - transform[0], transform[3] - y) for x, y in vertices], results


def create_16_bit_image_with_black_corners(maze):
    row, column = np.indices(maze.elevation.shape)
    valid_mask = np.minimum(row + column, row[::-1] + column[:, ::-1]) > 50
    return (maze.image * valid_mask[..., None]).astype(np.uint16) * 40


def create_image_with_only_infrared_contrast(maze):
    """GDAL tags the fourth band of an 8-bit image as alpha."""
    constant_rgb = np.full_like(maze.image, 100)
    return np.dstack([constant_rgb, (120 + 50 * maze.elevation).astype(np.uint8)])


def create_surface_model(maze):
    return (310 + maze.elevation).astype(np.float32)


def create_horizontal_marks(center_column):
    """Returns two lines of 21 pixels, in rows 70 and 90, to the left of `center_column`."""
    return [
        LineString([(center_column - 30.5, -y), (center_column - 9.5, -y)]) for y in (70.5, 90.5)
    ]


@pytest.mark.parametrize("seed", range(4))
def test_maze_solves_synthetic_photograph(tmp_path, seed):
    maze = AerialMaze(seed, corridor_width=4 + 2 * seed)
    maze.write_jpeg(tmp_path / "maze.jpg")
    route, results = solve_maze(tmp_path, tmp_path / "maze.jpg", maze.entrance, maze.exit)
    if maze.corridor_width >= 5:
        assert maze.is_correct_route(route)
    elif not maze.is_correct_route(route):
        # JPEG chroma subsampling can erase a thin hedge. The route must then be flagged.
        assert results["DOUBT_COUNT"] > 0


@pytest.mark.parametrize(
    "create_values",
    [
        create_16_bit_image_with_black_corners,
        create_image_with_only_infrared_contrast,
        create_surface_model,
    ],
)
def test_maze_solves_other_raster_types(tmp_path, maze, create_values):
    raster = write_raster(tmp_path / "maze.tif", create_values(maze))
    route, _ = solve_maze(tmp_path, raster, maze.entrance, maze.exit, DEFAULT_GEOTRANSFORM)
    assert maze.is_correct_route(route)


def test_walkable_without_endpoints_gives_solvable_mask(tmp_path, maze, maze_jpeg):
    mask_path = run_algorithm("walkable", INPUT=maze_jpeg, OUTPUT=tmp_path / "mask.tif")["OUTPUT"]
    mask = read_raster(mask_path)
    assert mask.shape == maze.elevation.shape
    assert set(mask.flat) == {0, 1}
    # Blur makes the edge pixels of walls ambiguous.
    misclassified_wall_fraction = mask[maze.elevation > 1].mean()
    assert misclassified_wall_fraction < 0.1
    route, _ = solve_maze(tmp_path, mask_path, maze.entrance, maze.exit)
    assert maze.is_correct_route(route)


def test_walkable_outline_and_marks_override_classification(tmp_path, maze, maze_jpeg):
    center_column = maze.column_count // 2
    left_half = box(0, -maze.row_count, center_column, 0)
    marks = create_horizontal_marks(center_column)
    results = run_algorithm(
        "walkable",
        INPUT=maze_jpeg,
        OUTLINE=write_layer(tmp_path / "outline.shp", [left_half], None),
        MARKS=write_layer(tmp_path / "marks.geojson", marks, None, kind=["Path", "wall"]),
        OUTPUT=tmp_path / "mask.tif",
    )
    mask = read_raster(results["OUTPUT"])
    marked_columns = slice(center_column - 30, center_column - 10)
    assert not mask[:, center_column + 1 :].any()
    assert mask[70, marked_columns].all()
    assert not mask[90, marked_columns].any()


def test_walkable_rejects_mark_that_is_neither_path_nor_wall(tmp_path, maze, maze_jpeg):
    lines = create_horizontal_marks(maze.column_count // 2)
    marks = write_layer(tmp_path / "marks.shp", lines, None, kind=["path", "tree"])
    error_message = run_expecting_error(
        "walkable", INPUT=maze_jpeg, MARKS=marks, OUTPUT=tmp_path / "mask.tif"
    )
    assert "MARKS" in error_message
    assert "feature 1" in error_message.lower()


def test_walkable_rejects_truncated_jpeg(tmp_path, maze_jpeg):
    maze_jpeg.write_bytes(maze_jpeg.read_bytes()[: maze_jpeg.stat().st_size // 2])
    error_message = run_expecting_error("walkable", INPUT=maze_jpeg, OUTPUT=tmp_path / "mask.tif")
    assert_contains(error_message, "INPUT", "read")


@requires_shared_data
@pytest.mark.parametrize("file_name", PHOTOGRAPH_WAYPOINTS)
def test_maze_route_in_real_photograph_passes_labelled_waypoints(tmp_path, file_name):
    entrance, *waypoints, exit_pixel = PHOTOGRAPH_WAYPOINTS[file_name]
    vertices, _ = solve_maze(tmp_path, DATA_DIRECTORY / "mazes" / file_name, entrance, exit_pixel)
    route = LineString(vertices)
    # The labels are approximate, so the tolerance scales with the size of the maze.
    assert max(route.distance(Point(waypoint)) for waypoint in waypoints) < 0.02 * route.length


@requires_shared_data
@pytest.mark.parametrize("name", ["corn_four_fields", "fence_rotorua", "stone_beach"])
def test_maze_follows_labelled_route_along_thin_paths_or_thin_walls(tmp_path, name):
    label = json.loads((DATA_DIRECTORY / "mazes/labels.json").read_text())[name]
    photograph = DATA_DIRECTORY / "mazes" / label["file"]
    vertices, results = solve_maze(tmp_path, photograph, label["entrance"], label["exit"])
    # The computed route is taut, and the label follows the centerline to within a few pixels.
    corridor = LineString(label["route"]).buffer(1.5 * label["corridor_px"] + 3)
    assert corridor.contains(LineString(vertices))
    assert results["DOUBT_COUNT"] <= 3


@requires_shared_data
def test_maze_in_patchy_crop_takes_faint_link_and_flags_route(tmp_path):
    photograph = DATA_DIRECTORY / "mazes/corn_2025.jpg"
    vertices, results = solve_maze(tmp_path, photograph, (3035, 270), (150, 1732))
    waypoints = [(2000, 970), (790, 1010), (520, 1390)]
    assert max(LineString(vertices).distance(Point(waypoint)) for waypoint in waypoints) < 70
    assert 1 <= results["DOUBT_COUNT"] <= 3


def test_maze_asks_for_marks_if_image_shows_no_paths(tmp_path):
    gradient = np.tile(np.arange(200, dtype=np.uint8), (200, 1))
    error_message = run_expecting_error(
        "maze",
        INPUT=write_raster(tmp_path / "gradient.tif", gradient),
        ENTRANCE=format_pixel_as_point(20, 30, DEFAULT_GEOTRANSFORM),
        EXIT=format_pixel_as_point(170, 160, DEFAULT_GEOTRANSFORM),
        OUTPUT=tmp_path / "maze.gpkg",
    )
    assert_contains(error_message, "INPUT", "MARKS")


@requires_shared_data
def test_maze_route_on_printed_page_crosses_no_dark_pixel(tmp_path):
    page = DATA_DIRECTORY / "mazes/printed_page.jpg"
    route, results = solve_maze(tmp_path, page, (37, 250), (540, 595))
    columns, rows = np.linspace(route[:-1], route[1:], 400).reshape(-1, 2).T
    red_band = read_raster(page)
    # The route may touch a line, so a sample needs a light pixel in only one of its four quadrants.
    quadrant_values = [
        red_band[(rows + dy).astype(int), (columns + dx).astype(int)]
        for dx in (-0.01, 0.01)
        for dy in (-0.01, 0.01)
    ]
    assert np.max(quadrant_values, axis=0).min() > 128
    assert results["DOUBT_COUNT"] == 0
