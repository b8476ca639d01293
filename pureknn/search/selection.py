"""Selects an index. `search="auto"` builds the one with the lowest predicted total time.

Only the ratios between the costs matter. A wrong prediction costs time alone, since every index
returns the same neighbors.
"""

from collections.abc import Sequence
from functools import cached_property, partial
from math import log
from operator import itemgetter
from typing import NamedTuple

from ..metrics import Point
from .heap import Candidates
from .index import Index, IndexBuilder, sample_points
from .kdtree import KDTree
from .kernels import MinkowskiKernel
from .packed_euclidean.scan import PackedEuclideanScan
from .wrappers import DeduplicatedIndex, DenseClusterIndex, RareCategoryIndex, find_dense_cluster


class Cost(NamedTuple):
    """A time in nanoseconds on CPython 3.15, as a function of the size of the training set."""

    base: float = 0
    per_feature: float = 0
    per_row: float = 0
    per_value: float = 0  # a training set has rows * features values

    def predict(self, row_count: int, feature_count: int) -> float:
        """Return the expected time for a training set of this size."""
        per_row = self.per_row + self.per_value * feature_count
        return self.base + self.per_feature * feature_count + per_row * row_count


class IndexCost(NamedTuple):
    build: float
    query: float

    def compute_total(self, query_count: float) -> float:
        return self.build + query_count * self.query


BUILTIN_DISTANCE = Cost(per_row=140, per_value=6)  # math.dist
KERNEL_DISTANCE = Cost(per_row=350, per_value=50)  # another unweighted metric
WEIGHTED_DISTANCE = Cost(per_row=800, per_value=50)  # with weights or categorical features
BRUTE_FORCE_BASE = 1000
BRUTE_FORCE_PER_NEIGHBOR = 150
SCAN_PER_CANDIDATE = 250  # besides its distance

PACKED_BUILD = Cost(base=150_000, per_row=400, per_value=290)
PACKED_QUERY = Cost(base=4000, per_feature=550, per_row=9, per_value=1.45)
PACKED_CANDIDATES_PER_NEIGHBOR = 1.5

BIT_SLICED_BUILD = Cost(base=500_000, per_feature=450_000, per_value=330)
BIT_SLICED_QUERY = Cost(base=10_000, per_feature=4700, per_row=1.0, per_value=0.45)
BIT_SLICED_CANDIDATES_PER_NEIGHBOR = 1.5
BIT_SLICED_CANDIDATE_GROWTH = 0.04  # more for each neighbor, times features^1.5
BIT_SLICED_FEATURE_SELECTIVITY = 0.2  # the fraction of the rows that one feature cannot exclude
BIT_SLICED_MAX_CANDIDATE_FRACTION = 1 / 3

TREE_BUILD = Cost(per_row=1000, per_value=500)
TREE_QUERY_BASE = 2500
TREE_PER_DISTANCE = 150  # besides the distance itself
TREE_CACHE_MISS = 300  # for each distance, once the points have outgrown the CPU cache
TREE_CACHE_ROWS = 30_000
TREE_MIN_QUERY = 25_000
# Up to this many numeric features, a query computes about SCALE * (k + OFFSET) * features^2
# distances. Beyond it, the count depends on the intrinsic dimension, which needs a trial.
TREE_MAX_PREDICTABLE_FEATURES = 3
TREE_DISTANCE_COUNT_SCALE = 1.15
TREE_DISTANCE_COUNT_OFFSET = 4

# A trial costs part of a build, so a tree must be able to save this multiple of its build time.
TRIAL_MAX_NARROW_FEATURES = 8
TRIAL_NARROW_MARGIN = 1.5
TRIAL_WIDE_MARGIN = 4
TRIAL_MIN_ROWS = 400
TRIAL_MAX_SAMPLE_SIZE = 4096
TRIAL_MIN_STRIDE = 5
TRIAL_SIZE_RATIO = 4  # between the two trial trees
TRIAL_PROBE_COUNT = 40
TRIAL_QUICK_PROBE_COUNT = 8
TRIAL_DISTANT_PROBE_COUNT = 5
TRIAL_DISTANT_FACTOR = 50
# A trial stops early if the smaller tree measures more rows than both of these allow.
TRIAL_MAX_MEASURED_FRACTION = 0.7
TRIAL_MAX_MEASURED_PER_NEIGHBOR = 20

WRAPPER_MIN_ROWS = 100
WRAPPER_SAMPLE_SIZE = 1000
MIN_DISTINCT_FRACTION = 0.85  # of the sample's rows; with fewer, they are deduplicated
MAX_CATEGORY_FRACTION = 1 / 3  # categories for each sampled row; with more, they are rare
CLUSTER_MIN_ROWS = 2000


def predict_distance_cost(kernel: MinkowskiKernel) -> float:
    """Return the nanoseconds that one call of `kernel.distance` takes."""
    cost = WEIGHTED_DISTANCE
    if kernel.is_unweighted_numeric:
        cost = BUILTIN_DISTANCE if kernel.p == 2 else KERNEL_DISTANCE
    return cost.predict(1, len(kernel.factors))


