"""Points quantized to an integer grid, and packed side by side into big integers.

A big integer can be read as a vector of fixed-width *lanes*, one for each point:

>>> column = pack_lanes([1, 2, 3])
>>> list((column * 10 + pack_lanes([5, 5, 5])).to_bytes(9, "little"))
[15, 0, 0, 25, 0, 0, 35, 0, 0]

One multiplication and one addition computed all three lanes, in C. An intermediate value may be
negative or overflow into the next lane. Only the final values have to fit.
"""

import struct
from array import array
from collections.abc import Callable, Sequence
from itertools import batched, compress
from math import ceil, floor, hypot, sqrt
from operator import mul, sub
from typing import NamedTuple

from ...metrics import Point
from ..index import sample_points
from ..kernels import MinkowskiKernel

# Maps a distance to the largest lane value that a point within that distance can have.
type Cutoff = Callable[[float], float]

LANE_BYTES = 3  # 2 are too coarse for clustered data, and 4 are slower
SIGN_BIT = 1 << (8 * LANE_BYTES - 1)
MAX_LANE_VALUE = 2 * SIGN_BIT - 1
MAX_GRID_DISTANCE = sqrt(MAX_LANE_VALUE)
BLOCK_ROWS = 4096  # integers of this many lanes stay in the CPU cache

SAMPLE_SIZE = 400
INLIER_PERCENTILE = 99
INLIER_MARGIN = 1.3  # on the radius of that percentile
SAMPLE_MARGIN = 1.1  # on a sample's largest radius, for the points that it missed
QUERY_MARGIN = 1.1  # a query within this many radii of the center needs no rescaling
MIN_RADIUS = 1e-90


def repeat_lane(value: int, lane_count: int) -> int:
    """Return the integer that has `value` in each of its lanes."""
    return int.from_bytes(value.to_bytes(LANE_BYTES, "little") * lane_count, "little")


def pack_lanes(values: Sequence[int]) -> int:
    """Return the sum of values[i] * 256^(LANE_BYTES * i). Values may be negative."""
    buffer = bytearray(struct.pack(f"<{len(values)}i", *values))
    del buffer[LANE_BYTES::4]  # the high byte of each 32-bit value
    sign_bits = repeat_lane(SIGN_BIT, len(values))
    return (int.from_bytes(buffer, "little") ^ sign_bits) - sign_bits  # sign extension


