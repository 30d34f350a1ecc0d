"""Generates synthetic aerial images of hedge and crop mazes, with their ground truth.

A maze is a lattice of cells, carved by randomized depth-first search. The image shows it rotated
and distorted on a lawn, with cast shadows, blur and sensor noise. The output is deterministic in
the seed, so a change to the order of the random draws changes every image.
"""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from osgeo import gdal

gdal.UseExceptions()

Array = Any
Cell = tuple[int, int]
Passage = frozenset[Cell]
Gate = tuple[Cell, Cell]  # A border cell of the maze, and its neighbor outside the maze.
Palette = tuple[tuple[int, int, int], ...]

NEIGHBOR_OFFSETS = ((1, 0), (0, 1), (-1, 0), (0, -1))
EXTERIOR, PATH, WALL = 0, 1, 2
LAND_COVERS = ("lawn", "bare", "grass paths")

HEDGE_COLORS = ((52, 92, 38), (112, 150, 36), (38, 70, 40), (84, 120, 52))
CROP_COLORS = ((92, 140, 62), (120, 160, 84), (70, 118, 66))
LAWN_COLORS = ((118, 156, 78), (140, 160, 92), (96, 140, 66), (168, 164, 112))
GRAVEL_COLORS = ((214, 202, 186), (150, 122, 96), (112, 66, 44), (168, 166, 164), (92, 78, 70))
SHADOW_TINT = np.array([0.86, 0.95, 1.2])


def get_neighbors(cell: Cell) -> list[Cell]:
    return [(cell[0] + dx, cell[1] + dy) for dx, dy in NEIGHBOR_OFFSETS]


@dataclass
class MazeLayout:
    """The maze as a graph: cells are the nodes, and passages, including both gates, the edges."""

    size: tuple[int, int]
    cells: set[Cell]
    passages: set[Passage]
    entrance: Gate
    exit: Gate

    def count_shortest_path_passages(self) -> int:
        """Returns the number of passages between the two gate cells, by breadth-first search."""
        depths, queue = {self.entrance[0]: 0}, deque([self.entrance[0]])
        while queue:
            cell = queue.popleft()
            for neighbor in get_neighbors(cell):
                if neighbor not in depths and frozenset((cell, neighbor)) in self.passages:
                    depths[neighbor] = depths[cell] + 1
                    queue.append(neighbor)
        return depths[self.exit[0]]


def carve_spanning_tree(rng: np.random.Generator, cells: set[Cell]) -> set[Passage]:
    """Connects `cells` by randomized depth-first search from the cell (0, 0)."""
    passages: set[Passage] = set()
    stack, visited = [(0, 0)], {(0, 0)}
    while stack:
        unvisited = [cell for cell in get_neighbors(stack[-1]) if cell in cells - visited]
        if not unvisited:
            stack.pop()
            continue
        cell = unvisited[rng.integers(len(unvisited))]
        passages.add(frozenset((stack[-1], cell)))
        visited.add(cell)
        stack.append(cell)
    return passages


