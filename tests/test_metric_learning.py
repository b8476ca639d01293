"""Both kinds of metric learning: whitening for Mahalanobis, and learned feature weights."""

import json
from math import dist, exp, isfinite
from random import Random

import pytest

from pureknn import KNNError
from pureknn.metric_learning import differentiate_vote, learn_feature_weights, normalize_weights
from pureknn.whitening import MAX_ENCODED_FEATURES, Whitening, fit_whitening, whiten

DIAGONALS = [(0.0, 0.0), (2.0, 2.0), (4.0, 4.0), (3.0, 0.0), (5.0, 2.0), (7.0, 4.0)]
DEGENERATE_POINTS = {
    "one row": [(1.0, "a")],
    "duplicate rows": [(0.1, "a")] * 6,
    "one row for each class": [(0.0, "a"), (1.0, "b")],
    "huge values": [(1e100 * x, "a") for x in range(6)],
    "tiny values": [(1e-200 * x, "a") for x in range(6)],
    "compact classes far apart": [(1e100 * (x % 2), 1e-140 * x) for x in range(6)],
}


def generate_points(row_count, seed=0):
    """Return random points with four numeric features and a categorical one."""
    random = Random(seed)
    return [
        (*[random.gauss(0, 1) for _ in range(4)], random.choice("xyz")) for _ in range(row_count)
    ]


def measure_mahalanobis(a, b, whitening):
    return dist(whiten(a, whitening), whiten(b, whitening))


def test_mahalanobis_distances_match_worked_values():
    # W = 8/3 everywhere, so S = 8/3 [[1, 0.9], [0.9, 1]].
    whitening = fit_whitening(DIAGONALS, "aaabbb")
    distances = [measure_mahalanobis((6.0, 5.5), point, whitening) for point in DIAGONALS]
    assert distances == pytest.approx([3.6769, 2.4535, 1.2952, 4.3415, 3.7037, 3.4269], abs=1e-4)


def test_whitening_without_labels_uses_the_overall_covariance():
    # W = diag(1, 9), so S = diag(1.4, 8.6).
    whitening = fit_whitening([(-1.0, -3.0), (-1.0, 3.0), (1.0, -3.0), (1.0, 3.0)], None)
    assert measure_mahalanobis((0, 0), (1, 1), whitening) ** 2 == pytest.approx(1 / 1.4 + 1 / 8.6)


def test_whitening_one_hot_encodes_categories():
    # Each indicator has variance 1/8, and their difference 1/4. So S is 0.2375 along it.
    whitening = fit_whitening([("red",), ("blue",)], None)
    assert measure_mahalanobis(("red",), ("blue",), whitening) ** 2 == pytest.approx(1 / 0.2375)
    unseen = [measure_mahalanobis(("green",), (color,), whitening) for color in ("red", "blue")]
    assert unseen[0] == pytest.approx(unseen[1])


def test_whitening_round_trips_through_json():
    whitening = fit_whitening(generate_points(30), None)
    assert Whitening(*json.loads(json.dumps(whitening))) == whitening


def test_whitening_rejects_too_many_features():
    with pytest.raises(KNNError, match="mahalanobis.*200.*201"):
        fit_whitening([(0.0,) * (MAX_ENCODED_FEATURES + 1)], None)


def test_vote_derivatives_match_finite_differences():
    query, *points = [point[:4] for point in generate_points(8)]
    values = [1, 0, 0, 1, 1, 0, 1]
    vote, derivatives = differentiate_vote(query, points, values)
    for axis, derivative in enumerate(derivatives):
        moved = [
            [x * exp(1e-6 / 2 * (i == axis)) for i, x in enumerate(p)] for p in (query, *points)
        ]
        change = differentiate_vote(moved[0], moved[1:], values)[0] - vote
        assert change / 1e-6 == pytest.approx(derivative, abs=1e-5)


@pytest.mark.parametrize(
    "compute_label, regress, relevant",
    [
        (lambda x: x[0] * x[2] > 0, False, {0, 2}),  # neither feature is informative alone
        (lambda x: x[4] == "y", False, {4}),
        (lambda x: 1e6 * (x[1] + 3 * (x[4] == "x")), True, {1, 4}),
    ],
)
def test_learned_weights_favor_relevant_features(compute_label, regress, relevant):
    points = generate_points(100)
    fractions = normalize_weights(
        learn_feature_weights(points, list(map(compute_label, points)), regress, 2)
    )
    assert sum(fractions[feature] for feature in relevant) > 0.8
    assert min(fractions[feature] for feature in relevant) > 0.1


def test_learned_weights_reflect_a_minority_class_in_a_large_table():
    points = generate_points(4000)
    weights = learn_feature_weights(points, [x[3] > 2.6 for x in points], False, 2)
    assert normalize_weights(weights)[3] > 0.8


def test_learned_metric_is_invariant_to_units_and_minkowski_order():
    points = generate_points(40)
    labels = [x[0] + x[1] > 0 for x in points]
    weights = learn_feature_weights(points, labels, False, 2)
    other = learn_feature_weights([(1024 * x[0], *x[1:]) for x in points], labels, False, 1)
    assert (1024 * other[0] / other[1]) ** 2 == pytest.approx(weights[0] / weights[1])
    assert sum(weights) == pytest.approx(5)


def test_metric_learning_is_invariant_to_row_order():
    rows = [(x, "abc"[i % 3]) for i, x in enumerate(generate_points(20) * 2)]
    original = list(zip(*rows))
    shuffled = list(zip(*Random(1).sample(rows, len(rows))))
    assert learn_feature_weights(*original, False, 2) == learn_feature_weights(*shuffled, False, 2)
    assert fit_whitening(*original) == fit_whitening(*shuffled)


@pytest.mark.parametrize("points", DEGENERATE_POINTS.values(), ids=DEGENERATE_POINTS)
def test_metric_learning_is_finite_on_degenerate_points(points):
    labels = [float(i % 2) for i in range(len(points))]
    for regress in (False, True):
        assert sum(learn_feature_weights(points, labels, regress, 2)) == pytest.approx(2)
    whitening = fit_whitening(points, labels)
    assert isfinite(measure_mahalanobis(points[0], points[-1], whitening) ** 2)
