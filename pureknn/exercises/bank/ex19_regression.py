"""Regression: predicting a number (lesson 10)"""


def predict_value(points: list[float], targets: list[float], query: float, k: int) -> float:
    """Return the mean of the targets of the k points that are nearest to the query.

    In regression, the thing to predict is a number, called the target. Here `points[i]` is one
    feature, such as the size of a house, and `targets[i]` is its target, such as its price. The
    distance from a point to the query is `abs(point - query)`.

    Take exactly k points: of equally near ones, those with the lowest index. k is at least 1, and
    at most the number of points. Do not round the result, and do not modify the lists.

    >>> predict_value([50, 60, 100], [200, 240, 500], 58, 2)  # the mean of 240 and 200
    220.0
    """
    order = sorted(range(len(points)), key=lambda i: abs(points[i] - query))
    return sum(targets[i] for i in order[:k]) / k


def rmse(y_true: list[float], y_pred: list[float]) -> float:
    """Return the root mean squared error, which says how far off the predictions typically are.

    Row i has the true target `y_true[i]`, and the prediction was `y_pred[i]`. Their difference is
    that row's error. Square each error, take the mean of the squares, and then its square root.

    >>> rmse([10, 20], [11, 13])  # the errors are 1 and 7, and (1 + 49) / 2 is 25
    5.0
    """
    squares = [(target - prediction) ** 2 for target, prediction in zip(y_true, y_pred)]
    return float((sum(squares) / len(squares)) ** 0.5)


# ---- for the checker ----
from . import Arguments, Random, generate_numbers  # noqa: E402

HINTS = [
    "Find the k nearest as in exercise 2, and then take a mean where exercise 3 would vote.",
    "Sort the indices by distance. Sorting (distance, target) pairs would break ties by target.",
    "order = sorted(range(len(points)), key=lambda i: abs(points[i] - query)); then order[:k].",
]
CASES = {
    "predict_value([1, 2, 9], [10, 30, 80], 0, 2)": 20.0,
    "predict_value([3, 1], [8, 5], 2, 1)": 8.0,
    "rmse([0, 0, 0, 0], [0, 0, 0, 6])": 3.0,
    "predict_value([0, 2000000000000], [1, 3], 0, 2)": 2.0,
}
MISTAKES = {
    "the mean of the points, not of their targets.": ("sum(targets[i]", "sum(points[i]"),
    "the sum of the targets, not their mean.": ("[:k]) / k", "[:k])"),
    "a signed difference: a distance needs `abs`.": ("abs(points[i]", "(points[i]"),
    "a tie goes to the smaller target, not to the lower index.": (
        "abs(points[i] - query))",
        "(abs(points[i] - query), targets[i]))",
    ),
    "no square root. That is the mean squared error.": (" ** 0.5", ""),
    "the squares are added up, but not divided by their number.": (" / len(squares)", ""),
    "the square root is taken before dividing, not after.": (
        "/ len(squares)) ** 0.5",
        "** 0.5) / len(squares)",
    ),
}


def generate_arguments(random: Random, size: int) -> Arguments:
    query, *points = generate_numbers(random, size + 1)
    targets = generate_numbers(random, 2 * size)
    return {
        "predict_value": (points, targets[:size], query, random.randint(1, size)),
        "rmse": (targets[:size], targets[size:]),
    }
