"""Detects rows in time order, whose nearest neighbors are the adjacent rows."""

from collections.abc import Iterable
from itertools import chain, repeat
from math import dist
from operator import le
from random import Random

from ...metrics import Point
from ...records import Dataset
from ..standardization import encode_rows
from .evidence import exceeds_true_fraction

ORDER_WINDOW_SIZE = 1000
ORDER_PROBE_COUNT = 200
MIN_DISTINCT_ROWS = 30  # fewer may be near their adjacent rows by chance
MAX_ADJACENT_OFFSET = 2
MAX_ADJACENT_FRACTION = 0.6  # hourly data has 0.9, sorted classes up to 0.5, shuffled rows 0.01


def is_time_ordered(dataset: Dataset) -> bool:
    """Return True if most rows' nearest neighbor, ignoring duplicates, is within two rows."""
    start = max(0, len(dataset) - ORDER_WINDOW_SIZE) // 2
    points = encode_rows([column[start : start + ORDER_WINDOW_SIZE] for column in dataset.columns])
    if len(set(points)) < MIN_DISTINCT_ROWS:
        return False
    shuffled = Random(0).sample(range(len(points)), len(points))

    def has_adjacent_neighbor(index: int) -> bool:
        def measure(others: Iterable[Point]) -> Iterable[float]:
            return filter(None, map(dist, repeat(points[index]), others))

        first, end = max(0, index - MAX_ADJACENT_OFFSET), index + MAX_ADJACENT_OFFSET + 1
        nearest = min(measure(points[first:end]), default=0)
        # A nearer row is most likely close in the table too, so scan outward.
        others = chain(points[end:], reversed(points[:first]))
        return nearest > 0 and not any(map(le, measure(others), repeat(nearest)))

    probe_count = min(ORDER_PROBE_COUNT, len(points))
    return exceeds_true_fraction(
        map(has_adjacent_neighbor, shuffled), probe_count, MAX_ADJACENT_FRACTION
    )
