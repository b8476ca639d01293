"""Every index returns the same neighbors as brute-force search, and computes few distances."""

from math import inf
from random import Random
from unittest.mock import Mock

import pytest
from pytest import approx
from support import METRICS, generate_basic_parameters, generate_table

from pureknn import KNNClassifier
from pureknn.search.bit_sliced import tables
from pureknn.search.bit_sliced.scan import BitSlicedScan
from pureknn.search.heap import HeapSearch, select_k_nearest
from pureknn.search.kdtree import KDTree
from pureknn.search.kernels import MinkowskiKernel
from pureknn.search.packed_euclidean import grid
from pureknn.search.packed_euclidean.scan import PackedEuclideanScan
from pureknn.search.selection import BoundedKDTree, build_best_index
from pureknn.search.wrappers import (
    DeduplicatedIndex,
    DenseClusterIndex,
    RareCategoryIndex,
    find_dense_cluster,
)

POWERS = [1, 1.5, 2, 3, 9, inf]


def assert_searches_agree(rows, labels, queries, **parameters):
    reference = KNNClassifier(**parameters, search="heap").fit(rows, labels)
    # The reference formulas round differently from the kernels.
    expected = [
        [
            (n.index, approx(n.distance, rel=1e-12, abs=0), n.label)
            for n in reference.neighbors(query)
        ]
        for query in queries
    ]
    for search in ("kdtree", "packed", "auto"):
        model = KNNClassifier(**parameters, search=search).fit(rows, labels)
        assert [model.neighbors(query) for query in queries] == expected, search


def make_kernel(points, p, weights=()):
    return MinkowskiKernel(p, weights, [isinstance(value, str) for value in points[0]])


def assert_equals_brute_force(index, queries, ks=(1, 5)):
    reference = HeapSearch(index.points, index.distance)
    for query in queries:
        for k in ks:
            actual = select_k_nearest(index.find_candidates(query, k), k, "keep")
            expected = select_k_nearest(reference.find_candidates(query, k), k, "keep")
            assert actual == expected, (query, k)


def count_distances(index, query):
    index.distance = Mock(wraps=index.distance)
    index.find_candidates(query, 5)
    return index.distance.call_count


def scale_numbers(row, factor):
    return [x * factor if isinstance(x, float) else x for x in row]


@pytest.mark.parametrize("seed", range(70))
def test_searches_agree_on_ties_outliers_and_distant_queries(seed, monkeypatch):
    monkeypatch.setattr(grid, "BLOCK_ROWS", 64)
    random = Random(seed)
    categorical_count = random.choice([0, 0, 1, 3])
    shape = (
        random.choice([1, 2, 3, 8, 30]),
        random.choice(["smooth", "tied", "wild"]),
        categorical_count,
    )
    rows, labels = generate_table(random, random.choice([9, 60, 200]), *shape)
    unseen_rows = generate_table(random, 6, *shape)[0]
    queries = [
        *rows[:3],
        *unseen_rows,
        *map(scale_numbers, unseen_rows, [1.5, -3, 10, 1e3, -1e9, 1e40]),
    ]
    assert_searches_agree(
        rows, labels, queries, **generate_basic_parameters(random, categorical_count)
    )


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("scale, shift", [(1e-80, 0), (1e80, 0), (1, 1.7e9), (1e-6, 1)])
def test_searches_agree_on_extreme_magnitudes(metric, scale, shift):
    rows, labels = generate_table(Random(0), 150, 3, "tied")
    rows = [[x * 10 * scale + shift for x in row] for row in rows]
    weights = None if metric[0] == "c" else (2, 1e-3, 7)
    parameters = {"metric": metric, "normalize": None, "feature_weights": weights}
    assert_searches_agree(rows[:130], labels[:130], rows[120:], **parameters)


@pytest.mark.parametrize("metric", METRICS)
def test_searches_agree_on_well_separated_clusters(metric):
    random = Random(0)
    rows = [[random.gauss(1000 * (i % 3) + 1, 20) for _ in range(4)] for i in range(900)]
    assert_searches_agree(rows[:880], [0] * 880, rows[870:], metric=metric, normalize=None)