def build_bit_sliced_scan(
    k: int, points: Sequence[Point], kernel: MinkowskiKernel, max_tolerance: float
) -> Index:
    from .bit_sliced.scan import BitSlicedScan  # imported late, to shorten start-up

    build_fallback = PackedEuclideanScan if PackedEuclideanScan.supports(kernel) else None
    return BitSlicedScan(points, kernel, max_tolerance, k, build_fallback)


def predict_scan_costs(
    k: int, row_count: int, kernel: MinkowskiKernel
) -> dict[IndexBuilder, IndexCost]:
    """Return the cost of each scan that supports the kernel."""
    feature_count = len(kernel.factors)
    shape = row_count, feature_count
    candidate_cost = predict_distance_cost(kernel) + SCAN_PER_CANDIDATE
    costs: dict[IndexBuilder, IndexCost] = {}

    candidate_count = min(
        k * (BIT_SLICED_CANDIDATES_PER_NEIGHBOR + BIT_SLICED_CANDIDATE_GROWTH * feature_count**1.5)
        + row_count * BIT_SLICED_FEATURE_SELECTIVITY**feature_count,
        row_count * BIT_SLICED_MAX_CANDIDATE_FRACTION,
    )
    costs[partial(build_bit_sliced_scan, k)] = IndexCost(
        build=BIT_SLICED_BUILD.predict(*shape),
        query=BIT_SLICED_QUERY.predict(*shape) + candidate_count * candidate_cost,
    )
    if PackedEuclideanScan.supports(kernel):
        candidate_count = min(k * PACKED_CANDIDATES_PER_NEIGHBOR, row_count)
        costs[PackedEuclideanScan] = IndexCost(
            build=PACKED_BUILD.predict(*shape),
            query=PACKED_QUERY.predict(*shape) + candidate_count * candidate_cost,
        )
    return costs


def build_packed_index(
    k: int, points: Sequence[Point], kernel: MinkowskiKernel, max_tolerance: float
) -> Index:
    """Build the scan with the faster queries. This is `search="packed"`."""
    costs = predict_scan_costs(k, len(points), kernel)
    build_scan = min(costs, key=lambda scan: costs[scan].query)
    return build_scan(points, kernel, max_tolerance)


class BoundedKDTree(Index):
    """A k-d tree for queries near the points, and a scan for distant ones, where it prunes less."""

    def __init__(
        self, k: int, points: Sequence[Point], kernel: MinkowskiKernel, max_tolerance: float
    ) -> None:
        super().__init__(points, kernel, max_tolerance)
        self.k = k
        self.tree = KDTree(points, kernel, max_tolerance)
        self.bounds = []  # the tree's, extended by their own width on each side
        for axis, low, high in self.tree.bounds:
            if low < high:
                self.bounds.append((axis, 2 * low - high, 2 * high - low))

    @cached_property
    def scan(self) -> Index:
        return build_packed_index(self.k, self.points, self.kernel, self.max_tolerance)

    def find_candidates(self, query: Point, k: int) -> Candidates:
        for axis, low, high in self.bounds:
            if not low <= query[axis] <= high:
                return self.scan.find_candidates(query, k)
        return self.tree.find_candidates(query, k)


def count_tree_distances(tree: KDTree, queries: Sequence[Point], k: int) -> float:
    """Return the mean number of distances that a query computes. It instruments the tree."""
    call_count = 0

    def counting_distance(a: Point, b: Point) -> float:
        nonlocal call_count
        call_count += 1
        return tree.kernel.distance(a, b)

    tree.distance = counting_distance
    for query in queries:
        tree.find_candidates(query, k)
    return call_count / len(queries)


def make_distant_probe(point: Point, origin: Point) -> Point:
    """Return a point far beyond `point`, as seen from `origin`, with the same categories."""
    return [
        x + TRIAL_DISTANT_FACTOR * (x - y) if isinstance(x, float) else x
        for x, y in zip(point, origin)
    ]


