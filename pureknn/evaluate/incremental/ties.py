"""The votes when thousands of rows tie for k-th nearest, as duplicates and categories make them.

Under a built-in vote, rows at one distance have one weight. So a group of tied rows needs only a
count for each class, or its mean target, and those are computed once for all the queries.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from math import fsum
from typing import Any, NamedTuple

from ...metrics import Point
from ...model.registry import is_built_in
from ...neighbors import Fitted, Plan
from ...rule import Neighborhood
from ...search.heap import Candidates, select_k_nearest
from ...search.index import compute_search_limit
from ...search.wrappers import DeduplicatedIndex, RareCategoryIndex
from ...verdict import Prediction
from ...vote import Vote
from .lazy_list import LazyList


class Group(NamedTuple):
    """Training rows that have the same distance from a query."""

    distance: float
    rows: Sequence[int]
    point_index: int | None = None  # in the `DeduplicatedIndex`, or None for a single row
    excluded_rows: Sequence[int] = ()  # those of `rows` that are nearer, and listed separately

    @property
    def size(self) -> int:
        return len(self.rows) - len(self.excluded_rows)


class Tally(NamedTuple):
    """Neighbors that have the same distance and label. Under regression, the label is a mean."""

    distance: float
    label: Any
    row_count: int


def supports_tie_counting(plan: Plan, ks: Sequence[int | None]) -> bool:
    """Return True if `TieCounter` supports the plan at each of `ks`."""
    is_built_in_vote = isinstance(plan.rule, Vote) and is_built_in(plan.rule)
    return is_built_in_vote and plan.ties == "keep" and None not in ks


def build_tie_counter(fitted: Fitted) -> TieCounter | None:
    """Return a `TieCounter`, or None unless the model's index has found duplicate points."""
    search = fitted.search
    if isinstance(search, DeduplicatedIndex):
        return TieCounter(fitted, search, rare_index=None)
    if isinstance(search, RareCategoryIndex) and isinstance(search.index, DeduplicatedIndex):
        return TieCounter(fitted, search.index, rare_index=search)
    return None


def list_group_candidates(groups: list[Group]) -> Candidates:
    """Return each row of the groups, with its distance."""
    candidates = []
    for distance, rows, _, excluded_rows in groups:
        candidates += [(distance, row) for row in rows if row not in excluded_rows]
    return candidates


class TieCounter:
    """Searches for groups of rows. A `rare_index` holds the rows that share a rare category."""

    def __init__(
        self, fitted: Fitted, index: DeduplicatedIndex, rare_index: RareCategoryIndex | None
    ) -> None:
        self.fitted = fitted
        self.index = index
        self.rare_index = rare_index
        self.class_counts = LazyList(lambda i: Counter(self.get_labels(index.duplicate_rows[i])))
        self.target_sums = LazyList(lambda i: self.sum_targets(index.duplicate_rows[i]))

    @cached_property
    def point_indices(self) -> dict[int, int]:
        """The index of each row's distinct point."""
        return {row: i for i, rows in enumerate(self.index.duplicate_rows) for row in rows}

    def get_labels(self, rows: Sequence[int]) -> list[Any]:
        return [self.fitted.labels[row] for row in rows]

    def sum_targets(self, rows: Sequence[int]) -> tuple[float, float]:
        """Return the targets' median, and the sum of their offsets from it: 0 if all are equal."""
        targets = sorted(self.get_labels(rows))
        median = targets[len(targets) // 2]
        return median, fsum([target - median for target in targets])

    def find_groups(self, query: Point, k: int) -> list[Group]:
        """Return the groups that hold the k nearest rows and their ties, nearest first."""
        groups = []
        excluded_rows: dict[int, list[int]] = {}  # by point index
        if self.rare_index:
            rare_rows = self.rare_index.rare_rows.items()
            for row in {row for axis, rows in rare_rows for row in rows.get(query[axis], ())}:
                groups.append(
                    Group(self.rare_index.distance(query, self.fitted.points[row]), [row])
                )
                excluded_rows.setdefault(self.point_indices[row], []).append(row)
        for distance, i in self.index.index.find_candidates(query, k):
            groups.append(
                Group(distance, self.index.duplicate_rows[i], i, excluded_rows.get(i, ()))
            )

        groups.sort(key=lambda group: group.distance)
        sizes = list(accumulate(group.size for group in groups))
        kth_group = groups[bisect_left(sizes, min(k, sizes[-1]))]
        limit = compute_search_limit(kth_group.distance, self.index.max_tolerance)
        return [group for group in groups if group.distance <= limit and group.size]

    def tally_groups(self, groups: list[Group]) -> list[Tally]:
        """Return the groups' rows, counted by label."""
        tallies = []
        for group in groups:
            excluded_labels = self.get_labels(group.excluded_rows)
            if group.point_index is None:
                tallies.append(Tally(group.distance, self.fitted.labels[group.rows[0]], 1))
            elif self.fitted.plan.regress:
                median, offset_sum = self.target_sums[group.point_index]
                offset_sum -= fsum([target - median for target in excluded_labels])
                tallies.append(Tally(group.distance, median + offset_sum / group.size, group.size))
            else:
                counts = self.class_counts[group.point_index] - Counter(excluded_labels)
                tallies += [Tally(group.distance, label, n) for label, n in counts.items()]
        return tallies


def predict_from_tallies(
    predict_from_neighborhood: Callable[[Plan, Neighborhood], Prediction],
    fitted: Fitted,
    query: Point,
    tallies: list[Tally],
    ks: list[int],
) -> list[Prediction]:
    """Return the prediction at each k. Each of the sorted tallies acts as one weighted neighbor."""
    vote, tolerance = fitted.plan.rule, fitted.compute_tolerance(query)
    assert isinstance(vote, Vote)
    candidates = [(tally.distance, position) for position, tally in enumerate(tallies)]

    def predict(tally_count: int) -> Prediction:
        nearest = select_k_nearest(candidates, tally_count, "keep", tolerance)
        selected = [tallies[position] for _, position in nearest]
        distances = [distance for distance, _ in nearest]
        weights = [
            w * tally.row_count for w, tally in zip(vote.compute_weights(distances), selected)
        ]
        neighborhood = Neighborhood(
            query=query,
            distances=distances,
            indices=[position for _, position in nearest],
            labels=[tally.label for tally in selected],
            points=[],  # a vote reads neither these nor the row weights
            row_weights=[],
            metric=fitted.distance,
            classes=fitted.classes,
            class_weights=fitted.class_weights,
            tolerance=tolerance,
        )
        plan = replace(fitted.plan, rule=Vote(vote.name, lambda _: weights))
        return predict_from_neighborhood(plan, neighborhood)

    predictions = LazyList(predict)  # many values of k end in the same tally
    row_counts = list(accumulate(tally.row_count for tally in tallies))
    return [predictions[bisect_left(row_counts, k) + 1] for k in ks]
