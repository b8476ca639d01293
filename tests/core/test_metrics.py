"""Step 2: distances."""

from itertools import product
from math import dist, pi

import pytest
from pytest import approx

from pureknn.errors import KNNError
from pureknn.metrics import (
    chebyshev,
    cosine,
    euclidean,
    haversine,
    manhattan,
    minkowski,
    unit_vector,
)
from tests.core.training_sets import generate_points

# Worked values


def test_euclidean_is_the_hypotenuse():
    assert euclidean((1, 2), (4, 6)) == 5  # sqrt(3^2 + 4^2)


def test_manhattan_sums_absolute_differences():
    assert manhattan((1, 6), (4, 2)) == 7  # 3 + 4, not 3 - 4


def test_chebyshev_is_the_largest_difference():
    assert chebyshev((1, 6), (4, 2)) == 4  # max(3, 4)


def test_minkowski_of_order_three():
    assert minkowski(3)((0, 0, 0), (3, 4, 5)) == approx(6)  # 27 + 64 + 125 = 6^3


@pytest.mark.parametrize("point, expected", [((3, 4), 1 - 3 / 5), ((0, 9), 1), ((-2, 0), 2)])
def test_cosine_distance_grows_with_the_angle(point, expected):
    assert cosine((1, 0), point) == approx(expected)


def test_haversine_degree_of_longitude_is_shorter_at_high_latitude():
    assert haversine((0, 10), (0, 11)) == approx(111.195, abs=1e-3)  # 2 pi 6371.0088 / 360
    assert haversine((60, 10), (60, 11)) == approx(55.597, abs=1e-3)  # cos(60 degrees) = 1/2


def test_feature_weight_multiplies_squared_difference():
    assert euclidean((0, 0), (2, 3), weights=(4, 1)) == 5  # sqrt(4 * 2^2 + 3^2)


def test_categories_differ_by_zero_or_one():
    assert manhattan((1, "red"), (3, "red")) == 2
    assert manhattan((1, "red"), (3, "rod")) == 3  # a similar spelling is still another category


# Ties


def test_cosine_distance_of_parallel_points_is_exactly_zero():
    # In floating point, 0.3 / 0.1 != 3. `approx` would hide the rounding error under test.
    assert cosine((0.1, 0.2, 0.3), (0.7, 1.4, 2.1)) == 0


# Edge cases


def test_zero_weight_removes_a_feature():
    assert euclidean((0, 0), (3, 1000), weights=(1, 0)) == 3


def test_minkowski_of_high_order_does_not_overflow():
    assert minkowski(100)((0, 0), (3000, 0)) == 3000  # 3000^100 is too large for a float


def test_cosine_distance_from_zero_vector_is_one():
    assert cosine((0, 0), (1, 2)) == 1


def test_zero_vector_has_no_unit_vector():
    with pytest.raises(KNNError, match="all zeros"):
        unit_vector((0, 0))


def test_haversine_wraps_around_at_180_degrees():
    assert haversine((0, 179.5), (0, -179.5)) == approx(111.195, abs=1e-3)


def test_haversine_of_antipodes_is_half_the_circumference():
    assert haversine((12, 30), (-12, -150)) == approx(pi * 6371.0088)


def test_haversine_rejects_latitude_beyond_90():
    with pytest.raises(KNNError, match="latitude.*-122.4"):
        haversine((-122.4, 37.8), (0, 0))  # longitude first


# Properties. The first four are the axioms that make a function a metric.

POINTS = generate_points(seed=0, count=10)
for_each_metric = pytest.mark.parametrize(
    "metric", [euclidean, manhattan, minkowski(3), chebyshev, haversine]
)


@for_each_metric
def test_metric_is_non_negative(metric):
    for a, b in product(POINTS, repeat=2):
        assert metric(a, b) >= 0


@for_each_metric
def test_metric_is_zero_only_for_equal_points(metric):
    for a, b in product(POINTS, repeat=2):
        assert (metric(a, b) == 0) == (a == b)


@for_each_metric
def test_metric_is_symmetric(metric):
    for a, b in product(POINTS, repeat=2):
        assert metric(a, b) == approx(metric(b, a))


@for_each_metric
def test_metric_satisfies_triangle_inequality(metric):
    for a, b, c in product(POINTS, repeat=3):
        assert metric(a, c) <= metric(a, b) + metric(b, c) + 1e-9


def test_cosine_distance_violates_triangle_inequality():
    east, northeast, north = (1, 0), (1, 1), (0, 1)
    # One counterexample disproves a property: 0.29 + 0.29 < 1.
    assert cosine(east, northeast) + cosine(northeast, north) < cosine(east, north)


def test_euclidean_equals_math_dist():
    """A differential test: two independent implementations must agree."""
    for a, b in product(POINTS, repeat=2):
        assert euclidean(a, b) == approx(dist(a, b))
