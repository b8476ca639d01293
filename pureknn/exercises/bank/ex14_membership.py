"""LD-kNN's membership score (lesson 11)"""


def membership(members: list[float], query: float) -> float:
    """Return how strongly the query belongs to one class, by the LD-kNN rule.

    `members` are the query's neighbors that have that class's label. Each has one feature, so it
    is a number. Their centroid is their mean. The score is N * S / (D * D), where

    - N is the number of members;
    - S is their variance: the mean of the squared differences between each member and the centroid;
    - D is the distance from the query to the centroid.

    So a class scores well if it has many members, their variance is large, and their centroid is
    near. Neither S nor D will be 0. Do not round the result, and do not modify the list.

    >>> membership([1, 3], 0)  # the centroid is 2, so N = 2, S = 1 and D = 2
    0.5
    """
    centroid = sum(members) / len(members)
    variance = sum((x - centroid) ** 2 for x in members) / len(members)
    return len(members) * variance / (centroid - query) ** 2


# ---- for the checker ----
from . import Arguments, Random, generate_numbers  # noqa: E402

HINTS = [
    "Compute three things in turn: the centroid, the variance, and the distance.",
    "The variance is measured from the centroid. Only D involves the query.",
    "variance = sum((x - centroid) ** 2 for x in members) / len(members), which is S.",
]
CASES = {"membership([2, 8], 1)": 1.125, "membership([0, 0, 3], 3)": 1.5}
MISTAKES = {
    "the variance is measured from the query, not from the centroid.": (
        "x - centroid",
        "x - query",
    ),
    "S is divided by N - 1. Here it is N.": (
        "for x in members) / len(members)",
        "for x in members) / (len(members) - 1)",
    ),
    "the count N is left out.": ("len(members) * variance", "variance"),
    "D instead of D * D.": ("(centroid - query) ** 2", "abs(centroid - query)"),
    "the standard deviation instead of its square, the variance.": (
        "* variance",
        "* variance**0.5",
    ),
}


def generate_arguments(random: Random, size: int) -> Arguments:
    while True:
        query, *members = generate_numbers(random, size + 2)
        if min(members) < max(members) and sum(members) != query * len(members):
            return {"membership": (members, query)}
