"""A k-d tree: it finds the nearest points without measuring most of the others.

To build it, split the points at the median of the feature with the widest range, and split each
half again, until the leaves are small. The points of each node lie in a box.

To query it, descend to the leaf that holds the query, and measure the points there. The k-th
distance so far gives a *limit*. Then backtrack to the subtrees that were skipped. No point in a
box is nearer than the box's boundary, so if that is beyond the limit, the subtree is pruned.
This holds for every Minkowski metric, weighted or not. Categorical features are never split,
which only loosens the bound.

With few features, nearly every subtree is pruned. With many, the limit crosses nearly every
split, and the scans in packed_euclidean/ and bit_sliced/ are faster.
"""

from array import array
from collections.abc import Mapping, Sequence
from itertools import repeat
from math import inf, isqrt
from operator import itemgetter
from typing import Any

from ..metrics import Point
from .heap import Candidates
from .index import Index
from .kernels import MinkowskiKernel

type Columns = Mapping[int, Sequence[float]]  # the values of each numeric feature, by axis

MIN_LEAF_CAPACITY = 24
MIN_SPLIT_SAMPLE_SIZE = 15
LEAF = -1  # the axis of a leaf


class KDTree(Index):
    """The nodes are plain tuples in one list, which the garbage collector need not traverse.

    A leaf is `(LEAF, rows, points)`. Any other node is `(axis, left_max, right_min, left_child)`,
    and its right child follows its left child in the list.

    >>> points = [(x, y) for x in range(10) for y in range(10)]
    >>> tree = KDTree(points, MinkowskiKernel(2, (), [False, False]))
    >>> sorted(tree.find_candidates((4, 7.25), k=2))
    [(0.25, 47), (0.75, 48)]
    """

    def __init__(
        self, points: Sequence[Point], kernel: MinkowskiKernel, max_tolerance: float = 0.0
    ) -> None:
        super().__init__(points, kernel, max_tolerance)
        columns = {
            axis: array("d", map(itemgetter(axis), points)) for axis in kernel.numeric_indices
        }
        self.bounds = [(axis, min(column), max(column)) for axis, column in columns.items()]
        self.categories = {
            axis: set(map(itemgetter(axis), points)) for axis in kernel.categorical_indices
        }
        self.nodes = self._build_nodes(columns)

    def _build_nodes(self, columns: Columns) -> list[Any]:
        points = self.points
        # Above 100,000 points, larger leaves save more in the build than they cost in queries.
        leaf_capacity = max(MIN_LEAF_CAPACITY, len(points) ** (1 / 3) / 2)
        nodes: list[Any] = [None]
        # Skewed data can make a tree too deep for recursion. Arrays keep the rows contiguous.
        stack = [(0, array("I", range(len(points))))]
        while stack:
            node_index, rows = stack.pop()
            split = self._find_split(columns, rows) if len(rows) > leaf_capacity else None
            if split is None:
                nodes[node_index] = (LEAF, tuple(rows), tuple([points[row] for row in rows]))
                continue
            axis, right_min = split
            column = columns[axis]
            left_rows: list[int] = []
            right_rows: list[int] = []
            for row in rows:
                if column[row] < right_min:
                    left_rows.append(row)
                else:
                    right_rows.append(row)
            # The first row is repeated so that itemgetter returns a tuple even for one row.
            left_max = max(itemgetter(left_rows[0], *left_rows)(column))
            left_child = len(nodes)
            nodes[node_index] = (axis, left_max, right_min, left_child)
            nodes += [None, None]
            stack.append((left_child, array("I", left_rows)))
            stack.append((left_child + 1, array("I", right_rows)))
        return nodes

    def _find_split(self, columns: Columns, rows: Sequence[int]) -> tuple[int, float] | None:
        """Return the widest axis and its median, or None if the rows are equal on every axis."""
        stride = min(len(rows) // MIN_SPLIT_SAMPLE_SIZE, isqrt(len(rows)))
        for sample in (rows[::stride], rows):  # all the rows, only if the sample is constant
            get_values = itemgetter(*sample)
            max_width, widest_axis, widest_values = 0.0, 0, []
            for axis, column in columns.items():
                values = sorted(get_values(column))
                width = (values[-1] - values[0]) * self.kernel.factors[axis]
                if width > max_width:
                    max_width, widest_axis, widest_values = width, axis, values
            for value in widest_values[len(widest_values) // 2 :]:
                if value > widest_values[0]:  # a split at the minimum would leave the left empty
                    return widest_axis, value
        return None

    def _project_onto_root(self, query: Point) -> list[Any]:
        """Return the point of the root's box that is nearest to the query."""
        projection = list(query)
        for axis, low, high in self.bounds:
            if not low <= projection[axis] <= high:
                projection[axis] = low if projection[axis] < low else high
        for axis, categories in self.categories.items():
            if projection[axis] not in categories:  # so it differs from every point's category
                projection[axis] = self.points[0][axis]
        return projection

    def find_candidates(self, query: Point, k: int) -> Candidates:
        distance, factors, nodes = self.distance, self.kernel.factors, self.nodes
        nearest_distances: list[float] = []  # the k smallest so far
        limit = inf
        leaves = []

        # An entry is a skipped subtree: its distance along the split axis, its node, the query's
        # projection onto its parent's box, and the one coordinate in which its own differs.
        projection = self._project_onto_root(query)
        stack = [(0.0, 0, projection, 0, projection[0])]
        while stack:
            axis_distance, node_index, projection, axis, boundary = stack.pop()
            if axis_distance > limit:
                continue
            projection = projection[:]
            projection[axis] = boundary
            if distance(query, projection) > limit:
                continue

            node = nodes[node_index]
            while node[0] != LEAF:
                axis, left_max, right_min, left_child = node
                value = query[axis]
                if value < right_min:
                    node, far_child, boundary = nodes[left_child], left_child + 1, right_min
                    axis_distance = (right_min - value) * factors[axis]
                else:
                    node, far_child, boundary = nodes[left_child + 1], left_child, left_max
                    axis_distance = (value - left_max) * factors[axis]
                if axis_distance <= limit:
                    stack.append((axis_distance, far_child, projection, axis, boundary))

            _, rows, points = node
            distances = list(map(distance, repeat(query), points))
            min_distance = min(distances)
            if min_distance <= limit:
                nearest_distances += distances
                nearest_distances.sort()
                del nearest_distances[k:]
                if len(nearest_distances) == k:
                    limit = self.compute_limit(nearest_distances[-1])
                leaves.append((min_distance, distances, rows))

        candidates = []
        for min_distance, distances, rows in leaves:
            if min_distance <= limit:
                candidates += [pair for pair in zip(distances, rows) if pair[0] <= limit]
        return candidates
