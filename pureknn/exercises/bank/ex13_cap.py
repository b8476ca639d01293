"""CAP: a local centroid for each class (lesson 11)"""


def cap_centers(points: list[float], labels: list[str], query: float, k: int) -> dict[str, float]:
    """Return a dict from each label to its class's local centroid.

    Each point has one feature, so it is a number, and `labels[i]` is the label of `points[i]`. A
    class is all the points with one label, and the centroid of some points is their mean. For each
    class separately, find its k points that are nearest to the query. Their centroid is the class's
    local centroid. (The CAP rule, for "categorical average patterns", then predicts the class whose
    local centroid is nearest. You only find the centroids.)

    A class with fewer than k points uses all that it has. You need no rule for ties. Do not round
    the results, and do not modify the lists.

    >>> cap_centers([1, 3, 9, 20], ["a", "a", "a", "b"], 0, 2)  # a: the mean of 1 and 3
    {'a': 2.0, 'b': 20.0}
    """
    nearest_first = sorted(zip(points, labels), key=lambda pair: abs(pair[0] - query))
    points_by_label: dict[str, list[float]] = {}
    for point, label in nearest_first:
        points_by_label.setdefault(label, []).append(point)
    centroids = {}
    for label, class_points in points_by_label.items():
        members = class_points[:k]
        centroids[label] = sum(members) / len(members)
    return centroids


# ---- for the checker ----
from . import Arguments, Random, generate_labels, generate_numbers  # noqa: E402

HINTS = [
    "Group the points by label first, and search each class separately.",
    "Sort a class's points by abs(point - query), keep k, and take the mean of those.",
    "Divide by the number of points that you kept, not by k: a small class has fewer.",
]
CASES = {
    "cap_centers([0, 6, 8, 10, 14, 30], ['a', 'a', 'a', 'b', 'b', 'b'], 7.5, 2)": {"a": 7, "b": 12},
    "cap_centers([1, 3, 20], ['a', 'a', 'b'], 0, 2)": {"a": 2.0, "b": 20.0},
    "cap_centers([2, 5, 9], ['a', 'a', 'a'], 2, 2)": {"a": 3.5},
    "cap_centers([3000000000000, 2000000000000], ['a', 'a'], 0, 1)": {"a": 2e12},
}
MISTAKES = {
    "the k nearest overall. CAP takes k from each class.": ("- query))", "- query))[:k]"),
    "the mean of the whole class, not of its k nearest.": ("class_points[:k]", "class_points"),
    "the mean of the distances, not of the points.": (
        "append(point)",
        "append(abs(point - query))",
    ),
    "a signed difference: a distance needs `abs`.": ("abs(pair", "(pair"),
    "dividing by k, although a class has fewer points.": ("len(members)", "k"),
}


def generate_arguments(random: Random, size: int) -> Arguments:
    query, *points = generate_numbers(random, size + 1)
    # The task has no rule for ties, so drop any point that mirrors another across the query.
    points = [point for point in points if point >= query or 2 * query - point not in points]
    k = random.randint(1, 1 + size // 2)
    return {"cap_centers": (points, generate_labels(random, len(points)), query, k)}
