"""The outputs of `maze` and `walkable` that make a map: corridors, units, scale and styles."""

import numpy as np
import pytest
import session
from aerial_maze import AerialMaze
from harness import (
    SAMPLE_DIRECTORY,
    build_command,
    list_layer_names,
    read_features,
    run_algorithm,
    run_process,
)
from qgis.core import (
    QgsLayout,
    QgsLayoutItemMap,
    QgsLayoutItemScaleBar,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProject,
    QgsRasterLayer,
    QgsRectangle,
    QgsUnitTypes,
)
from qgis.PyQt.QtCore import QRectF
from rasters import read_raster, write_raster
from shapely.geometry import Point

PIXEL_ENDPOINTS = {"ENTRANCE": "10,-10", "EXIT": "110,-10"}


@pytest.fixture
def two_corridor_mask(tmp_path):
    """A straight corridor with a pinhole, and a separate ring, without georeferencing."""
    mask = np.zeros((90, 120), np.uint8)
    mask[4:16, 4:116] = mask[30:80, 30:80] = 1
    mask[42:68, 42:68] = mask[9, 60] = 0
    return write_raster(tmp_path / "input.tif", mask, transform=None)


@pytest.fixture
def photograph(tmp_path):
    """Returns a generated maze, and its parameters. The JPEG is alone in its directory."""
    maze = AerialMaze(4, corridor_width=8, size=(8, 7))
    image_path = tmp_path / "input" / "maze.jpg"
    image_path.parent.mkdir()
    maze.write_jpeg(image_path)
    pixels = {"ENTRANCE": maze.entrance, "EXIT": maze.exit}
    return maze, {"INPUT": image_path} | {name: f"{x},{-y}" for name, (x, y) in pixels.items()}


def read_legend_range(path):
    session.start_qgis()
    layer = QgsRasterLayer(str(path))
    ramp = layer.renderer().shader().rasterShaderFunction()
    stops = ramp.colorRampItemList()
    assert (ramp.minimumValue(), ramp.maximumValue()) == (stops[0].value, stops[-1].value)
    return stops[0].value, stops[-1].value


def test_corridors_and_network_include_unreachable_ring(two_corridor_mask, output_path):
    results = run_algorithm(
        "maze",
        INPUT=two_corridor_mask,
        **PIXEL_ENDPOINTS,
        CORRIDORS=output_path,
        NETWORK=output_path.with_stem("network"),
    )
    corridor, ring = read_features(results["CORRIDORS"])
    assert (corridor["reachable"], ring["reachable"]) == (True, False)
    assert corridor.geometry.contains(Point(10, -10))
    assert ring["area_px"] == pytest.approx(ring.geometry.area)
    assert ring["area_px"] == pytest.approx(50**2 - 26**2, rel=0.05)
    edges = read_features(results["NETWORK"])
    [ring_edge] = [edge for edge in edges if not edge["reachable"]]
    assert ring_edge.geometry.is_ring
    assert ring.geometry.contains(ring_edge.geometry)
    assert (ring_edge["role"], ring_edge["dist_px"]) == ("loop", None)
    assert (results["LOOPS"], results["JUNCTIONS"]) == (0, 0)


@pytest.mark.parametrize(
    ("parameters", "expected_suffixes"), [({}, {"px"}), ({"PIXEL_SIZE": 0.5}, {"m", "m2"})]
)
def test_field_names_state_the_unit(two_corridor_mask, output_gpkg, parameters, expected_suffixes):
    outputs = dict.fromkeys(["OUTPUT", "PATHS", "NETWORK", "FRAMES", "CORRIDORS"], output_gpkg)
    results = run_algorithm(
        "maze", INPUT=two_corridor_mask, **PIXEL_ENDPOINTS, FRAME_COUNT=2, **outputs, **parameters
    )
    names = {name for output in outputs for name in read_features(results[output])[0].attributes}
    assert {name.split("_")[-1] for name in names} & {"px", "m", "m2"} == expected_suffixes


