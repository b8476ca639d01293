"""The results of cross-validation, for a classifier and for a regressor."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from .. import scores
from ..errors import Option
from ..formatting import Report, Reportable, describe_k, format_value
from ..neighbors import Plan
from ..normalize import zscore
from ..rule import Rule
from ..search.heap import group_by_label
from ..verdict import sort_labels
from .confidence import Interval, compute_confidence_interval
from .doubts import Doubts
from .folds import CrossValidator, Split
from .predictions import (
    CLASSIFICATION_SCORES,
    SCORE_TITLES,
    FoldPredictions,
    concatenate_predictions,
    format_score,
    is_imbalanced,
)
from .thresholds import Threshold, compute_thresholds

MAX_DENSE_CLASSES = 200  # with more classes, the confusion matrix omits its zeros
MAX_PRINTED_CLASSES = 26  # with more, the report lists only the most frequent errors
MAX_PRINTED_ERRORS = 10
MAX_HEADER_WIDTH = 14


def describe_rule(rule: Rule, k: int | None) -> str:
    return f"{rule.name}, {describe_k(k, rule.per_class)}"


def describe_interval(score_name: str, interval: Interval | None) -> str:
    """Return the text that follows a score in a report."""
    if interval is None:
        return ""
    low, high = interval
    limits = f"{format_score(score_name, low)} to {format_score(score_name, high)}"
    return f" (95% confidence interval {limits})"


class Result(Reportable):
    """What the evaluations of a classifier and of a regressor share.

    Attributes:
        predictions: Each row's prediction in the first repeat. It is None if the model
            abstained, or if no fold tested the row.
        coverage: The proportion of the test rows on which the model did not abstain.
        confidence_interval: A 95% interval for the true accuracy or RMSE.
        doubts: The score without each kind of suspected data leakage.
    """

    score_name: str  # of the main score

    def __init__(
        self, title: str, labels: Sequence[Any], repeats: Sequence[FoldPredictions]
    ) -> None:
        self.title = title
        self.rows = len(labels)
        self.repeats = len(repeats)
        self.fold_predictions = concatenate_predictions(repeats)
        self.predictions = list(repeats[0].y_pred)
        self.coverage = scores.coverage(self.fold_predictions.y_pred)
        self.doubts = Doubts()
        # The bootstrap's input: each prediction's group or row, and the seed.
        self.sampling_units: Sequence[Any] = range(len(self.fold_predictions.y_true))
        self.seed = 0

    def compute_interval(self, score_name: str) -> Interval | None:
        """Return a 95% confidence interval for any score."""
        return compute_confidence_interval(
            self.fold_predictions, score_name, self.sampling_units, self.seed
        )

    @cached_property
    def confidence_interval(self) -> Interval | None:
        return self.compute_interval(self.score_name)

    def _collect_fields(self, *names: str) -> dict[str, Any]:
        """Return these attributes and the shared ones, for JSON."""
        all_names = ["title", "rows", "repeats", *names, "coverage"]
        fields = {name: getattr(self, name) for name in all_names} | self.doubts.as_dict()
        interval = self.confidence_interval
        return fields | {"confidence_interval": interval and list(interval)}


class Evaluation(Result):
    """A classifier's scores on held-out rows. scores.py defines them.

    Attributes:
        accuracy: The proportion of the test rows that were predicted correctly.
        answered_accuracy: The same, excluding abstentions.
        accuracies, spread: The accuracy of each repeat, and their standard deviation.
        baseline: The accuracy of always predicting the majority class.
        balanced_accuracy, f1, auc, brier: The other scores. `baselines` has each one's baseline.
        precision, recall: By class; 0 for a class that was never predicted, or never tested.
        support: The number of test rows of each class.
        confusion: `confusion[true class][predicted class]` is a count, over all repeats.
        positive_class, thresholds: For two classes, the minority class, and its precision and
            recall at several probability thresholds.
    """

    score_name = "accuracy"

    def __init__(
        self, title: str, labels: Sequence[Any], repeats: Sequence[FoldPredictions]
    ) -> None:
        super().__init__(title, labels, repeats)
        pooled = self.fold_predictions
        predicted = pooled.drop_abstentions()
        self.classes = sort_labels([*labels, *predicted.y_pred])
        self.support = Counter(pooled.y_true)
        self.confusion_counts = Counter(zip(predicted.y_true, predicted.y_pred, strict=True))
        self.supports_class_weights = True  # of the rule; if not, no option applies a threshold

        self.accuracy = pooled.score("accuracy")
        self.answered_accuracy = predicted.score("accuracy") if predicted.y_true else None
        self.balanced_accuracy = pooled.score("balanced_accuracy")
        self.f1 = pooled.score("f1")
        can_score_probabilities = bool(pooled.probabilities) and len(self.support) > 1
        self.auc = pooled.score("auc") if can_score_probabilities else None
        self.brier = pooled.score("brier") if can_score_probabilities else None
        self.baselines = {name: pooled.baseline(name) for name in CLASSIFICATION_SCORES}
        self.baseline = self.baselines["accuracy"]
        self.accuracies = [repeat.score("accuracy") for repeat in repeats]
        _, self.spread = zscore(self.accuracies)

        zeros = dict.fromkeys(self.classes, 0.0)
        self.precision = zeros | scores.precisions(predicted.y_true, predicted.y_pred)
        self.recall = zeros | scores.recalls(pooled.y_true, pooled.y_pred)
        self.positive_class = None
        if len(self.classes) == len(self.support) == 2:
            [self.positive_class] = scores.find_positive_classes(pooled.y_true)

    @property
    def confusion(self) -> dict[Any, dict[Any, int]]:
        counts = self.confusion_counts
        if len(self.classes) <= MAX_DENSE_CLASSES:
            return {
                row: {column: counts[row, column] for column in self.classes}
                for row in self.classes
            }
        # A Counter returns 0 for an absent class, without storing it.
        matrix: dict[Any, dict[Any, int]] = {label: Counter() for label in self.classes}
        for (true_class, predicted_class), count in counts.items():
            matrix[true_class][predicted_class] = count
        return matrix

    @cached_property
    def thresholds(self) -> list[Threshold]:
        if self.positive_class is None or not self.fold_predictions.probabilities:
            return []
        return compute_thresholds(self.fold_predictions, self.positive_class)

    def as_dict(self) -> dict[str, Any]:
        """Return the JSON fields. Lists follow `classes`; a row of `confusion` is a true class."""
        fields = self._collect_fields(
            *("accuracy", "spread", "accuracies", "baseline", "balanced_accuracy", "f1", "auc"),
            *("baselines", "answered_accuracy", "classes"),
        )
        matrix = None
        if len(self.classes) <= MAX_DENSE_CLASSES:
            matrix = [list(row.values()) for row in self.confusion.values()]
        return fields | {
            "precision": list(self.precision.values()),
            "recall": list(self.recall.values()),
            "confusion": matrix,
            "confusion_counts": [[*pair, n] for pair, n in self.confusion_counts.most_common()],
            "brier": self.brier,
            "positive_class": self.positive_class,
            "thresholds": [row._asdict() for row in self.thresholds],
        }

    def report(self, format_option: Callable[[Option], str] = str) -> Report:
        """Build the report. `format_option` spells a parameter for Python or the command line."""
        report = Report()
        report.add_heading(self.title)
        interval = describe_interval("accuracy", self.confidence_interval)
        lines = [
            f"accuracy  {self.accuracy:.1%}{interval}",
            f"baseline  {self.baseline:.1%}, by always predicting the majority class",
        ]
        if self.repeats > 1:
            lines.append(f"spread    {self.spread:.1%}, the standard deviation across repeats")
        if self.answered_accuracy is None:
            lines.append("coverage  0.0%: the model always abstained")
        elif self.coverage < 1:
            lines.append(
                f"coverage  {self.coverage:.1%}; accuracy excluding abstentions"
                f" {self.answered_accuracy:.1%}"
            )
        report.add_lines(lines + self.doubts.format_lines("accuracy"))
        if len(self.support) > 1:
            self._add_other_scores(report)
        self._add_class_scores(report)
        self._add_confusion(report)
        self.add_thresholds(report, format_option)
        return report

    def _add_other_scores(self, report: Report) -> None:
        y_true = self.fold_predictions.y_true
        positive_classes = scores.find_positive_classes(y_true)
        if len(positive_classes) == 1:
            scope = f"for class {format_value(positive_classes[0])}"
        else:
            scope = "averaged over classes"
        subject = "Scores for imbalanced classes" if is_imbalanced(y_true) else "Other scores"
        report.add_heading(f"{subject} (F1 and AUC are {scope})")
        rows = []
        for name, baseline in self.baselines.items():
            score = getattr(self, name)
            if name != "accuracy" and score is not None:
                title = SCORE_TITLES[name]
                rows.append([title, format_score(name, score), format_score(name, baseline)])
        report.add_table(["", "score", "baseline"], rows)

    def _add_class_scores(self, report: Report) -> None:
        report.add_heading("By class")
        rows = [
            [label, self.support[label], f"{self.precision[label]:.1%}", f"{recall:.1%}"]
            for label, recall in self.recall.items()
        ]
        report.add_table(["class", "support", "precision", "recall"], rows)

    def _add_confusion(self, report: Report) -> None:
        if len(self.classes) <= MAX_PRINTED_CLASSES:
            report.add_heading("Confusion matrix: a row is a true class, a column a prediction")
            header = ["", *[format_value(label, MAX_HEADER_WIDTH) for label in self.classes]]
            report.add_table(
                header, [[label, *row.values()] for label, row in self.confusion.items()]
            )
            return
        errors = [
            [true_class, predicted_class, count]
            for (true_class, predicted_class), count in self.confusion_counts.most_common()
            if true_class != predicted_class
        ]
        report.add_heading("Most frequent errors")
        report.add_table(["true class", "prediction", "count"], errors[:MAX_PRINTED_ERRORS])

    def add_thresholds(self, report: Report, format_option: Callable[[Option], str]) -> None:
        """Add the table of thresholds to a report, if there are several."""
        if len(self.thresholds) < 2:
            return
        header = ["threshold", "precision", "recall"]
        if self.supports_class_weights:
            header.append("to apply it")
        rows = []
        for row in self.thresholds:
            values = [f"{row.threshold:.3f}", f"{row.precision:.1%}", f"{row.recall:.1%}"]
            if self.supports_class_weights:
                weights = {self.positive_class: row.class_weight}
                values.append(format_option(Option("class_weights", weights)))
            rows.append(values)
        report.add_heading(f"Probability thresholds for class {format_value(self.positive_class)}")
        report.add_table(
            header, rows, max(len(values[-1]) for values in [header, *rows]) + MAX_HEADER_WIDTH
        )


class RegressionEvaluation(Result):
    """A regressor's scores on held-out rows, excluding abstentions.

    Attributes:
        mae, rmse, r2: The mean absolute error, the root mean squared error, and R^2.
        spread: The standard deviation of the RMSE across repeats.
        baseline: The RMSE of always predicting the mean.
    """

    score_name = "rmse"

    def __init__(
        self, title: str, labels: Sequence[Any], repeats: Sequence[FoldPredictions]
    ) -> None:
        super().__init__(title, labels, repeats)
        predicted = self.fold_predictions.drop_abstentions()
        self.rmse = predicted.score("rmse")
        self.baseline = predicted.baseline("rmse")
        self.mae = scores.mae(predicted.y_true, predicted.y_pred)
        self.r2 = scores.r_squared(predicted.y_true, predicted.y_pred)
        errors = [repeat.score("rmse") for repeat in repeats if scores.coverage(repeat.y_pred)]
        _, self.spread = zscore(errors)

    def as_dict(self) -> dict[str, Any]:
        return self._collect_fields("mae", "rmse", "r2", "spread", "baseline")

    def report(self, format_option: Callable[[Option], str] = str) -> Report:
        """Build the report. It names no option, so `format_option` has no effect."""
        report = Report()
        report.add_heading(self.title)
        interval = describe_interval("rmse", self.confidence_interval)
        lines = [
            f"MAE       {format_value(self.mae)}",
            f"RMSE      {format_value(self.rmse)}{interval}",
            f"R^2       {self.r2:.3f}",
            f"baseline  {format_value(self.baseline)}, the RMSE of always predicting the mean",
        ]
        if self.repeats > 1:
            lines.append(f"spread    {self.spread:.2g}, the standard deviation across repeats")
        if self.coverage < 1:
            lines.append(f"coverage  {self.coverage:.1%}; the scores exclude abstentions")
        report.add_lines(lines + self.doubts.format_lines("rmse"))
        return report


def evaluate_predictions(
    title: str,
    labels: Sequence[Any],
    predictions: Sequence[Any],
    probabilities: scores.Probabilities | None = None,
    regress: bool = False,
) -> Evaluation | RegressionEvaluation:
    """Score existing predictions. AUC, the Brier score and thresholds need `probabilities`."""
    result_class = RegressionEvaluation if regress else Evaluation
    return result_class(title, labels, [FoldPredictions(labels, predictions, probabilities or ())])


def evaluate_splits(
    title: str,
    plan: Plan,
    labels: Sequence[Any],
    validator: CrossValidator,
    splits: Sequence[Split],
    split_predictions: Sequence[FoldPredictions],
) -> Evaluation | RegressionEvaluation:
    """Score the predictions of each of a validator's splits, pooled by repeat."""
    by_repeat = group_by_label([split.repeat for split in splits], split_predictions)
    repeats = list(map(concatenate_predictions, by_repeat.values()))
    result: Evaluation | RegressionEvaluation
    if plan.regress:
        result = RegressionEvaluation(title, labels, repeats)
    else:
        result = Evaluation(title, labels, repeats)
        result.supports_class_weights = plan.rule.supports_class_weights
    result.sampling_units = validator.list_sampling_units(splits)
    result.seed = validator.seed

    # The first repeat's predictions are in the order of its folds. Restore the rows' order.
    tested = [index for split in splits if split.repeat == 0 for index in split.test]
    prediction_by_index = dict(zip(tested, result.predictions, strict=True))
    result.predictions = [prediction_by_index.get(index) for index in range(len(validator.labels))]
    return result
