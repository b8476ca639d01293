"""Held-out predictions with their true labels, and the scores that can be computed by name."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

from .. import scores
from ..errors import KNNError, Option, quote, quote_list
from ..formatting import format_value
from ..normalize import zscore
from ..records import Dataset
from .execution import EvaluationJob, predict_test_rows
from .folds import Split

SCORE_TITLES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "f1": "F1",
    "auc": "AUC",
    "brier": "Brier score",
    "rmse": "RMSE",
}
CLASSIFICATION_SCORES = [name for name in SCORE_TITLES if name != "rmse"]
CLASS_AVERAGED_SCORES = ("balanced_accuracy", "auc")  # independent of the class proportions
PROBABILITY_SCORES = ("auc", "brier")  # computed from probabilities, not from predicted labels
ERROR_SCORES = ("brier", "rmse")  # lower is better
IMBALANCE_THRESHOLD = 0.8  # above this proportion of one class, accuracy hides the other classes


class ScoreSummary(NamedTuple):
    """A score, its baseline, and the number of predictions that they were computed from."""

    score: float
    baseline: float
    rows: int


class FoldPredictions(NamedTuple):
    """The true labels and predictions of some test rows. `name` is a key of SCORE_TITLES."""

    y_true: Sequence[Any]
    y_pred: Sequence[Any]
    probabilities: scores.Probabilities = ()  # empty unless they were requested

    def take(self, positions: Sequence[int]) -> FoldPredictions:
        """Return the entries at these positions, which may repeat."""
        return FoldPredictions(
            [self.y_true[position] for position in positions],
            [self.y_pred[position] for position in positions],
            [self.probabilities[position] for position in positions] if self.probabilities else (),
        )

    def drop_abstentions(self) -> FoldPredictions:
        if None not in self.y_pred:
            return self
        return self.take([i for i, prediction in enumerate(self.y_pred) if prediction is not None])

    def score(self, name: str) -> float:
        """Compute a score. RMSE excludes abstentions, and the others count them as errors."""
        if name == "rmse":
            predicted = self.drop_abstentions()
            if not predicted.y_true:
                raise KNNError(
                    "no row had a neighbor, so there is no RMSE. Raise ", Option("radius")
                )
            return scores.rmse(predicted.y_true, predicted.y_pred)
        output = self.probabilities if name in PROBABILITY_SCORES else self.y_pred
        return float(getattr(scores, name)(self.y_true, output))

    def baseline(self, name: str) -> float:
        """Compute the score of the best constant prediction."""
        if name == "rmse":
            _, standard_deviation = zscore(self.drop_abstentions().y_true)
            return standard_deviation
        if name == "auc":
            return 0.5
        counts = Counter(self.y_true)
        row_count = len(self.y_true)
        classes = scores.find_positive_classes(self.y_true) if name in ("f1", "brier") else counts
        if name == "brier":  # the best constant probabilities are the class proportions
            proportions = [counts[label] / row_count for label in classes]
            return sum(proportion * (1 - proportion) for proportion in proportions)
        constant = max(classes, key=counts.__getitem__)
        return FoldPredictions(self.y_true, [constant] * row_count).score(name)

    def summarize(self, name: str) -> ScoreSummary:
        return ScoreSummary(self.score(name), self.baseline(name), len(self.y_true))


def concatenate_predictions(parts: Iterable[FoldPredictions]) -> FoldPredictions:
    return FoldPredictions(*[list(chain(*field)) for field in zip(*parts, strict=True)])


def predict_split(
    job: EvaluationJob, split: Split, with_probabilities: bool = False
) -> list[FoldPredictions]:
    """Predict a split's test rows. The result has an entry for each plan and k of the grid."""
    y_true = [job.dataset.labels[index] for index in split.test]
    if not with_probabilities:
        return [FoldPredictions(y_true, y_pred) for y_pred in predict_test_rows(job, split)]
    results = []
    for pairs in predict_test_rows(job, split, with_probabilities=True):
        y_pred, probabilities = zip(*pairs, strict=True)
        results.append(FoldPredictions(y_true, y_pred, probabilities))
    return results


def compute_loss(name: str, score: float) -> float:
    """Convert a score to a loss, of which less is better and 0 is perfect."""
    return score if name in ERROR_SCORES else 1 - score


def format_score(name: str, score: float) -> str:
    if name == "rmse":
        return format_value(score)
    if name == "brier":
        return f"{score:.4f}"
    return f"{score:.1%}" if name in ("accuracy", "balanced_accuracy") else f"{score:.3f}"


def is_imbalanced(labels: Sequence[Any]) -> bool:
    """Return True if one class has more than IMBALANCE_THRESHOLD of the labels."""
    return max(Counter(labels).values()) > IMBALANCE_THRESHOLD * len(labels)


def resolve_score(name: Any, dataset: Dataset, regress: bool) -> str:
    """Validate the `score` argument for this dataset, and return a key of SCORE_TITLES."""
    if not regress and len(dataset.classes) < 2:
        raise KNNError(
            f"every row has the label {quote(dataset.labels[0])}, so any model would score 100%."
            " Give rows of at least two classes, or check which column is the label"
        )
    valid_names = ["auto", "rmse"] if regress else ["auto", *CLASSIFICATION_SCORES]
    # "accuracy" is the default of `sweep`, so for a regressor it means RMSE.
    if name not in valid_names and name != "accuracy":
        task = "regression" if regress else "classification"
        raise KNNError(
            Option("score"),
            f" must be one of {quote_list(valid_names)} for {task}, got {quote(name)}",
        )
    if regress:
        return "rmse"
    if name == "auto":
        return "balanced_accuracy" if is_imbalanced(dataset.labels) else "accuracy"
    return str(name)
