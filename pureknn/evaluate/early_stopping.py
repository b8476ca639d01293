"""How `tune` selects a candidate: cross-validation, with early stopping of the worse metrics.

The metric matters more than k or the rule, and costs more to evaluate, because each has its own
fit and search. So after each fold, a metric whose loss is significantly higher is eliminated.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil, sqrt
from typing import Any, NamedTuple

from ..local_linear import LocalLinear
from .candidates import K_VALUES, Candidate
from .confidence import compute_balanced_sample_size
from .execution import EvaluationJob
from .folds import CrossValidator, Split
from .predictions import (
    CLASS_AVERAGED_SCORES,
    PROBABILITY_SCORES,
    FoldPredictions,
    compute_loss,
    concatenate_predictions,
    predict_split,
)

EXTENDED_K_VALUES = [50, 80, 120]  # tried if the largest of K_VALUES is selected
MAX_VALIDATION_ROWS = 1200  # that one selection is based on
# A squared error carries more information than a right or wrong class, so regression selects
# as well from three of five folds.
REGRESSION_FOLD_FRACTION = 0.6
MIN_ROWS_TO_SKIP_FOLDS = 100
# In standard errors of the loss:
ELIMINATION_MARGIN = 1.5  # at the start; it shrinks to 0 at the last fold
LEARNED_WEIGHTS_PENALTY = 0.25  # so that the simpler model wins when the losses are close


class Selection(NamedTuple):
    loss: float
    candidate: Candidate
    k: int


def smooth_losses(losses: Sequence[float]) -> list[float]:
    """Return a moving average over three values of k, which reduces sampling error.

    >>> smooth_losses([6.0, 0.0, 6.0, 3.0, 3.0])
    [4.0, 4.0, 3.0, 4.0, 3.0]
    """
    padded = [losses[0], *losses, losses[-1]]
    return [sum(padded[i : i + 3]) / 3 for i in range(len(losses))]


def estimate_standard_error(score_name: str, loss: float, y_true: Sequence[Any]) -> float:
    """Approximate a loss's standard error. A per-class score's depends on the smallest classes."""
    if score_name == "rmse":
        return loss / sqrt(len(y_true))
    is_mean_over_rows = score_name in ("accuracy", "brier")
    sample_size = len(y_true) if is_mean_over_rows else compute_balanced_sample_size(y_true)
    return sqrt((loss + 1 / sample_size) / sample_size)


class MetricTrial:
    """Candidates that share a metric, and therefore a search, with their predictions so far."""

    def __init__(self, job: EvaluationJob, score_name: str, candidates: list[Candidate]) -> None:
        self.job = job
        self.score_name = score_name
        self.candidates = candidates
        self.learns_weights = candidates[0].parameters.get("feature_weights") == "learn"
        # For each candidate and k, the predictions of each fold.
        self.predictions: list[dict[int, list[FoldPredictions]]] = [{} for _ in candidates]

    def evaluate(self, split: Split) -> None:
        """Predict one more fold under every candidate."""
        # An abstention counts as an error, so the search would favor whatever avoids them.
        grid = [
            (replace(candidate.plan, radius=None, min_share=None), candidate.k_values)
            for candidate in self.candidates
        ]
        with_probabilities = self.score_name in PROBABILITY_SCORES
        results = iter(predict_split(self.job._replace(grid=grid), split, with_probabilities))
        for candidate, folds_by_k in zip(self.candidates, self.predictions, strict=True):
            for k in candidate.k_values:
                folds_by_k.setdefault(k, []).append(next(results))

    def find_best(self) -> Selection:
        """Return the candidate and k with the lowest smoothed loss; of equals, the first."""
        selections = []
        for candidate, folds_by_k in zip(self.candidates, self.predictions, strict=True):
            losses = []
            for folds in folds_by_k.values():
                score = concatenate_predictions(folds).score(self.score_name)
                losses.append(compute_loss(self.score_name, score))
            if not isinstance(candidate.plan.rule, LocalLinear):  # its k values are far apart
                losses = smooth_losses(losses)
            for k, loss in zip(folds_by_k, losses, strict=True):
                selections.append(Selection(loss, candidate, k))
        return min(selections, key=lambda selection: selection.loss)

    def extend(self, candidate: Candidate, k_values: list[int], splits: list[Split]) -> None:
        """Keep only this candidate, and evaluate it on more values of k."""
        self.predictions = [self.predictions[self.candidates.index(candidate)]]
        self.candidates = [candidate._replace(k_values=k_values)]
        for split in splits:
            self.evaluate(split)


class EarlyStoppingSearch(NamedTuple):
    """A hyperparameter search that can be repeated on any training set."""

    validator: CrossValidator
    score_name: str
    search_space: list[list[Candidate]]  # a list for each metric
    fixed_k: int | None

    def select(self, job: EvaluationJob, train: list[int]) -> Selection:
        """Select a candidate and its k, by cross-validation within these rows."""
        splits = self._make_validation_splits(train)
        max_k = min(len(split.train or ()) for split in splits)
        trials = [
            MetricTrial(job, self.score_name, [self._limit_k(c, max_k) for c in candidates])
            for candidates in self.search_space
        ]
        y_true: list[Any] = []
        for completed_count, split in enumerate(splits, 1):
            for trial in trials:
                trial.evaluate(split)
            y_true += [job.dataset.labels[index] for index in split.test]
            trials = self._eliminate(trials, y_true, completed_count / len(splits))

        best_trial = trials[0]
        selection = best_trial.find_best()
        if self.fixed_k:
            return selection._replace(k=self.fixed_k)
        extended_k_values = [k for k in EXTENDED_K_VALUES if k <= max_k]
        if selection.k == selection.candidate.k_values[-1] == K_VALUES[-1] and extended_k_values:
            best_trial.extend(selection.candidate, extended_k_values, splits)
            return best_trial.find_best()
        return selection

    def _make_validation_splits(self, train: list[int]) -> list[Split]:
        splits = self.validator.make_inner_splits(train)
        if self.validator.regress and len(train) >= MIN_ROWS_TO_SKIP_FOLDS:
            splits = splits[-ceil(REGRESSION_FOLD_FRACTION * len(splits)) :]
        per_class = self.score_name in CLASS_AVERAGED_SCORES
        return self.validator.sample_test_rows(splits, MAX_VALIDATION_ROWS, per_class)

    def _limit_k(self, candidate: Candidate, max_k: int) -> Candidate:
        """Restrict a candidate to the fixed k, or to those that fit the training sets."""
        k_values = [self.fixed_k] if self.fixed_k else candidate.k_values
        return candidate._replace(k_values=[k for k in k_values if k <= max_k] or [max_k])

    def _eliminate(
        self, trials: list[MetricTrial], y_true: list[Any], completed_fraction: float
    ) -> list[MetricTrial]:
        """Return the trials whose loss is within the margin of the lowest."""
        losses = [trial.find_best().loss for trial in trials]
        standard_error = estimate_standard_error(self.score_name, min(losses), y_true)
        for index, trial in enumerate(trials):
            if trial.learns_weights:
                losses[index] += LEARNED_WEIGHTS_PENALTY * standard_error
        limit = min(losses) + ELIMINATION_MARGIN * standard_error * sqrt(1 - completed_fraction)
        return [trial for trial, loss in zip(trials, losses, strict=True) if loss <= limit]
