"""The prototypes that `reduce.condense` has kept so far, and how they classify the other rows."""

from functools import partial
from math import inf

from .model.fitting import FittedModel
from .neighbors import MAJORITY_VOTE
from .search.appendable import AppendableIndex
from .search.backends import OptimizedBackend
from .search.bit_sliced.reverse import ReverseScan
from .search.bit_sliced.scan import BitSlicedScan
from .search.heap import Candidates, select_k_nearest
from .search.kernels import MinkowskiKernel
from .verdict import select_winner

INDEX_QUERY_COST = 150  # in units of one `math.dist` call
QUERIES_PER_REBUILD = 2000  # what an index of the prototypes typically serves
REVERSE_START_COUNT = 500  # prototypes
REVERSE_K = 50  # about how many rows are nearer to a row than its nearest prototype is
REVERSE_REFRESH_GROWTH = 1.3  # of the prototype count, between updates of the radii
REVERSE_DISTANCES_PER_ROW = 150  # they cost about as much as one more pass without reverse search


def is_misclassified(fitted: FittedModel, row: int, nearest: Candidates) -> bool:
    """Return True if a majority vote of the `nearest` rows does not give the row's own label."""
    neighborhood = fitted.build_neighborhood(fitted.points[row], nearest, tolerance=0.0)
    scores = MAJORITY_VOTE.scores(neighborhood)
    winner = select_winner(scores, neighborhood.labels, neighborhood.distances, fitted.classes)
    return bool(winner != fitted.labels[row])


class PrototypeSet:
    """The rows that Hart's rule has kept, with a cache of every other row's nearest prototypes.

    A row needs comparing only with the prototypes that were added since its turn in the previous
    pass. So the index holds those from the start of that pass on, and shrinks from pass to pass.
    """

    def __init__(self, fitted: FittedModel, first_row: int) -> None:
        self.fitted = fitted
        self.rows = [first_row]
        # For each training row: its nearest prototypes with any ties, the largest distance that
        # ties with them, and the number of prototypes that it has been compared with.
        row_count = len(fitted.points)
        self.nearest: list[Candidates] = [[] for _ in range(row_count)]
        self.limits = [inf] * row_count
        self.compared_counts = [0] * row_count
        self.pass_start = 0  # the position in `rows` of this pass's first prototype
        self._build_index(start=0)

    def start_next_pass(self) -> None:
        self._build_index(start=self.pass_start)
        self.pass_start = len(self.rows)

    def _build_index(self, start: int) -> None:
        backend = self.fitted.backend
        self.index_start = start
        self.points = [self.fitted.points[row] for row in self.rows[start:]]
        build = partial(backend.build_search, k=1, query_count=QUERIES_PER_REBUILD)
        self.index = AppendableIndex(
            build(self.points[:]), self.points, build, backend.distance, backend.max_tolerance
        )

    def add(self, row: int) -> None:
        self.rows.append(row)
        self.points.append(self.fitted.points[row])

    def misclassifies(self, row: int) -> bool:
        """Return True if the nearest prototypes do not give the row's own label."""
        fitted = self.fitted
        self.update_nearest(row)
        nearest = self.nearest[row]
        if len(nearest) == 1:
            return bool(fitted.labels[nearest[0][1]] != fitted.labels[row])
        tolerance = fitted.compute_tolerance(fitted.points[row])
        nearest = select_k_nearest(nearest, 1, fitted.plan.ties, tolerance)
        return is_misclassified(fitted, row, nearest)

    def update_nearest(self, row: int) -> None:
        """Compare a row with the prototypes that are new to it."""
        query = self.fitted.points[row]
        start = self.compared_counts[row] - self.index_start
        self.compared_counts[row] = len(self.rows)
        has_index = isinstance(self.fitted.backend, OptimizedBackend)
        brute_force_cost = (len(self.points) - start) * self.index.distance_cost
        if has_index and brute_force_cost > INDEX_QUERY_COST:
            candidates = self.index.find_candidates(query, 1)
        else:
            candidates = self.index.measure_tail(query, start, self.limits[row])
        for distance, position in sorted(candidates):
            if distance > self.limits[row]:
                break
            if position >= start:
                self.record_candidate(row, distance, self.rows[self.index_start + position])

    def record_candidate(self, row: int, distance: float, prototype: int) -> None:
        """Add a prototype that is within the row's limit, and remove those that it displaces."""
        limit = self.index.compute_limit(distance)
        if limit < self.limits[row]:
            self.limits[row] = limit
            self.nearest[row] = [pair for pair in self.nearest[row] if pair[0] <= limit]
        self.nearest[row].append((distance, prototype))


class ReversePrototypeSet(PrototypeSet):
    """An optimized equivalent: each new prototype finds the rows that it is nearest to.

    That takes one search for each prototype, in place of one for each row in each pass. It starts
    once the rows' limits are small, and stops for good if it has to measure too many rows.
    """

    def __init__(self, fitted: FittedModel, first_row: int, kernel: MinkowskiKernel) -> None:
        super().__init__(fitted, first_row)
        self.kernel = kernel
        self.scan: ReverseScan | None = None
        self.radii_count = 0  # the number of prototypes when the scan's radii were last set
        self.distance_budget = REVERSE_DISTANCES_PER_ROW * len(fitted.points)

    def update_nearest(self, row: int) -> None:
        if not self.scan:  # otherwise every row is up to date
            super().update_nearest(row)

    def add(self, row: int) -> None:
        super().add(row)
        points = self.fitted.points
        if self.scan:
            self._update_covering_rows(self.scan, row)
        elif len(self.rows) == REVERSE_START_COUNT and self.pass_start == 0:
            for other_row in range(len(points)):
                self.update_nearest(other_row)
            self.scan = ReverseScan(points, self.kernel, REVERSE_K)

    def _update_covering_rows(self, scan: ReverseScan, prototype: int) -> None:
        points, limits, measure = self.fitted.points, self.limits, self.kernel.distance
        # Limits only shrink, so old radii are valid, but exclude fewer rows.
        if len(self.rows) > REVERSE_REFRESH_GROWTH * self.radii_count:
            scan.set_radii(limits)
            self.radii_count = len(self.rows)
        point = points[prototype]
        rows = scan.find_covering_rows(point)
        for row in rows:
            distance = measure(points[row], point)
            if distance <= limits[row]:
                self.record_candidate(row, distance, prototype)
        self.distance_budget -= len(rows)
        if self.distance_budget < 0:
            self.scan = None
            self.compared_counts = [len(self.rows)] * len(points)


def create_prototype_set(fitted: FittedModel, first_row: int) -> PrototypeSet:
    """Use reverse search if a bit-sliced scan is what suits the training set."""
    if isinstance(fitted.search, BitSlicedScan):
        return ReversePrototypeSet(fitted, first_row, fitted.search.kernel)
    return PrototypeSet(fitted, first_row)
