"""Further reading: learn the feature weights from the labels, by gradient ascent.

Scaling gives every feature the same influence, though few deserve it. An expert can weight the
features by hand, which the article calls stretching the axes. `feature_weights="learn"` finds the
weights at fit instead, so that those of irrelevant features approach 0. The method is a diagonal
form of neighborhood components analysis. whitening.py has another kind of metric learning.

The weights depend on the labels, so a score on the training set is optimistically biased.
"""

from collections.abc import Sequence
from itertools import chain, repeat, zip_longest
from math import dist, exp, fsum, sqrt, sumprod
from operator import mul
from typing import Any

from .metrics import Point
from .normalize import mean, zscore
from .one_hot import encode_one_hot, find_common_categories
from .search.heap import MIN_DISTANCE, TOLERANCE, group_by_label

SAMPLE_SIZE = 480  # the rows to learn from
NEIGHBOR_COUNT = 40  # in each row's soft vote
STEP_COUNT = 20
BATCH_SIZE = 24  # the rows in each step's mini-batch
INITIAL_TOTAL_WEIGHT = 6
LEARNING_RATE = 0.6  # it decreases linearly to 0
AVERAGED_STEPS = 10  # in the moving average of a squared gradient
PENALTY = 0.5  # on the sum of the weights: L1 regularization
SMOOTHING = 0.05  # added to a probability, so that no misclassified row dominates the gradient


def compute_softmax_weights(distances: Sequence[float]) -> list[float]:
    """Divide one vote among the neighbors. Unlike a count of the k nearest, it is differentiable.

        p = exp(-d^2) / sum exp(-d^2)

    >>> [round(p, 3) for p in compute_softmax_weights([1.0, 1.0, 2.0])]
    [0.488, 0.488, 0.024]
    """
    nearest = min(distances)  # subtracting it changes no p, and keeps the sum from underflowing
    weights = [exp(nearest * nearest - d * d) for d in distances]
    total = sum(weights)
    return [weight / total for weight in weights]


def differentiate_vote(
    query: Point, points: Sequence[Point], values: Sequence[float]
) -> tuple[float, list[float]]:
    """Return the neighbors' soft vote, and its derivative by the log of each feature's weight.

        vote = sum p value          derivative = sum p (vote - value) difference^2

    The neighbor of value 0 lies along the second axis. More weight there raises the vote:

    >>> differentiate_vote((0, 0), [(1, 0), (0, 1)], [1, 0])
    (0.5, [-0.25, 0.25])
    """
    probabilities = compute_softmax_weights([dist(query, point) for point in points])
    vote = sumprod(probabilities, values)
    coefficients = [p * (vote - value) for p, value in zip(probabilities, values)]
    # difference^2 = x^2 - 2 q x + q^2. The coefficients sum to 0, so the last term drops out.
    derivatives = [
        sumprod(coefficients, map(mul, column, column)) - 2 * q * sumprod(coefficients, column)
        for q, column in zip(query, zip(*points))
    ]
    return vote, derivatives


def compute_gradient(
    points: Sequence[Point], labels: Sequence[Any], batch: Sequence[int], regress: bool
) -> list[float]:
    """Return the objective's derivative by the log of each feature's weight.

    Each row of the batch is predicted by a soft vote of the other rows. The objective is

        classification   mean log(probability of the row's own class)
        regression       -log(RMSE)
    """
    votes, derivatives = [], []
    for row in batch:
        distances = list(map(dist, repeat(points[row]), points))
        by_distance = sorted(range(len(points)), key=distances.__getitem__)
        # A row's duplicates are its neighbors under any weights, so they do not vote.
        neighbors = by_distance[distances.count(0) :][:NEIGHBOR_COUNT] or [row]
        values = [labels[i] if regress else float(labels[i] == labels[row]) for i in neighbors]
        vote, derivative = differentiate_vote(points[row], [points[i] for i in neighbors], values)
        votes.append(vote)
        derivatives.append(derivative)

    # The chain rule: multiply by the objective's derivative by each vote.
    if regress:
        errors = [labels[row] - vote for row, vote in zip(batch, votes)]
        mean_squared_error = mean([error * error for error in errors]) + TOLERANCE
        factors = [error / mean_squared_error for error in errors]
    else:
        factors = [1 / (vote + SMOOTHING) for vote in votes]
    return [sumprod(factors, column) / len(batch) for column in zip(*derivatives)]


