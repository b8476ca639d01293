"""Adds rows to a fitted model. Its predictions then equal those of a fresh fit on all the rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from threading import RLock
from typing import Any

from ..errors import KNNError, RowNumber, quote
from ..metrics import Point
from ..normalize import scale_row
from ..records import Dataset
from ..records.labels import validate_labels, validate_targets
from ..records.rounding_error import HEADROOM
from ..records.rows import map_queries
from ..search.appendable import AppendableClassIndex, AppendableIndex
from ..search.heap import ClassSearch
from ..vote import compute_class_weights
from .fitting import FittedModel, build_searches, fit_dataset, uses_class_search
from .learned import LearnedState, fit_rounding_bound, learns_beyond_scaling
from .running_scales import RunningScales, supports_running_scales

# Concurrent queries may all find that rows were added. One updates the fit, and the rest wait.
UPDATE_LOCK = RLock()


class GrowingModel:
    """A fitted model to which rows are being added. The work is put off until it is queried."""

    def __init__(self, fitted: FittedModel) -> None:
        # A shallow copy of an estimator shares `fitted`, so change only copies of its parts.
        dataset = fitted.dataset.take(range(len(fitted.dataset)))
        is_reduced = fitted.unreduced_dataset is not fitted.dataset
        self.fitted = replace(
            fitted,
            dataset=dataset,
            labels=dataset.labels,
            points=list(fitted.points),
            unreduced_dataset=fitted.unreduced_dataset if is_reduced else dataset,
        )
        if any(isinstance(each, AppendableIndex) for each in (fitted.search, fitted.class_search)):
            # Any other index never changes, so it can be shared.
            self.fitted.search, self.fitted.class_search = build_searches(
                fitted.backend, fitted.plan, self.fitted.points, dataset, fitted.query_count
            )
        self.current: FittedModel | None = fitted  # reflects every row, if it is not None
        self.running_scales: RunningScales | None = None

    def add(self, rows: Any, labels: Any) -> None:
        append_rows(self.fitted, rows, labels)
        self.current = None

    def get_predictor(self) -> FittedModel:
        """Return a model that predicts as a fresh fit would. It may serve nothing else."""
        with UPDATE_LOCK:
            if self.current is None:
                self.current = self.update_without_refit() or self.refit()
            return self.current

    def get_fitted(self) -> FittedModel:
        """Return a model that equals a fresh fit in every respect."""
        with UPDATE_LOCK:
            is_rescaled = self.fitted.plan.normalize and (self.running_scales or not self.current)
            if is_rescaled:
                self.current = self.refit()
            return self.get_predictor()

    def refit(self) -> FittedModel:
        self.running_scales = None
        self.fitted = refit_or_remove_row(self.fitted)
        return self.fitted

    def update_without_refit(self) -> FittedModel | None:
        """Append the new points to the index. Return None if the model needs a refit."""
        fitted = self.fitted
        new_rows = fitted.dataset.take(range(len(fitted.points), len(fitted.dataset)))
        if not is_within_tolerance(fitted, new_rows):
            return None
        if not depends_on_rows(fitted):
            append_points(fitted, new_rows)
            return fitted
        if not (fitted.are_scales_from_dataset and supports_running_scales(fitted)):
            return None
        self.running_scales = self.running_scales or RunningScales(fitted)
        for row in new_rows:
            self.running_scales.append(row)
        append_points(fitted, new_rows)
        return self.running_scales.build_view(fitted)


def append_rows(fitted: FittedModel, rows: Any, labels: Any) -> None:
    """Append rows to the model's dataset, if all are valid."""
    dataset = fitted.dataset
    if isinstance(labels, str) and len(labels) > 1 and labels in dataset.classes:
        raise KNNError(f"add takes lists. For one row, use add([row], [{quote(labels)}])")

    def validate_row(row: Any) -> Sequence[Any]:
        values = dataset.schema.validate_row(row)
        fitted.scale(values)  # raises if the metric cannot measure the row
        return values

    new_rows = map_queries(validate_row, rows, dataset.schema)
    if not new_rows and not list(labels):
        return
    if fitted.plan.regress:
        new_labels = validate_targets(labels, len(new_rows), rows)
    else:
        new_labels = validate_labels(labels, len(new_rows), rows)
        validate_label_types(new_labels, dataset.classes)
    dataset.extend(new_rows, new_labels)


