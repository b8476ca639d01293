"""Prototype selection: it removes training rows that a kNN classifier does not need.

    condense   Hart's condensed nearest neighbor removes rows far from any decision boundary
    edit       Wilson's edited nearest neighbor removes rows that their neighbors misclassify

Condensing keeps every noisy row, because only the row itself classifies it correctly. So editing
first gives a smaller set. The reduced model keeps the scaling of the full training set.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from math import ceil
from random import Random
from typing import Any, NamedTuple

from .classifier import classify
from .errors import KNNError, Option
from .evaluate import make_folds
from .evaluate.execution import Progress
from .formatting import Report, Reportable
from .model.base import Model
from .model.estimators import KNNClassifier
from .model.fitting import FittedModel, fit_dataset
from .model.learned import LearnedState
from .model.validation import validate_integer
from .prototypes import create_prototype_set, is_misclassified
from .scores import accuracy
from .search.heap import group_by_label

type RowSelector = Callable[[FittedModel, Progress], list[int]]  # returns the rows to keep

DEFAULT_EDIT_K = 3
FOLD_COUNT = 5
MIN_HELD_OUT_ROWS = 2000  # enough for a standard error of about one percentage point
PROGRESS_INTERVAL = 256  # rows


def iterate_with_progress[T](items: Iterable[T], count: int, progress: Progress) -> Iterator[T]:
    """Yield the items, calling `progress(done_count, count)` every PROGRESS_INTERVAL of them."""
    for done_count, item in enumerate(items):
        if progress and done_count % PROGRESS_INTERVAL == 0:
            progress(done_count, count)
        yield item


def make_stage_progress(progress: Progress, stage_index: int, stage_count: int) -> Progress:
    """Return a callback that reports one of several equal stages as part of the whole job."""
    if progress is None:
        return None
    return lambda done, total: progress(stage_index * total + done, stage_count * total)


def report_completion(progress: Progress) -> None:
    if progress:
        progress(1, 1)


def select_edited_rows(fitted: FittedModel, progress: Progress, k: int) -> list[int]:
    """Wilson's rule: keep each row that its k nearest other rows classify correctly.

    A class that would lose all its rows keeps them all.
    """
    # Duplicate rows have the same result, unless row order breaks ties. So one represents them
    # all, since each search returns them all. Only feature vectors are certain to be hashable.
    all_rows = range(len(fitted.points))
    can_merge = bool(fitted.scales) and fitted.plan.ties == "keep"
    keys = zip(fitted.points, fitted.labels) if can_merge else all_rows
    duplicates = {rows[0]: rows for rows in group_by_label(keys, all_rows).values()}

    kept_rows = []
    results = fitted.iterate_row_neighbors(list(duplicates), k)
    for row, nearest in iterate_with_progress(results, len(duplicates), progress):
        if nearest and not is_misclassified(fitted, row, nearest):
            kept_rows += duplicates[row]
    kept_classes = {fitted.labels[row] for row in kept_rows}
    kept_rows += [row for row, label in enumerate(fitted.labels) if label not in kept_classes]
    return sorted(kept_rows)


def select_condensed_rows(
    fitted: FittedModel, rows: Sequence[int], seed: int, progress: Progress
) -> list[int]:
    """Hart's rule: start with one prototype, and add each row that the prototypes misclassify.

    It repeats that pass over the remaining rows until a pass adds none.
    """
    remaining_rows = Random(seed).sample(rows, len(rows))
    prototypes = create_prototype_set(fitted, remaining_rows.pop())
    while True:
        correct_rows = []
        for row in iterate_with_progress(remaining_rows, len(remaining_rows), progress):
            if prototypes.misclassifies(row):
                prototypes.add(row)
            else:
                correct_rows.append(row)
        if len(correct_rows) == len(remaining_rows):
            return sorted(prototypes.rows)
        remaining_rows = correct_rows
        prototypes.start_next_pass()
        progress = None  # the number of passes is unknown, and the first is the longest


class HeldOutScores(NamedTuple):
    full_accuracy: float
    reduced_accuracy: float
    row_count: int


class Reduction(Reportable):
    """The result of `condense` or `edit`.

    Attributes:
        indices: The rows that were kept.
        model: A model fitted on them, with a k that suits them.
        before, after: The cross-validated accuracy of the full and the reduced model, computed on
            first use. The reduction is repeated in each of five folds, which keep the table's
            groups together. A large table uses only as many folds as hold 2,000 rows.
    """

    def __init__(
        self, model: Model, full: FittedModel, select_rows: RowSelector, k: int, progress: Progress
    ) -> None:
        self._full = full
        self._select_rows = select_rows
        self._k = k
        self._progress = progress
        self.indices = select_rows(full, progress)
        report_completion(progress)
        reduced = self._fit_reduced(full, self.indices)
        self.model: Any = type(model)(**model.get_parameters()).set_fitted(reduced)
        self.model.k = reduced.plan.k

    def _fit_reduced(self, full: FittedModel, indices: list[int]) -> FittedModel:
        """Fit the rows at `indices`, keeping the scaling and the metric that `full` learned."""
        plan = replace(full.plan, k=min(self._k, len(indices)))
        learned = LearnedState(
            scales=full.scales, feature_weights=full.feature_weights, whitening=full.whitening
        )
        reduced = fit_dataset(plan, full.dataset.take(indices), learned=learned)
        reduced.unreduced_dataset = full.unreduced_dataset
        return reduced

    @cached_property
    def _held_out_scores(self) -> HeldOutScores:
        plan, dataset = self._full.plan, self._full.dataset
        group_count = len(set(dataset.groups)) if dataset.groups else len(dataset)
        folds = make_folds(dataset.labels, min(FOLD_COUNT, group_count), groups=dataset.groups)
        folds = folds[: ceil(FOLD_COUNT * MIN_HELD_OUT_ROWS / len(dataset))]

        y_true, full_predictions, reduced_predictions = [], [], []
        for fold_index, (train, test) in enumerate(folds):
            full = fit_dataset(plan, dataset.take(train))
            progress = make_stage_progress(self._progress, fold_index, len(folds))
            reduced = self._fit_reduced(full, self._select_rows(full, progress))
            for row in test:
                y_true.append(dataset.labels[row])
                full_predictions.append(classify(full, dataset[row]).label)
                reduced_predictions.append(classify(reduced, dataset[row]).label)
        report_completion(self._progress)
        return HeldOutScores(
            accuracy(y_true, full_predictions), accuracy(y_true, reduced_predictions), len(y_true)
        )

    @property
    def before(self) -> float:
        return self._held_out_scores.full_accuracy

    @property
    def after(self) -> float:
        return self._held_out_scores.reduced_accuracy

    def report(self) -> Report:
        row_count = len(self._full.points)
        report = Report()
        report.add_heading(f"Kept {len(self.indices)} of {row_count} rows")
        report.add_table(
            ["", "rows", "k", "held-out accuracy"],
            [
                ["before", row_count, self._full.plan.k, f"{self.before:.1%}"],
                ["after", len(self.indices), self.model.k, f"{self.after:.1%}"],
            ],
        )
        held_out_count = self._held_out_scores.row_count
        if held_out_count < row_count:
            report.add_lines([f"The accuracy was measured on {held_out_count} held-out rows."])
        return report


def fit_for_reduction(model: Model, rows: Any, labels: Iterable[Any] | None) -> FittedModel:
    """Return a fit on `rows` and `labels`, or else the model's own, if it can be reduced."""
    if not isinstance(model, KNNClassifier):
        raise KNNError(
            f"only a classifier can be reduced: model must be a KNNClassifier,"
            f" got {type(model).__name__}"
        )
    has_data = rows is not None or labels is not None
    fitted = fit_dataset(*model.validate_inputs(rows, labels)) if has_data else model.fitted
    for name in ("radius", "class_weights"):
        value = getattr(fitted.plan, name)
        if value is not None:
            raise KNNError(
                Option(name, value),
                " depends on sample density, which removing rows changes. Omit it, or keep all"
                " the rows",
            )
    return fitted