def test_pixel_size_gives_true_scale_bar_in_project(two_corridor_mask):
    _, processing = session.start_qgis()
    project, context = QgsProject(), QgsProcessingContext()
    context.setProject(project)
    destination = QgsProcessingOutputLayerDefinition("TEMPORARY_OUTPUT", project)
    parameters = {"INPUT": str(two_corridor_mask), "PIXEL_SIZE": 0.25, "OUTPUT": destination}
    results = processing.run(
        "wayfield:maze", parameters | PIXEL_ENDPOINTS, context=context, is_child_algorithm=True
    )
    route = QgsProcessingUtils.mapLayerFromString(results["OUTPUT"], context)
    details = context.layerToLoadOnCompletionDetails(results["OUTPUT"])
    details.postProcessor().postProcessLayer(route, context, QgsProcessingFeedback())
    # The coordinates are pixels, so that the route overlays the image.
    assert route.extent().width() == pytest.approx(100)

    layout = QgsLayout(project)
    map_item, scale_bar = QgsLayoutItemMap(layout), QgsLayoutItemScaleBar(layout)
    layout.addLayoutItem(map_item)
    layout.addLayoutItem(scale_bar)
    map_item.attemptSetSceneRect(QRectF(0, 0, 120, 90))
    map_item.setExtent(QgsRectangle(0, -90, 120, 0))
    scale_bar.setLinkedMap(map_item)
    scale_bar.setUnits(QgsUnitTypes.DistanceMeters)
    bar_widths_mm = []
    for segment_count in (2, 3):
        scale_bar.setUnitsPerSegment(5)
        scale_bar.setNumberOfSegments(segment_count)
        bar_widths_mm.append(scale_bar.minimumSize().width())
    # A segment of 5 m is 20 pixels, and the map has one pixel per millimeter.
    assert bar_widths_mm[1] - bar_widths_mm[0] == pytest.approx(20, abs=0.1)


@pytest.mark.parametrize(("parameters", "pixel_size"), [({}, 0.25), ({"PIXEL_SIZE": 2}, 2)])
def test_mask_keeps_pixel_size_and_pixel_coordinates(
    two_corridor_mask, tmp_path, parameters, pixel_size
):
    mask_path = tmp_path / "mask.tif"
    run_algorithm("walkable", INPUT=two_corridor_mask, PIXEL_SIZE=0.25, OUTPUT=mask_path)
    results = run_algorithm("maze", INPUT=mask_path, **PIXEL_ENDPOINTS, **parameters)
    assert results["LENGTH"] == pytest.approx(100 * pixel_size, rel=1e-3)


def test_photograph_has_default_doubts_and_no_sidecar(photograph, output_gpkg):
    _, parameters = photograph
    process = run_process(build_command("maze", **parameters, OUTPUT=output_gpkg))
    assert process.returncode == 0, process.stderr
    assert list_layer_names(output_gpkg) == {"maze_route", "maze_doubts"}
    assert list(parameters["INPUT"].parent.iterdir()) == [parameters["INPUT"]]


def test_walkable_probability_and_corridors_match_generated_walls(photograph, tmp_path):
    maze, parameters = photograph
    results = run_algorithm(
        "walkable",
        **parameters,
        OUTPUT=tmp_path / "mask.tif",
        PROBABILITY=tmp_path / "probability.tif",
        CORRIDORS=tmp_path / "corridors.gpkg",
    )
    mask, probabilities = read_raster(results["OUTPUT"]), read_raster(results["PROBABILITY"])
    assert 0 <= probabilities.min() <= probabilities.max() <= 1
    assert probabilities[maze.elevation > 1].mean() < 0.3
    assert probabilities[mask == 1].mean() > 0.7
    corridors = read_features(results["CORRIDORS"])
    reachable_area = sum(corridor.geometry.area for corridor in corridors if corridor["reachable"])
    assert reachable_area == pytest.approx(mask.sum(), rel=0.1)


def test_raster_reopens_with_true_range_unless_user_edited_its_style(two_corridor_mask, tmp_path):
    distance_path, style_path = tmp_path / "distance.tif", tmp_path / "distance.qml"
    parameters = {"INPUT": two_corridor_mask, "ENTRANCE": "10,-10", "DISTANCE": distance_path}
    for pixel_size in (1, 0.001):
        run_algorithm("maze", **parameters, PIXEL_SIZE=pixel_size)
        distances = read_raster(distance_path)
        expected_range = (np.nanmin(distances), np.nanmax(distances))
        assert read_legend_range(distance_path) == pytest.approx(expected_range)
    edited_style = style_path.read_text().replace("#fde725", "#ffffff")
    style_path.write_text(edited_style)
    run_algorithm("maze", **parameters)
    assert style_path.read_text() == edited_style


def test_raster_style_is_omitted_if_it_would_apply_to_input(tmp_path):
    image_path = tmp_path / "maze.asc"
    image_path.write_bytes((SAMPLE_DIRECTORY / "maze.asc").read_bytes())
    run_algorithm("walkable", INPUT=image_path, OUTPUT=tmp_path / "maze.tif")
    assert {path.name for path in tmp_path.iterdir()} == {"maze.asc", "maze.tif"}