def validate_label_types(labels: Sequence[Any], classes: Sequence[Any]) -> None:
    """Reject a label that equals a class of another type, as True equals 1."""
    class_types = {label: type(label) for label in classes}
    for label in labels:
        if class_types.get(label, type(label)) is not type(label):
            raise KNNError(
                f"the label {quote(label)} equals a class of another type. Use that type"
            )


def depends_on_rows(fitted: FittedModel) -> bool:
    """Return True if an added row changes how the existing rows are measured or weighted."""
    plan = fitted.plan
    return bool(
        plan.normalize
        or fitted.dataset.schema.fills_missing
        or learns_beyond_scaling(plan)
        or plan.rule.weighs_rows
    )


def is_within_tolerance(fitted: FittedModel, new_rows: Dataset) -> bool:
    """Return True if the model's tolerance for ties covers the new rows' rounding error."""
    state = LearnedState(scales=fitted.scales, feature_weights=fitted.feature_weights)
    old_bound, new_bound = fitted.rounding, fit_rounding_bound(fitted.plan, new_rows, state)
    headroom = 1 if fitted.plan.normalize else HEADROOM
    return new_bound.max_tolerance <= headroom * old_bound.max_tolerance and not any(
        new and not old for new, old in zip(new_bound.is_inexact, old_bound.is_inexact)
    )


def append_points(fitted: FittedModel, new_rows: Dataset) -> None:
    """Scale new rows by the model's existing scales, and add them to its search."""
    plan, dataset = fitted.plan, fitted.dataset
    make_search_appendable(fitted)
    fitted.points += [scale_row(row, fitted.scales) for row in new_rows]
    if not plan.regress:
        fitted.classes = dataset.classes
    if plan.class_weights:
        fitted.class_weights = compute_class_weights(plan.class_weights, Counter(fitted.labels))


def refit_or_remove_row(fitted: FittedModel) -> FittedModel:
    """Fit the whole dataset again. If an added row makes that fail, remove it and raise."""
    dataset = fitted.dataset
    try:
        return fit_dataset(fitted.plan, dataset, fitted.query_count)
    except KNNError as error:  # each row is valid, but the combination is not
        cause = error

    # Bisect the added rows, to find the first that fails.
    valid_count, invalid_count = len(fitted.points), len(dataset)
    while invalid_count - valid_count > 1:
        count = (valid_count + invalid_count) // 2
        try:
            fit_dataset(fitted.plan, dataset.take(range(count)), query_count=1)
            valid_count = count
        except KNNError as error:
            invalid_count, cause = count, error
    fitted.dataset = dataset.take([index for index in range(len(dataset)) if index != valid_count])
    fitted.labels = fitted.dataset.labels
    raise KNNError("the added ", RowNumber(valid_count), " is invalid, and was removed: ", cause)


def rebuild_class_search(fitted: FittedModel, points: Sequence[Point]) -> ClassSearch:
    """Return a per-class search of `points`, which are a prefix of `fitted.points`."""
    labels = fitted.labels[: len(points)]
    return fitted.backend.build_class_search(points, labels, fitted.plan.k, fitted.query_count)


def make_search_appendable(fitted: FittedModel) -> None:
    """Wrap the search that predictions use, so that it sees points appended to `fitted.points`."""
    plan, backend = fitted.plan, fitted.backend
    is_per_class = uses_class_search(plan)
    index: Any = fitted.class_search if is_per_class else fitted.search
    if not isinstance(index, AppendableIndex):
        fitted.points = list(fitted.points)  # the wrapped index keeps the old list
        arguments = backend.distance, backend.max_tolerance
        if is_per_class:
            rebuild: Any = partial(rebuild_class_search, fitted)
            index = AppendableClassIndex(index, fitted.points, rebuild, *arguments)
            index.labels = fitted.labels
        else:
            rebuild = partial(backend.build_search, k=plan.k, query_count=fitted.query_count)
            index = AppendableIndex(index, fitted.points, rebuild, *arguments)

    # The other search is out of date, so replace it with one that is not built yet.
    search, class_search = build_searches(
        backend, plan, fitted.points, fitted.dataset, fitted.query_count
    )
    fitted.search = search if is_per_class else index
    fitted.class_search = index if is_per_class else class_search
