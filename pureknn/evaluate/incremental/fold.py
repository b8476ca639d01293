"""The model of one fold. All the plans of a grid share its scaling, points and search index."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import repeat
from typing import Any, Protocol

from ...centers import CAP, LPC
from ...metrics import Point
from ...model.fitting import FittedModel, fit_dataset
from ...model.planning import can_cache_predictions
from ...neighbors import Plan
from ...records import Dataset
from ...search.heap import Candidates, group_by_label
from ...vote import compute_class_weights
from .centroids import PairwiseSquares, supports_pairwise
from .lazy_list import LazyList
from .per_class import Anchors
from .ranking import truncate_candidates
from .ties import TieCounter, build_tie_counter

# Classes are small if they have, on average, at most this many rows for each of the k neighbors.
MAX_SMALL_CLASS_RATIO = 2


class SplitModel(Protocol):
    """A model whose training set excludes a test row."""

    views: list[FittedModel]  # one for each plan; they differ in steps 4 and 5

    @property
    def anchors(self) -> Anchors | None: ...

    @property
    def pairwise_squares(self) -> PairwiseSquares | None: ...

    @property
    def tie_counter(self) -> TieCounter | None: ...

    def scale(self, row: Sequence[Any]) -> Point:
        """Convert the test row to a query."""

    def find_candidate_lists(
        self, query: Point, k: int | None, per_class: bool
    ) -> list[Candidates]:
        """Return the candidates within the radius: one list, or one for each class."""


def has_lazy_row_weights(plan: Plan) -> bool:
    """Each of LPC's row weights takes a search, so only those that are read are computed."""
    return type(plan.rule) is LPC and can_cache_predictions(plan)


class SmallClassSearch:
    """A `ClassSearch` that measures every row. An index could exclude few of them anyway."""

    def __init__(self, fitted: FittedModel) -> None:
        self.backend = fitted.backend
        self.indices: list[int] = []  # of the rows, grouped by class
        self.spans = []  # of each class, in `indices`
        for indices in group_by_label(fitted.labels, range(len(fitted.labels))).values():
            self.spans.append(slice(len(self.indices), len(self.indices) + len(indices)))
            self.indices += indices
        self.points = [fitted.points[index] for index in self.indices]

    def find_class_candidates(self, query: Point, k: int) -> list[Candidates]:
        distances = map(self.backend.distance, repeat(query), self.points)
        all_candidates = list(zip(distances, self.indices))
        tolerance = self.backend.max_tolerance
        return [
            truncate_candidates(sorted(candidates), k, tolerance)
            if len(candidates) > k
            else candidates
            for candidates in map(all_candidates.__getitem__, self.spans)
        ]


class FoldModel:
    """A `SplitModel` that is fitted to a training set. `search_plan` has the largest k."""

    def __init__(
        self, search_plan: Plan, plans: Sequence[Plan], training_set: Dataset, query_count: int
    ) -> None:
        self.query_count = query_count
        if any(plan.rule.weighs_rows for plan in plans):
            query_count += len(training_set)
        if has_lazy_row_weights(search_plan):
            search_plan = replace(search_plan, rule=CAP())
        self.fitted = fitted = fit_dataset(search_plan, training_set, query_count)
        self.kernel = fitted.backend.kernel
        max_row_count = MAX_SMALL_CLASS_RATIO * (search_plan.k or 0) * len(fitted.classes)
        self.has_small_classes = len(training_set) <= max_row_count
        if self.kernel and self.has_small_classes:
            fitted.class_search = SmallClassSearch(fitted)
        self.views = list(map(self.build_view, plans))

    def build_view(self, plan: Plan) -> FittedModel:
        """Return the fitted model under a plan that differs in steps 4 and 5."""
        class_weights = {}
        if plan.class_weights:
            class_weights = compute_class_weights(plan.class_weights, Counter(self.fitted.labels))
        view = replace(self.fitted, plan=plan, class_weights=class_weights)
        if has_lazy_row_weights(plan):
            weigh_row = cache(view.compute_row_weight)  # duplicate rows have equal weights
            weights: Any = LazyList(lambda index: weigh_row(view.points[index], view.labels[index]))
            view.row_weights = weights
        else:
            view.row_weights = view.compute_row_weights()
        return view

    @cached_property
    def anchors(self) -> Anchors | None:
        return Anchors(self.fitted, self.kernel) if self.kernel and self.kernel.p == 2 else None

    @cached_property
    def pairwise_squares(self) -> PairwiseSquares | None:
        is_reused = self.has_small_classes and self.query_count > 1
        if is_reused and self.kernel and supports_pairwise(self.kernel):
            return PairwiseSquares(self.fitted, self.kernel)
        return None

    @cached_property
    def tie_counter(self) -> TieCounter | None:
        return build_tie_counter(self.fitted)

    def scale(self, row: Sequence[Any]) -> Point:
        return self.fitted.scale(row)

    def find_candidate_lists(
        self, query: Point, k: int | None, per_class: bool
    ) -> list[Candidates]:
        fitted = self.fitted
        return fitted.apply_radius(query, fitted.find_candidate_lists(query, k, per_class))
