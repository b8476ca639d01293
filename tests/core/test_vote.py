"""Step 4, by vote."""

from random import Random

import pytest
from pytest import approx

from pureknn.vote import (
    VOTES,
    compute_class_weights,
    dudani_weights,
    equal_weights,
    gaussian_weights,
    inverse_square_weights,
    inverse_weights,
    tally,
)

# Worked values


@pytest.mark.parametrize(
    "compute_weights, expected",
    [
        (equal_weights, [1, 1, 1]),
        (inverse_weights, [1 / 1, 1 / 2, 1 / 4]),
        (inverse_square_weights, [1 / 1, 1 / 4, 1 / 16]),
        (dudani_weights, [3 / 3, 2 / 3, 0 / 3]),  # (4 - d) / (4 - 1)
        (gaussian_weights, [0.8825, 0.6065, 0.1353]),  # exp(-1/8), exp(-1/2), exp(-2)
    ],
)
def test_weights_at_distances_1_2_and_4(compute_weights, expected):
    assert compute_weights([1.0, 2.0, 4.0]) == approx(expected, abs=1e-4)


def test_tally_sums_weights_by_label():
    assert tally(["a", "b", "b"], [1.0, 0.5, 0.25]) == {"a": 1, "b": 0.75}


def test_balanced_class_weights_give_each_class_the_same_total():
    weights = compute_class_weights("balanced", counts={"a": 3, "b": 1})
    assert weights == approx({"a": 4 / (2 * 3), "b": 4 / (2 * 1)})


def test_class_without_a_given_weight_gets_one():
    assert compute_class_weights({"b": 5}, counts={"a": 2, "b": 1}) == {"a": 1, "b": 5}


# Ties


def test_dudani_uses_majority_vote_when_distances_are_equal():
    assert dudani_weights([3.0, 3.0, 3.0]) == [1, 1, 1]  # the formula would give 0 / 0


# Edge cases


@pytest.mark.parametrize("compute_weights", [inverse_weights, inverse_square_weights])
def test_only_exact_matches_vote_under_inverse_rules(compute_weights):
    assert compute_weights([0.0, 0.0, 0.001]) == [1, 1, 0]  # the formula would give 1 / 0


def test_gaussian_uses_majority_vote_when_all_distances_are_zero():
    assert gaussian_weights([0.0, 0.0]) == [1, 1]  # d / d_k would be 0 / 0


# Properties

for_each_vote = pytest.mark.parametrize("compute_weights", VOTES.values())


def generate_distances(seed):
    random = Random(seed)
    return sorted(random.uniform(0.1, 9) for _ in range(7))


def compute_fractions(weights):
    return [weight / sum(weights) for weight in weights]


@for_each_vote
def test_weight_never_increases_with_distance(compute_weights):
    for seed in range(20):
        weights = compute_weights(generate_distances(seed))
        assert weights == sorted(weights, reverse=True)
        assert weights[0] > 0 and weights[-1] >= 0


@for_each_vote
def test_vote_fractions_are_independent_of_units(compute_weights):
    for seed in range(20):
        meters = generate_distances(seed)
        millimeters = [1000 * distance for distance in meters]
        expected = compute_fractions(compute_weights(meters))
        assert compute_fractions(compute_weights(millimeters)) == approx(expected)
