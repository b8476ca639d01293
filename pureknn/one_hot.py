"""One-hot encoding, for the methods that need every feature to be a number.

A categorical feature becomes one *indicator* feature for each of its most frequent categories.
"""

from collections import Counter
from collections.abc import Sequence
from math import sqrt

from .metrics import Point

MAX_CATEGORIES = 20  # of one feature, that get an indicator


def find_common_categories(points: Sequence[Point]) -> list[list[str]]:
    """Return each feature's most frequent categories, in that order. A numeric one has none.

    >>> find_common_categories([(1.0, "red"), (2.0, "blue"), (3.0, "red")])
    [[], ['red', 'blue']]
    """
    categories = []
    for values in zip(*points):
        counts = Counter(values if isinstance(values[0], str) else ())
        # Sorting by name first keeps the order of the rows from deciding a tie.
        by_frequency = sorted(sorted(counts), key=counts.__getitem__, reverse=True)
        categories.append(by_frequency[:MAX_CATEGORIES])
    return categories


def count_encoded_features(categories: Sequence[Sequence[str]]) -> int:
    """Return the length of a point after `encode_one_hot`."""
    return sum(len(common) or 1 for common in categories)


def encode_one_hot(point: Point, categories: Sequence[Sequence[str]]) -> list[float]:
    """Replace each category with indicators, scaled so that two categories are 1 apart.

    >>> [round(x, 4) for x in encode_one_hot((5.0, "blue"), [[], ["red", "blue"]])]
    [5.0, 0.0, 0.7071]
    """
    encoded: list[float] = []
    for value, common in zip(point, categories):
        encoded += [sqrt(0.5) if value == each else 0.0 for each in common] if common else [value]
    return encoded
