"""Renders the output of a page's example commands, for pages without a dedicated figure."""

from __future__ import annotations

from pathlib import Path

from manual import run_page_examples
from map_rendering import FIGURE_DIRECTORY, load_vector_layer, render_map
from qgis_runner import REPOSITORY_ROOT, SAMPLE_DIRECTORY

FIGURE_HEIGHT_PX = 380

# Page name: the layers of plan.gpkg, top first, and a filter for the background parcels, if any.
PAGE_LAYERS = {
    "enclose": (["enclosures"], "name != ''"),
    "divide": (["centres", "plots"], ""),
    "mesh": (["triangles"], ""),
    "cliptogrid": (["pieces"], ""),
    "locate": (["located"], "name = 'pasture'"),
    "surveyplan": (["points", "tour", "tiles"], ""),
    "estimate": (["estimates"], ""),
    "importpoints": (["imported_points"], "name = 'pasture'"),
    "importperimeter": (["perimeter"], ""),
    "importlandxml": (["parcels"], ""),
    "sitegrid": (["residuals", "moved"], "name = 'orchard'"),
}


def render_figures(temporary_directory: Path) -> None:
    for page_name, (layer_names, parcel_filter) in PAGE_LAYERS.items():
        working_directory = temporary_directory / page_name
        working_directory.mkdir()
        run_page_examples(REPOSITORY_ROOT / f"docs/{page_name}.md", working_directory)
        geopackage = working_directory / "plan.gpkg"
        layers = [load_vector_layer(f"{geopackage}|layername={name}") for name in layer_names]
        if parcel_filter:
            parcels_uri = f"{SAMPLE_DIRECTORY}/parcels.geojson|subset={parcel_filter}"
            layers.append(load_vector_layer(parcels_uri, "parcels"))
        extent = layers[0].extent()
        for layer in layers:
            extent.combineExtentWith(layer.extent())
        extent.grow(0.08 * extent.height())
        width_px = round(FIGURE_HEIGHT_PX * extent.width() / extent.height())
        render_map(FIGURE_DIRECTORY / f"{page_name}.png", layers, extent, width_px=width_px)