def edit(
    model: Model,
    rows: Any = None,
    labels: Iterable[Any] | None = None,
    *,
    k: int = DEFAULT_EDIT_K,
    progress: Progress = None,
) -> Reduction:
    """Remove the rows that their `k` nearest other rows misclassify (Wilson's rule).

    Pass `rows` and `labels`, or a fitted `model`. `progress(done, total)` is called periodically.
    """
    full = fit_for_reduction(model, rows, labels)
    select_rows = partial(select_edited_rows, k=validate_integer(k, "k"))
    return Reduction(model, full, select_rows, full.plan.k or k, progress)


def condense(
    model: Model,
    rows: Any = None,
    labels: Iterable[Any] | None = None,
    *,
    edit_first: bool = False,
    seed: int = 0,
    progress: Progress = None,
) -> Reduction:
    """Keep a subset of the rows whose nearest neighbor classifies all the rest (Hart's rule).

    `edit_first` removes noisy rows beforehand, and `seed` shuffles the order of the passes. The
    other parameters are as for `edit`. The reduced model has k = 1, because its rows are so sparse
    that a second neighbor is often of another class.

    >>> rows = [[x] for x in (1, 2, 3, 4, 11, 12, 13, 14)]
    >>> len(condense(KNNClassifier(), rows, list("aaaabbbb")).indices)
    2
    """

    def select_rows(fitted: FittedModel, progress: Progress) -> list[int]:
        if not edit_first:
            return select_condensed_rows(fitted, range(len(fitted.points)), seed, progress)
        edited_rows = select_edited_rows(
            fitted, make_stage_progress(progress, 0, 2), DEFAULT_EDIT_K
        )
        return select_condensed_rows(fitted, edited_rows, seed, make_stage_progress(progress, 1, 2))

    return Reduction(model, fit_for_reduction(model, rows, labels), select_rows, 1, progress)