def generate_layout(rng: np.random.Generator, size: tuple[int, int]) -> MazeLayout:
    """Generates a maze of `size` (columns, rows), which may be concave and may have cycles."""
    column_count, row_count = size
    cells = {(x, y) for x in range(column_count) for y in range(row_count)}
    if rng.random() < 0.4:
        notch_x = int(rng.integers(2, column_count - 4))
        cells -= {(x, y) for x in range(notch_x, notch_x + 3) for y in range(row_count // 2)}
    passages = carve_spanning_tree(rng, cells)
    for _ in range(rng.choice([0, 0, 3])):
        cell = sorted(cells)[rng.integers(len(cells))]
        east_neighbor = (cell[0] + 1, cell[1])
        if east_neighbor in cells:
            passages.add(frozenset((cell, east_neighbor)))

    west_y = int(rng.integers(row_count))
    east_y = int(rng.integers(row_count))
    south_x = int(rng.integers(column_count))
    entrance_gate = ((0, west_y), (-1, west_y))
    east_gate = ((column_count - 1, east_y), (column_count, east_y))
    south_gate = ((south_x, row_count - 1), (south_x, row_count))
    exit_gate = (east_gate, south_gate)[rng.integers(2)]
    passages |= {frozenset(entrance_gate), frozenset(exit_gate)}
    return MazeLayout(size, cells, passages, entrance_gate, exit_gate)


def apply_gaussian_blur(band: Array, sigma: float) -> Array:
    """Convolves by FFT, so the boundary condition is periodic. `sigma` is in pixels."""
    y_frequencies = np.fft.fftfreq(band.shape[0])[:, None]
    x_frequencies = np.fft.rfftfreq(band.shape[1])[None, :]
    kernel = np.exp(-2 * (np.pi * sigma) ** 2 * (y_frequencies**2 + x_frequencies**2))
    return np.fft.irfft2(np.fft.rfft2(band) * kernel, band.shape)


class AerialMaze:
    """A rendered maze.

    `image` is 8-bit RGB, and `elevation` is a surface model in meters. `entrance` and `exit` are
    (column, row) positions near the gates, with a user's digitizing error. `corridor_width` and
    `cell_pitch` are in pixels. The subclasses in maze_scenes.py render other kinds of scene.
    """

    corridor_width_range = (3.0, 40.0)
    crop_probability = 0.4
    land_cover_probabilities = (0.65, 0.15, 0.2)  # Of LAND_COVERS.
    path_palette: Palette = GRAVEL_COLORS
    margin_cells = 2.5
    max_shadow_length_widths = 0.9
    edge_jitter_cells = 0.012

    def __init__(
        self, seed: int, corridor_width: float | None = None, size: tuple[int, int] | None = None
    ) -> None:
        self.rng = rng = np.random.default_rng(seed)
        self.corridor_width = corridor_width or float(
            np.exp(rng.uniform(*np.log(self.corridor_width_range)))
        )
        self.is_crop = rng.random() < self.crop_probability
        self.cell_pitch = self.corridor_width + self._sample_wall_width()
        max_size = int(np.clip(900 / self.cell_pitch, 8, 18))
        self.layout = generate_layout(
            rng, size or (int(rng.integers(7, max_size + 1)), int(rng.integers(6, max_size + 1)))
        )
        self.rotation = rng.uniform(-0.6, 0.6) * rng.integers(2)
        self.distortion_amplitude = rng.uniform(0.15, 0.4) * rng.integers(2)
        self.distortion_phases = rng.uniform(0, 2 * np.pi, 2)
        self.jpeg_quality = int(rng.integers(55, 96))
        abs_cos_sin = np.abs([np.cos(self.rotation), np.sin(self.rotation)])
        self.column_count, self.row_count = (
            int((np.dot(self.layout.size, weights) + 2 * self.margin_cells) * self.cell_pitch)
            for weights in (abs_cos_sin, abs_cos_sin[::-1])
        )

        row, column = np.mgrid[: self.row_count, : self.column_count] + 0.5
        u, v = self.transform_to_lattice(column, row)
        classes = self._classify_pixels(u, v)
        self.elevation = 2.0 * (classes == WALL) + 0.05 * self._generate_noise(1)
        self.entrance = self._sample_endpoint(self.layout.entrance, u, v)
        self.exit = self._sample_endpoint(self.layout.exit, u, v)
        scene = self._render_scene(classes, row)
        self._add_tree_shadows(scene, u, v)
        self.image = self._simulate_camera(scene, column)

    def transform_to_lattice(self, column: Array, row: Array) -> tuple[Array, Array]:
        """Maps pixel coordinates to lattice coordinates, where the cell (0, 0) spans 0 to 1."""
        x = (column - self.column_count / 2) / self.cell_pitch
        y = (row - self.row_count / 2) / self.cell_pitch
        u = x * np.cos(self.rotation) + y * np.sin(self.rotation) + self.layout.size[0] / 2
        v = y * np.cos(self.rotation) - x * np.sin(self.rotation) + self.layout.size[1] / 2
        return (
            u + self.distortion_amplitude * np.sin(0.9 * v + self.distortion_phases[0]),
            v + self.distortion_amplitude * np.sin(0.9 * u + self.distortion_phases[1]),
        )

    def is_correct_route(self, route: list[tuple[float, float]]) -> bool:
        """Tests that `route`, in pixels, connects the gates and crosses no wall.

        It may use the two gates and 15% more passages than the shortest path in the layout.
        """
        samples = np.concatenate(
            [
                np.linspace(start, end, int(np.hypot(*np.subtract(start, end)) * 4) + 2)
                for start, end in zip(route, route[1:])
            ]
        )
        u, v = (
            np.floor(axis).astype(int).tolist() for axis in self.transform_to_lattice(*samples.T)
        )
        cells = list(zip(u, v))
        transitions = {frozenset(pair) for pair in zip(cells, cells[1:]) if pair[0] != pair[1]}
        return (
            cells[0] in self.layout.entrance
            and cells[-1] in self.layout.exit
            and transitions <= self.layout.passages
            and len(transitions) <= 1.15 * self.layout.count_shortest_path_passages() + 2
        )

    def write_jpeg(self, path: Path) -> None:
        """Writes `image` without georeferencing."""
        size = (self.column_count, self.row_count)
        dataset = gdal.GetDriverByName("MEM").Create("", *size, 3)
        dataset.WriteRaster(0, 0, *size, self.image.transpose(2, 0, 1).tobytes())
        gdal.Translate(
            str(path), dataset, format="JPEG", creationOptions=[f"QUALITY={self.jpeg_quality}"]
        )

    def _sample_wall_width(self) -> float:
        wall_ratio_range = (1.2, 2.5) if self.is_crop else (0.55, 1.4)
        return float(max(self.corridor_width * self.rng.uniform(*wall_ratio_range), 3))

    def _get_wall_palette(self) -> Palette:
        return CROP_COLORS if self.is_crop else HEDGE_COLORS

    def _generate_noise(self, sigma: float) -> Array:
        """Returns a Gaussian random field of unit variance, smoothed by `sigma` pixels."""
        white_noise = self.rng.standard_normal((self.row_count, self.column_count))
        noise = apply_gaussian_blur(white_noise, sigma)
        return noise / noise.std()

    def _generate_texture(self, palette: Palette, roughness: float) -> Array:
        color = palette[self.rng.integers(len(palette))] * self.rng.uniform(0.93, 1.07, 3)
        fine_noise = roughness * self._generate_noise(max(0.5, self.corridor_width / 16))
        band_weights = np.array([1.4, 0.8, 0.8])
        coarse_noise = 0.05 * self._generate_noise(self.cell_pitch)[..., None] * band_weights
        return color * np.clip(1 + fine_noise[..., None] + coarse_noise, 0.2, 2)

    def _classify_pixels(self, u: Array, v: Array) -> Array:
        """Returns EXTERIOR, PATH or WALL for each pixel, given its lattice coordinates."""
        # Walls and cells alternate in a grid of twice the lattice's resolution, with a margin.
        class_grid = np.full([2 * count + 3 for count in self.layout.size], EXTERIOR)
        for x, y in self.layout.cells:
            class_grid[2 * x + 1 : 2 * x + 4, 2 * y + 1 : 2 * y + 4] = WALL
        for passage in self.layout.passages:
            class_grid[tuple(np.sum(list(passage), axis=0) + 2)] = PATH
        for x, y in self.layout.cells:
            class_grid[2 * x + 2, 2 * y + 2] = PATH
        wall_fraction = 1 - self.corridor_width / self.cell_pitch

        def compute_grid_indices(coordinates: Array, grid_size: int) -> Array:
            jitter = self.edge_jitter_cells * self._generate_noise(
                max(0.7, self.corridor_width / 8)
            )
            shifted = coordinates + wall_fraction / 2 + jitter
            indices = 2 * np.floor(shifted) + 1 + (shifted % 1 > wall_fraction)
            return np.clip(indices, 0, grid_size - 1).astype(int)

        u_indices = compute_grid_indices(u, class_grid.shape[0])
        v_indices = compute_grid_indices(v, class_grid.shape[1])
        return class_grid[u_indices, v_indices]

    def _sample_endpoint(self, gate: Gate, u: Array, v: Array) -> tuple[float, float]:
        """Returns a (column, row) between the centers of the cells of `gate`, with an error."""
        t = self.rng.uniform(0, 0.95)
        x, y = np.average(gate, axis=0, weights=(1 - t, t)) + 0.5
        row, column = np.unravel_index(np.argmin(np.hypot(u - x, v - y)), u.shape)
        error = self.rng.uniform(-0.25, 0.25, 2) * self.corridor_width
        return float(column + 0.5 + error[0]), float(row + 0.5 + error[1])

    def _cast_wall_shadows(self, wall_mask: Array) -> Array:
        angle = self.rng.uniform(0, 2 * np.pi)
        shadow_length = self.corridor_width * self.rng.uniform(0, self.max_shadow_length_widths)
        shadow_mask = np.zeros_like(wall_mask)
        for distance in np.arange(0, shadow_length, 0.7):
            offset = (round(distance * np.sin(angle)), round(distance * np.cos(angle)))
            shadow_mask |= np.roll(wall_mask, offset, (0, 1))
        return shadow_mask & ~wall_mask

    def _render_scene(self, classes: Array, row: Array) -> Array:
        """Returns floating-point RGB: a texture for each class, and the shadows of the walls."""
        rng = self.rng
        lawn = self._generate_texture(LAWN_COLORS, 0.04)
        path = self._generate_texture(self.path_palette, 0.05)
        wall = self._generate_texture(self._get_wall_palette(), rng.uniform(0.1, 0.22))
        land_cover = rng.choice(LAND_COVERS, p=self.land_cover_probabilities)
        if self.is_crop:
            soil_mask = np.sin(2 * np.pi * row / max(2.2, self.corridor_width / 2.5)) > 0.4
            wall += (0.6 * path - wall) * (rng.uniform(0.2, 0.6) * soil_mask)[..., None]
        elif land_cover == "grass paths":
            path, wall = lawn, wall * min(1.0, 0.62 * lawn.mean() / wall.mean())
        scene = np.where((classes != EXTERIOR)[..., None] | (land_cover == "bare"), path, lawn)
        wall_mask = classes == WALL
        scene[self._cast_wall_shadows(wall_mask)] *= rng.uniform(0.2, 0.6) * SHADOW_TINT
        scene[wall_mask] = wall[wall_mask]
        return scene

    def _add_tree_shadows(self, scene: Array, u: Array, v: Array) -> None:
        """Darkens irregular disks of `scene` in place, across both walls and paths."""
        for _ in range(self.rng.choice([0, 0, 1, 3])):
            x, y = self.rng.uniform(0, self.layout.size)
            edge_noise = 0.15 * self._generate_noise(self.corridor_width / 3)
            radius = self.rng.uniform(0.5, 1.5)
            scene[np.hypot(u - x, v - y) + edge_noise < radius] *= 0.45 * SHADOW_TINT

    def _simulate_camera(self, scene: Array, column: Array) -> Array:
        """Applies an exposure gradient, a color cast, blur, noise and 8-bit quantization."""
        rng = self.rng
        exposure = 1 + rng.uniform(-0.3, 0.3) * (column / self.column_count - 0.5)
        image = scene * exposure[..., None] * rng.uniform(0.9, 1.1, 3)
        sigma = rng.uniform(0.4, 0.6 + self.corridor_width / 20)
        image = np.dstack([apply_gaussian_blur(image[..., band], sigma) for band in range(3)])
        image += rng.normal(0, rng.uniform(1, 7), image.shape)
        return np.clip(image, 0, 255).astype(np.uint8)
