"""Renders docs/pictures/wander.png, mow.png, mow_turns.png and route.png."""

from __future__ import annotations

import json
from pathlib import Path

from map_rendering import FIGURE_DIRECTORY, load_vector_layer, render_map
from qgis.core import QgsRectangle
from qgis_runner import SAMPLE_DIRECTORY, run_algorithm

MOVEMENT_MODELS = ["waypoint", "roam", "correlated", "bounce"]

# Two squares connected by a Z-shaped corridor.
DUMBBELL_RING = [
    *[(0, 0), (40, 0), (40, 7), (54, 7), (54, 25), (60, 25), (60, 0), (100, 0)],
    *[(100, 40), (60, 40), (60, 33), (46, 33), (46, 15), (40, 15), (40, 40), (0, 40), (0, 0)],
]

L_SHAPED_RING = [(0, 0), (190, 0), (190, 44), (48, 44), (48, 170), (0, 170), (0, 0)]


def render_movement_models(temporary_directory: Path) -> None:
    route_layers, parcel_layers, captions = [], [], []
    for panel_index, model in enumerate(MOVEMENT_MODELS):
        x, y = 1000 + 108 * (panel_index % 2), 1000 - 52 * (panel_index // 2)
        parcel_path = temporary_directory / f"{model}.geojson"
        geopackage = temporary_directory / f"{model}.gpkg"
        ring = [(x + dx, y + dy) for dx, dy in DUMBBELL_RING]
        parcel_path.write_text(json.dumps({"type": "Polygon", "coordinates": [ring]}))
        run_algorithm(
            "wander",
            INPUT=parcel_path,
            SITE_GRID=True,
            MODEL=model,
            START=f"{x + 20},{y + 20}",
            DISTANCE=3000,
            CLEARANCE=0.5,
            OUTPUT=geopackage,
        )
        route_layers.append(load_vector_layer(f"{geopackage}|layername=routes"))
        parcel_layers.append(load_vector_layer(parcel_path, "parcels"))
        parcel_layers[-1].setCrs(route_layers[-1].crs())
        captions.append((x + 50.0, y + 44.0, model))
    layers, extent = route_layers + parcel_layers, QgsRectangle(997, 945, 1211, 1049)
    render_map(FIGURE_DIRECTORY / "wander.png", layers, extent, captions, width_px=900)


def render_mow_and_route(temporary_directory: Path) -> None:
    pasture_uri = f"{SAMPLE_DIRECTORY}/parcels.geojson|subset=name = 'pasture'"
    geopackage = temporary_directory / "plan.gpkg"
    obstacle_uris = {
        style_name: f"{SAMPLE_DIRECTORY}/obstacles.geojson|geometrytype={geometry_type}"
        for style_name, geometry_type in {"trees": "Point", "buildings": "Polygon"}.items()
    }
    common_parameters = {
        "INPUT": pasture_uri,
        "OBSTACLES": list(obstacle_uris.values()),
        "CLEARANCE": 2,
        "OUTPUT": geopackage,
    }
    run_algorithm("mow", **common_parameters, WIDTH=4, LAPS=2, MISSED=geopackage)
    run_algorithm("scatter", **common_parameters, COUNT=40)
    stops_uri = f"{geopackage}|layername=points"
    run_algorithm("route", **common_parameters, STOPS=stops_uri, CLOSED=True, ORDERED=geopackage)

    background = [load_vector_layer(uri, style_name) for style_name, uri in obstacle_uris.items()]
    background.append(load_vector_layer(pasture_uri, "parcels"))
    extent = background[-1].extent().buffered(6)
    for algorithm, names in {"mow": ["mowing", "missed"], "route": ["stops", "tour"]}.items():
        layers = [load_vector_layer(f"{geopackage}|layername={name}") for name in names]
        render_map(FIGURE_DIRECTORY / f"{algorithm}.png", layers + background, extent, width_px=520)


def render_mow_turns(temporary_directory: Path) -> None:
    parcel_path = temporary_directory / "field.geojson"
    geopackage = temporary_directory / "turns.gpkg"
    ring = [(1000 + x, 1000 + y) for x, y in L_SHAPED_RING]
    parcel_path.write_text(json.dumps({"type": "Polygon", "coordinates": [ring]}))
    run_algorithm(
        "mow",
        INPUT=parcel_path,
        SITE_GRID=True,
        WIDTH=4,
        TURN_RADIUS=5,
        OUTPUT=geopackage,
        MISSED=geopackage,
    )
    layers = [load_vector_layer(f"{geopackage}|layername={name}") for name in ("mowing", "missed")]
    layers.append(load_vector_layer(parcel_path, "parcels"))
    layers[-1].setCrs(layers[0].crs())
    extent = layers[-1].extent().buffered(4)
    render_map(FIGURE_DIRECTORY / "mow_turns.png", layers, extent, width_px=760)


def render_figures(temporary_directory: Path) -> None:
    render_movement_models(temporary_directory)
    render_mow_and_route(temporary_directory)
    render_mow_turns(temporary_directory)
