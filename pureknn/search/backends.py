"""Selects what runs steps 2 and 3: the reference implementation, or an optimized equivalent."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

from ..metrics import Distance, Metric, Point, Weights, cosine
from .heap import Candidates, ClassSearch, HeapSearch, PerClassSearch, Search, group_by_label
from .index import BatchResults, Index, IndexBuilder
from .kdtree import KDTree
from .kernels import MinkowskiKernel
from .packed_euclidean.scan import PackedEuclideanScan
from .selection import build_best_index, build_packed_index
from .wrappers import CosineIndex

MAX_QUERIES_WITHOUT_INDEX = 2
MAX_PLANNED_QUERIES = 1e6
RADIUS_SEARCH_K = 16  # the k to build an index for, when a radius replaces k

# One packed scan serves all the classes, unless they are large enough and have few enough
# features for a k-d tree each.
MIN_SHARED_SCAN_QUERIES = 21
MIN_TREE_CLASS_SIZE = 1000
MAX_TREE_FEATURES = 5


class Backend:
    """The reference backend: brute-force search with the metric's formula."""

    def __init__(self, formula: Distance, max_tolerance: float) -> None:
        self.distance = formula  # between two points
        self.centroid_distance = formula  # the same, but the second may be a centroid
        self.max_tolerance = max_tolerance
        self.kernel: MinkowskiKernel | None = None

    def build_search(self, points: Sequence[Any], k: int | None, query_count: float) -> HeapSearch:
        """Return a search over the points. `k` and `query_count` are only hints."""
        return HeapSearch(points, self.distance, self.max_tolerance)

    def build_class_search(
        self, points: Sequence[Any], labels: Sequence[Any], k: int | None, query_count: float
    ) -> ClassSearch:
        build_search = partial(self.build_search, k=k, query_count=query_count)
        return PerClassSearch(points, labels, build_search)


class OptimizedBackend(Backend):
    """Indexes for the Minkowski metrics, which have a `kernel`, and for cosine distance."""

    def __init__(
        self, formula: Distance, max_tolerance: float, search: str, kernel: MinkowskiKernel | None
    ) -> None:
        super().__init__(formula, max_tolerance)
        self.search = search
        self.kernel = kernel
        if kernel:
            self.distance = kernel.distance
            if not any(kernel.is_categorical):  # a kernel cannot read a centroid's proportions
                self.centroid_distance = kernel.distance

    def build_search(self, points: Sequence[Any], k: int | None, query_count: float) -> HeapSearch:
        if self.search == "auto" and query_count <= MAX_QUERIES_WITHOUT_INDEX and self.kernel:
            return super().build_search(points, k, query_count)
        k = k or RADIUS_SEARCH_K
        build_index: IndexBuilder
        if self.search == "kdtree":
            build_index = KDTree
        elif self.search == "packed":
            build_index = partial(build_packed_index, k)
        else:
            build_index = partial(build_best_index, k, min(query_count, MAX_PLANNED_QUERIES))
        if self.kernel:
            return build_index(points, self.kernel, self.max_tolerance)
        return CosineIndex(points, build_index)

    def build_class_search(
        self, points: Sequence[Any], labels: Sequence[Any], k: int | None, query_count: float
    ) -> ClassSearch:
        kernel = self.kernel
        is_worth_building = self.search != "kdtree" and query_count >= MIN_SHARED_SCAN_QUERIES
        if is_worth_building and kernel and PackedEuclideanScan.supports(kernel):
            class_rows = list(group_by_label(labels, range(len(points))).values())
            has_small_classes = len(points) / len(class_rows) < MIN_TREE_CLASS_SIZE
            if has_small_classes or len(kernel.numeric_indices) > MAX_TREE_FEATURES:
                return PackedEuclideanScan(points, kernel, self.max_tolerance, class_rows)
        return super().build_class_search(points, labels, k, query_count)


class LazySearch:
    """A search, overall or per class, that is built when it is first used."""

    def __init__(self, build_index: Callable[[], Any]) -> None:
        self.build_index = build_index

    @cached_property
    def index(self) -> Any:
        return self.build_index()

    def find_candidates(self, query: Any, k: int) -> Candidates:
        return list(self.index.find_candidates(query, k))

    def find_within(self, query: Any, radius: float) -> Candidates:
        return list(self.index.find_within(query, radius))

    def find_class_candidates(self, query: Any, k: int) -> list[Candidates]:
        return list(self.index.find_class_candidates(query, k))


def find_tied_candidates(search: Search, query: Any, k: int, ties: str) -> Candidates:
    """Return enough candidates to select the k nearest under the policy `ties`."""
    if ties == "first" and isinstance(search, Index):
        return search.find_first_candidates(query, k)
    return search.find_candidates(query, k)


def search_batch(
    search: Search, queries: Sequence[Any], k: int, ties: str = "keep"
) -> BatchResults:
    """Iterate over each query's index and its `find_tied_candidates`, in any order."""
    if isinstance(search, LazySearch):
        search = search.index
    results = search.search_partitioned(queries, k) if isinstance(search, Index) else None
    if results is None:
        return enumerate(find_tied_candidates(search, query, k, ties) for query in queries)
    return results


def has_optimized_search(metric: Metric) -> bool:
    return metric.power is not None or metric.formula is cosine


def select_backend(
    search: str, metric: Metric, weights: Weights, point: Point, max_tolerance: float
) -> Backend:
    """Return the backend for `search`. Any `point` shows which features are categorical."""
    formula = metric.bind_weights(weights)
    if search == "heap" or not has_optimized_search(metric):
        return Backend(formula, max_tolerance)
    kernel = None
    if metric.power:
        is_categorical = [isinstance(value, str) for value in point]
        kernel = MinkowskiKernel(metric.power, weights, is_categorical)
    return OptimizedBackend(formula, max_tolerance, search, kernel)
