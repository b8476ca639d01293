"""A test row's predictions under every plan and k of a grid, from one search.

The candidates for the largest k include the neighbors for every smaller k. The rules that take k
rows from each class need a search of their own, since a distant class has no overall neighbor.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import chain
from math import inf
from operator import itemgetter
from typing import Any

from ...errors import KNNError, RowNumber
from ...metrics import Point
from ...model.planning import can_cache_predictions
from ...neighbors import Fitted, Plan
from ...records import Dataset
from ...rule import Neighborhood
from ...search.backends import search_batch
from ...search.heap import Candidates, compute_tie_limit, group_by_label, select_neighbors
from ...verdict import Prediction
from ..folds import Split
from .fold import SplitModel
from .ranking import truncate_candidates
from .running_sums import RunningSums, supports_running_sums
from .ties import TieCounter, list_group_candidates, predict_from_tallies, supports_tie_counting

type Grid = list[tuple[Plan, list[Any]]]  # plans that differ in steps 4 and 5, with ascending ks

# Each of these is a multiple of k.
MAX_MERGED_CANDIDATES = 15  # with more, a second search is faster than merging the classes' lists
MAX_LISTED_CANDIDATES = 8  # with more, counting the tied rows is faster than listing them


def find_largest_k(ks: Sequence[Any]) -> int | None:
    """Return the largest k. None, which takes every row within the radius, exceeds any number."""
    return None if None in ks else max(ks)


def find_representatives(grid: Grid, dataset: Dataset, split: Split) -> list[int]:
    """For each test row, return the index of the first that must have the same predictions."""
    is_leave_one_out = split.train is None
    # Under leave-one-out, duplicates' training sets differ in row order, which "first" reads.
    if is_leave_one_out and grid[0][0].ties == "first":
        return split.test
    if not all(can_cache_predictions(plan) for plan, _ in grid):
        return split.test
    first_indices: dict[Hashable, int] = {}
    representatives = []
    for index in split.test:
        key = (*dataset[index], dataset.labels[index] if is_leave_one_out else None)
        representatives.append(first_indices.setdefault(key, index))
    return representatives


class GridPredictor:
    """Each result is a label, or with `with_probabilities` a (label, probabilities) pair."""

    def __init__(
        self,
        predict_from_neighborhood: Callable[[Plan, Neighborhood], Prediction],
        grid: Grid,
        with_probabilities: bool,
    ) -> None:
        self.predict_from_neighborhood = predict_from_neighborhood
        self.grid = grid
        self.with_probabilities = with_probabilities
        self.supports_sums = [
            supports_running_sums(plan, ks, with_probabilities) for plan, ks in grid
        ]
        self.supports_tie_counting = all(supports_tie_counting(plan, ks) for plan, ks in grid)
        ks_by_kind = group_by_label(
            [plan.rule.per_class for plan, _ in grid], [ks for _, ks in grid]
        )
        # The keys are values of `Rule.per_class`. True is first, as its search may serve both.
        self.largest_ks = {
            per_class: find_largest_k(list(chain(*ks_by_kind[per_class])))
            for per_class in sorted(ks_by_kind, reverse=True)
        }

    def predict_rows(
        self, model: SplitModel, dataset: Dataset, indices: list[int]
    ) -> dict[int, list[Any]]:
        """Return each test row's results, in the order of the grid, by the row's index."""
        queries, results = [], {}
        tie_counter = model.tie_counter if self.supports_tie_counting else None
        try:
            for index in indices:
                queries.append(model.scale(dataset[index]))
            if tie_counter:
                for index, query in zip(indices, queries):
                    results[index] = self.predict_with_tie_counter(model, query, tie_counter)
            else:
                for position, candidate_lists in self.search_together(model, queries):
                    index = indices[position]
                    results[index] = self.predict(model, queries[position], candidate_lists)
        except KNNError as error:
            raise KNNError(RowNumber(index), ": ", error) from None
        return results

    def search_together(
        self, model: SplitModel, queries: list[Point]
    ) -> Iterator[tuple[int, list[Candidates] | None]]:
        """Yield each query's position, in any order, with its candidates if a batch found them."""
        fitted, k = model.views[0], self.largest_ks.get(False)
        # Only a fold has several queries. Under a kernel, no search can raise an error for a row.
        if len(queries) > 1 and k and True not in self.largest_ks and fitted.backend.kernel:
            for position, candidates in search_batch(fitted.search, queries, k, fitted.plan.ties):
                yield position, fitted.apply_radius(queries[position], [candidates])
        else:
            yield from enumerate([None] * len(queries))

    def predict_with_tie_counter(
        self, model: SplitModel, query: Point, tie_counter: TieCounter
    ) -> list[Any]:
        """Return a query's results. If it has many candidates, count them by class."""
        k = self.largest_ks[False] or 0
        groups = tie_counter.find_groups(query, k)
        fitted = model.views[0]
        if fitted.radius < inf:
            limit = compute_tie_limit(fitted.radius, fitted.compute_tolerance(query))
            groups = [group for group in groups if group.distance <= limit]
        if sum(group.size for group in groups) <= MAX_LISTED_CANDIDATES * k:
            return self.predict(model, query, [list_group_candidates(groups)])
        tallies = tie_counter.tally_groups(groups)
        results: list[Any] = []
        for (_, ks), view in zip(self.grid, model.views):
            predictions = predict_from_tallies(
                self.predict_from_neighborhood, view, query, tallies, ks
            )
            results += map(self.extract_result, predictions)
        return results

    def predict(
        self, model: SplitModel, query: Point, overall_lists: list[Candidates] | None
    ) -> list[Any]:
        """Return a query's results. `overall_lists` are its candidates, if those are known."""
        tolerance = model.views[0].compute_tolerance(query)
        searches = {False: overall_lists} if overall_lists else self.search(model, query, tolerance)
        running_sums: dict[bool, RunningSums] = {}
        results: list[Any] = []
        for (plan, ks), view, supports_sums in zip(self.grid, model.views, self.supports_sums):
            per_class = plan.rule.per_class
            candidate_lists = searches[per_class]
            if not supports_sums:
                results += [self.apply_rule(view, query, candidate_lists, k, tolerance) for k in ks]
                continue
            if per_class not in running_sums:
                running_sums[per_class] = RunningSums(model, query, candidate_lists, tolerance)
            results += self.predict_from_sums(running_sums[per_class], view, ks)
        return results

    def search(
        self, model: SplitModel, query: Point, tolerance: float
    ) -> dict[bool, list[Candidates]]:
        """Return the candidate lists for each value of `Rule.per_class` in the grid."""
        searches: dict[bool, list[Candidates]] = {}
        for per_class, k in self.largest_ks.items():
            if k and searches and self.should_merge(searches[True], k):
                # The k nearest rows overall are among the k nearest of their own classes.
                merged = sorted(chain(*searches[True]), key=itemgetter(0))
                searches[per_class] = [truncate_candidates(merged, k, tolerance)]
            else:
                searches[per_class] = model.find_candidate_lists(query, k, per_class)
        return searches

    def should_merge(self, class_candidates: list[Candidates], k: int) -> bool:
        """Return True if the classes' candidates give the k nearest sooner than a search would."""
        if not any(self.supports_sums) or k > (self.largest_ks[True] or 0):
            return False
        return sum(map(len, class_candidates)) <= MAX_MERGED_CANDIDATES * k

    def predict_from_sums(self, sums: RunningSums, view: Fitted, ks: list[int]) -> list[Any]:
        """Return the result at each k. The rule runs only where the sums leave it undecided."""
        results = [None] * len(ks) if self.with_probabilities else sums.predict(view, ks)
        if None not in results:
            return results
        rule_results: dict[Hashable, Any] = {}
        for position, key in enumerate(sums.list_neighborhood_keys(ks)):
            if results[position] is None:
                if key not in rule_results:
                    rule_results[key] = self.apply_rule(
                        view, sums.point, sums.candidate_lists, ks[position], sums.tolerance
                    )
                results[position] = rule_results[key]
        return results

    def apply_rule(
        self,
        view: Fitted,
        query: Point,
        candidate_lists: list[Candidates],
        k: int | None,
        tolerance: float,
    ) -> Any:
        """Return the result at one k, from the reference implementation of steps 3 to 5."""
        nearest = select_neighbors(candidate_lists, k, view.plan.ties, tolerance)
        neighborhood = view.build_neighborhood(query, nearest, tolerance)
        return self.extract_result(self.predict_from_neighborhood(view.plan, neighborhood))

    def extract_result(self, prediction: Prediction) -> Any:
        if self.with_probabilities:
            return prediction.label, prediction.probabilities
        return prediction.label
