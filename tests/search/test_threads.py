"""Concurrent queries of one search return the sequential results, and searches stay picklable."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from random import Random

import pytest
from support import generate_table

from pureknn.search import appendable
from pureknn.search.appendable import AppendableClassIndex, AppendableIndex
from pureknn.search.backends import LazySearch
from pureknn.search.bit_sliced import tables
from pureknn.search.bit_sliced.scan import BitSlicedScan
from pureknn.search.heap import HeapSearch, PerClassSearch, select_neighbors
from pureknn.search.kdtree import KDTree
from pureknn.search.kernels import MinkowskiKernel
from pureknn.search.packed_euclidean.scan import PackedEuclideanScan
from pureknn.search.selection import BoundedKDTree

K = 3
THREAD_COUNT = 8
KERNEL = MinkowskiKernel(2, (), [False] * 4)
POINTS, LABELS = generate_table(Random(0), 400, 4)
# The distant queries make the searches build their coarser scans and fallbacks.
QUERIES = [[x * factor for x in point] for point in POINTS[:15] for factor in (1, 1.5, 4, 50)]

build_tree = partial(KDTree, kernel=KERNEL)


def build_class_search(points):
    return PerClassSearch(points, LABELS, build_tree)


def build_appendable(index_type=AppendableIndex, build_search=build_tree):
    points = POINTS[:100]
    index = index_type(build_search(POINTS[:100]), points, build_search, KERNEL.distance, 0.0)
    points += POINTS[100:]
    return index


BUILDERS = {
    "bit_sliced": partial(BitSlicedScan, POINTS, KERNEL),
    "bit_sliced_with_fallback": partial(
        BitSlicedScan, POINTS, KERNEL, build_fallback=PackedEuclideanScan
    ),
    "bounded_kdtree": partial(BoundedKDTree, K, POINTS, KERNEL, 0.0),
    "lazy": partial(LazySearch, partial(build_tree, POINTS)),
    "appendable": build_appendable,
}


@pytest.fixture(autouse=True)
def provoke_races(monkeypatch):
    """Switch threads often, evict tables on most queries, and rebuild after a few."""
    monkeypatch.setattr(tables, "TABLES_PER_FEATURE", 2)
    monkeypatch.setattr(appendable, "REBUILD_COST", 3)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(interval)


def find_nearest(search, query):
    return select_neighbors([search.find_candidates(query, K)], K, "keep")


def find_class_nearest(search, query):
    return select_neighbors(search.find_class_candidates(query, K), K, "keep")


def query_concurrently(find, search):
    with ThreadPoolExecutor(THREAD_COUNT) as executor:
        return list(executor.map(partial(find, search), QUERIES))


@pytest.mark.parametrize("name", BUILDERS)
def test_search_is_exact_under_concurrent_queries_and_after_pickling(name):
    expected = [find_nearest(HeapSearch(POINTS, KERNEL.distance), query) for query in QUERIES]
    search = BUILDERS[name]()
    assert query_concurrently(find_nearest, search) == expected
    assert query_concurrently(find_nearest, pickle.loads(pickle.dumps(search))) == expected


def test_appendable_class_index_is_exact_under_concurrent_queries():
    reference = PerClassSearch(POINTS, LABELS, partial(HeapSearch, distance=KERNEL.distance))
    index = build_appendable(AppendableClassIndex, build_class_search)
    index.labels = LABELS
    expected = [find_class_nearest(reference, query) for query in QUERIES]
    assert query_concurrently(find_class_nearest, index) == expected
    assert index.snapshot.point_count == len(POINTS)


def test_query_during_a_rebuild_sees_every_point_once():
    """The rebuild itself issues the queries, so the interleaving is deterministic."""
    results = []

    def rebuild(points):
        results.append(find_nearest(index, POINTS[-1]))
        return build_tree(points)

    index = build_appendable()
    index.rebuild = rebuild
    for _ in range(10):
        results.append(find_nearest(index, POINTS[-1]))
    assert results == [find_nearest(HeapSearch(POINTS, KERNEL.distance), POINTS[-1])] * 11
