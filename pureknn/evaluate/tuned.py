"""The result of `tune`."""

from collections.abc import Callable
from copy import copy
from functools import cached_property
from typing import Any

from ..errors import Option
from ..formatting import Report, Reportable, format_value
from ..metric_learning import normalize_weights
from ..model.base import Model
from .confidence import PER_CLASS_SCORES, Interval
from .doubts import Doubts
from .folds import CrossValidator, Split
from .importance import compute_permutation_importance
from .predictions import SCORE_TITLES, FoldPredictions, compute_loss, format_score
from .results import Evaluation, RegressionEvaluation, describe_rule, evaluate_splits

MAX_PRINTED_FEATURES = 8
MIN_PRINTED_IMPORTANCE = 0.005  # a smaller one would print as 0%


class Tuned(Reportable):
    """A tuned model, with an estimate of its score on new rows.

    Attributes:
        model: The model, fitted on all the rows.
        settings: Its tuned hyperparameters.
        score: The name of the score that was optimized.
        estimate, baseline: That score by nested cross-validation, and its baseline. They are
            None under `estimate=False`.
        confidence_interval: A 95% interval for the true score.
        by_fold: The score in each outer fold.
        evaluation: The other scores on the outer test sets, as from `cross_validate`.
        doubts: The score without each kind of suspected data leakage.
        importance: Each feature's proportion of the permutation importance, largest first. The
            proportions are equal if no feature's importance is significant.
        is_sampled: Whether the table was so large that the search used samples of it.
    """

    def __init__(
        self, model: Model, score: str, settings: dict[str, Any], validator: CrossValidator
    ) -> None:
        self.model = model
        self.score = score
        self.settings = settings
        self.estimate: float | None = None
        self.baseline: float | None = None
        self.by_fold: list[float] = []
        self.evaluation: Evaluation | RegressionEvaluation | None = None
        self.doubts = Doubts()
        self.is_sampled = False
        self._validator = validator
        self._original_model = copy(model)  # the user may refit `model`

    @cached_property
    def importance(self) -> dict[Any, float]:
        names = self._original_model.fitted.dataset.schema.names
        if not names:  # the rows are objects for a custom metric
            return {}
        per_class = self.score in PER_CLASS_SCORES
        values = compute_permutation_importance(self._original_model, self._validator, per_class)
        pairs = zip(names, normalize_weights(values), strict=True)
        return dict(sorted(pairs, key=lambda pair: pair[1], reverse=True))

    @cached_property
    def confidence_interval(self) -> Interval | None:
        return self.evaluation.compute_interval(self.score) if self.evaluation else None

    def add_estimate(self, splits: list[Split], split_predictions: list[FoldPredictions]) -> None:
        """Record the predictions of the outer folds."""
        labels = [label for predictions in split_predictions for label in predictions.y_true]
        title = f"{len(labels)} rows, {self._validator.description}"
        plan = self._original_model.fitted.plan
        self.evaluation = evaluate_splits(
            title, plan, labels, self._validator, splits, split_predictions
        )
        self.estimate, self.baseline, _ = self.evaluation.fold_predictions.summarize(self.score)
        self.by_fold = [
            predictions.score(self.score)
            for predictions in split_predictions
            if self.score != "rmse" or predictions.drop_abstentions().y_true
        ]

    def as_dict(self) -> dict[str, Any]:
        names = ["score", "estimate", "baseline", "by_fold", "settings", "importance", "is_sampled"]
        fields = {name: getattr(self, name) for name in names} | self.doubts.as_dict()
        return fields | {
            "evaluation": self.evaluation and self.evaluation.as_dict(),
            "confidence_interval": self.confidence_interval and list(self.confidence_interval),
        }

    def report(self, to_repeat: str = "", format_option: Callable[[Option], str] = str) -> Report:
        """Build the report.

        `to_repeat` says how to build the model again, in place of its repr. `format_option`
        spells a parameter for Python or the command line.
        """
        report = Report()
        plan = self._original_model.fitted.plan
        choices = [describe_rule(plan.rule, plan.k), plan.metric.name]
        if plan.feature_weights == "learn":
            choices.append("learned weights")
        if plan.class_weights == "balanced":
            choices.append("balanced class weights")
        report.add_heading(f"Selected by {SCORE_TITLES[self.score]}: {', '.join(choices)}")
        report.add_lines([to_repeat or repr(self._original_model)])
        self._add_importance(report)
        self._add_estimate_lines(report)
        if isinstance(self.evaluation, Evaluation):
            self.evaluation.add_thresholds(report, format_option)
        return report

    def _add_importance(self, report: Report) -> None:
        if len(set(self.importance.values())) < 2:  # no feature's importance is significant
            return
        largest = list(self.importance.items())[:MAX_PRINTED_FEATURES]
        rows = [
            [name, f"{value:.0%}"] for name, value in largest if value >= MIN_PRINTED_IMPORTANCE
        ]
        remaining = list(self.importance.values())[len(rows) :]
        if remaining:
            rows.append([f"{len(remaining)} more", f"{sum(remaining):.0%}"])
        report.add_heading("Permutation importance")
        report.add_table(["feature", "importance"], rows)

    def _add_estimate_lines(self, report: Report) -> None:
        if self.evaluation is None or self.estimate is None or self.baseline is None:
            return
        name = self.score
        report.add_heading(
            f"On new rows expect {SCORE_TITLES[name]} {format_score(name, self.estimate)}"
            f" (baseline {format_score(name, self.baseline)})"
        )
        lines = [f"By nested cross-validation: {self.evaluation.title}."]
        if self.confidence_interval:
            low, high = (format_score(name, limit) for limit in self.confidence_interval)
            lines.append(
                f"95% confidence interval for the true score: {low} to {high}."
                " A small batch varies more."
            )
        lines.append(describe_other_scores(self.evaluation, name))
        if compute_loss(name, self.estimate) >= compute_loss(name, self.baseline):
            lines.append("The model is no better than a constant prediction.")
        if self.is_sampled:
            lines.append("The table is large, so the search used samples of it.")
        report.add_lines(lines + self.doubts.format_lines(name))


def describe_other_scores(evaluation: Evaluation | RegressionEvaluation, score_name: str) -> str:
    parts = []
    if isinstance(evaluation, RegressionEvaluation):
        parts += [f"R^2 {evaluation.r2:.3f}", f"MAE {format_value(evaluation.mae)}"]
    else:
        if score_name != "accuracy":
            parts.append(f"accuracy {evaluation.accuracy:.1%}")
        label = min(evaluation.support, key=evaluation.recall.__getitem__)
        parts.append(
            f"lowest recall {evaluation.recall[label]:.1%}, of class {format_value(label)}"
        )
    if evaluation.coverage < 1:
        parts.append(f"coverage {evaluation.coverage:.1%}")
    return f"Other scores: {'; '.join(parts)}."
