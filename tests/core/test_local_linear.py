"""Local linear regression: a plane through the neighbors."""

import pytest
from pytest import approx

from pureknn.local_linear import LocalLinear, solve_ridge
from pureknn.neighbors import Plan, fit
from pureknn.regressor import predict_target
from tests.core.training_sets import fit_number_line, generate_points

# Worked values


def test_plane_extrapolates_beyond_the_last_row():
    fitted = fit_number_line([0, 1, 2, 3], [0, 10, 20, 30], k=3, rule=LocalLinear())
    prediction = predict_target(fitted, [3.5])
    # The weights are exp(-2 (d / 2.5)^2) for d = 0.5, 1.5 and 2.5, so the centroid is 2.5098.
    # The true slope is 10, and the ridge divides it by 1 + 0.1.
    centroid, mean_target, slopes = prediction.scores.plane
    assert [*centroid, mean_target, *slopes] == approx([2.5098, 25.098, 10 / 1.1], abs=1e-3)
    assert prediction.label == approx(34.0998, abs=1e-4)  # 25.098 + (3.5 - 2.5098) * 10 / 1.1


def test_ridge_system_of_two_features():
    # C = [[1, 1], [1, 3]], whose mean diagonal is 2. So the system is [[2, 1], [1, 4]] x = [4, 9].
    assert solve_ridge([[1.0], [1.0, 3.0]], b=[4.0, 9.0], ridge=0.5) == approx([1, 2])


def test_category_gets_its_own_offset():
    rows = [(x, color) for x in range(4) for color in ("red", "blue")]
    targets = [x + (100 if color == "red" else 0) for x, color in rows]
    fitted = fit(Plan(k=8, rule=LocalLinear(ridge=1e-6)), rows, targets)
    assert predict_target(fitted, (5, "red")).label == approx(105, abs=0.01)


# Edge cases


def test_identical_neighbors_give_their_mean():
    fitted = fit_number_line([0.1, 0.1, 0.1], [1, 2, 6], k=3, rule=LocalLinear())
    assert predict_target(fitted, [50]).label == approx(3)


def test_fewer_neighbors_than_features_are_solvable():
    rows = [(0, 0, 0), (2, 2, 2)]
    fitted = fit(Plan(k=2, rule=LocalLinear(), normalize=None), rows, [0, 10])
    assert predict_target(fitted, (1, 1, 1)).label == approx(5)


# Properties


@pytest.mark.parametrize("seed", range(5))
def test_linear_function_is_recovered_with_a_tiny_ridge(seed):
    query, *rows = generate_points(seed, count=41, feature_count=3)

    def compute_target(x, y, z):
        return 7 + 2 * x - 3 * y + z

    fitted = fit(Plan(k=15, rule=LocalLinear(1e-6)), rows, [compute_target(*row) for row in rows])
    assert predict_target(fitted, query).label == approx(compute_target(*query), abs=1e-3)