def find_inlier_ball(points: Sequence[Point], kernel: MinkowskiKernel) -> tuple[list[float], float]:
    """Return the points' median, and a radius around it that excludes only outliers.

    A grid that covered one extreme outlier would be too coarse for the other points.
    """
    sample = sample_points(points, SAMPLE_SIZE)
    center, offsets = [], []
    for column, factor in zip(zip(*map(kernel.get_numbers, sample)), kernel.numeric_factors):
        median = sorted(column)[len(column) // 2]
        center.append(median)
        offsets.append([(value - median) * factor for value in column])
    radii = sorted(map(hypot, *offsets))
    inlier_radius = radii[len(radii) * INLIER_PERCENTILE // 100 - 1] or radii[-1]
    max_radius = radii[-1] if len(sample) == len(points) else SAMPLE_MARGIN * radii[-1]
    return center, max(min(max_radius, INLIER_MARGIN * inlier_radius), MIN_RADIUS)


class Block(NamedTuple):
    """Up to BLOCK_ROWS grid points x, packed."""

    byte_count: int
    ones: int  # 1 in every lane
    squared_norms: int  # |x|^2
    columns: list[int]  # -2 x, for each feature


class Grid:
    """The points of `rows`, packed in that order. Outliers get no lane.

    Attributes:
        lane_rows: The row index of each lane.
        scale: Grid steps for each unit of distance.
        radius: The largest norm of a packed point, in grid steps.
        max_error: How far quantization moves a point from the center of its cell, in grid steps.
    """

    def __init__(
        self, points: Sequence[Point], kernel: MinkowskiKernel, rows: Sequence[int]
    ) -> None:
        self.center, radius = find_inlier_ball(points, kernel)
        self.max_error = sqrt(len(self.center)) / 2
        self.scale = (MAX_GRID_DISTANCE - 4 * self.max_error) / ((1 + QUERY_MARGIN) * radius)
        self.radius = radius * self.scale + 2 * self.max_error + 1e-6
        self.feature_scales = [factor * self.scale for factor in kernel.numeric_factors]
        self.get_numbers = kernel.get_numbers
        self.lane_rows = array("I")
        self.blocks: list[Block] = []
        for block_rows in batched(rows, BLOCK_ROWS, strict=False):
            self._append_block(block_rows, [points[row] for row in block_rows])

    def _append_block(self, rows: Sequence[int], points: Sequence[Point]) -> None:
        numeric_columns = self.get_numbers(list(zip(*points)))
        columns = []
        for column, center, scale in zip(numeric_columns, self.center, self.feature_scales):
            columns.append([floor((value - center) * scale) for value in column])
        norms = list(map(hypot, *columns))
        is_inlier = [norm <= self.radius for norm in norms]
        squared_norms = [round(norm * norm) for norm in compress(norms, is_inlier)]
        self.lane_rows.extend(compress(rows, is_inlier))
        block = Block(
            byte_count=LANE_BYTES * len(squared_norms),
            ones=repeat_lane(1, len(squared_norms)),
            squared_norms=pack_lanes(squared_norms),
            columns=[-2 * pack_lanes(list(compress(column, is_inlier))) for column in columns],
        )
        self.blocks.append(block)

    def estimate_distances(self, query: Point) -> tuple[bytes, Cutoff]:
        """Return the lanes, which increase with the distance from the query, and their cutoff.

        With z the quantized query, a lane holds |x - z|^2 = |x|^2 - 2 x.z + |z|^2.
        """
        offsets = map(sub, self.get_numbers(query), self.center)
        z = list(map(floor, map(mul, offsets, self.feature_scales)))
        norm = hypot(*z)
        if norm + self.radius < MAX_GRID_DISTANCE:
            return self._compute_lanes(z, round(norm * norm), shift=0), self._compute_cutoff
        return self._estimate_distant_query(z, norm)

    def _compute_cutoff(self, distance: float) -> float:
        steps = distance * self.scale + 2 * self.max_error
        return steps * steps + 1

    def _estimate_distant_query(self, z: list[int], norm: float) -> tuple[bytes, Cutoff]:
        """Avoid overflow: omit |z|^2, which all lanes share, and halve the rest until it fits."""
        radius, error = self.radius, self.max_error
        shift, fraction = 0, 1.0
        while radius * (radius * fraction + 4 * (norm * fraction + error)) + 2 > MAX_LANE_VALUE:
            shift += 1
            fraction /= 2
        constant = ceil(2 * radius * (norm * fraction + error))  # so that no lane is negative

        def compute_cutoff(distance: float) -> float:
            steps = distance * self.scale + 2 * error
            return (steps - norm) * ((steps + norm) * fraction) + constant + 2 * error * radius + 1

        scaled_z = [round(value * fraction) for value in z]
        return self._compute_lanes(scaled_z, constant, shift), compute_cutoff

    def _compute_lanes(self, z: list[int], constant: int, shift: int) -> bytes:
        """Return (|x|^2 >> shift) - 2 x.z + constant for every x, as little-endian lanes."""
        chunks = []
        for byte_count, ones, squared_norms, columns in self.blocks:
            if shift:
                squared_norms = (squared_norms >> shift) & (ones * (MAX_LANE_VALUE >> shift))
            lanes = sum(map(mul, columns, z), squared_norms + ones * constant)
            chunks.append(lanes.to_bytes(byte_count, "little"))
        return b"".join(chunks)
