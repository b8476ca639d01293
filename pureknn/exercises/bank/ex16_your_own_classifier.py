"""Your own functions, inside the real classifier (lesson 16)"""

from ... import KNNClassifier


def city_blocks(a: list[float], b: list[float]) -> float:
    """Return the Manhattan distance, also called the city-block or L1 distance.

    It is the sum of the absolute differences between the two rows, feature by feature. An absolute
    difference is never negative. Do not modify the lists.

    >>> city_blocks([1, 5], [4, 1])  # 3 + 4
    7
    """
    return sum(abs(x - y) for x, y in zip(a, b))


def gentle_weights(distances: list[float]) -> list[float]:
    """Return a new list with a weight of 1 / (1 + d) for each distance d, in the same order.

    >>> gentle_weights([0, 1, 3])
    [1.0, 0.5, 0.25]
    """
    return [1 / (1 + distance) for distance in distances]


def build(k: int) -> KNNClassifier:
    """Return a KNNClassifier that takes k neighbors and uses your two functions. Do not fit it.

    A hyperparameter is a choice that you make before fitting, such as k. The hyperparameter
    `metric=` can be any function that gives the distance between two rows, and `rule=` any function
    that turns distances into the weights of votes. Pass the two functions themselves, and leave the
    other hyperparameters at their defaults.

    When this passes, fit one on `load_iris()` in a notebook, and print `model.explain(row)`.
    """
    return KNNClassifier(k, metric=city_blocks, rule=gentle_weights)


# ---- for the checker ----
from . import Arguments, Random, generate_distances, generate_numbers  # noqa: E402

HINTS = [
    "The first two are one line each. The third only passes them to the classifier.",
    "Pass the functions themselves, with no parentheses after their names.",
    "KNNClassifier(k, metric=city_blocks, rule=gentle_weights)",
]
FITTED_MODEL = "build(3).fit([[1, 0], [1, 2], [-3, 1], [9, 9]], 'abba')"
CASES = {
    "city_blocks([1, 5], [4, 1])": 7,
    "gentle_weights([0, 1, 3])": [1.0, 0.5, 0.25],
    "build(1).k": 1,
    "build(3).k": 3,
    "build(8).k": 8,
    "build(40).k": 40,
    "build(3).metric is city_blocks": True,
    "build(3).rule is gentle_weights": True,
    "build(3).classes_  # of a model that is not fitted": None,  # raises, as the solution does
    f"{FITTED_MODEL}.explain([0, 0]).scores": {"a": 0.5, "b": 0.45},
    "[build(3).normalize, build(3).ties, build(3).missing]": ["auto", "keep", "error"],
    "[build(3).radius, build(3).min_share, build(3).class_weights, build(3).feature_weights]": (
        [None] * 4
    ),
}
MISTAKES = {
    "signed differences cancel out: each needs `abs`.": ("abs(x - y)", "x - y"),
    "1 / d instead of 1 / (1 + d).": ("[1 / (1 + distance)", "[1 / distance"),
    "the classifier is not given k.": ("(k, metric", "(metric"),
    "the classifier is not given your metric.": ("metric=city_blocks, ", ""),
    "the classifier is not given your rule.": (", rule=gentle_weights", ""),
}


def generate_arguments(random: Random, size: int) -> Arguments:
    values = generate_numbers(random, 2 * size)
    return {
        "city_blocks": (values[:size], values[size:]),
        "gentle_weights": (generate_distances(random, size),),
    }