@pytest.mark.parametrize("metric", METRICS[:-1])
def test_searches_agree_on_only_categorical_features(metric):
    rows, labels = generate_table(Random(0), 200, 0, categorical_count=4)
    assert_searches_agree(rows, labels, [*rows[:5], ["new"] * 4], metric=metric)


def test_bounded_kdtree_is_exact_inside_and_outside_its_bounds():
    rows = generate_table(Random(0), 500, 5)[0]
    index = BoundedKDTree(5, rows[4:], make_kernel(rows, 2), 0)
    assert_equals_brute_force(index, [*rows[:2], *map(scale_numbers, rows[2:4], (9, -9))])


@pytest.mark.parametrize("count", [2, 40])
def test_searches_agree_on_parallel_rows_under_cosine(count):
    """The unit vectors differ by rounding error, which an index's fallback must also tolerate."""
    rows = [[x * (n + 1) / 7 for x in (0.1, 0.2, 0.3)] for n in range(20)]
    rows = rows[:count] + [[3, 1, n] for n in range(count // 2)]
    for k in (1, 2):
        assert_searches_agree(rows, [0] * len(rows), [*rows, [0.7, 1.4, 2.1]], metric="cosine", k=k)


def test_searches_agree_when_k_equals_row_count():
    rows, labels = generate_table(Random(0), 300, 2, "wild")
    assert_searches_agree(rows, labels, rows[:3], k=300)


@pytest.mark.parametrize("seed", range(36))
def test_bit_sliced_scan_is_exact_at_every_coarseness(seed):
    random = Random(seed)
    shape = random.choice([1, 4, 12]), random.choice(["smooth", "tied", "wild"]), seed // 24 * 2
    rows = generate_table(random, 406, *shape)[0]
    p, points, unseen_rows = POWERS[seed % 6], rows[6:], rows[:6]
    weights = [random.choice([0, 0.1, 1, 7]) for _ in points[0][1:]] + [2]
    kernel = make_kernel(points, p, weights if seed % 4 == 0 and p < inf else ())
    scan = BitSlicedScan(
        points, kernel, build_fallback=PackedEuclideanScan if p == 2 and seed < 24 else None
    )
    queries = [
        *unseen_rows,
        points[0],
        *map(scale_numbers, unseen_rows, [1.5, -3, 10, 1e3, -1e9, 1e40]),
    ]
    assert_equals_brute_force(scan, queries, [random.choice([1, 5, 40])])


@pytest.mark.parametrize("p", [1, 2, inf])
def test_bit_sliced_scan_is_exact_with_more_categories_than_codes(p):
    random = Random(0)
    points = [(random.random(), f"name{i % 300}") for i in range(600)]
    queries = [(0.5, "name0"), (0.5, "name299"), (0.1, "name254"), (0.9, "name255"), (0.5, "new")]
    assert_equals_brute_force(BitSlicedScan(points, make_kernel(points, p)), queries)


def test_bit_sliced_table_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(tables, "TABLES_PER_FEATURE", 2)
    rows = generate_table(Random(0), 300, 3)[0]
    scan = BitSlicedScan(rows, make_kernel(rows, 1))
    assert_equals_brute_force(scan, [scale_numbers(row, 1.5) for row in rows[:20]])
    assert scan.tables.get_table.cache_info().currsize == 6


@pytest.mark.parametrize("kind", ["smooth", "tied", "wild"])
def test_packed_scan_returns_candidates_of_every_class(kind, monkeypatch):
    monkeypatch.setattr(grid, "BLOCK_ROWS", 64)
    rows = generate_table(Random(1), 600, 4, kind)[0]
    rows[599] = scale_numbers(rows[599], 1e6)
    class_rows = [range(0, 596, 2), [596, 597, 598], [599], range(1, 596, 2)]
    scan = PackedEuclideanScan(rows, make_kernel(rows, 2), class_rows=class_rows)
    for query in [*rows[:5], scale_numbers(rows[5], 30)]:
        for members, candidates in zip(class_rows, scan.find_class_candidates(query, 5)):
            reference = HeapSearch([rows[row] for row in members], scan.distance)
            expected = reference.find_candidates(query, 5)
            assert sorted(candidates) == sorted((d, members[position]) for d, position in expected)


@pytest.mark.parametrize("p", POWERS)
def test_rare_category_index_equals_brute_force(p):
    random = Random(0)
    names = [random.choice(["common", f"{i // 2}", f"{i // 2}"]) for i in range(400)]
    points = [(random.gauss(0, 1), random.gauss(0, 1), name) for name in names]
    queries = [*points[:6], (0.0, 0.0, "new"), (9.0, 9.0, "7")]
    for build_index in KDTree, BitSlicedScan:
        assert_equals_brute_force(
            RareCategoryIndex(points, make_kernel(points, p), 0, build_index), queries
        )


@pytest.mark.parametrize("p", [1, 2, inf])
def test_dense_cluster_index_is_exact_inside_and_outside_the_cluster(p):
    points = generate_table(Random(0), 300, 6)[0]
    points[::3] = [scale_numbers(point, 0.01) for point in points[::3]]
    kernel = make_kernel(points, p)
    index = DenseClusterIndex(points, kernel, 0, KDTree, find_dense_cluster(points, kernel))
    assert list(index.partitions[True][0]) == list(range(0, 300, 3))
    queries = [scale_numbers(points[1], factor) for factor in (0, 0.01, 0.1, 0.3, 0.6, 1, 5)]
    assert_equals_brute_force(index, queries, (1, 5, 101, 250))


@pytest.mark.parametrize(
    "index_type, feature_count, factor",
    [
        (KDTree, 2, 1),
        (KDTree, 2, 50),
        (PackedEuclideanScan, 12, 1),
        (PackedEuclideanScan, 12, 50),
        (BitSlicedScan, 12, 1),
    ],
)
def test_index_computes_few_distances_despite_an_outlier(index_type, feature_count, factor):
    query, *rows = generate_table(Random(0), 4000, feature_count)[0]
    rows[7] = scale_numbers(rows[7], 1e9)
    assert (
        5
        <= count_distances(index_type(rows, make_kernel(rows, 2)), scale_numbers(query, factor))
        < 250
    )


def test_kdtree_computes_few_distances_for_an_unseen_category():
    points = [(*row, "same") for row in generate_table(Random(0), 4000, 2)[0]]
    assert count_distances(KDTree(points, make_kernel(points, 2)), (0.0, 0.0, "new")) < 250


def test_auto_selects_index_by_data_and_query_count():
    def select_index_type(rows, p=2, weights=()):
        points = list(map(tuple, rows))
        return type(build_best_index(5, 1e6, points, make_kernel(points, p, weights), 0))

    narrow, wide = (generate_table(Random(0), 6000, columns)[0] for columns in (2, 16))
    curve = [[(row[0] + 9) ** (power / 8) for power in range(1, 17)] for row in narrow]
    assert select_index_type(narrow) is KDTree
    assert select_index_type(curve) in (KDTree, BoundedKDTree)
    assert select_index_type(wide[:30] * 100) is DeduplicatedIndex
    assert select_index_type(wide) is select_index_type(wide[:500], p=1) is BitSlicedScan
    assert select_index_type(wide[:500]) is PackedEuclideanScan
    assert (
        select_index_type([[*row, f"{i // 2}"] for i, row in enumerate(narrow[:500])])
        is RareCategoryIndex
    )
    clustered = [row if i % 3 else scale_numbers(row, 0.01) for i, row in enumerate(wide)]
    assert select_index_type(clustered) is DenseClusterIndex
    assert type(KNNClassifier().fit(wide, [0] * 6000, queries=1).fitted.search) is HeapSearch


@pytest.mark.parametrize("weights, other", [(None, [5, 5, 5]), ((1, 0), [1, 5, 9])])
def test_centroid_equal_to_query_has_distance_zero(weights, other):
    rows = [[0.1, y] for y in other] + [[0.2, 5], [0.3, 5]]
    model = KNNClassifier(5, rule="ldknn", normalize=None, feature_weights=weights)
    assert model.fit(rows, "aaabb").explain([0.1, 5]).scores == {"a": 3, "b": 0}
