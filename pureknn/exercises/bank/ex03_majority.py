"""The majority vote (lesson 1)"""


def majority(labels: list[str]) -> str:
    """Return the label that occurs most often, which statisticians call the mode.

    A label is the name of a row's class. These are the labels of the neighbors, nearest first. If
    several labels tie for the highest count, return whichever of those appears earliest in the
    list. A `set` will not help with that, because it does not keep the order.

    Do not modify the list.

    >>> majority(["a", "b", "b"])
    'b'
    >>> majority(["c", "b", "a", "a", "b"])  # a and b have two each, and a b is nearer
    'b'
    """
    return max(labels, key=labels.count)


# ---- for the checker ----
from . import Arguments, Random, generate_labels  # noqa: E402

HINTS = [
    "Count each label. Then think about what happens when two counts are equal.",
    "Among equal items, `max` returns the first. So give it the labels in their original order.",
    "max(labels, key=...), where the key counts a label.",
]
CASES = {
    "majority(['z', 'b', 'b'])": "b",
    "majority(['a', 'c', 'c', 'b', 'c'])": "c",
    "majority(['m', 'a', 'z', 'z', 'a', 'm'])": "m",
    "majority(['c', 'a', 'a', 'b', 'b'])": "a",
    "majority(['a', 'b'])": "a",
    "majority(['b', 'a'])": "b",
    "majority(['c', 'd'])": "c",
    "majority(['d', 'c'])": "d",
}
MISTAKES = {
    "the nearest neighbor alone decides.": ("max(labels, key=labels.count)", "labels[0]"),
    "a tie is broken alphabetically, not by distance.": ("max(labels,", "max(sorted(labels),"),
    "a tie goes to the nearest neighbor of all, even if its label is not among the tied.": (
        "return max(labels, key=labels.count)",
        "from statistics import multimode\n"
        "    return labels[0] if len(multimode(labels)) > 1 else multimode(labels)[0]",
    ),
    "the alphabetically last label, not the most frequent.": (", key=labels.count", ""),
}
SYMPTOMS = {
    "right counts, but a tie does not go to the label that appears first.": lambda actual, labels: (
        labels.count(actual) == max(map(labels.count, labels))
    )
}


def generate_arguments(random: Random, size: int) -> Arguments:
    return {"majority": (generate_labels(random, size),)}
