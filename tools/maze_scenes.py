"""Variants of AerialMaze, each with one difficulty of real photographs."""

from __future__ import annotations

import numpy as np
from aerial_maze import (
    EXTERIOR,
    HEDGE_COLORS,
    PATH,
    SHADOW_TINT,
    WALL,
    AerialMaze,
    Array,
    Palette,
)

SAND_COLORS = ((214, 202, 186), (176, 150, 120), (168, 166, 164))
FENCE_COLORS = ((70, 52, 40), (48, 44, 42), (96, 70, 48))
STONE_COLORS = ((60, 58, 60), (84, 74, 66), (52, 56, 64))
ASPHALT_COLORS = ((96, 96, 100), (140, 138, 136), (186, 178, 166))


class ThinPathMaze(AerialMaze):
    """Winding paths of 1 to 3 pixels in a crop with visible rows."""

    corridor_width_range = (1.0, 3.0)
    crop_probability = 1.0

    def transform_to_lattice(self, column: Array, row: Array) -> tuple[Array, Array]:
        u, v = super().transform_to_lattice(column, row)
        # Two successive shears are invertible, so that paths never merge.
        u = u + 0.2 * np.sin(2.7 * v + self.distortion_phases[1])
        return u, v + 0.2 * np.sin(2.3 * u + self.distortion_phases[0])

    def _sample_wall_width(self) -> float:
        return float(self.rng.uniform(8, 16))


class GreenPathMaze(AerialMaze):
    """Paths of the same grass as the lawn around the maze."""

    crop_probability = 0.0
    land_cover_probabilities = (0.0, 0.0, 1.0)


class ThinWallMaze(AerialMaze):
    """Fences of 1.5 to 3 pixels between wide corridors."""

    corridor_width_range = (12.0, 36.0)
    crop_probability = 0.0
    land_cover_probabilities = (0.7, 0.3, 0.0)
    path_palette = SAND_COLORS
    max_shadow_length_widths = 0.25
    edge_jitter_cells = 0.003

    def _sample_wall_width(self) -> float:
        return float(self.rng.uniform(1.5, 3))

    def _get_wall_palette(self) -> Palette:
        return FENCE_COLORS


class DottedWallMaze(ThinWallMaze):
    """Rows of separate stones, with gaps of up to about a quarter of a corridor."""

    corridor_width_range = (18.0, 36.0)
    max_shadow_length_widths = 0.08

    def _sample_wall_width(self) -> float:
        return float(self.corridor_width * self.rng.uniform(0.2, 0.3))

    def _get_wall_palette(self) -> Palette:
        return STONE_COLORS

    def _classify_pixels(self, u: Array, v: Array) -> Array:
        classes = super()._classify_pixels(u, v)
        # Each stone is a disk at a node of a finer lattice.
        stones_per_cell = self.rng.integers(3, 5)
        u_offsets, v_offsets = ((axis * stones_per_cell + 0.5) % 1 - 0.5 for axis in (u, v))
        radii = 0.36 + 0.04 * self._generate_noise(self.corridor_width / 6)
        classes[(classes == WALL) & (np.hypot(u_offsets, v_offsets) > radii)] = PATH
        return classes


class SurroundedMaze(AerialMaze):
    """A maze between a forest and a parking lot, whose shadows and aisles resemble corridors."""

    corridor_width_range = (3.0, 16.0)
    margin_cells = 7.0

    def _render_scene(self, classes: Array, row: Array) -> Array:
        scene = super()._render_scene(classes, row)
        column = np.indices(row.shape)[1] + 0.5
        u, v = self.transform_to_lattice(column, row)
        width, height = self.layout.size
        cells_from_maze = np.maximum(np.maximum(-u, u - width), np.maximum(-v, v - height))
        is_background = (classes == EXTERIOR) & (cells_from_maze > 1.5)
        is_forest = is_background & (row < self.row_count * self.rng.uniform(0.4, 0.7))
        scene[is_background] = self._render_parking_lot(column, row)[is_background]
        scene[is_forest] = self._render_forest()[is_forest]
        return scene

    def _render_forest(self) -> Array:
        canopy_height = self._generate_noise(0.4 * self.cell_pitch)
        forest = self._generate_texture(HEDGE_COLORS, 0.2) * (1 + 0.25 * canopy_height[..., None])
        forest[canopy_height < -0.5] *= 0.35 * SHADOW_TINT
        return forest

    def _render_parking_lot(self, column: Array, row: Array) -> Array:
        lot = self._generate_texture(ASPHALT_COLORS, 0.03)
        stall_x, stall_y = column / (1.6 * self.corridor_width), row / (3 * self.corridor_width)
        stall_indices = (stall_y.astype(int), stall_x.astype(int))
        grid_shape = tuple(indices.max() + 1 for indices in stall_indices)
        is_occupied = self.rng.random(grid_shape) < 0.7
        is_occupied[::3] = False  # Every third row is an aisle.
        is_car = is_occupied[stall_indices] & (stall_x % 1 > 0.25) & (stall_y % 1 > 0.15)
        car_colors = self.rng.uniform(20, 220, (*grid_shape, 1)) + self.rng.uniform(
            -20, 35, (*grid_shape, 3)
        )
        lot[is_car] = car_colors[stall_indices][is_car]
        return lot


class ObliqueMaze(AerialMaze):
    """A tilted camera: far corridors are narrower, and walls hide part of the path behind them."""

    corridor_width_range = (7.0, 30.0)

    def transform_to_lattice(self, column: Array, row: Array) -> tuple[Array, Array]:
        """Applies a homography whose scale is 1 at the bottom edge and smaller above it."""
        height_fraction = 1 - row / self.row_count
        scale = 1 - 0.35 * height_fraction
        ground_column = (column - self.column_count / 2) / scale + self.column_count / 2
        return super().transform_to_lattice(
            ground_column, self.row_count * (1 - height_fraction / scale)
        )

    def _classify_pixels(self, u: Array, v: Array) -> Array:
        classes = super()._classify_pixels(u, v)
        wall_mask = classes == WALL
        for row_offset in range(1, round(self.corridor_width * self.rng.uniform(0.1, 0.3))):
            classes[np.roll(wall_mask, -row_offset, 0)] = WALL
        return classes

    def _render_scene(self, classes: Array, row: Array) -> Array:
        """Adds haze that increases with distance."""
        haze = self.rng.uniform(0, 0.3) * (1 - row / self.row_count)[..., None]
        return (1 - haze) * super()._render_scene(classes, row) + haze * np.array([190, 200, 215])


SCENE_CLASSES: dict[str, type[AerialMaze]] = {
    "overhead": AerialMaze,
    "thin_paths": ThinPathMaze,
    "green_paths": GreenPathMaze,
    "thin_walls": ThinWallMaze,
    "dotted_walls": DottedWallMaze,
    "surrounded": SurroundedMaze,
    "oblique": ObliqueMaze,
}
