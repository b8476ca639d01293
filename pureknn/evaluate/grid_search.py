"""The grid search behind `sweep`: every setting on the outer folds, and nested selection."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import sqrt
from typing import TYPE_CHECKING

from ..normalize import zscore
from ..search.heap import group_by_label
from .comparison import Comparison, Setting, find_best_setting, tabulate_scores
from .execution import EvaluationJob, Progress, run_splits
from .folds import CrossValidator, Split
from .predictions import (
    CLASS_AVERAGED_SCORES,
    PROBABILITY_SCORES,
    FoldPredictions,
    compute_loss,
    concatenate_predictions,
    predict_split,
)

if TYPE_CHECKING:
    from concurrent.futures import Executor

type SettingPredictions = dict[Setting, FoldPredictions]

MAX_DEFAULT_K = 480
NEAR_LARGEST_RATIO = 0.9  # a best k this near the largest may have beaten it by sampling error
K_GROWTH_THIRDS = (4, 5, 6, 8, 10, 12)  # 30 is followed by 40, 50, 60, 80, 100 and 120
BATCH_COUNT = 10  # the subsets of the test rows from which a standard error is estimated
LARGE_ROW_COUNT = 1000  # from this size, a nested selection uses a sample of the rows
MIN_SAMPLE_SIZE = 300


def concatenate_by_setting(
    parts: Sequence[SettingPredictions], settings: Sequence[Setting]
) -> SettingPredictions:
    """Return each setting's predictions, joined across the splits in `parts`."""
    return {
        setting: concatenate_predictions(part[setting] for part in parts) for setting in settings
    }


def is_significant_gain(before: FoldPredictions, after: FoldPredictions, score_name: str) -> bool:
    """Return True if `after` beats `before`, on the same rows, by more than one standard error.

    The standard error comes from the gains on several subsets of the rows, which suits any score.
    """
    gains = []
    for batch in range(BATCH_COUNT):
        positions = range(batch, len(before.y_true), BATCH_COUNT)
        pair = before.take(positions), after.take(positions)
        if all(predictions.drop_abstentions().y_true for predictions in pair):
            losses = [compute_loss(score_name, part.score(score_name)) for part in pair]
            gains.append(losses[0] - losses[1])
    if len(gains) < 2:
        return False
    mean_gain, deviation = zscore(gains)
    return mean_gain > deviation / sqrt(len(gains) - 1)