def draw_balanced_sample(
    points: Sequence[Point], labels: Sequence[Any], regress: bool
) -> list[tuple[Point, Any]]:
    """Return (point, label) pairs, drawn from each class in turn. Row order has no effect."""
    from random import Random  # imported late, so that other models start sooner

    pairs = sorted(zip(points, labels), key=lambda pair: (pair[0], repr(pair[1])))
    random = Random(0)
    random.shuffle(pairs)
    if not regress:
        classes = group_by_label([label for _, label in pairs], pairs).values()
        pairs = [pair for pair in chain(*zip_longest(*classes)) if pair is not None]
    sample = pairs[:SAMPLE_SIZE]
    return random.sample(sample, len(sample))


def standardize(values: Sequence[float]) -> tuple[list[float], float]:
    """Return the z-scores, and 1 / standard deviation. Both are 0 if the values are all equal."""
    offset, deviation = zscore(values)
    factor = 1 / deviation if deviation > MIN_DISTANCE and min(values) < max(values) else 0.0
    return [(value - offset) * factor for value in values], factor


def ascend_gradient(
    columns: Sequence[Sequence[float]], features: list[int], labels: Sequence[Any], regress: bool
) -> list[float]:
    """Return each feature's weight. `features` has the feature index of each encoded column.

    This is RMSProp: each derivative is divided by its own recent root mean square.
    """
    feature_count, row_count = features[-1] + 1, len(labels)
    weights = [INITIAL_TOTAL_WEIGHT / feature_count] * feature_count
    mean_squares = [0.0] * feature_count
    for step in range(STEP_COUNT):
        weighted_columns = [
            map(mul, column, repeat(sqrt(weights[feature])))
            for feature, column in zip(features, columns)
        ]
        batch = [(step * BATCH_SIZE + i) % row_count for i in range(min(BATCH_SIZE, row_count))]
        gradient = compute_gradient(list(zip(*weighted_columns)), labels, batch, regress)
        step_size = LEARNING_RATE * (1 - step / STEP_COUNT)
        for feature, column_derivatives in group_by_label(features, gradient).items():
            derivative = sum(column_derivatives) - PENALTY * weights[feature] / row_count
            change = derivative * derivative - mean_squares[feature]
            mean_squares[feature] += change / min(step + 1, AVERAGED_STEPS)
            weights[feature] *= exp(
                step_size * derivative / (sqrt(mean_squares[feature]) + TOLERANCE)
            )
    return weights


def learn_feature_weights(
    points: Sequence[Point], labels: Sequence[Any], regress: bool, p: float
) -> list[float]:
    """Return a weight for each feature, under which a row's neighbors predict its label.

    The weights have a mean of 1, and are for the Minkowski metric of order `p`.

    >>> points = [(float(x), float(x * 7 % 10)) for x in range(20)]
    >>> [round(w) for w in learn_feature_weights(points, "a" * 10 + "b" * 10, regress=False, p=2)]
    [2, 0]
    """
    categories = find_common_categories(points)
    sample_points, sample_labels = zip(*draw_balanced_sample(points, labels, regress))
    features = []  # the feature index of each encoded column
    for feature, common in enumerate(categories):
        features += [feature] * (len(common) or 1)
    columns: list[Sequence[float]] = list(
        zip(*[encode_one_hot(point, categories) for point in sample_points])
    )
    # The learning rate suits z-scores, whichever scaling the model has.
    scale_factors = [1.0] * len(categories)
    for position, feature in enumerate(features):
        if not categories[feature]:
            columns[position], scale_factors[feature] = standardize(columns[position])
    targets = standardize(sample_labels)[0] if regress else sample_labels
    weights = ascend_gradient(columns, features, targets, regress)

    # Convert weights on squared z-scores to weights on the p-th powers of the model's differences.
    axis_factors = [sqrt(weight) * factor for weight, factor in zip(weights, scale_factors)]
    largest = max(axis_factors)
    weights = [(factor / largest) ** p if largest else 1.0 for factor in axis_factors]
    return [len(weights) * fraction for fraction in normalize_weights(weights)]


def normalize_weights(weights: Sequence[float]) -> list[float]:
    """Return each weight's fraction of the total, or equal fractions if the total is 0.

    >>> normalize_weights([3.0, 1.0])
    [0.75, 0.25]
    """
    total = fsum(weights)
    return [weight / total if total else 1 / len(weights) for weight in weights]
