"""Tests whether a distance function is a metric, by searching for violations of four axioms.

    non-negativity   d(x, y) >= 0
    identity         d(x, y) = 0 exactly when x = y
    symmetry         d(x, y) = d(y, x)
    triangle         d(x, z) <= d(x, y) + d(y, z)

Three points on a line meet the triangle inequality with equality, so it is tested up to
rounding error. Finding no violation proves nothing about points that were not tested.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, islice, product
from math import isclose
from operator import add
from typing import Any, NamedTuple

from .model.registry import is_built_in, resolve_metric
from .search.heap import MIN_DISTANCE, TOLERANCE, compute_tie_limit

type DistanceMatrix = Sequence[Sequence[float]]  # d[x][y], by the points' indices
type Violation = tuple[tuple[int, ...], str]  # the points' indices, and the distances as text


class Counterexample(NamedTuple):
    axiom: str
    points: tuple[Any, ...]
    detail: str

    def __str__(self) -> str:
        points = ", ".join(f"{name} = {point!r}" for name, point in zip("xyz", self.points))
        return f"{self.axiom} fails for {points}: {self.detail}"


def find_negative_distances(d: DistanceMatrix) -> Iterator[Violation]:
    for x, y in product(range(len(d)), repeat=2):
        if not d[x][y] >= 0:  # this form catches NaN too
            yield (x, y), f"d(x, y) = {d[x][y]:g}"


def find_identity_violations(d: DistanceMatrix, points: Sequence[Any]) -> Iterator[Violation]:
    for x, y in product(range(len(d)), repeat=2):
        is_zero = abs(d[x][y]) <= MIN_DISTANCE
        are_equal = x == y or points[x] == points[y]
        if is_zero != are_equal:
            yield (x, y), f"d(x, y) = {d[x][y]:g}"


def find_asymmetries(d: DistanceMatrix) -> Iterator[Violation]:
    for x, y in combinations(range(len(d)), 2):
        if not isclose(d[x][y], d[y][x], rel_tol=TOLERANCE):
            yield (x, y), f"d(x, y) = {d[x][y]:g}, but d(y, x) = {d[y][x]:g}"


def find_triangle_violations(d: DistanceMatrix) -> Iterator[Violation]:
    """For each pair x and z, report the y that gives the shortest path, if it beats d(x, z)."""
    columns = list(zip(*d))
    for x, z in product(range(len(d)), repeat=2):
        path_lengths = list(map(add, d[x], columns[z]))  # d(x, y) + d(y, z), for each y
        shortest = min(path_lengths)
        if d[x][z] > max(shortest, compute_tie_limit(shortest)):  # `shortest` may be negative
            y = path_lengths.index(shortest)
            yield (x, y, z), f"d(x, z) = {d[x][z]:g}, but d(x, y) + d(y, z) = {shortest:g}"


def check_axioms(metric: Any, points: Iterable[Any], max_count: int = 3) -> list[Counterexample]:
    """Test a distance function, or a built-in metric's name, on every pair and triple of points.

    Return at most `max_count` counterexamples for each axiom. The time grows as len(points)^3.

    >>> check_axioms("euclidean", [(0,), (1,), (2,)])
    []
    >>> print(check_axioms(lambda a, b: (a - b) ** 2, [0, 1, 2])[0])
    triangle fails for x = 0, y = 1, z = 2: d(x, z) = 4, but d(x, y) + d(y, z) = 2
    """
    resolved = resolve_metric(metric)
    # Call a custom function directly: its resolved form would reject a negative distance.
    distance = resolved.formula if is_built_in(resolved) else metric
    point_list = [point.tolist() if hasattr(point, "tolist") else point for point in points]
    matrix = [[float(distance(x, y)) for y in point_list] for x in point_list]
    violations_by_axiom = {
        "non-negativity": find_negative_distances(matrix),
        "identity": find_identity_violations(matrix, point_list),
        "symmetry": find_asymmetries(matrix),
        "triangle": find_triangle_violations(matrix),
    }
    return [
        Counterexample(axiom, tuple(point_list[index] for index in indices), detail)
        for axiom, violations in violations_by_axiom.items()
        for indices, detail in islice(violations, max_count)
    ]
