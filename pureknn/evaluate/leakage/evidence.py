"""The statistics and thresholds that the leakage checks share."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice, pairwise
from math import sqrt
from random import Random
from typing import Any

from ...normalize import mean, zscore
from ...records import Dataset

type Pairs = list[tuple[int, int]]  # of row indices

MIN_ROW_COUNT = 20  # in fewer rows, a pattern may be chance
MIN_SUPPORT = 5  # the rows that must support a relation between a feature and the label
MIN_GROUP_COUNT = 10  # fewer values are ordinary categories
STRONG_AGREEMENT = 0.9


def are_integers(values: Iterable[float]) -> bool:
    return all(value.is_integer() for value in values)


def exceeds_true_fraction(outcomes: Iterable[bool], count: int, min_fraction: float) -> bool:
    """Return True if over `min_fraction` of the first `count` outcomes are True.

    The outcomes must be in random order, because it returns False early once their running
    fraction is three standard errors below `min_fraction`.
    """
    true_count = 0
    for seen_count, outcome in enumerate(islice(outcomes, count), 1):
        if outcome:
            true_count += 1
        standard_error = sqrt(min_fraction * (1 - min_fraction) / seen_count)
        if seen_count > MIN_SUPPORT and true_count / seen_count < min_fraction - 3 * standard_error:
            return False
    return true_count > min_fraction * count


class LabelRelation:
    """Measures how the label varies along each feature."""

    def __init__(self, dataset: Dataset, regress: bool, distinct_indices: list[int]) -> None:
        self.dataset = dataset
        self.regress = regress
        # Duplicates, and rows that are sorted by label, would agree whatever the feature.
        self.indices = Random(0).sample(distinct_indices, len(distinct_indices))
        self.class_counts: Counter[Any] = Counter()
        # The mean disagreement of two random rows, as `compute_agreement` measures it.
        if regress:
            _, standard_deviation = zscore(dataset.labels)
            self.chance_disagreement = 2 * standard_deviation * standard_deviation
        else:
            self.class_counts.update(dataset.labels)
            proportions = [count / len(dataset) for count in self.class_counts.values()]
            self.chance_disagreement = 1 - sum(p * p for p in proportions)

    def list_adjacent_pairs(self, feature: int) -> tuple[Pairs, Pairs]:
        """Sort the rows by a feature. Return the adjacent pairs of equal and of unequal value."""
        column = self.dataset.columns[feature]
        indices = [index for index in self.indices if column[index] is not None]
        equal_pairs, unequal_pairs = [], []
        for first, second in pairwise(sorted(indices, key=column.__getitem__)):
            if column[first] == column[second]:
                equal_pairs.append((first, second))
            else:
                unequal_pairs.append((first, second))
        return equal_pairs, unequal_pairs

    def has_enough_pairs(self, pairs: Pairs, allowed_changes: int = 0) -> bool:
        """Return True if agreement among this many pairs could be told from chance."""
        if self.regress:
            return len(pairs) >= 2 * MIN_SUPPORT and self.chance_disagreement > 0
        return len(pairs) * self.chance_disagreement - allowed_changes >= MIN_SUPPORT

    def compute_agreement(self, pairs: Pairs, allowed_changes: int = 0) -> float:
        """Return 1 if the paired rows have equal labels, and 0 if they agree only by chance.

            agreement = 1 - disagreement / (the disagreement of as many random pairs)

        Disagreement counts the pairs of different classes, less `allowed_changes`, or sums the
        targets' squared differences. With too few pairs to tell, the result is 0.
        """
        if not self.has_enough_pairs(pairs, allowed_changes):
            return 0.0
        labels = self.dataset.labels
        expected = len(pairs) * self.chance_disagreement
        if self.regress:
            return float(1 - sum((labels[i] - labels[j]) ** 2 for i, j in pairs) / expected)
        change_count = sum(1 for i, j in pairs if labels[i] != labels[j])
        return 1 - (change_count - allowed_changes) / (expected - allowed_changes)

    def are_labels_sorted(self, pairs: Pairs) -> bool:
        """Return True if, along these pairs, the classes form runs or the target is monotonic."""
        if not self.regress:
            return self.compute_agreement(pairs, len(self.class_counts) - 1) >= STRONG_AGREEMENT
        labels = self.dataset.labels
        increases = [labels[i] < labels[j] for i, j in pairs if labels[i] != labels[j]]
        if len(increases) < 2 * MIN_SUPPORT:
            return False
        return max(mean(increases), 1 - mean(increases)) >= STRONG_AGREEMENT
