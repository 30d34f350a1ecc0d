"""The minimal parameters with which each algorithm runs on the sample site."""

from harness import SAMPLE_DIRECTORY

PARCELS = f"{SAMPLE_DIRECTORY}/parcels.geojson"
TREES = f"{SAMPLE_DIRECTORY}/obstacles.geojson|geometrytype=Point"
MAZE_ENDPOINTS = {"ENTRANCE": "412271,5623095 [EPSG:25832]", "EXIT": "412373,5623161 [EPSG:25832]"}

SAMPLE_PARAMETERS = {
    "enclose": {"INPUT": PARCELS},
    "scatter": {"INPUT": PARCELS},
    "voronoi": {"INPUT": TREES, "PARCELS": PARCELS},
    "wander": {"INPUT": PARCELS},
    "divide": {"INPUT": PARCELS, "COUNT": 3},
    "mesh": {"INPUT": TREES, "PARCELS": PARCELS},
    "cutfill": {"INPUT": f"{SAMPLE_DIRECTORY}/earthworks/design.geojson", "LEVEL": 86.5},
    "cliptogrid": {"INPUT": PARCELS, "WIDTH": 50},
    "locate": {"INPUT": TREES, "PARCELS": PARCELS},
    "route": {"INPUT": PARCELS, "STOPS": TREES},
    "mow": {"INPUT": PARCELS, "WIDTH": 3},
    "maze": {"INPUT": f"{SAMPLE_DIRECTORY}/maze.asc", **MAZE_ENDPOINTS},
    "walkable": {"INPUT": f"{SAMPLE_DIRECTORY}/maze.asc"},
    "surveyplan": {"INPUT": PARCELS},
    "estimate": {
        "INPUT": f"{SAMPLE_DIRECTORY}/soil_points.geojson",
        "PARCELS": PARCELS,
        "RESULTS": f"{SAMPLE_DIRECTORY}/soil_results.csv",
    },
    "importpoints": {
        "INPUT": f"{SAMPLE_DIRECTORY}/shots.csv",
        "COLUMNS": "PNEZD",
        "ASSUME_CRS": "EPSG:25832",
    },
    "importperimeter": {"INPUT": f"{SAMPLE_DIRECTORY}/corners.csv"},
    "importlandxml": {"INPUT": f"{SAMPLE_DIRECTORY}/lots.xml"},
    "export": {"INPUT": TREES, "FORMAT": "pnezd"},
    "sitegrid": {
        "INPUT": PARCELS,
        "CONTROL": f"{SAMPLE_DIRECTORY}/control.csv",
        "INVERSE": True,
        "ASSUME_CRS": "EPSG:25832",
    },
}