def run_tree_trial(points: Sequence[Point], kernel: MinkowskiKernel, k: int) -> tuple[float, float]:
    """Predict how many distances a k-d tree computes for a typical query, and for a distant one.

    Points along a curve suit a tree however many features they have. So build trees on two
    samples, and extrapolate.
    """
    stride = max(TRIAL_MIN_STRIDE, len(points) // TRIAL_MAX_SAMPLE_SIZE)
    sample = sample_points(points, len(points) // stride + TRIAL_PROBE_COUNT)
    probes, sample = sample[:TRIAL_PROBE_COUNT], sample[TRIAL_PROBE_COUNT:]

    small_tree = KDTree(sample[: len(sample) // TRIAL_SIZE_RATIO], kernel)
    max_count = max(
        TRIAL_MAX_MEASURED_FRACTION * len(small_tree.points), TRIAL_MAX_MEASURED_PER_NEIGHBOR * k
    )
    if count_tree_distances(small_tree, probes[:TRIAL_QUICK_PROBE_COUNT], k) > max_count:
        return len(points), len(points)
    large_tree = KDTree(sample, kernel)

    def extrapolate_count(queries: Sequence[Point]) -> float:
        small_count = count_tree_distances(small_tree, queries, k)
        large_count = count_tree_distances(large_tree, queries, k)
        exponent = min(max(log(large_count / small_count, TRIAL_SIZE_RATIO), 0.0), 1.0)
        return float(large_count * stride ** (exponent**1.5))  # growth slows as a tree deepens

    distant_probes = list(
        map(make_distant_probe, probes[:TRIAL_DISTANT_PROBE_COUNT], reversed(probes))
    )
    return extrapolate_count(probes), extrapolate_count(distant_probes)


def predict_tree_costs(
    k: int,
    query_count: float,
    points: Sequence[Point],
    kernel: MinkowskiKernel,
    other_costs: Sequence[IndexCost],
) -> dict[IndexBuilder, IndexCost]:
    """Return the cost of the suitable kind of k-d tree, or nothing if it cannot beat the others."""
    feature_count = len(kernel.factors)
    build_cost = TREE_BUILD.predict(len(points), feature_count)
    cache_miss_cost = TREE_CACHE_MISS * min(len(points) / TREE_CACHE_ROWS, 1)
    distance_cost = predict_distance_cost(kernel) + TREE_PER_DISTANCE + cache_miss_cost
    if feature_count <= TREE_MAX_PREDICTABLE_FEATURES and not kernel.categorical_indices:
        count = TREE_DISTANCE_COUNT_SCALE * (k + TREE_DISTANCE_COUNT_OFFSET) * feature_count**2
        return {KDTree: IndexCost(build_cost, TREE_QUERY_BASE + count * distance_cost)}

    is_narrow = feature_count <= TRIAL_MAX_NARROW_FEATURES
    margin = TRIAL_NARROW_MARGIN if is_narrow else TRIAL_WIDE_MARGIN
    best_case = IndexCost(margin * build_cost, TREE_MIN_QUERY).compute_total(query_count)
    can_win = all(best_case < cost.compute_total(query_count) for cost in other_costs)
    if len(points) <= TRIAL_MIN_ROWS or not kernel.numeric_indices or not can_win:
        return {}

    typical_count, distant_count = run_tree_trial(points, kernel, k)
    tree_cost = IndexCost(build_cost, TREE_QUERY_BASE + typical_count * distance_cost)
    distant_query_cost = TREE_QUERY_BASE + distant_count * distance_cost
    if any(cost.query < distant_query_cost for cost in other_costs):
        return {partial(BoundedKDTree, k): tree_cost}
    return {KDTree: tree_cost}


def has_rare_categories(sample: Sequence[Point], kernel: MinkowskiKernel) -> bool:
    """Return True if a feature has so many categories that it needs a `RareCategoryIndex`."""
    for axis in kernel.categorical_indices:
        categories = set(map(itemgetter(axis), sample))
        is_wrapped = None in categories  # by a RareCategoryIndex already
        if len(categories) > MAX_CATEGORY_FRACTION * len(sample) and not is_wrapped:
            return True
    return False


def build_best_index(
    k: int,
    query_count: float,
    points: Sequence[Point],
    kernel: MinkowskiKernel,
    max_tolerance: float,
) -> Index:
    """Build the index with the lowest predicted time for the build and `query_count` queries."""
    row_count = len(points)
    build_inner_index = partial(build_best_index, k, query_count)
    if row_count > WRAPPER_MIN_ROWS:
        sample = sample_points(points, WRAPPER_SAMPLE_SIZE)
        if len(set(sample)) < MIN_DISTINCT_FRACTION * len(sample):
            return DeduplicatedIndex(points, kernel, max_tolerance, build_inner_index)
        if has_rare_categories(sample, kernel):
            return RareCategoryIndex(points, kernel, max_tolerance, build_inner_index)

    scan_costs = predict_scan_costs(k, row_count, kernel)
    brute_force_cost = (
        BRUTE_FORCE_BASE
        + row_count * predict_distance_cost(kernel)
        + min(k, row_count) * BRUTE_FORCE_PER_NEIGHBOR
    )
    costs = scan_costs | {Index: IndexCost(build=0, query=brute_force_cost)}
    costs |= predict_tree_costs(k, query_count, points, kernel, list(costs.values()))
    build_index = min(costs, key=lambda index: costs[index].compute_total(query_count))

    if build_index in scan_costs and row_count > CLUSTER_MIN_ROWS:
        cluster = find_dense_cluster(points, kernel)
        if cluster:
            return DenseClusterIndex(points, kernel, max_tolerance, build_inner_index, cluster)
    return build_index(points, kernel, max_tolerance)
