"""Leave-one-out cross-validation (lesson 8)"""


def loo_accuracy(points: list[float], labels: list[str]) -> float:
    """Return the leave-one-out accuracy of the nearest-neighbor classifier, from 0 to 1.

    Each point has one feature, so it is a number, and `labels[i]` is the true label of `points[i]`.
    Leave-one-out cross-validation holds out each point in turn, and predicts its label from the
    rest: the prediction is the label of the nearest other point. The accuracy is the number of
    correct predictions divided by the number of points.

    As in exercise 6, a duplicate of a point is another point, and of equally near points you take
    the one with the lowest index. Do not round, and do not modify the lists.

    >>> loo_accuracy([0, 1, 8, 9], ["a", "a", "b", "a"])  # correct for 0 and 1, not for 8 and 9
    0.5
    """
    correct_count = 0
    for i, point in enumerate(points):
        others = [j for j in range(len(points)) if j != i]
        nearest_index = min(others, key=lambda j: abs(points[j] - point))
        if labels[nearest_index] == labels[i]:
            correct_count += 1
    return correct_count / len(points)


# ---- for the checker ----
from . import Arguments, Random, generate_labels, generate_numbers  # noqa: E402

HINTS = [
    "Hold out each point, predict its label from the rest, and compare with its true label.",
    "If you always get 1.0, each point is finding itself. Skip it by index, not by value.",
    "List every j != i. min(others, key=lambda j: abs(points[j] - points[i])) is the neighbor.",
]
CASES = {
    "loo_accuracy([0, 1, 3, 10], ['a', 'a', 'a', 'b'])": 0.75,
    "loo_accuracy([0, 0, 5, 6], ['a', 'a', 'b', 'b'])": 1.0,
    "loo_accuracy([0, 1], ['a', 'b'])": 0.0,
    "loo_accuracy([0, 2000000000000], ['a', 'b'])": 0.0,
    "loo_accuracy([0, 2000000000000], ['a', 'a'])": 1.0,
}
MISTAKES = {
    "the training accuracy: each point finds itself.": (" if j != i", ""),
    "a point is left out by value, and its duplicates with it.": ("j != i", "points[j] != point"),
    "the number of correct predictions, not their proportion.": (" / len(points)", ""),
    "a percentage. Return a proportion, from 0 to 1.": ("return correct", "return 100 * correct"),
    "of equally near points, the last is taken.": ("min(others,", "min(reversed(others),"),
    "the error rate, not the accuracy.": ("] == labels", "] != labels"),
}
MAX_POINT_COUNT = 60  # so that a slow but correct answer finishes


def generate_arguments(random: Random, size: int) -> Arguments:
    count = min(size + 1, MAX_POINT_COUNT)
    return {"loo_accuracy": (generate_numbers(random, count), generate_labels(random, count))}
