"""Batch search, reverse search, and the shortcut for `ties="first"`, equal brute-force search."""

from math import inf
from random import Random

import pytest
from support import generate_table

from pureknn import KNNClassifier, Neighbors
from pureknn.reduce import edit
from pureknn.search.backends import find_tied_candidates, search_batch
from pureknn.search.bit_sliced import batch, scan
from pureknn.search.bit_sliced.batch import Partitioner
from pureknn.search.bit_sliced.reverse import ReverseScan
from pureknn.search.bit_sliced.scan import BitSlicedScan
from pureknn.search.heap import HeapSearch, select_k_nearest
from pureknn.search.kernels import MinkowskiKernel

POWERS = [1, 1.5, 2, 9, inf]


@pytest.fixture(autouse=True)
def partition_small_tables(monkeypatch):
    monkeypatch.setattr(scan, "MIN_BATCH_SIZE", 1)
    monkeypatch.setattr(scan, "HALO_PROBE_COUNT", 10)
    monkeypatch.setattr(scan, "MIN_CELL_ROWS", 1)
    monkeypatch.setattr(batch, "MIN_CELL_ROWS", 1)
    monkeypatch.setattr(batch, "MAX_SPLIT_COST_RATIO", inf)


def make_case(p, kind, categorical_count=0):
    """Return points, a weighted kernel, and queries that include some of the points."""
    rows = generate_table(Random(0), 240, 3, kind, categorical_count)[0]
    weights = () if p == inf else [2, 0.3, 1] + [1] * categorical_count
    kernel = MinkowskiKernel(p, weights, [isinstance(value, str) for value in rows[0]])
    return rows[:200], kernel, rows[180:]


@pytest.mark.parametrize("p", POWERS)
def test_cell_has_every_row_within_the_coverage_of_its_queries(p):
    points, kernel, queries = make_case(p, "smooth")
    partitioner = Partitioner(points, kernel, queries, halo=0.6)
    cells = list(partitioner.iterate_cells())
    assert len(cells) == 8
    assert sorted(i for cell in cells for i in cell.query_indices) == list(range(len(queries)))
    for cell in cells:
        omitted_rows = set(range(len(points))) - set(cell.rows)
        for query in [queries[i] for i in cell.query_indices]:
            min_distance = min(kernel.distance(query, points[row]) for row in omitted_rows)
            assert min_distance >= partitioner.compute_coverage(cell, query) >= 0.6


@pytest.mark.parametrize("p", POWERS)
@pytest.mark.parametrize(
    "kind, categorical_count, k",
    [("smooth", 0, 1), ("smooth", 1, 5), ("tied", 0, 12), ("wild", 0, 5), ("smooth", 0, 250)],
)
def test_batch_search_equals_brute_force(p, kind, categorical_count, k):
    points, kernel, queries = make_case(p, kind, categorical_count)
    queries.append([1e6, -1e6, 0.0, *queries[0][3:]])
    reference = HeapSearch(points, kernel.distance)
    results = sorted(search_batch(BitSlicedScan(points, kernel, k=k), queries, k))
    assert [select_k_nearest(candidates, k, "keep") for _, candidates in results] == [
        select_k_nearest(reference.find_candidates(query, k), k, "keep") for query in queries
    ]


@pytest.mark.parametrize("p", POWERS)
@pytest.mark.parametrize("kind", ["smooth", "tied", "wild"])
def test_reverse_scan_returns_a_row_whose_radius_just_reaches_the_query(p, kind):
    points, kernel, queries = make_case(p, kind, categorical_count=2)
    reverse_scan = ReverseScan(points, kernel, k=20)
    for query in queries[::6]:
        reverse_scan.set_radii([kernel.distance(query, point) for point in points])
        assert reverse_scan.find_covering_rows(query) == list(range(len(points)))


def test_reverse_scan_excludes_most_rows_with_small_radii():
    points, kernel, _ = make_case(2, "smooth")
    reverse_scan = ReverseScan(points, kernel, k=5)
    reverse_scan.set_radii([0.1] * len(points))
    assert 1 <= len(reverse_scan.find_covering_rows(points[0])) < 20


def list_graph_indices(rows, **parameters):
    graph = Neighbors(**parameters).fit(rows).graph(3)
    return [[match.index for match in matches] for matches in graph]


@pytest.mark.parametrize("ties", ["keep", "first"])
def test_graph_and_edit_equal_the_reference_when_partitioned(ties):
    rows, labels = generate_table(Random(0), 120, 3, "tied")
    results = []
    for search in ("heap", "packed"):
        parameters = {"metric": "manhattan", "ties": ties, "search": search}
        kept_rows = edit(KNNClassifier(**parameters), rows, labels).indices
        results.append((list_graph_indices(rows, **parameters), kept_rows))
    assert results[0] == results[1]


def make_categorical_rows(numeric_count):
    """Return rows with two high-cardinality features, so that most distances are tied."""
    random = Random(0)
    rows = []
    for _ in range(160):
        categories = [f"a{random.randrange(70)}", f"b{random.randrange(70)}"]
        rows.append(categories + [float(random.randrange(2)) for _ in range(numeric_count)])
    return rows


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize("ties", ["keep", "first"])
@pytest.mark.parametrize("numeric_count", [0, 1])
def test_graph_equals_the_reference_on_high_cardinality_features(metric, ties, numeric_count):
    rows = make_categorical_rows(numeric_count)
    expected = list_graph_indices(rows, metric=metric, ties=ties, search="heap")
    assert list_graph_indices(rows, metric=metric, ties=ties) == expected


def test_ties_first_does_not_list_every_tied_row():
    search = Neighbors().fit([[f"a{n}", f"b{n}"] for n in range(200)]).fitted.search
    assert len(find_tied_candidates(search, ("new", "new"), 3, "keep")) == 200
    assert len(find_tied_candidates(search, ("new", "new"), 3, "first")) == 3