@dataclass(frozen=True, slots=True, kw_only=True)
class GridSearch:
    """The settings of a sweep, and how to score them. Its job's grid has a plan for each rule."""

    validator: CrossValidator
    score_name: str
    settings: list[Setting]
    classes_per_k: int  # the number of classes if k is per class, and otherwise 1
    extends_k: bool  # try larger values of k while the score improves
    nested_repeats: int

    def list_feasible_settings(self, training_size: int) -> list[Setting]:
        return [setting for setting in self.settings if setting.size <= training_size]

    def can_run(self) -> bool:
        """Return True if every rule has a k that no training set is too small for."""
        feasible = self.list_feasible_settings(self.validator.min_training_size)
        rules = {setting.rule for setting in self.settings}
        return bool(feasible) and {setting.rule for setting in feasible} == rules

    @property
    def sample_size(self) -> int:
        """The largest number of validation rows for one nested selection."""
        row_count = len(self.validator.labels)
        return row_count if row_count < LARGE_ROW_COUNT else max(MIN_SAMPLE_SIZE, row_count // 10)

    def predict_settings(
        self, job: EvaluationJob, split: Split, settings: Sequence[Setting]
    ) -> SettingPredictions:
        """Return the predictions of each setting for a split's test rows."""
        plans = {plan.rule.name: plan for plan, _ in job.grid}
        settings_by_rule = group_by_label([setting.rule for setting in settings], settings)
        grid, grid_order = [], []
        for rule, rule_settings in settings_by_rule.items():
            grid.append((plans[rule], [setting.size for setting in rule_settings]))
            grid_order += rule_settings
        with_probabilities = self.score_name in PROBABILITY_SCORES
        predictions = predict_split(job._replace(grid=grid), split, with_probabilities)
        return dict(zip(grid_order, predictions, strict=True))

    def list_larger_settings(
        self, scores: dict[Setting, float], training_size: int, near_ratio: float
    ) -> list[Setting]:
        """Return the best rule at larger values of k, if its best k is near the largest tried."""
        best = find_best_setting(scores, self.score_name)
        ks = [setting.k for setting in scores if setting.rule == best.rule]
        largest_k = max(ks)
        if len(ks) == 1 or best.k < near_ratio * largest_k:
            return []
        settings = []
        for thirds in K_GROWTH_THIRDS:
            k = largest_k * thirds // 3
            size = best.size // best.k * k
            if k > largest_k and size <= training_size:
                settings.append(best._replace(k=k, size=size))
        return settings

    def is_improving(self, predictions: SettingPredictions, scores: dict[Setting, float]) -> bool:
        """Return True if the best setting significantly beats all those with up to half its k."""
        best = find_best_setting(scores, self.score_name)
        smaller = {setting: score for setting, score in scores.items() if 2 * setting.k <= best.k}
        if not smaller:
            return True
        previous_best = find_best_setting(smaller, self.score_name)
        return is_significant_gain(predictions[previous_best], predictions[best], self.score_name)

    def score_and_extend(
        self,
        predictions: SettingPredictions,
        training_size: int,
        predict: Callable[[list[Setting]], SettingPredictions],
    ) -> dict[Setting, float]:
        """Score the settings. While k should grow, add more to `predictions` with `predict`."""
        scores = {setting: each.score(self.score_name) for setting, each in predictions.items()}
        # On a large table, sampling error is small and a further pass is slow.
        near_ratio = NEAR_LARGEST_RATIO if len(self.validator.labels) < LARGE_ROW_COUNT else 1.0
        while self.extends_k:
            larger = self.list_larger_settings(scores, training_size, near_ratio)
            if not larger or larger[0].k > MAX_DEFAULT_K:
                break
            if not self.is_improving(predictions, scores):
                break
            predictions |= predict(larger)
            scores |= {setting: predictions[setting].score(self.score_name) for setting in larger}
        return scores

    def select_settings(self, job: EvaluationJob, train: list[int]) -> dict[str | None, Setting]:
        """Return each rule's best setting on inner folds of `train`, and under None the best."""
        validator = self.validator
        is_class_averaged = self.score_name in CLASS_AVERAGED_SCORES
        splits = validator.sample_test_rows(
            validator.make_inner_splits(train), self.sample_size, is_class_averaged
        )
        sizes = [len(split.train or ()) for split in splits]
        training_size = min([validator.min_training_size, *sizes])

        def predict(settings: list[Setting]) -> SettingPredictions:
            parts = [self.predict_settings(job, split, settings) for split in splits]
            return concatenate_by_setting(parts, settings)

        # A rule whose every k is too large for the inner folds gets its smallest.
        selected: dict[str | None, Setting] = {None: self.settings[0]}
        for setting in self.settings:
            selected.setdefault(setting.rule, setting)
        feasible = self.list_feasible_settings(training_size)
        if feasible:
            scores = self.score_and_extend(predict(feasible), training_size, predict)
            for rule in {None, *[setting.rule for setting in scores]}:
                selected[rule] = find_best_setting(scores, self.score_name, rule)
        return selected

    def evaluate_outer_fold(
        self, job: EvaluationJob, split: Split
    ) -> tuple[SettingPredictions, dict[str | None, FoldPredictions]]:
        """Return a split's predictions by setting; and, if it is nested, by `select_settings`."""
        selected = {}
        if split.train and split.repeat < self.nested_repeats:
            selected = self.select_settings(job, split.train)
        feasible = self.list_feasible_settings(self.validator.min_training_size)
        settings = list(dict.fromkeys([*feasible, *selected.values()]))
        predictions = self.predict_settings(job, split, settings)
        return predictions, {rule: predictions[setting] for rule, setting in selected.items()}

    def run(
        self, job: EvaluationJob, executor: Executor | None, progress: Progress
    ) -> tuple[Comparison, FoldPredictions]:
        """Return the result, and the predictions behind its nested score, or else its best."""
        validator, score_name = self.validator, self.score_name
        training_size, row_count = validator.min_training_size, len(job.dataset)

        def predict(settings: list[Setting]) -> SettingPredictions:
            task = replace(self, settings=settings, nested_repeats=0).evaluate_outer_fold
            results = run_splits(task, job, validator.splits, executor, progress)
            return concatenate_by_setting([part for part, _ in results], settings)

        results = run_splits(self.evaluate_outer_fold, job, validator.splits, executor, progress)
        feasible = self.list_feasible_settings(training_size)
        predictions = concatenate_by_setting([part for part, _ in results], feasible)
        scores = self.score_and_extend(predictions, training_size, predict)
        reported = predictions[find_best_setting(scores, score_name)]
        result = Comparison(
            rows=row_count,
            folds=validator.description,
            classes_per_k=self.classes_per_k,
            score=score_name,
            baseline=reported.baseline(score_name),
            scores=scores,
        )
        larger = self.list_larger_settings(scores, training_size, NEAR_LARGEST_RATIO)
        result.stopped_short = bool(larger)
        if score_name not in ("accuracy", "rmse"):
            accuracies = {setting: each.score("accuracy") for setting, each in predictions.items()}
            result.accuracies = tabulate_scores(accuracies)
        if self.nested_repeats:
            nested_parts = [part for _, part in results if part]
            reported = concatenate_predictions(part[None] for part in nested_parts)
            result.nested = reported.score(score_name)
            for rule in result.scores:
                rule_predictions = concatenate_predictions(part[rule] for part in nested_parts)
                result.nested_by_rule[rule] = rule_predictions.score(score_name)
            result.nested_repeats = min(self.nested_repeats, validator.repeats)
            result.nested_sample = self.sample_size if self.sample_size < row_count else None
        return result, reported
