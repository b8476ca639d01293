"""Step 3: selecting the k nearest. A candidate is a pair of a distance and a row index."""

from math import dist

import pytest

from pureknn.search.heap import (
    HeapSearch,
    PerClassSearch,
    filter_by_radius,
    merge_tied_distances,
    select_k_nearest,
)
from tests.core.training_sets import generate_points


def select_indices(distances, k, ties="keep", tolerance=0.0):
    candidates = [(distance, index) for index, distance in enumerate(distances)]
    return [index for _, index in select_k_nearest(candidates, k, ties, tolerance)]


# Worked values


def test_k_nearest_are_sorted_by_distance():
    assert select_indices([6.0, 4.0, 2.0, 1.0], k=2) == [3, 2]


def test_search_returns_distances_and_row_indices():
    search = HeapSearch([(0,), (10,), (4,), (7,)], dist)
    assert sorted(search.find_candidates((6,), k=2)) == [(1, 3), (2, 2)]


def test_per_class_search_returns_k_from_each_class():
    points, labels = [(1,), (2,), (8,), (9,)], ["a", "a", "b", "b"]
    search = PerClassSearch(points, labels, lambda members: HeapSearch(members, dist))
    assert search.find_class_candidates((0,), k=1) == [[(1, 0)], [(8, 2)]]


# Ties


def test_ties_keep_takes_every_row_tied_with_the_kth():
    assert select_indices([2.0, 1.0, 2.0, 3.0], k=2, ties="keep") == [1, 0, 2]


def test_ties_first_takes_exactly_k_rows():
    assert select_indices([2.0, 1.0, 2.0, 3.0], k=2, ties="first") == [1, 0]


def test_distances_tie_despite_rounding_error():
    assert 6.2 - 6.1 != 6.1 - 6.0
    assert select_indices([6.2 - 6.1, 6.1 - 6.0], k=1) == [0, 1]


def test_distances_that_differ_in_the_eighth_digit_do_not_tie():
    assert select_indices([1.0000001, 1.0], k=1) == [1]


def test_absolute_tolerance_widens_a_tie():
    assert select_indices([1.0000001, 1.0], k=1, tolerance=1e-6) == [0, 1]


def test_tied_distances_become_equal():
    assert merge_tied_distances([(0.1 + 0.2, 0), (0.3, 1)]) == [(0.3, 0), (0.3, 1)]


def test_ties_are_relative_to_the_kth_distance_and_do_not_chain():
    distances = [1.0000000024, 1.0000000016, 1.0000000008, 1.0]  # each ties with the next
    assert select_indices(distances, k=1) == [2, 3]
    assert select_indices(distances, k=2) == [1, 2, 3]
    assert select_indices(distances, k=2, ties="first") == [1, 2]


# Edge cases


def test_k_larger_than_candidate_count_takes_all():
    assert select_indices([2.0, 1.0], k=5) == [1, 0]


def test_no_candidates_give_no_neighbors():
    assert select_indices([], k=3) == []


def test_row_exactly_at_the_radius_is_kept():
    candidates = [(0.1 + 0.2, 0), (0.31, 1)]  # 0.1 + 0.2 is slightly more than 0.3
    assert [index for _, index in filter_by_radius(candidates, radius=0.3)] == [0]


# Properties


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("k", [1, 4, 30])
def test_search_equals_sorting_all_distances(seed, k):
    query, *points = generate_points(seed, count=31)
    expected = sorted((dist(query, point), index) for index, point in enumerate(points))[:k]
    candidates = HeapSearch(points, dist).find_candidates(query, k)
    assert select_k_nearest(candidates, k, "keep") == expected
